//! Sets of characters: as written in a pattern, and compiled for matching.

use crate::byte_set::ByteSet;
use crate::tree::Fold;
use crate::{Budget, Exhausted, Kind, unicode};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Digit,
    Space,
    Word,
}

/// One of `\d \s \w \D \S \W`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Category {
    pub property: Property,
    pub negated: bool,
    pub unicode: bool,
}

impl Category {
    fn bytes(self) -> ByteSet {
        let members = match self.property {
            Property::Digit => ByteSet::DIGITS,
            Property::Space if self.unicode => ByteSet::UNICODE_SPACE,
            Property::Space => ByteSet::ASCII_SPACE,
            Property::Word => ByteSet::WORD,
        };
        if self.negated { members.other_bytes() } else { members }
    }

    fn contains_wide(self, code: u32) -> bool {
        let member = self.unicode
            && match self.property {
                Property::Digit => unicode::is_decimal(code),
                Property::Space => unicode::is_space(code),
                Property::Word => unicode::is_alnum(code),
            };
        member != self.negated
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CharSet {
    pub ranges: Vec<(u32, u32)>,
    pub categories: Vec<Category>,
    pub negated: bool,
    pub fold: Fold,
}

impl CharSet {
    pub fn empty(fold: Fold) -> Self {
        Self { ranges: Vec::new(), categories: Vec::new(), negated: false, fold }
    }

    pub fn of(code: u32, fold: Fold) -> Self {
        Self { ranges: vec![(code, code)], ..Self::empty(fold) }
    }

    pub fn add_category(&mut self, category: Category) {
        if !self.categories.contains(&category) {
            self.categories.push(category);
        }
    }

    /// Sorts the ranges and joins those that touch.
    fn normalize(&mut self) {
        self.ranges.sort_unstable();
        self.ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1 + 1;
            if touches {
                kept.1 = kept.1.max(next.1);
            }
            touches
        });
    }

    fn in_ranges(&self, code: u32) -> bool {
        let index = self.ranges.partition_point(|range| range.1 < code);
        self.ranges.get(index).is_some_and(|range| range.0 <= code)
    }

    /// Makes a character match, whatever its case, exactly when its lowercase is in the ranges.
    fn add_lowercase(&mut self, budget: &mut dyn Budget) -> Result<(), Exhausted> {
        for index in 0..self.ranges.len() {
            let (low, high) = self.ranges[index];
            for (first, last) in unicode::UPPERCASE_BLOCKS {
                let shared = low.max(first)..high.min(last) + 1;
                if !shared.is_empty() {
                    budget.charge(shared.len())?;
                    let lowered = shared.map(unicode::lower).filter(|lower| !(low..=high).contains(lower));
                    self.ranges.extend(lowered.map(|lower| (lower, lower)));
                }
            }
        }
        self.normalize();
        let sorted = self.ranges.last().map_or(0, |range| range.1);
        let variants: Vec<_> = unicode::LOWERCASE_VARIANTS
            .iter()
            .take_while(|group| group[0] <= sorted)
            .filter(|group| group.iter().any(|&code| self.in_ranges(code)))
            .flat_map(|group| group.iter().map(|&code| (code, code)))
            .collect();
        self.ranges.extend(variants);
        self.normalize();
        Ok(())
    }
}

/// Which characters outside ASCII a class of text holds.
enum Wide {
    None,
    All,
    Some(CharSet),
}

pub struct Class {
    /// For text, a byte outside ASCII is in the table only if every such character is in the class.
    pub table: [bool; 256],
    /// The bytes with which a member can start.
    pub first: ByteSet,
    /// The byte that ends a run, if there is only one.
    only_stop: Option<u8>,
    wide: Wide,
}

impl Class {
    pub fn new(mut set: CharSet, kind: Kind, budget: &mut dyn Budget) -> Result<Self, Exhausted> {
        set.normalize();
        if set.fold == Fold::Unicode {
            set.add_lowercase(budget)?;
        }
        let mut bytes = set.ranges.iter().fold(ByteSet::EMPTY, |all, &(low, high)| all | ByteSet::range(low, high));
        if set.fold != Fold::None {
            bytes = bytes.with_both_cases();
        }
        bytes = set.categories.iter().fold(bytes, |all, category| all | category.bytes());
        if set.negated {
            bytes = bytes.other_bytes();
        }
        let (members, first, wide) = match kind {
            Kind::Bytes => (bytes, bytes, Wide::None),
            Kind::Text => {
                let ascii = bytes & ByteSet::ASCII;
                match Self::wide_members(set) {
                    Wide::None => (ascii, ascii, Wide::None),
                    Wide::All => (ascii | ByteSet::HIGH, ascii | ByteSet::LEADS, Wide::All),
                    some @ Wide::Some(_) => (ascii, ascii | ByteSet::LEADS, some),
                }
            }
        };
        let only_stop = if members.len() == 255 { members.other_bytes().bytes().next() } else { None };
        Ok(Self { table: members.table(), first, only_stop, wide })
    }

    fn wide_members(set: CharSet) -> Wide {
        let everything = set.categories.iter().any(|category| {
            category.negated
                && (!category.unicode || set.categories.contains(&Category { negated: false, ..*category }))
        });
        // The Kelvin sign is the one character whose lowercase is in ASCII without a variant outside it.
        let nothing = set.ranges.last().is_none_or(|range| range.1 < 0x80)
            && set.categories.iter().all(|category| !category.unicode)
            && !(set.fold == Fold::Unicode && set.in_ranges(u32::from(b'k')));
        if !everything && !nothing {
            Wide::Some(set)
        } else if everything == set.negated {
            Wide::None
        } else {
            Wide::All
        }
    }

    pub fn heap_size(&self) -> usize {
        size_of::<Self>() + if let Wide::Some(set) = &self.wide { set.ranges.len() * 8 } else { 0 }
    }

    fn contains_wide(&self, code: u32) -> bool {
        match &self.wide {
            Wide::None => false,
            Wide::All => true,
            Wide::Some(set) => {
                let code = if set.fold == Fold::Unicode { unicode::lower(code) } else { code };
                (set.in_ranges(code) || set.categories.iter().any(|category| category.contains_wide(code)))
                    != set.negated
            }
        }
    }

    /// The position after the character at `position`, if that is a member.
    #[inline(always)]
    pub fn step<const MULTIBYTE: bool>(&self, subject: &[u8], position: usize) -> Option<usize> {
        let byte = *subject.get(position)?;
        if MULTIBYTE && byte >= 0x80 {
            return self.step_wide(subject, position);
        }
        self.table[usize::from(byte)].then_some(position + 1)
    }

    fn step_wide(&self, subject: &[u8], position: usize) -> Option<usize> {
        let (code, next) = unicode::char_at::<true>(subject, position)?;
        self.contains_wide(code).then_some(next)
    }

    /// The position after exactly `count` members.
    #[inline(always)]
    pub fn skip_exactly<const MULTIBYTE: bool>(&self, subject: &[u8], from: usize, count: usize) -> Option<usize> {
        if count > subject.len().saturating_sub(from) {
            return None;
        }
        (0..count).try_fold(from, |position, _| self.step::<MULTIBYTE>(subject, position))
    }

    /// The position after as many members as there are, up to `most`.
    #[inline(always)]
    pub fn skip_up_to<const MULTIBYTE: bool>(&self, subject: &[u8], mut position: usize, most: usize) -> usize {
        if most < subject.len().saturating_sub(position) {
            for _ in 0..most {
                let Some(next) = self.step::<MULTIBYTE>(subject, position) else { break };
                position = next;
            }
            return position;
        }
        if let Some(stop) = self.only_stop {
            let rest = subject.get(position..).unwrap_or_default();
            return position + memchr::memchr(stop, rest).unwrap_or(rest.len());
        }
        while let Some(&byte) = subject.get(position) {
            if self.table[usize::from(byte)] {
                position += 1;
            } else if MULTIBYTE
                && byte >= 0x80
                && let Some(next) = self.step_wide(subject, position)
            {
                position = next;
            } else {
                break;
            }
        }
        position
    }

    /// Where the run of members that ends at `position` begins, not before `floor`.
    #[inline]
    pub fn skip_back<const MULTIBYTE: bool>(&self, subject: &[u8], mut position: usize, floor: usize) -> usize {
        while position > floor {
            let previous = unicode::previous_start::<MULTIBYTE>(subject, position);
            if self.step::<MULTIBYTE>(subject, previous).is_none() {
                break;
            }
            position = previous;
        }
        position.max(floor)
    }
}

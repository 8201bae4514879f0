//! Finding, stripping and replacing. Positions are byte offsets, and every search takes linear time.
//!
//! A `str` can only match another at a character boundary, so only empty needles care about the alphabet.

use std::ops::Range;

use memchr::memmem;

use crate::{Alphabet, short};

/// Below this length, comparing at each candidate beats preparing a searcher.
const SHORT: usize = 128;

#[inline(always)]
pub fn find(text: &[u8], needle: &[u8]) -> Option<usize> {
    if let [byte] = *needle { short::find_byte(text, byte) } else { find_longer(text, needle) }
}

/// Marks which of the eight places from `at` on have the first and the last byte of the needle in their places.
#[inline(always)]
fn candidates_at(text: &[u8], at: usize, needle: &[u8]) -> Option<u64> {
    let (starts, ends) = (text.get(at..)?.first_chunk()?, text.get(at + needle.len() - 1..)?.first_chunk()?);
    Some(short::marks(starts, *needle.first()?) & short::marks(ends, *needle.last()?))
}

/// How many places a needle, which is not empty, could start at, and how many of them are searched without preparation.
#[inline(always)]
fn places(text: &[u8], needle: &[u8]) -> Option<(usize, usize)> {
    let places = text.len().checked_sub(needle.len())? + 1;
    Some((places, if needle.len() < SHORT { places.min(SHORT) } else { 0 }))
}

fn find_longer(text: &[u8], needle: &[u8]) -> Option<usize> {
    let Some(&first) = needle.first() else { return Some(0) };
    // Matches are often near, so the start of even a long text is searched without preparation.
    let (places, near) = places(text, needle)?;
    if places < 8 {
        return (0..places).find(|&at| text[at] == first && short::starts_with(&text[at..], needle));
    }
    for from in (0..near.div_ceil(8)).map(|block| (8 * block).min(places - 8)) {
        let mut marks = candidates_at(text, from, needle)?;
        while marks != 0 {
            let at = from + marks.trailing_zeros() as usize / 8;
            if short::starts_with(&text[at..], needle) {
                return Some(at);
            }
            marks &= marks - 1;
        }
    }
    if near == places { None } else { memmem::find(&text[near..], needle).map(|at| near + at) }
}

fn rfind_longer(text: &[u8], needle: &[u8]) -> Option<usize> {
    let Some(&first) = needle.first() else { return Some(text.len()) };
    let (places, near) = places(text, needle)?;
    if places < 8 {
        return (0..places).rfind(|&at| text[at] == first && short::starts_with(&text[at..], needle));
    }
    for from in (1..=near.div_ceil(8)).map(|block| places.saturating_sub(8 * block)) {
        let mut marks = candidates_at(text, from, needle)?;
        while marks != 0 {
            let highest = marks.ilog2();
            let at = from + highest as usize / 8;
            if short::starts_with(&text[at..], needle) {
                return Some(at);
            }
            marks ^= 1 << highest;
        }
    }
    if near == places { None } else { memmem::rfind(&text[..text.len() - near], needle) }
}

#[inline]
pub fn rfind(text: &[u8], needle: &[u8]) -> Option<usize> {
    if let [byte] = needle { memchr::memrchr(*byte, text) } else { rfind_longer(text, needle) }
}

/// The starts of the matches that do not overlap, from the left.
#[inline]
pub fn matches<'a>(text: &'a [u8], needle: &'a [u8], alphabet: Alphabet) -> impl Iterator<Item = usize> + Clone + 'a {
    let mut from = 0;
    std::iter::from_fn(move || {
        let rest = text.get(from..)?;
        let at = from + find(rest, needle)?;
        from = at + if needle.is_empty() { alphabet.first(rest).map_or(1, |(_, len)| len) } else { needle.len() };
        Some(at)
    })
}

pub fn count(text: &[u8], needle: &[u8], alphabet: Alphabet) -> usize {
    match needle {
        [] => alphabet.count(text) + 1,
        [byte] => memchr::memchr_iter(*byte, text).count(),
        _ if text.len() > 8 * SHORT => memmem::find_iter(text, needle).count(),
        _ => matches(text, needle, alphabet).count(),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ends {
    Left,
    Right,
    Both,
}

#[inline]
fn strip_where(text: &[u8], alphabet: Alphabet, ends: Ends, strips: impl Fn(u32) -> bool) -> Range<usize> {
    let (mut start, mut end) = (0, text.len());
    while ends != Ends::Right
        && let Some((point, len)) = alphabet.first(&text[start..])
        && strips(point)
    {
        start += len;
    }
    while ends != Ends::Left
        && let Some((point, len)) = alphabet.last(&text[start..end])
        && strips(point)
    {
        end -= len;
    }
    start..end
}

#[inline]
pub fn strip_whitespace(text: &[u8], alphabet: Alphabet, ends: Ends) -> Range<usize> {
    strip_where(text, alphabet, ends, |point| alphabet.is_space(point))
}

/// What remains of `text` without the characters of `set` at its ends.
pub fn strip_set(text: &[u8], set: &[u8], alphabet: Alphabet, ends: Ends) -> Range<usize> {
    if set.len() <= 32 && set.is_ascii() {
        // No byte of another character is ASCII.
        return strip_where(text, Alphabet::Bytes, ends, |byte| crate::short::find_byte(set, byte as u8).is_some());
    }
    if set.len() <= 32 {
        return strip_where(text, alphabet, ends, |point| alphabet.chars(set).any(|member| member == point));
    }
    let mut bits = vec![0u64; alphabet.chars(set).max().unwrap_or(0) as usize / 64 + 1];
    alphabet.chars(set).for_each(|member| bits[member as usize / 64] |= 1 << (member % 64));
    strip_where(text, alphabet, ends, |point| {
        bits.get(point as usize / 64).is_some_and(|word| word >> (point % 64) & 1 == 1)
    })
}

/// Gives `emit` each stretch of `text` with the number of spaces that replace the tab after it.
pub fn expand_tabs(text: &[u8], tab_size: usize, alphabet: Alphabet, mut emit: impl FnMut(&[u8], usize)) {
    let mut copied = 0;
    for tab in memchr::memchr_iter(b'\t', text) {
        let stretch = &text[copied..tab];
        let line = memchr::memrchr2(b'\n', b'\r', stretch).map_or(0, |at| at + 1);
        emit(stretch, alphabet.count(&stretch[line..]).checked_rem(tab_size).map_or(0, |column| tab_size - column));
        copied = tab + 1;
    }
    emit(&text[copied..], 0);
}

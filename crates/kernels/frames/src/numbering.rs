//! A hash table that numbers keys in the order in which it first sees them.

use serde::{Deserialize, Serialize};

use crate::pace::{self, Budget, Error, Result};

const VACANT: u32 = 0;
/// From this many slots on, a table no longer fits the nearer caches.
const LARGE: usize = 1 << 19;
/// How many rows show whether keys repeat.
const SAMPLE: usize = 1 << 16;

/// A key may also be the hash of something that the caller keeps, and can then occur more than once.
///
/// Only the keys are saved. Whatever takes a budget builds the slots again, and the rest needs [`Self::make_room`] first.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Numbering {
    keys: Vec<i64>,
    /// One more than a code. Unless the table is direct, they are a power of two and at most half full.
    #[serde(skip)]
    slots: Vec<u32>,
    /// The key of the first slot, if keys lie so close that each has a slot of its own.
    #[serde(skip)]
    direct: Option<i64>,
}

/// Rows that take no part.
#[derive(Clone, Copy, Default)]
pub struct Absent<'a> {
    pub mask: Option<&'a [u8]>,
    pub keys: [Option<i64>; 2],
}

impl Absent<'_> {
    #[inline(always)]
    pub fn masks(&self, row: usize) -> bool {
        self.mask.is_some_and(|mask| mask.get(row).is_some_and(|&flag| flag != 0))
    }

    #[inline(always)]
    pub fn has(&self, row: usize, key: i64) -> bool {
        self.masks(row) || self.keys[0] == Some(key) || self.keys[1] == Some(key)
    }
}

/// What became of a row.
#[derive(Clone, Copy)]
pub enum Seen {
    Absent,
    First(usize),
    Again(usize),
}

#[inline(always)]
fn scatter(key: i64) -> usize {
    let product = u128::from(key as u64 ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
    ((product >> 64) as u64 ^ product as u64) as usize
}

impl Numbering {
    #[inline]
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.keys.capacity() * size_of::<i64>() + self.slots.len() * size_of::<u32>()
    }

    /// Whether `more` keys of any value can be added as it stands.
    #[inline]
    pub fn has_room(&self, more: usize) -> bool {
        self.direct.is_none() && self.len() + more < self.slots.len() / 2
    }

    /// Whether it can be searched as it stands.
    #[inline]
    pub fn is_ready(&self) -> bool {
        !self.slots.is_empty()
    }

    pub fn make_room(&mut self, budget: &mut dyn Budget, more: usize) -> Result<()> {
        if self.has_room(more) {
            return Ok(());
        }
        let wanted = self.len().saturating_add(more);
        if wanted >= 1 << 29 {
            return Err(Error::Value("too many distinct values for a hash table"));
        }
        let size = (wanted + 1).next_power_of_two() * 2;
        pace::room::<i64>(budget, size / 2)?;
        let mut slots = pace::filled(budget, size, VACANT)?;
        for piece in pace::pieces(self.len()) {
            let mut steps = 0;
            for code in piece {
                steps += 1 + Self::occupy(&mut slots, self.keys[code], code);
            }
            pace::pay(budget, steps)?;
        }
        (self.slots, self.direct) = (slots, None);
        Ok(())
    }

    /// Gives how many slots were in the way.
    #[inline]
    fn occupy(slots: &mut [u32], key: i64, code: usize) -> usize {
        let (home, mask) = (scatter(key), slots.len() - 1);
        let mut detours = 0;
        while slots[home.wrapping_add(detours) & mask] != VACANT {
            detours += 1;
        }
        slots[home.wrapping_add(detours) & mask] = code as u32 + 1;
        detours
    }

    /// Gives `key` the next code, even if it has one. There must be room.
    #[inline]
    pub fn push(&mut self, key: i64) -> usize {
        let code = self.len();
        Self::occupy(&mut self.slots, key, code);
        self.keys.push(key);
        code
    }

    /// The next code that has `key`, in a table that is not direct. `probes` starts at zero and counts the slots tried.
    #[inline(always)]
    pub fn next_match(&self, key: i64, probes: &mut usize) -> Option<usize> {
        let (home, mask) = (scatter(key), self.slots.len().checked_sub(1)?);
        loop {
            let code = (self.slots[home.wrapping_add(*probes) & mask] as usize).checked_sub(1)?;
            *probes += 1;
            if self.keys[code] == key {
                return Some(code);
            }
        }
    }

    #[inline(always)]
    fn search(&self, key: i64, steps: &mut usize) -> Option<usize> {
        if let Some(first) = self.direct {
            let slot = self.slots.get(usize::try_from(key.wrapping_sub(first)).ok()?)?;
            return (*slot as usize).checked_sub(1);
        }
        let mut probes = 0;
        let code = self.next_match(key, &mut probes);
        *steps += probes;
        code
    }

    #[inline]
    pub fn find(&self, key: i64) -> Option<usize> {
        self.search(key, &mut 0)
    }

    /// Fetches what a search for each of `keys` reads first. With no branch between them, the cache misses overlap.
    fn warm(&self, keys: &[i64]) {
        if self.slots.len() < LARGE || self.direct.is_some() || self.is_empty() {
            return;
        }
        let first =
            |&key: &i64| self.keys[self.slots[scatter(key) & (self.slots.len() - 1)].saturating_sub(1) as usize];
        std::hint::black_box(keys.iter().map(first).fold(0, |all, key| all ^ key));
    }

    /// Makes an empty table direct if `keys` are close enough for that.
    fn try_direct(&mut self, budget: &mut dyn Budget, keys: &[i64]) -> Result<bool> {
        let (mut low, mut high) = (i64::MAX, i64::MIN);
        let widest = (keys.len() as u64 * 4 + 256).min(1 << 29);
        for piece in keys.chunks(pace::PIECE) {
            pace::pay(budget, piece.len())?;
            (low, high) = piece.iter().fold((low, high), |(low, high), &key| (low.min(key), high.max(key)));
            if high.abs_diff(low) >= widest {
                return Ok(false);
            }
        }
        let span = high.abs_diff(low) as usize + 1;
        pace::room::<i64>(budget, span.min(keys.len()))?;
        (self.slots, self.direct) = (pace::filled(budget, span, VACANT)?, Some(low));
        Ok(true)
    }

    /// Adds each of `keys`, and tells `visit` of each row.
    #[inline]
    pub fn number(
        &mut self,
        budget: &mut dyn Budget,
        keys: &[i64],
        absent: Absent<'_>,
        mut visit: impl FnMut(usize, Seen),
    ) -> Result<()> {
        let is_direct = self.is_empty() && !keys.is_empty() && self.try_direct(budget, keys)?;
        for piece in pace::pieces(keys.len()) {
            if !is_direct {
                // Keys that have nearly all been new so far will go on so, and one table for all spares rebuilding it.
                let is_diverse =
                    piece.start >= SAMPLE && self.len() > piece.start / 8 * 7 && !self.has_room(piece.len());
                self.make_room(budget, if is_diverse { keys.len() - piece.start } else { piece.len() })?;
                self.warm(&keys[piece.clone()]);
            }
            let mut steps = piece.len();
            for (row, &key) in piece.clone().zip(&keys[piece]) {
                let seen = if absent.has(row, key) { Seen::Absent } else { self.add(key, &mut steps) };
                visit(row, seen);
            }
            pace::pay(budget, steps)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn add(&mut self, key: i64, steps: &mut usize) -> Seen {
        if let Some(code) = self.search(key, steps) {
            return Seen::Again(code);
        }
        let Some(first) = self.direct else { return Seen::First(self.push(key)) };
        self.keys.push(key);
        self.slots[key.abs_diff(first) as usize] = self.keys.len() as u32;
        Seen::First(self.len() - 1)
    }

    /// Tells `visit` the code of each row, if it has one.
    #[inline]
    pub fn find_each(
        &mut self,
        budget: &mut dyn Budget,
        keys: &[i64],
        mut visit: impl FnMut(usize, Option<usize>),
    ) -> Result<()> {
        if !self.is_ready() {
            self.make_room(budget, 0)?;
        }
        for piece in pace::pieces(keys.len()) {
            self.warm(&keys[piece.clone()]);
            let mut steps = piece.len();
            piece.clone().zip(&keys[piece]).for_each(|(row, &key)| visit(row, self.search(key, &mut steps)));
            pace::pay(budget, steps)?;
        }
        Ok(())
    }
}

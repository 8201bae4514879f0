//! The hash table of sets. It probes and grows as CPython's does, so numbers come out in the same order.

use crate::builtins::dict::QUICK_COLLISIONS;
use crate::ops::{hash_int, quick_eq};
use crate::prelude::*;

const MIN_SLOTS: usize = 8;
/// How many neighbours of a slot are tried before jumping elsewhere.
const LINEAR_PROBES: usize = 9;
/// The hash of a slot whose key was removed. No key has it.
const REMOVED: i64 = -1;

#[derive(Clone, Default, State)]
struct Bucket {
    hash: i64,
    key: Option<Value>,
}

impl Bucket {
    #[inline(always)]
    fn is_unused(&self) -> bool {
        self.key.is_none() && self.hash != REMOVED
    }
}

#[derive(Default, State)]
pub struct SetTable {
    /// Empty, which stands for the smallest size, or a power of two with at least one unused slot.
    slots: HeapVec<Bucket>,
    live: u32,
    /// Live and removed slots.
    filled: u32,
    /// Where `pop` looks first.
    finger: u32,
    /// Changes whenever a key is added, removed or moved.
    #[state(skip)]
    version: u32,
}

/// Where a search stands.
pub struct Probe {
    hash: i64,
    perturb: u64,
    base: usize,
    offset: usize,
    /// The last removed slot on the way.
    reusable: Option<usize>,
}

impl Probe {
    #[inline(always)]
    pub fn new(hash: i64) -> Self {
        Self { hash, perturb: hash as u64, base: hash as usize, offset: 0, reusable: None }
    }

    #[inline(always)]
    fn advance(&mut self, mask: usize) -> usize {
        self.base &= mask;
        let position = self.base + self.offset;
        if self.offset < LINEAR_PROBES && self.base + LINEAR_PROBES <= mask {
            self.offset += 1;
        } else {
            self.perturb >>= 5;
            self.base = self.base.wrapping_mul(5).wrapping_add(1).wrapping_add(self.perturb as usize);
            self.offset = 0;
        }
        position
    }
}

/// So many slots have their [`Marks`] taken at once.
pub(super) const BLOCK: usize = 64;

/// A table of so many slots is passed without a look at the limits.
const QUICK_SLOTS: usize = 1 << 15;

const NEAR_GROUPS: usize = 4;
pub(super) const NEAR_SLOTS: usize = 8 * NEAR_GROUPS;

/// Some positions within a block of slots. Going by these spares a branch for each slot, which nothing could predict.
pub(super) struct Marks(u64);

impl Marks {
    #[inline(always)]
    fn of_keys(block: &[Bucket]) -> Self {
        // The size of a table is a multiple of eight, so only a block that starts elsewhere has a rest.
        let (eights, rest) = block.as_chunks::<8>();
        let bits = |slots: &[Bucket]| slots.iter().rfold(0, |bits, slot| bits << 1 | u64::from(slot.key.is_some()));
        Self(eights.iter().rfold(bits(rest), |marks, eight| marks << 8 | bits(eight)))
    }
}

impl Iterator for Marks {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let first = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(first)
    }
}

fn size_above(count: usize) -> usize {
    (count + 1).next_power_of_two().max(MIN_SLOTS)
}

/// The slot that has a key, or the one that the key would go in.
pub type Place = Result<usize, usize>;

impl SetTable {
    pub(super) fn is_valid(&self) -> bool {
        let (size, filled) = (self.slots.len(), self.slots.iter().filter(|slot| !slot.is_unused()).count());
        (size == 0 || size >= MIN_SLOTS && size.is_power_of_two() && filled < size)
            && (self.len(), self.filled as usize) == (self.entries().count(), filled)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.live as usize
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.live == 0
    }

    /// One past the last position.
    #[inline]
    pub fn end(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn version(&self) -> u32 {
        self.version
    }

    #[inline]
    fn mask(&self) -> usize {
        self.slots.len().max(MIN_SLOTS) - 1
    }

    /// Each key with its hash.
    #[inline]
    pub fn entries(&self) -> impl Iterator<Item = (&Value, i64)> + Clone {
        self.slots.iter().filter_map(|slot| Some((slot.key.as_ref()?, slot.hash)))
    }

    #[inline]
    pub fn keys(&self) -> impl Iterator<Item = &Value> + Clone {
        self.entries().map(|(key, _)| key)
    }

    /// Whether `test` holds for each key and its hash, unless it cannot tell for one or the table is large. Also gives
    /// how many slots were passed.
    #[inline(always)]
    pub(super) fn quick_all(&self, mut test: impl FnMut(&Value, i64) -> Option<bool>) -> (Option<bool>, usize) {
        if self.end() > QUICK_SLOTS {
            return (None, 0);
        }
        for (nth, group) in self.slots.as_chunks::<8>().0.iter().enumerate() {
            for slot in Marks::of_keys(group).map(|at| &group[at & 7]) {
                match slot.key.as_ref().and_then(|key| test(key, slot.hash)) {
                    Some(true) => {}
                    verdict => return (verdict, 8 * nth),
                }
            }
        }
        (Some(true), self.end())
    }

    /// The first key at or after `position`, which is moved past it.
    #[inline]
    pub fn next_entry(&self, position: &mut usize) -> Option<(&Value, i64)> {
        loop {
            let slot = self.slots.get(*position)?;
            *position += 1;
            if let Some(key) = &slot.key {
                return Some((key, slot.hash));
            }
        }
    }

    /// The first key of the next few slots, and its position.
    #[inline(always)]
    pub(crate) fn key_near(&self, start: usize) -> Option<(usize, &Value)> {
        // Aligned groups, so that each is whole.
        let (mut group, mut passed) = (start & !7, start & 7);
        for _ in 0..NEAR_GROUPS {
            let slots = self.slots.get(group..)?.first_chunk::<8>()?;
            if let Some(at) = Marks(Marks::of_keys(slots).0 >> passed << passed).next() {
                return Some((group + at, slots[at & 7].key.as_ref()?));
            }
            (group, passed) = (group + 8, 0);
        }
        None
    }

    /// Whether [`Self::key_near`] looks at all the slots that are left.
    #[inline(always)]
    pub(crate) fn is_near_end(&self, start: usize) -> bool {
        self.end().saturating_sub(start & !7) <= NEAR_SLOTS
    }

    /// Which of the block of slots from `start` on have keys.
    #[inline]
    pub(super) fn keys_from(&self, start: usize) -> Marks {
        let rest = self.slots.get(start..).unwrap_or_default();
        Marks::of_keys(&rest[..rest.len().min(BLOCK)])
    }

    #[inline(always)]
    pub(super) fn entry_at(&self, position: usize) -> Option<(Value, i64)> {
        self.slots.get(position).and_then(|slot| Some((slot.key.clone()?, slot.hash)))
    }

    /// Lets go of the keys of a table that is about to be dropped.
    #[inline]
    pub(super) fn release(&mut self) {
        for block in self.slots.chunks_mut(BLOCK) {
            Marks::of_keys(block).for_each(|at| block[at].key = None);
        }
        self.slots.forget_items();
    }

    /// The next key that has the probe's hash, or the slot where the search ends.
    #[inline(always)]
    pub fn next_match(&self, probe: &mut Probe) -> Result<(usize, &Value), usize> {
        let mask = self.mask();
        loop {
            let position = probe.advance(mask);
            match self.slots.get(position) {
                Some(Bucket { hash, key: Some(key) }) if *hash == probe.hash => return Ok((position, key)),
                Some(Bucket { key: Some(_), .. }) => {}
                Some(Bucket { hash: REMOVED, .. }) => probe.reusable = Some(position),
                _ => return Err(probe.reusable.unwrap_or(position)),
            }
        }
    }

    /// The place of `key`, if that can be told without running Python code.
    #[inline(always)]
    pub fn quick_find(&self, key: &Value, hash: i64) -> Option<Place> {
        let home = hash as usize & self.mask();
        match self.slots.get(home) {
            Some(Bucket { key: Some(stored), .. }) if stored.is(key) => Some(Ok(home)),
            Some(slot) if !slot.is_unused() => self.search(key, hash),
            _ => Some(Err(home)),
        }
    }

    /// Whether it has an inline int, unless a key of another type has the same hash.
    #[inline(always)]
    pub(crate) fn has_int(&self, int: i64) -> Option<bool> {
        match self.next_match(&mut Probe::new(hash_int(int))) {
            Ok((_, key)) => (key.as_small_int() == Some(int)).then_some(true),
            Err(_) => Some(false),
        }
    }

    #[inline]
    fn search(&self, key: &Value, hash: i64) -> Option<Place> {
        let mut probe = Probe::new(hash);
        for _ in 0..QUICK_COLLISIONS {
            match self.next_match(&mut probe) {
                Ok((position, stored)) if stored.is(key) || quick_eq(stored, key)? => return Some(Ok(position)),
                Ok(_) => {}
                Err(vacant) => return Some(Err(vacant)),
            }
        }
        None
    }

    /// Stores a key in the vacant slot that a search for it has just given.
    #[inline(always)]
    pub fn insert(&mut self, vacant: usize, key: Value, hash: i64) -> PyResult<()> {
        if !self.has_room() {
            return self.insert_and_grow(vacant, key, hash);
        }
        self.store(vacant, key, hash);
        Ok(())
    }

    /// Whether the table can take one more key as it is.
    #[inline(always)]
    pub(super) fn has_room(&self) -> bool {
        (self.filled as usize + 1) * 5 + 3 < self.slots.len() * 3
    }

    /// As [`Self::insert`], in a table that has room.
    #[inline(always)]
    pub(super) fn store(&mut self, vacant: usize, key: Value, hash: i64) {
        let replaced = std::mem::replace(&mut self.slots[vacant], Bucket { hash, key: Some(key) });
        self.filled += u32::from(replaced.hash != REMOVED);
        (self.live, self.version) = (self.live + 1, self.version.wrapping_add(1));
    }

    #[inline(never)]
    fn insert_and_grow(&mut self, vacant: usize, key: Value, hash: i64) -> PyResult<()> {
        if self.slots.is_empty() {
            self.slots = Self::unused_slots(0)?;
        }
        let (live, crowded) = (self.len() + 1, self.slots[vacant].is_unused() && !self.has_room());
        // The larger table comes first, so that failing to get it leaves an unused slot.
        let larger =
            crowded.then(|| Self::unused_slots(if live > 50_000 { live * 2 } else { live * 4 })).transpose()?;
        self.store(vacant, key, hash);
        if let Some(larger) = larger {
            self.move_to(larger);
        }
        Ok(())
    }

    #[inline(never)]
    fn unused_slots(more_than: usize) -> PyResult<HeapVec<Bucket>> {
        reserve(more_than.saturating_mul(size_of::<Bucket>()))?;
        let size = size_above(more_than);
        reserve(size.saturating_mul(size_of::<Bucket>()))?;
        Ok((0..size).map(|_| Bucket::default()).collect())
    }

    #[inline(never)]
    fn move_to(&mut self, slots: HeapVec<Bucket>) {
        let mut old = std::mem::replace(&mut self.slots, slots);
        for block in old.chunks_mut(BLOCK) {
            Marks::of_keys(block).for_each(|at| self.place(std::mem::take(&mut block[at])));
        }
        old.forget_items();
        (self.filled, self.version) = (self.live, self.version.wrapping_add(1));
    }

    /// Puts a key in a table that has neither that key nor a removed slot.
    #[inline(always)]
    fn place(&mut self, bucket: Bucket) {
        let (mut probe, mask) = (Probe::new(bucket.hash), self.mask());
        loop {
            let slot = &mut self.slots[probe.advance(mask)];
            if slot.key.is_none() {
                return *slot = bucket;
            }
        }
    }

    fn resize(&mut self, more_than: usize) -> PyResult<()> {
        self.move_to(Self::unused_slots(more_than)?);
        Ok(())
    }

    /// Grows once for this many distinct keys, most of which are probably new.
    pub fn expect(&mut self, count: usize) -> PyResult<()> {
        self.room_for(count).map_or(Ok(()), |more_than| self.resize(more_than))
    }

    /// What the size must exceed before so many keys are added, if the table would be crowded as it is.
    fn room_for(&self, count: usize) -> Option<usize> {
        ((self.filled as usize + count) * 5 >= self.mask() * 3).then(|| (self.len() + count) * 2)
    }

    /// Rebuilds the table if a quarter of it is removed slots.
    pub fn tidy(&mut self) -> PyResult<()> {
        let (live, untidy) = (self.len(), (self.filled - self.live) as usize > self.mask() / 4);
        if untidy { self.resize(if live > 50_000 { live * 2 } else { live * 4 }) } else { Ok(()) }
    }

    /// Grows for the keys of `other`, and copies them in if no slot has been used; false otherwise.
    pub fn fill_from(&mut self, other: &Self) -> PyResult<bool> {
        let size = self.room_for(other.len()).map_or(self.mask() + 1, size_above);
        let starts_afresh = self.filled == 0 || self.is_empty() && self.room_for(other.len()).is_some();
        if !starts_afresh {
            return self.expect(other.len()).map(|()| false);
        }
        if size == other.end() && other.filled == other.live {
            reserve(size_of_val(&other.slots[..]))?;
            self.slots = other.slots.iter().cloned().collect();
        } else {
            self.slots = Self::unused_slots(size - 1)?;
            for block in other.slots.chunks(BLOCK) {
                Marks::of_keys(block).for_each(|at| self.place(block[at].clone()));
            }
        }
        (self.live, self.filled, self.version) = (other.live, other.live, self.version.wrapping_add(1));
        Ok(true)
    }

    #[inline]
    pub fn remove_at(&mut self, position: usize) -> Option<Value> {
        let slot = self.slots.get_mut(position)?;
        let key = slot.key.take()?;
        (slot.hash, self.live, self.version) = (REMOVED, self.live - 1, self.version.wrapping_add(1));
        Some(key)
    }

    /// Some key, and how many slots were passed to find it.
    pub fn pop(&mut self) -> Option<(Value, usize)> {
        if self.is_empty() {
            return None;
        }
        let mut position = self.finger as usize & self.mask();
        if self.next_entry(&mut position).is_none() {
            position = 0;
            self.next_entry(&mut position)?;
        }
        let skipped = (position - 1).wrapping_sub(self.finger as usize) & self.mask();
        self.finger = position as u32;
        Some((self.remove_at(position - 1)?, skipped))
    }

    /// Takes the keys of `other` in place of its own.
    pub fn replace(&mut self, other: Self) {
        *self = Self { finger: self.finger, version: self.version.wrapping_add(1), ..other };
    }
}

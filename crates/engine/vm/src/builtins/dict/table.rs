//! The hash table of dicts and namespaces: entries in insertion order, and an index once there are many.

use crate::dump::{LoadResult, Loader, Saver};
use crate::heap::{Tracer, heap};
use crate::object::Kind;
use crate::ops::{hash_int, quick_eq};
use crate::prelude::*;

/// Tables this small are scanned.
const UNINDEXED: usize = 8;
/// More keys than this with one hash are left to a search that charges for each.
pub(crate) const QUICK_COLLISIONS: usize = 4;
const VACANT: u32 = u32::MAX;

/// One key of a [`Table`], with its value.
#[derive(Clone)]
pub struct Entry {
    /// The key's hash, taken when it was inserted.
    pub hash: i64,
    /// Unbound once the entry is removed.
    pub key: Value,
    /// What the key maps to.
    pub value: Value,
}

impl Entry {
    fn removed() -> Self {
        Self { hash: 0, key: Value::empty(), value: Value::empty() }
    }
}

/// A hash table in insertion order, which runs no Python code. A position names an entry until the table changes.
#[derive(Default)]
pub struct Table {
    /// The last one is never a removed one.
    entries: HeapVec<Entry>,
    /// Linear probing, without tombstones. A slot has a position in its low bits and some of the hash above.
    index: Index,
    live: u32,
    /// No live entry precedes this one.
    first: u32,
    version: u32,
    /// Inline caches point into the entries.
    watched: bool,
}

struct Index(allocator_api2::boxed::Box<[u32], Metered>);

impl Default for Index {
    #[inline]
    fn default() -> Self {
        Self(HeapVec::new().0.into_boxed_slice())
    }
}

/// Where a search stands.
pub struct Probe {
    hash: i64,
    at: usize,
}

#[inline(always)]
fn scatter(hash: i64) -> u32 {
    let product = u128::from(hash as u64) * 0x9e37_79b9_7f4a_7c15;
    ((product >> 64) as u64 ^ (product >> 32) as u64) as u32
}

/// Where the index, which is not empty, has the position of this entry.
#[inline(always)]
fn slot_of(index: &[u32], hash: i64, position: usize) -> usize {
    let mask = index.len() - 1;
    let mut slot = scatter(hash) as usize & mask;
    while index[slot] as usize & mask != position {
        slot = (slot + 1) & mask;
    }
    slot
}

impl Table {
    /// An empty table with room for `capacity` entries. Checks the memory limit.
    #[inline]
    pub fn with_capacity(capacity: usize) -> PyResult<Self> {
        let mut table = Self::default();
        table.make_room(capacity).map(|()| table)
    }

    /// Makes room for this many entries in all.
    #[inline(always)]
    pub fn make_room(&mut self, capacity: usize) -> PyResult<()> {
        if self.entries.capacity() == 0 && capacity <= UNINDEXED {
            self.entries = HeapVec::with_capacity(capacity);
        } else if capacity > self.entries.capacity() {
            self.rebuild(capacity, 0)?;
        }
        Ok(())
    }

    /// The count of entries.
    #[inline]
    pub fn len(&self) -> usize {
        self.live as usize
    }

    /// Whether it has no entries.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.live == 0
    }

    /// Changes whenever a key is added, removed or moved.
    #[inline]
    pub fn version(&self) -> u32 {
        self.version
    }

    /// One past the last position.
    #[inline]
    pub fn end(&self) -> usize {
        self.entries.len()
    }

    /// The entry at `position`, unless it was removed or is past the end.
    #[inline]
    pub fn entry_at(&self, position: usize) -> Option<&Entry> {
        self.entries.get(position).filter(|entry| !entry.key.is_empty())
    }

    /// The value of [`Self::entry_at`].
    #[inline]
    pub fn value_at(&self, position: usize) -> Option<&Value> {
        self.entry_at(position).map(|entry| &entry.value)
    }

    /// As [`Self::value_at`], to assign to.
    #[inline]
    pub fn value_at_mut(&mut self, position: usize) -> Option<&mut Value> {
        self.entries.get_mut(position).filter(|entry| !entry.key.is_empty()).map(|entry| &mut entry.value)
    }

    /// The first entry at or after `position`, which is moved past it.
    #[inline]
    pub fn next_entry(&self, position: &mut usize) -> Option<&Entry> {
        *position = (*position).max(self.first as usize);
        loop {
            let entry = self.entries.get(*position)?;
            *position += 1;
            if !entry.key.is_empty() {
                return Some(entry);
            }
        }
    }

    /// The entries in insertion order.
    #[inline]
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Entry> + Clone {
        self.entries[self.first as usize..].iter().filter(|entry| !entry.key.is_empty())
    }

    /// Each key with its value, in insertion order.
    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Value, &Value)> + Clone {
        self.entries().map(|entry| (&entry.key, &entry.value))
    }

    /// Starts a search among the entries that have this hash.
    #[inline(always)]
    pub fn probe(&self, hash: i64) -> Probe {
        Probe { hash, at: if self.index.0.is_empty() { 0 } else { scatter(hash) as usize } }
    }

    /// The next entry that has the probe's hash.
    #[inline(always)]
    pub fn next_match(&self, probe: &mut Probe) -> Option<(usize, &Entry)> {
        let index = &*self.index.0;
        if index.is_empty() {
            loop {
                let entry = self.entries.get(probe.at)?;
                probe.at += 1;
                if entry.hash == probe.hash && !entry.key.is_empty() {
                    return Some((probe.at - 1, entry));
                }
            }
        }
        let (mask, scattered) = (index.len() - 1, scatter(probe.hash));
        loop {
            let slot = index[probe.at & mask];
            if slot == VACANT {
                return None;
            }
            probe.at = probe.at.wrapping_add(1);
            let position = slot as usize & mask;
            if (slot ^ scattered) as usize <= mask && self.entries[position].hash == probe.hash {
                return Some((position, &self.entries[position]));
            }
        }
    }

    /// The position of `key`, if that can be told without running Python code.
    #[inline(always)]
    pub fn quick_find(&self, key: &Value, hash: i64) -> Option<Option<usize>> {
        self.find_where(
            hash,
            #[inline(always)]
            |stored| match (stored.exact::<Str>(), key.exact::<Str>()) {
                _ if stored.is(key) => Some(true),
                (Some(a), Some(b)) => Some(a.equals(b)),
                _ => quick_eq(stored, key),
            },
        )
    }

    /// The position of the key of this hash that `is_wanted`, unless that cannot tell.
    #[inline(always)]
    pub fn find_where(&self, hash: i64, is_wanted: impl Fn(&Value) -> Option<bool>) -> Option<Option<usize>> {
        let mut probe = self.probe(hash);
        for _ in 0..QUICK_COLLISIONS {
            let Some((position, entry)) = self.next_match(&mut probe) else { return Some(None) };
            if is_wanted(&entry.key)? {
                return Some(Some(position));
            }
        }
        None
    }

    /// The position of a string key, compared by its text alone.
    #[inline]
    pub fn find_name(&self, name: &Ref<Str>) -> Option<usize> {
        let mut probe = self.probe(name.hash());
        loop {
            let (position, entry) = self.next_match(&mut probe)?;
            if entry.key.is(name.as_value()) || entry.key.downcast::<Str>().is_some_and(|key| key.equals(name)) {
                return Some(position);
            }
        }
    }

    /// The value of a string key, which is tried at `hint` first. The hint becomes the key's position.
    #[inline(always)]
    pub(crate) fn get_hinted(&self, key: &Value, hint: &mut u16) -> Option<&Value> {
        self.value_if_at((*hint).into(), key).or_else(|| self.find_and_hint(key, hint))
    }

    /// The value at `position`, if this very key is there.
    #[inline(always)]
    pub(crate) fn value_if_at(&self, position: usize, key: &Value) -> Option<&Value> {
        self.entries.get(position).filter(|entry| entry.key.is(key)).map(|entry| &entry.value)
    }

    #[inline(never)]
    fn find_and_hint(&self, key: &Value, hint: &mut u16) -> Option<&Value> {
        let position = self.quick_find(key, key.exact::<Str>()?.hash())??;
        *hint = position as u16;
        self.value_at(position)
    }

    /// The value under a string key.
    #[inline]
    pub fn get_name(&self, name: &Ref<Str>) -> Option<&Value> {
        self.find_name(name).map(|position| &self.entries[position].value)
    }

    /// Sets the value under a string key. Checks the memory limit.
    #[inline]
    pub fn set_name(&mut self, name: &Ref<Str>, value: Value) -> PyResult<()> {
        self.put(self.find_name(name), name.as_value(), name.hash(), value)
    }

    /// Removes a string key, and gives its value.
    pub fn remove_name(&mut self, name: &Ref<Str>) -> Option<Value> {
        self.remove_at(self.find_name(name)?).map(|entry| entry.value)
    }

    /// Stores a value under a key that was just searched for, and found at `position` or not at all.
    #[inline(always)]
    pub fn put(&mut self, position: Option<usize>, key: &Value, hash: i64, value: Value) -> PyResult<()> {
        match position.and_then(|position| self.value_at_mut(position)) {
            Some(stored) => *stored = value,
            None => self.push(Entry { hash, key: key.clone(), value })?,
        }
        Ok(())
    }

    #[inline(always)]
    fn changed(&mut self) {
        self.version = self.version.wrapping_add(1);
        if self.watched {
            heap().invalidate_globals();
        }
    }

    fn place_of(&self, position: usize) -> usize {
        self.entries.as_ptr().wrapping_add(position).addr()
    }

    /// Appends an entry whose key is not in the table.
    #[inline(always)]
    pub fn push(&mut self, entry: Entry) -> PyResult<()> {
        if self.entries.capacity() == 0 {
            self.entries = HeapVec::with_capacity(4);
        } else if self.entries.len() == self.entries.capacity() {
            let live = self.len();
            self.rebuild(
                if live < 4 {
                    4
                } else if live < UNINDEXED {
                    UNINDEXED
                } else {
                    live + live / 2
                },
                0,
            )?;
        }
        if self.watched
            && heap().vacated_global.take() == Some((self.place_of(self.entries.len()), entry.key.bits(), entry.hash))
        {
            self.version = self.version.wrapping_add(1);
        } else {
            self.changed();
        }
        if !entry.key.is_empty() {
            self.link(entry.hash, self.entries.len());
            self.entries.push(entry);
            self.live += 1;
        }
        Ok(())
    }

    #[inline]
    fn link(&mut self, hash: i64, position: usize) {
        let index = &mut *self.index.0;
        let Some(mask) = index.len().checked_sub(1) else { return };
        let scattered = scatter(hash);
        let mut at = scattered as usize & mask;
        while index[at] != VACANT {
            at = (at + 1) & mask;
        }
        index[at] = scattered & !(mask as u32) | position as u32;
    }

    /// How many slots a new key of this hash would have to pass.
    fn crowding(&self, hash: i64) -> usize {
        let (index, home) = (&*self.index.0, scatter(hash) as usize);
        (0..index.len()).take_while(|step| index[home.wrapping_add(*step) & (index.len() - 1)] != VACANT).count()
    }

    /// Closes the gap in the index by moving back the slots that probed past it.
    fn unlink(&mut self, position: usize) {
        let index = &mut *self.index.0;
        let Some(mask) = index.len().checked_sub(1) else { return };
        let home = |position: usize| scatter(self.entries[position].hash) as usize & mask;
        let mut gap = slot_of(index, self.entries[position].hash, position);
        let mut at = (gap + 1) & mask;
        while index[at] != VACANT {
            if at.wrapping_sub(home(index[at] as usize & mask)) & mask >= at.wrapping_sub(gap) & mask {
                (index[gap], gap) = (index[at], at);
            }
            at = (at + 1) & mask;
        }
        index[gap] = VACANT;
    }

    /// Drops the removed entries, and makes room for `capacity`, the first `gap` of them left unused.
    #[inline(never)]
    fn rebuild(&mut self, capacity: usize, gap: usize) -> PyResult<()> {
        // At most five eighths of the index is used.
        let slots = if capacity > UNINDEXED { capacity.saturating_mul(8).div_ceil(5).next_power_of_two() } else { 0 };
        let capacity = capacity.max(slots / 8 * 5);
        let more = capacity.saturating_sub(self.entries.capacity()).saturating_mul(size_of::<Entry>());
        reserve(more.saturating_add(slots.saturating_sub(self.index.0.len()).saturating_mul(4)))?;
        self.changed();
        if self.entries.len() > self.len() {
            self.entries.retain(|entry| !entry.key.is_empty());
        }
        self.entries.shrink_to(capacity);
        self.entries.0.reserve_exact(capacity - self.entries.0.len());
        if gap > 0 {
            self.entries.splice(..0, std::iter::repeat_n(Entry::removed(), gap));
        }
        self.first = gap as u32;
        self.index = Index::default();
        if slots > 0 {
            let mut index = HeapVec::with_capacity(slots);
            index.resize(slots, VACANT);
            self.index = Index(index.0.into_boxed_slice());
            (gap..self.entries.len()).for_each(|position| self.link(self.entries[position].hash, position));
        }
        Ok(())
    }

    /// Removes the entry at `position`, if there is one.
    pub fn remove_at(&mut self, position: usize) -> Option<Entry> {
        let key = self.entry_at(position)?.key.bits();
        let follows_no_gap = position.checked_sub(1).is_none_or(|before| self.entry_at(before).is_some());
        if self.watched && position + 1 == self.entries.len() && follows_no_gap {
            self.version = self.version.wrapping_add(1);
            heap().vacated_global.set(Some((self.place_of(position), key, self.entries[position].hash)));
        } else {
            self.changed();
        }
        self.unlink(position);
        self.live -= 1;
        let entry = std::mem::replace(&mut self.entries[position], Entry::removed());
        while self.entries.last().is_some_and(|last| last.key.is_empty()) {
            self.entries.pop();
        }
        self.pass_leading_gap();
        Some(entry)
    }

    #[inline]
    fn pass_leading_gap(&mut self) {
        let first = (self.first as usize..).find(|&first| self.entries.get(first).is_none_or(|it| !it.key.is_empty()));
        self.first = first.unwrap_or_default().min(self.entries.len()) as u32;
    }

    /// Makes an entry the last one.
    #[inline]
    pub fn move_to_end(&mut self, position: usize) -> PyResult<()> {
        let (end, Some(entry)) = (self.entries.len(), self.entry_at(position)) else { return Ok(()) };
        if position + 1 == end {
            return Ok(());
        }
        // A position has to fit the low bits of a slot.
        if end == self.entries.capacity() || end >= self.index.0.len() {
            return self.remove_at(position).map_or(Ok(()), |entry| self.push(entry));
        }
        let slot = slot_of(&self.index.0, entry.hash, position);
        self.index.0[slot] ^= (position ^ end) as u32;
        let entry = std::mem::replace(&mut self.entries[position], Entry::removed());
        self.entries.push(entry);
        self.changed();
        self.pass_leading_gap();
        Ok(())
    }

    /// Removes the oldest entry.
    pub fn pop_first(&mut self) -> Option<Entry> {
        self.remove_at(self.first as usize)
    }

    /// Removes the newest entry.
    pub fn pop_last(&mut self) -> Option<Entry> {
        self.remove_at(self.entries.len().checked_sub(1)?)
    }

    /// Puts before all others an entry whose key is not in the table.
    pub fn push_front(&mut self, entry: Entry) -> PyResult<()> {
        if self.is_empty() || entry.key.is_empty() {
            return self.push(entry);
        }
        if self.first == 0 {
            let gap = self.len() / 2 + 1;
            self.rebuild(self.len() + 2 * gap, gap)?;
        }
        self.changed();
        self.first -= 1;
        self.live += 1;
        self.link(entry.hash, self.first as usize);
        self.entries[self.first as usize] = entry;
        Ok(())
    }

    /// Removes every entry.
    pub fn clear(&mut self) {
        self.changed();
        *self = Self { version: self.version, watched: self.watched, ..Self::default() };
    }

    /// Replaces the entries with copies of another table's.
    pub fn copy_from(&mut self, other: &Self) -> PyResult<()> {
        self.clear();
        if other.index.0.is_empty() && other.len() == other.entries.len() {
            self.entries = HeapVec::with_capacity(other.len().next_multiple_of(4));
            self.entries.extend_from_slice(&other.entries);
            self.live = other.live;
            return Ok(());
        }
        if other.len() < other.entries.len() || other.len() < other.index.0.len() / 4 {
            self.rebuild(other.len().max(other.entries.capacity().min(UNINDEXED)), 0)?;
            return other.entries().try_for_each(|entry| self.push(entry.clone()));
        }
        reserve(other.entries.capacity() * size_of::<Entry>() + 4 * other.index.0.len())?;
        self.entries.reserve_exact(other.entries.capacity());
        self.entries.add_all(&other.entries)?;
        (self.index, self.live) = (Index(other.index.0.clone()), other.live);
        Ok(())
    }

    /// Copies in the entries of another table for as long as that needs no Python code, and returns where it stopped.
    pub(super) fn merge_quickly(&mut self, other: &Self) -> PyResult<usize> {
        // Some key is then new, so no iterator can go on over the entries that this moves.
        if other.len() > self.len() {
            self.make_room(other.len())?;
        }
        for (at, entry) in
            other.entries.iter().enumerate().skip(other.first as usize).filter(|(_, it)| !it.key.is_empty())
        {
            let Some(position) = self.quick_find(&entry.key, entry.hash) else { return Ok(at) };
            self.put(position, &entry.key, entry.hash, entry.value.clone())?;
        }
        Ok(other.end())
    }

    /// A shallow copy. Checks the memory limit.
    pub fn try_clone(&self) -> PyResult<Self> {
        let mut copy = Self::default();
        copy.copy_from(self).map(|()| copy)
    }

    /// The place of a value, which is that of its key, or unbound, until the heap's `globals_epoch` changes.
    pub(crate) fn watch(&mut self, position: usize) -> *mut Value {
        self.watched = true;
        self.entries.get_mut(position).map_or(std::ptr::null_mut(), |entry| &raw mut entry.value)
    }

    pub(crate) fn unwatched(mut self) -> Self {
        self.changed();
        self.watched = false;
        self
    }
}

/// The hash of a key that a dump restores whole, and so need not store.
fn implied_hash(key: &Value) -> Option<i64> {
    match key.kind() {
        Kind::Str => key.exact::<Str>().map(|text| text.hash()),
        _ => key.as_small_int().map(hash_int),
    }
}

// SAFETY: each entry owns its key and value. Exact strings are loaded whole, so they can be hashed in `load`.
#[allow(unsafe_code)]
unsafe impl State for Table {
    const TRACED: bool = true;

    #[inline]
    fn trace(&self, tracer: &mut Tracer) {
        for entry in &self.entries {
            tracer.visit(&entry.key);
            tracer.visit(&entry.value);
        }
    }

    /// Iterators hold positions, so a table with removed entries is saved with its gaps and its capacity.
    fn save(&self, out: &mut Saver) {
        let has_gaps = self.entries.len() > self.len();
        (self.entries.len() << 1 | usize::from(has_gaps)).save(out);
        if has_gaps {
            (self.entries.capacity() - self.entries.len()).min(self.entries.len()).save(out);
        }
        for entry in &self.entries {
            out.value(&entry.key);
            if !entry.key.is_empty() {
                if implied_hash(&entry.key).is_none() {
                    entry.hash.save(out);
                }
                out.value(&entry.value);
            }
        }
    }

    fn load(input: &mut Loader) -> LoadResult<Self> {
        let size = usize::load(input)?;
        let spare = if size & 1 == 1 { usize::load(input)?.min(size >> 1) } else { 0 };
        let count = input.bounded(size >> 1, size_of::<Entry>())?;
        let mut table = Self::with_capacity(count + spare).map_err(|_| input.too_large())?;
        for position in 0..count {
            let key = input.value()?;
            if key.is_empty() {
                input.require(position + 1 < count, "a dict ends in a gap")?;
                table.first += u32::from(table.live == 0);
                table.entries.push(Entry::removed());
                continue;
            }
            let hash = implied_hash(&key).map_or_else(|| i64::load(input), Ok)?;
            input.spend_probes(table.crowding(hash))?;
            table.push(Entry { hash, key, value: input.value()? }).map_err(|_| input.too_large())?;
        }
        Ok(table)
    }
}

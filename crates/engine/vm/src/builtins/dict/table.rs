//! The hash table of dicts and namespaces: entries in insertion order, and an index once there are many.

mod copies;
mod saved;

use super::growth::{Growth, Keys};
use crate::heap::heap;
use crate::ops::quick_eq;
use crate::prelude::*;

/// Tables this small are scanned.
const UNINDEXED: usize = 8;
/// More keys than this with one hash are left to a search that charges for each.
pub(crate) const QUICK_COLLISIONS: usize = 4;
const VACANT: u32 = u32::MAX;
/// Inline caches point into the entries.
const WATCHED: u32 = 1;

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
    /// A gap. In place of a hash it counts gaps that end with it: at least itself.
    fn removed() -> Self {
        Self { hash: 1, key: Value::empty(), value: Value::empty() }
    }
}

/// A hash table in insertion order, which runs no Python code. A position names an entry until the table changes.
#[derive(Default)]
pub struct Table {
    /// If the last one is a gap, it counts all the gaps at the end.
    entries: HeapVec<Entry>,
    /// Linear probing, without tombstones. A slot has a position in its low bits and some of the hash above.
    index: Index,
    live: u32,
    /// No live entry precedes this one.
    first: u32,
    /// Counts changes. Its lowest bit is [`WATCHED`].
    version: u32,
    growth: Growth,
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

    /// An empty table for a display with these keys.
    #[inline]
    pub(crate) fn for_display<'a>(keys: impl ExactSizeIterator<Item = &'a Value>) -> PyResult<Self> {
        let count = keys.len();
        let mut table = Self::with_capacity(count)?;
        // CPython builds shorter and longer ones a key at a time.
        if (6..=15).contains(&count) {
            table.growth = Growth::expecting(count, 0, Keys::of_all(keys));
        }
        Ok(table)
    }

    /// An empty table for the attributes of an instance of a class that Python code made.
    pub(crate) fn for_instance() -> Self {
        Self { growth: Growth::shared(), ..Self::default() }
    }

    /// Makes room for this many entries in all.
    #[inline(always)]
    pub fn make_room(&mut self, capacity: usize) -> PyResult<()> {
        if self.entries.capacity() == 0 && capacity <= UNINDEXED {
            self.entries = HeapVec::with_capacity(capacity);
        } else if capacity > self.entries.capacity() {
            self.reallocate(capacity)?;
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
        self.version >> 1
    }

    /// One past the position of the last key.
    #[inline]
    pub fn end(&self) -> usize {
        self.entries.len() - self.entries.last().filter(|last| last.key.is_empty()).map_or(0, |gap| gap.hash as usize)
    }

    /// The position that the next key would get.
    #[inline]
    pub(super) fn filled(&self) -> usize {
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
            if *position >= self.end() {
                return None;
            }
        }
    }

    /// The entries in insertion order.
    #[inline]
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = &Entry> + Clone {
        self.entries
            .get(self.first as usize..self.end())
            .unwrap_or_default()
            .iter()
            .filter(|entry| !entry.key.is_empty())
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

    /// Whether no key has the hash of this one. It makes no call, so it cannot tell before that hash is known.
    #[inline(always)]
    pub(crate) fn surely_lacks(&self, name: &Str) -> bool {
        name.known_hash().is_some_and(|hash| self.next_match(&mut self.probe(hash)).is_none())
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

    /// As [`Self::value_if_at`], to assign to.
    #[inline(always)]
    pub(crate) fn place_if_at(&mut self, position: usize, key: &Value) -> Option<&mut Value> {
        self.entries.get_mut(position).filter(|entry| entry.key.is(key)).map(|entry| &mut entry.value)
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
    fn is_watched(&self) -> bool {
        self.version & WATCHED != 0
    }

    #[inline(always)]
    fn count_change(&mut self) {
        self.version = self.version.wrapping_add(2);
    }

    #[inline(always)]
    fn changed(&mut self) {
        self.count_change();
        if self.is_watched() {
            heap().invalidate_globals();
        }
    }

    fn place_of(&self, position: usize) -> usize {
        self.entries.as_ptr().wrapping_add(position).addr()
    }

    /// Appends an entry whose key is not in the table.
    #[inline(always)]
    pub fn push(&mut self, entry: Entry) -> PyResult<()> {
        if entry.key.is_empty() {
            return Ok(());
        }
        if !self.growth.admits(&entry.key) {
            if self.growth == Growth::default() && self.entries.is_empty() {
                self.growth = Growth::enlarged(0, Keys::of(&entry.key));
            } else {
                self.enlarge(Keys::of(&entry.key))?;
            }
        }
        if self.entries.len() == self.entries.capacity() {
            if self.entries.is_empty() {
                self.entries = HeapVec::with_capacity(4);
            } else {
                self.lengthen()?;
            }
        }
        if self.is_watched()
            && heap().vacated_global.take() == Some((self.place_of(self.entries.len()), entry.key.bits(), entry.hash))
        {
            self.count_change();
        } else {
            self.changed();
        }
        self.growth.spend();
        self.append(entry);
        Ok(())
    }

    /// Fills a new table with entries whose keys are distinct exact strings, as pushing each would.
    #[inline(always)]
    pub(crate) fn fill_with_names(&mut self, entries: impl ExactSizeIterator<Item = Entry>) -> PyResult<()> {
        let count = entries.len();
        if count > 0 {
            self.make_room(count)?;
            self.growth = Growth::expecting(count, count, Keys::Text);
            entries.for_each(|entry| self.append(entry));
        }
        Ok(())
    }

    /// Stores an entry for which there is memory.
    #[inline(always)]
    fn append(&mut self, entry: Entry) {
        self.link(entry.hash, self.entries.len());
        self.entries.push(entry);
        self.live += 1;
    }

    #[inline(never)]
    fn enlarge(&mut self, keys: Keys) -> PyResult<()> {
        self.start_anew(Growth::enlarged(self.len(), self.growth.keys().and(keys)))
    }

    /// Does what a program can see of CPython making a new table, and gives back memory that is far beyond its needs.
    fn start_anew(&mut self, growth: Growth) -> PyResult<()> {
        let (most, has_gaps) = (self.len() + growth.room(), self.entries.len() > self.len());
        if has_gaps {
            self.close_gaps();
        }
        self.growth = growth;
        if has_gaps && self.entries.capacity() > 4 * most { self.reallocate(most) } else { Ok(()) }
    }

    fn close_gaps(&mut self) {
        self.changed();
        self.entries.retain(|entry| !entry.key.is_empty());
        self.first = 0;
        self.index.0.fill(VACANT);
        self.link_all();
    }

    #[inline(never)]
    fn lengthen(&mut self) -> PyResult<()> {
        self.reallocate(match self.entries.len() {
            ..4 => 4,
            4..UNINDEXED => UNINDEXED,
            filled => filled + (filled / 2).min(self.growth.room()).max(1),
        })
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

    /// Takes memory for `capacity` entries, which is no fewer than there are. None changes its position.
    #[inline(never)]
    fn reallocate(&mut self, capacity: usize) -> PyResult<()> {
        // At most five eighths of the index is used.
        let slots = if capacity > UNINDEXED { capacity.saturating_mul(8).div_ceil(5).next_power_of_two() } else { 0 };
        // A table with gaps is about to close them, so it needs nothing to spare.
        let capacity = if self.entries.len() > self.len() { capacity } else { capacity.max(slots / 8 * 5) };
        let more = capacity.saturating_sub(self.entries.capacity()).saturating_mul(size_of::<Entry>());
        reserve(more.saturating_add(slots.saturating_sub(self.index.0.len()).saturating_mul(4)))?;
        self.changed();
        self.entries.shrink_to(capacity);
        self.entries.0.reserve_exact(capacity - self.entries.0.len());
        if slots != self.index.0.len() {
            self.index = Index::default();
            let mut index = HeapVec::with_capacity(slots);
            index.resize(slots, VACANT);
            self.index = Index(index.0.into_boxed_slice());
            self.link_all();
        }
        Ok(())
    }

    /// Fills an index that is vacant.
    fn link_all(&mut self) {
        if self.index.0.is_empty() {
            return;
        }
        for position in self.first as usize..self.entries.len() {
            if let Some(entry) = self.entry_at(position) {
                self.link(entry.hash, position);
            }
        }
    }

    /// Removes the entry at `position`, if there is one.
    pub fn remove_at(&mut self, position: usize) -> Option<Entry> {
        let key = self.entry_at(position)?.key.bits();
        self.unlink(position);
        self.live -= 1;
        // A global that comes and goes, as the name of a caught exception does, keeps its place and the caches on it.
        if self.is_watched() && position + 1 == self.entries.len() && self.end_before(position) == position {
            self.count_change();
            heap().vacated_global.set(Some((self.place_of(position), key, self.entries[position].hash)));
            self.growth.refund();
            let entry = std::mem::replace(&mut self.entries[position], Entry::removed());
            self.entries.pop();
            return Some(entry);
        }
        self.changed();
        let was_last = position + 1 == self.end();
        let entry = std::mem::replace(&mut self.entries[position], Entry::removed());
        if self.growth.keys() == Keys::Shared {
            self.growth.refund();
            self.close_gaps();
        } else if was_last {
            self.count_trailing_gaps(position);
        }
        self.pass_leading_gap();
        Some(entry)
    }

    /// One past the last key that precedes `position`.
    #[inline]
    pub(super) fn end_before(&self, position: usize) -> usize {
        let mut end = position.min(self.entries.len());
        while let Some(gap) = self.entries[..end].last().filter(|entry| entry.key.is_empty()) {
            end -= gap.hash as usize;
        }
        end
    }

    /// Has the last entry, if it is a gap, count all the gaps at the end. No key is at `position` or after it.
    #[inline]
    fn count_trailing_gaps(&mut self, position: usize) {
        let count = self.entries.len() - self.end_before(position);
        if let Some(last) = self.entries.last_mut().filter(|_| count > 0) {
            last.hash = count as i64;
        }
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
        if position + 1 == self.end() {
            return Ok(());
        }
        // A position has to fit the low bits of a slot.
        if end == self.entries.capacity() || end >= self.index.0.len() || self.growth.room() == 0 {
            return self.remove_at(position).map_or(Ok(()), |entry| self.push(entry));
        }
        let slot = slot_of(&self.index.0, entry.hash, position);
        self.index.0[slot] ^= (position ^ end) as u32;
        let entry = std::mem::replace(&mut self.entries[position], Entry::removed());
        self.entries.push(entry);
        self.growth.spend();
        self.changed();
        self.pass_leading_gap();
        Ok(())
    }

    /// Removes the oldest entry.
    pub fn pop_first(&mut self) -> Option<Entry> {
        self.remove_at(self.first as usize)
    }

    /// Removes the newest entry, and leaves no gap in its place or after it.
    pub fn pop_last(&mut self) -> Option<Entry> {
        let position = self.end().checked_sub(1)?;
        if self.growth.keys() == Keys::Shared {
            self.growth = Growth::unshared(self.len());
        }
        self.changed();
        self.unlink(position);
        self.live -= 1;
        self.entries.truncate(position + 1);
        let entry = self.entries.pop();
        self.count_trailing_gaps(position);
        entry
    }

    /// Puts before all others an entry that was just removed.
    pub fn push_front(&mut self, entry: Entry) -> PyResult<()> {
        if self.is_empty() || entry.key.is_empty() {
            return self.push(entry);
        }
        if self.first == 0 {
            let gap = self.len() / 2 + 1;
            self.enlarge(Keys::of(&entry.key))?;
            self.make_room(self.len() + 2 * gap)?;
            self.entries.splice(..0, std::iter::repeat_n(Entry::removed(), gap));
            self.first = gap as u32;
            self.index.0.fill(VACANT);
            self.link_all();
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
        let growth = if self.growth.keys() == Keys::Shared { Growth::shared() } else { Growth::default() };
        *self = Self { version: self.version, growth, ..Self::default() };
    }

    /// The place of a value, which is that of its key, or unbound, until the heap's `globals_epoch` changes.
    pub(crate) fn watch(&mut self, position: usize) -> *mut Value {
        self.version |= WATCHED;
        self.entries.get_mut(position).map_or(std::ptr::null_mut(), |entry| &raw mut entry.value)
    }

    pub(crate) fn unwatched(mut self) -> Self {
        self.changed();
        self.version &= !WATCHED;
        self
    }
}

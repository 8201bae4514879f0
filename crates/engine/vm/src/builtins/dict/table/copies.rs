//! Copying one table into another. Each way keeps the gaps and the [`Growth`] that it keeps in CPython.

use super::{Entry, Growth, Index, Keys, Table, UNINDEXED};
use crate::prelude::*;

impl Table {
    /// Replaces the entries with copies of another table's, as `dict.copy` makes them.
    pub fn copy_from(&mut self, other: &Self) -> PyResult<()> {
        if !other.is_empty() && other.len() >= other.entries.len() * 2 / 3 {
            return self.mirror(other);
        }
        self.clear();
        self.merge_quickly(other).map(drop)
    }

    /// A new table, as `dict.copy` makes it.
    pub fn try_clone(&self) -> PyResult<Self> {
        let mut copy = Self::default();
        copy.copy_from(self).map(|()| copy)
    }

    /// Becomes the same as another table, gaps and all.
    #[inline]
    fn mirror(&mut self, other: &Self) -> PyResult<()> {
        if self.entries.capacity() == 0 {
            self.changed()
        } else {
            self.clear()
        }
        let filled = other.entries.len();
        let is_oversized = filled < other.index.0.len() / 4;
        if other.index.0.is_empty() && filled <= UNINDEXED {
            self.entries = HeapVec::with_capacity(filled.next_multiple_of(4));
        } else if is_oversized {
            self.make_room(filled)?;
        } else {
            reserve(other.entries.capacity() * size_of::<Entry>() + 4 * other.index.0.len())?;
            self.entries.reserve_exact(other.entries.capacity());
            self.index = Index(other.index.0.clone());
        }
        self.entries.extend_from_slice(&other.entries);
        (self.live, self.first, self.growth) = (other.live, other.first, other.growth);
        if is_oversized {
            self.link_all();
        }
        Ok(())
    }

    /// Grows once for this many more keys, if they alone would not fit.
    fn expect(&mut self, count: usize, keys: Keys) -> PyResult<()> {
        if !self.growth.could_hold(count) {
            self.start_anew(Growth::expecting(self.len() + count, self.len(), self.growth.keys().and(keys)))?;
        }
        self.make_room(count)
    }

    /// Grows once for the keys of a dict, or for so many of a set.
    pub(in crate::builtins::dict) fn expect_keys(&mut self, count: usize, source: Option<&Self>) -> PyResult<()> {
        self.expect(count, source.map_or(Keys::Any, |source| source.growth.keys()))
    }

    /// Copies in the entries of another table while that needs no Python code, and tells where it stopped, if it did.
    pub(in crate::builtins::dict) fn merge_quickly(&mut self, other: &Self) -> PyResult<Option<usize>> {
        let was_empty = self.is_empty();
        if was_empty && other.is_worth_mirroring() && self.growth.keys() != Keys::Shared {
            return self.mirror(other).map(|()| None);
        }
        self.expect(other.len(), other.growth.keys())?;
        let mut next = 0;
        while let Some(entry) = other.next_entry(&mut next) {
            let found = if was_empty { Some(None) } else { self.quick_find(&entry.key, entry.hash) };
            let Some(position) = found else { return Ok(Some(next - 1)) };
            self.put(position, &entry.key, entry.hash, entry.value.clone())?;
        }
        Ok(None)
    }

    fn is_worth_mirroring(&self) -> bool {
        !self.is_empty()
            && self.len() == self.entries.len()
            && self.growth.keys() != Keys::Shared
            && self.growth.is_snug(self.len())
    }
}

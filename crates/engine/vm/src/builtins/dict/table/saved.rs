//! A table in a dump.

use super::{Entry, Growth, Keys, Table};
use crate::builtins::dict::growth::MOST_SHARED;
use crate::dump::{LoadResult, Loader, Saver};
use crate::heap::Tracer;
use crate::object::Kind;
use crate::ops::hash_int;
use crate::prelude::*;

crate::versioned!(VERSION = "Table", 2);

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

    /// Iterators hold positions and versions, so those are kept.
    fn save(&self, out: &mut Saver) {
        out.version(&VERSION);
        (self.entries.len(), self.growth.0, self.version()).save(out);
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
        if input.version(&VERSION) == 1 {
            return Self::load_first_version(input);
        }
        let (count, growth, version) = <(usize, u32, u32)>::load(input)?;
        let mut table = Self::load_entries(input, count)?;
        (table.growth, table.version) = (Growth(growth), version << 1);
        let is_short = count + table.growth.room() <= MOST_SHARED;
        input.require(table.growth.keys() != Keys::Shared || is_short, "an instance shares too many keys")?;
        Ok(table)
    }
}

impl Table {
    /// That had no growth, and after an odd size a spare capacity.
    fn load_first_version(input: &mut Loader) -> LoadResult<Self> {
        let size = usize::load(input)?;
        if size & 1 == 1 {
            usize::load(input)?;
        }
        let count = size >> 1;
        let mut table = Self::load_entries(input, count)?;
        if count > 0 {
            table.growth = Growth::expecting(count, count, Keys::of_all(table.iter().map(|(key, _)| key)));
        }
        Ok(table)
    }

    fn load_entries(input: &mut Loader, count: usize) -> LoadResult<Self> {
        let count = input.bounded(count, size_of::<Entry>())?;
        let mut table = Self::with_capacity(count).map_err(|_| input.too_large())?;
        for _ in 0..count {
            let key = input.value()?;
            if key.is_empty() {
                table.first += u32::from(table.live == 0);
                table.entries.push(Entry::removed());
                continue;
            }
            let hash = implied_hash(&key).map_or_else(|| i64::load(input), Ok)?;
            input.spend_probes(table.crowding(hash))?;
            table.append(Entry { hash, key, value: input.value()? });
        }
        table.count_trailing_gaps(count);
        Ok(table)
    }
}

//! Numbering the distinct texts of a file, so that each becomes one string.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

#[derive(Default)]
pub struct Interner<'a> {
    /// With the hash, so that growing need not read the texts again.
    numbers: HashTable<(&'a [u8], u32, u32)>,
}

impl<'a> Interner<'a> {
    /// About what each distinct text costs.
    pub const ENTRY_BYTES: usize = 64;

    /// How many distinct texts came before the first of this one.
    #[inline]
    pub fn number(&mut self, text: &'a [u8]) -> usize {
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let (hash, next) = (FixedState::default().hash_one(text) as u32, self.numbers.len() as u32);
        match self.numbers.entry(spread(hash), |known| known.0 == text, |known| spread(known.2)) {
            Entry::Occupied(known) => known.get().1 as usize,
            Entry::Vacant(place) => place.insert((text, next, hash)).get().1 as usize,
        }
    }
}

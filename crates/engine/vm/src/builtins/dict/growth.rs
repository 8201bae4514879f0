//! When CPython would close the gaps of a dict.
//!
//! A loop that removes and adds keys sees this: its iterator keeps a position, and closing the gaps moves the entries
//! under it. So a table counts as CPython's does, apart from the memory that it really takes.

use crate::prelude::*;

/// An instance's attributes are [`Keys::Shared`] up to this many.
pub(super) const MOST_SHARED: usize = 29;
const SMALLEST: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keys {
    /// Exact strings. Any other key makes the table anew.
    Text,
    /// Those of an instance, which CPython shares with its class. A removal leaves no gap.
    Shared,
    Any,
}

impl Keys {
    #[inline(always)]
    pub(super) fn of(key: &Value) -> Self {
        if key.exact::<Str>().is_some() { Self::Text } else { Self::Any }
    }

    pub(super) fn of_all<'a>(mut keys: impl Iterator<Item = &'a Value>) -> Self {
        if keys.all(|key| Self::of(key) == Self::Text) { Self::Text } else { Self::Any }
    }

    /// What a table that is made anew for both kinds has.
    #[inline(always)]
    pub(super) fn and(self, other: Self) -> Self {
        if self == Self::Any || other == Self::Any { Self::Any } else { Self::Text }
    }
}

/// From the top: 24 bits for how many more keys can be added, 6 for the logarithm of the size, and 2 for the [`Keys`].
/// The default is a dict that never had a key. A count that does not fit only closes the gaps sooner.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Growth(pub(super) u32);

const ONE_KEY: u32 = 1 << 8;

/// How many entries fit a table of this size.
#[inline(always)]
fn fitting(size: u64) -> u64 {
    size.saturating_mul(2) / 3
}

impl Growth {
    /// A table of at least this size that holds so many entries.
    #[inline(always)]
    fn sized(least: usize, used: usize, keys: Keys) -> Self {
        let size = (least.max(SMALLEST) as u64).next_power_of_two();
        let room = fitting(size).saturating_sub(used as u64).min((u32::MAX / ONE_KEY).into()) as u32;
        Self((room * ONE_KEY) | size.ilog2() << 2 | keys as u32)
    }

    /// What a table of so many keys becomes when it is full.
    #[inline(always)]
    pub(super) fn enlarged(used: usize, keys: Keys) -> Self {
        Self::sized(used * 3, used, keys)
    }

    /// The smallest table that takes `count` entries, `used` of which it has.
    #[inline]
    pub(super) fn expecting(count: usize, used: usize, keys: Keys) -> Self {
        Self::sized((count * 3).div_ceil(2), used, keys)
    }

    /// The table of an instance that has no attributes yet.
    pub(super) fn shared() -> Self {
        let growth = Self::expecting(MOST_SHARED, 0, Keys::Shared);
        Self(growth.0 % ONE_KEY + MOST_SHARED as u32 * ONE_KEY)
    }

    /// A table of the same size that is not shared.
    pub(super) fn unshared(used: usize) -> Self {
        Self::expecting(MOST_SHARED, used, Keys::Text)
    }

    #[inline(always)]
    pub(super) fn keys(self) -> Keys {
        match self.0 & 3 {
            0 => Keys::Text,
            1 => Keys::Shared,
            _ => Keys::Any,
        }
    }

    #[inline(always)]
    pub(super) fn room(self) -> usize {
        (self.0 / ONE_KEY) as usize
    }

    #[inline(always)]
    fn size(self) -> u64 {
        1 << (self.0 >> 2 & 63)
    }

    /// Whether so many entries would fit, were there no others.
    #[inline]
    pub(super) fn could_hold(self, count: usize) -> bool {
        fitting(self.size()) >= count as u64
    }

    /// Whether no smaller table would hold so many entries.
    #[inline]
    pub(super) fn is_snug(self, used: usize) -> bool {
        self.size() == SMALLEST as u64 || fitting(self.size() / 2) < used as u64
    }

    /// Whether the table takes this key as it is.
    #[inline(always)]
    pub(super) fn admits(self, key: &Value) -> bool {
        self.0 >= ONE_KEY && (self.keys() == Keys::Any || Keys::of(key) == Keys::Text)
    }

    /// Counts a key that it [admits](Self::admits).
    #[inline(always)]
    pub(super) fn spend(&mut self) {
        self.0 -= ONE_KEY;
    }

    /// Takes back the count of a key that left no gap.
    pub(super) fn refund(&mut self) {
        self.0 = self.0.checked_add(ONE_KEY).unwrap_or(self.0);
    }
}

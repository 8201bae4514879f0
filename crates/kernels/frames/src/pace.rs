//! Loops and allocations that keep within a budget.

use std::ops::Range;

pub use montane_num::{Budget, Error, Result};

/// How many items a loop handles between two looks at the limits.
pub const PIECE: usize = 2048;

/// The ranges that cover `0..len`.
#[inline]
pub fn pieces(len: usize) -> impl DoubleEndedIterator<Item = Range<usize>> {
    (0..len).step_by(PIECE).map(move |start| start..len.min(start + PIECE))
}

/// Pays for a few instructions on each of `items`.
#[inline]
pub fn pay(budget: &mut dyn Budget, items: usize) -> Result<()> {
    budget.charge(items as u64 / 4 + 1)
}

#[inline]
pub fn each(budget: &mut dyn Budget, len: usize, mut visit: impl FnMut(usize)) -> Result<()> {
    for piece in pieces(len) {
        pay(budget, piece.len())?;
        piece.for_each(&mut visit);
    }
    Ok(())
}

/// Asks for the memory of `len` items.
pub fn room<T>(budget: &mut dyn Budget, len: usize) -> Result<()> {
    budget.reserve((len as u64).saturating_mul(size_of::<T>() as u64))
}

pub fn filled<T: Clone>(budget: &mut dyn Budget, len: usize, item: T) -> Result<Vec<T>> {
    room::<T>(budget, len)?;
    pay(budget, len)?;
    Ok(vec![item; len])
}

/// Refuses columns that differ in length.
#[inline]
pub fn same_length(a: usize, b: usize) -> Result<()> {
    if a == b { Ok(()) } else { Err(Error::Value("the arrays must have the same length")) }
}

/// The entry for a label, unless that is negative or too large.
#[inline(always)]
pub fn entry<T>(entries: &mut [T], label: i64) -> Option<&mut T> {
    entries.get_mut(usize::try_from(label).ok()?)
}

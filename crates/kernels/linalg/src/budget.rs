//! Limits, and the ways to fail.

use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The budget refused, and keeps the reason.
    Stopped,
    /// The matrix is singular or not definite, or an iteration did not converge.
    Unsolvable,
}

pub type Result<T> = std::result::Result<T, Error>;

/// Who pays for the work.
pub trait Budget {
    /// Pays for a piece of work that takes about this many nanoseconds.
    fn charge(&mut self, nanoseconds: usize) -> Result<()>;
    /// Asks whether this much more memory may be allocated.
    fn reserve(&mut self, bytes: usize) -> Result<()>;
    /// Pays for work that cannot be split, and refuses it if it would not end in time.
    fn foresee(&mut self, takes: Duration) -> Result<()>;
}

pub(crate) fn zeros<T: Clone + Default>(len: usize, budget: &mut dyn Budget) -> Result<Vec<T>> {
    budget.reserve(len.saturating_mul(size_of::<T>()))?;
    budget.charge(len / 2)?;
    Ok(vec![T::default(); len])
}

//! Vectors that grow under a budget.

pub use montane_num::{Budget, Error, Result};

/// A vector of as many items as the product of `lengths`.
pub fn filled<T: Clone>(budget: &mut dyn Budget, lengths: &[usize], item: T) -> Result<Vec<T>> {
    let count = lengths.iter().fold(1u64, |count, &length| count.saturating_mul(length as u64));
    let bytes = count.saturating_mul(size_of::<T>() as u64);
    budget.reserve(bytes)?;
    if bytes > isize::MAX as u64 {
        return Err(Error::Overflow("the image is too large"));
    }
    budget.charge(bytes / 64)?;
    Ok(vec![item; count as usize])
}

pub trait Add<T> {
    /// `push`, which pays for the items and for their room now and then.
    fn add(&mut self, budget: &mut dyn Budget, item: T) -> Result<()>;
}

impl<T> Add<T> for Vec<T> {
    #[inline]
    fn add(&mut self, budget: &mut dyn Budget, item: T) -> Result<()> {
        const BATCH: usize = 256;
        if self.len() % BATCH == BATCH - 1 {
            budget.charge(BATCH as u64)?;
            budget.reserve(2 * size_of_val(&self[..]) as u64)?;
        }
        self.push(item);
        Ok(())
    }
}

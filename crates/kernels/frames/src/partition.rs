//! Sorting rows by their labels, by counting.

use crate::pace::{self, Budget, Error, Result};

/// The rows of each label, in their order. Part 0 has those of label -1.
pub struct Partition {
    rows: Vec<i64>,
    /// Where each part ends in `rows`.
    ends: Vec<i64>,
}

/// How many rows have each label, from -1 up to `groups - 1`.
pub fn count(budget: &mut dyn Budget, labels: &[i64], groups: usize) -> Result<Vec<i64>> {
    let (mut counts, mut is_valid) = (pace::filled(budget, groups.saturating_add(1), 0)?, true);
    pace::each(budget, labels.len(), |row| match pace::entry(&mut counts, labels[row].wrapping_add(1)) {
        Some(count) => *count += 1,
        None => is_valid = false,
    })?;
    if is_valid { Ok(counts) } else { Err(Error::Value("a label is outside the range of the groups")) }
}

/// Writes `item(row)` for each row, sorted by label. `counts` come from [`count`], and become the ends of the parts.
#[inline]
pub fn distribute<T>(
    budget: &mut dyn Budget,
    labels: &[i64],
    counts: &mut [i64],
    out: &mut [T],
    item: impl Fn(usize) -> T,
) -> Result<()> {
    let mut total = 0;
    pace::each(budget, counts.len(), |part| total += std::mem::replace(&mut counts[part], total))?;
    pace::each(budget, labels.len(), |row| {
        let next = &mut counts[(labels[row] + 1) as usize];
        out[*next as usize] = item(row);
        *next += 1;
    })
}

impl Partition {
    pub fn new(budget: &mut dyn Budget, labels: &[i64], groups: usize) -> Result<Self> {
        let (mut ends, mut rows) = (count(budget, labels, groups)?, pace::filled(budget, labels.len(), 0)?);
        distribute(budget, labels, &mut ends, &mut rows, |row| row as i64)?;
        Ok(Self { rows, ends })
    }

    /// Empty for a label that is no group's.
    #[inline]
    pub fn rows_of(&self, label: i64) -> &[i64] {
        match usize::try_from(label).ok().and_then(|label| self.ends.get(label..)) {
            Some(&[start, end, ..]) => &self.rows[start as usize..end as usize],
            _ => &[],
        }
    }
}

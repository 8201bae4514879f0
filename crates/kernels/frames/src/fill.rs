//! Which row stands in for one that is missing or shifted away.

use crate::pace::{self, Budget, Result};
use crate::partition::Partition;

/// The last row that was not missing, and how many have been since.
#[derive(Clone, Copy, Default)]
pub struct Carrier {
    source: Option<usize>,
    gap: u64,
}

impl Carrier {
    /// The row whose item `row` gets.
    #[inline(always)]
    pub fn step(&mut self, row: usize, is_missing: bool, limit: u64) -> Option<usize> {
        *self = if is_missing { Self { gap: self.gap + 1, ..*self } } else { Self { source: Some(row), gap: 0 } };
        self.source.filter(|_| self.gap <= limit)
    }
}

/// Carries rows over the missing ones of their group, or of the whole column if there are no labels.
pub fn carry(
    budget: &mut dyn Budget,
    missing: &[u8],
    groups: Option<(&[i64], usize)>,
    (forward, limit): (bool, u64),
    out: &mut [i64],
) -> Result<()> {
    pace::same_length(missing.len(), out.len())?;
    groups.map_or(Ok(()), |(labels, _)| pace::same_length(labels.len(), out.len()))?;
    let mut carriers = pace::filled(budget, groups.map_or(1, |(_, count)| count), Carrier::default())?;
    pace::each(budget, missing.len(), |index| {
        let row = if forward { index } else { missing.len() - 1 - index };
        let carrier = pace::entry(&mut carriers, groups.map_or(0, |(labels, _)| labels[row]));
        out[row] = carrier.and_then(|it| it.step(row, missing[row] != 0, limit)).map_or(-1, |row| row as i64);
    })
}

/// For each key of `new`, the last row of `old` that is not after it, or the first not before it unless `forward`.
/// Both are sorted. A row serves at most `limit` keys other than its own.
pub fn nearest_before(
    budget: &mut dyn Budget,
    (old, new): (&[i64], &[i64]),
    (forward, limit): (bool, u64),
    out: &mut [i64],
) -> Result<()> {
    let nth = |index: usize, len: usize| if forward { index } else { len - 1 - index };
    let (mut passed, mut served) = (0, 0);
    pace::pay(budget, old.len())?;
    pace::each(budget, new.len(), |index| {
        let i = nth(index, new.len());
        let is_reached = |key: i64| if forward { key <= new[i] } else { key >= new[i] };
        while passed < old.len() && is_reached(old[nth(passed, old.len())]) {
            (passed, served) = (passed + 1, 0);
        }
        let source = passed.checked_sub(1).map(|last| nth(last, old.len()));
        let is_exact = source.is_some_and(|source| old[source] == new[i]);
        served += u64::from(!is_exact);
        out[i] = source.filter(|_| is_exact || served <= limit).map_or(-1, |source| source as i64);
    })
}

/// For each row, the one `periods` before it in its group.
pub fn shift(budget: &mut dyn Budget, labels: &[i64], groups: usize, periods: i64, out: &mut [i64]) -> Result<()> {
    pace::same_length(labels.len(), out.len())?;
    out.fill(-1);
    if periods.unsigned_abs() == 1 {
        let mut latest = pace::filled(budget, groups, -1)?;
        return pace::each(budget, labels.len(), |index| {
            let row = if periods > 0 { index } else { labels.len() - 1 - index };
            out[row] = pace::entry(&mut latest, labels[row]).map_or(-1, |last| std::mem::replace(last, row as i64));
        });
    }
    let partition = Partition::new(budget, labels, groups)?;
    let distance = usize::try_from(periods.unsigned_abs()).unwrap_or(usize::MAX);
    pace::pay(budget, labels.len())?;
    pace::each(budget, groups, |label| {
        let rows = partition.rows_of(label as i64);
        for (&earlier, &later) in rows.iter().zip(rows.get(distance..).unwrap_or_default()) {
            let (target, source) = if periods > 0 { (later, earlier) } else { (earlier, later) };
            out[target as usize] = source;
        }
    })
}

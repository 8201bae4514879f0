//! Matching the rows of two columns.

use crate::numbering::{Absent, Numbering, Seen};
use crate::pace::{self, Budget, Result};
use crate::partition::Partition;

/// Which rows are kept though they match nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    Neither,
    Left,
    Both,
}

const UNMATCHED: &[i64] = &[-1];

/// A join on labels that number the keys of both sides.
pub struct LabelJoin<'a> {
    labels: &'a [i64],
    /// `Some` if the result is sorted by label, and not in the order of the left rows.
    left: Option<Partition>,
    right: Partition,
    groups: usize,
    keep: Keep,
}

impl<'a> LabelJoin<'a> {
    pub fn new(
        budget: &mut dyn Budget,
        (labels, right): (&'a [i64], &[i64]),
        groups: usize,
        keep: Keep,
        sort: bool,
    ) -> Result<Self> {
        let left = if sort || keep == Keep::Both { Some(Partition::new(budget, labels, groups)?) } else { None };
        Ok(Self { labels, left, right: Partition::new(budget, right, groups)?, groups, keep })
    }

    /// Gives `visit` sets of left and right rows, of which each pairs with each.
    #[inline]
    fn walk(
        &self,
        budget: &mut dyn Budget,
        mut visit: impl FnMut(&mut dyn Budget, &[i64], &[i64]) -> Result<()>,
    ) -> Result<()> {
        for piece in pace::pieces(if self.left.is_some() { self.groups } else { self.labels.len() }) {
            pace::pay(budget, piece.len())?;
            for index in piece {
                let row = [index as i64];
                let (lefts, label) = match &self.left {
                    Some(left) => (left.rows_of(row[0]), row[0]),
                    None if self.labels[index] < 0 => continue,
                    None => (&row[..], self.labels[index]),
                };
                match (lefts, self.right.rows_of(label)) {
                    ([], rights) if self.keep == Keep::Both => visit(budget, UNMATCHED, rights)?,
                    (lefts, []) if self.keep != Keep::Neither => visit(budget, lefts, UNMATCHED)?,
                    (lefts, rights) => visit(budget, lefts, rights)?,
                }
            }
        }
        Ok(())
    }

    pub fn count(&self, budget: &mut dyn Budget) -> Result<usize> {
        let mut count = 0usize;
        self.walk(budget, |_, lefts, rights| {
            count = count.saturating_add(lefts.len().saturating_mul(rights.len()));
            Ok(())
        })?;
        Ok(count)
    }

    /// Each output has [`Self::count`] places.
    pub fn write(&self, budget: &mut dyn Budget, left_out: &mut [i64], right_out: &mut [i64]) -> Result<()> {
        let (mut places, mut unpaid) = (left_out.iter_mut().zip(right_out), 0);
        self.walk(budget, |budget, lefts, rights| {
            for &left in lefts {
                rights.iter().zip(&mut places).for_each(|(&right, place)| (*place.0, *place.1) = (left, right));
                unpaid += rights.len() + 1;
                if unpaid > pace::PIECE {
                    pace::pay(budget, std::mem::take(&mut unpaid))?;
                }
            }
            Ok(())
        })
    }
}

/// The pairs of rows of two sorted columns. A key that both sides repeat does not give every pair, only each row.
pub fn merge(budget: &mut dyn Budget, left: &[i64], right: &[i64], keep: Keep) -> Result<(Vec<i64>, Vec<i64>)> {
    pace::room::<[i64; 2]>(budget, left.len() + right.len())?;
    let (mut lefts, mut rights) = (Vec::new(), Vec::new());
    let (mut i, mut j) = (0, 0);
    for turn in 0usize.. {
        if turn % pace::PIECE == 0 {
            pace::pay(budget, pace::PIECE.min(left.len() + right.len()))?;
        }
        let (pair, is_kept, advance) = match (left.get(i), right.get(j)) {
            (None, None) => break,
            (Some(a), Some(b)) if a == b => {
                let right_repeats = right.get(j + 1) == Some(b);
                ((i as i64, j as i64), true, (!right_repeats, right_repeats || left.get(i + 1) != Some(a)))
            }
            (Some(a), b) if b.is_none_or(|b| a < b) => ((i as i64, -1), keep != Keep::Neither, (true, false)),
            _ => ((-1, j as i64), keep == Keep::Both, (false, true)),
        };
        if is_kept {
            lefts.push(pair.0);
            rights.push(pair.1);
        }
        (i, j) = (i + usize::from(advance.0), j + usize::from(advance.1));
    }
    Ok((lefts, rights))
}

/// For each row of `left`, the row of `right` with its key. Both are sorted, and `right` has no key twice.
pub fn merge_unique(budget: &mut dyn Budget, left: &[i64], right: &[i64], out: &mut [i64]) -> Result<()> {
    let mut j = 0;
    pace::pay(budget, right.len())?;
    pace::each(budget, left.len(), |i| {
        while right.get(j).is_some_and(|&key| key < left[i]) {
            j += 1;
        }
        out[i] = if right.get(j) == Some(&left[i]) { j as i64 } else { -1 };
    })
}

/// The codes of the `by` columns of an as-of join.
pub struct By {
    left: Vec<i64>,
    right: Vec<i64>,
    count: usize,
}

impl By {
    pub fn new(budget: &mut dyn Budget, left_keys: &[i64], right_keys: &[i64]) -> Result<Self> {
        let (mut left, mut right) =
            (pace::filled(budget, left_keys.len(), -1)?, pace::filled(budget, right_keys.len(), -1)?);
        let mut numbering = Numbering::default();
        numbering.number(budget, right_keys, Absent::default(), |row, seen| {
            if let Seen::First(code) | Seen::Again(code) = seen {
                right[row] = code as i64;
            }
        })?;
        numbering.find_each(budget, left_keys, |row, code| left[row] = code.map_or(-1, |code| code as i64))?;
        Ok(Self { left, right, count: numbering.len() })
    }
}

/// For each row of `left`, the nearest row of `right` that is before it, or after it if `forward`. Both are sorted.
pub fn as_of(
    budget: &mut dyn Budget,
    (left, right): (&[i64], &[i64]),
    by: Option<&By>,
    (forward, allows_equal): (bool, bool),
    out: &mut [i64],
) -> Result<()> {
    if let Some(by) = by {
        pace::same_length(by.left.len(), left.len()).and(pace::same_length(by.right.len(), right.len()))?;
    }
    let mut latest = pace::filled(budget, by.map_or(1, |by| by.count), -1)?;
    let nth = |index: usize, len: usize| if forward { len - 1 - index } else { index };
    let mut passed = 0;
    pace::pay(budget, right.len())?;
    pace::each(budget, left.len(), |index| {
        let i = nth(index, left.len());
        while passed < right.len() {
            let j = nth(passed, right.len());
            if if right[j] == left[i] { !allows_equal } else { (right[j] < left[i]) == forward } {
                break;
            }
            latest[by.map_or(0, |by| by.right[j] as usize)] = j as i64;
            passed += 1;
        }
        out[i] = pace::entry(&mut latest, by.map_or(0, |by| by.left[i])).map_or(-1, |row| *row);
    })
}

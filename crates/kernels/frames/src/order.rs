//! Keys, ranks and quantiles.

use crate::numbering::Absent;
use crate::pace::{self, Budget, Result};
use crate::partition;

/// The key of every NaN.
pub const NAN_KEY: i64 = i64::MAX;

#[inline(always)]
pub fn float_key(number: f64) -> i64 {
    // Adding zero makes a negative zero positive.
    let bits = (number + 0.0).to_bits() as i64;
    if number.is_nan() { NAN_KEY } else { bits ^ ((bits >> 63) & i64::MAX) }
}

#[inline(always)]
pub fn unsigned_key(number: u64) -> i64 {
    number as i64 ^ i64::MIN
}

/// How a column is ordered.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Trend {
    pub increasing: bool,
    pub decreasing: bool,
    /// Whether it goes one way and never stands still.
    pub strict: bool,
}

impl Trend {
    pub const NONE: Self = Self { increasing: false, decreasing: false, strict: false };
    pub const ALL: Self = Self { increasing: true, decreasing: true, strict: true };

    /// With one more pair of neighbours.
    #[inline(always)]
    pub fn and(self, rises: bool, falls: bool) -> Self {
        let (increasing, decreasing) = (self.increasing & !falls, self.decreasing & !rises);
        Self { increasing, decreasing, strict: self.strict & (rises | falls) & (increasing | decreasing) }
    }

    pub fn of(budget: &mut dyn Budget, keys: &[i64], missing: Option<i64>) -> Result<Self> {
        let mut trend = Self::ALL;
        for piece in pace::pieces(keys.len().saturating_sub(1)) {
            pace::pay(budget, piece.len())?;
            let pairs = keys[piece.start..=piece.end].windows(2);
            trend = pairs.fold(trend, |trend, pair| trend.and(pair[0] < pair[1], pair[0] > pair[1]));
            if trend == Self::NONE {
                return Ok(trend);
            }
        }
        // The key of a missing item is the least or the greatest.
        let has_missing = missing.is_some_and(|key| keys.first() == Some(&key) || keys.last() == Some(&key));
        Ok(if has_missing { Self { strict: keys.len() == 1, ..Self::NONE } } else { trend })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ties {
    Average,
    Min,
    Max,
    First,
    Dense,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Missing {
    Unranked,
    Top,
    Bottom,
}

#[derive(Clone, Copy)]
pub struct Ranking {
    pub ties: Ties,
    pub missing: Missing,
    pub ascending: bool,
    pub as_fraction: bool,
}

/// A key, and a row with a flag in its top bit if it is missing.
type Ranked = (i64, u64);

const IS_MISSING: u64 = 1 << 63;

impl Ranking {
    /// Ranks each row within its group, or the whole column if there are no labels.
    pub fn rank(
        self,
        budget: &mut dyn Budget,
        (keys, absent): (&[i64], Absent<'_>),
        labels: Option<&[i64]>,
        out: &mut [f64],
    ) -> Result<()> {
        let item = |row: usize| match keys[row] {
            key if absent.has(row, key) => (0, row as u64 | IS_MISSING),
            key => (if self.ascending { key } else { !key }, row as u64),
        };
        let mut items = pace::filled(budget, keys.len(), (0, 0))?;
        out.fill(f64::NAN);
        let Some(labels) = labels else {
            pace::each(budget, keys.len(), |row| items[row] = item(row))?;
            return self.rank_group(budget, &mut items, out);
        };
        pace::same_length(labels.len(), keys.len())?;
        let groups = labels.iter().max().map_or(0, |&last| usize::try_from(last.saturating_add(1)).unwrap_or(0));
        let mut ends = partition::count(budget, labels, groups)?;
        partition::distribute(budget, labels, &mut ends, &mut items, item)?;
        ends.windows(2)
            .try_for_each(|ends| self.rank_group(budget, &mut items[ends[0] as usize..ends[1] as usize], out))
    }

    fn rank_group(self, budget: &mut dyn Budget, items: &mut [Ranked], out: &mut [f64]) -> Result<()> {
        let mut present = 0;
        for index in 0..items.len() {
            if items[index].1 & IS_MISSING == 0 {
                items.swap(present, index);
                present += 1;
            }
        }
        let (present, missing) = items.split_at_mut(present);
        sort(budget, present)?;
        sort(budget, missing)?;
        let parts: [&[Ranked]; 2] = match self.missing {
            Missing::Unranked => [present, &[]],
            Missing::Top => [missing, present],
            Missing::Bottom => [present, missing],
        };
        let runs = || parts.into_iter().flat_map(|part| part.chunk_by(|a, b| a.0 == b.0));
        let whole = match self.ties {
            _ if !self.as_fraction => 1,
            Ties::Dense => runs().count(),
            _ => parts[0].len() + parts[1].len(),
        };
        let mut before = 0;
        for (distinct, run) in runs().enumerate() {
            for (index, &(_, row)) in run.iter().enumerate() {
                let rank = match self.ties {
                    Ties::Average => before as f64 + (run.len() + 1) as f64 / 2.0,
                    Ties::Min => (before + 1) as f64,
                    Ties::Max => (before + run.len()) as f64,
                    Ties::First => (before + index + 1) as f64,
                    Ties::Dense => (distinct + 1) as f64,
                };
                out[(row & !IS_MISSING) as usize] = rank / whole as f64;
            }
            before += run.len();
        }
        Ok(())
    }
}

/// Halves a long slice about its median until the parts are quick to sort.
fn sort(budget: &mut dyn Budget, items: &mut [Ranked]) -> Result<()> {
    budget.charge(items.len() as u64 + 1)?;
    if items.len() <= 1 << 20 {
        items.sort_unstable();
        return Ok(());
    }
    let (low, _, high) = items.select_nth_unstable(items.len() / 2);
    sort(budget, low).and_then(|()| sort(budget, high))
}

/// The item that would be at `index` if all were sorted, and the one after it.
pub fn neighbours(items: &mut [f64], index: usize) -> (f64, f64) {
    let (_, &mut item, later) = items.select_nth_unstable_by(index, f64::total_cmp);
    (item, later.iter().copied().reduce(f64::min).unwrap_or(item))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interpolation {
    Linear,
    Lower,
    Higher,
    Nearest,
    Midpoint,
}

impl Interpolation {
    /// There is at least one item, and `share` is from 0 to 1.
    pub fn quantile(self, items: &mut [f64], share: f64) -> f64 {
        let place = share * (items.len() - 1) as f64;
        let (index, fraction) = (place as usize, place.fract());
        let (low, high) = neighbours(items, index);
        match self {
            _ if fraction == 0.0 => low,
            Self::Linear => low + (high - low) * fraction,
            Self::Nearest if fraction > 0.5 || fraction == 0.5 && index % 2 == 1 => high,
            Self::Lower | Self::Nearest => low,
            Self::Higher => high,
            Self::Midpoint => (low + high) / 2.0,
        }
    }
}

/// How many pairs of `ranks`, which are from 0 to their count, are in the wrong order.
pub fn inversions(budget: &mut dyn Budget, ranks: &[i64]) -> Result<u64> {
    // A Fenwick tree of how many have been seen, with the greatest rank first.
    let (mut tree, mut total) = (pace::filled(budget, ranks.len() + 2, 0u64)?, 0);
    pace::each(budget, ranks.len(), |row| {
        let greater = ranks.len() - (ranks[row] as usize).min(ranks.len());
        let (mut down, mut up) = (greater, greater + 1);
        while down > 0 {
            total += tree[down];
            down &= down - 1;
        }
        while up < tree.len() {
            tree[up] += 1;
            up += up & up.wrapping_neg();
        }
    })?;
    Ok(total)
}

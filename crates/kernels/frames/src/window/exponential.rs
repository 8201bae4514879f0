//! Statistics in which each row counts for less as it ages. A window is a stretch of rows with a history of its own, and
//! each of its rows gets a result.

use super::Windows;
use crate::pace::{self, Budget, Error, Result};

#[derive(Clone, Copy)]
pub struct Decay {
    pub centre_of_mass: f64,
    /// Whether the weights of the first rows are scaled to make up for the missing past.
    pub is_adjusted: bool,
    /// Whether a NaN leaves the earlier rows as young as they were.
    pub skips_gaps: bool,
}

impl Decay {
    /// What a weight keeps from one row to the next, and the weight of a new row.
    fn weights(self) -> (f64, f64) {
        let alpha = 1.0 / (1.0 + self.centre_of_mass);
        (1.0 - alpha, if self.is_adjusted { 1.0 } else { alpha })
    }
}

/// `intervals[i]` is the time from row `i` to the next, in half-lives.
pub fn mean(
    budget: &mut dyn Budget,
    (values, intervals): (&[f64], Option<&[f64]>),
    decay: Decay,
    windows: Windows<'_>,
    out: &mut [f64],
) -> Result<()> {
    if intervals.is_some_and(|intervals| intervals.len() + 1 < values.len()) {
        return Err(Error::Value("there must be a time for each value"));
    }
    let (kept, mut new) = decay.weights();
    for rows in windows.ranges(values.len()) {
        let (mut mean, mut old, mut count) = (f64::NAN, 1.0, 0);
        pace::each(budget, rows.len(), |step| {
            let (row, number) = (rows.start + step, values[rows.start + step]);
            count += i64::from(!number.is_nan());
            if mean.is_nan() {
                mean = number;
            } else if !number.is_nan() || !decay.skips_gaps {
                old *= intervals.map_or(kept, |intervals| kept.powf(intervals[row - 1]));
                if intervals.is_some() && !decay.is_adjusted {
                    new = 1.0 - old;
                }
                if !number.is_nan() {
                    mean = blended(mean, old, number, new);
                    old = if decay.is_adjusted { old + new } else { 1.0 };
                }
            }
            out[row] = if count >= windows.least { mean } else { f64::NAN };
        })?;
    }
    Ok(())
}

/// Equal numbers stay exactly as they are.
#[inline(always)]
fn blended(mean: f64, old: f64, number: f64, new: f64) -> f64 {
    if mean == number { mean } else { (old * mean + new * number) / (old + new) }
}

pub fn sum(budget: &mut dyn Budget, values: &[f64], decay: Decay, windows: Windows<'_>, out: &mut [f64]) -> Result<()> {
    let (kept, _) = decay.weights();
    for rows in windows.ranges(values.len()) {
        let (mut sum, mut count) = (f64::NAN, 0);
        pace::each(budget, rows.len(), |step| {
            let number = values[rows.start + step];
            count += i64::from(!number.is_nan());
            sum = match number.is_nan() {
                _ if sum.is_nan() => number,
                true if decay.skips_gaps => sum,
                true => kept * sum,
                false => kept * sum + number,
            };
            out[rows.start + step] = if count >= windows.least { sum } else { f64::NAN };
        })?;
    }
    Ok(())
}

struct Covariance {
    means: [f64; 2],
    biased: f64,
    old: f64,
    /// The sum of the weights, and of their squares.
    sums: (f64, f64),
}

impl Covariance {
    #[inline(always)]
    fn age(&mut self, kept: f64) {
        (self.old, self.sums) = (self.old * kept, (self.sums.0 * kept, self.sums.1 * (kept * kept)));
    }

    #[inline(always)]
    fn add(&mut self, [x, y]: [f64; 2], new: f64, is_adjusted: bool) {
        let (old, [old_x, old_y]) = (self.old, self.means);
        let (mean_x, mean_y) = (blended(old_x, old, x, new), blended(old_y, old, y, new));
        let shifted = self.biased + (old_x - mean_x) * (old_y - mean_y);
        self.biased = (old * shifted + new * ((x - mean_x) * (y - mean_y))) / (old + new);
        (self.means, self.old, self.sums) = ([mean_x, mean_y], old + new, (self.sums.0 + new, self.sums.1 + new * new));
        if !is_adjusted {
            (self.sums, self.old) = ((self.sums.0 / self.old, self.sums.1 / (self.old * self.old)), 1.0);
        }
    }

    #[inline(always)]
    fn unbiased(&self) -> f64 {
        let square = self.sums.0 * self.sums.0;
        if square > self.sums.1 { square / (square - self.sums.1) * self.biased } else { f64::NAN }
    }
}

pub fn covariance(
    budget: &mut dyn Budget,
    columns: [&[f64]; 2],
    (decay, is_biased): (Decay, bool),
    windows: Windows<'_>,
    out: &mut [f64],
) -> Result<()> {
    pace::same_length(columns[0].len(), columns[1].len())?;
    let (kept, new) = decay.weights();
    for rows in windows.ranges(columns[0].len()) {
        let (mut state, mut count) = (Covariance { means: [f64::NAN; 2], biased: 0.0, old: 1.0, sums: (1.0, 1.0) }, 0);
        pace::each(budget, rows.len(), |step| {
            let pair = columns.map(|column| column[rows.start + step]);
            let (is_seen, has_begun) = (!pair[0].is_nan() && !pair[1].is_nan(), count > 0);
            count += i64::from(is_seen);
            if has_begun && (is_seen || !decay.skips_gaps) {
                state.age(kept);
            }
            if is_seen && has_begun {
                state.add(pair, new, decay.is_adjusted);
            } else if is_seen {
                state.means = pair;
            }
            let value = if is_biased { state.biased } else { state.unbiased() };
            out[rows.start + step] = if count >= windows.least { value } else { f64::NAN };
        })?;
    }
    Ok(())
}

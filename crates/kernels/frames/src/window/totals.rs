//! Sums and means, by Kahan's method.

use std::ops::Range;

use super::{Summary, Windows, slide};
use crate::pace::{Budget, Result};

#[derive(Default)]
struct Total<'a> {
    values: &'a [f64],
    is_mean: bool,
    sum: f64,
    /// What rounding took from the sum as numbers came, and as they left.
    lost: [f64; 2],
    negatives: f64,
    /// The latest number, and how many in a row were that. A window of equal numbers has an exact result.
    run: (f64, f64),
}

impl Total<'_> {
    #[inline(always)]
    fn accumulate(&mut self, number: f64, direction: usize) {
        let (term, before) = (number - self.lost[direction], self.sum);
        self.sum += term;
        self.lost[direction] = self.sum - before - term;
    }
}

impl Summary for Total<'_> {
    #[inline(always)]
    fn is_number(&self, row: usize) -> bool {
        !self.values[row].is_nan()
    }

    #[inline(always)]
    fn clear(&mut self) {
        *self = Self { values: self.values, is_mean: self.is_mean, ..Self::default() };
    }

    #[inline(always)]
    fn add(&mut self, row: usize, _: f64) {
        let number = self.values[row];
        self.accumulate(number, 0);
        self.negatives += f64::from(number.is_sign_negative());
        self.run = (number, if number == self.run.0 { self.run.1 + 1.0 } else { 1.0 });
    }

    #[inline(always)]
    fn remove(&mut self, row: usize, _: f64) {
        self.accumulate(-self.values[row], 1);
        self.negatives -= f64::from(self.values[row].is_sign_negative());
    }

    #[inline(always)]
    fn value(&self, count: f64, _: &Range<usize>) -> f64 {
        let (is_constant, mean) = (self.run.1 >= count, self.sum / count);
        match self.is_mean {
            false if count == 0.0 => 0.0,
            false if is_constant => self.run.0 * count,
            false => self.sum,
            true if count == 0.0 => f64::NAN,
            true if is_constant => self.run.0,
            true if self.negatives == 0.0 && mean < 0.0 || self.negatives == count && mean > 0.0 => 0.0,
            true => mean,
        }
    }
}

pub fn total(
    budget: &mut dyn Budget,
    values: &[f64],
    is_mean: bool,
    windows: Windows<'_>,
    out: &mut [f64],
) -> Result<()> {
    slide(budget, Total { values, is_mean, ..Total::default() }, values.len(), windows, out)
}

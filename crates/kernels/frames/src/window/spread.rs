//! Variance, covariance and higher moments, by Welford's method. A window starts again once cancellation has spoilt it.

use std::ops::Range;

use super::{Summary, Windows, slide};
use crate::moments::Moments;
use crate::pace::{self, Budget, Result};

/// A sum of squares that falls to this share of what it was has three digits left.
const SQUARES_LEFT: f64 = f64::EPSILON * 1e3;

#[derive(Default)]
struct Variance<'a> {
    values: &'a [f64],
    ddof: f64,
    mean: f64,
    squares: f64,
    /// What rounding took from the mean as numbers came, and as they left.
    lost: [f64; 2],
    is_spoilt: bool,
}

impl Variance<'_> {
    /// `sign` is one for a number that comes, and minus one for one that leaves.
    #[inline(always)]
    fn change(&mut self, number: f64, count: f64, sign: f64) {
        let (lost, before) = (&mut self.lost[usize::from(sign < 0.0)], self.squares);
        let (old_mean, mended) = (self.mean - *lost, number - *lost);
        let distance = mended - self.mean;
        *lost = distance + self.mean - mended;
        self.mean += sign * (distance / count);
        self.squares += sign * ((number - old_mean) * (number - self.mean));
        self.is_spoilt |= before * SQUARES_LEFT > self.squares || sign < 0.0 && !self.squares.is_finite();
    }
}

impl Summary for Variance<'_> {
    #[inline(always)]
    fn is_number(&self, row: usize) -> bool {
        !self.values[row].is_nan()
    }

    #[inline(always)]
    fn clear(&mut self) {
        *self = Self { values: self.values, ddof: self.ddof, ..Self::default() };
    }

    #[inline(always)]
    fn add(&mut self, row: usize, count: f64) {
        self.change(self.values[row], count, 1.0);
    }

    #[inline(always)]
    fn remove(&mut self, row: usize, count: f64) {
        if count == 0.0 {
            (self.mean, self.squares, self.is_spoilt) = (0.0, 0.0, false);
        } else {
            self.change(self.values[row], count, -1.0);
        }
    }

    #[inline(always)]
    fn value(&self, count: f64, _: &Range<usize>) -> f64 {
        if count > self.ddof.max(0.0) { self.squares / (count - self.ddof) } else { f64::NAN }
    }

    #[inline(always)]
    fn is_spoilt(&self) -> bool {
        self.is_spoilt
    }
}

pub fn variance(
    budget: &mut dyn Budget,
    values: &[f64],
    ddof: i64,
    windows: Windows<'_>,
    out: &mut [f64],
) -> Result<()> {
    slide(budget, Variance { values, ddof: ddof as f64, ..Variance::default() }, values.len(), windows, out)
}

/// The numbers are measured from the first one, so that an offset which they share costs no digits.
struct Shape<'a> {
    values: &'a [f64],
    result: fn(Moments) -> f64,
    origin: f64,
    moments: Moments,
    greatest_fourth: f64,
    is_spoilt: bool,
}

impl<'a> Shape<'a> {
    fn new(values: &'a [f64], result: fn(Moments) -> f64) -> Self {
        Self { values, result, origin: 0.0, moments: Moments::default(), greatest_fourth: 0.0, is_spoilt: false }
    }
}

impl Summary for Shape<'_> {
    const COST: usize = 4;

    #[inline(always)]
    fn is_number(&self, row: usize) -> bool {
        !self.values[row].is_nan()
    }

    fn clear(&mut self) {
        *self = Self::new(self.values, self.result);
    }

    #[inline(always)]
    fn add(&mut self, row: usize, count: f64) {
        if count == 1.0 {
            self.clear();
            self.origin = self.values[row];
        }
        self.moments.add(self.values[row] - self.origin);
        self.greatest_fourth = self.greatest_fourth.max(self.moments.fourth);
    }

    #[inline(always)]
    fn remove(&mut self, row: usize, count: f64) {
        if count == 0.0 {
            return self.clear();
        }
        self.moments.remove(self.values[row] - self.origin);
        let Moments { mean, second, fourth, .. } = self.moments;
        let is_sound = mean * mean <= 16.0 * second && self.greatest_fourth <= 1e6 * fourth && fourth.is_finite();
        self.is_spoilt |= !is_sound;
    }

    #[inline(always)]
    fn value(&self, _: f64, _: &Range<usize>) -> f64 {
        (self.result)(self.moments)
    }

    #[inline(always)]
    fn is_spoilt(&self) -> bool {
        self.is_spoilt
    }
}

/// Skewness or kurtosis.
pub fn shape(
    budget: &mut dyn Budget,
    values: &[f64],
    result: fn(Moments) -> f64,
    windows: Windows<'_>,
    out: &mut [f64],
) -> Result<()> {
    slide(budget, Shape::new(values, result), values.len(), windows, out)
}

/// As in [`Shape`], from the first pair.
#[derive(Default)]
struct Together<'a> {
    columns: [&'a [f64]; 2],
    /// `None` for the correlation.
    ddof: Option<f64>,
    origin: [f64; 2],
    means: [f64; 2],
    squares: [f64; 2],
    greatest_squares: [f64; 2],
    products: f64,
    is_spoilt: bool,
}

impl Together<'_> {
    #[inline(always)]
    fn change(&mut self, row: usize, count: f64, sign: f64) {
        let [(_, after), (before, _)] = [0, 1].map(|side| {
            let number = self.columns[side][row] - self.origin[side];
            let before = number - self.means[side];
            self.means[side] += sign * before / count;
            let after = number - self.means[side];
            self.squares[side] += sign * before * after;
            self.greatest_squares[side] = self.greatest_squares[side].max(self.squares[side]);
            let squares = self.squares[side];
            self.is_spoilt |=
                self.greatest_squares[side] * SQUARES_LEFT > squares || sign < 0.0 && !squares.is_finite();
            (before, after)
        });
        self.products += sign * after * before;
    }
}

impl Summary for Together<'_> {
    const COST: usize = 4;

    #[inline(always)]
    fn is_number(&self, row: usize) -> bool {
        !self.columns[0][row].is_nan() && !self.columns[1][row].is_nan()
    }

    fn clear(&mut self) {
        *self = Self { columns: self.columns, ddof: self.ddof, ..Self::default() };
    }

    #[inline(always)]
    fn add(&mut self, row: usize, count: f64) {
        if count == 1.0 {
            self.origin = self.columns.map(|column| column[row]);
        }
        self.change(row, count, 1.0);
    }

    #[inline(always)]
    fn remove(&mut self, row: usize, count: f64) {
        if count == 0.0 { self.clear() } else { self.change(row, count, -1.0) }
    }

    #[inline(always)]
    fn value(&self, count: f64, _: &Range<usize>) -> f64 {
        let ([x, y], products) = (self.squares, self.products);
        match self.ddof {
            Some(ddof) if count > ddof.max(0.0) => products / (count - ddof),
            None if x > 0.0 && y > 0.0 => {
                (products / if (x * y).is_normal() { (x * y).sqrt() } else { x.sqrt() * y.sqrt() }).clamp(-1.0, 1.0)
            }
            _ => f64::NAN,
        }
    }

    #[inline(always)]
    fn is_spoilt(&self) -> bool {
        self.is_spoilt
    }
}

/// The covariance, or the correlation if there is no `ddof`.
pub fn together(
    budget: &mut dyn Budget,
    columns: [&[f64]; 2],
    ddof: Option<i64>,
    windows: Windows<'_>,
    out: &mut [f64],
) -> Result<()> {
    pace::same_length(columns[0].len(), columns[1].len())?;
    let summary = Together { columns, ddof: ddof.map(|ddof| ddof as f64), ..Together::default() };
    slide(budget, summary, columns[0].len(), windows, out)
}

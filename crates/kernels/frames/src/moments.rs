//! Skewness, kurtosis and covariance in one pass. The order of the operations decides the last digits, and is pandas's.

use crate::pace::{self, Budget, Result};

/// The mean, and the sums of the second, third and fourth powers of the distances from it.
#[derive(Clone, Copy, Default)]
pub struct Moments {
    count: f64,
    pub(crate) mean: f64,
    pub(crate) second: f64,
    third: f64,
    pub(crate) fourth: f64,
}

impl Moments {
    #[inline]
    pub fn add(&mut self, number: f64) {
        let (n, distance) = (self.count + 1.0, number - self.mean);
        let step = distance / n;
        let term = distance * step * self.count;
        self.fourth += step * (-4.0 * self.third + step * (6.0 * self.second + term * (n * n - 3.0 * n + 3.0)));
        self.third += step * (term * (n - 2.0) - 3.0 * self.second);
        self.second += term;
        self.mean += step;
        self.count = n;
    }

    /// Undoes the adding of a number, which is not the only one.
    #[inline]
    pub(crate) fn remove(&mut self, number: f64) {
        let (n, distance) = (self.count - 1.0, number - self.mean);
        let step = distance / n;
        let term = distance * step * self.count;
        self.fourth += step * (4.0 * self.third + step * (6.0 * self.second - term * (n * n + 3.0 * n + 3.0)));
        self.third -= step * (term * (n + 2.0) - 3.0 * self.second);
        self.second -= term;
        self.mean -= step;
        self.count = n;
    }

    pub fn skewness(self) -> f64 {
        let n = self.count;
        if n < 3.0 || self.second == 0.0 {
            return f64::NAN;
        }
        n * (n - 1.0).sqrt() / (n - 2.0) * (self.third / (self.second * self.second.sqrt()))
    }

    pub fn kurtosis(self) -> f64 {
        let n = self.count;
        if n < 4.0 || self.second == 0.0 {
            return f64::NAN;
        }
        let ratio = self.fourth / (self.second * self.second);
        (n - 1.0) / ((n - 2.0) * (n - 3.0)) * (n * (n + 1.0) * ratio - 3.0 * (n - 1.0))
    }
}

/// Over the rows in which two columns are both finite.
#[derive(Default)]
pub struct Comoments {
    pub count: f64,
    means: [f64; 2],
    squares: [f64; 2],
    products: f64,
}

impl Comoments {
    pub fn of(budget: &mut dyn Budget, xs: &[f64], ys: &[f64]) -> Result<Self> {
        let mut this = Self::default();
        pace::each(budget, xs.len().min(ys.len()), |row| {
            if xs[row].is_finite() && ys[row].is_finite() {
                this.add(xs[row], ys[row]);
            }
        })?;
        Ok(this)
    }

    #[inline(always)]
    fn add(&mut self, x: f64, y: f64) {
        self.count += 1.0;
        let (dx, dy, share) = (x - self.means[0], y - self.means[1], 1.0 / self.count);
        self.means = [self.means[0] + share * dx, self.means[1] + share * dy];
        self.squares[0] += (x - self.means[0]) * dx;
        self.squares[1] += (y - self.means[1]) * dy;
        self.products += (x - self.means[0]) * dy;
    }

    pub fn covariance(&self) -> f64 {
        if self.count > 1.0 { self.products / (self.count - 1.0) } else { f64::NAN }
    }

    pub fn correlation(&self) -> f64 {
        let spread = (self.squares[0] * self.squares[1]).sqrt();
        if spread == 0.0 { f64::NAN } else { (self.products / spread).clamp(-1.0, 1.0) }
    }
}

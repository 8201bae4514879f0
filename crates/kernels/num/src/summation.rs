//! Sums that keep the bits which plain float addition would lose.

use crate::{Error, Result};

/// The rounded sum and its exact error.
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let b_part = sum - a;
    (sum, (a - (sum - b_part)) + (b - b_part))
}

/// The rounded product and its exact error.
fn two_product(a: f64, b: f64) -> (f64, f64) {
    let product = a * b;
    (product, a.mul_add(b, -product))
}

/// `math.fsum`, by Shewchuk's method. The state is plain data, so that a sum can be paused.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct ExactSum {
    /// Floats of increasing size whose bits do not overlap, so there are at most about forty.
    partials: Vec<f64>,
    /// The sum of the infinite and NaN terms.
    special: f64,
    /// The sum of the infinite terms.
    infinite: f64,
}

impl ExactSum {
    #[inline]
    pub fn add(&mut self, term: f64) -> Result<()> {
        if !term.is_finite() {
            self.special += term;
            self.infinite += if term.is_infinite() { term } else { 0.0 };
            self.partials.clear();
            return Ok(());
        }
        let (mut carry, mut kept, partials) = (term, 0, &mut self.partials[..]);
        for at in 0..partials.len() {
            let partial = partials[at];
            let (large, small) = if carry.abs() < partial.abs() { (partial, carry) } else { (carry, partial) };
            carry = large + small;
            let error = small - (carry - large);
            if error != 0.0 {
                partials[kept] = error;
                kept += 1;
            }
        }
        self.partials.truncate(kept);
        if !carry.is_finite() {
            return Err(Error::Overflow("intermediate overflow in fsum"));
        }
        if carry != 0.0 {
            self.partials.push(carry);
        }
        Ok(())
    }

    pub fn total(&self) -> Result<f64> {
        if self.special != 0.0 {
            return if self.infinite.is_nan() { Err(Error::Value("-inf + inf in fsum")) } else { Ok(self.special) };
        }
        let mut rest = self.partials.iter().rev();
        let (mut total, mut error) = (0.0, 0.0);
        while error == 0.0
            && let Some(&partial) = rest.next()
        {
            let sum = total + partial;
            (total, error) = (sum, partial - (sum - total));
        }
        // An error of exactly half a unit was rounded to even, but what lies below it breaks the tie.
        if rest.next().is_some_and(|next| (*next < 0.0) == (error < 0.0)) {
            let nudged = total + 2.0 * error;
            if nudged - total == 2.0 * error {
                return Ok(nudged);
            }
        }
        Ok(total)
    }
}

/// `math.sumprod` of floats, in triple precision (Ogita, Rump and Oishi).
#[derive(Clone, Copy, Debug, Default)]
pub struct DotProduct(pub [f64; 3]);

impl DotProduct {
    /// The sum with `a * b` added, unless that is not finite.
    pub fn plus(self, a: f64, b: f64) -> Option<Self> {
        let [high, low, tiny] = self.0;
        let (product, product_error) = two_product(a, b);
        let (high, sum_error) = two_sum(high, product);
        let (low, first) = two_sum(low, product_error);
        let (low, second) = two_sum(low, sum_error);
        high.is_finite().then_some(Self([high, low, tiny + first + second]))
    }

    pub fn total(self) -> f64 {
        let [high, low, tiny] = self.0;
        let (sum, error) = two_sum(low, high);
        tiny + error + sum
    }
}

/// `math.hypot`: the Euclidean length, almost always correctly rounded.
pub fn norm(coordinates: &[f64]) -> f64 {
    let largest = coordinates.iter().fold(0f64, |largest, x| largest.max(x.abs()));
    if largest.is_finite() && coordinates.iter().any(|x| x.is_nan()) {
        return f64::NAN;
    }
    if largest.is_infinite() || largest == 0.0 || coordinates.len() == 1 {
        return largest;
    }
    let exponent = libm::frexp(largest).1;
    // Scaling to below one is exact, and starting the sum at one makes each addition's error easy to recover.
    let (mut sum, mut product_errors, mut sum_errors) = (1.0, 0.0, 0.0);
    let mut add_product = |a: f64, b: f64| {
        let (product, product_error) = two_product(a, b);
        let (next, sum_error) = two_sum(sum, product);
        (sum, product_errors, sum_errors) = (next, product_errors + product_error, sum_errors + sum_error);
        sum - 1.0 + (product_errors + sum_errors)
    };
    let square = coordinates.iter().map(|&x| libm::ldexp(x, -exponent)).fold(0.0, |_, x| add_product(x, x));
    let root = square.sqrt();
    let corrected = root + add_product(-root, root) / (2.0 * root);
    libm::ldexp(corrected, exponent)
}

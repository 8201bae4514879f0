//! Numerical order, the total order of representations, and the operations that choose by them.

use crate::arithmetic::scaled;
use crate::{Calculator, Context, Decimal, Kind, Signals};
use montane_num::{Budget, IBig, Result, int};
use std::cmp::Ordering;

impl Decimal {
    /// Orders the absolute values of two numbers that are not NaNs.
    pub(crate) fn compare_size(&self, other: &Self, budget: &mut dyn Budget) -> Result<Ordering> {
        let exponent = self.exponent.min(other.exponent);
        if let (Some(x), Some(y)) = (scaled(self, exponent), scaled(other, exponent)) {
            return Ok(x.cmp(&y));
        }
        let scale = |x: &Self| (x.kind, (!x.is_zero()).then(|| x.adjusted()));
        let order = scale(self).cmp(&scale(other));
        if order.is_ne() || self.is_zero() {
            return Ok(order);
        }
        let mut exact = Calculator::new(Context::WIDEST, budget);
        let left = exact.pad(&self.coefficient, self.exponent - other.exponent)?;
        Ok(left.cmp(&exact.pad(&other.coefficient, other.exponent - self.exponent)?))
    }

    /// `None` if either is a NaN.
    #[inline]
    pub fn compare(&self, other: &Self, budget: &mut dyn Budget) -> Result<Option<Ordering>> {
        if self.is_nan() || other.is_nan() {
            return Ok(None);
        }
        let sign = |x: &Self| if x.is_zero() { 0 } else { 1 - 2 * i8::from(x.negative) };
        if sign(self) != sign(other) {
            return Ok(Some(sign(self).cmp(&sign(other))));
        }
        let order = self.compare_size(other, budget)?;
        Ok(Some(if self.negative { order.reverse() } else { order }))
    }

    /// Compares with `numerator / denominator`, whose denominator is positive.
    pub fn compare_ratio(
        &self,
        numerator: &IBig,
        denominator: &IBig,
        budget: &mut dyn Budget,
    ) -> Result<Option<Ordering>> {
        let numerator = Self::from_int(numerator, budget)?;
        if !self.is_finite() {
            return self.compare(&numerator, budget);
        }
        let product = int::mul_unsigned(&self.coefficient, &int::magnitude(denominator), budget)?;
        Self::finite(self.negative, product, self.exponent, budget)?.compare(&numerator, budget)
    }

    fn total_size_order(&self, other: &Self, budget: &mut dyn Budget) -> Result<Ordering> {
        if self.is_finite() && other.is_finite() {
            return Ok(self.compare_size(other, budget)?.then(self.exponent.cmp(&other.exponent)));
        }
        Ok((self.kind, &self.coefficient).cmp(&(other.kind, &other.coefficient)))
    }

    fn total_order(&self, other: &Self, budget: &mut dyn Budget) -> Result<Ordering> {
        let order = self.total_size_order(other, budget)?;
        Ok(other.negative.cmp(&self.negative).then(if self.negative { order.reverse() } else { order }))
    }
}

impl Calculator<'_> {
    pub fn compare(&mut self, a: &Decimal, b: &Decimal) -> Result<Decimal> {
        match a.compare(b, self.budget)? {
            Some(order) => Ok(Decimal::from_i64(order as i64)),
            None => self.propagate_nan(&[a, b]),
        }
    }

    pub fn compare_signal(&mut self, a: &Decimal, b: &Decimal) -> Result<Decimal> {
        if a.is_nan() || b.is_nan() {
            self.signals |= Signals::INVALID_OPERATION;
        }
        self.compare(a, b)
    }

    pub fn compare_total(&mut self, a: &Decimal, b: &Decimal) -> Result<Decimal> {
        Ok(Decimal::from_i64(a.total_order(b, self.budget)? as i64))
    }

    pub fn compare_total_mag(&mut self, a: &Decimal, b: &Decimal) -> Result<Decimal> {
        Ok(Decimal::from_i64(a.total_size_order(b, self.budget)? as i64))
    }

    pub fn max(&mut self, a: &Decimal, b: &Decimal) -> Result<Decimal> {
        self.choose(a, b, Ordering::Greater, false)
    }

    pub fn min(&mut self, a: &Decimal, b: &Decimal) -> Result<Decimal> {
        self.choose(a, b, Ordering::Less, false)
    }

    pub fn max_mag(&mut self, a: &Decimal, b: &Decimal) -> Result<Decimal> {
        self.choose(a, b, Ordering::Greater, true)
    }

    pub fn min_mag(&mut self, a: &Decimal, b: &Decimal) -> Result<Decimal> {
        self.choose(a, b, Ordering::Less, true)
    }

    /// A number wins over a quiet NaN, and the total order breaks ties.
    fn choose(&mut self, a: &Decimal, b: &Decimal, wanted: Ordering, by_size: bool) -> Result<Decimal> {
        let chosen = match (a.kind, b.kind) {
            (Kind::QuietNan, Kind::Finite | Kind::Infinite) => b,
            (Kind::Finite | Kind::Infinite, Kind::QuietNan) => a,
            _ if a.is_nan() || b.is_nan() => return self.propagate_nan(&[a, b]),
            _ => {
                let first = if by_size { a.compare_size(b, self.budget)? } else { Ordering::Equal };
                if first.then(a.total_order(b, self.budget)?) == wanted { a } else { b }
            }
        };
        self.round(chosen.clone())
    }
}

//! The digits that a format specification asks for.

use crate::{Calculator, Decimal};
use montane_num::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Scientific,
    Fixed,
    Percent,
    /// Fixed where `str` would be.
    General,
}

pub struct Displayed {
    /// Unsigned, with a point if there is a fraction; or the name of an infinity or a NaN.
    pub digits: String,
    pub exponent: Option<i64>,
    /// After rounding.
    pub is_zero: bool,
}

impl Calculator<'_> {
    /// `precision` counts digits after the point, but all digits in general notation.
    pub fn display(&mut self, x: &Decimal, notation: Notation, precision: Option<i64>) -> Result<Displayed> {
        let mut x = x.clone();
        if !x.is_finite() {
            let digits = x.with_sign(false).to_text(false, true, self.budget)?;
            return Ok(Displayed { digits, exponent: None, is_zero: false });
        }
        x.exponent += if notation == Notation::Percent { 2 } else { 0 };
        let x = match (notation, precision) {
            (Notation::Scientific, Some(places)) if !x.is_zero() => self.with_digits(&x, places + 1)?,
            (Notation::General, Some(digits)) if x.digits > digits.max(1) => self.with_digits(&x, digits.max(1))?,
            (Notation::Fixed | Notation::Percent, Some(places)) => self.rescale(&x, -places)?,
            (Notation::Fixed | Notation::Percent, None) if x.is_zero() => self.rescale(&x, x.exponent.min(0))?,
            _ => x,
        };
        let before_point = x.exponent + x.digits;
        let point = match notation {
            Notation::Scientific if x.is_zero() => 1 - precision.unwrap_or(0),
            Notation::Scientific => 1,
            Notation::General if x.exponent > 0 || before_point <= -6 => 1,
            _ => before_point,
        };
        self.budget.reserve(point.unsigned_abs().saturating_mul(2))?;
        self.budget.charge(point.unsigned_abs() / 16)?;
        let mut digits = x.coefficient_text(self.budget)?;
        Decimal::place_point(&mut digits, point);
        let exponent = (point != before_point || notation == Notation::Scientific).then_some(before_point - point);
        Ok(Displayed { digits, exponent, is_zero: x.is_zero() })
    }
}

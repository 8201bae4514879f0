//! Operations on a number's digits and exponent, and not on its value.

use crate::{Calculator, Decimal, Rounding, Signals};
use dashu_int::ops::UnsignedAbs;
use montane_num::{Result, UBig, int};

impl Calculator<'_> {
    pub fn logb(&mut self, x: &Decimal) -> Result<Decimal> {
        if x.is_nan() {
            self.propagate_nan(&[x])
        } else if x.is_infinite() {
            Ok(Decimal::infinity(false))
        } else if x.is_zero() {
            self.signals |= Signals::DIVISION_BY_ZERO;
            Ok(Decimal::infinity(true))
        } else {
            self.round(Decimal::from_i64(x.adjusted()))
        }
    }

    /// Applies an operation to a finite `x`, with `count` an integer of exponent zero within `±limit`.
    fn with_count(
        &mut self,
        x: &Decimal,
        count: &Decimal,
        limit: i64,
        operation: impl FnOnce(&mut Self, i64) -> Result<Decimal>,
    ) -> Result<Decimal> {
        if x.is_nan() || count.is_nan() {
            return self.propagate_nan(&[x, count]);
        }
        if !count.is_finite() || count.exponent != 0 {
            return self.invalid();
        }
        match i64::try_from(count.to_int(Rounding::Down, self.budget)?) {
            Ok(count) if !(-limit..=limit).contains(&count) => self.invalid(),
            Ok(_) if x.is_infinite() => Ok(x.clone()),
            Ok(count) => operation(self, count),
            Err(_) => self.invalid(),
        }
    }

    pub fn scaleb(&mut self, x: &Decimal, count: &Decimal) -> Result<Decimal> {
        self.with_count(x, count, 2 * (self.context.emax + self.context.precision), |calculator, count| {
            calculator.round(Decimal { exponent: x.exponent + count, ..x.clone() })
        })
    }

    /// The coefficient's last `precision` digits, moved left or right; what leaves that window is lost.
    fn shifted(&mut self, x: &Decimal, left: i64) -> Result<UBig> {
        let kept = self.split(x, self.context.precision - left.max(0))?.1;
        if left >= 0 {
            return self.pad(&kept, left);
        }
        let kept = self.make(false, kept, 0)?;
        Ok(self.split(&kept, -left)?.0)
    }

    pub fn shift(&mut self, x: &Decimal, count: &Decimal) -> Result<Decimal> {
        self.with_count(x, count, self.context.precision, |calculator, count| {
            let coefficient = calculator.shifted(x, count)?;
            calculator.make(x.negative, coefficient, x.exponent)
        })
    }

    pub fn rotate(&mut self, x: &Decimal, count: &Decimal) -> Result<Decimal> {
        let precision = self.context.precision;
        self.with_count(x, count, precision, |calculator, count| {
            let left = count.rem_euclid(precision);
            let coefficient = calculator.shifted(x, left)? + calculator.shifted(x, left - precision)?;
            calculator.make(x.negative, coefficient, x.exponent)
        })
    }

    /// The last `precision` digits read as binary, if `x` is a plain string of zeros and ones.
    fn bits(&mut self, x: &Decimal) -> Result<Option<UBig>> {
        let text = x.coefficient_text(self.budget)?;
        if !x.is_finite() || x.negative || x.exponent != 0 || text.bytes().any(|digit| digit > b'1') {
            return Ok(None);
        }
        let skipped = (x.digits - self.context.precision).max(0) as usize;
        int::from_digits(&text.as_bytes()[skipped..], 2, self.budget).map(Some)
    }

    fn spell_bits(&mut self, bits: &UBig) -> Result<Decimal> {
        let coefficient = int::from_digits(int::digits(bits, 2, self.budget)?.as_bytes(), 10, self.budget)?;
        self.make(false, coefficient, 0)
    }

    fn logical(&mut self, a: &Decimal, b: &Decimal, operation: fn(UBig, UBig) -> UBig) -> Result<Decimal> {
        match (self.bits(a)?, self.bits(b)?) {
            (Some(a), Some(b)) => self.spell_bits(&operation(a, b)),
            _ => self.invalid(),
        }
    }

    pub fn logical_and(&mut self, a: &Decimal, b: &Decimal) -> Result<Decimal> {
        self.logical(a, b, |a, b| a & b)
    }

    pub fn logical_or(&mut self, a: &Decimal, b: &Decimal) -> Result<Decimal> {
        self.logical(a, b, |a, b| a | b)
    }

    pub fn logical_xor(&mut self, a: &Decimal, b: &Decimal) -> Result<Decimal> {
        self.logical(a, b, |a, b| a ^ b)
    }

    pub fn logical_invert(&mut self, x: &Decimal) -> Result<Decimal> {
        let Some(bits) = self.bits(x)? else { return self.invalid() };
        let limit = int::shift_left(&1.into(), &self.context.precision.into(), self.budget)?.unsigned_abs();
        self.spell_bits(&(limit - UBig::ONE - bits))
    }
}

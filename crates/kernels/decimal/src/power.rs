//! Powers. They are not always correctly rounded in CPython, so the working precisions here are the same as there.

use crate::{Calculator, Context, Decimal, Rounding, Signals};
use dashu_int::ops::{BitTest, UnsignedAbs};
use montane_num::{IBig, Result, int};

impl Calculator<'_> {
    fn is_odd(&mut self, integer: &Decimal) -> Result<bool> {
        Ok(integer.exponent <= 0 && self.split(integer, -integer.exponent)?.0.bit(0))
    }

    /// `±1.000…` with this many zeros.
    fn padded_one(&mut self, negative: bool, zeros: i64) -> Result<Decimal> {
        self.rescale(&Decimal::unit(negative, 0), -zeros)
    }

    pub fn power(&mut self, base: &Decimal, exponent: &Decimal) -> Result<Decimal> {
        if base.is_nan() || exponent.is_nan() {
            return self.propagate_nan(&[base, exponent]);
        }
        let whole = self.is_integer(exponent)?;
        let negative = whole && base.negative && self.is_odd(exponent)?;
        if (base.is_zero() && exponent.is_zero()) || (base.negative && !base.is_zero() && !whole) {
            return self.invalid();
        }
        if exponent.is_zero() {
            return Ok(Decimal::ONE);
        }
        let size = base.compare_size(&Decimal::ONE, self.budget)?;
        if size.is_eq() {
            return self.power_of_one(base, exponent, whole, negative);
        }
        let grows = size.is_gt() != exponent.negative;
        if base.is_zero() || base.is_infinite() || exponent.is_infinite() {
            return Ok(if grows { Decimal::infinity(negative) } else { Decimal::zero(negative, 0) });
        }
        let limit = if grows { self.context.emax } else { self.context.etiny() };
        if self.log_magnitude(base)? + exponent.adjusted() > Decimal::from_i64(limit).digits {
            return self.round(Decimal::unit(negative, if grows { limit + 1 } else { limit - 1 }));
        }
        let result = if whole {
            self.whole_power(base, exponent)?.with_sign(negative)
        } else {
            self.fractional_power(base, exponent)?
        };
        if result.is_infinite() { self.overflow(negative) } else { self.round(result) }
    }

    /// A lower bound for `log10 |log10 |x||`, which tells cheaply that a power is far out of range.
    fn log_magnitude(&mut self, x: &Decimal) -> Result<i64> {
        Ok(match x.adjusted() {
            tens @ 1.. => Decimal::from_i64(tens).adjusted(),
            tens @ ..-1 => Decimal::from_i64(tens + 1).adjusted(),
            tens => self.scratch(Context::WIDEST).subtract(x, &Decimal::unit(x.negative, 0))?.adjusted() - 2 - tens,
        })
    }

    fn power_of_one(&mut self, base: &Decimal, exponent: &Decimal, whole: bool, negative: bool) -> Result<Decimal> {
        let most = self.context.precision - 1;
        let ideal = if !whole {
            self.signals |= Signals::INEXACT;
            i64::MAX
        } else if exponent.negative {
            0
        } else if exponent.adjusted() >= 18 {
            i64::MAX.saturating_mul(-base.exponent)
        } else {
            i64::try_from(exponent.to_int(Rounding::Down, self.budget)? * -base.exponent).unwrap_or(i64::MAX)
        };
        if ideal > most {
            self.signals |= Signals::ROUNDED;
        }
        self.padded_one(negative, ideal.min(most))
    }

    fn whole_power(&mut self, base: &Decimal, exponent: &Decimal) -> Result<Decimal> {
        let count = exponent.to_int(Rounding::Down, self.budget)?.unsigned_abs();
        let precision = self.context.precision + exponent.adjusted() + 3 + i64::from(exponent.negative);
        let mut work = self.scratch(Context { precision, rounding: Rounding::HalfEven, clamp: false, ..self.context });
        let factor = if exponent.negative { work.divide(&Decimal::ONE, base)? } else { base.clone() };
        let mut result = factor.clone();
        for bit in (0..count.bit_len() - 1).rev() {
            work.budget.charge(16)?;
            result = work.multiply(&result, &result)?;
            if count.bit(bit) {
                result = work.multiply(&result, &factor)?;
            }
            if result.is_infinite() || result.is_zero() {
                break;
            }
        }
        let signals = work.signals;
        self.signals |= signals;
        Ok(result)
    }

    fn fractional_power(&mut self, base: &Decimal, exponent: &Decimal) -> Result<Decimal> {
        let precision = self.context.precision.max(base.digits) + 23;
        let mut wide = self.scratch(Context { precision, ..Context::WIDEST });
        let logarithm = wide.ln(base)?;
        let scaled = wide.multiply(&logarithm, exponent)?;
        let result = wide.exp(&scaled)?;
        self.signals |= Signals::INEXACT | Signals::ROUNDED;
        if result.is_zero() {
            return Ok(Decimal::unit(false, self.context.etiny() - 2));
        }
        if result.is_subnormal(&self.context) {
            self.signals |= Signals::UNDERFLOW;
        }
        Ok(result)
    }

    /// `pow(base, exponent, modulus)`, for integers.
    pub fn power_mod(&mut self, base: &Decimal, exponent: &Decimal, modulus: &Decimal) -> Result<Decimal> {
        if base.is_nan() || exponent.is_nan() || modulus.is_nan() {
            return self.propagate_nan(&[base, exponent, modulus]);
        }
        let whole = self.is_integer(base)? && self.is_integer(exponent)? && self.is_integer(modulus)?;
        let exponent_allowed = if exponent.is_zero() { !base.is_zero() } else { !exponent.negative };
        if !whole || !exponent_allowed || modulus.is_zero() || modulus.adjusted() >= self.context.precision {
            return self.invalid();
        }
        let modulus = IBig::from(modulus.to_int(Rounding::Down, self.budget)?.unsigned_abs());
        // Positive exponents of the operands are applied modulo the modulus, since they may be astronomical.
        let (base_digits, exponent_digits) = (self.whole_digits(base)?, self.whole_digits(exponent)?);
        let tens = int::pow_mod(&10.into(), &base.exponent.max(0).into(), &modulus, self.budget)?;
        let mut result =
            int::pow_mod(&int::mul(&base_digits, &tens, self.budget)?, &exponent_digits, &modulus, self.budget)?;
        for _ in 0..exponent.exponent {
            if result <= IBig::ONE {
                break;
            }
            result = int::pow_mod(&result, &10.into(), &modulus, self.budget)?;
        }
        let negative = base.negative && self.is_odd(exponent)?;
        self.make(negative, result.unsigned_abs(), 0)
    }

    /// An integer's coefficient without the zeros after the point.
    fn whole_digits(&mut self, integer: &Decimal) -> Result<IBig> {
        Ok(self.split(integer, (-integer.exponent).max(0))?.0.into())
    }
}

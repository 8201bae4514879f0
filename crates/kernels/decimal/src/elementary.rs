//! Correctly rounded exponentials and logarithms.
//!
//! Each is approximated in binary fixed point, to more and more bits until the error cannot change the digits that
//! rounding looks at. That ends because the exact cases are taken out first, and all other results are irrational.

use crate::{Calculator, Decimal};
use dashu_int::ops::{BitTest, UnsignedAbs};
use montane_num::{Budget, IBig, Result, UBig, int};
use std::f64::consts::{LOG2_10, LOG10_2};

/// Arithmetic on integers that stand for themselves over `2**bits`.
struct Fixed<'a> {
    bits: usize,
    budget: &'a mut dyn Budget,
}

impl Fixed<'_> {
    fn one(&self) -> IBig {
        IBig::ONE << self.bits
    }

    /// How often to shrink an argument before summing its series. Undoing that magnifies errors by as many bits.
    fn reductions(bits: usize) -> usize {
        bits.isqrt() / 2 + 2
    }

    fn mul(&mut self, a: &IBig, b: &IBig) -> Result<IBig> {
        self.budget.charge(8)?;
        let (sign, product) = int::mul(a, b, self.budget)?.into_parts();
        Ok(IBig::from_parts(sign, product >> self.bits))
    }

    fn div(&mut self, a: IBig, b: &IBig) -> Result<IBig> {
        Ok(int::div_mod(&(a << self.bits), b, self.budget)?.0)
    }

    /// `x * 10**scale`, which must not be far from one.
    fn convert(&mut self, x: &Decimal, scale: i64) -> Result<IBig> {
        let (coefficient, exponent) = (IBig::from_parts(x.sign(), x.coefficient.clone()), x.exponent + scale);
        let unit = IBig::from(int::pow10(exponent.unsigned_abs(), self.budget)?);
        if exponent < 0 {
            self.div(coefficient, &unit)
        } else {
            Ok(int::mul(&coefficient, &unit, self.budget)? << self.bits)
        }
    }

    /// `t + t**3/3 + t**5/5 + …`, given how to get from one odd power to the next.
    fn atanh(&mut self, t: IBig, mut next_power: impl FnMut(&mut Self, IBig) -> Result<IBig>) -> Result<IBig> {
        let (mut sum, mut power, mut divisor) = (IBig::ZERO, t, 1u64);
        while !power.is_zero() {
            self.budget.charge(self.bits as u64 / 32)?;
            sum += &power / divisor;
            (power, divisor) = (next_power(self, power)?, divisor + 2);
        }
        Ok(sum)
    }

    /// `ln 10 = 3 ln 2 + ln 1.25 = 6 atanh(1/3) + 2 atanh(1/9)`.
    fn ln10(&mut self) -> Result<IBig> {
        let third = self.atanh(self.one() / 3, |_, power| Ok(power / 9))?;
        Ok(third * 6 + self.atanh(self.one() / 9, |_, power| Ok(power / 81))? * 2)
    }

    /// For `x` from 1 to 10.
    fn ln(&mut self, mut x: IBig) -> Result<IBig> {
        let roots = Self::reductions(self.bits) / 2;
        for _ in 0..roots {
            x = int::isqrt(&(x << self.bits).unsigned_abs(), self.budget)?.into();
        }
        let t = self.div(&x - self.one(), &(x + self.one()))?;
        let square = self.mul(&t, &t)?;
        Ok(self.atanh(t, |fixed, power| fixed.mul(&power, &square))? << (roots + 1))
    }

    /// For `x` from 0 to `ln 10`.
    fn exp(&mut self, x: IBig) -> Result<IBig> {
        let halvings = Self::reductions(self.bits);
        let x = x >> halvings;
        let (mut sum, mut term, mut index) = (IBig::ZERO, self.one(), 1u64);
        while !term.is_zero() {
            sum += &term;
            (term, index) = (self.mul(&term, &x)? / index, index + 1);
        }
        (0..halvings).try_fold(sum, |root, _| self.mul(&root, &root))
    }
}

impl Calculator<'_> {
    /// Rounds an irrational number, which `approximate` gives in fixed point times a power of ten.
    fn irrational(&mut self, approximate: impl Fn(&mut Fixed) -> Result<(IBig, i64)>) -> Result<Decimal> {
        let mut wanted = (self.context.precision as f64 * LOG2_10) as u64 + 32;
        loop {
            self.budget.reserve(wanted.saturating_mul(2))?;
            let trusted = usize::try_from(wanted).map_err(|_| montane_num::Error::Overflow("precision too large"))?;
            // Room for the reductions, the series' rounding errors, and multiples of ln 10 up to 2**64.
            let guard = 2 * Fixed::reductions(trusted) + 112;
            let (value, exponent) = approximate(&mut Fixed { bits: trusted + guard, budget: self.budget })?;
            let (negative, size) = (int::is_negative(&value), value.unsigned_abs() >> guard);
            let leading_zeros = (trusted as f64 - size.bit_len() as f64 + 1.0) * LOG10_2;
            let places = (self.context.precision + 2 + leading_zeros.ceil() as i64).max(0);
            if size > UBig::from(2u8) {
                let low = self.pad(&(&size - 2u8), places)? >> trusted;
                if low == self.pad(&(size + 2u8), places)? >> trusted {
                    let inexact = self.make(negative, low * 10u8 + 1u8, exponent - places - 1)?;
                    return self.half_even(|calculator| calculator.round(inexact));
                }
            }
            wanted += wanted / 2;
        }
    }

    pub fn exp(&mut self, x: &Decimal) -> Result<Decimal> {
        let context = self.context;
        if x.is_nan() {
            self.propagate_nan(&[x])
        } else if x.is_infinite() {
            Ok(if x.negative { Decimal::ZERO } else { x.clone() })
        } else if x.is_zero() {
            Ok(Decimal::ONE)
        } else if x.adjusted() >= 19
            || x.to_f64(self.budget)?.abs() > 2.31 * (context.emax - context.etiny() + 3) as f64
        {
            let exponent = if x.negative { context.etiny() - 2 } else { context.emax + 1 };
            self.half_even(|calculator| calculator.round(Decimal::unit(false, exponent)))
        } else if x.adjusted() < -context.precision - 2 {
            self.half_even(|calculator| calculator.add(&Decimal::ONE, x))
        } else {
            self.irrational(|fixed| {
                let (x, ln10) = (fixed.convert(x, 0)?, fixed.ln10()?);
                let (tens, rest) = int::div_mod(&x, &ln10, fixed.budget)?;
                Ok((fixed.exp(rest)?, i64::try_from(tens).unwrap_or_default()))
            })
        }
    }

    pub fn ln(&mut self, x: &Decimal) -> Result<Decimal> {
        self.logarithm(x, false)
    }

    pub fn log10(&mut self, x: &Decimal) -> Result<Decimal> {
        self.logarithm(x, true)
    }

    fn logarithm(&mut self, x: &Decimal, base_ten: bool) -> Result<Decimal> {
        if x.is_nan() {
            return self.propagate_nan(&[x]);
        } else if x.is_zero() {
            return Ok(Decimal::infinity(true));
        } else if x.negative {
            return self.invalid();
        } else if x.is_infinite() {
            return Ok(x.clone());
        }
        let tens = x.adjusted();
        if (base_ten || tens == 0) && self.reduced(x)?.coefficient.is_one() {
            if !base_ten {
                return Ok(Decimal::ZERO);
            }
            return self.half_even(|calculator| calculator.round(Decimal::from_i64(tens)));
        }
        self.irrational(|fixed| {
            let mantissa = fixed.convert(x, -tens)?;
            let ln10 = if base_ten || tens != 0 { fixed.ln10()? } else { IBig::ZERO };
            let natural = fixed.ln(mantissa)? + &ln10 * tens;
            Ok((if base_ten { fixed.div(natural, &ln10)? } else { natural }, 0))
        })
    }
}

//! The four operations, remainders, square roots and neighbours.

use crate::{Calculator, Context, Decimal, Rounding, Signals};
use dashu_int::ops::BitTest;
use montane_num::{Result, UBig, int};
use std::cmp::Ordering;

/// Above this precision, look for an exact result first: a full-length one might not fit in memory.
const ROOMY_PRECISION: i64 = 1000;

/// Moves a last digit of 0 or 5 off the boundary, so that later rounding sees that the value was inexact.
fn mark_inexact(truncated: UBig) -> UBig {
    if &truncated % 5u8 == 0 { truncated + UBig::ONE } else { truncated }
}

/// A finite number's coefficient at an exponent no higher than its own, if that fits 128 bits.
#[inline(always)]
pub(crate) fn scaled(x: &Decimal, exponent: i64) -> Option<u128> {
    let (small, places) = (x.small().filter(|_| x.is_finite())?, usize::try_from(x.exponent - exponent).ok()?);
    if places == 0 { Some(small) } else { small.checked_mul(*int::POWERS_OF_TEN.get(places)?) }
}

impl Calculator<'_> {
    pub fn plus(&mut self, x: &Decimal) -> Result<Decimal> {
        self.signed(x, x.negative)
    }

    pub fn minus(&mut self, x: &Decimal) -> Result<Decimal> {
        self.signed(x, !x.negative)
    }

    pub fn abs(&mut self, x: &Decimal) -> Result<Decimal> {
        self.signed(x, false)
    }

    pub fn copy_sign(&mut self, x: &Decimal, like: &Decimal) -> Result<Decimal> {
        x.copy_with_sign(like.negative, self.budget)
    }

    fn signed(&mut self, x: &Decimal, negative: bool) -> Result<Decimal> {
        if x.is_nan() {
            return self.propagate_nan(&[x]);
        }
        let negative = negative && (!x.is_zero() || self.context.rounding == Rounding::Floor);
        let signed = x.copy_with_sign(negative, self.budget)?;
        self.round(signed)
    }

    #[inline]
    pub fn add(&mut self, a: &Decimal, b: &Decimal) -> Result<Decimal> {
        self.sum(a, b, b.negative)
    }

    #[inline]
    pub fn subtract(&mut self, a: &Decimal, b: &Decimal) -> Result<Decimal> {
        self.sum(a, b, !b.negative)
    }

    #[inline]
    fn sum(&mut self, a: &Decimal, b: &Decimal, b_negative: bool) -> Result<Decimal> {
        let exponent = a.exponent.min(b.exponent);
        if let (Some(x), Some(y)) = (scaled(a, exponent), scaled(b, exponent))
            && let Some(size @ 1..) = if a.negative == b_negative { x.checked_add(y) } else { Some(x.abs_diff(y)) }
        {
            return self.round_small(if x > y { a.negative } else { b_negative }, size, exponent);
        }
        self.any_sum(a, b, b_negative)
    }

    #[inline(never)]
    fn any_sum(&mut self, a: &Decimal, b: &Decimal, b_negative: bool) -> Result<Decimal> {
        if !a.is_finite() || !b.is_finite() {
            return if a.is_nan() || b.is_nan() {
                self.propagate_nan(&[a, b])
            } else if a.kind == b.kind && a.negative != b_negative {
                self.invalid()
            } else {
                Ok(Decimal::infinity(if a.is_infinite() { a.negative } else { b_negative }))
            };
        }
        let ((coarse, coarse_negative), (mut fine, fine_negative)) = if a.exponent >= b.exponent {
            ((a, a.negative), (b, b_negative))
        } else {
            ((b, b_negative), (a, a.negative))
        };
        // An operand wholly below the last digit that rounding looks at matters only by being zero or not.
        let negligible = coarse.exponent + (coarse.digits - self.context.precision - 2).min(-1);
        let stand_in;
        if fine.adjusted() < negligible && !coarse.is_zero() {
            stand_in = if fine.is_zero() { Decimal::zero(false, negligible) } else { Decimal::unit(false, negligible) };
            fine = &stand_in;
        }
        let aligned = self.pad(&coarse.coefficient, coarse.exponent - fine.exponent)?;
        int::charge_linear(fine.digits as u64 * 4, self.budget)?;
        let (negative, coefficient) = if coarse_negative == fine_negative {
            (fine_negative, aligned + &fine.coefficient)
        } else {
            match aligned.cmp(&fine.coefficient) {
                Ordering::Greater => (coarse_negative, aligned - &fine.coefficient),
                Ordering::Less => (fine_negative, &fine.coefficient - aligned),
                Ordering::Equal => (self.context.rounding == Rounding::Floor, UBig::ZERO),
            }
        };
        let exact = self.make(negative, coefficient, fine.exponent)?;
        self.round(exact)
    }

    fn exact_product(&mut self, a: &Decimal, b: &Decimal) -> Result<Decimal> {
        let negative = a.negative != b.negative;
        if a.is_finite() && b.is_finite() {
            let coefficient = int::mul_unsigned(&a.coefficient, &b.coefficient, self.budget)?;
            self.make(negative, coefficient, a.exponent + b.exponent)
        } else if a.is_nan() || b.is_nan() {
            self.propagate_nan(&[a, b])
        } else if a.is_zero() || b.is_zero() {
            self.invalid()
        } else {
            Ok(Decimal::infinity(negative))
        }
    }

    #[inline]
    pub fn multiply(&mut self, a: &Decimal, b: &Decimal) -> Result<Decimal> {
        if let Some(size) = scaled(a, a.exponent).zip(scaled(b, b.exponent)).and_then(|(x, y)| x.checked_mul(y)) {
            return self.round_small(a.negative != b.negative, size, a.exponent + b.exponent);
        }
        let exact = self.exact_product(a, b)?;
        self.round(exact)
    }

    /// `a * b + c`, rounded once.
    pub fn fma(&mut self, a: &Decimal, b: &Decimal, c: &Decimal) -> Result<Decimal> {
        let product = self.exact_product(a, b)?;
        if self.signals.intersects(Signals::INVALID_OPERATION) { Ok(product) } else { self.add(&product, c) }
    }

    /// The quotient when an operand is not finite or the divisor is zero, but for a finite number over infinity.
    fn degenerate_quotient(&mut self, a: &Decimal, b: &Decimal) -> Option<Result<Decimal>> {
        let infinity = Ok(Decimal::infinity(a.negative != b.negative));
        if a.is_nan() || b.is_nan() {
            Some(self.propagate_nan(&[a, b]))
        } else if a.is_infinite() {
            Some(if b.is_infinite() { self.invalid() } else { infinity })
        } else if !b.is_zero() {
            None
        } else if a.is_zero() {
            Some(self.fail(Signals::DIVISION_UNDEFINED))
        } else {
            self.signals |= Signals::DIVISION_BY_ZERO;
            Some(infinity)
        }
    }

    pub fn divide(&mut self, a: &Decimal, b: &Decimal) -> Result<Decimal> {
        if let Some(result) = self.degenerate_quotient(a, b) {
            return result;
        }
        let (negative, ideal) = (a.negative != b.negative, a.exponent - b.exponent);
        if b.is_infinite() {
            self.signals |= Signals::CLAMPED;
            return Ok(Decimal::zero(negative, self.context.etiny()));
        }
        if let [Some(Ok(top)), Some(Ok(bottom))] = [a, b].map(|x| x.small().map(u64::try_from)) {
            // Dividing by 2, 100 or 1000 is common, and exact within a few more digits.
            let mut dividends = std::iter::successors(Some(top), |n| n.checked_mul(10)).take(5).zip(0..);
            if let Some((dividend, places)) = dividends.find(|(n, _)| n % bottom == 0) {
                return self.round_small(negative, (dividend / bottom).into(), ideal - places);
            }
        }
        let full = (b.digits - a.digits + self.context.precision + 1).max(0);
        if let (Some(top), Some(bottom)) = (scaled(a, a.exponent - full), b.small())
            && let quotient = top / bottom
            && quotient * bottom != top
        {
            let marked = quotient + u128::from(quotient.is_multiple_of(5));
            return self.round_small(negative, marked, ideal - full);
        }
        // A quotient that ends does so within as many places as the divisor has bits.
        let short = b.coefficient.bit_len() as i64;
        let mut places = if self.context.precision > ROOMY_PRECISION { short.min(full) } else { full };
        let quotient = loop {
            let dividend = self.pad(&a.coefficient, places)?;
            let (quotient, remainder) = int::div_rem_unsigned(&dividend, &b.coefficient, self.budget)?;
            if quotient.is_zero() && remainder.is_zero() {
                break Decimal::zero(negative, ideal);
            } else if remainder.is_zero() {
                let exact = self.make(negative, quotient, ideal - places)?;
                break self.strip_zeros(exact, ideal)?;
            } else if places == full {
                break self.make(negative, mark_inexact(quotient), ideal - places)?;
            }
            places = full;
        };
        self.round(quotient)
    }

    /// The whole quotient and the remainder of finite numbers, unrounded. `None` if the quotient is too long.
    fn whole_division(&mut self, a: &Decimal, b: &Decimal, nearest: bool) -> Result<Option<(Decimal, Decimal)>> {
        let (exponent, gap) = (a.exponent.min(b.exponent), a.adjusted() - b.adjusted());
        let negative = a.negative != b.negative;
        if a.is_zero() || gap < -1 {
            return Ok(Some((Decimal::zero(negative, 0), self.rescale(a, exponent)?)));
        }
        if gap > self.context.precision {
            return Ok(None);
        }
        if let (Some(top), Some(bottom), false) = (scaled(a, exponent), scaled(b, exponent), nearest) {
            let quotient = Decimal::from_small(negative, top / bottom, 0);
            let remainder = Decimal::from_small(a.negative, top % bottom, exponent);
            return Ok((quotient.digits <= self.context.precision).then_some((quotient, remainder)));
        }
        let dividend = self.pad(&a.coefficient, a.exponent - exponent)?;
        let divisor = self.pad(&b.coefficient, b.exponent - exponent)?;
        let (mut quotient, mut remainder) = int::div_rem_unsigned(&dividend, &divisor, self.budget)?;
        let overshoots = nearest && (&remainder << 1usize) + u8::from(quotient.bit(0)) > divisor;
        if overshoots {
            (quotient, remainder) = (quotient + UBig::ONE, divisor - remainder);
        }
        let quotient = self.make(negative, quotient, 0)?;
        let remainder = self.make(a.negative != overshoots, remainder, exponent)?;
        Ok((quotient.digits <= self.context.precision).then_some((quotient, remainder)))
    }

    pub fn divide_int(&mut self, a: &Decimal, b: &Decimal) -> Result<Decimal> {
        if let Some(result) = self.degenerate_quotient(a, b) {
            return result;
        }
        if b.is_infinite() {
            return Ok(Decimal::zero(a.negative != b.negative, 0));
        }
        match self.whole_division(a, b, false)? {
            Some((quotient, _)) => self.round(quotient),
            None => self.fail(Signals::DIVISION_IMPOSSIBLE),
        }
    }

    pub fn remainder(&mut self, a: &Decimal, b: &Decimal) -> Result<Decimal> {
        self.left_over(a, b, false)
    }

    pub fn remainder_near(&mut self, a: &Decimal, b: &Decimal) -> Result<Decimal> {
        self.left_over(a, b, true)
    }

    fn left_over(&mut self, a: &Decimal, b: &Decimal, nearest: bool) -> Result<Decimal> {
        if a.is_nan() || b.is_nan() {
            self.propagate_nan(&[a, b])
        } else if a.is_zero() && b.is_zero() {
            self.fail(Signals::DIVISION_UNDEFINED)
        } else if a.is_infinite() || b.is_zero() {
            self.invalid()
        } else if b.is_infinite() {
            self.round(a.clone())
        } else {
            match self.whole_division(a, b, nearest)? {
                Some((_, remainder)) => self.round(remainder),
                None => self.fail(Signals::DIVISION_IMPOSSIBLE),
            }
        }
    }

    pub fn div_mod(&mut self, a: &Decimal, b: &Decimal) -> Result<(Decimal, Decimal)> {
        let quotient = self.divide_int(a, b)?;
        Ok((quotient, if a.is_finite() && b.is_infinite() { a.clone() } else { self.remainder(a, b)? }))
    }

    /// Runs an operation whose result the specification rounds half to even, whatever the context says.
    pub(crate) fn half_even(&mut self, operation: impl FnOnce(&mut Self) -> Result<Decimal>) -> Result<Decimal> {
        let rounding = std::mem::replace(&mut self.context.rounding, Rounding::HalfEven);
        let result = operation(self);
        self.context.rounding = rounding;
        result
    }

    pub fn sqrt(&mut self, x: &Decimal) -> Result<Decimal> {
        let ideal = x.exponent >> 1;
        if x.is_nan() {
            return self.propagate_nan(&[x]);
        } else if x.is_zero() {
            return self.round(Decimal::zero(x.negative, ideal));
        } else if x.negative {
            return self.invalid();
        } else if x.is_infinite() {
            return Ok(x.clone());
        }
        let full = (self.context.precision + 1 - x.digits / 2).max(0);
        let mut places = if self.context.precision > ROOMY_PRECISION { 0 } else { full };
        let root = loop {
            let square = self.pad(&x.coefficient, 2 * places + (x.exponent & 1))?;
            let root = int::isqrt(&square, self.budget)?;
            if int::mul_unsigned(&root, &root, self.budget)? == square {
                let exact = self.make(false, root, ideal - places)?;
                break self.strip_zeros(exact, ideal)?;
            } else if places == full {
                break self.make(false, mark_inexact(root), ideal - places)?;
            }
            places = full;
        };
        self.half_even(|calculator| calculator.round(root))
    }

    pub fn next_plus(&mut self, x: &Decimal) -> Result<Decimal> {
        self.neighbour(x, false)
    }

    pub fn next_minus(&mut self, x: &Decimal) -> Result<Decimal> {
        self.neighbour(x, true)
    }

    fn neighbour(&mut self, x: &Decimal, downwards: bool) -> Result<Decimal> {
        if x.is_nan() {
            return self.propagate_nan(&[x]);
        }
        if x.is_infinite() {
            return if x.negative == downwards { Ok(x.clone()) } else { self.largest(x.negative) };
        }
        let context = Context { rounding: if downwards { Rounding::Floor } else { Rounding::Ceiling }, ..self.context };
        let mut directed = self.scratch(context);
        let rounded = directed.round(x.clone())?;
        if directed.signals.intersects(Signals::INEXACT) {
            return Ok(rounded);
        }
        directed.add(x, &Decimal::unit(downwards, context.etiny() - 1))
    }

    pub fn next_toward(&mut self, x: &Decimal, target: &Decimal) -> Result<Decimal> {
        let next = match x.compare(target, self.budget)? {
            None => return self.propagate_nan(&[x, target]),
            Some(Ordering::Equal) => return Ok(x.clone().with_sign(target.negative)),
            Some(order) => self.neighbour(x, order.is_gt())?,
        };
        if next.is_infinite() {
            self.signals |= Signals::OVERFLOW | Signals::INEXACT | Signals::ROUNDED;
        } else if next.adjusted() < self.context.emin {
            self.signals |= Signals::UNDERFLOW | Signals::SUBNORMAL | Signals::INEXACT | Signals::ROUNDED;
            if next.is_zero() {
                self.signals |= Signals::CLAMPED;
            }
        }
        Ok(next)
    }
}

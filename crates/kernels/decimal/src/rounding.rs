//! Changing a number's exponent: fitting it to the context, quantizing, and dropping zeros.

use crate::decimal::count_small_digits;
use crate::{Calculator, Context, Decimal, Kind, Rounding, Signals};
use dashu_int::ops::BitTest;
use montane_num::{Result, UBig, int};
use std::cmp::Ordering;

const LOSSY: Signals = Signals(Signals::INEXACT.0 | Signals::ROUNDED.0);

impl Calculator<'_> {
    #[inline]
    pub(crate) fn make(&mut self, negative: bool, coefficient: UBig, exponent: i64) -> Result<Decimal> {
        Decimal::finite(negative, coefficient, exponent, self.budget)
    }

    /// `n * 10**places`.
    #[inline]
    pub(crate) fn pad(&mut self, n: &UBig, places: i64) -> Result<UBig> {
        if places <= 0 || n.is_zero() {
            int::charge_linear(n.bit_len() as u64, self.budget)?;
            return Ok(n.clone());
        }
        int::mul_unsigned(n, &int::pow10(places as u64, self.budget)?, self.budget)
    }

    /// `divmod(coefficient, 10**places)`.
    pub(crate) fn split(&mut self, x: &Decimal, places: i64) -> Result<(UBig, UBig)> {
        if places >= x.digits {
            return Ok((UBig::ZERO, x.coefficient.clone()));
        }
        int::div_rem_unsigned(&x.coefficient, &int::pow10(places as u64, self.budget)?, self.budget)
    }

    /// `10**count - 1`.
    pub(crate) fn nines(&mut self, count: i64) -> Result<UBig> {
        Ok(int::pow10(count as u64, self.budget)? - 1u8)
    }

    /// The coefficient without its last `places` digits, rounded, and whether those were not all zero.
    #[inline]
    fn drop_digits(&mut self, x: &Decimal, places: i64) -> Result<(UBig, bool)> {
        if let Some((kept, inexact)) = x.small().and_then(|small| self.drop_small_digits(x.negative, small, places)) {
            return Ok((kept.into(), inexact));
        }
        let (kept, inexact, against_half) = if places > x.digits {
            (UBig::ZERO, !x.coefficient.is_zero(), Ordering::Less)
        } else {
            let unit = int::pow10(places as u64, self.budget)?;
            let (kept, dropped) = int::div_rem_unsigned(&x.coefficient, &unit, self.budget)?;
            (kept, !dropped.is_zero(), (dropped << 1usize).cmp(&unit))
        };
        let away = inexact && self.rounds_away(x.negative, against_half, kept.bit(0), || &kept % 5u8 == 0);
        Ok((if away { kept + UBig::ONE } else { kept }, inexact))
    }

    #[inline(always)]
    fn drop_small_digits(&self, negative: bool, coefficient: u128, places: i64) -> Option<(u128, bool)> {
        let unit = *int::POWERS_OF_TEN.get(usize::try_from(places).ok()?)?;
        let kept = coefficient / unit;
        let dropped = coefficient - kept * unit;
        let against_half = dropped.cmp(&(unit - dropped));
        let away = dropped != 0 && self.rounds_away(negative, against_half, kept % 2 == 1, || kept.is_multiple_of(5));
        Some((kept + u128::from(away), dropped != 0))
    }

    /// For a number that loses digits. The last two arguments tell of the digits that it keeps.
    #[inline(always)]
    fn rounds_away(&self, negative: bool, against_half: Ordering, is_odd: bool, is_of_five: impl Fn() -> bool) -> bool {
        match self.context.rounding {
            Rounding::Up => true,
            Rounding::Down => false,
            Rounding::Ceiling => !negative,
            Rounding::Floor => negative,
            Rounding::HalfUp => against_half.is_ge(),
            Rounding::HalfDown => against_half.is_gt(),
            Rounding::HalfEven => against_half.is_gt() || (against_half.is_eq() && is_odd),
            Rounding::ZeroFiveUp => is_of_five(),
        }
    }

    /// A finite number at another exponent, whatever the precision.
    pub(crate) fn rescale(&mut self, x: &Decimal, exponent: i64) -> Result<Decimal> {
        if x.is_zero() {
            return Ok(Decimal::zero(x.negative, exponent));
        }
        if exponent <= x.exponent {
            let places = x.exponent - exponent;
            return Ok(Decimal {
                coefficient: self.pad(&x.coefficient, places)?,
                digits: x.digits + places,
                exponent,
                ..*x
            });
        }
        let (coefficient, inexact) = self.drop_digits(x, exponent - x.exponent)?;
        self.signals |= if inexact { LOSSY } else { Signals::ROUNDED };
        self.make(x.negative, coefficient, exponent)
    }

    /// A finite number with exactly this many digits, unless it is zero.
    pub(crate) fn with_digits(&mut self, x: &Decimal, digits: i64) -> Result<Decimal> {
        let rounded = self.rescale(x, x.adjusted() + 1 - digits)?;
        if rounded.digits > digits { self.rescale(&rounded, rounded.exponent + 1) } else { Ok(rounded) }
    }

    /// Fits a number to the context. Every arithmetic operation ends here.
    #[inline]
    pub fn round(&mut self, x: Decimal) -> Result<Decimal> {
        let Context { precision, emin, emax, clamp, .. } = self.context;
        if x.is_finite() && x.digits <= precision && (emin..=emax).contains(&x.adjusted()) && !clamp {
            return Ok(x);
        }
        self.round_fully(x)
    }

    /// As [`Self::round`], for the parts of a finite number.
    #[inline(always)]
    pub(crate) fn round_small(&mut self, negative: bool, coefficient: u128, exponent: i64) -> Result<Decimal> {
        let (Context { precision, emin, emax, clamp, .. }, digits) = (self.context, count_small_digits(coefficient));
        if (emin..=emax).contains(&(exponent + digits - 1)) && !clamp {
            if digits <= precision {
                return Ok(Decimal::from_small(negative, coefficient, exponent));
            }
            if let Some((kept, inexact)) = self.drop_small_digits(negative, coefficient, digits - precision)
                && count_small_digits(kept) == precision
            {
                self.signals |= if inexact { LOSSY } else { Signals::ROUNDED };
                return Ok(Decimal::from_small(negative, kept, exponent + digits - precision));
            }
        }
        self.round_fully(Decimal::from_small(negative, coefficient, exponent))
    }

    fn round_fully(&mut self, x: Decimal) -> Result<Decimal> {
        let context = self.context;
        if !x.is_finite() {
            let payload = self.split(&x, context.precision - i64::from(context.clamp))?.1;
            return Ok(Decimal { kind: x.kind, ..self.make(x.negative, payload, 0)? });
        }
        let highest = if context.clamp { context.etop() } else { context.emax };
        if x.is_zero() {
            let exponent = x.exponent.clamp(context.etiny(), highest);
            if exponent != x.exponent {
                self.signals |= Signals::CLAMPED;
            }
            return Ok(Decimal::zero(x.negative, exponent));
        }
        if x.adjusted() > context.emax {
            return self.overflow(x.negative);
        }
        let x = if x.adjusted() < context.emin {
            self.round_subnormal(x)?
        } else if x.digits > context.precision {
            self.with_digits(&x, context.precision)?
        } else {
            x
        };
        if x.adjusted() > context.emax {
            return self.overflow(x.negative);
        }
        if x.exponent > highest {
            self.signals |= Signals::CLAMPED;
            return self.rescale(&x, highest);
        }
        Ok(x)
    }

    fn round_subnormal(&mut self, x: Decimal) -> Result<Decimal> {
        self.signals |= Signals::SUBNORMAL;
        let etiny = self.context.etiny();
        if x.exponent >= etiny {
            return Ok(x);
        }
        let (coefficient, inexact) = self.drop_digits(&x, etiny - x.exponent)?;
        self.signals |= if inexact { LOSSY | Signals::UNDERFLOW } else { Signals::ROUNDED };
        if coefficient.is_zero() {
            self.signals |= Signals::CLAMPED;
        }
        self.make(x.negative, coefficient, etiny)
    }

    pub(crate) fn overflow(&mut self, negative: bool) -> Result<Decimal> {
        self.signals |= LOSSY | Signals::OVERFLOW;
        let stays_finite = match self.context.rounding {
            Rounding::Down | Rounding::ZeroFiveUp => true,
            Rounding::Ceiling => negative,
            Rounding::Floor => !negative,
            _ => false,
        };
        if stays_finite { self.largest(negative) } else { Ok(Decimal::infinity(negative)) }
    }

    /// The finite number farthest from zero.
    pub(crate) fn largest(&mut self, negative: bool) -> Result<Decimal> {
        let (digits, exponent) = (self.context.precision, self.context.etop());
        Ok(Decimal { negative, kind: Kind::Finite, exponent, digits, coefficient: self.nines(digits)? })
    }

    /// Drops trailing zeros, raising the exponent no further than `highest`.
    pub(crate) fn strip_zeros(&mut self, mut x: Decimal, highest: i64) -> Result<Decimal> {
        let at_most = (x.coefficient.trailing_zeros().unwrap_or(0) as i64).min(highest - x.exponent);
        for places in (0..at_most.checked_ilog2().map_or(0, |top| top + 1)).rev().map(|bit| 1i64 << bit) {
            if x.exponent + places <= highest {
                let (kept, dropped) = self.split(&x, places)?;
                if dropped.is_zero() {
                    x = Decimal { coefficient: kept, digits: x.digits - places, exponent: x.exponent + places, ..x };
                }
            }
        }
        Ok(x)
    }

    pub(crate) fn reduced(&mut self, x: &Decimal) -> Result<Decimal> {
        self.strip_zeros(x.clone(), x.adjusted())
    }

    pub(crate) fn is_integer(&mut self, x: &Decimal) -> Result<bool> {
        Ok(x.is_finite() && (x.exponent >= 0 || self.split(x, -x.exponent)?.1.is_zero()))
    }

    pub fn normalize(&mut self, x: &Decimal) -> Result<Decimal> {
        if x.is_nan() {
            return self.propagate_nan(&[x]);
        }
        let x = self.round(x.clone())?;
        if x.is_zero() {
            return Ok(Decimal::zero(x.negative, 0));
        }
        self.strip_zeros(x, if self.context.clamp { self.context.etop() } else { self.context.emax })
    }

    pub fn quantize(&mut self, x: &Decimal, like: &Decimal) -> Result<Decimal> {
        if x.is_nan() || like.is_nan() {
            return self.propagate_nan(&[x, like]);
        }
        if x.is_infinite() || like.is_infinite() {
            return if x.kind == like.kind { Ok(x.clone()) } else { self.invalid() };
        }
        let (context, exponent, before) = (self.context, like.exponent, self.signals);
        let too_long = !x.is_zero() && x.adjusted() - exponent >= context.precision;
        if too_long || !(context.etiny()..=context.emax).contains(&exponent) {
            return self.invalid();
        }
        let result = self.rescale(x, exponent)?;
        if result.digits > context.precision || result.adjusted() > context.emax {
            self.signals = before;
            return self.invalid();
        }
        self.round(result)
    }

    pub fn to_integral_exact(&mut self, x: &Decimal) -> Result<Decimal> {
        if x.is_nan() { self.propagate_nan(&[x]) } else { self.rescale_if_finite(x, x.exponent.max(0)) }
    }

    fn rescale_if_finite(&mut self, x: &Decimal, exponent: i64) -> Result<Decimal> {
        if x.is_finite() { self.rescale(x, exponent) } else { Ok(x.clone()) }
    }

    pub fn to_integral_value(&mut self, x: &Decimal) -> Result<Decimal> {
        let result = self.to_integral_exact(x)?;
        self.signals = self.signals.without(LOSSY);
        Ok(result)
    }

    /// `round(x, places)`.
    pub fn round_to_places(&mut self, x: &Decimal, places: i64) -> Result<Decimal> {
        self.quantize(x, &Decimal::unit(false, places.saturating_neg().clamp(i64::MIN / 2, i64::MAX / 2)))
    }
}

use crate::{Calculator, Context, MAX_EMAX, MIN_ETINY, Rounding};
use dashu_int::Word;
use dashu_int::ops::UnsignedAbs;
use montane_num::{Budget, IBig, Result, Sign, UBig, Unlimited, float, hash, int};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    Finite,
    Infinite,
    SignallingNan,
    QuietNan,
}

/// `±coefficient * 10**exponent`, an infinity, or a NaN whose payload is the coefficient.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Decimal {
    pub(crate) negative: bool,
    pub(crate) kind: Kind,
    /// Zero unless finite.
    pub(crate) exponent: i64,
    /// How many digits the coefficient has; zero has one.
    pub(crate) digits: i64,
    pub(crate) coefficient: UBig,
}

/// The sign, the kind, the little-endian coefficient and the exponent.
type Stored = (bool, Kind, Box<[u8]>, i64);

impl From<Decimal> for Stored {
    fn from(x: Decimal) -> Self {
        (x.negative, x.kind, x.coefficient.to_le_bytes(), x.exponent)
    }
}

impl TryFrom<Stored> for Decimal {
    type Error = &'static str;

    fn try_from((negative, kind, coefficient, exponent): Stored) -> std::result::Result<Self, Self::Error> {
        let number = Self::finite(negative, UBig::from_le_bytes(&coefficient), exponent, &mut Unlimited).ok();
        let valid = |number: &Self| match kind {
            Kind::Finite => (MIN_ETINY..=MAX_EMAX).contains(&exponent),
            Kind::Infinite => exponent == 0 && number.coefficient.is_zero(),
            Kind::SignallingNan | Kind::QuietNan => exponent == 0,
        };
        number.filter(valid).map(|number| Self { kind, ..number }).ok_or("no decimal has these parts")
    }
}

#[inline(always)]
pub(crate) fn count_small_digits(n: u128) -> i64 {
    let at_least = ((((n | 1).ilog2() + 1) * 1233) >> 12) as usize;
    at_least as i64 + i64::from(n | 1 >= int::POWERS_OF_TEN[at_least])
}

#[inline]
fn count_digits(n: &UBig, budget: &mut dyn Budget) -> Result<i64> {
    if let Ok(small) = u128::try_from(n) {
        return Ok(count_small_digits(small));
    }
    let estimate = int::log2(n) * std::f64::consts::LOG10_2;
    let nearest = estimate.round();
    if (estimate - nearest).abs() > estimate * 1e-14 {
        return Ok(estimate as i64 + 1);
    }
    Ok(nearest as i64 + i64::from(*n >= int::pow10(nearest as u64, budget)?))
}

impl Decimal {
    pub const ZERO: Self = Self::zero(false, 0);
    pub const ONE: Self = Self::unit(false, 0);
    pub const NAN: Self = Self::blank(false, Kind::QuietNan, 0);

    const fn blank(negative: bool, kind: Kind, exponent: i64) -> Self {
        Self { negative, kind, exponent, digits: 1, coefficient: UBig::ZERO }
    }

    pub(crate) const fn zero(negative: bool, exponent: i64) -> Self {
        Self::blank(negative, Kind::Finite, exponent)
    }

    /// `±10**exponent`.
    pub(crate) const fn unit(negative: bool, exponent: i64) -> Self {
        Self { negative, kind: Kind::Finite, exponent, digits: 1, coefficient: UBig::ONE }
    }

    pub const fn infinity(negative: bool) -> Self {
        Self::blank(negative, Kind::Infinite, 0)
    }

    #[inline]
    pub(crate) fn finite(negative: bool, coefficient: UBig, exponent: i64, budget: &mut dyn Budget) -> Result<Self> {
        Ok(Self { negative, kind: Kind::Finite, exponent, digits: count_digits(&coefficient, budget)?, coefficient })
    }

    /// The coefficient, if it fits 128 bits, as all do at the default precision. Their arithmetic needs neither the
    /// library nor the budget.
    #[inline(always)]
    pub(crate) fn small(&self) -> Option<u128> {
        let words = self.coefficient.as_words();
        let join = |number: u128, &word: &Word| number << Word::BITS | u128::from(word);
        (size_of_val(words) <= size_of::<u128>()).then(|| words.iter().rfold(0, join))
    }

    #[inline(always)]
    pub(crate) fn from_small(negative: bool, coefficient: u128, exponent: i64) -> Self {
        let digits = count_small_digits(coefficient);
        Self { negative, kind: Kind::Finite, exponent, digits, coefficient: coefficient.into() }
    }

    #[inline]
    pub fn from_i64(n: i64) -> Self {
        Self::from_small(n < 0, n.unsigned_abs().into(), 0)
    }

    pub fn from_int(n: &IBig, budget: &mut dyn Budget) -> Result<Self> {
        int::charge_linear(int::bit_length(n), budget)?;
        Self::finite(int::is_negative(n), n.unsigned_abs(), 0, budget)
    }

    /// The exact value of a float.
    pub fn from_f64(x: f64, budget: &mut dyn Budget) -> Result<Self> {
        if !x.is_finite() {
            return Ok(if x.is_nan() { Self::NAN } else { Self::infinity(x < 0.0) });
        }
        let (mantissa, exponent) = float::decompose(x);
        let factor = UBig::from(if exponent < 0 { 5u8 } else { 2 }).pow(exponent.unsigned_abs() as usize);
        Self::finite(x.is_sign_negative(), factor * mantissa, exponent.min(0).into(), budget)
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        self.kind
    }

    #[inline]
    pub fn is_negative(&self) -> bool {
        self.negative
    }

    pub fn exponent(&self) -> i64 {
        self.exponent
    }

    #[inline]
    pub fn digit_count(&self) -> i64 {
        self.digits
    }

    #[inline]
    pub fn is_finite(&self) -> bool {
        self.kind == Kind::Finite
    }

    #[inline]
    pub fn is_infinite(&self) -> bool {
        self.kind == Kind::Infinite
    }

    #[inline]
    pub fn is_nan(&self) -> bool {
        self.kind >= Kind::SignallingNan
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.is_finite() && self.coefficient.is_zero()
    }

    pub fn is_normal(&self, context: &Context) -> bool {
        self.is_finite() && !self.is_zero() && self.adjusted() >= context.emin
    }

    pub fn is_subnormal(&self, context: &Context) -> bool {
        self.is_finite() && !self.is_zero() && self.adjusted() < context.emin
    }

    /// The exponent of the leading digit; zero unless finite.
    #[inline]
    pub fn adjusted(&self) -> i64 {
        if self.is_finite() { self.exponent + self.digits - 1 } else { 0 }
    }

    pub fn copy_with_sign(&self, negative: bool, budget: &mut dyn Budget) -> Result<Self> {
        int::charge_linear(self.digits as u64 * 4, budget).map(|()| self.clone().with_sign(negative))
    }

    pub(crate) fn with_sign(self, negative: bool) -> Self {
        Self { negative, ..self }
    }

    pub(crate) fn sign(&self) -> Sign {
        self.negative.into()
    }

    pub fn same_quantum(&self, other: &Self) -> bool {
        (self.is_nan() && other.is_nan()) || (self.kind == other.kind && self.exponent == other.exponent)
    }

    pub fn number_class(&self, context: &Context) -> &'static str {
        let (positive, negative) = match self.kind {
            Kind::SignallingNan => ("sNaN", "sNaN"),
            Kind::QuietNan => ("NaN", "NaN"),
            Kind::Infinite => ("+Infinity", "-Infinity"),
            Kind::Finite if self.is_zero() => ("+Zero", "-Zero"),
            Kind::Finite if self.is_subnormal(context) => ("+Subnormal", "-Subnormal"),
            Kind::Finite => ("+Normal", "-Normal"),
        };
        if self.negative { negative } else { positive }
    }

    /// Python's hash, or `None` for a NaN.
    pub fn hash(&self) -> Option<i64> {
        match self.kind {
            Kind::Finite => Some(hash::of_decimal(self.negative, &self.coefficient, self.exponent)),
            Kind::Infinite => Some(hash::signed(hash::INFINITY as u64, self.negative)),
            Kind::SignallingNan | Kind::QuietNan => None,
        }
    }

    /// A finite number rounded to an integer.
    pub fn to_int(&self, rounding: Rounding, budget: &mut dyn Budget) -> Result<IBig> {
        let whole = Calculator::new(Context { rounding, ..Context::WIDEST }, budget).rescale(self, 0)?;
        Ok(IBig::from_parts(self.sign(), whole.coefficient))
    }

    /// A finite number as a fraction in lowest terms.
    pub fn as_integer_ratio(&self, budget: &mut dyn Budget) -> Result<(IBig, IBig)> {
        if self.exponent >= 0 || self.is_zero() {
            return Ok((self.to_int(Rounding::Down, budget)?, IBig::ONE));
        }
        let unit = int::pow10(self.exponent.unsigned_abs(), budget)?;
        let common = int::gcd(&self.coefficient, &unit, budget)?;
        let top = int::div_rem_unsigned(&self.coefficient, &common, budget)?.0;
        Ok((IBig::from_parts(self.sign(), top), int::div_rem_unsigned(&unit, &common, budget)?.0.into()))
    }

    /// The nearest float.
    pub fn to_f64(&self, budget: &mut dyn Budget) -> Result<f64> {
        let size = match (self.kind, self.small()) {
            (Kind::Infinite, _) => f64::INFINITY,
            (Kind::SignallingNan | Kind::QuietNan, _) => f64::NAN,
            // Both sides of this division are exact.
            (_, Some(small)) if small < 1 << 53 && (-22..=0).contains(&self.exponent) => {
                small as f64 / int::POWERS_OF_TEN[-self.exponent as usize] as f64
            }
            _ => format!("{}e{}", self.coefficient_text(budget)?, self.exponent).parse().unwrap_or(f64::NAN),
        };
        Ok(if self.negative { -size } else { size })
    }
}

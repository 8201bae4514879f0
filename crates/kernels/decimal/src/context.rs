use crate::{Decimal, Kind};
use montane_num::{Budget, Result};
use serde::{Deserialize, Serialize};
use std::ops::{BitAnd, BitOr, BitOrAssign};

pub const MAX_PREC: i64 = 999_999_999_999_999_999;
pub const MAX_EMAX: i64 = MAX_PREC;
pub const MIN_EMIN: i64 = -MAX_PREC;
/// No exponent is below this or above [`MAX_EMAX`], so sums of a few exponents and precisions cannot overflow.
pub const MIN_ETINY: i64 = MIN_EMIN - (MAX_PREC - 1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rounding {
    Up,
    Down,
    Ceiling,
    Floor,
    HalfUp,
    HalfDown,
    HalfEven,
    ZeroFiveUp,
}

impl Rounding {
    pub const ALL: [Self; 8] = [
        Self::Up,
        Self::Down,
        Self::Ceiling,
        Self::Floor,
        Self::HalfUp,
        Self::HalfDown,
        Self::HalfEven,
        Self::ZeroFiveUp,
    ];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Up => "ROUND_UP",
            Self::Down => "ROUND_DOWN",
            Self::Ceiling => "ROUND_CEILING",
            Self::Floor => "ROUND_FLOOR",
            Self::HalfUp => "ROUND_HALF_UP",
            Self::HalfDown => "ROUND_HALF_DOWN",
            Self::HalfEven => "ROUND_HALF_EVEN",
            Self::ZeroFiveUp => "ROUND_05UP",
        }
    }
}

/// A set of exceptional conditions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signals(pub u16);

impl Signals {
    pub const NONE: Self = Self(0);
    pub const CLAMPED: Self = Self(1);
    pub const CONVERSION_SYNTAX: Self = Self(1 << 1);
    pub const DIVISION_BY_ZERO: Self = Self(1 << 2);
    pub const DIVISION_IMPOSSIBLE: Self = Self(1 << 3);
    pub const DIVISION_UNDEFINED: Self = Self(1 << 4);
    pub const INEXACT: Self = Self(1 << 5);
    pub const INVALID_OPERATION: Self = Self(1 << 6);
    pub const FLOAT_OPERATION: Self = Self(1 << 7);
    pub const OVERFLOW: Self = Self(1 << 8);
    pub const ROUNDED: Self = Self(1 << 9);
    pub const SUBNORMAL: Self = Self(1 << 10);
    pub const UNDERFLOW: Self = Self(1 << 11);
    /// The conditions that are all trapped and flagged as `InvalidOperation`.
    pub const ANY_INVALID: Self = Self(
        Self::INVALID_OPERATION.0
            | Self::CONVERSION_SYNTAX.0
            | Self::DIVISION_IMPOSSIBLE.0
            | Self::DIVISION_UNDEFINED.0,
    );

    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Signals {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Signals {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOrAssign for Signals {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// The parameters that decide an operation's result. Operations assume that [`Context::is_valid`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Context {
    pub precision: i64,
    pub emin: i64,
    pub emax: i64,
    pub rounding: Rounding,
    pub clamp: bool,
}

impl Context {
    pub const DEFAULT: Self = Self { precision: 28, emin: -999_999, emax: 999_999, ..Self::WIDEST };
    /// Rounds nothing that can be represented at all.
    pub const WIDEST: Self =
        Self { precision: MAX_PREC, emin: MIN_EMIN, emax: MAX_EMAX, rounding: Rounding::HalfEven, clamp: false };

    pub fn is_valid(&self) -> bool {
        (1..=MAX_PREC).contains(&self.precision)
            && (MIN_EMIN..=0).contains(&self.emin)
            && (0..=MAX_EMAX).contains(&self.emax)
    }

    /// The smallest exponent of a subnormal number.
    pub fn etiny(&self) -> i64 {
        self.emin - self.precision + 1
    }

    /// The largest exponent of a number with a full coefficient.
    pub fn etop(&self) -> i64 {
        self.emax - self.precision + 1
    }
}

/// Runs operations in one context and collects what they signal. Trapping is the caller's business.
pub struct Calculator<'a> {
    pub context: Context,
    pub signals: Signals,
    pub budget: &'a mut dyn Budget,
}

impl<'a> Calculator<'a> {
    pub fn new(context: Context, budget: &'a mut dyn Budget) -> Self {
        Self { context, signals: Signals::NONE, budget }
    }

    /// A calculator for intermediate results, with signals of its own.
    pub(crate) fn scratch(&mut self, context: Context) -> Calculator<'_> {
        Calculator::new(context, self.budget)
    }

    /// Signals a condition whose result is NaN.
    pub(crate) fn fail(&mut self, condition: Signals) -> Result<Decimal> {
        self.signals |= condition;
        Ok(Decimal::NAN)
    }

    pub(crate) fn invalid(&mut self) -> Result<Decimal> {
        self.fail(Signals::INVALID_OPERATION)
    }

    /// The result when some operand is a NaN: the first signalling one made quiet, or else the first quiet one.
    pub(crate) fn propagate_nan(&mut self, operands: &[&Decimal]) -> Result<Decimal> {
        let first = |kind| operands.iter().find(|operand| operand.kind == kind);
        let signalling = first(Kind::SignallingNan);
        if signalling.is_some() {
            self.signals |= Signals::INVALID_OPERATION;
        }
        let source = signalling.or(first(Kind::QuietNan)).map_or(Decimal::NAN, |&nan| nan.clone());
        self.round(Decimal { kind: Kind::QuietNan, ..source })
    }
}

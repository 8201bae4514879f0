//! Floating-point faults, and how they follow from what went into an operation and what came out.

use std::ops::{BitOr, BitOrAssign};

/// A set of faults. The first four have the values of numpy's `FPE_` constants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Faults(pub u8);

impl Faults {
    pub const NONE: Self = Self(0);
    pub const DIVIDE: Self = Self(1);
    pub const OVERFLOW: Self = Self(2);
    pub const UNDERFLOW: Self = Self(4);
    pub const INVALID: Self = Self(8);
    /// An integer was raised to a negative power, which is always an error.
    pub const NEGATIVE_POWER: Self = Self(16);
    /// A datetime or a timedelta left its range, which is always an error.
    pub const TIME_OVERFLOW: Self = Self(32);

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// These faults if `condition` holds, and otherwise none.
    #[inline(always)]
    pub fn when(self, condition: bool) -> Self {
        Self(self.0 * u8::from(condition))
    }
}

impl BitOr for Faults {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Faults {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// Which special values there are among some numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Census {
    pub nan: bool,
    pub infinite: bool,
    pub zero: bool,
    pub subnormal: bool,
}

impl BitOr for Census {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self {
            nan: self.nan | other.nan,
            infinite: self.infinite | other.infinite,
            zero: self.zero | other.zero,
            subnormal: self.subnormal | other.subnormal,
        }
    }
}

/// How an operation comes by special results. Under all but `Quiet`, a new NaN is invalid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// It raises nothing.
    Quiet,
    /// A new infinity is an overflow.
    Sum,
    /// As `Sum`, and a new tiny result is an underflow.
    Product,
    /// As `Product`, but an infinity that comes of a zero is a division by it.
    Quotient,
    /// As `Quotient`, without underflow.
    WholeQuotient,
    /// A new infinity is a division by zero.
    Pole,
}

impl Rule {
    pub fn judge(self, operands: Census, result: Census) -> Faults {
        if self == Self::Quiet || operands.nan {
            return Faults::NONE;
        }
        let is_division = match self {
            Self::Quotient | Self::WholeQuotient => operands.zero,
            rule => rule == Self::Pole,
        };
        let infinity = if is_division { Faults::DIVIDE } else { Faults::OVERFLOW };
        let has_shrunk = result.zero || result.subnormal && !operands.subnormal;
        let can_underflow = matches!(self, Self::Product | Self::Quotient) && !operands.zero && !operands.infinite;
        Faults::INVALID.when(result.nan)
            | infinity.when(result.infinite && !operands.infinite)
            | Faults::UNDERFLOW.when(can_underflow && has_shrunk)
    }
}

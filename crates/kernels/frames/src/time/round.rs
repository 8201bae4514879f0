//! Rounding counts to a multiple of a unit.

use super::NAT;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Down,
    Up,
    HalfEven,
    HalfUp,
    HalfDown,
}

impl Rounding {
    /// From the numbers of pandas's `RoundTo`.
    pub fn from_code(code: i64) -> Option<Self> {
        [Self::Down, Self::Up, Self::HalfEven, Self::HalfUp, Self::HalfDown].get(usize::try_from(code).ok()?).copied()
    }

    /// `unit` is positive. `None` on overflow.
    #[inline]
    pub fn apply(self, count: i64, unit: i64) -> Option<i64> {
        let below = count.rem_euclid(unit);
        let above = unit - below;
        let goes_up = match self {
            Self::Down => false,
            Self::Up => below > 0,
            Self::HalfEven => below > above || (below == above && count.div_euclid(unit) & 1 == 1),
            Self::HalfUp => below >= above,
            Self::HalfDown => below > above,
        };
        if goes_up { count.checked_add(above) } else { count.checked_sub(below) }.filter(|count| *count != NAT)
    }
}

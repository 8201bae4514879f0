//! Counts of one unit as counts of another, rounded down.

use super::unit::gcd;
use super::{Base, Error, Moment, NAT, Result, Unit};

#[derive(Clone, Copy, Debug)]
pub enum Rescale {
    Ratio {
        times: i64,
        over: i64,
    },
    /// Dates to or from months and years go through the calendar.
    Calendar {
        from: Unit,
        to: Unit,
    },
}

/// How many of `shorter` make one of `longer`, as a fraction. A year is the mean of the calendar's 400.
fn ratio(longer: Base, shorter: Base) -> Option<(u128, u128)> {
    let per_era = match longer {
        _ if longer == shorter => return Some((1, 1)),
        Base::Year if shorter == Base::Month => return Some((12, 1)),
        Base::Year => 400,
        Base::Month => 400 * 12,
        _ => return Some((longer.ratio(shorter)?.into(), 1)),
    };
    Some(match shorter {
        Base::Week => (146_097, per_era * 7),
        _ => (146_097 * u128::from(Base::Day.ratio(shorter)?), per_era),
    })
}

impl Rescale {
    /// `is_span` is for timedeltas.
    pub fn new(from: Unit, to: Unit, is_span: bool) -> Result<Self> {
        if from.is_generic() || from == to {
            return Ok(Self::Ratio { times: 1, over: 1 });
        }
        if to.is_generic() {
            let message = "Cannot convert from specific units to generic units in NumPy datetimes or timedeltas";
            return Err(Error::Value(message.into()));
        }
        let (longer, shorter) = (from.base.min(to.base), from.base.max(to.base));
        let overflow = || {
            Error::Overflow(format!(
                "Integer overflow while computing the conversion factor between NumPy datetime units {} and {}",
                longer.symbol(),
                shorter.symbol()
            ))
        };
        let (times, over) = ratio(longer, shorter).ok_or_else(overflow)?;
        if !is_span && longer.is_calendar() {
            return Ok(Self::Calendar { from, to });
        }
        let (times, over) = if from.base == longer { (times, over) } else { (over, times) };
        let (times, over) = (times * from.count() as u128, over * to.count() as u128);
        let lowest = |part: u128| i64::try_from(part / gcd(times, over)).map_err(|_| overflow());
        Ok(Self::Ratio { times: lowest(times)?, over: lowest(over)? })
    }

    /// `None` if it overflows.
    #[inline]
    pub fn one(self, count: i64) -> Option<i64> {
        match self {
            _ if count == NAT => Some(NAT),
            Self::Ratio { times, over } => {
                let product = count.checked_mul(times).filter(|product| *product != NAT)?;
                Some(if product < 0 { product.checked_sub(over - 1)? } else { product } / over)
            }
            Self::Calendar { from, to } => Some(Moment::new(count, from).count(to)),
        }
    }

    /// Converts counts that need not be aligned, and says whether none overflowed.
    #[must_use]
    pub fn all(self, counts: &[[u8; 8]], out: &mut [[u8; 8]]) -> bool {
        match self {
            Self::Ratio { times, over: 1 } => {
                let limit = (i64::MAX / times) as u64;
                map(counts, out, |count| (count.wrapping_mul(times), count.unsigned_abs() <= limit))
            }
            // Division by a constant compiles to a multiplication.
            Self::Ratio { times: 1, over: 1000 } => map(counts, out, divide::<1000>),
            Self::Ratio { times: 1, over: 1_000_000 } => map(counts, out, divide::<1_000_000>),
            Self::Ratio { times: 1, over: 1_000_000_000 } => map(counts, out, divide::<1_000_000_000>),
            Self::Ratio { times: 1, over: 86_400 } => map(counts, out, divide::<86_400>),
            Self::Ratio { times: 1, over: 86_400_000_000 } => map(counts, out, divide::<86_400_000_000>),
            Self::Ratio { times: 1, over: 86_400_000_000_000 } => map(counts, out, divide::<86_400_000_000_000>),
            _ => map(counts, out, |count| self.one(count).map_or((0, false), |count| (count, true))),
        }
    }
}

/// `convert` gives a result, and whether it fits. NaT stays as it is.
#[inline(always)]
fn map(counts: &[[u8; 8]], out: &mut [[u8; 8]], convert: impl Fn(i64) -> (i64, bool)) -> bool {
    let mut all_fit = true;
    for (count, out) in counts.iter().map(|bytes| i64::from_ne_bytes(*bytes)).zip(out) {
        let (result, fits) = if count == NAT { (NAT, true) } else { convert(count) };
        all_fit &= fits;
        *out = result.to_ne_bytes();
    }
    all_fit
}

#[inline(always)]
fn divide<const OVER: i64>(count: i64) -> (i64, bool) {
    (count.div_euclid(OVER), count >= NAT + (OVER - 1))
}

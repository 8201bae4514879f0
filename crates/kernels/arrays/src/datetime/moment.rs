//! A count of units as a date and a time of day, and back.
//!
//! As in numpy, a moment that its unit cannot reach wraps around.

use super::{Base, Unit};
use montane_time::civil::{self, DAY_SECONDS, EPOCH_ORDINAL};

/// The calendar repeats every 400 years. Working within one such era keeps the far ends from overflowing.
const ERA_DAYS: i64 = 146_097;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    pub year: i64,
    pub month: u8,
    pub day: u8,
    pub hour: u8,
    pub minute: u8,
    pub second: u8,
    pub attosecond: u64,
}

/// How many of a base make a second, and how many attoseconds make one of it.
#[inline]
fn fraction(base: Base) -> (i64, u64) {
    const POWERS: [u64; 7] = [1, 1000, 1000u64.pow(2), 1000u64.pow(3), 1000u64.pow(4), 1000u64.pow(5), 1000u64.pow(6)];
    let thousands = base.decimals() as usize / 3;
    (POWERS[thousands] as i64, POWERS[6 - thousands])
}

impl Moment {
    pub const EPOCH: Self = Self::date(1970, 1, 1);

    pub const fn date(year: i64, month: u8, day: u8) -> Self {
        Self { year, month, day, hour: 0, minute: 0, second: 0, attosecond: 0 }
    }

    #[inline]
    pub fn from_days(days: i64) -> Self {
        let (year, month, day) = civil::year_month_day(days.rem_euclid(ERA_DAYS) + EPOCH_ORDINAL);
        Self::date(year + days.div_euclid(ERA_DAYS) * 400, month as u8, day as u8)
    }

    /// From a count of which `per_day` make a day.
    #[inline]
    fn from_clock(count: i64, per_day: i64) -> Self {
        let seconds = count.rem_euclid(per_day) * (DAY_SECONDS / per_day);
        let (hour, minute, second) = ((seconds / 3600) as u8, (seconds / 60 % 60) as u8, (seconds % 60) as u8);
        Self { hour, minute, second, ..Self::from_days(count.div_euclid(per_day)) }
    }

    /// `count` is not NaT. A generic unit is read as seconds.
    #[inline]
    pub fn new(count: i64, unit: Unit) -> Self {
        let count = count.wrapping_mul(unit.count());
        match unit.base {
            Base::Year => Self::date(count.wrapping_add(1970), 1, 1),
            Base::Month => Self::date(count.div_euclid(12) + 1970, count.rem_euclid(12) as u8 + 1, 1),
            Base::Week => Self::from_days(count.wrapping_mul(7)),
            Base::Day => Self::from_days(count),
            Base::Hour => Self::from_clock(count, 24),
            Base::Minute => Self::from_clock(count, 24 * 60),
            base => {
                let (per_second, length) = fraction(base);
                let attosecond = count.rem_euclid(per_second) as u64 * length;
                Self { attosecond, ..Self::from_clock(count.div_euclid(per_second), DAY_SECONDS) }
            }
        }
    }

    /// Since 1970.
    #[inline]
    pub fn days(self) -> i64 {
        let within_era = civil::ordinal(self.year.rem_euclid(400), self.month.into(), self.day.into());
        self.year.div_euclid(400).wrapping_mul(ERA_DAYS).wrapping_add(within_era - EPOCH_ORDINAL)
    }

    /// The count of whole units since 1970, rounded down.
    #[inline]
    pub fn count(self, unit: Unit) -> i64 {
        let step = |count: i64, ratio: i64, rest: i64| count.wrapping_mul(ratio).wrapping_add(rest);
        let hours = || step(self.days(), 24, self.hour.into());
        let minutes = || step(hours(), 60, self.minute.into());
        let count = match unit.base {
            Base::Year => self.year.wrapping_sub(1970),
            Base::Month => step(self.year.wrapping_sub(1970), 12, i64::from(self.month) - 1),
            Base::Week => self.days().div_euclid(7),
            Base::Day => self.days(),
            Base::Hour => hours(),
            Base::Minute => minutes(),
            base => {
                let (per_second, length) = fraction(base);
                step(step(minutes(), 60, self.second.into()), per_second, (self.attosecond / length) as i64)
            }
        };
        if unit.count() == 1 { count } else { count.div_euclid(unit.count()) }
    }

    pub fn plus_minutes(self, minutes: i64) -> Self {
        let minutes = i64::from(self.hour) * 60 + i64::from(self.minute) + minutes;
        let date = Self::from_days(self.days().wrapping_add(minutes.div_euclid(24 * 60)));
        let minutes = minutes.rem_euclid(24 * 60);
        let (hour, minute) = ((minutes / 60) as u8, (minutes % 60) as u8);
        Self { hour, minute, second: self.second, attosecond: self.attosecond, ..date }
    }

    pub fn has_valid_date(self) -> bool {
        let same_leap_year = self.year.rem_euclid(400) + 400;
        (1..=12).contains(&self.month)
            && ((1..=28).contains(&self.day)
                || civil::Date::new(same_leap_year, self.month.into(), self.day.into()).is_ok())
    }

    /// The longest base that shows all of this moment.
    pub fn precision(self) -> Base {
        match self {
            Self { attosecond: 1.., .. } => {
                let mut fractions = Base::all().filter(|base| base.decimals() > 0);
                fractions.find(|base| self.attosecond.is_multiple_of(fraction(*base).1)).unwrap_or(Base::Atto)
            }
            Self { second: 1.., .. } => Base::Second,
            Self { minute: 1.., .. } => Base::Minute,
            Self { hour: 1.., .. } => Base::Hour,
            Self { day: 2.., .. } => Base::Day,
            Self { month: 2.., .. } => Base::Month,
            _ => Base::Year,
        }
    }
}

//! Columns of moments and durations, as pandas keeps them: counts of a unit since 1970.

pub mod anchors;
pub mod fields;
pub mod format;
pub mod parse;
pub mod pattern;
pub mod period;
pub mod round;
pub mod zone;

use montane_time::civil::{self, EPOCH_ORDINAL};

pub use montane_time::civil::DAY_SECONDS;

/// The count that means "not a time".
pub const NAT: i64 = i64::MIN;
pub const NANOS: i64 = 1_000_000_000;

/// No count of seconds reaches further than this many years, or [`MAX_DAYS`] days. Within them, no calendar sum overflows.
pub const MAX_YEARS: i64 = 300_000_000_000;
pub const MAX_DAYS: i64 = MAX_YEARS * 366;

/// The units that pandas keeps, with numpy's numbers for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reso {
    Second = 7,
    Milli,
    Micro,
    Nano,
}

impl Reso {
    #[inline]
    pub fn from_code(code: i64) -> Option<Self> {
        Some(match code {
            7 => Self::Second,
            8 => Self::Milli,
            9 => Self::Micro,
            10 => Self::Nano,
            _ => return None,
        })
    }

    #[inline]
    pub fn per_second(self) -> i64 {
        match self {
            Self::Second => 1,
            Self::Milli => 1000,
            Self::Micro => 1_000_000,
            Self::Nano => NANOS,
        }
    }

    #[inline]
    pub fn per_day(self) -> i64 {
        self.per_second() * DAY_SECONDS
    }

    /// Each arm divides by a constant, which is several times quicker.
    #[inline(always)]
    pub fn split(self, count: i64) -> Instant {
        let by = |per: i64| Instant {
            seconds: count.div_euclid(per),
            nanos: (count.rem_euclid(per) * (NANOS / per)) as u32,
        };
        match self {
            Self::Second => by(1),
            Self::Milli => by(1000),
            Self::Micro => by(1_000_000),
            Self::Nano => by(NANOS),
        }
    }

    /// The count of whole units, unless it overflows or would read as [`NAT`].
    #[inline]
    pub fn join(self, instant: Instant) -> Option<i64> {
        let part = match self {
            Self::Second => 0,
            Self::Milli => instant.nanos / 1_000_000,
            Self::Micro => instant.nanos / 1000,
            Self::Nano => instant.nanos,
        };
        let count = i128::from(instant.seconds) * i128::from(self.per_second()) + i128::from(part);
        i64::try_from(count).ok().filter(|count| *count != NAT)
    }
}

/// A moment since 1970, or a duration, in no particular unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant {
    pub seconds: i64,
    /// Less than a second.
    pub nanos: u32,
}

impl Instant {
    /// Since 1970.
    #[inline]
    pub fn day(self) -> i64 {
        self.seconds.div_euclid(DAY_SECONDS)
    }

    /// Seconds since midnight.
    #[inline]
    pub fn clock(self) -> i64 {
        self.seconds.rem_euclid(DAY_SECONDS)
    }

    #[inline]
    pub fn plus_seconds(self, seconds: i64) -> Self {
        Self { seconds: self.seconds.saturating_add(seconds), ..self }
    }

    /// The year, month, day, hour, minute and second.
    pub fn parts(self) -> [i64; 6] {
        let ((year, month, day), clock) = (date_of(self.day()), self.clock());
        [year, month, day, clock / 3600, clock / 60 % 60, clock % 60]
    }

    /// The inverse of [`Self::parts`]. A part out of range carries into the next.
    pub fn from_parts([year, month, day, hour, minute, second]: [i64; 6]) -> Option<Self> {
        let months = year.checked_sub(1970)?.checked_mul(12)?.checked_add(month.checked_sub(1)?)?;
        let days = i128::from(first_of_month(months)?) + i128::from(day) - 1;
        let seconds = ((days * 24 + i128::from(hour)) * 60 + i128::from(minute)) * 60 + i128::from(second);
        Some(Self { seconds: seconds.try_into().ok()?, nanos: 0 })
    }
}

/// The year, month and day of a day since 1970, which is within [`MAX_DAYS`].
#[inline]
pub fn date_of(day: i64) -> (i64, i64, i64) {
    civil::year_month_day(day + EPOCH_ORDINAL)
}

/// The inverse of [`date_of`].
#[inline]
pub fn day_of(year: i64, month: i64, day: i64) -> i64 {
    civil::ordinal(year, month, day) - EPOCH_ORDINAL
}

/// The month since 1970 that a day is in, and its day of that month.
#[inline]
pub fn month_of(day: i64) -> (i64, i64) {
    let (year, month, day) = date_of(day);
    ((year - 1970) * 12 + month - 1, day)
}

/// The first day of a month since 1970.
#[inline]
pub fn first_of_month(months: i64) -> Option<i64> {
    (months.unsigned_abs() <= 12 * MAX_YEARS as u64)
        .then(|| day_of(1970 + months.div_euclid(12), months.rem_euclid(12) + 1, 1))
}

#[inline]
pub fn month_length(year: i64, month: i64) -> i64 {
    if month == 2 { 28 + i64::from(civil::is_leap(year)) } else { 30 + ((month ^ (month >> 3)) & 1) }
}

/// Monday is 0.
#[inline]
pub fn weekday(day: i64) -> i64 {
    (day + 3).rem_euclid(7)
}

/// Whether the year, month, day, hour, minute and second are all in range.
#[inline]
pub fn is_valid([year, month, day, hour, minute, second]: [i64; 6]) -> bool {
    (1..=12).contains(&month)
        && (1..=month_length(year, month)).contains(&day)
        && (0..24).contains(&hour)
        && (0..60).contains(&minute)
        && (0..60).contains(&second)
}

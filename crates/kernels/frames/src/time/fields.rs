//! What the calendar and the clock say of a moment.

use montane_time::civil;

use super::{Instant, date_of, day_of, month_length, weekday};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Year,
    Quarter,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    Microsecond,
    Nanosecond,
    Weekday,
    DayOfYear,
    DaysInMonth,
    IsLeapYear,
    IsoYear,
    IsoWeek,
    /// Whole days since 1970, or in a duration.
    Days,
    /// Whole seconds beyond those days.
    Seconds,
}

impl Field {
    /// pandas has short names for the fields of moments, and long ones for those of periods and durations.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "Y" | "year" => Self::Year,
            "q" | "quarter" => Self::Quarter,
            "M" | "month" => Self::Month,
            "D" | "day" => Self::Day,
            "h" | "hour" => Self::Hour,
            "m" | "minute" => Self::Minute,
            "s" | "second" => Self::Second,
            "us" | "microseconds" => Self::Microsecond,
            "ns" | "nanoseconds" => Self::Nanosecond,
            "dow" | "weekday" | "day_of_week" => Self::Weekday,
            "doy" | "day_of_year" => Self::DayOfYear,
            "dim" | "days_in_month" => Self::DaysInMonth,
            "is_leap_year" => Self::IsLeapYear,
            "iso_year" => Self::IsoYear,
            "woy" | "week" => Self::IsoWeek,
            "days" => Self::Days,
            "seconds" => Self::Seconds,
            _ => return None,
        })
    }

    #[inline]
    pub fn of(self, wall: Instant) -> i64 {
        match self {
            Self::Hour => wall.clock() / 3600,
            Self::Minute => wall.clock() / 60 % 60,
            Self::Second => wall.clock() % 60,
            Self::Microsecond => (wall.nanos / 1000).into(),
            Self::Nanosecond => (wall.nanos % 1000).into(),
            Self::Weekday => weekday(wall.day()),
            Self::Days => wall.day(),
            Self::Seconds => wall.clock(),
            _ => self.of_date(wall.day()),
        }
    }

    /// Whether it is the same all day.
    pub fn is_of_date(self) -> bool {
        !matches!(self, Self::Hour | Self::Minute | Self::Second | Self::Microsecond | Self::Nanosecond | Self::Seconds)
    }

    #[inline]
    fn of_date(self, days: i64) -> i64 {
        let (year, month, day) = date_of(days);
        let year_day = || days - day_of(year, 1, 0);
        match self {
            Self::Year => year,
            Self::Quarter => (month + 2) / 3,
            Self::Month => month,
            Self::DayOfYear => year_day(),
            Self::DaysInMonth => month_length(year, month),
            Self::IsLeapYear => civil::is_leap(year).into(),
            Self::IsoYear => civil::iso_week(year, year_day(), weekday(days)).0,
            Self::IsoWeek => civil::iso_week(year, year_day(), weekday(days)).1,
            _ => day,
        }
    }
}

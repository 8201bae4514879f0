//! The proleptic Gregorian calendar, and times of day.

use crate::{Invalid, Result};
use serde::{Deserialize, Serialize};

pub const SECOND: i64 = 1_000_000;
pub const DAY_SECONDS: i64 = 86_400;
/// In microseconds, like [`SECOND`].
pub const DAY: i64 = DAY_SECONDS * SECOND;
/// The ordinal of 1970-01-01. Ordinal 1 is 0001-01-01.
pub const EPOCH_ORDINAL: i64 = 719_163;
pub const MAX_ORDINAL: i64 = 3_652_059;

pub const MONTH_NAMES: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const DAY_NAMES: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

pub fn is_leap(year: i64) -> bool {
    year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
}

pub fn days_in_year(year: i64) -> i64 {
    365 + i64::from(is_leap(year))
}

fn days_in_month(year: i64, month: i64) -> i64 {
    match month {
        2 => 28 + i64::from(is_leap(year)),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// Counts years from March, which puts the leap day last. Days past the month's end run on into the next.
pub fn ordinal(year: i64, month: i64, day: i64) -> i64 {
    let (year, month) = if month <= 2 { (year - 1, month + 9) } else { (year, month - 3) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 + day - 306
}

/// The inverse of [`ordinal`].
pub fn year_month_day(ordinal: i64) -> (i64, i64, i64) {
    let (era, day) = ((ordinal + 305).div_euclid(146_097), (ordinal + 305).rem_euclid(146_097) as u32);
    let year = (day - day / 1460 + day / 36_524 - day / 146_096) / 365;
    let day = day - (365 * year + year / 4 - year / 100);
    let month = (5 * day + 2) / 153;
    let (year, day) = (era * 400 + i64::from(year), i64::from(day - (153 * month + 2) / 5 + 1));
    if month < 10 { (year, i64::from(month) + 3, day) } else { (year + 1, i64::from(month) - 9, day) }
}

/// Monday is 0.
fn weekday(ordinal: i64) -> i64 {
    (ordinal + 6).rem_euclid(7)
}

/// The ISO year and week, which are those of the week's Thursday. `year_day` counts from 1, `weekday` from Monday.
pub fn iso_week(year: i64, year_day: i64, weekday: i64) -> (i64, i64) {
    let thursday = year_day - weekday + 3;
    if thursday < 1 {
        (year - 1, (thursday + days_in_year(year - 1) + 6) / 7)
    } else if thursday > days_in_year(year) {
        (year + 1, 1)
    } else {
        (year, (thursday + 6) / 7)
    }
}

#[inline]
fn check(name: &str, value: i64, low: i64, high: i64) -> Result<()> {
    if (low..=high).contains(&value) {
        Ok(())
    } else {
        Err(Invalid(format!("{name} must be in {low}..{high}, not {value}")))
    }
}

/// A day in the years 1 to 9999.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "u32", try_from = "u32")]
pub struct Date {
    year: u16,
    month: u8,
    day: u8,
}

impl Date {
    pub const MIN: Self = Self { year: 1, month: 1, day: 1 };
    pub const MAX: Self = Self { year: 9999, month: 12, day: 31 };

    pub fn new(year: i64, month: i64, day: i64) -> Result<Self> {
        check("year", year, 1, 9999)?;
        check("month", month, 1, 12)?;
        let last = days_in_month(year, month);
        if !(1..=last).contains(&day) {
            return Err(Invalid(format!("day {day} must be in range 1..{last} for month {month} in year {year}")));
        }
        Ok(Self { year: year as u16, month: month as u8, day: day as u8 })
    }

    pub fn from_ordinal(ordinal: i64) -> Result<Self> {
        let (year, month, day) = year_month_day(ordinal);
        check("year", year, 1, 9999)?;
        Ok(Self { year: year as u16, month: month as u8, day: day as u8 })
    }

    /// From an ISO year, week and weekday, with Monday as 1.
    pub fn from_iso_calendar(year: i64, week: i64, day: i64) -> Result<Self> {
        check("year", year, 1, 9999)?;
        let first_monday = |year| ordinal(year, 1, 4) - weekday(ordinal(year, 1, 4));
        if !(1..=(first_monday(year + 1) - first_monday(year)) / 7).contains(&week) {
            return Err(Invalid(format!("Invalid week: {week}")));
        }
        if !(1..=7).contains(&day) {
            return Err(Invalid(format!("Invalid weekday: {day} (range is [1, 7])")));
        }
        Self::from_ordinal(first_monday(year) + (week - 1) * 7 + day - 1)
    }

    pub fn year(self) -> i64 {
        self.year.into()
    }

    pub fn month(self) -> i64 {
        self.month.into()
    }

    pub fn day(self) -> i64 {
        self.day.into()
    }

    pub fn ordinal(self) -> i64 {
        ordinal(self.year(), self.month(), self.day())
    }

    /// Monday is 0.
    pub fn weekday(self) -> i64 {
        weekday(self.ordinal())
    }

    /// January 1 is 1.
    pub fn year_day(self) -> i64 {
        self.ordinal() - ordinal(self.year(), 1, 0)
    }

    /// `None` outside the years 1 to 9999.
    pub fn plus_days(self, days: i64) -> Option<Self> {
        let day = self.day().checked_add(days)?;
        if (1..=28).contains(&day) {
            return Some(Self { day: day as u8, ..self });
        }
        let ordinal = self.ordinal().checked_add(days).filter(|ordinal| (1..=MAX_ORDINAL).contains(ordinal))?;
        Self::from_ordinal(ordinal).ok()
    }
}

impl From<Date> for u32 {
    fn from(date: Date) -> Self {
        date.ordinal() as Self
    }
}

impl TryFrom<u32> for Date {
    type Error = String;

    fn try_from(ordinal: u32) -> std::result::Result<Self, String> {
        Self::from_ordinal(ordinal.into()).map_err(|invalid| invalid.0)
    }
}

/// A time of day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "i64", from = "i64")]
pub struct Time {
    hour: u8,
    minute: u8,
    second: u8,
    microsecond: u32,
}

impl Time {
    pub const MIN: Self = Self { hour: 0, minute: 0, second: 0, microsecond: 0 };
    pub const MAX: Self = Self { hour: 23, minute: 59, second: 59, microsecond: 999_999 };

    pub fn new(hour: i64, minute: i64, second: i64, microsecond: i64) -> Result<Self> {
        check("hour", hour, 0, 23)?;
        check("minute", minute, 0, 59)?;
        check("second", second, 0, 59)?;
        check("microsecond", microsecond, 0, 999_999)?;
        Ok(Self { hour: hour as u8, minute: minute as u8, second: second as u8, microsecond: microsecond as u32 })
    }

    /// The time this many microseconds after a midnight.
    pub fn from_micros(micros: i64) -> Self {
        let micros = micros.rem_euclid(DAY) as u64;
        let (seconds, microsecond) = ((micros / 1_000_000) as u32, (micros % 1_000_000) as u32);
        Self {
            hour: (seconds / 3600) as u8,
            minute: (seconds / 60 % 60) as u8,
            second: (seconds % 60) as u8,
            microsecond,
        }
    }

    pub fn hour(self) -> i64 {
        self.hour.into()
    }

    pub fn minute(self) -> i64 {
        self.minute.into()
    }

    pub fn second(self) -> i64 {
        self.second.into()
    }

    pub fn microsecond(self) -> i64 {
        self.microsecond.into()
    }

    /// Since midnight.
    pub fn micros(self) -> i64 {
        (self.hour() * 3600 + self.minute() * 60 + self.second()) * SECOND + self.microsecond()
    }
}

impl From<Time> for i64 {
    fn from(time: Time) -> Self {
        time.micros()
    }
}

impl From<i64> for Time {
    fn from(micros: i64) -> Self {
        Self::from_micros(micros)
    }
}

/// The fields of `time.struct_time`. They need not agree with each other, but each fits 32 bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tm {
    pub year: i64,
    pub month: i64,
    pub day: i64,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
    /// Monday is 0.
    pub weekday: i64,
    /// January 1 is 1.
    pub year_day: i64,
    /// Negative if unknown.
    pub is_dst: i64,
}

impl Tm {
    pub fn new(date: Date, time: Time, is_dst: i64) -> Self {
        Self::at(date.ordinal(), (date.year(), date.month(), date.day()), time, is_dst)
    }

    fn at(day_number: i64, (year, month, day): (i64, i64, i64), time: Time, is_dst: i64) -> Self {
        let (weekday, year_day) = (weekday(day_number), day_number - ordinal(year, 1, 0));
        Self {
            year,
            month,
            day,
            hour: time.hour(),
            minute: time.minute(),
            second: time.second(),
            weekday,
            year_day,
            is_dst,
        }
    }

    /// What a clock shows this many seconds after showing 1970-01-01 00:00. `None` if the year does not fit.
    pub fn from_seconds(seconds: i64, is_dst: i64) -> Option<Self> {
        let day_number = seconds.div_euclid(DAY_SECONDS) + EPOCH_ORDINAL;
        let time = Time::from_micros(seconds.rem_euclid(DAY_SECONDS) * SECOND);
        Some(Self::at(day_number, year_month_day(day_number), time, is_dst)).filter(|tm| i32::try_from(tm.year).is_ok())
    }

    /// The inverse of [`Tm::from_seconds`]; a field out of range carries into the next.
    pub fn seconds(&self) -> i64 {
        let (year, month) = (self.year + (self.month - 1).div_euclid(12), (self.month - 1).rem_euclid(12) + 1);
        (ordinal(year, month, self.day) - EPOCH_ORDINAL) * DAY_SECONDS
            + self.hour * 3600
            + self.minute * 60
            + self.second
    }

    pub fn fields(&self) -> [i64; 9] {
        [self.year, self.month, self.day, self.hour, self.minute, self.second, self.weekday, self.year_day, self.is_dst]
    }

    /// Checks the fields for formatting. Zero is accepted for those that count from one.
    pub fn checked(self) -> Result<Self> {
        let ranges = [
            ("month", self.month, 12),
            ("day of month", self.day, 31),
            ("hour", self.hour, 23),
            ("minute", self.minute, 59),
            ("seconds", self.second, 61),
            ("day of week", (self.weekday + 1) % 7, 6),
            ("day of year", self.year_day, 366),
        ];
        if let Some((name, ..)) = ranges.iter().find(|(_, value, highest)| !(0..=*highest).contains(value)) {
            return Err(Invalid(format!("{name} out of range")));
        }
        let (month, day, year_day) = (self.month.max(1), self.day.max(1), self.year_day.max(1));
        Ok(Self { month, day, year_day, weekday: self.weekday.rem_euclid(7), ..self })
    }
}

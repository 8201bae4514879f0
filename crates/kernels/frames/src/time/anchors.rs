//! The days that an offset lands on, such as the ends of quarters, and stepping along them.

use super::{MAX_DAYS, first_of_month, month_length, month_of, weekday};

/// One day of each month.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MonthDay {
    First,
    Last,
    FirstBusiness,
    LastBusiness,
    /// The last, if the month is too short.
    Numbered(u8),
}

impl MonthDay {
    /// That day of a month since 1970.
    #[inline]
    pub fn of(self, months: i64) -> Option<i64> {
        let first = first_of_month(months)?;
        let last = first + month_length(1970 + months.div_euclid(12), months.rem_euclid(12) + 1) - 1;
        Some(match self {
            Self::First => first,
            Self::Last => last,
            Self::FirstBusiness => first + if weekday(first) > 4 { 7 - weekday(first) } else { 0 },
            Self::LastBusiness => last - (weekday(last) - 4).max(0),
            Self::Numbered(day) => last.min(first + i64::from(day) - 1),
        })
    }
}

/// The day so many months later: `on`, or else the same day of the month.
#[inline]
pub fn shift_months(day: i64, months: i64, on: Option<MonthDay>) -> Option<i64> {
    let (month, number) = month_of(day);
    on.unwrap_or(MonthDay::Numbered(number as u8)).of(month.checked_add(months)?)
}

/// A rising sequence of days. Each has an index.
#[derive(Clone, Copy, Debug)]
pub enum Anchors {
    /// Monday to Friday. 1970-01-01 has index 0.
    Business,
    /// Monday is 0.
    Weekly(u8),
    /// In every so many months, of which `month` is one. January is 1.
    Monthly {
        every: std::num::NonZeroU8,
        month: i32,
        day: MonthDay,
    },
    TwiceMonthly(MonthDay, MonthDay),
}

impl Anchors {
    #[inline]
    pub fn day(self, index: i64) -> Option<i64> {
        if index.unsigned_abs() > MAX_DAYS as u64 {
            return None;
        }
        match self {
            Self::Business => Some((index + 3).div_euclid(5) * 7 + (index + 3).rem_euclid(5) - 3),
            Self::Weekly(weekday) => Some(index * 7 + i64::from(weekday) - 3),
            Self::Monthly { every, month, day } => day.of(index * i64::from(every.get()) + i64::from(month) - 1),
            Self::TwiceMonthly(first, second) => if index & 1 == 0 { first } else { second }.of(index >> 1),
        }
    }

    /// The index of the last anchor that is not after `day`, and whether it is that day.
    #[inline]
    pub fn floor(self, day: i64) -> Option<(i64, bool)> {
        let mut index = match self {
            Self::Business => (day + 3).div_euclid(7) * 5 + weekday(day).min(4) - 3,
            Self::Weekly(weekday) => (day + 3 - i64::from(weekday)).div_euclid(7),
            Self::Monthly { every, month, .. } => {
                (month_of(day).0 + 1 - i64::from(month)).div_euclid(every.get().into())
            }
            Self::TwiceMonthly(..) => month_of(day).0 * 2 + 1,
        };
        loop {
            let anchor = self.day(index)?;
            if anchor <= day {
                return Some((index, anchor == day));
            }
            index -= 1;
        }
    }

    /// The anchor that is `steps` on. From between two, zero steps reach the next.
    #[inline]
    pub fn step(self, day: i64, steps: i64) -> Option<i64> {
        let (index, is_on) = self.floor(day)?;
        self.day((index + i64::from(steps <= 0 && !is_on)).checked_add(steps)?)
    }
}

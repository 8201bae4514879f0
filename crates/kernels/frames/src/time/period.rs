//! Periods: spans of the calendar, numbered from the one at the start of 1970.

use super::anchors::Anchors;
use super::{DAY_SECONDS, Instant, MAX_DAYS, NANOS, Reso, first_of_month, month_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frequency {
    /// Years, quarters or months. The fiscal year begins `lead` months before the calendar's.
    Months {
        length: i64,
        lead: i64,
    },
    /// They end so many days after Sunday.
    Weeks(i64),
    Business,
    /// Days, hours or minutes, of so many seconds.
    Seconds(i64),
    Ticks(Reso),
}

impl Frequency {
    /// From pandas's code: a thousand for each family, plus the month or the weekday at the end.
    pub fn from_code(code: i64) -> Option<Self> {
        let end = code % 1000;
        Some(match (code / 1000, end) {
            (1, 0..=12) => Self::Months { length: 12, lead: (12 - end) % 12 },
            (2, 0..=12) => Self::Months { length: 3, lead: (12 - end) % 12 },
            (3, 0) => Self::Months { length: 1, lead: 0 },
            (4, 0..=6) => Self::Weeks(end),
            (5, 0) => Self::Business,
            (6, 0) => Self::Seconds(DAY_SECONDS),
            (7, 0) => Self::Seconds(3600),
            (8, 0) => Self::Seconds(60),
            (family @ 9..=12, 0) => Self::Ticks(Reso::from_code(family - 2)?),
            _ => return None,
        })
    }

    /// The period that holds a moment. A weekend belongs to the Monday after it.
    #[inline]
    pub fn ordinal(self, wall: Instant) -> Option<i64> {
        match self {
            Self::Months { length, lead } => Some((month_of(wall.day()).0 + lead).div_euclid(length)),
            Self::Weeks(end) => Some((wall.day() + 3 - end).div_euclid(7) + 1),
            Self::Business => Anchors::Business.floor(wall.day()).map(|(index, is_on)| index + i64::from(!is_on)),
            Self::Seconds(length) => Some(wall.seconds.div_euclid(length)),
            Self::Ticks(reso) => reso.join(wall),
        }
    }

    #[inline]
    pub fn start(self, ordinal: i64) -> Option<Instant> {
        let day = match self {
            Self::Months { length, lead } => first_of_month(ordinal.checked_mul(length)?.checked_sub(lead)?)?,
            Self::Weeks(_) if ordinal.unsigned_abs() > MAX_DAYS as u64 => return None,
            Self::Weeks(end) => ordinal * 7 + end - 10,
            Self::Business => Anchors::Business.day(ordinal)?,
            Self::Seconds(length) => return Some(Instant { seconds: ordinal.checked_mul(length)?, nanos: 0 }),
            Self::Ticks(reso) => return Some(reso.split(ordinal)),
        };
        Some(Instant { seconds: day.checked_mul(DAY_SECONDS)?, nanos: 0 })
    }

    /// The last nanosecond.
    #[inline]
    pub fn end(self, ordinal: i64) -> Option<Instant> {
        let seconds = match self {
            Self::Ticks(reso) => {
                let start = reso.split(ordinal);
                return Some(Instant { nanos: start.nanos + (NANOS / reso.per_second() - 1) as u32, ..start });
            }
            Self::Business => self.start(ordinal)?.seconds.checked_add(DAY_SECONDS)?,
            _ => self.start(ordinal.checked_add(1)?)?.seconds,
        };
        Some(Instant { seconds: seconds.checked_sub(1)?, nanos: NANOS as u32 - 1 })
    }

    /// The moment whose fields are the period's: its start, but on its last day.
    #[inline]
    pub fn moment(self, ordinal: i64) -> Option<Instant> {
        match self {
            Self::Months { .. } | Self::Weeks(_) => {
                Some(Instant { seconds: self.end(ordinal)?.seconds.checked_sub(DAY_SECONDS - 1)?, nanos: 0 })
            }
            _ => self.start(ordinal),
        }
    }

    /// The year and the quarter of a moment, which are fiscal if this is a frequency of quarters.
    pub fn quarter(self, moment: Instant) -> (i64, i64) {
        let lead = if let Self::Months { length: 3, lead } = self { lead } else { 0 };
        let quarters = (month_of(moment.day()).0 + lead).div_euclid(3);
        (1970 + quarters.div_euclid(4), quarters.rem_euclid(4) + 1)
    }

    /// The period of `target` at the start or the end of one of these.
    #[inline]
    pub fn convert(self, ordinal: i64, target: Self, at_end: bool) -> Option<i64> {
        if self == target {
            return Some(ordinal);
        }
        let wall = if at_end { self.end(ordinal)? } else { self.start(ordinal)? };
        // A long period keeps to its own business days. One within a weekend reaches out to the nearest.
        if target == Self::Business && at_end == matches!(self, Self::Months { .. } | Self::Weeks(_)) {
            return Anchors::Business.floor(wall.day()).map(|(index, _)| index);
        }
        target.ordinal(wall)
    }
}

//! Business days. Dates are days since 1970.
//!
//! Each date has a *rank*: the number of business days before it, from a fixed origin. Counts are differences of ranks.

use super::{Error, Moment, NAT, Result};
use serde::{Deserialize, Serialize};

/// Which days of the week are worked, from Monday.
pub type WeekMask = [bool; 7];

pub const MONDAY_TO_FRIDAY: WeekMask = [true, true, true, true, true, false, false];

/// Reads `1111100`, or names such as `Mon Tue`.
pub fn parse_week_mask(text: &str) -> Result<WeekMask> {
    if let Ok(digits) = <[u8; 7]>::try_from(text.as_bytes())
        && digits.iter().all(|digit| matches!(digit, b'0' | b'1'))
    {
        return Ok(digits.map(|digit| digit == b'1'));
    }
    let mut mask = [false; 7];
    for name in text.split_ascii_whitespace().flat_map(|word| word.as_bytes().chunks(3)) {
        let day = montane_time::civil::DAY_NAMES.iter().position(|full| full.as_bytes()[..3] == *name);
        mask[day.ok_or_else(|| Error::Value(format!("Invalid business day weekmask string \"{text}\"")))?] = true;
    }
    Ok(mask)
}

/// What to do with a date that is no business day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Roll {
    Raise,
    NotATime,
    Following,
    Preceding,
    /// The modified ones go the other way rather than leave the month.
    ModifiedFollowing,
    ModifiedPreceding,
}

impl Roll {
    pub fn parse(name: &str) -> Result<Self> {
        Ok(match name {
            "raise" => Self::Raise,
            "nat" => Self::NotATime,
            "forward" | "following" => Self::Following,
            "backward" | "preceding" => Self::Preceding,
            "modifiedfollowing" => Self::ModifiedFollowing,
            "modifiedpreceding" => Self::ModifiedPreceding,
            _ => return Err(Error::Value(format!("Invalid business day roll parameter \"{name}\""))),
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "(WeekMask, Vec<i64>)", try_from = "(WeekMask, Vec<i64>)")]
pub struct Calendar {
    mask: WeekMask,
    /// How many days are worked before each day of the week, and in all of it.
    before: [u8; 8],
    /// Sorted and distinct, and each on a day that is otherwise worked.
    holidays: Vec<i64>,
}

impl From<Calendar> for (WeekMask, Vec<i64>) {
    fn from(calendar: Calendar) -> Self {
        (calendar.mask, calendar.holidays)
    }
}

impl TryFrom<(WeekMask, Vec<i64>)> for Calendar {
    type Error = &'static str;

    fn try_from((mask, holidays): (WeekMask, Vec<i64>)) -> std::result::Result<Self, Self::Error> {
        Self::new(mask, holidays).ok_or("a calendar has no business days")
    }
}

/// The week and the day within it. 1970 began on a Thursday.
fn week_and_day(date: i64) -> (i64, usize) {
    let date = date.wrapping_add(3);
    (date.div_euclid(7), date.rem_euclid(7) as usize)
}

impl Calendar {
    /// `None` if no day of the week is worked.
    pub fn new(mask: WeekMask, mut holidays: Vec<i64>) -> Option<Self> {
        holidays.retain(|date| *date != NAT && mask[week_and_day(*date).1]);
        holidays.sort_unstable();
        holidays.dedup();
        let before = std::array::from_fn(|day| mask[..day].iter().filter(|worked| **worked).count() as u8);
        mask.contains(&true).then_some(Self { mask, before, holidays })
    }

    pub fn mask(&self) -> WeekMask {
        self.mask
    }

    pub fn holidays(&self) -> &[i64] {
        &self.holidays
    }

    pub fn is_business_day(&self, date: i64) -> bool {
        date != NAT && self.mask[week_and_day(date).1] && self.holidays.binary_search(&date).is_err()
    }

    /// The rank if there were no holidays.
    fn weekly_rank(&self, date: i64) -> i64 {
        let (week, day) = week_and_day(date);
        week.wrapping_mul(self.before[7].into()).wrapping_add(self.before[day].into())
    }

    fn rank(&self, date: i64) -> i64 {
        self.weekly_rank(date).wrapping_sub(self.holidays.partition_point(|holiday| *holiday < date) as i64)
    }

    /// The business day of this rank.
    fn date_at(&self, rank: i64) -> i64 {
        // It comes after exactly those holidays whose own rank is no higher.
        let (mut passed, mut end) = (0, self.holidays.len());
        while passed < end {
            let middle = passed.midpoint(end);
            if self.weekly_rank(self.holidays[middle]).wrapping_sub(middle as i64) <= rank {
                passed = middle + 1;
            } else {
                end = middle;
            }
        }
        let (rank, per_week) = (rank.wrapping_add(passed as i64), i64::from(self.before[7]));
        let day = self.before[1..].partition_point(|worked| i64::from(*worked) <= rank.rem_euclid(per_week));
        rank.div_euclid(per_week).wrapping_mul(7).wrapping_add(day as i64 - 3)
    }

    /// The business days from `begin`, up to but without `end`. It is negative if `end` comes first.
    pub fn count(&self, begin: i64, end: i64) -> Result<i64> {
        if begin == NAT || end == NAT {
            return Err(Error::Value("Cannot compute a business day count with a NaT (not-a-time) date".into()));
        }
        let backwards = i64::from(end < begin);
        Ok(self.rank(end.wrapping_add(backwards)).wrapping_sub(self.rank(begin.wrapping_add(backwards))))
    }

    pub fn offset(&self, date: i64, days: i64, roll: Roll) -> Result<i64> {
        let following = self.rank(date);
        let preceding = following.wrapping_sub(1);
        let leaves_month = |rank| Moment::from_days(self.date_at(rank)).month != Moment::from_days(date).month;
        let rank = match roll {
            _ if self.is_business_day(date) => following,
            Roll::Raise if date == NAT => return Err(Error::Value("NaT input in busday_offset".into())),
            Roll::Raise => return Err(Error::Value("Non-business day date in busday_offset".into())),
            _ if date == NAT => return Ok(NAT),
            Roll::NotATime => return Ok(NAT),
            Roll::ModifiedFollowing if leaves_month(following) => preceding,
            Roll::ModifiedPreceding if leaves_month(preceding) => following,
            Roll::Following | Roll::ModifiedFollowing => following,
            Roll::Preceding | Roll::ModifiedPreceding => preceding,
        };
        Ok(self.date_at(rank.wrapping_add(days)))
    }
}

//! Units of time, such as `[25ms]`: their spelling, and which of them measures which.

use super::{Error, Result};
use serde::{Deserialize, Serialize};
use std::fmt;

/// From the longest to the shortest. `Generic` takes on whatever unit it meets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Base {
    Year,
    Month,
    Week,
    Day,
    Hour,
    Minute,
    Second,
    Milli,
    Micro,
    Nano,
    Pico,
    Femto,
    Atto,
    #[default]
    Generic,
}

/// Each base, its symbol, its name in text, and how many of the next make one.
const BASES: [(Base, &str, &str, u64); 14] = [
    (Base::Year, "Y", "years", 1),
    (Base::Month, "M", "months", 1),
    (Base::Week, "W", "weeks", 7),
    (Base::Day, "D", "days", 24),
    (Base::Hour, "h", "hours", 60),
    (Base::Minute, "m", "minutes", 60),
    (Base::Second, "s", "seconds", 1000),
    (Base::Milli, "ms", "milliseconds", 1000),
    (Base::Micro, "us", "microseconds", 1000),
    (Base::Nano, "ns", "nanoseconds", 1000),
    (Base::Pico, "ps", "picoseconds", 1000),
    (Base::Femto, "fs", "femtoseconds", 1000),
    (Base::Atto, "as", "attoseconds", 1),
    (Base::Generic, "generic", "generic time units", 1),
];

/// numpy calls a ratio between units an overflow from here on.
const RATIO_LIMIT: u64 = 1 << 56;

impl Base {
    pub fn all() -> impl Iterator<Item = Self> {
        BASES.iter().map(|entry| entry.0)
    }

    pub fn from_symbol(symbol: &str) -> Option<Self> {
        let symbol = if symbol == "μs" { "us" } else { symbol };
        BASES.iter().find(|entry| entry.1 == symbol).map(|entry| entry.0)
    }

    pub fn parse(symbol: &str) -> Result<Self> {
        Self::from_symbol(symbol).ok_or_else(|| Error::Type(format!("Invalid datetime unit \"{symbol}\" in metadata")))
    }

    pub fn symbol(self) -> &'static str {
        BASES[self as usize].1
    }

    pub fn plural(self) -> &'static str {
        BASES[self as usize].2
    }

    /// Years and months, which have no fixed length.
    pub fn is_calendar(self) -> bool {
        self <= Self::Month
    }

    /// How many digits it has after the seconds' decimal point.
    pub fn decimals(self) -> u32 {
        if self == Self::Generic { 0 } else { 3 * (self as u32).saturating_sub(Self::Second as u32) }
    }

    /// How many of `shorter` make one of these, unless that is too many. Neither is a calendar unit.
    pub fn ratio(self, shorter: Self) -> Option<u64> {
        let mut steps = BASES.get(self as usize..shorter as usize)?.iter();
        steps.try_fold(1u64, |ratio, entry| ratio.checked_mul(entry.3).filter(|ratio| *ratio < RATIO_LIMIT))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "(Base, u32)", try_from = "(Base, u32)")]
pub struct Unit {
    pub base: Base,
    /// From 1 to `i32::MAX`.
    count: u32,
}

impl Default for Unit {
    fn default() -> Self {
        Self::GENERIC
    }
}

impl From<Base> for Unit {
    fn from(base: Base) -> Self {
        Self::of(base)
    }
}

impl From<Unit> for (Base, u32) {
    fn from(unit: Unit) -> Self {
        (unit.base, unit.count)
    }
}

impl TryFrom<(Base, u32)> for Unit {
    type Error = &'static str;

    fn try_from((base, count): (Base, u32)) -> std::result::Result<Self, Self::Error> {
        Self::new(base, count.into()).ok_or("the multiple of a unit of time is out of range")
    }
}

/// `[25ms]`, or nothing for the generic unit.
impl fmt::Display for Unit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_generic() { Ok(()) } else { write!(out, "[{}]", self.bare()) }
    }
}

pub(super) fn gcd<T: num_traits::PrimInt>(a: T, b: T) -> T {
    if b.is_zero() { a } else { gcd(b, a % b) }
}

impl Unit {
    pub const GENERIC: Self = Self::of(Base::Generic);

    pub const fn of(base: Base) -> Self {
        Self { base, count: 1 }
    }

    pub fn new(base: Base, count: u64) -> Option<Self> {
        (1..=i32::MAX as u64).contains(&count).then_some(Self { base, count: count as u32 })
    }

    pub fn count(self) -> i64 {
        self.count.into()
    }

    pub fn is_generic(self) -> bool {
        self.base == Base::Generic
    }

    /// `25ms`, `s` or `generic`.
    pub fn bare(self) -> String {
        let symbol = self.base.symbol();
        if self.count == 1 || self.is_generic() { symbol.into() } else { format!("{}{symbol}", self.count) }
    }

    /// What follows `M8` in the name of a dtype: nothing, or a unit in brackets.
    pub fn parse_suffix(text: &str) -> Result<Self> {
        if text.is_empty() {
            return Ok(Self::GENERIC);
        }
        if text.len() < 3 || !text.starts_with('[') {
            return Err(malformed(text, None));
        }
        match text.find(']') {
            Some(1) => Err(malformed(text, Some(1))),
            Some(end) => {
                let unit = Self::parse_within(text, 1, end)?;
                if end + 1 < text.len() { Err(malformed(text, Some(end + 1))) } else { Ok(unit) }
            }
            None => Err(malformed(text, Some(text.len()))),
        }
    }

    /// A unit with or without its brackets.
    pub fn parse(text: &str) -> Result<Self> {
        if text.starts_with('[') { Self::parse_suffix(text) } else { Self::parse_within(text, 0, text.len()) }
    }

    fn parse_within(text: &str, start: usize, end: usize) -> Result<Self> {
        let bad = |at| malformed(text, (start > 0).then_some(at));
        let body = &text[start..end];
        let (head, divisor) = body.split_once('/').map_or((body, None), |(head, tail)| (head, Some(tail)));
        let symbol = head.trim_start_matches(['-', '+']).trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &head[..head.len() - symbol.len()];
        let positive =
            |digits: &str| digits.parse::<i32>().ok().filter(|number| *number > 0).map(|number| number as u32);
        let count = if digits.is_empty() { 1 } else { positive(digits).ok_or_else(|| bad(start))? };
        if symbol.is_empty() {
            return Err(bad(start + digits.len()));
        }
        let base = match Base::from_symbol(symbol) {
            None if start > 0 => {
                return Err(Error::Type(format!("Invalid datetime unit in metadata string \"{text}\"")));
            }
            _ => Base::parse(symbol)?,
        };
        let unit = Self { base, count };
        match divisor {
            Some(divisor) => unit.divided(positive(divisor).ok_or_else(|| bad(start + head.len() + 1))?, text),
            None => Ok(unit),
        }
    }

    /// A fraction of this unit, as a multiple of a shorter one. `spelling` is for the error.
    pub fn divided(self, divisor: u32, spelling: &str) -> Result<Self> {
        let parts: &[(Base, u64)] = match self.base {
            _ if divisor == 1 => return Ok(self),
            Base::Generic => return Err(Error::Value("Can't use 'den' divisor with generic units".into())),
            Base::Year => &[(Base::Month, 12), (Base::Week, 52), (Base::Day, 365)],
            Base::Month => &[(Base::Week, 4), (Base::Day, 30), (Base::Hour, 720)],
            _ => &[],
        };
        let reach = match self.base {
            Base::Year | Base::Month => 0,
            Base::Week | Base::Day => 3,
            _ => 2,
        };
        let shorter = Base::all().filter(|base| *base > self.base && *base != Base::Generic).take(reach);
        let mut parts = parts.iter().copied().chain(shorter.filter_map(|base| Some((base, self.base.ratio(base)?))));
        let found = parts.find(|(_, ratio)| ratio.is_multiple_of(divisor.into()));
        found
            .and_then(|(base, ratio)| Self::new(base, u64::from(self.count) * (ratio / u64::from(divisor))))
            .ok_or_else(|| {
                Error::Value(format!(
                    "divisor ({divisor}) is not a multiple of a lower-unit in datetime metadata \"{spelling}\""
                ))
            })
    }

    /// The same length in its longest metric base: `[2000ms]` is `[2s]`, but `[60s]` stays. Such units are one dtype.
    pub fn reduced(mut self) -> Self {
        while self.base.decimals() > 0 && self.count.is_multiple_of(1000) {
            self = Self { base: BASES[self.base as usize - 1].0, count: self.count / 1000 };
        }
        if self.is_generic() { Self::GENERIC } else { self }
    }

    /// The two counts in the shorter base. A calendar unit beside a fixed one keeps its count.
    fn counts_alike(self, other: Self) -> Option<(u128, u128)> {
        let shorter = self.base.max(other.base);
        let scaled = |unit: Self| {
            let ratio = match unit.base {
                Base::Year if shorter == Base::Month => 12,
                Base::Year | Base::Month => 1,
                base => base.ratio(shorter)?,
            };
            Some(u128::from(unit.count) * u128::from(ratio))
        };
        scaled(self).zip(scaled(other))
    }

    /// Whether every count of this unit is a whole count of `other`. A span of months is no number of days.
    pub fn is_multiple_of(self, other: Self, is_span: bool) -> bool {
        if self.is_generic() || other.is_generic() {
            return self.is_generic();
        }
        if self.base.is_calendar() != other.base.is_calendar() {
            return !is_span;
        }
        self.counts_alike(other).is_some_and(|(a, b)| a.max(b) < RATIO_LIMIT.into() && a % b == 0)
    }

    /// The longest unit that measures both. Each flag says whether that unit is a timedelta's.
    pub fn common(self, is_span: bool, other: Self, other_is_span: bool) -> Result<Self> {
        if self.is_generic() || self == other {
            return Ok(other);
        }
        if other.is_generic() {
            return Ok(self);
        }
        let (calendar, other_calendar) = (self.base.is_calendar(), other.base.is_calendar());
        if calendar != other_calendar && (calendar && is_span || other_calendar && other_is_span) {
            return Err(Error::Type(format!(
                "Cannot get a common metadata divisor for Numpy datetime metadata {self} and {other} because they have \
                 incompatible nonlinear base time units."
            )));
        }
        let count = self.counts_alike(other).and_then(|(a, b)| u64::try_from(gcd(a, b)).ok());
        count.and_then(|count| Self::new(self.base.max(other.base), count)).ok_or_else(|| {
            Error::Overflow(format!(
                "Integer overflow getting a common metadata divisor for NumPy datetime metadata {self} and {other}."
            ))
        })
    }
}

fn malformed(text: &str, position: Option<usize>) -> Error {
    let place = position.map(|at| format!(" at position {at}")).unwrap_or_default();
    Error::Type(format!("Invalid datetime metadata string \"{text}\"{place}"))
}

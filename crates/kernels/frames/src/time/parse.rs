//! The forms of dates and durations that pandas reads without being told the format.

use super::{DAY_SECONDS, Instant, NANOS, Reso, day_of, is_valid};

/// The smallest part that a text gives, with the numbers of pandas's `Resolution`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    Nano,
    Micro,
    Milli,
    Second,
    Minute,
    Hour,
    Day,
    Month,
    Year = 9,
}

impl Precision {
    pub(super) fn of_fraction(digits: usize) -> Self {
        match digits {
            0..=3 => Self::Milli,
            4..=6 => Self::Micro,
            _ => Self::Nano,
        }
    }

    /// The unit that the value is kept in.
    pub fn reso(self) -> Reso {
        if self == Self::Nano { Reso::Nano } else { Reso::Micro }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parsed {
    pub wall: Instant,
    /// Seconds east of UTC.
    pub offset: Option<i64>,
    pub precision: Precision,
}

impl Parsed {
    /// The year is small.
    #[inline]
    pub(super) fn new(parts: [i64; 6], nanos: u32, offset: Option<i64>, precision: Precision) -> Option<Self> {
        let [year, month, day, hour, minute, second] = parts;
        is_valid(parts).then(|| {
            let seconds = day_of(year, month, day) * DAY_SECONDS + hour * 3600 + minute * 60 + second;
            Self { wall: Instant { seconds, nanos }, offset, precision }
        })
    }
}

/// What is left of a text.
pub(super) struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        self.eat_if(|next| next == byte).is_some()
    }

    #[inline]
    pub fn eat_if(&mut self, wanted: impl FnOnce(u8) -> bool) -> Option<u8> {
        let (&next, rest) = self.0.split_first().filter(|(next, _)| wanted(**next))?;
        self.0 = rest;
        Some(next)
    }

    #[inline]
    pub fn at_digit(&self) -> bool {
        self.0.first().is_some_and(u8::is_ascii_digit)
    }

    /// As many digits as there are, from `least` to `most`, which is below 19.
    #[inline]
    pub fn number(&mut self, least: usize, most: usize) -> Option<i64> {
        let (mut value, mut count) = (0, 0);
        while count < most
            && let Some(digit) = self.eat_if(|next| next.is_ascii_digit())
        {
            (value, count) = (value * 10 + i64::from(digit - b'0'), count + 1);
        }
        (count >= least).then_some(value)
    }

    /// The nanoseconds after a decimal point, and the count of digits.
    #[inline]
    pub fn fraction(&mut self) -> (u32, usize) {
        const SCALES: [u32; 10] = [0, 100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1000, 100, 10, 1];
        let before = self.0.len();
        let nanos = self.number(0, 9).unwrap_or(0) as u32 * SCALES[before - self.0.len()];
        self.number(0, 9);
        (nanos, before - self.0.len())
    }

    pub fn skip_spaces(&mut self) {
        self.0 = self.0.trim_ascii_start();
    }

    /// `Z`, or a sign, hours and perhaps minutes, in seconds.
    pub fn offset(&mut self) -> Option<i64> {
        if self.eat(b'Z') {
            return Some(0);
        }
        let sign = if self.eat_if(|next| matches!(next, b'+' | b'-'))? == b'-' { -1 } else { 1 };
        let hours = self.number(1, 2)?;
        let minutes = if self.eat(b':') || self.at_digit() { self.number(1, 2)? } else { 0 };
        (hours < 24 && minutes < 60).then_some(sign * (hours * 3600 + minutes * 60))
    }

    fn iso_date(&mut self) -> Option<([i64; 3], Precision)> {
        let year = if self.eat(b'-') { -self.number(1, 4)? } else { self.number(4, 4)? };
        if self.0.is_empty() {
            return Some(([year, 1, 1], Precision::Year));
        }
        let separator = self.eat_if(|next| matches!(next, b'-' | b'.' | b'/' | b'\\' | b' '));
        let least = if separator.is_some() { 1 } else { 2 };
        let month = self.number(least, 2)?;
        if self.0.is_empty() {
            return separator.map(|_| ([year, month, 1], Precision::Month));
        }
        if separator.is_some_and(|separator| !self.eat(separator)) {
            return None;
        }
        Some(([year, month, self.number(least, 2)?], Precision::Day))
    }

    fn iso_clock(&mut self) -> Option<([i64; 3], u32, Precision)> {
        let before = self.0.len();
        let hour = self.number(1, 2)?;
        let (is_padded, has_colons) = (before - self.0.len() == 2, self.eat(b':'));
        if !has_colons && !self.at_digit() {
            return is_padded.then_some(([hour, 0, 0], 0, Precision::Hour));
        }
        let least = if has_colons { 1 } else { 2 };
        let minute = self.number(least, 2)?;
        if !(if has_colons { self.eat(b':') } else { self.at_digit() }) {
            return Some(([hour, minute, 0], 0, Precision::Minute));
        }
        let clock = [hour, minute, self.number(least, 2)?];
        if !self.eat(b'.') {
            return Some((clock, 0, Precision::Second));
        }
        let (nanos, digits) = self.fraction();
        Some((clock, nanos, Precision::of_fraction(digits)))
    }
}

/// ISO 8601, with the liberties that pandas allows: other separators, and parts without their leading zero.
#[inline]
pub fn iso(text: &[u8]) -> Option<Parsed> {
    let mut reader = Reader(text.trim_ascii_start());
    let ([year, month, day], precision) = reader.iso_date()?;
    if reader.0.is_empty() {
        return Parsed::new([year, month, day, 0, 0, 0], 0, None, precision);
    }
    reader.eat_if(|next| matches!(next, b'T' | b' '))?;
    let ([hour, minute, second], nanos, precision) = reader.iso_clock()?;
    reader.skip_spaces();
    let offset = if reader.0.is_empty() { None } else { Some(reader.offset()?) };
    reader.skip_spaces();
    Parsed::new([year, month, day, hour, minute, second], nanos, offset, precision).filter(|_| reader.0.is_empty())
}

/// `MM/DD/YYYY`, `DD/MM/YYYY` or `MM/YYYY`, as a year, a month and a day, which may be out of range.
pub fn delimited(text: &[u8], day_first: bool) -> Option<([i64; 3], Precision)> {
    let mut reader = Reader(text);
    let is_delimiter = |next| matches!(next, b' ' | b'/' | b'-' | b'.');
    let (first, delimiter) = (reader.number(1, 2)?, reader.eat_if(is_delimiter)?);
    let second = if text.len() == 7 && reader.0.len() == 4 && delimiter != b'.' {
        None
    } else {
        Some(reader.number(1, 2).filter(|_| reader.eat_if(is_delimiter).is_some())?)
    };
    let year = reader.number(4, 4).filter(|year| *year >= 1000 && reader.0.is_empty())?;
    Some(match second {
        None => ([year, first, 1], Precision::Month),
        Some(second) if (first > 12 || day_first) && second <= 12 => ([year, second, first], Precision::Day),
        Some(second) => ([year, first, second], Precision::Day),
    })
}

/// Whichever of [`iso`] and [`delimited`] pandas would read the text as.
#[inline]
pub fn any(text: &[u8], day_first: bool) -> Option<Parsed> {
    if !day_first && let Some(parsed) = iso(text) {
        return Some(parsed);
    }
    let ([year, month, day], precision) = delimited(text, day_first)?;
    Parsed::new([year, month, day, 0, 0, 0], 0, None, precision)
}

/// A duration as pandas prints it, `[-]D days [+]HH:MM:SS[.f]`, or only its clock. In nanoseconds.
pub fn duration(text: &[u8]) -> Option<(i64, Reso)> {
    let mut reader = Reader(text);
    let (sign, mut hours, mut days) = (if reader.eat(b'-') { -1 } else { 1 }, reader.number(1, 5)?, None);
    if let Some(rest) = reader.0.strip_prefix(b" days ") {
        reader.0 = rest.strip_prefix(b"+").unwrap_or(rest);
        (days, hours) = (Some(hours), reader.number(1, 2)?);
    }
    let mut part = || reader.eat(b':').then(|| reader.number(2, 2))?;
    let seconds = hours * 3600 + part()? * 60 + part()?;
    let (nanos, digits) =
        if reader.eat(b'.') { Some(reader.fraction()).filter(|(_, digits)| *digits > 0)? } else { (0, 0) };
    let clock = seconds * NANOS + i64::from(nanos);
    let total = days.map_or(sign * clock, |days| sign * days * DAY_SECONDS * NANOS + clock);
    reader.0.is_empty().then_some((total, Precision::of_fraction(digits).reso()))
}

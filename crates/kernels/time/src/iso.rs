//! ISO 8601 as `isoformat` writes it and `fromisoformat` reads it, with the leniencies that programs rely on.
//!
//! The readers give `None` for bad syntax, and an error for a field out of range.

use crate::civil::SECOND;
use crate::{Date, Invalid, Result, Time};

/// Writes a number that has at most `N` digits, padded with zeros.
#[inline]
pub(crate) fn push_digits<const N: usize>(out: &mut Vec<u8>, value: i64) {
    let (mut digits, mut rest) = ([0; N], value as u32);
    for digit in digits.iter_mut().rev() {
        (*digit, rest) = (b'0' + (rest % 10) as u8, rest / 10);
    }
    out.extend_from_slice(&digits);
}

pub fn write_date(out: &mut Vec<u8>, date: Date) {
    push_digits::<4>(out, date.year());
    for field in [date.month(), date.day()] {
        out.push(b'-');
        push_digits::<2>(out, field);
    }
}

/// The last field that is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timespec {
    Hours,
    Minutes,
    Seconds,
    Milliseconds,
    Microseconds,
}

impl Timespec {
    /// Microseconds if there are any.
    pub fn auto(time: Time) -> Self {
        if time.microsecond() == 0 { Self::Seconds } else { Self::Microseconds }
    }

    pub fn named(name: &[u8], time: Time) -> Result<Self> {
        Ok(match name {
            b"auto" => Self::auto(time),
            b"hours" => Self::Hours,
            b"minutes" => Self::Minutes,
            b"seconds" => Self::Seconds,
            b"milliseconds" => Self::Milliseconds,
            b"microseconds" => Self::Microseconds,
            _ => return Err(Invalid("Unknown timespec value".to_owned())),
        })
    }
}

pub fn write_time(out: &mut Vec<u8>, time: Time, last: Timespec, colons: bool) {
    push_digits::<2>(out, time.hour());
    for (spec, field) in [(Timespec::Minutes, time.minute()), (Timespec::Seconds, time.second())] {
        if last >= spec {
            out.extend(colons.then_some(b':'));
            push_digits::<2>(out, field);
        }
    }
    if last >= Timespec::Milliseconds {
        out.push(b'.');
        push_digits::<6>(out, time.microsecond());
    }
    if last == Timespec::Milliseconds {
        out.truncate(out.len() - 3);
    }
}

/// Writes an offset of less than a day, in microseconds, as `±HH:MM[:SS[.ffffff]]`.
pub fn write_offset(out: &mut Vec<u8>, micros: i64, colons: bool) {
    out.push(if micros < 0 { b'-' } else { b'+' });
    let size = Time::from_micros(micros.abs());
    write_time(out, size, if micros % (60 * SECOND) == 0 { Timespec::Minutes } else { Timespec::auto(size) }, colons);
}

/// The name of a fixed zone that was given none: `UTC` or `UTC±HH:MM`.
pub fn offset_name(micros: i64) -> String {
    let mut name = b"UTC".to_vec();
    if micros != 0 {
        write_offset(&mut name, micros, true);
    }
    name.into_iter().map(char::from).collect()
}

/// The value of text that is all ASCII digits, at most 18 of them.
pub(crate) fn number(digits: &[u8]) -> Option<i64> {
    digits.iter().try_fold(0, |value, digit| digit.is_ascii_digit().then(|| value * 10 + i64::from(digit - b'0')))
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn digits(&mut self, count: usize) -> Option<i64> {
        number(self.0.split_off(..count)?)
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.0.first() == Some(&byte) && self.0.split_off_first().is_some()
    }
}

fn read_date(text: &[u8]) -> Option<Result<Date>> {
    let mut reader = Reader(text);
    let (year, dashes) = (reader.digits(4)?, reader.eat(b'-'));
    let (by_week, middle) = (reader.eat(b'W'), reader.digits(2)?);
    if by_week && reader.0.is_empty() {
        return Date::from_iso_calendar(year, middle, 1).ok().map(Ok);
    }
    if dashes && !reader.eat(b'-') {
        return None;
    }
    if by_week {
        return Date::from_iso_calendar(year, middle, reader.digits(1)?).ok().map(Ok);
    }
    Some(Date::new(year, middle, reader.digits(2)?))
}

pub fn parse_date(text: &[u8]) -> Option<Result<Date>> {
    if matches!(text.len(), 7 | 8 | 10) { read_date(text) } else { None }
}

/// `HH[:MM[:SS[.f…]]]`, with or without colons, and whether a stray character followed, as a space may before a zone.
fn read_clock(text: &[u8]) -> Option<([i64; 4], bool)> {
    let (mut reader, mut fields, colons) = (Reader(text), [0; 4], text.get(2) == Some(&b':'));
    for (index, field) in fields.iter_mut().take(3).enumerate() {
        if index > 0 && colons && !reader.eat(b':') {
            return None;
        }
        *field = reader.digits(2)?;
        if matches!(reader.0, b"." | b",") {
            return None;
        }
        if reader.0.len() <= 1 {
            return Some((fields, !reader.0.is_empty()));
        }
    }
    if !(reader.eat(b'.') || reader.eat(b',')) && colons {
        return None;
    }
    let count = reader.0.len().min(6);
    fields[3] = reader.digits(count)? * 10i64.pow(6 - count as u32);
    Some((fields, !reader.0.iter().all(u8::is_ascii_digit)))
}

/// A time as written, before its fields are checked.
pub struct WrittenTime {
    fields: [i64; 4],
    /// In microseconds, and possibly a day or more.
    pub offset: Option<i64>,
}

impl WrittenTime {
    /// The time, and whether it was written as 24:00 and so belongs to the next day.
    pub fn time(&self) -> Result<(Time, bool)> {
        match self.fields {
            [24, 0, 0, 0] => Ok((Time::MIN, true)),
            [24, ..] => Err(Invalid("minute, second, and microsecond must be 0 when hour is 24".to_owned())),
            [hour, minute, second, microsecond] => Ok((Time::new(hour, minute, second, microsecond)?, false)),
        }
    }
}

pub fn parse_time(text: &[u8]) -> Option<WrittenTime> {
    let (clock, zone) = text.split_at(text.iter().position(|c| matches!(c, b'Z' | b'+' | b'-')).unwrap_or(text.len()));
    let (fields, stray) = read_clock(clock)?;
    let offset = match zone {
        [] if !stray => None,
        [b'Z'] => Some(0),
        [sign @ (b'+' | b'-'), size @ ..] => {
            let ([hours, minutes, seconds, micros], false) = read_clock(size)? else { return None };
            Some(((hours * 3600 + minutes * 60 + seconds) * SECOND + micros) * if *sign == b'-' { -1 } else { 1 })
        }
        _ => return None,
    };
    Some(WrittenTime { fields, offset })
}

/// Any character may separate the date from the time, so after a week number only lengths tell where the date ends.
fn date_length(text: &[u8]) -> usize {
    match text {
        [_, _, _, _, b'-', b'W', _, _, b'-', _, b'0'..=b'9', ..] => 8,
        [_, _, _, _, b'-', b'W', _, _, b'-', ..] => 10,
        [_, _, _, _, b'-', b'W', ..] => 8,
        [_, _, _, _, b'-', ..] => 10,
        [_, _, _, _, b'W', _, _, rest @ ..] => match rest.iter().take_while(|c| c.is_ascii_digit()).count() {
            count @ (0 | 1) => 7 + count,
            count => 8 - count % 2,
        },
        _ => 8,
    }
}

pub fn parse_datetime(text: &[u8]) -> Option<(Result<Date>, WrittenTime)> {
    let (date, rest) = text.split_at_checked(date_length(text))?;
    let time = match rest.first() {
        None => WrittenTime { fields: [0; 4], offset: None },
        Some(separator) => parse_time(rest.get(separator.leading_ones().max(1) as usize..)?)?,
    };
    Some((read_date(date)?, time))
}

//! `strptime`: matches text against a format, backtracking as CPython's regular expression would.

use crate::civil::{DAY_NAMES, MONTH_NAMES, SECOND, days_in_year, ordinal};
use crate::iso::number;
use crate::strftime::expansion;
use crate::{Date, Invalid, Tm};
use std::ops::RangeInclusive;

#[derive(Debug, PartialEq, Eq)]
pub enum Error {
    NoMatch,
    /// The format matched only this many bytes.
    Unconverted(usize),
    /// The format has this field twice.
    Repeated(char),
    Invalid(Invalid),
}

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Self {
        Self::Invalid(invalid)
    }
}

fn invalid<T>(message: impl Into<String>) -> Result<T, Error> {
    Err(Invalid(message.into()).into())
}

#[derive(Debug, Default)]
pub struct Parsed {
    pub tm: Tm,
    pub microsecond: i64,
    /// In microseconds.
    pub offset: Option<i64>,
    pub zone_name: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Literal(char),
    Space,
    /// A conversion letter, the same for synonyms.
    Field(u8),
}

pub struct Format(Vec<Token>);

fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

impl Format {
    pub fn new(format: &str) -> Result<Self, Error> {
        let mut compiled = Self(Vec::with_capacity(format.len()));
        compiled.append(format, &mut 0)?;
        Ok(compiled)
    }

    fn append(&mut self, format: &str, seen: &mut u128) -> Result<(), Error> {
        let mut chars = format.chars().peekable();
        while let Some(c) = chars.next() {
            if is_space(c) {
                self.0.extend((self.0.last() != Some(&Token::Space)).then_some(Token::Space));
                continue;
            } else if c != '%' {
                self.0.push(Token::Literal(c));
                continue;
            }
            while chars.next_if(|c| "-_0^#".contains(*c)).is_some() {}
            while chars.next_if(char::is_ascii_digit).is_some() {}
            let (modifier, conversion) = (chars.next_if(|c| "OE".contains(*c)), chars.next().filter(|c| !is_space(*c)));
            let letter = match (modifier, conversion) {
                (None, None) => return invalid(format!("stray % in format '{format}'")),
                (None, Some(c)) if "%aAbBcdefGHIjklmMpPrRSTuUVwWxXyYzZ".contains(c) => c as u8,
                (Some('O'), Some(c)) if "deHImMpSwy".contains(c) => c as u8,
                _ => {
                    let directive: String = modifier.into_iter().chain(conversion).collect();
                    return invalid(format!("'{directive}' is a bad directive in format '{format}'"));
                }
            };
            if letter == b'%' {
                self.0.push(Token::Literal('%'));
            } else if let Some(fields) = expansion(letter) {
                self.append(str::from_utf8(fields).unwrap_or_default(), seen)?;
            } else {
                let letter =
                    b"eklP".iter().position(|&synonym| synonym == letter).map_or(letter, |index| b"dHIp"[index]);
                if *seen >> letter & 1 == 1 {
                    return Err(Error::Repeated(letter.into()));
                }
                *seen |= 1 << letter;
                self.0.push(Token::Field(letter));
            }
        }
        Ok(())
    }

    /// CPython deprecates these formats, which cannot read February 29.
    pub fn has_day_without_year(&self) -> bool {
        let has = |letter| self.0.contains(&Token::Field(letter));
        has(b'd') && !has(b'Y') && !has(b'y') && !has(b'G')
    }

    /// `local_names` are those of standard and daylight time, which `%Z` accepts besides UTC and GMT.
    /// `steps` is increased by the work done.
    pub fn parse(&self, text: &str, local_names: [&str; 2], steps: &mut u64) -> Result<Parsed, Error> {
        let mut matcher = Matcher {
            zone_names: ["UTC", "GMT", local_names[0], local_names[1]],
            found: Vec::with_capacity(8),
            steps: 0,
        };
        let rest = matcher.matches(&self.0, text);
        *steps += matcher.steps;
        match rest {
            None => Err(Error::NoMatch),
            Some("") => resolve(&matcher.found),
            Some(rest) => Err(Error::Unconverted(text.len() - rest.len())),
        }
    }
}

/// A field's letter, value and text.
type Found<'a> = (u8, i64, &'a str);

struct Matcher<'a, 'z> {
    zone_names: [&'z str; 4],
    found: Vec<Found<'a>>,
    steps: u64,
}

/// Ambiguous fields can be tried in exponentially many ways; no real format comes near this.
const MAX_STEPS: u64 = 20_000_000;

impl<'a> Matcher<'a, '_> {
    /// The text left over by the first way to match. Each field occurs once, which bounds the recursion.
    fn matches(&mut self, tokens: &[Token], mut text: &'a str) -> Option<&'a str> {
        for (index, token) in tokens.iter().enumerate() {
            self.steps += 1;
            match *token {
                Token::Literal(wanted) => {
                    let same = |c: char| {
                        c == wanted || c.to_lowercase().eq(wanted.to_lowercase()) || (wanted, c) == ('\'', 'ʼ')
                    };
                    text = text.strip_prefix(same)?;
                }
                Token::Space => {
                    let rest = text.strip_prefix(is_space)?.trim_start_matches(is_space);
                    self.steps += (text.len() - rest.len()) as u64;
                    text = rest;
                }
                Token::Field(_) if self.steps > MAX_STEPS => return None,
                Token::Field(letter) => {
                    for length in (1..=text.len().min(16)).rev() {
                        let Some(value) = text.get(..length).and_then(|field| self.value(letter, field)) else {
                            continue;
                        };
                        self.found.push((letter, value, &text[..length]));
                        if let Some(rest) = self.matches(&tokens[index + 1..], &text[length..]) {
                            return Some(rest);
                        }
                        self.found.pop();
                    }
                    return None;
                }
            }
        }
        Some(text)
    }

    /// What exactly this text means as that field.
    #[inline]
    fn value(&self, letter: u8, field: &str) -> Option<i64> {
        let bytes = field.as_bytes();
        let numeric = |digits: RangeInclusive<usize>, values: RangeInclusive<i64>| {
            digits.contains(&bytes.len()).then(|| number(bytes)).flatten().filter(|value| values.contains(value))
        };
        let padded = |values: RangeInclusive<i64>| match bytes {
            [b' ', digit] => number(&[*digit]).filter(|value| values.contains(value)),
            _ => numeric(1..=2, values),
        };
        let among = |names: &[&str], cut: usize| {
            names
                .iter()
                .position(|name| name.get(..cut).unwrap_or(name).eq_ignore_ascii_case(field))
                .map(|index| index as i64)
        };
        match letter {
            b'd' => padded(1..=31),
            b'H' => padded(0..=23),
            b'I' => padded(1..=12),
            b'f' => numeric(1..=6, 0..=999_999).map(|value| value * 10i64.pow(6 - bytes.len() as u32)),
            b'G' | b'Y' => numeric(4..=4, 0..=9999),
            b'y' => numeric(2..=2, 0..=99),
            b'j' => numeric(1..=3, 1..=366),
            b'm' => numeric(1..=2, 1..=12),
            b'M' => numeric(1..=2, 0..=59),
            b'S' => numeric(1..=2, 0..=61),
            b'U' | b'W' => numeric(1..=2, 0..=53),
            b'V' => numeric(1..=2, 0..=53).filter(|_| field != "00"),
            b'u' => numeric(1..=1, 1..=7).map(|day| day - 1),
            b'w' => numeric(1..=1, 0..=6).map(|day| (day + 6) % 7),
            b'a' | b'b' if bytes.len() != 3 => None,
            b'a' => among(&DAY_NAMES, 3),
            b'A' => among(&DAY_NAMES, usize::MAX),
            b'b' => among(&MONTH_NAMES, 3).map(|index| index + 1),
            b'B' => among(&MONTH_NAMES, usize::MAX).map(|index| index + 1),
            b'p' => among(&["AM", "PM"], 2),
            b'Z' => among(&self.zone_names, usize::MAX).map(|index| i64::from(index == 3)),
            _ => offset(bytes),
        }
    }
}

/// `Z` or `±HH[:]MM[[:]SS[.ffffff]]`, in microseconds.
fn offset(text: &[u8]) -> Option<i64> {
    fn sixtieths(text: &[u8]) -> Option<(i64, &[u8])> {
        let (digits, rest) = text.strip_prefix(b":").unwrap_or(text).split_at_checked(2)?;
        Some((number(digits).filter(|value| *value < 60)?, rest))
    }
    let [sign @ (b'+' | b'-'), tens, units, rest @ ..] = text else { return (text == b"Z").then_some(0) };
    let (minutes, rest) = sixtieths(rest)?;
    let (seconds, rest) = if rest.is_empty() { (0, rest) } else { sixtieths(rest)? };
    let micros = match rest {
        [] => 0,
        [b'.', digits @ ..] if (1..=6).contains(&digits.len()) => number(digits)? * 10i64.pow(6 - digits.len() as u32),
        _ => return None,
    };
    let size = (number(&[*tens, *units])? * 3600 + minutes * 60 + seconds) * SECOND + micros;
    Some(if *sign == b'-' { -size } else { size })
}

/// Makes one moment of the fields. Where two say the same thing, the later wins.
fn resolve(found: &[Found]) -> Result<Parsed, Error> {
    let last = |letters: &[u8]| found.iter().rev().find(|field| letters.contains(&field.0)).copied();
    let get = |letters: &[u8]| last(letters).map(|field| field.1);
    if let Some((_, _, text)) = last(b"z")
        && text.len() > 6
        && text.matches(':').count() == 1
    {
        return invalid(format!("Inconsistent use of : in {text}"));
    }
    let year = last(b"yY").map(|(letter, year, _)| if letter == b'Y' { year } else { (year + 31) % 100 + 1969 });
    let (month, day, weekday) = (get(b"mbB").unwrap_or(1), get(b"d").unwrap_or(1), get(b"aAuw"));
    const WEEKDAY: &str = "a weekday directive ('%A', '%a', '%w', or '%u').";
    let by_iso_week = match (get(b"G"), get(b"V"), weekday) {
        (None, None, _) => None,
        (Some(_), ..) if get(b"j").is_some() => {
            return invalid(
                "Day of the year directive '%j' is not compatible with ISO year directive '%G'. Use '%Y' instead.",
            );
        }
        (Some(year), Some(week), Some(weekday)) => Some((year, week, weekday + 1)),
        (Some(_), ..) => {
            return invalid(format!(
                "ISO year directive '%G' must be used with the ISO week directive '%V' and {WEEKDAY}"
            ));
        }
        (None, _, Some(_)) if year.is_some() => {
            return invalid(
                "ISO week directive '%V' is incompatible with the year directive '%Y'. Use the ISO year '%G' instead.",
            );
        }
        (None, ..) => {
            return invalid(format!(
                "ISO week directive '%V' must be used with the ISO year directive '%G' and {WEEKDAY}"
            ));
        }
    };
    // Without a year, February 29 is looked up in a leap year and then reported in 1900 like any other day.
    let stand_in_year = year.is_none() && (month, day) == (2, 29);
    let mut year = year.unwrap_or(if stand_in_year { 1904 } else { 1900 });
    let mut year_day = get(b"j");
    if let (None, Some(weekday), Some((letter, week, _))) = (year_day, weekday, last(b"UW")) {
        let from_week_start = |weekday: i64| (weekday + i64::from(letter == b'U')) % 7;
        let first = from_week_start(Date::new(year, 1, 1)?.weekday());
        let week_start = if week == 0 { -first } else { (7 - first) % 7 + 7 * (week - 1) };
        let counted = 1 + week_start + from_week_start(weekday);
        year -= i64::from(counted <= 0);
        year_day = Some(if counted <= 0 { counted + days_in_year(year) } else { counted });
    }
    let date = match (year_day, by_iso_week) {
        (Some(days), _) => Date::from_ordinal(ordinal(Date::new(year, 1, 1)?.year(), 1, days))?,
        (None, Some((year, week, weekday))) => Date::from_iso_calendar(year, week, weekday)?,
        (None, None) => Date::new(year, month, day)?,
    };
    let afternoon = get(b"p").unwrap_or(0);
    let tm = Tm {
        year: if stand_in_year { 1900 } else { date.year() },
        month: date.month(),
        day: date.day(),
        hour: last(b"HI").map_or(0, |(letter, hour, _)| if letter == b'H' { hour } else { hour % 12 + 12 * afternoon }),
        minute: get(b"M").unwrap_or(0),
        second: get(b"S").unwrap_or(0),
        weekday: weekday.unwrap_or(date.weekday()),
        year_day: year_day.unwrap_or(date.year_day()),
        is_dst: get(b"Z").unwrap_or(-1),
    };
    Ok(Parsed {
        tm,
        microsecond: get(b"f").unwrap_or(0),
        offset: get(b"z"),
        zone_name: last(b"Z").map(|field| field.2.to_owned()),
    })
}

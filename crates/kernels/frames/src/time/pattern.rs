//! Reading dates by a `strptime` format, in one pass with no backtracking.
//!
//! What this accepts, the format's regular expression reads alike. What it refuses, that may still accept.

use montane_time::civil::{DAY_NAMES, MONTH_NAMES};

use super::parse::{Parsed, Precision, Reader};

pub struct Pattern<'a> {
    pub format: &'a [u8],
    /// Whether the text must end where the format does.
    pub exact: bool,
    /// pandas reads an ISO format with a wider range of years, fractions and offsets.
    pub is_iso: bool,
}

/// Whether [`Pattern`] knows all of a format, and it can raise neither an error nor a warning.
pub fn is_plain(format: &[u8]) -> bool {
    let (mut bytes, mut seen) = (format.iter(), 0u128);
    while bytes.any(|&byte| byte == b'%') {
        match bytes.next() {
            Some(b'%') => {}
            Some(&letter) if b"YymbBdHIpMSfNzaA".contains(&letter) && seen >> letter & 1 == 0 => seen |= 1 << letter,
            _ => return false,
        }
    }
    seen >> b'd' & 1 == 0 || (seen >> b'Y' | seen >> b'y') & 1 == 1
}

#[derive(Default)]
struct Found {
    parts: [i64; 6],
    nanos: u32,
    digits: usize,
    offset: Option<i64>,
    is_twelve_hour: bool,
    is_afternoon: bool,
}

impl Reader<'_> {
    #[inline]
    fn within(&mut self, low: i64, high: i64) -> Option<i64> {
        self.number(1, 2).filter(|value| (low..=high).contains(value))
    }

    /// The index of a name, or of its first `cut` letters, in either case.
    fn name(&mut self, names: &[&str], cut: usize) -> Option<i64> {
        names.iter().zip(0..).find_map(|(name, index)| {
            let name = name.get(..cut).unwrap_or(name).as_bytes();
            let (_, rest) = self.0.split_at_checked(name.len()).filter(|(next, _)| next.eq_ignore_ascii_case(name))?;
            self.0 = rest;
            Some(index)
        })
    }
}

impl Pattern<'_> {
    #[inline]
    pub fn read(&self, text: &[u8]) -> Option<Parsed> {
        let (mut reader, mut format) = (Reader(text), Reader(self.format));
        let mut found = Found { parts: [1900, 1, 1, 0, 0, 0], ..Found::default() };
        while let Some(wanted) = format.eat_if(|_| true) {
            if wanted == b'%' {
                self.field(format.eat_if(|_| true)?, &mut reader, &mut found)?;
            } else if wanted.is_ascii_whitespace() {
                reader.eat_if(|next| next.is_ascii_whitespace())?;
                reader.skip_spaces();
                format.skip_spaces();
            } else {
                reader.eat_if(|next| next.eq_ignore_ascii_case(&wanted))?;
            }
        }
        if found.is_twelve_hour {
            found.parts[3] = found.parts[3] % 12 + if found.is_afternoon { 12 } else { 0 };
        }
        Parsed::new(found.parts, found.nanos, found.offset, Precision::of_fraction(found.digits))
            .filter(|_| !self.exact || reader.0.is_empty())
    }

    #[inline]
    fn field(&self, letter: u8, reader: &mut Reader, found: &mut Found) -> Option<()> {
        let [year, month, day, hour, minute, second] = &mut found.parts;
        let before = reader.0.len();
        match letter {
            b'Y' if self.is_iso && reader.eat(b'-') => *year = -reader.number(4, 4)?,
            b'Y' => *year = reader.number(4, 4).filter(|year| self.is_iso || *year > 0)?,
            b'y' => *year = (reader.number(2, 2)? + 31) % 100 + 1969,
            b'm' => *month = reader.within(1, 12)?,
            b'b' => *month = reader.name(&MONTH_NAMES, 3)? + 1,
            b'B' => *month = reader.name(&MONTH_NAMES, usize::MAX)? + 1,
            b'd' => *day = reader.within(1, 31)?,
            b'H' => (*hour, found.is_twelve_hour) = (reader.within(0, 23)?, false),
            b'I' => (*hour, found.is_twelve_hour) = (reader.within(1, 12)?, true),
            b'p' => found.is_afternoon = reader.name(&["AM", "PM"], 2)? == 1,
            b'M' => *minute = reader.within(0, 59)?,
            b'S' => *second = reader.within(0, 59)?,
            b'f' | b'N' => {
                (found.nanos, found.digits) = reader.fraction();
                let allowed = if letter == b'N' {
                    9..=9
                } else if self.is_iso {
                    0..=18
                } else {
                    1..=9
                };
                return allowed.contains(&found.digits).then_some(());
            }
            b'z' => {
                let start = reader.0;
                found.offset = Some(reader.offset()?);
                let is_strict = matches!(
                    start[..before - reader.0.len()],
                    [b'Z'] | [_, _, _, b':', _, _] | [_, _, b'0'..=b'9', b'0'..=b'9', _]
                );
                let goes_on = matches!(reader.0.first(), Some(b':' | b'0'..=b'9'));
                return ((self.is_iso || is_strict) && !goes_on).then_some(());
            }
            b'a' | b'A' => return reader.name(&DAY_NAMES, if letter == b'a' { 3 } else { usize::MAX }).map(drop),
            _ => return (letter == b'%' && reader.eat(b'%')).then_some(()),
        }
        Some(())
    }
}

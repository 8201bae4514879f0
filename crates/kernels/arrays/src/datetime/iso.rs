//! Moments as ISO 8601 text, in the dialect that numpy reads and writes.

use super::{Base, Error, Moment, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parsed {
    NotATime,
    Today,
    Now,
    /// In UTC, with the base of its last field.
    At(Moment, Base),
}

pub fn is_nat(text: &[u8]) -> bool {
    text.is_empty() || text.eq_ignore_ascii_case(b"nat")
}

/// Sets `zoned` if anything follows the time of day, which numpy warns of even when it is then refused.
pub fn parse(text: &[u8], zoned: &mut bool) -> Result<Parsed> {
    if is_nat(text) {
        return Ok(Parsed::NotATime);
    } else if text.eq_ignore_ascii_case(b"today") {
        return Ok(Parsed::Today);
    } else if text.eq_ignore_ascii_case(b"now") {
        return Ok(Parsed::Now);
    }
    let mut parser = Parser { text, at: 0, moment: Moment::EPOCH };
    let mut base = parser.date()?;
    if !parser.is_done() {
        base = parser.time()?;
    }
    if !parser.is_done() {
        *zoned = true;
        parser.zone()?;
    }
    Ok(Parsed::At(parser.moment, base))
}

struct Parser<'a> {
    text: &'a [u8],
    at: usize,
    moment: Moment,
}

impl Parser<'_> {
    fn is_done(&self) -> bool {
        self.at == self.text.len()
    }

    fn take(&mut self, wanted: impl Fn(&u8) -> bool) -> Option<u8> {
        let byte = self.text.get(self.at).copied().filter(wanted)?;
        self.at += 1;
        Some(byte)
    }

    fn skip(&mut self, wanted: u8) -> bool {
        self.take(|byte| *byte == wanted).is_some()
    }

    fn skip_spaces(&mut self) {
        while self.take(u8::is_ascii_whitespace).is_some() {}
    }

    fn shown(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.text[..self.text.len().min(100)])
    }

    #[cold]
    fn malformed(&self) -> Error {
        Error::Value(format!("Error parsing datetime string \"{}\" at position {}", self.shown(), self.at))
    }

    #[cold]
    fn out_of_range(&self, field: &str) -> Error {
        Error::Value(format!("{field} out of range in datetime string \"{}\"", self.shown()))
    }

    #[inline]
    fn two_digits(&mut self, field: &str, low: u8, high: u8) -> Result<u8> {
        let [tens @ b'0'..=b'9', ones @ b'0'..=b'9', ..] = self.text[self.at..] else { return Err(self.malformed()) };
        self.at += 2;
        let number = (tens - b'0') * 10 + (ones - b'0');
        if (low..=high).contains(&number) { Ok(number) } else { Err(self.out_of_range(field)) }
    }

    fn date(&mut self) -> Result<Base> {
        self.skip_spaces();
        let negative = self.take(|byte| matches!(byte, b'-' | b'+')) == Some(b'-');
        if self.is_done() {
            return Err(self.malformed());
        }
        let mut year = 0i64;
        while let Some(digit) = self.take(u8::is_ascii_digit) {
            year = year.wrapping_mul(10).wrapping_add((digit - b'0').into());
        }
        self.moment.year = if negative { year.wrapping_neg() } else { year };
        if !self.skip(b'-') {
            return if self.is_done() { Ok(Base::Year) } else { Err(self.malformed()) };
        }
        self.moment.month = self.two_digits("Month", 1, 12)?;
        if !self.skip(b'-') {
            return if self.is_done() { Ok(Base::Month) } else { Err(self.malformed()) };
        }
        self.moment.day = self.two_digits("Day", 1, 31)?;
        if self.moment.has_valid_date() { Ok(Base::Day) } else { Err(self.out_of_range("Day")) }
    }

    fn time(&mut self) -> Result<Base> {
        self.take(|byte| matches!(byte, b'T' | b' ')).ok_or_else(|| self.malformed())?;
        self.moment.hour = self.two_digits("Hours", 0, 23)?;
        if !self.skip(b':') {
            return Ok(Base::Hour);
        }
        self.moment.minute = self.two_digits("Minutes", 0, 59)?;
        if !self.skip(b':') {
            return Ok(Base::Minute);
        }
        self.moment.second = self.two_digits("Seconds", 0, 59)?;
        if !self.skip(b'.') {
            return Ok(Base::Second);
        }
        let mut decimals = 0;
        while decimals < 18
            && let Some(digit) = self.take(u8::is_ascii_digit)
        {
            self.moment.attosecond = self.moment.attosecond * 10 + u64::from(digit - b'0');
            decimals += 1;
        }
        self.moment.attosecond *= 10u64.pow(18 - decimals);
        Ok(Base::all().find(|base| base.decimals() >= decimals.max(1)).unwrap_or(Base::Atto))
    }

    fn zone(&mut self) -> Result<()> {
        if self.text[self.at..] == *b"Z" {
            return Ok(());
        }
        if let Some(sign) = self.take(|byte| matches!(byte, b'-' | b'+')) {
            let mut minutes = i64::from(self.two_digits("Timezone hours offset", 0, 23)?) * 60;
            if !self.is_done() {
                self.skip(b':');
                minutes += i64::from(self.two_digits("Timezone minutes offset", 0, 59)?);
            }
            self.moment = self.moment.plus_minutes(if sign == b'-' { minutes } else { -minutes });
        } else {
            self.skip(b'Z');
        }
        self.skip_spaces();
        if self.is_done() { Ok(()) } else { Err(self.malformed()) }
    }
}

/// The width of the string dtype that holds any moment in this base, with room for a `Z`.
pub fn width(base: Base) -> usize {
    match base {
        Base::Generic => 4,
        Base::Year => 22,
        Base::Month => 25,
        Base::Week | Base::Day => 28,
        Base::Hour => 32,
        Base::Minute => 35,
        Base::Second => 38,
        _ => 39 + base.decimals() as usize,
    }
}

/// Appends at least `width` digits.
fn write_digits(out: &mut Vec<u8>, mut number: u64, width: usize) {
    let mut digits = [b'0'; 20];
    let mut start = digits.len();
    while number > 0 {
        start -= 1;
        digits[start] += (number % 10) as u8;
        number /= 10;
    }
    out.extend_from_slice(&digits[start.min(digits.len() - width)..]);
}

/// Appends the fields down to `base`. A week shows as its first day.
pub fn write(out: &mut Vec<u8>, moment: Moment, base: Base) {
    if moment.year < 0 {
        out.push(b'-');
    }
    write_digits(out, moment.year.unsigned_abs(), if moment.year < 0 { 3 } else { 4 });
    let fields = [
        (Base::Month, b'-', moment.month),
        (Base::Week, b'-', moment.day),
        (Base::Hour, b'T', moment.hour),
        (Base::Minute, b':', moment.minute),
        (Base::Second, b':', moment.second),
    ];
    for (_, separator, number) in fields.into_iter().take_while(|field| field.0 <= base) {
        out.extend_from_slice(&[separator, b'0' + number / 10, b'0' + number % 10]);
    }
    if let decimals @ 1.. = base.decimals() {
        out.push(b'.');
        write_digits(out, moment.attosecond / 10u64.pow(18 - decimals), decimals as usize);
    }
}

/// Appends an offset from UTC as `+hhmm`.
pub fn write_offset(out: &mut Vec<u8>, minutes: i64) {
    out.push(if minutes < 0 { b'-' } else { b'+' });
    write_digits(out, minutes.unsigned_abs() / 60, 2);
    write_digits(out, minutes.unsigned_abs() % 60, 2);
}

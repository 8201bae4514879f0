//! Reading and writing numbers.

use crate::{Calculator, Context, Decimal, Kind, Signals};
use montane_num::{Budget, Result, int};
use std::fmt::Write;

fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}

fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|c| c.is_ascii_digit()).count())
}

fn strip_word<'a>(text: &'a [u8], word: &str) -> Option<&'a [u8]> {
    text.split_at_checked(word.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(word.as_bytes()))
        .map(|parts| parts.1)
}

impl Calculator<'_> {
    /// Reads ASCII text with no spaces or underscores, and rounds it to the context.
    pub fn parse(&mut self, text: &[u8]) -> Result<Decimal> {
        let (negative, body) = split_sign(text);
        let parsed = if body.first().is_some_and(u8::is_ascii_alphabetic) {
            self.parse_special(body)?
        } else {
            self.parse_finite(body)?
        };
        match parsed {
            Some(size) => self.convert(size.with_sign(negative)),
            None => self.fail(Signals::CONVERSION_SYNTAX),
        }
    }

    /// Rounds a number from elsewhere, but refuses a NaN whose payload would be cut.
    pub fn convert(&mut self, x: Decimal) -> Result<Decimal> {
        let room = self.context.precision - i64::from(self.context.clamp);
        if x.is_nan() && !x.coefficient.is_zero() && x.digits > room {
            return self.fail(Signals::CONVERSION_SYNTAX);
        }
        self.round(x)
    }

    fn read_digits(&mut self, whole: &[u8], fraction: &[u8], exponent: i64) -> Result<Decimal> {
        if whole.len() + fraction.len() <= 19 {
            let coefficient = whole.iter().chain(fraction).fold(0, |n, digit| n * 10 + u64::from(digit - b'0'));
            return Ok(Decimal::from_small(false, coefficient.into(), exponent));
        }
        self.budget.reserve((whole.len() + fraction.len()) as u64)?;
        let coefficient = int::from_digits(&[whole, fraction].concat(), 10, self.budget)?;
        self.make(false, coefficient, exponent)
    }

    fn parse_finite(&mut self, text: &[u8]) -> Result<Option<Decimal>> {
        let (whole, rest) = split_digits(text);
        let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), split_digits);
        let exponent = match rest {
            [] => 0,
            [b'e' | b'E', exponent @ ..] => {
                let (negative, size) = split_sign(exponent);
                let (digits @ [_, ..], []) = split_digits(size) else { return Ok(None) };
                let size =
                    digits.iter().fold(0i64, |n, digit| n.saturating_mul(10).saturating_add((digit - b'0').into()));
                size.min(i64::MAX / 2) * if negative { -1 } else { 1 }
            }
            _ => return Ok(None),
        };
        if whole.is_empty() && fraction.is_empty() {
            return Ok(None);
        }
        self.read_digits(whole, fraction, exponent - fraction.len() as i64).map(Some)
    }

    fn parse_special(&mut self, text: &[u8]) -> Result<Option<Decimal>> {
        if text.eq_ignore_ascii_case(b"inf") || text.eq_ignore_ascii_case(b"infinity") {
            return Ok(Some(Decimal::infinity(false)));
        }
        let (kind, rest) = strip_word(text, "s").map_or((Kind::QuietNan, text), |rest| (Kind::SignallingNan, rest));
        let Some((digits, [])) = strip_word(rest, "nan").map(split_digits) else { return Ok(None) };
        Ok(Some(Decimal { kind, ..self.read_digits(digits, &[], 0)? }))
    }
}

impl Decimal {
    /// Reads text without rounding, and tells what that signals: a number that no context could hold is invalid.
    pub fn parse(text: &[u8], budget: &mut dyn Budget) -> Result<(Self, Signals)> {
        let mut exact = Calculator::new(Context::WIDEST, budget);
        let number = exact.parse(text)?;
        if exact.signals.intersects(Signals::ROUNDED | Signals::CLAMPED) {
            return Ok((Self::NAN, Signals::INVALID_OPERATION));
        }
        Ok((number, exact.signals & Signals::ANY_INVALID))
    }

    pub fn coefficient_text(&self, budget: &mut dyn Budget) -> Result<String> {
        let Some(small) = self.small() else { return int::digits(&self.coefficient, 10, budget) };
        // With room for the sign, point and zeros that are added in place.
        let mut text = String::with_capacity(32);
        text.push_str(itoa::Buffer::new().format(small));
        Ok(text)
    }

    /// The scientific string, which is `str(x)`, or the engineering one, whose exponent is a multiple of three.
    pub fn to_text(&self, engineering: bool, capitals: bool, budget: &mut dyn Budget) -> Result<String> {
        let mut text = self.coefficient_text(budget)?;
        let payload = if self.coefficient.is_zero() { "" } else { &text };
        match self.kind {
            Kind::Infinite => text = "Infinity".to_owned(),
            Kind::QuietNan => text = format!("NaN{payload}"),
            Kind::SignallingNan => text = format!("sNaN{payload}"),
            Kind::Finite => {
                let before_point = self.exponent + self.digits;
                let point = if self.exponent <= 0 && before_point > -6 {
                    before_point
                } else if !engineering {
                    1
                } else if self.is_zero() {
                    (before_point + 1).rem_euclid(3) - 1
                } else {
                    (before_point - 1).rem_euclid(3) + 1
                };
                Self::place_point(&mut text, point);
                if point != before_point {
                    let _ = write!(text, "{}{:+}", if capitals { 'E' } else { 'e' }, before_point - point);
                }
            }
        }
        if self.negative {
            text.insert(0, '-');
        }
        Ok(text)
    }

    /// Puts the point after this many of the digits, adding zeros at either end if it lies outside them.
    pub(crate) fn place_point(digits: &mut String, point: i64) {
        match usize::try_from(point) {
            Ok(point) if point >= digits.len() => digits.extend(std::iter::repeat_n('0', point - digits.len())),
            Ok(point @ 1..) => digits.insert(point, '.'),
            _ => digits.insert_str(0, &format!("0.{}", "0".repeat(point.unsigned_abs() as usize))),
        }
    }
}

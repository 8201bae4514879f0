//! Floats to and from decimal text, correctly rounded.

use std::borrow::Cow;
use std::io::Write;

use crate::{number, unicode, utf8};

/// No float has a nonzero digit this many places after the point, or after its first digit.
const MOST_DIGITS: usize = 1100;

/// Appends `repr(value)`.
#[inline]
pub fn write_repr(out: &mut Vec<u8>, value: f64) {
    if value.is_sign_negative() && !value.is_nan() {
        out.push(b'-');
    }
    write_magnitude(out, value, Style::REPR);
}

pub fn repr(value: f64) -> String {
    let mut out = Vec::new();
    write_repr(&mut out, value);
    out.into_iter().map(char::from).collect()
}

#[derive(Clone, Copy)]
pub enum Notation {
    /// The fewest digits that read back as the same float.
    Shortest,
    /// So many digits after the point.
    Fixed(usize),
    /// So many digits after the point, and an exponent.
    Exponent(usize),
    /// So many significant digits.
    General(usize),
}

#[derive(Clone, Copy)]
pub struct Style {
    pub notation: Notation,
    /// Keep the point, and the trailing zeros of the general notation.
    pub alternate: bool,
    /// Never let the result look like an integer.
    pub point_zero: bool,
}

impl Style {
    pub const REPR: Style = Style { notation: Notation::Shortest, alternate: false, point_zero: true };
}

/// Appends `abs(value)` in lowercase.
pub fn write_magnitude(out: &mut Vec<u8>, value: f64, style: Style) {
    let value = value.abs();
    if !value.is_finite() {
        return out.extend_from_slice(if value.is_nan() { b"nan" } else { b"inf" });
    }
    let start = out.len();
    let (exponent, scientific) = match style.notation {
        Notation::Fixed(places) => {
            write_fixed(out, value, places);
            return out.extend((places == 0 && style.alternate).then_some(b'.'));
        }
        Notation::Shortest => {
            let mut buffer = zmij::Buffer::new();
            let text = buffer.format_finite(value).as_bytes();
            if style.point_zero && (1e-4..1e15).contains(&value) {
                return out.extend_from_slice(text);
            }
            out.extend_from_slice(text);
            let exponent = reduce_to_digits(out, start);
            (exponent, !(-4..16).contains(&exponent))
        }
        Notation::Exponent(places) => {
            let exponent = write_significant(out, value, places + 1);
            out.resize(start + places + 1, b'0');
            (exponent, true)
        }
        Notation::General(digits) => {
            let digits = digits.max(1);
            let exponent = write_significant(out, value, digits);
            if style.alternate {
                out.resize(start + digits, b'0');
            }
            (exponent, exponent < -4 || i64::from(exponent) >= digits as i64 - i64::from(style.point_zero))
        }
    };
    place_point(out, start, exponent, scientific, style);
}

/// Turns the digits at `out[start..]`, of which the first is worth `10 ** exponent`, into a number.
fn place_point(out: &mut Vec<u8>, start: usize, exponent: i32, scientific: bool, style: Style) {
    if !scientific && exponent < 0 {
        out.splice(start..start, b"0.000"[..(1 - exponent) as usize].iter().copied());
        return;
    }
    let point = start + 1 + if scientific { 0 } else { exponent as usize };
    if out.len() > point {
        out.insert(point, b'.');
    } else {
        out.resize(point, b'0');
        if style.point_zero && !scientific {
            out.extend_from_slice(b".0");
        } else if style.alternate {
            out.push(b'.');
        }
    }
    if scientific {
        out.extend_from_slice(if exponent < 0 { b"e-" } else { b"e+" });
        out.extend((exponent.abs() < 10).then_some(b'0'));
        number::write_u64(out, exponent.unsigned_abs().into());
    }
}

/// Leaves only the significant digits of the number at `out[start..]`, and returns the exponent of the first.
fn reduce_to_digits(out: &mut Vec<u8>, start: usize) -> i32 {
    let mut exponent = 0;
    if let Some(at) = out[start..].iter().rposition(|&byte| byte == b'e') {
        exponent = str::from_utf8(&out[start + at + 1..]).ok().and_then(|text| text.parse().ok()).unwrap_or(0);
        out.truncate(start + at);
    }
    let point = out[start..].iter().position(|&byte| byte == b'.');
    let whole = point.unwrap_or(out.len() - start);
    if point.is_some() {
        out.remove(start + whole);
    }
    let Some(zeros) = out[start..].iter().position(|&byte| byte != b'0') else {
        out.truncate(start + 1);
        return 0;
    };
    out.drain(start..start + zeros);
    while out.pop_if(|byte| *byte == b'0').is_some() {}
    exponent + whole as i32 - zeros as i32 - 1
}

fn write_significant(out: &mut Vec<u8>, value: f64, digits: usize) -> i32 {
    let start = out.len();
    let guess = value.log10().floor() as i64;
    let scaled =
        usize::try_from(digits as i64 - 1 - guess.max(-400)).ok().and_then(|places| scale_exactly(value, places));
    // Strictly between two powers of ten, the guess cannot have been wrong.
    match scaled.filter(|&scaled| scaled > 1 && [scaled - 1, scaled].iter().all(|n| n.ilog10() as usize + 1 == digits))
    {
        Some(scaled) => {
            number::write_u64(out, scaled);
            while out.pop_if(|byte| *byte == b'0').is_some() {}
            return guess as i32;
        }
        // Writing to a vector cannot fail.
        None => _ = write!(out, "{value:.*e}", digits.min(MOST_DIGITS) - 1),
    }
    reduce_to_digits(out, start)
}

fn write_fixed(out: &mut Vec<u8>, value: f64, places: usize) {
    let Some(scaled) = scale_exactly(value, places) else {
        let _ = write!(out, "{value:.*}", places.min(MOST_DIGITS));
        return out.resize(out.len() + places.saturating_sub(MOST_DIGITS), b'0');
    };
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(scaled).as_bytes();
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
    out.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
    if places > 0 {
        out.push(b'.');
        out.resize(out.len() + places - fraction.len(), b'0');
        out.extend_from_slice(fraction);
    }
}

/// `value * 10 ** places` rounded half to even, when machine integers can compute it.
#[inline]
fn scale_exactly(value: f64, places: usize) -> Option<u64> {
    let bits = value.to_bits();
    let shift = 1075u32.checked_sub((bits >> 52) as u32).filter(|&shift| shift > 0 && places <= 19)?;
    if shift >= 128 {
        return Some(0);
    }
    let product = u128::from(bits & ((1 << 52) - 1) | 1 << 52) * u128::from(10u64.pow(places as u32));
    let odd = product >> shift & 1;
    u64::try_from((product + (1 << (shift - 1)) - 1 + odd) >> shift).ok()
}

/// Appends `repr(complex(real, imag))`.
pub fn write_complex_repr(out: &mut Vec<u8>, real: f64, imag: f64) {
    crate::format::Spec::default().write_complex_parts(out, real, imag);
}

/// Replaces each Unicode space and decimal digit with its ASCII form, as `int`, `float` and `complex` do first.
pub fn to_ascii_number(text: &[u8]) -> Cow<'_, [u8]> {
    if text.is_ascii() {
        return text.into();
    }
    let to_ascii = |point: u32| match unicode::decimal_value(point) {
        _ if point < 0x80 => point as u8,
        Some(digit) => b'0' + digit,
        None if unicode::is_space(point) => b' ',
        None => b'?',
    };
    utf8::code_points(text).map(to_ascii).collect()
}

/// `text` without the underscores between its digits, or `None` if one stands elsewhere.
fn without_underscores(text: &[u8]) -> Option<Cow<'_, [u8]>> {
    if !text.contains(&b'_') {
        return Some(text.into());
    }
    let is_digit = |at: usize| text.get(at).is_some_and(u8::is_ascii_digit);
    memchr::memchr_iter(b'_', text)
        .all(|at| is_digit(at.wrapping_sub(1)) && is_digit(at + 1))
        .then(|| text.iter().copied().filter(|&byte| byte != b'_').collect())
}

fn trim(text: &[u8]) -> &[u8] {
    &text[crate::search::strip_whitespace(text, crate::Alphabet::Bytes, crate::search::Ends::Both)]
}

/// `float(text)` for ASCII text; pass a `str` through [`to_ascii_number`] first.
pub fn parse(text: &[u8]) -> Option<f64> {
    parse_exact(&without_underscores(trim(text))?)
}

/// A float with nothing around it and no underscores.
#[inline]
pub fn parse_exact(text: &[u8]) -> Option<f64> {
    str::from_utf8(text).ok()?.parse().ok()
}

/// The real and imaginary parts of `complex(text)` for ASCII text.
pub fn parse_complex(text: &[u8]) -> Option<(f64, f64)> {
    let text = without_underscores(trim(text))?;
    let text = if let [b'(', inner @ .., b')'] = &*text { trim(inner) } else { &text };
    let [text @ .., b'j' | b'J'] = text else { return Some((parse_exact(text)?, 0.0)) };
    let starts_imag = |&at: &usize| matches!(text[at], b'+' | b'-') && !matches!(text[at - 1], b'e' | b'E');
    let (real, imag) = text.split_at((1..text.len()).rfind(starts_imag).unwrap_or(0));
    let imag = match imag {
        b"" | b"+" => 1.0,
        b"-" => -1.0,
        _ => parse_exact(imag)?,
    };
    Some((if real.is_empty() { 0.0 } else { parse_exact(real)? }, imag))
}

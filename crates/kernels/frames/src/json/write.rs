//! Numbers, strings and times as JSON.

use std::io::Write;

use crate::time::format::Formatter;
use crate::time::{Instant, Reso};

pub const MAX_DECIMALS: u32 = 15;

/// With zeros in front, up to `width` digits.
#[inline]
pub fn digits(out: &mut Vec<u8>, mut number: u64, width: usize) {
    let (mut text, mut start) = ([b'0'; 20], 20);
    while number > 0 {
        start -= 1;
        (text[start], number) = (b'0' + (number % 10) as u8, number / 10);
    }
    out.extend_from_slice(&text[start.min(20 - width)..]);
}

#[inline]
pub fn integer(out: &mut Vec<u8>, number: i64) {
    if number < 0 {
        out.push(b'-');
    }
    digits(out, number.unsigned_abs(), 1);
}

/// As C's `%.{significant}g` writes a number that is very large or very small.
fn scientific(out: &mut Vec<u8>, number: f64, significant: u32) {
    let text = format!("{number:.*e}", significant.saturating_sub(1) as usize);
    let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
    let mantissa = if mantissa.contains('.') { mantissa.trim_end_matches('0').trim_end_matches('.') } else { mantissa };
    let _ = write!(out, "{mantissa}e{}{exponent}", if exponent.starts_with('-') { "" } else { "+" });
}

/// Rounded to at most [`MAX_DECIMALS`] decimals, in the arithmetic of floats as pandas does it.
#[inline]
pub fn float(out: &mut Vec<u8>, number: f64, decimals: u32) {
    let size = number.abs();
    if !number.is_finite() {
        return out.extend_from_slice(b"null");
    } else if size > 1e16 || (size != 0.0 && size < 1e-15) {
        return scientific(out, number, decimals);
    }
    let (mut whole, scale) = (size as u64, 10u64.pow(decimals));
    let scaled = (size - whole as f64) * scale as f64;
    let mut fraction = scaled as u64;
    let rest = scaled - fraction as f64;
    fraction += u64::from(rest > 0.5 || (rest == 0.5 && (fraction == 0 || fraction % 2 == 1)));
    if fraction >= scale {
        (whole, fraction) = (whole + 1, 0);
    }
    if number < 0.0 {
        out.push(b'-');
    }
    digits(out, whole, 1);
    if decimals > 0 {
        out.push(b'.');
        let point = out.len();
        digits(out, fraction, decimals as usize);
        let zeros = out[point + 1..].iter().rev().take_while(|digit| **digit == b'0').count();
        out.truncate(out.len() - zeros);
    }
}

/// Unlike `json`, pandas escapes slashes and leaves DEL. With `hide_html` it escapes what HTML would read.
#[inline]
pub fn string(out: &mut Vec<u8>, text: &[u8], ensure_ascii: bool, hide_html: bool) {
    let is_special = |byte: &u8| matches!(byte, b'/' | 0x7f) || hide_html && matches!(byte, b'<' | b'>' | b'&');
    let (start, has_special) = (out.len(), text.iter().any(is_special));
    montane_formats::json::quote(text, ensure_ascii, out);
    if !has_special {
        return;
    }
    let quoted = out.split_off(start);
    let mut rest = &quoted[..];
    while let [byte, after @ ..] = rest {
        rest = after;
        match (byte, after) {
            (b'\\', [b'u', b'0', b'0', b'7', b'f', after @ ..]) => {
                out.push(0x7f);
                rest = after;
            }
            (b'\\', [escaped, after @ ..]) => {
                out.extend_from_slice(&[b'\\', *escaped]);
                rest = after;
            }
            (b'/', _) => out.extend_from_slice(b"\\/"),
            (b'<' | b'>' | b'&', _) if hide_html => drop(write!(out, "\\u{byte:04x}")),
            _ => out.push(*byte),
        }
    }
}

/// The next whole unit, if the instant is negative and between two.
pub fn towards_zero(instant: Instant, unit: Reso) -> Instant {
    let below = unit.join(instant).filter(|count| *count < 0 && unit.split(*count) != instant);
    below.map_or(instant, |count| unit.split(count + 1))
}

pub fn iso_moment(out: &mut Vec<u8>, instant: Instant, unit: Reso, is_utc: bool) {
    let format: &[u8] = match unit {
        Reso::Second => b"%Y-%m-%dT%H:%M:%S",
        Reso::Milli => b"%Y-%m-%dT%H:%M:%S.%L",
        Reso::Micro => b"%Y-%m-%dT%H:%M:%S.%f",
        Reso::Nano => b"%Y-%m-%dT%H:%M:%S.%N",
    };
    Formatter { format, frequency: None }.write(out, instant, None);
    out.extend(is_utc.then_some(b'Z'));
}

pub fn iso_duration(out: &mut Vec<u8>, instant: Instant) {
    let (clock, nanos) = (instant.clock(), instant.nanos);
    let _ = write!(out, "P{}DT{}H{}M{}", instant.day(), clock / 3600, clock / 60 % 60, clock % 60);
    let _ = match nanos {
        0 => write!(out, "S"),
        _ if nanos % 1_000_000 == 0 => write!(out, ".{:03}S", nanos / 1_000_000),
        _ if nanos % 1000 == 0 => write!(out, ".{:06}S", nanos / 1000),
        _ => write!(out, ".{nanos:09}S"),
    };
}

/// Ends each of a series of objects with a newline in place of its comma.
pub fn break_lines(text: &mut [u8]) {
    let (mut depth, mut is_quoted, mut is_escaped) = (0i64, false, false);
    for byte in text {
        match *byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'{' => depth += 1,
            b'}' => depth -= 1,
            b',' if depth == 0 => *byte = b'\n',
            _ => {}
        }
    }
}

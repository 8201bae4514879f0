//! UTF-7 (RFC 2152), in which what is not plain ASCII is UTF-16 in base 64, between `+` and `-`.

use super::Failure;
use super::utf::{join_surrogates, units_16};
use crate::armor::base64::{DIGITS, digit_value};
use crate::utf8;

fn is_direct(point: u32) -> bool {
    matches!(point, 9 | 10 | 13 | 0x20..0x7E) && point != b'+'.into() && point != b'\\'.into()
}

pub fn encode(out: &mut Vec<u8>, text: &[u8]) {
    let mut points = utf8::code_points(text).peekable();
    while let Some(point) = points.next() {
        if is_direct(point) {
            out.push(point as u8);
            continue;
        }
        out.push(b'+');
        if point == b'+'.into() {
            out.push(b'-');
            continue;
        }
        let (mut bits, mut held) = (0u32, 0);
        let shifted = std::iter::once(point).chain(std::iter::from_fn(|| points.next_if(|&next| !is_direct(next))));
        for unit in shifted.flat_map(units_16) {
            (bits, held) = (bits << 16 | u32::from(unit), held + 16);
            while held >= 6 {
                held -= 6;
                out.push(DIGITS[(bits >> held & 63) as usize]);
            }
        }
        out.extend((held > 0).then(|| DIGITS[(bits << (6 - held) & 63) as usize]));
        if points.peek().is_none_or(|&next| next == b'-'.into() || digit_value(next as u8).is_some()) {
            out.push(b'-');
        }
    }
}

/// Decodes in the manner of [`super::Codec::decode`].
pub fn decode(out: &mut Vec<u8>, input: &[u8], mut at: usize, last: bool) -> Result<usize, Failure> {
    while let Some(&byte) = input.get(at) {
        at = match input[at..] {
            [0x80..=0xFF, ..] => return Err(Failure { range: at..at + 1, reason: "unexpected special character" }),
            [b'+', b'-', ..] => {
                out.push(b'+');
                at + 2
            }
            [b'+', ..] => {
                let end = at + 1 + input[at + 1..].iter().map_while(|&digit| digit_value(digit)).count();
                if end == input.len() && !last {
                    return Ok(at);
                }
                let range = at..input.len().min(end + 1);
                decode_shifted(out, &input[at + 1..end], input.get(end)).map_err(|reason| Failure { range, reason })?;
                end + usize::from(input.get(end) == Some(&b'-'))
            }
            _ => {
                out.push(byte);
                at + 1
            }
        };
    }
    Ok(at)
}

fn decode_shifted(out: &mut Vec<u8>, digits: &[u8], next: Option<&u8>) -> Result<(), &'static str> {
    let (mut bits, mut held, mut high) = (0u32, 0, None);
    for value in digits.iter().filter_map(|&digit| digit_value(digit)) {
        (bits, held) = (bits << 6 | u32::from(value), held + 6);
        if held < 16 {
            continue;
        }
        held -= 16;
        let unit = bits >> held;
        bits &= (1 << held) - 1;
        match (high.take(), unit) {
            (Some(high), 0xDC00..0xE000) => utf8::push(out, join_surrogates(high, unit)),
            (lone, _) => {
                high = Some(unit).filter(|unit| (0xD800..0xDC00).contains(unit));
                lone.into_iter().chain(high.is_none().then_some(unit)).for_each(|point| utf8::push(out, point));
            }
        }
    }
    match next {
        None if high.is_some() || held >= 6 || bits != 0 => Err("unterminated shift sequence"),
        Some(_) if digits.is_empty() => Err("ill-formed sequence"),
        Some(_) if held >= 6 => Err("partial character in shift sequence"),
        Some(_) if bits != 0 => Err("non-zero padding bits in shift sequence"),
        _ => {
            high.filter(|_| next.is_some_and(u8::is_ascii)).into_iter().for_each(|lone| utf8::push(out, lone));
            Ok(())
        }
    }
}

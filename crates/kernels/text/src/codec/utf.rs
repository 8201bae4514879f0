//! UTF-8, UTF-16 and UTF-32.

use super::{Codec, Failure, Order, refused_run};
use crate::sink::Sink;
use crate::utf8;

/// The outcome for an input that ends within the character at `at`.
fn cut_short(input: &[u8], at: usize, last: bool, reason: &'static str) -> Result<usize, Failure> {
    if last && at < input.len() { Err(Failure { range: at..input.len(), reason }) } else { Ok(at) }
}

pub fn decode_8(out: &mut Vec<u8>, input: &[u8], from: usize, last: bool) -> Result<usize, Failure> {
    let error = str::from_utf8(&input[from..]).err();
    let at = error.map_or(input.len(), |error| from + error.valid_up_to());
    out.extend_from_slice(&input[from..at]);
    match error.and_then(|error| error.error_len()) {
        // An error handler may accept a surrogate, so it must see the whole of one.
        Some(_) if !last && matches!(input[at..], [0xED, 0xA0..0xC0]) => Ok(at),
        Some(len) => {
            let reason =
                if matches!(input[at], 0xC2..0xF5) { "invalid continuation byte" } else { "invalid start byte" };
            Err(Failure { range: at..at + len, reason })
        }
        None => cut_short(input, at, last, "unexpected end of data"),
    }
}

pub fn unit_16(input: &[u8], order: Order) -> Option<u32> {
    let unit = u16::from_le_bytes(*input.first_chunk()?);
    Some(if order == Order::Big { unit.swap_bytes() } else { unit }.into())
}

pub fn unit_32(input: &[u8], order: Order) -> Option<u32> {
    let unit = u32::from_le_bytes(*input.first_chunk()?);
    Some(if order == Order::Big { unit.swap_bytes() } else { unit })
}

pub fn join_surrogates(high: u32, low: u32) -> u32 {
    0x1_0000 + ((high & 0x3FF) << 10 | low & 0x3FF)
}

/// The one or two UTF-16 code units of `point`.
pub fn units_16(point: u32) -> impl Iterator<Item = u16> {
    let (first, second) = match point.checked_sub(0x1_0000) {
        Some(above) => (0xD800 | above >> 10, Some(0xDC00 | above as u16 & 0x3FF)),
        None => (point, None),
    };
    std::iter::once(first as u16).chain(second)
}

pub fn decode_16(out: &mut Vec<u8>, input: &[u8], mut at: usize, order: Order, last: bool) -> Result<usize, Failure> {
    while let Some(unit) = unit_16(&input[at..], order) {
        let fail = |reason| Err(Failure { range: at..at + 2, reason });
        let (point, len) = match (unit, unit_16(&input[at + 2..], order)) {
            (0xD800..0xDC00, Some(low @ 0xDC00..0xE000)) => (join_surrogates(unit, low), 4),
            (0xD800..0xDC00, Some(_)) => return fail("illegal UTF-16 surrogate"),
            (0xD800..0xDC00, None) => return cut_short(input, at, last, "unexpected end of data"),
            (0xDC00..0xE000, _) => return fail("illegal encoding"),
            _ => (unit, 2),
        };
        utf8::push(out, point);
        at += len;
    }
    cut_short(input, at, last, "truncated data")
}

pub fn decode_32(out: &mut Vec<u8>, input: &[u8], mut at: usize, order: Order, last: bool) -> Result<usize, Failure> {
    while let Some(point) = unit_32(&input[at..], order) {
        let fail = |reason| Err(Failure { range: at..at + 4, reason });
        match point {
            0xD800..0xE000 => return fail("code point in surrogate code point range(0xd800, 0xe000)"),
            0x11_0000.. => return fail("code point not in range(0x110000)"),
            _ => utf8::push(out, point),
        }
        at += 4;
    }
    cut_short(input, at, last, "truncated data")
}

pub fn push(out: &mut Vec<u8>, point: u32, codec: Codec) {
    match codec {
        Codec::Utf16(Order::Little) => out.extend(units_16(point).flat_map(u16::to_le_bytes)),
        Codec::Utf16(Order::Big) => out.extend(units_16(point).flat_map(u16::to_be_bytes)),
        Codec::Utf32(Order::Little) => out.extend(point.to_le_bytes()),
        Codec::Utf32(Order::Big) => out.extend(point.to_be_bytes()),
        _ => utf8::push(out, point),
    }
}

/// Appends the text as code units of `N` bytes.
fn widen<const N: usize>(out: &mut Vec<u8>, text: &[u8], spell: impl Fn(u32) -> [u8; N]) {
    let (ascii, rest) = text.split_at(if text.is_ascii() { text.len() } else { utf8::ascii_prefix(text) });
    let start = out.len();
    out.resize(start + N * ascii.len(), 0);
    out[start..].as_chunks_mut().0.iter_mut().zip(ascii).for_each(|(unit, &byte)| *unit = spell(byte.into()));
    Sink::over(out, |sink| {
        for point in utf8::code_points(rest) {
            if N == 2 && point > 0xFFFF {
                for unit in units_16(point) {
                    sink.put(spell(unit.into()), N);
                }
            } else {
                sink.put(spell(point), N);
            }
        }
    });
}

pub fn encode(out: &mut Vec<u8>, text: &[u8], from: usize, codec: Codec) -> Result<(), Failure> {
    const REASON: &str = "surrogates not allowed";
    let end = utf8::find_surrogate(&text[from..]).map_or(text.len(), |at| from + at);
    let valid = &text[from..end];
    match codec {
        Codec::Utf16(Order::Little) => widen(out, valid, |unit| (unit as u16).to_le_bytes()),
        Codec::Utf16(Order::Big) => widen(out, valid, |unit| (unit as u16).to_be_bytes()),
        Codec::Utf32(Order::Little) => widen(out, valid, u32::to_le_bytes),
        Codec::Utf32(Order::Big) => widen(out, valid, u32::to_be_bytes),
        _ => out.extend_from_slice(valid),
    }
    match codec {
        _ if end == text.len() => Ok(()),
        Codec::Utf8 => Err(refused_run(text, end, REASON, utf8::is_surrogate)),
        _ => Err(Failure { range: end..end + 3, reason: REASON }),
    }
}

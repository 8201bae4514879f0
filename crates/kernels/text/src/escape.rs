//! `repr` and `ascii` of text and bytes.

use crate::number::write_hex;
use crate::{unicode, utf8};

/// Appends `\xhh`, `\uhhhh` or `\Uhhhhhhhh`, whichever is shortest.
pub fn write_numeric_escape(out: &mut Vec<u8>, point: u32) {
    let (letter, digits) = match point {
        0..0x100 => (b'x', 2),
        0x100..0x1_0000 => (b'u', 4),
        _ => (b'U', 8),
    };
    out.extend_from_slice(&[b'\\', letter]);
    write_hex(out, point, digits);
}

/// Appends `point` as it stands in an ASCII literal, leaving quotes alone.
pub fn write_escaped(out: &mut Vec<u8>, point: u32) {
    match point {
        0x5C => out.extend_from_slice(br"\\"),
        0x09 => out.extend_from_slice(br"\t"),
        0x0A => out.extend_from_slice(br"\n"),
        0x0D => out.extend_from_slice(br"\r"),
        0x20..0x7F => out.push(point as u8),
        _ => write_numeric_escape(out, point),
    }
}

pub fn quote_for(text: &[u8]) -> u8 {
    if text.contains(&b'\'') && !text.contains(&b'"') { b'"' } else { b'\'' }
}

/// Appends the inside of a literal that `quote` delimits. With `is_str`, printable characters stay as they are.
pub fn write_literal_body(out: &mut Vec<u8>, mut text: &[u8], quote: u8, is_str: bool) {
    loop {
        let plain = text.iter().take_while(|&&byte| matches!(byte, 0x20..0x7F) && byte != b'\\' && byte != quote);
        let (plain, rest) = text.split_at(plain.count());
        out.extend_from_slice(plain);
        let next = if is_str { utf8::first(rest) } else { rest.first().map(|&byte| (byte.into(), 1)) };
        let Some((point, len)) = next else { return };
        if point == u32::from(quote) {
            out.extend_from_slice(&[b'\\', quote]);
        } else if len > 1 && unicode::is_printable(point) {
            out.extend_from_slice(&rest[..len]);
        } else {
            write_escaped(out, point);
        }
        text = &rest[len..];
    }
}

fn write_literal(out: &mut Vec<u8>, text: &[u8], is_str: bool) {
    let quote = quote_for(text);
    out.reserve(text.len() + 2);
    out.push(quote);
    write_literal_body(out, text, quote, is_str);
    out.push(quote);
}

pub fn write_str_repr(out: &mut Vec<u8>, text: &[u8]) {
    write_literal(out, text, true);
}

/// `repr(text)`, for messages.
pub fn str_repr(text: &[u8]) -> String {
    let mut out = Vec::new();
    write_str_repr(&mut out, text);
    String::from_utf8_lossy(&out).into_owned()
}

pub fn write_bytes_repr(out: &mut Vec<u8>, bytes: &[u8]) {
    out.push(b'b');
    write_literal(out, bytes, false);
}

/// Appends `text` with what is not ASCII escaped, which turns a `repr` into an `ascii`.
pub fn write_ascii(out: &mut Vec<u8>, text: &[u8]) {
    for point in utf8::code_points(text) {
        if point < 0x80 { out.push(point as u8) } else { write_numeric_escape(out, point) }
    }
}

//! The quoted-printable encoding of mail.

use super::hex::byte_value;
use crate::number::HEX_DIGITS;

const LINE: usize = 76;

/// In a `header`, an underscore stands for a space.
pub fn decode(out: &mut Vec<u8>, mut text: &[u8], header: bool) {
    while let Some((&byte, rest)) = text.split_first() {
        let (decoded, skipped) = match (byte, rest) {
            (b'=', [] | [b'\n' | b'\r', ..]) => (None, memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1)),
            (b'=', [b'=', ..]) => (Some(byte), 1),
            (b'=', &[high, low, ..]) if byte_value(high, low).is_some() => (byte_value(high, low), 2),
            (b'_', _) if header => (Some(b' '), 0),
            _ => (Some(byte), 0),
        };
        out.extend(decoded);
        text = &rest[skipped..];
    }
}

#[derive(Clone, Copy)]
pub struct Options {
    pub quote_tabs: bool,
    /// Line ends stay line ends.
    pub is_text: bool,
    pub header: bool,
}

fn write_quoted(out: &mut Vec<u8>, byte: u8) {
    out.extend(
        [b'=', HEX_DIGITS[usize::from(byte >> 4)], HEX_DIGITS[usize::from(byte & 15)]].map(|c| c.to_ascii_uppercase()),
    );
}

pub fn encode(out: &mut Vec<u8>, mut data: &[u8], options: Options) {
    let first_line = memchr::memchr(b'\n', data).map(|at| &data[..at]);
    let newline: &[u8] = if first_line.is_some_and(|line| line.ends_with(b"\r")) { b"\r\n" } else { b"\n" };
    let mut column = 0;
    while let Some((&byte, rest)) = data.split_first() {
        if options.is_text && (byte == b'\n' || data.starts_with(b"\r\n")) {
            if let Some(blank) = out.pop_if(|last| matches!(last, b' ' | b'\t')) {
                write_quoted(out, blank);
            }
            out.extend_from_slice(newline);
            (column, data) = (0, &rest[usize::from(byte == b'\r')..]);
            continue;
        }
        let quoted = match byte {
            b'_' => options.header,
            b'.' => column == 0 && matches!(rest, [] | [b'\n' | b'\r' | 0, ..]),
            b'\r' | b'\n' => !options.is_text,
            b' ' | b'\t' => options.quote_tabs || rest.is_empty(),
            _ => byte == b'=' || !byte.is_ascii_graphic(),
        };
        let width = if quoted { 3 } else { 1 };
        if column + width >= LINE && (quoted || !matches!(rest, [] | [b'\n', ..])) {
            out.push(b'=');
            out.extend_from_slice(newline);
            column = 0;
        }
        match byte {
            _ if quoted => write_quoted(out, byte),
            b' ' if options.header => out.push(b'_'),
            _ => out.push(byte),
        }
        (column, data) = (column + width, rest);
    }
}

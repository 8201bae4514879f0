//! The codecs of Python's own backslash escapes.

use super::Failure;
use crate::escape::{write_escaped, write_numeric_escape};
use crate::number::hex_value;
use crate::utf8;

/// `unicode_escape`, or `raw_unicode_escape` if `raw`.
pub fn encode(out: &mut Vec<u8>, text: &[u8], raw: bool) {
    for point in utf8::code_points(text) {
        match u8::try_from(point) {
            Ok(byte @ b' '..=b'~') if byte != b'\\' => out.push(byte),
            _ if !raw => write_escaped(out, point),
            Ok(byte) => out.push(byte),
            Err(_) => write_numeric_escape(out, point),
        }
    }
}

/// Appends the character of the one-letter or octal escape that `after` starts with, or nothing for a line
/// continuation, and returns the length of the escape without its backslash.
fn simple_escape(after: &[u8], mut emit: impl FnMut(u32)) -> Option<usize> {
    let octal = after.iter().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
    match *after.first()? {
        b'\n' => {}
        b'0'..=b'7' => emit(after[..octal].iter().fold(0, |value, digit| value * 8 + u32::from(digit - b'0'))),
        letter => emit(b"\\'\"\x07\x08\x0C\n\r\t\x0B"[memchr::memchr(letter, b"\\'\"abfnrtv")?].into()),
    }
    Some(octal.max(1))
}

/// The value of the hexadecimal digits, at most `most`, that `text` starts with, and how many there are.
fn hex_prefix(text: &[u8], most: usize) -> (u32, usize) {
    let digits = text.iter().take(most).map_while(|&byte| hex_value(byte));
    digits.fold((0, 0), |(value, count), digit| (value << 4 | u32::from(digit), count + 1))
}

/// Decodes `unicode_escape`, or `raw_unicode_escape` if `raw`, in the manner of [`super::Codec::decode`].
pub fn decode(
    out: &mut Vec<u8>,
    input: &[u8],
    mut at: usize,
    raw: bool,
    last: bool,
    look_up_name: impl Fn(&[u8]) -> Option<u32>,
) -> Result<usize, Failure> {
    while let Some((&byte, after)) = input[at..].split_first() {
        let fail = |len: usize, reason| Err(Failure { range: at..at + len, reason });
        let cut_short = |reason| if last { fail(1 + after.len(), reason) } else { Ok(at) };
        let (point, len) = match after {
            _ if byte != b'\\' => (byte.into(), 1),
            [] if raw && last => (byte.into(), 1),
            [] => return cut_short("\\ at end of string"),
            [letter @ (b'x' | b'u' | b'U'), digits @ ..] if !raw || *letter != b'x' => {
                let (wanted, reason) = match letter {
                    b'x' => (2, "truncated \\xXX escape"),
                    b'u' => (4, "truncated \\uXXXX escape"),
                    _ => (8, "truncated \\UXXXXXXXX escape"),
                };
                match hex_prefix(digits, wanted) {
                    (_, count) if count < wanted && count == digits.len() => return cut_short(reason),
                    (_, count) if count < wanted => return fail(2 + count, reason),
                    (0x11_0000.., _) if raw => return fail(10, "\\Uxxxxxxxx out of range"),
                    (0x11_0000.., _) => return fail(10, "illegal Unicode character"),
                    (point, count) => (point, 2 + count),
                }
            }
            [b'N', rest @ ..] if !raw => {
                const MALFORMED: &str = "malformed \\N character escape";
                if rest.first().is_some_and(|&brace| brace != b'{') {
                    return fail(2, MALFORMED);
                }
                match memchr::memchr(b'}', rest).map(|end| (end, look_up_name(&rest[1..end]))) {
                    None => return cut_short(MALFORMED),
                    Some((1, _)) => return fail(3, MALFORMED),
                    Some((end, None)) => return fail(end + 3, "unknown Unicode character name"),
                    Some((end, Some(point))) => (point, end + 3),
                }
            }
            [next, ..] => {
                let simple = if raw { None } else { simple_escape(after, |point| utf8::push(out, point)) };
                if let Some(len) = simple {
                    at += 1 + len;
                    continue;
                }
                out.push(b'\\');
                ((*next).into(), 2)
            }
        };
        utf8::push(out, point);
        at += len;
    }
    Ok(at)
}

/// Decodes the escapes of a bytes literal in `input[at..]`. A backslash at the very end fails with an empty range.
pub fn decode_bytes(out: &mut Vec<u8>, input: &[u8], mut at: usize) -> Result<(), Failure> {
    while let Some((&byte, after)) = input[at..].split_first() {
        at += 1 + match after {
            [] if byte == b'\\' => return Err(Failure { range: at..at, reason: "Trailing \\ in string" }),
            [b'x', digits @ ..] if byte == b'\\' => match hex_prefix(digits, 2) {
                (value, 2) => {
                    out.push(value as u8);
                    3
                }
                (_, count) => return Err(Failure { range: at..at + 2 + count, reason: "invalid \\x escape" }),
            },
            _ => {
                let escape = if byte == b'\\' { simple_escape(after, |value| out.push(value as u8)) } else { None };
                out.extend(escape.is_none().then_some(byte));
                escape.unwrap_or(0)
            }
        };
    }
    Ok(())
}

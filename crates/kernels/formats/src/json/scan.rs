//! Reads JSON strings and numbers.

use montane_text::utf8;

use super::plain_prefix;

/// The message and the place of a `JSONDecodeError`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub message: &'static str,
    pub offset: usize,
}

/// The text of a string, and the offset after its closing quote.
pub struct Scanned<'a> {
    pub text: &'a [u8],
    pub end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Small(i64),
    /// An integer with too many digits to convert here.
    Big,
    /// A float whose digits and power of ten are both exact, so that one division rounds it correctly.
    Float(f64),
    /// Any other float.
    LongFloat,
}

#[inline(always)]
pub fn skip_space(source: &[u8], mut offset: usize) -> usize {
    while let Some(b' ' | b'\n' | b'\r' | b'\t') = source.get(offset) {
        offset += 1;
    }
    offset
}

/// Reads the string whose content begins at `start`. One with escapes is decoded into `buffer`, and is never longer
/// than its source.
#[inline(always)]
pub fn scan_string<'a>(
    source: &'a [u8],
    start: usize,
    strict: bool,
    buffer: &'a mut Vec<u8>,
) -> Result<Scanned<'a>, SyntaxError> {
    let end = start + plain_prefix::<false>(source.get(start..).unwrap_or_default());
    if source.get(end) == Some(&b'"') {
        return Ok(Scanned { text: &source[start..end], end: end + 1 });
    }
    let end = unescape(source, start, strict, buffer)?;
    Ok(Scanned { text: buffer, end })
}

fn unescape(source: &[u8], start: usize, strict: bool, out: &mut Vec<u8>) -> Result<usize, SyntaxError> {
    out.clear();
    let mut offset = start;
    loop {
        let rest = source.get(offset..).unwrap_or_default();
        let (plain, rest) = rest.split_at(plain_prefix::<false>(rest));
        out.extend_from_slice(plain);
        offset += plain.len();
        match *rest {
            [] | [b'\\'] => {
                return Err(SyntaxError { message: "Unterminated string starting at", offset: start.wrapping_sub(1) });
            }
            [b'"', ..] => return Ok(offset + 1),
            [b'\\', b'u', ..] => offset = unicode_escape(source, offset, out)?,
            [b'\\', letter, ..] => {
                out.push(match letter {
                    b'"' | b'\\' | b'/' => letter,
                    b'b' => 0x08,
                    b'f' => 0x0c,
                    b'n' => b'\n',
                    b'r' => b'\r',
                    b't' => b'\t',
                    _ => return Err(SyntaxError { message: "Invalid \\escape", offset }),
                });
                offset += 2;
            }
            _ if strict => return Err(SyntaxError { message: "Invalid control character at", offset }),
            [control, ..] => {
                out.push(control);
                offset += 1;
            }
        }
    }
}

/// Decodes the `\uXXXX` at `offset`, with the next one if they are a surrogate pair, and gives the offset after them.
fn unicode_escape(source: &[u8], offset: usize, out: &mut Vec<u8>) -> Result<usize, SyntaxError> {
    let unit = |at: usize| {
        source
            .get(at + 2..at + 6)
            .and_then(|digits| {
                digits.iter().try_fold(0, |unit, &digit| Some(unit << 4 | char::from(digit).to_digit(16)?))
            })
            .ok_or(SyntaxError { message: "Invalid \\uXXXX escape", offset: at + 1 })
    };
    let (first, next) = (unit(offset)?, offset + 6);
    if (0xd800..0xdc00).contains(&first)
        && next + 6 < source.len()
        && source[next..].starts_with(b"\\u")
        && let second @ 0xdc00..0xe000 = unit(next)?
    {
        utf8::push(out, 0x10000 + ((first & 0x3ff) << 10 | second & 0x3ff));
        return Ok(next + 6);
    }
    utf8::push(out, first);
    Ok(next)
}

/// Reads the longest number at `start`, and gives the offset after it.
#[inline(always)]
pub fn scan_number(source: &[u8], start: usize) -> Option<(Number, usize)> {
    const POWERS: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let is_digit = |offset: usize| source.get(offset).is_some_and(u8::is_ascii_digit);
    let mut value = 0i64;
    let mut read_digits = |mut offset: usize| {
        while let Some(digit @ b'0'..=b'9') = source.get(offset) {
            value = value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
            offset += 1;
        }
        offset
    };
    let negative = source.get(start) == Some(&b'-');
    let first = start + usize::from(negative);
    let point = match source.get(first)? {
        b'0' => first + 1,
        b'1'..=b'9' => read_digits(first),
        _ => return None,
    };
    let end = if source.get(point) == Some(&b'.') && is_digit(point + 1) { read_digits(point + 1) } else { point };
    if let Some(b'e' | b'E') = source.get(end) {
        let exponent = end + 1 + usize::from(matches!(source.get(end + 1), Some(b'+' | b'-')));
        if is_digit(exponent) {
            return Some((Number::LongFloat, read_digits(exponent)));
        }
    }
    let number = match (end == point, end - first) {
        (true, ..=18) => Number::Small(if negative { -value } else { value }),
        (true, _) => Number::Big,
        (false, ..=16) => {
            let magnitude = value as f64 / POWERS[end - point - 1];
            Number::Float(if negative { -magnitude } else { magnitude })
        }
        (false, _) => Number::LongFloat,
    };
    Some((number, end))
}

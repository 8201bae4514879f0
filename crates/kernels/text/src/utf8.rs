//! The representation of `str`: UTF-8 in which each surrogate takes three bytes, like its neighbours.
//!
//! Surrogates are never merged, so concatenation is byte concatenation and byte order is code point order.
//! Malformed input yields meaningless code points, never a panic.

use std::borrow::Cow;

pub const MAX_CODE_POINT: u32 = 0x10_FFFF;
const ONES: u64 = u64::MAX / 0xFF;

#[inline]
pub fn is_surrogate(point: u32) -> bool {
    (0xD800..0xE000).contains(&point)
}

#[inline]
pub fn is_continuation(byte: u8) -> bool {
    (byte as i8) < -0x40
}

/// The length of the sequence that starts with `lead`.
#[inline]
pub fn sequence_len(lead: u8) -> usize {
    match lead {
        0..0xC0 => 1,
        0xC0..0xE0 => 2,
        0xE0..0xF0 => 3,
        _ => 4,
    }
}

#[inline]
pub fn encoded_len(point: u32) -> usize {
    match point {
        0..0x80 => 1,
        0x80..0x800 => 2,
        0x800..0x1_0000 => 3,
        _ => 4,
    }
}

/// The first code point of `text` and its length in bytes.
#[inline(always)]
pub fn first(text: &[u8]) -> Option<(u32, usize)> {
    let low = |byte: u8| u32::from(byte & 0x3F);
    Some(match *text {
        [] => return None,
        [a, ..] if a < 0x80 => (a.into(), 1),
        [a, b, ..] if a < 0xE0 => (u32::from(a & 0x1F) << 6 | low(b), 2),
        [a, b, c, ..] if a < 0xF0 => (u32::from(a & 0x0F) << 12 | low(b) << 6 | low(c), 3),
        [a, b, c, d, ..] => (u32::from(a & 0x07) << 18 | low(b) << 12 | low(c) << 6 | low(d), 4),
        _ => (0xFFFD, 1),
    })
}

/// The last code point of `text` and its length in bytes.
#[inline]
pub fn last(text: &[u8]) -> Option<(u32, usize)> {
    let &byte = text.last()?;
    if byte < 0x80 {
        return Some((byte.into(), 1));
    }
    let mut start = text.len() - 1;
    while start > 0 && is_continuation(text[start]) {
        start -= 1;
    }
    first(&text[start..]).map(|(point, _)| (point, text.len() - start))
}

#[inline(always)]
pub fn encode(point: u32, buffer: &mut [u8; 4]) -> &[u8] {
    let low = |shift: u32| 0x80 | (point >> shift & 0x3F) as u8;
    let len = encoded_len(point);
    *buffer = match len {
        1 => [point as u8, 0, 0, 0],
        2 => [0xC0 | (point >> 6) as u8, low(0), 0, 0],
        3 => [0xE0 | (point >> 12) as u8, low(6), low(0), 0],
        _ => [0xF0 | (point >> 18) as u8, low(12), low(6), low(0)],
    };
    &buffer[..len]
}

#[inline(always)]
pub fn push(out: &mut Vec<u8>, point: u32) {
    let low = |shift: u32| 0x80 | (point >> shift & 0x3F) as u8;
    match point {
        0..0x80 => out.push(point as u8),
        0x80..0x800 => out.extend_from_slice(&[0xC0 | (point >> 6) as u8, low(0)]),
        0x800..0x1_0000 => out.extend_from_slice(&[0xE0 | (point >> 12) as u8, low(6), low(0)]),
        _ => out.extend_from_slice(&[0xF0 | (point >> 18) as u8, low(12), low(6), low(0)]),
    }
}

#[inline]
pub fn push_repeated(out: &mut Vec<u8>, point: u32, times: usize) {
    if point < 0x80 {
        out.resize(out.len() + times, point as u8);
    } else {
        (0..times).for_each(|_| push(out, point));
    }
}

/// The number of code points.
#[inline]
pub fn count(text: &[u8]) -> usize {
    #[inline(never)]
    fn count_long(text: &[u8]) -> usize {
        // Byte-wide sums vectorise far better than word-wide ones.
        let starts = |chunk: &[u8]| chunk.iter().fold(0u8, |sum, &byte| sum + u8::from(!is_continuation(byte)));
        text.chunks(224).map(|chunk| usize::from(starts(chunk))).sum()
    }
    let (words, rest) = text.as_chunks::<8>();
    match text.last_chunk() {
        _ if words.len() >= 16 => count_long(text),
        None => rest.iter().filter(|&&byte| !is_continuation(byte)).count(),
        Some(last) => {
            // The bytes of the last word that were counted already are shifted out.
            let in_rest = starts_in(last) >> 8 >> (56 - 8 * rest.len());
            sum_of_bytes(words.iter().fold(in_rest, |sums, word| sums + starts_in(word)))
        }
    }
}

/// A one in each byte of the word that starts a character.
#[inline(always)]
fn starts_in(word: &[u8; 8]) -> u64 {
    let word = u64::from_le_bytes(*word);
    (!word >> 7 | word >> 6) & ONES
}

/// For bytes whose sum fits one.
#[inline(always)]
fn sum_of_bytes(word: u64) -> usize {
    (word.wrapping_mul(ONES) >> 56) as usize
}

/// The byte offset of code point number `index`, or the length of `text` if it has no more than that.
#[inline]
pub fn offset(text: &[u8], mut index: usize) -> usize {
    let mut at = 0;
    while let Some(word) = text[at..].first_chunk::<8>() {
        let starts = sum_of_bytes(starts_in(word));
        if starts > index {
            break;
        }
        index -= starts;
        at += 8;
    }
    for (extra, &byte) in text[at..].iter().enumerate() {
        if !is_continuation(byte) {
            if index == 0 {
                return at + extra;
            }
            index -= 1;
        }
    }
    text.len()
}

/// The byte offset of the last `count` code points, or zero if `text` has no more than that.
pub fn offset_from_end(mut text: &[u8], mut count: usize) -> usize {
    while let Some((rest, word)) = text.split_last_chunk::<8>()
        && let starts = sum_of_bytes(starts_in(word))
        && starts < count
    {
        (text, count) = (rest, count - starts);
    }
    let mut starts = (0..text.len()).rev().filter(|&at| !is_continuation(text[at]));
    count.checked_sub(1).map_or(text.len(), |skipped| starts.nth(skipped).unwrap_or(0))
}

/// Fills `out`, which is as long as `text`, with the characters in reverse order.
pub fn reverse_into(mut out: &mut [u8], mut text: &[u8]) {
    while let Some(&lead) = text.first() {
        let moved = match sequence_len(lead) {
            1 => move_char::<1>(out, text),
            2 => move_char::<2>(out, text),
            3 => move_char::<3>(out, text),
            _ => move_char::<4>(out, text),
        };
        let Some(rest) = moved else { return };
        (out, text) = rest;
    }
}

#[inline]
fn move_char<'a, 'b, const N: usize>(out: &'a mut [u8], text: &'b [u8]) -> Option<(&'a mut [u8], &'b [u8])> {
    let ((out, to), (from, text)) = (out.split_last_chunk_mut::<N>()?, text.split_first_chunk::<N>()?);
    *to = *from;
    Some((out, text))
}

/// Whether `text` is a well-formed `str`.
pub fn is_valid(mut text: &[u8]) -> bool {
    while let Err(error) = str::from_utf8(text) {
        let [0xED, 0xA0..0xC0, 0x80..0xC0, rest @ ..] = &text[error.valid_up_to()..] else { return false };
        text = rest;
    }
    true
}

/// The byte offset of the first surrogate.
pub fn find_surrogate(text: &[u8]) -> Option<usize> {
    memchr::memchr_iter(0xED, text).find(|&at| text.get(at + 1).is_some_and(|&next| next >= 0xA0))
}

/// The length of the ASCII that `text` starts with.
#[inline(always)]
pub fn ascii_prefix(text: &[u8]) -> usize {
    let (words, rest) = text.as_chunks::<8>();
    for (nth, word) in words.iter().enumerate() {
        let high = u64::from_le_bytes(*word) & ONES << 7;
        if high != 0 {
            return 8 * nth + high.trailing_zeros() as usize / 8;
        }
    }
    8 * words.len() + rest.iter().take_while(|byte| byte.is_ascii()).count()
}

/// `text` as Rust text, with each surrogate spelled `\udXXX`.
pub fn to_str_lossy(text: &[u8]) -> Cow<'_, str> {
    str::from_utf8(text).map(Cow::Borrowed).unwrap_or_else(|_| {
        let mut out = String::with_capacity(text.len());
        for point in code_points(text) {
            match char::from_u32(point) {
                Some(c) => out.push(c),
                None => out.push_str(&format!("\\u{point:04x}")),
            }
        }
        Cow::Owned(out)
    })
}

#[inline]
pub fn code_points(text: &[u8]) -> CodePoints<'_> {
    CodePoints(text)
}

#[derive(Clone)]
pub struct CodePoints<'a>(&'a [u8]);

impl<'a> CodePoints<'a> {
    /// What has not been yielded yet.
    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.0
    }
}

impl Iterator for CodePoints<'_> {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        let (point, len) = first(self.0)?;
        self.0 = &self.0[len..];
        Some(point)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len().div_ceil(4), Some(self.0.len()))
    }
}

impl DoubleEndedIterator for CodePoints<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<u32> {
        let (point, len) = last(self.0)?;
        self.0 = &self.0[..self.0.len() - len];
        Some(point)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn surrogates_stay_apart_and_offsets_match() {
        let points = [0x61, 0xD83D, 0xDE00, 0xE9, 0x1F600, 0x7FF, 0x800, 0].repeat(5);
        let mut text = Vec::new();
        for (index, &point) in points.iter().enumerate() {
            let before = text.len();
            push(&mut text, point);
            assert_eq!(offset(&text, index), before);
        }
        assert!(is_valid(&text) && !is_valid(&text[..2]));
        assert_eq!((count(&text), find_surrogate(&text)), (points.len(), Some(1)));
        assert!(code_points(&text).rev().eq(points.into_iter().rev()));
    }
}

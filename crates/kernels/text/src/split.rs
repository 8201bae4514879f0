//! Splitting text. Each function gives its pieces to `emit`, and stops at the first error.

use crate::Alphabet;
use crate::search::{self, Ends};

/// Splits at `separator`, which is not empty, at most `limit` times.
#[inline]
pub fn at_separator<E>(
    mut text: &[u8],
    separator: &[u8],
    limit: usize,
    mut emit: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    for _ in 0..limit {
        let Some(at) = search::find(text, separator) else { break };
        emit(&text[..at])?;
        text = &text[at + separator.len()..];
    }
    emit(text)
}

/// Like [`at_separator`], but from the right, and the last piece comes first.
pub fn at_separator_backward<E>(
    mut text: &[u8],
    separator: &[u8],
    limit: usize,
    mut emit: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    for _ in 0..limit {
        let Some(at) = search::rfind(text, separator) else { break };
        emit(&text[at + separator.len()..])?;
        text = &text[..at];
    }
    emit(text)
}

/// The offset and length of the first character that passes `test`, which no printable ASCII but the space does.
#[inline]
fn find_blank(text: &[u8], alphabet: Alphabet, test: impl Fn(u32) -> bool) -> Option<(usize, usize)> {
    let mut at = 0;
    loop {
        at += text[at..].iter().position(|&byte| byte as i8 <= 0x20)?;
        let (point, len) = alphabet.first(&text[at..])?;
        if test(point) {
            return Some((at, len));
        }
        at += len;
    }
}

#[inline]
pub fn at_whitespace<E>(
    mut text: &[u8],
    alphabet: Alphabet,
    mut limit: usize,
    mut emit: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    loop {
        if !text.first().is_some_and(u8::is_ascii_graphic) {
            text = &text[search::strip_whitespace(text, alphabet, Ends::Left)];
        }
        let space = if limit == 0 { None } else { find_blank(text, alphabet, |point| alphabet.is_space(point)) };
        let Some((at, len)) = space else { return if text.is_empty() { Ok(()) } else { emit(text) } };
        emit(&text[..at])?;
        text = &text[at + len..];
        limit -= 1;
    }
}

/// Like [`at_whitespace`], but from the right, and the last piece comes first.
pub fn at_whitespace_backward<E>(
    mut text: &[u8],
    alphabet: Alphabet,
    mut limit: usize,
    mut emit: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    loop {
        text = &text[search::strip_whitespace(text, alphabet, Ends::Right)];
        if text.is_empty() {
            return Ok(());
        }
        let mut start = if limit == 0 { 0 } else { text.len() };
        while let Some((point, len)) = alphabet.last(&text[..start])
            && !alphabet.is_space(point)
        {
            start -= len;
        }
        emit(&text[start..])?;
        text = &text[..start];
        limit = limit.saturating_sub(1);
    }
}

#[inline]
pub fn lines<E>(
    mut text: &[u8],
    alphabet: Alphabet,
    keep_ends: bool,
    mut emit: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    while !text.is_empty() {
        // Whole blocks without a control or non-ASCII byte are skipped with vector comparisons.
        let is_plain = |block: &&[u8; 16]| block.iter().fold(true, |plain, &byte| plain & (byte as i8 >= 0x20));
        let skipped = 16 * text.as_chunks().0.iter().take_while(is_plain).count();
        let Some((at, len)) = find_blank(&text[skipped..], alphabet, |point| alphabet.is_line_break(point)) else {
            return emit(text);
        };
        let at = skipped + at;
        let end = at + if text[at..].starts_with(b"\r\n") { 2 } else { len };
        emit(&text[..if keep_ends { end } else { at }])?;
        text = &text[end..];
    }
    Ok(())
}

//! Reads the tags and the text that most documents consist of, without the tokenizer. It leaves everything else,
//! errors included, to `markup`.

use super::elements::{Given, Name, Tag};

/// A tag with more attributes is not plain.
const MOST_ATTRIBUTES: usize = 32;

/// Whether the byte stands for itself in text and in attributes. No character that XML forbids starts with one.
#[inline(always)]
fn is_literal(byte: u8) -> bool {
    !matches!(byte, ..b' ' | b'<' | b'&' | b']' | 0xEF)
}

/// The length of the text that `text` starts with, if a tag follows within `most` bytes.
pub(super) fn text_length(text: &str, most: usize) -> Option<usize> {
    let length = text.bytes().take(most).position(|byte| !is_literal(byte) && byte != b'\n' && byte != b'\t')?;
    (text.as_bytes()[length] == b'<').then_some(length)
}

/// Takes an ASCII name without a colon.
#[inline(always)]
fn word<'a>(rest: &mut &'a str) -> Option<&'a str> {
    rest.bytes().next().filter(|first| first.is_ascii_alphabetic() || *first == b'_')?;
    let length = rest.bytes().position(|byte| !byte.is_ascii_alphanumeric() && !matches!(byte, b'_' | b'-' | b'.'))?;
    let (word, after) = rest.split_at_checked(length)?;
    *rest = after;
    Some(word)
}

#[inline(always)]
fn name<'a>(rest: &mut &'a str) -> Option<Name<'a>> {
    let first = word(rest)?;
    let Some(after) = rest.strip_prefix(':') else { return Some(("", first)) };
    *rest = after;
    Some((first, word(rest)?))
}

/// The start tag that `text` starts with.
pub(super) fn start_tag(text: &str) -> Option<Tag<'_>> {
    let mut rest = text.strip_prefix('<')?;
    let (element, mut given) = (name(&mut rest)?, Vec::<Given<'_>>::new());
    loop {
        let spaces = rest.bytes().position(|byte| !matches!(byte, b' ' | b'\t' | b'\n' | b'\r'))?;
        rest = rest.get(spaces..)?;
        let at = text.len() - rest.len();
        match rest.as_bytes() {
            [b'>', ..] => return Some(Tag { name: element, given, end: at + 1, is_empty: false }),
            [b'/', b'>', ..] => return Some(Tag { name: element, given, end: at + 2, is_empty: true }),
            _ if spaces == 0 || given.len() == MOST_ATTRIBUTES => return None,
            _ => {}
        }
        let attribute = name(&mut rest)?;
        let &[b'=', quote @ (b'"' | b'\''), ref value @ ..] = rest.as_bytes() else { return None };
        let length =
            value.iter().take(super::markup::TEXT_PIECE).position(|&byte| byte == quote || !is_literal(byte))?;
        (value[length] == quote).then_some(())?;
        given.push((attribute, rest.get(2..2 + length)?.to_owned(), Some(at)));
        rest = rest.get(3 + length..)?;
    }
}

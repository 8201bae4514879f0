//! Characters as patterns see them: stepping through a subject, and which letters differ only in case.

use montane_text::unicode::{Case, simple_case};
pub use montane_text::unicode::{is_alnum, is_decimal, is_identifier, is_space};
use montane_text::utf8;
pub use montane_text::utf8::code_points as chars;

use crate::Kind;

/// Every character that is not its own lowercase lies in one of these ranges.
pub const UPPERCASE_BLOCKS: [(u32, u32); 12] = [
    (0x41, 0x5a),
    (0xc0, 0x556),
    (0x10a0, 0x13f5),
    (0x1c89, 0x1cbf),
    (0x1e00, 0x2183),
    (0x24b6, 0x2cf2),
    (0xa640, 0xa7f5),
    (0xff21, 0xff3a),
    (0x10400, 0x10d65),
    (0x118a0, 0x118bf),
    (0x16e40, 0x16e5f),
    (0x1e900, 0x1e921),
];

/// Different lowercase letters that share an uppercase, ordered by the first of each group.
pub const LOWERCASE_VARIANTS: [&[u32]; 24] = [
    &[0x69, 0x131],
    &[0x73, 0x17f],
    &[0xb5, 0x3bc],
    &[0x345, 0x3b9, 0x1fbe],
    &[0x390, 0x1fd3],
    &[0x3b0, 0x1fe3],
    &[0x3b2, 0x3d0],
    &[0x3b5, 0x3f5],
    &[0x3b8, 0x3d1],
    &[0x3ba, 0x3f0],
    &[0x3c0, 0x3d6],
    &[0x3c1, 0x3f1],
    &[0x3c2, 0x3c3],
    &[0x3c6, 0x3d5],
    &[0x432, 0x1c80],
    &[0x434, 0x1c81],
    &[0x43e, 0x1c82],
    &[0x441, 0x1c83],
    &[0x442, 0x1c84, 0x1c85],
    &[0x44a, 0x1c86],
    &[0x463, 0x1c87],
    &[0x1c88, 0xa64b],
    &[0x1e61, 0x1e9b],
    &[0xfb05, 0xfb06],
];

pub fn lower(code: u32) -> u32 {
    simple_case(code, Case::Lower)
}

pub fn is_cased(code: u32) -> bool {
    lower(code) != code || simple_case(code, Case::Upper) != code
}

pub fn repr(codes: &[u32]) -> String {
    let mut text = Vec::new();
    codes.iter().for_each(|&code| utf8::push(&mut text, code));
    montane_text::escape::str_repr(&text)
}

pub fn push_char(out: &mut Vec<u8>, code: u32, kind: Kind) {
    match kind {
        Kind::Text => utf8::push(out, code),
        Kind::Bytes => out.push(code as u8),
    }
}

/// The character at `position`, and the position after it.
#[inline(always)]
pub fn char_at<const MULTIBYTE: bool>(subject: &[u8], position: usize) -> Option<(u32, usize)> {
    let byte = *subject.get(position)?;
    if MULTIBYTE && byte >= 0x80 {
        return utf8::first(&subject[position..]).map(|(code, length)| (code, position + length));
    }
    Some((u32::from(byte), position + 1))
}

/// The start of the character after the one at `position`. The end of the subject counts as a character.
#[inline(always)]
pub fn next_start<const MULTIBYTE: bool>(subject: &[u8], position: usize) -> usize {
    position + subject.get(position).filter(|_| MULTIBYTE).map_or(1, |&lead| utf8::sequence_len(lead))
}

/// The start of the character before `position`, which is not 0.
#[inline(always)]
pub fn previous_start<const MULTIBYTE: bool>(subject: &[u8], mut position: usize) -> usize {
    position -= 1;
    while MULTIBYTE && position > 0 && utf8::is_continuation(subject[position]) {
        position -= 1;
    }
    position
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_blocks_hold_every_uppercase_character() {
        let listed = |code| UPPERCASE_BLOCKS.iter().any(|&(first, last)| (first..=last).contains(&code));
        assert_eq!((0..=utf8::MAX_CODE_POINT).find(|&code| lower(code) != code && !listed(code)), None);
    }
}

use crate::{unicode, utf8};

/// What the bytes of a text mean. It lets one algorithm serve `str` and `bytes`, with a fast path for ASCII.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Alphabet {
    /// `bytes`: each byte is a character, and only ASCII ones have properties.
    Bytes,
    /// A `str` known to be ASCII.
    Ascii,
    /// Any `str`.
    Unicode,
}

impl Alphabet {
    /// The first character and its length in bytes.
    #[inline(always)]
    pub fn first(self, text: &[u8]) -> Option<(u32, usize)> {
        if self == Self::Unicode { utf8::first(text) } else { text.first().map(|&byte| (byte.into(), 1)) }
    }

    /// The last character and its length in bytes.
    #[inline]
    pub fn last(self, text: &[u8]) -> Option<(u32, usize)> {
        if self == Self::Unicode { utf8::last(text) } else { text.last().map(|&byte| (byte.into(), 1)) }
    }

    #[inline]
    pub fn chars(self, text: &[u8]) -> Chars<'_> {
        Chars { alphabet: self, rest: text }
    }

    /// The number of characters.
    #[inline]
    pub fn count(self, text: &[u8]) -> usize {
        if self == Self::Unicode { utf8::count(text) } else { text.len() }
    }

    /// The first `count` characters, or all if there are fewer.
    #[inline]
    pub fn prefix(self, text: &[u8], count: usize) -> &[u8] {
        &text[..if self == Self::Unicode { utf8::offset(text, count) } else { count.min(text.len()) }]
    }

    #[inline]
    pub fn push_repeated(self, out: &mut Vec<u8>, point: u32, times: usize) {
        if self == Self::Bytes {
            out.resize(out.len() + times, point as u8)
        } else {
            utf8::push_repeated(out, point, times)
        }
    }

    /// Whether `point` has a property of [`unicode`].
    #[inline]
    pub fn has(self, point: u32, property: impl Fn(u32) -> bool) -> bool {
        (self != Self::Bytes || point < 0x80) && property(point)
    }

    #[inline]
    pub fn is_space(self, point: u32) -> bool {
        if self == Self::Bytes { matches!(point, 9..=13 | 32) } else { unicode::is_space(point) }
    }

    #[inline]
    pub fn is_line_break(self, point: u32) -> bool {
        if self == Self::Bytes { matches!(point, 10 | 13) } else { unicode::is_line_break(point) }
    }
}

/// The characters of a text.
pub struct Chars<'a> {
    pub alphabet: Alphabet,
    /// What has not been yielded yet.
    pub rest: &'a [u8],
}

impl Iterator for Chars<'_> {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        let (point, len) = self.alphabet.first(self.rest)?;
        self.rest = &self.rest[len..];
        Some(point)
    }
}

//! Where lines end.

use montane_text::utf8;
use montane_vm::prelude::*;

/// What a `newline` argument says ends a line.
#[derive(Clone, Copy, Default, PartialEq, Eq, State)]
pub enum LineEnd {
    #[default]
    Lf,
    Cr,
    CrLf,
    Any,
}

impl LineEnd {
    pub fn named(newline: &[u8]) -> Option<Self> {
        [Self::Lf, Self::Cr, Self::CrLf, Self::Any].into_iter().find(|end| end.name().as_bytes() == newline)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Lf => "\n",
            Self::Cr => "\r",
            Self::CrLf => "\r\n",
            Self::Any => "",
        }
    }

    /// The length of the first line with its ending, if it has one.
    #[inline]
    pub fn find(self, data: &[u8]) -> Option<usize> {
        match self {
            Self::Lf => memchr::memchr(b'\n', data).map(|at| at + 1),
            Self::Cr => memchr::memchr(b'\r', data).map(|at| at + 1),
            Self::CrLf => memchr::memmem::find(data, b"\r\n").map(|at| at + 2),
            Self::Any => {
                memchr::memchr2(b'\n', b'\r', data).map(|at| at + 1 + usize::from(data[at..].starts_with(b"\r\n")))
            }
        }
    }
}

/// The first `chars` characters of `text`.
#[inline]
pub fn first_chars(text: &[u8], chars: usize) -> &[u8] {
    if chars >= text.len() { text } else { &text[..utf8::offset(text, chars)] }
}

/// The first line of at most `chars` characters, and whether its ending or the limit stopped it.
#[inline]
pub fn first_line(text: &[u8], end: LineEnd, chars: usize) -> (&[u8], bool) {
    // Only as far as the limit can reach is searched, so that short reads of a long line stay linear.
    let window = &text[..text.len().min(chars.saturating_mul(4))];
    let ending = end.find(window);
    let line = first_chars(&text[..ending.unwrap_or(text.len())], chars);
    (line, ending.is_some() || chars <= text.len() && utf8::count(line) == chars)
}

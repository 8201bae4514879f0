//! The codecs that need no import.
//!
//! Each converts until it meets something that it cannot, and says where. The caller applies an error handler and
//! calls again from the position that the handler gives.

pub mod escapes;
pub mod multibyte;
mod single_byte;
mod utf;
pub mod utf7;

use std::ops::Range;

use crate::utf8;

/// No codec makes a byte longer than this, in either direction.
pub const MAX_GROWTH: usize = 4;

/// What could not be converted, as byte offsets into the input.
#[derive(Debug, PartialEq, Eq)]
pub struct Failure {
    pub range: Range<usize>,
    pub reason: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Order {
    Little,
    Big,
}

/// A stateless codec. Byte order marks are the business of [`Encoding`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Codec {
    Utf8,
    Utf16(Order),
    Utf32(Order),
    Ascii,
    Latin1,
    Cp1252,
}

impl Codec {
    /// The name in a `UnicodeError`.
    pub fn error_name(self) -> &'static str {
        match self {
            Codec::Utf8 => "utf-8",
            Codec::Utf16(Order::Little) => "utf-16-le",
            Codec::Utf16(Order::Big) => "utf-16-be",
            Codec::Utf32(Order::Little) => "utf-32-le",
            Codec::Utf32(Order::Big) => "utf-32-be",
            Codec::Ascii => "ascii",
            Codec::Latin1 => "latin-1",
            Codec::Cp1252 => "charmap",
        }
    }

    /// The size of a code unit in bytes.
    pub fn unit(self) -> usize {
        match self {
            Codec::Utf16(_) => 2,
            Codec::Utf32(_) => 4,
            _ => 1,
        }
    }

    /// Appends the text of `input[from..]`, and returns where it stopped. That is before the end only if the input
    /// ends within a character and is not `last`.
    pub fn decode(self, out: &mut Vec<u8>, input: &[u8], from: usize, last: bool) -> Result<usize, Failure> {
        match self {
            Codec::Utf8 => utf::decode_8(out, input, from, last),
            Codec::Utf16(order) => utf::decode_16(out, input, from, order, last),
            Codec::Utf32(order) => utf::decode_32(out, input, from, order, last),
            _ => single_byte::decode(out, input, from, self),
        }
    }

    /// Appends the encoding of the `str` in `text[from..]`.
    pub fn encode(self, out: &mut Vec<u8>, text: &[u8], from: usize) -> Result<(), Failure> {
        match self {
            Codec::Utf8 | Codec::Utf16(_) | Codec::Utf32(_) => utf::encode(out, text, from, self),
            _ => single_byte::encode(out, text, from, self),
        }
    }
}

/// The failure for the characters from `text[at]` on that `refuses` holds for.
pub fn refused_run(text: &[u8], at: usize, reason: &'static str, refuses: impl Fn(u32) -> bool) -> Failure {
    let run = utf8::code_points(&text[at..]).take_while(|&point| refuses(point));
    Failure { range: at..at + run.map(utf8::encoded_len).sum::<usize>(), reason }
}

/// A codec, and whether the encoded form starts with a byte order mark.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Encoding {
    pub codec: Codec,
    pub marked: bool,
}

impl Encoding {
    pub const UTF8: Encoding = Encoding { codec: Codec::Utf8, marked: false };

    /// The encoding with this name or common alias. Python's codec registry knows the rest.
    pub fn named(name: &[u8]) -> Option<Encoding> {
        let mut buffer = [0; 12];
        let normal = buffer.get_mut(..name.len())?;
        for (to, from) in normal.iter_mut().zip(name) {
            *to = if matches!(from, b'_' | b' ') { b'-' } else { from.to_ascii_lowercase() };
        }
        let (codec, marked) = match &*normal {
            b"utf-8" | b"utf8" => (Codec::Utf8, false),
            b"utf-8-sig" => (Codec::Utf8, true),
            b"utf-16" | b"utf16" => (Codec::Utf16(Order::Little), true),
            b"utf-16-le" | b"utf-16le" => (Codec::Utf16(Order::Little), false),
            b"utf-16-be" | b"utf-16be" => (Codec::Utf16(Order::Big), false),
            b"utf-32" | b"utf32" => (Codec::Utf32(Order::Little), true),
            b"utf-32-le" | b"utf-32le" => (Codec::Utf32(Order::Little), false),
            b"utf-32-be" | b"utf-32be" => (Codec::Utf32(Order::Big), false),
            b"ascii" | b"us-ascii" => (Codec::Ascii, false),
            b"latin-1" | b"latin1" | b"latin" | b"iso-8859-1" | b"iso8859-1" => (Codec::Latin1, false),
            b"cp1252" | b"windows-1252" => (Codec::Cp1252, false),
            _ => return None,
        };
        Some(Encoding { codec, marked })
    }

    /// The name in a `UnicodeEncodeError`.
    pub fn error_name(self) -> &'static str {
        match self.codec {
            Codec::Utf16(_) if self.marked => "utf-16",
            Codec::Utf32(_) if self.marked => "utf-32",
            codec => codec.error_name(),
        }
    }

    /// What the encoded form starts with.
    pub fn mark(self) -> &'static [u8] {
        match self.codec {
            _ if !self.marked => b"",
            Codec::Utf16(_) => b"\xFF\xFE",
            Codec::Utf32(_) => b"\xFF\xFE\0\0",
            _ => b"\xEF\xBB\xBF",
        }
    }

    /// The codec for `input`, and the length of the mark that it starts with.
    pub fn sniff(self, input: &[u8]) -> (Codec, usize) {
        match self.codec {
            codec if input.starts_with(self.mark()) => (codec, self.mark().len()),
            Codec::Utf16(_) if input.starts_with(b"\xFE\xFF") => (Codec::Utf16(Order::Big), 2),
            Codec::Utf32(_) if input.starts_with(b"\0\0\xFE\xFF") => (Codec::Utf32(Order::Big), 4),
            codec => (codec, 0),
        }
    }
}

impl Codec {
    /// Appends a surrogate as if it were a character, if this is a codec that could.
    pub fn encode_surrogate(self, out: &mut Vec<u8>, point: u32) -> bool {
        let possible = utf8::is_surrogate(point) && matches!(self, Codec::Utf8 | Codec::Utf16(_) | Codec::Utf32(_));
        if possible {
            utf::push(out, point, self);
        }
        possible
    }

    /// The surrogate that `input` starts with, and its length.
    pub fn decode_surrogate(self, input: &[u8]) -> Option<(u32, usize)> {
        let (point, len) = match (self, input) {
            (Codec::Utf8, [0xED, 0xA0..0xC0, 0x80..0xC0, ..]) => utf8::first(input)?,
            (Codec::Utf16(order), _) => (utf::unit_16(input, order)?, 2),
            (Codec::Utf32(order), _) => (utf::unit_32(input, order)?, 4),
            _ => return None,
        };
        utf8::is_surrogate(point).then_some((point, len))
    }
}

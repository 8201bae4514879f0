//! The one encoding of values that cross the boundary.
//!
//! A value is a tag byte, a payload, and then its children in order. Lengths and integers are LEB128. Each side
//! converts its own objects straight to and from this form, with no tree between.
//!
//! A value that may occur again is preceded by a *define* tag, which gives it the next slot; later occurrences name
//! the slot. That keeps aliases and cycles, and makes a repeated dict key cost two bytes.

mod kind;
mod reader;
mod writer;

pub use kind::Kind;
pub use reader::{Item, Reader, Text};
pub use writer::{Seen, Writer};

use serde::{Deserialize, Serialize};
use std::fmt;

/// How deeply values may nest. Every converter recurses, so this bounds its stack.
pub const MAX_DEPTH: usize = 500;

mod tag {
    pub const NONE: u8 = 0;
    pub const FALSE: u8 = 1;
    pub const TRUE: u8 = 2;
    pub const ELLIPSIS: u8 = 3;
    pub const INT: u8 = 4;
    pub const BIG_INT: u8 = 5;
    pub const FLOAT: u8 = 6;
    pub const COMPLEX: u8 = 7;
    pub const STR: u8 = 8;
    pub const BYTES: u8 = 9;
    pub const BYTE_ARRAY: u8 = 10;
    pub const LIST: u8 = 11;
    pub const TUPLE: u8 = 12;
    pub const SET: u8 = 13;
    pub const FROZEN_SET: u8 = 14;
    pub const DICT: u8 = 15;
    pub const RECORD: u8 = 16;
    pub const DEFINE: u8 = 17;
    pub const REF: u8 = 18;
}

/// One encoded value. No bytes at all stand for `None`, which is the default.
///
/// The bytes are untrusted until a [`Reader`] has been through them.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Packed(#[serde(with = "serde_bytes")] Vec<u8>);

impl Packed {
    /// `None`, which takes no allocation.
    pub const NONE: Self = Self(Vec::new());

    /// Encodes the one value that `write` writes.
    pub fn build(write: impl FnOnce(&mut Writer)) -> Self {
        let mut writer = Writer::new();
        write(&mut writer);
        writer.finish()
    }

    /// Takes bytes as they are. They are checked when they are read.
    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }

    /// The encoding.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The encoding, so that its allocation can be used again.
    pub fn bytes_mut(&mut self) -> &mut Vec<u8> {
        &mut self.0
    }

    /// A copy of a tuple in which the first `count` items, which must be paths, have been through `map`.
    pub fn map_leading_paths(&self, count: usize, map: impl Fn(&[u8]) -> Vec<u8>) -> Option<Self> {
        let (mut reader, mut writer) = (self.reader(), Writer::new());
        let Ok(Item::Tuple(len)) = reader.item() else { return None };
        writer.tuple(len);
        for _ in 0..count {
            let (Ok(Item::Record(Kind::Path)), Ok(Item::Str(path))) = (reader.item(), reader.item()) else {
                return None;
            };
            writer.record(Kind::Path);
            writer.text(&map(path.as_bytes()));
        }
        let mut mapped = writer.finish();
        mapped.0.extend_from_slice(reader.unread());
        Some(mapped)
    }

    /// Whether the value is `None`.
    pub fn is_none(&self) -> bool {
        matches!(self.0[..], [] | [tag::NONE])
    }

    /// Starts reading the value, item by item.
    pub fn reader(&self) -> Reader<'_> {
        Reader::new(if self.0.is_empty() { &[tag::NONE] } else { &self.0 })
    }
}

impl fmt::Debug for Packed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_object() {
            Ok(object) => object.fmt(f),
            Err(error) => write!(f, "<{error}>"),
        }
    }
}

/// Why bytes are not a value, or not the value that was expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PackedError {
    /// The bytes end inside a value.
    Truncated,
    /// Bytes follow the value.
    TrailingBytes,
    /// This byte starts no value.
    UnknownTag(u8),
    /// A number is malformed.
    BadInteger,
    /// A string is not valid text.
    BadText,
    /// An alias names a value that has not been defined.
    BadReference,
    /// Values nest beyond the limit.
    TooDeep,
    /// Copying each alias into a tree would take far more memory than the encoding does.
    TooManyAliases,
    /// The value is well formed, but not of the type that is named here.
    Expected(&'static str),
}

impl fmt::Display for PackedError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Truncated => f.write_str("the value is cut short"),
            Self::TrailingBytes => f.write_str("bytes follow the value"),
            Self::UnknownTag(tag) => write!(f, "the value has the unknown tag {tag}"),
            Self::BadInteger => f.write_str("the value has a malformed integer"),
            Self::BadText => f.write_str("the value has malformed text"),
            Self::BadReference => f.write_str("the value refers to a part that it lacks"),
            Self::TooDeep => write!(f, "the value is nested more than {MAX_DEPTH} levels deep"),
            Self::TooManyAliases => f.write_str("the value repeats its parts too often to be copied"),
            Self::Expected(what) => write!(f, "expected {what}"),
        }
    }
}

impl std::error::Error for PackedError {}

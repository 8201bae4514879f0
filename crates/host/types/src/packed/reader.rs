use super::{Kind, MAX_DEPTH, PackedError, tag};
use std::borrow::Cow;

type Result<T> = std::result::Result<T, PackedError>;

/// A scalar, or the header of a value whose children follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item<'a> {
    /// `None`
    None,
    /// `...`
    Ellipsis,
    /// `True` or `False`.
    Bool(bool),
    /// An `int` that fits 64 bits.
    Int(i64),
    /// The magnitude is little-endian, and may be small.
    BigInt {
        /// Whether it is below zero.
        negative: bool,
        /// Its absolute value.
        magnitude: &'a [u8],
    },
    /// A `float`.
    Float(f64),
    /// A `complex`: its real and imaginary parts.
    Complex(f64, f64),
    /// A `str`.
    Str(Text<'a>),
    /// A `bytes` object.
    Bytes(&'a [u8]),
    /// A `bytearray`.
    ByteArray(&'a [u8]),
    /// A `list`, of which this many items follow.
    List(usize),
    /// A `tuple`, of which this many items follow.
    Tuple(usize),
    /// A `set`, of which this many elements follow.
    Set(usize),
    /// A `frozenset`, of which this many elements follow.
    FrozenSet(usize),
    /// A `dict`, of which this many keys follow, each with its value.
    Dict(usize),
    /// A value of this kind, whose [fields](Kind::fields) follow.
    Record(Kind),
    /// The next value takes the next slot, counting from 0.
    Define,
    /// The value in a slot. In a cycle, that value is still being read.
    Ref(usize),
}

/// Checked text: UTF-8 in which each surrogate takes three bytes of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Text<'a> {
    bytes: &'a [u8],
    ascii: bool,
}

impl<'a> Text<'a> {
    #[inline]
    fn check(bytes: &'a [u8]) -> Result<Self> {
        let ascii = bytes.is_ascii();
        let mut rest = bytes;
        while !ascii && let Err(error) = str::from_utf8(rest) {
            let [0xED, 0xA0..=0xBF, 0x80..=0xBF, after @ ..] = &rest[error.valid_up_to()..] else {
                return Err(PackedError::BadText);
            };
            rest = after;
        }
        Ok(Self { bytes, ascii })
    }

    /// The text as UTF-8, in which a surrogate is encoded like any other code point.
    pub fn as_bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// Whether every character is ASCII. Takes constant time.
    pub fn is_ascii(self) -> bool {
        self.ascii
    }

    /// The text, with replacement characters for any surrogates.
    pub fn to_str_lossy(self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.bytes)
    }
}

/// Reads a value item by item, checking each.
///
/// Every child that a header announces is counted against the bytes that remain, so a consumer can reserve room for
/// the lengths it is given. A consumer that recurses brackets each level with [`enter`](Self::enter) and
/// [`leave`](Self::leave).
#[derive(Clone)]
pub struct Reader<'a> {
    rest: &'a [u8],
    /// Values announced and not yet begun.
    owed: usize,
    slots: usize,
    depth: usize,
}

impl<'a> Reader<'a> {
    pub(super) fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, owed: 1, slots: 0, depth: 0 }
    }

    /// Counts a level of nesting, and fails beyond the limit.
    #[inline]
    pub fn enter(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH { Err(PackedError::TooDeep) } else { Ok(()) }
    }

    /// Ends the level that [`Self::enter`] began.
    #[inline]
    pub fn leave(&mut self) {
        self.depth = self.depth.saturating_sub(1);
    }

    /// The bytes of the items that are left.
    pub fn unread(&self) -> &'a [u8] {
        self.rest
    }

    pub(crate) fn at_depth_of(&self, other: &Self) -> Self {
        Self { depth: other.depth, ..self.clone() }
    }

    /// Checks that the whole value has been read, and that nothing follows it.
    pub fn finish(self) -> Result<()> {
        if self.rest.is_empty() && self.owed == 0 { Ok(()) } else { Err(PackedError::TrailingBytes) }
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (first, rest) = self.rest.split_first_chunk().ok_or(PackedError::Truncated)?;
        self.rest = rest;
        Ok(*first)
    }

    #[inline]
    fn byte(&mut self) -> Result<u8> {
        self.array().map(|[byte]| byte)
    }

    #[inline]
    fn float(&mut self) -> Result<f64> {
        self.array().map(f64::from_le_bytes)
    }

    #[inline]
    fn number(&mut self) -> Result<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(PackedError::BadInteger)
    }

    #[inline]
    fn size(&mut self) -> Result<usize> {
        usize::try_from(self.number()?).map_err(|_| PackedError::Truncated)
    }

    #[inline]
    fn blob(&mut self) -> Result<&'a [u8]> {
        let len = self.size()?;
        self.rest.split_off(..len).ok_or(PackedError::Truncated)
    }

    #[inline]
    fn owe(&mut self, children: usize) -> Result<()> {
        self.owed = self.owed.saturating_add(children);
        if self.owed > self.rest.len() { Err(PackedError::Truncated) } else { Ok(()) }
    }

    #[inline]
    fn length(&mut self, children_each: usize) -> Result<usize> {
        let len = self.size()?;
        self.owe(len.saturating_mul(children_each))?;
        Ok(len)
    }

    /// Reads the next scalar or header.
    #[inline]
    pub fn item(&mut self) -> Result<Item<'a>> {
        self.owed = self.owed.checked_sub(1).ok_or(PackedError::Truncated)?;
        Ok(match self.byte()? {
            tag::NONE => Item::None,
            tag::FALSE => Item::Bool(false),
            tag::TRUE => Item::Bool(true),
            tag::ELLIPSIS => Item::Ellipsis,
            tag::INT => {
                let zigzag = self.number()?;
                Item::Int((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
            }
            tag::BIG_INT => Item::BigInt { magnitude: self.blob()?, negative: self.byte()? != 0 },
            tag::FLOAT => Item::Float(self.float()?),
            tag::COMPLEX => Item::Complex(self.float()?, self.float()?),
            tag::STR => Item::Str(Text::check(self.blob()?)?),
            tag::BYTES => Item::Bytes(self.blob()?),
            tag::BYTE_ARRAY => Item::ByteArray(self.blob()?),
            tag::LIST => Item::List(self.length(1)?),
            tag::TUPLE => Item::Tuple(self.length(1)?),
            tag::SET => Item::Set(self.length(1)?),
            tag::FROZEN_SET => Item::FrozenSet(self.length(1)?),
            tag::DICT => Item::Dict(self.length(2)?),
            tag::RECORD => {
                let code = self.byte()?;
                let kind = Kind::from_code(code).ok_or(PackedError::UnknownTag(code))?;
                self.owe(kind.fields().len())?;
                Item::Record(kind)
            }
            tag::DEFINE if matches!(self.rest, [tag::DEFINE | tag::REF, ..]) => return Err(PackedError::BadReference),
            tag::DEFINE => {
                self.owe(1)?;
                self.slots += 1;
                Item::Define
            }
            tag::REF => match self.size()? {
                slot if slot < self.slots => Item::Ref(slot),
                _ => return Err(PackedError::BadReference),
            },
            unknown => return Err(PackedError::UnknownTag(unknown)),
        })
    }
}

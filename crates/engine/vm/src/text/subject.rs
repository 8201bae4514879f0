//! The receiver of a method that `str`, `bytes` and `bytearray` all have.

use std::ops::{Deref, Range};

use montane_text::Alphabet;

use super::Filler;
use crate::builtins::bytearray::ByteArray;
use crate::builtins::bytes::{Buffer, Bytes, copy_of};
use crate::native::{FromValue, Site};
use crate::object::Kind;
use crate::prelude::*;

#[derive(Clone, Copy)]
enum Family<'a> {
    Str(&'a Ref<Str>),
    Bytes,
    ByteArray,
}

/// A `str`, `bytes` or `bytearray`. It dereferences to its bytes.
pub(crate) struct Text<'a> {
    pub value: &'a Value,
    pub alphabet: Alphabet,
    family: Family<'a>,
    bytes: Buffer<'a>,
}

impl Deref for Text<'_> {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

impl<'a> FromValue<'a> for Text<'a> {
    #[inline(always)]
    fn from_value(_: &mut Vm, value: &'a Value, site: Site) -> PyResult<Self> {
        Self::of(value).ok_or_else(|| site.wrong_type("str", value))
    }
}

/// A [`Text`] that the compiler knows to be a `str`, so that it drops the other cases from what it inlines.
pub(crate) struct StrText<'a>(Text<'a>);

impl<'a> Deref for StrText<'a> {
    type Target = Text<'a>;

    #[inline(always)]
    fn deref(&self) -> &Text<'a> {
        &self.0
    }
}

impl<'a> FromValue<'a> for StrText<'a> {
    #[inline(always)]
    fn from_value(vm: &mut Vm, value: &'a Value, site: Site) -> PyResult<Self> {
        <&Ref<Str>>::from_value(vm, value, site).map(|text| Self(Text::of_str(text)))
    }
}

impl<'a> Text<'a> {
    #[inline(always)]
    pub fn of(value: &'a Value) -> Option<Self> {
        value.downcast::<Str>().map_or_else(|| Self::of_binary(value), |text| Some(Self::of_str(text)))
    }

    #[inline(always)]
    pub(super) fn of_str(text: &'a Ref<Str>) -> Self {
        let bytes = Buffer::borrowed(text.as_bytes());
        Self { value: text.as_value(), alphabet: text.alphabet(), family: Family::Str(text), bytes }
    }

    #[inline(always)]
    fn of_binary(value: &'a Value) -> Option<Self> {
        let (family, bytes) = match value.downcast::<Bytes>() {
            Some(bytes) => (Family::Bytes, Buffer::borrowed(bytes)),
            None => (Family::ByteArray, value.downcast::<ByteArray>()?.read()),
        };
        Some(Self { value, alphabet: Alphabet::Bytes, family, bytes })
    }

    pub fn into_buffer(self) -> Buffer<'a> {
        self.bytes
    }

    #[inline(always)]
    pub fn is_str(&self) -> bool {
        matches!(self.family, Family::Str(_))
    }

    pub fn is_mutable(&self) -> bool {
        matches!(self.family, Family::ByteArray)
    }

    /// The length that Python sees.
    #[inline(always)]
    pub fn chars(&self) -> usize {
        if let Family::Str(text) = self.family { text.len() } else { self.len() }
    }

    /// Where the character `index` starts, or the end.
    #[inline(always)]
    pub fn offset(&self, index: usize) -> usize {
        if let Family::Str(text) = self.family { text.byte_offset(index) } else { index.min(self.len()) }
    }

    /// The index of the character at the byte `offset`.
    #[inline(always)]
    pub fn index_at(&self, offset: usize) -> usize {
        if let Family::Str(text) = self.family { text.char_index(offset) } else { offset }
    }

    /// The bytes between two optional indices, or `None` if the start lies after the end.
    #[inline(always)]
    pub fn window(&self, start: Option<Bound>, end: Option<Bound>) -> Option<Range<usize>> {
        if start.is_none() && end.is_none() {
            return Some(0..self.len());
        }
        let len = self.chars() as i64;
        let resolve = |Bound(index)| if index < 0 { (index + len).max(0) } else { index };
        let (start, end) = (start.map_or(0, resolve), end.map_or(len, resolve).min(len));
        (start <= end).then(|| self.offset(start as usize)..self.offset(end as usize))
    }

    /// The contents of an argument of the receiver's kind. The parts of `wrong` start the message when a `str` is due.
    #[inline(always)]
    pub fn operand<'b>(&self, vm: &mut Vm, value: &'b Value, wrong: [&str; 3]) -> PyResult<Buffer<'b>> {
        match value.downcast::<Str>() {
            _ if !self.is_str() => Buffer::require(vm, value),
            Some(text) => Ok(Buffer::borrowed(text.as_bytes())),
            None => Err(not_a_str(value, wrong)),
        }
    }

    /// Whether it is exactly a `str` or a `bytes`.
    #[inline(always)]
    pub fn is_exact(&self) -> bool {
        matches!(self.value.kind(), Kind::Str | Kind::Bytes)
    }

    /// The receiver as a result: itself if it is exact and immutable, else a copy.
    #[inline(always)]
    pub fn unchanged(&self) -> PyResult<Value> {
        if self.is_exact() { Ok(self.value.clone()) } else { self.make(self) }
    }

    /// A result that is a part of the receiver.
    #[inline(always)]
    pub fn piece(&self, part: &[u8]) -> PyResult<Value> {
        match self.family {
            _ if part.len() == self.len() => self.unchanged(),
            Family::Str(text) => reserve(part.len()).map(|()| text.piece(part).into()),
            _ => self.make(part),
        }
    }

    /// A result of the receiver's kind.
    pub fn make(&self, bytes: &[u8]) -> PyResult<Value> {
        if self.is_str() { super::new_str(bytes).map(Into::into) } else { Ok(self.binary(copy_of(bytes)?)) }
    }

    #[inline(always)]
    fn binary(&self, data: HeapVec<u8>) -> Value {
        if self.is_mutable() { ByteArray::from_vec(data).into() } else { Bytes::from_vec(data).into() }
    }

    /// A result of the receiver's kind with these sizes, which `fill` writes in place.
    #[inline(always)]
    pub fn build(
        &self,
        vm: &mut Vm,
        bytes: usize,
        chars: usize,
        fill: impl FnOnce(&mut Filler<'_>),
    ) -> PyResult<Value> {
        reserve(bytes)?;
        vm.charge_bytes(bytes)?;

        if self.is_str() {
            return Str::build(bytes, chars, fill).map(Into::into);
        }
        Filler::vector(bytes, fill).map(|data| self.binary(data))
    }
}

#[cold]
fn not_a_str(value: &Value, [before, method, after]: [&str; 3]) -> PyErr {
    let given = if value.is_none() && after.contains("argument") { "None".to_owned() } else { value.type_name() };
    type_error!("{before}{method}{after}, not {given}")
}

/// The `start` or `end` of a search.
#[derive(Clone, Copy)]
pub(crate) struct Bound(i64);

impl FromValue<'_> for Bound {
    #[inline]
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        crate::builtins::slice::bound(vm, value).map(|index| Self(index.unwrap_or(0)))
    }
}

/// A count that Python passes as a signed number, of which a negative one means `negative`.
#[inline]
pub(crate) fn count_or(count: i64, negative: usize) -> usize {
    if count < 0 { negative } else { usize::try_from(count).unwrap_or(usize::MAX) }
}

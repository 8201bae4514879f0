//! Reading and writing bytes-like objects.

use std::ops::{Deref, Range};
use std::rc::Rc;

use super::Bytes;
use crate::builtins::bytearray::ByteArray;
use crate::builtins::memoryview::MemoryView;
use crate::native::{FromValue, Site};
use crate::prelude::*;

/// The contents that a bytes-like object had when this was made. Python code may run while it is held: a `bytearray`
/// that changes meanwhile makes itself a copy.
pub struct Buffer<'a>(Source<'a>);

enum Source<'a> {
    Borrowed(&'a [u8]),
    Immutable(Ref<Bytes>, Range<usize>),
    Shared(Rc<HeapVec<u8>>, Range<usize>),
}

/// Whether no subclass has replaced `__buffer__`.
#[inline(always)]
fn exports_itself(value: &Value) -> bool {
    let class = value.class();
    class.heap().is_none() || !class.overrides(class.payload_class(), s!("__buffer__"))
}

impl<'a> Buffer<'a> {
    /// `None` if `value` is not bytes-like.
    #[inline]
    pub fn of(vm: &mut Vm, value: &'a Value) -> PyResult<Option<Self>> {
        if let Some(bytes) = value.downcast::<Bytes>().filter(|_| exports_itself(value)) {
            return Ok(Some(Self::borrowed(bytes)));
        }
        if let Some(array) = value.downcast::<ByteArray>().filter(|_| exports_itself(value)) {
            return Ok(Some(array.read()));
        }
        MemoryView::exported_by(vm, value)?.map(|view| view.contiguous()).transpose()
    }

    /// As [`Self::of`], but the items of a view with gaps are copied together.
    pub fn gathered(vm: &mut Vm, value: &'a Value) -> PyResult<Option<Self>> {
        match value.downcast::<MemoryView>() {
            Some(view) => Ok(Some(Self::immutable(Bytes::from_vec(view.gather(vm)?)))),
            None => Self::of(vm, value),
        }
    }

    /// As [`Self::of`], with the usual `TypeError`.
    #[inline]
    pub fn require(vm: &mut Vm, value: &'a Value) -> PyResult<Self> {
        Self::of(vm, value)?.ok_or_else(|| type_error!("a bytes-like object is required, not '{}'", value.type_name()))
    }

    /// A buffer over bytes that belong to no object.
    #[inline]
    pub fn borrowed(bytes: &'a [u8]) -> Self {
        Self(Source::Borrowed(bytes))
    }

    /// A buffer that keeps `bytes` alive.
    #[inline]
    pub fn immutable(bytes: Ref<Bytes>) -> Self {
        let all = 0..bytes.len();
        Self(Source::Immutable(bytes, all))
    }

    pub(crate) fn shared(bytes: Rc<HeapVec<u8>>, range: Range<usize>) -> Self {
        Self(Source::Shared(bytes, range))
    }

    /// Only the bytes in `part`, if they are all there.
    pub(crate) fn narrow(mut self, part: Range<usize>) -> Option<Self> {
        self.get(part.clone())?;
        match &mut self.0 {
            Source::Borrowed(bytes) => *bytes = &bytes[part],
            Source::Immutable(_, range) | Source::Shared(_, range) => {
                *range = range.start + part.start..range.start + part.end
            }
        }
        Some(self)
    }
}

impl Deref for Buffer<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match &self.0 {
            Source::Borrowed(bytes) => bytes,
            Source::Immutable(bytes, range) => &bytes[range.clone()],
            Source::Shared(bytes, range) => &bytes[range.clone()],
        }
    }
}

impl<'a> FromValue<'a> for Buffer<'a> {
    #[inline]
    fn from_value(vm: &mut Vm, value: &'a Value, _: Site) -> PyResult<Self> {
        Self::require(vm, value)
    }
}

/// A bytes-like object that can be written to. It cannot be resized while this is held.
pub struct Writable {
    array: Ref<ByteArray>,
    range: Range<usize>,
    _pin: Rc<()>,
}

impl Writable {
    /// `None` if `value` is not bytes-like, is read-only or is not contiguous.
    pub fn of(vm: &mut Vm, value: &Value) -> PyResult<Option<Self>> {
        let place = match value.downcast::<ByteArray>() {
            Some(array) => Some((array.clone(), 0..array.len())),
            None => MemoryView::exported_by(vm, value)?.map(|view| view.writable_range()).transpose()?.flatten(),
        };
        Ok(place.map(|(array, range)| Self { _pin: array.pin(), array, range }))
    }

    /// The count of bytes that can be written.
    pub fn len(&self) -> usize {
        self.range.len()
    }

    /// Whether there is no room for a byte.
    pub fn is_empty(&self) -> bool {
        self.range.is_empty()
    }

    /// Overwrites the bytes from `offset` on with as much of `data` as fits.
    pub fn write(&self, offset: usize, data: &[u8]) -> PyResult<()> {
        self.array.modify(|bytes| {
            let target =
                bytes.get_mut(self.range.clone()).and_then(|bytes| bytes.get_mut(offset..)).unwrap_or_default();
            let count = target.len().min(data.len());
            target[..count].copy_from_slice(&data[..count]);
        })
    }
}

impl FromValue<'_> for Writable {
    fn from_value(vm: &mut Vm, value: &Value, site: Site) -> PyResult<Self> {
        Self::of(vm, value)?.ok_or_else(|| site.wrong_type("read-write bytes-like object", value))
    }
}

//! The storage that an array shares with its views.

use std::cell::RefCell;

use crate::prelude::*;

/// The bytes that an object takes in an item.
pub const OBJECT_SIZE: usize = 8;

/// Python objects are never kept as bytes, so no view can forge one. The object at byte `offset` is number
/// `offset / 8` here: objects do not overlap, so no two share a number even where they are not aligned.
#[derive(State)]
#[state(name = "numpy.Objects")]
struct Objects(RefCell<HeapVec<Value>>);

class!(OBJECTS: Objects = ClassDef::new("numpy._Objects").hidden());

/// Each access checks that the storage still has its size and is not being written, so none can panic.
#[derive(Clone, State)]
#[state(name = "numpy.Memory")]
pub struct Memory {
    /// A `bytearray` or a `bytes`; `None` if the items are objects and nothing else.
    bytes: Value,
    objects: Option<Ref<Objects>>,
    len: usize,
}

#[cold]
fn unavailable() -> PyErr {
    error!(exc::BUFFER_ERROR, "the array's memory is being written, or does not hold items of this type")
}

impl Memory {
    /// Zeros, and `None` for each object.
    pub(super) fn zeroed(len: usize, dtype: &DType) -> PyResult<Self> {
        let bytes =
            if dtype.kind().is_boxed() { Value::none() } else { ByteArray::from_vec(HeapVec::zeroed(len)?).into() };
        let mut objects = HeapVec::new();
        if !dtype.has_objects() {
            return Ok(Self { bytes, objects: None, len });
        }
        objects.grow(len.div_ceil(OBJECT_SIZE))?;
        objects.resize(
            len.div_ceil(OBJECT_SIZE),
            if dtype.kind() == Kind::String { Str::empty().into() } else { Value::none() },
        );
        Ok(Self { bytes, objects: Some(Ref::new(Objects(RefCell::new(objects)))), len })
    }

    #[inline]
    pub fn of_bytes(bytes: HeapVec<u8>) -> Self {
        Self { len: bytes.len(), bytes: ByteArray::from_vec(bytes).into(), objects: None }
    }

    pub fn of_objects(objects: HeapVec<Value>) -> Self {
        let len = objects.len() * OBJECT_SIZE;
        Self { bytes: Value::none(), objects: Some(Ref::new(Objects(RefCell::new(objects)))), len }
    }

    /// The memory of a `bytes` or a `bytearray`, itself and not a copy.
    pub fn borrowed(bytes: Value) -> Self {
        let len = bytes.downcast::<ByteArray>().map(|array| array.len());
        Self { len: len.or_else(|| Some(bytes.downcast::<Bytes>()?.len())).unwrap_or(0), bytes, objects: None }
    }

    /// In bytes.
    #[inline]
    pub fn size(&self) -> usize {
        self.len
    }

    /// The object that holds the storage, whose identity is that of the memory.
    #[inline]
    pub fn holder(&self) -> &Value {
        self.objects.as_ref().map_or(&self.bytes, Ref::as_value)
    }

    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        self.holder().is(other.holder())
    }

    /// Whether it is a `bytes`, which no array may write.
    pub fn is_frozen(&self) -> bool {
        self.bytes.downcast::<Bytes>().is_some()
    }

    /// Whether it has bytes, and is not just objects.
    #[inline]
    pub fn has_bytes(&self) -> bool {
        !self.bytes.is_none()
    }

    /// All the bytes as they are now. Python code may run while they are held, but a write meanwhile must copy the
    /// whole memory first: let go of them before writing to it.
    #[inline]
    pub fn bytes(&self) -> PyResult<Buffer<'static>> {
        let bytes = match self.bytes.downcast::<ByteArray>() {
            Some(array) => (!array.is_being_modified()).then(|| array.read()),
            None => self.bytes.downcast::<Bytes>().map(|bytes| Buffer::immutable(bytes.clone())),
        };
        bytes.filter(|bytes| bytes.len() >= self.len).ok_or_else(unavailable)
    }

    /// `write` may charge the VM and read other memory, but runs no Python code.
    #[inline]
    pub(super) fn write_bytes<R>(&self, write: impl FnOnce(&mut [u8]) -> R) -> PyResult<R> {
        let array = self.bytes.downcast::<ByteArray>();
        array
            .filter(|array| !array.is_being_modified() && array.len() >= self.len)
            .ok_or_else(unavailable)?
            .modify(write)
    }

    /// All the objects: the one at a byte offset is at `offset / OBJECT_SIZE`. `read` runs no Python code.
    #[inline]
    pub fn with_objects<R>(&self, read: impl FnOnce(&[Value]) -> R) -> PyResult<R> {
        let objects = self.objects.as_ref().and_then(|objects| objects.0.try_borrow().ok());
        objects.map(|objects| read(&objects)).ok_or_else(unavailable)
    }

    #[inline]
    pub(super) fn write_objects<R>(&self, write: impl FnOnce(&mut [Value]) -> R) -> PyResult<R> {
        let objects = self.objects.as_ref().and_then(|objects| objects.0.try_borrow_mut().ok());
        objects.map(|mut objects| write(&mut objects)).ok_or_else(unavailable)
    }

    /// For a dump: whether there is an object for each place.
    pub(super) fn is_valid(&self) -> bool {
        self.objects.as_ref().is_none_or(|objects| objects.0.borrow().len() >= self.len.div_ceil(OBJECT_SIZE))
    }
}

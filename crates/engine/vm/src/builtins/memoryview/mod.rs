//! `memoryview`

mod geometry;
mod items;
mod methods;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use geometry::Geometry;
pub use items::Scalar;
use montane_binary::layout;

use super::bytearray::ByteArray;
use super::bytes::{Buffer, Bytes};
use crate::prelude::*;

/// Items in memory, as the buffer protocol describes them. They may lie outside it.
pub struct Strided {
    /// A `bytes` or a `bytearray`.
    pub memory: Value,
    /// In the syntax of `struct`.
    pub format: Ref<Str>,
    /// In bytes.
    pub item_size: usize,
    /// Of the first item, in bytes.
    pub offset: usize,
    /// The length of each dimension.
    pub shape: Vec<usize>,
    /// For each dimension, the bytes from one item to the next.
    pub strides: Vec<i64>,
    /// Whether writing is forbidden.
    pub readonly: bool,
}

/// The payload of `memoryview`: a window on the bytes of another object.
#[derive(State)]
#[state(check = Self::restore)]
pub struct MemoryView {
    /// The `bytes` or `bytearray` that holds the memory; `None` once the view is released.
    memory: Slot<Option<Value>>,
    /// What `obj` shows.
    exporter: Slot,
    geometry: Geometry,
    readonly: bool,
    hash: Cell<Option<i64>>,
    #[state(skip)]
    pin: RefCell<Option<Rc<()>>>,
}

class!(
    /// The class `memoryview`.
    pub MEMORYVIEW: MemoryView = ClassDef::new("memoryview").item(MemoryView::byte).weak().sequence()
);

/// A format's code, kind and size, unless it is one that views cannot interpret.
fn code_of(format: &Str) -> Option<(u8, layout::Kind, usize)> {
    let ([code] | [b'@', code]) = *format.as_bytes() else { return None };
    layout::describe(code, true).filter(|_| !b"spxFD".contains(&code)).map(|(kind, size)| (code, kind, size))
}

impl Ref<MemoryView> {
    /// The view, if it suits the `flags` of a `__buffer__` call.
    pub fn check_request(self, flags: i32) -> PyResult<Self> {
        const WRITABLE: i32 = 1;
        if self.readonly && flags & WRITABLE != 0 {
            Err(error!(exc::BUFFER_ERROR, "Object is not writable."))
        } else {
            Ok(self)
        }
    }
}

fn out_of_bounds() -> PyErr {
    error!(exc::BUFFER_ERROR, "memoryview: the view lies outside its buffer")
}

impl MemoryView {
    fn new(memory: Value, exporter: Value, geometry: Geometry, readonly: bool) -> Ref<Self> {
        let pin = RefCell::new(memory.downcast::<ByteArray>().map(|array| array.pin()));
        let (memory, exporter) = (Slot::new(Some(memory)), Slot::new(exporter));
        Ref::new(Self { memory, exporter, geometry, readonly, hash: Cell::new(None), pin })
    }

    /// A view of all of `memory`, a `bytes` or `bytearray`, for the `__buffer__` of `exporter`.
    pub fn of_items(memory: &Value, exporter: &Value, format: u8, item_size: usize) -> Ref<Self> {
        let (size, readonly) = match memory.downcast::<ByteArray>() {
            Some(array) => (array.len(), false),
            None => (memory.downcast::<Bytes>().map_or(0, |bytes| bytes.len()), true),
        };
        let (format, shape) = (Str::from_ascii(format), vec![size / item_size]);
        let geometry =
            Geometry { format, item_size, shape, offset: 0, stride: item_size as i64, inner_strides: Vec::new() };
        Self::new(memory.clone(), exporter.clone(), geometry, readonly)
    }

    /// A view of any dimensions and strides, for the `__buffer__` of `exporter`.
    pub fn strided(exporter: &Value, items: Strided) -> PyResult<Ref<Self>> {
        let Strided { memory, format, item_size, offset, shape, strides, readonly } = items;
        let (&stride, inner) = strides.split_first().unwrap_or((&0, &[]));
        let geometry = Geometry { format, item_size, shape, offset, stride, inner_strides: inner.to_vec() };
        let view = Self::new(memory, exporter.clone(), geometry, readonly);
        view.restore().then_some(view).ok_or_else(|| error!(exc::BUFFER_ERROR, "memoryview: the view is too large"))
    }

    /// Where its items lie. The memory keeps its size for as long as this view is not released.
    pub fn items(&self) -> PyResult<Strided> {
        let Geometry { format, item_size, shape, offset, .. } = self.geometry.clone();
        let strides = (0..shape.len()).map(|dimension| self.geometry.stride_of(dimension)).collect();
        Ok(Strided { memory: self.memory()?, format, item_size, offset, shape, strides, readonly: self.readonly })
    }

    /// The view that `value` offers of itself, if it is bytes-like.
    pub fn exported_by(vm: &mut Vm, value: &Value) -> PyResult<Option<Ref<Self>>> {
        /// `inspect.BufferFlags.FULL_RO`
        const ANY_SHAPE: i64 = 0x11C;
        if let Some(view) = value.downcast::<Self>() {
            return Ok(Some(view.clone()));
        }
        let view = vm.call_special(value, s!("__buffer__"), &[ANY_SHAPE.into()])?;
        view.map(|view| view.into_ref().map_err(|_| type_error!("__buffer__ returned non-memoryview object")))
            .transpose()
    }

    /// Pins the memory of a view that was loaded, and says whether the view makes sense.
    fn restore(&self) -> bool {
        self.pin.replace(self.memory.get().and_then(|memory| Some(memory.downcast::<ByteArray>()?.pin())));
        let Geometry { item_size, format, .. } = &self.geometry;
        code_of(format).is_none_or(|(_, _, size)| size == *item_size) && self.geometry.is_moderate()
    }

    fn release(&self) {
        self.memory.take();
        self.exporter.take();
        self.pin.take();
    }

    /// The `__release_buffer__` of `exporter`.
    pub fn release_from(&self, exporter: &Value) -> PyResult<()> {
        self.memory().map_err(|_| value_error!("memoryview's buffer has already been released"))?;
        if !self.exporter.get().is(exporter) {
            return Err(value_error!("memoryview's buffer does not point to this object"));
        }
        self.release();
        Ok(())
    }

    /// A copy of the items, in order.
    pub(crate) fn gather(&self, vm: &mut Vm) -> PyResult<HeapVec<u8>> {
        let (memory, mut bytes) = (self.read_memory()?, HeapVec::new());
        bytes.grow(self.geometry.size())?;
        vm.charge(self.geometry.size() / if self.geometry.is_contiguous() { 64 } else { 2 })?;
        self.geometry.pieces().try_for_each(|piece| bytes.add_all(memory.get(piece).ok_or_else(out_of_bounds)?))?;
        Ok(bytes)
    }

    fn memory(&self) -> PyResult<Value> {
        self.memory.get().ok_or_else(|| value_error!("operation forbidden on released memoryview object"))
    }

    fn read_memory(&self) -> PyResult<Buffer<'static>> {
        match self.memory()?.into_ref::<Bytes>() {
            Ok(bytes) => Ok(Buffer::immutable(bytes)),
            Err(other) => other.downcast::<ByteArray>().map(|array| array.read()).ok_or_else(out_of_bounds),
        }
    }

    pub(crate) fn contiguous(&self) -> PyResult<Buffer<'static>> {
        let memory = self.read_memory()?;
        if !self.geometry.is_contiguous() {
            return Err(error!(exc::BUFFER_ERROR, "memoryview: underlying buffer is not C-contiguous"));
        }
        memory.narrow(self.geometry.span()).ok_or_else(out_of_bounds)
    }

    pub(crate) fn writable_range(&self) -> PyResult<Option<(Ref<ByteArray>, Range<usize>)>> {
        let array = self.memory()?.into_ref().ok().filter(|_| !self.readonly && self.geometry.is_contiguous());
        Ok(array.map(|array| (array, self.geometry.span())))
    }
}

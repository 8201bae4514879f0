//! `memoryview`

mod items;
mod methods;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

pub use items::Scalar;
use montane_binary::layout;

use super::bytearray::ByteArray;
use super::bytes::{Buffer, Bytes};
use crate::prelude::*;

/// Where a view's items lie. Only the first dimension can be sliced, so each row of it is contiguous.
#[derive(Clone, State)]
struct Geometry {
    /// A native `struct` code, possibly after `@`.
    format: Ref<Str>,
    item_size: usize,
    shape: Vec<usize>,
    /// Of the first row, in bytes.
    offset: usize,
    /// From one row to the next, in bytes.
    stride: i64,
}

impl Geometry {
    fn rows(&self) -> usize {
        self.shape.first().copied().unwrap_or(1)
    }

    fn row_size(&self) -> usize {
        self.shape.iter().skip(1).fold(self.item_size, |size, &count| size.saturating_mul(count))
    }

    fn size(&self) -> usize {
        self.rows().saturating_mul(self.row_size())
    }

    fn row(&self, index: usize) -> Range<usize> {
        let start = self.offset.wrapping_add_signed(self.stride.wrapping_mul(index as i64) as isize);
        start..start.saturating_add(self.row_size())
    }

    fn is_contiguous(&self) -> bool {
        self.rows() <= 1 || self.stride == self.row_size() as i64
    }

    /// The stretches of memory that hold the items, in order.
    fn pieces(&self) -> impl Iterator<Item = Range<usize>> {
        let whole = self.is_contiguous();
        (0..if whole { 1 } else { self.rows() }).map(move |index| if whole { self.span() } else { self.row(index) })
    }

    fn span(&self) -> Range<usize> {
        self.offset..self.offset.saturating_add(self.size())
    }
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
    pub MEMORYVIEW: MemoryView = ClassDef::new("memoryview").weak().sequence()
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
        let geometry = Geometry { format, item_size, shape, offset: 0, stride: item_size as i64 };
        Self::new(memory.clone(), exporter.clone(), geometry, readonly)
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
        let Geometry { item_size, shape, .. } = &self.geometry;
        let fits_format = code_of(&self.geometry.format).is_none_or(|(_, _, size)| size == *item_size);
        fits_format
            && shape.len() <= 64
            && (1..u32::MAX as usize).contains(&self.geometry.row_size())
            && self.geometry.size() < u32::MAX as usize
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

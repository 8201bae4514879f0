//! Reading and writing an array's items as Rust values.

use std::marker::PhantomData;
use std::ops::{Deref, Range};

use bytemuck::Pod;

use super::OBJECT_SIZE;
use crate::prelude::*;

/// The Rust type of the items of a numeric kind.
pub trait Element: Pod {
    const KIND: Kind;
}

macro_rules! elements {
    ($($ty:ty: $kind:ident),*) => {$(
        impl Element for $ty {
            const KIND: Kind = Kind::$kind;
        }
    )*};
}

elements!(
    Bool: Bool, i8: Int8, u8: UInt8, i16: Int16, u16: UInt16, i32: Int32, u32: UInt32, i64: Int64, u64: UInt64,
    f16: Float16, f32: Float32, f64: Float64, Complex32: Complex64, Complex64: Complex128
);

/// Evaluates `$body` with `$T` the [`Element`] of a kind, or `$other` if it is not in the set: `numbers` (with bool),
/// `reals` (integers and floats), `integers` or `floats`.
///
/// `with_element!(array.kind(), reals, T => total(&array.elements::<T>(vm)?), _ => return Err(…))`
#[macro_export]
macro_rules! with_element {
    ($kind:expr, floats, $($rest:tt)*) => {
        $crate::with_element!($kind, [Float16: $crate::prelude::f16, Float32: f32, Float64: f64], $($rest)*)
    };
    ($kind:expr, integers, $($rest:tt)*) => {
        $crate::with_element!($kind, [
            Int8: i8, UInt8: u8, Int16: i16, UInt16: u16, Int32: i32, UInt32: u32, Int64: i64, UInt64: u64
        ], $($rest)*)
    };
    ($kind:expr, reals, $T:ident => $body:expr, _ => $other:expr) => {
        $crate::with_element!($kind, integers, $T => $body, _ => $crate::with_element!($kind, floats, $T => $body, _ => $other))
    };
    ($kind:expr, numbers, $T:ident => $body:expr, _ => $other:expr) => {
        $crate::with_element!($kind, reals, $T => $body, _ => $crate::with_element!($kind, [
            Bool: $crate::prelude::Bool, Complex64: $crate::prelude::Complex32, Complex128: $crate::prelude::Complex64
        ], $T => $body, _ => $other))
    };
    ($kind:expr, [$($variant:ident: $ty:ty),*], $T:ident => $body:expr, _ => $other:expr) => {
        match $kind.canonical() {
            $($crate::dtype::Kind::$variant => {
                type $T = $ty;
                $body
            })*
            _ => $other,
        }
    };
}

/// The items that an array had when this was made, in C order. See [`Memory::bytes`] about holding them.
pub struct Elements<T> {
    bytes: Buffer<'static>,
    range: Range<usize>,
    element: PhantomData<T>,
}

impl<T: Pod> Deref for Elements<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // Only an empty range can be out of alignment.
        bytemuck::try_cast_slice(&self.bytes[self.range.clone()]).unwrap_or_default()
    }
}

#[inline]
pub(super) fn typed_mut<T: Pod>(bytes: &mut [u8]) -> PyResult<&mut [T]> {
    if bytes.is_empty() {
        return Ok(&mut []);
    }
    bytemuck::try_cast_slice_mut(bytes).map_err(|_| system_error!("an array's items are not of the expected type"))
}

impl Array {
    /// Whether the items are `T`s as they stand. Datetimes and timedeltas are `i64`s.
    #[inline]
    pub fn holds<T: Element>(&self) -> bool {
        let kind = self.kind().canonical();
        (kind == T::KIND || kind.is_time() && T::KIND == Kind::Int64) && !self.dtype.is_swapped()
    }

    /// The items, cast unsafely if they are not `T`s. They are copied only if they must be.
    #[inline]
    pub fn elements<T: Element>(&self, vm: &mut Vm) -> PyResult<Elements<T>> {
        if self.holds::<T>() { self.raw(vm) } else { self.cast(vm, T::KIND.into(), Order::C)?.raw(vm) }
    }

    /// The bytes of the items, whatever their dtype, read as `T`s: `u8` for any, `u32` for the characters of `U`.
    #[inline]
    pub fn raw<T: Pod>(&self, vm: &mut Vm) -> PyResult<Elements<T>> {
        let (bytes, range) = self.packed_bytes(vm, align_of::<T>())?;
        Ok(Elements { bytes, range, element: PhantomData })
    }

    fn packed_bytes(&self, vm: &mut Vm, alignment: usize) -> PyResult<(Buffer<'static>, Range<usize>)> {
        if self.is_contiguous() {
            let (bytes, range) = (self.memory.bytes()?, self.extent());
            if (bytes.as_ptr().addr() + range.start).is_multiple_of(alignment) {
                return Ok((bytes, range));
            }
        }
        let copy = self.copy(vm, Order::C)?;
        Ok((copy.memory.bytes()?, copy.extent()))
    }

    /// Changes the items in place, in C order. If they are not contiguous `T`s, that is done on a copy, which is then
    /// cast back. `change` may charge the VM, but runs no Python code: take whatever it reads beforehand.
    pub fn modify<T: Element, R>(
        &self,
        vm: &mut Vm,
        change: impl FnOnce(&mut Vm, &mut [T]) -> PyResult<R>,
    ) -> PyResult<R> {
        self.check_writeable("buffer source array")?;
        let is_ready = self.holds::<T>() && self.is_contiguous() && self.starts_aligned(align_of::<T>())?;
        let copy = if is_ready { None } else { Some(self.cast(vm, T::KIND.into(), Order::C)?) };
        let work = copy.as_ref().unwrap_or(self);
        let result = work.write_bytes(|bytes| change(vm, typed_mut(&mut bytes[work.extent()])?))??;
        copy.map_or(Ok(()), |copy| self.assign(vm, &copy)).map(|()| result)
    }

    fn starts_aligned(&self, alignment: usize) -> PyResult<bool> {
        Ok((self.memory.bytes()?.as_ptr().addr() + self.offset).is_multiple_of(alignment))
    }

    /// The bytes of the whole memory, of which `write` changes only this array's items. It may charge the VM and read
    /// other memory, but runs no Python code.
    #[inline]
    pub fn write_bytes<R>(&self, write: impl FnOnce(&mut [u8]) -> R) -> PyResult<R> {
        self.check_writeable("assignment destination")?;
        self.memory.write_bytes(write)
    }

    /// As [`Self::write_bytes`], for the objects of the whole memory: see [`Memory::with_objects`].
    #[inline]
    pub fn write_objects<R>(&self, write: impl FnOnce(&mut [Value]) -> R) -> PyResult<R> {
        self.check_writeable("assignment destination")?;
        self.memory.write_objects(write)
    }

    /// The bytes at `offset` as a `T`, in whatever byte order they have.
    #[inline]
    pub fn read_at<T: Pod>(&self, offset: usize) -> PyResult<T> {
        let bytes = self.memory.bytes()?;
        bytes
            .get(offset..)
            .and_then(|rest| rest.get(..size_of::<T>()))
            .map(bytemuck::pod_read_unaligned)
            .ok_or_else(outside)
    }

    #[inline]
    pub fn write_at<T: Pod>(&self, offset: usize, item: T) -> PyResult<()> {
        let write = |bytes: &mut [u8]| {
            let place = bytes.get_mut(offset..)?.get_mut(..size_of::<T>())?;
            place.copy_from_slice(bytemuck::bytes_of(&item));
            Some(())
        };
        self.write_bytes(write)?.ok_or_else(outside)
    }

    #[inline]
    pub fn object_at(&self, offset: usize) -> PyResult<Value> {
        self.memory.with_objects(|objects| objects.get(offset / OBJECT_SIZE).cloned())?.ok_or_else(outside)
    }

    #[inline]
    pub fn set_object_at(&self, offset: usize, object: Value) -> PyResult<()> {
        self.write_objects(|objects| objects.get_mut(offset / OBJECT_SIZE).map(|place| *place = object))?
            .ok_or_else(outside)
    }

    /// The items as Python objects, in C order: a copy, so Python code may run while it is held.
    pub fn objects(&self, vm: &mut Vm) -> PyResult<HeapVec<Value>> {
        if !self.kind().is_boxed() {
            return self.cast(vm, Kind::Object.into(), Order::C)?.objects(vm);
        }
        let (mut items, mut cursor) = (HeapVec::new(), self.cursor());
        items.grow(self.len())?;
        while let Some(run) = cursor.run(1 << 14) {
            vm.charge_items(run.len + 8)?;
            self.memory
                .with_objects(|all| items.extend(run.offsets().map(|offset| all[offset / OBJECT_SIZE].clone())))?;
        }
        Ok(items)
    }

    /// As [`Self::objects`], with no copy if the array is a contiguous one of objects. `read` runs no Python code.
    pub fn with_objects<R>(&self, vm: &mut Vm, read: impl FnOnce(&mut Vm, &[Value]) -> PyResult<R>) -> PyResult<R> {
        if self.kind() == Kind::Object && self.is_contiguous() {
            return self
                .memory
                .with_objects(|all| read(vm, &all[self.extent().start / OBJECT_SIZE..][..self.len()]))?;
        }
        let objects = self.objects(vm)?;
        read(vm, &objects)
    }
}

#[cold]
fn outside() -> PyErr {
    index_error!("an item lies outside its array's memory")
}

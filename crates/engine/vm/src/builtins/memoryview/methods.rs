//! The methods of `memoryview`.

use std::cell::Cell;
use std::ops::Range;

use montane_binary::scalar;

use super::{Geometry, MEMORYVIEW, MemoryView, Scalar, code_of, out_of_bounds};
use crate::builtins::bytearray::ByteArray;
use crate::builtins::bytes::{Bytes, hex_of};
use crate::builtins::slice::Slice;
use crate::builtins::str::hash_text;
use crate::prelude::*;
use crate::text::sequence::{index_value, position};
use crate::text::{count_or, new_str};

fn unsupported(message: &str) -> PyErr {
    PyErr::new(&exc::NOT_IMPLEMENTED_ERROR, message)
}

fn is_byte_format(format: &Str) -> bool {
    code_of(format).is_some_and(|(code, ..)| b"Bbc".contains(&code))
}

impl MemoryView {
    /// The geometry, unless the view is released.
    fn live(&self) -> PyResult<&Geometry> {
        self.memory().map(|_| &self.geometry)
    }

    fn derive(&self, geometry: Geometry, readonly: bool) -> PyResult<Ref<Self>> {
        Ok(Self::new(self.memory()?, self.exporter.get(), geometry, readonly))
    }

    fn scalar(&self) -> PyResult<Scalar> {
        let format = &self.live()?.format;
        let (_, kind, _) =
            code_of(format).ok_or_else(|| unsupported(&format!("memoryview: format {format} not supported")))?;
        Ok(Scalar::native(kind))
    }

    fn rows(&self) -> PyResult<usize> {
        self.live()?.shape.first().copied().ok_or_else(|| type_error!("invalid indexing of 0-dim memory"))
    }

    /// An item of a plain view of bytes.
    pub(super) fn byte(this: &Value, index: i64) -> Option<Value> {
        let this = this.exact::<Self>()?;
        let (Geometry { format, shape, offset, .. }, memory) = (&this.geometry, this.memory.get()?);
        let (&[rows], b"B") = (&shape[..], format.as_bytes()) else { return None };
        let at = this.geometry.advance(*offset, 0, crate::text::sequence::position(index, rows)?);
        crate::ops::declared_item(&memory, &i64::try_from(at).ok()?.into())
    }

    fn item_at(&self, place: Range<usize>) -> PyResult<Value> {
        self.scalar()?.read(self.read_memory()?.get(place).ok_or_else(out_of_bounds)?)
    }

    fn sliced(&self, vm: &mut Vm, slice: &Slice) -> PyResult<Geometry> {
        let rows = self.rows()?;
        let (picks, mut geometry) = (slice.indices(vm, rows)?, self.geometry.clone());
        if picks.len > 0 {
            geometry.offset = geometry.advance(geometry.offset, 0, picks.position(0));
        }
        (geometry.shape[0], geometry.stride) = (picks.len, geometry.stride.wrapping_mul(picks.step));
        Ok(geometry)
    }

    /// The bytes of the one item that `key` names.
    fn place(&self, vm: &mut Vm, key: &Value) -> PyResult<Range<usize>> {
        let geometry = self.live()?;
        let indices = match key.downcast::<Tuple>() {
            _ if geometry.shape.is_empty() && key.is(&Value::ellipsis()) => &[],
            Some(indices) => &indices[..],
            None => std::slice::from_ref(key),
        };
        let (given, wanted) = (indices.len(), geometry.shape.len());
        if given > 0 {
            self.rows()?;
        }
        if given > 0 && indices.iter().all(|index| index.downcast::<Slice>().is_some()) {
            return Err(unsupported("multi-dimensional slicing is not implemented"));
        }
        if !indices.iter().all(|index| vm.has_index(index)) {
            return Err(type_error!("memoryview: invalid slice key"));
        }
        if given < wanted {
            return Err(unsupported("multi-dimensional sub-views are not implemented"));
        }
        if given > wanted {
            return Err(type_error!("cannot index {wanted}-dimension view with {given}-element tuple"));
        }
        let mut start = geometry.offset;
        for (dimension, (index, &count)) in indices.iter().zip(&geometry.shape).enumerate() {
            let at = index_value(vm, index, &exc::INDEX_ERROR)?.and_then(|index| position(index, count));
            let at = at.ok_or_else(|| index_error!("index out of bounds on dimension {}", dimension + 1))?;
            start = geometry.advance(start, dimension, at);
        }
        Ok(start..start.saturating_add(geometry.item_size))
    }

    /// Writes `data` over the `places` in turn.
    fn store(&self, places: impl Iterator<Item = Range<usize>>, mut data: &[u8]) -> PyResult<()> {
        let array = self.memory()?.into_ref::<ByteArray>().map_err(|_| out_of_bounds())?;
        let write = |bytes: &mut [u8]| {
            places.into_iter().try_for_each(|place| {
                let (from, to) = (data.split_off(..place.len())?, bytes.get_mut(place)?);
                to.copy_from_slice(from);
                Some(())
            })
        };
        array.modify(write)?.ok_or_else(out_of_bounds)
    }

    fn assign_slice(&self, vm: &mut Vm, slice: &Slice, value: &Value) -> PyResult<()> {
        if self.geometry.shape.len() > 1 {
            return Err(unsupported("memoryview slice assignments are currently restricted to ndim = 1"));
        }
        let source = Self::exported_by(vm, value)?;
        let source =
            source.ok_or_else(|| type_error!("a bytes-like object is required, not '{}'", value.type_name()))?;
        let target = self.sliced(vm, slice)?;
        if source.live()?.shape != target.shape
            || source.geometry.format.as_bytes().last() != target.format.as_bytes().last()
        {
            return Err(value_error!("memoryview assignment: lvalue and rvalue have different structures"));
        }
        // The source is copied first, since it may be the same memory.
        let data = source.gather(vm)?;
        self.store(target.pieces(), &data)
    }

    fn to_list(&self, vm: &mut Vm, bytes: &[u8], shape: &[usize]) -> PyResult<Value> {
        vm.charge(1)?;
        let [count, inner @ ..] = shape else { return self.scalar()?.read(bytes) };
        if inner.is_empty() && *count > 0 {
            return self.scalar()?.read_all(vm, bytes, bytes.len() / count).map(Value::from);
        }
        let mut items = HeapVec::new();
        items.grow(*count)?;
        let size = bytes.len() / (*count).max(1);
        for row in 0..*count {
            items.add(self.to_list(vm, &bytes[row * size..][..size], inner)?)?;
        }
        Ok(items.into())
    }

    fn equals(vm: &mut Vm, this: &Ref<Self>, other: &Value) -> PyResult<Option<bool>> {
        if this.memory.get().is_none() || other.downcast::<Self>().is_some_and(|other| other.memory.get().is_none()) {
            return Ok(Some(this.as_value().is(other)));
        }
        let Some(other) = Self::exported_by(vm, other)? else { return Ok(None) };
        let (Ok(left), Ok(right), true) = (this.scalar(), other.scalar(), this.geometry.shape == other.geometry.shape)
        else {
            return Ok(Some(false));
        };
        let (a, b) = (this.gather(vm)?, other.gather(vm)?);
        if left.kind == right.kind && is_byte_format(&this.geometry.format) && is_byte_format(&other.geometry.format) {
            return Ok(Some(a[..] == b[..]));
        }
        for (a, b) in a.chunks(this.geometry.item_size).zip(b.chunks(other.geometry.item_size)) {
            vm.charge(1)?;
            if !vm.compare(CompareOp::Eq, &left.read(a)?, &right.read(b)?)? {
                return Ok(Some(false));
            }
        }
        Ok(Some(true))
    }

    /// Searches the items from `start` to `stop`, for as long as `found` says to.
    fn search(
        &self,
        vm: &mut Vm,
        value: &Value,
        rows: Range<usize>,
        mut found: impl FnMut(usize) -> bool,
    ) -> PyResult<()> {
        for row in rows {
            vm.charge(2)?;
            let place = self.place(vm, &row.into())?;
            if vm.eq(&self.item_at(place)?, value)? && !found(row) {
                break;
            }
        }
        Ok(())
    }
}

fn cast_shape(vm: &mut Vm, shape: &Value) -> PyResult<Vec<usize>> {
    if shape.downcast::<List>().is_none() && shape.downcast::<Tuple>().is_none() {
        return Err(type_error!("shape must be a list or a tuple"));
    }
    let counts = vm.collect(shape)?;
    if counts.len() > 64 {
        return Err(value_error!("memoryview: number of dimensions must not exceed 64"));
    }
    let count_of = |count: &Value| match count.is_int().then(|| vm.to_i64(count)).transpose()? {
        None => Err(type_error!("memoryview.cast(): elements of shape must be integers")),
        Some(..=0) => Err(value_error!("memoryview.cast(): elements of shape must be integers > 0")),
        Some(count) => Ok(count_or(count, 0)),
    };
    counts.iter().map(count_of).collect()
}

#[members(MEMORYVIEW)]
impl MemoryViewMethods {
    fn __new__(vm: &mut Vm, _cls: &Ref<Type>, #[named] object: &Value) -> PyResult<Ref<MemoryView>> {
        let view = MemoryView::exported_by(vm, object)?;
        let view = view
            .ok_or_else(|| type_error!("memoryview: a bytes-like object is required, not '{}'", object.type_name()))?;
        view.derive(view.geometry.clone(), view.readonly)
    }

    fn __repr__(this: &Ref<MemoryView>) -> String {
        format!("<{}memory at {:#x}>", if this.memory.get().is_none() { "released " } else { "" }, this.as_value().id())
    }

    fn __buffer__(this: &Ref<MemoryView>, flags: i32) -> PyResult<Ref<MemoryView>> {
        this.derive(this.geometry.clone(), this.readonly)?.check_request(flags)
    }

    fn __release_buffer__(this: &Ref<MemoryView>, buffer: &Ref<MemoryView>) -> PyResult<()> {
        buffer.release_from(&this.exporter.get())
    }

    fn __enter__(this: &Ref<MemoryView>) -> PyResult<Value> {
        this.live().map(|_| this.into())
    }

    fn __exit__(this: &Ref<MemoryView>, #[rest] _exc_info: &[Value]) {
        this.release();
    }

    /// Let go of the memory, so that its owner can be resized.
    fn release(this: &Ref<MemoryView>) {
        this.release();
    }

    fn __len__(this: &Ref<MemoryView>) -> PyResult<usize> {
        this.live()?.shape.first().copied().ok_or_else(|| type_error!("0-dim memory has no length"))
    }

    fn __iter__(this: &Ref<MemoryView>) -> PyResult<Ref<MemoryIterator>> {
        this.rows().map(|_| Ref::new(MemoryIterator { view: this.clone(), row: Cell::new(0) }))
    }

    fn __getitem__(vm: &mut Vm, this: &Ref<MemoryView>, key: &Value) -> PyResult<Value> {
        match key.downcast::<Slice>() {
            Some(slice) => this.derive(this.sliced(vm, slice)?, this.readonly).map(Into::into),
            None if this.live()?.shape.is_empty() && key.is(&Value::ellipsis()) => Ok(this.into()),
            None => this.item_at(this.place(vm, key)?),
        }
    }

    fn __setitem__(vm: &mut Vm, this: &Ref<MemoryView>, key: &Value, value: &Value) -> PyResult<()> {
        let Geometry { format, item_size, .. } = this.live()?;
        if this.readonly {
            return Err(type_error!("cannot modify read-only memory"));
        }
        if let Some(slice) = key.downcast::<Slice>() {
            return this.assign_slice(vm, slice, value);
        }
        let (place, mut item) = (this.place(vm, key)?, [0; 8]);
        let bits = match this.scalar()?.bits(vm, value, *item_size) {
            Ok(Some(bits)) => bits,
            Err(error) if error.is(&exc::TYPE_ERROR) => {
                return Err(type_error!("memoryview: invalid type for format '{format}'"));
            }
            Err(error) if !error.is(&exc::OVERFLOW_ERROR) => return Err(error),
            _ => return Err(value_error!("memoryview: invalid value for format '{format}'")),
        };
        scalar::write(&mut item, bits, false);
        this.store(std::iter::once(place), &item)
    }

    fn __delitem__(this: &Ref<MemoryView>, _key: &Value) -> PyResult<()> {
        this.live()?;
        Err(type_error!("cannot {} memory", if this.readonly { "modify read-only" } else { "delete" }))
    }

    fn __eq__(vm: &mut Vm, this: &Ref<MemoryView>, value: &Value) -> PyResult<Value> {
        Ok(MemoryView::equals(vm, this, value)?.map_or(Value::not_implemented(), Value::bool))
    }

    fn __hash__(vm: &mut Vm, this: &Ref<MemoryView>) -> PyResult<Option<i64>> {
        if this.hash.get().is_none() {
            let format = &this.live()?.format;
            if !this.readonly {
                return Err(value_error!("cannot hash writable memoryview object"));
            }
            if !is_byte_format(format) {
                return Err(value_error!("memoryview: hashing is restricted to formats 'B', 'b' or 'c'"));
            }
            vm.hash(&this.exporter.get())?;
            this.hash.set(Some(hash_text(&this.gather(vm)?)));
        }
        Ok(this.hash.get())
    }

    /// Return the data as bytes.
    fn tobytes(vm: &mut Vm, this: &Ref<MemoryView>, #[named] order: Option<&str>) -> PyResult<Ref<Bytes>> {
        match order {
            Some(order @ ("F" | "A")) if order == "F" || this.live()?.is_fortran() => {
                this.derive(this.live()?.transposed(), true)?.gather(vm).map(Bytes::from_vec)
            }
            None | Some("C" | "A") => this.gather(vm).map(Bytes::from_vec),
            Some(_) => Err(value_error!("order must be 'C', 'F' or 'A'")),
        }
    }

    /// Return the data as a list of items.
    fn tolist(vm: &mut Vm, this: &Ref<MemoryView>) -> PyResult<Value> {
        let bytes = this.gather(vm)?;
        this.to_list(vm, &bytes, &this.geometry.shape)
    }

    /// Return the data as hexadecimal digits.
    fn hex(
        vm: &mut Vm,
        this: &Ref<MemoryView>,
        #[named] sep: Given<&Value>,
        #[named]
        #[default(1)]
        bytes_per_sep: i32,
    ) -> PyResult<Ref<Str>> {
        let bytes = this.gather(vm)?;
        new_str(&hex_of(vm, &bytes, sep.0, bytes_per_sep)?)
    }

    /// Return a read-only view of the same memory.
    fn toreadonly(this: &Ref<MemoryView>) -> PyResult<Ref<MemoryView>> {
        this.derive(this.geometry.clone(), true)
    }

    /// Return a view of the same memory with another format or shape.
    fn cast(
        vm: &mut Vm,
        this: &Ref<MemoryView>,
        #[named] format: &Ref<Str>,
        #[named] shape: Given<&Value>,
    ) -> PyResult<Ref<MemoryView>> {
        let old = this.live()?;
        if !old.is_contiguous() {
            return Err(type_error!("memoryview: casts are restricted to C-contiguous views"));
        }
        if old.size() == 0 && (shape.0.is_some() || old.shape.len() != 1) {
            return Err(type_error!("memoryview: cannot cast view with zeros in shape or strides"));
        }
        let shape = shape.0.map(|shape| cast_shape(vm, shape)).transpose()?;
        if old.shape.len() != 1 && shape.as_ref().is_some_and(|shape| shape.len() != 1) {
            return Err(type_error!("memoryview: cast must be 1D -> ND or ND -> 1D"));
        }
        let Some((_, _, item_size)) = code_of(format) else {
            return Err(value_error!(
                "memoryview: destination format must be a native single character format prefixed with an optional '@'"
            ));
        };
        if !is_byte_format(format) && !is_byte_format(&old.format) {
            return Err(type_error!("memoryview: cannot cast between two non-byte formats"));
        }
        if old.size() % item_size != 0 {
            return Err(type_error!("memoryview: length is not a multiple of itemsize"));
        }
        let shape = shape.unwrap_or_else(|| vec![old.size() / item_size]);
        let mut new = Geometry {
            format: format.slice(0..2),
            item_size,
            shape,
            offset: old.offset,
            stride: 0,
            inner_strides: Vec::new(),
        };
        if new.size() != old.size() {
            return Err(type_error!("memoryview: product(shape) * itemsize != buffer size"));
        }
        new.stride = new.row_size() as i64;
        this.derive(new, this.readonly)
    }

    /// Return how many items equal the value.
    fn count(vm: &mut Vm, this: &Ref<MemoryView>, value: &Value) -> PyResult<usize> {
        let mut count = 0;
        this.search(vm, value, 0..this.rows()?, |_| {
            count += 1;
            true
        })?;
        Ok(count)
    }

    /// Return the index of the first item that equals the value.
    fn index(
        vm: &mut Vm,
        this: &Ref<MemoryView>,
        value: &Value,
        #[default(0)] start: i64,
        #[default(i64::MAX)] stop: i64,
    ) -> PyResult<usize> {
        let (rows, mut first) = (this.rows()?, None);
        let bound = |index: i64| count_or(if index < 0 { index + rows as i64 } else { index }, 0).min(rows);
        this.search(vm, value, bound(start)..bound(stop), |row| first.replace(row).is_some())?;
        first.ok_or_else(|| value_error!("memoryview.index(x): x not found"))
    }

    #[getter]
    fn obj(this: &Ref<MemoryView>) -> PyResult<Value> {
        this.live().map(|_| this.exporter.get())
    }

    #[getter]
    fn nbytes(this: &Ref<MemoryView>) -> PyResult<usize> {
        this.live().map(Geometry::size)
    }

    #[getter]
    fn readonly(this: &Ref<MemoryView>) -> PyResult<bool> {
        this.live().map(|_| this.readonly)
    }

    #[getter]
    fn itemsize(this: &Ref<MemoryView>) -> PyResult<usize> {
        Ok(this.live()?.item_size)
    }

    #[getter]
    fn format(this: &Ref<MemoryView>) -> PyResult<Ref<Str>> {
        Ok(this.live()?.format.clone())
    }

    #[getter]
    fn ndim(this: &Ref<MemoryView>) -> PyResult<usize> {
        Ok(this.live()?.shape.len())
    }

    #[getter]
    fn shape(this: &Ref<MemoryView>) -> PyResult<Ref<Tuple>> {
        Tuple::from_items(this.live()?.shape.iter().copied())
    }

    #[getter]
    fn strides(this: &Ref<MemoryView>) -> PyResult<Ref<Tuple>> {
        let geometry = this.live()?;
        Tuple::from_fn(geometry.shape.len(), |dimension| geometry.stride_of(dimension).into())
    }

    #[getter]
    fn suboffsets(this: &Ref<MemoryView>) -> PyResult<Ref<Tuple>> {
        this.live().map(|_| Tuple::empty())
    }

    #[getter]
    fn contiguous(this: &Ref<MemoryView>) -> PyResult<bool> {
        this.live().map(|geometry| geometry.is_contiguous() || geometry.is_fortran())
    }

    #[getter]
    fn c_contiguous(this: &Ref<MemoryView>) -> PyResult<bool> {
        this.live().map(Geometry::is_contiguous)
    }

    #[getter]
    fn f_contiguous(this: &Ref<MemoryView>) -> PyResult<bool> {
        this.live().map(Geometry::is_fortran)
    }
}

#[derive(State)]
struct MemoryIterator {
    view: Ref<MemoryView>,
    row: Cell<usize>,
}

class!(MEMORY_ITERATOR: MemoryIterator = ClassDef::new("memory_iterator").hidden());

#[members(MEMORY_ITERATOR)]
impl MemoryIteratorMethods {
    fn __next__(vm: &mut Vm, this: &Ref<MemoryIterator>) -> PyResult<Option<Value>> {
        if this.row.get() >= this.view.geometry.rows() {
            return Ok(None);
        }
        let place = this.view.place(vm, &this.row.replace(this.row.get() + 1).into())?;
        this.view.item_at(place).map(Some)
    }
}

crate::iterator!(MEMORY_ITERATOR, MemoryIteratorIsIterable);
crate::class_getitem!(MEMORYVIEW, MemoryViewIsGeneric);

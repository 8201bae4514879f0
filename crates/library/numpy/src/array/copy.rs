//! Copying items from one array to another.

use montane_arrays::strided;

use super::{Growing, OBJECT_SIZE, memory_order};
use crate::arguments::shape_text;
use crate::cast;
use crate::dtype::Field;
use crate::prelude::*;

/// How much a loop handles between two looks at the limits. A few such blocks fit the processor's nearest cache.
pub const BLOCK_BYTES: usize = 8192;
/// As [`BLOCK_BYTES`], where bytes are only copied.
const STRETCH_BYTES: usize = 1 << 20;

impl Array {
    pub fn copy(&self, vm: &mut Vm, order: Order) -> PyResult<Self> {
        self.cast(vm, self.dtype.clone(), order)
    }

    /// A copy with another dtype, which is given the size or the unit that it lacks. The cast is unsafe.
    pub fn cast(&self, vm: &mut Vm, dtype: DType, order: Order) -> PyResult<Self> {
        let is_same = dtype.same_as(&self.dtype);
        if let Some(extent) = self.plain_extent().filter(|_| order != Order::Fortran || self.ndim() < 2) {
            if is_same {
                let (bytes, mut copy) = (self.memory.bytes()?, Growing::new(&self.shape, dtype.size())?);
                for stretch in bytes[extent].chunks(STRETCH_BYTES) {
                    vm.charge_bytes(stretch.len() + 64)?;
                    copy.append(stretch);
                }
                return Ok(copy.finish(&self.shape, dtype));
            }
            if [&self.dtype, &dtype].iter().all(|it| it.kind().is_number() && !it.is_swapped()) {
                return cast::converted_numbers(vm, self, dtype);
            }
        }
        let dtype = if !is_same && cast::is_incomplete(&dtype) { cast::adapt(vm, self, &dtype)? } else { dtype };
        let copy = self.zeros_like(dtype, order)?;
        // The dimensions of a subarray dtype are filled with each item, or with its one field.
        let source = match self.dtype.fields() {
            Some([only]) if copy.ndim() > self.ndim() => self.field(only)?,
            _ => self.clone(),
        };
        let source = (source.ndim()..copy.ndim()).try_fold(source, |source, _| source.with_new_axis(self.ndim()))?;
        copy.fill_from(vm, &source.fitted_to(&copy)?)?;
        Ok(copy)
    }

    /// The array itself if it has the dtype, or else a copy that has.
    #[inline]
    pub fn into_dtype(self, vm: &mut Vm, dtype: &DType) -> PyResult<Self> {
        if self.dtype.same_as(dtype) { Ok(self) } else { self.cast(vm, dtype.clone(), Order::Keep) }
    }

    /// The array itself if it is in C order without gaps, or else a copy that is.
    #[inline]
    pub fn into_contiguous(self, vm: &mut Vm) -> PyResult<Self> {
        if self.is_contiguous() { Ok(self) } else { self.copy(vm, Order::C) }
    }

    /// `self[...] = source`: it is broadcast and cast unsafely, and may overlap this array.
    pub fn assign(&self, vm: &mut Vm, source: &Self) -> PyResult<()> {
        self.check_writeable("assignment destination")?;
        let is_same = self.dtype.same_as(&source.dtype);
        if is_same && self.assign_plainly(vm, source)? {
            return Ok(());
        }
        let view = source.fitted_to(self)?;
        if is_same && self.coincides(&view) {
            return Ok(());
        }
        // One item is cast once, and not for each place.
        let is_repeated = !is_same && source.len() == 1 && self.len() > 1;
        if is_repeated || self.memory.is(&source.memory) {
            let copy = source.cast(vm, self.dtype.clone(), Order::Keep)?;
            return self.fill_from(vm, &copy.fitted_to(self)?);
        }
        self.fill_from(vm, &view)
    }

    /// Copies a short stretch of memory, or repeats one item over it. False if it is not as simple as that.
    #[inline]
    fn assign_plainly(&self, vm: &mut Vm, source: &Self) -> PyResult<bool> {
        let (Some(to), Some(from)) = (self.plain_extent(), source.plain_extent()) else { return Ok(false) };
        let (is_repeated, is_shared) = (source.ndim() == 0, self.memory.is(&source.memory));
        if to.len() > STRETCH_BYTES || !(source.has_shape(&self.shape) || is_repeated && !is_shared) {
            return Ok(false);
        }
        vm.charge_bytes(to.len() + 64)?;
        let bytes = (!is_shared).then(|| source.memory.bytes()).transpose()?;
        self.write_bytes(|places| match &bytes {
            None => places.copy_within(from, to.start),
            Some(bytes) if is_repeated => strided::fill(&mut places[to], &bytes[from]),
            Some(bytes) => places[to].copy_from_slice(&bytes[from]),
        })?;
        Ok(true)
    }

    fn fitted_to(&self, target: &Self) -> PyResult<Self> {
        if self.has_shape(&target.shape) {
            return Ok(self.clone());
        }
        let source = self.without_leading_ones(target.ndim());
        source.broadcast_to(&target.shape).ok_or_else(|| {
            let (from, to) = (shape_text(&source.shape), shape_text(&target.shape));
            value_error!("could not broadcast input array from shape {from} into shape {to}")
        })
    }

    /// `source` has this array's shape, and other memory.
    fn fill_from(&self, vm: &mut Vm, source: &Self) -> PyResult<()> {
        if !self.dtype.same_as(&source.dtype) {
            return cast::convert(vm, source, self);
        }
        if self.is_empty() || self.item_size() == 0 {
            return Ok(());
        }
        if let Some(fields) = self.fields_to_copy() {
            let mut pairs = fields.iter().zip(source.dtype.fields().unwrap_or_default());
            return pairs.try_for_each(|(to, from)| self.field(to)?.fill_from(vm, &source.field(from)?));
        }
        let (to, from) = if self.ndim() < 2 || self.is_contiguous() {
            (self.cursor(), source.cursor())
        } else {
            let axes = memory_order(self.ndim(), &[self]);
            (self.permuted(&axes).cursor(), source.permuted(&axes).cursor())
        };
        self.copy_along(vm, to, source, from)
    }

    /// The fields, if items must be copied by them: where there are objects, or gaps that may belong to other fields.
    pub(crate) fn fields_to_copy(&self) -> Option<&[Field]> {
        let has_gaps =
            |fields: &[Field]| fields.iter().map(|field| field.dtype.size()).sum::<usize>() < self.item_size();
        self.dtype.fields().filter(|fields| self.dtype.has_objects() || has_gaps(fields))
    }

    /// Copies the block that is laid out as `source` from offset `from`, to the one laid out as this at offset `to`.
    pub(crate) fn copy_block(&self, vm: &mut Vm, to: usize, source: &Self, from: usize) -> PyResult<()> {
        self.copy_along(
            vm,
            Cursor::new(to, &self.shape, &self.strides),
            source,
            Cursor::new(from, &source.shape, &source.strides),
        )
    }

    fn copy_along(&self, vm: &mut Vm, to: Cursor, source: &Self, from: Cursor) -> PyResult<()> {
        if self.kind().is_boxed() {
            return source
                .memory
                .with_objects(|all| self.write_objects(|places| copy_objects(vm, (places, to), (all, from))))??;
        }
        let bytes = source.memory.bytes()?;
        self.write_bytes(|places| copy_bytes(vm, (places, to), (&bytes, from), self.item_size()))?
    }
}

fn copy_objects(
    vm: &mut Vm,
    (places, mut to): (&mut [Value], Cursor),
    (all, mut from): (&[Value], Cursor),
) -> PyResult<()> {
    while let Some(source) = from.run(BLOCK_BYTES) {
        vm.charge_items(source.len + 8)?;
        let mut objects = source.offsets();
        while let Some(target) = to.run(objects.size_hint().0) {
            for (place, offset) in target.offsets().zip(&mut objects) {
                places[place / OBJECT_SIZE] = all[offset / OBJECT_SIZE].clone();
            }
        }
    }
    Ok(())
}

fn copy_bytes(
    vm: &mut Vm,
    (places, mut to): (&mut [u8], Cursor),
    (bytes, mut from): (&[u8], Cursor),
    size: usize,
) -> PyResult<()> {
    let most = (BLOCK_BYTES / size).max(1);
    let mut block = Vec::new();
    while let Some(target) = to.run(most) {
        vm.charge_bytes(target.len * size + 64)?;
        if target.stride != size as isize && from.row_len() >= target.len {
            let mut rest = target;
            while let Some(run) = from.run(rest.len) {
                run.copy_to(bytes, size, rest, places);
                rest = Run { start: rest.at(run.len), len: rest.len - run.len, ..rest };
            }
            continue;
        }
        if target.stride != size as isize {
            block.resize(target.len * size, 0);
            from.gather(bytes, size, &mut block);
            target.scatter(places, size, &block);
            continue;
        }
        let mut part = &mut places[target.start..][..target.len * size];
        while let Some(run) = from.run(part.len() / size) {
            let (now, later) = part.split_at_mut(run.len * size);
            run.gather(bytes, size, now);
            part = later;
        }
    }
    Ok(())
}

//! The items that an iterator shows: where they lie, or copied to buffers a chunk at a time.

use super::walk::{Operand, Walk};
use crate::prelude::*;

/// The positions whose items are in the buffers.
#[derive(Clone, Copy, Default, State)]
#[state(name = "numpy.IteratorChunk")]
pub struct Chunk {
    pub start: usize,
    pub end: usize,
}

impl Walk {
    fn mask(&self) -> Option<&Operand> {
        self.operands.iter().find(|operand| operand.access.arraymask)
    }

    pub fn check_buffers(&self) -> PyResult<()> {
        let Some(mask) = self.mask() else { return Ok(()) };
        let is_broader =
            |operand: &Operand| operand.strides.iter().zip(&mask.strides).any(|(&own, &its)| own == 0 && its != 0);
        if self.operands.iter().any(|operand| operand.access.writemasked && operand.is_reduced && is_broader(operand)) {
            return Err(value_error!(
                "Iterator reduction operand is WRITEMASKED, but also broadcasts to multiple mask values. There can be \
                 only one mask value per WRITEMASKED element."
            ));
        }
        if self.flags.buffered && !matches!(mask.dtype.kind(), Kind::Bool | Kind::UInt8) {
            return Err(type_error!("Only bool and uint8 masks are supported."));
        }
        Ok(())
    }

    fn lacks_contiguity(&self, operand: &Operand) -> bool {
        operand.access.contig && self.row_len() > 1 && operand.inner_stride() != operand.dtype.size() as isize
    }

    pub fn check_contiguity(&self) -> PyResult<()> {
        if !self.flags.buffered && self.operands.iter().any(|operand| self.lacks_contiguity(operand)) {
            let why = "to be contiguous as requested, but buffering is not enabled";
            return Err(type_error!("Iterator operand required buffering, {why}"));
        }
        Ok(())
    }

    /// How many items the inner axes have, as far out as `continues` holds of their stride and the count within them.
    fn block(&self, operand: &Operand, continues: impl Fn(i64, usize) -> bool) -> usize {
        let mut count = 1;
        for (axis, &stride) in self.axes.iter().zip(&operand.strides).rev() {
            if axis.len > 1 && !continues(stride, count) {
                break;
            }
            count *= axis.len;
        }
        count.max(1)
    }

    /// Whether a reduction repeats one item throughout a chunk.
    fn is_repeated(operand: &Operand) -> bool {
        operand.is_reduced && operand.inner_stride() == 0
    }

    /// A chunk ends at the end of a row if it can. In a buffer, a reduction has each item once, or else just one.
    fn chunk_len(&self) -> usize {
        let (row, left_of) = (self.row_len().max(1), |block: usize| block - self.position % block);
        let may_grow =
            self.flags.grow_inner && !self.operands.iter().any(|it| it.is_buffered || self.lacks_contiguity(it));
        let len = match self.buffer_size.checked_sub(left_of(row)) {
            Some(spare) => left_of(row) + spare / row * row,
            None if may_grow => left_of(row),
            None => self.buffer_size,
        };
        let reduced = self.operands.iter().filter(|operand| operand.is_reduced);
        let blocks =
            reduced.map(|operand| self.block(operand, |stride, _| (stride == 0) == Self::is_repeated(operand)));
        blocks.map(left_of).fold(len.min(self.end - self.position), usize::min)
    }

    fn needs_buffer(&self, operand: &Operand) -> bool {
        let even =
            self.block(operand, |stride, count| stride == (operand.inner_stride() as i64).wrapping_mul(count as i64));
        let is_even = self.chunk.start / even == (self.chunk.end - 1) / even;
        operand.is_buffered
            || self.flags.external_loop && !is_even
            || self.lacks_contiguity(operand) && !Self::is_repeated(operand)
    }

    /// Cuts the first `len` items of the chunk into boxes. `visit` gets each as a view of the operand, and of each of
    /// `flats`, which have those items in a row.
    fn boxes<const N: usize>(
        &self,
        operand: &Operand,
        flats: [&Array; N],
        mut visit: impl FnMut(Array, [Array; N]) -> PyResult<()>,
    ) -> PyResult<()> {
        let (len, mut done) = (flats[0].shape()[0], 0);
        while done < len {
            let (position, mut shape, mut strides) = (self.chunk.start + done, Shape::new(), Strides::new());
            let mut count = 1;
            for ((axis, &stride), place) in self.axes.iter().zip(&operand.strides).rev().zip(self.places(position)) {
                let taken = axis.len.saturating_sub(place).min((len - done) / count).max(1);
                shape.insert(0, taken);
                strides.insert(0, stride as isize);
                count *= taken;
                if taken < axis.len {
                    break;
                }
            }
            let part = |flat: &Array| {
                let step = flat.strides()[0];
                let steps = montane_arrays::strided::packed(&shape, 0..shape.len(), step.unsigned_abs());
                let dtype = if flat.ndim() > 1 { &operand.dtype } else { flat.dtype() };
                flat.viewed(
                    dtype.clone(),
                    flat.offset().wrapping_add(done.wrapping_mul(step as usize)),
                    shape.clone(),
                    steps,
                )
            };
            let parts = flats.iter().map(|flat| part(flat)).collect::<PyResult<Vec<_>>>()?;
            let own = operand.view(self.offset(operand, position), shape, strides)?;
            visit(own, std::array::from_fn(|nth| parts[nth].clone()))?;
            done += count;
        }
        Ok(())
    }

    fn gathered(&self, vm: &mut Vm, operand: &Operand, len: usize) -> PyResult<Array> {
        let buffer = Array::zeros_of_size(&[len], operand.dtype.clone(), None)?;
        if operand.access.reads() || !operand.is_buffered {
            self.boxes(operand, [&buffer], |own, [part]| part.assign(vm, &own))?;
        }
        Ok(buffer)
    }

    /// Starts a chunk at the current position.
    pub fn fill(&mut self, vm: &mut Vm) -> PyResult<()> {
        if !self.flags.buffered || self.flags.delay_bufalloc || self.is_finished() {
            return Ok(());
        }
        self.chunk = Chunk { start: self.position, end: self.position + self.chunk_len() };
        let buffer = |operand: &Operand| {
            let len = if Self::is_repeated(operand) { 1 } else { self.chunk.end - self.chunk.start };
            vm.charge(1).and_then(|()| self.needs_buffer(operand).then(|| self.gathered(vm, operand, len)).transpose())
        };
        let buffers = self.operands.iter().map(buffer).collect::<PyResult<Vec<_>>>();
        let buffers = buffers.inspect_err(|_| self.position = self.end)?;
        self.operands.iter_mut().zip(buffers).for_each(|(operand, buffer)| operand.buffer = buffer);
        Ok(())
    }

    fn write_back(&self, vm: &mut Vm, operand: &Operand, buffer: &Array) -> PyResult<()> {
        let Some(mask) = self.mask().filter(|_| operand.access.writemasked) else {
            return self.boxes(operand, [buffer], |own, [part]| own.assign(vm, &part));
        };
        let mask = mask.buffer.clone().map_or_else(|| self.gathered(vm, mask, buffer.shape()[0]), Ok)?;
        let mask = mask.into_dtype(vm, &Kind::Bool.into())?;
        self.boxes(operand, [buffer, &mask], |own, [part, mask]| {
            let mask =
                mask.broadcast_to(own.shape()).ok_or_else(|| value_error!("a masked operand cannot be a subarray"))?;
            let part = part.into_dtype(vm, own.dtype())?;
            crate::select::assign_where(vm, &own, &part, &mask)
        })
    }

    /// Ends the chunk.
    pub fn flush(&mut self, vm: &mut Vm) -> PyResult<()> {
        let mut written = self.operands.iter().filter(|operand| operand.access.writes());
        let outcome =
            written.try_for_each(|it| it.buffer.as_ref().map_or(Ok(()), |buffer| self.write_back(vm, it, buffer)));
        self.operands.iter_mut().for_each(|operand| operand.buffer = None);
        self.chunk = Chunk::default();
        outcome
    }

    /// The current item of an operand, or the current run of an external loop.
    #[inline]
    pub fn current(&self, operand: &Operand) -> PyResult<Array> {
        let laid_out = |stride: isize| match self.flags.external_loop {
            true => (Shape::from_elem(self.run_len(), 1), Strides::from_elem(stride, 1)),
            false => (Shape::new(), Strides::new()),
        };
        let Some(buffer) = &operand.buffer else {
            let (shape, strides) = laid_out(operand.inner_stride());
            return operand.view(self.offset(operand, self.position), shape, strides);
        };
        let step = if Self::is_repeated(operand) { 0 } else { operand.dtype.size() };
        let (shape, strides) = laid_out(step as isize);
        let offset = self.position.saturating_sub(self.chunk.start).saturating_mul(step);
        Ok(buffer.viewed(operand.dtype.clone(), offset, shape, strides)?.with_writeable(operand.access.writes()))
    }
}

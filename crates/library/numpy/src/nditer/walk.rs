//! Where an iterator is, and how it moves.

use super::buffers::Chunk;
use super::options::{Access, Flags};
use super::setup::Request;
use crate::prelude::*;

/// The items in a buffer, unless the program chooses.
const BUFFER_SIZE: usize = 8192;

#[derive(Clone, State)]
#[state(name = "numpy.IteratorAxis")]
pub struct Axis {
    pub len: usize,
    /// Which axis of the broadcast shape it is, while a multi-index is tracked.
    pub source: usize,
    /// Whether it is walked backwards, so that memory is walked forwards.
    pub is_flipped: bool,
    /// What a step along it adds to the C or Fortran index.
    pub index_step: i64,
}

#[derive(Clone, State)]
#[state(name = "numpy.IteratorOperand")]
pub struct Operand {
    pub object: Ref<NdArray>,
    /// What `object` was at the start. Each view of it is checked, so the offsets and strides here may be anything.
    pub array: Array,
    /// What its items are shown as.
    pub dtype: DType,
    pub access: Access,
    pub origin: usize,
    /// From `origin` to the first item, which flipped axes move.
    pub shift: i64,
    /// One for each axis.
    pub strides: Vec<i64>,
    pub is_reduced: bool,
    /// Whether its items must pass through a buffer.
    pub is_buffered: bool,
    /// What `array` is a temporary copy of.
    pub original: Option<Ref<NdArray>>,
    /// The items of the chunk, unless they are shown where they lie.
    pub buffer: Option<Array>,
}

#[derive(Clone, State)]
#[state(name = "numpy.Walk")]
pub struct Walk {
    pub flags: Flags,
    /// From the outermost to the innermost.
    pub axes: Vec<Axis>,
    pub operands: Vec<Operand>,
    /// The C or Fortran index of the first item.
    pub first_index: i64,
    /// The number of the current item, in the order of the walk.
    pub position: usize,
    pub start: usize,
    pub end: usize,
    /// Whether `__next__` has given the current item.
    pub has_started: bool,
    pub buffer_size: usize,
    pub chunk: Chunk,
}

impl Operand {
    /// The dtype of what lies in memory.
    pub fn stored_dtype(&self) -> &DType {
        if self.is_buffered { self.array.dtype() } else { &self.dtype }
    }

    pub fn inner_stride(&self) -> isize {
        self.strides.last().map_or(0, |&stride| stride as isize)
    }

    pub fn view(&self, offset: usize, shape: Shape, strides: Strides) -> PyResult<Array> {
        let view = self.array.viewed(self.stored_dtype().clone(), offset, shape, strides);
        view.map(|view| view.with_writeable(self.array.is_writeable() && self.access.writes()))
    }
}

impl Walk {
    pub fn is_valid(&self) -> bool {
        let is_sound = |operand: &Operand| {
            let buffer_is_flat = operand.buffer.as_ref().is_none_or(|buffer| buffer.is_valid() && buffer.ndim() > 0);
            operand.strides.len() == self.axes.len()
                && operand.array.is_valid()
                && operand.dtype.is_valid()
                && buffer_is_flat
        };
        montane_arrays::strided::count(&self.lengths(), 1).is_some_and(|size| self.end <= size)
            && self.start.max(self.position).max(self.chunk.end) <= self.end
            && self.chunk.start <= self.chunk.end
            && self.buffer_size > 0
            && self.axes.len() <= crate::arguments::MAX_DIMENSIONS
            && (!self.flags.multi_index || self.axes.iter().all(|axis| axis.source < self.axes.len()))
            && self.operands.iter().all(is_sound)
    }

    pub fn start(
        vm: &mut Vm,
        axes: Vec<Axis>,
        operands: Vec<Operand>,
        request: &Request,
        may_flip: bool,
    ) -> PyResult<Self> {
        let (flags, end) = (request.flags, axes.iter().map(|axis| axis.len).product());
        let flags = Flags { delay_bufalloc: flags.delay_bufalloc && flags.buffered, ..flags };
        let buffer_size = usize::try_from(request.buffer_size).ok().filter(|&size| size > 0).unwrap_or(BUFFER_SIZE);
        let (position, start, has_started, chunk) = (0, 0, false, Chunk::default());
        let mut walk =
            Self { flags, axes, operands, first_index: 0, position, start, end, has_started, buffer_size, chunk };
        walk.number_items();
        (0..walk.axes.len()).filter(|_| may_flip).for_each(|axis| walk.face_forwards(axis));
        walk.check_buffers()?;
        if !flags.multi_index {
            walk.merge_axes();
        }
        walk.check_contiguity()?;
        walk.fill(vm)?;
        for original in walk.operands.iter().filter_map(|operand| operand.original.as_ref()) {
            original.replace(original.get().with_writeable(false))?;
        }
        Ok(walk)
    }

    fn number_items(&mut self) {
        let (Flags { c_index, f_index, .. }, shape) = (self.flags, self.shape());
        for axis in self.axes.iter_mut().filter(|axis| (c_index || f_index) && axis.len > 1) {
            let faster = if c_index { &shape[axis.source + 1..] } else { &shape[..axis.source] };
            axis.index_step = faster.iter().product::<usize>() as i64;
        }
    }

    /// Flips an axis along which every operand goes backwards.
    fn face_forwards(&mut self, nth: usize) {
        let strides = || self.operands.iter().map(|operand| operand.strides[nth]);
        if strides().any(|stride| stride < 0) && strides().all(|stride| stride <= 0) {
            self.flip(nth);
        }
    }

    fn flip(&mut self, nth: usize) {
        let axis = &mut self.axes[nth];
        let last = axis.len.saturating_sub(1) as i64;
        let reverse = |first: &mut i64, step: &mut i64| {
            (*first, *step) = (first.wrapping_add(step.wrapping_mul(last)), step.wrapping_neg());
        };
        axis.is_flipped = !axis.is_flipped;
        reverse(&mut self.first_index, &mut axis.index_step);
        self.operands.iter_mut().for_each(|operand| reverse(&mut operand.shift, &mut operand.strides[nth]));
    }

    /// Joins each axis to the one within it, where all operands step evenly through both.
    pub fn merge_axes(&mut self) {
        for inner in (1..self.axes.len()).rev() {
            let (outer, len) = (inner - 1, self.axes[inner].len);
            let follows = |outer: i64, inner: i64| inner.wrapping_mul(len as i64) == outer;
            let is_even = follows(self.axes[outer].index_step, self.axes[inner].index_step)
                && self.operands.iter().all(|operand| follows(operand.strides[outer], operand.strides[inner]));
            if is_even || len == 1 || self.axes[outer].len == 1 {
                let joined = len * self.axes[outer].len;
                self.drop_axis(if len == 1 { inner } else { outer });
                self.axes[outer].len = joined;
            }
        }
    }

    fn drop_axis(&mut self, nth: usize) {
        self.axes.remove(nth);
        self.operands.iter_mut().for_each(|operand| _ = operand.strides.remove(nth));
    }

    /// Stays at the start of an axis of the broadcast shape.
    pub fn remove_axis(&mut self, source: i64) -> PyResult<()> {
        let nth = self.axes.iter().position(|axis| axis.source as i64 == source);
        let problem = match nth {
            _ if !self.flags.multi_index => "may only be called if a multi-index is being tracked",
            _ if self.flags.tracks_index() => "may not be called on an index is being tracked",
            _ if self.flags.buffered => "may not be called on a buffered iterator",
            None => return Err(value_error!("axis out of bounds in iterator RemoveAxis")),
            Some(nth) => {
                if self.axes[nth].is_flipped {
                    self.flip(nth);
                }
                self.drop_axis(nth);
                self.axes.iter_mut().filter(|axis| axis.source as i64 > source).for_each(|axis| axis.source -= 1);
                (self.start, self.position, self.end, self.chunk) = (0, 0, self.size(), Chunk::default());
                return Ok(());
            }
        };
        Err(runtime_error!("Iterator RemoveAxis {problem}"))
    }

    pub fn lengths(&self) -> Shape {
        self.axes.iter().map(|axis| axis.len).collect()
    }

    pub fn size(&self) -> usize {
        self.axes.iter().map(|axis| axis.len).product()
    }

    pub fn row_len(&self) -> usize {
        self.axes.last().map_or(1, |axis| axis.len)
    }

    /// Something of each axis, in the order of the broadcast shape.
    fn by_source(&self, items: impl Iterator<Item = usize>) -> Shape {
        let mut all = Shape::from_elem(0, self.axes.len());
        self.axes.iter().zip(items).for_each(|(axis, item)| all[axis.source] = item);
        all
    }

    pub fn shape(&self) -> Shape {
        self.by_source(self.axes.iter().map(|axis| axis.len))
    }

    pub fn is_finished(&self) -> bool {
        self.position >= self.end
    }

    /// The place along each axis of the item at `position`, from the innermost.
    #[inline]
    pub fn places(&self, mut position: usize) -> impl Iterator<Item = usize> {
        self.axes.iter().rev().map(move |axis| {
            let place = position % axis.len.max(1);
            position /= axis.len.max(1);
            place
        })
    }

    #[inline]
    fn distance(&self, position: usize, steps: impl DoubleEndedIterator<Item = i64>) -> i64 {
        let each = self.places(position).zip(steps.rev());
        each.fold(0i64, |sum, (place, step)| sum.wrapping_add(step.wrapping_mul(place as i64)))
    }

    #[inline]
    pub fn offset(&self, operand: &Operand, position: usize) -> usize {
        let distance = self.distance(position, operand.strides.iter().copied());
        operand.origin.wrapping_add_signed(operand.shift.wrapping_add(distance) as isize)
    }

    /// Where the iterator within this one starts, unless this is finished.
    pub fn origins(&self) -> Option<Vec<usize>> {
        (!self.is_finished()).then(|| self.operands.iter().map(|operand| self.offset(operand, self.position)).collect())
    }

    pub fn index(&self) -> i64 {
        self.first_index.wrapping_add(self.distance(self.position, self.axes.iter().map(|axis| axis.index_step)))
    }

    pub fn multi_index(&self) -> Shape {
        let places: Shape = self.places(self.position).collect();
        self.by_source(self.axes.iter().zip(places.iter().rev()).map(|(axis, &place)| axis.facing(place)))
    }

    /// The position of the item whose place along each axis `place_on` gives, which is in range.
    pub fn position_of(&self, place_on: impl Fn(&Axis) -> usize) -> usize {
        self.axes.iter().fold(0, |position, axis| position * axis.len + axis.facing(place_on(axis)))
    }

    pub fn go_to(&mut self, vm: &mut Vm, position: usize) -> PyResult<()> {
        self.flush(vm)?;
        (self.position, self.has_started, self.flags.delay_bufalloc) = (position.min(self.end), false, false);
        self.fill(vm)
    }

    pub fn restart(&mut self, vm: &mut Vm, origins: &[usize]) -> PyResult<()> {
        self.flush(vm)?;
        self.operands.iter_mut().zip(origins).for_each(|(operand, &origin)| operand.origin = origin);
        self.go_to(vm, self.start)
    }

    /// How many items an external loop gets at this position.
    pub fn run_len(&self) -> usize {
        if self.flags.buffered { self.chunk.end.saturating_sub(self.position) } else { self.row_len() }
    }

    /// False at the end.
    #[inline]
    pub fn advance(&mut self, vm: &mut Vm) -> PyResult<bool> {
        self.position = self.end.min(self.position + if self.flags.external_loop { self.run_len() } else { 1 });
        if self.flags.buffered && self.position >= self.chunk.end {
            let refilled = self.flush(vm).and_then(|()| self.fill(vm));
            refilled.inspect_err(|_| self.position = self.end)?;
        }
        Ok(!self.is_finished())
    }

    /// Writes back the buffers and the temporary copies.
    pub fn close(mut self, vm: &mut Vm) -> PyResult<()> {
        let flushed = self.flush(vm);
        for operand in &self.operands {
            let Some(original) = &operand.original else { continue };
            original.replace(original.get().with_writeable(true))?;
            original.get().assign(vm, &operand.array)?;
        }
        flushed
    }
}

impl Axis {
    /// A place counted from the other end, if the axis is flipped.
    fn facing(&self, place: usize) -> usize {
        if self.is_flipped { self.len.saturating_sub(place + 1) } else { place }
    }
}

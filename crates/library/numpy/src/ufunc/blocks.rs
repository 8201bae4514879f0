//! Feeding kernels: items of any layout become aligned, contiguous blocks of the loop's type.

use montane_arrays::cast::{Loop, Mishaps};
use montane_arrays::loops::{Block, Hints, Kernel};
use montane_arrays::strided;
use smallvec::SmallVec;

use super::Faults;
use super::elementwise::layout;
use super::errstate::heeds_underflow;
use crate::array::{BLOCK_BYTES, Growing};
use crate::cast;
use crate::prelude::*;

/// Rows shorter than this are put together in blocks, and longer ones are used where they lie.
const SHORT_ROW: usize = 128;

/// Aligned bytes, which are on the stack while they are few.
#[derive(Default)]
pub(super) struct Scratch(SmallVec<[u64; 16]>);

impl Scratch {
    #[inline]
    pub fn all(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    /// The first `len` bytes, which are as they were left if there were that many.
    #[inline]
    pub fn bytes(&mut self, len: usize) -> &mut [u8] {
        if self.0.len() * 8 < len {
            self.0 = SmallVec::from_elem(0, len.div_ceil(8));
        }
        &mut bytemuck::cast_slice_mut(&mut self.0)[..len]
    }
}

#[inline]
pub(super) fn is_aligned(bytes: &[u8], kind: Kind) -> bool {
    bytes.as_ptr().addr() & (kind.alignment() - 1) == 0
}

/// Whether a [`Reader`] can do the cast as it goes: one that can raise nothing.
fn is_simple_cast(from: &DType, to: &DType) -> bool {
    let (source, target) = (from.kind(), to.kind());
    !from.is_swapped() && source.is_number() && (target == Kind::Bool || cast::is_safe_kind(source, target))
}

/// The array itself if a [`Reader`] can give its items as `dtype`, or else a copy that has it.
pub(super) fn readable(vm: &mut Vm, array: Array, dtype: &DType) -> PyResult<Array> {
    if is_simple_cast(array.dtype(), dtype) { Ok(array) } else { array.into_dtype(vm, dtype) }
}

/// Gives the items of an array in C order, a block at a time.
pub(super) struct Reader {
    /// `None` if the memory is being written, in which case each call brings it.
    bytes: Option<Buffer<'static>>,
    cursor: Cursor,
    kind: Kind,
    /// The cast, and the size of its results.
    cast: Option<(Loop, usize)>,
    gathered: Scratch,
    converted: Scratch,
    /// Whether every block is the same, and if so how many of its items are in the scratch.
    repeats: bool,
    ready: usize,
}

impl Reader {
    /// `array` is [`readable`] as `kind`.
    pub fn new(array: &Array, kind: Kind) -> PyResult<Self> {
        Ok(Self { bytes: Some(array.memory().bytes()?), ..Self::of_output(array, kind) })
    }

    fn of_output(array: &Array, kind: Kind) -> Self {
        let is_cast = array.kind().canonical() != kind.canonical();
        Self {
            bytes: None,
            cursor: array.cursor(),
            kind: array.kind(),
            cast: is_cast.then(|| cast::loop_for(array.kind(), kind)).flatten().map(|convert| (convert, kind.size())),
            gathered: Scratch::default(),
            converted: Scratch::default(),
            repeats: false,
            ready: 0,
        }
    }

    /// The length of the stretches of items that are evenly spaced.
    pub fn row_len(&self) -> usize {
        self.cursor.row_len()
    }

    /// Whether long blocks cost it no memory.
    pub fn is_direct(&self, array: &Array) -> bool {
        self.cast.is_none() && array.is_contiguous() && array.is_aligned()
    }

    #[inline]
    pub fn next(&mut self, len: usize) -> &[u8] {
        self.next_beside(len, &[])
    }

    fn next_beside(&mut self, len: usize, output: &[u8]) -> &[u8] {
        let size = self.kind.size();
        if self.ready >= len {
            return match self.cast {
                Some((_, wide)) => self.converted.bytes(len * wide),
                None => self.gathered.bytes(len * size),
            };
        }
        let Some(run) = self.cursor.run(len) else { return &[] };
        let is_whole = run.len == len && run.stride == size as isize && !self.repeats;
        let direct = self.bytes.as_ref().filter(|_| is_whole).map(|bytes| &bytes[run.start..][..len * size]);
        let items = direct.filter(|items| is_aligned(items, self.kind)).unwrap_or_else(|| {
            let (memory, block) = (self.bytes.as_deref().unwrap_or(output), self.gathered.bytes(len * size));
            gather(run, &mut self.cursor, memory, size, block);
            block
        });
        self.ready = if self.repeats { len } else { 0 };
        let Some((convert, wide)) = self.cast else { return items };
        let block = self.converted.bytes(len * wide);
        convert(items, block, &mut Mishaps::default());
        block
    }
}

/// Fills `block` with the items of `first`, and then with those that follow it.
fn gather(first: Run, cursor: &mut Cursor, memory: &[u8], size: usize, block: &mut [u8]) {
    let (part, rest) = block.split_at_mut(first.len * size);
    if first.stride == 0 {
        strided::fill(part, &memory[first.start..][..size])
    } else if first.stride == size as isize && part.len() >= 1024 {
        strided::copy_for_reading(part, &memory[first.start..][..part.len()])
    } else {
        first.gather(memory, size, part)
    }
    cursor.gather(memory, size, rest);
}

/// After how many items a broadcast array comes back to its first.
fn period(array: &Array) -> usize {
    let dimensions = array.shape().iter().zip(array.strides());
    dimensions.skip_while(|&(&len, &stride)| len == 1 || stride == 0).map(|(len, _)| len).product()
}

/// A kernel, and readers of its inputs that are in step.
struct Feed {
    kernel: Kernel,
    readers: SmallVec<[Reader; 2]>,
    hints: Hints,
    /// Blocks have at most `most` items, and end at each multiple of `stretch`.
    most: usize,
    stretch: usize,
    done: usize,
    total: usize,
}

impl Feed {
    /// The inputs have one shape, which is not empty.
    #[inline]
    fn new(vm: &mut Vm, kernel: Kernel, inputs: &[Array], dtypes: &[DType], output: Option<&Array>) -> PyResult<Self> {
        let mut readers = SmallVec::<[Reader; 2]>::new();
        for (input, dtype) in inputs.iter().zip(dtypes) {
            let is_shared = output.is_some_and(|output| input.memory().is(output.memory()));
            readers.push(if is_shared {
                Reader::of_output(input, dtype.kind())
            } else {
                Reader::new(input, dtype.kind())?
            });
        }
        let total = inputs[0].len();
        let row =
            readers.iter().map(Reader::row_len).fold(output.map_or(total, |it| it.cursor().row_len()), usize::min);
        let most = BLOCK_BYTES >> dtypes.iter().map(|dtype| dtype.kind().size()).fold(1, usize::max).trailing_zeros();
        let stretch = if row < SHORT_ROW && total > most {
            most / row * row
        } else if row < SHORT_ROW {
            total
        } else {
            row
        };
        let mut last_is_scalar = false;
        for (reader, input) in readers.iter_mut().zip(inputs) {
            let period = period(input);
            reader.repeats = period < total && (period == 1 || row < SHORT_ROW && stretch.is_multiple_of(period));
            last_is_scalar = period == 1;
        }
        let hints = Hints { last_is_scalar, finds_underflow: heeds_underflow(vm)? };
        Ok(Self { kernel, readers, hints, most, stretch, done: 0, total })
    }

    /// Reads the next block of each input, and has `apply` run the kernel on them. `memory` is the output's.
    #[inline(always)]
    fn each_block<M: AsRef<[u8]>>(
        &mut self,
        vm: &mut Vm,
        memory: &mut M,
        mut apply: impl FnMut(&mut M, usize, &dyn Fn(&mut [u8]) -> Faults) -> Faults,
    ) -> PyResult<Faults> {
        let (mut faults, mut left_in_stretch) = (Faults::NONE, self.stretch);
        while self.done < self.total {
            let len = self.most.min(left_in_stretch).min(self.total - self.done);
            vm.charge_items(len + 16)?;
            let mut inputs: [&[u8]; 3] = [&[]; 3];
            for (input, reader) in inputs.iter_mut().zip(&mut self.readers) {
                *input = reader.next_beside(len, memory.as_ref());
            }
            faults |=
                apply(memory, len, &|output| (self.kernel.map)(Block { inputs: &inputs, output, hints: self.hints }));
            self.done += len;
            left_in_stretch = if len == left_in_stretch { self.stretch } else { left_in_stretch - len };
        }
        Ok(faults)
    }
}

/// A kernel's results in a new array, laid out with `axes` from the outermost to the innermost. The inputs have one
/// shape, and are [`readable`] as the first of `dtypes`.
pub(super) fn build(
    vm: &mut Vm,
    kernel: Kernel,
    inputs: &[Array],
    dtypes: &[DType],
    dtype: &DType,
    axes: Option<&[usize]>,
) -> PyResult<(Array, Faults)> {
    let (shape, size) = (inputs[0].shape(), dtype.size());
    if inputs[0].is_empty() {
        return Array::zeros(shape, dtype.clone()).map(|empty| (empty, Faults::NONE));
    }
    let permuted = axes.map(|axes| inputs.iter().map(|input| input.permuted(axes)).collect::<SmallVec<[_; 2]>>());
    let mut feed = Feed::new(vm, kernel, permuted.as_deref().unwrap_or(inputs), dtypes, None)?;
    let mut bytes = Growing::new(shape, size)?;
    let faults = feed.each_block(vm, &mut bytes, |bytes, len, apply| apply(bytes.next(len * size)))?;
    let Some(axes) = axes else { return Ok((bytes.finish(shape, dtype.clone()), faults)) };
    let strides = strided::packed(shape, axes.iter().copied(), size);
    Array::over(bytes.into_memory(), dtype.clone(), 0, shape.into(), strides).map(|array| (array, faults))
}

/// As [`build`], into an array that exists. Each input either coincides with it or does not overlap it.
pub(super) fn write(
    vm: &mut Vm,
    kernel: Kernel,
    inputs: &[Array],
    dtypes: &[DType],
    output: &Array,
) -> PyResult<Faults> {
    if output.is_empty() {
        return Ok(Faults::NONE);
    }
    if let Some(axes) = layout(Order::Keep, output.ndim(), inputs.iter().chain([output])) {
        let inputs: SmallVec<[Array; 2]> = inputs.iter().map(|input| input.permuted(&axes)).collect();
        return write_in_order(vm, kernel, &inputs, dtypes, &output.permuted(&axes));
    }
    write_in_order(vm, kernel, inputs, dtypes, output)
}

fn write_in_order(vm: &mut Vm, kernel: Kernel, inputs: &[Array], dtypes: &[DType], output: &Array) -> PyResult<Faults> {
    let mut feed = Feed::new(vm, kernel, inputs, dtypes, Some(output))?;
    let (mut places, size, mut results) = (output.cursor(), output.item_size(), Scratch::default());
    output.write_bytes(|mut memory| {
        feed.each_block(vm, &mut memory, |memory, len, apply| {
            let Some(run) = places.run(len) else { return Faults::NONE };
            if run.len == len && run.stride == size as isize && is_aligned(&memory[run.start..], output.kind()) {
                return apply(&mut memory[run.start..][..len * size]);
            }
            let faults = apply(results.bytes(len * size));
            let (first, rest) = results.bytes(len * size).split_at(run.len * size);
            run.scatter(memory, size, first);
            places.scatter(memory, size, rest);
            faults
        })
    })?
}

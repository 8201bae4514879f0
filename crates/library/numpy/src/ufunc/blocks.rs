//! Feeding kernels: items of any layout become aligned, contiguous blocks of the loop's type.

use montane_arrays::cast::{Loop, Mishaps};
use montane_arrays::loops::{Block, Hints, Kernel};
use montane_arrays::strided;
use smallvec::SmallVec;

use super::Faults;
use crate::array::{BLOCK_BYTES, memory_order};
use crate::cast;
use crate::prelude::*;

/// Rows shorter than this are put together in blocks, and longer ones are used where they lie.
const SHORT_ROW: usize = 128;

/// Aligned bytes, which are on the stack while they are few.
#[derive(Default)]
pub(super) struct Scratch(SmallVec<[u64; 16]>);

impl Scratch {
    /// The first `len` bytes, which are as they were left.
    #[inline]
    pub fn bytes(&mut self, len: usize) -> &mut [u8] {
        if self.0.len() * 8 < len {
            self.0.resize(len.div_ceil(8), 0);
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

/// Applies a kernel to every item. The inputs have the shape of the output, are [`readable`] as `kinds`, and either
/// coincide with the output or do not overlap it.
pub(super) fn run(
    vm: &mut Vm,
    kernel: Kernel,
    inputs: &[Array],
    kinds: &[Kind],
    output: &Array,
    finds_underflow: bool,
) -> PyResult<Faults> {
    if output.ndim() < 2
        || output.is_contiguous() && inputs.iter().all(|input| input.is_contiguous() || period(input) == 1)
    {
        return run_in_order(vm, kernel, inputs, kinds, output, finds_underflow);
    }
    let axes = memory_order(output.ndim(), &inputs.iter().chain([output]).collect::<SmallVec<[_; 4]>>());
    let inputs: SmallVec<[Array; 2]> = inputs.iter().map(|input| input.permuted(&axes)).collect();
    run_in_order(vm, kernel, &inputs, kinds, &output.permuted(&axes), finds_underflow)
}

fn run_in_order(
    vm: &mut Vm,
    kernel: Kernel,
    inputs: &[Array],
    kinds: &[Kind],
    output: &Array,
    finds_underflow: bool,
) -> PyResult<Faults> {
    if output.is_empty() {
        return Ok(Faults::NONE);
    }
    let mut readers = SmallVec::<[Reader; 3]>::new();
    for (input, &kind) in inputs.iter().zip(kinds) {
        let is_shared = input.memory().is(output.memory());
        readers.push(if is_shared { Reader::of_output(input, kind) } else { Reader::new(input, kind)? });
    }
    let (mut places, size) = (output.cursor(), output.item_size());
    let row = readers.iter().map(Reader::row_len).fold(places.row_len(), usize::min);
    let most = BLOCK_BYTES / kinds.iter().map(|kind| kind.size()).fold(size, usize::max);
    let stretch = if row < SHORT_ROW { most / row * row } else { row };
    for (reader, input) in readers.iter_mut().zip(inputs) {
        let period = period(input);
        reader.repeats = period < output.len() && (period == 1 || row < SHORT_ROW && stretch.is_multiple_of(period));
    }
    let hints = Hints { last_is_scalar: inputs.last().is_some_and(|last| period(last) == 1), finds_underflow };
    output.write_bytes(|memory| {
        let (mut faults, mut results, mut done) = (Faults::NONE, Scratch::default(), 0);
        while let Some(run) = places.clone().run(1) {
            let len = most.min(stretch - done % stretch).min(places.left());
            vm.charge_items(len + 16)?;
            let blocks: SmallVec<[&[u8]; 3]> =
                readers.iter_mut().map(|reader| reader.next_beside(len, memory)).collect();
            let is_in_place = run.stride == size as isize && places.row_len() - done % places.row_len() >= len;
            if is_in_place && is_aligned(&memory[run.start..], output.kind()) {
                faults |=
                    (kernel.map)(Block { inputs: &blocks, output: &mut memory[run.start..][..len * size], hints });
                places.run(len);
            } else {
                faults |= (kernel.map)(Block { inputs: &blocks, output: results.bytes(len * size), hints });
                places.scatter(memory, size, results.bytes(len * size));
            }
            done += len;
        }
        Ok(faults)
    })?
}

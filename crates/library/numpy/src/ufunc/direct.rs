//! The quick way through a call on numbers: plain contiguous arrays of one shape, and scalars.

use std::sync::atomic::{AtomicU8, Ordering};

use montane_arrays::loops::{Block, Hints, Kernel};
use montane_arrays::strided;

use super::blocks::{Scratch, is_aligned};
use super::definition::Promotion;
use super::errstate::heeds_underflow;
use super::resolve::{Sort, search};
use super::{Body, Definition, report};
use crate::array::BLOCK_BYTES;
use crate::prelude::*;
use crate::scalar::Number;

/// The count of kinds, with the three that can be weak counted again.
const SORTS: usize = Kind::ALL.len() + 3;
const UNKNOWN: u8 = u8::MAX;
const NO_LOOP: u8 = u8::MAX - 1;

pub(super) fn no_choices() -> Box<[AtomicU8]> {
    (0..SORTS * SORTS).map(|_| AtomicU8::new(UNKNOWN)).collect()
}

enum Input<'a> {
    Array(std::cell::Ref<'a, Array>),
    Strong(Number),
    Weak(Number),
}

impl<'a> Input<'a> {
    #[inline(always)]
    fn of(value: &'a Value) -> Option<Self> {
        if value.has_class(&NDARRAY) {
            let array = value.downcast::<NdArray>()?.borrow();
            let is_simple = array.kind().is_number() && !array.dtype().is_swapped() && array.is_contiguous();
            return (is_simple && array.ndim() > 0).then_some(Self::Array(array));
        }
        if value.has_class(&FLOAT) {
            return value.as_float().map(|float| Self::Weak(Number::new(float)));
        }
        if value.has_class(&INT) {
            return value.as_i64().map(|integer| Self::Weak(Number::new(integer)));
        }
        Number::of(value).filter(|_| value.class().heap().is_none()).map(Self::Strong)
    }

    #[inline(always)]
    fn sort(&self) -> Sort {
        match self {
            Self::Array(array) => Sort { kind: array.kind(), is_weak: false },
            Self::Strong(number) => Sort { kind: number.kind(), is_weak: false },
            Self::Weak(number) => Sort { kind: number.kind(), is_weak: true },
        }
    }

    #[inline(always)]
    fn array(&self) -> Option<&Array> {
        if let Self::Array(array) = self { Some(array) } else { None }
    }

    /// Its items as the kernel takes them, unless that needs a cast of an array or could raise.
    #[inline(always)]
    fn source(&self, kind: Kind) -> Option<Source> {
        let number = match self {
            Self::Array(array) if array.kind() != kind => return None,
            Self::Array(array) => {
                let (bytes, start) = (array.memory().bytes().ok()?, array.offset());
                return is_aligned(&bytes[start..], kind).then_some(Source::Items(bytes, start));
            }
            Self::Strong(number) | Self::Weak(number) => *number,
        };
        let cast = number.widened(kind);
        let survives = number.kind() == kind
            || if kind.is_integer() { cast.to_i128() == number.to_i128() } else { cast.to_f64().is_finite() };
        survives.then_some(Source::Repeated(cast))
    }
}

enum Source {
    Items(Buffer<'static>, usize),
    Repeated(Number),
}

impl Source {
    #[inline(always)]
    fn block<'a>(&'a self, len: usize, scratch: &'a mut Scratch) -> &'a [u8] {
        match self {
            Self::Items(bytes, start) => &bytes[*start..],
            Self::Repeated(number) => {
                let size = number.kind().size();
                let block = scratch.bytes(len * size);
                strided::fill(block, &number.get::<[u8; 16]>()[..size]);
                block
            }
        }
    }
}

#[inline(always)]
fn slot(sort: Sort) -> usize {
    if sort.is_weak { SORTS - 1 - usize::from(sort.kind == Kind::Float64) } else { sort.kind as usize }
}

/// The kernel for these inputs, and the kinds of its operands.
#[inline(always)]
fn choose(definition: &'static Definition, sorts: &[Sort]) -> Option<(Kernel, &'static [Kind])> {
    let table = definition.table();
    let known = &table.choices[slot(sorts[0]) * SORTS + slot(sorts[sorts.len() - 1])];
    if known.load(Ordering::Relaxed) == UNKNOWN {
        known.store(learn(definition, sorts).map_or(NO_LOOP, |index| index as u8), Ordering::Relaxed);
    }
    let found = table.loops.get(usize::from(known.load(Ordering::Relaxed)))?;
    if let Body::Blocks(kernel) = found.body { Some((kernel, &found.kinds)) } else { None }
}

#[cold]
fn learn(definition: &Definition, sorts: &[Sort]) -> Option<usize> {
    let needs_truth = definition.promotion == Promotion::Logical && sorts.iter().any(|sort| sort.kind != Kind::Bool);
    let is_ordinary = definition.resolver.is_none() && definition.nout == 1 && !needs_truth;
    is_ordinary.then(|| search(definition, sorts, &[None; 3][..=sorts.len()]))?
}

/// The result, unless the call must be made in full.
#[inline]
pub(super) fn call(vm: &mut Vm, definition: &'static Definition, args: &[Value]) -> PyResult<Option<Value>> {
    match (args, definition.nin) {
        ([only], 1) if let Some(only) = Input::of(only) => run(vm, definition, [only]),
        ([left, right], 2) if let (Some(left), Some(right)) = (Input::of(left), Input::of(right)) => {
            run(vm, definition, [left, right])
        }
        _ => Ok(None),
    }
}

#[inline(always)]
fn run<const N: usize>(
    vm: &mut Vm,
    definition: &'static Definition,
    inputs: [Input<'_>; N],
) -> PyResult<Option<Value>> {
    let Some((kernel, kinds)) = choose(definition, &inputs.each_ref().map(Input::sort)) else { return Ok(None) };
    let (first, last) = (inputs[0].array(), inputs[N - 1].array());
    let shape = first.or(last).map_or(&[][..], Array::shape);
    let (len, kind) = (shape.iter().product::<usize>(), kinds[N]);
    if last.is_some_and(|last| last.shape() != shape) || len == 0 || len > BLOCK_BYTES / 8 {
        return Ok(None);
    }
    let (Some(left), Some(right)) = (inputs[0].source(kinds[0]), inputs[N - 1].source(kinds[N - 1])) else {
        return Ok(None);
    };
    let (mut first_scratch, mut last_scratch) = (Scratch::default(), Scratch::default());
    let blocks = [left.block(len, &mut first_scratch), right.block(len, &mut last_scratch)];
    let hints = Hints { last_is_scalar: last.is_none(), finds_underflow: heeds_underflow(vm)? };
    let (result, faults) = if shape.is_empty() {
        let mut bits = [0u64; 2];
        let output = &mut bytemuck::bytes_of_mut(&mut bits)[..kind.size()];
        let faults = (kernel.map)(Block { inputs: &blocks[..N], output, hints });
        (Number::with_kind(kind, bits).value(vm)?, faults)
    } else {
        let array = Array::zeros(shape, kind)?;
        let faults = array.write_bytes(|output| (kernel.map)(Block { inputs: &blocks[..N], output, hints }))?;
        (array.into(), faults)
    };
    drop((inputs, left, right));
    vm.charge_items(len)?;
    report(vm, faults, definition.name).map(|()| Some(result))
}

//! The quick way through a call on numbers: plain contiguous arrays of one shape, and scalars.

use montane_arrays::loops::{Block, Hints, Kernel, Layout};
use montane_arrays::ops::Rule;
use montane_arrays::strided;

use super::blocks::{Scratch, extend, is_aligned, room};
use super::catalog::{ADD, MULTIPLY};
use super::definition::Promotion;
use super::errstate::heeds_underflow;
use super::resolve::{Sort, remembered};
use super::{Body, Definition, Faults, Identity, report};
use crate::array::BLOCK_BYTES;
use crate::prelude::*;
use crate::scalar::Number;
use crate::{cast, select};

/// The most items in a quick call. They make one block, and are not worth a look at the limits.
const MOST: usize = BLOCK_BYTES / 16;

enum Input<'a> {
    Array(std::cell::Ref<'a, Array>),
    Strong(Number),
    Weak(Number),
}

#[inline(always)]
fn simple_array(value: &Value) -> Option<std::cell::Ref<'_, Array>> {
    let array = value.downcast::<NdArray>().filter(|_| value.has_class(&NDARRAY))?.borrow();
    (array.ndim() > 0 && array.kind().is_number() && !array.dtype().is_swapped()).then_some(array)
}

impl<'a> Input<'a> {
    #[inline(always)]
    fn of(value: &'a Value) -> Option<Self> {
        if value.has_class(&NDARRAY) {
            return simple_array(value).map(Self::Array);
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
}

/// The items of one input as the kernel takes them: where they lie, or else in the scratch.
#[derive(Default)]
struct Source {
    memory: Option<Buffer<'static>>,
    start: usize,
    scratch: Scratch,
}

impl Source {
    /// `None` if the call must be made in full after all. An array's items are copied if they lie in `output`.
    #[inline(always)]
    fn load(
        &mut self,
        input: &Input<'_>,
        kind: Kind,
        shape: &[usize],
        len: usize,
        output: Option<&Array>,
    ) -> Option<()> {
        let array = match input {
            Input::Array(array) => array,
            Input::Strong(number) | Input::Weak(number) => return self.repeat(*number, kind, len),
        };
        let bytes = array.memory().bytes().ok()?;
        let is_ready = array.kind() == kind && array.shape() == shape && array.is_contiguous();
        if !is_ready
            || output.is_some_and(|output| output.memory().is(array.memory()))
            || !is_aligned(&bytes[array.offset()..], kind)
        {
            return self.gather(array, &bytes, kind, shape, len);
        }
        (self.memory, self.start) = (Some(bytes), array.offset());
        Some(())
    }

    /// A cast that would raise is left to the full call.
    #[inline(always)]
    fn repeat(&mut self, number: Number, kind: Kind, len: usize) -> Option<()> {
        let cast = if number.kind() == kind { number } else { number.widened(kind) };
        let survives = number.kind() == kind
            || kind != Kind::Bool
                && if kind.is_integer() { cast.to_i128() == number.to_i128() } else { cast.to_f64().is_finite() };
        survives.then(|| strided::fill(self.scratch.bytes(len * kind.size()), &cast.get::<[u8; 16]>()[..kind.size()]))
    }

    /// The result is in C order, which it is in numpy only if each operand's strides fall.
    #[inline(never)]
    fn gather(&mut self, array: &Array, bytes: &[u8], kind: Kind, shape: &[usize], len: usize) -> Option<()> {
        let mut strides = Strides::from_elem(0, shape.len());
        for ((place, &stride), &len) in
            strides.iter_mut().rev().zip(array.strides().iter().rev()).zip(array.shape().iter().rev())
        {
            *place = if len == 1 { 0 } else { stride };
        }
        let steps =
            strides.iter().filter(|&&stride| stride != 0).map(|stride| std::cmp::Reverse(stride.unsigned_abs()));
        steps.is_sorted().then_some(())?;
        let (mut cursor, size) = (Cursor::new(array.offset(), shape, &strides), array.item_size());
        if array.kind() == kind {
            cursor.gather(bytes, size, self.scratch.bytes(len * size));
            return Some(());
        }
        let mut gathered = Scratch::default();
        cursor.gather(bytes, size, gathered.bytes(len * size));
        let convert = cast::loop_for(array.kind(), kind)?;
        convert(gathered.bytes(len * size), self.scratch.bytes(len * kind.size()), &mut Default::default());
        Some(())
    }

    #[inline(always)]
    fn block(&self) -> &[u8] {
        self.memory.as_ref().map_or_else(|| self.scratch.all(), |memory| &memory[self.start..])
    }
}

/// The result, unless the call must be made in full.
#[inline]
pub(super) fn call(vm: &mut Vm, definition: &'static Definition, args: &[Value]) -> PyResult<Option<Value>> {
    match (args, definition.nin) {
        ([only] | [only, _], 1) => run(vm, definition, [only], args.get(1)),
        ([left, right] | [left, right, _], 2) => run(vm, definition, [left, right], args.get(2)),
        _ => Ok(None),
    }
}

#[inline(always)]
fn kernel_for(definition: &'static Definition, sorts: &[Sort]) -> Option<(Kernel, &'static [Kind])> {
    let found = remembered(definition, sorts)?;
    if let Body::Blocks(kernel) = found.body { Some((kernel, &found.kinds)) } else { None }
}

#[inline(always)]
fn shape_of<'a>(first: Option<&'a Array>, last: Option<&'a Array>, joined: &'a mut Shape) -> Option<&'a [usize]> {
    match (first, last) {
        (Some(first), Some(last)) if first.shape() != last.shape() => {
            *joined = crate::array::broadcast_shapes([first.shape(), last.shape()])?;
            Some(joined)
        }
        _ => Some(first.or(last).map_or(&[], Array::shape)),
    }
}

#[inline(never)]
fn run<const N: usize>(
    vm: &mut Vm,
    definition: &'static Definition,
    values: [&Value; N],
    out: Option<&Value>,
) -> PyResult<Option<Value>> {
    let finds_underflow = heeds_underflow(vm)?;
    let Some((result, faults, len)) = attempt(vm, definition, values, out, finds_underflow) else { return Ok(None) };
    vm.charge_items(len)?;
    report(vm, faults, definition.name).map(|()| Some(result))
}

/// It changes nothing unless it succeeds, so the full call can follow and raise whatever stopped it.
#[inline(always)]
fn attempt<const N: usize>(
    vm: &mut Vm,
    definition: &'static Definition,
    values: [&Value; N],
    out: Option<&Value>,
    finds_underflow: bool,
) -> Option<(Value, Faults, usize)> {
    let (first, second) = (Input::of(values[0])?, if N == 2 { Some(Input::of(values[N - 1])?) } else { None });
    let last = second.as_ref().unwrap_or(&first);
    let (kernel, kinds) = kernel_for(definition, &[first.sort(), last.sort()][..N])?;
    let mut joined = Shape::new();
    let (shape, kind) = (shape_of(first.array(), last.array(), &mut joined)?, kinds[N]);
    let len =
        shape.iter().try_fold(1usize, |count, &len| count.checked_mul(len)).filter(|len| (1..=MOST).contains(len))?;
    let fits = |array: &Array| array.kind() == kind && array.shape() == shape && array.is_contiguous();
    let output = match out {
        Some(out) => Some(simple_array(out).filter(|array| fits(array))?),
        None => None,
    };
    let (mut left, mut right) = (Source::default(), Source::default());
    left.load(&first, kinds[0], shape, len, output.as_deref())?;
    if N == 2 {
        right.load(last, kinds[1], shape, len, output.as_deref())?;
    }
    let (blocks, hints) =
        ([left.block(), right.block()], Hints { last_is_scalar: last.array().is_none(), finds_underflow });
    let apply = |output: &mut [u8]| (kernel.map)(Block { inputs: &blocks, output, hints });
    let (result, faults) = if let (Some(output), Some(out)) = (output, out) {
        let write =
            |bytes: &mut [u8]| Some(&mut bytes[output.extent()]).filter(|bytes| is_aligned(bytes, kind)).map(apply);
        (out.clone(), output.write_bytes(write).ok()??)
    } else if shape.is_empty() {
        let mut bits = [0u64; 2];
        let faults = apply(&mut bytemuck::bytes_of_mut(&mut bits)[..kind.size()]);
        (Number::with_kind(kind, bits).value(vm).ok()?, faults)
    } else {
        let mut bytes = room(&[len], kind).ok()?;
        let faults = apply(extend(&mut bytes, len * kind.size()));
        (Array::packed(bytes, shape, kind).into(), faults)
    };
    Some((result, faults, len))
}

/// The reduction of all the items of a plain array, unless it must be made in full.
pub(super) fn reduce(vm: &mut Vm, definition: &'static Definition, this: &Ref<NdArray>) -> PyResult<Option<Number>> {
    if definition.is(&ADD) && this.borrow().kind() == Kind::Bool {
        return select::count_true(vm, &this.get()).map(|count| Some(Number::new(count as i64)));
    }
    let finds_underflow = definition.is(&MULTIPLY) && heeds_underflow(vm)?;
    let total =
        simple_array(this.as_value()).filter(|_| !finds_underflow).and_then(|array| total_of(definition, &array));
    total.map(|(total, len)| vm.charge_items(len).map(|()| total)).transpose()
}

fn total_of(definition: &'static Definition, array: &Array) -> Option<(Number, usize)> {
    let (kind, len) = (array.kind(), array.len());
    let widens = kind.size() < 8 && !kind.is_float() && (definition.is(&ADD) || definition.is(&MULTIPLY));
    let is_cast = widens || definition.promotion == Promotion::Logical && kind != Kind::Bool;
    if definition.nin != 2 || is_cast || !(1..=1 << 16).contains(&len) || !array.is_contiguous() {
        return None;
    }
    let (kernel, _) =
        kernel_for(definition, &[Sort { kind, is_weak: false }; 2]).filter(|(_, kinds)| kinds[2] == kind)?;
    let (folds, bytes) = (kernel.folds?, array.memory().bytes().ok()?);
    let items = Some(&bytes[array.extent()]).filter(|items| is_aligned(items, kind))?;
    let mut bits: [u64; 2] = match definition.identity {
        Identity::Integer(1) => Number::new(1i64).widened(kind).get(),
        Identity::Integer(0) => [0; 2],
        Identity::Truth(truth) => [truth.into(), 0],
        // These are the extremes, to which it makes no difference that the first item comes twice.
        Identity::Reorderable => Number::read(array, array.offset()).ok()?.get(),
        _ => return None,
    };
    let total = &mut bytemuck::bytes_of_mut(&mut bits)[..kind.size()];
    (folds.reduce)(total, items, Layout::Rows);
    let census = if folds.rule == Rule::Quiet { Default::default() } else { (folds.census)(total) };
    (!census.nan && !census.infinite).then(|| (Number::with_kind(kind, bits), len))
}

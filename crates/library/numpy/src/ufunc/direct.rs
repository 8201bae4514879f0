//! The quick way through a call on numbers: plain contiguous arrays of one shape, and scalars.

use montane_arrays::loops::{Block, Hints, Kernel};
use montane_arrays::strided;

use super::blocks::{Scratch, is_aligned};
use super::errstate::heeds_underflow;
use super::resolve::{Sort, remembered};
use super::{Body, Definition, Faults, report};
use crate::array::{BLOCK_BYTES, Growing};
use crate::cast;
use crate::prelude::*;
use crate::scalar::Number;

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

/// That of an array of no dimensions.
#[inline(never)]
fn only_number(value: &Value) -> Option<Number> {
    let array = value.downcast::<NdArray>()?.borrow();
    let is_plain = array.ndim() == 0 && array.kind().is_number() && array.dtype().descriptor().is_none();
    is_plain.then(|| Number::read(&array, array.offset()).ok())?
}

impl<'a> Input<'a> {
    #[inline(always)]
    fn of(value: &'a Value) -> Option<Self> {
        if value.has_class(&NDARRAY) {
            return simple_array(value).map(Self::Array).or_else(|| only_number(value).map(Self::Strong));
        }
        if value.has_class(&FLOAT) {
            return value.as_float().map(|float| Self::Weak(Number::new(float)));
        }
        if value.has_class(&INT) {
            return value.as_i64().map(|integer| Self::Weak(Number::new(integer)));
        }
        let number = Number::of(value).filter(|_| value.class().heap().is_none());
        number.or_else(|| value.as_bool().map(|truth| Number::new(Bool::from(truth)))).map(Self::Strong)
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
        if array.kind() != kind || !array.has_shape(shape) || !array.is_contiguous() {
            return self.gather(array, &bytes, kind, shape, len);
        }
        let items = &bytes[array.offset()..][..len * kind.size()];
        if output.is_some_and(|output| output.memory().is(array.memory())) || !is_aligned(items, kind) {
            self.scratch.bytes(items.len()).copy_from_slice(items);
            return Some(());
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
pub(super) fn kernel_for(definition: &'static Definition, sorts: &[Sort]) -> Option<(Kernel, &'static [Kind])> {
    let found = remembered(definition, sorts)?;
    if let Body::Blocks(kernel) = found.body { Some((kernel, &found.kinds)) } else { None }
}

#[inline(always)]
fn shape_of<'a>(first: Option<&'a Array>, last: Option<&'a Array>, joined: &'a mut Shape) -> Option<&'a [usize]> {
    match (first, last) {
        (Some(first), Some(last)) if !first.has_shape(last.shape()) => {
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
    let fits = |array: &Array| array.kind() == kind && array.has_shape(shape) && array.is_contiguous();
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
        let mut bytes = Growing::new(&[len], kind.size()).ok()?;
        let faults = apply(bytes.next(len * kind.size()));
        (bytes.finish(shape, kind.into()).into(), faults)
    };
    Some((result, faults, len))
}

/// The operand in which an operator can leave its result, since nothing else will see it again.
#[inline]
pub(super) fn reusable<'a>(vm: &Vm, definition: &'static Definition, operands: [&'a Value; 2]) -> Option<&'a Value> {
    let (temporary, other) = match vm.temporaries(operands) {
        [true, _] if operands[0].has_class(&NDARRAY) => (0, 1),
        [_, true] => (1, 0),
        _ => return None,
    };
    let inputs = [Input::of(operands[0])?, Input::of(operands[1])?];
    let (array, (_, kinds)) =
        (inputs[temporary].array()?, kernel_for(definition, &[inputs[0].sort(), inputs[1].sort()])?);
    let is_own = operands[temporary].downcast::<NdArray>()?.is_plain_owner()
        && array.plain_extent()?.len() == array.memory().size();
    let is_covered = |other: &Array| {
        let mut lengths = other.shape().iter().rev().zip(array.shape().iter().rev());
        other.ndim() <= array.ndim() && lengths.all(|(&theirs, &ours)| theirs == ours || theirs == 1)
    };
    (is_own && kinds[2] == array.kind() && inputs[other].array().is_none_or(is_covered)).then_some(operands[temporary])
}

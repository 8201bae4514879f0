//! `slice`, and the positions that one selects in a sequence.

use std::ops::Range;

use super::sequence::{self, Shown};
use crate::prelude::*;

/// The payload of `slice`. Its parts can be any objects: [`Bounds`] turns them into numbers.
#[derive(State)]
pub struct Slice {
    /// What precedes the first colon, or `None`.
    pub start: Value,
    /// What follows the first colon, or `None`.
    pub stop: Value,
    /// What follows the second colon, or `None`.
    pub step: Value,
}

class!(
    /// The class `slice`.
    pub SLICE: Slice = ClassDef::new("slice").doc("What `start:stop:step` stands for in a subscript.")
);

/// A slice's numbers, before the length of the sequence is known.
#[derive(Clone, Copy)]
pub struct Bounds {
    /// The first index, which counts from the end if it is negative.
    pub start: i64,
    /// The bound, which counts from the end if it is negative.
    pub stop: i64,
    /// Never zero.
    pub step: i64,
}

/// The positions that a slice selects: `len` of them, `step` apart, from `start`.
#[derive(Clone, Copy)]
pub struct Span {
    /// The first position.
    pub start: i64,
    /// The bound, which is -1 for a backward span that takes the first item.
    pub stop: i64,
    /// The distance between positions, never zero.
    pub step: i64,
    /// How many positions there are.
    pub len: usize,
}

impl Slice {
    /// `slice(start, stop, step)`
    #[inline]
    pub fn new(start: Value, stop: Value, step: Value) -> Ref<Self> {
        Ref::new(Self { start, stop, step })
    }

    /// This can run Python code, so read the length of a mutable sequence afterwards.
    #[inline]
    pub fn bounds(&self, vm: &mut Vm) -> PyResult<Bounds> {
        Bounds::new(vm, &self.start, &self.stop, &self.step)
    }

    /// The positions in an immutable sequence.
    #[inline]
    pub fn indices(&self, vm: &mut Vm, len: usize) -> PyResult<Span> {
        Ok(self.bounds(vm)?.adjust(len))
    }
}

/// One bound of a slice, or of a search such as `str.find`. It is cut to the range of an `i64`.
#[inline]
pub fn bound(vm: &mut Vm, value: &Value) -> PyResult<Option<i64>> {
    match value.as_small_int() {
        Some(int) => Ok(Some(int)),
        None if value.is_none() => Ok(None),
        None if vm.has_index(value) => vm.to_clamped_i64(value).map(Some),
        None => Err(not_a_bound()),
    }
}

fn not_a_bound() -> PyErr {
    type_error!("slice indices must be integers or None or have an __index__ method")
}

impl Bounds {
    /// Converts the parts of a slice. That can run `__index__`, so take the sequence's length afterwards.
    #[inline]
    pub fn new(vm: &mut Vm, start: &Value, stop: &Value, step: &Value) -> PyResult<Self> {
        let step = bound(vm, step)?.unwrap_or(1).max(-i64::MAX);
        if step == 0 {
            return Err(value_error!("slice step cannot be zero"));
        }
        let (first, last) = if step < 0 { (i64::MAX, i64::MIN) } else { (0, i64::MAX) };
        Ok(Self { start: bound(vm, start)?.unwrap_or(first), stop: bound(vm, stop)?.unwrap_or(last), step })
    }

    /// The positions that it selects in a sequence of `len` items.
    #[inline]
    pub fn adjust(self, len: usize) -> Span {
        let (lowest, step) = (-i64::from(self.step < 0), self.step);
        let length = len as i64;
        let clamp = |index: i64| if index < 0 { (index + length).max(lowest) } else { index.min(length + lowest) };
        let (start, stop) = (clamp(self.start), clamp(self.stop));
        Span { start, stop, step, len: count(start, stop, step) as usize }
    }
}

/// `len(range(start, stop, step))`
#[inline]
pub fn count(start: i64, stop: i64, step: i64) -> u64 {
    match step {
        _ if step == 0 || if step > 0 { start >= stop } else { start <= stop } => 0,
        1 | -1 => start.abs_diff(stop),
        _ => (start.abs_diff(stop) - 1) / step.unsigned_abs() + 1,
    }
}

impl Span {
    /// The position of the `nth` item selected.
    #[inline]
    pub fn position(self, nth: usize) -> usize {
        self.start.wrapping_add(self.step.wrapping_mul(nth as i64)) as usize
    }

    /// Each selected position, in order.
    #[inline]
    pub fn positions(self) -> impl ExactSizeIterator<Item = usize> + DoubleEndedIterator + Clone {
        (0..self.len).map(move |nth| self.position(nth))
    }

    /// The positions, if the step is one.
    #[inline]
    pub fn contiguous(self) -> Option<Range<usize>> {
        (self.step == 1).then(|| self.start as usize..self.start as usize + self.len)
    }

    /// Removes the selected items from a vector of the length that the span was adjusted to.
    pub fn delete<T>(self, items: &mut HeapVec<T>) {
        if let Some(range) = self.contiguous() {
            items.drain(range);
            return;
        }
        let Some(last) = self.len.checked_sub(1) else { return };
        let (mut doomed, mut left, mut position) = (self.position(0).min(self.position(last)), self.len, 0);
        items.retain(|_| {
            let goes = left > 0 && position == doomed;
            if goes {
                (doomed, left) = (doomed.saturating_add(self.step.unsigned_abs() as usize), left - 1);
            }
            position += 1;
            !goes
        });
    }
}

impl Slice {
    fn parts(&self) -> [Value; 3] {
        [self.start.clone(), self.stop.clone(), self.step.clone()]
    }

    /// `slice.indices(length)`, with ints of any size.
    pub fn big_indices(&self, vm: &mut Vm, length: &Value) -> PyResult<[Value; 3]> {
        let int = |vm: &mut Vm, part: &Value| match part {
            _ if part.is_none() => Ok(None),
            _ if vm.has_index(part) => vm.index(part).map(Some),
            _ => Err(not_a_bound()),
        };
        let (zero, step) = (Value::int(0), int(vm, &self.step)?.unwrap_or(1.into()));
        if step.is(&zero) {
            return Err(value_error!("slice step cannot be zero"));
        }
        let backwards = vm.compare(CompareOp::Lt, &step, &zero)?;
        let lowest = Value::int(-i64::from(backwards));
        let highest = vm.binary(BinaryOp::Add, length, &lowest)?;
        let mut clamp = |part: &Value, is_high: bool| -> PyResult<Value> {
            let Some(index) = int(vm, part)? else { return Ok(if is_high { &highest } else { &lowest }.clone()) };
            if vm.compare(CompareOp::Lt, &index, &zero)? {
                let index = vm.binary(BinaryOp::Add, &index, length)?;
                return Ok(if vm.compare(CompareOp::Lt, &index, &lowest)? { lowest.clone() } else { index });
            }
            Ok(if vm.compare(CompareOp::Gt, &index, &highest)? { highest.clone() } else { index })
        };
        Ok([clamp(&self.start, backwards)?, clamp(&self.stop, !backwards)?, step])
    }
}

fn compare(vm: &mut Vm, op: CompareOp, this: &Ref<Slice>, other: &Value) -> Step {
    let Some(other) = other.exact::<Slice>() else { return sequence::declined() };
    sequence::compare(vm, op, &this.parts()[..], &other.parts()[..])
}

crate::rich_comparisons!(SLICE, SliceComparisons, &Ref<Slice>, compare);

#[members(SLICE)]
impl SliceMethods {
    fn __new__(_cls: &Ref<Type>, start: Value, stop: Given<Value>, step: Given<Value>) -> Ref<Slice> {
        match stop.0 {
            Some(stop) => Slice::new(start, stop, step.0.unwrap_or_default()),
            None => Slice::new(Value::none(), start, Value::none()),
        }
    }

    #[getter]
    fn start(this: &Ref<Slice>) -> Value {
        this.start.clone()
    }

    #[getter]
    fn stop(this: &Ref<Slice>) -> Value {
        this.stop.clone()
    }

    #[getter]
    fn step(this: &Ref<Slice>) -> Value {
        this.step.clone()
    }

    /// The start, stop and step that the slice has in a sequence of this length.
    fn indices(vm: &mut Vm, this: &Ref<Slice>, length: &Value) -> PyResult<Ref<Tuple>> {
        let length = vm.index(length)?;
        if vm.to_clamped_i64(&length)? < 0 {
            return Err(value_error!("length should not be negative"));
        }
        this.big_indices(vm, &length).map(Tuple::from_array)
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Slice>) -> PyResult<Ref<Str>> {
        let mut shown = Shown::new("slice(")?;
        shown.items(vm, &this.parts()[..])?;
        shown.close(")")
    }

    fn __hash__(vm: &mut Vm, this: &Ref<Slice>) -> PyResult<i64> {
        vm.hash(Tuple::from_array(this.parts()).as_value())
    }

    fn __reduce__(this: &Ref<Slice>) -> Ref<Tuple> {
        tuple![&SLICE, Tuple::from_array(this.parts())]
    }
}

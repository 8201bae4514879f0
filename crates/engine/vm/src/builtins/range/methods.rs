//! The methods and operators of `range`.

use super::{RANGE, Range, RangeIter, iterator};
use crate::builtins::int::INT;
use crate::builtins::sequence::{Shown, declined};
use crate::builtins::slice::Slice;
use crate::prelude::*;

/// Ints and bools are found by arithmetic; anything else can equal whatever it likes.
fn is_plain_int(value: &Value) -> bool {
    value.has_class(&INT) || value.as_bool().is_some()
}

impl Range {
    fn has_index(&self, vm: &mut Vm, index: &Value) -> PyResult<bool> {
        let len = self.length(vm)?;
        Ok(vm.compare(CompareOp::Ge, index, &0.into())? && vm.compare(CompareOp::Lt, index, &len)?)
    }

    fn index_of_int(&self, vm: &mut Vm, int: &Value) -> PyResult<Option<Value>> {
        if let (Some((start, len, 1)), Some(int)) = (self.small(), int.as_small_int()) {
            return Ok(u64::try_from(int - start).is_ok_and(|index| index < len).then(|| Value::int(int - start)));
        }
        let distance = vm.binary(BinaryOp::Sub, int, &self.start)?;
        let index = vm.binary(BinaryOp::FloorDiv, &distance, &self.step)?;
        let is_on_step = vm.binary(BinaryOp::Mod, &distance, &self.step)?.as_small_int() == Some(0);
        Ok((is_on_step && self.has_index(vm, &index)?).then_some(index))
    }

    /// The same for all ranges of the same items.
    fn identity(&self, vm: &mut Vm) -> PyResult<Value> {
        let len = self.length(vm)?;
        let significant = len.as_small_int().unwrap_or(2);
        Ok((len, (significant > 0).then_some(&self.start), (significant > 1).then_some(&self.step)).into())
    }

    fn parts(&self) -> [Value; 3] {
        [self.start.clone(), self.stop.clone(), self.step.clone()]
    }
}

fn equals(vm: &mut Vm, op: CompareOp, this: &Ref<Range>, other: &Value) -> Step {
    let Some(other) = other.exact::<Range>() else { return declined() };
    let (left, right) = (this.identity(vm)?, other.identity(vm)?);
    vm.start_compare(op, &left, &right)
}

crate::rich_comparisons!(RANGE, RangeComparisons, &Ref<Range>, equals; Eq __eq__, Ne __ne__);

#[members(RANGE)]
impl RangeMethods {
    fn __new__(
        vm: &mut Vm,
        _cls: &Ref<Type>,
        start: &Value,
        stop: Given<&Value>,
        step: Given<&Value>,
    ) -> PyResult<Ref<Range>> {
        let mut int = |value: &Value| if value.as_small_int().is_some() { Ok(value.clone()) } else { vm.index(value) };
        let (start, stop) = match stop.0 {
            Some(stop) => (int(start)?, int(stop)?),
            None => (Value::int(0), int(start)?),
        };
        let step = step.0.map_or(Ok(Value::int(1)), int)?;
        if step.as_small_int() == Some(0) {
            return Err(value_error!("range() arg 3 must not be zero"));
        }
        Ok(Ref::new(Range { start, stop, step }))
    }

    #[getter]
    fn start(this: &Ref<Range>) -> Value {
        this.start.clone()
    }

    #[getter]
    fn stop(this: &Ref<Range>) -> Value {
        this.stop.clone()
    }

    #[getter]
    fn step(this: &Ref<Range>) -> Value {
        this.step.clone()
    }

    fn __len__(vm: &mut Vm, this: &Ref<Range>) -> PyResult<i64> {
        let len = this.length(vm)?;
        vm.to_i64(&len)
    }

    fn __bool__(vm: &mut Vm, this: &Ref<Range>) -> PyResult<bool> {
        Ok(this.length(vm)?.as_small_int() != Some(0))
    }

    fn __iter__(vm: &mut Vm, this: &Ref<Range>) -> PyResult<Value> {
        match this.small() {
            Some(small) => Ok(RangeIter::new(small).into()),
            None => Ok(iterator::counting(this.start.clone(), this.length(vm)?, this.step.clone())),
        }
    }

    fn __reversed__(vm: &mut Vm, this: &Ref<Range>) -> PyResult<Value> {
        let len = this.length(vm)?;
        let last = vm.binary(BinaryOp::Sub, &len, &1.into())?;
        Ok(iterator::counting(this.item(vm, &last)?, len, vm.binary(BinaryOp::Sub, &0.into(), &this.step)?))
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Range>) -> PyResult<Ref<Str>> {
        let mut shown = Shown::new("range(")?;
        shown.items(vm, &this.parts()[..if this.step.as_small_int() == Some(1) { 2 } else { 3 }])?;
        shown.close(")")
    }

    fn __hash__(vm: &mut Vm, this: &Ref<Range>) -> PyResult<i64> {
        let identity = this.identity(vm)?;
        vm.hash(&identity)
    }

    fn __reduce__(this: &Ref<Range>) -> Ref<Tuple> {
        tuple![&RANGE, Tuple::from_array(this.parts())]
    }

    fn __getitem__(vm: &mut Vm, this: &Ref<Range>, key: &Value) -> PyResult<Value> {
        let len = this.length(vm)?;
        if let Some(slice) = key.exact::<Slice>() {
            let [start, stop, step] = slice.big_indices(vm, &len)?;
            let (start, stop) = (this.item(vm, &start)?, this.item(vm, &stop)?);
            return Ok(Ref::new(Range { start, stop, step: vm.binary(BinaryOp::Mul, &step, &this.step)? }).into());
        }
        if !vm.has_index(key) {
            return Err(type_error!("range indices must be integers or slices, not {}", key.type_name()));
        }
        let mut index = vm.index(key)?;
        if vm.to_clamped_i64(&index)? < 0 {
            index = vm.binary(BinaryOp::Add, &index, &len)?;
        }
        if this.has_index(vm, &index)? {
            this.item(vm, &index)
        } else {
            Err(index_error!("range object index out of range"))
        }
    }

    fn __contains__(vm: &mut Vm, this: &Ref<Range>, key: &Value) -> Step {
        if is_plain_int(key) {
            return Ok(Flow::ready(this.index_of_int(vm, key)?.is_some()));
        }
        let iterator = Self::__iter__(vm, this)?;
        vm.start_contains(&iterator, key)
    }

    /// How many items equal the value.
    fn count(vm: &mut Vm, this: &Ref<Range>, value: &Value) -> Step {
        if is_plain_int(value) {
            return Ok(Flow::ready(i64::from(this.index_of_int(vm, value)?.is_some())));
        }
        vm.start_count_of(this.as_value(), value)
    }

    /// The position of the item that equals the value.
    fn index(vm: &mut Vm, this: &Ref<Range>, value: &Value) -> Step {
        if !is_plain_int(value) {
            return vm.start_index_of(this.as_value(), value);
        }
        this.index_of_int(vm, value)?.map(Flow::ready).ok_or_else(|| value_error!("range.index(x): x not in range"))
    }
}

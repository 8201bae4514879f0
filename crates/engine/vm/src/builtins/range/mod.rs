//! `range`

mod iterator;
mod methods;

pub use iterator::RangeIter;

use super::slice::count;
use crate::object::Kind;
use crate::prelude::*;

/// Three exact ints of any size.
#[derive(State)]
pub struct Range {
    /// The first number: an int of any size.
    pub start: Value,
    /// The bound, which is never reached.
    pub stop: Value,
    /// The distance between numbers, never zero.
    pub step: Value,
}

class!(
    /// The class `range`.
    pub RANGE: Range = ClassDef::new("range").doc("The ints from start up to stop, step apart.").kind(Kind::Range).sequence()
);

impl Range {
    /// The first item, the length and the step, if the three numbers are inline ints. So is every item, then.
    #[inline]
    pub fn small(&self) -> Option<(i64, u64, i64)> {
        let (start, step) = (self.start.as_small_int()?, self.step.as_small_int()?);
        Some((start, count(start, self.stop.as_small_int()?, step), step))
    }
}

impl Range {
    /// The range of `len` items from `start` on.
    fn counted(vm: &mut Vm, start: Value, len: &Value, step: Value) -> PyResult<Ref<Self>> {
        let stop = offset(vm, &start, len, &step)?;
        Ok(Ref::new(Self { start, stop, step }))
    }

    fn length(&self, vm: &mut Vm) -> PyResult<Value> {
        if let Some((_, len, _)) = self.small() {
            return Ok(len.into());
        }
        // Minus the floor of the negated quotient is its ceiling.
        let distance = vm.binary(BinaryOp::Sub, &self.start, &self.stop)?;
        let (negated, zero) = (vm.binary(BinaryOp::FloorDiv, &distance, &self.step)?, Value::int(0));
        if vm.compare(CompareOp::Lt, &negated, &zero)? { vm.binary(BinaryOp::Sub, &zero, &negated) } else { Ok(zero) }
    }

    fn item(&self, vm: &mut Vm, index: &Value) -> PyResult<Value> {
        offset(vm, &self.start, index, &self.step)
    }
}

/// `start + count * step`
fn offset(vm: &mut Vm, start: &Value, count: &Value, step: &Value) -> PyResult<Value> {
    let distance = vm.binary(BinaryOp::Mul, count, step)?;
    vm.binary(BinaryOp::Add, start, &distance)
}

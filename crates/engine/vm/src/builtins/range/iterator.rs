//! The iterators of a range.

use std::cell::Cell;

use super::Range;
use crate::builtins::BUILTINS;
use crate::object::Kind;
use crate::prelude::*;

/// Iterates over a range whose items fit 64 bits.
#[derive(State)]
pub struct RangeIter {
    pub(crate) next: Cell<i64>,
    pub(crate) remaining: Cell<u64>,
    pub(crate) step: i64,
}

class!(pub RANGE_ITER: RangeIter = ClassDef::new("range_iterator").kind(Kind::RangeIter).bulk(RangeIter::bulk).hidden());

impl RangeIter {
    #[inline]
    pub fn new((first, len, step): (i64, u64, i64)) -> Ref<Self> {
        Ref::new(Self { next: Cell::new(first), remaining: Cell::new(len), step })
    }

    fn bulk(_: &mut Vm, this: &Value, out: &mut HeapVec<Value>, limit: usize) -> PyResult<()> {
        let Some(this) = this.exact::<Self>() else { return Ok(()) };
        let (count, first, step) = (this.remaining.get().min(limit as u64), this.next.get(), this.step);
        out.add_each((0..count as usize).map(|nth| Value::int(first.wrapping_add(step.wrapping_mul(nth as i64)))))?;
        this.skip(count);
        Ok(())
    }

    fn skip(&self, count: u64) {
        let skipped = self.remaining.get().min(count);
        self.next.set(self.next.get().wrapping_add(self.step.wrapping_mul(skipped as i64)));
        self.remaining.set(self.remaining.get() - skipped);
    }

    #[inline(always)]
    pub fn advance(&self) -> Option<Value> {
        self.remaining.set(self.remaining.get().checked_sub(1)?);
        Some(Value::int(self.next.replace(self.next.get().wrapping_add(self.step))))
    }
}

/// Iterates over any other range.
#[derive(State)]
struct BigRangeIter {
    next: Slot,
    remaining: Slot,
    step: Value,
}

class!(BIG_RANGE_ITER: BigRangeIter = ClassDef::new("longrange_iterator").hidden());

pub(super) fn counting(first: Value, len: Value, step: Value) -> Value {
    let fits = || {
        let (first, len, step) = (first.as_i64()?, len.as_i64()?, step.as_i64()?);
        first.checked_add(len.checked_mul(step)?).map(|_| (first, len as u64, step))
    };
    match fits() {
        Some(small) => RangeIter::new(small).into(),
        None => Ref::new(BigRangeIter { next: Slot::new(first), remaining: Slot::new(len), step }).into(),
    }
}

fn reduce(vm: &mut Vm, next: Value, remaining: &Value, step: Value) -> PyResult<Ref<Tuple>> {
    Ok(tuple![BUILTINS.resolve(vm, s!("iter"))?, (Range::counted(vm, next, remaining, step)?,), ()])
}

crate::iterator!(RANGE_ITER, RangeIterItself);
crate::iterator!(BIG_RANGE_ITER, BigRangeIterItself);

#[members(RANGE_ITER)]
impl RangeIterMethods {
    fn __next__(this: &Ref<RangeIter>) -> Option<Value> {
        this.advance()
    }

    fn __length_hint__(this: &Ref<RangeIter>) -> u64 {
        this.remaining.get()
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<RangeIter>) -> PyResult<Ref<Tuple>> {
        reduce(vm, this.next.get().into(), &this.remaining.get().into(), this.step.into())
    }

    fn __setstate__(this: &Ref<RangeIter>, state: i64) {
        this.skip(state.max(0) as u64);
    }
}

impl BigRangeIter {
    /// Gives the item that was next.
    fn skip(&self, vm: &mut Vm, count: &Value) -> PyResult<Value> {
        let next = super::offset(vm, &self.next.get(), count, &self.step)?;
        self.remaining.set(vm.binary(BinaryOp::Sub, &self.remaining.get(), count)?);
        Ok(self.next.replace(next))
    }
}

#[members(BIG_RANGE_ITER)]
impl BigRangeIterMethods {
    fn __next__(vm: &mut Vm, this: &Ref<BigRangeIter>) -> PyResult<Option<Value>> {
        vm.truth(&this.remaining.get())?.then(|| this.skip(vm, &1.into())).transpose()
    }

    fn __length_hint__(this: &Ref<BigRangeIter>) -> Value {
        this.remaining.get()
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<BigRangeIter>) -> PyResult<Ref<Tuple>> {
        reduce(vm, this.next.get(), &this.remaining.get(), this.step.clone())
    }

    fn __setstate__(vm: &mut Vm, this: &Ref<BigRangeIter>, state: &Value) -> PyResult<()> {
        if !state.has_class(&crate::builtins::int::INT) {
            return Err(type_error!("state must be an int, not {}", state.type_name()));
        }
        let remaining = this.remaining.get();
        if vm.to_clamped_i64(state)? > 0 {
            let beyond = vm.compare(CompareOp::Gt, state, &remaining)?;
            this.skip(vm, if beyond { &remaining } else { state })?;
        }
        Ok(())
    }
}

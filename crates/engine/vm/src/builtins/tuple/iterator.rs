//! The iterator of a tuple.

use std::cell::Cell;

use crate::builtins::iterators::reduce_at;
use crate::builtins::sequence::{from_end, take_from};
use crate::object::Kind;
use crate::prelude::*;

#[derive(State)]
pub struct TupleIter {
    /// `None` once the end has been seen.
    pub(crate) tuple: Slot<Option<Ref<Tuple>>>,
    pub(crate) index: Cell<usize>,
}

class!(pub TUPLE_ITER: TupleIter = ClassDef::new("tuple_iterator").kind(Kind::TupleIter).bulk(TupleIter::bulk).hidden());

impl TupleIter {
    #[inline]
    pub fn new(tuple: Ref<Tuple>) -> Ref<Self> {
        Ref::new(Self { tuple: Slot::new(Some(tuple)), index: Cell::new(0) })
    }

    fn bulk(_: &mut Vm, this: &Value, out: &mut HeapVec<Value>, limit: usize) -> PyResult<()> {
        let Some(this) = this.exact::<Self>() else { return Ok(()) };
        this.tuple.get().map_or(Ok(()), |tuple| take_from(&tuple, &this.index, out, limit))
    }

    #[inline(always)]
    pub fn remaining(&self) -> usize {
        self.tuple.get().map_or(0, |tuple| tuple.len().saturating_sub(self.index.get()))
    }

    #[inline(always)]
    pub fn advance(&self) -> Option<Value> {
        let tuple = self.tuple.take()?;
        let item = tuple.get(self.index.get())?.clone();
        self.tuple.set(Some(tuple));
        self.index.set(self.index.get() + 1);
        Some(item)
    }
}

crate::iterator!(TUPLE_ITER, TupleIterItself);

#[members(TUPLE_ITER)]
impl TupleIterMethods {
    fn __next__(this: &Ref<TupleIter>) -> Option<Value> {
        this.advance()
    }

    fn __length_hint__(this: &Ref<TupleIter>) -> usize {
        this.remaining()
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<TupleIter>) -> PyResult<Value> {
        reduce_at(vm, s!("iter"), this.tuple.get().map(Value::from).ok_or(tuple![].into()), this.index.get())
    }

    fn __setstate__(this: &Ref<TupleIter>, state: i64) {
        this.index.set(from_end(state, 0).min(this.tuple.get().map_or(0, |tuple| tuple.len())));
    }
}

//! The iterator of a tuple.

use std::cell::Cell;

use crate::object::Kind;
use crate::prelude::*;

#[derive(State)]
pub struct TupleIter {
    /// `None` once the end has been seen.
    pub(crate) tuple: Slot<Option<Ref<Tuple>>>,
    pub(crate) index: Cell<usize>,
}

class!(pub TUPLE_ITER: TupleIter = ClassDef::new("tuple_iterator").kind(Kind::TupleIter).hidden());

impl TupleIter {
    #[inline]
    pub fn new(tuple: Ref<Tuple>) -> Ref<Self> {
        Ref::new(Self { tuple: Slot::new(Some(tuple)), index: Cell::new(0) })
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

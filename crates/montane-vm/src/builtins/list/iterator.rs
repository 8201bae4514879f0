//! The iterators of a list.

use std::cell::Cell;

use crate::object::Kind;
use crate::prelude::*;

#[derive(State)]
pub struct ListIter {
    /// `None` once the end has been seen.
    pub(crate) list: Slot<Option<Ref<List>>>,
    pub(crate) index: Cell<usize>,
}

class!(pub LIST_ITER: ListIter = ClassDef::new("list_iterator").kind(Kind::ListIter).hidden());

impl ListIter {
    #[inline]
    pub fn new(list: Ref<List>) -> Ref<Self> {
        Ref::new(Self { list: Slot::new(Some(list)), index: Cell::new(0) })
    }

    #[inline(always)]
    pub fn advance(&self) -> Option<Value> {
        let list = self.list.take()?;
        let item = list.get(self.index.get())?;
        self.list.set(Some(list));
        self.index.set(self.index.get() + 1);
        Some(item)
    }
}

//! The iterators of a list.

use std::cell::Cell;

use crate::builtins::iterators::reduce_at;
use crate::builtins::sequence::{from_end, take_before, take_from};
use crate::object::Kind;
use crate::prelude::*;

#[derive(State)]
pub struct ListIter {
    /// `None` once the end has been seen.
    pub(crate) list: Slot<Option<Ref<List>>>,
    pub(crate) index: Cell<usize>,
}

class!(pub LIST_ITER: ListIter = ClassDef::new("list_iterator").kind(Kind::ListIter).bulk(ListIter::bulk).hidden());

/// Does nothing if the list is the one that is being appended to.
#[inline]
fn with_other_list(list: &Slot<Option<Ref<List>>>, take: impl FnOnce(&[Value]) -> PyResult<()>) -> PyResult<()> {
    list.get().as_ref().and_then(|list| list.try_items()).map_or(Ok(()), |items| take(&items))
}

impl ListIter {
    #[inline]
    pub fn new(list: Ref<List>) -> Ref<Self> {
        Ref::new(Self { list: Slot::new(Some(list)), index: Cell::new(0) })
    }

    fn bulk(_: &mut Vm, this: &Value, out: &mut HeapVec<Value>, limit: usize) -> PyResult<()> {
        let Some(this) = this.exact::<Self>() else { return Ok(()) };
        with_other_list(&this.list, |items| take_from(items, &this.index, out, limit))
    }

    #[inline(always)]
    pub fn remaining(&self) -> usize {
        self.list.get().map_or(0, |list| list.len().saturating_sub(self.index.get()))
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

crate::iterator!(LIST_ITER, ListIterItself);

#[members(LIST_ITER)]
impl ListIterMethods {
    fn __next__(this: &Ref<ListIter>) -> Option<Value> {
        this.advance()
    }

    fn __length_hint__(this: &Ref<ListIter>) -> usize {
        this.remaining()
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<ListIter>) -> PyResult<Value> {
        reduce_at(
            vm,
            s!("iter"),
            this.list.get().map(Value::from).ok_or_else(|| List::empty().into()),
            this.index.get(),
        )
    }

    fn __setstate__(this: &Ref<ListIter>, state: i64) {
        this.index.set(from_end(state, 0).min(this.list.get().map_or(0, |list| list.len())));
    }
}

#[derive(State)]
pub(crate) struct ReversedList {
    pub list: Slot<Option<Ref<List>>>,
    /// One past the next item.
    pub end: Cell<usize>,
}

class!(REVERSED_LIST: ReversedList = ClassDef::new("list_reverseiterator").bulk(ReversedList::bulk).cursor::<ReversedList>().hidden());
crate::iterator!(REVERSED_LIST, ReversedListItself);

impl ReversedList {
    fn bulk(_: &mut Vm, this: &Value, out: &mut HeapVec<Value>, limit: usize) -> PyResult<()> {
        let Some(this) = this.exact::<Self>() else { return Ok(()) };
        with_other_list(&this.list, |items| take_before(items, &this.end, out, limit))
    }
}

pub(super) fn reversed(list: &Ref<List>) -> Value {
    Ref::new(ReversedList { list: Slot::new(Some(list.clone())), end: Cell::new(list.len()) }).into()
}

#[members(REVERSED_LIST)]
impl ReversedListMethods {
    fn __next__(this: &Ref<ReversedList>) -> Option<Value> {
        let (list, index) = (this.list.take()?, this.end.get().checked_sub(1)?);
        let item = list.get(index)?;
        this.list.set(Some(list));
        this.end.set(index);
        Some(item)
    }

    fn __length_hint__(this: &Ref<ReversedList>) -> usize {
        this.list.get().filter(|list| list.len() >= this.end.get()).map_or(0, |_| this.end.get())
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<ReversedList>) -> PyResult<Value> {
        let list = this.list.get().filter(|_| this.end.get() > 0).map(Value::from);
        reduce_at(vm, s!("reversed"), list.ok_or_else(|| List::empty().into()), this.end.get().saturating_sub(1))
    }

    fn __setstate__(this: &Ref<ReversedList>, state: i64) {
        this.end.set(from_end(state.saturating_add(1), 0).min(this.list.get().map_or(0, |list| list.len())));
    }
}

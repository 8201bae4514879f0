//! `list`

mod iterator;
mod methods;

use std::cell::{self, RefCell, RefMut};

pub use iterator::ListIter;
pub(crate) use iterator::ReversedList;

use crate::object::Kind;
use crate::prelude::*;

/// The payload of `list`. Its methods work on the items directly, whatever a subclass overrides.
#[derive(Default, State)]
#[repr(transparent)]
pub struct List {
    pub(crate) items: RefCell<HeapVec<Value>>,
}

class!(
    /// The class `list`.
    pub LIST: List = ClassDef::new("list").doc("A mutable sequence, empty or with the items of an iterable.").kind(Kind::List).blank(|| List::empty().into()).convert(Vm::start_collect).subclassable().sequence().matches_self()
);

impl List {
    /// A new `[]`.
    #[inline]
    pub fn empty() -> Ref<Self> {
        Self::from_vec(HeapVec::new())
    }

    /// Takes over `items` without copying them.
    #[inline(always)]
    pub fn from_vec(items: HeapVec<Value>) -> Ref<Self> {
        Ref::new(Self { items: RefCell::new(items) })
    }

    /// A list of the same objects. Checks the memory limit.
    #[inline]
    pub fn from_slice(items: &[Value]) -> PyResult<Ref<Self>> {
        reserve(size_of_val(items))?;
        let mut copy = HeapVec::with_capacity(items.len());
        copy.add_all(items)?;
        Ok(Self::from_vec(copy))
    }

    /// The items. Let go of them before any Python code can run.
    #[inline]
    pub fn items(&self) -> cell::Ref<'_, HeapVec<Value>> {
        self.items.borrow()
    }

    /// The items. Let go of them before any Python code can run.
    #[inline]
    pub fn items_mut(&self) -> RefMut<'_, HeapVec<Value>> {
        self.items.borrow_mut()
    }

    /// The items, unless they are being changed, as they are while a list is extended with an iterator over itself.
    #[inline]
    pub fn try_items(&self) -> Option<cell::Ref<'_, HeapVec<Value>>> {
        self.items.try_borrow().ok()
    }

    /// The count of items.
    #[inline]
    pub fn len(&self) -> usize {
        self.items().len()
    }

    /// Whether it has no items.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The item at `index`, or `None` past the end.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Value> {
        self.items().get(index).cloned()
    }

    /// Appends an item. Checks the memory limit.
    #[inline(always)]
    pub fn push(&self, item: Value) -> PyResult<()> {
        self.items_mut().add(item)
    }
}

//! Stepping the iterators of lists, tuples and ranges, with no call.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ptr;

use crate::builtins::list::ListIter;
use crate::builtins::range::RangeIter;
use crate::builtins::tuple::TupleIter;
use crate::prelude::*;

pub(crate) enum Next {
    /// Not counted: it is the sequence's, and has to be cloned before that can change.
    Item(ManuallyDrop<Value>),
    End,
    /// It is for the iterator's `__next__` to say.
    Unknown,
}

#[inline(always)]
fn step(iterator: &Value, index: &Cell<usize>, items: Option<&[Value]>) -> Next {
    match items.map(|items| items.get(index.get())) {
        Some(Some(item)) => {
            index.set(index.get() + 1);
            // SAFETY: the copy is never dropped.
            Next::Item(ManuallyDrop::new(unsafe { ptr::read(item) }))
        }
        // Nobody could tell that an iterator which dies here was not marked as exhausted.
        Some(None) if iterator.is_unique() => Next::End,
        _ => Next::Unknown,
    }
}

#[inline(always)]
pub(crate) fn next_of_list(this: &Ref<ListIter>) -> Next {
    // SAFETY: nothing is written while the list is borrowed.
    let items =
        unsafe { this.list.peek().as_ref().and_then(|list| Some(&list.items.try_borrow_unguarded().ok()?[..])) };
    step(this.as_value(), &this.index, items)
}

#[inline(always)]
pub(crate) fn next_of_tuple(this: &Ref<TupleIter>) -> Next {
    // SAFETY: nothing is written while the slot is borrowed.
    step(this.as_value(), &this.index, unsafe { this.tuple.peek() }.as_ref().map(|tuple| &tuple[..]))
}

#[inline(always)]
pub(crate) fn next_of_range(this: &Ref<RangeIter>) -> Next {
    let (number, Some(remaining)) = (this.next.get(), this.remaining.get().checked_sub(1)) else { return Next::End };
    let Some(doubled) = number.checked_add(number) else { return Next::Unknown };
    this.remaining.set(remaining);
    this.next.set(number.wrapping_add(this.step));
    Next::Item(ManuallyDrop::new(Value::tagged_int(doubled)))
}

/// The next item of one of the three. `None` also at the end, and then nothing is consumed.
#[inline(always)]
pub(crate) fn quick_next(iterator: &Value) -> Option<Value> {
    if let Some(range) = iterator.exact::<RangeIter>() {
        return range.advance();
    }
    let next = if let Some(list) = iterator.exact() { next_of_list(list) } else { next_of_tuple(iterator.exact()?) };
    match next {
        Next::Item(item) => Some(Value::clone(&item)),
        Next::End | Next::Unknown => None,
    }
}

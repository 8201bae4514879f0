//! Stepping builtin iterators with no call, no allocation and no chance of an error.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ptr;

use crate::builtins::bytearray::ByteArray;
use crate::builtins::bytes::Bytes;
use crate::builtins::dict::Entry;
use crate::builtins::dict::iterator::{DictIter, Part};
use crate::builtins::iterators::{Enumerate, Zip};
use crate::builtins::list::{ListIter, ReversedList};
use crate::builtins::range::RangeIter;
use crate::builtins::set::SetIter;
use crate::builtins::tuple::TupleIter;
use crate::object::Kind;
use crate::prelude::*;
use crate::text::TextIterator;

/// Not counted: it is the container's, and has to be cloned before that can change.
pub(crate) type Lent = ManuallyDrop<Value>;

/// Only an `Item` has consumed anything.
pub(crate) enum Next<T = Lent> {
    Item(T),
    /// Nothing is left, and the iterator has not been marked as exhausted, so it has to be dropped.
    End,
    /// It is for the iterator's `__next__` to say.
    Unknown,
    /// The iterator is not of the kind that was expected.
    Foreign,
}

/// A way to step one kind of iterator. Unless it `CONSUMES`, it only looks.
pub(crate) trait Cursor {
    fn step<const CONSUMES: bool>(iterator: &Value) -> Next;
}

#[inline(always)]
fn lend(item: &Value) -> Lent {
    // SAFETY: the copy is never dropped.
    ManuallyDrop::new(unsafe { ptr::read(item) })
}

/// Nobody could tell that an iterator which dies here was not marked as exhausted.
#[inline(always)]
fn end<T>(iterator: &Value) -> Next<T> {
    if iterator.is_unique() { Next::End } else { Next::Unknown }
}

#[inline(always)]
fn give<const CONSUMES: bool>(item: Lent, position: &Cell<usize>, next: usize) -> Next {
    if CONSUMES {
        position.set(next);
    }
    Next::Item(item)
}

#[inline(always)]
fn forwards<const CONSUMES: bool>(iterator: &Value, index: &Cell<usize>, items: Option<&[Value]>) -> Next {
    match items.map(|items| items.get(index.get())) {
        Some(Some(item)) => give::<CONSUMES>(lend(item), index, index.get() + 1),
        Some(None) => end(iterator),
        None => Next::Unknown,
    }
}

/// # Safety
/// Nothing is written while the result lives.
#[inline(always)]
unsafe fn items_of(list: &Slot<Option<Ref<List>>>) -> Option<&[Value]> {
    // SAFETY: as the caller promises.
    unsafe { Some(list.peek().as_ref()?.items.try_borrow_unguarded().ok()?) }
}

impl Cursor for ListIter {
    #[inline(always)]
    fn step<const CONSUMES: bool>(iterator: &Value) -> Next {
        let Some(this) = iterator.exact::<Self>() else { return Next::Foreign };
        // SAFETY: only the index is written.
        forwards::<CONSUMES>(iterator, &this.index, unsafe { items_of(&this.list) })
    }
}

impl Cursor for TupleIter {
    #[inline(always)]
    fn step<const CONSUMES: bool>(iterator: &Value) -> Next {
        let Some(this) = iterator.exact::<Self>() else { return Next::Foreign };
        // SAFETY: only the index is written.
        forwards::<CONSUMES>(iterator, &this.index, unsafe { this.tuple.peek() }.as_ref().map(|tuple| &tuple[..]))
    }
}

impl Cursor for ReversedList {
    #[inline(always)]
    fn step<const CONSUMES: bool>(iterator: &Value) -> Next {
        let Some(this) = iterator.exact::<Self>() else { return Next::Foreign };
        let Some(index) = this.end.get().checked_sub(1) else { return end(iterator) };
        // SAFETY: only the index is written.
        let item = unsafe { items_of(&this.list) }.and_then(|items| items.get(index));
        item.map_or(Next::Unknown, |item| give::<CONSUMES>(lend(item), &this.end, index))
    }
}

impl Cursor for RangeIter {
    #[inline(always)]
    fn step<const CONSUMES: bool>(iterator: &Value) -> Next {
        let Some(this) = iterator.exact::<Self>() else { return Next::Foreign };
        let (number, Some(remaining)) = (this.next.get(), this.remaining.get().checked_sub(1)) else {
            return Next::End;
        };
        let Some(doubled) = number.checked_add(number) else { return Next::Unknown };
        if CONSUMES {
            this.remaining.set(remaining);
            this.next.set(number.wrapping_add(this.step));
        }
        Next::Item(Lent::new(Value::tagged_int(doubled)))
    }
}

/// `None` unless the source is exactly `bytes` or `bytearray`.
#[inline(always)]
fn byte_at(source: &Value, offset: usize) -> Option<Option<u8>> {
    match source.exact::<Bytes>() {
        Some(bytes) => Some(bytes.get(offset).copied()),
        None => Some(source.exact::<ByteArray>()?.get(offset)),
    }
}

/// Of the characters, only those of ASCII need no allocation.
impl Cursor for TextIterator {
    #[inline(always)]
    fn step<const CONSUMES: bool>(iterator: &Value) -> Next {
        let Some(this) = iterator.downcast::<Self>() else { return Next::Foreign };
        // SAFETY: only the offset is written.
        let (source, offset) = (unsafe { this.source.peek() }, this.offset.get());
        let item = match source.exact::<Str>().map(|text| text.as_bytes().get(offset)) {
            Some(Some(&byte)) if byte.is_ascii() => Str::from_ascii(byte).into(),
            Some(Some(_)) => return Next::Unknown,
            Some(None) => return end(iterator),
            None => match byte_at(source, offset) {
                Some(Some(byte)) => Value::tagged_int(2 * i64::from(byte)),
                Some(None) => return end(iterator),
                None => return Next::Unknown,
            },
        };
        give::<CONSUMES>(Lent::new(item), &this.offset, offset + 1)
    }
}

impl Cursor for SetIter {
    #[inline(always)]
    fn step<const CONSUMES: bool>(iterator: &Value) -> Next {
        let Some(this) = iterator.exact::<Self>() else { return Next::Foreign };
        // SAFETY: only the iterator's counts are written.
        let table = unsafe { this.set.peek().as_ref().and_then(|set| set.table.try_borrow_unguarded().ok()) };
        let Some(table) = table.filter(|table| this.size.get() == Some(table.len())) else { return Next::Unknown };
        match table.key_near(this.position.get()) {
            Some((position, key)) => {
                this.remaining.set(this.remaining.get().saturating_sub(CONSUMES.into()));
                give::<CONSUMES>(lend(key), &this.position, position + 1)
            }
            None if table.is_near_end(this.position.get()) => end(iterator),
            None => Next::Unknown,
        }
    }
}

#[inline(always)]
fn next_entry<const CONSUMES: bool>(this: &Ref<DictIter>) -> Next<&Entry> {
    // SAFETY: the entry is only read, before anything else is done.
    let table = unsafe { this.dict.peek().as_ref().and_then(|dict| dict.table.try_borrow_unguarded().ok()) };
    let Some(table) = table.filter(|table| this.is_in_step(table)) else { return Next::Unknown };
    match this.entry_at_hand(table, CONSUMES) {
        Some(entry) => Next::Item(entry),
        None if this.has_passed(table) => end(this.as_value()),
        None => Next::Unknown,
    }
}

impl<T> Next<T> {
    #[inline(always)]
    fn then<U>(self, next: impl FnOnce(T) -> Next<U>) -> Next<U> {
        match self {
            Self::Item(item) => next(item),
            Self::End => Next::End,
            Self::Unknown => Next::Unknown,
            Self::Foreign => Next::Foreign,
        }
    }
}

/// For keys and for values.
impl Cursor for DictIter {
    #[inline(always)]
    fn step<const CONSUMES: bool>(iterator: &Value) -> Next {
        let Some(this) = iterator.downcast::<Self>().filter(|this| this.part != Part::Items) else {
            return Next::Foreign;
        };
        next_entry::<CONSUMES>(this)
            .then(|entry| Next::Item(lend(if this.part == Part::Keys { &entry.key } else { &entry.value })))
    }
}

/// What a class declares so that [`AnyCursor`] finds its cursor: looking, and consuming.
pub(crate) type Steps = [fn(&Value) -> Next; 2];

pub(crate) const fn steps_of<C: Cursor>() -> Steps {
    [C::step::<false>, C::step::<true>]
}

/// Whichever cursor fits. It makes a call for the rarer ones, and to it no iterator is foreign.
pub(crate) struct AnyCursor;

impl Cursor for AnyCursor {
    #[inline(always)]
    fn step<const CONSUMES: bool>(iterator: &Value) -> Next {
        let next = match iterator.kind() {
            Kind::ListIter => ListIter::step::<CONSUMES>(iterator),
            Kind::RangeIter => RangeIter::step::<CONSUMES>(iterator),
            Kind::TupleIter => TupleIter::step::<CONSUMES>(iterator),
            // SAFETY: no Python code runs.
            _ => match unsafe { iterator.class_ref() }.def().and_then(|def| def.steps.as_ref()) {
                Some(steps) => steps[usize::from(CONSUMES)](iterator),
                None => Next::Unknown,
            },
        };
        if matches!(next, Next::Foreign) { Next::Unknown } else { next }
    }
}

/// The next item, if it is at hand. `None` also at the end, and then nothing is consumed.
#[inline(always)]
pub fn quick_next(iterator: &Value) -> Option<Value> {
    if let Next::Item(item) = AnyCursor::step::<true>(iterator) { Some(Value::clone(&item)) } else { None }
}

/// Whether [`quick_next`] would give an item.
#[inline(always)]
pub(crate) fn has_quick_next(iterator: &Value) -> bool {
    matches!(AnyCursor::step::<false>(iterator), Next::Item(_))
}

/// Whether a cursor can tell that nothing is left.
#[inline]
pub fn is_at_end(iterator: &Value) -> bool {
    matches!(AnyCursor::step::<false>(iterator), Next::End)
}

/// As [`Cursor`], for the two halves of a pair that need never be made.
pub(crate) trait PairCursor {
    fn step<const CONSUMES: bool>(iterator: &Value) -> Next<(Lent, Lent)>;

    /// As [`quick_next`].
    #[inline(always)]
    fn quick_pair(iterator: &Value) -> Option<(Value, Value)> {
        let Next::Item((first, second)) = Self::step::<true>(iterator) else { return None };
        Some((Value::clone(&first), Value::clone(&second)))
    }
}

/// For items.
impl PairCursor for DictIter {
    #[inline(always)]
    fn step<const CONSUMES: bool>(iterator: &Value) -> Next<(Lent, Lent)> {
        let Some(this) = iterator.downcast::<Self>().filter(|this| this.part == Part::Items) else {
            return Next::Foreign;
        };
        next_entry::<CONSUMES>(this).then(|entry| Next::Item((lend(&entry.key), lend(&entry.value))))
    }
}

pub(crate) struct Enumerated<C>(PhantomData<C>);

impl<C: Cursor> PairCursor for Enumerated<C> {
    #[inline(always)]
    fn step<const CONSUMES: bool>(iterator: &Value) -> Next<(Lent, Lent)> {
        let Some(this) = iterator.exact::<Enumerate>() else { return Next::Foreign };
        // SAFETY: the count is read at once.
        let Some(count @ ..Value::SMALL_MAX) = unsafe { this.count.peek() }.as_small_int() else {
            return Next::Unknown;
        };
        match C::step::<CONSUMES>(&this.iterator) {
            Next::End => end(iterator),
            next => next.then(|item| {
                let count = this.count.replace(Value::tagged_int(2 * (count + i64::from(CONSUMES))));
                Next::Item((Lent::new(count), item))
            }),
        }
    }
}

pub(crate) struct Zipped<C>(PhantomData<C>);

impl<C: Cursor> PairCursor for Zipped<C> {
    #[inline(always)]
    fn step<const CONSUMES: bool>(iterator: &Value) -> Next<(Lent, Lent)> {
        let Some(this) = iterator.exact::<Zip>() else { return Next::Foreign };
        let [first, second] = this.iterators() else { return Next::Foreign };
        match C::step::<false>(second) {
            Next::Foreign => Next::Foreign,
            Next::Item(_) if !first.is(second) => match C::step::<CONSUMES>(first) {
                Next::End if this.is_strict() => Next::Unknown,
                Next::End => end(iterator),
                next => next.then(|left| C::step::<CONSUMES>(second).then(|right| Next::Item((left, right)))),
            },
            Next::End => match C::step::<false>(first) {
                Next::End => end(iterator),
                // The item that `zip` would drop dies with its iterator.
                Next::Item(_) if first.is_unique() && !this.is_strict() => end(iterator),
                Next::Foreign => Next::Foreign,
                _ => Next::Unknown,
            },
            _ => Next::Unknown,
        }
    }
}

//! The iterators of a dict and of its views.

use std::cell::Cell;

use super::Entry;
use crate::builtins::iterators::reduce_to_list;
use crate::builtins::object::OBJECT;
use crate::prelude::*;

/// What a view or an iterator shows of each entry.
#[derive(Clone, Copy, PartialEq, Eq, State)]
pub enum Part {
    /// Each key.
    Keys,
    /// Each value.
    Values,
    /// Each `(key, value)` tuple.
    Items,
}

impl Part {
    /// What an iterator over this part yields for `entry`.
    #[inline(always)]
    pub fn of(self, entry: &Entry) -> Value {
        match self {
            Self::Keys => entry.key.clone(),
            Self::Values => entry.value.clone(),
            Self::Items => (&entry.key, &entry.value).into(),
        }
    }
}

/// The payload of the iterators over a dict and its views.
#[derive(Clone, State)]
#[state(version = 2)]
pub struct DictIter {
    /// `None` once the end has been seen.
    pub(crate) dict: Slot<Option<Ref<Dict>>>,
    pub(crate) part: Part,
    reversed: bool,
    /// The next position, or going backwards one past it.
    position: Cell<usize>,
    /// The dict's size at the start; `None` once it was seen to differ.
    size: Cell<Option<usize>>,
    remaining: Cell<usize>,
    #[state(until = 1)]
    _last_hash: i64,
    /// Of an `OrderedDict`, which notices every change of order.
    #[state(since = 2)]
    version: Cell<Option<u32>>,
}

const fn iterator_class(name: &'static str) -> ClassDef {
    ClassDef::new(name).bulk(DictIter::bulk).cursor::<DictIter>().hidden()
}

class!(KEY_ITER: DictIter = iterator_class("dict_keyiterator"));
class!(VALUE_ITER(OBJECT): DictIter = iterator_class("dict_valueiterator"));
class!(ITEM_ITER(OBJECT): DictIter = iterator_class("dict_itemiterator"));
class!(REVERSE_KEY_ITER(OBJECT): DictIter = iterator_class("dict_reversekeyiterator"));
class!(REVERSE_VALUE_ITER(OBJECT): DictIter = iterator_class("dict_reversevalueiterator"));
class!(REVERSE_ITEM_ITER(OBJECT): DictIter = iterator_class("dict_reverseitemiterator"));
class!(ORDERED_ITER(OBJECT): DictIter = iterator_class("odict_iterator"));

impl DictIter {
    /// An iterator of the builtin class that suits `part` and the direction.
    #[inline(always)]
    pub fn new(dict: &Ref<Dict>, part: Part, reversed: bool) -> PyResult<Ref<Self>> {
        let classes: [[&Class; 2]; 3] =
            [[&KEY_ITER, &REVERSE_KEY_ITER], [&VALUE_ITER, &REVERSE_VALUE_ITER], [&ITEM_ITER, &REVERSE_ITEM_ITER]];
        Ref::with_class(classes[part as usize][usize::from(reversed)], Self::at_start(dict, part, reversed, None))
    }

    /// An iterator of an `OrderedDict`.
    pub fn ordered(dict: &Ref<Dict>, part: Part, reversed: bool) -> PyResult<Ref<Self>> {
        Ref::with_class(&ORDERED_ITER, Self::at_start(dict, part, reversed, Some(dict.table().version())))
    }

    #[inline]
    fn at_start(dict: &Ref<Dict>, part: Part, reversed: bool, version: Option<u32>) -> Self {
        Self {
            dict: Slot::new(Some(dict.clone())),
            part,
            reversed,
            position: Cell::new(if reversed { dict.table().filled() } else { 0 }),
            size: Cell::new(Some(dict.len())),
            remaining: Cell::new(dict.len()),
            _last_hash: 0,
            version: Cell::new(version),
        }
    }

    /// Whether the dict has not been seen to change.
    #[inline(always)]
    pub(crate) fn is_in_step(&self, table: &Table) -> bool {
        self.size.get() == Some(table.len()) && self.version.get().is_none_or(|seen| seen == table.version())
    }

    /// The next entry of a table that is in step, unless there is a gap or the end to pass.
    #[inline(always)]
    pub(crate) fn entry_at_hand<'a>(&self, table: &'a Table, consumes: bool) -> Option<&'a Entry> {
        let position = self.position.get();
        let (at, next) =
            if self.reversed { (position.checked_sub(1)?, position - 1) } else { (position, position.wrapping_add(1)) };
        let (entry, remaining) = (table.entry_at(at)?, self.remaining.get().checked_sub(1)?);
        if consumes {
            self.remaining.set(remaining);
            self.position.set(next);
        }
        Some(entry)
    }

    /// Whether a walk from the first entry is complete.
    #[inline(always)]
    pub(crate) fn has_passed(&self, table: &Table) -> bool {
        !self.reversed && self.position.get() >= table.filled()
    }

    /// The next item, if it is at hand. Otherwise nothing happens.
    #[inline(always)]
    fn quick(&self) -> Option<Value> {
        let dict = self.dict.get()?;
        let table = dict.table();
        self.is_in_step(&table).then(|| self.entry_at_hand(&table, true))?.map(|entry| self.part.of(entry))
    }

    fn bulk(_: &mut Vm, this: &Value, out: &mut HeapVec<Value>, limit: usize) -> PyResult<()> {
        let Some(this) = this.downcast::<Self>() else { return Ok(()) };
        let count = limit.min(this.remaining.get());
        out.grow(count).map(|()| out.extend((0..count).map_while(|_| this.quick())))
    }

    #[inline(always)]
    fn advance(this: &Ref<Self>, vm: &mut Vm) -> PyResult<Option<Value>> {
        this.quick().map_or_else(|| Self::search(this, vm), |item| Ok(Some(item)))
    }

    /// Passes removed entries, and reports the end or a change.
    #[inline(never)]
    fn search(this: &Ref<Self>, vm: &mut Vm) -> PyResult<Option<Value>> {
        let Some(dict) = this.dict.take() else { return Ok(None) };
        let (table, is_ordered) = (dict.table(), this.as_value().has_class(&ORDERED_ITER));
        let is_resized = this.size.get() != Some(table.len());
        if is_ordered && this.remaining.get() == 0 {
            return Ok(None);
        }
        if is_ordered && (is_resized || this.version.get().is_some_and(|seen| seen != table.version())) {
            return Err(runtime_error!("OrderedDict mutated during iteration"));
        }
        if is_resized {
            this.size.set(None);
            this.dict.set(Some(dict.clone()));
            return Err(runtime_error!("dictionary changed size during iteration"));
        }
        let before = this.position.get();
        let mut position = before;
        let entry = if this.reversed {
            position = table.end_before(before).wrapping_sub(1);
            table.entry_at(position).filter(|_| before <= table.filled())
        } else {
            table.next_entry(&mut position)
        };
        let Some(entry) = entry else { return Ok(None) };
        let remaining = this.remaining.get().checked_sub(1);
        this.remaining.set(remaining.ok_or_else(|| runtime_error!("dictionary keys changed during iteration"))?);
        this.position.set(position);
        this.dict.set(Some(dict.clone()));
        // The gaps at either end are passed at once.
        vm.charge_items(if before == 0 { 0 } else { position.abs_diff(before.min(table.end())) })?;
        Ok(Some(this.part.of(entry)))
    }
}

macro_rules! iterator_members {
    ($($class:ident $block:ident),*) => {$(
        #[members($class)]
        impl $block {
            fn __iter__(this: Value) -> Value {
                this
            }

            fn __next__(vm: &mut Vm, this: &Ref<DictIter>) -> PyResult<Option<Value>> {
                DictIter::advance(this, vm)
            }

            fn __length_hint__(this: &Ref<DictIter>) -> usize {
                this.dict.get().filter(|dict| this.size.get() == Some(dict.len())).map_or(0, |_| this.remaining.get())
            }

            fn __reduce__(vm: &mut Vm, this: &Ref<DictIter>) -> PyResult<Value> {
                reduce_to_list(vm, Ref::with_class(&$class, DictIter::clone(this))?.as_value())
            }
        }
    )*};
}

iterator_members!(
    KEY_ITER KeyIterMethods, VALUE_ITER ValueIterMethods, ITEM_ITER ItemIterMethods,
    REVERSE_KEY_ITER ReverseKeyIterMethods, REVERSE_VALUE_ITER ReverseValueIterMethods,
    REVERSE_ITEM_ITER ReverseItemIterMethods, ORDERED_ITER OrderedIterMethods
);

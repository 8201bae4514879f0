//! The iterator protocol.

use std::cell::Cell;

use super::{plain_items, plain_list, quick_len, quick_next};
use crate::builtins::BUILTINS;
use crate::builtins::dict::iterator::{DictIter, Part};
use crate::builtins::dict::view::{DICT_ITEMS, DICT_KEYS, DICT_VALUES, View};
use crate::builtins::generator::{Generator, Resume};
use crate::builtins::iterators::{Enumerate, Zip, extend_directly};
use crate::builtins::list::ListIter;
use crate::builtins::range::{Range, RangeIter};
use crate::builtins::set::{FROZEN_SET, SetIter};
use crate::builtins::tuple::TupleIter;
use crate::object::{Kind, NativeNext};
use crate::prelude::*;
use crate::text::TextIterator;

/// The `value` of a `StopIteration`.
pub fn stop_value(error: &PyErr) -> Value {
    let exception = error.exception();
    exception.as_value().member(exc::VALUE).or_else(|| exception.args.get().first().cloned()).unwrap_or_default()
}

/// The iterator of the commonest builtins.
#[inline(never)]
pub(crate) fn quick_iter(iterable: &Value) -> Option<Value> {
    match iterable.kind() {
        Kind::List => Some(ListIter::new(iterable.exact::<List>()?.clone()).into()),
        Kind::Tuple => Some(TupleIter::new(iterable.exact::<Tuple>()?.clone()).into()),
        Kind::Range => Some(RangeIter::new(iterable.exact::<Range>()?.small()?).into()),
        Kind::Generator | Kind::ListIter | Kind::TupleIter | Kind::RangeIter => Some(iterable.clone()),
        Kind::Str => TextIterator::of_str(iterable.exact()?).ok().map(Value::from),
        Kind::Dict => DictIter::new(iterable.exact()?, Part::Keys, false).ok().map(Value::from),
        Kind::Set => Some(SetIter::new(iterable.exact()?).into()),
        Kind::Other if [&DICT_ITEMS, &DICT_VALUES, &DICT_KEYS].iter().any(|view| iterable.has_class(view)) => {
            let view = iterable.downcast::<View>()?;
            DictIter::new(&view.dict, view.part, false).ok().map(Value::from)
        }
        Kind::Other if iterable.has_class(&FROZEN_SET) => Some(SetIter::new(iterable.downcast()?).into()),
        Kind::Other if let Some(list) = plain_list(iterable) => Some(ListIter::new(list.clone()).into()),
        Kind::Other if plain_items(iterable).is_some() => {
            Some(TupleIter::new(iterable.downcast::<Tuple>()?.clone()).into())
        }
        Kind::Other => {
            let is_counter = iterable.exact::<Enumerate>().is_some() || iterable.exact::<Zip>().is_some();
            (is_counter || iterable.builtin_class()?.steps.is_some()).then(|| iterable.clone())
        }
        _ => None,
    }
}

/// Converts between the two ways in which an iterator can end.
#[derive(State)]
enum Ending {
    FromException,
    ToException,
}

resumable!(Ending, "iterator_ending");

impl Sequel for Ending {
    #[inline]
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        match (self, outcome) {
            (Self::FromException, Err(error)) if error.is(&exc::STOP_ITERATION) => {
                vm.returned = stop_value(&error);
                Ok(Flow::exhausted())
            }
            (Self::ToException, Ok(flow)) if flow.is_exhausted() => {
                let value = vm.take_returned();
                Err(PyErr::with_args(&exc::STOP_ITERATION, if value.is_none() { tuple![] } else { tuple![value] }))
            }
            (_, outcome) => outcome,
        }
    }
}

#[derive(State)]
struct ExpectIterator;

resumable!(ExpectIterator, "expect_iterator");

impl Sequel for ExpectIterator {
    #[inline]
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        match outcome?.value() {
            iterator if vm.is_iterator(&iterator) => Ok(Flow::ready(iterator)),
            other => Err(type_error!("iter() returned non-iterator of type '{}'", other.type_name())),
        }
    }
}

#[derive(State)]
struct Collect {
    iterator: Value,
    list: Ref<List>,
}

resumable!(Collect, "collect");

impl Routine for Collect {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        if self.iterator.class().def().is_some_and(|def| def.bulk.is_some()) {
            loop {
                cx.take_ready(vm, &self.iterator, &mut self.list.items_mut(), usize::MAX)?;
                let Some(item) = cx.next(vm, &self.iterator)? else { return Ok(self.list.to_value()) };
                self.list.push(item)?;
            }
        }
        let append = |item| self.list.items_mut().push_within_capacity(item).err();
        while let Some(item) = cx.next_refused(vm, &self.iterator, append)? {
            self.list.push(item)?;
        }
        Ok(self.list.to_value())
    }
}

/// Whether this `__getitem__` is that of a [`keyed`](ClassDef::keyed) class.
fn is_keyed(method: &Value) -> bool {
    let owner = method.exact::<crate::native::Native>().map(|native| native.def.owner);
    matches!(owner, Some(crate::native::Owner::Class(owner)) if owner.def().is_some_and(|def| def.keyed))
}

impl Vm {
    /// Whether its class has a way to be iterated. No Python code runs.
    pub fn is_iterable(&self, value: &Value) -> bool {
        let class = value.class();
        class.lookup(s!("__iter__")).is_some() || class.lookup(s!("__getitem__")).is_some_and(|it| !is_keyed(&it))
    }

    /// Whether its class has `__next__`.
    #[inline]
    pub fn is_iterator(&self, value: &Value) -> bool {
        let class = value.class();
        value.kind() == Kind::Generator || class.native_next().is_some() || class.lookup(s!("__next__")).is_some()
    }

    /// `iter(value)`
    #[inline]
    pub fn iter(&mut self, value: &Value) -> PyResult<Value> {
        let step = self.start_iter(value);
        self.finish(step)
    }

    /// The pausable form of [`Self::iter`].
    #[inline]
    pub fn start_iter(&mut self, value: &Value) -> Step {
        quick_iter(value).map_or_else(|| self.start_iter_method(value), |iterator| Ok(Flow::ready(iterator)))
    }

    #[inline(never)]
    pub(crate) fn start_iter_method(&mut self, value: &Value) -> Step {
        match self.lookup_special(value, s!("__iter__")) {
            Some(method) if !method.is_none() => {
                let step = self.start_class_function(method, value, Args::default());
                self.then(step, ExpectIterator)
            }
            None if self.is_iterable(value) => {
                Ok(Flow::ready(Ref::new(ByIndex { sequence: Slot::new(Some(value.clone())), index: Cell::new(0) })))
            }
            _ => Err(type_error!("'{}' object is not iterable", value.type_name())),
        }
    }

    /// The next item, or `None` at the end. It charges a step.
    #[inline]
    pub fn next(&mut self, iterator: &Value) -> PyResult<Option<Value>> {
        self.charge(1)?;
        let step = self.start_next(iterator);
        self.finish_flow(step).map(Flow::item)
    }

    /// The next item, or an exhausted flow.
    #[inline(always)]
    pub fn start_next(&mut self, iterator: &Value) -> Step {
        if let Some(item) = quick_next(iterator) {
            return Ok(Flow::ready(item));
        }
        if let Some(generator) = iterator.exact::<Generator>() {
            return self.start_resume(generator, Resume::Send(Value::none()));
        }
        iterator
            .exact::<ListIter>()
            .map_or_else(|| self.start_any_next(iterator), |list| Ok(Flow::next(list.advance())))
    }

    #[inline]
    pub(crate) fn start_any_next(&mut self, iterator: &Value) -> Step {
        let step = match iterator.class().native_next() {
            Some(next) => self.guard_stack(|vm| next(vm, iterator)),
            None => self
                .start_special(iterator, s!("__next__"), &[])
                .unwrap_or_else(|| Err(type_error!("'{}' object is not an iterator", iterator.type_name()))),
        };
        self.settle_next(step)
    }

    /// The step of a `__next__`, with a `StopIteration` turned into the end.
    #[inline(always)]
    pub(crate) fn settle_next(&mut self, step: Step) -> Step {
        match step {
            Ok(flow) if !flow.is_paused() => Ok(flow),
            step => self.end_on_stop(step),
        }
    }

    /// What a loop that starts here can call for each item, unless [`Self::start_next`] has a quicker way.
    #[inline]
    pub(crate) fn builtin_next(&self, iterator: &Value) -> Option<NativeNext> {
        let class = (iterator.kind() == Kind::Other && self.has_stack()).then(|| iterator.class())?;
        class.def().and_then(|_| class.native_next())
    }

    /// Appends at most `limit` items that need no Python code, and counts them. See [`ClassDef::bulk`].
    pub fn take_ready(&mut self, iterator: &Value, out: &mut HeapVec<Value>, limit: usize) -> PyResult<usize> {
        let Some(bulk) = iterator.class().def().and_then(|def| def.bulk) else {
            return Ok(0);
        };
        let before = out.len();
        self.guard_stack(|vm| bulk(vm, iterator, out, limit))?;
        self.charge((out.len() - before) / 4).map(|()| out.len() - before)
    }

    /// Sends a value to what `yield from` or `await` delegates to. At the end, see [`Self::take_returned`].
    pub(crate) fn start_send(&mut self, iterator: &Value, value: Value) -> Step {
        self.returned = Value::none();
        match Generator::delegate(iterator) {
            Some(generator) => self.start_resume(generator, Resume::Send(value)),
            None if value.is_none() && self.is_iterator(iterator) => self.start_next(iterator),
            None => {
                let step = self.start_call_method(iterator, s!("send"), &[value]);
                self.end_on_stop(step)
            }
        }
    }

    /// Turns a `StopIteration` into an exhausted flow.
    pub(crate) fn end_on_stop(&mut self, step: Step) -> Step {
        self.then(step, Ending::FromException)
    }

    /// Turns an exhausted flow into a `StopIteration`.
    pub(crate) fn raise_at_end(&mut self, step: Step) -> Step {
        self.then(step, Ending::ToException)
    }

    /// What the iterator that has just ended returned.
    #[inline]
    pub(crate) fn take_returned(&mut self) -> Value {
        std::mem::take(&mut self.returned)
    }

    /// Ends an iterator with a value, as `return` ends a generator.
    #[inline]
    pub(crate) fn end_with(&mut self, value: Value) -> Step {
        self.returned = value;
        Ok(Flow::exhausted())
    }

    /// `list(iterable)`, as a vector.
    pub fn collect(&mut self, iterable: &Value) -> PyResult<HeapVec<Value>> {
        let step = self.start_collect(iterable);
        Ok(self.finish(step)?.exact::<List>().map(|list| list.items.take()).unwrap_or_default())
    }

    /// `list(iterable)`
    pub fn start_collect(&mut self, iterable: &Value) -> Step {
        self.start_extend(&List::empty(), iterable)
    }

    /// Appends the items of `iterable`, and gives the list.
    pub fn start_extend(&mut self, list: &Ref<List>, iterable: &Value) -> Step {
        if let Some(tuple) = iterable.exact::<Tuple>() {
            self.charge_items(tuple.len())?;
            list.items_mut().add_all(tuple)?;
        } else if let Some(other) = iterable.downcast::<List>().filter(|other| other.is(list)).or(iterable.exact()) {
            self.charge_items(other.len())?;
            if other.is(list) {
                let copy = List::from_slice(&list.items())?;
                list.items_mut().add_all(&copy.items())?;
            } else {
                list.items_mut().add_all(&other.items())?;
            }
        } else if !extend_directly(self, list, iterable)? {
            // A huge range or string is refused at once.
            let len = match iterable.exact::<Range>().map(|range| range.small()) {
                Some(Some((_, len, _))) => usize::try_from(len).unwrap_or(usize::MAX),
                Some(None) => self.len(iterable)?,
                None => quick_len(iterable).unwrap_or(0),
            };
            list.items_mut().grow(len)?;
            let iterator = self.iter(iterable)?;
            return self.run(Collect { iterator, list: list.clone() });
        }
        Ok(Flow::ready(list))
    }
}

/// The iterator of an object that has `__getitem__` and no `__iter__`.
#[derive(State)]
struct ByIndex {
    sequence: Slot<Option<Value>>,
    index: Cell<i64>,
}

class!(BY_INDEX: ByIndex = ClassDef::new("iterator").hidden());

#[derive(State)]
struct Advance(Ref<ByIndex>);

resumable!(Advance, "advance_by_index");

impl Sequel for Advance {
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        match &outcome {
            Ok(_) => self.0.index.set(self.0.index.get().saturating_add(1)),
            Err(error) if error.is(&exc::INDEX_ERROR) || error.is(&exc::STOP_ITERATION) => {
                self.0.sequence.set(None);
                return Ok(Flow::exhausted());
            }
            Err(_) => {}
        }
        outcome
    }
}

#[members(BY_INDEX)]
impl ByIndexMethods {
    fn __iter__(this: Value) -> Value {
        this
    }

    fn __next__(vm: &mut Vm, this: &Ref<ByIndex>) -> Step {
        let Some(sequence) = this.sequence.get() else { return Ok(Flow::exhausted()) };
        let step = vm.start_get_item(&sequence, &this.index.get().into());
        vm.then(step, Advance(this.clone()))
    }

    fn __length_hint__(vm: &mut Vm, this: &Ref<ByIndex>) -> PyResult<Value> {
        let Some(sequence) = this.sequence.get() else { return Ok(0.into()) };
        if sequence.class().lookup(s!("__len__")).is_none() {
            return Ok(Value::not_implemented());
        }
        Ok(vm.len(&sequence)?.saturating_sub(this.index.get() as usize).into())
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<ByIndex>) -> PyResult<Value> {
        let iter = BUILTINS.resolve(vm, s!("iter"))?;
        Ok(match this.sequence.get() {
            Some(sequence) => (iter, (sequence,), this.index.get()).into(),
            None => (iter, (tuple![],)).into(),
        })
    }

    fn __setstate__(this: &Ref<ByIndex>, index: i64) {
        this.index.set(index.max(0));
    }
}

//! The builtins that make iterators, and those that consume them.

mod enumerate;
mod filter;
mod lockstep;
mod reductions;
mod reversed;
mod sum;

pub use filter::{Filter, start_filter};

pub(crate) use self::enumerate::Enumerate;
pub(crate) use self::lockstep::Zip;
pub(crate) use self::reductions::extreme_number;
use super::BUILTINS;
use super::dict::iterator::Part;
use super::dict::view::View;
use super::set::Set;
use crate::prelude::*;

/// Gives an iterator class its `__iter__`.
#[macro_export]
macro_rules! iterator {
    ($class:ident, $block:ident) => {
        #[$crate::__private::members($class)]
        impl $block {
            fn __iter__(this: Value) -> Value {
                this
            }
        }
    };
}

/// Gives an iterator class its `__iter__`, and a `__new__` that takes a function and an iterable.
#[macro_export]
macro_rules! iterator_with_function {
    ($class:ident, $block:ident, $payload:path) => {
        const _: () = {
            $crate::iterator!($class, Itself);
        };

        #[$crate::__private::members($class)]
        impl $block {
            fn __new__(
                vm: &mut Vm,
                cls: &Ref<Type>,
                function: Value,
                iterable: &Value,
                #[kwargs] kwargs: Keywords<'_>,
            ) -> PyResult<Value> {
                $crate::prelude::sequence::refuse_keywords(cls, &$class, s!("__init__"), kwargs)?;
                Ref::with_class(cls, $payload(function, vm.iter(iterable)?)).map(Value::from)
            }
        }
    };
}

/// Appends the items of an exact dict, view or set without an iterator. False for anything else.
pub(crate) fn extend_directly(vm: &mut Vm, list: &List, iterable: &Value) -> PyResult<bool> {
    let view = iterable.downcast::<View>().map(|view| (&view.dict, view.part));
    if let Some((dict, part)) = view.or_else(|| iterable.exact().map(|dict| (dict, Part::Keys))) {
        list.items_mut().grow(dict.len())?;
        reserve(if part == Part::Items { dict.len().saturating_mul(48) } else { 0 })?;
        vm.charge_items(dict.table().end())?;
        let (table, mut items) = (dict.table(), list.items_mut());
        match part {
            Part::Keys => items.extend(table.entries().map(|entry| entry.key.clone())),
            Part::Values => items.extend(table.entries().map(|entry| entry.value.clone())),
            Part::Items => items.extend(table.entries().map(|entry| Part::Items.of(entry))),
        }
    } else if let Some(set) = iterable.exact::<Set>() {
        list.items_mut().grow(set.len())?;
        vm.charge_items(set.table().end())?;
        list.items_mut().extend(set.table().keys().cloned());
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// The `__reduce__` of an iterator that `builtin` makes from a sequence, or, once it has ended, from an empty one.
pub fn reduce_at(vm: &mut Vm, builtin: &Ref<Str>, sequence: Result<Value, Value>, index: usize) -> PyResult<Value> {
    let builtin = BUILTINS.resolve(vm, builtin)?;
    Ok(match sequence {
        Ok(sequence) => (builtin, (sequence,), index).into(),
        Err(empty) => (builtin, (empty,)).into(),
    })
}

/// The `__reduce__` of an iterator, given a copy of it to use up.
pub fn reduce_to_list(vm: &mut Vm, copy: &Value) -> PyResult<Value> {
    Ok((BUILTINS.resolve(vm, s!("iter"))?, (vm.collect(copy)?,)).into())
}

/// `iter(callable, sentinel)`
#[derive(State)]
struct Calls {
    /// `None` once the sentinel has been seen.
    callable: Slot<Option<Value>>,
    sentinel: Value,
}

class!(CALLS: Calls = ClassDef::new("callable_iterator").hidden());
iterator!(CALLS, CallsItself);

#[derive(State)]
struct CheckSentinel(Ref<Calls>);

resumable!(CheckSentinel, "iter.check_sentinel");

impl Sequel for CheckSentinel {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        match outcome.map(Flow::value) {
            Ok(item) if self.0.callable.get().is_some() && !vm.eq(&self.0.sentinel, &item)? => Ok(Flow::ready(item)),
            Err(error) if !error.is(&exc::STOP_ITERATION) => Err(error),
            _ => {
                self.0.callable.set(None);
                Ok(Flow::exhausted())
            }
        }
    }
}

#[members(CALLS)]
impl CallsMethods {
    fn __next__(vm: &mut Vm, this: &Ref<Calls>) -> Step {
        let Some(callable) = this.callable.get() else { return Ok(Flow::exhausted()) };
        let step = vm.start_call(&callable, &[]);
        vm.then(step, CheckSentinel(this.clone()))
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<Calls>) -> PyResult<Ref<Tuple>> {
        let args = this.callable.get().map_or_else(|| tuple![tuple![]], |callable| tuple![callable, &this.sentinel]);
        Ok(tuple![BUILTINS.resolve(vm, s!("iter"))?, args])
    }
}

#[derive(State)]
struct OrDefault(Value);

resumable!(OrDefault, "next.or_default");

impl Sequel for OrDefault {
    #[inline]
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        Ok(Flow::ready(outcome?.item().unwrap_or(self.0)))
    }
}

#[members(BUILTINS)]
impl Iteration {
    /// An iterator over an iterable, or over what a callable returns until that is the sentinel.
    fn iter(vm: &mut Vm, object: &Value, sentinel: Given<Value>) -> Step {
        let Some(sentinel) = sentinel.0 else { return vm.start_iter(object) };
        if !vm.is_callable(object) {
            return Err(type_error!("iter(v, w): v must be callable"));
        }
        Ok(Flow::ready(Ref::new(Calls { callable: Slot::new(Some(object.clone())), sentinel })))
    }

    /// The next item of an iterator. At the end it gives the default, or raises StopIteration.
    #[shortcut(Next)]
    fn next(vm: &mut Vm, iterator: &Value, default: Given<Value>) -> Step {
        vm.returned = Value::none();
        match default.0 {
            Some(default) => {
                let step = vm.start_next(iterator);
                vm.then(step, OrDefault(default))
            }
            // The exception of a class written in Python goes on as it is.
            None if iterator.class().native_next().is_none() && vm.is_iterator(iterator) => {
                vm.start_special(iterator, s!("__next__"), &[]).unwrap_or(Ok(Flow::ready(())))
            }
            None => {
                let step = vm.start_next(iterator);
                vm.raise_at_end(step)
            }
        }
    }
}

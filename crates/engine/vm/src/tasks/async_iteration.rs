//! `async for`, `aiter` and `anext`.

use std::cell::Cell;

use super::async_generator::Awaitable;
use crate::builtins::generator::{ASYNC_GENERATOR, Generator, Resume};
use crate::builtins::{BUILTINS, INTRINSICS};
use crate::prelude::*;

#[derive(State)]
enum ExpectAsyncIterator {
    ForLoop,
    ForBuiltin,
}

resumable!(ExpectAsyncIterator, "expect_async_iterator");

impl Sequel for ExpectAsyncIterator {
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        let iterator = outcome?.value();
        if iterator.class().lookup(s!("__anext__")).is_some() {
            return Ok(Flow::ready(iterator));
        }
        let name = iterator.type_name();
        Err(match self {
            Self::ForLoop => {
                type_error!("'async for' received an object from __aiter__ that does not implement __anext__: {name}")
            }
            Self::ForBuiltin => type_error!("aiter() returned not an async iterator of type '{name}'"),
        })
    }
}

#[members(INTRINSICS)]
impl AsyncFor {
    fn async_iter(vm: &mut Vm, iterable: &Value) -> Step {
        let missing =
            || type_error!("'async for' requires an object with __aiter__ method, got {}", iterable.type_name());
        let step = vm.start_special(iterable, s!("__aiter__"), &[]).ok_or_else(missing)?;
        vm.then(step, ExpectAsyncIterator::ForLoop)
    }

    fn async_next(vm: &mut Vm, iterator: &Value) -> Step {
        if let Some(generator) = iterator.downcast().filter(|_| iterator.has_class(&ASYNC_GENERATOR)) {
            return Awaitable::next_of(vm, generator).map(Flow::ready);
        }
        let missing =
            || type_error!("'async for' requires an iterator with __anext__ method, got {}", iterator.type_name());
        vm.start_special(iterator, s!("__anext__"), &[]).ok_or_else(missing)?
    }

    fn is_stop_async_iteration(exception: &Value) -> bool {
        exception.is_instance(&exc::STOP_ASYNC_ITERATION)
    }
}

#[members(BUILTINS)]
impl AsyncBuiltins {
    /// Return an AsyncIterator for an AsyncIterable object.
    fn aiter(vm: &mut Vm, async_iterable: &Value) -> Step {
        let missing = || type_error!("'{}' object is not an async iterable", async_iterable.type_name());
        let step = vm.start_special(async_iterable, s!("__aiter__"), &[]).ok_or_else(missing)?;
        vm.then(step, ExpectAsyncIterator::ForBuiltin)
    }

    /// Return an awaitable of the next item, or of the default if there is one and the iterator has ended.
    fn anext(vm: &mut Vm, async_iterator: &Value, default: Given<Value>) -> Step {
        let missing = || type_error!("'{}' object is not an async iterator", async_iterator.type_name());
        let step = vm.start_special(async_iterator, s!("__anext__"), &[]).ok_or_else(missing)?;
        match default.0 {
            Some(default) => vm.then(step, Defaulting::Wrap(default)),
            None => step,
        }
    }
}

/// What `anext` returns when it has a default.
#[derive(State)]
struct NextOrDefault {
    /// The awaitable, and from its first use its iterator.
    inner: Slot,
    has_started: Cell<bool>,
    default: Value,
}

class!(NEXT_OR_DEFAULT: NextOrDefault = ClassDef::new("anext_awaitable").hidden());

#[derive(State)]
enum Defaulting {
    Wrap(Value),
    AtEnd(Value),
}

resumable!(Defaulting, "anext_default");

impl Sequel for Defaulting {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        match (self, outcome) {
            (Self::Wrap(default), Ok(awaitable)) => {
                let inner = Slot::new(awaitable.value());
                Ok(Flow::ready(Ref::new(NextOrDefault { inner, has_started: Cell::new(false), default })))
            }
            (Self::AtEnd(default), Err(error)) if error.is(&exc::STOP_ASYNC_ITERATION) => vm.end_with(default),
            (_, outcome) => outcome,
        }
    }
}

impl NextOrDefault {
    fn iterator(&self, vm: &mut Vm) -> PyResult<Value> {
        if !self.has_started.get() {
            let awaitable = self.inner.get();
            let iterator = vm.awaitable(&awaitable)?;
            self.inner.set(iterator.ok_or_else(|| type_error!("'{}' object can't be awaited", awaitable.type_name()))?);
            self.has_started.set(true);
        }
        Ok(self.inner.get())
    }

    fn advance(&self, vm: &mut Vm, resume: Resume) -> Step {
        let iterator = self.iterator(vm)?;
        let step = vm.guard_stack(|vm| vm.start_delegate(&iterator, resume));
        vm.then(step, Defaulting::AtEnd(self.default.clone()))
    }
}

impl Vm {
    /// Resumes whatever `await` can delegate to.
    #[inline]
    pub(crate) fn start_delegate(&mut self, iterator: &Value, resume: Resume) -> Step {
        match Generator::delegate(iterator) {
            Some(generator) => self.start_resume(generator, resume),
            None => self.forward(iterator, resume, false),
        }
    }
}

#[members(NEXT_OR_DEFAULT)]
impl NextOrDefaultMethods {
    #[alias("__await__")]
    fn __iter__(this: Value) -> Value {
        this
    }

    fn __next__(vm: &mut Vm, this: &Ref<NextOrDefault>) -> Step {
        this.advance(vm, Resume::Send(Value::none()))
    }

    fn send(vm: &mut Vm, this: &Ref<NextOrDefault>, value: Value) -> Step {
        let step = this.advance(vm, Resume::Send(value));
        vm.raise_at_end(step)
    }

    fn throw(vm: &mut Vm, this: &Ref<NextOrDefault>, kind: &Value, value: Option<&Value>, tb: Option<&Value>) -> Step {
        let error = vm.thrown(kind, value, tb)?;
        let step = this.advance(vm, Resume::Throw(error));
        vm.raise_at_end(step)
    }

    fn close(vm: &mut Vm, this: &Ref<NextOrDefault>) -> Step {
        let iterator = this.iterator(vm)?;
        vm.guard_stack(|vm| vm.start_call_method(&iterator, s!("close"), &[]))
    }
}

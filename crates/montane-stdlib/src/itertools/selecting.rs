//! The iterators that pass on some of the items of another.

use std::cell::Cell;

use montane_vm::builtins::iterators::{Filter, start_filter};
use montane_vm::builtins::object::OBJECT;
use montane_vm::prelude::*;

use super::no_keywords;

class!(FILTER_FALSE(OBJECT): Filter = ClassDef::new("itertools.filterfalse").subclassable());
montane_vm::iterator!(FILTER_FALSE, FilterFalseItself);

#[members(FILTER_FALSE)]
impl FilterFalseMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        function: Value,
        iterable: &Value,
        #[kwargs] kwargs: Keywords<'_>,
    ) -> PyResult<Ref<Filter>> {
        no_keywords(cls, &FILTER_FALSE, kwargs)?;
        Ref::with_class(
            cls,
            Filter { predicate: Some(function).filter(|it| !it.is_none()), iterator: vm.iter(iterable)? },
        )
    }

    fn __next__(vm: &mut Vm, this: &Ref<Filter>) -> Step {
        start_filter(vm, this, false)
    }
}

/// The payload of `takewhile` and `dropwhile`.
#[derive(State)]
struct While {
    predicate: Value,
    iterator: Value,
    has_failed: Cell<bool>,
}

iterator_class!(TAKE_WHILE: While = "takewhile", TakeWhileItself);
class!(DROP_WHILE(OBJECT): While = ClassDef::new("itertools.dropwhile").subclassable());
montane_vm::iterator!(DROP_WHILE, DropWhileItself);

#[derive(State)]
struct Test {
    source: Ref<While>,
    takes: bool,
    candidate: Option<Value>,
}

resumable!(Test, "itertools.while.next");

impl Routine for Test {
    type Output = Option<Value>;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Option<Value>> {
        loop {
            if self.candidate.is_none() {
                self.candidate = cx.next(vm, &self.source.iterator)?;
            }
            let Some(item) = &self.candidate else { return Ok(None) };
            let verdict = cx.call(vm, &self.source.predicate, std::slice::from_ref(item))?;
            let item = self.candidate.take();
            if !vm.truth(&verdict)? {
                self.source.has_failed.set(true);
                return Ok(item.filter(|_| !self.takes));
            }
            if self.takes {
                return Ok(item);
            }
        }
    }
}

macro_rules! while_members {
    ($($class:ident $block:ident $takes:literal),*) => {$(
        #[members($class)]
        impl $block {
            fn __new__(
                vm: &mut Vm,
                cls: &Ref<Type>,
                predicate: Value,
                iterable: &Value,
                #[kwargs] kwargs: Keywords<'_>,
            ) -> PyResult<Ref<While>> {
                no_keywords(cls, &$class, kwargs)?;
                Ref::with_class(cls, While { predicate, iterator: vm.iter(iterable)?, has_failed: Cell::new(false) })
            }

            fn __next__(vm: &mut Vm, this: &Ref<While>) -> Step {
                match (this.has_failed.get(), $takes) {
                    (false, takes) => vm.run(Test { source: this.clone(), takes, candidate: None }),
                    (true, true) => Ok(Flow::exhausted()),
                    (true, false) => vm.start_next(&this.iterator),
                }
            }
        }
    )*};
}

while_members!(TAKE_WHILE TakeWhileMethods true, DROP_WHILE DropWhileMethods false);

#[derive(State)]
struct Compress {
    data: Value,
    selectors: Value,
}

iterator_class!(COMPRESS: Compress = "compress", CompressItself);

#[derive(State)]
struct Select(Ref<Compress>, Option<Value>);

resumable!(Select, "itertools.compress.next");

impl Routine for Select {
    type Output = Option<Value>;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Option<Value>> {
        let Self(compress, candidate) = self;
        loop {
            if candidate.is_none() {
                let Some(item) = cx.next(vm, &compress.data)? else { return Ok(None) };
                *candidate = Some(item);
            }
            let Some(selector) = cx.next(vm, &compress.selectors)? else { return Ok(None) };
            let item = candidate.take();
            if vm.truth(&selector)? {
                return Ok(item);
            }
        }
    }
}

#[members(COMPRESS)]
impl CompressMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named] data: &Value,
        #[named] selectors: &Value,
    ) -> PyResult<Ref<Compress>> {
        Ref::with_class(cls, Compress { data: vm.iter(data)?, selectors: vm.iter(selectors)? })
    }

    fn __next__(vm: &mut Vm, this: &Ref<Compress>) -> Step {
        vm.run(Select(this.clone(), None))
    }
}

#[derive(State)]
struct Islice {
    /// `None` once it has ended.
    iterator: Slot<Option<Value>>,
    consumed: Cell<u64>,
    /// The position of the next item to give.
    next: Cell<u64>,
    stop: u64,
    step: u64,
}

iterator_class!(ISLICE: Islice = "islice", IsliceItself);

#[derive(State)]
struct Skip(Ref<Islice>, Value);

resumable!(Skip, "itertools.islice.next");

impl Routine for Skip {
    type Output = Option<Value>;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Option<Value>> {
        let Self(slice, iterator) = self;
        while slice.consumed.get() < slice.next.get().max(slice.stop) {
            let outcome = cx.attempt(vm, |vm| vm.start_next(iterator))?;
            let Some(item) = outcome.inspect_err(|_| slice.iterator.set(None))?.item() else { break };
            if slice.consumed.replace(slice.consumed.get().saturating_add(1)) >= slice.next.get() {
                slice.next.update(|next| next.saturating_add(slice.step).min(slice.stop));
                return Ok(Some(item));
            }
        }
        slice.iterator.set(None);
        Ok(None)
    }
}

/// One of the numbers of `islice`; `None` if it is no integer or too large.
fn number(vm: &mut Vm, value: Option<&Value>, default: i64) -> PyResult<Option<i64>> {
    value.map_or(Ok(Some(default)), |value| {
        Ok(vm.has_index(value).then(|| vm.index(value)).transpose()?.and_then(|it| it.as_i64()))
    })
}

#[members(ISLICE)]
impl IsliceMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        iterable: &Value,
        first: &Value,
        second: Given<Option<&Value>>,
        step: Option<&Value>,
        #[kwargs] kwargs: Keywords<'_>,
    ) -> PyResult<Ref<Islice>> {
        const RANGE: &str = "for islice() must be None or an integer: 0 <= x <= sys.maxsize.";
        no_keywords(cls, &ISLICE, kwargs)?;
        let first = Some(first).filter(|first| !first.is_none());
        let (start, stop) = second.0.map_or((None, first), |stop| (first, stop));
        let stop = number(vm, stop, i64::MAX)?
            .filter(|&stop| stop != -1)
            .ok_or_else(|| value_error!("Stop argument {RANGE}"))?;
        let start = number(vm, start, 0)?
            .filter(|&start| start.min(stop) >= 0)
            .ok_or_else(|| value_error!("Indices {RANGE}"))?;
        let step = number(vm, step, 1)?.filter(|&step| step > 0);
        let step = step.ok_or_else(|| value_error!("Step for islice() must be a positive integer or None."))? as u64;
        let (iterator, next) = (Slot::new(Some(vm.iter(iterable)?)), Cell::new(start as u64));
        Ref::with_class(cls, Islice { iterator, consumed: Cell::new(0), next, stop: stop as u64, step })
    }

    fn __next__(vm: &mut Vm, this: &Ref<Islice>) -> Step {
        this.iterator.get().map_or(Ok(Flow::exhausted()), |iterator| vm.run(Skip(this.clone(), iterator)))
    }
}

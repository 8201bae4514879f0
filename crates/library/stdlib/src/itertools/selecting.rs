//! The iterators that pass on some of the items of another.

use std::cell::Cell;

use montane_vm::prelude::sequence::{Filter, start_filter};
use montane_vm::prelude::*;

use super::no_keywords;

class!(FILTER_FALSE(OBJECT): Filter = ClassDef::new("itertools.filterfalse").subclassable());
iterator_with_function!(FILTER_FALSE, FilterFalseConstructor, Filter::new);

#[members(FILTER_FALSE)]
impl FilterFalseMethods {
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

impl While {
    fn new(predicate: Value, iterator: Value) -> Self {
        Self { predicate, iterator, has_failed: Cell::new(false) }
    }
}

class!(TAKE_WHILE: While = ClassDef::new("itertools.takewhile").subclassable());
class!(DROP_WHILE(OBJECT): While = ClassDef::new("itertools.dropwhile").subclassable());
iterator_with_function!(TAKE_WHILE, TakeWhileConstructor, While::new);
iterator_with_function!(DROP_WHILE, DropWhileConstructor, While::new);

#[derive(State)]
struct Test {
    source: Ref<While>,
    takes: bool,
    candidate: Option<Value>,
}

resumable!(Test, "itertools.while.next");

impl Test {
    fn start(vm: &mut Vm, source: &Ref<While>, takes: bool) -> Step {
        vm.run(Self { source: source.clone(), takes, candidate: None })
    }
}

impl Routine for Test {
    type Output = Option<Value>;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Option<Value>> {
        let While { predicate, iterator, has_failed } = &*self.source;
        while let Some((item, verdict)) = cx.next_with(vm, iterator, Some(predicate), &mut self.candidate)? {
            if !vm.truth(&verdict)? {
                has_failed.set(true);
                return Ok((!self.takes).then_some(item));
            }
            if self.takes {
                return Ok(Some(item));
            }
        }
        Ok(None)
    }
}

#[members(TAKE_WHILE)]
impl TakeWhileMethods {
    fn __next__(vm: &mut Vm, this: &Ref<While>) -> Step {
        if this.has_failed.get() { Ok(Flow::exhausted()) } else { Test::start(vm, this, true) }
    }
}

#[members(DROP_WHILE)]
impl DropWhileMethods {
    fn __next__(vm: &mut Vm, this: &Ref<While>) -> Step {
        if this.has_failed.get() { vm.start_next(&this.iterator) } else { Test::start(vm, this, false) }
    }
}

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

iterator_class!(ISLICE: Islice = "islice", IsliceItself, Islice::bulk);

impl Islice {
    /// Counts an item that was read, and says whether it is one to give.
    #[inline(always)]
    fn admit(&self) -> bool {
        let is_due = self.consumed.replace(self.consumed.get().saturating_add(1)) >= self.next.get();
        if is_due {
            self.next.update(|next| next.saturating_add(self.step).min(self.stop));
        }
        is_due
    }

    fn bulk(vm: &mut Vm, this: &Value, out: &mut HeapVec<Value>, limit: usize) -> PyResult<()> {
        let Some((this, iterator)) = this.exact::<Self>().and_then(|this| Some((this, this.iterator.get()?))) else {
            return Ok(());
        };
        let (left, start) = (this.stop.saturating_sub(this.consumed.get()), out.len());
        let outcome = vm.take_ready(&iterator, out, left.min(limit as u64) as usize);
        if this.step == 1 && this.next.get() == this.consumed.get() {
            this.consumed.update(|consumed| consumed + (out.len() - start) as u64);
            this.next.set(this.consumed.get());
        } else {
            let (read, mut kept) = (&mut out[start..], 0);
            for at in (0..read.len()).filter(|_| this.admit()) {
                read.swap(kept, at);
                kept += 1;
            }
            out.truncate(start + kept);
        }
        outcome.map(drop)
    }
}

#[derive(State)]
struct Skip(Ref<Islice>, Value);

resumable!(Skip, "itertools.islice.next");

impl Routine for Skip {
    type Output = Option<Value>;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Option<Value>> {
        let Self(slice, iterator) = self;
        while slice.consumed.get() < slice.next.get().max(slice.stop) {
            let outcome = cx.attempt_next(vm, iterator)?;
            let Some(item) = outcome.inspect_err(|_| slice.iterator.set(None))?.item() else { break };
            if slice.admit() {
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
        let Some(iterator) = this.iterator.get() else { return Ok(Flow::exhausted()) };
        let is_due = || (this.next.get()..this.stop).contains(&this.consumed.get());
        if !is_due() {
            return vm.run(Skip(this.clone(), iterator));
        }
        match vm.start_next(&iterator) {
            // The iterator may have advanced this one.
            Ok(item) if !item.is_paused() && !item.is_exhausted() && is_due() => {
                this.admit();
                Ok(item)
            }
            step => vm.then(step, Skip(this.clone(), iterator)),
        }
    }
}

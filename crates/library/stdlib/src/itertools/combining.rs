//! The iterators that join other iterators, or compute from their items.

use std::cell::{Cell, RefCell};

use montane_vm::prelude::sequence::{is_at_end, take_nested};
use montane_vm::prelude::*;

use super::no_keywords;

#[derive(State)]
struct Chain {
    /// Gives the iterables; `None` once it has ended.
    source: Slot<Option<Value>>,
    active: Slot<Option<Value>>,
}

iterator_class!(CHAIN: Chain = "chain", ChainItself, Chain::bulk);
class_getitem!(CHAIN, ChainAlias);

impl Chain {
    fn bulk(vm: &mut Vm, this: &Value, out: &mut HeapVec<Value>, limit: usize) -> PyResult<()> {
        let Some(this) = this.exact::<Self>() else { return Ok(()) };
        let taken = this.active.get().map_or(Ok(0), |iterator| vm.take_ready(&iterator, out, limit))?;
        let unfinished = this.active.take().filter(|iterator| !is_at_end(iterator));
        let source = this.source.get().filter(|_| unfinished.is_none());
        this.active.set(unfinished);
        source.map_or(Ok(()), |source| take_nested(&source, out, limit.saturating_sub(taken)))
    }
}

#[derive(State)]
struct ChainNext(Ref<Chain>);

resumable!(ChainNext, "itertools.chain.next");

impl Routine for ChainNext {
    type Output = Option<Value>;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Option<Value>> {
        let Chain { source, active } = &*self.0;
        loop {
            if let Some(iterator) = active.get() {
                if let Some(item) = cx.next(vm, &iterator)? {
                    return Ok(Some(item));
                }
                active.set(None);
            }
            let Some(iterables) = source.get() else { return Ok(None) };
            let outcome = cx.attempt_next(vm, &iterables)?;
            match outcome.and_then(|flow| flow.item().map(|iterable| vm.iter(&iterable)).transpose()) {
                Ok(Some(iterator)) => active.set(Some(iterator)),
                ended => {
                    source.set(None);
                    ended?;
                }
            }
        }
    }
}

#[members(CHAIN)]
impl ChainMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[rest] iterables: &[Value],
        #[kwargs] kwargs: Keywords<'_>,
    ) -> PyResult<Ref<Chain>> {
        no_keywords(cls, &CHAIN, kwargs)?;
        Self::from_iterable(vm, cls, Tuple::from_slice(iterables)?.as_value())
    }

    /// A chain of the iterables that an iterable gives.
    fn from_iterable(vm: &mut Vm, cls: &Ref<Type>, iterable: &Value) -> PyResult<Ref<Chain>> {
        Ref::with_class(cls, Chain { source: Slot::new(Some(vm.iter(iterable)?)), active: Slot::default() })
    }

    fn __next__(vm: &mut Vm, this: &Ref<Chain>) -> Step {
        match this.active.get().map(|iterator| vm.start_next(&iterator)) {
            Some(Ok(item)) if !item.is_paused() && !item.is_exhausted() => Ok(item),
            Some(step) => vm.then(step, ChainNext(this.clone())),
            None => vm.run(ChainNext(this.clone())),
        }
    }
}

#[derive(State)]
struct Accumulate {
    iterator: Value,
    function: Option<Value>,
    total: Slot<Option<Value>>,
    /// The total is the initial value, which is yet to be given.
    owes_total: Cell<bool>,
}

iterator_class!(ACCUMULATE: Accumulate = "accumulate", AccumulateItself);

#[derive(State)]
struct AccumulateNext(Ref<Accumulate>, Option<Value>);

resumable!(AccumulateNext, "itertools.accumulate.next");

impl Routine for AccumulateNext {
    type Output = Option<Value>;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Option<Value>> {
        let Self(this, item) = self;
        if item.is_none() {
            *item = cx.next(vm, &this.iterator)?;
        }
        let Some(item) = item else { return Ok(None) };
        let total = match (this.total.get(), &this.function) {
            (None, _) => item.clone(),
            (Some(total), None) => cx.wait(vm, |vm| vm.start_binary(BinaryOp::Add, &total, item))?,
            (Some(total), Some(function)) => cx.call(vm, function, &[total, item.clone()])?,
        };
        this.total.set(Some(total.clone()));
        Ok(Some(total))
    }
}

#[members(ACCUMULATE)]
impl AccumulateMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named] iterable: &Value,
        #[named] func: Option<Value>,
        #[keyword] initial: Option<Value>,
    ) -> PyResult<Ref<Accumulate>> {
        let (iterator, owes_total) = (vm.iter(iterable)?, Cell::new(initial.is_some()));
        Ref::with_class(cls, Accumulate { iterator, function: func, total: Slot::new(initial), owes_total })
    }

    fn __next__(vm: &mut Vm, this: &Ref<Accumulate>) -> Step {
        if this.owes_total.take() {
            Ok(Flow::next(this.total.get()))
        } else {
            vm.run(AccumulateNext(this.clone(), None))
        }
    }
}

#[derive(State)]
struct Starmap {
    function: Value,
    iterator: Value,
}

impl Starmap {
    fn new(function: Value, iterator: Value) -> Self {
        Self { function, iterator }
    }
}

class!(STARMAP: Starmap = ClassDef::new("itertools.starmap").subclassable());
iterator_with_function!(STARMAP, StarmapConstructor, Starmap::new);

#[derive(State)]
struct Spread(Value);

resumable!(Spread, "itertools.starmap.next");

impl Sequel for Spread {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let Some(args) = outcome?.item() else { return Ok(Flow::exhausted()) };
        if let Some(args) = args.exact::<Tuple>() {
            return vm.start_call(&self.0, args);
        }
        let args = vm.collect(&args)?;
        vm.start_call(&self.0, &args)
    }
}

#[members(STARMAP)]
impl StarmapMethods {
    fn __next__(vm: &mut Vm, this: &Ref<Starmap>) -> Step {
        let step = vm.start_next(&this.iterator);
        vm.then(step, Spread(this.function.clone()))
    }
}

#[derive(State)]
struct ZipLongest {
    /// `None` for each that has ended.
    iterators: RefCell<HeapVec<Option<Value>>>,
    active: Cell<usize>,
    fill: Value,
}

iterator_class!(ZIP_LONGEST: ZipLongest = "zip_longest", ZipLongestItself);

#[derive(State)]
struct ZipLongestNext(Ref<ZipLongest>, HeapVec<Value>);

resumable!(ZipLongestNext, "itertools.zip_longest.next");

impl Routine for ZipLongestNext {
    type Output = Option<Value>;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Option<Value>> {
        let Self(zip, items) = self;
        while let Some(iterator) = { zip.iterators.borrow().get(items.len()).cloned() } {
            let mut item = None;
            if let Some(iterator) = iterator {
                item = cx.attempt_next(vm, &iterator)?.inspect_err(|_| zip.active.set(0))?.item();
                if item.is_none() && zip.iterators.borrow_mut()[items.len()].take().is_some() {
                    zip.active.update(|active| active.saturating_sub(1));
                }
            }
            if zip.active.get() == 0 {
                return Ok(None);
            }
            items.add(item.unwrap_or_else(|| zip.fill.clone()))?;
        }
        vm.charge_items(items.len())?;
        Ok(Some(Tuple::from_items(std::mem::take(items))?.into()))
    }
}

#[members(ZIP_LONGEST)]
impl ZipLongestMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[rest] iterables: &[Value],
        #[keyword] fillvalue: Option<Value>,
    ) -> PyResult<Ref<ZipLongest>> {
        let mut iterators = HeapVec::new();
        iterables
            .iter()
            .try_for_each(|iterable| vm.charge(1).and_then(|()| iterators.add(Some(vm.iter(iterable)?))))?;
        let active = Cell::new(iterables.len());
        Ref::with_class(cls, ZipLongest { iterators: RefCell::new(iterators), active, fill: fillvalue.into() })
    }

    fn __next__(vm: &mut Vm, this: &Ref<ZipLongest>) -> Step {
        if this.active.get() == 0 {
            Ok(Flow::exhausted())
        } else {
            let items = HeapVec::with_capacity(this.iterators.borrow().len().min(8));
            vm.run(ZipLongestNext(this.clone(), items))
        }
    }
}

//! `count`, `cycle` and `repeat`

use std::cell::Cell;

use montane_vm::prelude::sequence::Shown;
use montane_vm::prelude::*;

use super::no_keywords;

#[derive(State)]
struct Count {
    next: Slot,
    step: Value,
}

iterator_class!(COUNT: Count = "count", CountItself, Count::bulk);

impl Count {
    fn bulk(_: &mut Vm, this: &Value, out: &mut HeapVec<Value>, limit: usize) -> PyResult<()> {
        let Some(this) = this.exact::<Self>() else { return Ok(()) };
        let (Some(first), Some(step)) = (this.next.get().as_small_int(), this.step.as_small_int()) else {
            return Ok(());
        };
        let Some(end) = step.checked_mul(limit as i64).and_then(|span| span.checked_add(first)) else { return Ok(()) };
        out.add_each((0..limit).map(|nth| Value::int(first + step * nth as i64))).map(|()| this.next.set(end.into()))
    }
}

fn show(vm: &mut Vm, this: &Value, first: Value, second: Option<Value>) -> PyResult<Ref<Str>> {
    let mut shown = Shown::new(&format!("{}(", this.class().name()))?;
    shown.items(vm, &std::iter::once(first).chain(second).collect::<Vec<_>>()[..])?;
    shown.close(")")
}

#[members(COUNT)]
impl CountMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named]
        #[default(0.into())]
        start: Value,
        #[named]
        #[default(1.into())]
        step: Value,
    ) -> PyResult<Ref<Count>> {
        let is_number = |it: &Value| {
            vm.is_real_number(it) || it.downcast::<Complex>().is_some() || it.class().lookup(s!("__int__")).is_some()
        };
        if !is_number(&start) || !is_number(&step) {
            return Err(type_error!("a number is required"));
        }
        let start = if start.is_int() && step.as_i64() == Some(1) { vm.index(&start)? } else { start };
        Ref::with_class(cls, Count { next: Slot::new(start), step })
    }

    fn __next__(vm: &mut Vm, this: &Ref<Count>) -> PyResult<Option<Value>> {
        let following = vm.binary(BinaryOp::Add, &this.next.get(), &this.step)?;
        Ok(Some(this.next.replace(following)))
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Count>) -> PyResult<Ref<Str>> {
        show(vm, this.as_value(), this.next.get(), Some(this.step.clone()).filter(|step| step.as_i64() != Some(1)))
    }
}

#[derive(State)]
struct Cycle {
    /// `None` after the first round.
    iterator: Slot<Option<Value>>,
    seen: Ref<List>,
    index: Cell<usize>,
}

iterator_class!(CYCLE: Cycle = "cycle", CycleItself, Cycle::bulk);

impl Cycle {
    #[inline]
    fn replay(&self) -> Option<Value> {
        let index = Some(self.index.get()).filter(|&index| index < self.seen.len()).unwrap_or(0);
        self.index.set(index + 1);
        self.seen.get(index)
    }

    fn bulk(_: &mut Vm, this: &Value, out: &mut HeapVec<Value>, limit: usize) -> PyResult<()> {
        let Some(this) = this.exact::<Self>().filter(|this| this.iterator.get().is_none()) else { return Ok(()) };
        // Only a damaged dump could make the items that were seen the list that is being appended to.
        let Some(seen) = this.seen.try_items() else { return Ok(()) };
        let start = this.index.get().min(seen.len());
        out.grow(limit)?;
        out.extend(seen[start..].iter().chain(seen.iter().cycle()).take(limit).cloned());
        this.index.set((start + limit).checked_rem(seen.len()).unwrap_or(0));
        Ok(())
    }
}

#[derive(State)]
struct Remember(Ref<Cycle>);

resumable!(Remember, "itertools.cycle.next");

impl Sequel for Remember {
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        let Some(item) = outcome?.item() else {
            self.0.iterator.set(None);
            return Ok(Flow::next(self.0.replay()));
        };
        self.0.seen.push(item.clone()).map(|()| Flow::ready(item))
    }
}

#[members(CYCLE)]
impl CycleMethods {
    fn __new__(vm: &mut Vm, cls: &Ref<Type>, iterable: &Value, #[kwargs] kwargs: Keywords<'_>) -> PyResult<Ref<Cycle>> {
        no_keywords(cls, &CYCLE, kwargs)?;
        Ref::with_class(
            cls,
            Cycle { iterator: Slot::new(Some(vm.iter(iterable)?)), seen: List::empty(), index: Cell::new(0) },
        )
    }

    fn __next__(vm: &mut Vm, this: &Ref<Cycle>) -> Step {
        let Some(iterator) = this.iterator.get() else { return Ok(Flow::next(this.replay())) };
        let step = vm.start_next(&iterator);
        vm.then(step, Remember(this.clone()))
    }
}

#[derive(State)]
struct Repeat {
    item: Value,
    remaining: Cell<Option<u64>>,
}

iterator_class!(REPEAT: Repeat = "repeat", RepeatItself, Repeat::bulk);

impl Repeat {
    fn bulk(_: &mut Vm, this: &Value, out: &mut HeapVec<Value>, limit: usize) -> PyResult<()> {
        let Some(this) = this.exact::<Self>() else { return Ok(()) };
        let count = this.remaining.get().map_or(limit, |remaining| remaining.min(limit as u64) as usize);
        out.add_each((0..count).map(|_| this.item.clone()))?;
        this.remaining.update(|remaining| remaining.map(|remaining| remaining - count as u64));
        Ok(())
    }
}

#[members(REPEAT)]
impl RepeatMethods {
    fn __new__(cls: &Ref<Type>, #[named] object: Value, #[named] times: Given<i64>) -> PyResult<Ref<Repeat>> {
        Ref::with_class(cls, Repeat { item: object, remaining: Cell::new(times.0.map(|times| times.max(0) as u64)) })
    }

    fn __next__(this: &Ref<Repeat>) -> Option<Value> {
        if let Some(remaining) = this.remaining.get() {
            this.remaining.set(Some(remaining.checked_sub(1)?));
        }
        Some(this.item.clone())
    }

    fn __length_hint__(this: &Ref<Repeat>) -> PyResult<u64> {
        this.remaining.get().ok_or_else(|| type_error!("len() of unsized object"))
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Repeat>) -> PyResult<Ref<Str>> {
        show(vm, this.as_value(), this.item.clone(), this.remaining.get().map(Value::from))
    }
}

//! `zip` and `map`, which take an item from each of several iterators.

use std::cell::Cell;

use crate::ops::step::is_at_end;
use crate::ops::step::{has_quick_next, quick_next};
use crate::prelude::*;

#[derive(State)]
struct Lockstep {
    iterators: HeapVec<Value>,
    strict: Cell<bool>,
}

/// The items of one round so far.
#[derive(Default, State)]
struct Round {
    items: HeapVec<Value>,
    /// Once the first iterator has ended: the next of the others that must end too.
    must_end: Option<usize>,
}

fn uneven(name: &str, index: usize, how: &str) -> PyErr {
    let earlier = if index == 1 { " " } else { "s 1-" };
    value_error!("{name}() argument {} is {how} than argument{earlier}{index}", index + 1)
}

impl Lockstep {
    fn new(vm: &mut Vm, iterables: &[Value], strict: bool) -> PyResult<Self> {
        reserve(size_of_val(iterables))?;
        let mut iterators = HeapVec::with_capacity(iterables.len());
        for iterable in iterables {
            vm.charge(1)?;
            iterators.push(vm.iter(iterable)?);
        }
        Ok(Self { iterators, strict: Cell::new(strict) })
    }

    /// An item of each of two iterators, if both are at hand. Otherwise nothing is consumed.
    #[inline(always)]
    fn quick_pair(&self) -> Option<(Value, Value)> {
        match &self.iterators[..] {
            [a, b] if has_quick_next(b) && !a.is(b) => Some((quick_next(a)?, quick_next(b)?)),
            _ => None,
        }
    }

    /// Ends the iterators at no cost in steps, as a loop's cursor does for two.
    fn take_free_end(&self, vm: &mut Vm) -> PyResult<bool> {
        let [a, b] = &self.iterators[..] else {
            let first = self.iterators.first().filter(|first| !self.strict.get() && is_at_end(first));
            return first.map_or(Ok(false), |first| vm.start_next(first).map(|_| true));
        };
        let asked = match (is_at_end(a), self.strict.get()) {
            (true, false) => 1,
            (true, true) if is_at_end(b) => 2,
            (false, false) if has_quick_next(a) && is_at_end(b) => 2,
            _ => return Ok(false),
        };
        self.iterators[..asked].iter().try_for_each(|iterator| vm.start_next(iterator).map(drop)).map(|()| true)
    }

    /// Completes the round; false at the end.
    #[inline]
    fn gather(&self, vm: &mut Vm, cx: &mut Cx, round: &mut Round, name: &str) -> Poll<bool> {
        while round.must_end.is_none() {
            let Some(iterator) = self.iterators.get(round.items.len()) else { return Ok(!round.items.is_empty()) };
            match (cx.next(vm, iterator)?, round.items.len()) {
                (Some(item), _) => round.items.add(item)?,
                (None, _) if !self.strict.get() => return Ok(false),
                (None, 0) => round.must_end = Some(1),
                (None, index) => return Err(uneven(name, index, "shorter").into()),
            }
        }
        while let Some((index, iterator)) = round.must_end.and_then(|index| Some((index, self.iterators.get(index)?))) {
            if cx.next(vm, iterator)?.is_some() {
                return Err(uneven(name, index, "longer").into());
            }
            round.must_end = Some(index + 1);
        }
        Ok(false)
    }

    fn reduce(&self, this: &Value, function: Option<&Value>) -> PyResult<Ref<Tuple>> {
        let args = Tuple::from_items(function.into_iter().chain(&self.iterators).collect::<Vec<_>>())?;
        Ok(if self.strict.get() { tuple![this.class(), args, true] } else { tuple![this.class(), args] })
    }
}

#[derive(State)]
pub(crate) struct Zip(Lockstep);

class!(ZIP: Zip = ClassDef::new("zip").doc("Tuples of one item from each iterable, until the shortest ends.").subclassable());
crate::iterator!(ZIP, ZipItself);

impl Zip {
    pub const QUICK_ITERATORS: usize = 16;

    /// Whether [`quick_next`] gives an item of each iterator in turn.
    #[inline(always)]
    pub fn has_quick_row(&self) -> bool {
        let iterators = self.iterators();
        let is_ready = |(index, iterator): (usize, &Value)| {
            has_quick_next(iterator) && (iterator.is_unique() || !iterators[..index].iter().any(|it| iterator.is(it)))
        };
        (1..=Self::QUICK_ITERATORS).contains(&iterators.len()) && iterators.iter().enumerate().all(is_ready)
    }

    #[inline(always)]
    pub fn iterators(&self) -> &[Value] {
        &self.0.iterators
    }

    #[inline(always)]
    pub fn is_strict(&self) -> bool {
        self.0.strict.get()
    }
}

#[derive(State)]
struct ZipNext(Ref<Zip>, Round);

resumable!(ZipNext, "zip.next");

impl Routine for ZipNext {
    type Output = Option<Value>;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Option<Value>> {
        let Self(zip, round) = self;
        let is_complete = zip.0.gather(vm, cx, round, "zip")?;
        Ok(is_complete.then(|| Tuple::from_items(std::mem::take(&mut round.items))).transpose()?.map(Value::from))
    }
}

#[members(ZIP)]
impl ZipMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[rest] iterables: &[Value],
        #[keyword]
        #[default(false)]
        strict: bool,
    ) -> PyResult<Ref<Zip>> {
        Ref::with_class(cls, Zip(Lockstep::new(vm, iterables, strict)?))
    }

    fn __next__(vm: &mut Vm, this: &Ref<Zip>) -> Step {
        if let Some(pair) = this.0.quick_pair() {
            return Ok(Flow::ready(pair));
        }
        if this.0.take_free_end(vm)? {
            return Ok(Flow::exhausted());
        }
        let iterators = &this.0.iterators;
        if this.has_quick_row() {
            return Ok(Flow::ready(Tuple::small(iterators.len(), |at| quick_next(&iterators[at]).unwrap_or_default())));
        }
        vm.run(ZipNext(this.clone(), Round { items: HeapVec::with_capacity(iterators.len()), must_end: None }))
    }

    fn __reduce__(this: &Ref<Zip>) -> PyResult<Ref<Tuple>> {
        this.0.reduce(this.as_value(), None)
    }

    fn __setstate__(this: &Ref<Zip>, state: bool) {
        this.0.strict.set(state);
    }
}

#[derive(State)]
struct Map {
    function: Value,
    sources: Lockstep,
}

class!(MAP: Map = ClassDef::new("map").doc("The results of calling a function with one item from each iterable.").subclassable());
crate::iterator!(MAP, MapItself);

#[derive(State)]
struct MapNext(Ref<Map>, Round);

resumable!(MapNext, "map.next");

impl Routine for MapNext {
    type Output = Option<Value>;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Option<Value>> {
        let Self(map, round) = self;
        map.sources.gather(vm, cx, round, "map")?.then(|| cx.call(vm, &map.function, &round.items)).transpose()
    }
}

#[inline(never)]
fn next_of_many(vm: &mut Vm, map: &Ref<Map>) -> Step {
    match map.sources.quick_pair() {
        Some((first, second)) => vm.start_call(&map.function, &[first, second]),
        None => vm.run(MapNext(map.clone(), Round::default())),
    }
}

/// The `map` of one iterable needs no round.
#[derive(State)]
struct Apply(Value);

resumable!(Apply, "map.apply");

impl Sequel for Apply {
    #[inline]
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        outcome?.item().map_or(Ok(Flow::exhausted()), |item| vm.start_call(&self.0, &[item]))
    }
}

#[members(MAP)]
impl MapMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[rest] args: &[Value],
        #[keyword]
        #[default(false)]
        strict: bool,
    ) -> PyResult<Ref<Map>> {
        let [function, _, ..] = args else { return Err(type_error!("map() must have at least two arguments.")) };
        Ref::with_class(cls, Map { function: function.clone(), sources: Lockstep::new(vm, &args[1..], strict)? })
    }

    fn __next__(vm: &mut Vm, this: &Ref<Map>) -> Step {
        let [iterator] = &this.sources.iterators[..] else { return next_of_many(vm, this) };
        if let Some(item) = quick_next(iterator) {
            return vm.start_call(&this.function, &[item]);
        }
        let step = vm.start_next(iterator);
        vm.then(step, Apply(this.function.clone()))
    }

    fn __reduce__(this: &Ref<Map>) -> PyResult<Ref<Tuple>> {
        this.sources.reduce(this.as_value(), Some(&this.function))
    }

    fn __setstate__(this: &Ref<Map>, state: bool) {
        this.sources.strict.set(state);
    }
}

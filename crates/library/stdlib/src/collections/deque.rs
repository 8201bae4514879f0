//! `deque`

use std::cell::{Cell, RefCell, RefMut};
use std::collections::VecDeque;

use montane_vm::prelude::objects::state_of;
use montane_vm::prelude::sequence::{Sequence, declined, from_end};
use montane_vm::prelude::*;

#[derive(Default, State)]
#[state(check = Self::account)]
struct Deque {
    items: RefCell<VecDeque<Value>>,
    max_len: Cell<Option<u64>>,
    /// Changes whenever an item is added, removed or moved.
    version: Cell<u32>,
    #[state(skip)]
    memory: Cell<Charge>,
}

class!(DEQUE: Deque = ClassDef::new("collections.deque").doc("A sequence that is quick to change at both ends.").length(|deque| Some(deque.exact::<Deque>()?.size())).item(Deque::quick_item).subclassable().sequence().weak());
class_getitem!(DEQUE, DequeAlias);

impl Sequence for Deque {
    fn size(&self) -> usize {
        self.items.borrow().len()
    }

    fn item(&self, index: usize) -> Option<Value> {
        self.items.borrow().get(index).cloned()
    }

    fn skip_unequal(&self, start: usize, limit: usize, target: &Value) -> usize {
        let items = self.items.borrow();
        let (front, back) = items.as_slices();
        match start.checked_sub(front.len()) {
            Some(start) => back.skip_unequal(start, limit, target),
            None => front.skip_unequal(start, limit, target),
        }
    }
}

/// A deque under a search, which ends as soon as a comparison has changed the deque.
struct Watched<'a> {
    deque: &'a Deque,
    version: u32,
}

impl<'a> Watched<'a> {
    fn new(deque: &'a Deque) -> Self {
        Self { deque, version: deque.version.get() }
    }

    fn is_intact(&self) -> bool {
        self.deque.version.get() == self.version
    }
}

impl Sequence for Watched<'_> {
    fn size(&self) -> usize {
        self.deque.size()
    }

    fn item(&self, index: usize) -> Option<Value> {
        self.deque.item(index).filter(|_| self.is_intact())
    }

    fn skip_unequal(&self, start: usize, limit: usize, target: &Value) -> usize {
        self.deque.skip_unequal(start, limit, target)
    }
}

fn mutated(class: &'static Class) -> PyErr {
    error!(*class, "deque mutated during iteration")
}

impl Deque {
    fn quick_item(this: &Value, index: i64) -> Option<Value> {
        let items = this.exact::<Self>()?.items.borrow();
        items.get(sequence::position(index, items.len())?).cloned()
    }

    /// Counts the buffer against the memory limit.
    fn account(&self) -> bool {
        self.memory.set(Charge::new(self.items.borrow().capacity() * size_of::<Value>()));
        true
    }

    #[inline]
    fn change(&self) -> RefMut<'_, VecDeque<Value>> {
        self.version.update(|version| version.wrapping_add(1));
        self.items.borrow_mut()
    }

    #[inline(always)]
    fn make_room(&self) -> PyResult<()> {
        if self.size() == self.items.borrow().capacity() { self.grow() } else { Ok(()) }
    }

    #[cold]
    fn grow(&self) -> PyResult<()> {
        let more = self.size().max(8);
        reserve(more * size_of::<Value>())?;
        self.items.borrow_mut().reserve_exact(more);
        self.account();
        Ok(())
    }

    #[inline(always)]
    fn push(&self, item: Value, at_front: bool) -> PyResult<()> {
        self.make_room()?;
        let mut items = self.change();
        if at_front {
            items.push_front(item)
        } else {
            items.push_back(item)
        }
        if self.max_len.get().is_some_and(|max| items.len() as u64 > max) {
            if at_front {
                items.pop_back()
            } else {
                items.pop_front()
            };
        }
        Ok(())
    }

    fn clear(&self) {
        *self.change() = VecDeque::new();
        self.account();
    }

    fn position(&self, vm: &mut Vm, key: &Value) -> PyResult<usize> {
        let index = sequence::index_sized(vm, key, &exc::INDEX_ERROR)?;
        let index = index.ok_or_else(|| type_error!("sequence index must be integer, not '{}'", key.type_name()))?;
        let len = self.size() as i64;
        (-len..len)
            .contains(&index)
            .then(|| from_end(index, self.size()))
            .ok_or_else(|| index_error!("deque index out of range"))
    }

    fn remove_at(&self, vm: &mut Vm, position: usize) -> PyResult<()> {
        vm.charge_items(position.min(self.size().saturating_sub(position)))?;
        self.change().remove(position);
        Ok(())
    }

    /// Runs a search, during which the deque must not change.
    fn unchanged<T>(&self, error: &'static Class, search: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
        let version = self.version.get();
        search().and_then(|found| if self.version.get() == version { Ok(found) } else { Err(mutated(error)) })
    }

    fn repeat(&self, vm: &mut Vm, times: usize) -> PyResult<()> {
        let (len, max_len) = (self.size(), self.max_len.get().map(|max| max.try_into().unwrap_or(usize::MAX)));
        let total = len.saturating_mul(times);
        reserve(total.min(max_len.unwrap_or(total)).saturating_mul(size_of::<Value>()))?;
        if total == 0 {
            self.clear();
            return Ok(());
        }
        let original: HeapVec<Value> = self.items.borrow().iter().cloned().collect();
        // Rounds that the limit would push out again are skipped.
        for _ in 1..times.min(max_len.map_or(times, |max| (max / len).saturating_add(2))) {
            vm.charge(len)?;
            original.iter().try_for_each(|item| self.push(item.clone(), false))?;
        }
        Ok(())
    }
}

#[derive(State)]
struct Extend {
    deque: Ref<Deque>,
    iterator: Value,
    at_front: bool,
}

resumable!(Extend, "deque.extend");

impl Routine for Extend {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        cx.each(vm, &self.iterator, |_, item| self.deque.push(item, self.at_front))?;
        Ok(Value::none())
    }
}

fn start_extend(vm: &mut Vm, deque: &Ref<Deque>, iterable: &Value, at_front: bool) -> Step {
    let iterable = if iterable.is(deque.as_value()) { vm.collect(iterable)?.into() } else { iterable.clone() };
    let iterator = vm.iter(&iterable)?;
    vm.run(Extend { deque: deque.clone(), iterator, at_front })
}

fn compare(vm: &mut Vm, op: CompareOp, this: &Ref<Deque>, other: &Value) -> Step {
    let Some(other) = other.downcast::<Deque>() else { return declined() };
    let iterates_itself = |it: &&Ref<Deque>| !it.as_value().class().overrides(&DEQUE, s!("__iter__"));
    if [this, other].iter().all(iterates_itself) {
        return sequence::compare_sized::<Deque>(vm, op, this, other);
    }
    let [left, right] = [vm.collect(this.as_value())?, vm.collect(other.as_value())?].map(List::from_vec);
    vm.compare(op, left.as_value(), right.as_value()).map(Flow::ready)
}

rich_comparisons!(DEQUE, DequeComparisons, &Ref<Deque>, compare);

#[members(DEQUE)]
impl DequeMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Deque>> {
        Ref::with_class(cls, Deque::default())
    }

    fn __init__(
        vm: &mut Vm,
        this: &Ref<Deque>,
        #[named] iterable: Given<&Value>,
        #[named] maxlen: Option<&Value>,
    ) -> Step {
        this.max_len.set(match maxlen {
            Some(limit) if !limit.is_int() => return Err(type_error!("an integer is required")),
            Some(limit) => Some(vm.to_i64(limit)?.try_into().map_err(|_| value_error!("maxlen must be non-negative"))?),
            None => None,
        });
        this.clear();
        iterable.0.map_or(Ok(Flow::ready(())), |iterable| start_extend(vm, this, iterable, false))
    }

    #[constant]
    fn __hash__() {}

    #[getter]
    fn maxlen(this: &Ref<Deque>) -> Option<u64> {
        this.max_len.get()
    }

    /// Add an item on the right.
    fn append(this: &Ref<Deque>, item: Value) -> PyResult<()> {
        this.push(item, false)
    }

    /// Add an item on the left.
    fn appendleft(this: &Ref<Deque>, item: Value) -> PyResult<()> {
        this.push(item, true)
    }

    /// Take out the rightmost item, and return it.
    fn pop(this: &Ref<Deque>) -> PyResult<Value> {
        this.change().pop_back().ok_or_else(|| index_error!("pop from an empty deque"))
    }

    /// Take out the leftmost item, and return it.
    fn popleft(this: &Ref<Deque>) -> PyResult<Value> {
        this.change().pop_front().ok_or_else(|| index_error!("pop from an empty deque"))
    }

    /// Add each item of an iterable on the right.
    fn extend(vm: &mut Vm, this: &Ref<Deque>, iterable: &Value) -> Step {
        start_extend(vm, this, iterable, false)
    }

    /// Add each item of an iterable on the left, which reverses them.
    fn extendleft(vm: &mut Vm, this: &Ref<Deque>, iterable: &Value) -> Step {
        start_extend(vm, this, iterable, true)
    }

    /// Put an item before the one at this index.
    fn insert(vm: &mut Vm, this: &Ref<Deque>, index: i64, value: Value) -> PyResult<()> {
        let len = this.size();
        if this.max_len.get() == Some(len as u64) {
            return Err(index_error!("deque already at its maximum size"));
        }
        let position = from_end(index, len).min(len);
        vm.charge_items(position.min(len - position))?;
        this.make_room().map(|()| this.change().insert(position, value))
    }

    /// Take out the first item that equals the value.
    fn remove(vm: &mut Vm, this: &Ref<Deque>, value: &Value) -> PyResult<()> {
        let found = this.unchanged(&exc::INDEX_ERROR, || sequence::find::<Deque>(vm, this, value, 0, this.size()))?;
        this.remove_at(vm, found.ok_or_else(|| value_error!("deque.remove(x): x not in deque"))?)
    }

    /// The position of the first item that equals the value.
    fn index(
        vm: &mut Vm,
        this: &Ref<Deque>,
        value: &Value,
        start: Given<&Value>,
        stop: Given<&Value>,
    ) -> PyResult<usize> {
        let found = this.unchanged(&exc::RUNTIME_ERROR, || sequence::index::<Deque>(vm, this, value, [start, stop]))?;
        found.ok_or_else(|| value_error!("deque.index(x): x not in deque"))
    }

    /// How many items equal the value.
    fn count(vm: &mut Vm, this: &Ref<Deque>, value: &Value) -> PyResult<usize> {
        this.unchanged(&exc::RUNTIME_ERROR, || sequence::count(vm, &Watched::new(this), value))
    }

    fn __contains__(vm: &mut Vm, this: &Ref<Deque>, key: &Value) -> PyResult<bool> {
        let watched = Watched::new(this);
        match sequence::find(vm, &watched, key, 0, usize::MAX)? {
            None if !watched.is_intact() => Err(mutated(&exc::RUNTIME_ERROR)),
            found => Ok(found.is_some()),
        }
    }

    /// Move `n` items from the right end to the left, or the other way if `n` is negative.
    fn rotate(vm: &mut Vm, this: &Ref<Deque>, #[default(1)] n: i64) -> PyResult<()> {
        let len = this.size();
        if len > 1 {
            let steps = n.rem_euclid(len as i64) as usize;
            vm.charge_items(steps.min(len - steps))?;
            this.change().rotate_right(steps);
        }
        Ok(())
    }

    /// Reverse the deque in place.
    fn reverse(vm: &mut Vm, this: &Ref<Deque>) -> PyResult<()> {
        vm.charge_items(this.size()).map(|()| this.change().make_contiguous().reverse())
    }

    /// Take out every item.
    fn clear(this: &Ref<Deque>) {
        this.clear();
    }

    /// A new deque of the same items.
    #[alias("__copy__")]
    fn copy(vm: &mut Vm, this: &Ref<Deque>) -> PyResult<Ref<Deque>> {
        if this.as_value().has_class(&DEQUE) {
            reserve(this.size() * size_of::<Value>())?;
            vm.charge_items(this.size())?;
            let copy = Deque { items: this.items.clone(), max_len: this.max_len.clone(), ..Deque::default() };
            copy.account();
            return Ok(Ref::new(copy));
        }
        let (class, args) = (this.as_value().class(), [this.to_value(), this.max_len.get().into()]);
        let copy = vm.call(class.as_value(), &args[..1 + usize::from(this.max_len.get().is_some())])?;
        copy.into_ref()
            .map_err(|other| type_error!("{}() must return a deque, not {}", class.message_name(), other.type_name()))
    }

    fn __len__(this: &Ref<Deque>) -> usize {
        this.size()
    }

    fn __getitem__(vm: &mut Vm, this: &Ref<Deque>, key: &Value) -> PyResult<Option<Value>> {
        Ok(this.item(this.position(vm, key)?))
    }

    fn __setitem__(vm: &mut Vm, this: &Ref<Deque>, key: &Value, value: Value) -> PyResult<()> {
        this.position(vm, key).map(|position| this.items.borrow_mut()[position] = value)
    }

    fn __delitem__(vm: &mut Vm, this: &Ref<Deque>, key: &Value) -> PyResult<()> {
        let position = this.position(vm, key)?;
        this.remove_at(vm, position)
    }

    fn __iter__(this: &Ref<Deque>) -> PyResult<Ref<DequeIter>> {
        DequeIter::new(this, &FORWARD, 0)
    }

    fn __reversed__(this: &Ref<Deque>) -> PyResult<Ref<DequeIter>> {
        DequeIter::new(this, &BACKWARD, 0)
    }

    fn __add__(vm: &mut Vm, this: &Ref<Deque>, value: &Value) -> Step {
        if value.downcast::<Deque>().is_none() {
            return declined();
        }
        let copy = Self::copy(vm, this)?;
        Self::__iadd__(vm, &copy, value)
    }

    fn __iadd__(vm: &mut Vm, this: &Ref<Deque>, value: &Value) -> Step {
        let step = start_extend(vm, this, value, false);
        vm.then_give(step, this)
    }

    #[alias("__rmul__")]
    fn __mul__(vm: &mut Vm, this: &Ref<Deque>, value: &Value) -> Step {
        let copy = Self::copy(vm, this)?;
        Self::__imul__(vm, &copy, value)
    }

    fn __imul__(vm: &mut Vm, this: &Ref<Deque>, value: &Value) -> Step {
        let times = sequence::repetitions(vm, value)?;
        this.repeat(vm, times).map(|()| Flow::ready(this))
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Deque>) -> PyResult<Ref<Str>> {
        let closing = this.max_len.get().map_or("])".into(), |max| format!("], maxlen={max})"));
        vm.show(this.as_value(), [&format!("{}([", this.as_value().class().name()), &closing, "[...]"], |vm, shown| {
            let items = vm.collect(this.as_value())?;
            shown.items(vm, &items[..])
        })
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<Deque>) -> PyResult<Ref<Tuple>> {
        let (object, args) =
            (this.as_value(), this.max_len.get().map_or_else(Tuple::empty, |max| tuple![tuple![], max]));
        Ok(tuple![object.class(), args, state_of(vm, object)?, vm.iter(object)?])
    }
}

#[derive(State)]
struct DequeIter {
    deque: Ref<Deque>,
    version: u32,
    given: Cell<usize>,
    remaining: Cell<usize>,
}

class!(FORWARD: DequeIter = ClassDef::new("collections._deque_iterator").bulk(DequeIter::bulk));
class!(BACKWARD(OBJECT): DequeIter = ClassDef::new("collections._deque_reverse_iterator").bulk(DequeIter::bulk));

impl DequeIter {
    fn new(deque: &Ref<Deque>, class: &Ref<Type>, skipped: usize) -> PyResult<Ref<Self>> {
        let (given, remaining) =
            (Cell::new(skipped.min(deque.size())), Cell::new(deque.size().saturating_sub(skipped)));
        Ref::with_class(class, Self { deque: deque.clone(), version: deque.version.get(), given, remaining })
    }

    fn bulk(_: &mut Vm, iterator: &Value, out: &mut HeapVec<Value>, limit: usize) -> PyResult<()> {
        let Some(this) = iterator.downcast::<Self>().filter(|it| it.version == it.deque.version.get()) else {
            return Ok(());
        };
        let (items, given, remaining) = (this.deque.items.borrow(), this.given.get(), this.remaining.get());
        if given.checked_add(remaining) != Some(items.len()) {
            return Ok(());
        }
        let count = remaining.min(limit);
        if iterator.has_class(&BACKWARD) {
            out.add_each(items.range(remaining - count..remaining).rev().cloned())?;
        } else {
            out.add_each(items.range(given..given + count).cloned())?;
        }
        this.given.set(given + count);
        this.remaining.set(remaining - count);
        Ok(())
    }

    fn advance(&self, backwards: bool) -> PyResult<Option<Value>> {
        if self.version != self.deque.version.get() && !(backwards && self.remaining.get() == 0) {
            self.remaining.set(0);
            return Err(mutated(&exc::RUNTIME_ERROR));
        }
        let Some(remaining) = self.remaining.get().checked_sub(1) else { return Ok(None) };
        self.remaining.set(remaining);
        let given = self.given.replace(self.given.get().wrapping_add(1));
        Ok(self.deque.item(if backwards { remaining } else { given }))
    }
}

macro_rules! iterator_members {
    ($($class:ident $block:ident $backwards:literal),*) => {$(
        #[members($class)]
        impl $block {
            fn __new__(cls: &Ref<Type>, deque: &Ref<Deque>, #[default(0)] index: i64) -> PyResult<Ref<DequeIter>> {
                DequeIter::new(deque, cls, from_end(index, 0))
            }

            fn __iter__(this: Value) -> Value {
                this
            }

            fn __next__(this: &Ref<DequeIter>) -> PyResult<Option<Value>> {
                this.advance($backwards)
            }

            fn __length_hint__(this: &Ref<DequeIter>) -> usize {
                this.remaining.get()
            }

            fn __reduce__(this: &Ref<DequeIter>) -> Ref<Tuple> {
                tuple![&$class, (&this.deque, this.given.get())]
            }
        }
    )*};
}

iterator_members!(FORWARD ForwardMethods false, BACKWARD BackwardMethods true);

//! The methods and operators of `list`.

use super::{LIST, ListIter, iterator};
use crate::builtins::sequence::{self, Subscript, declined, from_end};
use crate::builtins::slice::{Bounds, Span};
use crate::builtins::sort;
use crate::ops::position;
use crate::prelude::*;

#[inline(always)]
fn is_sparse(len: usize, capacity: usize) -> bool {
    capacity > 64 && len < capacity / 4
}

impl List {
    /// `self[a:b:c]`
    pub fn slice(&self, vm: &mut Vm, bounds: Bounds) -> PyResult<Ref<Self>> {
        let span = bounds.adjust(self.len());
        vm.charge_items(span.len)?;
        let items = self.items();
        if let Some(range) = span.contiguous() {
            return Self::from_slice(&items[range]);
        }
        reserve(span.len * size_of::<Value>())?;
        let (items, mut picked) = (&items[..], HeapVec::with_capacity(span.len));
        picked.extend(span.positions().map(|position| items[position].clone()));
        Ok(Self::from_vec(picked))
    }

    fn replace_span(&self, vm: &mut Vm, span: Span, new: HeapVec<Value>) -> PyResult<()> {
        let moved = if new.len() == span.len { 0 } else { self.len().saturating_sub(span.start as usize) };
        vm.charge_items(new.len() + span.len + moved)?;
        let mut items = self.items_mut();
        if new.len() == span.len {
            span.positions().zip(new).for_each(|(position, item)| items[position] = item);
        } else if let Some(range) = span.contiguous() {
            items.grow(new.len().saturating_sub(span.len))?;
            items.splice(range, new);
        } else {
            let (given, room) = (new.len(), span.len);
            return Err(value_error!("attempt to assign sequence of size {given} to extended slice of size {room}"));
        }
        drop(items);
        self.trim();
        Ok(())
    }

    /// Gives back the memory of a list that has shrunk to a fraction of its size.
    #[inline]
    fn trim(&self) {
        let mut items = self.items_mut();
        let len = items.len();
        if is_sparse(len, items.capacity()) {
            items.shrink_to(2 * len);
        }
    }

    /// The last item, unless there is none or the list would then be trimmed.
    #[inline(always)]
    pub(crate) fn quick_pop(&self) -> Option<Value> {
        let mut items = self.items.try_borrow_mut().ok()?;
        if is_sparse(items.len().checked_sub(1)?, items.capacity()) { None } else { items.pop() }
    }

    fn remove_at(&self, vm: &mut Vm, position: usize) -> PyResult<Option<Value>> {
        let Some(moved) = self.len().checked_sub(position).filter(|&moved| moved > 0) else { return Ok(None) };
        vm.charge_bytes(moved * size_of::<Value>())?;
        let item = self.items_mut().remove(position);
        self.trim();
        Ok(Some(item))
    }

    /// `self.insert(index, item)`
    pub fn insert(&self, vm: &mut Vm, index: i64, item: Value) -> PyResult<()> {
        let position = from_end(index, self.len()).min(self.len());
        vm.charge_bytes((self.len() - position) * size_of::<Value>())?;
        let mut items = self.items_mut();
        items.grow(1)?;
        items.insert(position, item);
        Ok(())
    }
}

#[derive(State)]
struct AssignSlice {
    list: Ref<List>,
    bounds: [i64; 3],
}

resumable!(AssignSlice, "list.assign_slice");

impl Sequel for AssignSlice {
    fn resume(self, vm: &mut Vm, items: Step) -> Step {
        let new = items?.value().exact::<List>().map(|list| list.items.take()).unwrap_or_default();
        let [start, stop, step] = self.bounds;
        self.list.replace_span(vm, Bounds { start, stop, step }.adjust(self.list.len()), new).map(Flow::ready)
    }
}

fn out_of_range() -> PyErr {
    index_error!("list assignment index out of range")
}

fn compare(vm: &mut Vm, op: CompareOp, this: &Ref<List>, other: &Value) -> Step {
    other.downcast::<List>().map_or_else(declined, |other| sequence::compare_sized::<List>(vm, op, this, other))
}

crate::rich_comparisons!(LIST, ListComparisons, &Ref<List>, compare);
crate::class_getitem!(LIST, ListAlias);

impl List {
    /// `this[key] = value`
    pub(crate) fn start_assign(vm: &mut Vm, this: &Ref<Self>, key: &Value, value: Value) -> Step {
        match Subscript::of(vm, key, "list")? {
            Subscript::Index(index) => {
                let position = position(index, this.len());
                *this.items_mut().get_mut(position).ok_or_else(out_of_range)? = value;
                Ok(Flow::ready(()))
            }
            Subscript::Slice(bounds)
                if let Some(other) = value.exact::<Self>().filter(|other| !other.is(this))
                    && let Some(range) =
                        bounds.adjust(this.len()).contiguous().filter(|range| range.len() == other.len()) =>
            {
                vm.charge_items(2 * range.len())?;
                this.items_mut()[range].clone_from_slice(&other.items());
                Ok(Flow::ready(()))
            }
            Subscript::Slice(bounds) if !Items::must_collect(&value) && !value.is_none() => {
                this.replace_span(vm, bounds.adjust(this.len()), Items::of_sequence(&value)?.0).map(Flow::ready)
            }
            Subscript::Slice(_) if !vm.is_iterable(&value) => {
                Err(type_error!("must assign iterable to extended slice"))
            }
            Subscript::Slice(Bounds { start, stop, step }) => {
                let items = vm.start_collect(&value);
                vm.then(items, AssignSlice { list: this.clone(), bounds: [start, stop, step] })
            }
        }
    }

    /// `left + right`
    pub(crate) fn concat(vm: &mut Vm, left: &Value, right: &Value) -> Step {
        let (Some(left), Some(right)) = (left.downcast::<Self>(), right.downcast::<Self>()) else { return declined() };
        reserve((left.len() + right.len()) * size_of::<Value>())?;
        vm.charge_items(left.len() + right.len())?;
        let mut items = HeapVec::with_capacity(left.len() + right.len());
        items.extend_from_slice(&left.items());
        items.extend_from_slice(&right.items());
        Ok(Flow::ready(items))
    }
}

#[members(LIST)]
impl ListMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<List>> {
        Ref::with_class(cls, List::default())
    }

    fn __init__(vm: &mut Vm, this: &Ref<List>, iterable: Given<&Value>, #[kwargs] kwargs: Keywords<'_>) -> Step {
        sequence::refuse_keywords(&this.as_value().class(), &LIST, s!("__new__"), kwargs)?;
        Self::clear(this);
        iterable.0.map_or(Ok(Flow::ready(())), |iterable| Self::extend(vm, this, iterable))
    }

    #[constant]
    fn __hash__() {}

    fn __len__(this: &Ref<List>) -> usize {
        this.len()
    }

    fn __iter__(this: &Ref<List>) -> Ref<ListIter> {
        ListIter::new(this.clone())
    }

    fn __reversed__(this: &Ref<List>) -> Value {
        iterator::reversed(this)
    }

    fn __repr__(vm: &mut Vm, this: &Ref<List>) -> PyResult<Ref<Str>> {
        vm.show(this.as_value(), ["[", "]", "[...]"], |vm, shown| shown.items::<List>(vm, this))
    }

    fn __sizeof__(this: &Ref<List>) -> usize {
        40 + this.items().capacity() * size_of::<Value>()
    }

    fn __contains__(vm: &mut Vm, this: &Ref<List>, key: &Value) -> PyResult<bool> {
        Ok(sequence::find::<List>(vm, this, key, 0, usize::MAX)?.is_some())
    }

    fn __getitem__(vm: &mut Vm, this: &Ref<List>, key: &Value) -> PyResult<Value> {
        match Subscript::of(vm, key, "list")? {
            Subscript::Index(index) => {
                this.get(position(index, this.len())).ok_or_else(|| index_error!("list index out of range"))
            }
            Subscript::Slice(bounds) => this.slice(vm, bounds).map(Value::from),
        }
    }

    fn __setitem__(vm: &mut Vm, this: &Ref<List>, key: &Value, value: Value) -> Step {
        List::start_assign(vm, this, key, value)
    }

    fn __delitem__(vm: &mut Vm, this: &Ref<List>, key: &Value) -> PyResult<()> {
        match Subscript::of(vm, key, "list")? {
            Subscript::Index(index) => {
                this.remove_at(vm, position(index, this.len()))?.map(drop).ok_or_else(out_of_range)
            }
            Subscript::Slice(bounds) => {
                let span = bounds.adjust(this.len());
                vm.charge_items(this.len() - span.contiguous().map_or(0, |range| range.start))?;
                span.delete(&mut this.items_mut());
                this.trim();
                Ok(())
            }
        }
    }

    fn __add__(vm: &mut Vm, this: &Ref<List>, value: &Value) -> Step {
        List::concat(vm, this.as_value(), value)
    }

    fn __iadd__(vm: &mut Vm, this: &Ref<List>, value: &Value) -> Step {
        vm.start_extend(this, value)
    }

    #[alias("__rmul__")]
    fn __mul__(vm: &mut Vm, this: &Ref<List>, value: &Value) -> Step {
        let times = sequence::repetitions(vm, value)?;
        sequence::repeat(vm, &this.items(), times).map(Flow::ready)
    }

    fn __imul__(vm: &mut Vm, this: &Ref<List>, value: &Value) -> Step {
        let times = sequence::repetitions(vm, value)?;
        let repeated = sequence::repeat(vm, &this.items(), times)?;
        this.items.replace(repeated);
        Ok(Flow::ready(this))
    }

    /// Add an item at the end.
    #[shortcut(Append)]
    fn append(this: &Ref<List>, object: Value) -> PyResult<()> {
        this.push(object)
    }

    /// Add the items of an iterable at the end.
    fn extend(vm: &mut Vm, this: &Ref<List>, iterable: &Value) -> Step {
        let step = vm.start_extend(this, iterable);
        vm.then_give(step, ())
    }

    /// Put an item before the one at this index.
    fn insert(vm: &mut Vm, this: &Ref<List>, index: i64, object: Value) -> PyResult<()> {
        this.insert(vm, index, object)
    }

    /// Take out the item at this index, by default the last, and return it.
    #[shortcut(Pop)]
    fn pop(vm: &mut Vm, this: &Ref<List>, #[default(-1)] index: i64) -> PyResult<Value> {
        let item = if index == -1 { this.items_mut().pop() } else { this.remove_at(vm, position(index, this.len()))? };
        this.trim();
        item.ok_or_else(|| {
            index_error!("pop {}", if this.is_empty() { "from empty list" } else { "index out of range" })
        })
    }

    /// Take out the first item that equals the value.
    fn remove(vm: &mut Vm, this: &Ref<List>, value: &Value) -> PyResult<()> {
        let found = sequence::find::<List>(vm, this, value, 0, usize::MAX)?;
        this.remove_at(vm, found.ok_or_else(|| value_error!("list.remove(x): x not in list"))?).map(drop)
    }

    /// Take out every item.
    fn clear(this: &Ref<List>) {
        this.items.take();
    }

    /// A new list of the same items.
    fn copy(vm: &mut Vm, this: &Ref<List>) -> PyResult<Ref<List>> {
        vm.charge_items(this.len())?;
        List::from_slice(&this.items())
    }

    /// The position of the first item that equals the value.
    fn index(
        vm: &mut Vm,
        this: &Ref<List>,
        value: &Value,
        start: Given<&Value>,
        stop: Given<&Value>,
    ) -> PyResult<usize> {
        sequence::index::<List>(vm, this, value, [start, stop])?
            .ok_or_else(|| value_error!("list.index(x): x not in list"))
    }

    /// How many items equal the value.
    fn count(vm: &mut Vm, this: &Ref<List>, value: &Value) -> PyResult<usize> {
        sequence::count::<List>(vm, this, value)
    }

    /// Reverse the list in place.
    fn reverse(vm: &mut Vm, this: &Ref<List>) -> PyResult<()> {
        vm.charge_items(this.len())?;
        this.items_mut().reverse();
        Ok(())
    }

    /// Sort the list in place. Equal items keep their order.
    fn sort(
        vm: &mut Vm,
        this: &Ref<List>,
        #[keyword] key: Option<Value>,
        #[keyword]
        #[default(false)]
        reverse: bool,
    ) -> Step {
        let step = sort::start_sort(vm, this, key, reverse);
        vm.then_give(step, ())
    }
}

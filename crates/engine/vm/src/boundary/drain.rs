//! Takes the items of the iterators in a value that is about to cross.
//!
//! An iterator can run any code, host calls too, and packing cannot pause. So packing only lists the iterators that it
//! meets. They are drained here, and then the value is packed again.

use super::pack::Purpose;
use crate::prelude::*;

/// How many parts of each item are searched for iterators as it is taken. The next packing finds any others.
const PARTS_SEARCHED: usize = 64;

/// A value, with the items of those of its iterators that have been drained.
#[derive(State)]
pub(super) struct Drained {
    pub value: Value,
    /// `(iterator, list of its items)` by the iterator's `id()`.
    items: Ref<Dict>,
}

class!(DRAINED: Drained = ClassDef::new("@drained").hidden());

impl Drained {
    pub fn new(value: Value) -> Ref<Self> {
        Ref::new(Self { value, items: Dict::empty() })
    }

    pub fn items_of(&self, vm: &mut Vm, iterator: &Value) -> PyResult<Option<Ref<List>>> {
        let entry = self.items.get(vm, &Value::int(iterator.id() as i64))?;
        Ok(entry.and_then(|entry| entry.exact::<Tuple>()?.get(1)?.exact().cloned()))
    }
}

/// Whether the value is an iterator whose items are all that there is to it, unlike a stream or an awaitable.
pub(super) fn is_lazy(vm: &Vm, value: &Value) -> bool {
    let class = value.class();
    let is_a_go_between = |def: &ClassDef| def.name.starts_with("weakref.") || def.name == "coroutine_wrapper";
    vm.is_iterator(value)
        && class.lookup(s!("readline")).is_none()
        && class.lookup(s!("__await__")).is_none()
        && !class.def().is_some_and(is_a_go_between)
}

#[derive(State)]
struct Drain {
    drained: Ref<Drained>,
    /// The iterators that have not ended, each with its items so far. The last one is next.
    unfinished: HeapVec<(Value, Ref<List>)>,
    /// Iterators that the program still holds are left as they are.
    spares_held: bool,
}

resumable!(Drain, "host.drain");

/// Drains `iterators` in order, and gives `drained` with their items added.
pub(super) fn start_drain(vm: &mut Vm, drained: Ref<Drained>, iterators: Vec<Value>, purpose: Purpose) -> Step {
    let mut drain = Drain { drained, unfinished: HeapVec::new(), spares_held: purpose == Purpose::Result };
    drain.begin(vm, iterators)?;
    vm.run(drain)
}

impl Drain {
    fn begin(&mut self, vm: &mut Vm, iterators: Vec<Value>) -> PyResult<()> {
        for iterator in iterators.into_iter().rev() {
            if self.drained.items_of(vm, &iterator)?.is_none() {
                let (id, items) = (Value::int(iterator.id() as i64), List::empty());
                self.drained.items.set(vm, &id, tuple![&iterator, &items].into())?;
                self.unfinished.add((iterator, items))?;
            }
        }
        Ok(())
    }

    /// Finds the iterators near the top of an item. They must be drained before the next item is taken, since that may
    /// end them, as it does the groups of `itertools.groupby`.
    fn search(&self, vm: &Vm, part: &Value, allowance: &mut usize, found: &mut Vec<Value>) -> Option<()> {
        *allowance = allowance.checked_sub(1)?;
        let is_spared = |header: &crate::object::Header| self.spares_held && header.count.get() > 1;
        if part.counted_header().is_none_or(is_spared) || part.downcast::<Str>().is_some() {
            return Some(());
        }
        if let Some(tuple) = part.downcast::<Tuple>() {
            tuple.iter().try_for_each(|item| self.search(vm, item, allowance, found))
        } else if let Some(list) = part.downcast::<List>() {
            list.items().iter().try_for_each(|item| self.search(vm, item, allowance, found))
        } else if let Some(dict) = part.downcast::<Dict>() {
            dict.table().iter().try_for_each(|(_, value)| self.search(vm, value, allowance, found))
        } else {
            found.extend(is_lazy(vm, part).then(|| part.clone()));
            Some(())
        }
    }
}

impl Routine for Drain {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        while let Some((iterator, items)) = self.unfinished.last() {
            let Some(item) = cx.next(vm, iterator)? else {
                self.unfinished.pop();
                continue;
            };
            let mut found = Vec::new();
            self.search(vm, &item, &mut { PARTS_SEARCHED }, &mut found);
            items.push(item)?;
            self.begin(vm, found)?;
        }
        Ok(self.drained.to_value())
    }
}

//! The iterators that put neighbouring items together.

use std::cell::Cell;

use montane_vm::prelude::sequence::quick_next;
use montane_vm::prelude::*;

use super::no_keywords;

#[derive(State)]
struct Batched {
    /// `None` once it has ended.
    iterator: Slot<Option<Value>>,
    size: u64,
    strict: bool,
}

iterator_class!(BATCHED: Batched = "batched", BatchedItself);

#[derive(State)]
struct Batch {
    source: Ref<Batched>,
    iterator: Value,
    items: HeapVec<Value>,
}

resumable!(Batch, "itertools.batched.next");

impl Routine for Batch {
    type Output = Option<Value>;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Option<Value>> {
        let Self { source, iterator, items } = self;
        let size = usize::try_from(source.size).unwrap_or(usize::MAX);
        while items.len() < size {
            if cx.take_ready(vm, iterator, items, size - items.len())? > 0 {
                continue;
            }
            match cx.attempt_next(vm, iterator)?.inspect_err(|_| source.iterator.set(None))?.item() {
                Some(item) => items.add(item)?,
                None if items.is_empty() || source.strict => {
                    source.iterator.set(None);
                    return if items.is_empty() {
                        Ok(None)
                    } else {
                        Err(value_error!("batched(): incomplete batch").into())
                    };
                }
                None => break,
            }
        }
        Ok(Some(Tuple::from_items(std::mem::take(items))?.into()))
    }
}

#[members(BATCHED)]
impl BatchedMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named] iterable: &Value,
        #[named] n: i64,
        #[keyword]
        #[default(false)]
        strict: bool,
    ) -> PyResult<Ref<Batched>> {
        if n < 1 {
            return Err(value_error!("n must be at least one"));
        }
        Ref::with_class(cls, Batched { iterator: Slot::new(Some(vm.iter(iterable)?)), size: n as u64, strict })
    }

    fn __next__(vm: &mut Vm, this: &Ref<Batched>) -> Step {
        let Some(iterator) = this.iterator.get() else { return Ok(Flow::exhausted()) };
        vm.run(Batch { source: this.clone(), iterator, items: HeapVec::new() })
    }
}

#[derive(State)]
struct Pairwise {
    /// `None` once it has ended.
    iterator: Slot<Option<Value>>,
    previous: Slot<Option<Value>>,
}

iterator_class!(PAIRWISE: Pairwise = "pairwise", PairwiseItself);

#[derive(State)]
struct Pair(Ref<Pairwise>, Option<Value>);

resumable!(Pair, "itertools.pairwise.next");

impl Routine for Pair {
    type Output = Option<Value>;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Option<Value>> {
        let Self(source, first) = self;
        while let Some(iterator) = source.iterator.get() {
            let item = cx.attempt_next(vm, &iterator)?.map(Flow::item);
            source.previous.set(item.clone().unwrap_or_default());
            match (first.take(), item) {
                (Some(first), Ok(Some(second))) => return Ok(Some((first, second).into())),
                (None, Ok(Some(item))) => *first = Some(item),
                (_, ended) => {
                    source.iterator.set(None);
                    ended?;
                }
            }
        }
        Ok(None)
    }
}

#[members(PAIRWISE)]
impl PairwiseMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        iterable: &Value,
        #[kwargs] kwargs: Keywords<'_>,
    ) -> PyResult<Ref<Pairwise>> {
        no_keywords(cls, &PAIRWISE, kwargs)?;
        Ref::with_class(cls, Pairwise { iterator: Slot::new(Some(vm.iter(iterable)?)), previous: Slot::default() })
    }

    fn __next__(vm: &mut Vm, this: &Ref<Pairwise>) -> Step {
        if let Some(first) = this.previous.get()
            && let Some(second) = this.iterator.get().as_ref().and_then(quick_next)
        {
            this.previous.set(Some(second.clone()));
            return Ok(Flow::ready((first, second)));
        }
        vm.run(Pair(this.clone(), this.previous.get()))
    }
}

#[derive(State)]
struct GroupBy {
    iterator: Value,
    key_function: Option<Value>,
    /// The key of the latest group.
    group_key: Slot<Option<Value>>,
    /// How many groups have been asked for. Only the latest one gives items.
    groups: Cell<u64>,
    /// An item that has been read and not given, and its key.
    item: Slot<Option<Value>>,
    key: Slot,
}

iterator_class!(GROUP_BY: GroupBy = "groupby", GroupByItself);

#[derive(State)]
struct Group {
    source: Ref<GroupBy>,
    key: Value,
    number: u64,
}

class!(GROUP: Group = ClassDef::new("itertools._grouper"));
iterator!(GROUP, GroupItself);

/// Finds the next item of a group, or without one the start of the next group.
#[derive(State)]
struct Advance {
    source: Ref<GroupBy>,
    group: Option<Ref<Group>>,
    /// The item whose key is being computed.
    unkeyed: Option<Value>,
}

resumable!(Advance, "itertools.groupby.next");

impl Routine for Advance {
    type Output = Option<Value>;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Option<Value>> {
        let source = &self.source;
        loop {
            if source.item.get().is_none() {
                let keyed = cx.next_with(vm, &source.iterator, source.key_function.as_ref(), &mut self.unkeyed)?;
                let Some((item, key)) = keyed else { return Ok(None) };
                source.key.set(key);
                source.item.set(Some(item));
            }
            let key = source.key.get();
            if let Some(group) = &self.group {
                return Ok(if vm.eq(&group.key, &key)? { source.item.take() } else { None });
            }
            if !source.group_key.get().map_or(Ok(false), |previous| vm.eq(&previous, &key))? {
                source.group_key.set(Some(key.clone()));
                let group = Ref::new(Group { source: source.clone(), key: key.clone(), number: source.groups.get() });
                return Ok(Some((key, group).into()));
            }
            source.item.set(None);
        }
    }
}

#[members(GROUP_BY)]
impl GroupByMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named] iterable: &Value,
        #[named] key: Option<Value>,
    ) -> PyResult<Ref<GroupBy>> {
        let (iterator, key_function, (group_key, groups, item, key)) = (vm.iter(iterable)?, key, Default::default());
        Ref::with_class(cls, GroupBy { iterator, key_function, group_key, groups, item, key })
    }

    fn __next__(vm: &mut Vm, this: &Ref<GroupBy>) -> Step {
        this.groups.update(|groups| groups.wrapping_add(1));
        vm.run(Advance { source: this.clone(), group: None, unkeyed: None })
    }
}

#[members(GROUP)]
impl GroupMethods {
    fn __next__(vm: &mut Vm, this: &Ref<Group>) -> Step {
        if this.number != this.source.groups.get() {
            return Ok(Flow::exhausted());
        }
        vm.run(Advance { source: this.source.clone(), group: Some(this.clone()), unkeyed: None })
    }
}

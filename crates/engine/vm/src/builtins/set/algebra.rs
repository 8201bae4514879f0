//! Combining sets. Each operation visits keys in the order that CPython does, which decides the order of its result.

use super::table::BLOCK;
use super::{FROZEN_SET, SET, Set, SetTable};
use crate::builtins::bytes::Bytes;
use crate::prelude::*;

/// What to do with a set and another iterable.
#[derive(Clone, Copy, State)]
pub(super) enum Operation {
    Update,
    DifferenceUpdate,
    Intersection,
}

/// What to do with each item of an iterable.
#[derive(State)]
enum Action {
    Add,
    Discard,
    /// Add it to this other set, if the set has it.
    Select(Ref<Set>),
    /// Give false unless the set has it, or lacks it.
    Require {
        present: bool,
    },
}

#[derive(State)]
struct Scan {
    set: Ref<Set>,
    iterator: Value,
    action: Action,
}

resumable!(Scan, "set.scan");

impl Routine for Scan {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        let Self { set, iterator, action } = &*self;
        Ok(match action {
            Action::Add => {
                while let Some(item) = cx.next_refused(
                    vm,
                    iterator,
                    #[inline(always)]
                    |item| set.quick_add(item),
                )? {
                    set.add(vm, &item)?;
                }
                set.into()
            }
            Action::Discard => {
                cx.each(vm, iterator, |vm, item| set.discard(vm, &item).map(drop))?;
                set.table_mut().tidy().map(|()| set.into())?
            }
            Action::Select(selected) => {
                cx.find_map(vm, iterator, |vm, item| {
                    let hash = vm.hash(&item)?;
                    if !set.contains_hashed(vm, &item, hash)? {
                        return Ok(None);
                    }
                    selected.add_hashed(vm, &item, hash).map(|()| (selected.len() >= set.len()).then_some(()))
                })?;
                selected.into()
            }
            Action::Require { present } => {
                let breach = |vm: &mut Vm, item: Value| Ok((set.contains(vm, &item)? != *present).then_some(()));
                cx.find_map(vm, iterator, breach)?.is_none().into()
            }
        })
    }
}

fn scan(vm: &mut Vm, set: &Ref<Set>, iterable: &Value, action: Action) -> Step {
    let iterator = vm.iter(iterable)?;
    vm.run(Scan { set: set.clone(), iterator, action })
}

/// Applies an operation to a set and each of several iterables in turn.
#[derive(State)]
struct Fold {
    operation: Operation,
    set: Ref<Set>,
    others: Ref<Tuple>,
    done: usize,
}

resumable!(Fold, "set.fold");

impl Routine for Fold {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        while let Some(other) = self.others.get(self.done) {
            let result = cx.wait(vm, |vm| self.operation.start(vm, &self.set, other))?;
            (self.set, self.done) = (as_set(result), self.done + 1);
        }
        Ok(self.set.to_value())
    }
}

/// The outcome of an operation that gives a set.
pub(super) fn as_set(result: Value) -> Ref<Set> {
    result.into_ref().unwrap_or_else(|_| Set::empty())
}

impl Operation {
    /// Gives the resulting set, which for an update is `set` itself.
    pub fn start(self, vm: &mut Vm, set: &Ref<Set>, other: &Value) -> Step {
        match (self, other.downcast::<Set>()) {
            (Self::Update, _) => Set::start_update(vm, set, other),
            (Self::DifferenceUpdate, Some(other)) => subtract(vm, set, other).map(|()| Flow::ready(set)),
            (Self::DifferenceUpdate, None) => scan(vm, set, other, Action::Discard),
            (Self::Intersection, Some(other)) => intersection(vm, set, other).map(Flow::ready),
            (Self::Intersection, None) => scan(vm, set, other, Action::Select(empty_like(set)?)),
        }
    }

    pub fn start_all(self, vm: &mut Vm, set: &Ref<Set>, others: &[Value]) -> Step {
        match others {
            [other] => self.start(vm, set, other),
            _ => vm.run(Fold { operation: self, set: set.clone(), others: Tuple::from_slice(others)?, done: 0 }),
        }
    }
}

impl Set {
    /// Whether `test` holds for every key and its hash. It may change the set.
    #[inline]
    fn all(&self, vm: &mut Vm, mut test: impl FnMut(&mut Vm, &Value, i64) -> PyResult<bool>) -> PyResult<bool> {
        let mut start = 0;
        while start < self.table().end() {
            vm.charge((self.table().end() - start).min(BLOCK) / 2)?;
            let (keys, version, mut passed) = (self.table().keys_from(start), self.table().version(), BLOCK);
            for at in keys {
                let Some((key, hash)) = self.table().entry_at(start + at) else { continue };
                if !test(vm, &key, hash)? {
                    return Ok(false);
                }
                if self.table().version() != version {
                    passed = at + 1;
                    break;
                }
            }
            start += passed;
        }
        Ok(true)
    }

    #[inline]
    pub(crate) fn each(
        &self,
        vm: &mut Vm,
        mut visit: impl FnMut(&mut Vm, &Value, i64) -> PyResult<()>,
    ) -> PyResult<()> {
        self.all(vm, |vm, key, hash| visit(vm, key, hash).map(|()| true)).map(drop)
    }

    /// Adds the keys of another set.
    pub fn merge(&self, vm: &mut Vm, other: &Self) -> PyResult<()> {
        if std::ptr::eq(self, other) || other.is_empty() {
            return Ok(());
        }
        vm.charge_items(other.table().end())?;
        if self.table_mut().fill_from(&other.table())? {
            return Ok(());
        }
        other.each(vm, |vm, key, hash| self.add_hashed(vm, key, hash))
    }

    /// Adds the items of an iterable, and gives the set.
    pub fn start_update(vm: &mut Vm, this: &Ref<Self>, iterable: &Value) -> Step {
        if let Some(other) = iterable.downcast::<Self>() {
            this.merge(vm, other)?;
        } else if let Some(dict) = iterable.exact::<Dict>() {
            this.table_mut().expect(dict.len())?;
            dict.each(vm, |vm, entry| this.add_hashed(vm, &entry.key, entry.hash))?;
        } else if let Some(items) = iterable.exact::<Tuple>().filter(|items| items.len() <= BLOCK) {
            this.add_all(vm, items)?;
        } else if let Some(text) = iterable.exact::<Str>() {
            vm.charge_items(text.len())?;
            fresh(text.alphabet().chars(text.as_bytes()))
                .try_for_each(|point| vm.charge(1).and_then(|()| this.add(vm, &Str::from_char(point).into())))?;
        } else if let Some(bytes) = iterable.exact::<Bytes>() {
            vm.charge_items(bytes.len())?;
            fresh(bytes.iter().map(|&byte| byte.into())).try_for_each(|byte| this.add(vm, &byte.into()))?;
        } else if let Some(list) = iterable.exact::<List>().filter(|list| list.len() <= BLOCK) {
            let mut added = 0;
            while let Some(item) = list.get(added) {
                vm.charge(1)?;
                this.quick_add(item).map_or(Ok(()), |item| this.add(vm, &item))?;
                added += 1;
            }
        } else {
            return scan(vm, this, iterable, Action::Add);
        }
        Ok(Flow::ready(this))
    }

    pub(super) fn clear(&self) {
        self.table_mut().replace(SetTable::default());
    }

    pub(super) fn is_subset(&self, vm: &mut Vm, other: &Self) -> PyResult<bool> {
        Ok(self.len() <= other.len() && self.is_each_in(vm, other, true)?)
    }

    /// Whether `other` has each key, if they are to be `present`, or else lacks each.
    #[inline(always)]
    fn is_each_in(&self, vm: &mut Vm, other: &Self, present: bool) -> PyResult<bool> {
        let (mut seen, others) = (0, other.table());
        let (known, passed) = self.table().quick_all(|key, hash| {
            seen += 1;
            Some(others.quick_find(key, hash)?.is_ok() == present)
        });
        drop(others);
        match known {
            Some(holds) => vm.charge_items(passed + 4 * seen).map(|()| holds),
            None => self.all(vm, |vm, key, hash| Ok(other.contains_hashed(vm, key, hash)? == present)),
        }
    }

    /// Fills an empty set with the keys that `other` has, if they are to be `present`, or else with those that it lacks.
    fn select(&self, vm: &mut Vm, other: &Self, present: bool, selected: &Self) -> PyResult<()> {
        let (others, mut table) = (other.table(), selected.table_mut());
        let (is_done, _) = self.table().quick_all(|key, hash| {
            if others.quick_find(key, hash)?.is_ok() == present {
                let vacant = table.quick_find(key, hash)?.err()?;
                table.insert(vacant, key.clone(), hash).ok()?;
            }
            Some(true)
        });
        drop((others, table));
        if is_done.is_some() {
            return vm.charge(self.table().end() / 2);
        }
        selected.clear();
        self.each(vm, |vm, key, hash| match other.contains_hashed(vm, key, hash)? == present {
            true => selected.add_hashed(vm, key, hash),
            false => Ok(()),
        })
    }

    /// `self ^= other`
    pub(super) fn toggle_all(&self, vm: &mut Vm, other: &Self) -> PyResult<()> {
        if std::ptr::eq(self, other) {
            self.clear();
        }
        other.each(vm, |vm, key, hash| self.toggle(vm, key, hash))
    }

    pub(super) fn toggle(&self, vm: &mut Vm, key: &Value, hash: i64) -> PyResult<()> {
        if self.discard_hashed(vm, key, hash)? { Ok(()) } else { self.add_hashed(vm, key, hash) }
    }
}

/// Leaves out most repeats, and all of them if no point is above 255.
fn fresh(points: impl Iterator<Item = u32>) -> impl Iterator<Item = u32> {
    let mut seen = [u32::MAX; 256];
    points.filter(move |&point| std::mem::replace(&mut seen[point as usize % 256], point) != point)
}

/// An empty `set` or `frozenset`, whichever `model` derives from.
pub(super) fn empty_like(model: &Ref<Set>) -> PyResult<Ref<Set>> {
    if model.as_value().is_instance(&SET) { Ok(Set::empty()) } else { Ref::with_class(&FROZEN_SET, Set::default()) }
}

pub(super) fn copy(vm: &mut Vm, set: &Ref<Set>) -> PyResult<Ref<Set>> {
    let copy = empty_like(set)?;
    copy.merge(vm, set).map(|()| copy)
}

pub(super) fn intersection(vm: &mut Vm, set: &Ref<Set>, other: &Ref<Set>) -> PyResult<Ref<Set>> {
    if set.is(other) {
        return copy(vm, set);
    }
    let (common, (small, large)) =
        (empty_like(set)?, if other.len() > set.len() { (set, other) } else { (other, set) });
    small.select(vm, large, true, &common).map(|()| common)
}

fn subtract(vm: &mut Vm, set: &Ref<Set>, other: &Ref<Set>) -> PyResult<()> {
    if set.is(other) {
        set.clear();
    }
    let doomed = if other.len() >> 3 > set.len() { intersection(vm, set, other)? } else { other.clone() };
    doomed.each(vm, |vm, key, hash| set.discard_hashed(vm, key, hash).map(drop))?;
    set.table_mut().tidy()
}

/// `set - other`, when that is best done by keeping the keys that `other` lacks.
fn difference_by_keeping(vm: &mut Vm, set: &Ref<Set>, other: &Value) -> PyResult<Option<Ref<Set>>> {
    let (other_set, dict) = (other.downcast::<Set>(), other.exact::<Dict>());
    if other_set.map(|other| other.len()).or(dict.map(|dict| dict.len())).is_none_or(|len| set.len() >> 2 > len) {
        return Ok(None);
    }
    let kept = empty_like(set)?;
    if let Some(other) = other_set {
        set.select(vm, other, false, &kept)?;
    } else if let Some(dict) = dict {
        set.each(vm, |vm, key, hash| {
            dict.find(vm, key, hash)?.map_or_else(|| kept.add_hashed(vm, key, hash), |_| Ok(()))
        })?;
    }
    Ok(Some(kept))
}

pub(super) fn start_difference(vm: &mut Vm, set: &Ref<Set>, others: &[Value]) -> Step {
    let (result, others) = match others.first().map_or(Ok(None), |first| difference_by_keeping(vm, set, first))? {
        Some(kept) if others.len() == 1 => return Ok(Flow::ready(kept)),
        Some(kept) => (kept, &others[1..]),
        None => (copy(vm, set)?, others),
    };
    Operation::DifferenceUpdate.start_all(vm, &result, others)
}

pub(super) fn start_is_disjoint(vm: &mut Vm, set: &Ref<Set>, other: &Value) -> Step {
    let Some(other) = other.downcast::<Set>().filter(|_| other.class().heap().is_none()) else {
        return scan(vm, set, other, Action::Require { present: false });
    };
    let (small, large) = if other.len() > set.len() { (set, other) } else { (other, set) };
    small.is_each_in(vm, large, false).map(Flow::ready)
}

pub(super) fn start_is_superset(vm: &mut Vm, set: &Ref<Set>, other: &Value) -> Step {
    match other.downcast::<Set>() {
        Some(other) => other.is_subset(vm, set).map(Flow::ready),
        None => scan(vm, set, other, Action::Require { present: true }),
    }
}

/// What to do with a set and the set that an operation gives.
#[derive(State)]
pub(super) enum Finish {
    /// Move the result's keys into the set.
    Adopt(Ref<Set>),
    /// `set ^= result`, giving `None`.
    ToggleIn(Ref<Set>),
    /// `result ^= set`, giving the result.
    ToggleOut(Ref<Set>),
    /// Whether they have the same size.
    SameSize(Ref<Set>),
}

resumable!(Finish, "set.finish");

impl Sequel for Finish {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let result = as_set(outcome?.value());
        match self {
            Self::Adopt(set) => {
                let table = result.table.take();
                set.table_mut().replace(table);
                Ok(Flow::ready(()))
            }
            Self::ToggleIn(set) => set.toggle_all(vm, &result).map(Flow::ready),
            Self::ToggleOut(set) => result.toggle_all(vm, &set).map(|()| Flow::ready(result)),
            Self::SameSize(set) => Ok(Flow::ready(set.len() == result.len())),
        }
    }
}

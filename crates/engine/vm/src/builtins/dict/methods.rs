//! The methods and operators of `dict`.

use super::iterator::{DictIter, Part};
use super::update::as_plain_dict;
use super::view::{DICT_ITEMS, DICT_KEYS, DICT_VALUES, View};
use super::{DICT, Entry};
use crate::builtins::sequence::{Shown, declined};
use crate::builtins::set::Set;
use crate::prelude::*;

impl Dict {
    /// `dict.__getitem__`
    pub(crate) fn start_subscript(vm: &mut Vm, this: &Ref<Self>, key: &Value) -> Step {
        if let Some(value) = this.get(vm, key)? {
            return Ok(Flow::ready(value));
        }
        let missing = vm.start_special(this.as_value(), s!("__missing__"), std::slice::from_ref(key));
        missing.unwrap_or_else(|| Err(missing_key(key)))
    }

    /// Visits a copy of each entry, so `visit` may change the dict.
    #[inline]
    pub fn each(&self, vm: &mut Vm, mut visit: impl FnMut(&mut Vm, Entry) -> PyResult<()>) -> PyResult<()> {
        self.all(vm, |vm, entry| visit(vm, entry).map(|()| true)).map(drop)
    }

    /// Whether `test` holds for every entry.
    #[inline]
    pub fn all(&self, vm: &mut Vm, mut test: impl FnMut(&mut Vm, Entry) -> PyResult<bool>) -> PyResult<bool> {
        let mut position = 0;
        vm.charge_items(self.table().end())?;
        while let Some(entry) = { self.table().next_entry(&mut position).cloned() } {
            vm.charge(1)?;
            if !test(vm, entry)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// As [`Self::get`], for a key whose hash is known.
    #[inline]
    pub fn get_hashed(&self, vm: &mut Vm, key: &Value, hash: i64) -> PyResult<Option<Value>> {
        Ok(self.find(vm, key, hash)?.and_then(|position| self.table().value_at(position).cloned()))
    }

    /// `dict.setdefault`
    #[inline]
    pub fn set_default(&self, vm: &mut Vm, key: &Value, default: &Value) -> PyResult<Value> {
        let hash = vm.hash_key(key, "dict key")?;
        if let Some(value) = self.get_hashed(vm, key, hash)? {
            return Ok(value);
        }
        self.table_mut().put(None, key, hash, default.clone()).map(|()| default.clone())
    }

    /// A plain dict of the same entries.
    pub fn copy(&self, vm: &mut Vm) -> PyResult<Ref<Self>> {
        vm.charge_items(self.table().end())?;
        Ok(Self::from_table(self.table().try_clone()?))
    }

    /// Whether both have the same entries, in any order.
    pub fn equals(&self, vm: &mut Vm, other: &Self) -> PyResult<bool> {
        Ok(self.len() == other.len()
            && self.all(vm, |vm, entry| {
                other.get_hashed(vm, &entry.key, entry.hash)?.map_or(Ok(false), |value| vm.eq(&entry.value, &value))
            })?)
    }

    /// Writes `key: value` for each entry.
    pub fn show_entries(&self, vm: &mut Vm, shown: &mut Shown) -> PyResult<()> {
        let mut separator = "";
        self.each(vm, |vm, entry| {
            shown.text(std::mem::replace(&mut separator, ", "))?;
            shown.repr(vm, &entry.key)?;
            shown.text(": ")?;
            shown.repr(vm, &entry.value)
        })
    }

    /// `dict.__repr__`
    pub fn repr(vm: &mut Vm, this: &Ref<Self>) -> PyResult<Ref<Str>> {
        vm.show(this.as_value(), ["{", "}", "{...}"], |vm, shown| this.show_entries(vm, shown))
    }

    /// `dict.update`
    pub fn start_update(vm: &mut Vm, this: &Ref<Self>, source: Option<&Value>, keywords: Keywords<'_>) -> Step {
        let Some(source) = source else {
            return keywords
                .iter()
                .try_for_each(|(name, value)| this.set(vm, name.as_value(), value.clone()))
                .map(Flow::ready);
        };
        let keywords = (!keywords.is_empty()).then(|| keywords.to_dict()).transpose()?;
        let step = vm.start_dict_fill(this, source);
        vm.then(step, AddKeywords(this.clone(), keywords))
    }
}

#[derive(State)]
struct AddKeywords(Ref<Dict>, Option<Ref<Dict>>);

resumable!(AddKeywords, "dict.add_keywords");

impl Sequel for AddKeywords {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        outcome.and_then(|_| self.1.map_or(Ok(()), |keywords| self.0.merge(vm, &keywords))).map(Flow::ready)
    }
}

#[derive(State)]
struct FromKeys {
    mapping: Value,
    iterator: Value,
    value: Value,
}

resumable!(FromKeys, "dict.fromkeys");

impl Routine for FromKeys {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        cx.each(vm, &self.iterator, |vm, key| match self.mapping.exact::<Dict>() {
            Some(dict) => dict.set(vm, &key, self.value.clone()),
            None => vm.set_item(&self.mapping, &key, self.value.clone()),
        })?;
        Ok(self.mapping.clone())
    }
}

/// `class.fromkeys(iterable, value)`
pub fn start_from_keys(vm: &mut Vm, class: &Ref<Type>, iterable: &Value, value: Value) -> Step {
    let mapping = vm.call(class.as_value(), &[])?;
    if let (Some(dict), Some(keys)) = (mapping.exact::<Dict>(), iterable.exact::<Dict>()) {
        if dict.is_empty() && !keys.is_empty() {
            dict.table_mut().expect_keys(keys.len(), Some(&keys.table()))?;
        }
        keys.each(vm, |vm, entry| dict.set_hashed(vm, &entry.key, entry.hash, value.clone()))?;
        return Ok(Flow::ready(dict));
    }
    let builtin_set = iterable.downcast::<Set>().filter(|_| iterable.class().heap().is_none());
    if let (Some(dict), Some(keys)) = (mapping.exact::<Dict>(), builtin_set) {
        dict.table_mut().expect_keys(keys.len(), None)?;
        keys.each(vm, |vm, key, hash| dict.set_hashed(vm, key, hash, value.clone()))?;
        return Ok(Flow::ready(dict));
    }
    let iterator = vm.iter(iterable)?;
    vm.run(FromKeys { mapping, iterator, value })
}

/// The `KeyError` for `key`, which stays one argument even if it is a tuple.
pub fn missing_key(key: &Value) -> PyErr {
    PyErr::new(&exc::KEY_ERROR, key)
}

fn equals(vm: &mut Vm, op: CompareOp, this: &Ref<Dict>, other: &Value) -> Step {
    let Some(other) = other.downcast::<Dict>() else { return declined() };
    Ok(Flow::ready(this.equals(vm, other)? == (op == CompareOp::Eq)))
}

fn start_copy(vm: &mut Vm, this: &Ref<Dict>) -> Step {
    if this.is_empty() || as_plain_dict(this.as_value()).is_some() {
        return this.copy(vm).map(Flow::ready);
    }
    vm.start_dict_update(&Dict::empty(), this.as_value())
}

fn union(vm: &mut Vm, _: BinaryOp, left: &Value, right: &Value) -> PyResult<Value> {
    let (Some(left), Some(_)) = (left.downcast::<Dict>(), right.downcast::<Dict>()) else {
        return Ok(Value::not_implemented());
    };
    let step = start_copy(vm, left);
    let union = vm.finish(step)?;
    let step = union.exact().map_or_else(declined, |union| vm.start_dict_update(union, right));
    vm.finish(step)
}

crate::rich_comparisons!(DICT, DictComparisons, &Ref<Dict>, equals; Eq __eq__, Ne __ne__);
crate::operators!(DICT, DictOperators, union; Or: __or__ __ror__);
crate::class_getitem!(DICT, DictAlias);

#[members(DICT)]
impl DictMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Dict>> {
        Ref::with_class(cls, Dict::default())
    }

    fn __init__(vm: &mut Vm, this: &Ref<Dict>, iterable: Given<&Value>, #[kwargs] kwargs: Keywords<'_>) -> Step {
        Dict::start_update(vm, this, iterable.0, kwargs)
    }

    #[constant]
    fn __hash__() {}

    fn __len__(this: &Ref<Dict>) -> usize {
        this.len()
    }

    fn __iter__(this: &Ref<Dict>) -> PyResult<Ref<DictIter>> {
        DictIter::new(this, Part::Keys, false)
    }

    fn __reversed__(this: &Ref<Dict>) -> PyResult<Ref<DictIter>> {
        DictIter::new(this, Part::Keys, true)
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Dict>) -> PyResult<Ref<Str>> {
        Dict::repr(vm, this)
    }

    fn __sizeof__(this: &Ref<Dict>) -> usize {
        48 + this.table().end() * (size_of::<Entry>() + 8)
    }

    fn __contains__(vm: &mut Vm, this: &Ref<Dict>, key: &Value) -> PyResult<bool> {
        this.contains(vm, key)
    }

    fn __getitem__(vm: &mut Vm, this: &Ref<Dict>, key: &Value) -> Step {
        Dict::start_subscript(vm, this, key)
    }

    fn __setitem__(vm: &mut Vm, this: &Ref<Dict>, key: &Value, value: Value) -> PyResult<()> {
        this.set(vm, key, value)
    }

    fn __delitem__(vm: &mut Vm, this: &Ref<Dict>, key: &Value) -> PyResult<()> {
        this.remove(vm, key)?.map(drop).ok_or_else(|| missing_key(key))
    }

    fn __ior__(vm: &mut Vm, this: &Ref<Dict>, value: &Value) -> Step {
        vm.start_dict_fill(this, value)
    }

    /// The value of a key, or the default if the key is absent.
    #[shortcut(Get)]
    fn get(vm: &mut Vm, this: &Ref<Dict>, key: &Value, default: Given<&Value>) -> PyResult<Option<Value>> {
        Ok(this.get(vm, key)?.or_else(|| default.0.cloned()))
    }

    /// The value of a key, which is first set to the default if it is absent.
    fn setdefault(vm: &mut Vm, this: &Ref<Dict>, key: &Value, default: Given<&Value>) -> PyResult<Value> {
        this.set_default(vm, key, default.0.unwrap_or(&Value::none()))
    }

    /// Take out a key and return its value, or the default if the key is absent.
    fn pop(vm: &mut Vm, this: &Ref<Dict>, key: &Value, default: Given<&Value>) -> PyResult<Value> {
        let removed = if this.is_empty() { None } else { this.remove(vm, key)? };
        removed.or_else(|| default.0.cloned()).ok_or_else(|| missing_key(key))
    }

    /// Take out the newest entry, and return it as a pair.
    fn popitem(this: &Ref<Dict>) -> PyResult<(Value, Value)> {
        let entry = this.table_mut().pop_last();
        entry
            .map(|entry| (entry.key, entry.value))
            .ok_or_else(|| error!(exc::KEY_ERROR, "popitem(): dictionary is empty"))
    }

    /// A live, set-like view of the keys.
    fn keys(this: &Ref<Dict>) -> PyResult<Ref<View>> {
        View::new(&DICT_KEYS, this, Part::Keys)
    }

    /// A live view of the values.
    fn values(this: &Ref<Dict>) -> PyResult<Ref<View>> {
        View::new(&DICT_VALUES, this, Part::Values)
    }

    /// A live, set-like view of the (key, value) pairs.
    fn items(this: &Ref<Dict>) -> PyResult<Ref<View>> {
        View::new(&DICT_ITEMS, this, Part::Items)
    }

    /// Add the entries of a mapping or an iterable of pairs, and then the keyword arguments.
    fn update(vm: &mut Vm, this: &Ref<Dict>, other: Given<&Value>, #[kwargs] kwargs: Keywords<'_>) -> Step {
        Dict::start_update(vm, this, other.0, kwargs)
    }

    /// A new dict in which each of the keys has the value.
    fn fromkeys(vm: &mut Vm, cls: &Ref<Type>, iterable: &Value, value: Option<Value>) -> Step {
        start_from_keys(vm, cls, iterable, value.into())
    }

    /// Take out every entry.
    fn clear(this: &Ref<Dict>) {
        this.table_mut().clear();
    }

    /// A new dict of the same entries.
    fn copy(vm: &mut Vm, this: &Ref<Dict>) -> Step {
        start_copy(vm, this)
    }
}

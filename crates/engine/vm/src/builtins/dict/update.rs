//! Filling a dict from a mapping or from pairs.

use super::DICT;
use crate::builtins::iterators::Zip;
use crate::object::Kind;
use crate::ops::quick_hash;
use crate::ops::step::{AnyCursor, Next, PairCursor, Zipped};
use crate::prelude::*;

#[derive(State)]
struct CopyKeys {
    dict: Ref<Dict>,
    mapping: Value,
    /// What `keys()` returned, then the list of its items.
    keys: Option<Value>,
    /// The next key to copy, once they are listed.
    index: Option<usize>,
}

resumable!(CopyKeys, "dict.copy_keys");

impl Routine for CopyKeys {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        loop {
            match (&self.keys, self.index) {
                (None, _) => self.keys = Some(cx.call_method(vm, &self.mapping, s!("keys"), &[])?),
                (Some(keys), None) if !vm.is_iterable(keys) => {
                    let (mapping, keys) = (self.mapping.type_name(), keys.type_name());
                    return Err(type_error!("{mapping}.keys() returned a non-iterable (type {keys})").into());
                }
                (Some(keys), None) => {
                    (self.keys, self.index) = (Some(cx.wait(vm, |vm| vm.start_collect(keys))?), Some(0))
                }
                (Some(keys), Some(index)) => {
                    let Some(key) = keys.exact::<List>().and_then(|keys| keys.get(index)) else { break };
                    let value = cx.wait(vm, |vm| vm.start_get_item(&self.mapping, &key))?;
                    self.dict.set(vm, &key, value)?;
                    self.index = Some(index + 1);
                }
            }
        }
        Ok(self.dict.to_value())
    }
}

#[derive(State)]
struct CopyPairs {
    dict: Ref<Dict>,
    iterator: Value,
    count: u64,
}

resumable!(CopyPairs, "dict.copy_pairs");

impl CopyPairs {
    #[cold]
    fn as_tuple(&self, vm: &mut Vm, item: &Value) -> PyResult<Ref<Tuple>> {
        let items = if vm.is_iterable(item) { vm.collect(item) } else { Err(type_error!("object is not iterable")) };
        match items {
            Err(error) if error.is(&exc::TYPE_ERROR) => {
                let note = format!("Cannot convert dictionary update sequence element #{} to a sequence", self.count);
                vm.call_method(error.exception().as_value(), s!("add_note"), &[note.into()])?;
                Err(error)
            }
            items => Tuple::from_items(items?),
        }
    }
}

/// Stores a pair, unless that needs Python code or fails.
#[inline(always)]
fn quick_store(dict: &Dict, pair: &Value) -> Option<()> {
    let put = |items: &[Value]| items.as_array().and_then(|[key, value]| quick_put(dict, key, value));
    match pair.exact::<Tuple>() {
        Some(tuple) => put(tuple),
        None => put(&pair.exact::<List>()?.items()),
    }
}

#[inline(always)]
fn quick_put(dict: &Dict, key: &Value, value: &Value) -> Option<()> {
    let (mut table, hash) = (dict.table_mut(), quick_hash(key)?);
    let position = table.quick_find(key, hash)?;
    table.put(position, key, hash, value.clone()).ok()
}

/// Stores the pairs of a `zip` without making them, for as long as that is quick, and counts them.
fn store_zipped(vm: &mut Vm, dict: &Dict, zip: &Value) -> PyResult<u64> {
    let mut count = 0;
    while let Next::Item((key, value)) = Zipped::<AnyCursor>::step::<false>(zip)
        && quick_put(dict, &Value::clone(&key), &Value::clone(&value)).is_some()
    {
        Zipped::<AnyCursor>::step::<true>(zip);
        count += 1;
        vm.charge(1)?;
    }
    Ok(count)
}

impl Routine for CopyPairs {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        while let Some(item) = cx.next_refused(vm, &self.iterator, |item| {
            quick_store(&self.dict, &item).map(|()| self.count = self.count.wrapping_add(1)).is_none().then_some(item)
        })? {
            let pair = item.exact::<Tuple>().map_or_else(|| self.as_tuple(vm, &item), |pair| Ok(pair.clone()))?;
            let [key, value] = &**pair else {
                let (index, len) = (self.count, pair.len());
                let error = value_error!("dictionary update sequence element #{index} has length {len}; 2 is required");
                return Err(error.into());
            };
            self.dict.set(vm, key, value.clone())?;
            self.count = self.count.wrapping_add(1);
        }
        Ok(self.dict.to_value())
    }
}

/// A dict whose entries can be read directly, because it iterates as a dict does.
pub(crate) fn as_plain_dict(value: &Value) -> Option<&Ref<Dict>> {
    value.exact().or_else(|| value.downcast().filter(|_| !value.class().overrides(&DICT, s!("__iter__"))))
}

impl Vm {
    /// `{**dict, **mapping}` in place. It gives the dict.
    pub fn start_dict_update(&mut self, dict: &Ref<Dict>, mapping: &Value) -> Step {
        self.start_merge(dict, mapping)
            .transpose()
            .unwrap_or_else(|| Err(type_error!("'{}' object is not a mapping", mapping.type_name())))
    }

    /// `dict.update(source)`, which also takes pairs. It gives the dict.
    pub(crate) fn start_dict_fill(&mut self, dict: &Ref<Dict>, source: &Value) -> Step {
        if source.exact::<Zip>().is_some() {
            let count = store_zipped(self, dict, source)?;
            return self.run(CopyPairs { dict: dict.clone(), iterator: source.clone(), count });
        }
        if let Some(flow) = self.start_merge(dict, source)? {
            return Ok(flow);
        }
        let iterator = self.iter(source)?;
        self.run(CopyPairs { dict: dict.clone(), iterator, count: 0 })
    }

    /// `None` if `source` is not a mapping.
    fn start_merge(&mut self, dict: &Ref<Dict>, source: &Value) -> PyResult<Option<Flow>> {
        if let Some(other) = as_plain_dict(source) {
            return dict.merge(self, other).map(|()| Some(Flow::ready(dict)));
        }
        if matches!(source.kind(), Kind::List | Kind::Tuple | Kind::Generator)
            || self.find_attr(source, s!("keys"))?.is_none()
        {
            return Ok(None);
        }
        self.run(CopyKeys { dict: dict.clone(), mapping: source.clone(), keys: None, index: None }).map(Some)
    }
}

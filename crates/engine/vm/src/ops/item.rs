//! Subscripts and `in`.

use super::convert::quick_len;
use super::{quick_eq, quick_hash};
use crate::builtins::bytes::Bytes;
use crate::builtins::class::TYPE;
use crate::builtins::dict::methods::missing_key;
use crate::builtins::sequence::index_sized;
use crate::builtins::set::{FROZEN_SET, Set};
use crate::builtins::slice::Slice;
use crate::object::Kind;
use crate::prelude::*;

/// Longer sequences are searched by their own method, which charges for it.
const QUICK_ITEMS: usize = 32;

/// A Python index as a position, which is out of range if the index is.
#[inline(always)]
pub(crate) fn position(index: i64, len: usize) -> usize {
    if (index as u64) < len as u64 {
        return index as usize;
    }
    std::hint::cold_path();
    if index < 0 { usize::try_from(index + len as i64).unwrap_or(usize::MAX) } else { usize::MAX }
}

#[inline(always)]
fn quick_position(dict: &Dict, key: &Value) -> Option<Option<usize>> {
    dict.table().quick_find(key, quick_hash(key)?)
}

/// `object[key]` of an exact builtin, when it is there and no Python code is needed to find it.
#[inline(always)]
pub(crate) fn quick_item(object: &Value, key: &Value) -> Option<Value> {
    match key
        .as_small_int()
        .and_then(|index| with_items(object, |items| items.get(position(index, items.len())).cloned()))
    {
        Some(item) => item,
        None => quick_entry(object, key),
    }
}

/// Shows the items of an exact list or tuple to `look`, which must not drop a value.
#[inline(always)]
fn with_items<R>(sequence: &Value, look: impl FnOnce(&[Value]) -> R) -> Option<R> {
    if let Some(list) = sequence.exact::<List>() {
        return Some(look(&list.items.try_borrow().ok()?));
    }
    Some(look(sequence.exact::<Tuple>()?))
}

#[inline(never)]
fn quick_entry(object: &Value, key: &Value) -> Option<Value> {
    if let Some(text) = object.exact::<Str>() {
        let index = position(key.as_small_int()?, text.len());
        return Some(
            if text.is_ascii() {
                Str::from_ascii(*text.as_bytes().get(index)?)
            } else {
                Str::from_char(text.char_at(index)?)
            }
            .into(),
        );
    }
    if let Some(item) = declared_item(object, key) {
        return Some(item);
    }
    if let Some(items) = plain_items(object) {
        return items.get(position(key.as_small_int()?, items.len())).cloned();
    }
    if let Some(list) = plain_list(object) {
        return list.get(position(key.as_small_int()?, list.len()));
    }
    let dict = plain_entries(object)?;
    let table = dict.table();
    table.value_at(table.quick_find(key, quick_hash(key)?)??).cloned()
}

/// See [`ClassDef::item`].
#[inline(always)]
pub(crate) fn declared_item(object: &Value, key: &Value) -> Option<Value> {
    object.builtin_class()?.item?(object, key.as_small_int()?)
}

/// See [`ClassDef::store`].
#[inline(always)]
pub(crate) fn declared_store(object: &Value, key: &Value, value: &Value) -> Option<()> {
    object.builtin_class()?.store?(object, key.as_small_int()?, value)
}

/// A list whose class leaves subscripts and iteration to `list`.
#[inline]
pub(crate) fn plain_list(object: &Value) -> Option<&Ref<List>> {
    object.downcast().filter(|_| object.hooks().plain_list)
}

/// The items of a tuple whose class leaves subscripts and iteration to `tuple`, as a named tuple's does.
#[inline]
pub(crate) fn plain_items(object: &Value) -> Option<&[Value]> {
    Some(object.downcast::<Tuple>().filter(|_| object.hooks().plain_items)?)
}

/// A dict, or an instance of a subclass that leaves subscripts and `in` to `dict`.
#[inline(always)]
pub(crate) fn plain_entries(object: &Value) -> Option<&Ref<Dict>> {
    object.exact().or_else(|| object.downcast().filter(|_| object.hooks().plain_entries))
}

#[inline(always)]
pub(crate) fn quick_contains(container: &Value, item: &Value) -> Option<bool> {
    let search = |items: &[Value]| {
        (items.len() <= QUICK_ITEMS).then_some(())?;
        let text = item.exact::<Str>().filter(|text| text.byte_len() <= QUICK_ITEMS);
        for other in items {
            if text.zip(other.exact::<Str>()).map_or_else(|| quick_eq(other, item), |(a, b)| Some(a.equals(b)))? {
                return Some(true);
            }
        }
        Some(false)
    };
    match container.kind() {
        Kind::Other if container.has_class(&FROZEN_SET) => container.downcast::<Set>()?.quick_contains(item),
        Kind::Dict | Kind::Other => quick_position(plain_entries(container)?, item).map(|position| position.is_some()),
        Kind::Set => container.exact::<Set>()?.quick_contains(item),
        Kind::Str => quick_substring(container.exact()?, item.exact()?),
        Kind::Tuple => search(container.exact::<Tuple>()?),
        Kind::List => search(&container.exact::<List>()?.items()),
        _ => None,
    }
}

#[inline(never)]
fn quick_substring(text: &Ref<Str>, part: &Ref<Str>) -> Option<bool> {
    match (text.as_bytes(), part.as_bytes()) {
        (text, [byte]) if text.len() <= QUICK_ITEMS => Some(montane_text::short::find_byte(text, *byte).is_some()),
        (text, part) => (text.len() <= 16 * QUICK_ITEMS).then(|| montane_text::search::find(text, part).is_some()),
    }
}

#[derive(State)]
struct Search {
    iterator: Value,
    item: Value,
}

resumable!(Search, "search");

impl Routine for Search {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        while let Some(other) = cx.next(vm, &self.iterator)? {
            if vm.eq(&other, &self.item)? {
                return Ok(true.into());
            }
        }
        Ok(false.into())
    }
}

impl Vm {
    /// `object[key]`
    pub fn get_item(&mut self, object: &Value, key: &Value) -> PyResult<Value> {
        let step = self.start_get_item(object, key);
        self.finish(step)
    }

    /// The pausable form of [`Self::get_item`].
    pub fn start_get_item(&mut self, object: &Value, key: &Value) -> Step {
        if let Some(item) = quick_item(object, key) {
            return Ok(Flow::ready(item));
        }
        let args = std::slice::from_ref(key);
        if let Some(step) = self.start_special(object, s!("__getitem__"), args) {
            return step;
        }
        let Some(class) = object.downcast::<Type>() else {
            return Err(type_error!("'{}' object is not subscriptable", object.type_name()));
        };
        if class.is(&TYPE) {
            return self.start_intrinsic(s!("generic_alias"), &[object.clone(), key.clone()]);
        }
        match self.find_attr(object, s!("__class_getitem__"))?.filter(|method| !method.is_none()) {
            Some(method) => self.start_call(&method, args),
            None => Err(type_error!("type '{}' is not subscriptable", class.message_name())),
        }
    }

    /// `object[start:stop]`
    pub(crate) fn start_get_slice(&mut self, object: &Value, start: &Value, stop: &Value) -> Step {
        let bound = |bound: &Value, default: usize, len: usize| match bound.as_small_int() {
            Some(index) => Some((if index < 0 { index + len as i64 } else { index }).clamp(0, len as i64) as usize),
            None => bound.is_none().then_some(default),
        };
        let range = quick_len(object).and_then(|len| Some(bound(start, 0, len)?..bound(stop, len, len)?));
        let Some(range) = range.filter(|_| !matches!(object.kind(), Kind::Dict | Kind::Set)) else {
            return self.start_get_item(object, Slice::new(start.clone(), stop.clone(), Value::none()).as_value());
        };
        let range = range.start..range.end.max(range.start);
        if let Some(text) = object.exact::<Str>() {
            self.charge_bytes(range.len())?;
            reserve(range.len())?;
            return Ok(Flow::ready(if range.len() == text.len() { text.clone() } else { text.slice(range) }));
        }
        if let Some(bytes) = object.exact::<Bytes>().filter(|bytes| range.len() < bytes.len()) {
            return self.charge_bytes(range.len()).and_then(|()| Bytes::new(&bytes[range])).map(Flow::ready);
        }
        self.charge_items(range.len())?;
        match (object.exact::<List>(), object.exact::<Tuple>()) {
            (Some(list), _) => List::from_slice(&list.items()[range]).map(Flow::ready),
            (_, Some(tuple)) if range.len() < tuple.len() => Tuple::from_slice(&tuple[range]).map(Flow::ready),
            _ => Ok(Flow::ready(object)),
        }
    }

    /// `object[key] = value`
    pub fn set_item(&mut self, object: &Value, key: &Value, value: Value) -> PyResult<()> {
        let step = self.start_set_item(object, key, value);
        self.finish(step).map(drop)
    }

    /// The pausable form of [`Self::set_item`].
    pub fn start_set_item(&mut self, object: &Value, key: &Value, value: Value) -> Step {
        if let Some(dict) = plain_entries(object) {
            return dict.set(self, key, value).map(Flow::ready);
        }
        if let Some(list) = object.exact::<List>() {
            return List::start_assign(self, list, key, value);
        }
        if declared_store(object, key, &value).is_some() {
            return Ok(Flow::ready(()));
        }
        let step = self.start_special(object, s!("__setitem__"), &[key.clone(), value]);
        step.map(|step| self.keeping(step, object)).unwrap_or_else(|| {
            self.is_position_in(object, key)?;
            Err(type_error!("'{}' object does not support item assignment", object.type_name()))
        })
    }

    /// `del object[key]`
    pub fn start_delete_item(&mut self, object: &Value, key: &Value) -> Step {
        if let Some(dict) = object.exact::<Dict>() {
            return dict.remove(self, key)?.map(|_| Flow::ready(())).ok_or_else(|| missing_key(key));
        }
        self.start_special(object, s!("__delitem__"), std::slice::from_ref(key)).unwrap_or_else(|| {
            let verb = if self.is_position_in(object, key)? { "doesn't" } else { "does not" };
            Err(type_error!("'{}' object {verb} support item deletion", object.type_name()))
        })
    }

    /// Whether CPython takes the key as an index, which it does before it finds that the sequence cannot change.
    #[cold]
    fn is_position_in(&mut self, object: &Value, key: &Value) -> PyResult<bool> {
        let is_sequence = object.class().lookup(s!("__len__")).is_some();
        Ok(is_sequence && index_sized(self, key, &exc::INDEX_ERROR)?.is_some())
    }

    /// `item in container`
    pub fn contains(&mut self, container: &Value, item: &Value) -> PyResult<bool> {
        let step = self.start_contains(container, item);
        Ok(self.finish(step)?.as_bool() == Some(true))
    }

    /// The pausable form of [`Self::contains`]. It gives a bool.
    pub fn start_contains(&mut self, container: &Value, item: &Value) -> Step {
        quick_contains(container, item).map_or_else(|| self.start_search(container, item), |it| Ok(Flow::ready(it)))
    }

    /// `item in container`, where [`quick_contains`] cannot tell.
    #[inline(never)]
    pub(crate) fn start_search(&mut self, container: &Value, item: &Value) -> Step {
        match self.lookup_special(container, s!("__contains__")) {
            Some(method) if method.is_none() => {
                Err(type_error!("'{}' object is not a container", container.type_name()))
            }
            Some(method) => {
                let step = self.start_class_function(method, container, Args::new(std::slice::from_ref(item)));
                self.then_truth(step, false)
            }
            None if self.is_iterable(container) => {
                let iterator = self.iter(container)?;
                self.run(Search { iterator, item: item.clone() })
            }
            None => Err(type_error!("argument of type '{}' is not a container or iterable", container.type_name())),
        }
    }
}

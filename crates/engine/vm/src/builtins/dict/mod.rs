//! `dict`

mod growth;
pub mod iterator;
pub mod methods;
pub mod proxy;
mod table;
mod update;
pub mod view;

use std::cell::{self, RefCell, RefMut};

pub(crate) use table::QUICK_COLLISIONS;
pub use table::{Entry, Probe, Table};
pub(crate) use update::as_plain_dict;

use crate::object::Kind;
use crate::ops::quick_eq;
use crate::prelude::*;

/// The payload of `dict`. Its methods work on the entries directly, whatever a subclass overrides.
#[derive(Default, State)]
#[repr(transparent)]
pub struct Dict {
    pub(crate) table: RefCell<Table>,
}

class!(
    /// The class `dict`.
    pub DICT: Dict = ClassDef::new("dict").doc("A mapping that keeps its keys in the order of insertion.").kind(Kind::Dict).blank(|| Dict::empty().into()).subclassable().mapping().matches_self()
);

impl Dict {
    /// A new `{}`.
    #[inline(always)]
    pub fn empty() -> Ref<Self> {
        Ref::new(Self::default())
    }

    /// A new dict that takes over these entries.
    #[inline]
    pub fn from_table(table: Table) -> Ref<Self> {
        Ref::new(Self { table: RefCell::new(table) })
    }

    /// The entries. Let go of them before any Python code can run.
    #[inline]
    pub fn table(&self) -> cell::Ref<'_, Table> {
        self.table.borrow()
    }

    /// The entries. Let go of them before any Python code can run.
    #[inline]
    pub fn table_mut(&self) -> RefMut<'_, Table> {
        self.table.borrow_mut()
    }

    /// The count of entries.
    #[inline]
    pub fn len(&self) -> usize {
        self.table().len()
    }

    /// Whether it has no entries.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The position of `key` among the entries, good until Python code next runs.
    #[inline(always)]
    pub fn find(&self, vm: &mut Vm, key: &Value, hash: i64) -> PyResult<Option<usize>> {
        let known = self.table().quick_find(key, hash);
        known.map_or_else(|| self.find_by_calling(vm, key, hash), Ok)
    }

    /// Starts over whenever an `__eq__` changes the table.
    #[inline(never)]
    fn find_by_calling(&self, vm: &mut Vm, key: &Value, hash: i64) -> PyResult<Option<usize>> {
        let mut probe = self.table().probe(hash);
        loop {
            let (position, stored, version) = {
                let table = self.table();
                let Some((position, entry)) = table.next_match(&mut probe) else { return Ok(None) };
                (position, entry.key.clone(), table.version())
            };
            let equal = quick_eq(&stored, key).map_or_else(|| vm.eq(&stored, key), Ok)?;
            vm.charge(1)?;
            if self.table().version() != version {
                probe = self.table().probe(hash);
            } else if equal {
                return Ok(Some(position));
            }
        }
    }

    /// Ignores `__missing__` and whatever a subclass overrides, as all of these do.
    #[inline]
    pub fn get(&self, vm: &mut Vm, key: &Value) -> PyResult<Option<Value>> {
        let hash = vm.hash_key(key, "dict key")?;
        Ok(self.find(vm, key, hash)?.and_then(|position| self.table().value_at(position).cloned()))
    }

    /// `key in self`. It can run the key's `__hash__` and `__eq__`.
    #[inline]
    pub fn contains(&self, vm: &mut Vm, key: &Value) -> PyResult<bool> {
        let hash = vm.hash_key(key, "dict key")?;
        Ok(self.find(vm, key, hash)?.is_some())
    }

    /// `self[key] = value`. It can run the key's `__hash__` and `__eq__`.
    #[inline(always)]
    pub fn set(&self, vm: &mut Vm, key: &Value, value: Value) -> PyResult<()> {
        let hash = vm.hash_key(key, "dict key")?;
        self.set_hashed(vm, key, hash, value)
    }

    /// As [`Self::set`], for a key whose hash is known.
    #[inline]
    pub fn set_hashed(&self, vm: &mut Vm, key: &Value, hash: i64, value: Value) -> PyResult<()> {
        let position = self.find(vm, key, hash)?;
        self.table_mut().put(position, key, hash, value)
    }

    /// Removes the entry and gives its value, or `None` if there is none.
    pub fn remove(&self, vm: &mut Vm, key: &Value) -> PyResult<Option<Value>> {
        let hash = vm.hash_key(key, "dict key")?;
        Ok(self.find(vm, key, hash)?.and_then(|position| self.table_mut().remove_at(position)).map(|entry| entry.value))
    }

    /// The value under a string key. It runs no Python code.
    #[inline]
    pub fn get_name(&self, name: &Ref<Str>) -> Option<Value> {
        self.table().get_name(name).cloned()
    }

    /// Sets the value under a string key. It runs no Python code.
    #[inline]
    pub fn set_name(&self, name: &Ref<Str>, value: impl Into<Value>) -> PyResult<()> {
        let value = value.into();
        self.table_mut().set_name(name, value)
    }

    /// Copies in the entries of another dict.
    pub fn merge(&self, vm: &mut Vm, other: &Self) -> PyResult<()> {
        vm.charge_items(other.len())?;
        if std::ptr::eq(self, other) {
            return Ok(());
        }
        let Some(mut position) = self.table_mut().merge_quickly(&other.table())? else { return Ok(()) };
        let version = other.table().version();
        while let Some(entry) = { other.table().next_entry(&mut position).cloned() } {
            self.set_hashed(vm, &entry.key, entry.hash, entry.value)?;
            if other.table().version() != version {
                return Err(runtime_error!("dict mutated during update"));
            }
        }
        Ok(())
    }
}

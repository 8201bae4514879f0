//! `set` and `frozenset`

mod algebra;
mod iterator;
mod methods;
mod table;

use std::cell::{self, Cell, RefCell, RefMut};

pub(crate) use iterator::SetIter;
pub use table::SetTable;
use table::{Place, Probe};

use super::object::OBJECT;
use crate::object::Kind;
use crate::ops::{quick_eq, quick_hash};
use crate::prelude::*;

/// The payload of both classes.
#[derive(Default, State)]
#[state(check = Self::is_valid)]
pub struct Set {
    pub(crate) table: RefCell<SetTable>,
    /// Of a frozenset, once it is known.
    #[state(skip)]
    hash: Cell<Option<i64>>,
}

class!(
    /// The class `set`.
    pub SET: Set = ClassDef::new("set").doc("An unordered collection of distinct items.").kind(Kind::Set).blank(|| Set::empty().into()).convert(|vm, items| Set::start_update(vm, &Set::empty(), items)).subclassable().weak().matches_self()
);
class!(
    /// The class `frozenset`.
    pub FROZEN_SET(OBJECT): Set = ClassDef::new("frozenset").doc("An immutable, hashable set.").subclassable().weak().matches_self()
);

// SAFETY: it only lets go of the keys.
#[allow(unsafe_code)]
unsafe impl crate::object::DropsAlone for Set {}

impl Drop for Set {
    fn drop(&mut self) {
        self.table.get_mut().release();
    }
}

impl Set {
    fn is_valid(&self) -> bool {
        self.table().is_valid()
    }

    /// A new `set()`.
    #[inline]
    pub fn empty() -> Ref<Self> {
        Ref::new(Self::default())
    }

    /// `frozenset(items)`
    pub fn frozen(vm: &mut Vm, items: &[Value]) -> PyResult<Ref<Self>> {
        let set = Ref::with_class(&FROZEN_SET, Self::default())?;
        set.add_all(vm, items).map(|()| set)
    }

    /// The keys. Let go of them before any Python code can run.
    #[inline]
    pub fn table(&self) -> cell::Ref<'_, SetTable> {
        self.table.borrow()
    }

    #[inline]
    fn table_mut(&self) -> RefMut<'_, SetTable> {
        self.table.borrow_mut()
    }

    /// The count of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.table().len()
    }

    /// Whether it has no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A copy of the keys, in order.
    pub fn to_vec(&self) -> PyResult<HeapVec<Value>> {
        let mut keys = HeapVec::new();
        keys.grow(self.len())?;
        keys.extend(self.table().keys().cloned());
        Ok(keys)
    }

    /// The first key at or after `position`, with its hash.
    #[inline]
    fn next_entry(&self, position: &mut usize) -> Option<(Value, i64)> {
        self.table().next_entry(position).map(|(key, hash)| (key.clone(), hash))
    }

    #[inline(always)]
    fn find(&self, vm: &mut Vm, key: &Value, hash: i64) -> PyResult<Place> {
        let known = self.table().quick_find(key, hash);
        known.map_or_else(|| self.find_by_calling(vm, key, hash), Ok)
    }

    /// Starts over whenever an `__eq__` changes the table.
    #[inline(never)]
    fn find_by_calling(&self, vm: &mut Vm, key: &Value, hash: i64) -> PyResult<Place> {
        let mut probe = Probe::new(hash);
        loop {
            let version = self.table().version();
            let (position, stored) = match self.table().next_match(&mut probe) {
                Ok((position, stored)) => (position, stored.clone()),
                Err(vacant) => return Ok(Err(vacant)),
            };
            let equal = quick_eq(&stored, key).map_or_else(|| vm.eq(&stored, key), Ok)?;
            vm.charge(1)?;
            if self.table().version() != version {
                probe = Probe::new(hash);
            } else if equal {
                return Ok(Ok(position));
            }
        }
    }

    /// `key in self`, when that runs no Python code.
    #[inline]
    pub fn quick_contains(&self, key: &Value) -> Option<bool> {
        self.table().quick_find(key, quick_hash(key)?).map(|place| place.is_ok())
    }

    /// `key in self`. It can run the key's `__hash__` and `__eq__`.
    #[inline]
    pub fn contains(&self, vm: &mut Vm, key: &Value) -> PyResult<bool> {
        let hash = vm.hash_key(key, "set element")?;
        self.contains_hashed(vm, key, hash)
    }

    #[inline(always)]
    fn contains_hashed(&self, vm: &mut Vm, key: &Value, hash: i64) -> PyResult<bool> {
        Ok(self.find(vm, key, hash)?.is_ok())
    }

    /// `self.add(key)`. It can run the key's `__hash__` and `__eq__`.
    #[inline(always)]
    pub fn add(&self, vm: &mut Vm, key: &Value) -> PyResult<()> {
        let hash = vm.hash_key(key, "set element")?;
        self.add_hashed(vm, key, hash)
    }

    /// Adds a key if that runs no Python code and cannot fail, and otherwise gives it back.
    #[inline(always)]
    pub(crate) fn quick_add(&self, key: Value) -> Option<Value> {
        let mut table = self.table_mut();
        match quick_hash(&key).and_then(|hash| Some((table.quick_find(&key, hash)?, hash))) {
            Some((Ok(_), _)) => None,
            Some((Err(vacant), hash)) if table.has_room() => {
                table.store(vacant, key, hash);
                None
            }
            _ => Some(key),
        }
    }

    #[inline(always)]
    fn add_hashed(&self, vm: &mut Vm, key: &Value, hash: i64) -> PyResult<()> {
        match self.find(vm, key, hash)? {
            Ok(_) => Ok(()),
            Err(vacant) => self.table_mut().insert(vacant, key.clone(), hash),
        }
    }

    /// Adds each key, for a step each.
    pub fn add_all(&self, vm: &mut Vm, keys: &[Value]) -> PyResult<()> {
        keys.iter().try_for_each(|key| vm.charge(1).and_then(|()| self.add(vm, key)))
    }

    /// Whether the key was there.
    pub fn discard(&self, vm: &mut Vm, key: &Value) -> PyResult<bool> {
        let hash = vm.hash_key(key, "set element")?;
        self.discard_hashed(vm, key, hash)
    }

    #[inline]
    fn discard_hashed(&self, vm: &mut Vm, key: &Value, hash: i64) -> PyResult<bool> {
        Ok(self.find(vm, key, hash)?.is_ok_and(|position| self.table_mut().remove_at(position).is_some()))
    }
}

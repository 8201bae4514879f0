//! Where an instance keeps its members and attributes.
//!
//! A `__dict__` shows attributes in the order in which they were set. Inline ones are set in *runs* of increasing
//! fields, and mostly in one. Until there is a dict, field 0 can hold an int with the [`Ages`] of the earlier runs.

use std::cell::Cell;

use super::{Header, IN_DICT};
use crate::prelude::*;

fn read(field: &Cell<Value>) -> Option<Value> {
    // SAFETY: cloning a value runs no other code.
    unsafe { &*field.as_ptr() }.bound()
}

/// Two bits for each of the first inline attributes: how many runs have started since it was set.
#[derive(Clone, Copy)]
struct Ages(i64);

impl Ages {
    const ATTRIBUTES: usize = 31;
    const OLDEST: i64 = 3;

    fn of(header: &Header) -> Self {
        Self(header.field_cells().first().and_then(read).and_then(|ages| ages.as_small_int()).unwrap_or(0))
    }

    fn get(self, attribute: usize) -> i64 {
        if attribute < Self::ATTRIBUTES { self.0 >> (2 * attribute) & Self::OLDEST } else { 0 }
    }

    /// Lets any inline field be set next. False if the ages cannot tell that.
    fn start_run(header: &Header, first_inline: usize) -> bool {
        let (before, fields) = (Self::of(header), header.field_cells());
        let mut bound = fields.iter().skip(first_inline).enumerate().filter(|(_, field)| read(field).is_some());
        let after = bound.try_fold(0, |ages, (at, _)| {
            (at < Self::ATTRIBUTES && before.get(at) < Self::OLDEST).then(|| ages | (before.get(at) + 1) << (2 * at))
        });
        after.inspect(|_| header.filled.set(0)).map(|ages| fields[0].set(ages.into())).is_some()
    }
}

impl Value {
    #[inline]
    pub(crate) fn field(&self, index: usize) -> Option<Self> {
        read(self.header()?.field_cells().get(index)?)
    }

    /// A member: a `__slots__` entry, or one that `ClassDef::members` made room for. `None` while unset.
    #[inline]
    pub fn member(&self, index: usize) -> Option<Self> {
        self.field(index.checked_add(1)?)
    }

    /// Sets or unsets a member, and returns what it held. Does nothing if there is no such member.
    #[inline]
    pub fn set_member(&self, index: usize, value: Option<Self>) -> Option<Self> {
        let field = self.header()?.field_cells().get(index.checked_add(1)?)?;
        field.replace(value.unwrap_or_else(Self::empty)).bound()
    }

    #[inline]
    pub(crate) fn existing_dict(&self) -> Option<Ref<Dict>> {
        self.header().filter(|header| header.filled.get() == IN_DICT)?;
        self.field(0)?.into_ref().ok()
    }

    /// Visits the instance's own attributes in order, without making it a `__dict__`.
    pub fn instance_attrs(&self) -> Vec<(Self, Self)> {
        if let Some(dict) = self.existing_dict() {
            return dict.table().iter().map(|(key, value)| (key.clone(), value.clone())).collect();
        }
        let class = self.class();
        let (Some(heap_class), Some(header)) = (class.heap(), self.header()) else { return Vec::new() };
        let (keys, ages) = (heap_class.keys.borrow(), Ages::of(header));
        let attr = |at: usize| Some(((&keys[at]).into(), self.field(class.first_inline_field() + at)?));
        let mut attrs = Vec::with_capacity(keys.len());
        for age in (0..=if ages.0 == 0 { 0 } else { Ages::OLDEST }).rev() {
            attrs.extend((0..keys.len()).filter(|&at| ages.get(at) == age).filter_map(attr));
        }
        attrs
    }

    /// The `__dict__`, if the class gives its instances one. Attributes live in it from then on, which is slower.
    pub fn instance_dict(&self) -> Option<Ref<Dict>> {
        if let Some(dict) = self.existing_dict() {
            return Some(dict);
        }
        let is_own = self.class().heap().is_some() && !self.class().payload_class().has_dict();
        let mut table = if is_own { Table::for_instance() } else { Table::default() };
        let attrs = self.instance_attrs();
        table.make_room(attrs.len()).ok()?;
        for (key, value) in attrs {
            table.set_name(key.downcast()?, value).ok()?;
        }
        let dict = Dict::from_table(table);
        self.set_instance_dict(dict.clone()).then_some(dict)
    }

    /// Assigns `__dict__`. False if the instance has none.
    pub fn set_instance_dict(&self, dict: Ref<Dict>) -> bool {
        let class = self.class();
        let Some(header) = self.counted_header().filter(|header| class.has_dict() && header.fields > 0) else {
            return false;
        };
        let fields = header.field_cells();
        header.filled.set(IN_DICT);
        fields[0].set(dict.into());
        fields.iter().skip(class.first_inline_field()).for_each(|field| field.set(Self::empty()));
        true
    }

    /// An attribute of the instance itself, without a look at its class.
    #[inline]
    pub fn instance_attr(&self, name: &Ref<Str>) -> Option<Self> {
        let header = self.header().filter(|header| header.fields > 0)?;
        if header.filled.get() == IN_DICT {
            return self.existing_dict()?.get_name(name);
        }
        // SAFETY: no Python code runs.
        self.field(unsafe { header.class_ref() }.inline_field(name)?)
    }

    /// Stores an attribute in the instance itself. False if it has nowhere to keep one.
    pub fn set_instance_attr(&self, name: &Ref<Str>, value: Self) -> PyResult<bool> {
        let class = self.class();
        let Some(header) = self.counted_header().filter(|_| class.has_dict()) else { return Ok(false) };
        if header.filled.get() != IN_DICT
            && let Some(index) = class.inline_field(name).or_else(|| class.add_inline_field(name, header.fields.into()))
            && let Some(field) = header.field_cells().get(index)
            && let admit = (|| header.admit(index as u8, &read(field).unwrap_or_else(Self::empty), false))
            && (admit() || Ages::start_run(header, class.first_inline_field()) && admit())
        {
            field.set(value);
            return Ok(true);
        }
        let Some(dict) = self.instance_dict() else { return Ok(false) };
        dict.set_name(name, value).map(|()| true)
    }

    /// Removes an attribute of the instance itself.
    pub fn remove_instance_attr(&self, name: &Ref<Str>) -> Option<Self> {
        if let Some(dict) = self.existing_dict() {
            return dict.table_mut().remove_name(name);
        }
        let (header, class) = (self.header()?, self.class());
        let (index, fields) = (class.inline_field(name)?, header.field_cells());
        let removed = fields.get(index)?.replace(Self::empty()).bound()?;
        let (ages, at) = (Ages::of(header), index - class.first_inline_field());
        if ages.get(at) > 0 {
            fields[0].set((ages.0 & !(Ages::OLDEST << (2 * at))).into());
        } else if index + 1 == usize::from(header.filled.get()) {
            header.filled.set(index as u8);
        }
        Some(removed)
    }
}

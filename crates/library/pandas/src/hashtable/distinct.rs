//! The distinct items of arrays of any dtype, numbered in the order in which they came.

use std::cell::RefCell;

use montane_frames::numbering::{Absent, Numbering, Seen};
use montane_frames::order::{float_key, unsigned_key};
use montane_numpy::prelude::*;
use montane_numpy::scalar::Number;

use super::objects;
use crate::column::{Family, each_object, keys};
use crate::scalars::{Sorts, complex_parts, integer, is_missing, real};

#[derive(Default, State)]
#[state(name = "pandas.DistinctItems")]
struct Items {
    /// Of keys, or of the hashes of the objects.
    #[state(serde)]
    numbering: Numbering,
    objects: HeapVec<Value>,
    #[state(charge = |this: &Self| this.numbering.bytes())]
    memory: Charge,
}

#[derive(State)]
#[state(name = "pandas.Distinct")]
pub struct Distinct {
    kind: Kind,
    items: RefCell<Items>,
    /// Whether objects that cannot be hashed, such as lists, are compared with each other instead of being refused.
    #[state(skip)]
    is_tolerant: bool,
}

/// Which rows to leave out.
#[derive(Clone, Copy, Default)]
pub struct Skip<'a> {
    pub mask: Option<&'a [u8]>,
    /// Whatever `pd.isna` says is missing, but for NaT among integers.
    pub missing: bool,
    pub value: Option<&'a Value>,
}

/// The key that `value` would have in an array of `kind`, if it is a number that could be there.
#[inline]
pub fn key_of(kind: Kind, value: &Value) -> Option<i64> {
    let whole = || match Sorts::of(value) {
        Sorts::INT | Sorts::BOOL => integer(value),
        Sorts::FLOAT => real(value).filter(|number| number.fract() == 0.0).map(|number| number as i128),
        _ => None,
    };
    match Family::of(kind) {
        Family::Signed => whole()?.try_into().ok(),
        Family::Unsigned64 => whole()?.try_into().ok().map(unsigned_key),
        Family::Float if Sorts::of(value) == Sorts::COMPLEX => None,
        Family::Float if kind == Kind::Float32 => real(value).map(|number| float_key((number as f32).into())),
        Family::Float => real(value).map(float_key),
        Family::Object => None,
    }
}

/// What a number would be as an item of a complex `kind`.
pub fn as_complex(kind: Kind, value: &Value) -> Option<Value> {
    let (re, im) = complex_parts(value).or_else(|| Some((real(value)?, 0.0)))?;
    Some(Number::nearest(kind, re, im).item())
}

impl Distinct {
    pub fn new(kind: Kind) -> Self {
        Self { kind, items: RefCell::default(), is_tolerant: false }
    }

    pub fn tolerant(kind: Kind) -> Self {
        Self { is_tolerant: true, ..Self::new(kind) }
    }

    #[inline]
    fn hash(&self, vm: &mut Vm, item: &Value) -> PyResult<i64> {
        objects::hash(vm, item)
            .or_else(|error| if self.is_tolerant && error.is(&exc::TYPE_ERROR) { Ok(0) } else { Err(error) })
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn len(&self) -> usize {
        self.items.borrow().numbering.len()
    }

    fn holds_objects(&self) -> bool {
        Family::of(self.kind) == Family::Object
    }

    fn keys_of(&self, vm: &mut Vm, array: &Array) -> PyResult<Elements<i64>> {
        if Family::of(array.kind()) != Family::of(self.kind) {
            let (expected, got) = (self.kind.name(), array.dtype().name());
            return Err(value_error!("Buffer dtype mismatch, expected '{expected}' but got '{got}'"));
        }
        keys(vm, array)
    }

    /// The table is out of its cell meanwhile, since a charge may start a collection.
    #[inline]
    fn with_numbering<R>(
        &self,
        vm: &mut Vm,
        work: impl FnOnce(&mut Numbering, &mut dyn montane_num::Budget) -> montane_num::Result<R>,
    ) -> PyResult<R> {
        let mut numbering = std::mem::take(&mut self.items.borrow_mut().numbering);
        let outcome = vm.metered(|budget| work(&mut numbering, budget));
        let mut items = self.items.borrow_mut();
        items.memory.resize(numbering.bytes());
        items.numbering = numbering;
        outcome
    }

    pub fn make_room(&self, vm: &mut Vm, more: usize) -> PyResult<()> {
        if self.items.borrow().numbering.has_room(more) {
            return Ok(());
        }
        self.with_numbering(vm, |numbering, budget| numbering.make_room(budget, more))
    }

    /// Adds the items of `array`, and tells `visit` of each row.
    #[inline]
    pub fn number(
        &self,
        vm: &mut Vm,
        array: &Array,
        skip: Skip<'_>,
        mut visit: impl FnMut(usize, Seen),
    ) -> PyResult<()> {
        let mut absent = Absent { mask: skip.mask, keys: [None; 2] };
        if !self.holds_objects() {
            let keys = self.keys_of(vm, array)?;
            let nan = Family::of(self.kind).nan_key().filter(|_| skip.missing);
            absent.keys = [nan, skip.value.and_then(|value| key_of(self.kind, value))];
            return self.with_numbering(vm, |numbering, budget| numbering.number(budget, &keys, absent, visit));
        }
        // One that is missing anyway need not be compared with each row.
        let value = match skip.value {
            Some(value) if skip.missing && is_missing(vm, value)? => None,
            value => value,
        };
        each_object(vm, array, |vm, row, item| {
            let is_absent = absent.masks(row)
                || skip.missing && is_missing(vm, item)?
                || value.map_or(Ok(false), |value| objects::equal(vm, item, value))?;
            visit(row, if is_absent { Seen::Absent } else { self.add_object(vm, item)? });
            Ok(())
        })
    }

    /// Tells `visit` the code of each row of `array`, if it has one.
    #[inline]
    pub fn find_each(&self, vm: &mut Vm, array: &Array, mut visit: impl FnMut(usize, Option<usize>)) -> PyResult<()> {
        if self.holds_objects() {
            return each_object(vm, array, |vm, row, item| self.find(vm, item).map(|code| visit(row, code)));
        }
        let keys = self.keys_of(vm, array)?;
        self.with_numbering(vm, |numbering, budget| numbering.find_each(budget, &keys, visit))
    }

    #[inline]
    pub fn find(&self, vm: &mut Vm, item: &Value) -> PyResult<Option<usize>> {
        if !self.holds_objects() {
            return key_of(self.kind, item).map_or(Ok(None), |key| self.find_key(vm, key));
        }
        let number = if self.kind.is_complex() { as_complex(self.kind, item) } else { None };
        let item = number.as_ref().unwrap_or(item);
        let hash = self.hash(vm, item)?;
        self.find_object(vm, item, hash)
    }

    #[inline]
    fn prepare(&self, vm: &mut Vm) -> PyResult<()> {
        if self.items.borrow().numbering.is_ready() { Ok(()) } else { self.make_room(vm, 0) }
    }

    #[inline]
    pub fn find_key(&self, vm: &mut Vm, key: i64) -> PyResult<Option<usize>> {
        self.prepare(vm).map(|()| self.items.borrow().numbering.find(key))
    }

    #[inline]
    fn find_object(&self, vm: &mut Vm, item: &Value, hash: i64) -> PyResult<Option<usize>> {
        self.prepare(vm)?;
        let mut probes = 0;
        loop {
            let items = self.items.borrow();
            let found = items.numbering.next_match(hash, &mut probes);
            let Some((code, known)) = found.and_then(|code| Some((code, items.objects.get(code)?))) else {
                drop(items);
                return vm.charge_items(probes).map(|()| None);
            };
            if objects::quick_equal(known, item) == Some(true) {
                return Ok(Some(code));
            }
            let known = known.clone();
            drop(items);
            vm.charge(1)?;
            if objects::equal(vm, &known, item)? {
                return Ok(Some(code));
            }
        }
    }

    #[inline]
    fn add_object(&self, vm: &mut Vm, item: &Value) -> PyResult<Seen> {
        let hash = self.hash(vm, item)?;
        if let Some(code) = self.find_object(vm, item, hash)? {
            return Ok(Seen::Again(code));
        }
        self.make_room(vm, 1)?;
        let mut items = self.items.borrow_mut();
        items.objects.add(item.clone())?;
        Ok(Seen::First(items.numbering.push(hash)))
    }
}

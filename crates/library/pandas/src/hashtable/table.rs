//! `HashTable` and its subclasses, which differ only in the dtype that they take.

use std::cell::{Cell, RefCell};

use montane_frames::numbering::Seen;
use montane_numpy::prelude::*;
use montane_numpy::scalar;

use super::distinct::{Distinct, Skip};
use crate::algos::gather;
use crate::column::{Labels, Line, optional_flags};
use crate::missing::is_na;

const SIZE_HINT_LIMIT: i64 = (1 << 20) + 7;

/// Maps items to integers.
#[derive(State)]
#[state(name = "pandas.HashTable")]
pub struct HashTable {
    distinct: Distinct,
    /// For each code. Those past its end map to themselves.
    targets: RefCell<HeapVec<i64>>,
    /// That of masked items.
    na_target: Cell<Option<i64>>,
    size_hint: usize,
}

class!(pub HASH_TABLE: HashTable = ClassDef::new("pandas._libs.hashtable.HashTable").subclassable());

macro_rules! tables {
    ($($class:ident $name:literal $kind:ident),*) => {
        $(class!($class(HASH_TABLE): HashTable =
            ClassDef::new(concat!("pandas._libs.hashtable.", $name, "HashTable")).subclassable());)*

        fn kind_for(class: &Ref<Type>) -> Kind {
            [$((&$class, Kind::$kind)),*].iter().find(|(it, _)| class.is_subclass(it)).map_or(Kind::Object, |it| it.1)
        }

        fn class_for(kind: Kind) -> &'static Class {
            [$((&$class, Kind::$kind)),*].iter().find(|it| it.1 == kind).map_or(&HASH_TABLE, |it| it.0)
        }
    };
}

tables!(
    INT64 "Int64" Int64, OBJECTS "PyObject" Object, STRINGS "String" Object, FLOAT64 "Float64" Float64,
    FLOAT32 "Float32" Float32, INT32 "Int32" Int32, INT16 "Int16" Int16, INT8 "Int8" Int8, UINT64 "UInt64" UInt64,
    UINT32 "UInt32" UInt32, UINT16 "UInt16" UInt16, UINT8 "UInt8" UInt8, COMPLEX128 "Complex128" Complex128,
    COMPLEX64 "Complex64" Complex64
);

#[members(super::HASHTABLE)]
impl Constants {
    #[constant]
    #[name("IntpHashTable")]
    fn intp_table() -> Value {
        INT64.to_value()
    }

    #[constant]
    #[name("SIZE_HINT_LIMIT")]
    fn size_hint_limit() -> i64 {
        SIZE_HINT_LIMIT
    }
}

impl HashTable {
    fn new(kind: Kind, size_hint: i64) -> Self {
        let size_hint = size_hint.clamp(0, SIZE_HINT_LIMIT) as usize;
        Self { distinct: Distinct::new(kind), targets: RefCell::default(), na_target: Cell::new(None), size_hint }
    }

    /// Maps each item to the last row that has it.
    pub fn of_locations(vm: &mut Vm, values: &Array, mask: Option<&Array>) -> PyResult<Ref<Self>> {
        let table = Self::new(values.kind(), values.len() as i64);
        table.map(vm, values, mask, |row| row as i64)?;
        Ref::with_class(class_for(values.kind()), table)
    }

    pub fn len(&self) -> usize {
        self.distinct.len() + usize::from(self.na_target.get().is_some())
    }

    #[inline]
    fn target(&self, code: usize) -> i64 {
        self.targets.borrow().get(code).copied().unwrap_or(code as i64)
    }

    /// Its caller has seen that there is memory.
    #[inline]
    fn set_target(&self, code: usize, target: i64) {
        let mut targets = self.targets.borrow_mut();
        if code >= targets.len() && code as i64 != target {
            let known = targets.len() as i64;
            targets.extend(known..=code as i64);
        }
        if let Some(place) = targets.get_mut(code) {
            *place = target;
        }
    }

    fn map(&self, vm: &mut Vm, values: &Array, mask: Option<&Array>, target: impl Fn(usize) -> i64) -> PyResult<()> {
        let mask = optional_flags(vm, mask)?;
        reserve(values.len().saturating_mul(size_of::<i64>()))?;
        self.distinct.number(vm, values, Skip { mask: mask.as_deref(), ..Skip::default() }, |row, seen| match seen {
            Seen::Absent => self.na_target.set(Some(target(row))),
            Seen::First(code) | Seen::Again(code) => self.set_target(code, target(row)),
        })
    }

    pub fn get(&self, vm: &mut Vm, item: &Value) -> PyResult<Option<i64>> {
        Ok(self.distinct.find(vm, item)?.map(|code| self.target(code)))
    }

    pub fn get_key(&self, vm: &mut Vm, key: i64) -> PyResult<Option<i64>> {
        Ok(self.distinct.find_key(vm, key)?.map(|code| self.target(code)))
    }

    pub fn get_na(&self) -> Option<i64> {
        self.na_target.get()
    }

    pub fn lookup(&self, vm: &mut Vm, values: &Array, mask: Option<&Array>) -> PyResult<Array> {
        let mask = optional_flags(vm, mask)?;
        Array::build(&[values.len()], |out: &mut [i64]| {
            self.distinct.find_each(vm, values, |row, code| out[row] = code.map_or(-1, |code| self.target(code)))?;
            let masked = out.iter_mut().zip(mask.as_deref().unwrap_or_default()).filter(|&(_, &flag)| flag != 0);
            masked.for_each(|(place, _)| *place = self.na_target.get().unwrap_or(-1));
            Ok(())
        })
    }

    /// The label of each row, and the items that are new. Those get the labels from `first_label` on.
    fn label(&self, vm: &mut Vm, values: &Array, skip: Skip<'_>, labels: (i64, i64)) -> PyResult<(Array, Array)> {
        let ((first_label, sentinel), mut firsts) = (labels, Vec::new());
        let labels = Array::build(&[values.len()], |out: &mut [i64]| {
            self.distinct.number(vm, values, skip, |row, seen| {
                out[row] = match seen {
                    Seen::Absent => sentinel,
                    Seen::Again(code) => self.target(code),
                    Seen::First(code) => {
                        self.set_target(code, first_label.wrapping_add(firsts.len() as i64));
                        firsts.push(row as i64);
                        self.target(code)
                    }
                };
            })
        })?;
        Ok((gather(vm, values, &firsts)?, labels))
    }

    /// How many buckets pandas's table would have. `memory_usage` prints what follows from that.
    fn buckets(&self) -> usize {
        let wanted = self.size_hint.max(self.distinct.len()).min(1 << 29);
        let buckets = wanted.next_power_of_two().max(4);
        if wanted > upper_bound(buckets) { buckets * 2 } else { buckets }
    }

    pub fn nominal_size(&self) -> u64 {
        let buckets = self.buckets() as u64;
        40 + (buckets / 32).max(1) * 4 + buckets * (self.distinct.kind().size() as u64 + 8)
    }
}

fn upper_bound(buckets: usize) -> usize {
    (buckets as f64 * 0.77 + 0.5) as usize
}

#[members(HASH_TABLE)]
impl Methods {
    fn __new__(
        cls: &Ref<Type>,
        #[named]
        #[default(1)]
        size_hint: i64,
        #[named] _uses_mask: Option<&Value>,
    ) -> PyResult<Ref<HashTable>> {
        Ref::with_class(cls, HashTable::new(kind_for(cls), size_hint))
    }

    fn __len__(this: &Ref<HashTable>) -> usize {
        this.len()
    }

    fn __contains__(vm: &mut Vm, this: &Ref<HashTable>, key: &Value) -> PyResult<bool> {
        Ok(is_na(key) && this.get_na().is_some() || this.get(vm, key)?.is_some())
    }

    fn sizeof(this: &Ref<HashTable>, #[named] _deep: Option<&Value>) -> u64 {
        this.nominal_size()
    }

    fn get_state(this: &Ref<HashTable>) -> PyResult<Ref<Dict>> {
        let (state, len) = (Dict::empty(), this.distinct.len());
        state.set_name(s!("n_buckets"), this.buckets())?;
        state.set_name(s!("size"), len)?;
        state.set_name(s!("n_occupied"), len)?;
        state.set_name(s!("upper_bound"), upper_bound(this.buckets()))?;
        Ok(state)
    }

    fn get_item(vm: &mut Vm, this: &Ref<HashTable>, val: &Value) -> PyResult<i64> {
        this.get(vm, val)?.ok_or_else(|| mapping::missing_key(val))
    }

    fn set_item(vm: &mut Vm, this: &Ref<HashTable>, key: &Value, val: i64) -> PyResult<()> {
        let item = Array::zeros(&[1], this.distinct.kind())?;
        scalar::set(vm, &item, 0, key)?;
        this.map(vm, &item, None, |_| val)
    }

    #[name("get_na")]
    fn na_item(this: &Ref<HashTable>) -> PyResult<i64> {
        this.get_na().ok_or_else(|| PyErr::new(&exc::KEY_ERROR, "NA"))
    }

    fn set_na(this: &Ref<HashTable>, val: i64) {
        this.na_target.set(Some(val));
    }

    fn map_locations(vm: &mut Vm, this: &Ref<HashTable>, values: Line, #[named] mask: Option<Array>) -> PyResult<()> {
        this.map(vm, &values, mask.as_ref(), |row| row as i64)
    }

    fn map_keys_to_values(vm: &mut Vm, this: &Ref<HashTable>, keys: Line, values: Labels) -> PyResult<()> {
        montane_frames::pace::same_length(keys.len(), values.len())?;
        this.map(vm, &keys, None, |row| values[row])
    }

    #[alias("get_indexer")]
    #[name("lookup")]
    fn look_up(vm: &mut Vm, this: &Ref<HashTable>, values: Line, #[named] mask: Option<Array>) -> PyResult<Array> {
        this.lookup(vm, &values, mask.as_ref())
    }

    fn unique(
        vm: &mut Vm,
        this: &Ref<HashTable>,
        values: Line,
        #[named]
        #[default(false)]
        return_inverse: bool,
        #[named] mask: Option<Array>,
    ) -> PyResult<Value> {
        if return_inverse {
            return this.label(vm, &values, Skip::default(), (0, -1)).map(Value::from);
        }
        let (flags, mut firsts, mut has_na) = (optional_flags(vm, mask.as_ref())?, Vec::new(), false);
        this.distinct.number(vm, &values, Skip { mask: flags.as_deref(), ..Skip::default() }, |row, seen| {
            if matches!(seen, Seen::First(_)) || matches!(seen, Seen::Absent) && !std::mem::replace(&mut has_na, true) {
                firsts.push(row as i64);
            }
        })?;
        let uniques = gather(vm, &values, &firsts)?;
        Ok(match mask {
            Some(mask) => (uniques, gather(vm, &mask, &firsts)?.into_dtype(vm, &Kind::UInt8.into())?).into(),
            None => uniques.into(),
        })
    }

    fn factorize(
        vm: &mut Vm,
        this: &Ref<HashTable>,
        values: Line,
        #[named]
        #[default(-1)]
        na_sentinel: i64,
        #[named] na_value: Option<&Value>,
        #[named] mask: Option<Array>,
        #[named]
        #[default(true)]
        ignore_na: bool,
    ) -> PyResult<(Array, Array)> {
        let mask = optional_flags(vm, mask.as_ref())?;
        let skip = match mask.as_deref() {
            _ if !ignore_na => Skip::default(),
            Some(mask) => Skip { mask: Some(mask), ..Skip::default() },
            None => Skip { mask: None, missing: true, value: na_value },
        };
        this.label(vm, &values, skip, (0, na_sentinel))
    }

    fn get_labels(
        vm: &mut Vm,
        this: &Ref<HashTable>,
        values: Line,
        uniques: &Value,
        #[named]
        #[default(0)]
        count_prior: i64,
        #[named]
        #[default(-1)]
        na_sentinel: i64,
        #[named] na_value: Option<&Value>,
        #[named] mask: Option<Array>,
    ) -> PyResult<Array> {
        let mask = optional_flags(vm, mask.as_ref())?;
        let skip = Skip { mask: mask.as_deref(), missing: mask.is_none(), value: na_value };
        let (new, labels) = this.label(vm, &values, skip, (count_prior, na_sentinel))?;
        vm.call_method(uniques, s!("_extend"), &[new.into()]).map(|_| labels)
    }

    fn get_labels_groupby(vm: &mut Vm, this: &Ref<HashTable>, values: Line) -> PyResult<(Array, Array)> {
        let skip = Skip { value: Some(&Value::int(-1)), ..Skip::default() };
        this.label(vm, &values, skip, (0, -1)).map(|(uniques, labels)| (labels, uniques))
    }
}

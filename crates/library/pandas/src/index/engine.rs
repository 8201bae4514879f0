//! Finding labels: in a hash table, or by bisection if the index is sorted and large or has repeats.

use std::cell::Cell;
use std::ops::Range;

use montane_frames::order::{float_key, unsigned_key};
use montane_numpy::prelude::*;
use montane_numpy::scalar::Number;

use super::label::{Flavour, Label};
use crate::algos::trend;
use crate::column::{Family, any, call_helper, flags, keys, map_objects};
use crate::hashtable::{HashTable, list_matches, locate_all, objects};
use crate::missing::is_matching_na;
use crate::scalars::{Sorts, is_missing};

/// What an engine searches.
#[derive(State)]
#[state(name = "pandas.EngineSource", check = Self::is_valid)]
pub struct Source {
    pub values: Array,
    pub mask: Option<Array>,
    pub flavour: Flavour,
    pub is_large: bool,
}

class!(SOURCE: Source = ClassDef::new("@pandas.engine_source").hidden());

#[derive(Clone, Copy, State)]
#[state(name = "pandas.EngineOrder")]
pub struct Order {
    pub increasing: bool,
    pub decreasing: bool,
}

/// Each fact is worked out when it is first needed.
#[derive(Default, State)]
#[state(name = "pandas.Engine")]
pub struct Engine {
    source: Slot<Option<Ref<Source>>>,
    pub table: Slot<Option<Ref<HashTable>>>,
    pub order: Cell<Option<Order>>,
    pub unique: Cell<Option<bool>>,
}

impl Source {
    fn is_valid(&self) -> bool {
        self.values.is_valid() && self.mask.as_ref().is_none_or(Array::is_valid)
    }

    fn key_at(&self, row: usize) -> PyResult<i64> {
        let offset = self.values.offset_of(row);
        if self.values.holds::<i64>() {
            return self.values.read_at(offset);
        }
        let number = Number::read(&self.values, offset)?;
        Ok(match (Family::of(self.values.kind()), number.to_i128()) {
            (Family::Unsigned64, Some(whole)) => unsigned_key(whole as u64),
            (Family::Signed, Some(whole)) => whole as i64,
            _ => float_key(number.to_f64()),
        })
    }

    /// The first row that is not `before` the label, if the values are sorted.
    fn bisect(&self, mut is_before: impl FnMut(usize) -> PyResult<bool>) -> PyResult<usize> {
        let (mut low, mut high) = (0, self.values.len());
        while low < high {
            let middle = low.midpoint(high);
            if is_before(middle)? { low = middle + 1 } else { high = middle }
        }
        Ok(low)
    }

    fn rows_of_key(&self, key: i64) -> PyResult<Range<usize>> {
        Ok(self.bisect(|row| Ok(self.key_at(row)? < key))?..self.bisect(|row| Ok(self.key_at(row)? <= key))?)
    }

    /// The rows that have `label`, if the values are sorted.
    fn rows_of(&self, vm: &mut Vm, label: &Label) -> PyResult<Range<usize>> {
        let object = match label {
            Label::Key(key) => return self.rows_of_key(*key),
            Label::Object(object) if !is_missing(vm, object)? => object,
            _ => return Ok(0..0),
        };
        let mut bound = |op| {
            self.bisect(|row| {
                let item = montane_numpy::scalar::item(vm, &self.values, self.values.offset_of(row))?;
                vm.compare(op, &item, object)
            })
        };
        match bound(CompareOp::Lt).and_then(|start| Ok(start..bound(CompareOp::Le)?)) {
            Err(error) if error.is(&exc::TYPE_ERROR) => Ok(0..0),
            rows => rows,
        }
    }

    /// Which rows have `label`.
    fn matches(&self, vm: &mut Vm, label: &Label) -> PyResult<Array> {
        let masked = self.mask.as_ref().map(|mask| flags(vm, mask)).transpose()?;
        let is_masked = |row: usize| masked.as_ref().is_some_and(|mask| mask.get(row).is_some_and(|&flag| flag != 0));
        let key = match label {
            Label::Key(key) => Some(*key),
            Label::Masked => None,
            Label::Object(object) => {
                let is_null = is_missing(vm, object)?;
                return map_objects(vm, &self.values, |vm, item| {
                    Ok(Bool::from(
                        is_null && is_matching_na(vm, item, object, false)? || objects::equal(vm, item, object)?,
                    ))
                });
            }
        };
        let all = if key.is_some() { Some(keys(vm, &self.values)?) } else { None };
        vm.charge_items(self.values.len())?;
        Array::build(&[self.values.len()], |out: &mut [Bool]| {
            let all = all.as_deref().unwrap_or_default();
            for (row, place) in out.iter_mut().enumerate() {
                *place = key.map_or_else(|| is_masked(row), |key| all[row] == key && !is_masked(row)).into();
            }
            Ok(())
        })
    }
}

/// A row as its number, several as a slice.
fn range_result(rows: Range<usize>) -> Option<Value> {
    match rows.len() {
        0 => None,
        1 => Some(rows.start.into()),
        _ => Some(Slice::new(rows.start.into(), rows.end.into(), Value::none()).into()),
    }
}

/// A row as its number, several as their mask.
fn mask_result(vm: &mut Vm, mask: Array) -> PyResult<Option<Value>> {
    let rows = flags(vm, &mask)?;
    let Some(first) = memchr::memchr(1, &rows) else { return Ok(None) };
    Ok(Some(if memchr::memchr(1, &rows[first + 1..]).is_none() { first.into() } else { mask.into() }))
}

/// Whether it is, or is a tuple with, something that cannot be a label.
fn is_invalid(vm: &mut Vm, label: &Value) -> PyResult<bool> {
    if label.is_inline() || label.exact::<Str>().is_some() {
        return Ok(false);
    }
    match vm.hash(label) {
        Err(error) if error.is(&exc::TYPE_ERROR) => Ok(true),
        outcome => outcome.map(|_| false),
    }
}

impl Engine {
    pub fn reset(&self, source: Option<Ref<Source>>) {
        self.source.set(source);
        self.table.set(None);
        self.order.set(None);
        self.unique.set(None);
    }

    #[inline]
    pub fn source(&self) -> PyResult<Ref<Source>> {
        self.source.get().ok_or_else(|| type_error!("the engine has no values"))
    }

    #[inline]
    fn table(&self, vm: &mut Vm) -> PyResult<Ref<HashTable>> {
        if let Some(table) = self.table.get() {
            return Ok(table);
        }
        let source = self.source()?;
        let table = HashTable::of_locations(vm, &source.values, source.mask.as_ref())?;
        self.unique.set(Some(table.len() == source.values.len()));
        self.table.set(Some(table.clone()));
        Ok(table)
    }

    pub fn is_unique(&self, vm: &mut Vm) -> PyResult<bool> {
        if self.unique.get().is_none() && self.source()?.is_large {
            self.order(vm)?;
        }
        if self.unique.get().is_none() {
            self.table(vm)?;
        }
        Ok(self.unique.get() == Some(true))
    }

    pub fn order(&self, vm: &mut Vm) -> PyResult<Order> {
        if let Some(order) = self.order.get() {
            return Ok(order);
        }
        let source = self.source()?;
        let masked = source.mask.as_ref().map(|mask| flags(vm, mask)).transpose()?;
        let trend = match any(vm, masked.as_deref().unwrap_or_default(), |_, flag| flag != 0)? {
            true => None,
            false => match trend(vm, &source.values, source.flavour.is_time()) {
                Err(error) if error.is(&exc::TYPE_ERROR) || error.is(&exc::ARITHMETIC_ERROR) => None,
                outcome => Some(outcome?),
            },
        };
        if trend.is_some_and(|trend| trend.strict) {
            self.unique.set(Some(true));
        }
        let (increasing, decreasing) = trend.map_or((false, false), |trend| (trend.increasing, trend.decreasing));
        self.order.set(Some(Order { increasing, decreasing }));
        Ok(Order { increasing, decreasing })
    }

    /// The result of `get_loc`.
    pub fn locate(&self, vm: &mut Vm, label: &Value) -> PyResult<Option<Value>> {
        if is_invalid(vm, label)? {
            return Err(type_error!("'{}' is an invalid key", vm.str(label)?));
        }
        let source = self.source()?;
        let Some(label) = source.flavour.label(vm, source.values.kind(), source.mask.is_some(), label)? else {
            return Ok(None);
        };
        if !(source.is_large && self.order(vm)?.increasing) {
            let table = self.table(vm)?;
            if self.unique.get() == Some(true) {
                let row = match &label {
                    Label::Key(key) => table.get_key(vm, *key)?,
                    Label::Object(object) => table.get(vm, object)?,
                    Label::Masked => table.get_na(),
                };
                return Ok(row.map(Value::int));
            }
        }
        if self.order(vm)?.increasing {
            return source.rows_of(vm, &label).map(range_result);
        }
        let mask = source.matches(vm, &label)?;
        mask_result(vm, mask)
    }

    /// Whether it is quicker to bisect for each of `targets` than to hash.
    fn prefers_bisection(&self, vm: &mut Vm, source: &Source, targets: &Array) -> PyResult<bool> {
        let family = Family::of(source.values.kind());
        Ok(family != Family::Object
            && family == Family::of(targets.kind())
            && source.mask.is_none()
            && targets.len() <= source.values.len() / 32
            && self.order(vm)?.increasing)
    }

    /// The row of each target, or -1. The values are unique.
    pub fn locate_each(&self, vm: &mut Vm, targets: &Array, mask: Option<&Array>) -> PyResult<Array> {
        let source = self.source()?;
        if !(source.is_large && self.table.get().is_none() && self.prefers_bisection(vm, &source, targets)?) {
            return self.table(vm)?.lookup(vm, targets, mask);
        }
        let wanted = keys(vm, targets)?;
        Array::build(&[wanted.len()], |out: &mut [i64]| {
            out.iter_mut().zip(&*wanted).try_for_each(|(place, &key)| {
                *place = source.rows_of_key(key)?.next().map_or(-1, |row| row as i64);
                vm.charge(32)
            })
        })
    }

    pub fn locate_all(&self, vm: &mut Vm, targets: &Array, mask: Option<&Array>) -> PyResult<(Array, Array)> {
        let source = self.source()?;
        if self.prefers_bisection(vm, &source, targets)? {
            let found = keys(vm, targets)?;
            let found = found.iter().map(|&key| vm.charge(32).and_then(|()| source.rows_of_key(key)));
            let found = found.collect::<PyResult<Vec<_>>>()?;
            return list_matches(vm, found.into_iter().map(|rows| rows.map(|row| row as i64)));
        }
        let (values, targets) = (with_plain_nulls(vm, &source.values)?, with_plain_nulls(vm, targets)?);
        locate_all(vm, (&values, source.mask.as_ref()), (&targets, mask))
    }
}

/// With each missing object that is not equal to its like replaced by something that is.
fn with_plain_nulls(vm: &mut Vm, values: &Array) -> PyResult<Array> {
    let odd = Sorts::NAT_DATETIME64 | Sorts::NAT_TIMEDELTA64 | Sorts::DECIMAL;
    if values.kind() != Kind::Object || crate::column::sorts_within(vm, values, Sorts::ALL.without(odd))?.is_some() {
        return Ok(values.clone());
    }
    let plain = call_helper(vm, "_pandas_engines", s!("with_plain_nulls"), &[values.clone().into()])?;
    montane_numpy::coerce::array(vm, &plain, None)
}

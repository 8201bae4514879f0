//! `pandas._libs.tslibs`
//!
//! The modules that pandas imports are Python. What they do once for each item of a column, and what the scalars do
//! most, is in the native module `pandas._libs._time`.

mod arithmetic;
mod calendar;
mod format;
mod parse;
mod span;
mod stamp;
mod zone;

pub use span::{Span, TIMEDELTA, timedelta};
pub use stamp::{Stamp, TIMESTAMP, timestamp, wall_of};

use montane_frames::time::{NAT, Reso};
use montane_numpy::prelude::*;
use montane_stdlib::datetime::{DATETIME, Moment};

module!(pub TIME = ModuleDef::new("pandas._libs._time"));

// These two give pandas's C modules access to each other. Nothing is in them.
module!(pub DATETIME_API = ModuleDef::new("pandas._libs.pandas_datetime"));
module!(pub PARSER_API = ModuleDef::new("pandas._libs.pandas_parser"));

// The bases of classes that are written in Python, by which native code knows their instances.
class!(pub NAT_TYPE(DATETIME): Moment = ClassDef::new("pandas._libs._time._NaT").subclassable());
class!(pub PERIOD(OBJECT): Object = ClassDef::new("pandas._libs._time._Period").subclassable());
class!(pub BASE_OFFSET(OBJECT): Object = ClassDef::new("pandas._libs._time._Offset").subclassable());

#[inline]
pub fn is_nat(value: &Value) -> bool {
    value.downcast::<Moment>().is_some() && value.is_instance(&NAT_TYPE)
}

/// What native code needs of the Python modules.
#[derive(Default, State)]
#[state(name = "pandas.TimeScalars")]
struct Scalars {
    nat: Slot<Option<Value>>,
    timestamp: Slot<Option<Value>>,
    timedelta: Slot<Option<Value>>,
}

class!(SCALARS: Scalars = ClassDef::new("@pandas.time_scalars").hidden());

fn remembered(
    vm: &mut Vm,
    slot: fn(&Scalars) -> &Slot<Option<Value>>,
    find: fn(&mut Vm) -> PyResult<Value>,
) -> PyResult<Value> {
    let scalars = vm.state::<Scalars>();
    if let Some(known) = slot(&scalars).get() {
        return Ok(known);
    }
    let found = find(vm)?;
    slot(&scalars).set(Some(found.clone()));
    Ok(found)
}

pub fn nat(vm: &mut Vm) -> PyResult<Value> {
    remembered(vm, |it| &it.nat, |vm| vm.import_attr("pandas._libs.tslibs.nattype", s!("NaT")))
}

fn as_class(value: Value) -> PyResult<Ref<Type>> {
    value.into_ref().map_err(|value| type_error!("expected a class, not {}", value.type_name()))
}

fn timestamp_class(vm: &mut Vm) -> PyResult<Ref<Type>> {
    as_class(remembered(
        vm,
        |it| &it.timestamp,
        |vm| vm.import_attr("pandas._libs.tslibs.timestamps", s!("Timestamp")),
    )?)
}

fn timedelta_class(vm: &mut Vm) -> PyResult<Ref<Type>> {
    as_class(remembered(
        vm,
        |it| &it.timedelta,
        |vm| vm.import_attr("pandas._libs.tslibs.timedeltas", s!("Timedelta")),
    )?)
}

/// A parameter that is numpy's number for a unit.
#[derive(Clone, Copy)]
struct Unit(Reso);

impl FromValue<'_> for Unit {
    #[inline]
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        Reso::from_code(vm.to_i64(value)?)
            .map(Self)
            .ok_or_else(|| error!(exc::NOT_IMPLEMENTED_ERROR, "Only resolutions 's', 'ms', 'us', 'ns' are supported."))
    }
}

/// How many items a loop handles between two looks at the limits.
const PIECE: usize = 4096;

/// An array of the same shape, with `missing` for each NaT.
#[inline]
fn map_counts<T: Element>(
    vm: &mut Vm,
    counts: &Array,
    missing: T,
    mut convert: impl FnMut(&mut Vm, i64) -> PyResult<T>,
) -> PyResult<Array> {
    let items = counts.elements::<i64>(vm)?;
    Array::build(counts.shape(), |out: &mut [T]| {
        for (out, items) in out.chunks_mut(PIECE).zip(items.chunks(PIECE)) {
            vm.charge_items(items.len())?;
            for (out, &count) in out.iter_mut().zip(items) {
                *out = if count == NAT { missing } else { convert(vm, count)? };
            }
        }
        Ok(())
    })
}

/// As [`map_counts`]. Where `convert` fails the result is NaT, and the first such count is given too.
#[inline]
fn try_counts(vm: &mut Vm, counts: &Array, convert: impl Fn(i64) -> Option<i64>) -> PyResult<(Array, Option<i64>)> {
    let mut failed = None;
    let converted = map_counts(vm, counts, NAT, |_, count| {
        Ok(convert(count).unwrap_or_else(|| {
            failed.get_or_insert(count);
            NAT
        }))
    })?;
    Ok((converted, failed))
}

/// As [`map_counts`], for objects.
#[inline]
fn box_counts(
    vm: &mut Vm,
    counts: &Array,
    missing: &Value,
    mut convert: impl FnMut(&mut Vm, i64) -> PyResult<Value>,
) -> PyResult<Array> {
    let (items, mut objects) = (counts.elements::<i64>(vm)?, HeapVec::new());
    objects.grow(items.len())?;
    for items in items.chunks(256) {
        vm.charge(items.len())?;
        for &count in items {
            objects.push(if count == NAT { missing.clone() } else { convert(vm, count)? });
        }
    }
    Array::from_objects(objects).reshaped(vm, counts.shape())
}

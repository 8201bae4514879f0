//! What kind of things an array holds.

use montane_numpy::prelude::*;

use super::{LIB, infer_in_python};
use crate::column::{all_objects, sorts_within};
use crate::scalars::Sorts;

/// What may stand for a missing datetime or timedelta.
fn time_nulls(skipna: bool) -> Sorts {
    Sorts::NONE | Sorts::NAN | Sorts::NAT | Sorts::NA.when(skipna)
}

fn datetimes() -> Sorts {
    Sorts::DATETIME | Sorts::NAT_DATETIME64
}

pub fn datetimes64() -> Sorts {
    Sorts::DATETIME64 | Sorts::NAT_DATETIME64
}

pub fn timedeltas() -> Sorts {
    Sorts::TIMEDELTA | Sorts::TIMEDELTA64 | Sorts::NAT_TIMEDELTA64
}

fn dates() -> Sorts {
    Sorts::DATE | Sorts::DATETIME | Sorts::NAT
}

fn numbers() -> Sorts {
    Sorts::INT | Sorts::FLOAT | Sorts::NAN
}

/// The name for a set of sorts, but for periods and intervals, where the items must also agree.
fn name_of(found: Sorts, skipna: bool) -> &'static str {
    let (skipped, time_nulls) = (Sorts::NULL.when(skipna), time_nulls(skipna));
    let rules = [
        ("string", Sorts::STR, skipped),
        ("integer", Sorts::INT, skipped),
        ("floating", Sorts::FLOAT | Sorts::NAN.when(!skipna), Sorts::NAN | skipped),
        ("integer-na", Sorts::INT, Sorts::NAN),
        ("mixed-integer-float", Sorts::INT, numbers() | skipped),
        ("boolean", Sorts::BOOL, skipped),
        ("datetime", Sorts::NAT, Sorts::NULL),
        ("datetime64", datetimes64(), time_nulls),
        ("timedelta", timedeltas(), time_nulls),
        ("datetime", datetimes(), time_nulls),
        ("date", dates(), skipped),
        ("time", Sorts::TIME, skipped),
        ("decimal", Sorts::DECIMAL, skipped),
        ("complex", Sorts::COMPLEX, Sorts::NULL),
        ("bytes", Sorts::BYTES, skipped),
        ("period", Sorts::PERIOD, self::time_nulls(false)),
        ("interval", Sorts::INTERVAL, Sorts::NONE | Sorts::NAN),
        ("mixed-integer", Sorts::INT, Sorts::ALL),
    ];
    let fits = |&&(_, needed, others): &&(_, Sorts, Sorts)| found.meets(needed) && found.is_within(needed | others);
    rules.iter().find(fits).map_or(if found.is_within(skipped) { "empty" } else { "mixed" }, |rule| rule.0)
}

fn infer(vm: &mut Vm, values: &Array, skipna: bool) -> PyResult<&'static str> {
    let name = match values.kind().family() {
        b'i' | b'u' => "integer",
        b'f' => "floating",
        b'c' => "complex",
        b'b' => "boolean",
        b'U' | b'T' => "string",
        b'S' => "bytes",
        b'M' => "datetime64",
        b'm' => "timedelta64",
        _ => name_of(sorts_within(vm, values, Sorts::ALL)?.unwrap_or_default(), skipna),
    };
    let check = match name {
        "period" => s!("is_period_array"),
        "interval" => s!("is_interval_array"),
        _ => return Ok(name),
    };
    let verdict = infer_in_python(vm, check, &[values.clone().into()])?;
    Ok(if vm.truth(&verdict)? { name } else { "mixed" })
}

/// Whether the dtype is of one of `families`, or there are objects and all are `wanted` or `tolerated`.
fn holds(vm: &mut Vm, values: &Array, families: &[u8], wanted: Sorts, tolerated: Sorts) -> PyResult<bool> {
    match values.kind() {
        _ if values.is_empty() => Ok(false),
        Kind::Object => Ok(sorts_within(vm, values, wanted | tolerated)?.is_some()),
        kind => Ok(families.contains(&kind.family())),
    }
}

/// As [`holds`], but what could be missing in any column is not enough.
fn holds_times(vm: &mut Vm, values: &Array, wanted: Sorts, skipna: bool) -> PyResult<bool> {
    let found =
        if values.kind() == Kind::Object { sorts_within(vm, values, wanted | time_nulls(skipna))? } else { None };
    Ok(found.is_some_and(|found| !found.is_within(Sorts::NULL)))
}

macro_rules! validators {
    ($($name:ident $default:literal |$vm:ident, $values:ident, $skipna:ident| $body:expr;)*) => {
        #[members(LIB)]
        impl Validators {$(
            fn $name($vm: &mut Vm, $values: Array, #[named] #[default($default)] skipna: bool) -> PyResult<bool> {
                let $skipna = skipna;
                $body
            }
        )*}
    };
}

validators! {
    is_string_array false |vm, values, skip| holds(vm, &values, b"UT", Sorts::STR, Sorts::NULL.when(skip));
    is_bool_array false |vm, values, skip| holds(vm, &values, b"b", Sorts::BOOL, Sorts::NULL.when(skip));
    is_integer_array true |vm, values, skip| holds(vm, &values, b"iu", Sorts::INT, Sorts::NULL.when(skip));
    is_float_array true |vm, values, skip| holds(vm, &values, b"f", Sorts::FLOAT | Sorts::NAN, Sorts::NULL.when(skip));
    is_integer_float_array true |vm, values, skip| holds(vm, &values, b"iu", numbers(), Sorts::NULL.when(skip));
    is_date_array false |vm, values, skip| holds(vm, &values, b"", dates(), Sorts::NULL.when(skip));
    is_time_array false |vm, values, skip| holds(vm, &values, b"", Sorts::TIME, Sorts::NULL.when(skip));
    is_datetime_array true |vm, values, skip| holds_times(vm, &values, datetimes(), skip);
    is_datetime64_array true |vm, values, skip| holds_times(vm, &values, datetimes64(), skip);
    is_timedelta_or_timedelta64_array true |vm, values, skip| holds_times(vm, &values, timedeltas(), skip);
}

#[members(LIB)]
impl Functions {
    /// A name for the type of the items of `value`, such as "string", "floating" or "mixed".
    fn infer_dtype(
        vm: &mut Vm,
        #[named] value: &Value,
        #[named]
        #[default(true)]
        skipna: bool,
    ) -> PyResult<Value> {
        let mut value = value.clone();
        if value.downcast::<NdArray>().is_none() && value.exact::<List>().is_none() {
            value = infer_in_python(vm, s!("name_or_items"), &[value])?;
        }
        let values = match value.downcast::<NdArray>() {
            Some(array) => array.get(),
            None if value.downcast::<Str>().is_some() => return Ok(value),
            None => Array::from_objects(vm.collect(&value)?),
        };
        infer(vm, &values, skipna).map(Value::from)
    }

    /// The first item that numpy would make a number of though it is none, and whether a numpy NaT came before it.
    fn first_non_numeric(vm: &mut Vm, values: Array) -> PyResult<(Option<Value>, bool)> {
        let (mut found, mut has_nat) = (None, false);
        all_objects(vm, &values, |_, _, item| {
            let sort = Sorts::of(item);
            has_nat |= sort.meets(Sorts::NAT_DATETIME64 | Sorts::NAT_TIMEDELTA64);
            let is_text = sort.meets(Sorts::STR | Sorts::BYTES) || item.downcast::<ByteArray>().is_some();
            found = (is_text || sort.meets(Sorts::DATETIME64 | Sorts::TIMEDELTA64)).then(|| item.clone());
            Ok(found.is_none())
        })?;
        Ok((found, has_nat))
    }
}

//! `datetime`
//!
//! A `tzinfo` written in Python is called like `__hash__` or `__eq__`: the program cannot be dumped meanwhile.

mod arithmetic;
mod date;
mod moment;
mod text;
mod time;
mod timedelta;
mod timestamps;
mod tzinfo;

pub use moment::{DATE, DATETIME, Moment};
pub(crate) use text::{format_moment, parse_by_format};
pub use time::{TIME, TimeOfDay};
pub use timedelta::{Delta, TIMEDELTA};
pub(crate) use tzinfo::from_utc_argument;
pub use tzinfo::{TIMEZONE, TZINFO, Timezone, utc};

use montane_time::Invalid;
use montane_vm::prelude::*;

module!(pub MODULE = ModuleDef::new("datetime").doc("Dates, times, durations and time zones."));

#[members(MODULE)]
impl Constants {
    #[constant]
    fn MINYEAR() -> i64 {
        1
    }

    #[constant]
    fn MAXYEAR() -> i64 {
        9999
    }

    #[constant]
    fn UTC(vm: &mut Vm) -> Value {
        tzinfo::utc(vm)
    }

    #[constant]
    fn __all__() -> PyResult<Ref<Tuple>> {
        Tuple::from_items(["date", "datetime", "time", "timedelta", "timezone", "tzinfo", "MINYEAR", "MAXYEAR", "UTC"])
    }
}

#[inline]
pub(crate) fn valid<T>(checked: montane_time::Result<T>) -> PyResult<T> {
    checked.map_err(|Invalid(message)| PyErr::new(&exc::VALUE_ERROR, message))
}

/// An integer argument that CPython reads as a C `int`.
#[derive(Clone, Copy)]
pub(crate) struct Field(pub i64);

impl Field {
    #[inline]
    pub(crate) fn of(vm: &mut Vm, value: &Value) -> PyResult<i64> {
        let number = match value.as_small_int() {
            Some(small) => small,
            None => {
                vm.index(value)?.as_i64().ok_or_else(|| overflow_error!("Python int too large to convert to C long"))?
            }
        };
        match i32::try_from(number) {
            Ok(_) => Ok(number),
            Err(_) if number > 0 => Err(overflow_error!("signed integer is greater than maximum")),
            Err(_) => Err(overflow_error!("signed integer is less than minimum")),
        }
    }

    /// A required argument of a constructor, which has to declare it optional to accept pickled state too.
    #[inline]
    fn required(vm: &mut Vm, value: Given<&Value>, name: &str, position: usize) -> PyResult<i64> {
        Self::of(
            vm,
            value.0.ok_or_else(|| type_error!("function missing required argument '{name}' (pos {position})"))?,
        )
    }
}

impl FromValue<'_> for Field {
    #[inline]
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        Self::of(vm, value).map(Self)
    }
}

#[inline]
fn field_or(given: Given<Field>, default: i64) -> i64 {
    given.0.map_or(default, |field| field.0)
}

/// The bytes that `__reduce__` made, if that is what a constructor's first argument is. Python 2 wrote them as text.
fn pickled<const N: usize>(first: Option<&Value>) -> Option<[u8; N]> {
    let first = first.filter(|first| first.as_small_int().is_none())?;
    if let Some(bytes) = first.downcast::<Bytes>() {
        return bytes[..].try_into().ok();
    }
    let text = first.downcast::<Str>().filter(|text| text.len() == N)?.as_str()?;
    text.chars().map(|c| u8::try_from(c).ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// What `__reduce__` gives for the state of a date, time or datetime.
fn reduction(this: &Value, state: &[u8], tzinfo: &Value) -> PyResult<(Ref<Type>, Ref<Tuple>)> {
    let state = Bytes::new(state)?;
    Ok((this.class(), if tzinfo.is_none() { tuple![state] } else { tuple![state, tzinfo] }))
}

/// Calls a subclass with these fields, and with `fold=1` if that is set.
fn call_subclass(vm: &mut Vm, class: &Ref<Type>, fields: &[i64], tzinfo: &Value, fold: bool) -> PyResult<Value> {
    let fields = fields.iter().map(|&field| Value::int(field));
    let values: Vec<_> = fields.chain([tzinfo.clone()]).chain(fold.then(|| Value::int(1))).collect();
    vm.call_with(class.as_value(), Args::with_keywords(&values, &[s!("fold").clone()][..usize::from(fold)]))
}

/// Spreads a count of days or microseconds over the bits of a hash.
fn scatter(count: i64) -> i64 {
    (count.cast_unsigned().wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29) >> 3).cast_signed()
}

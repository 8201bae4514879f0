//! numpy's scalars, and reading and writing single items.
//!
//! An `offset` is that of one of the array's items, as [`Array::cursor`] gives them.

mod arithmetic;
mod classes;
mod construct;
mod generic;
mod limits;
mod number;
mod numeric;
mod operators;
mod read;
mod strings;
mod time;
mod void;
mod write;

pub use classes::*;
pub use number::{Number, boolean};
pub use read::{get, item};
pub use time::{time, time_of};
pub use void::Void;
pub use write::set;

use crate::prelude::*;

/// The kind of a numpy scalar, or `None` for any other object.
#[inline]
pub fn kind_of(value: &Value) -> Option<Kind> {
    if value.is_inline() {
        return None;
    }
    Number::of(value).map(Number::kind).or_else(|| other_kind_of(value))
}

fn other_kind_of(value: &Value) -> Option<Kind> {
    if value.downcast::<Str>().is_some() {
        return (value.exact::<Str>().is_none() && value.is_instance(&STR_)).then_some(Kind::Unicode);
    }
    if value.downcast::<Bytes>().is_some() {
        return value.is_instance(&BYTES_).then_some(Kind::Bytes);
    }
    time_of(value).map(|(_, dtype)| dtype.kind()).or_else(|| value.downcast::<Void>().map(|_| Kind::Void))
}

#[inline]
pub fn is_scalar(value: &Value) -> bool {
    kind_of(value).is_some()
}

/// The dtype of a numpy scalar, or `None` for any other object, and for a string too long to have one.
#[inline]
pub fn dtype_of(value: &Value) -> Option<DType> {
    match kind_of(value)? {
        Kind::Unicode => DType::sized(Kind::Unicode, value.downcast::<Str>()?.len().checked_mul(4)?).ok(),
        Kind::Bytes => DType::sized(Kind::Bytes, value.downcast::<Bytes>()?.len()).ok(),
        Kind::Void => Some(value.downcast::<Void>()?.array().dtype().clone()),
        Kind::Datetime | Kind::Timedelta => Some(time_of(value)?.1.clone()),
        kind => Some(kind.into()),
    }
}

/// A numpy scalar as an array of no dimensions, or `None` for any other object. That of a `void` is a view.
pub fn to_array(vm: &mut Vm, value: &Value) -> PyResult<Option<Array>> {
    if let Some(number) = Number::of(value) {
        return number.to_array().map(Some);
    }
    if let Some(void) = value.downcast::<Void>() {
        return Ok(Some(void.array().clone()));
    }
    let Some(dtype) = dtype_of(value) else { return Ok(None) };
    let array = Array::zeros_of_size(&[], dtype, None)?;
    match time_of(value) {
        Some((count, _)) => array.write_at(0, count)?,
        None => set(vm, &array, 0, value)?,
    }
    Ok(Some(array))
}

/// For an instance of a class that derives from an abstract one alone.
#[cold]
fn not_concrete(value: &Value) -> PyErr {
    type_error!("'{}' object is not of one of numpy's concrete scalar types", value.type_name())
}

/// As [`to_array`], for the receiver of a method.
fn own_array(vm: &mut Vm, this: &Value) -> PyResult<Array> {
    to_array(vm, this)?.ok_or_else(|| not_concrete(this))
}

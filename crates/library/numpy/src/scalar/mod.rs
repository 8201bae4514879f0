//! numpy's scalars, and reading and writing single items. OWNER: scalars.
//!
//! An `offset` is that of one of the array's items, as [`Array::cursor`] gives them.

use crate::prelude::*;

/// The scalar class of a kind: `np.float64`, `np.str_`, `np.object_`; `str` for `StringDType`.
pub fn class_of(_kind: Kind) -> &'static Ref<Type> {
    &OBJECT
}

/// The dtype of a numpy scalar, or `None` for any other object. It must be quick to say no.
pub fn dtype_of(_value: &Value) -> Option<DType> {
    None
}

/// A numpy scalar as an array of no dimensions, or `None` for any other object.
pub fn to_array(_vm: &mut Vm, _value: &Value) -> PyResult<Option<Array>> {
    Ok(None)
}

/// The item as `array[i]` gives it: a numpy scalar, or the object itself. A structured one is a view whose `base` is
/// `owner`, the ndarray that holds `array`, if there is one.
pub fn get(_vm: &mut Vm, _array: &Array, _offset: usize, _owner: Option<&Ref<NdArray>>) -> PyResult<Value> {
    Err(type_error!("not written yet"))
}

/// The item as `array.item(i)` gives it: a Python object.
pub fn item(_vm: &mut Vm, _array: &Array, _offset: usize) -> PyResult<Value> {
    Err(type_error!("not written yet"))
}

/// `array[i] = value`, for any value: Python's or numpy's scalars, a 0-d array, a tuple for a structured item.
pub fn set(_vm: &mut Vm, _array: &Array, _offset: usize, _value: &Value) -> PyResult<()> {
    Err(type_error!("not written yet"))
}

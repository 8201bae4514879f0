//! Promotion, and converting items from one dtype to another. OWNER: dtypes.

use crate::prelude::*;

/// `np.can_cast`
pub fn can_cast(_vm: &mut Vm, _from: &DType, _to: &DType, _rule: Casting) -> PyResult<bool> {
    Err(type_error!("not written yet"))
}

/// `np.promote_types`
pub fn promote(_vm: &mut Vm, _a: &DType, _b: &DType) -> PyResult<DType> {
    Err(type_error!("not written yet"))
}

/// `np.result_type` of arrays, scalars and dtypes. Python's ints, floats and complex numbers are weak.
pub fn result_type(_vm: &mut Vm, _operands: &[Value]) -> PyResult<DType> {
    Err(type_error!("not written yet"))
}

/// What `source.astype(wanted)` has: `wanted` with the size or the unit that it lacks, which may depend on the items.
pub fn adapt(_vm: &mut Vm, _source: &Array, wanted: &DType) -> PyResult<DType> {
    Ok(wanted.clone())
}

/// The dtype that a Python object takes as one item of a `wanted` that lacks its size or unit: `U5` for `12345`,
/// `M8[D]` for `"2020-01-01"`. `np.array` promotes these over all its items.
pub fn adapt_to_item(_vm: &mut Vm, _item: &Value, wanted: &DType) -> PyResult<DType> {
    Ok(wanted.clone())
}

/// Whether `wanted` lacks its size or its unit.
pub fn is_incomplete(wanted: &DType) -> bool {
    wanted.is_unsized()
}

/// Converts each item unsafely, with numpy's warnings. The arrays have one shape and share no memory, but have any
/// strides, and their dtypes differ. Callers use [`Array::assign`] or [`Array::cast`], which see to all that.
pub fn convert(_vm: &mut Vm, _from: &Array, _to: &Array) -> PyResult<()> {
    Err(type_error!("not written yet"))
}

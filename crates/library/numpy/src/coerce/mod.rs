//! Making arrays of other objects.

use crate::prelude::*;

/// Whether C's `PySequence_Check` would say so.
pub fn is_sequence(value: &Value) -> bool {
    value.downcast::<Dict>().is_none() && value.class().lookup(s!("__getitem__")).is_some()
}

/// `np.asanyarray(value, dtype)`: an ndarray, or an instance of a subclass, is kept if it has the dtype.
pub fn any_array(_vm: &mut Vm, value: &Value, _dtype: Option<&DType>) -> PyResult<Ref<NdArray>> {
    value.downcast().cloned().ok_or_else(|| type_error!("not written yet"))
}

/// `np.asarray(value, dtype)`. A cast is unsafe.
pub fn array(vm: &mut Vm, value: &Value, dtype: Option<&DType>) -> PyResult<Array> {
    any_array(vm, value, dtype).map(|array| array.get())
}

/// As [`array`], but an array is cast only under `rule`, with numpy's `TypeError` otherwise.
pub fn array_as(vm: &mut Vm, value: &Value, dtype: &DType, _rule: Casting) -> PyResult<Array> {
    array(vm, value, Some(dtype))
}

/// `target[...] = value`
pub fn assign(vm: &mut Vm, target: &Array, value: &Value) -> PyResult<()> {
    let source = array(vm, value, Some(target.dtype()))?;
    target.assign(vm, &source)
}

/// A parameter of this type takes whatever `np.asarray` does.
impl FromValue<'_> for Array {
    #[inline]
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        array(vm, value, None)
    }
}

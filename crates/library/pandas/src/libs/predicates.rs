//! What kind of thing one object is.

use montane_numpy::prelude::*;
use montane_numpy::scalar;

use super::{LIB, infer_in_python};
use crate::scalars::Sorts;
use crate::tslibs::BASE_OFFSET;

/// The item of a plain array of no dimensions.
#[inline]
pub fn unboxed(vm: &mut Vm, value: Value) -> PyResult<Value> {
    match value.exact::<NdArray>().filter(|array| array.borrow().ndim() == 0) {
        Some(array) => NdArray::or_scalar(vm, array.clone()),
        None => Ok(value),
    }
}

pub fn is_list_like(vm: &mut Vm, obj: &Value, allow_sets: bool) -> PyResult<bool> {
    if let Some(array) = obj.downcast::<NdArray>() {
        return Ok(array.borrow().ndim() > 0);
    }
    if obj.downcast::<List>().is_some() || obj.exact::<Tuple>().is_some() {
        return Ok(true);
    }
    let is_text = obj.downcast::<Str>().is_some() || obj.downcast::<Bytes>().is_some();
    let is_class = obj.downcast::<Type>().is_some() || obj.downcast::<objects::GenericAlias>().is_some();
    if obj.is_inline() || is_text || is_class || vm.find_attr(obj, s!("__iter__"))?.is_none_or(|it| it.is_none()) {
        return Ok(false);
    }
    if vm.find_attr(obj, s!("ndim"))?.is_some_and(|ndim| ndim.as_i64() == Some(0)) {
        return Ok(false);
    }
    let is_alias = obj.class().lookup(s!("copy_with")).is_some();
    if allow_sets && !is_alias {
        return Ok(true);
    }
    let verdict = infer_in_python(vm, s!("is_collection"), &[obj.clone(), allow_sets.into()])?;
    vm.truth(&verdict)
}

#[members(LIB)]
impl Functions {
    /// Whether pandas takes `val` as one value and not as several.
    fn is_scalar(#[named] val: &Value) -> bool {
        if Sorts::of(val) != Sorts::OTHER || scalar::is_scalar(val) {
            return true;
        }
        let class = val.class();
        let has = |name| class.lookup(name).is_some();
        let is_sequence = val.downcast::<Dict>().is_none() && has(s!("__getitem__"));
        !is_sequence
            && (has(s!("__float__")) || has(s!("__int__")) || has(s!("__index__")) || val.is_instance(&BASE_OFFSET))
    }

    /// Whether `obj` can be iterated over, and is no string.
    #[name("is_list_like")]
    fn list_like(
        vm: &mut Vm,
        #[named] obj: &Value,
        #[named]
        #[default(true)]
        allow_sets: bool,
    ) -> PyResult<bool> {
        is_list_like(vm, obj, allow_sets)
    }

    /// Whether `obj` is an iterator.
    fn is_iterator(vm: &mut Vm, #[named] obj: &Value) -> bool {
        vm.is_iterator(obj)
    }

    /// Whether `obj` is a bool of Python or of numpy.
    fn is_bool(#[named] obj: &Value) -> bool {
        Sorts::of(obj) == Sorts::BOOL
    }

    /// Whether `obj` is an integer of Python or of numpy, and no bool.
    fn is_integer(#[named] obj: &Value) -> bool {
        Sorts::of(obj) == Sorts::INT
    }

    /// Whether `obj` is a float of Python or of numpy.
    fn is_float(#[named] obj: &Value) -> bool {
        Sorts::of(obj).meets(Sorts::FLOAT | Sorts::NAN)
    }

    /// Whether `obj` is a complex number of Python or of numpy.
    fn is_complex(#[named] obj: &Value) -> bool {
        Sorts::of(obj) == Sorts::COMPLEX
    }

    fn is_decimal(obj: &Value) -> bool {
        Sorts::of(obj) == Sorts::DECIMAL
    }

    fn is_int_or_none(obj: &Value) -> bool {
        obj.is_none() || Sorts::of(obj) == Sorts::INT
    }

    /// pyarrow is compiled, so a sandbox never has it.
    fn is_pyarrow_array(_obj: &Value) -> bool {
        false
    }

    fn is_np_dtype(dtype: &Value, #[named] kinds: Option<&Ref<Str>>) -> bool {
        let kind = DType::of_object(dtype).map(|dtype| dtype.kind());
        kind.is_some_and(|kind| kinds.is_none_or(|kinds| kinds.as_bytes().contains(&kind.family())))
    }

    fn item_from_zerodim(vm: &mut Vm, val: Value) -> PyResult<Value> {
        unboxed(vm, val)
    }

    fn is_bool_list(vm: &mut Vm, obj: &Ref<List>) -> PyResult<bool> {
        let bools = obj.items().iter().take_while(|item| Sorts::of(item) == Sorts::BOOL).count();
        vm.charge_items(bools).map(|()| bools == obj.len())
    }

    fn dtypes_all_equal(vm: &mut Vm, types: Items) -> PyResult<bool> {
        for pair in types.0.windows(2) {
            if !vm.eq(&pair[1], &types.0[0])? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

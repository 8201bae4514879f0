//! `array[key]`, for reading and for writing.

mod advanced;
mod flat;
mod key;

use advanced::Selection;
pub use flat::{broadcast_flat, rewind};
use key::Key;

use crate::prelude::*;
use crate::scalar::Number;
use crate::{coerce, scalar, select};

#[cold]
pub fn out_of_bounds(index: i64, axis: usize, len: usize) -> PyErr {
    index_error!("index {index} is out of bounds for axis {axis} with size {len}")
}

#[inline]
pub fn position(index: i64, axis: usize, len: usize) -> PyResult<usize> {
    sequence::position(index, len).ok_or_else(|| out_of_bounds(index, axis, len))
}

/// A small int of Python's, or one of numpy's integers.
#[inline(always)]
fn plain_index(key: &Value) -> Option<i64> {
    let of_numpy = || key.downcast::<Number>().filter(|it| it.kind().is_integer())?.to_i128()?.try_into().ok();
    key.as_small_int().or_else(of_numpy)
}

/// The offset of the one item that `key` names, if it is an integer for each dimension, and all are in range.
#[inline]
fn item_offset(array: &Array, key: &Value) -> Option<usize> {
    let indices = key.exact::<Tuple>().map_or(std::slice::from_ref(key), |indices| &indices[..]);
    if indices.len() != array.ndim() {
        return None;
    }
    indices.iter().zip(array.shape()).zip(array.strides()).try_fold(
        array.offset(),
        |offset, ((index, &len), &stride)| {
            let position = sequence::position(plain_index(index)?, len)?;
            Some(offset.wrapping_add_signed(stride.wrapping_mul(position as isize)))
        },
    )
}

/// The view that the name of a field, or a list of names, gives of a structured array.
fn fields(vm: &mut Vm, array: &Array, key: &Value) -> PyResult<Option<Array>> {
    if array.dtype().fields().is_none() {
        return Ok(None);
    }
    if let Some(name) = key.downcast::<Str>() {
        let field = array.dtype().field_named(name).ok_or_else(|| value_error!("no field of name {name}"))?;
        return array.field(field).map(Some);
    }
    let is_text = |array: &Ref<NdArray>| array.borrow().ndim() == 1 && array.borrow().kind() == Kind::Unicode;
    if key.downcast::<List>().is_none() && !key.downcast().is_some_and(is_text) {
        return Ok(None);
    }
    let names = vm.collect(key)?;
    if names.is_empty() || names.iter().any(|name| name.downcast::<Str>().is_none()) {
        return Ok(None);
    }
    array.reinterpreted(array.dtype().select_fields(&names)?).map(Some)
}

/// `this[key]`
pub fn get(vm: &mut Vm, this: &Ref<NdArray>, key: &Value) -> PyResult<Value> {
    let mut array = this.get();
    if let Some(offset) = item_offset(&array, key) {
        return scalar::get(vm, &array, offset, Some(this));
    }
    if key::narrow(vm, &mut array, key)? {
        return NdArray::derived(vm, this, array).map(Value::from);
    }
    get_by_any_key(vm, this, array, key)
}

#[inline(never)]
fn get_by_any_key(vm: &mut Vm, this: &Ref<NdArray>, array: Array, key: &Value) -> PyResult<Value> {
    let copied = |vm: &mut Vm, copy: Array| {
        let base = (!this.as_value().has_class(&NDARRAY)).then(|| copy.clone().into());
        NdArray::with_class(vm, &this.as_value().class(), copy, base, this.as_value()).map(Value::from)
    };
    if let Some(positions) = key::row_positions(vm, &array, key)?
        && let Some(rows) = select::take_rows(vm, &array, &positions, 0)?
    {
        return copied(vm, rows);
    }
    let view = match fields(vm, &array, key)? {
        Some(view) => view,
        None => match Key::parse(vm, key, array.ndim())?.select(vm, array)? {
            Selection::Item(item) => return scalar::get(vm, &item, item.offset(), Some(this)),
            Selection::View(view) => view,
            Selection::Scattered(scattered) => return scattered.read(vm).and_then(|copy| copied(vm, copy)),
        },
    };
    NdArray::derived(vm, this, view).map(Value::from)
}

/// `value` as an array of the dtype of `array`, if that takes no conversion.
fn ready_values(array: &Array, value: &Value) -> PyResult<Option<Array>> {
    match value.downcast::<NdArray>() {
        Some(values) => Ok(Some(values.get()).filter(|values| values.dtype().same_as(array.dtype()))),
        None if array.dtype().is_swapped() => Ok(None),
        None => Number::as_it_stands(array.kind(), value).map(Number::to_array).transpose(),
    }
}

/// `array[key] = value`
pub fn set(vm: &mut Vm, mut array: Array, key: &Value, value: &Value) -> PyResult<()> {
    array.check_writeable("assignment destination")?;
    if let Some(offset) = item_offset(&array, key) {
        return scalar::set(vm, &array, offset, value);
    }
    if key::narrow(vm, &mut array, key)? {
        return coerce::assign(vm, &array, value);
    }
    if let Some(view) = fields(vm, &array, key)? {
        return coerce::assign(vm, &view, value);
    }
    let is_mask = key.downcast::<NdArray>().is_some_and(|key| key.borrow().kind() == Kind::Bool);
    if !(is_mask && value.is_inline())
        && let Some(values) = ready_values(&array, value)?
        && let Some(positions) = key::row_positions(vm, &array, key)?
        && select::put_rows(vm, &array, &positions, &values)?
    {
        return Ok(());
    }
    let key = Key::parse(vm, key, array.ndim())?;
    if let Some(mask) = key.whole_mask(&array).filter(|_| value.is_inline()) {
        let item = coerce::array(vm, value, Some(array.dtype()))?;
        return select::assign_where(vm, &array, &item, mask);
    }
    match key.select(vm, array)? {
        Selection::Item(item) => scalar::set(vm, &item, item.offset(), value),
        Selection::View(view) => coerce::assign(vm, &view, value),
        Selection::Scattered(scattered) => scattered.write(vm, value),
    }
}

/// Whether a key is a tuple of integers and at least one slice.
fn is_sliced(key: &Value) -> bool {
    let is_slice = |part: &Value| part.downcast::<Slice>().is_some();
    let is_basic = |part: &Value| is_slice(part) || part.has_class(&INT);
    key.downcast::<Tuple>().is_some_and(|parts| parts.iter().all(is_basic) && parts.iter().any(is_slice))
}

#[members(NDARRAY)]
impl Indexing {
    fn __getitem__(vm: &mut Vm, this: &Ref<NdArray>, key: &Value) -> PyResult<Value> {
        // Reading a number runs no Python code, so the array need not be cloned.
        let array = this.borrow();
        if let Some(offset) = array.kind().is_number().then(|| item_offset(&array, key)).flatten() {
            return scalar::get(vm, &array, offset, None);
        }
        drop(array);
        get(vm, this, key)
    }

    fn __setitem__(vm: &mut Vm, this: &Ref<NdArray>, key: &Value, value: &Value) -> PyResult<()> {
        NdArray::warn_of_write(vm, this)?;
        let array = this.borrow();
        if let Some(offset) = item_offset(&array, key).filter(|_| array.is_writeable())
            && let Some(number) = Number::as_it_stands(array.kind(), value)
        {
            return number.write(&array, offset);
        }
        drop(array);
        if !this.as_value().has_class(&NDARRAY) && is_sliced(key) {
            // The subclass says what shape the view has: a column of a matrix keeps two dimensions.
            let view = vm.get_item(this.as_value(), key)?;
            let view = view.downcast::<NdArray>().ok_or_else(|| runtime_error!("Getitem not returning array."))?;
            return coerce::assign(vm, &view.get(), value);
        }
        set(vm, this.get(), key, value)
    }

    fn __delitem__(_this: &Ref<NdArray>, _key: &Value) -> PyResult<()> {
        Err(value_error!("cannot delete array elements"))
    }
}

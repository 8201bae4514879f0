//! Making and comparing arrays of objects.

use montane_numpy::prelude::*;
use montane_numpy::scalar;

use super::{LIB, infer_in_python};
use crate::column::{all_objects, call_helper, check_dimensions, sorts_within};
use crate::hashtable::objects::quick_equal;
use crate::missing::is_matching_na;
use crate::scalars::{Sorts, is_missing};

/// A matrix of the items of `rows`, with `None` after those that are short. One that is missing has just itself.
fn matrix(vm: &mut Vm, rows: &[Value], widths: std::ops::RangeInclusive<usize>) -> PyResult<Array> {
    let (mut tuples, mut width) = (HeapVec::new(), *widths.start());
    tuples.grow(rows.len())?;
    for row in rows {
        let items = match row.downcast::<Tuple>() {
            Some(items) => items.clone(),
            None if is_missing(vm, row)? => tuple![row],
            None => Tuple::from_slice(&vm.collect(row)?)?,
        };
        vm.charge(1)?;
        width = width.max(items.len()).min(*widths.end());
        tuples.push(items);
    }
    let matrix = Array::zeros(&[rows.len(), width], Kind::Object)?;
    vm.charge_items(matrix.len())?;
    matrix.write_objects(|places| {
        for (places, items) in places.chunks_mut(width.max(1)).zip(tuples.iter()) {
            places.iter_mut().zip(items.iter()).for_each(|(place, item)| *place = item.clone());
        }
    })?;
    Ok(matrix)
}

/// What becomes of missing items when an array is made one of strings.
struct Stringer {
    replacement: Option<Value>,
    skips_missing: bool,
}

impl Stringer {
    #[inline]
    fn text_of(&self, vm: &mut Vm, item: Value) -> PyResult<Value> {
        let item = match item.downcast::<Bytes>() {
            _ if item.downcast::<Str>().is_some() => return Ok(item),
            Some(_) => return vm.call_method(&item, s!("decode"), &[]),
            None if is_missing(vm, &item)? => match self.replacement.clone().unwrap_or(item) {
                missing if self.skips_missing => return Ok(missing),
                missing => missing,
            },
            None => item,
        };
        vm.str(&item).map(Value::from)
    }

    fn convert(&self, vm: &mut Vm, array: &Array) -> PyResult<Array> {
        // Narrow floats and datetimes print otherwise than what they are cast to.
        let keeps_scalars =
            array.kind().is_time() || matches!(array.kind(), Kind::Float16 | Kind::Float32 | Kind::Complex64);
        let mut items = array.objects(vm)?;
        for (row, place) in items.iter_mut().enumerate() {
            vm.charge(1)?;
            let item = std::mem::replace(place, Value::none());
            let item = if keeps_scalars { scalar::get(vm, array, array.offset_of(row), None)? } else { item };
            *place = self.text_of(vm, item)?;
        }
        Ok(Array::from_objects(items))
    }
}

#[members(LIB)]
impl Functions {
    /// An array of one dimension, even if the items are sequences.
    fn _object_array(items: Items) -> Array {
        Array::from_objects(items.0)
    }

    #[alias("to_object_array_tuples")]
    fn to_object_array(vm: &mut Vm, rows: Items, #[named] min_width: Option<crate::column::Count>) -> PyResult<Array> {
        matrix(vm, &rows.0, min_width.map_or(0, |width| width.0)..=usize::MAX)
    }

    /// As wide as the first. pandas relies on the errors to tell that these are not the rows of a `MultiIndex`.
    fn tuples_to_object_array(vm: &mut Vm, rows: Items) -> PyResult<Array> {
        let mut width = None;
        for row in rows.0.iter() {
            let items =
                row.downcast::<Tuple>().ok_or_else(|| type_error!("Expected tuple, got {}", row.type_name()))?;
            if items.len() < *width.get_or_insert(items.len()) {
                return Err(index_error!("tuple index out of range"));
            }
        }
        matrix(vm, &rows.0, 0..=width.unwrap_or(0))
    }

    fn ensure_string_array(
        vm: &mut Vm,
        arr: &Value,
        #[named] na_value: Given<Value>,
        #[named]
        #[default(true)]
        convert_na_value: bool,
        #[named]
        #[default(true)]
        copy: bool,
        #[named]
        #[default(true)]
        skipna: bool,
    ) -> PyResult<Value> {
        let na_value = na_value.0.map_or_else(|| vm.import_attr("numpy", s!("nan")), Ok)?;
        let source = match arr.downcast::<NdArray>() {
            None if arr.exact::<List>().is_none() => {
                infer_in_python(vm, s!("to_stringable"), &[arr.clone(), na_value.clone()])?
            }
            _ => arr.clone(),
        };
        let array = match source.downcast::<NdArray>() {
            Some(array) => array.get(),
            None => Array::from_objects(vm.collect(&source)?),
        };
        check_dimensions(&array, 1)?;
        let is_ready = !copy
            && array.kind() == Kind::Object
            && source.exact::<NdArray>().is_some()
            && (sorts_within(vm, &array, Sorts::STR)?.is_some()
                || skipna
                    && all_objects(vm, &array, |_, _, item| {
                        Ok(item.is(&na_value) || item.downcast::<Str>().is_some())
                    })?);
        if is_ready {
            return Ok(source);
        }
        let stringer = Stringer { replacement: convert_na_value.then_some(na_value), skips_missing: skipna };
        stringer.convert(vm, &array).map(Value::from)
    }

    fn array_equivalent_object(vm: &mut Vm, left: Array, right: Array) -> PyResult<bool> {
        if left.shape() != right.shape() {
            return Ok(false);
        }
        let others = right.objects(vm)?;
        all_objects(vm, &left, |vm, index, item| {
            let other = &others[index];
            match quick_equal(item, other) {
                Some(verdict) => Ok(verdict),
                None if is_matching_na(vm, item, other, true)? => Ok(true),
                None if let Some(verdict) = quick_eq(item, other).filter(|_| item.downcast::<Tuple>().is_none()) => {
                    Ok(verdict)
                }
                None => {
                    let verdict = call_helper(vm, "_pandas_lib", s!("are_equivalent"), &[item.clone(), other.clone()])?;
                    vm.truth(&verdict)
                }
            }
        })
    }
}

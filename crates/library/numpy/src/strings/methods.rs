//! `_vec_string`, which calls a method of `str` or `bytes` on each item.

use montane_text::case::{self, Change};

use crate::array::broadcast_shapes;
use crate::cast::{TextBuilder, Texts};
use crate::prelude::*;
use crate::{coerce, scalar};

fn change_named(name: &Str) -> Option<Change> {
    Some(match name.as_bytes() {
        b"lower" => Change::Lower,
        b"upper" => Change::Upper,
        b"title" => Change::Title,
        b"capitalize" => Change::Capitalize,
        b"swapcase" => Change::Swap,
        _ => return None,
    })
}

/// The array has a native dtype, and no missing strings.
fn change_case(vm: &mut Vm, array: &Array, change: Change) -> PyResult<Array> {
    let (mut texts, mut line) = (Texts::of(vm, array)?, Vec::new());
    let mut out = TextBuilder::new(array.shape(), array.dtype().clone())?;
    for index in 0..array.len() {
        let text = texts.get(vm, index)?.unwrap_or_default();
        line.clear();
        if array.kind() == Kind::Bytes || text.is_ascii() {
            line.add_all(text)?;
            case::change_ascii(&mut line, change);
        } else {
            line.grow(3 * text.len())?;
            case::change_unicode(&mut line, text, change);
        }
        out.push(vm, &line)?;
    }
    out.finish()
}

/// A `str` that ends in zeros stays an object, which keeps them.
fn operand(vm: &mut Vm, value: &Value) -> PyResult<Array> {
    let has_zeros = value.exact::<Str>().is_some_and(|text| text.as_bytes().ends_with(&[0]));
    coerce::array(vm, value, has_zeros.then_some(&Kind::Object.into()))
}

fn call_on_each(vm: &mut Vm, method: &Value, operands: &[Array], dtype: DType) -> PyResult<Array> {
    let shape = broadcast_shapes(operands.iter().map(Array::shape));
    let shape = shape.ok_or_else(|| value_error!("shape mismatch: objects cannot be broadcast to a single shape."))?;
    let result = Array::zeros(&shape, dtype)?;
    let operands = Array::broadcast_together(&operands.iter().collect::<Vec<_>>())?;
    let mut cursors: Vec<_> = operands.iter().map(Array::cursor).collect();
    let mut args = Vec::new();
    for place in result.cursor() {
        vm.charge(1)?;
        args.clear();
        for (operand, offset) in operands.iter().zip(cursors.iter_mut().filter_map(Iterator::next)) {
            args.push(scalar::get(vm, operand, offset, None)?);
        }
        let item = vm.call(method, &args)?;
        scalar::set(vm, &result, place, &item)?;
    }
    Ok(result)
}

#[members(CORE)]
impl StringMethodFunctions {
    /// Calls a method of `str` or `bytes` on each item, with arguments that are broadcast.
    fn _vec_string(
        vm: &mut Vm,
        a: &Value,
        dtype: DType,
        name: &Ref<Str>,
        args: Given<&Value>,
    ) -> PyResult<Ref<NdArray>> {
        let array = operand(vm, a)?;
        if !array.kind().is_text() && !a.has_class(&STR) {
            return Err(type_error!("string operation on non-string array"));
        }
        let class = if array.kind() == Kind::Bytes { &BYTES } else { &STR };
        let method = vm.get_attr(class.as_value(), name)?;
        let is_plain =
            args.0.is_none() && dtype.same_as(array.dtype()) && dtype.is_native() && dtype.missing().is_none();
        if let Some(change) = change_named(name).filter(|_| is_plain && array.kind().is_text()) {
            return change_case(vm, &array, change).map(NdArray::new);
        }
        let mut operands = vec![array];
        if let Some(args) = args.0 {
            if !coerce::is_sequence(args) {
                return Err(type_error!("'args' must be a sequence of arguments"));
            }
            for arg in vm.collect(args)? {
                operands.push(operand(vm, &arg)?);
            }
        }
        call_on_each(vm, &method, &operands, dtype).map(NdArray::new)
    }
}

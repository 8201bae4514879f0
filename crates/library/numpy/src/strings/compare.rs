//! The order of strings.

use std::cmp::Ordering;

use bytemuck::Pod;
use montane_arrays::ops::Faults;

use super::rows::Call;
use crate::arguments::option_text;
use crate::cast::{TextBuilder, Texts, trimmed, unrepeated};
use crate::dtype::Absence;
use crate::prelude::*;

fn holds(op: CompareOp, order: Ordering) -> bool {
    match op {
        CompareOp::Eq => order.is_eq(),
        CompareOp::Ne => order.is_ne(),
        CompareOp::Lt => order.is_lt(),
        CompareOp::Le => order.is_le(),
        CompareOp::Gt => order.is_gt(),
        _ => order.is_ge(),
    }
}

/// Compares strings that are padded with zeros.
#[inline]
fn padded_order<T: Copy + Default + Ord>(left: &[T], right: &[T]) -> Ordering {
    let shared = left.len().min(right.len());
    let has_more = |text: &[T]| text[shared..].iter().any(|unit| *unit != T::default());
    let difference = left.iter().zip(right).find(|(left, right)| left != right);
    difference.map_or_else(|| has_more(left).cmp(&has_more(right)), |(left, right)| left.cmp(right))
}

/// The items of a fixed-width array, for ever if it is one item broadcast.
pub fn items<T>(all: &[T], width: usize) -> impl Iterator<Item = &[T]> {
    let step = if all.len() == width { 0 } else { width };
    (0..).map(move |index| &all[index * step..][..width])
}

/// Both inputs are native `S` arrays, or both `U`, and `T` is a character.
fn compare_fixed<T: Pod>(call: Call<'_>, test: impl Fn(&[T], &[T]) -> bool) -> PyResult<()> {
    let Call { vm, inputs, outputs } = call;
    let (left, right) = (unrepeated(&inputs[0])?.raw::<T>(vm)?, unrepeated(&inputs[1])?.raw::<T>(vm)?);
    let mut pairs = items(&left, inputs[0].dtype().width()).zip(items(&right, inputs[1].dtype().width()));
    let size = inputs[0].item_size() + inputs[1].item_size() + 1;
    outputs[0].modify(vm, |vm, truths: &mut [Bool]| {
        truths.chunks_mut((crate::array::BLOCK_BYTES / size).max(1)).try_for_each(|block| {
            block.iter_mut().zip(&mut pairs).for_each(|(truth, (left, right))| *truth = test(left, right).into());
            vm.charge_bytes(block.len() * size)
        })
    })
}

pub fn compare(call: Call<'_>, op: CompareOp, name: &str) -> PyResult<Faults> {
    match call.inputs[0].kind() {
        Kind::Bytes => compare_fixed::<u8>(call, |left, right| holds(op, padded_order(left, right)))?,
        Kind::Unicode => compare_fixed::<u32>(call, |left, right| holds(op, padded_order(left, right)))?,
        _ => compare_variable(call, op, name)?,
    }
    Ok(Faults::NONE)
}

fn has_nan(inputs: &[Array]) -> bool {
    inputs.iter().any(|input| input.dtype().absence() == Some(Absence::Nan))
}

fn compare_variable(Call { vm, inputs, outputs }: Call<'_>, op: CompareOp, name: &str) -> PyResult<()> {
    let (mut left, mut right, has_nan) = (Texts::of(vm, &inputs[0])?, Texts::of(vm, &inputs[1])?, has_nan(inputs));
    outputs[0].modify(vm, |vm, truths: &mut [Bool]| {
        for (index, truth) in truths.iter_mut().enumerate() {
            *truth = Bool::from(match (left.get(vm, index)?, right.get(vm, index)?) {
                (Some(left), Some(right)) => holds(op, left.cmp(right)),
                _ if has_nan => op == CompareOp::Ne,
                (left, right) if matches!(op, CompareOp::Eq | CompareOp::Ne) => holds(op, left.cmp(&right)),
                _ => {
                    return Err(value_error!(
                        "'{name}' not supported for null values that are not nan-like or strings."
                    ));
                }
            });
        }
        Ok(())
    })
}

/// `minimum` and `maximum` of a `StringDType`, where a NaN comes last.
pub fn extreme(Call { vm, inputs, outputs }: Call<'_>, wanted: Ordering) -> PyResult<Faults> {
    let (mut left, mut right, has_nan) = (Texts::of(vm, &inputs[0])?, Texts::of(vm, &inputs[1])?, has_nan(inputs));
    let mut out = TextBuilder::new(outputs[0].shape(), outputs[0].dtype().clone())?;
    for index in 0..outputs[0].len() {
        let [left, right] = [left.get(vm, index)?, right.get(vm, index)?].map(|text| (text.is_none(), text));
        if (left.0 || right.0) && !has_nan {
            return Err(value_error!("Cannot compare null that is not a nan-like value"));
        }
        match if right.cmp(&left) == wanted { right.1 } else { left.1 } {
            Some(text) => out.push(vm, text)?,
            None => out.push_missing(),
        }
    }
    outputs[0].assign(vm, &out.finish()?).map(|()| Faults::NONE)
}

pub fn is_nan(Call { vm, inputs, outputs }: Call<'_>) -> PyResult<Faults> {
    let (objects, has_nan) = (inputs[0].objects(vm)?, has_nan(inputs));
    outputs[0].modify(vm, |_, truths: &mut [Bool]| {
        let is_nan = |object: &Value| Bool::from(has_nan && object.downcast::<Str>().is_none());
        truths.iter_mut().zip(objects.iter()).for_each(|(truth, object)| *truth = is_nan(object));
        Ok(Faults::NONE)
    })
}

/// As [`padded_order`], without the whitespace at the end of either string if `strips`.
fn stripped_order<T: Copy + Default + Ord + Into<u32>>(left: &[T], right: &[T], strips: bool) -> Ordering {
    let is_blank = |unit: &&T| matches!((**unit).into(), 0 | 9..=13 | 32);
    let kept = |text: &[T]| text.len() - text.iter().rev().take_while(|unit| strips && is_blank(unit)).count();
    trimmed(&left[..kept(left)]).cmp(trimmed(&right[..kept(right)]))
}

#[members(CORE)]
impl StringComparisons {
    /// Compares fixed-width strings, without the whitespace at their ends if `rstrip` is true.
    fn compare_chararrays(
        vm: &mut Vm,
        #[named] a1: Array,
        #[named] a2: Array,
        #[named] cmp: &Value,
        #[named] rstrip: bool,
    ) -> PyResult<Value> {
        let op = match option_text("cmp", cmp)? {
            b"==" => CompareOp::Eq,
            b"!=" => CompareOp::Ne,
            b"<" => CompareOp::Lt,
            b"<=" => CompareOp::Le,
            b">" => CompareOp::Gt,
            b">=" => CompareOp::Ge,
            _ => return Err(value_error!("comparison must be '==', '!=', '<', '>', '<=', '>='")),
        };
        if !a1.kind().is_fixed_text() || !a2.kind().is_fixed_text() {
            return Err(type_error!("comparison of non-string arrays"));
        }
        if a1.kind() != a2.kind() {
            return Ok(Value::not_implemented());
        }
        let [left, right] =
            [a1, a2].map(|array| array.dtype().native().and_then(|native| array.into_dtype(vm, &native)));
        let inputs = Array::broadcast_together(&[&left?, &right?])?;
        let result = Array::zeros(inputs[0].shape(), Kind::Bool)?;
        let call = Call { vm, inputs: &inputs, outputs: std::slice::from_ref(&result) };
        match inputs[0].kind() {
            Kind::Bytes => compare_fixed::<u8>(call, |left, right| holds(op, stripped_order(left, right, rstrip)))?,
            _ => compare_fixed::<u32>(call, |left, right| holds(op, stripped_order(left, right, rstrip)))?,
        }
        Ok(NdArray::new(result).into())
    }
}

//! `dot`, `inner` and `vdot`.

use super::{conjugated, has_products, promoted, stacks};
use crate::arguments::shape_text;
use crate::prelude::*;
use crate::python::SUPPORT;
use crate::{coerce, ufunc};

const INTERLEAVED: &str = "numpy.dot received arrays with a.ndim >= 2 and b.ndim > 2. This places the leading dimensions \
    of b in the middle of the result, which is deprecated and will eventually raise an error. Use \
    numpy.tensordot(a, b, axes=[-1, -2]) instead. (Deprecated NumPy 2.6)";

/// The sums over the last axis of `a` and the last but one of `b`, or its only one.
pub(super) fn contracted(vm: &mut Vm, a: &Array, b: &Array) -> PyResult<Array> {
    let (last, matched) = (a.ndim() - 1, b.ndim().saturating_sub(2));
    let (depth, other) = (a.shape()[last], b.shape()[matched]);
    if depth != other {
        let (a, b) = (shape_text(a.shape()), shape_text(b.shape()));
        return Err(value_error!("shapes {a} and {b} not aligned: {depth} (dim {last}) != {other} (dim {matched})"));
    }
    if !has_products(a.kind()) {
        return Err(value_error!("dot not available for this type"));
    }
    let b = if matched == 0 { b.clone() } else { b.with_axis_moved(matched, 0) };
    let (outer, inner) = (&a.shape()[..last], &b.shape()[1..]);
    let shape: Shape = outer.iter().chain(inner).copied().collect();
    if shape.len() > crate::arguments::MAX_DIMENSIONS {
        return Err(value_error!("dot: too many dimensions in result"));
    }
    let out = Array::zeros(&shape, a.dtype().clone())?;
    let left = if last == 1 { a.clone() } else { a.reshaped(vm, &[outer.iter().product(), depth])? };
    let right = if inner.len() == 1 { b.clone() } else { b.reshaped(vm, &[depth, inner.iter().product()])? };
    stacks::multiply(vm, &left, &right, &out).map(|()| out)
}

fn check_output(out: &Array, result: &Array) -> PyResult<()> {
    let is_plain = out.is_contiguous() && out.is_writeable() && out.is_aligned();
    if !is_plain || out.ndim() != result.ndim() || !out.dtype().same_as(result.dtype()) {
        return Err(value_error!(
            "output array is not acceptable (must have the right datatype, number of dimensions, and be a C-Array)"
        ));
    }
    if out.shape() == result.shape() { Ok(()) } else { Err(value_error!("output array has wrong dimensions")) }
}

/// `dot`, after `b`'s last two axes are swapped if `is_inner`.
fn dot(vm: &mut Vm, a: &Value, b: &Value, out: Option<&Value>, is_inner: bool) -> PyResult<Value> {
    if out.is_none()
        && let Some(sum) = stacks::multiply_vectors(vm, a, b)?
    {
        return Ok(sum);
    }
    let out =
        out.map(|out| out.downcast::<NdArray>().ok_or_else(|| type_error!("'out' must be an array"))).transpose()?;
    let operands = [coerce::any_array(vm, a, None)?, coerce::any_array(vm, b, None)?];
    let (a, b) = promoted(vm, operands[0].get(), operands[1].get())?;
    let result = if a.ndim() == 0 || b.ndim() == 0 {
        let dtype = a.dtype().clone();
        let product = ufunc::call(vm, "multiply", &[a.into(), b.into()])?;
        coerce::array(vm, &product, Some(&dtype))?
    } else {
        let b = if is_inner && b.ndim() > 1 { b.with_axis_moved(b.ndim() - 1, b.ndim() - 2) } else { b };
        let result = contracted(vm, &a, &b)?;
        if !is_inner && a.ndim() >= 2 && b.ndim() > 2 {
            vm.warn(&exc::DEPRECATION_WARNING, INTERLEAVED)?;
        }
        let faults = stacks::faults(vm, &a, &b, &result)?;
        ufunc::report(vm, faults, "dot").map(|()| result)?
    };
    if let Some(out) = out {
        check_output(&out.get(), &result)?;
        out.get().assign(vm, &result)?;
        return NdArray::or_scalar(vm, out.clone());
    }
    if result.ndim() == 0 || operands.iter().all(|operand| operand.as_value().has_class(&NDARRAY)) {
        return result.or_scalar(vm);
    }
    let priority = |vm: &mut Vm, index: usize| {
        vm.get_attr(operands[index].as_value(), s!("__array_priority__")).and_then(|priority| vm.to_f64(&priority))
    };
    let parent = &operands[usize::from(priority(vm, 1)? > priority(vm, 0)?)];
    NdArray::derived(vm, parent, result).map(Value::from)
}

#[members(CORE)]
impl Dots {
    fn dot(vm: &mut Vm, #[named] a: &Value, #[named] b: &Value, #[named] out: Option<&Value>) -> PyResult<Value> {
        dot(vm, a, b, out, false)
    }

    fn inner(vm: &mut Vm, a: &Value, b: &Value) -> PyResult<Value> {
        dot(vm, a, b, None, true)
    }

    fn vdot(vm: &mut Vm, a: Array, b: Array) -> PyResult<Value> {
        let (a, b) = promoted(vm, a, b)?;
        let (a, b) = (a.flattened(vm)?, b.reshaped(vm, &[a.len()])?);
        if !has_products(a.kind()) {
            return Err(value_error!("function not available for this data type"));
        }
        let a = conjugated(vm, a)?;
        contracted(vm, &a, &b)?.or_scalar(vm)
    }
}

#[members(NDARRAY)]
impl DotMethod {
    fn dot(vm: &mut Vm, this: &Value, #[named] b: &Value, #[named] out: Option<&Value>) -> PyResult<Value> {
        dot(vm, this, b, out, false)
    }
}

#[members(SUPPORT)]
impl ForEinsum {
    /// `a @ b` for stacks of three dimensions, without warnings.
    fn multiply_stacks(vm: &mut Vm, a: Array, b: Array) -> PyResult<Array> {
        let (a, b) = promoted(vm, a, b)?;
        match (a.shape(), b.shape()) {
            (&[count, rows, depth], &[others, height, columns])
                if (count, depth) == (others, height) && has_products(a.kind()) =>
            {
                let out = Array::zeros(&[count, rows, columns], a.dtype().clone())?;
                stacks::multiply(vm, &a, &b, &out).map(|()| out)
            }
            _ => Err(value_error!("these stacks of matrices have no product")),
        }
    }
}

//! Arithmetic and comparison on floats, also against ints.

use montane_num::{float, int};

use super::FLOAT;
use crate::prelude::*;

/// A float, or an int as the nearest float.
#[inline]
pub(crate) fn operand(value: &Value) -> PyResult<Option<f64>> {
    match value.as_float().or_else(|| value.as_i64().map(|small| small as f64)) {
        None => Ok(value.as_big().map(|number| int::to_f64(&number)).transpose()?),
        known => Ok(known),
    }
}

fn operands(left: &Value, right: &Value) -> PyResult<Option<(f64, f64)>> {
    Ok(operand(left)?.zip(operand(right)?))
}

/// `base ** exponent`, which is complex for a negative base and a fractional exponent.
pub(crate) fn power(base: f64, exponent: f64) -> PyResult<Value> {
    Ok(match float::pow(base, exponent)? {
        Some(real) => real.into(),
        None => montane_num::Complex::new(base, 0.0).pow(montane_num::Complex::new(exponent, 0.0))?.into(),
    })
}

#[inline]
pub(crate) fn operate(_: &mut Vm, op: BinaryOp, left: &Value, right: &Value) -> PyResult<Value> {
    let Some((a, b)) = operands(left, right)? else { return Ok(Value::not_implemented()) };
    Ok(Value::float(match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::TrueDiv => float::divide(a, b)?,
        BinaryOp::FloorDiv => float::div_mod(a, b)?.0,
        _ => float::div_mod(a, b)?.1,
    }))
}

crate::operators!(FLOAT, FloatOperators, operate;
    Add: __add__ __radd__, Sub: __sub__ __rsub__, Mul: __mul__ __rmul__, TrueDiv: __truediv__ __rtruediv__,
    FloorDiv: __floordiv__ __rfloordiv__, Mod: __mod__ __rmod__,
);

/// How a float compares with a float or an int, exactly. `None` for any other operand.
pub(crate) fn ordering(float: f64, other: &Value) -> Option<Option<std::cmp::Ordering>> {
    match other.as_float() {
        Some(other) => Some(float.partial_cmp(&other)),
        None => Some(int::compare_with_f64(&*other.as_big()?, float).map(std::cmp::Ordering::reverse)),
    }
}

fn compare(_: &mut Vm, op: CompareOp, this: f64, other: &Value) -> PyResult<Option<bool>> {
    Ok(ordering(this, other).map(|ordering| op.holds(ordering)))
}

crate::comparisons!(FLOAT, FloatComparisons, f64, compare);

fn div_mod(left: &Value, right: &Value) -> PyResult<Value> {
    operands(left, right)?.map_or(Ok(Value::not_implemented()), |(a, b)| Ok(float::div_mod(a, b)?.into()))
}

fn power_method(base: &Value, exponent: &Value, modulus: Option<&Value>) -> PyResult<Value> {
    if modulus.is_some() {
        return Err(type_error!("pow() 3rd argument not allowed unless all arguments are integers"));
    }
    operands(base, exponent)?.map_or(Ok(Value::not_implemented()), |(base, exponent)| power(base, exponent))
}

#[members(FLOAT)]
impl FloatArithmetic {
    fn __divmod__(this: &Value, value: &Value) -> PyResult<Value> {
        div_mod(this, value)
    }

    fn __rdivmod__(this: &Value, value: &Value) -> PyResult<Value> {
        div_mod(value, this)
    }

    fn __pow__(this: &Value, value: &Value, r#mod: Option<&Value>) -> PyResult<Value> {
        power_method(this, value, r#mod)
    }

    fn __rpow__(this: &Value, value: &Value, r#mod: Option<&Value>) -> PyResult<Value> {
        power_method(value, this, r#mod)
    }

    fn __neg__(this: f64) -> f64 {
        -this
    }

    fn __abs__(this: f64) -> f64 {
        this.abs()
    }
}

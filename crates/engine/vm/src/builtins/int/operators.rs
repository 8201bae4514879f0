//! Arithmetic and comparison on ints of any size.

use std::cmp::Ordering;

use montane_num::{IBig, int};

use super::{BOOL, INT};
use crate::builtins::float;
use crate::prelude::*;

#[inline]
fn as_i128(value: &Value) -> Option<i128> {
    value.as_small_int().map(i128::from).or_else(|| i128::try_from(value.downcast::<Int>()?.big()).ok())
}

/// Hashes, generators and modular products live just above 63 bits, where machine arithmetic still does.
#[inline]
fn in_128_bits(op: BinaryOp, a: i128, b: i128) -> Option<i128> {
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => a.checked_mul(b),
        BinaryOp::FloorDiv if b > 0 => Some(a.div_euclid(b)),
        BinaryOp::Mod if a >= 0 && b > 0 && b & (b - 1) != 0 => Some((a as u128 % b as u128) as i128),
        BinaryOp::Mod if b > 0 => Some(if b & (b - 1) == 0 { a & (b - 1) } else { a.rem_euclid(b) }),
        BinaryOp::Pow => a.checked_pow(b.try_into().ok()?),
        BinaryOp::And => Some(a & b),
        BinaryOp::Or => Some(a | b),
        BinaryOp::Xor => Some(a ^ b),
        BinaryOp::RShift if b >= 0 => Some(a >> b.min(127)),
        BinaryOp::LShift if (0..127).contains(&b) => Some(a << b).filter(|shifted| shifted >> b == a),
        _ => None,
    }
}

/// For exact ints that fit 128 bits, as their result does.
#[inline(always)]
pub(crate) fn quick_operate(op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
    let exact = |int: &Value| int.as_small_int().map(i128::from).or_else(|| int.exact::<Int>()?.big().try_into().ok());
    in_128_bits(op, exact(left)?, exact(right)?).map(Int::of_wide)
}

/// Any operator but `@`.
pub(crate) fn operate(vm: &mut Vm, op: BinaryOp, left: &Value, right: &Value) -> PyResult<Value> {
    if let Some(result) = as_i128(left).zip(as_i128(right)).and_then(|(a, b)| in_128_bits(op, a, b)) {
        return Ok(Int::of_wide(result));
    }
    let (Some(a), Some(b)) = (left.as_big(), right.as_big()) else { return Ok(Value::not_implemented()) };
    let (a, b) = (&*a, &*b);
    match (op, b.as_ubig()) {
        (BinaryOp::TrueDiv, _) => return vm.metered(|budget| int::true_divide(a, b, budget)).map(Value::float),
        (BinaryOp::Pow, None) => return float::power(int::to_f64(a)?, int::to_f64(b)?),
        _ => {}
    }
    let result = vm.metered(|budget| match op {
        BinaryOp::Mul => int::mul(a, b, budget),
        BinaryOp::FloorDiv => int::div_mod(a, b, budget).map(|(quotient, _)| quotient),
        BinaryOp::Mod => int::modulo(a, b, budget),
        BinaryOp::Pow => int::pow(a, &int::magnitude(b), budget),
        BinaryOp::LShift => int::shift_left(a, b, budget),
        BinaryOp::RShift => int::shift_right(a, b, budget),
        _ => int::charge_operands(a, b, budget).map(|()| match op {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::And => a & b,
            BinaryOp::Or => a | b,
            _ => a ^ b,
        }),
    });
    result.map(Value::from)
}

crate::operators!(INT, IntOperators, operate;
    Add: __add__ __radd__, Sub: __sub__ __rsub__, Mul: __mul__ __rmul__, TrueDiv: __truediv__ __rtruediv__,
    FloorDiv: __floordiv__ __rfloordiv__, Mod: __mod__ __rmod__, LShift: __lshift__ __rlshift__,
    RShift: __rshift__ __rrshift__, And: __and__ __rand__, Or: __or__ __ror__, Xor: __xor__ __rxor__,
);

fn compare(vm: &mut Vm, op: CompareOp, this: &Value, other: &Value) -> PyResult<Option<bool>> {
    let (Some(a), Some(b)) = (this.as_big(), other.as_big()) else { return Ok(None) };
    if this.is(other) {
        return Ok(Some(op.holds(Some(Ordering::Equal))));
    }
    vm.charge_bytes((int::bit_length(&a).min(int::bit_length(&b)) / 8) as usize)?;
    Ok(Some(op.holds(a.partial_cmp(&b))))
}

crate::comparisons!(INT, IntComparisons, &Value, compare);

fn div_mod(vm: &mut Vm, left: &Value, right: &Value) -> PyResult<Value> {
    let (Some(a), Some(b)) = (left.as_big(), right.as_big()) else { return Ok(Value::not_implemented()) };
    vm.metered(|budget| int::div_mod(&a, &b, budget)).map(Value::from)
}

fn power(vm: &mut Vm, base: &Value, exponent: &Value, modulus: Option<&Value>) -> PyResult<Value> {
    let Some(modulus) = modulus else { return operate(vm, BinaryOp::Pow, base, exponent) };
    let (Some(base), Some(exponent), Some(modulus)) = (base.as_big(), exponent.as_big(), modulus.as_big()) else {
        return Ok(Value::not_implemented());
    };
    vm.metered(|budget| int::pow_mod(&base, &exponent, &modulus, budget)).map(Value::from)
}

/// Applies an operation that makes one pass over the number.
#[inline]
pub fn linear<T>(vm: &mut Vm, this: &Value, operation: impl FnOnce(&IBig) -> T) -> PyResult<T> {
    let number = this.as_big().unwrap_or_default();
    vm.metered(|budget| int::charge_linear(int::bit_length(&number), budget))?;
    Ok(operation(&number))
}

#[members(INT)]
impl IntArithmetic {
    fn __divmod__(vm: &mut Vm, this: &Value, value: &Value) -> PyResult<Value> {
        div_mod(vm, this, value)
    }

    fn __rdivmod__(vm: &mut Vm, this: &Value, value: &Value) -> PyResult<Value> {
        div_mod(vm, value, this)
    }

    fn __pow__(vm: &mut Vm, this: &Value, value: &Value, r#mod: Option<&Value>) -> PyResult<Value> {
        power(vm, this, value, r#mod)
    }

    fn __rpow__(vm: &mut Vm, this: &Value, value: &Value, r#mod: Option<&Value>) -> PyResult<Value> {
        power(vm, value, this, r#mod)
    }

    fn __neg__(vm: &mut Vm, this: &Value) -> PyResult<IBig> {
        linear(vm, this, |number| -number)
    }

    fn __abs__(vm: &mut Vm, this: &Value) -> PyResult<IBig> {
        linear(vm, this, |number| int::magnitude(number).into_owned().into())
    }

    fn __invert__(vm: &mut Vm, this: &Value) -> PyResult<IBig> {
        linear(vm, this, |number| !number)
    }
}

fn logic(vm: &mut Vm, op: BinaryOp, left: &Value, right: &Value) -> PyResult<Value> {
    let (Some(a), Some(b)) = (left.as_bool(), right.as_bool()) else { return operate(vm, op, left, right) };
    Ok(Value::bool(match op {
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        _ => a ^ b,
    }))
}

crate::operators!(BOOL, BoolOperators, logic; And: __and__ __rand__, Or: __or__ __ror__, Xor: __xor__ __rxor__);

//! Arithmetic on inline ints and floats. Whatever can raise or needs more bits is left to the types' methods.

use super::{BinaryOp, UnaryOp};
use crate::Value;

/// Ints up to this size convert to floats exactly.
const EXACT_IN_FLOAT: i64 = 1 << 53;

#[inline(always)]
fn floor_div_mod(a: i64, b: i64) -> Option<(i64, i64)> {
    if (a | b) as u64 >> 32 == 0 && b != 0 {
        return Some(((a as u32 / b as u32).into(), (a as u32 % b as u32).into()));
    }
    let (quotient, remainder) = (a.checked_div(b)?, a.checked_rem(b)?);
    Some(if remainder != 0 && (remainder ^ b) < 0 { (quotient - 1, remainder + b) } else { (quotient, remainder) })
}

#[inline(always)]
fn on_ints(op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
    // A tagged int is 2n + 1, so most operations need no untagging, and overflow exactly when 63 bits do.
    let (x, y) = (left.bits() as i64, right.bits() as i64);
    let (a, b) = (x >> 1, y >> 1);
    let tagged = match op {
        BinaryOp::Add => x.checked_add(y - 1)?,
        BinaryOp::Sub => x.checked_sub(y - 1)?,
        BinaryOp::Mul => a.checked_mul(y - 1)?,
        BinaryOp::And => x & y,
        BinaryOp::Or => x | y,
        BinaryOp::Xor => x ^ y,
        BinaryOp::FloorDiv => floor_div_mod(a, b)?.0.checked_mul(2)?,
        BinaryOp::Mod => floor_div_mod(a, b)?.1 * 2,
        BinaryOp::RShift if b >= 0 => x >> b.min(63),
        BinaryOp::LShift if (0..63).contains(&b) => Some((x - 1) << b).filter(|shifted| shifted >> b == x - 1)?,
        BinaryOp::Pow => a.checked_pow(b.try_into().ok()?)?.checked_mul(2)?,
        BinaryOp::TrueDiv if b != 0 && a.abs().max(b.abs()) <= EXACT_IN_FLOAT => {
            return Value::inline_float(a as f64 / b as f64);
        }
        _ => return None,
    };
    Some(Value::tagged_int(tagged))
}

#[inline(always)]
pub(crate) fn float_binary(op: BinaryOp, a: f64, b: f64) -> Option<f64> {
    match op {
        BinaryOp::Add => Some(a + b),
        BinaryOp::Sub => Some(a - b),
        BinaryOp::Mul => Some(a * b),
        BinaryOp::TrueDiv if b != 0.0 => Some(a / b),
        BinaryOp::Mod if a > 0.0 && b > 0.0 && a.is_finite() => Some(a % b),
        BinaryOp::Pow if a > 0.0 || a < 0.0 && b == 2.0 => Some(a.powf(b)).filter(|power| power.is_finite()),
        _ => None,
    }
}

/// For two inline ints.
#[inline(always)]
pub(crate) fn int_binary(op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
    if left.bits() & right.bits() & 1 == 1 { on_ints(op, left, right) } else { None }
}

/// For inline numbers whose result is inline too.
#[inline(always)]
pub(crate) fn inline_binary(op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
    on_numbers(op, left, right, Value::inline_float)
}

#[inline(always)]
pub(crate) fn quick_binary(op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
    on_numbers(op, left, right, |result| Some(Value::plain_float(result)))
}

#[inline(always)]
fn on_numbers(op: BinaryOp, left: &Value, right: &Value, float: impl Fn(f64) -> Option<Value>) -> Option<Value> {
    if left.bits() & right.bits() & 1 == 1 {
        return on_ints(op, left, right);
    }
    // Counting with `total += condition` is common.
    let as_int = |truth: bool| Value::tagged_int(2 * i64::from(truth));
    match (left.as_bool(), right.as_bool()) {
        (None, None) => {}
        (None, Some(b)) if left.as_small_int().is_some() => return on_ints(op, left, &as_int(b)),
        (Some(a), None) if right.as_small_int().is_some() => return on_ints(op, &as_int(a), right),
        (Some(a), Some(b)) if op == BinaryOp::Add => return on_ints(op, &as_int(a), &as_int(b)),
        _ => {}
    }
    let as_float = |value: &Value| value.as_inline_float().or_else(|| value.as_small_int().map(|int| int as f64));
    float(float_binary(op, as_float(left)?, as_float(right)?)?)
}

#[inline(always)]
pub(crate) fn quick_unary(op: UnaryOp, operand: &Value) -> Option<Value> {
    match (op, operand.as_small_int()) {
        (UnaryOp::Not, _) => super::quick_truth(operand).map(|truth| Value::bool(!truth)),
        (UnaryOp::Neg, Some(int)) => Some(Value::int(-int)),
        (UnaryOp::Invert, Some(int)) => Some(Value::int(!int)),
        (UnaryOp::Neg, None) => operand.as_inline_float().map(|float| Value::plain_float(-float)),
        _ => None,
    }
}

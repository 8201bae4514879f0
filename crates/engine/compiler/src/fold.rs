//! Operations on constants. Each gives `None` unless it is cheap and cannot fail.

use montane_bytecode::{BinaryOp, Const, UnaryOp};

/// The longest string that folding makes, so that code stays proportional to its source.
const MAX_LEN: usize = 256;

pub fn truth(value: &Const) -> bool {
    match value {
        Const::None => false,
        Const::Ellipsis | Const::BigInt { .. } => true,
        Const::Bool(value) => *value,
        Const::Int(value) => *value != 0,
        Const::Float(value) => *value != 0.0,
        Const::Complex(real, imag) => *real != 0.0 || *imag != 0.0,
        Const::Str(bytes) | Const::Bytes(bytes) => !bytes.is_empty(),
        Const::Tuple(items) | Const::FrozenSet(items) => !items.is_empty(),
    }
}

pub fn unary(op: UnaryOp, value: &Const) -> Option<Const> {
    Some(match (op, value) {
        (UnaryOp::Not, _) => Const::Bool(!truth(value)),
        (UnaryOp::Pos, Const::Int(_) | Const::Float(_)) => value.clone(),
        (UnaryOp::Neg, Const::Int(value)) => Const::Int(value.checked_neg()?),
        (UnaryOp::Neg, Const::Float(value)) => Const::Float(-value),
        (UnaryOp::Neg, Const::Complex(real, imag)) => Const::Complex(-real, -imag),
        (UnaryOp::Invert, Const::Int(value)) => Const::Int(!value),
        _ => return None,
    })
}

pub fn binary(op: BinaryOp, left: &Const, right: &Const) -> Option<Const> {
    match (op, left, right) {
        (BinaryOp::Add, Const::Str(left), Const::Str(right)) if left.len() + right.len() <= MAX_LEN => {
            Some(Const::Str([&**left, right].concat().into()))
        }
        (BinaryOp::Mul, Const::Str(text), &Const::Int(times @ 0..=256)) if text.len() * times as usize <= MAX_LEN => {
            Some(Const::Str(text.repeat(times as usize).into()))
        }
        (_, &Const::Int(left), &Const::Int(right)) if op != BinaryOp::TrueDiv => ints(op, left, right).map(Const::Int),
        (BinaryOp::Add, _, &Const::Complex(real, imag)) => Some(Const::Complex(exact_float(left)? + real, imag)),
        (BinaryOp::Sub, _, &Const::Complex(real, imag)) => Some(Const::Complex(exact_float(left)? - real, -imag)),
        _ => floats(op, exact_float(left)?, exact_float(right)?).map(Const::Float),
    }
}

pub fn exact_float(value: &Const) -> Option<f64> {
    match *value {
        Const::Float(value) => Some(value),
        Const::Int(value) if value.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS => Some(value as f64),
        _ => None,
    }
}

fn ints(op: BinaryOp, left: i64, right: i64) -> Option<i64> {
    match op {
        BinaryOp::Add => left.checked_add(right),
        BinaryOp::Sub => left.checked_sub(right),
        BinaryOp::Mul => left.checked_mul(right),
        BinaryOp::FloorDiv if right > 0 => Some(left.div_euclid(right)),
        BinaryOp::Mod if right > 0 => Some(left.rem_euclid(right)),
        BinaryOp::Pow => left.checked_pow(right.try_into().ok()?),
        BinaryOp::LShift if (0..63).contains(&right) => left.checked_mul(1 << right),
        BinaryOp::RShift if right >= 0 => Some(left >> right.min(63)),
        BinaryOp::And => Some(left & right),
        BinaryOp::Or => Some(left | right),
        BinaryOp::Xor => Some(left ^ right),
        _ => None,
    }
}

fn floats(op: BinaryOp, left: f64, right: f64) -> Option<f64> {
    let result = match op {
        BinaryOp::Add => left + right,
        BinaryOp::Sub => left - right,
        BinaryOp::Mul => left * right,
        BinaryOp::TrueDiv if right != 0.0 => left / right,
        _ => return None,
    };
    (!result.is_nan()).then_some(result)
}

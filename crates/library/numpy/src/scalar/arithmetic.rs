//! Arithmetic on two numbers, of which at least one is numpy's. Python's numbers take the other's type if they can.

use std::cmp::Ordering;

use montane_arrays::ops::{self, Faults, Operation as _};

use super::{FLOAT64, Number};
use crate::prelude::*;
use crate::ufunc::Definition;
use crate::{cast, ufunc};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operation {
    Binary(BinaryOp),
    DivMod,
}

impl Operation {
    pub fn ufunc(self) -> PyResult<&'static Definition> {
        match self {
            Self::Binary(op) => ufunc::ufunc_of(op),
            Self::DivMod => Ok(&ufunc::catalog::DIVMOD),
        }
    }
}

/// An `int64` or a `float64`, or a Python number that is one as it stands.
#[derive(Clone, Copy)]
enum Common {
    Int(i64),
    Float(f64),
}

impl Common {
    #[inline(always)]
    fn of(value: &Value) -> Option<Self> {
        if value.is_inline() {
            return value.as_small_int().map(Self::Int).or_else(|| value.as_float().map(Self::Float));
        }
        if value.has_class(&FLOAT64) {
            return value.as_float().map(Self::Float);
        }
        value.exact::<Number>().map(|number| Self::Int(number.get()))
    }

    #[inline(always)]
    fn float(self) -> f64 {
        match self {
            Self::Int(integer) => integer as f64,
            Self::Float(float) => float,
        }
    }
}

/// For the commonest types, and results that raise nothing.
#[inline(always)]
pub fn quickly(op: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
    let (a, b) = (Common::of(left)?, Common::of(right)?);
    if let (Common::Int(a), Common::Int(b), false) = (a, b, op == BinaryOp::TrueDiv) {
        return Some(Ref::new(Number::new(whole(op, a, b)?)).into());
    }
    let operands = (a.float(), b.float());
    let (result, faults) = match op {
        BinaryOp::Add => ops::Add::checked(operands),
        BinaryOp::Sub => ops::Subtract::checked(operands),
        BinaryOp::Mul => ops::Multiply::checked(operands),
        BinaryOp::TrueDiv => ops::Divide::checked(operands),
        BinaryOp::Pow => ops::Power::checked(operands),
        _ => return None,
    };
    if faults == Faults::NONE { Ref::with_class(&FLOAT64, Float(result)).ok().map(Value::from) } else { None }
}

/// As [`quickly`], for a `float32` or an integer of any size, with another of its class or a Python number.
pub fn narrowly(op: BinaryOp, this: &Value, other: &Value, is_reflected: bool) -> Option<Value> {
    let own = **this.downcast::<Number>()?;
    let (kind, class) = (own.kind(), super::class_of(own.kind()));
    let theirs = other.downcast::<Number>().filter(|_| other.has_class(class)).map(|number| **number);
    let result = if kind == Kind::Float32 {
        let weak = || Some(Common::of(other).filter(|_| other.is_inline())?.float() as f32).filter(|it| it.is_finite());
        let (a, b) = (own.get::<f32>(), theirs.map(Number::get).or_else(weak)?);
        let operands = if is_reflected { (b, a) } else { (a, b) };
        let (result, faults) = match op {
            BinaryOp::Add => ops::Add::checked(operands),
            BinaryOp::Sub => ops::Subtract::checked(operands),
            BinaryOp::Mul => ops::Multiply::checked(operands),
            BinaryOp::TrueDiv => ops::Divide::checked(operands),
            _ => return None,
        };
        faults.is_empty().then(|| Number::new(result))?
    } else {
        let a = own.to_i128().filter(|_| kind.is_integer())?;
        let b = theirs.or_else(|| Number::fitting(kind, other.as_small_int()?.into()))?.to_i128()?;
        let (a, b) = if is_reflected { (b, a) } else { (a, b) };
        Number::fitting(kind, whole(op, a.try_into().ok()?, b.try_into().ok()?)?.into())?
    };
    Ref::with_class(class, result).ok().map(Value::from)
}

/// `None` if it overflows, or needs more care.
#[inline(always)]
fn whole(op: BinaryOp, a: i64, b: i64) -> Option<i64> {
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => a.checked_mul(b),
        BinaryOp::FloorDiv if b > 0 => Some(a.div_euclid(b)),
        BinaryOp::Mod if b > 0 => Some(a.rem_euclid(b)),
        BinaryOp::And => Some(a & b),
        BinaryOp::Or => Some(a | b),
        BinaryOp::Xor => Some(a ^ b),
        _ => None,
    }
}

#[inline(always)]
pub fn compare_quickly(left: &Value, right: &Value) -> Option<Option<Ordering>> {
    Some(match (Common::of(left)?, Common::of(right)?) {
        (Common::Int(a), Common::Int(b)) => Some(a.cmp(&b)),
        (a, b) => a.float().partial_cmp(&b.float()),
    })
}

/// A numpy number, or Python's `bool`.
#[inline]
fn strong(value: &Value) -> Option<Number> {
    value.as_bool().map(|truth| Number::new(Bool::from(truth))).or_else(|| Number::of(value))
}

/// The kind that a number of Python's takes beside one of `kind`.
fn beside(kind: Kind, weak: &Value) -> Option<Kind> {
    Some(match (cast::Operand::weak_kind(weak)?.family(), kind.family()) {
        (b'i', b'b') => Kind::Int64,
        (b'f', b'b' | b'i' | b'u') => Kind::Float64,
        (b'c', b'f') => cast::promote_kinds(kind, Kind::Complex64)?,
        (b'c', b'b' | b'i' | b'u') => Kind::Complex128,
        _ => kind,
    })
}

/// Both operands in their common kind, or in what `adjust` makes of that. `None` unless both are numbers.
fn promoted(vm: &mut Vm, left: &Value, right: &Value, adjust: fn(Kind) -> Kind) -> PyResult<Option<(Number, Number)>> {
    let (a, b) = (strong(left), strong(right));
    let kind = match (a, b) {
        (Some(a), Some(b)) if a.kind() == b.kind() => Some(a.kind()),
        (Some(a), Some(b)) => cast::promote_kinds(a.kind(), b.kind()),
        (Some(a), None) => beside(a.kind(), right),
        (None, Some(b)) => beside(b.kind(), left),
        (None, None) => None,
    };
    let Some(kind) = kind.map(adjust) else { return Ok(None) };
    let mut convert = |number: Option<Number>, value: &Value| match number {
        Some(number) => Ok(number.widened(kind)),
        None => Number::as_it_stands(kind, value).map_or_else(|| Number::of_object(vm, kind, value), Ok),
    };
    Ok(Some((convert(a, left)?, convert(b, right)?)))
}

/// `None` if numbers of this kind lack the operation.
fn apply(op: BinaryOp, a: Number, b: Number) -> Option<(Number, Faults)> {
    let kind = a.kind();
    macro_rules! on {
        ($set:tt, $op:ident) => {
            with_element!(kind, $set, T => {
                let (result, faults) = ops::$op::checked((a.get::<T>(), b.get::<T>()));
                Some((Number::with_kind(kind, result), faults))
            }, _ => None)
        };
        ($set:tt or $more:tt, $op:ident) => { on!($set, $op).or_else(|| on!($more, $op)) };
    }
    match op {
        BinaryOp::Add => on!(numbers, Add),
        BinaryOp::Mul => on!(numbers, Multiply),
        BinaryOp::Sub => on!(reals or [Complex64: Complex32, Complex128: Complex64], Subtract),
        BinaryOp::Pow => on!(reals or [Complex64: Complex32, Complex128: Complex64], Power),
        BinaryOp::TrueDiv => on!(floats or [Complex64: Complex32, Complex128: Complex64], Divide),
        BinaryOp::FloorDiv => on!(reals, FloorDivide),
        BinaryOp::Mod => on!(reals, Remainder),
        BinaryOp::LShift => on!(integers, LeftShift),
        BinaryOp::RShift => on!(integers, RightShift),
        BinaryOp::And => on!(integers or [Bool: Bool], And),
        BinaryOp::Or => on!(integers or [Bool: Bool], Or),
        BinaryOp::Xor => on!(integers or [Bool: Bool], Xor),
        BinaryOp::MatMul => None,
    }
}

/// Unlike arrays, scalars tell when an integer wraps round.
fn wraps(op: BinaryOp, a: Number, b: Number, result: Number) -> bool {
    let Some((a, b)) = a.to_i128().zip(b.to_i128()).filter(|_| result.kind() != Kind::Bool) else { return false };
    match op {
        BinaryOp::Add => Some(a + b) != result.to_i128(),
        BinaryOp::Sub => Some(a - b) != result.to_i128(),
        BinaryOp::Mul => a.checked_mul(b) != result.to_i128(),
        _ => false,
    }
}

#[inline]
fn report(vm: &mut Vm, faults: Faults, name: &str) -> PyResult<()> {
    if faults == Faults::NONE { Ok(()) } else { ufunc::report(vm, faults, &format!("scalar {name}")) }
}

/// `None` if a ufunc must decide.
pub fn operate(vm: &mut Vm, operation: Operation, left: &Value, right: &Value) -> PyResult<Option<Value>> {
    let adjust: fn(Kind) -> Kind = match operation {
        Operation::Binary(BinaryOp::TrueDiv) => |kind| if kind <= Kind::ULongLong { Kind::Float64 } else { kind },
        _ => |kind| kind,
    };
    let Some((a, b)) = promoted(vm, left, right, adjust)? else { return Ok(None) };
    match operation {
        // numpy's bool has no arithmetic of its own, which shows in the warnings.
        _ if a.kind() != Kind::Bool && left.has_class(&super::BOOL_) => Ok(None),
        Operation::DivMod | Operation::Binary(BinaryOp::FloorDiv | BinaryOp::Mod) if a.kind().is_complex() => {
            Ok(Some(Value::not_implemented()))
        }
        Operation::Binary(op) => {
            let Some((result, faults)) = apply(op, a, b) else { return Ok(None) };
            report(vm, faults | Faults::OVERFLOW.when(wraps(op, a, b, result)), operation.ufunc()?.name)?;
            result.value(vm).map(Some)
        }
        Operation::DivMod => {
            let both = apply(BinaryOp::FloorDiv, a, b).zip(apply(BinaryOp::Mod, a, b));
            let Some(((quotient, faults), (remainder, more))) = both else { return Ok(None) };
            report(vm, faults | more, operation.ufunc()?.name)?;
            Ok(Some((quotient.value(vm)?, remainder.value(vm)?).into()))
        }
    }
}

/// `None` unless both are numbers. Integers are compared exactly, whatever their types.
pub fn compare(vm: &mut Vm, this: &Value, other: &Value) -> PyResult<Option<Option<Ordering>>> {
    if let Some(own) = Number::of(this).and_then(Number::to_i128) {
        if let Some(theirs) = other.as_small_int().map(i128::from).or_else(|| strong(other)?.to_i128()) {
            return Ok(Some(Some(own.cmp(&theirs))));
        }
        if let Some(theirs) = other.as_big() {
            return Ok(Some(Some(montane_num::IBig::from(own).cmp(&theirs))));
        }
    }
    let parts = |number: Number| Some([number.to_f64(), number.imaginary()]).filter(|parts| !parts[1].is_nan());
    Ok(promoted(vm, this, other, |kind| kind)?.map(|(a, b)| parts(a)?.partial_cmp(&parts(b)?)))
}

/// The ufunc `name` of one real number, or `None` if it must be called.
pub fn unary(vm: &mut Vm, name: &str, number: Number) -> PyResult<Option<Value>> {
    let kind = number.kind();
    let result = match (name, kind.family(), number.to_i128()) {
        ("negative", b'f', _) => Number::nearest(kind, -number.to_f64(), 0.0),
        ("absolute", b'f', _) => Number::nearest(kind, number.to_f64().abs(), 0.0),
        ("invert", b'b', _) => Number::new(Bool::from(!number.is_true())),
        ("invert", _, Some(integer)) => Number::wrapping(kind, !integer),
        ("negative" | "absolute", b'i' | b'u', Some(integer)) => {
            let exact = if name == "negative" { -integer } else { integer.abs() };
            let result = Number::wrapping(kind, exact);
            report(vm, Faults::OVERFLOW.when(result.to_i128() != Some(exact)), name).map(|()| result)?
        }
        _ => return Ok(None),
    };
    result.value(vm).map(Some)
}

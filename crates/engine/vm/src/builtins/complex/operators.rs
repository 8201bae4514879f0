//! Arithmetic on complex numbers. A real operand stays real, so it has no imaginary zero to spoil signs or infinities.

use montane_num::Complex as Number;

use super::{COMPLEX, Complex};
use crate::builtins::float;
use crate::prelude::*;

#[derive(Clone, Copy)]
enum Operand {
    Real(f64),
    Complex(Number),
}

impl Operand {
    fn of(value: &Value) -> PyResult<Option<Self>> {
        match value.downcast::<Complex>() {
            Some(complex) => Ok(Some(Self::Complex(complex.number()))),
            None => Ok(float::operand(value)?.map(Self::Real)),
        }
    }

    fn widened(self) -> Number {
        match self {
            Self::Real(re) => Number::new(re, 0.0),
            Self::Complex(number) => number,
        }
    }
}

fn operate(_: &mut Vm, op: BinaryOp, left: &Value, right: &Value) -> PyResult<Value> {
    use Operand::{Complex, Real};
    let Some((a, b)) = Operand::of(left)?.zip(Operand::of(right)?) else { return Ok(Value::not_implemented()) };
    Ok(Value::from(match (op, a, b) {
        (BinaryOp::Add, Complex(z), Real(x)) | (BinaryOp::Add, Real(x), Complex(z)) => Number::new(z.re + x, z.im),
        (BinaryOp::Add, ..) => a.widened() + b.widened(),
        (BinaryOp::Sub, Real(x), Complex(z)) => Number::new(x - z.re, -z.im),
        (BinaryOp::Sub, ..) => a.widened() - b.widened(),
        (BinaryOp::Mul, Complex(z), Real(x)) | (BinaryOp::Mul, Real(x), Complex(z)) => z.scale(x),
        (BinaryOp::Mul, ..) => a.widened() * b.widened(),
        (BinaryOp::TrueDiv, Complex(z), Real(x)) => z.divide_by_real(x)?,
        (BinaryOp::TrueDiv, Real(x), Complex(z)) => z.divide_real(x)?,
        (BinaryOp::TrueDiv, ..) => a.widened().divide(b.widened())?,
        _ => a.widened().pow(b.widened())?,
    }))
}

crate::operators!(COMPLEX, ComplexOperators, operate;
    Add: __add__ __radd__, Sub: __sub__ __rsub__, Mul: __mul__ __rmul__, TrueDiv: __truediv__ __rtruediv__,
);

fn compare(_: &mut Vm, op: CompareOp, this: Number, other: &Value) -> PyResult<Option<bool>> {
    let equal = match other.downcast::<Complex>() {
        Some(other) => Some(this == other.number()),
        None => float::ordering(this.re, other).map(|ordering| this.im == 0.0 && CompareOp::Eq.holds(ordering)),
    };
    Ok(equal.filter(|_| matches!(op, CompareOp::Eq | CompareOp::Ne)).map(|equal| equal == (op == CompareOp::Eq)))
}

crate::comparisons!(COMPLEX, ComplexComparisons, Number, compare);

fn power(vm: &mut Vm, base: &Value, exponent: &Value, modulus: Option<&Value>) -> PyResult<Value> {
    if modulus.is_some() { Err(value_error!("complex modulo")) } else { operate(vm, BinaryOp::Pow, base, exponent) }
}

#[members(COMPLEX)]
impl ComplexArithmetic {
    fn __pow__(vm: &mut Vm, this: &Value, value: &Value, r#mod: Option<&Value>) -> PyResult<Value> {
        power(vm, this, value, r#mod)
    }

    fn __rpow__(vm: &mut Vm, this: &Value, value: &Value, r#mod: Option<&Value>) -> PyResult<Value> {
        power(vm, value, this, r#mod)
    }

    fn __neg__(this: Number) -> Number {
        -this
    }

    fn __abs__(this: Number) -> PyResult<f64> {
        Ok(this.abs()?)
    }
}

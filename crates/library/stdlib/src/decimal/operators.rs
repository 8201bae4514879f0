//! Arithmetic and comparison operators, which use the current context.

use std::cmp::Ordering;

use montane_decimal::{Calculator, Decimal, Kind, Signals};
use montane_vm::prelude::*;

use super::context::Context;
use super::convert::Operand;
use super::{DECIMAL, Number, number, signals};

/// Runs a binary operation, unless an operand is foreign.
#[inline(always)]
fn binary(
    vm: &mut Vm,
    left: &Value,
    right: &Value,
    operation: impl FnOnce(&mut Calculator, &Decimal, &Decimal) -> montane_num::Result<Value>,
) -> PyResult<Value> {
    let (Some(a), Some(b)) = (Operand::of(vm, left)?, Operand::of(vm, right)?) else {
        return Ok(Value::not_implemented());
    };
    Context::current(vm)?.run(vm, |calculator| operation(calculator, &a.0, &b.0))
}

#[inline(always)]
fn operate(vm: &mut Vm, op: BinaryOp, left: &Value, right: &Value) -> PyResult<Value> {
    binary(vm, left, right, |calculator, a, b| {
        let result = match op {
            BinaryOp::Add => calculator.add(a, b),
            BinaryOp::Sub => calculator.subtract(a, b),
            BinaryOp::Mul => calculator.multiply(a, b),
            BinaryOp::TrueDiv => calculator.divide(a, b),
            BinaryOp::FloorDiv => calculator.divide_int(a, b),
            _ => calculator.remainder(a, b),
        };
        result.map(number)
    })
}

operators!(DECIMAL, DecimalOperators, operate;
    Add: __add__ __radd__, Sub: __sub__ __rsub__, Mul: __mul__ __rmul__, TrueDiv: __truediv__ __rtruediv__,
    FloorDiv: __floordiv__ __rfloordiv__, Mod: __mod__ __rmod__,
);

pub(super) fn div_mod(calculator: &mut Calculator, a: &Decimal, b: &Decimal) -> montane_num::Result<Value> {
    calculator.div_mod(a, b).map(|(quotient, remainder)| (number(quotient), number(remainder)).into())
}

pub(super) fn power(
    calculator: &mut Calculator,
    a: &Decimal,
    b: &Decimal,
    modulus: Option<Operand>,
) -> montane_num::Result<Value> {
    match modulus {
        Some(modulus) => calculator.power_mod(a, b, &modulus.0).map(number),
        None => calculator.power(a, b).map(number),
    }
}

fn power_operator(vm: &mut Vm, base: &Value, exponent: &Value, modulus: Option<&Value>) -> PyResult<Value> {
    match modulus.map(|modulus| Operand::of(vm, modulus)).transpose()? {
        Some(None) => Ok(Value::not_implemented()),
        modulus => binary(vm, base, exponent, |calculator, a, b| power(calculator, a, b, modulus.flatten())),
    }
}

#[members(DECIMAL)]
impl DecimalArithmetic {
    fn __divmod__(vm: &mut Vm, this: &Value, value: &Value) -> PyResult<Value> {
        binary(vm, this, value, div_mod)
    }

    fn __rdivmod__(vm: &mut Vm, this: &Value, value: &Value) -> PyResult<Value> {
        binary(vm, value, this, div_mod)
    }

    fn __pow__(vm: &mut Vm, this: &Value, value: &Value, r#mod: Option<&Value>) -> PyResult<Value> {
        power_operator(vm, this, value, r#mod)
    }

    fn __rpow__(vm: &mut Vm, this: &Value, value: &Value, r#mod: Option<&Value>) -> PyResult<Value> {
        power_operator(vm, value, this, r#mod)
    }

    fn __neg__(vm: &mut Vm, this: Operand<'_>) -> PyResult<Value> {
        Context::current(vm)?.run(vm, |calculator| calculator.minus(&this.0)).map(number)
    }

    fn __pos__(vm: &mut Vm, this: Operand<'_>) -> PyResult<Value> {
        Context::current(vm)?.run(vm, |calculator| calculator.plus(&this.0)).map(number)
    }

    fn __abs__(vm: &mut Vm, this: Operand<'_>) -> PyResult<Value> {
        Context::current(vm)?.run(vm, |calculator| calculator.abs(&this.0)).map(number)
    }
}

/// How a decimal compares with a float, a complex or a rational. `None` for any other operand.
fn order_mixed(vm: &mut Vm, this: &Decimal, other: &Value, for_equality: bool) -> PyResult<Option<Option<Ordering>>> {
    let real =
        other.downcast::<Complex>().filter(|complex| for_equality && complex.im == 0.0).map(|complex| complex.re);
    if let Some(float) = other.as_float().or(real) {
        let context = Context::current(vm)?;
        context.flags.set(context.flags.get() | Signals::FLOAT_OPERATION);
        if !for_equality && context.traps.get().intersects(Signals::FLOAT_OPERATION) {
            return Err(signals::exception(vm, Signals::FLOAT_OPERATION)?);
        }
        return vm.metered(|budget| this.compare(&Decimal::from_f64(float, budget)?, budget)).map(Some);
    }
    // Nothing is a Rational before `numbers` is imported.
    let Some(numbers) = vm.modules().get_name(s!("numbers")) else { return Ok(None) };
    let rational = vm.get_attr(&numbers, s!("Rational"))?;
    if !vm.is_instance(other, &rational)? {
        return Ok(None);
    }
    let mut part = |name| {
        vm.get_attr(other, name).and_then(|part| vm.index(&part)).map(|part| part.to_big_int().unwrap_or_default())
    };
    let (numerator, denominator) = (part(s!("numerator"))?, part(s!("denominator"))?);
    vm.metered(|budget| this.compare_ratio(&numerator, &denominator, budget)).map(Some)
}

fn compare(vm: &mut Vm, op: CompareOp, this: &Number, other: &Value) -> PyResult<Option<bool>> {
    let (for_equality, operand) = (matches!(op, CompareOp::Eq | CompareOp::Ne), Operand::of(vm, other)?);
    let ordering = match &operand {
        Some(other) => Some(vm.metered(|budget| this.value.compare(&other.0, budget))?),
        None => order_mixed(vm, &this.value, other, for_equality)?,
    };
    let signals = |decimal: &Decimal| decimal.kind() == Kind::SignallingNan;
    if ordering == Some(None)
        && (!for_equality || signals(&this.value) || operand.is_some_and(|other| signals(&other.0)))
    {
        Context::current(vm)?.signal(vm, Signals::INVALID_OPERATION)?;
    }
    Ok(ordering.map(|ordering| op.holds(ordering)))
}

comparisons!(DECIMAL, DecimalComparisons, &Ref<Number>, compare);

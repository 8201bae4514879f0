//! Converting a `Decimal` to other things.

use montane_decimal::{Decimal, Kind, Rounding};
use montane_num::IBig;
use montane_vm::prelude::*;

use super::context::{Chosen, Context, chosen};
use super::{DECIMAL, Number, number};

fn require_finite<'a>(decimal: &'a Decimal, target: &str) -> PyResult<&'a Decimal> {
    match decimal.kind() {
        Kind::Finite => Ok(decimal),
        Kind::Infinite => Err(overflow_error!("cannot convert Infinity to {target}")),
        _ => Err(value_error!("cannot convert NaN to {target}")),
    }
}

fn to_int(vm: &mut Vm, this: &Number, rounding: Rounding) -> PyResult<IBig> {
    let finite = require_finite(&this.value, "integer")?;
    vm.metered(|budget| finite.to_int(rounding, budget))
}

#[members(DECIMAL)]
impl DecimalMethods {
    fn __str__(vm: &mut Vm, this: &Ref<Number>) -> PyResult<String> {
        let text = vm.metered(|budget| this.value.to_text(false, true, budget))?;
        Ok(if text.contains('E') && !Context::current(vm)?.capitals.get() { text.replace('E', "e") } else { text })
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Number>) -> PyResult<String> {
        Ok(format!("Decimal('{}')", Self::__str__(vm, this)?))
    }

    /// Convert to a string, in engineering notation if it needs an exponent.
    fn to_eng_string(vm: &mut Vm, this: &Ref<Number>, #[named] context: Option<Chosen>) -> PyResult<String> {
        let capitals = chosen(vm, context)?.capitals.get();
        vm.metered(|budget| this.value.to_text(true, capitals, budget))
    }

    fn __hash__(vm: &mut Vm, this: &Ref<Number>) -> PyResult<Value> {
        vm.charge_bytes(this.value.digit_count() as usize)?;
        match this.value.hash() {
            Some(hash) => Ok(hash.into()),
            None if this.value.kind() == Kind::SignallingNan => Err(type_error!("Cannot hash a signaling NaN value")),
            None => vm.call_method(OBJECT.as_value(), s!("__hash__"), &[this.into()]),
        }
    }

    fn __bool__(this: &Ref<Number>) -> bool {
        !this.value.is_zero()
    }

    #[alias("__trunc__")]
    fn __int__(vm: &mut Vm, this: &Ref<Number>) -> PyResult<IBig> {
        to_int(vm, this, Rounding::Down)
    }

    fn __floor__(vm: &mut Vm, this: &Ref<Number>) -> PyResult<IBig> {
        to_int(vm, this, Rounding::Floor)
    }

    fn __ceil__(vm: &mut Vm, this: &Ref<Number>) -> PyResult<IBig> {
        to_int(vm, this, Rounding::Ceiling)
    }

    fn __round__(vm: &mut Vm, this: &Ref<Number>, ndigits: Given<&Value>) -> PyResult<Value> {
        let places = match ndigits.0 {
            None => return to_int(vm, this, Rounding::HalfEven).map(Value::from),
            Some(places) if places.is_int() => vm.to_i64(places)?,
            Some(_) => return Err(type_error!("optional arg must be an integer")),
        };
        Context::current(vm)?.run(vm, |calculator| calculator.round_to_places(&this.value, places)).map(number)
    }

    fn __float__(vm: &mut Vm, this: &Ref<Number>) -> PyResult<f64> {
        if this.value.kind() == Kind::SignallingNan {
            return Err(value_error!("cannot convert signaling NaN to float"));
        }
        vm.metered(|budget| this.value.to_f64(budget))
    }

    fn __complex__(vm: &mut Vm, this: &Ref<Number>) -> PyResult<Value> {
        Ok(Complex::value_of(Self::__float__(vm, this)?, 0.0))
    }

    /// Return a pair of integers in lowest terms whose ratio is exactly the number.
    fn as_integer_ratio(vm: &mut Vm, this: &Ref<Number>) -> PyResult<(IBig, IBig)> {
        let finite = require_finite(&this.value, "integer ratio")?;
        vm.metered(|budget| finite.as_integer_ratio(budget))
    }

    /// Return the named tuple (sign, digits, exponent).
    fn as_tuple(vm: &mut Vm, this: &Ref<Number>) -> Step {
        let decimal = &this.value;
        let text = vm.metered(|budget| decimal.coefficient_text(budget))?;
        let digits = if decimal.is_nan() { text.trim_start_matches('0') } else { &text };
        let exponent = match decimal.kind() {
            Kind::Finite => Value::int(decimal.exponent()),
            Kind::Infinite => "F".into(),
            Kind::QuietNan => "n".into(),
            Kind::SignallingNan => "N".into(),
        };
        let digits = Tuple::from_items(digits.bytes().map(|digit| digit - b'0'))?;
        let class = vm.import_attr("_decimal_collections", s!("DecimalTuple"))?;
        vm.start_call(&class, &[i64::from(decimal.is_negative()).into(), digits.into(), exponent])
    }

    /// Return the exponent of the leading digit.
    fn adjusted(this: &Ref<Number>) -> i64 {
        this.value.adjusted()
    }

    /// Return the number itself.
    #[alias("conjugate")]
    #[alias("__copy__")]
    fn canonical(this: &Value) -> Value {
        this.clone()
    }

    fn __deepcopy__(this: &Value, _memo: &Value) -> Value {
        this.clone()
    }

    #[getter]
    fn real(this: &Value) -> Value {
        this.clone()
    }

    #[getter]
    fn imag(_this: &Value) -> Value {
        number(Decimal::ZERO)
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<Number>) -> PyResult<(Ref<Type>, (String,))> {
        Ok((this.as_value().class(), (Self::__str__(vm, this)?,)))
    }
}

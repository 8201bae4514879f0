//! `ndarray.round`: scale by a power of ten, round to a whole number, and scale back.

use super::catalog::{DIVIDE, MULTIPLY, RINT};
use crate::prelude::*;

/// Multiplied out, since that is how numpy's large powers are rounded.
fn power_of_ten(exponent: u64) -> f64 {
    (0..exponent.min(400)).fold(1.0, |power, _| power * 10.0)
}

fn round_parts(vm: &mut Vm, this: &Ref<NdArray>, decimals: i64, out: Option<&Ref<NdArray>>) -> PyResult<Value> {
    let result = match out {
        Some(out) => out.to_value(),
        None => this.get().copy(vm, Order::Keep).and_then(|copy| NdArray::derived(vm, this, copy))?.into(),
    };
    for name in [s!("real"), s!("imag")] {
        let part = vm.get_attr(this.as_value(), name)?;
        let part = crate::coerce::any_array(vm, &part, None)?;
        let rounded = round(vm, &part, decimals, None)?;
        vm.set_attr(&result, name, rounded)?;
    }
    Ok(result)
}

fn round(vm: &mut Vm, this: &Ref<NdArray>, decimals: i64, out: Option<&Ref<NdArray>>) -> PyResult<Value> {
    let array = this.get();
    if out.is_some_and(|out| out.borrow().len() != array.len()) {
        return Err(value_error!("invalid output shape"));
    } else if array.kind().is_complex() {
        return round_parts(vm, this, decimals, out);
    } else if array.kind().is_integer() && decimals >= 0 {
        return match out {
            Some(out) => out.get().assign(vm, &array).map(|()| out.to_value()),
            None => array.copy(vm, Order::Keep).and_then(|copy| NdArray::derived(vm, this, copy)).map(Value::from),
        };
    } else if decimals == 0 {
        return RINT.call(vm, &[this].into_iter().chain(out).map(Ref::to_value).collect::<Vec<_>>());
    }
    let becomes_float = array.kind().is_integer() && out.is_none();
    let result = match out {
        Some(out) => out.clone(),
        None => {
            let dtype = if becomes_float { Kind::Float64.into() } else { array.dtype().clone() };
            NdArray::derived(vm, this, array.zeros_like(dtype, Order::Any)?)?
        }
    };
    let (scale, unscale) = if decimals > 0 { (&MULTIPLY, &DIVIDE) } else { (&DIVIDE, &MULTIPLY) };
    let (power, work) = (Value::from(power_of_ten(decimals.unsigned_abs())), result.to_value());
    scale.call(vm, &[this.to_value(), power.clone(), work.clone()])?;
    RINT.call(vm, &[work.clone(), work.clone()])?;
    unscale.call(vm, &[work.clone(), power, work.clone()])?;
    if !becomes_float {
        return Ok(work);
    }
    let whole = result.get().cast(vm, array.dtype().clone(), Order::Keep)?;
    NdArray::derived(vm, this, whole).map(Value::from)
}

#[members(NDARRAY)]
impl Methods {
    fn round(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named]
        #[default(0)]
        decimals: i32,
        #[named] out: Option<&Value>,
    ) -> PyResult<Value> {
        let out = out
            .map(|out| out.downcast::<NdArray>().ok_or_else(|| type_error!("output must be an array")))
            .transpose()?;
        match round(vm, this, decimals.into(), out)?.into_ref::<NdArray>() {
            Ok(result) if out.is_none() => NdArray::or_scalar(vm, result),
            Ok(result) => Ok(result.into()),
            Err(other) => Ok(other),
        }
    }
}

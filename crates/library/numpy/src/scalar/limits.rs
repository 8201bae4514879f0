//! What `np.finfo` is made from.

use super::Number;
use crate::prelude::*;

/// The kind of the parts of a complex one. Any other is its own.
pub(super) fn real_kind(kind: Kind) -> Kind {
    match kind {
        Kind::Complex64 => Kind::Float32,
        Kind::Complex128 => Kind::Float64,
        Kind::CLongDouble => Kind::LongDouble,
        other => other,
    }
}

#[members(CORE)]
impl Limits {
    fn _finfo_get_realdtype(vm: &mut Vm, dtype: &Value) -> PyResult<Value> {
        match DType::parse(vm, dtype)?.kind() {
            kind if kind.is_complex() => DType::plain(real_kind(kind)).object(vm).map(Value::from),
            _ => Ok(dtype.clone()),
        }
    }

    fn _populate_finfo_constants(vm: &mut Vm, finfo: &Value, dtype: DType) -> PyResult<()> {
        let (max, fraction_bits, max_exponent, decimals) = match dtype.kind().canonical() {
            Kind::Float16 => (f16::MAX.into(), 10, 16, 3),
            Kind::Float32 => (f32::MAX.into(), 23, 128, 6),
            Kind::Float64 => (f64::MAX, 52, 1024, 15),
            _ => return Err(value_error!("data type {} not compatible with finfo", dtype.repr(vm)?)),
        };
        let (epsilon, smallest) = (0.5f64.powi(fraction_bits), 0.5f64.powi(max_exponent - 2));
        for (name, float) in [
            (s!("max"), max),
            (s!("min"), -max),
            (s!("_radix"), 2.0),
            (s!("eps"), epsilon),
            (s!("smallest_normal"), smallest),
            (s!("smallest_subnormal"), smallest * epsilon),
        ] {
            let number = Number::nearest(dtype.kind(), float, 0.0).value(vm)?;
            vm.set_attr(finfo, name, number)?;
        }
        vm.set_attr(finfo, s!("nmant"), fraction_bits)?;
        vm.set_attr(finfo, s!("minexp"), 2 - max_exponent)?;
        vm.set_attr(finfo, s!("maxexp"), max_exponent)?;
        vm.set_attr(finfo, s!("precision"), decimals)
    }
}

//! Sums of products: `dot`, `matmul`, `einsum`, `correlate` and their kin.

mod correlate;
mod dot;
mod matmul;
mod stacks;

pub use matmul::{MATMUL, direct_matmul};

use crate::prelude::*;

crate::in_python!(functions of CORE, Einsum, "_numpy_einsum": c_einsum);

/// Evaluates `$body` with `$T` the `Ring` that the items of a kind are multiplied as, or else `$other`.
macro_rules! with_ring {
    ($kind:expr, $T:ident => $body:expr, _ => $other:expr) => {
        with_element!($kind, [
            Bool: montane_linalg::product::Truth, Int8: u8, UInt8: u8, Int16: u16, UInt16: u16, Int32: u32, UInt32: u32,
            Int64: u64, UInt64: u64, Timedelta: u64, Float32: f32, Float64: f64, Complex64: Complex32, Complex128: Complex64
        ], $T => $body, _ => $other)
    };
}

use with_ring;

/// Two operands as arrays of their common dtype.
#[inline]
fn promoted(vm: &mut Vm, a: Array, b: Array) -> PyResult<(Array, Array)> {
    let dtype = crate::cast::promote(vm, a.dtype(), b.dtype())?;
    Ok((a.into_dtype(vm, &dtype)?, b.into_dtype(vm, &dtype)?))
}

fn has_products(kind: Kind) -> bool {
    kind.is_number() || matches!(kind, Kind::Object | Kind::Timedelta)
}

fn conjugated(vm: &mut Vm, array: Array) -> PyResult<Array> {
    if !array.kind().is_complex() && array.kind() != Kind::Object {
        return Ok(array);
    }
    let conjugate = crate::ufunc::call(vm, "conjugate", &[array.into()])?;
    crate::coerce::array(vm, &conjugate, None)
}

/// Changes the items of a new array in C order, whatever its dtype, as `T`s.
#[inline]
fn write_as<T: bytemuck::Pod>(out: &Array, write: impl FnOnce(&mut [T]) -> PyResult<()>) -> PyResult<()> {
    out.write_bytes(|bytes| write(bytemuck::try_cast_slice_mut(&mut bytes[out.extent()]).unwrap_or_default()))?
}

/// The sum of the products of pairs of objects.
fn object_dot<'a>(vm: &mut Vm, pairs: impl Iterator<Item = (&'a Value, &'a Value)>) -> PyResult<Value> {
    let mut sum = None;
    for (a, b) in pairs {
        vm.charge(2)?;
        let product = vm.binary(BinaryOp::Mul, a, b)?;
        sum = Some(match sum {
            Some(sum) => vm.binary(BinaryOp::Add, &sum, &product)?,
            None => product,
        });
    }
    Ok(sum.unwrap_or(Value::int(0)))
}

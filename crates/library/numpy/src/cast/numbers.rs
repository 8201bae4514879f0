//! Casts between numbers, and between them and the counts of datetimes.

use montane_arrays::cast::{self, Count, Loop, Mishaps};

use super::blocks::in_blocks;
use crate::array::{BLOCK_BYTES, Growing};
use crate::prelude::*;
use crate::ufunc::{self, Faults};

/// The loop between two kinds of native numbers.
pub fn loop_for(from: Kind, to: Kind) -> Option<Loop> {
    with_element!(if from.is_time() { Kind::Int64 } else { from }, numbers, S => {
        with_element!(to, numbers, T => Some(cast::convert::<S, T>), _ => Some(cast::convert::<S, Count>))
    }, _ => None)
}

fn required_loop(from: Kind, to: Kind) -> PyResult<Loop> {
    loop_for(from, to).ok_or_else(|| system_error!("the items are not numbers"))
}

/// Both arrays are native.
fn convert_quietly(vm: &mut Vm, from: &Array, to: &Array) -> PyResult<Mishaps> {
    let convert = required_loop(from.kind(), to.kind())?;
    let mut mishaps = Mishaps::default();
    in_blocks(vm, from, to, &mut |items, places| {
        convert(items, places, &mut mishaps);
        Ok(())
    })?;
    Ok(mishaps)
}

fn warn_of_lost_part(vm: &mut Vm, from: Kind, to: Kind) -> PyResult<()> {
    if from.is_complex() && (to.is_integer() || to.is_float()) {
        crate::dtype::warn(vm, s!("ComplexWarning"), "Casting complex values to real discards the imaginary part")?;
    }
    Ok(())
}

pub(super) fn convert(vm: &mut Vm, from: &Array, to: &Array) -> PyResult<()> {
    warn_of_lost_part(vm, from.kind(), to.kind())?;
    let mishaps = convert_quietly(vm, from, to)?;
    report(vm, mishaps)
}

/// A new array of the items of a contiguous one. Both dtypes are of native numbers.
pub fn converted_numbers(vm: &mut Vm, from: &Array, dtype: DType) -> PyResult<Array> {
    warn_of_lost_part(vm, from.kind(), dtype.kind())?;
    let (convert, sizes) = (required_loop(from.kind(), dtype.kind())?, (from.item_size(), dtype.size()));
    let (mut results, mut mishaps) = (Growing::new(from.shape(), sizes.1)?, Mishaps::default());
    for items in from.memory().bytes()?[from.extent()].chunks(BLOCK_BYTES / 8 * sizes.0) {
        let len = (items.len() >> sizes.0.trailing_zeros()) * sizes.1;
        vm.charge_bytes(items.len() + len)?;
        convert(items, results.next(len), &mut mishaps);
    }
    report(vm, mishaps).map(|()| results.finish(from.shape(), dtype))
}

fn report(vm: &mut Vm, Mishaps { overflow, underflow, invalid }: Mishaps) -> PyResult<()> {
    let faults = Faults::OVERFLOW.when(overflow) | Faults::UNDERFLOW.when(underflow) | Faults::INVALID.when(invalid);
    ufunc::report(vm, faults, "cast")
}

/// Any number, in a form that is equal only for equal values. All NaNs are one.
#[derive(PartialEq)]
enum Exact {
    Whole(i128),
    Other(Option<f64>, Option<f64>),
}

/// The value of each item, by its place in C order.
fn exact_values(vm: &mut Vm, array: &Array) -> PyResult<Box<dyn Fn(usize) -> Exact>> {
    if array.kind().family() == b'u' {
        let items = array.elements::<u64>(vm)?;
        return Ok(Box::new(move |index| Exact::Whole(items[index].into())));
    }
    if array.kind().family() == b'i' {
        let items = array.elements::<i64>(vm)?;
        return Ok(Box::new(move |index| Exact::Whole(items[index].into())));
    }
    let items = array.elements::<Complex64>(vm)?;
    let part = |part: f64| Some(part).filter(|part| !part.is_nan());
    Ok(Box::new(move |index| match items[index] {
        Complex64 { re, im: 0.0 } if re as i128 as f64 == re && re.abs() < 1e30 => Exact::Whole(re as i128),
        Complex64 { re, im } => Exact::Other(part(re), part(im)),
    }))
}

/// Refuses a cast of numbers that would change any of them, as `casting="same_value"` does.
pub(super) fn check_same_values(vm: &mut Vm, array: &Array, kind: Kind) -> PyResult<()> {
    if kind == Kind::Bool {
        return Ok(());
    }
    let (source, result) = (array.clone().into_dtype(vm, &array.kind().into())?, Array::zeros(array.shape(), kind)?);
    convert_quietly(vm, &source, &result)?;
    let (before, after) = (exact_values(vm, &source)?, exact_values(vm, &result)?);
    for index in 0..array.len() {
        vm.charge_items(1)?;
        if before(index) != after(index) {
            return Err(value_error!("could not cast 'same_value' {} to {}", array.kind().c_name(), kind.c_name()));
        }
    }
    Ok(())
}

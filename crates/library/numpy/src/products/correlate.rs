//! `correlate`, which `convolve` is also made of.

use bytemuck::Pod;
use montane_linalg::product::Ring;

use super::{conjugated, has_products, object_dot, promoted, with_ring, write_as};
use crate::arguments::integer;
use crate::budget::metered;
use crate::prelude::*;

/// Which positions of the kernel give a result.
#[derive(Clone, Copy)]
enum Mode {
    Valid,
    Same,
    Full,
}

impl FromValue<'_> for Mode {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        let Some(text) = value.downcast::<Str>() else {
            let number = integer(vm, value).map_err(|_| type_error!("convolve/correlate mode not understood"))?;
            let mode =
                usize::try_from(number).ok().and_then(|number| [Self::Valid, Self::Same, Self::Full].get(number));
            return mode.copied().ok_or_else(|| value_error!("integer convolve/correlate mode must be 0, 1, or 2"));
        };
        match text.as_bytes() {
            b"valid" => Ok(Self::Valid),
            b"same" => Ok(Self::Same),
            b"full" => Ok(Self::Full),
            [b'v' | b'V' | b's' | b'S' | b'f' | b'F', ..] => {
                Err(value_error!("Use one of 'valid', 'same', or 'full' for convolve/correlate mode"))
            }
            _ => Err(value_error!("mode must be one of 'valid', 'same', or 'full' (got {})", vm.repr(value)?)),
        }
    }
}

/// What overlaps at result number `index`, if the first result has `overhang` items of the kernel before the signal.
fn overlap<'a, T>(signal: &'a [T], kernel: &'a [T], overhang: usize, index: usize) -> (&'a [T], &'a [T]) {
    let (signal, kernel) = (&signal[index.saturating_sub(overhang)..], &kernel[overhang.saturating_sub(index)..]);
    (&signal[..signal.len().min(kernel.len())], &kernel[..signal.len().min(kernel.len())])
}

fn slide_as<T: Ring + Pod>(vm: &mut Vm, signal: &Array, kernel: &Array, overhang: usize, out: &Array) -> PyResult<()> {
    let (signal, kernel) = (signal.raw::<T>(vm)?, kernel.raw::<T>(vm)?);
    let inside = overhang..overhang + signal.len() - kernel.len() + 1;
    write_as(out, |out: &mut [T]| {
        metered(vm, |budget| {
            for index in (0..inside.start).chain(inside.end..out.len()) {
                let (signal, kernel) = overlap(&signal, &kernel, overhang, index);
                out[index] = T::dot(signal, kernel, budget)?;
            }
            T::correlate(&signal, &kernel, &mut out[inside], budget)
        })
    })
}

/// The kernel is no longer than the signal.
fn slide(vm: &mut Vm, signal: Array, kernel: Array, mode: Mode) -> PyResult<Array> {
    if signal.kind() == Kind::Float16 {
        let single = Kind::Float32.into();
        let (signal, kernel) = (signal.into_dtype(vm, &single)?, kernel.into_dtype(vm, &single)?);
        return slide(vm, signal, kernel, mode)?.into_dtype(vm, &Kind::Float16.into());
    }
    let (overhang, len) = match mode {
        Mode::Valid => (0, signal.len() - kernel.len() + 1),
        Mode::Same => (kernel.len() / 2, signal.len()),
        Mode::Full => (kernel.len() - 1, signal.len() + kernel.len() - 1),
    };
    let out = Array::zeros(&[len], signal.dtype().clone())?;
    with_ring!(out.kind(), T => slide_as::<T>(vm, &signal, &kernel, overhang, &out)?, _ => {
        let (signal, kernel) = (signal.objects(vm)?, kernel.objects(vm)?);
        for (index, offset) in out.cursor().enumerate() {
            let (signal, kernel) = overlap(&signal, &kernel, overhang, index);
            out.set_object_at(offset, object_dot(vm, signal.iter().zip(kernel))?)?;
        }
    });
    Ok(out)
}

fn checked(vm: &mut Vm, a: Array, v: Array) -> PyResult<(Array, Array)> {
    for (array, position) in [(&a, "first"), (&v, "second")] {
        match array.shape() {
            [] => return Err(value_error!("object of too small depth for desired array")),
            [0] => return Err(value_error!("{position} array argument cannot be empty")),
            [_] => {}
            _ => return Err(value_error!("object too deep for desired array")),
        }
    }
    let (a, v) = promoted(vm, a, v)?;
    if has_products(a.kind()) { Ok((a, v)) } else { Err(value_error!("function not available for this data type")) }
}

#[members(CORE)]
impl Correlations {
    /// The longer operand is the signal, and neither is conjugated.
    fn correlate(vm: &mut Vm, #[named] a: Array, #[named] v: Array, #[named] mode: Given<Mode>) -> PyResult<Array> {
        let ((a, v), mode) = (checked(vm, a, v)?, mode.0.unwrap_or(Mode::Valid));
        if a.len() < v.len() { slide(vm, v, a, mode) } else { slide(vm, a, v, mode) }
    }

    fn correlate2(vm: &mut Vm, #[named] a: Array, #[named] v: Array, #[named] mode: Given<Mode>) -> PyResult<Array> {
        let ((a, v), mode) = (checked(vm, a, v)?, mode.0.unwrap_or(Mode::Valid));
        let v = if v.kind().is_complex() { conjugated(vm, v)? } else { v };
        if a.len() >= v.len() {
            return slide(vm, a, v, mode);
        }
        let backwards = slide(vm, v, a, mode)?;
        let len = backwards.len();
        backwards.sliced(0, len - 1, -1, len).copy(vm, Order::C)
    }
}

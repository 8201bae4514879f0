//! The compiled modules of matplotlib, pillow, kiwisolver and contourpy.
//!
//! The algorithms are in `montane_graphics`. The natives here give them to embedded Python, which has the packages'
//! interfaces. Only what is called for each path, glyph or pixel has its whole interface in Rust.

mod arrays;
mod fonts;
mod matplotlib;
mod mesh;
mod pillow;
mod solver;

use montane_vm::prelude::*;

embedded_python!();

/// The items of a sequence that must have `N`.
fn unpack<const N: usize>(vm: &mut Vm, sequence: &Value) -> PyResult<[Value; N]> {
    let items = vm.collect(sequence)?;
    let wrong = || type_error!("must be sequence of length {N}, not {}", items.len());
    <&[Value; N]>::try_from(&items[..]).cloned().map_err(|_| wrong())
}

/// Each item of a sequence, converted.
fn each<T>(vm: &mut Vm, sequence: &Value, mut convert: impl FnMut(&mut Vm, &Value) -> PyResult<T>) -> PyResult<Vec<T>> {
    let items = vm.collect(sequence)?;
    reserve(items.len().saturating_mul(size_of::<T>()))?;
    items.iter().map(|item| vm.charge(1).and_then(|()| convert(vm, item))).collect()
}

/// A parameter that is a sequence of `N` numbers.
struct Numbers<const N: usize>([f64; N]);

impl<const N: usize> Numbers<N> {
    fn of(vm: &mut Vm, sequence: &Value) -> PyResult<Self> {
        let mut numbers = [0.0; N];
        for (number, item) in numbers.iter_mut().zip(&unpack::<N>(vm, sequence)?) {
            *number = vm.to_f64(item)?;
        }
        Ok(Self(numbers))
    }
}

impl<const N: usize> FromValue<'_> for Numbers<N> {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        Self::of(vm, value)
    }
}

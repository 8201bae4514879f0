//! Multiplying two stacks of matrices, which is what all the other products come to.

use bytemuck::Pod;
use montane_arrays::ops::Faults;
use montane_arrays::strided::is_packed;
use montane_linalg::product::{Factor, Ring};

use super::{object_dot, with_ring, write_as};
use crate::budget::metered;
use crate::prelude::*;
use crate::scalar::Number;

/// Shorter vectors are multiplied item by item.
const SHORT: usize = 16;

/// Matrices that each lie packed and aligned in one memory.
struct Stack {
    bytes: Buffer<'static>,
    starts: Cursor,
    rows: usize,
    columns: usize,
    is_by_columns: bool,
}

impl Stack {
    /// Copies `array` only if it must, and then not its repeats.
    fn new(vm: &mut Vm, array: &Array) -> PyResult<Self> {
        if let Some(stack) = Self::in_place(array)? {
            return Ok(stack);
        }
        let repeated = (0..array.ndim() - 2).filter(|&axis| array.strides()[axis] == 0);
        let copy = repeated.fold(array.clone(), |part, axis| part.sliced(axis, 0, 1, 1)).copy(vm, Order::C)?;
        let stack = copy.broadcast_to(array.shape()).map(|copy| Self::in_place(&copy)).transpose()?;
        stack.flatten().ok_or_else(|| system_error!("a copy of a matrix is not packed"))
    }

    #[inline]
    fn in_place(array: &Array) -> PyResult<Option<Self>> {
        let outer = array.ndim() - 2;
        let ((batch, core), (steps, strides)) = (array.shape().split_at(outer), array.strides().split_at(outer));
        let is_by_columns = !is_packed(core.iter().zip(strides).rev(), array.item_size());
        let (bytes, alignment) = (array.memory().bytes()?, array.dtype().alignment());
        let is_aligned = array.is_aligned() && bytes.as_ptr().addr().is_multiple_of(alignment);
        let is_ready = is_aligned && (!is_by_columns || is_packed(core.iter().zip(strides), array.item_size()));
        let starts = Cursor::new(array.offset(), batch, steps);
        Ok(is_ready.then(|| Self { bytes, starts, rows: core[0], columns: core[1], is_by_columns }))
    }

    #[inline]
    fn matrix<T: Pod>(&self, start: usize) -> Factor<'_, T> {
        let Self { rows, columns, is_by_columns, .. } = *self;
        let items = bytemuck::cast_slice(&self.bytes[start..][..rows * columns * size_of::<T>()]);
        Factor { items, rows, columns, is_by_columns }
    }
}

/// Writes the products to `out`, a new array in C order with a place for each of their items. All three have one native
/// dtype that has products. `a` and `b` have one shape but for their last two axes, which fit each other.
pub fn multiply(vm: &mut Vm, a: &Array, b: &Array, out: &Array) -> PyResult<()> {
    if out.is_empty() || a.is_empty() && out.kind() != Kind::Object {
        return Ok(());
    }
    let outer = a.ndim() - 2;
    if outer > 0 && !a.is_empty() && a.is_contiguous() && b.strides()[..outer].iter().all(|&stride| stride == 0) {
        let depth = a.shape()[outer + 1];
        let (a, b) = (a.reshaped(vm, &[a.len() / depth, depth])?, (0..outer).fold(b.clone(), |b, _| b.indexed(0, 0)));
        return multiply(vm, &a, &b, out);
    }
    with_ring!(out.kind(), T => multiply_as::<T>(vm, a, b, out), _ => match out.kind() {
        Kind::Object => multiply_objects(vm, a, b, out),
        _ => {
            let single = Kind::Float32.into();
            let (a, b) = (a.clone().into_dtype(vm, &single)?, b.clone().into_dtype(vm, &single)?);
            let sums = Array::zeros(out.shape(), single)?;
            multiply(vm, &a, &b, &sums).and_then(|()| out.assign(vm, &sums))
        }
    })
}

fn multiply_as<T: Ring + Pod>(vm: &mut Vm, a: &Array, b: &Array, out: &Array) -> PyResult<()> {
    let (outer, depth) = (a.ndim() - 2, a.shape()[a.ndim() - 1]);
    let is_row_by_column = a.shape()[outer] == 1 && b.shape()[outer + 1] == 1;
    if depth < SHORT && is_row_by_column && a.is_contiguous() && b.is_contiguous() {
        return short_dots::<T>(vm, a, b, depth, out);
    }
    let (a, b) = (Stack::new(vm, a)?, Stack::new(vm, b)?);
    write_as(out, |out: &mut [T]| {
        let mut products = a.starts.clone().zip(b.starts.clone()).zip(out.chunks_exact_mut(a.rows * b.columns));
        metered(vm, |budget| products.try_for_each(|((i, j), out)| T::multiply(a.matrix(i), b.matrix(j), out, budget)))
    })
}

/// The product of two plain vectors of one kind, unless they are of another sort or there may be a fault to report.
#[inline]
pub fn multiply_vectors(vm: &mut Vm, a: &Value, b: &Value) -> PyResult<Option<Value>> {
    let vector = |value: &Value| {
        value.exact::<NdArray>().map(|it| it.get()).filter(|it| it.ndim() == 1 && it.dtype().descriptor().is_none())
    };
    let Some((a, b)) = vector(a).zip(vector(b)).filter(|(a, b)| a.kind() == b.kind() && a.len() == b.len()) else {
        return Ok(None);
    };
    let sum = with_ring!(a.kind(), T => {
        let (left, right) = (a.raw::<T>(vm)?, b.raw::<T>(vm)?);
        let sum = if left.len() < SHORT { short_dot(&left, &right) } else { metered(vm, |it| T::dot(&left, &right, it))? };
        Number::with_kind(a.kind(), sum)
    }, _ => return Ok(None));
    let is_ordinary = a.kind().is_number() && sum.to_f64().is_finite() && sum.imaginary().is_finite();
    is_ordinary.then(|| sum.value(vm)).transpose()
}

#[inline(always)]
fn short_dot<T: Ring>(a: &[T], b: &[T]) -> T {
    a.iter().zip(b).fold(T::default(), |sum, (&a, &b)| sum.plus(a.times(b)))
}

/// For stacks of single rows and columns, where a call for each pair would cost more than its sum.
fn short_dots<T: Ring + Pod>(vm: &mut Vm, a: &Array, b: &Array, depth: usize, out: &Array) -> PyResult<()> {
    let (a, b) = (a.raw::<T>(vm)?, b.raw::<T>(vm)?);
    let mut pairs = a.chunks_exact(depth).zip(b.chunks_exact(depth));
    write_as(out, |out: &mut [T]| {
        out.chunks_mut(4096).try_for_each(|block| {
            for (sum, (a, b)) in block.iter_mut().zip(&mut pairs) {
                *sum = short_dot(a, b);
            }
            vm.charge_items(block.len() * depth)
        })
    })
}

fn multiply_objects(vm: &mut Vm, a: &Array, b: &Array, out: &Array) -> PyResult<()> {
    let outer = a.ndim() - 2;
    let (rows, depth, columns) = (a.shape()[outer], a.shape()[outer + 1], b.shape()[outer + 1]);
    let (a, b) = (a.objects(vm)?, b.with_axis_moved(outer + 1, outer).objects(vm)?);
    for (index, offset) in out.cursor().enumerate() {
        let (row, column) = (index / columns, index / (rows * columns) * columns + index % columns);
        vm.charge(1)?;
        out.set_object_at(offset, object_dot(vm, a[row * depth..][..depth].iter().zip(&b[column * depth..]))?)?;
    }
    Ok(())
}

/// Whether there is an infinity, and whether there is a NaN, among floats or complex numbers.
fn oddities(vm: &mut Vm, array: &Array) -> PyResult<(bool, bool)> {
    macro_rules! scan {
        ($ty:ty) => {{
            let items = array.raw::<$ty>(vm)?;
            vm.charge_items(items.len())?;
            if items.iter().fold(true, |all, item| all & item.is_finite()) {
                return Ok((false, false));
            }
            Ok((items.iter().any(|item| item.is_infinite()), items.iter().any(|item| item.is_nan())))
        }};
    }
    match array.kind().canonical() {
        Kind::Float64 | Kind::Complex128 => scan!(f64),
        Kind::Float32 | Kind::Complex64 => scan!(f32),
        Kind::Float16 => scan!(f16),
        _ => Ok((false, false)),
    }
}

/// What went wrong in the sums, as far as their results show.
#[inline]
pub fn faults(vm: &mut Vm, a: &Array, b: &Array, out: &Array) -> PyResult<Faults> {
    let (has_infinity, has_nan) = oddities(vm, out)?;
    if !has_infinity && !has_nan {
        return Ok(Faults::NONE);
    }
    let (a, b) = (oddities(vm, a)?, oddities(vm, b)?);
    let only_if = |condition: bool, fault: Faults| if condition { fault } else { Faults::NONE };
    Ok(only_if(!a.0 && !b.0 && !a.1 && !b.1, Faults::OVERFLOW) | only_if(has_nan && !a.1 && !b.1, Faults::INVALID))
}

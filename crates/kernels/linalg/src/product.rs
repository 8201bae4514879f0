//! Products of matrices and of vectors, for every type of number.

use faer::reborrow::ReborrowMut;
use faer::{Accum, Conj, MatMut, MatRef, Par};
use num_complex::{Complex, Complex32, Complex64};

use crate::vector::{add_multiple, dot_with, vectorised};
use crate::{Budget, Result};

/// Up to this many multiplications, a plain loop beats faer.
const TINY: usize = 128;
/// The items that a loop over vectors takes between two looks at the limits.
const STRETCH: usize = 1 << 20;

/// A matrix whose rows, or else whose columns, lie one after another.
#[derive(Clone, Copy)]
pub struct Factor<'a, T> {
    pub items: &'a [T],
    pub rows: usize,
    pub columns: usize,
    pub is_by_columns: bool,
}

impl<'a, T: Copy> Factor<'a, T> {
    #[inline(always)]
    fn at(&self, row: usize, column: usize) -> T {
        self.items[if self.is_by_columns { column * self.rows + row } else { row * self.columns + column }]
    }

    fn view(self) -> MatRef<'a, T> {
        let make = if self.is_by_columns { MatRef::from_column_major_slice } else { MatRef::from_row_major_slice };
        make(self.items, self.rows, self.columns)
    }

    fn has_packed_rows(&self) -> bool {
        !self.is_by_columns || self.rows == 1
    }

    fn has_packed_columns(&self) -> bool {
        self.is_by_columns || self.columns == 1
    }
}

/// Numbers that can be added and multiplied. Integers wrap, so the unsigned ones serve for the signed.
///
/// The routines are members so that they are compiled once, here.
pub trait Ring: Copy + Default + 'static {
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    /// `self + a * b`, with one rounding wherever the processor can do that.
    fn plus_product(self, a: Self, b: Self) -> Self;
    /// The sum of the products of the items.
    fn dot(a: &[Self], b: &[Self], budget: &mut dyn Budget) -> Result<Self>;
    /// Writes the product, row by row, over the zeros in `out`.
    fn multiply(a: Factor<'_, Self>, b: Factor<'_, Self>, out: &mut [Self], budget: &mut dyn Budget) -> Result<()>;
    /// Adds `kernel[j] * signal[i + j]` to each `out[i]`, for each `j`.
    fn correlate(signal: &[Self], kernel: &[Self], out: &mut [Self], budget: &mut dyn Budget) -> Result<()>;
}

/// What faer multiplies.
pub trait Float: Ring {
    /// `out += factor * a * b`, with `a` conjugated on request.
    fn add_product(out: MatMut<'_, Self>, factor: f64, a: (MatRef<'_, Self>, Conj), b: MatRef<'_, Self>);
}

/// A truth value, for which a sum is "or" and a product "and".
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Truth(u8);

macro_rules! ring {
    ($($ty:ty),*: $multiply:ident, |$sum:ident, $a:ident, $b:ident| $plus:expr, $times:expr, $plus_product:expr) => {$(
        impl Ring for $ty {
            #[inline(always)]
            fn plus(self, $a: Self) -> Self {
                let $sum = self;
                $plus
            }

            #[inline(always)]
            fn times(self, $b: Self) -> Self {
                let $a = self;
                $times
            }

            #[inline(always)]
            fn plus_product(self, $a: Self, $b: Self) -> Self {
                let $sum = self;
                $plus_product
            }

            fn dot(a: &[Self], b: &[Self], budget: &mut dyn Budget) -> Result<Self> {
                dot(a, b, budget)
            }

            fn multiply(a: Factor<'_, Self>, b: Factor<'_, Self>, out: &mut [Self], budget: &mut dyn Budget) -> Result<()> {
                $multiply(a, b, out, budget)
            }

            fn correlate(signal: &[Self], kernel: &[Self], out: &mut [Self], budget: &mut dyn Budget) -> Result<()> {
                correlate(signal, kernel, out, budget)
            }
        }
    )*};
}

ring!(Truth: by_loops, |sum, a, b| Self(sum.0 | a.0), Self(u8::from((a.0 != 0) & (b.0 != 0))), sum.plus(a.times(b)));
ring!(u8, u16, u32, u64: by_loops, |sum, a, b| sum.wrapping_add(a), a.wrapping_mul(b), sum.wrapping_add(a.wrapping_mul(b)));
ring!(f32, f64: by_tiles, |sum, a, b| sum + a, a * b, if cfg!(target_family = "wasm") { sum + a * b } else { a.mul_add(b, sum) });
ring!(Complex32, Complex64: by_tiles, |sum, a, b| sum + a, a * b, Complex {
    re: sum.re.plus_product(a.re, b.re).plus_product(-a.im, b.im),
    im: sum.im.plus_product(a.re, b.im).plus_product(a.im, b.re),
});

macro_rules! floats {
    ($($ty:ty: $real:ty),*) => {$(
        impl Float for $ty {
            fn add_product(out: MatMut<'_, Self>, factor: f64, (a, conj): (MatRef<'_, Self>, Conj), b: MatRef<'_, Self>) {
                let factor = Self::from(factor as $real);
                faer::linalg::matmul::matmul_with_conj(out, Accum::Add, a, conj, b, Conj::No, factor, Par::Seq);
            }
        }
    )*};
}

floats!(f32: f32, f64: f64, Complex32: f32, Complex64: f64);

fn dot<T: Ring>(a: &[T], b: &[T], budget: &mut dyn Budget) -> Result<T> {
    a.chunks(STRETCH).zip(b.chunks(STRETCH)).try_fold(T::default(), |sum, (a, b)| {
        budget.charge(a.len() / 4 + 10)?;
        Ok(sum.plus(vectorised(
            #[inline(always)]
            || dot_with(a, b, |x| x),
        )))
    })
}

fn correlate<T: Ring>(signal: &[T], kernel: &[T], out: &mut [T], budget: &mut dyn Budget) -> Result<()> {
    if kernel.len() >= 16 {
        let stretch = STRETCH.div_ceil(kernel.len());
        for (first, block) in (0..).step_by(stretch).zip(out.chunks_mut(stretch)) {
            budget.charge(block.len() * kernel.len() / 4)?;
            vectorised(
                #[inline(always)]
                || {
                    for (start, place) in (first..).zip(block) {
                        *place = dot_with(&signal[start..], kernel, |x| x);
                    }
                },
            );
        }
        return Ok(());
    }
    for (start, block) in (0..).step_by(512).zip(out.chunks_mut(512)) {
        budget.charge(block.len() * kernel.len() / 4)?;
        vectorised(
            #[inline(always)]
            || {
                for (shift, &weight) in kernel.iter().enumerate() {
                    add_multiple(block, weight, &signal[start + shift..]);
                }
            },
        );
    }
    Ok(())
}

fn by_loops<T: Ring>(a: Factor<'_, T>, b: Factor<'_, T>, out: &mut [T], budget: &mut dyn Budget) -> Result<()> {
    let (depth, width) = (a.columns, b.columns);
    if depth == 0 || width == 0 {
        return Ok(());
    }
    let by_dots = a.has_packed_rows() && b.has_packed_columns() && depth >= 16;
    for (row, out) in out.chunks_exact_mut(width).enumerate() {
        if by_dots {
            for (place, column) in out.iter_mut().zip(b.items.chunks_exact(depth)) {
                *place = dot(&a.items[row * depth..][..depth], column, budget)?;
            }
            continue;
        }
        let stretch = STRETCH.div_ceil(width);
        for start in (0..depth).step_by(stretch) {
            let steps = start..depth.min(start + stretch);
            budget.charge(steps.len() * width / 2 + 10)?;
            add_rows(out, (a, row), b, steps);
        }
    }
    Ok(())
}

/// Adds some rows of `b` to `out`, each times its item in one row of `a`.
#[inline]
fn add_rows<T: Ring>(out: &mut [T], (a, row): (Factor<'_, T>, usize), b: Factor<'_, T>, steps: std::ops::Range<usize>) {
    vectorised(
        #[inline(always)]
        || {
            for step in steps {
                let factor = a.at(row, step);
                if b.has_packed_rows() {
                    let row = &b.items[step * b.columns..];
                    out.iter_mut().zip(row).for_each(|(sum, &x)| *sum = sum.plus_product(factor, x));
                } else {
                    (0..).zip(&mut *out).for_each(|(column, sum)| *sum = sum.plus_product(factor, b.at(step, column)));
                }
            }
        },
    );
}

fn by_tiles<T: Float>(a: Factor<'_, T>, b: Factor<'_, T>, out: &mut [T], budget: &mut dyn Budget) -> Result<()> {
    if out.len() == 1 {
        return dot(a.items, b.items, budget).map(|sum| out[0] = sum);
    }
    if out.len().saturating_mul(a.columns) <= TINY {
        (0..).zip(out.chunks_mut(b.columns.max(1))).for_each(|(row, out)| add_rows(out, (a, row), b, 0..a.columns));
        return budget.charge(50);
    }
    let mut out = MatMut::from_row_major_slice_mut(out, a.rows, b.columns);
    if std::ptr::eq(a.items, b.items) && a.is_by_columns != b.is_by_columns && a.rows == b.columns {
        add_lower_product(out.rb_mut(), 1.0, a.view(), b.view(), budget)?;
        return mirror(out, budget);
    }
    add_product(out, 1.0, (a.view(), Conj::No), b.view(), budget)
}

/// Copies the lower triangle over the upper.
fn mirror<T: Copy>(mut out: MatMut<'_, T>, budget: &mut dyn Budget) -> Result<()> {
    for band in (0..out.nrows()).step_by(16) {
        budget.charge(16 * band)?;
        let end = out.nrows().min(band + 16);
        for column in 0..end {
            (band.max(column + 1)..end).for_each(|row| out[(column, row)] = out[(row, column)]);
        }
    }
    Ok(())
}

/// As [`add_product`], for a square `out` of which only the lower triangle matters.
pub(crate) fn add_lower_product<T: Float>(
    out: MatMut<'_, T>,
    factor: f64,
    a: MatRef<'_, T>,
    b: MatRef<'_, T>,
    budget: &mut dyn Budget,
) -> Result<()> {
    if out.nrows() <= 128 {
        return add_product(out, factor, (a, Conj::No), b, budget);
    }
    let half = (out.nrows() / 2).next_multiple_of(16);
    let ((first, _, below, second), (top, bottom), (left, right)) =
        (out.split_at_mut(half, half), a.split_at_row(half), b.split_at_col(half));
    add_lower_product(first, factor, top, left, budget)?;
    add_product(below, factor, (bottom, Conj::No), left, budget)?;
    add_lower_product(second, factor, bottom, right, budget)
}

/// `out += factor * a * b`, in pieces of some tens of milliseconds.
pub(crate) fn add_product<T: Float>(
    out: MatMut<'_, T>,
    factor: f64,
    (a, conj): (MatRef<'_, T>, Conj),
    b: MatRef<'_, T>,
    budget: &mut dyn Budget,
) -> Result<()> {
    let (height, width, depth) = (a.nrows() as u64, b.ncols() as u64, a.ncols() as u64);
    let arithmetic = (height * width).saturating_mul(depth).saturating_mul(size_of::<T>().pow(2) as u64) / 2048;
    let nanoseconds = arithmetic.saturating_add((height * width + (height + width) * depth) / 2);
    if nanoseconds <= 40_000_000 {
        budget.charge(nanoseconds as usize + 100)?;
        T::add_product(out, factor, (a, conj), b);
    } else if height >= width.max(depth) {
        let ((first, second), (top, bottom)) = (out.split_at_row_mut(a.nrows() / 2), a.split_at_row(a.nrows() / 2));
        add_product(first, factor, (top, conj), b, budget)?;
        add_product(second, factor, (bottom, conj), b, budget)?;
    } else if width >= depth {
        let ((first, second), (left, right)) = (out.split_at_col_mut(b.ncols() / 2), b.split_at_col(b.ncols() / 2));
        add_product(first, factor, (a, conj), left, budget)?;
        add_product(second, factor, (a, conj), right, budget)?;
    } else {
        let (mut out, (left, right), (top, bottom)) =
            (out, a.split_at_col(a.ncols() / 2), b.split_at_row(a.ncols() / 2));
        add_product(out.rb_mut(), factor, (left, conj), top, budget)?;
        add_product(out, factor, (right, conj), bottom, budget)?;
    }
    Ok(())
}

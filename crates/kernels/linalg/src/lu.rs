//! Gaussian elimination with partial pivoting: linear systems and determinants.

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Conj, MatMut};

use crate::matrix::{column, column_mut};
use crate::product::add_product;
use crate::triangular::Triangle;
use crate::vector::{add_multiple, greatest, vectorised};
use crate::{Budget, Error, Matrix, Result, Scalar};

/// The most columns that are eliminated by plain loops.
const PANEL: usize = 8;

/// Factors `a` in place. Gives the row that each was swapped with, or fails if a pivot is exactly zero.
fn factor<T: Scalar>(a: &mut Matrix<T>, budget: &mut dyn Budget) -> Result<Vec<usize>> {
    let (mut swaps, mut sums) = (vec![0; a.rows], vec![T::zero(); a.rows]);
    eliminate(a.view_mut(), &mut swaps, &mut sums, budget).map(|()| swaps)
}

/// Toledo's recursion, on a matrix that is no wider than tall.
fn eliminate<T: Scalar>(a: MatMut<'_, T>, swaps: &mut [usize], sums: &mut [T], budget: &mut dyn Budget) -> Result<()> {
    if a.ncols() <= PANEL {
        budget.charge(a.nrows() * a.ncols() * 2 + 20)?;
        return vectorised(
            #[inline(always)]
            || eliminate_panel(a, swaps, sums),
        );
    }
    let half = (a.ncols() / 2).next_multiple_of(PANEL);
    let ((mut left, mut right), (early, late)) = (a.split_at_col_mut(half), swaps.split_at_mut(half));
    eliminate(left.rb_mut(), early, sums, budget)?;
    swap_rows(right.rb_mut(), early, budget)?;
    let ((corner, below), (mut beside, mut rest)) = (left.split_at_row_mut(half), right.split_at_row_mut(half));
    Triangle::UnitLower.solve(corner.rb(), beside.rb_mut(), budget)?;
    add_product(rest.rb_mut(), -1.0, (below.rb(), Conj::No), beside.rb(), budget)?;
    eliminate(rest, late, sums, budget)?;
    swap_rows(below, late, budget)?;
    late.iter_mut().for_each(|row| *row += half);
    Ok(())
}

fn swap_rows<T>(mut a: MatMut<'_, T>, swaps: &[usize], budget: &mut dyn Budget) -> Result<()> {
    for index in 0..a.ncols() {
        budget.charge(swaps.len())?;
        let column = column_mut(a.rb_mut(), index);
        swaps.iter().enumerate().for_each(|(row, &other)| column.swap(row, other));
    }
    Ok(())
}

/// Each item loses one whole sum, as in OpenBLAS. The rounding decides which singular matrices are seen to be so.
#[inline(always)]
fn eliminate_panel<T: Scalar>(mut a: MatMut<'_, T>, swaps: &mut [usize], sums: &mut [T]) -> Result<()> {
    let sums = &mut sums[..a.nrows()];
    for index in 0..a.ncols() {
        let (done, rest) = a.rb_mut().split_at_col_mut(index);
        let current = column_mut(rest, 0);
        sums.fill(T::zero());
        for earlier in 0..index {
            current[earlier] -= sums[earlier];
            add_multiple(&mut sums[earlier + 1..], current[earlier], &column(done.rb(), earlier)[earlier + 1..]);
        }
        current[index..].iter_mut().zip(&sums[index..]).for_each(|(item, &sum)| *item -= sum);
        swaps[index] = index + greatest(&current[index..], |item| item.l1_norm());
        (0..a.ncols()).for_each(|other| column_mut(a.rb_mut(), other).swap(index, swaps[index]));
        let (&mut pivot, below) = column_mut(a.rb_mut(), index)[index..].split_first_mut().ok_or(Error::Unsolvable)?;
        let inverse = T::one().over(pivot);
        match pivot.l1_norm() {
            0.0 => return Err(Error::Unsolvable),
            ..f64::MIN_POSITIVE => below.iter_mut().for_each(|item| *item = item.over(pivot)),
            _ => below.iter_mut().for_each(|item| *item *= inverse),
        }
    }
    Ok(())
}

pub(crate) fn solve<T: Scalar>(mut a: Matrix<T>, mut b: Matrix<T>, budget: &mut dyn Budget) -> Result<Matrix<T>> {
    let swaps = factor(&mut a, budget)?;
    swap_rows(b.view_mut(), &swaps, budget)?;
    for triangle in [Triangle::UnitLower, Triangle::Upper] {
        match b.columns {
            1 => triangle.solve_vector(&a, &mut b.items, budget)?,
            _ => triangle.solve(a.view(), b.view_mut(), budget)?,
        }
    }
    Ok(b)
}

/// The determinant's sign, and the logarithm of its size.
pub(crate) fn log_determinant<T: Scalar>(mut a: Matrix<T>, budget: &mut dyn Budget) -> Result<(T, f64)> {
    let swaps = match factor(&mut a, budget) {
        Err(Error::Unsolvable) => return Ok((T::zero(), f64::NEG_INFINITY)),
        outcome => outcome?,
    };
    let is_odd = swaps.iter().enumerate().filter(|&(row, &other)| row != other).count() % 2 == 1;
    let start = (T::real(if is_odd { -1.0 } else { 1.0 }), 0.0);
    Ok((0..a.rows).map(|index| a[(index, index)]).fold(start, |(sign, log), pivot| {
        let size = pivot.abs();
        let real_sign = T::real(if pivot.re() < 0.0 { -1.0 } else { 1.0 });
        (
            sign * if T::IS_COMPLEX { T::of_parts(pivot.re() / size, pivot.im() / size) } else { real_sign },
            log + size.ln(),
        )
    }))
}

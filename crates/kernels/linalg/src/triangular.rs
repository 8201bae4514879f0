//! Triangular systems, and Cholesky's factor. Both halve their matrix until products do most of the work.

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Conj, MatMut, MatRef};

use crate::matrix::{column, column_mut};
use crate::product::{add_lower_product, add_product};
use crate::vector::{add_multiple, vectorised};
use crate::{Budget, Error, Matrix, Result, Scalar};

/// The largest triangle that is solved by plain loops.
const LEAF: usize = 16;
/// How many right-hand sides those loops take side by side.
const LANES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Triangle {
    /// With ones on the diagonal, whatever is stored there.
    UnitLower,
    Upper,
}

impl Triangle {
    /// The row that is solved at a step, and the rows that depend on it.
    #[inline(always)]
    fn step(self, step: usize, size: usize) -> (usize, std::ops::Range<usize>) {
        if self == Self::Upper { (size - 1 - step, 0..size - 1 - step) } else { (step, step + 1..size) }
    }

    /// Replaces `b` with the solution of `a x = b`.
    pub(crate) fn solve<T: Scalar>(self, a: MatRef<'_, T>, b: MatMut<'_, T>, budget: &mut dyn Budget) -> Result<()> {
        let size = a.nrows();
        if size <= LEAF {
            budget.charge(size * size * b.ncols() / 4 + 50)?;
            vectorised(
                #[inline(always)]
                || self.solve_leaf(a, b),
            );
            return Ok(());
        }
        let half = (size / 2).next_multiple_of(LEAF);
        let ((first, above, below, second), (top, bottom)) = (a.split_at(half, half), b.split_at_row_mut(half));
        let ((first, mut known), between, (second, mut rest)) = match self {
            Self::Upper => ((second, bottom), above, (first, top)),
            _ => ((first, top), below, (second, bottom)),
        };
        self.solve(first, known.rb_mut(), budget)?;
        add_product(rest.rb_mut(), -1.0, (between, Conj::No), known.rb(), budget)?;
        self.solve(second, rest, budget)
    }

    #[inline(always)]
    fn solve_leaf<T: Scalar>(self, a: MatRef<'_, T>, mut b: MatMut<'_, T>) {
        let (size, mut rows, mut inverses) = (a.nrows(), [[T::zero(); LANES]; LEAF], [T::one(); LEAF]);
        if self != Self::UnitLower {
            (0..size).for_each(|index| inverses[index] = T::one().over(a[(index, index)]));
        }
        for first in (0..b.ncols()).step_by(LANES) {
            let lanes = LANES.min(b.ncols() - first);
            for lane in 0..lanes {
                rows.iter_mut().zip(column(b.rb(), first + lane)).for_each(|(row, &item)| row[lane] = item);
            }
            for step in 0..size {
                let (solved, dependent) = self.step(step, size);
                if self != Self::UnitLower {
                    rows[solved].iter_mut().for_each(|x| *x *= inverses[solved]);
                }
                let (known, factors) = (rows[solved], &column(a, solved)[dependent.clone()]);
                for (row, &factor) in rows[dependent].iter_mut().zip(factors) {
                    add_multiple(row, -factor, &known);
                }
            }
            for lane in 0..lanes {
                column_mut(b.rb_mut(), first + lane).iter_mut().zip(&rows).for_each(|(item, row)| *item = row[lane]);
            }
        }
    }

    /// As [`Self::solve`], for one right-hand side.
    pub(crate) fn solve_vector<T: Scalar>(self, a: &Matrix<T>, b: &mut [T], budget: &mut dyn Budget) -> Result<()> {
        vectorised(
            #[inline(always)]
            || {
                for step in 0..b.len() {
                    let (solved, dependent) = self.step(step, b.len());
                    budget.charge(dependent.len() / 2)?;
                    let known = if self == Self::UnitLower { b[solved] } else { b[solved].over(a[(solved, solved)]) };
                    b[solved] = known;
                    add_multiple(&mut b[dependent.clone()], -known, &a.column(solved)[dependent]);
                }
                Ok(())
            },
        )
    }
}

/// The lower triangular `l` for which `l l*` has the lower triangle of `a`.
pub(crate) fn cholesky<T: Scalar>(mut a: Matrix<T>, budget: &mut dyn Budget) -> Result<Matrix<T>> {
    factor_definite(a.view_mut(), budget)?;
    (0..a.columns).for_each(|index| a.column_mut(index)[..index].fill(T::zero()));
    Ok(a)
}

/// `a` is the first columns of what is left to factor, from the diagonal down.
fn factor_definite<T: Scalar>(a: MatMut<'_, T>, budget: &mut dyn Budget) -> Result<()> {
    let width = a.ncols();
    if width <= LEAF {
        budget.charge(width * width * a.nrows() / 8 + 50)?;
        return vectorised(
            #[inline(always)]
            || factor_panel(a),
        );
    }
    let half = (width / 2).next_multiple_of(LEAF);
    let (mut left, right) = a.split_at_col_mut(half);
    factor_definite(left.rb_mut(), budget)?;
    let (mut rest, (beside, under)) = (right.get_mut(half.., ..), left.rb().get(half.., ..).split_at_row(width - half));
    let (square, below) = rest.rb_mut().split_at_row_mut(width - half);
    let mut conjugate = Matrix::zeros(if T::IS_COMPLEX { beside.nrows() } else { 0 }, half, budget)?;
    for index in 0..if T::IS_COMPLEX { half } else { 0 } {
        conjugate.column_mut(index).iter_mut().zip(column(beside, index)).for_each(|(to, from)| *to = from.conj());
    }
    let adjoint = if T::IS_COMPLEX { conjugate.view() } else { beside }.transpose();
    add_lower_product(square, -1.0, beside, adjoint, budget)?;
    add_product(below, -1.0, (under, Conj::No), adjoint, budget)?;
    factor_definite(rest, budget)
}

#[inline(always)]
fn factor_panel<T: Scalar>(mut a: MatMut<'_, T>) -> Result<()> {
    for index in 0..a.ncols() {
        let (done, rest) = a.rb_mut().split_at_col_mut(index);
        let current = &mut column_mut(rest, 0)[index..];
        for earlier in 0..index {
            let earlier = &column(done.rb(), earlier)[index..];
            add_multiple(current, -earlier[0].conj(), earlier);
        }
        if current[0].re() <= 0.0 {
            return Err(Error::Unsolvable);
        }
        let root = current[0].re().sqrt();
        current.iter_mut().for_each(|item| *item = *item * root.recip());
        current[0] = T::real(root);
    }
    Ok(())
}

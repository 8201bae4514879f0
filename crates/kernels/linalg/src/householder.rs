//! Reflections `1 - tau v v*`, and the QR decomposition. The first item of a `v` is one, whatever is stored in its place.

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Conj, MatMut, MatRef};

use crate::matrix::{column, column_mut};
use crate::product::add_product;
use crate::vector::{add_multiple, dot_with, norm, vectorised};
use crate::{Budget, Matrix, Result, Scalar};

/// How many reflections are joined to one product.
const BLOCK: usize = 48;
/// Up to this many reflections, or columns, take plain loops.
const FEW: usize = 8;

/// Turns `x` into the real number that it is reflected to, followed by the rest of `v`. Gives `tau`.
pub(crate) fn reflector<T: Scalar>(x: &mut [T]) -> T {
    let Some((first, rest)) = x.split_first_mut() else { return T::zero() };
    let rest_norm = norm(rest);
    if rest_norm == 0.0 && first.im() == 0.0 {
        return T::zero();
    }
    let image = -length(first.abs(), rest_norm).copysign(first.re());
    let (tau, gap) = (T::of_parts((image - first.re()) / image, -first.im() / image), *first - T::real(image));
    let inverse = T::one().over(gap);
    if image.abs() > 1e-290 {
        rest.iter_mut().for_each(|item| *item *= inverse);
    } else {
        rest.iter_mut().for_each(|item| *item = item.over(gap));
    }
    *first = T::real(image);
    tau
}

/// `hypot`, rounded as LAPACK's is.
#[inline]
pub(crate) fn length(a: f64, b: f64) -> f64 {
    let (large, small) = if a.abs() > b.abs() { (a.abs(), b.abs()) } else { (b.abs(), a.abs()) };
    if small == 0.0 { large } else { large * (1.0 + (small / large).powi(2)).sqrt() }
}

/// Reflects each column of `a`.
pub(crate) fn reflect_columns<T: Scalar>(v: &[T], tau: T, mut a: MatMut<'_, T>, budget: &mut dyn Budget) -> Result<()> {
    if tau.is_zero() {
        return Ok(());
    }
    budget.charge(a.nrows() * a.ncols() / 2 + 20)?;
    vectorised(
        #[inline(always)]
        || {
            for index in 0..a.ncols() {
                let (first, rest) = column_mut(a.rb_mut(), index).split_at_mut(1);
                let factor = -tau * (first[0] + dot_with(&v[1..], rest, T::conj));
                first[0] += factor;
                add_multiple(rest, factor, &v[1..]);
            }
        },
    );
    Ok(())
}

/// Multiplies `a` by a reflection from the right.
pub(crate) fn reflect_rows<T: Scalar>(v: &[T], tau: T, mut a: MatMut<'_, T>, budget: &mut dyn Budget) -> Result<()> {
    if tau.is_zero() {
        return Ok(());
    }
    budget.charge(a.nrows() * a.ncols() / 2 + 20)?;
    let mut image = column(a.rb(), 0).to_vec();
    vectorised(
        #[inline(always)]
        || {
            (1..v.len()).for_each(|index| add_multiple(&mut image, v[index], column(a.rb(), index)));
            for (index, item) in v.iter().enumerate() {
                add_multiple(column_mut(a.rb_mut(), index), if index == 0 { -tau } else { -tau * item.conj() }, &image);
            }
        },
    );
    Ok(())
}

/// The product `q` of the reflections whose vectors are the columns of a matrix, from its diagonal down.
#[derive(Clone, Copy)]
pub(crate) struct Reflections<'a, T> {
    pub vectors: MatRef<'a, T>,
    pub taus: &'a [T],
}

impl<T: Scalar> Reflections<'_, T> {
    /// `a = q a`
    pub(crate) fn apply(self, a: MatMut<'_, T>, budget: &mut dyn Budget) -> Result<()> {
        self.apply_blocks(a, Conj::No, false, budget)
    }

    /// `a = q* a`
    pub(crate) fn apply_adjoint(self, a: MatMut<'_, T>, budget: &mut dyn Budget) -> Result<()> {
        self.apply_blocks(a, Conj::Yes, false, budget)
    }

    /// The first columns of `q`.
    pub(crate) fn formed(self, columns: usize, budget: &mut dyn Budget) -> Result<Matrix<T>> {
        let mut q = Matrix::identity(self.vectors.nrows(), columns, budget)?;
        self.apply_blocks(q.view_mut(), Conj::No, true, budget).map(|()| q)
    }

    /// An identity keeps its first columns under the later reflections.
    fn apply_blocks(self, mut a: MatMut<'_, T>, conj: Conj, is_identity: bool, budget: &mut dyn Budget) -> Result<()> {
        let count = self.taus.len();
        let width = if count < FEW || a.ncols() < FEW || a.nrows() < 4 * FEW { 1 } else { BLOCK };
        for number in 0..count.div_ceil(width) {
            let first = width * if conj == Conj::Yes { number } else { count.div_ceil(width) - 1 - number };
            let skipped = if is_identity { first.min(a.ncols()) } else { 0 };
            let (part, end) = (a.rb_mut().get_mut(first.., skipped..), count.min(first + width));
            let block = Self { vectors: self.vectors.get(first.., first..end), taus: &self.taus[first..end] };
            match *block.taus {
                [tau] if conj == Conj::Yes => reflect_columns(column(block.vectors, 0), tau.conj(), part, budget)?,
                [tau] => reflect_columns(column(block.vectors, 0), tau, part, budget)?,
                _ => block.apply_joined(part, conj, budget)?,
            }
        }
        Ok(())
    }

    /// As `1 - v t v*`, after Schreiber and Van Loan.
    fn apply_joined(self, a: MatMut<'_, T>, conj: Conj, budget: &mut dyn Budget) -> Result<()> {
        let count = self.taus.len();
        let (mut v, mut t) = (Matrix::zeros(a.nrows(), count, budget)?, Matrix::zeros(count, count, budget)?);
        for index in 0..count {
            v.column_mut(index)[index..].copy_from_slice(&column(self.vectors, index)[index..]);
            v[(index, index)] = T::one();
        }
        let (adjoint, mut overlaps) = ((v.view().transpose(), Conj::Yes), Matrix::zeros(count, count, budget)?);
        add_product(overlaps.view_mut(), -1.0, adjoint, v.view(), budget)?;
        vectorised(
            #[inline(always)]
            || {
                for (index, &tau) in self.taus.iter().enumerate() {
                    for earlier in 0..index {
                        let (current, column) = t.column_pair(index, earlier);
                        add_multiple(current, tau * overlaps[(earlier, index)], &column[..=earlier]);
                    }
                    t[(index, index)] = tau;
                }
            },
        );
        let (t, mut shadows) =
            (if conj == Conj::Yes { t.adjoint(budget)? } else { t }, Matrix::zeros(count, a.ncols(), budget)?);
        add_product(shadows.view_mut(), 1.0, adjoint, a.rb(), budget)?;
        add_product(a, -1.0, (v.view(), Conj::No), t.times(&shadows, budget)?.view(), budget)
    }
}

/// Leaves `r` in the upper triangle of `a`, and the vectors of `q` below it. Gives their `tau`s.
pub(crate) fn qr<T: Scalar>(a: &mut Matrix<T>, budget: &mut dyn Budget) -> Result<Vec<T>> {
    let mut taus = vec![T::zero(); a.rows.min(a.columns)];
    triangularise(a.view_mut(), &mut taus, budget).map(|()| taus)
}

fn triangularise<T: Scalar>(mut a: MatMut<'_, T>, mut taus: &mut [T], budget: &mut dyn Budget) -> Result<()> {
    while !taus.is_empty() {
        let width = if taus.len() <= FEW { 1 } else { BLOCK.min((taus.len() / 2).next_multiple_of(FEW)) };
        let ((mut panel, mut rest), (found, others)) = (a.split_at_col_mut(width), taus.split_at_mut(width));
        if width == 1 {
            budget.charge(panel.nrows())?;
            found[0] = reflector(column_mut(panel.rb_mut(), 0));
        } else {
            triangularise(panel.rb_mut(), found, budget)?;
        }
        Reflections { vectors: panel.rb(), taus: found }.apply_adjoint(rest.rb_mut(), budget)?;
        (a, taus) = (rest.get_mut(width.., ..), others);
    }
    Ok(())
}

//! The singular value decomposition, and least squares.

use crate::bidiagonal::Bidiagonal;
use crate::householder::{Reflections, qr, reflect_columns, reflect_rows, reflector};
use crate::scalar::EPSILON;
use crate::vector::norm;
use crate::{Budget, Error, Matrix, Result, Scalar, large};

/// Which singular vectors are wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Vectors {
    None,
    /// As many on each side as there are values.
    Thin,
    Full,
}

/// `left * values * right*`. Vectors that nobody wants have no rows.
pub struct Svd<T> {
    pub left: Matrix<T>,
    pub values: Vec<f64>,
    pub right: Matrix<T>,
}

impl<T> Svd<T> {
    /// That of the adjoint, if `is_swapped`.
    fn swapped_if(self, is_swapped: bool) -> Self {
        if is_swapped { Self { left: self.right, values: self.values, right: self.left } } else { self }
    }
}

pub(crate) fn decompose<T: Scalar>(mut a: Matrix<T>, vectors: Vectors, budget: &mut dyn Budget) -> Result<Svd<T>> {
    if !a.is_finite() {
        return Err(Error::Unsolvable);
    }
    let (scale, is_wide) = (a.normalise(), a.rows < a.columns);
    let tall = if is_wide { a.adjoint(budget)? } else { a };
    let (numerator, denominator) = if T::IS_COMPLEX { (17, 9) } else { (11, 6) };
    let mut svd = if tall.rows > tall.columns && tall.rows >= tall.columns * numerator / denominator {
        through_qr(tall, is_wide, vectors, budget)?
    } else {
        directly(tall, is_wide, vectors, budget)?
    };
    svd.values.iter_mut().for_each(|value| *value *= scale);
    Ok(svd.swapped_if(is_wide))
}

/// `small` in the corner of an identity that has `rows`, with `q` applied.
fn extended<T: Scalar>(
    small: Matrix<T>,
    q: Reflections<'_, T>,
    vectors: Vectors,
    budget: &mut dyn Budget,
) -> Result<Matrix<T>> {
    if vectors == Vectors::None {
        return Ok(small);
    }
    let rows = q.vectors.nrows();
    let mut extended = small.resized(rows, if vectors == Vectors::Full { rows } else { small.columns }, budget)?;
    q.apply(extended.view_mut(), budget).map(|()| extended)
}

/// The signs of the vectors depend on whether `a` is the matrix that was asked about, or its adjoint.
fn through_qr<T: Scalar>(
    mut a: Matrix<T>,
    is_adjoint: bool,
    vectors: Vectors,
    budget: &mut dyn Budget,
) -> Result<Svd<T>> {
    let taus = qr(&mut a, budget)?;
    let mut r = a.resized(a.columns, a.columns, budget)?;
    r.clear_below(0);
    let square = if is_adjoint { r.adjoint(budget)? } else { r };
    let svd = directly(square, false, vectors, budget)?.swapped_if(is_adjoint);
    Ok(Svd { left: extended(svd.left, Reflections { vectors: a.view(), taus: &taus }, vectors, budget)?, ..svd })
}

/// As [`through_qr`], after Golub and Kahan.
fn directly<T: Scalar>(
    mut a: Matrix<T>,
    is_adjoint: bool,
    vectors: Vectors,
    budget: &mut dyn Budget,
) -> Result<Svd<T>> {
    let size = a.columns;
    if size > large::SVD && !T::IS_COMPLEX {
        return large::svd(&a, vectors, budget);
    }
    let (mut rows, mut left_taus, mut right_taus) = (Matrix::zeros(size, size, budget)?, Vec::new(), Vec::new());
    for index in 0..size {
        left_taus.push(reflector(&mut a.column_mut(index)[index..]));
        let (done, rest) = a.view_mut().get_mut(index.., index..).split_at_col_mut(1);
        reflect_columns(crate::matrix::column_mut(done, 0), left_taus[index].conj(), rest, budget)?;
        if index + 1 < size {
            let v = &mut rows.column_mut(index)[index + 1..];
            (index + 1..).zip(&mut *v).for_each(|(column, item)| *item = a[(index, column)].conj());
            right_taus.push(reflector(v));
            reflect_rows(v, right_taus[index], a.view_mut().get_mut(index + 1.., index + 1..), budget)?;
        }
    }
    let height = if vectors == Vectors::None { 0 } else { size };
    let mut band = Bidiagonal {
        diagonal: (0..size).map(|index| a[(index, index)].re()).collect(),
        above: (1..size).map(|index| rows[(index, index - 1)].re()).collect(),
        left: Matrix::identity(height, size, budget)?,
        right: Matrix::identity(height, size, budget)?,
    };
    if is_adjoint {
        band.turn_lower_to_upper();
    }
    band.diagonalise(budget)?;
    let (left, right) = (band.left.map(T::real, budget)?, band.right.map(T::real, budget)?);
    let Svd { left, values, mut right } = Svd { left, values: band.diagonal, right }.swapped_if(is_adjoint);
    if height > 1 {
        let q = Reflections { vectors: rows.view().get(1.., ..), taus: &right_taus };
        q.apply(right.view_mut().get_mut(1.., ..), budget)?;
    }
    Ok(Svd {
        left: extended(left, Reflections { vectors: a.view(), taus: &left_taus }, vectors, budget)?,
        values,
        right,
    })
}

pub struct LeastSquares<T> {
    /// The shortest of the best solutions.
    pub solution: Matrix<T>,
    /// The squared error for each right-hand side, if the matrix has full rank.
    pub residuals: Vec<f64>,
    pub rank: usize,
    pub singular_values: Vec<f64>,
}

/// Singular values up to `cutoff` times the greatest count as zero.
pub(crate) fn least_squares<T: Scalar>(
    mut a: Matrix<T>,
    mut b: Matrix<T>,
    cutoff: f64,
    budget: &mut dyn Budget,
) -> Result<LeastSquares<T>> {
    let (unknowns, mut residuals) = (a.columns, vec![0.0; b.columns]);
    if a.rows > unknowns {
        let taus = qr(&mut a, budget)?;
        Reflections { vectors: a.view(), taus: &taus }.apply_adjoint(b.view_mut(), budget)?;
        residuals = (0..b.columns).map(|index| norm(&b.column(index)[unknowns..]).powi(2)).collect();
        (a, b) = (a.resized(unknowns, unknowns, budget)?, b.resized(unknowns, b.columns, budget)?);
        a.clear_below(0);
    }
    let Svd { left, values, right } = decompose(a, Vectors::Thin, budget)?;
    let floor = values.first().unwrap_or(&0.0) * if cutoff > 0.0 && cutoff < 1.0 { cutoff } else { EPSILON };
    let mut weights = left.adjoint(budget)?.times(&b, budget)?;
    for (weight, &value) in weights.items.iter_mut().zip(values.iter().cycle()) {
        *weight = if value > floor { weight.over(T::real(value)) } else { T::zero() };
    }
    let rank = values.iter().filter(|&&value| value > floor).count();
    if rank < unknowns {
        residuals.fill(f64::NAN);
    }
    Ok(LeastSquares { solution: right.times(&weights, budget)?, residuals, rank, singular_values: values })
}

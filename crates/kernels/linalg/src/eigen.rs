//! Eigenvalues and eigenvectors of any square matrix.

use num_complex::Complex64;

use crate::balance::Balance;
use crate::rotation::Rotation;
use crate::schur::Schur;
use crate::vector::{greatest, norm};
use crate::{Budget, Error, Matrix, Result, Scalar, large};

/// The eigenvectors have no rows unless they are wanted. Each has length one, and its largest item is real.
pub(crate) fn eigen<T: Scalar>(
    mut a: Matrix<T>,
    wants_vectors: bool,
    budget: &mut dyn Budget,
) -> Result<(Vec<Complex64>, Matrix<Complex64>)> {
    if !a.is_finite() {
        return Err(Error::Unsolvable);
    }
    let scale = a.normalise();
    let balance = Balance::new(&mut a, budget)?;
    let quick =
        (balance.active.len() > large::GENERAL && !T::IS_COMPLEX).then(|| large::eigen(&a, wants_vectors, budget));
    let (mut values, mut vectors) = match quick {
        None | Some(Err(Error::Unsolvable)) => through_schur(a, &balance, wants_vectors, budget)?,
        Some(outcome) => outcome?,
    };
    for (index, value) in values.iter_mut().enumerate() {
        if wants_vectors {
            budget.charge(4 * vectors.rows)?;
            balance.undo(vectors.column_mut(index));
            normalise::<T>(vectors.column_mut(index), value.im);
        }
        *value *= scale;
    }
    Ok((values, vectors))
}

fn through_schur<T: Scalar>(
    a: Matrix<T>,
    balance: &Balance,
    wants_vectors: bool,
    budget: &mut dyn Budget,
) -> Result<(Vec<Complex64>, Matrix<Complex64>)> {
    let Schur { form, basis, .. } = Schur::new(a, balance.active.clone(), wants_vectors, budget)?;
    let values: Vec<_> = (0..form.rows).map(|index| value_at(&form, index)).collect();
    let mut vectors = Matrix::zeros(basis.rows, form.rows, budget)?;
    if !wants_vectors {
        return Ok((values, vectors));
    }
    for (index, &value) in values.iter().enumerate() {
        budget.charge(index * index + 20)?;
        if !T::IS_COMPLEX && value.im < 0.0 {
            let (vector, partner) = vectors.column_pair(index, index - 1);
            vector.iter_mut().zip(partner).for_each(|(item, other)| *item = other.conj());
        } else {
            back_substitute(&form, index, value, vectors.column_mut(index));
        }
    }
    Ok((values, basis.map(T::complex, budget)?.times(&vectors, budget)?))
}

/// Whether this row and the one before it make a 2 by 2 block.
fn ends_block<T: Scalar>(form: &Matrix<T>, row: usize) -> bool {
    (1..form.rows).contains(&row) && !form[(row, row - 1)].is_zero()
}

fn value_at<T: Scalar>(form: &Matrix<T>, index: usize) -> Complex64 {
    let spread = |row: usize| form[(row, row - 1)].abs().sqrt() * form[(row - 1, row)].abs().sqrt();
    match form[(index, index)].complex() {
        value if ends_block(form, index) => Complex64::new(value.re, -spread(index)),
        value if ends_block(form, index + 1) => Complex64::new(value.re, spread(index + 1)),
        value => value,
    }
}

/// Writes an eigenvector of the Schur form over the zeros in `x`.
fn back_substitute<T: Scalar>(form: &Matrix<T>, index: usize, value: Complex64, x: &mut [Complex64]) {
    let (mut solved, at) = (index..index + 1, |row: usize, column: usize| form[(row, column)].complex());
    x[index] = 1.0.into();
    if ends_block(form, index + 1) {
        let (above, below) = (at(index, index + 1).re, at(index + 1, index).re);
        let (re, im) = if above.abs() >= below.abs() { (1.0, value.im / above) } else { (-value.im / below, 1.0) };
        (x[index], x[index + 1], solved.end) = (re.into(), Complex64::new(0.0, im), index + 2);
    }
    // A repeated eigenvalue would divide by zero.
    let least = (f64::EPSILON * value.l1_norm()).max(1e-292);
    let nonzero = |pivot: Complex64, least: f64| if pivot.l1_norm() < least { least.into() } else { pivot };
    while let Some(row) = solved.start.checked_sub(1) {
        for column in solved.clone() {
            let known = x[column];
            x[..=row].iter_mut().zip(form.column(column)).for_each(|(x, item)| *x -= known * item.complex());
        }
        shrink_if_huge(x, x[row].l1_norm().max(x[row.saturating_sub(1)].l1_norm()));
        solved = row - usize::from(ends_block(form, row))..row + 1;
        if solved.len() == 1 {
            x[row] = x[row].over(nonzero(at(row, row) - value, least));
        } else {
            let (a, b, c, d) = (at(row - 1, row - 1) - value, at(row - 1, row), at(row, row - 1), at(row, row) - value);
            let determinant = nonzero(a * d - b * c, least * b.l1_norm().max(c.l1_norm()));
            (x[row - 1], x[row]) =
                ((d * x[row - 1] - b * x[row]).over(determinant), (a * x[row] - c * x[row - 1]).over(determinant));
        }
        shrink_if_huge(x, x[row].l1_norm().max(x[solved.start].l1_norm()));
    }
}

/// Keeps the next quotient or product from overflowing.
fn shrink_if_huge(x: &mut [Complex64], size: f64) {
    if size > 1e10 {
        x.iter_mut().for_each(|item| *item /= size);
    }
}

/// `im` is the imaginary part of the eigenvalue.
fn normalise<T: Scalar>(vector: &mut [Complex64], im: f64) {
    let (inverse, largest) = (norm(vector).recip(), greatest(vector, |item| item.norm()));
    vector.iter_mut().for_each(|item| *item *= inverse);
    if !T::IS_COMPLEX && im == 0.0 {
        return vector.iter_mut().for_each(|item| item.im = 0.0);
    }
    let (rotation, r) = Rotation::zeroing(vector[largest].re, vector[largest].im);
    let sign = if T::IS_COMPLEX { r.signum() } else { 1.0 };
    for item in &mut *vector {
        (item.re, item.im) = rotation.turn(item.re * sign, item.im * sign);
    }
    vector[largest].im = if !T::IS_COMPLEX && im < 0.0 { -0.0 } else { 0.0 };
}

//! Large real decompositions, which faer does far sooner than a plain iteration. They cannot be stopped, so each is
//! refused if it would not end in time. The matrices are of a real type.

use std::time::Duration;

use faer::diag::DiagMut;
use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::linalg::evd::{self, ComputeEigenvectors, EvdParams};
use faer::linalg::svd::{self as faer_svd, ComputeSvdVectors};
use faer::{ColMut, MatMut, Par, Spec};
use num_complex::Complex64;

use crate::{Budget, Error, Matrix, Result, Scalar, Svd, Vectors};

/// The sizes above which LAPACK also changes its method, and with it the signs of its vectors.
pub(crate) const HERMITIAN: usize = 25;
pub(crate) const SVD: usize = 25;
pub(crate) const GENERAL: usize = 75;

/// Scratch memory for work that takes `picoseconds` for each of `rows * columns * columns`.
fn prepare(a: &Matrix<f64>, picoseconds: f64, needs: StackReq, budget: &mut dyn Budget) -> Result<MemBuffer> {
    if !a.is_finite() {
        return Err(Error::Unsolvable);
    }
    budget.reserve(needs.size_bytes())?;
    budget.foresee(Duration::from_secs_f64(1e-12 * picoseconds * a.items.len() as f64 * a.columns as f64))?;
    Ok(MemBuffer::new(needs))
}

fn diagonal(values: &mut [f64]) -> DiagMut<'_, f64> {
    ColMut::from_slice_mut(values).as_diagonal_mut()
}

fn wanted(vectors: &mut Matrix<f64>) -> Option<MatMut<'_, f64>> {
    (vectors.rows > 0).then(|| vectors.view_mut())
}

fn eigenvectors(are_wanted: bool) -> ComputeEigenvectors {
    if are_wanted { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No }
}

/// From the lower triangle.
pub(crate) fn symmetric_eigen<T: Scalar>(
    a: &Matrix<T>,
    wants_vectors: bool,
    budget: &mut dyn Budget,
) -> Result<(Vec<f64>, Matrix<T>)> {
    let (a, size) = (a.map(T::re, budget)?, a.rows);
    let (mut values, mut vectors) =
        (vec![0.0; size], Matrix::zeros(if wants_vectors { size } else { 0 }, size, budget)?);
    let needs = evd::self_adjoint_evd_scratch::<f64>(size, eigenvectors(wants_vectors), Par::Seq, Default::default());
    let mut scratch = prepare(&a, if wants_vectors { 100.0 } else { 50.0 }, needs, budget)?;
    let stack = MemStack::new(&mut scratch);
    evd::self_adjoint_evd(a.view(), diagonal(&mut values), wanted(&mut vectors), Par::Seq, stack, Default::default())
        .map_err(|_| Error::Unsolvable)?;
    Ok((values, vectors.map(T::real, budget)?))
}

/// Of a matrix that is no wider than tall.
pub(crate) fn svd<T: Scalar>(a: &Matrix<T>, vectors: Vectors, budget: &mut dyn Budget) -> Result<Svd<T>> {
    let (a, rows, size) = (a.map(T::re, budget)?, a.rows, a.columns);
    let (which, left, right) = match vectors {
        Vectors::None => (ComputeSvdVectors::No, (0, size), 0),
        Vectors::Thin => (ComputeSvdVectors::Thin, (rows, size), size),
        Vectors::Full => (ComputeSvdVectors::Full, (rows, rows), size),
    };
    let (mut left, mut right) = (Matrix::zeros(left.0, left.1, budget)?, Matrix::zeros(right, size, budget)?);
    let needs = faer_svd::svd_scratch::<f64>(rows, size, which, which, Par::Seq, Default::default());
    let (mut scratch, mut values) =
        (prepare(&a, if right.rows > 0 { 250.0 } else { 120.0 }, needs, budget)?, vec![0.0; size]);
    let (u, v, stack) = (wanted(&mut left), wanted(&mut right), MemStack::new(&mut scratch));
    faer_svd::svd(a.view(), diagonal(&mut values), u, v, Par::Seq, stack, Default::default())
        .map_err(|_| Error::Unsolvable)?;
    Ok(Svd { left: left.map(T::real, budget)?, values, right: right.map(T::real, budget)? })
}

/// Without its `std` feature, faer would choose no window at all for some sizes.
extern "C" fn deflation_window(size: usize, _active: usize) -> usize {
    if size < 150 { 10 } else { (size / size.ilog2() as usize).min(96) }
}

pub(crate) fn eigen<T: Scalar>(
    a: &Matrix<T>,
    wants_vectors: bool,
    budget: &mut dyn Budget,
) -> Result<(Vec<Complex64>, Matrix<Complex64>)> {
    let (a, size) = (a.map(T::re, budget)?, a.rows);
    let (mut re, mut im) = (vec![0.0; size], vec![0.0; size]);
    let mut parts = Matrix::zeros(if wants_vectors { size } else { 0 }, size, budget)?;
    let mut params = Spec::<EvdParams, f64>::default();
    params.schur.recommended_deflation_window = deflation_window;
    let needs = evd::evd_scratch::<f64>(size, eigenvectors(false), eigenvectors(wants_vectors), Par::Seq, params);
    let mut scratch = prepare(&a, if wants_vectors { 600.0 } else { 400.0 }, needs, budget)?;
    let (right, stack) = (wanted(&mut parts), MemStack::new(&mut scratch));
    evd::evd_real(a.view(), diagonal(&mut re), diagonal(&mut im), None, right, Par::Seq, stack, params)
        .map_err(|_| Error::Unsolvable)?;
    let (mut vectors, mut index) = (parts.map(Complex64::from, budget)?, 0);
    // The real and imaginary parts of a pair's first vector lie side by side.
    while index + 1 < size {
        if im[index] != 0.0 {
            let (first, second) = vectors.column_pair(index, index + 1);
            for (first, second) in first.iter_mut().zip(second) {
                first.im = second.re;
                *second = first.conj();
            }
            index += 1;
        }
        index += 1;
    }
    let values = re.into_iter().zip(im).map(|(re, im)| Complex64::new(re, im)).collect();
    // Where an eigenvalue is repeated, faer's vectors can overflow.
    if vectors.is_finite() { Ok((values, vectors)) } else { Err(Error::Unsolvable) }
}

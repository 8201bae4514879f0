//! The decompositions, as members of their two types so that they are compiled once, here.

use num_complex::Complex64;

use crate::householder::{self, Reflections};
use crate::{Budget, LeastSquares, Matrix, Result, Scalar, Svd, Vectors, eigen, hermitian, lu, svd, triangular};

macro_rules! routines {
    ($($(#[$doc:meta])* fn $name:ident($($parameter:ident: $ty:ty),*) -> $result:ty = $body:expr;)*) => {
        pub trait Routines: Scalar {$(
            $(#[$doc])*
            fn $name($($parameter: $ty,)* budget: &mut dyn Budget) -> Result<$result>;
        )*}

        impl Routines for f64 {$(
            fn $name($($parameter: $ty,)* budget: &mut dyn Budget) -> Result<$result> {
                $body($($parameter,)* budget)
            }
        )*}

        impl Routines for Complex64 {$(
            fn $name($($parameter: $ty,)* budget: &mut dyn Budget) -> Result<$result> {
                $body($($parameter,)* budget)
            }
        )*}
    };
}

routines! {
    /// The `x` of `a x = b`.
    fn solve(a: Matrix<Self>, b: Matrix<Self>) -> Matrix<Self> = lu::solve;
    /// The determinant's sign, and the logarithm of its size.
    fn log_determinant(a: Matrix<Self>) -> (Self, f64) = lu::log_determinant;
    /// The lower factor, from the lower triangle.
    fn cholesky(a: Matrix<Self>) -> Matrix<Self> = triangular::cholesky;
    /// Leaves `r` in the upper triangle and the reflections of `q` below it, and gives their factors.
    fn qr(a: &mut Matrix<Self>) -> Vec<Self> = householder::qr;
    /// The first columns of the `q` that [`Self::qr`] left.
    fn form_q(a: &Matrix<Self>, taus: &[Self], columns: usize) -> Matrix<Self> = form_q;
    /// Ascending eigenvalues, and perhaps eigenvectors, from one triangle.
    fn hermitian_eigen(a: Matrix<Self>, is_upper: bool, wants_vectors: bool) -> (Vec<f64>, Matrix<Self>) = hermitian::eigen;
    /// Eigenvalues, and perhaps eigenvectors.
    fn eigen(a: Matrix<Self>, wants_vectors: bool) -> (Vec<Complex64>, Matrix<Complex64>) = eigen::eigen;
    /// Descending singular values, and perhaps vectors.
    fn svd(a: Matrix<Self>, vectors: Vectors) -> Svd<Self> = svd::decompose;
    /// Singular values up to `cutoff` times the greatest count as zero.
    fn least_squares(a: Matrix<Self>, b: Matrix<Self>, cutoff: f64) -> LeastSquares<Self> = svd::least_squares;
}

fn form_q<T: Scalar>(a: &Matrix<T>, taus: &[T], columns: usize, budget: &mut dyn Budget) -> Result<Matrix<T>> {
    Reflections { vectors: a.view(), taus: &taus[..taus.len().min(a.rows).min(a.columns)] }.formed(columns, budget)
}

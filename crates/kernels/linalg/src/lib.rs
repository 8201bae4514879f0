//! Matrix products, decompositions and Fourier transforms.
//!
//! Programs print eigenvectors and singular vectors, whose signs and order only an algorithm decides. So small
//! decompositions take the steps that LAPACK's users see, and only large ones are left to faer.

mod balance;
mod bidiagonal;
mod budget;
mod eigen;
pub mod fourier;
mod hermitian;
mod householder;
mod large;
mod lu;
mod matrix;
pub mod product;
mod rotation;
mod routines;
mod scalar;
mod schur;
mod svd;
mod triangular;
mod vector;

pub use budget::{Budget, Error, Result};
pub use matrix::Matrix;
pub use routines::Routines;
pub use scalar::Scalar;
pub use svd::{LeastSquares, Svd, Vectors};

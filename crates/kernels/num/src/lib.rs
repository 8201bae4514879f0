//! Python's arithmetic on integers, floats and complex numbers, with CPython's results and error messages.
//!
//! Whatever can take long or allocate much takes a [`Budget`], and consults it often enough to stop within
//! tens of milliseconds.

mod budget;
pub mod cmath;
pub mod complex;
pub mod float;
pub mod hash;
pub mod int;
pub mod special;
pub mod summation;
pub mod twister;

pub use budget::{Budget, Error, Result, Unlimited};
pub use complex::Complex;
pub use dashu_int::{IBig, Sign, UBig};

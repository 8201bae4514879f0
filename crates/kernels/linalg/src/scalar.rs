//! The two types that matrices are decomposed in.

use num_complex::{Complex64, ComplexFloat};
use num_traits::NumAssign;

use crate::product::Float;

/// The relative error of one rounding.
pub(crate) const EPSILON: f64 = f64::EPSILON / 2.0;

pub trait Scalar: Float + ComplexFloat<Real = f64> + NumAssign + From<f64> + std::ops::Mul<f64, Output = Self> {
    const IS_COMPLEX: bool;

    /// A real type drops the imaginary part.
    fn of_parts(re: f64, im: f64) -> Self;
    /// A quotient whose intermediate results do not overflow.
    fn over(self, divisor: Self) -> Self;

    #[inline(always)]
    fn real(re: f64) -> Self {
        Self::of_parts(re, 0.0)
    }

    #[inline(always)]
    fn complex(self) -> Complex64 {
        Complex64::new(self.re(), self.im())
    }
}

impl Scalar for f64 {
    const IS_COMPLEX: bool = false;

    #[inline(always)]
    fn of_parts(re: f64, _: f64) -> Self {
        re
    }

    #[inline(always)]
    fn over(self, divisor: Self) -> Self {
        self / divisor
    }
}

impl Scalar for Complex64 {
    const IS_COMPLEX: bool = true;

    #[inline(always)]
    fn of_parts(re: f64, im: f64) -> Self {
        Self::new(re, im)
    }

    /// Smith's method.
    #[inline]
    fn over(self, Self { re, im }: Self) -> Self {
        if re.abs() >= im.abs() {
            let ratio = im / re;
            self * Self::new(1.0, -ratio) / (re + im * ratio)
        } else {
            let ratio = re / im;
            self * Self::new(ratio, -1.0) / (im + re * ratio)
        }
    }
}

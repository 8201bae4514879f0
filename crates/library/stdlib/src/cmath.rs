//! `cmath`

use std::f64::consts;

use montane_num::{Complex, cmath};
use montane_vm::prelude::*;

use crate::math::{is_close, real_constants};

module!(pub CMATH = ModuleDef::new("cmath").doc("Mathematical functions on complex numbers."));

real_constants!(CMATH);

macro_rules! elementary {
    ($($name:ident: $doc:literal,)*) => {
        #[members(CMATH)]
        impl Elementary {
            $(
                #[doc = $doc]
                fn $name(z: Complex) -> PyResult<Complex> {
                    Ok(cmath::$name(z)?)
                }
            )*
        }
    };
}

elementary! {
    sqrt: "Return the square root of z.",
    exp: "Return e raised to the power of z.",
    log10: "Return the base 10 logarithm of z.",
    sin: "Return the sine of z.",
    cos: "Return the cosine of z.",
    tan: "Return the tangent of z.",
    asin: "Return the arc sine of z.",
    acos: "Return the arc cosine of z.",
    atan: "Return the arc tangent of z.",
    sinh: "Return the hyperbolic sine of z.",
    cosh: "Return the hyperbolic cosine of z.",
    tanh: "Return the hyperbolic tangent of z.",
    asinh: "Return the inverse hyperbolic sine of z.",
    acosh: "Return the inverse hyperbolic cosine of z.",
    atanh: "Return the inverse hyperbolic tangent of z.",
}

#[members(CMATH)]
impl ComplexFunctions {
    #[constant]
    fn infj() -> Complex {
        Complex::new(0.0, f64::INFINITY)
    }

    #[constant]
    fn nanj() -> Complex {
        Complex::new(0.0, f64::NAN)
    }

    /// Return the logarithm of z to the given base, or the natural logarithm.
    fn log(z: Complex, base: Given<Complex>) -> PyResult<Complex> {
        let natural = cmath::log(z)?;
        Ok(base.0.map_or(Ok(natural), |base| natural.divide(cmath::log(base)?).map_err(|_| cmath::DOMAIN))?)
    }

    /// Return the angle of z.
    fn phase(z: Complex) -> f64 {
        z.im.atan2(z.re)
    }

    /// Convert z to its distance from 0 and its angle.
    fn polar(z: Complex) -> PyResult<(f64, f64)> {
        Ok((z.abs().map_err(|_| cmath::RANGE)?, Self::phase(z)))
    }

    /// Convert from polar coordinates.
    fn rect(r: f64, phi: f64) -> PyResult<Complex> {
        Ok(cmath::rect(r, phi)?)
    }

    /// Return True if both parts of z are finite.
    fn isfinite(z: Complex) -> bool {
        z.is_finite()
    }

    /// Return True if either part of z is infinite.
    fn isinf(z: Complex) -> bool {
        z.is_infinite()
    }

    /// Return True if either part of z is a NaN.
    fn isnan(z: Complex) -> bool {
        z.is_nan()
    }

    /// Determine whether two complex numbers are close in value.
    fn isclose(
        #[named] a: Complex,
        #[named] b: Complex,
        #[keyword]
        #[default(1e-9)]
        rel_tol: f64,
        #[keyword]
        #[default(0.0)]
        abs_tol: f64,
    ) -> PyResult<bool> {
        let size = |z: Complex| z.re.hypot(z.im);
        Ok(is_close(size(a - b), [size(a), size(b)], rel_tol, abs_tol)? || a == b)
    }
}

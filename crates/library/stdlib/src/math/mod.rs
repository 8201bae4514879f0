//! `math`

mod integers;
mod real;
mod sums;

pub(crate) use real::is_close;

use montane_vm::prelude::*;

module!(pub MATH = ModuleDef::new("math").doc("Mathematical functions on real numbers and integers."));

/// Declares the constants that `math` and `cmath` share.
macro_rules! real_constants {
    ($module:ident) => {
        $crate::math::real_constants!($module; pi = consts::PI, e = consts::E, tau = consts::TAU, inf = f64::INFINITY, nan = f64::NAN);
    };
    ($module:ident; $($name:ident = $value:expr),*) => {
        #[members($module)]
        impl RealConstants {
            $(
                #[constant]
                fn $name() -> f64 {
                    $value
                }
            )*
        }
    };
}

pub(crate) use real_constants;
use std::f64::consts;

real_constants!(MATH);

//! Arithmetic and elementary functions of complex numbers.
#![expect(clippy::useless_conversion, reason = "each body also serves the widest type")]

use std::f64::consts::{LN_2, LOG2_E, LOG10_E};

use montane_num::cmath;

use super::*;
use crate::element::{Complex32, Complex64};

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

/// `T` is the type of the parts.
macro_rules! complex {
    ($op:ident $(: $rule:ident)? ($($arg:ident),+) -> T $($rest:tt)+) => {
        operation!($op $(: $rule)? for [f32, f64] ($($arg: Complex<T>),+) -> T $($rest)+);
    };
    ($op:ident $(: $rule:ident)? ($($arg:ident),+) $($rest:tt)+) => {
        operation!($op $(: $rule)? for [f32, f64] ($($arg: Complex<T>),+) -> Complex<T> $($rest)+);
    };
}

complex!(Add: Sum (a, b) { a + b });
complex!(Subtract: Sum (a, b) { a - b });
complex!(Multiply: Product (a, b) { a * b });
complex!(Negative (z) { -z });
complex!(Conjugate (z) { z.conj() });
complex!(One (_z) { Complex::new(1.0, 0.0) });
complex!(Rint (z) { Complex::new(z.re.round_ties_even(), z.im.round_ties_even()) });
complex!(RealPart (z) -> T { z.re });
complex!(ImaginaryPart (z) -> T { z.im });
complex!(Angle (z) -> T { z.im.atan2(z.re) });
complex!(Absolute: Sum (z) -> T { z.re.hypot(z.im) });
complex!(Square: Product (z) { FusedMultiply::apply((z, z)) });

// numpy's loops over arrays round these two as its vector code does, which is not how it rounds them for scalars.
complex!(FusedMultiply: Product (a, b) {
    Complex::new(a.re.mul_add(b.re, -(a.im * b.im)), a.re.mul_add(b.im, a.im * b.re))
});
complex!(FusedAbsolute: Sum (z) -> T {
    let (x, y) = (z.re.abs(), z.im.abs());
    let (large, small) = if x > y { (x, y) } else { (y, x) };
    let ratio = if small == 0.0 { 0.0 } else { small / large };
    if (x == T::INFINITY) | (y == T::INFINITY) { T::INFINITY } else { ratio.mul_add(ratio, 1.0).sqrt() * large }
});

// Smith's method, which scales by the larger part of the divisor.
complex!(Divide: Quotient (a, b) {
    if b.re == 0.0 && b.im == 0.0 {
        a / 0.0
    } else if b.re.abs() >= b.im.abs() {
        let ratio = b.im / b.re;
        Complex::new(a.re + a.im * ratio, a.im - a.re * ratio) * (1.0 / (b.re + b.im * ratio))
    } else {
        let ratio = b.re / b.im;
        Complex::new(a.re * ratio + a.im, a.im * ratio - a.re) * (1.0 / (b.im + b.re * ratio))
    }
});

complex!(Reciprocal: Quotient (z) {
    if z.census().zero {
        Complex::new(T::INFINITY, T::NAN)
    } else if z.im.abs() <= z.re.abs() {
        let ratio = z.im / z.re;
        Complex::new(1.0, -ratio) / (z.re + z.im * ratio)
    } else {
        let ratio = z.re / z.im;
        Complex::new(ratio, -1.0) / (z.re * ratio + z.im)
    }
});

complex!(Sign (z) {
    match (z.re.is_infinite(), z.im.is_infinite()) {
        (true, true) => Complex::new(T::NAN, T::NAN),
        (true, false) => Complex::new(z.re.signum(), 0.0),
        (false, true) => Complex::new(0.0, z.im.signum()),
        _ if z.census().zero => Complex::new(0.0, 0.0),
        _ => z / z.re.hypot(z.im),
    }
});

complex!(Power: Product (a, b) {
    let one = Complex::new(1.0, 0.0);
    if b.census().zero {
        return one;
    }
    if a.census().zero {
        return if b.re > 0.0 { Complex::new(0.0, 0.0) } else { Complex::new(T::NAN, T::NAN) };
    }
    if b.im != 0.0 || b.re.abs() >= 100.0 || b.re.fract() != 0.0 {
        let z = exp(Complex64::new(b.re.into(), b.im.into()) * log(Complex::new(a.re.into(), a.im.into())));
        return Complex::new(z.re as T, z.im as T);
    }
    match b.re as i32 {
        1 => a,
        2 => a * a,
        3 => a * (a * a),
        count => {
            let bits = 0..=count.unsigned_abs().ilog2();
            let step = |(product, square): (Complex<T>, Complex<T>), bit: u32| {
                (if count.unsigned_abs() >> bit & 1 == 1 { product * square } else { product }, square * square)
            };
            let (product, _) = bits.fold((one, a), step);
            if count < 0 { Divide::apply((one, product)) } else { product }
        }
    }
});

/// For a function of doubles, whose result is rounded for singles.
macro_rules! functions {
    ($($op:ident: $rule:ident $function:expr;)+) => {$(
        operation!($op: $rule for [Complex64] (z: T) -> T { $function(z) });
        operation!($op: $rule for [Complex32] (z: T) -> T {
            let wide = $op::apply((Complex64::new(z.re.into(), z.im.into()),));
            Complex::new(wide.re as f32, wide.im as f32)
        });
    )+};
}

functions! {
    Sqrt: Quiet sqrt;
    Exp: Sum exp;
    Exp2: Sum |z| exp(z * LN_2);
    Expm1: Sum expm1;
    Log: Pole log;
    Log2: Pole |z| log(z) * LOG2_E;
    Log10: Pole |z| log(z) * LOG10_E;
    Log1p: Pole |z: Complex64| Complex::new((z.re + 1.0).hypot(z.im).ln(), z.im.atan2(z.re + 1.0));
    Sin: Sum |z| rotated(sinh, z);
    Cos: Sum |z: Complex64| cosh(Complex::new(-z.im, z.re));
    Tan: Sum |z| rotated(tanh, z);
    Arcsin: Quiet |z| total(cmath::asin, z);
    Arccos: Quiet |z| total(cmath::acos, z);
    Arctan: Pole |z| rotated(atanh, z);
    Sinh: Sum sinh;
    Cosh: Sum cosh;
    Tanh: Sum tanh;
    Arcsinh: Quiet |z| total(cmath::asinh, z);
    Arccosh: Quiet |z| total(cmath::acosh, z);
    Arctanh: Pole atanh;
}

type Function = fn(montane_num::Complex) -> montane_num::Result<montane_num::Complex>;

/// What `cmath` gives, or `None` where it raises. The callers supply the values that C's library has there.
fn attempt(function: Function, z: Complex64) -> Option<Complex64> {
    function(montane_num::Complex::new(z.re, z.im)).ok().map(|z| Complex::new(z.re, z.im))
}

fn total(function: Function, z: Complex64) -> Complex64 {
    attempt(function, z).unwrap_or(Complex::new(NAN, NAN))
}

/// `f(iz) / i`
fn rotated(function: fn(Complex64) -> Complex64, z: Complex64) -> Complex64 {
    let w = function(Complex::new(-z.im, z.re));
    Complex::new(w.im, -w.re)
}

/// `e^size` in the direction `angle`, where at least one of the parts overflows.
fn overflowed(size: f64, angle: f64) -> Complex64 {
    let root = (size / 2.0).exp();
    Complex::new(root * angle.cos() * root, if angle == 0.0 { angle } else { root * angle.sin() * root })
}

fn sqrt(z: Complex64) -> Complex64 {
    let root = total(cmath::sqrt, z);
    if z.re == 0.0 { Complex::new(root.re, root.re.copysign(root.im)) } else { root }
}

fn exp(z: Complex64) -> Complex64 {
    attempt(cmath::exp, z).unwrap_or_else(|| match z.re {
        INF => Complex::new(INF, NAN),
        _ => overflowed(z.re, z.im),
    })
}

fn expm1(z: Complex64) -> Complex64 {
    let half = (z.im / 2.0).sin();
    Complex::new(z.re.exp_m1() * z.im.cos() - 2.0 * half * half, z.re.exp() * z.im.sin())
}

fn log(z: Complex64) -> Complex64 {
    attempt(cmath::log, z).unwrap_or_else(|| Complex::new(-INF, z.im.atan2(z.re)))
}

fn cosh(z: Complex64) -> Complex64 {
    attempt(cmath::cosh, z).unwrap_or_else(|| match overflowed(z.re.abs() - LN_2, z.im) {
        w if z.is_finite() => Complex::new(w.re, w.im * z.re.signum()),
        _ => Complex::new(if z.re.is_infinite() { INF } else { NAN }, if z.re == 0.0 { 0.0 } else { NAN }),
    })
}

fn sinh(z: Complex64) -> Complex64 {
    attempt(cmath::sinh, z).unwrap_or_else(|| match overflowed(z.re.abs() - LN_2, z.im) {
        w if z.is_finite() => Complex::new(w.re * z.re.signum(), w.im),
        _ => Complex::new(if z.re.is_infinite() || z.re == 0.0 { z.re } else { NAN }, NAN),
    })
}

fn tanh(z: Complex64) -> Complex64 {
    attempt(cmath::tanh, z).unwrap_or(Complex::new(if z.re == 0.0 { z.re } else { NAN }, NAN))
}

fn atanh(z: Complex64) -> Complex64 {
    attempt(cmath::atanh, z).unwrap_or(Complex::new(INF.copysign(z.re), z.im))
}

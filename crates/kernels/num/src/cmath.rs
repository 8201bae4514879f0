//! Elementary functions of a complex number: Kahan's formulas for finite arguments, which respect the sign of zero
//! on branch cuts, and the values of annex G of the C standard for the others.

use crate::{Complex, Error, Result, special};
use std::f64::consts::{E, FRAC_PI_2, LN_2, LN_10};

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;
/// Above this, an intermediate result could overflow.
const LARGE: f64 = f64::MAX / 4.0;
const LOG_LARGE: f64 = 708.396_418_532_264_1;

pub const DOMAIN: Error = Error::Value("math domain error");
pub const RANGE: Error = Error::Overflow("math range error");

fn ok(re: f64, im: f64) -> Result<Complex> {
    Ok(Complex::new(re, im))
}

fn unless_overflowed(re: f64, im: f64) -> Result<Complex> {
    if re.is_infinite() || im.is_infinite() { Err(RANGE) } else { ok(re, im) }
}

fn is_large(z: Complex) -> bool {
    z.re.abs() > LARGE || z.im.abs() > LARGE
}

/// `ln(2 |z|)` without overflow.
fn log_of_double(z: Complex) -> f64 {
    (z.re / 2.0).hypot(z.im / 2.0).ln() + LN_2 * 2.0
}

/// `f(iz) / i`, which turns a hyperbolic function into the circular one.
fn rotated(f: fn(Complex) -> Result<Complex>, z: Complex) -> Result<Complex> {
    f(Complex::new(-z.im, z.re)).map(|w| Complex::new(w.im, -w.re))
}

/// `size` with the signs of the cosine and sine of a finite angle; a zero angle keeps a zero imaginary part.
fn toward(size: f64, angle: f64) -> Complex {
    Complex::new(size.copysign(angle.cos()), if angle == 0.0 { angle } else { size.copysign(angle.sin()) })
}

pub fn sqrt(z: Complex) -> Result<Complex> {
    let Complex { re, im } = z;
    if im.is_infinite() {
        return ok(INF, im);
    }
    if re.is_infinite() {
        let small = if im.is_nan() { NAN } else { 0.0 };
        return if re > 0.0 { ok(INF, small.copysign(im)) } else { ok(small, INF.copysign(im)) };
    }
    if z.is_zero() {
        return ok(0.0, im);
    }
    let (x, y) = (re.abs(), im.abs());
    let major = if x < f64::MIN_POSITIVE && y < f64::MIN_POSITIVE {
        let x = libm::ldexp(x, 53);
        libm::ldexp((x + x.hypot(libm::ldexp(y, 53))).sqrt(), -27)
    } else {
        2.0 * (x / 8.0 + (x / 8.0).hypot(y / 8.0)).sqrt()
    };
    let minor = y / (2.0 * major);
    if re >= 0.0 { ok(major, minor.copysign(im)) } else { ok(minor, major.copysign(im)) }
}

pub fn log(z: Complex) -> Result<Complex> {
    if z.is_zero() {
        return Err(DOMAIN);
    }
    let (x, y) = (z.re.abs(), z.im.abs());
    let radius = x.hypot(y);
    let size = if is_large(z) {
        (x / 2.0).hypot(y / 2.0).ln() + LN_2
    } else if x < f64::MIN_POSITIVE && y < f64::MIN_POSITIVE {
        libm::ldexp(x, 53).hypot(libm::ldexp(y, 53)).ln() - 53.0 * LN_2
    } else if (0.71..=1.73).contains(&radius) {
        let (major, minor) = (x.max(y), x.min(y));
        ((major - 1.0) * (major + 1.0) + minor * minor).ln_1p() / 2.0
    } else {
        radius.ln()
    };
    ok(size, z.im.atan2(z.re))
}

pub fn log10(z: Complex) -> Result<Complex> {
    log(z)?.divide_by_real(LN_10)
}

pub fn exp(z: Complex) -> Result<Complex> {
    let Complex { re, im } = z;
    if z.is_finite() {
        let (size, extra) = if re > LOG_LARGE { ((re - 1.0).exp(), E) } else { (re.exp(), 1.0) };
        unless_overflowed(size * im.cos() * extra, size * im.sin() * extra)
    } else if im.is_infinite() && re > -INF {
        Err(DOMAIN)
    } else if re.is_infinite() && im.is_finite() {
        Ok(toward(re.exp(), im))
    } else if re.is_infinite() {
        if re > 0.0 { ok(INF, NAN) } else { ok(0.0, 0.0) }
    } else {
        ok(NAN, if im == 0.0 { im } else { NAN })
    }
}

/// `(f(re) cos(im), g(re) sin(im))` for hyperbolic `f` and `g`, which may overflow alone where the products do not.
fn hyperbolic(z: Complex, f: fn(f64) -> f64, g: fn(f64) -> f64) -> Result<Complex> {
    let (x, extra) = if z.re.abs() > LOG_LARGE { (z.re - 1f64.copysign(z.re), E) } else { (z.re, 1.0) };
    unless_overflowed(z.im.cos() * f(x) * extra, z.im.sin() * g(x) * extra)
}

pub fn cosh(z: Complex) -> Result<Complex> {
    let Complex { re, im } = z;
    if z.is_finite() {
        hyperbolic(z, f64::cosh, f64::sinh)
    } else if im.is_infinite() && !re.is_nan() {
        Err(DOMAIN)
    } else if re.is_infinite() && im.is_finite() {
        let w = toward(INF, im);
        ok(w.re, w.im * re.signum())
    } else {
        ok(if re.is_infinite() { INF } else { NAN }, if re == 0.0 || im == 0.0 { 0.0 } else { NAN })
    }
}

pub fn sinh(z: Complex) -> Result<Complex> {
    let Complex { re, im } = z;
    if z.is_finite() {
        hyperbolic(z, f64::sinh, f64::cosh)
    } else if im.is_infinite() && !re.is_nan() {
        Err(DOMAIN)
    } else if re.is_infinite() && im.is_finite() {
        let w = toward(INF, im);
        ok(w.re * re.signum(), w.im)
    } else {
        ok(if re.is_infinite() || re == 0.0 { re.abs() } else { NAN }, if im == 0.0 { im } else { NAN })
    }
}

pub fn tanh(z: Complex) -> Result<Complex> {
    let Complex { re, im } = z;
    if re.is_finite() && im.is_infinite() {
        Err(DOMAIN)
    } else if re.is_infinite() && !im.is_finite() {
        ok(re.signum(), 0.0)
    } else if z.is_nan() {
        ok(if re == 0.0 { re } else { NAN }, if im == 0.0 { im } else { NAN })
    } else if re.abs() > LOG_LARGE {
        ok(re.signum(), 4.0 * im.sin() * im.cos() * (-2.0 * re.abs()).exp())
    } else {
        let (x, y, sech) = (re.tanh(), im.tan(), 1.0 / re.cosh());
        let denominator = 1.0 + (x * y) * (x * y);
        ok(x * (1.0 + y * y) / denominator, y / denominator * sech * sech)
    }
}

pub fn cos(z: Complex) -> Result<Complex> {
    cosh(Complex::new(-z.im, z.re))
}

pub fn sin(z: Complex) -> Result<Complex> {
    rotated(sinh, z)
}

pub fn tan(z: Complex) -> Result<Complex> {
    rotated(tanh, z)
}

pub fn acos(z: Complex) -> Result<Complex> {
    let Complex { re, im } = z;
    if z.is_nan() {
        let size = if z.is_infinite() { INF } else { NAN };
        ok(if re == 0.0 { FRAC_PI_2 } else { NAN }, if im == INF { -size } else { size })
    } else if is_large(z) {
        ok(im.abs().atan2(re), log_of_double(z).copysign(-im))
    } else {
        let (a, b) = (sqrt(Complex::new(1.0 - re, -im))?, sqrt(Complex::new(1.0 + re, im))?);
        ok(2.0 * a.re.atan2(b.re), special::asinh(b.re * a.im - b.im * a.re))
    }
}

pub fn acosh(z: Complex) -> Result<Complex> {
    let Complex { re, im } = z;
    if z.is_nan() {
        ok(if z.is_infinite() { INF } else { NAN }, if re == 0.0 { FRAC_PI_2 } else { NAN })
    } else if is_large(z) {
        ok(log_of_double(z), im.atan2(re))
    } else {
        let (a, b) = (sqrt(Complex::new(re - 1.0, im))?, sqrt(Complex::new(re + 1.0, im))?);
        ok(special::asinh(a.re * b.re + a.im * b.im), 2.0 * a.im.atan2(b.re))
    }
}

pub fn asinh(z: Complex) -> Result<Complex> {
    let Complex { re, im } = z;
    if z.is_nan() {
        let size = if z.is_infinite() { INF } else { NAN };
        ok(if re == -INF { re } else { size }, if im == 0.0 { im } else { NAN })
    } else if is_large(z) {
        ok(log_of_double(z).copysign(re), im.atan2(re.abs()))
    } else {
        let (a, b) = (sqrt(Complex::new(1.0 + im, -re))?, sqrt(Complex::new(1.0 - im, re))?);
        ok(special::asinh(a.re * b.im - b.re * a.im), im.atan2(a.re * b.re - a.im * b.im))
    }
}

pub fn atanh(z: Complex) -> Result<Complex> {
    let Complex { re, im } = z;
    if z.is_infinite() {
        let zero = if re.is_nan() { 0.0 } else { 0f64.copysign(re) };
        ok(zero, if im.is_nan() { NAN } else { FRAC_PI_2.copysign(im) })
    } else if z.is_nan() {
        ok(if re == 0.0 { re } else { NAN }, NAN)
    } else if re < 0.0 {
        atanh(-z).map(|w| -w)
    } else if re.max(im.abs()) > LARGE.sqrt() {
        let half_radius = (re / 2.0).hypot(im / 2.0);
        ok(re / 4.0 / half_radius / half_radius, FRAC_PI_2.copysign(im))
    } else if re == 1.0 && im == 0.0 {
        Err(DOMAIN)
    } else if re == 1.0 && im.abs() < f64::MIN_POSITIVE.sqrt() {
        let y = im.abs();
        ok(-(y.sqrt() / y.hypot(2.0).sqrt()).ln(), (2f64.atan2(-y) / 2.0).copysign(im))
    } else {
        let size = (4.0 * re / ((1.0 - re) * (1.0 - re) + im * im)).ln_1p() / 4.0;
        ok(size, -(-2.0 * im).atan2((1.0 - re) * (1.0 + re) - im * im) / 2.0)
    }
}

pub fn asin(z: Complex) -> Result<Complex> {
    rotated(asinh, z)
}

pub fn atan(z: Complex) -> Result<Complex> {
    rotated(atanh, z)
}

/// From polar coordinates.
pub fn rect(radius: f64, angle: f64) -> Result<Complex> {
    if radius.is_finite() && angle.is_finite() {
        ok(radius * angle.cos(), radius * angle.sin())
    } else if radius == 0.0 {
        ok(0.0, 0.0)
    } else if radius.is_nan() {
        ok(NAN, if angle == 0.0 { 0.0 } else { NAN })
    } else if angle.is_infinite() {
        Err(DOMAIN)
    } else if angle.is_nan() {
        ok(if radius.is_infinite() { INF } else { NAN }, NAN)
    } else {
        Ok(toward(INF, angle).scale(radius.signum()))
    }
}

//! Real functions that Rust's library lacks, or computes to other last digits than CPython.
//!
//! As in C, a result is NaN outside the domain and infinite on overflow.

use std::f64::consts::{LN_2, PI};

pub use libm::{erf, erfc, remainder};

/// Beyond this, `x * x + 1` rounds to `x * x`.
const HUGE: f64 = (1u32 << 28) as f64;

pub fn asinh(x: f64) -> f64 {
    let (size, square) = (x.abs(), x * x);
    let result = if size < 1.0 / HUGE {
        size
    } else if size > HUGE {
        size.ln() + LN_2
    } else if size > 2.0 {
        (2.0 * size + 1.0 / ((square + 1.0).sqrt() + size)).ln()
    } else {
        (size + square / (1.0 + (1.0 + square).sqrt())).ln_1p()
    };
    result.copysign(x)
}

pub fn acosh(x: f64) -> f64 {
    if x < 1.0 {
        f64::NAN
    } else if x >= HUGE {
        x.ln() + LN_2
    } else if x > 2.0 {
        (2.0 * x - 1.0 / (x + (x * x - 1.0).sqrt())).ln()
    } else {
        let excess = x - 1.0;
        (excess + (2.0 * excess + excess * excess).sqrt()).ln_1p()
    }
}

pub fn atanh(x: f64) -> f64 {
    let (size, twice) = (x.abs(), 2.0 * x.abs());
    let result = if size < 1.0 / HUGE {
        size
    } else if size < 0.5 {
        0.5 * (twice + twice * size / (1.0 - size)).ln_1p()
    } else if size <= 1.0 {
        0.5 * (twice / (1.0 - size)).ln_1p()
    } else {
        f64::NAN
    };
    result.copysign(x)
}

/// The parameter of Lanczos's approximation with 13 terms, whose sum is the ratio of the two polynomials below.
const LANCZOS_G: f64 = 6.024_680_040_776_73;
const LANCZOS_TERMS: [(f64, f64); 13] = [
    (23_531_376_880.410_76, 0.0),
    (42_919_803_642.649_1, 39_916_800.0),
    (35_711_959_237.355_67, 120_543_840.0),
    (17_921_034_426.037_21, 150_917_976.0),
    (6_039_542_586.352_028, 105_258_076.0),
    (1_439_720_407.311_721_6, 45_995_730.0),
    (248_874_557.862_054_17, 13_339_535.0),
    (31_426_415.585_400_194, 2_637_558.0),
    (2_876_370.628_935_372_5, 357_423.0),
    (186_056.265_395_223_48, 32_670.0),
    (8_071.672_002_365_816, 1_925.0),
    (210.824_277_751_579_36, 66.0),
    (2.506_628_274_631_000_2, 1.0),
];

fn lanczos_sum(x: f64) -> f64 {
    // In powers of 1/x where powers of x could overflow.
    let (top, bottom) = if x < 5.0 {
        LANCZOS_TERMS.iter().rev().fold((0.0, 0.0), |(top, bottom), term| (top * x + term.0, bottom * x + term.1))
    } else {
        LANCZOS_TERMS.iter().fold((0.0, 0.0), |(top, bottom), term| (top / x + term.0, bottom / x + term.1))
    };
    top / bottom
}

/// `sin(pi * x)` for positive `x`, reduced exactly before multiplying.
fn sin_pi(x: f64) -> f64 {
    let turn = x % 2.0;
    match (2.0 * turn).round() as u8 {
        0 => (PI * turn).sin(),
        1 => (PI * (turn - 0.5)).cos(),
        2 => (PI * (1.0 - turn)).sin(),
        3 => -(PI * (turn - 1.5)).cos(),
        _ => (PI * (turn - 2.0)).sin(),
    }
}

/// NaN at the poles.
pub fn gamma(x: f64) -> f64 {
    let size = x.abs();
    if x.is_nan() || (x <= 0.0 && x == x.floor()) {
        return f64::NAN;
    }
    if x == x.floor() && x <= 23.0 {
        return (1..x as u8).map(f64::from).product();
    }
    if size < 1e-20 {
        return 1.0 / x;
    }
    if size > 200.0 {
        return if x < 0.0 { 0.0 / -sin_pi(size) } else { f64::INFINITY };
    }
    let offset = LANCZOS_G - 0.5;
    let base = size + offset;
    // The rounding error of `base` would be magnified by the power, so correct for it to first order.
    let error = if size > offset { base - size - offset } else { base - offset - size } * LANCZOS_G / base;
    let (power, repeats) = if size < 140.0 { (base.powf(size - 0.5), 1) } else { (base.powf(size / 2.0 - 0.25), 2) };
    if x < 0.0 {
        let factor = -PI / sin_pi(size) / size * base.exp() / lanczos_sum(size);
        (0..repeats).fold(factor - error * factor, |result, _| result / power)
    } else {
        let factor = lanczos_sum(size) / base.exp();
        (0..repeats).fold(factor + error * factor, |result, _| result * power)
    }
}

/// NaN at the poles.
pub fn lgamma(x: f64) -> f64 {
    let size = x.abs();
    if !x.is_finite() {
        return size;
    }
    if x == x.floor() && x <= 2.0 {
        return if x <= 0.0 { f64::NAN } else { 0.0 };
    }
    if size < 1e-20 {
        return -size.ln();
    }
    let result = lanczos_sum(size).ln() - LANCZOS_G + (size - 0.5) * ((size + LANCZOS_G - 0.5).ln() - 1.0);
    if x < 0.0 { PI.ln() - sin_pi(size).abs().ln() - size.ln() - result } else { result }
}

//! Arithmetic and elementary functions of real numbers. A half is worked on as a single.
#![expect(clippy::useless_conversion, reason = "each body also serves the widest type")]

use std::f64::consts::{LN_2, LOG2_E, PI};

use super::*;

/// For singles and doubles, and for halves by way of singles.
macro_rules! floats {
    ($op:ident $(: $rule:ident)? ($($arg:ident),+) $($rest:tt)+) => {
        operation!($op $(: $rule)? for [f32, f64] ($($arg: T),+) -> T $($rest)+);
        operation!($op $(: $rule)? for [f16] ($($arg: T),+) -> T { f16::from_f32($op::apply(($($arg.to_f32(),)+))) });
    };
}

/// For a function of doubles, whose result is rounded for the other types.
macro_rules! functions {
    ($($op:ident: $rule:ident ($($arg:ident),+) $function:expr;)+) => {$(
        floats!($op: $rule ($($arg),+) { $function($(f64::from($arg)),+) as T });
    )+};
}

floats!(Add: Sum (a, b) { a + b });
floats!(Subtract: Sum (a, b) { a - b });
floats!(Multiply: Product (a, b) { a * b });
floats!(Divide: Quotient (a, b) { a / b });
floats!(Fmod: Sum (a, b) { a % b });
floats!(Square: Product (x) { x * x });
floats!(Reciprocal: Quotient (x) { 1.0 / x });
floats!(Sqrt: Sum (x) { x.sqrt() });
floats!(Negative (x) { -x });
floats!(Absolute (x) { x.abs() });
floats!(One (_x) { 1.0 });
floats!(Sign (x) { if x == 0.0 { 0.0 } else if x.is_nan() { x } else { T::copysign(1.0, x) } });
floats!(CopySign (a, b) { a.copysign(b) });
floats!(Heaviside (x, at_zero) { if x == 0.0 { at_zero } else if x.is_nan() { x } else { T::from(x > 0.0) } });
floats!(Floor (x) { x.floor() });
floats!(Ceil (x) { x.ceil() });
floats!(Trunc (x) { x.trunc() });
floats!(Rint (x) { x.round_ties_even() });
floats!(Fraction (x) { if x.is_infinite() { 0.0 } else { x - x.trunc() }.copysign(x) });
floats!(Degrees: Product (x) { x * (180.0 / PI as T) });
floats!(Radians: Product (x) { x * (PI as T / 180.0) });

floats!(Remainder: Sum (a, b) {
    match a % b {
        0.0 => T::copysign(0.0, b),
        rest if (rest < 0.0) != (b < 0.0) => rest + b,
        rest => rest,
    }
});

floats!(FloorDivide: WholeQuotient (a, b) {
    if b == 0.0 {
        return a / b;
    }
    let rest = a % b;
    let quotient = (a - rest) / b - T::from(rest != 0.0 && (rest < 0.0) != (b < 0.0));
    let whole = quotient.floor();
    if quotient == 0.0 { T::copysign(0.0, a / b) } else { whole + T::from(quotient - whole > 0.5) }
} flags |result| Faults::INVALID.when(result.is_infinite() && a.is_finite() && b != 0.0));

functions! {
    Power: Quotient (a, b) f64::powf;
    Hypot: Sum (a, b) f64::hypot;
    Arctan2: Quiet (a, b) f64::atan2;
    LogAddExp: Quiet (a, b) log_add_exp;
    LogAddExp2: Quiet (a, b) log_add_exp2;
    Mantissa: Quiet (x) |x| libm::frexp(x).0;
    Cbrt: Quiet (x) libm::cbrt;
    Exp: Product (x) f64::exp;
    Exp2: Product (x) f64::exp2;
    Expm1: Sum (x) f64::exp_m1;
    Log: Pole (x) f64::ln;
    Log2: Pole (x) f64::log2;
    Log10: Pole (x) f64::log10;
    Log1p: Pole (x) f64::ln_1p;
    Sin: Sum (x) f64::sin;
    Cos: Sum (x) f64::cos;
    Tan: Sum (x) f64::tan;
    Arcsin: Sum (x) f64::asin;
    Arccos: Sum (x) f64::acos;
    Arctan: Quiet (x) f64::atan;
    Sinh: Sum (x) f64::sinh;
    Cosh: Sum (x) f64::cosh;
    Tanh: Quiet (x) f64::tanh;
    Arcsinh: Quiet (x) libm::asinh;
    Arccosh: Sum (x) |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) };
    Arctanh: Pole (x) libm::atanh;
}

fn log_add_exp(a: f64, b: f64) -> f64 {
    if a == b { a + LN_2 } else { a.max(b) + (-(a - b).abs()).exp().ln_1p() }
}

fn log_add_exp2(a: f64, b: f64) -> f64 {
    if a == b { a + 1.0 } else { a.max(b) + LOG2_E * (-(a - b).abs()).exp2().ln_1p() }
}

operation!(SignBit for [f16, f32, f64] (x: T) -> Bool { x.is_sign_negative().into() });
operation!(Exponent for [f16, f32, f64] (x: T) -> i32 { libm::frexp(x.into()).1 });
operation!(Ldexp: Product for [f32, f64] (x: T, by: i32) -> T { libm::ldexp(x.into(), by) as T });
operation!(Ldexp: Product for [f16] (x: T, by: i32) -> T { f16::from_f32(Ldexp::apply((x.to_f32(), by))) });
operation!(Ldexp: Product for [f16, f32, f64] (x: T, by: i64) -> T { Ldexp::apply((x, by.clamp(-9999, 9999) as i32)) });

operation!(NextAfter: Sum for [f16, f32, f64] (from: T, toward: T) -> T {
    match from.partial_cmp(&toward) {
        None => T::NAN,
        Some(std::cmp::Ordering::Equal) => toward,
        Some(_) if from.census().zero => T::from_bits(1).copysign(toward),
        Some(order) if order.is_lt() == from.is_sign_positive() => T::from_bits(from.to_bits() + 1),
        Some(_) => T::from_bits(from.to_bits() - 1),
    }
} flags |result| {
    Faults::UNDERFLOW.when(result.is_tiny() && from != toward) | Faults::OVERFLOW.when(result.is_infinite() && from.is_finite())
});

operation!(Spacing for [f32, f64] (x: T) -> T {
    match x {
        0.0 => T::from_bits(1),
        _ if x.is_finite() => T::from_bits(x.to_bits() + 1) - x,
        _ if x.is_nan() => x,
        _ => T::NAN,
    }
} flags |result| Faults::OVERFLOW.when(result.is_infinite()));

// Unlike the others, that of a half is the step toward positive infinity.
operation!(Spacing for [f16] (x: T) -> T {
    if x.is_finite() { NextAfter::apply((x, T::INFINITY)) - x } else if x.is_nan() { x } else { T::NAN }
} flags |result| Faults::OVERFLOW.when(result.is_infinite()));

//! The operations of Python's `float` that differ from IEEE 754's, or that it lacks.

use crate::budget::DIVISION_BY_ZERO;
use crate::{Error, IBig, Result, UBig, Unlimited, int};

pub use libm::{frexp, ldexp};

/// The size of a finite float as `mantissa * 2**exponent`, with the mantissa odd or zero.
pub fn decompose(x: f64) -> (u64, i32) {
    let (biased, fraction) = ((x.to_bits() >> 52 & 0x7ff) as i32, x.to_bits() & ((1 << 52) - 1));
    let (mantissa, exponent) = if biased == 0 { (fraction, -1074) } else { (fraction | 1 << 52, biased - 1075) };
    if mantissa == 0 {
        (0, 0)
    } else {
        (mantissa >> mantissa.trailing_zeros(), exponent + mantissa.trailing_zeros() as i32)
    }
}

pub fn as_integer_ratio(x: f64) -> Result<(IBig, IBig)> {
    if x.is_nan() {
        return Err(Error::Value("cannot convert NaN to integer ratio"));
    }
    if x.is_infinite() {
        return Err(Error::Overflow("cannot convert Infinity to integer ratio"));
    }
    let (mantissa, exponent) = decompose(x);
    let size = IBig::from(mantissa) << exponent.max(0) as usize;
    Ok((if x < 0.0 { -size } else { size }, IBig::ONE << (-exponent).max(0) as usize))
}

pub fn divide(a: f64, b: f64) -> Result<f64> {
    if b == 0.0 { Err(DIVISION_BY_ZERO) } else { Ok(a / b) }
}

/// `divmod(a, b)`.
pub fn div_mod(a: f64, b: f64) -> Result<(f64, f64)> {
    let mut remainder = a % b;
    let mut quotient = divide(a - remainder, b)?;
    if remainder == 0.0 {
        remainder = 0f64.copysign(b);
    } else if (b < 0.0) != (remainder < 0.0) {
        remainder += b;
        quotient -= 1.0;
    }
    if quotient == 0.0 {
        return Ok((0f64.copysign(a / b), remainder));
    }
    // The quotient is whole but for rounding error.
    let floor = quotient.floor();
    Ok((if quotient - floor > 0.5 { floor + 1.0 } else { floor }, remainder))
}

/// How CPython reports a `float` power that overflows: as the C library's error number and text.
pub const OUT_OF_RANGE: Error = Error::Overflow("Numerical result out of range");

/// `base ** exponent`, or `None` where that is a complex number.
pub fn pow(base: f64, exponent: f64) -> Result<Option<f64>> {
    let power = base.powf(exponent);
    if power.is_finite() || !base.is_finite() || !exponent.is_finite() {
        Ok(Some(power))
    } else if base == 0.0 {
        Err(Error::ZeroDivision("zero to a negative power"))
    } else if power.is_nan() {
        Ok(None)
    } else {
        Err(OUT_OF_RANGE)
    }
}

/// `round(x, places)`: the float nearest to the exact value rounded half to even.
pub fn round(x: f64, places: i64) -> Result<f64> {
    if !x.is_finite() || places > 323 {
        return Ok(x);
    }
    if places < -308 {
        return Ok(0.0 * x);
    }
    if (0..=22).contains(&places) {
        // The power is exact, so only the product rounds. Away from a tie that cannot change the outcome.
        let unit = int::POWERS_OF_TEN[places as usize] as f64;
        let scaled = x * unit;
        let nearest = scaled.round_ties_even();
        if 0.5 - (scaled - nearest).abs() > scaled.abs() * f64::EPSILON {
            return Ok(nearest / unit);
        }
    }
    let budget = &mut Unlimited;
    let (top, bottom) = as_integer_ratio(x)?;
    let unit = IBig::from(int::pow10(places.unsigned_abs(), budget)?);
    let rounded = if places >= 0 {
        int::true_divide(&int::div_nearest(&(top * &unit), &bottom, budget)?, &unit, budget)
    } else {
        int::to_f64(&(int::div_nearest(&top, &(bottom * &unit), budget)? * unit))
    };
    rounded.map(|size| size.copysign(x)).map_err(|_| Error::Overflow("rounded value too large to represent"))
}

/// `float.hex`.
pub fn to_hex(x: f64) -> String {
    let sign = if x.is_sign_negative() { "-" } else { "" };
    let (biased, fraction) = ((x.to_bits() >> 52 & 0x7ff) as i32, x.to_bits() & ((1 << 52) - 1));
    match (biased, fraction) {
        (0x7ff, 0) => format!("{sign}inf"),
        (0x7ff, _) => "nan".to_owned(),
        (0, 0) => format!("{sign}0x0.0p+0"),
        (0, _) => format!("{sign}0x0.{fraction:013x}p-1022"),
        _ => format!("{sign}0x1.{fraction:013x}p{:+}", biased - 1023),
    }
}

/// `float.fromhex`.
pub fn from_hex(text: &str) -> Result<f64> {
    const INVALID: Error = Error::Value("invalid hexadecimal floating-point string");
    fn split_sign(text: &str) -> (bool, &str) {
        (text.starts_with('-'), text.strip_prefix(['-', '+']).unwrap_or(text))
    }
    let (negative, body) = split_sign(text.trim_matches([' ', '\t', '\n', '\x0b', '\x0c', '\r']));
    let with_sign = |size: f64| Ok(if negative { -size } else { size });
    if body.eq_ignore_ascii_case("inf") || body.eq_ignore_ascii_case("infinity") {
        return with_sign(f64::INFINITY);
    }
    if body.eq_ignore_ascii_case("nan") {
        return with_sign(f64::NAN);
    }
    let body = body.strip_prefix("0x").or_else(|| body.strip_prefix("0X")).unwrap_or(body);
    let (mantissa, power) = body.split_once(['p', 'P']).unwrap_or((body, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let (power_is_negative, power) = split_sign(power);
    if (whole.is_empty() && fraction.is_empty()) || power.is_empty() || !power.bytes().all(|c| c.is_ascii_digit()) {
        return Err(INVALID);
    }
    let power = power.parse::<i64>().unwrap_or(i64::MAX).min(1 << 60);
    let mut exponent = if power_is_negative { -power } else { power } - 4 * fraction.len() as i64;
    let (mut leading, mut inexact) = (0u64, false);
    for c in whole.chars().chain(fraction.chars()) {
        let digit = c.to_digit(16).ok_or(INVALID)?;
        if leading >> 60 == 0 {
            leading = leading << 4 | u64::from(digit);
        } else {
            inexact |= digit != 0;
            exponent += 4;
        }
    }
    let size = int::scaled_to_f64(&UBig::from(leading), exponent, inexact);
    if size.is_infinite() {
        return Err(Error::Overflow("hexadecimal value too large to represent as a float"));
    }
    with_sign(size)
}

/// `math.nextafter`.
pub fn next_after(from: f64, toward: f64, steps: u64) -> f64 {
    if steps == 0 || from.is_nan() {
        return from;
    }
    if toward.is_nan() {
        return toward;
    }
    // Floats in order are consecutive integers, with both zeros at 0.
    let rank = |x: f64| i128::from(x.abs().to_bits()) * if x < 0.0 { -1 } else { 1 };
    let distance = rank(toward) - rank(from);
    if distance == 0 || distance.abs() < i128::from(steps) {
        return toward;
    }
    let reached = rank(from) + distance.signum() * i128::from(steps);
    f64::from_bits(reached.unsigned_abs() as u64).copysign(if reached == 0 { from } else { reached as f64 })
}

/// `math.ulp`.
pub fn ulp(x: f64) -> f64 {
    let x = x.abs();
    if !x.is_finite() {
        x
    } else if x == f64::MAX {
        x - x.next_down()
    } else {
        x.next_up() - x
    }
}

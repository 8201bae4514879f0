//! Between integers and floats or bytes.

use super::{bit_length, charge_linear, charge_operands, div_rem_unsigned, is_negative, magnitude};
use crate::budget::DIVISION_BY_ZERO;
use crate::{Budget, Error, IBig, Result, UBig, float};
use dashu_int::ops::BitTest;
use std::cmp::Ordering;

/// The float nearest to `(n + a fraction, if inexact) * 2**exponent`; infinite on overflow.
///
/// When `inexact` is set, `n` must have more bits than a float keeps.
pub fn scaled_to_f64(n: &UBig, exponent: i64, inexact: bool) -> f64 {
    let bits = n.bit_len() as i64;
    let dropped = (bits - 53).max(-1074 - exponent).max(0);
    if dropped > bits {
        return 0.0;
    }
    let mut kept = u64::try_from(n >> dropped as usize).unwrap_or(0);
    if dropped > 0 && n.bit(dropped as usize - 1) {
        let above_half = inexact || n.trailing_zeros() != Some(dropped as usize - 1);
        kept += u64::from(above_half || kept & 1 == 1);
    }
    libm::ldexp(kept as f64, (exponent + dropped).clamp(-4096, 4096) as i32)
}

/// `float(n)`.
pub fn to_f64(n: &IBig) -> Result<f64> {
    const TOO_LARGE: Error = Error::Overflow("int too large to convert to float");
    if bit_length(n) > 1024 {
        return Err(TOO_LARGE);
    }
    let size = scaled_to_f64(&magnitude(n), 0, false);
    if size.is_finite() { Ok(size * n.sign()) } else { Err(TOO_LARGE) }
}

/// The mantissa in `[0.5, 1]` and the binary exponent of a positive number of any size.
pub fn frexp(n: &UBig) -> (f64, u64) {
    let bits = n.bit_len();
    (scaled_to_f64(n, -(bits as i64), false), bits as u64)
}

/// The approximate logarithm of a positive number.
pub fn log2(n: &UBig) -> f64 {
    let (mantissa, exponent) = frexp(n);
    mantissa.log2() + exponent as f64
}

/// `int(x)`.
pub fn from_f64(x: f64) -> Result<IBig> {
    if x.is_nan() {
        return Err(Error::Value("cannot convert float NaN to integer"));
    }
    if x.is_infinite() {
        return Err(Error::Overflow("cannot convert float infinity to integer"));
    }
    let (mantissa, exponent) = float::decompose(x.trunc());
    let size = IBig::from(mantissa) << exponent.max(0) as usize;
    Ok(if x < 0.0 { -size } else { size })
}

/// Compares exactly, where converting either side could round.
pub fn compare_with_f64(n: &IBig, x: f64) -> Option<Ordering> {
    match from_f64(x) {
        Ok(whole) => Some(n.cmp(&whole).then(0.0.partial_cmp(&x.fract())?)),
        Err(_) => 0.0.partial_cmp(&x),
    }
}

/// `a / b`, correctly rounded.
pub fn true_divide(a: &IBig, b: &IBig, budget: &mut dyn Budget) -> Result<f64> {
    if b.is_zero() {
        return Err(DIVISION_BY_ZERO);
    }
    charge_operands(a, b, budget)?;
    // Scale so that the quotient has 55 or 56 bits.
    let exponent = bit_length(a) as i64 - bit_length(b) as i64 - 55;
    let dividend = &*magnitude(a) << (-exponent).max(0) as usize;
    let divisor = &*magnitude(b) << exponent.max(0) as usize;
    let (quotient, remainder) = div_rem_unsigned(&dividend, &divisor, budget)?;
    let size = scaled_to_f64(&quotient, exponent, !remainder.is_zero());
    if size.is_infinite() {
        return Err(Error::Overflow("integer division result too large for a float"));
    }
    Ok(size * (a.sign() * b.sign()))
}

/// `int.to_bytes`, little-endian.
pub fn to_bytes(n: &IBig, length: usize, signed: bool, budget: &mut dyn Budget) -> Result<Vec<u8>> {
    let negative = is_negative(n);
    if negative && !signed {
        return Err(Error::Overflow("can't convert negative int to unsigned"));
    }
    let bits = (length as u64).saturating_mul(8);
    charge_linear(bits.max(bit_length(n)), budget)?;
    // Two's complement is the inverted bytes of `!n`.
    let pattern = if negative { !n } else { n.clone() };
    if !n.is_zero() && bit_length(&pattern) + u64::from(signed) > bits {
        return Err(Error::Overflow("int too big to convert"));
    }
    let mut bytes = magnitude(&pattern).to_le_bytes().into_vec();
    bytes.resize(length, 0);
    if negative {
        bytes.iter_mut().for_each(|byte| *byte = !*byte);
    }
    Ok(bytes)
}

/// `int.from_bytes`, little-endian.
pub fn from_bytes(bytes: &[u8], signed: bool, budget: &mut dyn Budget) -> Result<IBig> {
    charge_linear(bytes.len() as u64 * 8, budget)?;
    let n = IBig::from(UBig::from_le_bytes(bytes));
    Ok(if signed && bytes.last().is_some_and(|top| *top >= 0x80) { n - (IBig::ONE << (bytes.len() * 8)) } else { n })
}

//! Python's numeric hash: the value modulo the prime `2**61 - 1`, so that equal numbers of any type hash alike.

use crate::{IBig, UBig, float, int};

pub const MODULUS: u64 = (1 << 61) - 1;
pub const INFINITY: i64 = 314_159;
pub const IMAGINARY: i64 = 1_000_003;

/// Gives a residue its sign. No hash is -1.
#[inline]
pub fn signed(residue: u64, negative: bool) -> i64 {
    let hash = if negative { -(residue as i64) } else { residue as i64 };
    if hash == -1 { -2 } else { hash }
}

pub fn of_int(n: &IBig) -> i64 {
    signed(&*int::magnitude(n) % MODULUS, int::is_negative(n))
}

/// `None` for a NaN, which hashes by identity.
pub fn of_f64(x: f64) -> Option<i64> {
    if !x.is_finite() {
        return x.is_infinite().then_some(if x > 0.0 { INFINITY } else { -INFINITY });
    }
    let (mantissa, exponent) = float::decompose(x);
    Some(signed(multiply(mantissa, 1 << exponent.rem_euclid(61)), x < 0.0))
}

/// Combines the hashes of a complex number's parts.
pub fn of_parts(real: i64, imaginary: i64) -> i64 {
    let hash = real.wrapping_add(imaginary.wrapping_mul(IMAGINARY));
    if hash == -1 { -2 } else { hash }
}

/// The hash of `±coefficient * 10**exponent`.
pub fn of_decimal(negative: bool, coefficient: &UBig, exponent: i64) -> i64 {
    /// Ten times this is one, modulo `MODULUS`.
    const TENTH: u64 = 2_075_258_708_292_324_556;
    let mut remaining = exponent.unsigned_abs();
    let (mut residue, mut square) = (coefficient % MODULUS, if exponent < 0 { TENTH } else { 10 });
    while remaining != 0 {
        if remaining & 1 == 1 {
            residue = multiply(residue, square);
        }
        square = multiply(square, square);
        remaining >>= 1;
    }
    signed(residue, negative)
}

/// Both factors are below `2**61`.
fn multiply(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    ((product as u64 & MODULUS) + (product >> 61) as u64) % MODULUS
}

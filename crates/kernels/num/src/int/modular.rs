//! Greatest common divisors, and arithmetic modulo a number.

use super::arithmetic::{PIECE_STEPS, product_steps};
use super::{charge_operands, div_mod, div_rem_unsigned, is_negative, limbs, magnitude, mul, mul_unsigned};
use crate::{Budget, Error, IBig, Result, UBig};
use dashu_int::fast_div::ConstDivisor;
use dashu_int::monty::MontgomeryRepr;
use dashu_int::ops::{BitTest, ExtendedGcd, Gcd, UnsignedAbs};

/// The library's quadratic algorithm takes one piece's time at this many limbs.
const GCD_PIECE_LIMBS: u64 = 2048;

pub fn gcd_small(mut a: u64, mut b: u64) -> u64 {
    if a == 0 || b == 0 {
        return a | b;
    }
    let twos = (a | b).trailing_zeros();
    // One division spares the many subtractions that operands of different sizes would need.
    (a, b) = (a.min(b), a.max(b) % a.min(b));
    a >>= a.trailing_zeros();
    while b != 0 {
        b >>= b.trailing_zeros();
        (a, b) = (a.min(b), a.abs_diff(b));
    }
    a << twos
}

pub fn gcd(a: &UBig, b: &UBig, budget: &mut dyn Budget) -> Result<UBig> {
    if a.is_zero() || b.is_zero() {
        return charge_operands(a.as_ibig(), b.as_ibig(), budget).map(|()| a + b);
    }
    if limbs(a).max(limbs(b)) <= GCD_PIECE_LIMBS {
        budget.charge(limbs(a) * limbs(b))?;
        return Ok(a.gcd(b));
    }
    let (mut large, mut small) = (a.max(b).clone(), a.min(b).clone());
    while !small.is_zero() && limbs(&large) > GCD_PIECE_LIMBS {
        budget.charge(limbs(&large) * 2)?;
        (large, small) = match leading_euclid_steps(&large, &small) {
            Some([p, q, r, s]) => {
                let (x, y) = (large.as_ibig(), small.as_ibig());
                ((x * p + y * q).unsigned_abs(), (x * r + y * s).unsigned_abs())
            }
            None => {
                let remainder = div_rem_unsigned(&large, &small, budget)?.1;
                (small, remainder)
            }
        };
    }
    gcd(&large, &small, budget)
}

/// Lehmer's shortcut: the matrix of all those steps of Euclid's algorithm that the leading bits decide.
fn leading_euclid_steps(large: &UBig, small: &UBig) -> Option<[i128; 4]> {
    let dropped = large.bit_len().saturating_sub(120);
    let (mut x, mut y) = (i128::try_from(large >> dropped).ok()?, i128::try_from(small >> dropped).ok()?);
    let [mut p, mut q, mut r, mut s] = [1, 0, 0, 1];
    while y + r > 0 && y + s > 0 {
        let quotient = (x + p) / (y + r);
        if quotient != (x + q) / (y + s) {
            break;
        }
        (p, q, r, s) = (r, s, p - quotient * r, q - quotient * s);
        (x, y) = (y, x - quotient * y);
    }
    (q != 0).then_some([p, q, r, s])
}

pub fn lcm(a: &UBig, b: &UBig, budget: &mut dyn Budget) -> Result<UBig> {
    if a.is_zero() || b.is_zero() {
        return Ok(UBig::ZERO);
    }
    let (reduced, _) = div_rem_unsigned(a, &gcd(a, b, budget)?, budget)?;
    mul_unsigned(&reduced, b, budget)
}

/// `pow(base, exponent, modulus)`, for a base below the modulus.
pub fn pow_mod_small(mut base: u64, mut exponent: u64, modulus: u64) -> u64 {
    let multiply = |a: u64, b: u64| match a.checked_mul(b) {
        Some(product) => product % modulus,
        None => (u128::from(a) * u128::from(b) % u128::from(modulus)) as u64,
    };
    let mut power = u64::from(modulus > 1);
    while exponent > 0 {
        if exponent & 1 == 1 {
            power = multiply(power, base);
        }
        (base, exponent) = (multiply(base, base), exponent >> 1);
    }
    power
}

/// `pow(base, exponent, modulus)`.
pub fn pow_mod(base: &IBig, exponent: &IBig, modulus: &IBig, budget: &mut dyn Budget) -> Result<IBig> {
    if modulus.is_zero() {
        return Err(Error::Value("pow() 3rd argument cannot be 0"));
    }
    charge_operands(exponent, modulus, budget)?;
    let size = magnitude(modulus);
    if size.is_one() {
        return Ok(IBig::ZERO);
    }
    let mut base = div_mod(base, size.as_ibig(), budget)?.1;
    if is_negative(exponent) {
        base = inverse(base, size.as_ibig(), budget)?;
    }
    let power = IBig::from(pow_mod_unsigned(&base.unsigned_abs(), &magnitude(exponent), &size, budget)?);
    Ok(if is_negative(modulus) && !power.is_zero() { power + modulus } else { power })
}

/// `base` is below `modulus`, which is above one.
fn pow_mod_unsigned(base: &UBig, exponent: &UBig, modulus: &UBig, budget: &mut dyn Budget) -> Result<UBig> {
    let size = limbs(modulus);
    let steps = (exponent.bit_len() as u64).saturating_mul(3 * product_steps(size, size) + 1);
    if steps <= PIECE_STEPS && size <= GCD_PIECE_LIMBS {
        budget.charge(steps)?;
        return Ok(if modulus.bit(0) && (3..=64).contains(&size) {
            MontgomeryRepr::new(modulus.clone()).reduce(base.clone()).pow(exponent).residue()
        } else {
            ConstDivisor::new(modulus.clone()).reduce(base.clone()).pow(exponent).residue()
        });
    }
    let mut result = UBig::ONE;
    for bit in (0..exponent.bit_len()).rev() {
        budget.charge(8)?;
        result = div_rem_unsigned(&mul_unsigned(&result, &result, budget)?, modulus, budget)?.1;
        if exponent.bit(bit) {
            result = div_rem_unsigned(&mul_unsigned(&result, base, budget)?, modulus, budget)?.1;
        }
    }
    Ok(result)
}

/// `n` is in `0..modulus`, and so is the result.
fn inverse(n: IBig, modulus: &IBig, budget: &mut dyn Budget) -> Result<IBig> {
    // Each remainder is congruent to `n` times its factor.
    let (mut large, mut small) = (modulus.clone(), n);
    let (mut large_factor, mut small_factor) = (IBig::ZERO, IBig::ONE);
    while !small.is_zero() && limbs(&magnitude(&large)) > GCD_PIECE_LIMBS {
        let (quotient, remainder) = div_mod(&large, &small, budget)?;
        let factor = large_factor - mul(&quotient, &small_factor, budget)?;
        (large, small, large_factor, small_factor) = (small, remainder, small_factor, factor);
    }
    let (divisor, x, y) = if small.is_zero() {
        (large.unsigned_abs(), IBig::ONE, IBig::ZERO)
    } else {
        budget.charge(2 * limbs(&magnitude(&large)).pow(2))?;
        large.gcd_ext(small)
    };
    if !divisor.is_one() {
        return Err(Error::Value("base is not invertible for the given modulus"));
    }
    let factor = mul(&x, &large_factor, budget)? + mul(&y, &small_factor, budget)?;
    Ok(div_mod(&factor, modulus, budget)?.1)
}

//! Products, quotients, powers, shifts and roots.

use super::{
    TOO_MANY_DIGITS, bit_length, charge_linear, charge_operands, is_negative, limbs, log2, magnitude, reserve_bits,
};
use crate::budget::DIVISION_BY_ZERO;
use crate::{Budget, Error, IBig, Result, UBig};
use dashu_int::ops::{BitTest, DivRem, SquareRoot};

/// The most steps that one uninterruptible call into the library may cost.
pub(super) const PIECE_STEPS: u64 = 1 << 23;

/// The steps for a product of numbers with this many limbs: schoolbook, then flattening as faster methods apply.
pub(super) fn product_steps(a: u64, b: u64) -> u64 {
    let (short, long) = (a.min(b), a.max(b));
    let per_limb = if short <= 32 { short } else { (short * 32).isqrt().min(512) };
    long.saturating_mul(per_limb) / 4
}

pub fn mul_unsigned(a: &UBig, b: &UBig, budget: &mut dyn Budget) -> Result<UBig> {
    let (long, short) = if limbs(a) >= limbs(b) { (a, b) } else { (b, a) };
    let (long_limbs, short_limbs) = (limbs(long), limbs(short));
    if long_limbs <= 4 {
        return Ok(a * b);
    }
    budget.reserve((long_limbs + short_limbs) * 8)?;
    let steps = product_steps(long_limbs, short_limbs);
    if steps <= PIECE_STEPS || short_limbs <= 2 {
        budget.charge(steps)?;
        return Ok(if std::ptr::eq(a, b) { a.sqr() } else { a * b });
    }
    budget.charge(long_limbs)?;
    let half = long.bit_len() / 2;
    let (long_low, long_high) = long.clone().split_bits(half);
    if short.bit_len() <= half {
        let high = mul_unsigned(&long_high, short, budget)? << half;
        return Ok(high + mul_unsigned(&long_low, short, budget)?);
    }
    // Karatsuba: three half-size products.
    let (short_low, short_high) = short.clone().split_bits(half);
    let low = mul_unsigned(&long_low, &short_low, budget)?;
    let high = mul_unsigned(&long_high, &short_high, budget)?;
    let middle = mul_unsigned(&(long_low + long_high), &(short_low + short_high), budget)? - &low - &high;
    Ok((((high << half) + middle) << half) + low)
}

pub fn mul(a: &IBig, b: &IBig, budget: &mut dyn Budget) -> Result<IBig> {
    charge_operands(a, b, budget)?;
    Ok(IBig::from_parts(a.sign() * b.sign(), mul_unsigned(&magnitude(a), &magnitude(b), budget)?))
}

pub fn div_rem_unsigned(a: &UBig, b: &UBig, budget: &mut dyn Budget) -> Result<(UBig, UBig)> {
    if b.is_zero() {
        return Err(DIVISION_BY_ZERO);
    }
    if limbs(a) <= 4 {
        return Ok(a.div_rem(b));
    }
    charge_linear(a.bit_len() as u64, budget)?;
    let quotient_bits = a.bit_len().saturating_sub(b.bit_len());
    let steps = 4 * product_steps(quotient_bits as u64 / 64 + 1, limbs(b));
    if steps <= PIECE_STEPS || limbs(b) <= 2 || quotient_bits <= 256 {
        budget.charge(steps)?;
        return Ok(a.div_rem(b));
    }
    if b.bit_len() > quotient_bits + 128 {
        // The divisor's low bits move the quotient by at most one, and only downwards.
        let dropped = b.bit_len() - quotient_bits - 64;
        let (quotient, _) = div_rem_unsigned(&(a >> dropped), &(b >> dropped), budget)?;
        let product = mul_unsigned(&quotient, b, budget)?;
        return Ok(if product > *a { (quotient - 1u8, a + b - product) } else { (quotient, a - product) });
    }
    let half = quotient_bits / 2;
    let (low, high) = a.clone().split_bits(half);
    let (upper, carried) = div_rem_unsigned(&high, b, budget)?;
    let (lower, remainder) = div_rem_unsigned(&((carried << half) + low), b, budget)?;
    Ok(((upper << half) + lower, remainder))
}

/// `divmod(a, b)`: the quotient rounds down, and the remainder has the divisor's sign.
pub fn div_mod(a: &IBig, b: &IBig, budget: &mut dyn Budget) -> Result<(IBig, IBig)> {
    charge_operands(a, b, budget)?;
    let (quotient, remainder) = div_rem_unsigned(&magnitude(a), &magnitude(b), budget)?;
    let quotient = IBig::from_parts(a.sign() * b.sign(), quotient);
    let remainder = IBig::from_parts(a.sign(), remainder);
    if a.sign() != b.sign() && !remainder.is_zero() {
        return Ok((quotient - 1u8, remainder + b));
    }
    Ok((quotient, remainder))
}

/// `a % b`, which needs no room for a quotient when the divisor is small.
pub fn modulo(a: &IBig, b: &IBig, budget: &mut dyn Budget) -> Result<IBig> {
    match (a.as_ubig(), u64::try_from(b)) {
        (Some(a), Ok(b @ 1..)) => charge_linear(a.bit_len() as u64, budget).map(|()| (a % b).into()),
        _ => div_mod(a, b, budget).map(|(_, remainder)| remainder),
    }
}

/// `a / b` rounded to the nearest integer, with ties to even.
pub fn div_nearest(a: &IBig, b: &IBig, budget: &mut dyn Budget) -> Result<IBig> {
    charge_operands(a, b, budget)?;
    let divisor = magnitude(b);
    let (quotient, remainder) = div_rem_unsigned(&magnitude(a), &divisor, budget)?;
    let twice = remainder << 1;
    let up = twice > *divisor || (twice == *divisor && quotient.bit(0));
    Ok(IBig::from_parts(a.sign() * b.sign(), quotient + u8::from(up)))
}

/// `round(n, -places)`.
pub fn round_to_tens(n: &IBig, places: u64, budget: &mut dyn Budget) -> Result<IBig> {
    if places > bit_length(n) {
        return Ok(IBig::ZERO);
    }
    let unit = IBig::from(pow10(places, budget)?);
    mul(&div_nearest(n, &unit, budget)?, &unit, budget)
}

pub fn pow_unsigned(base: &UBig, exponent: u64, budget: &mut dyn Budget) -> Result<UBig> {
    let Some(twos) = base.trailing_zeros().filter(|_| exponent != 0 && !base.is_one()) else {
        return Ok(if exponent == 0 { UBig::ONE } else { base.clone() });
    };
    if (base.bit_len() as u64).saturating_mul(exponent) <= 4096 {
        return Ok(base.pow(exponent as usize));
    }
    let bits = log2(base) * exponent as f64;
    reserve_bits(bits, budget)?;
    let odd = base >> twos;
    let mut result = odd.clone();
    for bit in (0..exponent.ilog2()).rev() {
        result = mul_unsigned(&result, &result, budget)?;
        if exponent >> bit & 1 == 1 {
            result = mul_unsigned(&result, &odd, budget)?;
        }
    }
    charge_linear(bits as u64, budget)?;
    Ok(result << (twos as u64 * exponent) as usize)
}

/// `10 ** exponent`.
#[inline]
pub fn pow10(exponent: u64, budget: &mut dyn Budget) -> Result<UBig> {
    match POWERS_OF_TEN.get(usize::try_from(exponent).unwrap_or(usize::MAX)) {
        Some(&power) => Ok(UBig::from(power)),
        None => pow_unsigned(&UBig::from(10u8), exponent, budget),
    }
}

/// Every power of ten that fits 128 bits.
pub static POWERS_OF_TEN: [u128; 39] = {
    let mut powers = [1; 39];
    let mut i = 1;
    while i < powers.len() {
        powers[i] = powers[i - 1] * 10;
        i += 1;
    }
    powers
};

pub fn pow(base: &IBig, exponent: &UBig, budget: &mut dyn Budget) -> Result<IBig> {
    charge_operands(base, exponent.as_ibig(), budget)?;
    // An exponent beyond 64 bits fits no memory unless the base is 0 or ±1, and then its size does not matter.
    let power = pow_unsigned(&magnitude(base), u64::try_from(exponent).unwrap_or(u64::MAX), budget)?;
    Ok(if exponent.bit(0) { IBig::from_parts(base.sign(), power) } else { power.into() })
}

const NEGATIVE_SHIFT: Error = Error::Value("negative shift count");

pub fn shift_left(n: &IBig, count: &IBig, budget: &mut dyn Budget) -> Result<IBig> {
    if is_negative(count) {
        return Err(NEGATIVE_SHIFT);
    }
    if n.is_zero() {
        return Ok(IBig::ZERO);
    }
    let count = i64::try_from(count).map_err(|_| TOO_MANY_DIGITS)? as u64;
    let bits = bit_length(n) + count;
    reserve_bits(bits as f64, budget)?;
    charge_linear(bits, budget)?;
    Ok(n << count as usize)
}

pub fn shift_right(n: &IBig, count: &IBig, budget: &mut dyn Budget) -> Result<IBig> {
    if is_negative(count) {
        return Err(NEGATIVE_SHIFT);
    }
    let bits = bit_length(n);
    match u64::try_from(count) {
        Ok(count) if count < bits => {
            charge_linear(bits - count, budget)?;
            Ok(n >> count as usize)
        }
        _ => Ok(if is_negative(n) { IBig::NEG_ONE } else { IBig::ZERO }),
    }
}

/// The square root, rounded down.
pub fn isqrt(n: &UBig, budget: &mut dyn Budget) -> Result<UBig> {
    let steps = product_steps(limbs(n), limbs(n));
    if steps <= PIECE_STEPS {
        budget.charge(steps)?;
        return Ok(n.sqrt());
    }
    charge_linear(n.bit_len() as u64, budget)?;
    // The root of the top half is right to half the length, so one Newton step overshoots by at most one.
    let shift = n.bit_len() / 4 - 2;
    let estimate = isqrt(&(n >> (2 * shift)), budget)? << shift;
    let root = (div_rem_unsigned(n, &estimate, budget)?.0 + estimate) >> 1;
    Ok(if mul_unsigned(&root, &root, budget)? > *n { root - 1u8 } else { root })
}

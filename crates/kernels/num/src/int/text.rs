//! Between integers and their digits.

use super::arithmetic::product_steps;
use super::{bit_length, charge_linear, div_rem_unsigned, is_negative, limbs, magnitude, mul_unsigned, pow_unsigned};
use crate::{Budget, Error, IBig, Result, UBig};
use dashu_int::ops::BitTest;

/// Conversions of up to this many digits go to the library whole.
const PIECE_DIGITS: usize = 50_000;

/// The digits of `n` in a radix from 2 to 36, in lower case.
pub fn digits(n: &UBig, radix: u32, budget: &mut dyn Budget) -> Result<String> {
    let count = (n.bit_len() as f64 / f64::from(radix).log2()) as usize;
    charge_linear(count as u64 * 8, budget)?;
    if count <= PIECE_DIGITS {
        budget.charge(count as u64 + product_steps(limbs(n), limbs(n)))?;
        return Ok(n.in_radix(radix as u8).to_string());
    }
    let low_count = count / 2;
    let (high, low) = if radix.is_power_of_two() {
        let (low, high) = n.clone().split_bits(low_count * radix.ilog2() as usize);
        (high, low)
    } else {
        div_rem_unsigned(n, &pow_unsigned(&UBig::from(radix), low_count as u64, budget)?, budget)?
    };
    let (mut text, low) = (digits(&high, radix, budget)?, digits(&low, radix, budget)?);
    text.extend(std::iter::repeat_n('0', low_count - low.len()));
    Ok(text + &low)
}

/// `str(n)`, or `None` if that has more than `max_digits` digits. A limit of zero is no limit.
pub fn to_decimal(n: &IBig, max_digits: usize, budget: &mut dyn Budget) -> Result<Option<String>> {
    let exceeds = |count: usize| max_digits != 0 && count > max_digits;
    if exceeds((bit_length(n).saturating_sub(1) as f64 * std::f64::consts::LOG10_2) as usize) {
        return Ok(None);
    }
    let text = digits(&magnitude(n), 10, budget)?;
    Ok((!exceeds(text.len())).then(|| if is_negative(n) { format!("-{text}") } else { text }))
}

/// The number that these ASCII digits spell in a radix from 2 to 36.
pub fn from_digits(text: &[u8], radix: u32, budget: &mut dyn Budget) -> Result<UBig> {
    if text.len() <= PIECE_DIGITS {
        let size = text.len() as u64 / 19;
        budget.charge(text.len() as u64 + product_steps(size, size))?;
        let parsed = str::from_utf8(text).ok().and_then(|text| UBig::from_str_radix(text, radix).ok());
        return parsed.ok_or(Error::Value("invalid digits"));
    }
    let (high, low) = text.split_at(text.len() / 2);
    let high = from_digits(high, radix, budget)?;
    let high = if radix.is_power_of_two() {
        charge_linear(text.len() as u64 * u64::from(radix.ilog2()), budget)?;
        high << (low.len() * radix.ilog2() as usize)
    } else {
        mul_unsigned(&high, &pow_unsigned(&UBig::from(radix), low.len() as u64, budget)?, budget)?
    };
    Ok(high + from_digits(low, radix, budget)?)
}

/// What `int(text, base)` finds.
#[derive(Debug, PartialEq)]
pub enum Parsed {
    Int(IBig),
    Invalid,
    /// This many digits, which is over the limit.
    TooLong(usize),
}

/// Reads ASCII text without surrounding space. `base` is 0 or from 2 to 36; a limit of zero is no limit.
pub fn parse(text: &[u8], base: u32, max_digits: usize, budget: &mut dyn Budget) -> Result<Parsed> {
    let (negative, mut body) = match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    };
    let prefixed = match body {
        [b'0', b'x' | b'X', ..] => Some(16),
        [b'0', b'o' | b'O', ..] => Some(8),
        [b'0', b'b' | b'B', ..] => Some(2),
        _ => None,
    };
    let radix = if base == 0 { prefixed.unwrap_or(10) } else { base };
    if prefixed == Some(radix) {
        body = body[2..].strip_prefix(b"_").unwrap_or(&body[2..]);
    }
    // An underscore must stand between two digits.
    let (mut count, mut after_digit) = (0, false);
    for &c in body {
        let is_digit = char::from(c).is_digit(radix);
        if !(is_digit || (after_digit && c == b'_')) {
            return Ok(Parsed::Invalid);
        }
        (count, after_digit) = (count + usize::from(is_digit), is_digit);
    }
    if !after_digit {
        return Ok(Parsed::Invalid);
    }
    if max_digits != 0 && count > max_digits && !radix.is_power_of_two() {
        return Ok(Parsed::TooLong(count));
    }
    charge_linear(body.len() as u64 * 8, budget)?;
    let plain: Vec<u8> = body.iter().copied().filter(|&c| c != b'_').collect();
    let n = IBig::from(from_digits(&plain, radix, budget)?);
    if base == 0 && prefixed.is_none() && body.starts_with(b"0") && !n.is_zero() {
        return Ok(Parsed::Invalid);
    }
    Ok(Parsed::Int(if negative { -n } else { n }))
}

//! Numbers from JSON.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Signed(i64),
    Unsigned(u64),
    Float(f64),
}

const TENTHS: [f64; 16] =
    [1e0, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15];

/// The digits at the start, and what follows them.
#[inline]
fn digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

fn as_float(digits: &[u8]) -> f64 {
    digits.iter().fold(0.0, |total, digit| total * 10.0 + f64::from(digit - b'0'))
}

/// The number at the start of `text` and its length, or the message for an integer out of range.
///
/// Unless `precise`, a float is put together as pandas does it, from 15 decimals and with several roundings.
#[inline]
pub fn number(text: &[u8], precise: bool) -> Result<(Number, usize), &'static str> {
    let is_negative = text.first() == Some(&b'-');
    let (whole, after_whole) = digits(&text[usize::from(is_negative)..]);
    let (fraction, rest) = after_whole.strip_prefix(b".").map_or((&[][..], after_whole), digits);
    let (exponent_sign, (exponent, rest)) = match rest {
        [b'e' | b'E', b'-', rest @ ..] => (-1.0, digits(rest)),
        [b'e' | b'E', b'+', rest @ ..] | [b'e' | b'E', rest @ ..] => (1.0, digits(rest)),
        _ => (0.0, (&[][..], rest)),
    };
    let (length, is_float) = (text.len() - rest.len(), rest.len() != after_whole.len());
    if is_float
        && precise
        && let Ok((number, _)) = fast_float2::parse_partial(&text[..length])
    {
        return Ok((Number::Float(number), length));
    }
    let out_of_range = if is_negative { "Value is too small" } else { "Value is too big!" };
    let size = whole.iter().try_fold(0u64, |size, digit| size.checked_mul(10)?.checked_add((digit - b'0').into()));
    let size = size.ok_or(out_of_range)?;
    let number = if is_float {
        let fraction = &fraction[..fraction.len().min(15)];
        let mantissa =
            (size as f64 + as_float(fraction) * TENTHS[fraction.len()]) * if is_negative { -1.0 } else { 1.0 };
        Number::Float(if exponent.is_empty() {
            mantissa
        } else {
            mantissa * 10f64.powf(exponent_sign * as_float(exponent))
        })
    } else if is_negative {
        Number::Signed(0i64.checked_sub_unsigned(size).ok_or(out_of_range)?)
    } else {
        i64::try_from(size).map_or(Number::Unsigned(size), Number::Signed)
    };
    Ok((number, length))
}

//! `_fractions`: what CPython's `fractions` does with terms that fit a machine word.
//!
//! Each function takes the class `Fraction` first, and gives `None` for whatever it leaves to the Python code.

use montane_num::int::gcd_small;
use montane_vm::prelude::*;

module!(FRACTIONS = ModuleDef::new("_fractions"));

/// `__slots__` are kept in alphabetical order.
const DENOMINATOR: usize = 0;
const NUMERATOR: usize = 1;

/// The numerator and the denominator of an int, or of a `Fraction` that is of no subclass.
#[inline]
fn terms(class: &Ref<Type>, number: &Value) -> Option<(i128, i128)> {
    let term = |index| number.member(index)?.as_small_int().map(i128::from);
    match number.as_small_int() {
        Some(int) => Some((int.into(), 1)),
        None if number.has_class(class) => Some((term(NUMERATOR)?, term(DENOMINATOR)?)),
        None => None,
    }
}

/// The fraction in its lowest terms.
fn reduced(class: &Ref<Type>, (numerator, denominator): (i128, i128)) -> Option<Value> {
    let (top, bottom) = (u64::try_from(numerator.abs()).ok()?, u64::try_from(denominator.abs()).ok()?);
    let common = (bottom != 0).then(|| gcd_small(top, bottom))?;
    let (top, fraction) = (i128::from(top / common), Value::from(Ref::with_class(class, Object).ok()?));
    fraction.set_member(NUMERATOR, Some((if (numerator < 0) == (denominator < 0) { top } else { -top }).into()));
    fraction.set_member(DENOMINATOR, Some((bottom / common).into()));
    Some(fraction)
}

/// The terms of `12`, `-12.50` or `3/4`.
fn parse(text: &[u8]) -> Option<(i128, i128)> {
    /// So many digits fit a machine word.
    const MAX_LEN: usize = 18;
    let number = |digits: &[u8]| {
        let is_plain = !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
        is_plain.then(|| digits.iter().fold(0, |number, digit| number * 10 + i128::from(digit - b'0')))
    };
    let unsigned = Some(text.strip_prefix(b"-").unwrap_or(text)).filter(|text| text.len() <= MAX_LEN)?;
    let sign = if unsigned.len() < text.len() { -1 } else { 1 };
    let (whole, rest) = unsigned.split_at(unsigned.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let (top, bottom) = match rest {
        [] => (number(whole)?, 1),
        [b'/', digits @ ..] => (number(whole)?, number(digits)?),
        [b'.', digits @ ..] => {
            let scale = 10i128.pow(digits.len() as u32);
            (number(whole)? * scale + number(digits)?, scale)
        }
        _ => return None,
    };
    Some((sign * top, bottom))
}

#[members(FRACTIONS)]
impl Functions {
    /// `Fraction(numerator, denominator)`
    fn construct(class: &Ref<Type>, numerator: &Value, denominator: Option<&Value>) -> Option<Value> {
        let terms = match (numerator.exact::<Str>(), denominator) {
            (Some(text), None) => parse(text.as_bytes())?,
            (_, None) => terms(class, numerator)?,
            (_, Some(denominator)) => (numerator.as_small_int()?.into(), denominator.as_small_int()?.into()),
        };
        reduced(class, terms)
    }

    /// `left` and `right` under the operator with this name in the module `operator`.
    fn operate(class: &Ref<Type>, name: &Ref<Str>, left: &Value, right: &Value) -> Option<Value> {
        let ((a, b), (c, d)) = (terms(class, left)?, terms(class, right)?);
        let result = match name.as_bytes() {
            b"add" => (a * d + c * b, b * d),
            b"sub" => (a * d - c * b, b * d),
            b"mul" => (a * c, b * d),
            b"truediv" => (a * d, b * c),
            _ => return None,
        };
        reduced(class, result)
    }

    /// A number with the sign of `left - right`.
    fn compare(class: &Ref<Type>, left: &Value, right: &Value) -> Option<i8> {
        let ((a, b), (c, d)) = (terms(class, left)?, terms(class, right)?);
        Some((a * d).cmp(&(c * b)) as i8)
    }
}

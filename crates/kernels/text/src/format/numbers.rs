//! Format specs applied to `int`, `float` and `complex`.

use super::{Align, Sign, Spec};
use crate::float::{self, Notation, Style};
use crate::number;

impl Spec {
    /// Whether an `int` is converted to `float` for this spec.
    #[inline]
    pub fn is_for_float(&self) -> bool {
        matches!(self.letter(), b'e' | b'E' | b'f' | b'F' | b'g' | b'G' | b'%')
    }

    /// Whether the spec suits an `int` that stays one.
    #[inline]
    pub fn check_for_int(&self, type_name: &str) -> Result<(), String> {
        Err(match self.letter() {
            letter if self.kind.is_some() && !b"dxXobnc".contains(&letter) => return Err(self.unknown_kind(type_name)),
            _ if self.precision.is_some() => "Precision not allowed in integer format specifier",
            _ if self.no_negative_zero => "Negative zero coercion (z) not allowed in integer format specifier",
            b'c' if self.sign.is_some() => "Sign not allowed with integer format specifier 'c'",
            b'c' if self.alternate => "Alternate form (#) not allowed with integer format specifier 'c'",
            _ => return Ok(()),
        }
        .into())
    }

    #[inline]
    pub fn radix(&self) -> u32 {
        match self.letter() {
            b'x' | b'X' => 16,
            b'o' => 8,
            b'b' => 2,
            _ => 10,
        }
    }

    #[inline]
    pub fn write_i64(&self, out: &mut Vec<u8>, value: i64) {
        let start = out.len();
        number::write_radix(out, value.unsigned_abs(), self.radix());
        self.finish_int(out, start, value < 0);
    }

    /// Lays out the integer whose lowercase digits in [`Self::radix`] are `out[start..]`. The precision, which only
    /// `%` allows, is the least number of digits.
    #[inline]
    pub fn finish_int(&self, out: &mut Vec<u8>, start: usize, negative: bool) {
        if self.letter() == b'X' {
            out[start..].make_ascii_uppercase();
        }
        if let Some(zeros) = self.precision.and_then(|least| least.checked_sub(out.len() - start)) {
            out.splice(start..start, std::iter::repeat_n(b'0', zeros));
        }
        let prefix = [b'0', self.letter()];
        let prefix = if self.alternate && self.radix() != 10 { &prefix[..] } else { &[] };
        self.finish_number(out, start, negative, prefix, out.len() - start);
    }

    /// Whether the spec suits a `float`.
    #[inline]
    pub fn check_for_float(&self, type_name: &str) -> Result<(), String> {
        if !self.is_for_float() && !matches!(self.letter(), 0 | b'n') {
            return Err(self.unknown_kind(type_name));
        }
        if self.precision.is_some_and(|precision| precision > i32::MAX as usize) {
            return Err("precision too big".into());
        }
        Ok(())
    }

    /// A bound on the bytes that the width and precision add to a number.
    #[inline]
    pub fn number_bound(&self) -> usize {
        let drops_zeros = !self.alternate && matches!(self.letter(), 0 | b'g' | b'G' | b'n');
        let digits = if drops_zeros { 0 } else { self.precision.unwrap_or(0) };
        self.padding_bound().saturating_add(digits.saturating_add(digits / 3))
    }

    pub fn write_float(&self, out: &mut Vec<u8>, value: f64) {
        self.write_real(out, value, self.letter() == 0);
    }

    fn write_real(&self, out: &mut Vec<u8>, value: f64, point_zero: bool) {
        let letter = self.letter();
        let precision = self.precision.unwrap_or(6);
        let notation = match letter {
            b'f' | b'F' | b'%' => Notation::Fixed(precision),
            b'e' | b'E' => Notation::Exponent(precision),
            0 if self.precision.is_none() => Notation::Shortest,
            _ => Notation::General(precision),
        };
        let start = out.len();
        let scaled = if letter == b'%' { value * 100.0 } else { value };
        float::write_magnitude(out, scaled, Style { notation, alternate: self.alternate, point_zero });
        let body = &mut out[start..];
        let is_zero = || body.iter().take_while(|&&byte| byte != b'e').all(|byte| matches!(byte, b'0' | b'.'));
        let negative = value.is_sign_negative() && !value.is_nan() && !(self.no_negative_zero && is_zero());
        if letter.is_ascii_uppercase() {
            body.make_ascii_uppercase();
        }
        let whole = body.iter().take_while(|byte| byte.is_ascii_digit()).count();
        if letter == b'%' {
            out.push(b'%');
        }
        self.finish_number(out, start, negative, b"", whole);
    }

    /// Whether the spec suits a `complex`.
    pub fn check_for_complex(&self, type_name: &str) -> Result<(), String> {
        if self.letter() == b'%' {
            return Err(self.unknown_kind(type_name));
        }
        self.check_for_float(type_name)?;
        if self.zero || self.fill == Some(b'0'.into()) {
            return Err("Zero padding is not allowed in complex format specifier".into());
        }
        if self.align == Some(Align::AfterSign) {
            return Err("'=' alignment flag is not allowed in complex format specifier".into());
        }
        Ok(())
    }

    pub fn write_complex(&self, out: &mut Vec<u8>, real: f64, imag: f64) {
        let mut body = Vec::new();
        Spec { width: 0, ..*self }.write_complex_parts(&mut body, real, imag);
        self.write_padded(out, body.len(), Align::Right, |out| out.extend_from_slice(&body));
    }

    pub(crate) fn write_complex_parts(&self, out: &mut Vec<u8>, real: f64, imag: f64) {
        let like_repr = self.letter() == 0;
        if like_repr && real == 0.0 && real.is_sign_positive() {
            self.write_real(out, imag, false);
            return out.push(b'j');
        }
        out.extend(like_repr.then_some(b'('));
        self.write_real(out, real, false);
        Spec { sign: Some(Sign::Plus), ..*self }.write_real(out, imag, false);
        out.push(b'j');
        out.extend(like_repr.then_some(b')'));
    }
}

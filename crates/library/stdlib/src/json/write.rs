//! Writing JSON's strings, numbers and constants.

use montane_formats::json::{ESCAPE_GROWTH, quote};
use montane_text::{float, number};
use montane_vm::prelude::*;

use super::{ACCELERATOR, first_argument};

/// Room for any small int, float or constant.
const SCALAR_BYTES: usize = 40;
/// Longer text is measured, rather than assumed to be all escapes.
const MEASURED_FROM: usize = 1024;

#[inline]
pub fn write_string(vm: &mut Vm, out: &mut Vec<u8>, text: &[u8], ensure_ascii: bool) -> PyResult<()> {
    let mut escapes = text.len();
    if escapes >= MEASURED_FROM {
        vm.charge_items(text.len())?;
        escapes = text.iter().filter(|&&byte| matches!(byte, ..0x20 | b'"' | b'\\' | 0x7f | 0xc0..)).count();
    }
    // The first byte of a character outside the basic plane stands for two escapes.
    out.grow(text.len().saturating_add(escapes.saturating_mul(ESCAPE_GROWTH + 2)).saturating_add(2))?;
    quote(text, ensure_ascii, out);
    Ok(())
}

/// Writes `None`, a bool, an int or a float, and tells whether `value` is one.
#[inline]
pub fn write_scalar(vm: &mut Vm, out: &mut Vec<u8>, value: &Value, allow_nan: bool) -> PyResult<bool> {
    out.grow(SCALAR_BYTES)?;
    if let Some(int) = value.as_small_int() {
        number::write_i64(out, int);
    } else if value.is_none() {
        out.extend_from_slice(b"null");
    } else if let Some(truth) = value.as_bool() {
        out.extend_from_slice(if truth { b"true" } else { b"false" });
    } else if let Some(float) = value.as_float().or_else(|| value.downcast::<Float>().map(|float| float.0)) {
        match float {
            _ if float.is_finite() => float::write_repr(out, float),
            _ if !allow_nan => {
                return Err(value_error!("Out of range float values are not JSON compliant: {}", vm.repr(value)?));
            }
            f64::INFINITY => out.extend_from_slice(b"Infinity"),
            f64::NEG_INFINITY => out.extend_from_slice(b"-Infinity"),
            _ => out.extend_from_slice(b"NaN"),
        }
    } else if let Some(int) = value.downcast::<Int>() {
        out.add_all(vm.int_to_decimal(int.big())?.as_bytes())?;
    } else {
        return Ok(false);
    }
    Ok(true)
}

fn quoted(vm: &mut Vm, string: &Value, ensure_ascii: bool) -> PyResult<Ref<Str>> {
    let mut out = Vec::new();
    write_string(vm, &mut out, first_argument(string)?.as_bytes(), ensure_ascii)?;
    new_str(&out)
}

#[members(ACCELERATOR)]
impl Quoting {
    /// Return a string as JSON text.
    fn encode_basestring(vm: &mut Vm, string: &Value) -> PyResult<Ref<Str>> {
        quoted(vm, string, false)
    }

    /// Return a string as JSON text that is all ASCII.
    fn encode_basestring_ascii(vm: &mut Vm, string: &Value) -> PyResult<Ref<Str>> {
        quoted(vm, string, true)
    }
}

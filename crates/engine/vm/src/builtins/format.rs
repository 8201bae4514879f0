//! `format`, `ascii`, and the `__format__` of the builtin types that take a format spec.

use dashu_int::IBig;
use dashu_int::ops::UnsignedAbs;
use montane_text::format::{Align, Spec};
use montane_text::{escape, float, number, utf8};

use super::BUILTINS;
use super::complex::{COMPLEX, Complex};
use super::float::FLOAT;
use super::int::INT;
use super::str::STR;
use crate::object::Kind;
use crate::prelude::*;
use crate::text::{invalid, new_str};

/// Wider fields and longer text take the path that charges for them.
const SMALL: usize = 4096;

/// Appends `format(value, spec)` if that is small and needs no Python code, and returns whether it did.
#[inline]
pub fn format_into(out: &mut Vec<u8>, value: &Value, spec: &Str) -> bool {
    if !spec.is_empty() {
        return spec.byte_len() < SMALL
            && Spec::parse(spec.as_bytes(), "").is_ok_and(|spec| write_small(out, value, &spec));
    }
    if let Some(text) = value.exact::<Str>().filter(|text| text.byte_len() < SMALL) {
        out.extend_from_slice(text.as_bytes());
    } else if let Some(int) = value.as_small_int() {
        number::write_i64(out, int);
    } else if let Some(real) = exact_float(value) {
        float::write_repr(out, real);
    } else {
        return false;
    }
    true
}

#[inline]
fn exact_float(value: &Value) -> Option<f64> {
    value.as_inline_float().or_else(|| value.exact::<Float>().map(|float| float.0))
}

/// As [`format_into`], for a parsed spec that is not empty. Errors are left to the general path.
pub fn write_small(out: &mut Vec<u8>, value: &Value, spec: &Spec) -> bool {
    if spec.number_bound() >= SMALL {
        return false;
    }
    if let Some(text) = value.exact::<Str>().filter(|text| text.byte_len() < SMALL) {
        return spec.check_for_str("").map(|()| spec.write_text(out, text.as_bytes(), text.alphabet())).is_ok();
    }
    let real = match value.as_small_int() {
        Some(int) if spec.is_for_float() => Some(int as f64),
        Some(int) => return spec.letter() != b'c' && spec.check_for_int("").map(|()| spec.write_i64(out, int)).is_ok(),
        None => exact_float(value),
    };
    real.is_some_and(|real| spec.check_for_float("").map(|()| spec.write_float(out, real)).is_ok())
}

/// Makes room for what the width and precision of `spec` add to a number.
#[inline]
pub(crate) fn make_room(vm: &mut Vm, out: &mut Vec<u8>, spec: &Spec) -> PyResult<()> {
    out.grow(spec.number_bound())?;
    vm.charge(spec.number_bound() / 8)
}

/// Appends any `int` under a spec that suits one.
pub(crate) fn write_int(vm: &mut Vm, out: &mut Vec<u8>, value: &Value, spec: &Spec) -> PyResult<()> {
    make_room(vm, out, spec)?;
    if let Some(int) = value.as_i64() {
        spec.write_i64(out, int);
        return Ok(());
    }
    let int = value.to_big_int().unwrap_or_default();
    let (negative, magnitude, start) = (int < IBig::ZERO, int.unsigned_abs(), out.len());
    if spec.radix() == 10 {
        out.add_all(vm.repr(&IBig::from(magnitude).into())?.as_bytes())?;
    } else {
        let digits = size_of_val(magnitude.as_words()).saturating_mul(8) / spec.radix().ilog2() as usize;
        reserve(digits.saturating_mul(3))?;
        vm.charge(digits / 4)?;
        out.add_all(magnitude.in_radix(spec.radix() as _).to_string().as_bytes())?;
    }
    spec.finish_int(out, start, negative);
    Ok(())
}

/// The `__format__` of a builtin type: `write` gets the parsed spec, and the name of the type for messages.
fn apply(
    vm: &mut Vm,
    value: &Value,
    spec: &Str,
    write: impl FnOnce(&mut Vm, &mut Vec<u8>, Spec, &str) -> PyResult<()>,
) -> Step {
    if spec.is_empty() {
        return vm.start_str(value);
    }
    vm.charge(spec.byte_len() / 4)?;
    let (name, mut out) = (value.type_name(), Vec::new());
    write(vm, &mut out, Spec::parse(spec.as_bytes(), &name).map_err(invalid)?, &name)?;
    new_str(&out).map(Flow::ready)
}

fn write_float(vm: &mut Vm, out: &mut Vec<u8>, value: &Value, spec: &Spec, name: &str) -> PyResult<()> {
    spec.check_for_float(name).map_err(invalid)?;
    let real = vm.to_f64(value)?;
    make_room(vm, out, spec).map(|()| spec.write_float(out, real))
}

#[members(STR)]
impl StrFormat {
    /// Return a formatted version of the string as described by format_spec.
    fn __format__(vm: &mut Vm, this: &Ref<Str>, format_spec: &Ref<Str>) -> Step {
        apply(vm, this.as_value(), format_spec, |vm, out, spec, name| {
            spec.check_for_str(name).map_err(invalid)?;
            let size = spec.padding_bound().saturating_add(this.byte_len());
            out.grow(size)?;
            vm.charge(size / 8).map(|()| spec.write_text(out, this.as_bytes(), this.alphabet()))
        })
    }
}

#[members(INT)]
impl IntFormat {
    /// Convert to a string according to format_spec.
    fn __format__(vm: &mut Vm, this: &Value, format_spec: &Ref<Str>) -> Step {
        apply(vm, this, format_spec, |vm, out, spec, name| {
            if spec.is_for_float() {
                return write_float(vm, out, this, &spec, name);
            }
            spec.check_for_int(name).map_err(invalid)?;
            if spec.letter() != b'c' {
                return write_int(vm, out, this, &spec);
            }
            let int = this.as_i64().ok_or_else(|| overflow_error!("Python int too large to convert to C long"))?;
            let point = code_point(int).ok_or_else(|| overflow_error!("%c arg not in range(0x110000)"))?;
            make_room(vm, out, &spec).map(|()| spec.write_padded(out, 1, Align::Right, |out| utf8::push(out, point)))
        })
    }
}

#[members(FLOAT)]
impl FloatFormat {
    /// Formats the float according to format_spec.
    fn __format__(vm: &mut Vm, this: &Value, format_spec: &Ref<Str>) -> Step {
        apply(vm, this, format_spec, |vm, out, spec, name| write_float(vm, out, this, &spec, name))
    }
}

#[members(COMPLEX)]
impl ComplexFormat {
    /// Convert to a string according to format_spec.
    fn __format__(vm: &mut Vm, this: &Ref<Complex>, format_spec: &Ref<Str>) -> Step {
        apply(vm, this.as_value(), format_spec, |vm, out, spec, name| {
            spec.check_for_complex(name).map_err(invalid)?;
            // Both parts are written out before they are padded.
            reserve(spec.number_bound().saturating_mul(4))?;
            make_room(vm, out, &spec).map(|()| spec.write_complex(out, this.re, this.im))
        })
    }
}

/// The int as a code point, if it is in Unicode's range. Surrogates are.
pub fn code_point(int: i64) -> Option<u32> {
    u32::try_from(int).ok().filter(|&point| point <= utf8::MAX_CODE_POINT)
}

#[derive(State)]
struct ExpectFormatted {}

resumable!(ExpectFormatted, "expect_formatted");

impl Sequel for ExpectFormatted {
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        expect_str(outcome?.value()).map(Flow::ready)
    }
}

fn expect_str(result: Value) -> PyResult<Ref<Str>> {
    result.into_ref().map_err(|other| type_error!("__format__ must return a str, not {}", other.type_name()))
}

impl Vm {
    /// The `str` and `repr` of an exact `float` or small `int`.
    #[inline]
    pub(crate) fn number_text(&mut self, value: &Value) -> Option<Ref<Str>> {
        let ascii = |digits: &[u8]| Str::from_counted(digits, digits.len());
        if let Some(int) = value.as_small_int() {
            return Some(number::with_digits(int, ascii));
        }
        let real = exact_float(value)?;
        self.scratch.clear();
        float::write_repr(&mut self.scratch, real);
        Some(ascii(&self.scratch))
    }

    /// `format(value, spec)`
    pub fn format(&mut self, value: &Value, spec: &Ref<Str>) -> PyResult<Ref<Str>> {
        let step = self.start_format(value, spec);
        expect_str(self.finish(step)?)
    }

    /// The pausable form of [`Self::format`].
    pub fn start_format(&mut self, value: &Value, spec: &Ref<Str>) -> Step {
        if spec.is_empty() && value.kind() == Kind::Str {
            return Ok(Flow::ready(value));
        }
        if let Some(text) = spec.is_empty().then(|| self.number_text(value)).flatten() {
            return Ok(Flow::ready(text));
        }
        self.scratch.clear();
        if format_into(&mut self.scratch, value, spec) {
            return Ok(Flow::ready(Str::from_text(&self.scratch)));
        }
        let step = self.start_special(value, s!("__format__"), std::slice::from_ref(spec.as_value()));
        let step = step.ok_or_else(|| type_error!("Type {} doesn't define __format__", value.type_name()))?;
        self.then(step, ExpectFormatted {})
    }

    /// `ascii(value)`
    pub fn ascii(&mut self, value: &Value) -> PyResult<Ref<Str>> {
        let repr = self.repr(value)?;
        if repr.is_ascii() {
            return Ok(repr);
        }
        let mut out = Vec::new();
        out.grow(repr.byte_len().saturating_add(8 * (repr.byte_len() - repr.len())))?;
        self.charge(repr.len() / 2)?;
        escape::write_ascii(&mut out, repr.as_bytes());
        new_str(&out)
    }
}

#[members(BUILTINS)]
impl Formatting {
    /// Return type(value).__format__(value, format_spec).
    fn format(vm: &mut Vm, value: &Value, #[default(s!(""))] format_spec: &Ref<Str>) -> Step {
        vm.start_format(value, format_spec)
    }

    /// Return an ASCII-only representation of an object.
    fn ascii(vm: &mut Vm, obj: &Value) -> PyResult<Ref<Str>> {
        vm.ascii(obj)
    }
}

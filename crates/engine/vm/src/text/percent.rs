//! The `%` operator.

use montane_text::format::percent::{Count, Scanner};
use montane_text::format::{Align, Spec};
use montane_text::{Alphabet, number, utf8};

use super::{Text, USUAL_GROWTH, count_or, invalid};
use crate::budget::BYTES_PER_STEP;
use crate::builtins::bytes::{Buffer, Bytes, bytes_by_protocol};
use crate::builtins::format::{code_point, make_room, write_int};
use crate::builtins::int::INT;
use crate::prelude::*;

/// The session keeps a buffer of at most this size for the next time.
const KEPT_BYTES: usize = 1024;

/// The values that directives take in turn.
struct Arguments<'a> {
    positional: &'a [Value],
    /// Once a directive has named a key, only the value of that key is left.
    keyed: Option<Value>,
}

impl Arguments<'_> {
    fn take(&mut self) -> PyResult<Value> {
        let next = self.keyed.take().or_else(|| self.positional.split_off_first().cloned());
        next.ok_or_else(|| type_error!("not enough arguments for format string"))
    }

    fn count(&mut self, vm: &mut Vm, count: Count) -> PyResult<i64> {
        match count {
            Count::Given(count) => Ok(count as i64),
            Count::FromArgument => {
                vm.to_i64(&Some(self.take()?).filter(Value::is_int).ok_or_else(|| type_error!("* wants int"))?)
            }
        }
    }
}

pub(super) fn format(vm: &mut Vm, template: &Text<'_>, values: &Value) -> PyResult<Value> {
    let tuple = values.downcast::<Tuple>();
    let is_mapping = || {
        let is_text = Text::of(values).is_some_and(|text| text.is_str() || !template.is_str());
        tuple.is_none() && !is_text && values.class().lookup(s!("__getitem__")).is_some()
    };
    let mut arguments =
        Arguments { positional: tuple.map_or(std::slice::from_ref(values), |items| items), keyed: None };
    let (mut scanner, mut out) = (Scanner::new(template), std::mem::take(&mut vm.scratch));
    out.clear();
    out.grow(template.len() + USUAL_GROWTH)?;
    vm.charge(template.len() / 8)?;
    while scanner.copy_literal(&mut out) {
        vm.charge(2)?;
        reserve(out.len())?;
        if let ([letter, ..], [value, others @ ..], true) = (scanner.rest(), arguments.positional, template.is_str())
            && write_plainly(&mut out, *letter, value)
        {
            (scanner, arguments.positional) = (Scanner::new(&scanner.rest()[1..]), others);
            continue;
        }
        if scanner.has_key() {
            if !is_mapping() {
                return Err(type_error!("format requires a mapping"));
            }
            let key = scanner.key().map_err(invalid)?;
            let key = if template.is_str() { template.make(key)? } else { Bytes::new(key)?.into() };
            arguments = Arguments { positional: &[], keyed: Some(vm.get_item(values, &key)?) };
        }
        let mut spec = scanner.flags();
        let width = arguments.count(vm, scanner.width().map_err(invalid)?)?;
        spec.width = usize::try_from(width.unsigned_abs()).unwrap_or(usize::MAX);
        if width < 0 || spec.align.is_some() {
            (spec.align, spec.zero) = (Some(Align::Left), false);
        }
        if let Some(count) = scanner.precision(template.alphabet).map_err(invalid)? {
            let precision = i32::try_from(arguments.count(vm, count)?);
            let precision = precision.map_err(|_| overflow_error!("Python int too large to convert to C int"))?;
            spec.precision = Some(count_or(precision.into(), 0));
        }
        let at_kind = template.len() - scanner.rest().len();
        let kind = scanner.kind(template.alphabet).map_err(invalid)?;
        spec.kind = Some(kind);
        if !write_value(vm, &mut out, &arguments.take()?, spec, template.is_str())? {
            let index = template.index_at(at_kind) + usize::from(b"hlL".contains(&template[at_kind]));
            let shown = char::from_u32(kind).filter(|_| (31..127).contains(&kind) || !template.is_str()).unwrap_or('?');
            return Err(value_error!("unsupported format character '{shown}' ({kind:#x}) at index {index}"));
        }
    }
    if !arguments.positional.is_empty() && !is_mapping() {
        let kind = if template.is_str() { "string" } else { "bytes" };
        return Err(type_error!("not all arguments converted during {kind} formatting"));
    }
    let result = if out == **template { template.unchanged() } else { template.make(&out) };
    if out.capacity() <= KEPT_BYTES {
        vm.scratch = out;
    }
    result
}

/// A bare `%s` or `%d`, of a small int or a short string. False for any other directive.
#[inline(always)]
fn write_plainly(out: &mut Vec<u8>, letter: u8, value: &Value) -> bool {
    match (letter, value.as_small_int(), value.exact::<Str>()) {
        (b's' | b'd', Some(int), _) => number::write_i64(out, int),
        (b's', _, Some(text)) if text.byte_len() < BYTES_PER_STEP => out.extend_from_slice(text.as_bytes()),
        _ => return false,
    }
    true
}

/// Returns whether the directive's conversion exists.
fn write_value(vm: &mut Vm, out: &mut Vec<u8>, value: &Value, spec: Spec, is_str: bool) -> PyResult<bool> {
    let converted: Value = match spec.letter() {
        b'd' | b'i' | b'u' | b'o' | b'x' | b'X' => {
            let int = integer(vm, value, spec.letter())?;
            return write_int(vm, out, &int, &spec).map(|()| true);
        }
        b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
            let real = vm.to_f64(value).map_err(|error| match is_str || vm.is_aborting() {
                true => error,
                false => type_error!("float argument required, not {}", value.type_name()),
            })?;
            make_room(vm, out, &spec)?;
            spec.write_float(out, real);
            return Ok(true);
        }
        b'c' => {
            let (point, mut buffer) = (character(vm, value, is_str)?, [0; 4]);
            let (byte, spec) = ([point as u8], Spec { precision: None, ..spec });
            return write_text(vm, out, if is_str { utf8::encode(point, &mut buffer) } else { &byte }, spec, is_str);
        }
        b's' if is_str => vm.str(value)?.into(),
        b'r' if is_str => vm.repr(value)?.into(),
        b'r' | b'a' => vm.ascii(value)?.into(),
        b's' | b'b' if !is_str => {
            let is_binary = Text::of(value).is_some_and(|text| !text.is_str());
            let converted = if is_binary { None } else { bytes_by_protocol(vm, value)?.map(Value::from) };
            let Some(bytes) = Buffer::gathered(vm, converted.as_ref().unwrap_or(value))? else {
                let given = value.type_name();
                return Err(type_error!(
                    "%b requires a bytes-like object, or an object that implements __bytes__, not '{given}'"
                ));
            };
            return write_text(vm, out, &bytes, spec, false);
        }
        _ => return Ok(false),
    };
    write_text(vm, out, converted.downcast::<Str>().map_or(&[], |text| text.as_bytes()), spec, is_str)
}

fn write_text(vm: &mut Vm, out: &mut Vec<u8>, text: &[u8], spec: Spec, is_str: bool) -> PyResult<bool> {
    let size = spec.width.saturating_add(text.len());
    out.grow(size)?;
    vm.charge_bytes(size)?;
    let spec = Spec { zero: false, align: spec.align.or(Some(Align::Right)), ..spec };
    spec.write_text(out, text, if is_str { Alphabet::Unicode } else { Alphabet::Bytes });
    Ok(true)
}

fn integer(vm: &mut Vm, value: &Value, letter: u8) -> PyResult<Value> {
    if value.is_int() {
        return Ok(value.clone());
    }
    let is_decimal = matches!(letter, b'd' | b'i' | b'u');
    let converts = is_decimal && value.class().lookup(s!("__int__")).is_some();
    let int = if converts { vm.call(INT.as_value(), std::slice::from_ref(value)) } else { vm.index(value) };
    int.map_err(|error| match error.is(&exc::TYPE_ERROR) {
        true => {
            let wanted = if is_decimal { "a real number" } else { "an integer" };
            type_error!("%{} format: {wanted} is required, not {}", char::from(letter), value.type_name())
        }
        false => error,
    })
}

fn character(vm: &mut Vm, value: &Value, is_str: bool) -> PyResult<u32> {
    let wanted = if is_str { "an int or a unicode character" } else { "an integer in range(256) or a single byte" };
    if let Some(text) = Text::of(value).filter(|text| text.is_str() == is_str) {
        let kind = if is_str {
            "string"
        } else if text.is_mutable() {
            "bytearray object"
        } else {
            "bytes object"
        };
        let only = text.alphabet.first(&text).filter(|_| text.chars() == 1).map(|(point, _)| point);
        return only.ok_or_else(|| type_error!("%c requires {wanted}, not a {kind} of length {}", text.chars()));
    }
    if !vm.has_index(value) {
        return Err(type_error!("%c requires {wanted}, not {}", value.class().full_name()));
    }
    let point = code_point(vm.to_clamped_i64(value)?).filter(|&point| is_str || point < 256);
    point.ok_or_else(|| overflow_error!("%c arg not in range({})", if is_str { "0x110000" } else { "256" }))
}

//! Casts to and from strings. Both arrays are native.

use montane_text::{float, number, utf8};

use super::{TextBuilder, Texts};
use crate::datetime::{self, NAT, Parser};
use crate::dtype::Absence;
use crate::prelude::*;
use crate::scalar;

/// What an item of a `StringDType` holds when `value` is stored in it: a `str`, or the object for missing data.
pub fn string_item(vm: &mut Vm, dtype: &DType, value: &Value) -> PyResult<Value> {
    if let Some(missing) = dtype.missing()
        && missing.matches(vm, value)?
    {
        return Ok(missing.object.clone());
    }
    let text = match (value.downcast::<Str>(), value.downcast::<Bytes>()) {
        (Some(text), _) if value.has_class(&STR) => text.clone(),
        (Some(text), _) if dtype.coerces() || scalar::dtype_of(value).is_some() => new_str(text.as_bytes())?,
        _ if !dtype.coerces() => {
            return Err(value_error!("StringDType only allows string data when string coercion is disabled."));
        }
        (_, Some(bytes)) => text::decode(vm, bytes, None, None)?,
        _ => vm.str(value)?,
    };
    if text.as_str().is_none() {
        text::encode(vm, &text, None, None)?;
    }
    Ok(text.into())
}

/// Whether `value` is a `str` that goes straight into `dtype`. By way of a `U`, it would lose the zeros at its end.
pub fn takes_whole(dtype: &DType, value: &Value) -> bool {
    dtype.kind().is_boxed() && value.has_class(&STR)
}

pub(super) fn convert(vm: &mut Vm, from: &Array, to: &Array) -> PyResult<()> {
    let (source, target) = (from.kind(), to.kind());
    if source == target && source.is_fixed_text() {
        return super::structured::copy_bytes(vm, from, to);
    }
    let result = match (source, target) {
        (Kind::Void, _) if target != Kind::String => {
            return from.cast(vm, Kind::Object.into(), Order::C).and_then(|objects| to.assign(vm, &objects));
        }
        _ if target.is_time() => parse_times(vm, from, to.dtype())?,
        _ if target.is_number() => parse_numbers(vm, from, target)?,
        _ => {
            let mut out = TextBuilder::new(from.shape(), to.dtype().clone())?;
            match source {
                Kind::String if target == Kind::String => change_missing(vm, from, &mut out)?,
                _ if source.is_time() => write_times(vm, from, &mut out)?,
                _ if source.is_number() => write_numbers(vm, from, &mut out)?,
                _ => recode(vm, from, &mut out)?,
            }
            out.finish()?
        }
    };
    to.assign(vm, &result)
}

/// What a missing string turns into in a type that has none.
pub(super) fn missing_text(vm: &mut Vm, dtype: &DType) -> PyResult<Ref<Str>> {
    dtype.missing().map_or_else(|| Ok(Str::empty()), |missing| vm.str(&missing.object))
}

fn change_missing(vm: &mut Vm, from: &Array, out: &mut TextBuilder) -> PyResult<()> {
    let replacement = match out.dtype().missing() {
        Some(missing) => missing.object.clone(),
        None => missing_text(vm, from.dtype())?.into(),
    };
    let old = from.dtype().missing();
    for object in from.objects(vm)? {
        let is_missing = object.downcast::<Str>().is_none() || old.is_some_and(|old| object.is(&old.object));
        out.push_object(if is_missing { replacement.clone() } else { object });
    }
    Ok(())
}

/// From one kind of string to another: `S` and `U` exchange ASCII, and `StringDType` takes UTF-8.
fn recode(vm: &mut Vm, from: &Array, out: &mut TextBuilder) -> PyResult<()> {
    let (mut texts, missing) = (Texts::of(vm, from)?, missing_text(vm, from.dtype())?);
    for index in 0..from.len() {
        let text = texts.get(vm, index)?.unwrap_or(missing.as_bytes());
        match (from.kind(), out.dtype().kind()) {
            _ if text.is_ascii() => {}
            (_, Kind::Bytes) => drop(text::encode(vm, &new_str(text)?, Some("ascii"), None)?),
            (Kind::Bytes, Kind::Unicode) => drop(text::decode(vm, text, Some("ascii"), None)?),
            (Kind::Bytes | Kind::Void, _) => drop(text::decode(vm, text, None, None)?),
            (Kind::Unicode, _) if utf8::find_surrogate(text).is_some() => {
                return Err(type_error!("Invalid unicode code point found"));
            }
            _ => {}
        }
        out.push(vm, text)?;
    }
    Ok(())
}

/// `write` appends the text of an item, or says that it is a missing one.
fn write_each<T: Element>(
    vm: &mut Vm,
    from: &Array,
    out: &mut TextBuilder,
    write: impl Fn(&mut Vec<u8>, T) -> PyResult<bool>,
) -> PyResult<()> {
    let mut line = Vec::new();
    for item in from.elements::<T>(vm)?.iter() {
        line.clear();
        if write(&mut line, *item)? {
            out.push(vm, &line)?;
        } else {
            vm.charge(1).map(|()| out.push_missing())?;
        }
    }
    Ok(())
}

fn write_numbers(vm: &mut Vm, from: &Array, out: &mut TextBuilder) -> PyResult<()> {
    let nan_is_missing = out.dtype().absence() == Some(Absence::Nan);
    match from.kind().family() {
        b'b' => write_each(vm, from, out, |line, truth: Bool| {
            line.extend_from_slice(if truth.get() { b"True" } else { b"False" });
            Ok(true)
        }),
        b'i' => write_each(vm, from, out, |line, number| {
            number::write_i64(line, number);
            Ok(true)
        }),
        b'u' => write_each(vm, from, out, |line, number| {
            number::write_u64(line, number);
            Ok(true)
        }),
        _ if from.holds::<f64>() => write_each(vm, from, out, |line, number: f64| {
            float::write_repr(line, number);
            Ok(!(nan_is_missing && number.is_nan()))
        }),
        _ => from.cursor().try_for_each(|offset| {
            let number = scalar::get(vm, from, offset, None)?;
            if nan_is_missing && vm.compare(CompareOp::Ne, &number, &number)? {
                return vm.charge(1).map(|()| out.push_missing());
            }
            vm.str(&number).and_then(|text| out.push(vm, text.as_bytes()))
        }),
    }
}

fn write_times(vm: &mut Vm, from: &Array, out: &mut TextBuilder) -> PyResult<()> {
    let (kind, unit, target) = (from.kind(), from.dtype().unit(), out.dtype().clone());
    let is_fixed = target.kind() != Kind::String;
    write_each(vm, from, out, |line, count: i64| {
        match count {
            NAT if target.missing().is_some() => return Ok(false),
            _ if count != NAT && kind == Kind::Timedelta && !is_fixed => number::write_i64(line, count),
            _ => datetime::write_text(line, kind, count, unit)?,
        }
        if kind == Kind::Datetime && is_fixed && line.len() > target.width() {
            let width = target.width();
            return Err(runtime_error!(
                "The string provided for NumPy ISO datetime formatting was too short, with length {width}"
            ));
        }
        Ok(true)
    })
}

fn parse_times(vm: &mut Vm, from: &Array, dtype: &DType) -> PyResult<Array> {
    let (mut texts, mut parser, unit) = (Texts::of(vm, from)?, Parser::default(), dtype.unit());
    if dtype.kind() == Kind::Timedelta && unit.is_generic() {
        datetime::warn_generic(vm)?;
    }
    let missing = from.dtype().missing().and_then(|missing| missing.object.downcast::<Str>());
    Array::build_as(from.shape(), dtype.clone(), |counts: &mut [i64]| {
        for (index, count) in counts.iter_mut().enumerate() {
            *count =
                match texts.get(vm, index)?.filter(|text| missing.is_none_or(|missing| missing.as_bytes() != *text)) {
                    None => NAT,
                    Some(text) if dtype.kind() == Kind::Datetime => parser.datetime(vm, text, Some(unit))?.0,
                    Some(text) => Parser::timedelta(text)
                        .ok_or_else(|| value_error!("Could not convert object to NumPy timedelta"))?,
                };
        }
        Ok(())
    })
}

/// Reads each string with `quick`, or where that declines, with Python's `class`. `missing` stands for missing ones.
fn parse_each<T: Element>(
    vm: &mut Vm,
    from: &Array,
    (kind, class): (Kind, &Class),
    missing: Option<T>,
    quick: impl Fn(&[u8]) -> Option<T>,
) -> PyResult<Array> {
    let mut texts = Texts::of(vm, from)?;
    let slowly = |vm: &mut Vm, text: &[u8]| {
        let is_bytes = from.kind() == Kind::Bytes && kind.family() != b'c';
        let text = if is_bytes {
            Bytes::new(text)?.into()
        } else {
            text::decode(vm, text, None, Some("surrogatepass"))?.into()
        };
        let (number, item) = (vm.call(class.as_value(), &[text])?, Array::zeros(&[], kind)?);
        scalar::set(vm, &item, 0, &number)?;
        item.elements::<T>(vm).map(|items| items[0])
    };
    Array::build(from.shape(), |numbers: &mut [T]| {
        for (index, number) in numbers.iter_mut().enumerate() {
            *number = match texts.get(vm, index)? {
                Some(text) => quick(text).map_or_else(|| slowly(vm, text), Ok)?,
                None => missing.ok_or_else(|| {
                    value_error!("Arrays with missing data cannot be converted to a non-nullable type")
                })?,
            };
        }
        Ok(())
    })
}

/// In the widest type of the family of `kind`.
fn parse_numbers(vm: &mut Vm, from: &Array, kind: Kind) -> PyResult<Array> {
    let is_nan = from.dtype().absence() == Some(Absence::Nan);
    let nan = is_nan.then_some(f64::NAN);
    match kind.family() {
        b'b' => {
            parse_each(vm, from, (kind, &BOOL), Some(Bool::from(is_nan)), |text| Some(Bool::from(!text.is_empty())))
        }
        b'f' => {
            parse_each(vm, from, (Kind::Float64, &FLOAT), nan, |text| text.is_ascii().then(|| float::parse(text))?)
        }
        b'c' => parse_each(vm, from, (Kind::Complex128, &COMPLEX), nan.map(Complex64::from), |text| {
            text.is_ascii()
                .then(|| float::parse_complex(text))?
                .map(|(real, imaginary)| Complex64::new(real, imaginary))
        }),
        family => {
            let bits = 8 * kind.size() as u32;
            let range = if family == b'u' { 0..1i128 << bits } else { -1 << (bits - 1)..1 << (bits - 1) };
            let quick =
                |text: &[u8]| str::from_utf8(text).ok()?.parse::<i64>().ok().filter(|it| range.contains(&(*it).into()));
            parse_each(vm, from, (kind, &INT), None, quick)
        }
    }
}

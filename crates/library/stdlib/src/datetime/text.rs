//! What dates and times share in reading and writing text.

use std::borrow::Cow;

use montane_text::utf8;
use montane_time::civil::SECOND;
use montane_time::strptime::{Error, Format, Parsed};
use montane_time::{Time, Tm, iso, strftime};
use montane_vm::prelude::*;

use super::time::time_fields;
use super::tzinfo::{utc_offset, zone_name};
use super::{Moment, valid};
use crate::time::{LocalNames, local_zone};

pub(super) fn iso_argument<'a>(vm: &mut Vm, string: &'a Value) -> PyResult<&'a [u8]> {
    let text = string.downcast::<Str>().ok_or_else(|| type_error!("fromisoformat: argument must be str"))?;
    vm.charge_bytes(text.byte_len()).map(|()| text.as_bytes())
}

#[cold]
pub(super) fn invalid_iso(vm: &mut Vm, string: &Value) -> PyErr {
    vm.repr(string).map_or_else(|error| error, |shown| value_error!("Invalid isoformat string: {shown}"))
}

pub(super) fn write_clock(out: &mut Vec<u8>, time: Time, timespec: Option<&str>, offset: Option<i64>) -> PyResult<()> {
    iso::write_time(out, time, valid(iso::Timespec::named(timespec.unwrap_or("auto").as_bytes(), time))?, true);
    offset.into_iter().for_each(|offset| iso::write_offset(out, offset, true));
    Ok(())
}

/// The repr of a time or a datetime, still open: the `leading` fields, the clock's, `extra`, and the zone.
pub(super) fn repr_with_zone(
    vm: &mut Vm,
    this: &Value,
    leading: &[i64],
    time: Time,
    extra: &str,
    tzinfo: &Value,
) -> PyResult<String> {
    let clock = time_fields(time);
    let shown = clock.iter().rposition(|&field| field != 0).map_or(2, |last| last.max(1) + 1);
    let fields: Vec<_> = leading.iter().chain(&clock[..shown]).map(i64::to_string).collect();
    let zone = if tzinfo.is_none() { String::new() } else { format!(", tzinfo={}", vm.repr(tzinfo)?) };
    Ok(format!("{}({}{extra}{zone}", this.type_name(), fields.join(", ")))
}

fn format_argument<'a>(method: &str, format: &'a Value) -> PyResult<&'a Ref<Str>> {
    format.downcast().ok_or_else(|| type_error!("{method}() argument 1 must be str, not {}", format.type_name()))
}

/// `__format__`
pub(super) fn format_by_spec(vm: &mut Vm, this: &Value, spec: &Value) -> Step {
    if format_argument("__format__", spec)?.is_empty() {
        return vm.start_str(this);
    }
    vm.start_call_method(this, s!("strftime"), std::slice::from_ref(spec))
}

pub(crate) fn format_moment(vm: &mut Vm, format: &Str, moment: &strftime::Moment<'_>) -> PyResult<Ref<Str>> {
    let mut format = format.as_bytes();
    if format.len() + moment.zone_name.len() > 64 {
        vm.charge_items(format.len())?;
        let bound = strftime::length_bound(format, moment.zone_name);
        reserve(bound)?;
        vm.charge_bytes(bound)?;
    }
    let mut text = Vec::with_capacity(format.len() + 32);
    while !format.is_empty() {
        vm.charge(1)?;
        format = strftime::write_part(&mut text, format, moment);
    }
    Ok(Str::from_text(&text))
}

impl Moment {
    /// `argument` is what the time zone is asked about.
    pub(super) fn strftime(&self, vm: &mut Vm, argument: &Value, format: &Value) -> PyResult<Ref<Str>> {
        let format = format_argument("strftime", format)?;
        let mentions = |letter| format.as_bytes().contains(&letter) && strftime::mentions(format.as_bytes(), letter);
        let offset = if mentions(b'z') { utc_offset(vm, &self.tzinfo, argument)? } else { None };
        let name = if mentions(b'Z') { zone_name(vm, &self.tzinfo, argument)? } else { None };
        let timestamp =
            if mentions(b's') { local_zone(vm).instant(self.wall().div_euclid(SECOND), self.fold) } else { 0 };
        let (tm, microsecond) = (Tm::new(self.date, self.time, -1), Some(self.time.microsecond()));
        let zone_name = name.as_ref().map_or(&[][..], |name| name.as_bytes());
        format_moment(vm, format, &strftime::Moment { tm, microsecond, offset, zone_name, timestamp })
    }
}

const MISSING_YEAR: &str = "Parsing dates involving a day of month without a year specified is ambiguous\n\
    and fails to parse leap day. The default behavior will change in Python 3.15\n\
    to either always raise an exception or to use a different default year (TBD).\n\
    To avoid trouble, add a specific year to the input & format.\n\
    See https://github.com/python/cpython/issues/70647.";

/// Text in which each surrogate is replaced by a private-use character of its own, so that it can be matched.
fn without_surrogates(text: &Str) -> Cow<'_, str> {
    let replaced = |point| char::from_u32(point).or_else(|| char::from_u32(point + 0x10_0000));
    text.as_str().map_or_else(|| utf8::code_points(text.as_bytes()).filter_map(replaced).collect(), Cow::Borrowed)
}

/// `None` if it has no other digits.
#[inline]
fn with_ascii_digits(text: &Ref<Str>) -> Option<Ref<Str>> {
    let value = |symbol: char| montane_text::unicode::decimal_value(symbol.into()).filter(|_| !symbol.is_ascii());
    let text = (text.len() < text.byte_len()).then(|| text.to_str_lossy())?;
    let plain = text.chars().map(|symbol| value(symbol).map_or(symbol, |digit| char::from(b'0' + digit)));
    text.chars().any(|symbol| value(symbol).is_some()).then(|| Str::new(&plain.collect::<String>()))
}

pub(crate) fn parse_by_format(vm: &mut Vm, string: &Ref<Str>, format: &Ref<Str>) -> PyResult<Parsed> {
    vm.charge_items(string.byte_len() + format.byte_len())?;
    reserve(format.byte_len().saturating_mul(8))?;
    if let Some(plain) = with_ascii_digits(string) {
        // Only some places take other digits. CPython's own parser knows which, and refuses the rest.
        let parse = vm.import_attr("_strptime", s!("_strptime"))?;
        vm.call(&parse, &[string.into(), format.into()])?;
        return parse_by_format(vm, &plain, &with_ascii_digits(format).unwrap_or_else(|| format.clone()));
    }
    let (text, mut steps) = (without_surrogates(string), 0);
    let compiled = Format::new(&without_surrogates(format));
    if compiled.as_ref().is_ok_and(Format::has_day_without_year) {
        vm.warn(&exc::DEPRECATION_WARNING, MISSING_YEAR)?;
    }
    let names = if format.as_bytes().contains(&b'Z') { LocalNames::of(vm).names } else { Default::default() };
    let parsed = compiled.and_then(|compiled| compiled.parse(&text, [&names[0], &names[1]], &mut steps));
    vm.charge(steps as usize)?;
    match parsed {
        Ok(parsed) => Ok(parsed),
        Err(Error::Invalid(invalid)) => valid(Err(invalid)),
        Err(Error::Unconverted(start)) => Err(value_error!("unconverted data remains: {}", &text[start..])),
        Err(Error::NoMatch) => Err(value_error!(
            "time data {} does not match format {}",
            vm.repr(string.as_value())?,
            vm.repr(format.as_value())?
        )),
        Err(Error::Repeated(field)) => {
            let class = vm.import_attr("re", s!("PatternError"))?;
            let error = vm.call(&class, &[format!("redefinition of group name '{field}'").into()])?;
            Err(error.into_ref().map_or_else(|_| value_error!("'{field}' occurs twice in the format"), PyErr::from))
        }
    }
}

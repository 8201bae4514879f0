//! Single counts from Python's objects, and back.

use montane_stdlib::datetime::{self as python, DATE, DATETIME, Delta};
use montane_time::{Date, Time};

use super::{Base, Moment, NAT, Parser, Unit, check_unit_cast, rescaled, warn_generic, warn_zone};

use crate::prelude::*;
use crate::scalar;

const DAY_MICROS: i64 = 86_400_000_000;
const MICRO_ATTOS: u64 = 1_000_000_000_000;

/// The count and the unit of a numpy scalar, or of an array without dimensions, that has this kind.
fn numpy_count(kind: Kind, value: &Value) -> PyResult<Option<(i64, Unit)>> {
    if let Some((count, dtype)) = scalar::time_of(value) {
        return Ok((dtype.kind() == kind).then(|| (count, dtype.unit())));
    }
    let array = value.downcast::<NdArray>().map(|array| array.get());
    let Some(array) = array.filter(|array| array.kind() == kind && array.ndim() == 0) else { return Ok(None) };
    let count: i64 = array.read_at(array.offset())?;
    Ok(Some((if array.dtype().is_swapped() { count.swap_bytes() } else { count }, array.dtype().unit())))
}

/// A datetime or a timedelta from any object, in `unit`, or else in the one that suits the object.
pub fn count_of(vm: &mut Vm, kind: Kind, value: &Value, unit: Option<Unit>, rule: Casting) -> PyResult<(i64, Unit)> {
    if let Some((count, own)) = numpy_count(kind, value)? {
        let unit = unit.unwrap_or(own);
        if count != NAT && own != unit {
            check_unit_cast(&format!("NumPy {} scalar", kind.name()), kind, own, unit, rule)?;
        }
        return Ok((rescaled(kind, count, own, unit)?, unit));
    }
    let found = if kind == Kind::Datetime { datetime(vm, value, unit)? } else { timedelta(vm, value, unit, rule)? };
    // An object like pandas's `NaT` has had a warning of its own.
    let has_warned = kind == Kind::Datetime && found.is_some() && text_of(value).is_none();
    let (count, unit) = match found {
        Some(found) => found,
        None if rule == Casting::Unsafe || value.is_none() && rule == Casting::SameKind => {
            (NAT, unit.unwrap_or_default())
        }
        None => return Err(value_error!("Could not convert object to NumPy {}", kind.c_name())),
    };
    if unit.is_generic() && !has_warned {
        warn_generic(vm)?;
    }
    Ok((count, unit))
}

/// The unit that an object asks of an array that is to hold it. It is generic if the object has none.
pub fn unit_for(vm: &mut Vm, kind: Kind, value: &Value) -> PyResult<Unit> {
    let own =
        value.downcast::<NdArray>().map(|array| array.borrow().dtype().clone()).or_else(|| scalar::dtype_of(value));
    if let Some(own) = own.filter(|dtype| dtype.kind().is_time()) {
        return Ok(own.unit());
    }
    Ok(match text_of(value) {
        _ if kind == Kind::Timedelta => span_of(vm, value)?.map_or(Base::Generic, |_| Base::Micro),
        Some(text) => Parser::base_of(text),
        None => moment_of(vm, value)?.map_or(Base::Generic, |(_, base)| base),
    }
    .into())
}

fn text_of(value: &Value) -> Option<&[u8]> {
    value.downcast::<Str>().map(|text| text.as_bytes()).or_else(|| Some(&value.downcast::<Bytes>()?[..]))
}

fn integer(vm: &mut Vm, value: &Value) -> PyResult<i64> {
    vm.index(value)?.as_i64().ok_or_else(|| overflow_error!("int too big to convert"))
}

fn datetime(vm: &mut Vm, value: &Value, unit: Option<Unit>) -> PyResult<Option<(i64, Unit)>> {
    if let Some(text) = text_of(value) {
        return Parser::default().datetime(vm, text, unit).map(Some);
    }
    if value.is_int() {
        let unit = unit.filter(|unit| !unit.is_generic());
        let unit =
            unit.ok_or_else(|| value_error!("Converting an integer to a NumPy datetime requires a specified unit"))?;
        return Ok(Some((integer(vm, value)?, unit)));
    }
    match moment_of(vm, value)? {
        None => Ok(None),
        Some((_, Base::Generic)) => {
            if unit.is_none_or(Unit::is_generic) {
                let message = "The 'generic' unit for NumPy datetime is deprecated, and will raise an error in the future. \
                               Please use a specific unit instead.";
                vm.warn(&exc::DEPRECATION_WARNING, message)?;
            }
            Ok(Some((NAT, unit.unwrap_or_default())))
        }
        Some((moment, base)) => {
            let moment = if base == Base::Day { moment } else { in_utc(vm, value, moment)? };
            count_in(moment, unit.unwrap_or(base.into())).map(Some)
        }
    }
}

#[inline]
pub(super) fn count_in(moment: Moment, unit: Unit) -> PyResult<(i64, Unit)> {
    if unit.is_generic() {
        return Err(value_error!("Cannot create a NumPy datetime other than NaT with generic units"));
    }
    Ok((moment.count(unit), unit))
}

/// The attributes, if the object has them all.
fn attributes<const N: usize>(vm: &mut Vm, value: &Value, names: [&Ref<Str>; N]) -> PyResult<Option<[Value; N]>> {
    let mut found = [const { Value::none() }; N];
    for (place, name) in found.iter_mut().zip(names) {
        let Some(attribute) = vm.find_attr(value, name)? else { return Ok(None) };
        *place = attribute;
    }
    Ok(Some(found))
}

/// What the clock shows for anything with the attributes of a `date` or a `datetime`. The base is generic if the
/// year is NaN, as that of pandas's `NaT` is.
pub(super) fn moment_of(vm: &mut Vm, value: &Value) -> PyResult<Option<(Moment, Base)>> {
    let has_time = value.has_class(&DATETIME);
    if let Some(own) = value.downcast::<python::Moment>().filter(|_| has_time || value.has_class(&DATE)) {
        return Ok(Some((Moment::new(own.wall(), Base::Micro.into()), if has_time { Base::Micro } else { Base::Day })));
    }
    let Some([year, month, day]) = attributes(vm, value, [s!("year"), s!("month"), s!("day")])? else {
        return Ok(None);
    };
    if year.as_float().is_some_and(f64::is_nan) {
        return Ok(Some((Moment::EPOCH, Base::Generic)));
    }
    let small = |number: i64| u8::try_from(number).unwrap_or(u8::MAX);
    let (year, month, day) = (vm.to_i64(&year)?, vm.to_i64(&month)?, vm.to_i64(&day)?);
    let date = Moment::date(year, small(month), small(day));
    if !date.has_valid_date() {
        return Err(value_error!("Invalid date ({year},{month},{day}) when converting to NumPy datetime"));
    }
    let Some(clock) = attributes(vm, value, [s!("hour"), s!("minute"), s!("second"), s!("microsecond")])? else {
        return Ok(Some((date, Base::Day)));
    };
    let [hour, minute, second, micro] = clock.map(|part| vm.to_i64(&part));
    let (hour, minute, second, micro) = (hour?, minute?, second?, micro?);
    if Time::new(hour, minute, second, micro).is_err() {
        return Err(value_error!("Invalid time ({hour},{minute},{second},{micro}) when converting to NumPy datetime"));
    }
    let (hour, minute, second, attosecond) = (small(hour), small(minute), small(second), micro as u64 * MICRO_ATTOS);
    Ok(Some((Moment { hour, minute, second, attosecond, ..date }, Base::Micro)))
}

fn in_utc(vm: &mut Vm, value: &Value, moment: Moment) -> PyResult<Moment> {
    let Some(zone) = vm.find_attr(value, s!("tzinfo"))?.filter(|zone| !zone.is_none()) else { return Ok(moment) };
    warn_zone(vm)?;
    let offset = vm.call_method(&zone, s!("utcoffset"), std::slice::from_ref(value))?;
    let seconds = vm.call_method(&offset, s!("total_seconds"), &[])?;
    let seconds = vm.to_f64(&seconds)?;
    if seconds.abs() > i32::MAX.into() {
        return Err(value_error!("timezone offset is out of range"));
    }
    Ok(moment.plus_minutes(-(seconds as i64 / 60)))
}

/// The microseconds of anything with the attributes of a `timedelta`.
pub(super) fn span_of(vm: &mut Vm, value: &Value) -> PyResult<Option<i64>> {
    if let Some(delta) = value.exact::<Delta>() {
        return Ok(Some(delta.total() as i64));
    }
    let Some(parts) = attributes(vm, value, [s!("days"), s!("seconds"), s!("microseconds")])? else { return Ok(None) };
    if parts[0].as_float().is_some_and(f64::is_nan) {
        return Ok(Some(NAT));
    }
    let mut total = 0i64;
    for (part, length) in parts.iter().zip([DAY_MICROS, 1_000_000, 1]) {
        total = total.wrapping_add(vm.to_i64(part)?.wrapping_mul(length));
    }
    Ok(Some(total))
}

fn timedelta(vm: &mut Vm, value: &Value, unit: Option<Unit>, rule: Casting) -> PyResult<Option<(i64, Unit)>> {
    if let Some(text) = text_of(value) {
        return Ok(Parser::timedelta(text).map(|count| (count, unit.unwrap_or_default())));
    }
    if value.is_int() || scalar::dtype_of(value).is_some_and(|dtype| dtype.kind().is_integer()) {
        return Ok(Some((integer(vm, value)?, unit.unwrap_or_default())));
    }
    let Some(micros) = span_of(vm, value)? else { return Ok(None) };
    let unit = unit.unwrap_or(Base::Micro.into());
    if unit.base != Base::Micro {
        let is_whole = |base: &Base| base.ratio(Base::Micro).is_some_and(|length| micros % length as i64 == 0);
        let longest = Base::all().filter(|base| !base.is_calendar()).find(is_whole).unwrap_or(Base::Micro);
        check_unit_cast("datetime.timedelta object", Kind::Timedelta, longest.into(), unit, rule)?;
    }
    Ok(Some((rescaled(Kind::Timedelta, micros, Base::Micro.into(), unit)?, unit)))
}

/// A `datetime.datetime`, or a `date` if there is to be no time.
pub(super) fn python_moment(moment: Moment, has_time: bool) -> PyResult<Value> {
    let Moment { year, month, day, hour, minute, second, attosecond } = moment;
    let date = Date::new(year, month.into(), day.into());
    let time = Time::new(hour.into(), minute.into(), second.into(), (attosecond / MICRO_ATTOS) as i64);
    let moment =
        date.and_then(|date| Ok(python::Moment::naive(date, time?))).map_err(|invalid| text::invalid(invalid.0))?;
    Ok(Ref::with_class(if has_time { &DATETIME } else { &DATE }, moment)?.into())
}

/// What `.item()` gives: one of `datetime`'s objects, `None` for NaT, or the count where those cannot hold it.
pub fn to_object(_vm: &mut Vm, kind: Kind, count: i64, unit: Unit) -> PyResult<Value> {
    if count == NAT || kind == Kind::Datetime && unit.is_generic() {
        return Ok(Value::none());
    }
    if unit.base > Base::Micro || kind == Kind::Timedelta && unit.base.is_calendar() {
        return Ok(count.into());
    }
    if kind == Kind::Datetime {
        let moment = Moment::new(count, unit);
        let fits = (1..=9999).contains(&moment.year);
        return if fits { python_moment(moment, unit.base > Base::Day) } else { Ok(count.into()) };
    }
    let length = i128::from(unit.count()) * i128::from(unit.base.ratio(Base::Micro).unwrap_or(1));
    let delta = Delta::from_total(i128::from(count).saturating_mul(length));
    Ok(delta.map_or_else(|_| count.into(), |delta| Ref::new(delta).into()))
}

//! `date`

use montane_time::civil::{DAY, iso_week};
use montane_time::{Date, Time, Tm, iso};
use montane_vm::prelude::*;

use super::moment::DATE;
use super::text::{format_by_spec, invalid_iso, iso_argument, parse_by_format};
use super::{Delta, Field, Moment, field_or, pickled, reduction, scatter, valid};
use crate::time::{StructTime, asctime};

pub(super) fn date_from_state(state: &[u8]) -> PyResult<Date> {
    valid(Date::new(i64::from(state[0]) << 8 | i64::from(state[1]), (state[2] & 0x7f).into(), state[3].into()))
}

pub(super) fn date_state(date: Date) -> [u8; 4] {
    [date.year() >> 8, date.year(), date.month(), date.day()].map(|field| field as u8)
}

/// `cls(year, month, day)`
pub(super) fn build_date(vm: &mut Vm, cls: &Ref<Type>, date: Date) -> PyResult<Value> {
    if cls.is(&DATE) {
        return Ok(date.into_value());
    }
    vm.call(cls.as_value(), &[date.year(), date.month(), date.day()].map(Value::int))
}

pub(super) trait IntoDate {
    fn into_value(self) -> Value;
}

impl IntoDate for Date {
    #[inline]
    fn into_value(self) -> Value {
        Ref::new(Moment::naive(self, Time::MIN)).into()
    }
}

#[members(DATE)]
impl DateMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named] year: Given<&Value>,
        #[named] month: Given<&Value>,
        #[named] day: Given<&Value>,
    ) -> PyResult<Ref<Moment>> {
        let date = match pickled::<4>(year.0).filter(|state| month.0.is_none() && (1..=12).contains(&state[2])) {
            Some(state) => date_from_state(&state)?,
            None => {
                let (year, month) = (Field::required(vm, year, "year", 1)?, Field::required(vm, month, "month", 2)?);
                valid(Date::new(year, month, Field::required(vm, day, "day", 3)?))?
            }
        };
        Ref::with_class(cls, Moment::naive(date, Time::MIN))
    }

    /// Return the date of a proleptic Gregorian ordinal, where January 1 of year 1 is 1.
    fn fromordinal(vm: &mut Vm, cls: &Ref<Type>, ordinal: Field) -> PyResult<Value> {
        if ordinal.0 < 1 {
            return Err(value_error!("ordinal must be >= 1"));
        }
        build_date(vm, cls, valid(Date::from_ordinal(ordinal.0))?)
    }

    /// Return the date of a string in ISO 8601 format.
    fn fromisoformat(vm: &mut Vm, cls: &Ref<Type>, string: &Value) -> PyResult<Value> {
        let date = iso::parse_date(iso_argument(vm, string)?).ok_or_else(|| invalid_iso(vm, string))?;
        build_date(vm, cls, valid(date)?)
    }

    /// Return the date of an ISO year, week number and weekday.
    fn fromisocalendar(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named] year: &Value,
        #[named] week: &Value,
        #[named] day: &Value,
    ) -> PyResult<Value> {
        let mut component = |value| match i32::try_from(vm.to_clamped_i64(value)?) {
            Ok(number) => Ok(i64::from(number)),
            Err(_) => Err(value_error!("ISO calendar component out of range")),
        };
        let date = valid(Date::from_iso_calendar(component(year)?, component(week)?, component(day)?))?;
        build_date(vm, cls, date)
    }

    /// Parse a string according to a format, as time.strptime() does.
    fn strptime(vm: &mut Vm, cls: &Ref<Type>, string: &Ref<Str>, format: &Ref<Str>) -> PyResult<Value> {
        let tm = parse_by_format(vm, string, format)?.tm;
        build_date(vm, cls, valid(Date::new(tm.year, tm.month, tm.day))?)
    }

    #[constant]
    fn min() -> Value {
        Date::MIN.into_value()
    }

    #[constant]
    fn max() -> Value {
        Date::MAX.into_value()
    }

    #[constant]
    fn resolution() -> Delta {
        Delta::from_micros(DAY)
    }

    #[getter]
    fn year(this: &Ref<Moment>) -> i64 {
        this.date.year()
    }

    #[getter]
    fn month(this: &Ref<Moment>) -> i64 {
        this.date.month()
    }

    #[getter]
    fn day(this: &Ref<Moment>) -> i64 {
        this.date.day()
    }

    /// Return the date with new values for the given fields.
    #[alias("__replace__")]
    fn replace(
        vm: &mut Vm,
        this: &Ref<Moment>,
        #[named] year: Given<Field>,
        #[named] month: Given<Field>,
        #[named] day: Given<Field>,
    ) -> PyResult<Value> {
        build_date(vm, &this.as_value().class(), replace_in_date(this.date, year, month, day)?)
    }

    /// Return the proleptic Gregorian ordinal, where January 1 of year 1 is 1.
    fn toordinal(this: &Ref<Moment>) -> i64 {
        this.date.ordinal()
    }

    /// Return the day of the week, from Monday as 0 to Sunday as 6.
    fn weekday(this: &Ref<Moment>) -> i64 {
        this.date.weekday()
    }

    /// Return the day of the week, from Monday as 1 to Sunday as 7.
    fn isoweekday(this: &Ref<Moment>) -> i64 {
        this.date.weekday() + 1
    }

    /// Return a named tuple of the ISO year, week number and weekday.
    fn isocalendar(this: &Ref<Moment>) -> PyResult<Ref<Tuple>> {
        let (year, week) = iso_week(this.date.year(), this.date.year_day(), this.date.weekday());
        Tuple::with_class(&ISO_CALENDAR_DATE, &[year, week, this.date.weekday() + 1].map(Value::int))
    }

    /// Return a time tuple like that of time.localtime().
    fn timetuple(this: &Ref<Moment>) -> PyResult<Value> {
        StructTime::zoneless(Tm::new(this.date, Time::MIN, -1)).into_value()
    }

    /// Return the text that time.ctime() would give.
    fn ctime(this: &Ref<Moment>) -> Ref<Str> {
        asctime(Tm::new(this.date, this.time, -1))
    }

    /// Return the date as YYYY-MM-DD.
    fn isoformat(this: &Ref<Moment>) -> Ref<Str> {
        let mut text = Vec::with_capacity(10);
        iso::write_date(&mut text, this.date);
        Str::from_counted(&text, text.len())
    }

    /// Return the text for a format, as time.strftime() does.
    fn strftime(vm: &mut Vm, this: &Ref<Moment>, #[named] format: &Value) -> PyResult<Ref<Str>> {
        this.strftime(vm, this.as_value(), format)
    }

    fn __format__(vm: &mut Vm, this: &Value, format: &Value) -> Step {
        format_by_spec(vm, this, format)
    }

    fn __str__(vm: &mut Vm, this: &Value) -> Step {
        vm.start_call_method(this, s!("isoformat"), &[])
    }

    fn __repr__(this: &Ref<Moment>) -> String {
        format!("{}({}, {}, {})", this.as_value().type_name(), this.date.year(), this.date.month(), this.date.day())
    }

    fn __hash__(this: &Ref<Moment>) -> i64 {
        scatter(this.date.ordinal())
    }

    fn __reduce__(this: &Ref<Moment>) -> PyResult<(Ref<Type>, Ref<Tuple>)> {
        reduction(this.as_value(), &date_state(this.date), &Value::none())
    }
}

#[inline]
pub(super) fn replace_in_date(
    date: Date,
    year: Given<Field>,
    month: Given<Field>,
    day: Given<Field>,
) -> PyResult<Date> {
    valid(Date::new(field_or(year, date.year()), field_or(month, date.month()), field_or(day, date.day())))
}

class!(ISO_CALENDAR_DATE(TUPLE): Tuple = ClassDef::new("datetime.IsoCalendarDate").hidden().sequence());

#[members(ISO_CALENDAR_DATE)]
impl IsoCalendarMethods {
    fn __new__(cls: &Ref<Type>, #[named] year: i32, #[named] week: i32, #[named] weekday: i32) -> PyResult<Ref<Tuple>> {
        Tuple::with_class(cls, &[year, week, weekday].map(Value::from))
    }

    #[getter]
    fn year(this: &Ref<Tuple>) -> Option<Value> {
        this.first().cloned()
    }

    #[getter]
    fn week(this: &Ref<Tuple>) -> Option<Value> {
        this.get(1).cloned()
    }

    #[getter]
    fn weekday(this: &Ref<Tuple>) -> Option<Value> {
        this.get(2).cloned()
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Tuple>) -> PyResult<String> {
        crate::time::named_repr(vm, this, &["year", "week", "weekday"])
    }

    fn __reduce__(this: &Ref<Tuple>) -> PyResult<(&'static Class, (Ref<Tuple>,))> {
        Ok((&TUPLE, (Tuple::from_slice(this)?,)))
    }
}

//! `datetime`, and the payload that it shares with `date`.

use montane_time::civil::{DAY, EPOCH_ORDINAL, SECOND};
use montane_time::{Date, Time, Tm, iso};
use montane_vm::prelude::*;

use super::date::{IntoDate, date_from_state, date_state, replace_in_date};
use super::text::{invalid_iso, iso_argument, parse_by_format, repr_with_zone, write_clock};
use super::time::{TimeOfDay, clock_getters, time_fields, time_state};
use super::tzinfo::{Timezone, checked_tzinfo, daylight_saving, utc_offset, zone_name};
use super::{Delta, Field, call_subclass, pickled, reduction, scatter, valid};
use crate::time::StructTime;

/// A `datetime`, or a `date`, which is naive and at midnight.
#[derive(Clone, State)]
pub struct Moment {
    #[state(serde)]
    pub date: Date,
    #[state(serde)]
    pub time: Time,
    pub fold: bool,
    pub tzinfo: Value,
}

class!(pub DATE: Moment = ClassDef::new("datetime.date").subclassable().doc("A day of the Gregorian calendar."));
class!(pub DATETIME(DATE): Moment = ClassDef::new("datetime.datetime").subclassable().doc("A date and a time of day."));

pub(super) fn out_of_range() -> PyErr {
    overflow_error!("date value out of range")
}

impl Moment {
    #[inline]
    pub fn naive(date: Date, time: Time) -> Self {
        Self { date, time, fold: false, tzinfo: Value::none() }
    }

    #[inline]
    fn on(date: Date, TimeOfDay { time, fold, tzinfo }: TimeOfDay) -> Self {
        Self { date, time, fold, tzinfo }
    }

    /// `Some` for a `datetime`, but not for a plain `date`.
    #[inline]
    pub fn datetime(value: &Value) -> Option<&Ref<Self>> {
        value
            .downcast()
            .filter(|_| value.has_class(&DATETIME) || (!value.has_class(&DATE) && value.is_instance(&DATETIME)))
    }

    /// Microseconds since the clock showed 1970-01-01 00:00.
    #[inline]
    pub fn wall(&self) -> i64 {
        (self.date.ordinal() - EPOCH_ORDINAL) * DAY + self.time.micros()
    }

    pub(crate) fn wall_seconds(&self) -> i64 {
        self.wall().div_euclid(SECOND)
    }

    /// What the same clock shows this many days and microseconds later.
    #[inline]
    pub(super) fn plus(&self, days: i64, micros: i64) -> PyResult<Self> {
        let micros = self.time.micros() + micros;
        let date = self.date.plus_days(days + micros.div_euclid(DAY)).ok_or_else(out_of_range)?;
        Ok(Self { date, time: Time::from_micros(micros), fold: false, tzinfo: self.tzinfo.clone() })
    }

    #[inline]
    pub(crate) fn shifted(&self, micros: i64) -> PyResult<Self> {
        self.plus(0, micros)
    }

    /// An instance of `cls`, which is called unless it is `datetime` itself.
    #[inline]
    pub(crate) fn build(self, vm: &mut Vm, cls: &Ref<Type>) -> PyResult<Value> {
        if cls.is(&DATETIME) {
            return Ref::with_class(cls, self).map(Value::from);
        }
        let fields = [&self.date_fields()[..], &time_fields(self.time)].concat();
        call_subclass(vm, cls, &fields, &self.tzinfo, self.fold)
    }

    fn date_fields(&self) -> [i64; 3] {
        [self.date.year(), self.date.month(), self.date.day()]
    }
}

#[inline]
pub(super) fn offset_of(vm: &mut Vm, moment: &Ref<Moment>) -> PyResult<Option<i64>> {
    utc_offset(vm, &moment.tzinfo, moment.as_value())
}

/// The offset that the moment would have with this `fold`.
pub(super) fn offset_with_fold(vm: &mut Vm, moment: &Ref<Moment>, fold: bool) -> PyResult<Option<i64>> {
    if fold == moment.fold || moment.tzinfo.is_none() || moment.tzinfo.exact::<Timezone>().is_some() {
        return offset_of(vm, moment);
    }
    offset_of(vm, &Ref::with_class(&moment.as_value().class(), Moment { fold, ..Moment::clone(moment) })?)
}

clock_getters!(DATETIME, Moment);

#[members(DATETIME)]
#[expect(clippy::too_many_arguments)]
impl DateTimeMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named] year: Given<&Value>,
        #[named] month: Given<&Value>,
        #[named] day: Given<&Value>,
        #[named] hour: Given<Field>,
        #[named] minute: Given<Field>,
        #[named] second: Given<Field>,
        #[named] microsecond: Given<Field>,
        #[named] tzinfo: Given<&Value>,
        #[keyword] fold: Given<Field>,
    ) -> PyResult<Ref<Moment>> {
        if let Some(state) =
            pickled::<10>(year.0).filter(|state| day.0.is_none() && (1..=12).contains(&(state[2] & 0x7f)))
        {
            let time = TimeOfDay::from_state(&state[4..], state[2] >= 0x80, month.0)?;
            return Ref::with_class(cls, Moment::on(date_from_state(&state)?, time));
        }
        let (year, month) = (Field::required(vm, year, "year", 1)?, Field::required(vm, month, "month", 2)?);
        let date = valid(Date::new(year, month, Field::required(vm, day, "day", 3)?))?;
        let time = TimeOfDay::replacing(
            (Time::MIN, false, &Value::none()),
            [hour, minute, second, microsecond],
            tzinfo,
            fold,
        )?;
        Ref::with_class(cls, Moment::on(date, time))
    }

    /// Return the datetime with new values for the given fields.
    #[alias("__replace__")]
    fn replace(
        vm: &mut Vm,
        this: &Ref<Moment>,
        #[named] year: Given<Field>,
        #[named] month: Given<Field>,
        #[named] day: Given<Field>,
        #[named] hour: Given<Field>,
        #[named] minute: Given<Field>,
        #[named] second: Given<Field>,
        #[named] microsecond: Given<Field>,
        #[named] tzinfo: Given<&Value>,
        #[keyword] fold: Given<Field>,
    ) -> PyResult<Value> {
        let date = replace_in_date(this.date, year, month, day)?;
        let time = TimeOfDay::replacing(
            (this.time, this.fold, &this.tzinfo),
            [hour, minute, second, microsecond],
            tzinfo,
            fold,
        )?;
        Moment::on(date, time).build(vm, &this.as_value().class())
    }

    /// Return the datetime with the fields of a date and a time.
    fn combine(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named] date: &Value,
        #[named] time: &Value,
        #[named] tzinfo: Given<&Value>,
    ) -> PyResult<Value> {
        let wrong = |which, given: &Value| type_error!("combine() argument {which}, not {}", given.type_name());
        let date = date.downcast::<Moment>().ok_or_else(|| wrong("1 must be datetime.date", date))?.date;
        let time = time.downcast::<TimeOfDay>().ok_or_else(|| wrong("2 must be datetime.time", time))?;
        Moment { date, time: time.time, fold: time.fold, tzinfo: checked_tzinfo(tzinfo.0.unwrap_or(&time.tzinfo))? }
            .build(vm, cls)
    }

    /// Return the datetime of a string in ISO 8601 format.
    fn fromisoformat(vm: &mut Vm, cls: &Ref<Type>, string: &Value) -> PyResult<Value> {
        let (date, written) = iso::parse_datetime(iso_argument(vm, string)?).ok_or_else(|| invalid_iso(vm, string))?;
        let tzinfo = written.offset.map(|offset| Timezone::value(vm, offset, None)).transpose()?.into();
        let (date, (time, next_day)) = (valid(date)?, valid(written.time())?);
        let date = if next_day { valid(Date::from_ordinal(date.ordinal() + 1))? } else { date };
        Moment { date, time, fold: false, tzinfo }.build(vm, cls)
    }

    /// Parse a string according to a format, as time.strptime() does.
    fn strptime(vm: &mut Vm, cls: &Ref<Type>, string: &Ref<Str>, format: &Ref<Str>) -> PyResult<Value> {
        let parsed = parse_by_format(vm, string, format)?;
        let date = valid(Date::new(parsed.tm.year, parsed.tm.month, parsed.tm.day))?;
        Moment::on(date, TimeOfDay::parsed(vm, &parsed)?).build(vm, cls)
    }

    #[constant]
    fn min(vm: &mut Vm) -> PyResult<Value> {
        Moment::naive(Date::MIN, Time::MIN).build(vm, &DATETIME)
    }

    #[constant]
    fn max(vm: &mut Vm) -> PyResult<Value> {
        Moment::naive(Date::MAX, Time::MAX).build(vm, &DATETIME)
    }

    /// Return the date.
    fn date(this: &Ref<Moment>) -> Value {
        this.date.into_value()
    }

    /// Return the time of day, without the time zone.
    fn time(this: &Ref<Moment>) -> Ref<TimeOfDay> {
        Ref::new(TimeOfDay { fold: this.fold, ..TimeOfDay::naive(this.time) })
    }

    /// Return the time of day, with the time zone.
    fn timetz(this: &Ref<Moment>) -> Ref<TimeOfDay> {
        Ref::new(TimeOfDay { time: this.time, fold: this.fold, tzinfo: this.tzinfo.clone() })
    }

    /// Return self.tzinfo.utcoffset(self).
    fn utcoffset(vm: &mut Vm, this: &Ref<Moment>) -> PyResult<Option<Delta>> {
        Ok(offset_of(vm, this)?.map(Delta::from_micros))
    }

    /// Return self.tzinfo.dst(self).
    fn dst(vm: &mut Vm, this: &Ref<Moment>) -> PyResult<Option<Delta>> {
        Ok(daylight_saving(vm, &this.tzinfo, this.as_value())?.map(Delta::from_micros))
    }

    /// Return self.tzinfo.tzname(self).
    fn tzname(vm: &mut Vm, this: &Ref<Moment>) -> PyResult<Option<Ref<Str>>> {
        zone_name(vm, &this.tzinfo, this.as_value())
    }

    /// Return a time tuple like that of time.localtime().
    fn timetuple(vm: &mut Vm, this: &Ref<Moment>) -> PyResult<Value> {
        let is_dst = daylight_saving(vm, &this.tzinfo, this.as_value())?.map_or(-1, |saving| i64::from(saving != 0));
        StructTime::zoneless(Tm::new(this.date, this.time, is_dst)).into_value()
    }

    /// Return a time tuple in UTC, like that of time.gmtime().
    fn utctimetuple(vm: &mut Vm, this: &Ref<Moment>) -> PyResult<Value> {
        let utc = this.shifted(-offset_of(vm, this)?.unwrap_or(0))?;
        StructTime::zoneless(Tm::new(utc.date, utc.time, 0)).into_value()
    }

    /// Return the datetime as YYYY-MM-DDTHH:MM:SS[.ffffff][+HH:MM].
    fn isoformat(
        vm: &mut Vm,
        this: &Ref<Moment>,
        #[named] sep: Given<&Value>,
        #[named] timespec: Given<&str>,
    ) -> PyResult<Ref<Str>> {
        let sep = sep.0.unwrap_or(s!("T").as_value());
        let wrong = |given| type_error!("isoformat() argument 1 must be a unicode character, not {given}");
        let sep = sep.downcast::<Str>().ok_or_else(|| wrong(sep.type_name()))?;
        if sep.len() != 1 {
            return Err(wrong(format!("a string of length {}", sep.len())));
        }
        let mut text = Vec::with_capacity(40);
        iso::write_date(&mut text, this.date);
        text.extend_from_slice(sep.as_bytes());
        write_clock(&mut text, this.time, timespec.0, offset_of(vm, this)?)?;
        Ok(Str::from_counted(&text, text.len() + 1 - sep.byte_len()))
    }

    fn __str__(vm: &mut Vm, this: &Value) -> Step {
        vm.start_call_method(this, s!("isoformat"), &[s!(" ").into()])
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Moment>) -> PyResult<String> {
        let fold = if this.fold { ", fold=1" } else { "" };
        Ok(repr_with_zone(vm, this.as_value(), &this.date_fields(), this.time, fold, &this.tzinfo)? + ")")
    }

    fn __hash__(vm: &mut Vm, this: &Ref<Moment>) -> PyResult<i64> {
        Ok(scatter(this.wall() - offset_with_fold(vm, this, false)?.unwrap_or(0)))
    }

    #[alias("__reduce__")]
    fn __reduce_ex__(this: &Ref<Moment>, #[default(2)] protocol: i32) -> PyResult<(Ref<Type>, Ref<Tuple>)> {
        let mut state = [&date_state(this.date)[..], &time_state(this.time)].concat();
        state[2] |= u8::from(this.fold && protocol > 3) << 7;
        reduction(this.as_value(), &state, &this.tzinfo)
    }
}

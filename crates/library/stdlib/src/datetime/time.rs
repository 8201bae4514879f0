//! `time`

use montane_time::strptime::Parsed;
use montane_time::{Date, Time, iso};
use montane_vm::prelude::*;

use super::text::{format_by_spec, invalid_iso, iso_argument, parse_by_format, repr_with_zone, write_clock};
use super::tzinfo::{Timezone, checked_tzinfo, daylight_saving, utc_offset, zone_name};
use super::{Delta, Field, Moment, call_subclass, field_or, pickled, reduction, scatter, valid};

#[derive(State)]
pub struct TimeOfDay {
    #[state(serde)]
    pub time: Time,
    pub fold: bool,
    pub tzinfo: Value,
}

class!(pub TIME: TimeOfDay = ClassDef::new("datetime.time").subclassable().doc("A time of day, with or without a time zone."));

pub(super) fn time_fields(time: Time) -> [i64; 4] {
    [time.hour(), time.minute(), time.second(), time.microsecond()]
}

impl TimeOfDay {
    pub fn naive(time: Time) -> Self {
        Self { time, fold: false, tzinfo: Value::none() }
    }

    /// Takes what is given, as constructors and `replace` do, and the rest from the three arguments before.
    #[inline]
    pub(super) fn replacing(
        (time, old_fold, old_tzinfo): (Time, bool, &Value),
        [hour, minute, second, microsecond]: [Given<Field>; 4],
        tzinfo: Given<&Value>,
        fold: Given<Field>,
    ) -> PyResult<Self> {
        let (hour, minute) = (field_or(hour, time.hour()), field_or(minute, time.minute()));
        let time =
            valid(Time::new(hour, minute, field_or(second, time.second()), field_or(microsecond, time.microsecond())))?;
        match field_or(fold, old_fold.into()) {
            fold @ (0 | 1) => {
                Ok(Self { time, fold: fold == 1, tzinfo: checked_tzinfo(tzinfo.0.unwrap_or(old_tzinfo))? })
            }
            fold => Err(value_error!("fold must be either 0 or 1, not {fold}")),
        }
    }

    pub(super) fn from_state(state: &[u8], fold: bool, tzinfo: Option<&Value>) -> PyResult<Self> {
        let microsecond = state[3..].iter().fold(0, |number, &byte| number << 8 | i64::from(byte));
        let time = valid(Time::new((state[0] & 0x7f).into(), state[1].into(), state[2].into(), microsecond))?;
        let tzinfo =
            tzinfo.map_or(Ok(Value::none()), checked_tzinfo).map_err(|_| type_error!("bad tzinfo state arg"))?;
        Ok(Self { time, fold, tzinfo })
    }

    pub(super) fn parsed(vm: &mut Vm, parsed: &Parsed) -> PyResult<Self> {
        let name = parsed.zone_name.as_deref().map(Str::new);
        let tzinfo = parsed.offset.map(|offset| Timezone::value(vm, offset, name)).transpose()?.into();
        let time = valid(Time::new(parsed.tm.hour, parsed.tm.minute, parsed.tm.second, parsed.microsecond))?;
        Ok(Self { time, fold: false, tzinfo })
    }

    /// An instance of `cls`, which is called unless it is `time` itself.
    fn build(self, vm: &mut Vm, cls: &Ref<Type>) -> PyResult<Value> {
        if cls.is(&TIME) {
            Ok(Ref::new(self).into())
        } else {
            call_subclass(vm, cls, &time_fields(self.time), &self.tzinfo, self.fold)
        }
    }

    fn offset(&self, vm: &mut Vm) -> PyResult<Option<i64>> {
        utc_offset(vm, &self.tzinfo, &Value::none())
    }
}

pub(super) fn time_state(time: Time) -> [u8; 6] {
    let [hour, minute, second, micros] = time_fields(time);
    [hour, minute, second, micros >> 16, micros >> 8, micros].map(|field| field as u8)
}

fn compare(vm: &mut Vm, op: CompareOp, this: &TimeOfDay, other: &Value) -> PyResult<Option<bool>> {
    let Some(other) = other.downcast::<TimeOfDay>() else { return Ok(None) };
    let (a, b) = if this.tzinfo.is(&other.tzinfo) { (None, None) } else { (this.offset(vm)?, other.offset(vm)?) };
    if a.is_some() != b.is_some() {
        return super::arithmetic::naive_against_aware(op, "times");
    }
    Ok(Some(op.holds((this.time.micros() - a.unwrap_or(0)).partial_cmp(&(other.time.micros() - b.unwrap_or(0))))))
}

comparisons!(TIME, TimeComparisons, &Ref<TimeOfDay>, compare);

/// Declares the getters that `time` and `datetime` share.
macro_rules! clock_getters {
    ($class:ident, $payload:ty) => {
        $crate::datetime::time::clock_getters!($class, $payload; hour, minute, second, microsecond);
    };
    ($class:ident, $payload:ty; $($field:ident),*) => {
        #[members($class)]
        impl ClockGetters {
            $(
                #[getter]
                fn $field(this: &Ref<$payload>) -> i64 {
                    this.time.$field()
                }
            )*

            #[getter]
            fn tzinfo(this: &Ref<$payload>) -> Value {
                this.tzinfo.clone()
            }

            #[getter]
            fn fold(this: &Ref<$payload>) -> i64 {
                this.fold.into()
            }

            #[constant]
            fn resolution() -> Delta {
                Delta::from_micros(1)
            }
        }
    };
}

pub(super) use clock_getters;

clock_getters!(TIME, TimeOfDay);

#[members(TIME)]
#[expect(clippy::too_many_arguments)]
impl TimeMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named] hour: Given<&Value>,
        #[named] minute: Given<&Value>,
        #[named] second: Given<Field>,
        #[named] microsecond: Given<Field>,
        #[named] tzinfo: Given<&Value>,
        #[keyword] fold: Given<Field>,
    ) -> PyResult<Ref<TimeOfDay>> {
        if let Some(state) = pickled::<6>(hour.0).filter(|state| second.0.is_none() && state[0] & 0x7f < 24) {
            return Ref::with_class(cls, TimeOfDay::from_state(&state, state[0] >= 0x80, minute.0)?);
        }
        let mut field =
            |given: Given<&Value>| given.0.map(|value| Field::of(vm, value).map(Field)).transpose().map(Given);
        let fields = [field(hour)?, field(minute)?, second, microsecond];
        Ref::with_class(cls, TimeOfDay::replacing((Time::MIN, false, &Value::none()), fields, tzinfo, fold)?)
    }

    /// Return the time with new values for the given fields.
    #[alias("__replace__")]
    fn replace(
        vm: &mut Vm,
        this: &Ref<TimeOfDay>,
        #[named] hour: Given<Field>,
        #[named] minute: Given<Field>,
        #[named] second: Given<Field>,
        #[named] microsecond: Given<Field>,
        #[named] tzinfo: Given<&Value>,
        #[keyword] fold: Given<Field>,
    ) -> PyResult<Value> {
        let old = (this.time, this.fold, &this.tzinfo);
        TimeOfDay::replacing(old, [hour, minute, second, microsecond], tzinfo, fold)?
            .build(vm, &this.as_value().class())
    }

    /// Return the time of a string in ISO 8601 format.
    fn fromisoformat(vm: &mut Vm, cls: &Ref<Type>, string: &Value) -> PyResult<Value> {
        let text = iso_argument(vm, string)?;
        let written =
            iso::parse_time(text.strip_prefix(b"T").unwrap_or(text)).ok_or_else(|| invalid_iso(vm, string))?;
        let tzinfo = written.offset.map(|offset| Timezone::value(vm, offset, None)).transpose()?.into();
        TimeOfDay { time: valid(written.time())?.0, fold: false, tzinfo }.build(vm, cls)
    }

    /// Parse a string according to a format, as time.strptime() does.
    fn strptime(vm: &mut Vm, cls: &Ref<Type>, string: &Ref<Str>, format: &Ref<Str>) -> PyResult<Value> {
        let parsed = parse_by_format(vm, string, format)?;
        TimeOfDay::parsed(vm, &parsed)?.build(vm, cls)
    }

    #[constant]
    fn min() -> Ref<TimeOfDay> {
        Ref::new(TimeOfDay::naive(Time::MIN))
    }

    #[constant]
    fn max() -> Ref<TimeOfDay> {
        Ref::new(TimeOfDay::naive(Time::MAX))
    }

    /// Return self.tzinfo.utcoffset(None).
    fn utcoffset(vm: &mut Vm, this: &Ref<TimeOfDay>) -> PyResult<Option<Delta>> {
        Ok(this.offset(vm)?.map(Delta::from_micros))
    }

    /// Return self.tzinfo.dst(None).
    fn dst(vm: &mut Vm, this: &Ref<TimeOfDay>) -> PyResult<Option<Delta>> {
        Ok(daylight_saving(vm, &this.tzinfo, &Value::none())?.map(Delta::from_micros))
    }

    /// Return self.tzinfo.tzname(None).
    fn tzname(vm: &mut Vm, this: &Ref<TimeOfDay>) -> PyResult<Option<Ref<Str>>> {
        zone_name(vm, &this.tzinfo, &Value::none())
    }

    /// Return the time as HH:MM:SS[.ffffff][+HH:MM].
    fn isoformat(vm: &mut Vm, this: &Ref<TimeOfDay>, #[named] timespec: Given<&str>) -> PyResult<Ref<Str>> {
        let mut text = Vec::with_capacity(24);
        write_clock(&mut text, this.time, timespec.0, this.offset(vm)?)?;
        Ok(Str::from_counted(&text, text.len()))
    }

    /// Return the text for a format, as time.strftime() does.
    fn strftime(vm: &mut Vm, this: &Ref<TimeOfDay>, #[named] format: &Value) -> PyResult<Ref<Str>> {
        let date = valid(Date::new(1900, 1, 1))?;
        Moment { date, time: this.time, fold: this.fold, tzinfo: this.tzinfo.clone() }.strftime(
            vm,
            &Value::none(),
            format,
        )
    }

    fn __format__(vm: &mut Vm, this: &Value, format: &Value) -> Step {
        format_by_spec(vm, this, format)
    }

    fn __str__(vm: &mut Vm, this: &Value) -> Step {
        vm.start_call_method(this, s!("isoformat"), &[])
    }

    fn __repr__(vm: &mut Vm, this: &Ref<TimeOfDay>) -> PyResult<String> {
        let text = repr_with_zone(vm, this.as_value(), &[], this.time, "", &this.tzinfo)?;
        Ok(text + if this.fold { ", fold=1)" } else { ")" })
    }

    fn __hash__(vm: &mut Vm, this: &Ref<TimeOfDay>) -> PyResult<i64> {
        Ok(scatter(this.time.micros() - this.offset(vm)?.unwrap_or(0)))
    }

    #[alias("__reduce__")]
    fn __reduce_ex__(this: &Ref<TimeOfDay>, #[default(2)] protocol: i32) -> PyResult<(Ref<Type>, Ref<Tuple>)> {
        let mut state = time_state(this.time);
        state[0] |= u8::from(this.fold && protocol > 3) << 7;
        reduction(this.as_value(), &state, &this.tzinfo)
    }
}

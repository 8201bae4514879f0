//! Between datetimes and instants: the current time, timestamps, and conversion to another zone.

use montane_time::civil::{DAY_SECONDS, EPOCH_ORDINAL, SECOND};
use montane_time::{Date, Time};
use montane_types::OsFunction;
use montane_vm::prelude::*;

use super::date::build_date;
use super::moment::{DATE, offset_of};
use super::tzinfo::{Timezone, checked_tzinfo, utc};
use super::{DATETIME, Moment, valid};
use crate::time::{ask_host, local_zone, split_timestamp, time_overflow, unix_nanos};

fn from_wall(seconds: i64, micros: i64) -> PyResult<Moment> {
    if seconds.unsigned_abs() >= 1 << 56 {
        return Err(time_overflow());
    }
    let date = valid(Date::from_ordinal(seconds.div_euclid(DAY_SECONDS) + EPOCH_ORDINAL))?;
    Ok(Moment::naive(date, Time::from_micros(seconds.rem_euclid(DAY_SECONDS) * SECOND + micros)))
}

fn local(vm: &mut Vm, seconds: i64, micros: i64) -> PyResult<Moment> {
    let (wall, fold) = local_zone(vm).wall(seconds);
    Ok(Moment { fold, ..from_wall(wall, micros)? })
}

/// `tz.fromutc(cls(…))` of a time in UTC.
#[inline]
fn from_utc(vm: &mut Vm, cls: &Ref<Type>, utc: Moment, tz: &Value) -> Step {
    let utc = Moment { tzinfo: tz.clone(), ..utc };
    if let Some(fixed) = tz.exact::<Timezone>() {
        return utc.shifted(fixed.offset)?.build(vm, cls).map(Flow::ready);
    }
    let utc = utc.build(vm, cls)?;
    vm.start_call_method(tz, s!("fromutc"), &[utc])
}

/// The datetime at an instant, in local time unless there is a zone.
fn at_instant(vm: &mut Vm, cls: &Ref<Type>, (seconds, micros): (i64, i64), tz: Option<&Value>) -> Step {
    match tz {
        Some(tz) => from_utc(vm, cls, from_wall(seconds, micros)?, &checked_tzinfo(tz)?),
        None => local(vm, seconds, micros)?.build(vm, cls).map(Flow::ready),
    }
}

/// Gives the host's date or datetime the class that was asked for.
#[derive(State)]
struct FromHost {
    class: Ref<Type>,
    drops_zone: bool,
}

resumable!(FromHost, "datetime.from_host");

impl Sequel for FromHost {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let answer = outcome?.value();
        let moment =
            answer.downcast::<Moment>().ok_or_else(|| type_error!("the host's clock gave a {}", answer.type_name()))?;
        if !self.class.is_subclass(&DATETIME) {
            return build_date(vm, &self.class, moment.date).map(Flow::ready);
        }
        let moment = if self.drops_zone { Moment::naive(moment.date, moment.time) } else { Moment::clone(moment) };
        moment.build(vm, &self.class).map(Flow::ready)
    }
}

fn now(vm: &mut Vm, cls: &Ref<Type>, tz: Option<&Value>, drops_zone: bool) -> Step {
    let Some(nanos) = unix_nanos(vm) else {
        let step = ask_host(vm, OsFunction::DatetimeNow, &[tz.map(checked_tzinfo).transpose()?.into()]);
        return vm.then(step, FromHost { class: cls.clone(), drops_zone });
    };
    let (seconds, micros) = (nanos.div_euclid(1_000_000_000) as i64, nanos.rem_euclid(1_000_000_000) as i64 / 1000);
    if drops_zone {
        from_wall(seconds, micros)?.build(vm, cls).map(Flow::ready)
    } else {
        at_instant(vm, cls, (seconds, micros), tz)
    }
}

fn deprecate(vm: &mut Vm, method: &str, replacement: &str) -> PyResult<()> {
    let message = format!(
        "datetime.datetime.{method}() is deprecated and scheduled for removal in a future version. Use timezone-aware \
         objects to represent datetimes in UTC: datetime.datetime.{replacement}."
    );
    vm.warn(&exc::DEPRECATION_WARNING, &message)
}

/// The offset from UTC in microseconds. A naive datetime is in local time.
fn effective_offset(vm: &mut Vm, moment: &Ref<Moment>) -> PyResult<i64> {
    let wall = || moment.wall_seconds();
    Ok(offset_of(vm, moment)?.unwrap_or_else(|| (wall() - local_zone(vm).instant(wall(), moment.fold)) * SECOND))
}

#[members(DATE)]
impl DateTimestamps {
    /// Return the current local date or datetime.
    fn today(vm: &mut Vm, cls: &Ref<Type>) -> Step {
        match unix_nanos(vm) {
            Some(nanos) => {
                vm.start_call_method(cls.as_value(), s!("fromtimestamp"), &[((nanos / 1000) as f64 / 1e6).into()])
            }
            None if cls.is_subclass(&DATETIME) => now(vm, cls, None, false),
            None => {
                let step = ask_host(vm, OsFunction::DateToday, &[]);
                vm.then(step, FromHost { class: cls.clone(), drops_zone: false })
            }
        }
    }

    /// Return the local date at a POSIX timestamp.
    fn fromtimestamp(vm: &mut Vm, cls: &Ref<Type>, timestamp: &Value) -> PyResult<Value> {
        let (seconds, _) = split_timestamp(vm, timestamp, f64::floor)?;
        let date = local(vm, seconds, 0)?.date;
        build_date(vm, cls, date)
    }
}

#[members(DATETIME)]
impl DateTimeTimestamps {
    /// Return the current time in a zone, or the local time.
    fn now(vm: &mut Vm, cls: &Ref<Type>, #[named] tz: Option<&Value>) -> Step {
        now(vm, cls, tz, false)
    }

    /// Return the current time in UTC, as a naive datetime.
    fn utcnow(vm: &mut Vm, cls: &Ref<Type>) -> Step {
        deprecate(vm, "utcnow", "now(datetime.UTC)")?;
        let utc = utc(vm);
        now(vm, cls, Some(&utc), true)
    }

    /// Return the time at a POSIX timestamp, in a zone or in local time.
    fn fromtimestamp(vm: &mut Vm, cls: &Ref<Type>, #[named] timestamp: &Value, #[named] tz: Option<&Value>) -> Step {
        let instant = split_timestamp(vm, timestamp, f64::round_ties_even)?;
        at_instant(vm, cls, instant, tz)
    }

    /// Return the time in UTC at a POSIX timestamp, as a naive datetime.
    fn utcfromtimestamp(vm: &mut Vm, cls: &Ref<Type>, timestamp: &Value) -> PyResult<Value> {
        deprecate(vm, "utcfromtimestamp", "fromtimestamp(timestamp, datetime.UTC)")?;
        let (seconds, micros) = split_timestamp(vm, timestamp, f64::round_ties_even)?;
        from_wall(seconds, micros)?.build(vm, cls)
    }

    /// Return the POSIX timestamp.
    fn timestamp(vm: &mut Vm, this: &Ref<Moment>) -> PyResult<f64> {
        let micros = this.wall() - effective_offset(vm, this)?;
        if this.tzinfo.is_none() || micros.abs() >= 1 << 53 {
            return Ok(micros.div_euclid(SECOND) as f64 + micros.rem_euclid(SECOND) as f64 / 1e6);
        }
        Ok(micros as f64 / 1e6)
    }

    /// Return the same instant in another zone, or in local time.
    fn astimezone(vm: &mut Vm, this: &Ref<Moment>, #[named] tz: Option<&Value>) -> Step {
        if tz.is_some_and(|tz| tz.is(&this.tzinfo)) {
            return Ok(Flow::ready(this));
        }
        let tz = tz.map(checked_tzinfo).transpose()?;
        let utc = this.shifted(-effective_offset(vm, this)?)?;
        let tz = match tz {
            Some(tz) => tz,
            None => {
                let (zone, instant) = (local_zone(vm), utc.wall_seconds());
                Timezone::value(vm, zone.offset(instant) * SECOND, Some(Str::new(&zone.abbreviation(instant))))?
            }
        };
        from_utc(vm, &this.as_value().class(), utc, &tz)
    }
}

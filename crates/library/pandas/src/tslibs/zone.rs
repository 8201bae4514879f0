//! Converting between UTC and wall clocks. Any `tzinfo` will do, since all that is asked of it is `fromutc`.

use montane_frames::time::zone::{Change, Offsets};
use montane_frames::time::{DAY_SECONDS, Instant, NAT, Reso};
use montane_numpy::prelude::*;
use montane_stdlib::datetime::{DATETIME, Delta, Moment};

use super::stamp::{moment_at, wall_of};
use super::{TIME, Unit, map_counts};

/// The years 1 to 9999, in seconds.
const FIRST: i64 = -62_135_596_800;
const LAST: i64 = 253_402_300_799;

/// `tzinfo.utcoffset(moment)` in whole seconds.
pub(super) fn offset_of(vm: &mut Vm, tzinfo: &Value, moment: &Value) -> PyResult<Option<i64>> {
    let answer = vm.call_method(tzinfo, s!("utcoffset"), std::slice::from_ref(moment))?;
    answer
        .downcast::<Delta>()
        .map(|delta| within_a_day(delta.days * DAY_SECONDS + delta.micros / 1_000_000))
        .transpose()
}

fn within_a_day(offset: i64) -> PyResult<i64> {
    if offset.abs() <= DAY_SECONDS {
        return Ok(offset);
    }
    Err(value_error!("offset must be a timedelta strictly between -timedelta(hours=24) and timedelta(hours=24)"))
}

pub(super) struct Zone {
    /// `None` for naive times.
    pub tzinfo: Value,
    fixed: Option<i64>,
}

impl Zone {
    #[inline]
    pub fn new(vm: &mut Vm, tzinfo: &Value) -> PyResult<Self> {
        let fixed = if tzinfo.is_none() {
            Some(0)
        } else {
            match offset_of(vm, tzinfo, &Value::none()) {
                Err(error) if error.is(&exc::ATTRIBUTE_ERROR) || error.is(&exc::TYPE_ERROR) => None,
                answer => answer?,
            }
        };
        Ok(Self { tzinfo: tzinfo.clone(), fixed })
    }

    /// The offset, the `tzinfo` and the `fold` of a `datetime` at an instant. pytz has a `tzinfo` for each offset.
    #[inline]
    pub fn view_at(&self, vm: &mut Vm, instant: i64) -> PyResult<(i64, Value, bool)> {
        match self.fixed {
            Some(offset) => Ok((offset, self.tzinfo.clone(), false)),
            None => self.check(instant).and_then(|()| self.ask(vm, instant)),
        }
    }

    #[inline]
    fn check(&self, seconds: i64) -> PyResult<()> {
        if (FIRST..=LAST).contains(&seconds) {
            return Ok(());
        }
        let reason = moment_at(Instant { seconds, nanos: 0 }, Value::none(), false).err().unwrap_or_default();
        Err(error!(
            exc::NOT_IMPLEMENTED_ERROR,
            "Localizing Timestamps which are outside the range of Python's standard library datetime is not supported ({reason})."
        ))
    }

    fn ask(&self, vm: &mut Vm, instant: i64) -> PyResult<(i64, Value, bool)> {
        let seconds = instant.clamp(FIRST + DAY_SECONDS, LAST - DAY_SECONDS);
        let utc =
            moment_at(Instant { seconds, nanos: 0 }, self.tzinfo.clone(), false).map_err(|it| value_error!("{it}"))?;
        let local = vm.call_method(&self.tzinfo, s!("fromutc"), &[Ref::with_class(&DATETIME, utc)?.into()])?;
        let local = Moment::datetime(&local).ok_or_else(|| type_error!("fromutc() must return a datetime"))?;
        Ok((within_a_day(wall_of(local).seconds - seconds)?, local.tzinfo.clone(), local.fold))
    }
}

/// A zone that is asked about many times.
pub(super) struct Clock {
    zone: Zone,
    offsets: Offsets,
}

impl Clock {
    pub fn new(vm: &mut Vm, tzinfo: &Value, questions: usize) -> PyResult<Self> {
        let zone = Zone::new(vm, tzinfo)?;
        Ok(Self { offsets: Offsets::new(if zone.fixed.is_some() { 0 } else { questions }), zone })
    }

    #[inline]
    pub fn offset_at(&mut self, vm: &mut Vm, instant: i64) -> PyResult<i64> {
        if let Some(offset) = self.zone.fixed {
            return Ok(offset);
        }
        self.zone.check(instant)?;
        self.offsets.at_instant(instant, &mut |instant| vm.charge(1).and_then(|()| Ok(self.zone.ask(vm, instant)?.0)))
    }

    #[inline]
    fn change_at(&mut self, vm: &mut Vm, wall: i64) -> PyResult<Change> {
        if let Some(offset) = self.zone.fixed {
            return Ok(Change::none(offset));
        }
        self.zone.check(wall)?;
        self.offsets.at_wall(wall, &mut |instant| vm.charge(1).and_then(|()| Ok(self.zone.ask(vm, instant)?.0)))
    }
}

/// The count in UTC, if a wall time has just one and it is in range.
#[inline]
fn sole_utc(count: i64, reso: Reso, change: Change) -> Option<i64> {
    count
        .checked_sub(change.before.checked_mul(reso.per_second())?)
        .filter(|utc| *utc != NAT && change.before == change.after)
}

#[cold]
fn beyond_range(vm: &mut Vm, count: i64, reso: Unit, tzinfo: &Value) -> PyErr {
    let args = [count.into(), (reso.0 as i64).into(), tzinfo.clone()];
    let outcome = crate::column::call_helper(vm, "pandas._libs.tslibs.tzconversion", s!("_refuse_wall"), &args);
    outcome.err().unwrap_or_else(|| overflow_error!("the wall time is out of range"))
}

#[members(TIME)]
impl ZoneFunctions {
    fn to_wall(vm: &mut Vm, counts: Array, reso: Unit, tzinfo: &Value) -> PyResult<Array> {
        let mut clock = Clock::new(vm, tzinfo, counts.len())?;
        map_counts(vm, &counts, NAT, |vm, count| {
            let offset = clock.offset_at(vm, reso.0.split(count).seconds)?;
            let wall = count.checked_add(offset.saturating_mul(reso.0.per_second())).filter(|&wall| wall != NAT);
            wall.ok_or_else(|| beyond_range(vm, count, reso, tzinfo))
        })
    }

    /// The counts in UTC, with NaT for wall times that are skipped, repeated or out of range. Three numbers follow for
    /// each of those: the instant of the change, and the offsets before and after it.
    fn to_utc(vm: &mut Vm, counts: Array, reso: Unit, tzinfo: &Value) -> PyResult<(Array, Array)> {
        let (mut clock, mut changes) = (Clock::new(vm, tzinfo, counts.len())?, HeapVec::new());
        let utc = map_counts(vm, &counts, NAT, |vm, count| {
            let change = clock.change_at(vm, reso.0.split(count).seconds)?;
            match sole_utc(count, reso.0, change) {
                Some(utc) => Ok(utc),
                None => changes.add_all(&[change.at, change.before, change.after]).map(|()| NAT),
            }
        })?;
        Ok((utc, Array::from_slice(&changes)?))
    }

    /// As `to_utc` for one count, with `None` in place of NaT.
    fn one_to_utc(vm: &mut Vm, count: i64, reso: Unit, tzinfo: &Value) -> PyResult<Option<i64>> {
        let change = Clock::new(vm, tzinfo, 1)?.change_at(vm, reso.0.split(count).seconds)?;
        Ok(sole_utc(count, reso.0, change))
    }
}

//! `tzinfo` and `timezone`, and asking any `tzinfo` about a moment.

use montane_time::civil::{DAY, SECOND};
use montane_time::iso;
use montane_vm::prelude::*;

use super::{Delta, Moment};
use crate::zoneinfo::{ZONE_INFO, ZoneInfo};

class!(pub TZINFO(OBJECT): Object = ClassDef::new("datetime.tzinfo").subclassable().doc("The base class of time zones."));

#[derive(State)]
#[state(check = Self::is_valid)]
pub struct Timezone {
    /// In microseconds east of UTC.
    pub offset: i64,
    name: Option<Ref<Str>>,
}

class!(pub TIMEZONE(TZINFO): new Timezone = ClassDef::new("datetime.timezone").doc("A fixed offset from UTC."));

#[derive(State)]
struct Utc(Ref<Timezone>);

class!(UTC: Utc = ClassDef::new("@datetime.utc").hidden());

impl Default for Utc {
    fn default() -> Self {
        Self(Ref::new(Timezone { offset: 0, name: None }))
    }
}

/// `timezone.utc`
pub fn utc(vm: &mut Vm) -> Value {
    vm.state::<Utc>().0.to_value()
}

fn checked_offset(vm: &mut Vm, offset: &Ref<Delta>) -> PyResult<i64> {
    if offset.total().abs() >= DAY.into() {
        let shown = vm.repr(offset.as_value())?;
        return Err(value_error!(
            "offset must be a timedelta strictly between -timedelta(hours=24) and timedelta(hours=24), not {shown}"
        ));
    }
    Ok(offset.total() as i64)
}

impl Timezone {
    fn is_valid(&self) -> bool {
        (1 - DAY..DAY).contains(&self.offset)
    }

    /// `timezone(timedelta(microseconds=offset), name)`
    pub(super) fn value(vm: &mut Vm, offset: i64, name: Option<Ref<Str>>) -> PyResult<Value> {
        if offset == 0 && name.is_none() {
            return Ok(utc(vm));
        }
        Ok(Ref::new(Self { offset: checked_offset(vm, &Ref::new(Delta::from_micros(offset)))?, name }).into())
    }

    fn name(&self) -> Ref<Str> {
        self.name.clone().unwrap_or_else(|| Str::new(&iso::offset_name(self.offset)))
    }
}

/// A constructor's `tzinfo` argument.
#[inline]
pub(super) fn checked_tzinfo(tzinfo: &Value) -> PyResult<Value> {
    if tzinfo.is_none() || tzinfo.is_instance(&TZINFO) {
        return Ok(tzinfo.clone());
    }
    Err(type_error!("tzinfo argument must be None or of a tzinfo subclass, not type '{}'", tzinfo.type_name()))
}

fn ask_for_offset(vm: &mut Vm, tzinfo: &Value, method: &Ref<Str>, moment: &Value) -> PyResult<Option<i64>> {
    if tzinfo.is_none() {
        return Ok(None);
    }
    let answer = vm.call_method(tzinfo, method, std::slice::from_ref(moment))?;
    match answer.downcast::<Delta>() {
        Some(offset) => checked_offset(vm, offset).map(Some),
        None if answer.is_none() => Ok(None),
        None => Err(type_error!("tzinfo.{method}() must return None or timedelta, not '{}'", answer.type_name())),
    }
}

/// `tzinfo.utcoffset(moment)` in microseconds, where either may be `None`.
#[inline]
pub(super) fn utc_offset(vm: &mut Vm, tzinfo: &Value, moment: &Value) -> PyResult<Option<i64>> {
    if let Some(fixed) = tzinfo.exact::<Timezone>() {
        return Ok(Some(fixed.offset));
    }
    if let (Some(zone), Some(moment)) = (tzinfo.downcast::<ZoneInfo>(), moment.downcast::<Moment>())
        && tzinfo.has_class(&ZONE_INFO)
    {
        return zone.offset_at(moment).map(|seconds| Some(seconds * SECOND));
    }
    ask_for_offset(vm, tzinfo, s!("utcoffset"), moment)
}

/// `tzinfo.dst(moment)` in microseconds.
pub(super) fn daylight_saving(vm: &mut Vm, tzinfo: &Value, moment: &Value) -> PyResult<Option<i64>> {
    ask_for_offset(vm, tzinfo, s!("dst"), moment)
}

/// `tzinfo.tzname(moment)`
pub(super) fn zone_name(vm: &mut Vm, tzinfo: &Value, moment: &Value) -> PyResult<Option<Ref<Str>>> {
    let name = if tzinfo.is_none() {
        Value::none()
    } else {
        vm.call_method(tzinfo, s!("tzname"), std::slice::from_ref(moment))?
    };
    if name.is_none() {
        return Ok(None);
    }
    name.into_ref()
        .map(Some)
        .map_err(|name| type_error!("tzinfo.tzname() must return None or a string, not '{}'", name.type_name()))
}

/// The argument of `zone.fromutc`.
pub(crate) fn from_utc_argument<'a>(zone: &Value, dt: &'a Value) -> PyResult<&'a Ref<Moment>> {
    let moment = Moment::datetime(dt).ok_or_else(|| type_error!("fromutc: argument must be a datetime"))?;
    if moment.tzinfo.is(zone) { Ok(moment) } else { Err(value_error!("fromutc: dt.tzinfo is not self")) }
}

fn abstract_method(name: &str) -> PyResult<()> {
    Err(error!(exc::NOT_IMPLEMENTED_ERROR, "a tzinfo subclass must implement {name}()"))
}

#[members(TZINFO)]
impl TzinfoMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Object>> {
        Ref::with_class(cls, Object)
    }

    /// Return the offset from UTC at a datetime, east being positive.
    fn utcoffset(_this: &Value, _dt: &Value) -> PyResult<()> {
        abstract_method("utcoffset")
    }

    /// Return the daylight saving adjustment at a datetime.
    fn dst(_this: &Value, _dt: &Value) -> PyResult<()> {
        abstract_method("dst")
    }

    /// Return the name of the time zone at a datetime.
    fn tzname(_this: &Value, _dt: &Value) -> PyResult<()> {
        abstract_method("tzname")
    }

    /// Convert a datetime from UTC to local time.
    fn fromutc(vm: &mut Vm, this: &Value, dt: &Value) -> PyResult<Value> {
        let moment = from_utc_argument(this, dt)?;
        let required = |method| value_error!("fromutc: non-None {method}() result required");
        let offset = utc_offset(vm, this, dt)?.ok_or_else(|| required("utcoffset"))?;
        let standard = offset - daylight_saving(vm, this, dt)?.ok_or_else(|| required("dst"))?;
        let in_standard_time = moment.shifted(standard)?.build(vm, &dt.class())?;
        match daylight_saving(vm, this, &in_standard_time)? {
            None => Err(value_error!("fromutc: tz.dst() gave inconsistent results; cannot convert")),
            Some(0) => Ok(in_standard_time),
            Some(saving) => moment.shifted(standard + saving)?.build(vm, &dt.class()),
        }
    }

    fn __reduce__(vm: &mut Vm, this: &Value) -> PyResult<(Ref<Type>, Value, Value)> {
        let args = match vm.find_attr(this, s!("__getinitargs__"))? {
            Some(method) => vm.call(&method, &[])?,
            None => Tuple::empty().into(),
        };
        Ok((this.class(), args, vm.call_method(this, s!("__getstate__"), &[])?))
    }
}

fn check_moment(method: &str, dt: &Value) -> PyResult<()> {
    if dt.is_none() || Moment::datetime(dt).is_some() {
        return Ok(());
    }
    Err(type_error!("{method}(dt) argument must be a datetime instance or None, not {}", dt.type_name()))
}

fn compare(_: &mut Vm, op: CompareOp, this: &Timezone, other: &Value) -> PyResult<Option<bool>> {
    let other = other.downcast::<Timezone>().filter(|_| matches!(op, CompareOp::Eq | CompareOp::Ne));
    Ok(other.map(|other| op.holds(this.offset.partial_cmp(&other.offset))))
}

comparisons!(TIMEZONE, TimezoneComparisons, &Ref<Timezone>, compare);

#[members(TIMEZONE)]
impl TimezoneMethods {
    fn __new__(
        vm: &mut Vm,
        _cls: &Ref<Type>,
        #[named] offset: &Value,
        #[named] name: Given<&Value>,
    ) -> PyResult<Value> {
        let wrong = |which, given: &Value| type_error!("timezone() argument {which}, not {}", given.type_name());
        let delta = offset.downcast::<Delta>().ok_or_else(|| wrong("1 must be datetime.timedelta", offset))?;
        let name = name
            .0
            .map(|name| name.downcast::<Str>().cloned().ok_or_else(|| wrong("2 must be str", name)))
            .transpose()?;
        let offset = checked_offset(vm, delta)?;
        Timezone::value(vm, offset, name)
    }

    #[constant]
    fn utc(vm: &mut Vm) -> Value {
        utc(vm)
    }

    #[constant]
    fn min(vm: &mut Vm) -> PyResult<Value> {
        Timezone::value(vm, 60 * SECOND - DAY, None)
    }

    #[constant]
    fn max(vm: &mut Vm) -> PyResult<Value> {
        Timezone::value(vm, DAY - 60 * SECOND, None)
    }

    /// Return the fixed offset.
    fn utcoffset(this: &Ref<Timezone>, dt: &Value) -> PyResult<Delta> {
        check_moment("utcoffset", dt).map(|()| Delta::from_micros(this.offset))
    }

    /// Return None.
    fn dst(_this: &Value, dt: &Value) -> PyResult<()> {
        check_moment("dst", dt)
    }

    /// Return the name, or else the offset as 'UTC(+|-)HH:MM'.
    fn tzname(this: &Ref<Timezone>, dt: &Value) -> PyResult<Ref<Str>> {
        check_moment("tzname", dt).map(|()| this.name())
    }

    /// Convert a datetime from UTC to local time.
    fn fromutc(vm: &mut Vm, this: &Ref<Timezone>, dt: &Value) -> PyResult<Value> {
        from_utc_argument(this.as_value(), dt)?.shifted(this.offset)?.build(vm, &dt.class())
    }

    fn __getinitargs__(this: &Ref<Timezone>) -> Ref<Tuple> {
        let offset = Delta::from_micros(this.offset);
        this.name.as_ref().map_or_else(|| tuple![offset], |name| tuple![offset, name])
    }

    fn __hash__(vm: &mut Vm, this: &Ref<Timezone>) -> PyResult<i64> {
        vm.hash(&Delta::from_micros(this.offset).into())
    }

    fn __str__(this: &Ref<Timezone>) -> Ref<Str> {
        this.name()
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Timezone>) -> PyResult<String> {
        let offset = vm.repr(&Delta::from_micros(this.offset).into())?;
        Ok(match &this.name {
            None if this.offset == 0 => "datetime.timezone.utc".to_owned(),
            None => format!("datetime.timezone({offset})"),
            Some(name) => format!("datetime.timezone({offset}, {})", vm.repr(name.as_value())?),
        })
    }
}

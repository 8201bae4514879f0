//! The base of `Timestamp`.
//!
//! Its `datetime` fields are what the clock shows. In a year that `datetime` lacks they say [`STAND_IN_YEAR`].

use montane_frames::time::fields::Field;
use montane_frames::time::{DAY_SECONDS, Instant, NAT, Reso, date_of, parse};
use montane_numpy::prelude::*;
use montane_stdlib::datetime::{DATETIME, Moment};
use montane_time::civil::EPOCH_ORDINAL;
use montane_time::{Date, Time};

use super::span::{Span, hash_as, start_slow_compare};
use super::zone::{Zone, offset_of};
use super::{TIME, Unit, box_counts, is_nat, nat, timedelta_class, timestamp_class};

class!(pub TIMESTAMP(DATETIME): Moment = ClassDef::new("pandas._libs._time._Timestamp").subclassable().members(3));

/// A leap year, so that it has every day.
const STAND_IN_YEAR: i64 = 1972;

/// The value of a `Timestamp`.
#[derive(Clone, Copy)]
pub struct Stamp {
    /// In UTC, unless it is naive.
    pub instant: Instant,
    pub reso: Reso,
    /// Seconds east of UTC.
    offset: i64,
}

/// What the fields of a `datetime` say.
#[inline]
pub fn wall_of(moment: &Moment) -> Instant {
    let Instant { seconds, nanos } = Reso::Micro.split(moment.time.micros());
    Instant { seconds: (moment.date.ordinal() - EPOCH_ORDINAL) * DAY_SECONDS + seconds, nanos }
}

/// The inverse of [`wall_of`], or the reason that `datetime` has no such year.
#[inline]
pub(super) fn moment_at(wall: Instant, tzinfo: Value, fold: bool) -> Result<Moment, String> {
    let date = Date::from_ordinal(wall.day() + EPOCH_ORDINAL).map_err(|invalid| invalid.0)?;
    let time = Time::from_micros(wall.clock() * 1_000_000 + i64::from(wall.nanos / 1000));
    Ok(Moment { date, time, fold, tzinfo })
}

#[cold]
fn stand_in(wall: Instant, tzinfo: Value) -> PyResult<Moment> {
    let (_, month, day) = date_of(wall.day());
    let seconds = montane_frames::time::day_of(STAND_IN_YEAR, month, day) * DAY_SECONDS + wall.clock();
    moment_at(Instant { seconds, ..wall }, tzinfo, false).map_err(|reason| value_error!("{reason}"))
}

impl Stamp {
    /// `Some` for a `Timestamp`.
    #[inline]
    pub fn of(value: &Value) -> Option<Self> {
        let Span { instant, reso } = value.is_instance(&TIMESTAMP).then(|| Span::stored_in(value))??;
        Some(Self { instant, reso, offset: value.member(2)?.as_small_int()? })
    }

    /// As [`Self::of`], for any `datetime` but `NaT`. It also says whether that is aware.
    #[inline]
    pub fn of_any(vm: &mut Vm, value: &Value) -> PyResult<Option<(Self, bool)>> {
        let Some(moment) = Moment::datetime(value) else { return Ok(None) };
        if let Some(stamp) = Self::of(value) {
            return Ok(Some((stamp, !moment.tzinfo.is_none())));
        }
        if is_nat(value) {
            return Ok(None);
        }
        let offset = if moment.tzinfo.is_none() { None } else { offset_of(vm, &moment.tzinfo, value)? };
        let instant = wall_of(moment).plus_seconds(-offset.unwrap_or(0));
        Ok(Some((Self { instant, reso: Reso::Micro, offset: offset.unwrap_or(0) }, offset.is_some())))
    }

    /// In its own unit.
    #[inline]
    pub fn count(self) -> i64 {
        self.span().count()
    }

    #[inline]
    fn span(self) -> Span {
        Span { instant: self.instant, reso: self.reso }
    }

    #[inline]
    fn wall(self) -> Instant {
        self.instant.plus_seconds(self.offset)
    }

    #[inline]
    fn object(self, class: &Ref<Type>, moment: Moment) -> PyResult<Value> {
        let object = Value::from(Ref::with_class(class, moment)?);
        self.span().store_in(&object);
        object.set_member(2, Some(Value::int(self.offset)));
        Ok(object)
    }
}

#[inline]
fn stamp_in(vm: &mut Vm, class: &Ref<Type>, Span { instant, reso }: Span, zone: &Zone) -> PyResult<Value> {
    let (offset, tzinfo, fold) = zone.view_at(vm, instant.seconds)?;
    let stamp = Stamp { instant, reso, offset };
    let moment = moment_at(stamp.wall(), tzinfo, fold).or_else(|_| stand_in(stamp.wall(), zone.tzinfo.clone()))?;
    stamp.object(class, moment)
}

/// A `Timestamp`, or `NaT`. `tzinfo` may be `None`.
pub fn timestamp(vm: &mut Vm, count: i64, reso: Reso, tzinfo: &Value) -> PyResult<Value> {
    let class = timestamp_class(vm)?;
    timestamp_of(vm, &class, count, reso, tzinfo)
}

#[inline]
fn timestamp_of(vm: &mut Vm, class: &Ref<Type>, count: i64, reso: Reso, tzinfo: &Value) -> PyResult<Value> {
    if count == NAT {
        return nat(vm);
    }
    let zone = Zone::new(vm, tzinfo)?;
    stamp_in(vm, class, Span::new(count, reso), &zone)
}

#[inline]
fn stamp(vm: &mut Vm, this: &Value) -> PyResult<Stamp> {
    let found = Stamp::of_any(vm, this)?;
    found.map(|(stamp, _)| stamp).ok_or_else(|| type_error!("expected a Timestamp, not {}", this.type_name()))
}

fn field(vm: &mut Vm, this: &Value, field: Field) -> PyResult<i64> {
    Ok(field.of(stamp(vm, this)?.wall()))
}

/// Two `datetime`s, if both are naive or both aware.
#[inline]
fn comparable(vm: &mut Vm, left: &Value, right: &Value) -> PyResult<Option<(Stamp, Stamp)>> {
    let both = Stamp::of_any(vm, left)?.zip(Stamp::of_any(vm, right)?);
    Ok(both.filter(|(left, right)| left.1 == right.1).map(|(left, right)| (left.0, right.0)))
}

fn compare(vm: &mut Vm, op: CompareOp, this: &Value, other: &Value) -> Step {
    match comparable(vm, this, other)? {
        Some((left, right)) => Ok(Flow::ready(op.holds(left.instant.partial_cmp(&right.instant)))),
        None => start_slow_compare(vm, op, this, other),
    }
}

rich_comparisons!(TIMESTAMP, TimestampComparisons, &Value, compare);

/// `this ± duration`, unless it is for the class's methods in Python to do or to refuse.
fn shifted(vm: &mut Vm, op: BinaryOp, this: &Ref<Moment>, duration: &Value) -> PyResult<Option<Value>> {
    let both = Stamp::of(this.as_value()).zip(Span::of_any(duration));
    let Some(result) = both.and_then(|(stamp, span)| stamp.span().combined(op, span)) else { return Ok(None) };
    let zone = Zone::new(vm, &this.tzinfo)?;
    stamp_in(vm, &this.as_value().class(), result, &zone).map(Some)
}

fn difference(vm: &mut Vm, left: &Value, right: &Value) -> PyResult<Option<Value>> {
    let span = comparable(vm, left, right)?.and_then(|(left, right)| left.span().combined(BinaryOp::Sub, right.span()));
    span.map(|span| span.object(&timedelta_class(vm)?)).transpose()
}

fn or_method(vm: &mut Vm, result: Option<Value>, this: &Value, method: &Ref<Str>, other: &Value) -> Step {
    match result {
        Some(result) => Ok(Flow::ready(result)),
        None => vm.start_call_method(this, method, std::slice::from_ref(other)),
    }
}

#[members(TIMESTAMP)]
impl TimestampMethods {
    fn _from_value_and_reso(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named] value: i64,
        #[named] reso: Unit,
        #[named] tz: &Value,
    ) -> PyResult<Value> {
        timestamp_of(vm, cls, value, reso.0, tz)
    }

    /// With the very fields of a `datetime`, even if its zone skips them. `None` if the unit cannot hold it.
    fn _from_datetime(
        vm: &mut Vm,
        cls: &Ref<Type>,
        source: &Ref<Moment>,
        nanosecond: i64,
        reso: Unit,
    ) -> PyResult<Option<Value>> {
        let mut stamp = Stamp { reso: reso.0, ..stamp(vm, source.as_value())? };
        stamp.instant.nanos += nanosecond.clamp(0, 999) as u32;
        let Some(count) = reso.0.join(stamp.instant) else { return Ok(None) };
        Stamp { instant: reso.0.split(count), ..stamp }.object(cls, Moment::clone(source)).map(Some)
    }

    /// `None` unless the text is a naive date in a common form.
    fn _from_plain_text(vm: &mut Vm, cls: &Ref<Type>, text: &Ref<Str>) -> PyResult<Option<Value>> {
        vm.charge_bytes(text.byte_len())?;
        let parsed = parse::any(text.as_bytes(), false).filter(|parsed| parsed.offset.is_none());
        let count = parsed.and_then(|it| Some((it.precision.reso().join(it.wall)?, it.precision.reso())));
        count.map(|(count, reso)| timestamp_of(vm, cls, count, reso, &Value::none())).transpose()
    }

    #[getter]
    fn _value(vm: &mut Vm, this: &Value) -> PyResult<i64> {
        Ok(stamp(vm, this)?.count())
    }

    #[getter]
    fn _creso(vm: &mut Vm, this: &Value) -> PyResult<i64> {
        Ok(stamp(vm, this)?.reso as i64)
    }

    /// Seconds east of UTC.
    #[getter]
    fn _offset(vm: &mut Vm, this: &Value) -> PyResult<i64> {
        Ok(stamp(vm, this)?.offset)
    }

    /// The date, in days since 1970.
    #[getter]
    fn _day_number(vm: &mut Vm, this: &Value) -> PyResult<i64> {
        field(vm, this, Field::Days)
    }

    #[getter]
    fn year(vm: &mut Vm, this: &Ref<Moment>) -> PyResult<i64> {
        match this.date.year() {
            STAND_IN_YEAR if Stamp::of(this.as_value()).is_some() => field(vm, this.as_value(), Field::Year),
            year => Ok(year),
        }
    }

    #[getter]
    fn nanosecond(vm: &mut Vm, this: &Value) -> PyResult<i64> {
        field(vm, this, Field::Nanosecond)
    }

    #[getter]
    fn quarter(vm: &mut Vm, this: &Value) -> PyResult<i64> {
        field(vm, this, Field::Quarter)
    }

    #[getter]
    fn week(vm: &mut Vm, this: &Value) -> PyResult<i64> {
        field(vm, this, Field::IsoWeek)
    }

    #[getter]
    fn day_of_week(vm: &mut Vm, this: &Value) -> PyResult<i64> {
        field(vm, this, Field::Weekday)
    }

    #[getter]
    fn day_of_year(vm: &mut Vm, this: &Value) -> PyResult<i64> {
        field(vm, this, Field::DayOfYear)
    }

    #[getter]
    fn days_in_month(vm: &mut Vm, this: &Value) -> PyResult<i64> {
        field(vm, this, Field::DaysInMonth)
    }

    fn weekday(vm: &mut Vm, this: &Value) -> PyResult<i64> {
        field(vm, this, Field::Weekday)
    }

    fn __hash__(vm: &mut Vm, this: &Ref<Moment>) -> PyResult<Value> {
        let stamp = stamp(vm, this.as_value())?;
        let fits = this.date.year() != STAND_IN_YEAR || Field::Year.of(stamp.wall()) == STAND_IN_YEAR;
        hash_as(vm, &DATETIME, this.as_value(), stamp.span(), fits)
    }

    #[alias("__radd__")]
    fn __add__(vm: &mut Vm, this: &Ref<Moment>, other: &Value) -> Step {
        let result = shifted(vm, BinaryOp::Add, this, other)?;
        or_method(vm, result, this.as_value(), s!("_add"), other)
    }

    fn __sub__(vm: &mut Vm, this: &Ref<Moment>, other: &Value) -> Step {
        let result = match shifted(vm, BinaryOp::Sub, this, other)? {
            None => difference(vm, this.as_value(), other)?,
            result => result,
        };
        or_method(vm, result, this.as_value(), s!("_subtract"), other)
    }

    fn __rsub__(vm: &mut Vm, this: &Value, other: &Value) -> Step {
        let result = difference(vm, other, this)?;
        or_method(vm, result, this, s!("_subtract_from"), other)
    }
}

#[members(TIME)]
impl StampFunctions {
    /// `form` is `timestamp`, `datetime`, `date` or `time`.
    fn box_moments(vm: &mut Vm, counts: Array, reso: Unit, tzinfo: &Value, form: &str) -> PyResult<Array> {
        let (class, missing, zone) = (timestamp_class(vm)?, nat(vm)?, Zone::new(vm, tzinfo)?);
        if form == "timestamp" {
            return box_counts(vm, &counts, &missing, |vm, count| {
                stamp_in(vm, &class, Span::new(count, reso.0), &zone)
            });
        }
        box_counts(vm, &counts, &missing, |vm, count| {
            let instant = reso.0.split(count);
            let (offset, tzinfo, fold) = zone.view_at(vm, instant.seconds)?;
            let moment =
                moment_at(instant.plus_seconds(offset), tzinfo, fold).map_err(|reason| value_error!("{reason}"))?;
            if form == "date" {
                return Ok(Ref::new(Moment { time: Time::MIN, fold: false, tzinfo: Value::none(), ..moment }).into());
            }
            let datetime = Value::from(Ref::with_class(&DATETIME, moment)?);
            if form == "time" { vm.call_method(&datetime, s!("timetz"), &[]) } else { Ok(datetime) }
        })
    }
}

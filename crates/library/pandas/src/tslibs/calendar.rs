//! Fields, calendar offsets and periods. Counts are wall times. For the pairs that some give, see [`super::arithmetic`].

use std::num::NonZeroU8;

use montane_frames::time::anchors::{Anchors, MonthDay, shift_months};
use montane_frames::time::fields::Field;
use montane_frames::time::parse::Precision;
use montane_frames::time::period::Frequency;
use montane_frames::time::{DAY_SECONDS, Instant, MAX_DAYS, NAT, Reso, is_valid};
use montane_numpy::prelude::*;

use super::{PIECE, TIME, Unit, map_counts, try_counts};

/// A parameter that is pandas's code for the frequency of a period.
#[derive(Clone, Copy)]
pub(super) struct Code(pub Frequency);

impl FromValue<'_> for Code {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        let code = vm.to_i64(value)?;
        Frequency::from_code(code).map(Self).ok_or_else(|| value_error!("Unknown freq: {code}"))
    }
}

/// A parameter that is a day of the month: its number, or pandas's name for it.
#[derive(Clone, Copy)]
struct Day(MonthDay);

impl Day {
    fn of(value: &Value) -> PyResult<MonthDay> {
        Ok(match (value.as_small_int(), value.downcast::<Str>().and_then(|name| name.as_str())) {
            (Some(day @ 1..=31), _) => MonthDay::Numbered(day as u8),
            (_, Some("start")) => MonthDay::First,
            (_, Some("end")) => MonthDay::Last,
            (_, Some("business_start")) => MonthDay::FirstBusiness,
            (_, Some("business_end")) => MonthDay::LastBusiness,
            (_, name) => return Err(value_error!("{}", name.unwrap_or("no such day of the month"))),
        })
    }
}

impl FromValue<'_> for Day {
    fn from_value(_: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        Self::of(value).map(Self)
    }
}

/// A parameter that is `()` for business days, `(weekday,)`, `(day, day)` of each month, or `(every, month, day)`.
struct Rule(Anchors);

impl FromValue<'_> for Rule {
    fn from_value(vm: &mut Vm, value: &Value, site: Site) -> PyResult<Self> {
        let wrong = || site.wrong_type("a rule", value);
        Ok(Self(match &value.downcast::<Tuple>().ok_or_else(wrong)?[..] {
            [] => Anchors::Business,
            [weekday] => Anchors::Weekly(vm.to_i64(weekday)?.rem_euclid(7) as u8),
            [first, second] => Anchors::TwiceMonthly(Day::of(first)?, Day::of(second)?),
            [every, month, day] => Anchors::Monthly {
                every: NonZeroU8::new(vm.to_i64(every)? as u8).ok_or_else(wrong)?,
                month: vm.to_i64(month)? as i32,
                day: Day::of(day)?,
            },
            _ => return Err(wrong()),
        }))
    }
}

fn field_named(name: &str) -> PyResult<Field> {
    Field::named(name).ok_or_else(|| value_error!("Field {name} not supported"))
}

fn within_reach(day: i64) -> Option<i64> {
    (day.unsigned_abs() <= MAX_DAYS as u64).then_some(day)
}

/// The same time on another day. Most columns have runs of one day, so the last answer is kept.
fn move_days(
    vm: &mut Vm,
    counts: &Array,
    reso: Reso,
    target: &dyn Fn(i64) -> Option<i64>,
) -> PyResult<(Array, Option<i64>)> {
    let last = std::cell::Cell::new((i64::MIN, None));
    try_counts(vm, counts, |count| {
        let day = reso.split(count).day();
        if last.get().0 != day {
            last.set((day, target(day)));
        }
        let moved = i128::from(count) + i128::from(last.get().1? - day) * i128::from(reso.per_day());
        i64::try_from(moved).ok().filter(|moved| *moved != NAT)
    })
}

/// The fields of a period, which has two more than a moment.
fn period_field(frequency: Frequency, name: &str) -> PyResult<impl Fn(i64) -> Option<i64>> {
    let field = if name == "qyear" { None } else { Some(field_named(name)?) };
    Ok(move |ordinal| {
        let moment = frequency.moment(ordinal)?;
        Some(match field {
            None => frequency.quarter(moment).0,
            Some(Field::Quarter) => frequency.quarter(moment).1,
            Some(field) => field.of(moment),
        })
    })
}

/// One count for each row of six columns: the year, month, day, hour, minute and second.
fn map_parts(vm: &mut Vm, columns: &[Value], convert: &dyn Fn([i64; 6]) -> Option<i64>) -> PyResult<Array> {
    let elements = |column| montane_numpy::coerce::array(vm, column, None)?.elements::<i64>(vm);
    let columns = columns.iter().map(elements).collect::<PyResult<Vec<_>>>()?;
    let length = columns.first().map_or(0, |column| column.len());
    if columns.len() != 6 || columns.iter().any(|column| column.len() != length) {
        return Err(value_error!("expected six arrays of one length"));
    }
    let columns: [&[i64]; 6] = std::array::from_fn(|index| &columns[index][..]);
    Array::build(&[length], |out: &mut [i64]| {
        for (row, out) in out.iter_mut().enumerate() {
            if row % PIECE == 0 {
                vm.charge_items(PIECE)?;
            }
            *out = convert(columns.map(|column| column[row])).unwrap_or(NAT);
        }
        Ok(())
    })
}

fn precision_of(wall: Instant) -> Precision {
    match (wall.nanos, wall.clock()) {
        (nanos, _) if nanos % 1000 != 0 => Precision::Nano,
        (nanos, _) if nanos % 1_000_000 != 0 => Precision::Micro,
        (1.., _) => Precision::Milli,
        (_, clock) if clock % 60 != 0 => Precision::Second,
        (_, clock) if clock % 3600 != 0 => Precision::Minute,
        (_, 1..) => Precision::Hour,
        _ => Precision::Day,
    }
}

#[members(TIME)]
impl CalendarFunctions {
    /// As `int32`, with -1 for NaT.
    fn fields(vm: &mut Vm, counts: Array, reso: Unit, name: &str) -> PyResult<Array> {
        let field = field_named(name)?;
        if !field.is_of_date() {
            return map_counts(vm, &counts, -1, |_, count| Ok(field.of(reso.0.split(count)) as i32));
        }
        // Most columns have runs of one day, so the last answer is kept.
        let mut last = (i64::MIN, 0);
        map_counts(vm, &counts, -1, |_, count| {
            let wall = reso.0.split(count);
            if last.0 != wall.day() {
                let (number, advice) = (field.of(wall), "get the year of the individual entries with Timestamp.year");
                let too_far = |_| value_error!("year {number} is out of range for the int32 result; {advice} instead");
                last = (wall.day(), number.try_into().map_err(too_far)?);
            }
            Ok(last.1)
        })
    }

    /// As `fields`, as `int64`.
    fn wide_fields(vm: &mut Vm, counts: Array, reso: Unit, name: &str) -> PyResult<Array> {
        let field = field_named(name)?;
        map_counts(vm, &counts, -1, |_, count| Ok(field.of(reso.0.split(count))))
    }

    fn field_of_day(day: i64, name: &str) -> PyResult<i64> {
        Ok(field_named(name)?.of(Instant { seconds: day.saturating_mul(DAY_SECONDS), nanos: 0 }))
    }

    /// The year, month, day, hour, minute and second.
    fn parts(seconds: i64) -> PyResult<Ref<Tuple>> {
        Tuple::from_items(Instant { seconds, nanos: 0 }.parts())
    }

    /// The inverse of `parts`, where a part out of range carries. `None` on overflow.
    fn seconds_of(year: i64, month: i64, day: i64, hour: i64, minute: i64, second: i64) -> Option<i64> {
        Instant::from_parts([year, month, day, hour, minute, second]).map(|instant| instant.seconds)
    }

    /// Microseconds, with NaT for parts that are no date.
    fn assemble(vm: &mut Vm, #[rest] columns: &[Value]) -> PyResult<Array> {
        map_parts(vm, columns, &|parts| Reso::Micro.join(is_valid(parts).then(|| Instant::from_parts(parts))??))
    }

    fn midnights(vm: &mut Vm, counts: Array, reso: Unit) -> PyResult<(Array, Option<i64>)> {
        try_counts(vm, &counts, |count| reso.0.split(count).day().checked_mul(reso.0.per_day()))
    }

    /// The number of the finest `Resolution` that any count needs. The search ends at one as fine as `enough`.
    fn precision(vm: &mut Vm, counts: Array, reso: Unit, enough: i64) -> PyResult<i64> {
        let mut finest = Precision::Day;
        for piece in counts.elements::<i64>(vm)?.chunks(256) {
            vm.charge_items(piece.len())?;
            let precisions =
                piece.iter().filter(|count| **count != NAT).map(|count| precision_of(reso.0.split(*count)));
            finest = precisions.fold(finest, Precision::min);
            if finest as i64 <= enough {
                break;
            }
        }
        Ok(finest as i64)
    }

    fn shift_months(
        vm: &mut Vm,
        counts: Array,
        reso: Unit,
        months: i64,
        on: Option<Day>,
        days: i64,
    ) -> PyResult<(Array, Option<i64>)> {
        let on = on.map(|day| day.0);
        move_days(vm, &counts, reso.0, &|day| within_reach(shift_months(day, months, on)?.checked_add(days)?))
    }

    /// `None` on overflow.
    fn shift_months_of_day(day: i64, months: i64, on: Option<Day>) -> Option<i64> {
        shift_months(within_reach(day)?, months, on.map(|day| day.0))
    }

    fn step(vm: &mut Vm, counts: Array, reso: Unit, rule: Rule, steps: i64) -> PyResult<(Array, Option<i64>)> {
        move_days(vm, &counts, reso.0, &|day| rule.0.step(day, steps))
    }

    /// `None` on overflow.
    fn step_day(day: i64, rule: Rule, steps: i64) -> Option<i64> {
        rule.0.step(within_reach(day)?, steps)
    }

    fn to_periods(vm: &mut Vm, counts: Array, reso: Unit, code: Code) -> PyResult<(Array, Option<i64>)> {
        try_counts(vm, &counts, |count| code.0.ordinal(reso.0.split(count)))
    }

    /// With NaT on overflow.
    fn assemble_periods(vm: &mut Vm, code: Code, #[rest] columns: &[Value]) -> PyResult<Array> {
        map_parts(vm, columns, &|parts| code.0.ordinal(Instant::from_parts(parts)?))
    }

    /// `None` on overflow.
    fn period_at(seconds: i64, nanos: i64, code: Code) -> Option<i64> {
        code.0.ordinal(Instant { seconds, nanos: nanos.clamp(0, 999_999_999) as u32 })
    }

    /// The counts at which periods begin, or their last days do.
    fn period_moments(vm: &mut Vm, ordinals: Array, code: Code, reso: Unit) -> PyResult<(Array, Option<i64>)> {
        try_counts(vm, &ordinals, |ordinal| reso.0.join(code.0.moment(ordinal)?))
    }

    /// As `period_moments`, in seconds and nanoseconds. `None` on overflow.
    fn period_moment(ordinal: i64, code: Code) -> Option<(i64, i64)> {
        code.0.moment(ordinal).map(|moment| (moment.seconds, moment.nanos.into()))
    }

    fn convert_periods(
        vm: &mut Vm,
        ordinals: Array,
        from: Code,
        to: Code,
        at_end: bool,
    ) -> PyResult<(Array, Option<i64>)> {
        try_counts(vm, &ordinals, |ordinal| from.0.convert(ordinal, to.0, at_end))
    }

    /// `None` on overflow.
    fn convert_period(ordinal: i64, from: Code, to: Code, at_end: bool) -> Option<i64> {
        from.0.convert(ordinal, to.0, at_end)
    }

    /// With -1 for NaT.
    fn period_fields(vm: &mut Vm, ordinals: Array, code: Code, name: &str) -> PyResult<Array> {
        let field = period_field(code.0, name)?;
        map_counts(vm, &ordinals, -1, |_, ordinal| field(ordinal).ok_or_else(period_overflow))
    }

    fn period_field(ordinal: i64, code: Code, name: &str) -> PyResult<i64> {
        period_field(code.0, name)?(ordinal).ok_or_else(period_overflow)
    }
}

pub(super) fn period_overflow() -> PyErr {
    overflow_error!("Period ordinal is out of bounds")
}

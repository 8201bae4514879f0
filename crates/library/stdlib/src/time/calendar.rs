//! Between timestamps, broken-down times and text.

use montane_time::civil::{DAY_SECONDS, SECOND};
use montane_time::{Tm, Zone, iso, strftime};
use montane_types::{Errno, TimeZonePolicy};
use montane_vm::prelude::*;

use super::clocks::start_time;
use super::{StructTime, TIME, unix_nanos};
use crate::datetime::{format_moment, parse_by_format, valid};

/// The value of `TZ` at the last call of `tzset`.
#[derive(Default, State)]
struct ChosenZone(Slot<Option<Ref<Str>>>);

class!(CHOSEN_ZONE: ChosenZone = ClassDef::new("@time.chosen_zone").hidden());

/// No key or rule is longer.
const MAX_ZONE_BYTES: usize = 256;

pub(crate) fn local_zone(vm: &Vm) -> Zone {
    let chosen = vm.existing_state::<ChosenZone>().and_then(|chosen| chosen.0.get());
    if let Some(value) = chosen.filter(|value| value.byte_len() <= MAX_ZONE_BYTES) {
        return Zone::from_variable(&value.to_str_lossy());
    }
    let utc = || Zone::fixed(0, "UTC".to_owned());
    match &vm.config().os_policy.timezone {
        TimeZonePolicy::Utc => utc(),
        TimeZonePolicy::Named(key) => Zone::named(key).unwrap_or_else(utc),
        TimeZonePolicy::Fixed { offset_seconds, name } => {
            let offset = i64::from(*offset_seconds).clamp(1 - DAY_SECONDS, DAY_SECONDS - 1);
            Zone::fixed(offset, name.clone().unwrap_or_else(|| iso::offset_name(offset * SECOND)))
        }
    }
}

/// The local zone's standard time, then its daylight time, which may be the same.
pub(crate) struct LocalNames {
    pub names: [String; 2],
    offsets: [i64; 2],
}

impl LocalNames {
    /// Looks at January and July of this year, or of 2025 where the time cannot be read without asking the host.
    pub(crate) fn of(vm: &mut Vm) -> Self {
        const YEAR: i64 = 31_557_600;
        let january = unix_nanos(vm).map_or(55, |nanos| (nanos / 1_000_000_000) as i64 / YEAR) * YEAR;
        let (zone, mut instants) = (local_zone(vm), [january, january + YEAR / 2]);
        instants.sort_by_key(|&instant| zone.offset(instant));
        Self {
            names: instants.map(|instant| zone.abbreviation(instant)),
            offsets: instants.map(|instant| zone.offset(instant)),
        }
    }
}

pub(crate) fn time_overflow() -> PyErr {
    os_error(Errno::EOVERFLOW, None)
}

/// A timestamp as whole seconds and microseconds, which `round` makes whole.
pub(crate) fn split_timestamp(vm: &mut Vm, timestamp: &Value, round: fn(f64) -> f64) -> PyResult<(i64, i64)> {
    let out_of_range = || overflow_error!("timestamp out of range for platform time_t");
    match timestamp.as_float() {
        Some(seconds) if seconds.is_nan() => Err(value_error!("Invalid value NaN (not a number)")),
        Some(seconds) if seconds.abs() >= 9.2e18 => Err(out_of_range()),
        Some(seconds) => {
            let micros = round(seconds.fract() * 1e6) as i64;
            Ok((seconds as i64 + micros.div_euclid(SECOND), micros.rem_euclid(SECOND)))
        }
        None if vm.has_index(timestamp) => Ok((vm.index(timestamp)?.as_i64().ok_or_else(out_of_range)?, 0)),
        None => Err(type_error!("argument must be int or float, not {}", timestamp.type_name())),
    }
}

/// `tm` must have passed [`Tm::checked`].
pub(crate) fn asctime(tm: Tm) -> Ref<Str> {
    let mut text = Vec::with_capacity(24);
    strftime::write(
        &mut text,
        b"%c",
        &strftime::Moment { tm, microsecond: None, offset: None, zone_name: &[], timestamp: 0 },
    );
    Str::from_text(&text)
}

fn in_zone(zone: &Zone, instant: i64) -> PyResult<StructTime> {
    let (offset, is_dst) = (zone.offset(instant), zone.daylight_saving(instant) != 0);
    let tm = Tm::from_seconds(instant.saturating_add(offset), is_dst.into()).ok_or_else(time_overflow)?;
    Ok(StructTime { tm, zone: Some(Str::new(&zone.abbreviation(instant))), offset: Some(offset) })
}

/// The instant of a local time. `tm_isdst` wins over what the zone's rules say.
fn instant_of(vm: &mut Vm, tm: &Tm) -> i64 {
    let (zone, wall) = (local_zone(vm), tm.seconds());
    let candidates = [false, true].map(|fold| zone.instant(wall, fold));
    let agrees = |instant: &i64| tm.is_dst < 0 || (zone.daylight_saving(*instant) != 0) == (tm.is_dst > 0);
    match candidates.into_iter().find(agrees) {
        Some(instant) => instant,
        None if zone.never_changes() => candidates[0],
        None => wall - LocalNames::of(vm).offsets[usize::from(tm.is_dst > 0)],
    }
}

fn format_time(vm: &mut Vm, format: &Str, time: &StructTime) -> PyResult<Ref<Str>> {
    let tm = valid(time.tm.checked())?;
    let local = LocalNames::of(vm);
    let local_name = if tm.is_dst < 0 { "" } else { &local.names[usize::from(tm.is_dst > 0)] };
    let zone_name = time.zone.as_ref().map_or(local_name.as_bytes(), |name| name.as_bytes());
    let offset = (tm.is_dst >= 0).then(|| time.offset.unwrap_or(0) * SECOND);
    let timestamp = if format.as_bytes().contains(&b's') { instant_of(vm, &tm) } else { 0 };
    format_moment(vm, format, &strftime::Moment { tm, microsecond: None, offset, zone_name, timestamp })
}

/// What to make of a timestamp, which is the current time unless the program gave one.
#[derive(State)]
enum Convert {
    Utc,
    Local,
    Text,
    Formatted(Ref<Str>),
}

resumable!(Convert, "time.convert");

impl Convert {
    fn start(self, vm: &mut Vm, caller: &str, seconds: Option<&Value>) -> Step {
        let step = seconds.map_or_else(|| start_time(vm, caller), |seconds| Ok(Flow::ready(seconds)));
        vm.then(step, self)
    }
}

impl Sequel for Convert {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let (instant, _) = split_timestamp(vm, &outcome?.value(), f64::floor)?;
        let zone = if matches!(self, Self::Utc) { Zone::fixed(0, "GMT".to_owned()) } else { local_zone(vm) };
        let time = in_zone(&zone, instant)?;
        Ok(match self {
            Self::Utc | Self::Local => Flow::ready(time.into_value()?),
            Self::Text => Flow::ready(asctime(time.tm)),
            Self::Formatted(format) => Flow::ready(format_time(vm, &format, &time)?),
        })
    }
}

#[members(TIME)]
impl Conversions {
    /// Convert seconds since the epoch, or the current time, to a struct_time in UTC.
    fn gmtime(vm: &mut Vm, seconds: Option<&Value>) -> Step {
        Convert::Utc.start(vm, "time.gmtime", seconds)
    }

    /// Convert seconds since the epoch, or the current time, to a struct_time in local time.
    fn localtime(vm: &mut Vm, seconds: Option<&Value>) -> Step {
        Convert::Local.start(vm, "time.localtime", seconds)
    }

    /// Convert seconds since the epoch, or the current time, to text in local time.
    fn ctime(vm: &mut Vm, seconds: Option<&Value>) -> Step {
        Convert::Text.start(vm, "time.ctime", seconds)
    }

    /// Convert a time tuple, or the current time, to text such as 'Sat Jun  6 16:26:11 1998'.
    fn asctime(vm: &mut Vm, time: Given<&Value>) -> Step {
        let Some(time) = time.0 else { return Convert::Text.start(vm, "time.asctime", None) };
        Ok(Flow::ready(asctime(valid(StructTime::read(vm, time, "asctime")?.tm.checked())?)))
    }

    /// Convert a time tuple, or the current time, to text according to a format.
    fn strftime(vm: &mut Vm, format: &Ref<Str>, time: Given<&Value>) -> Step {
        let Some(time) = time.0 else { return Convert::Formatted(format.clone()).start(vm, "time.strftime", None) };
        let time = StructTime::read(vm, time, "strftime")?;
        format_time(vm, format, &time).map(Flow::ready)
    }

    /// Parse text to a struct_time according to a format.
    fn strptime(
        vm: &mut Vm,
        string: &Value,
        #[default(s!("%a %b %d %H:%M:%S %Y").as_value())] format: &Value,
    ) -> PyResult<Value> {
        let text = |index: usize, value: &Value| {
            let wrong = || type_error!("strptime() argument {index} must be str, not <class '{}'>", value.type_name());
            value.downcast::<Str>().cloned().ok_or_else(wrong)
        };
        let string = text(0, string)?;
        let parsed = parse_by_format(vm, &string, &text(1, format)?)?;
        StructTime {
            tm: parsed.tm,
            zone: parsed.zone_name.as_deref().map(Str::new),
            offset: parsed.offset.map(|micros| micros / SECOND),
        }
        .into_value()
    }

    /// Convert a time tuple in local time to seconds since the epoch.
    fn mktime(vm: &mut Vm, time: &Value) -> PyResult<f64> {
        let tm = StructTime::read(vm, time, "mktime")?.tm;
        Ok(instant_of(vm, &tm) as f64)
    }

    /// Make `os.environ["TZ"]` the local time zone or, if it is not set, go back to the host's choice.
    fn tzset(vm: &mut Vm) -> PyResult<()> {
        let value = crate::os::variable(vm, "TZ")?;
        vm.state::<ChosenZone>().0.set(value);
        let module = vm.import_module("time")?;
        let names = Self::tzname(vm);
        vm.set_attr(&module, s!("tzname"), names)?;
        let numbers = [Self::timezone(vm), Self::altzone(vm), Self::daylight(vm)];
        let mut attributes = [s!("timezone"), s!("altzone"), s!("daylight")].into_iter().zip(numbers);
        attributes.try_for_each(|(name, number)| vm.set_attr(&module, name, number))
    }

    #[constant]
    fn timezone(vm: &mut Vm) -> i64 {
        -LocalNames::of(vm).offsets[0]
    }

    #[constant]
    fn altzone(vm: &mut Vm) -> i64 {
        -LocalNames::of(vm).offsets[1]
    }

    #[constant]
    fn daylight(vm: &mut Vm) -> i64 {
        (Self::timezone(vm) != Self::altzone(vm)).into()
    }

    #[constant]
    fn tzname(vm: &mut Vm) -> (String, String) {
        LocalNames::of(vm).names.into()
    }

    #[constant]
    fn _STRUCT_TM_ITEMS() -> i64 {
        11
    }
}

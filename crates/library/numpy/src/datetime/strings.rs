//! Datetimes and timedeltas as text.

use montane_arrays::datetime::iso::{self, Parsed};

use super::objects::{count_in, moment_of, python_moment};
use super::units::{required_spelling, spelling};
use super::{Base, Moment, NAT, Unit, error, warn_zone};
use crate::cast::{self, TextBuilder};
use crate::prelude::*;

/// Reads any number of strings, and warns of their time zones once.
#[derive(Default)]
pub struct Parser {
    has_warned: bool,
}

impl Parser {
    /// In `unit`, or else in that of the last field.
    pub fn datetime(&mut self, vm: &mut Vm, text: &[u8], unit: Option<Unit>) -> PyResult<(i64, Unit)> {
        let mut is_zoned = false;
        let parsed = iso::parse(text, &mut is_zoned);
        if is_zoned && !std::mem::replace(&mut self.has_warned, true) {
            warn_zone(vm)?;
        }
        let (moment, base) = match parsed.map_err(error)? {
            Parsed::At(moment, base) => (moment, base),
            Parsed::NotATime => return Ok((NAT, unit.unwrap_or_default())),
            Parsed::Today => {
                let date = vm.import_attr("datetime", s!("date"))?;
                let today = vm.call_method(&date, s!("today"), &[])?;
                moment_of(vm, &today)?.unwrap_or((Moment::EPOCH, Base::Day))
            }
            Parsed::Now => {
                let clock = vm.import_attr("time", s!("time"))?;
                let seconds = vm.call(&clock, &[])?;
                (Moment::new(vm.to_f64(&seconds)? as i64, Base::Second.into()), Base::Second)
            }
        };
        count_in(moment, unit.unwrap_or(base.into()))
    }

    /// The base that a datetime is written in. It is generic for NaT, and for what is no datetime.
    pub fn base_of(text: &[u8]) -> Base {
        match iso::parse(text, &mut false) {
            Ok(Parsed::At(_, base)) => base,
            Ok(Parsed::Today) => Base::Day,
            Ok(Parsed::Now) => Base::Second,
            Ok(Parsed::NotATime) | Err(_) => Base::Generic,
        }
    }

    pub fn timedelta(text: &[u8]) -> Option<i64> {
        if iso::is_nat(text) { Some(NAT) } else { str::from_utf8(text.trim_ascii_start()).ok()?.parse().ok() }
    }
}

fn checked_moment(count: i64, unit: Unit) -> PyResult<Moment> {
    if unit.is_generic() {
        return Err(value_error!("Cannot convert a NumPy datetime value other than NaT with generic units"));
    }
    Ok(Moment::new(count, unit))
}

/// Appends `str(scalar)`.
pub fn write_text(out: &mut Vec<u8>, kind: Kind, count: i64, unit: Unit) -> PyResult<()> {
    match kind {
        _ if count == NAT => out.extend_from_slice(b"NaT"),
        Kind::Datetime => iso::write(out, checked_moment(count, unit)?, unit.base),
        _ => out.extend(format!("{} {}", count.wrapping_mul(unit.count()), unit.base.plural()).bytes()),
    }
    Ok(())
}

/// `str(scalar)`
pub fn text(kind: Kind, count: i64, unit: Unit) -> PyResult<String> {
    let mut out = Vec::new();
    write_text(&mut out, kind, count, unit).map(|()| String::from_utf8_lossy(&out).into_owned())
}

enum Zone {
    Naive,
    Utc,
    Local,
    Info(Value),
}

impl Zone {
    fn of(value: Option<&Value>) -> PyResult<Self> {
        let Some(value) = value else { return Ok(Self::Naive) };
        match spelling(value).as_deref() {
            Some("naive") => Ok(Self::Naive),
            Some("UTC") => Ok(Self::Utc),
            Some("local") => Ok(Self::Local),
            Some(other) => Err(value_error!("Unsupported timezone input string \"{other}\"")),
            None => Ok(Self::Info(value.clone())),
        }
    }

    fn has_offset(&self) -> bool {
        matches!(self, Self::Local | Self::Info(_))
    }

    /// The minutes that the zone is ahead of UTC.
    fn offset(&self, vm: &mut Vm, moment: Moment) -> PyResult<Option<i64>> {
        let minutes = |moment: Moment| moment.count(Base::Minute.into());
        match self {
            Self::Local if (1800..10_000).contains(&moment.year) => {
                let localtime = vm.import_attr("time", s!("localtime"))?;
                let fields = vm.call(&localtime, &[(minutes(moment) * 60).into()])?;
                let seconds = vm.get_attr(&fields, s!("tm_gmtoff"))?;
                Ok(Some(vm.to_i64(&seconds)? / 60))
            }
            Self::Info(zone) => {
                let naive = python_moment(Moment { second: 0, attosecond: 0, ..moment }, true)?;
                let replace = vm.get_attr(&naive, s!("replace"))?;
                let utc =
                    vm.call_with(&replace, Args::with_keywords(std::slice::from_ref(zone), &[s!("tzinfo").clone()]))?;
                let local = vm.call_method(zone, s!("fromutc"), &[utc])?;
                Ok(moment_of(vm, &local)?.map(|(local, _)| minutes(local).wrapping_sub(minutes(moment)) % (1 << 31)))
            }
            _ => Ok(None),
        }
    }

    /// Without a base, writes down to the last field that is not zero, but splits neither a date nor a time of day.
    fn write(&self, vm: &mut Vm, out: &mut Vec<u8>, moment: Moment, base: Option<Base>) -> PyResult<()> {
        let offset = self.offset(vm, moment)?;
        let base = base.unwrap_or_else(|| match moment.precision() {
            base if base == Base::Hour || offset.is_some() => base.max(Base::Minute),
            base => base.max(Base::Day),
        });
        iso::write(out, offset.map_or(moment, |minutes| moment.plus_minutes(minutes)), base);
        match offset {
            _ if base < Base::Hour || matches!(self, Self::Naive) => {}
            Some(minutes) => iso::write_offset(out, minutes),
            None => out.push(b'Z'),
        }
        Ok(())
    }
}

/// The base to write in, or `None` for `"auto"`.
fn shown_base(own: Base, unit: Option<&Value>, rule: Casting) -> PyResult<Option<Base>> {
    let base = match unit.map(required_spelling).transpose()?.as_deref() {
        None => own,
        Some("auto") => return Ok(None),
        Some(symbol) => Base::parse(symbol).map_err(error)?,
    };
    if cast::unit_casting(Kind::Datetime, own.into(), base.into()) > rule {
        return Err(type_error!(
            "Cannot create a datetime string as units '{}' from a NumPy datetime with units '{}' according to the rule '{}'",
            base.symbol(),
            own.symbol(),
            rule.name()
        ));
    }
    Ok(Some(base))
}

#[members(CORE)]
impl DatetimeTextFunctions {
    /// Datetimes as ISO 8601 strings.
    fn datetime_as_string(
        vm: &mut Vm,
        #[named] arr: Array,
        #[named] unit: Option<&Value>,
        #[named] timezone: Option<&Value>,
        #[named]
        #[default(Casting::SameKind)]
        casting: Casting,
    ) -> PyResult<Value> {
        if arr.kind() != Kind::Datetime {
            return Err(type_error!("input must have type NumPy datetime"));
        }
        let own = arr.dtype().unit();
        let (base, zone) = (shown_base(own.base, unit, casting)?, Zone::of(timezone)?);
        if zone.has_offset() && base.is_some_and(|base| base < Base::Hour) && casting != Casting::Unsafe {
            return Err(type_error!(
                "Cannot create a local timezone-based date string from a NumPy datetime without forcing 'unsafe' casting"
            ));
        }
        let width =
            base.map_or(62, |base| iso::width(base) + if zone.has_offset() && base >= Base::Hour { 4 } else { 0 });
        let (mut strings, mut line) =
            (TextBuilder::new(arr.shape(), DType::text_of(Kind::Unicode, width)?)?, Vec::new());
        for &count in arr.elements::<i64>(vm)?.iter() {
            line.clear();
            match count {
                NAT => line.extend_from_slice(b"NaT"),
                _ => zone.write(vm, &mut line, checked_moment(count, own)?, base)?,
            }
            strings.push(vm, &line)?;
        }
        strings.finish()?.or_scalar(vm)
    }
}

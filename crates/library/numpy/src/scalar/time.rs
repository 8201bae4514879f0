//! `np.datetime64` and `np.timedelta64`

use montane_arrays::datetime::{Base, Moment, NAT, Unit};

use super::{DATETIME64, TIMEDELTA64, class_of, construct};
use crate::datetime;
use crate::prelude::*;
use crate::printing::shows_types;

#[derive(State)]
#[state(name = "numpy.Time", check = Self::is_valid)]
pub struct Time {
    count: i64,
    dtype: DType,
}

/// The scalar that is `count` of the units of `dtype`, a datetime or a timedelta.
pub fn time(dtype: DType, count: i64) -> PyResult<Value> {
    let dtype = if dtype.is_swapped() { DType::time(dtype.kind(), dtype.unit())? } else { dtype };
    Ref::with_class(class_of(dtype.kind()), Time { count, dtype }).map(Value::from)
}

/// The count and the dtype of a `datetime64` or a `timedelta64`.
#[inline]
pub fn time_of(value: &Value) -> Option<(i64, &DType)> {
    value.downcast::<Time>().map(|time| (time.count, &time.dtype))
}

impl Time {
    fn is_valid(&self) -> bool {
        self.dtype.is_valid() && self.dtype.kind().is_time()
    }

    fn construct(vm: &mut Vm, cls: &Ref<Type>, kind: Kind, args: Args<'_>) -> PyResult<Ref<Self>> {
        let args = construct::positional(args, 2)?;
        let unit = args.get(1).map(|unit| datetime::unit_of(vm, unit)).transpose()?;
        let (count, unit) = match args.first() {
            Some(value) => datetime::count_of(vm, kind, value, unit, Casting::SameKind)?,
            None => {
                datetime::warn_generic(vm).map(|()| (if kind == Kind::Datetime { NAT } else { 0 }, Unit::GENERIC))?
            }
        };
        Ref::with_class(cls, Self { count, dtype: DType::time(kind, unit)? })
    }

    fn text(&self) -> PyResult<String> {
        datetime::text(self.dtype.kind(), self.count, self.dtype.unit())
    }

    fn repr(&self, vm: &mut Vm) -> PyResult<String> {
        let (unit, is_span) = (self.dtype.unit(), self.dtype.kind() == Kind::Timedelta);
        let shown = if is_span && self.count != NAT { self.count.to_string() } else { format!("'{}'", self.text()?) };
        // The text of a datetime mostly implies its unit.
        let needs_unit = match is_span {
            true => !unit.is_generic(),
            false => self.count == NAT || unit.count() != 1 || unit.base == Base::Hour,
        };
        let unit = if needs_unit { format!(",'{}'", unit.bare()) } else { String::new() };
        let module = if shows_types(vm)? { "np" } else { "numpy" };
        Ok(format!("{module}.{}({shown}{unit})", class_of(self.dtype.kind()).name()))
    }

    /// That of the equal `datetime.datetime` or `datetime.timedelta`, if there is one, whatever the unit.
    fn hash(vm: &mut Vm, this: &Ref<Self>) -> PyResult<i64> {
        let (kind, unit, count) = (this.dtype.kind(), this.dtype.unit(), this.count);
        let units = i128::from(count) * i128::from(unit.count());
        let (days, attoseconds) = match (kind, unit.base) {
            _ if count == NAT => return Ok(this.as_value().id().rotate_right(4) as i64),
            (_, Base::Generic) => return Err(value_error!("Can't hash generic timedelta64")),
            (Kind::Timedelta, Base::Year) => return vm.hash(&(units * 12).into()),
            (Kind::Timedelta, Base::Month) => return vm.hash(&units.into()),
            (_, Base::Year | Base::Month) => (Moment::new(count, unit).days().into(), 0),
            (_, base) => days_and_attoseconds(units, base),
        };
        let (microseconds, rest) = (attoseconds / 10i128.pow(12), attoseconds % 10i128.pow(12));
        let range = if kind == Kind::Datetime { -719_162..=2_932_896 } else { -999_999_999..=999_999_999 };
        if rest != 0 || !range.contains(&days) {
            return vm.hash(&(days, attoseconds).into());
        }
        let class = vm.import_attr("datetime", s!("timedelta"))?;
        let mut equal = vm.call(&class, &[days.into(), 0.into(), microseconds.into()])?;
        if kind == Kind::Datetime {
            let epoch = datetime::to_object(vm, kind, 0, Unit::of(Base::Second))?;
            equal = vm.binary(BinaryOp::Add, &epoch, &equal)?;
        }
        vm.hash(&equal)
    }
}

/// `base` has a fixed length.
fn days_and_attoseconds(count: i128, base: Base) -> (i128, i128) {
    const DAY: i128 = 86_400 * 10i128.pow(18);
    let per_day = match base {
        Base::Week => return (count * 7, 0),
        Base::Day => 1,
        Base::Hour => 24,
        Base::Minute => 1440,
        _ => 86_400 * 10i128.pow(base.decimals()),
    };
    (count.div_euclid(per_day), count.rem_euclid(per_day) * (DAY / per_day))
}

macro_rules! methods {
    ($class:ident, $block:ident, $kind:ident) => {
        #[members($class)]
        impl $block {
            fn __new__(vm: &mut Vm, cls: &Ref<Type>, args: Args<'_>) -> PyResult<Ref<Time>> {
                Time::construct(vm, cls, Kind::$kind, args)
            }

            fn __str__(this: &Ref<Time>) -> PyResult<String> {
                this.text()
            }

            fn __repr__(vm: &mut Vm, this: &Ref<Time>) -> PyResult<String> {
                this.repr(vm)
            }

            fn __hash__(vm: &mut Vm, this: &Ref<Time>) -> PyResult<i64> {
                Time::hash(vm, this)
            }
        }
    };
}

methods!(DATETIME64, DatetimeMethods, Datetime);
methods!(TIMEDELTA64, TimedeltaMethods, Timedelta);

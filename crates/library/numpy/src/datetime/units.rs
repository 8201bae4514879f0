//! Units as arguments, and the rules for changing them.

use super::{Base, NAT, Rescale, Unit, error};
use crate::arguments::option_text;
use crate::prelude::*;

/// An argument that may be `str` or `bytes`.
pub(super) fn spelling(value: &Value) -> Option<std::borrow::Cow<'_, str>> {
    option_text("unit", value).ok().map(String::from_utf8_lossy)
}

pub(super) fn required_spelling(value: &Value) -> PyResult<std::borrow::Cow<'_, str>> {
    spelling(value).ok_or_else(|| type_error!("bad argument type for built-in operation"))
}

/// The second argument of `np.datetime64`: `"25ms"` or `("ms", 25)`.
pub fn unit_of(vm: &mut Vm, value: &Value) -> PyResult<Unit> {
    match value.downcast::<Tuple>().map(|parts| &parts[..]) {
        Some([_, _, _]) => Err(value_error!("Use (unit, num) with no event")),
        Some([_, _, _, event]) if !event.is_none() => {
            Err(value_error!("When passing a 4-tuple as (unit, num, den, event), the event argument must be None"))
        }
        Some(_) => pickled_unit(vm, value),
        None => {
            let text =
                spelling(value).ok_or_else(|| type_error!("Invalid object for specifying NumPy datetime metadata"))?;
            Unit::parse(&text).map_err(error)
        }
    }
}

/// `(base, count)`, or `(base, count, divisor, event)`.
pub fn pickled_unit(vm: &mut Vm, value: &Value) -> PyResult<Unit> {
    let Some(parts) = value.downcast::<Tuple>() else {
        return Err(type_error!(
            "Require tuple for tuple to NumPy datetime metadata conversion, not {}",
            vm.repr(value)?
        ));
    };
    let ([base, count, rest @ ..], ..=4) = (&parts[..], parts.len()) else {
        return Err(type_error!("Require tuple of size 2 to 4 for tuple to NumPy datetime metadata conversion"));
    };
    let base = Base::parse(&required_spelling(base)?).map_err(error)?;
    let divisor = if let [divisor, _] = rest { vm.to_i64(divisor)? } else { 1 };
    let parts =
        Unit::new(base, vm.to_i64(count)? as u64).zip(u32::try_from(divisor).ok().filter(|divisor| *divisor > 0));
    let (unit, divisor) =
        parts.ok_or_else(|| type_error!("Invalid tuple values for tuple to NumPy datetime metadata conversion"))?;
    unit.divided(divisor, &unit.to_string()).map_err(error)
}

/// The unit that measures two datetime or timedelta dtypes.
pub fn common_unit(a: &DType, b: &DType) -> PyResult<Unit> {
    a.unit().common(a.kind() == Kind::Timedelta, b.unit(), b.kind() == Kind::Timedelta).map_err(error)
}

/// Refuses a change of unit that `rule` does not allow. `what` names the value.
pub fn check_unit_cast(what: &str, kind: Kind, from: Unit, to: Unit, rule: Casting) -> PyResult<()> {
    if crate::cast::unit_casting(kind, from, to) <= rule {
        return Ok(());
    }
    Err(type_error!("Cannot cast {what} from metadata {from} to {to} according to the rule '{}'", rule.name()))
}

/// One count in another unit.
pub fn rescaled(kind: Kind, count: i64, from: Unit, to: Unit) -> PyResult<i64> {
    if from == to || count == NAT {
        return Ok(count);
    }
    if kind == Kind::Datetime && !from.is_generic() && !to.is_generic() {
        return Ok(super::Moment::new(count, from).count(to));
    }
    let count = Rescale::new(from, to, true).map_err(error)?.one(count);
    count.ok_or_else(|| overflow_error!("Overflow when converting between timedelta64 units"))
}

#[members(CORE)]
impl UnitFunctions {
    /// The base unit of a datetime or timedelta dtype, and how many of it make one step.
    fn datetime_data(dtype: DType) -> PyResult<(&'static str, i64)> {
        if !dtype.kind().is_time() {
            return Err(type_error!("cannot get datetime metadata from non-datetime type"));
        }
        Ok((dtype.unit().base.symbol(), dtype.unit().count()))
    }

    /// In numpy, a capsule for C.
    #[constant]
    #[name("DATETIMEUNITS")]
    fn datetime_units() -> PyResult<Ref<Tuple>> {
        Tuple::from_items(Base::all().map(Base::symbol).collect::<Vec<_>>())
    }
}

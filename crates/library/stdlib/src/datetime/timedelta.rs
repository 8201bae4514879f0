//! `timedelta`

use montane_num::{IBig, float, int};
use montane_time::civil::{DAY, SECOND};
use montane_time::{Time, iso};
use montane_vm::prelude::*;

#[derive(Clone, Copy, PartialEq, PartialOrd, State)]
#[state(check = Self::is_valid)]
pub struct Delta {
    pub days: i64,
    /// Less than a day, and not negative.
    pub micros: i64,
}

class!(pub TIMEDELTA: Delta = ClassDef::new("datetime.timedelta").subclassable().doc("The difference between two dates or times."));

const MAX_DAYS: i64 = 999_999_999;

fn too_large() -> PyErr {
    overflow_error!("Python int too large to convert to C int")
}

impl Delta {
    fn is_valid(&self) -> bool {
        (-MAX_DAYS..=MAX_DAYS).contains(&self.days) && (0..DAY).contains(&self.micros)
    }

    /// Any count of microseconds that fits 64 bits is in range.
    #[inline]
    pub fn from_micros(micros: i64) -> Self {
        Self { days: micros.div_euclid(DAY), micros: micros.rem_euclid(DAY) }
    }

    #[inline]
    pub fn from_total(total: i128) -> PyResult<Self> {
        if let Ok(micros) = i64::try_from(total) {
            return Ok(Self::from_micros(micros));
        }
        let days = i32::try_from(total.div_euclid(DAY.into())).map_err(|_| too_large())?;
        let delta = Self { days: days.into(), micros: total.rem_euclid(DAY.into()) as i64 };
        if delta.is_valid() {
            Ok(delta)
        } else {
            Err(overflow_error!("days={days}; must have magnitude <= {MAX_DAYS}"))
        }
    }

    fn from_big(total: &IBig) -> PyResult<Value> {
        Self::from_total(i128::try_from(total).map_err(|_| too_large())?).map(Value::from)
    }

    /// In microseconds.
    #[inline]
    pub fn total(self) -> i128 {
        i128::from(self.days) * i128::from(DAY) + i128::from(self.micros)
    }

    fn parts(self) -> (i64, i64, i64) {
        (self.days, self.micros / SECOND, self.micros % SECOND)
    }
}

impl From<Delta> for Value {
    #[inline]
    fn from(delta: Delta) -> Self {
        Ref::new(delta).into()
    }
}

/// Adds up the constructor's arguments: whole microseconds exactly, and fractions of one apart, to be rounded once.
#[derive(Default)]
struct Total {
    whole: i128,
    fraction: f64,
}

impl Total {
    #[inline]
    fn add(&mut self, name: &str, count: Given<&Value>, unit: i64) -> PyResult<()> {
        let Some(count) = count.0 else { return Ok(()) };
        let micros = match count.as_small_int() {
            Some(small) => Some(i128::from(small) * i128::from(unit)),
            None => self.scale(name, count, unit)?,
        };
        self.whole = micros.and_then(|micros| self.whole.checked_add(micros)).ok_or_else(too_large)?;
        Ok(())
    }

    fn scale(&mut self, name: &str, count: &Value, unit: i64) -> PyResult<Option<i128>> {
        if let Some(count) = count.as_float() {
            let part = count.fract() * unit as f64;
            self.fraction += part.fract();
            return Ok(i128::try_from(int::from_f64(count)? * unit + part as i64).ok());
        }
        let whole = count
            .as_big()
            .ok_or_else(|| type_error!("unsupported type for timedelta {name} component: {}", count.type_name()))?;
        Ok(i128::try_from(&*whole).ok().and_then(|whole| whole.checked_mul(unit.into())))
    }

    #[inline]
    fn rounded(self) -> i128 {
        if self.fraction == 0.0 {
            return self.whole;
        }
        // A tie goes to the even total, so the parity of the whole part takes part in the rounding.
        let parity = (self.whole & 1) as f64;
        let is_tie = self.fraction.fract().abs() == 0.5;
        let extra = if is_tie { (self.fraction + parity).round_ties_even() - parity } else { self.fraction.round() };
        self.whole.saturating_add(extra as i128)
    }
}

/// An int or a float as a fraction.
fn ratio(value: &Value) -> PyResult<Option<(IBig, IBig)>> {
    match value.as_float() {
        Some(number) => Ok(Some(float::as_integer_ratio(number)?)),
        None => Ok(value.to_big_int().map(|number| (number, IBig::ONE))),
    }
}

fn scale(vm: &mut Vm, delta: Delta, top: &IBig, bottom: &IBig) -> PyResult<Value> {
    Delta::from_big(
        &vm.metered(|budget| int::div_nearest(&int::mul(&delta.total().into(), top, budget)?, bottom, budget))?,
    )
}

fn div_mod(vm: &mut Vm, delta: Delta, by: &IBig) -> PyResult<(IBig, IBig)> {
    vm.metered(|budget| int::div_mod(&delta.total().into(), by, budget))
}

fn operate(vm: &mut Vm, op: BinaryOp, left: &Value, right: &Value) -> PyResult<Value> {
    let delta = |value: &Value| value.downcast::<Delta>().map(|delta| **delta);
    match (op, delta(left), delta(right)) {
        (BinaryOp::Add, Some(a), Some(b)) => return Delta::from_total(a.total() + b.total()).map(Value::from),
        (BinaryOp::Sub, Some(a), Some(b)) => return Delta::from_total(a.total() - b.total()).map(Value::from),
        (BinaryOp::TrueDiv, Some(a), Some(b)) => {
            return vm
                .metered(|budget| int::true_divide(&a.total().into(), &b.total().into(), budget))
                .map(Value::float);
        }
        (BinaryOp::FloorDiv, Some(a), Some(b)) => return Ok(div_mod(vm, a, &b.total().into())?.0.into()),
        (BinaryOp::Mod, Some(a), Some(b)) => return Delta::from_big(&div_mod(vm, a, &b.total().into())?.1),
        (BinaryOp::Mul, None, Some(_)) => return operate(vm, op, right, left),
        (BinaryOp::Mul | BinaryOp::TrueDiv, Some(a), None) => {
            if let Some((top, bottom)) = ratio(right)? {
                return if op == BinaryOp::Mul { scale(vm, a, &top, &bottom) } else { scale(vm, a, &bottom, &top) };
            }
        }
        (BinaryOp::FloorDiv, Some(a), None) => {
            if let Some(divisor) = right.as_big() {
                return Delta::from_big(&div_mod(vm, a, &divisor)?.0);
            }
        }
        _ => {}
    }
    Ok(Value::not_implemented())
}

operators!(TIMEDELTA, DeltaOperators, operate;
    Add: __add__ __radd__, Sub: __sub__ __rsub__, Mul: __mul__ __rmul__, TrueDiv: __truediv__ __rtruediv__,
    FloorDiv: __floordiv__ __rfloordiv__, Mod: __mod__ __rmod__,
);

fn compare(_: &mut Vm, op: CompareOp, this: &Delta, other: &Value) -> PyResult<Option<bool>> {
    Ok(other.downcast::<Delta>().map(|other| op.holds(this.partial_cmp(other))))
}

comparisons!(TIMEDELTA, DeltaComparisons, &Ref<Delta>, compare);

fn quotient_and_remainder(vm: &mut Vm, left: &Value, right: &Value) -> PyResult<Value> {
    let (Some(a), Some(b)) = (left.downcast::<Delta>(), right.downcast::<Delta>()) else {
        return Ok(Value::not_implemented());
    };
    let (quotient, remainder) = div_mod(vm, **a, &b.total().into())?;
    Ok((quotient, Delta::from_big(&remainder)?).into())
}

#[members(TIMEDELTA)]
#[expect(clippy::too_many_arguments)]
impl DeltaMethods {
    fn __new__(
        cls: &Ref<Type>,
        #[named] days: Given<&Value>,
        #[named] seconds: Given<&Value>,
        #[named] microseconds: Given<&Value>,
        #[named] milliseconds: Given<&Value>,
        #[named] minutes: Given<&Value>,
        #[named] hours: Given<&Value>,
        #[named] weeks: Given<&Value>,
    ) -> PyResult<Ref<Delta>> {
        let mut total = Total::default();
        total.add("microseconds", microseconds, 1)?;
        total.add("milliseconds", milliseconds, 1000)?;
        total.add("seconds", seconds, SECOND)?;
        total.add("minutes", minutes, 60 * SECOND)?;
        total.add("hours", hours, 3600 * SECOND)?;
        total.add("days", days, DAY)?;
        total.add("weeks", weeks, 7 * DAY)?;
        Ref::with_class(cls, Delta::from_total(total.rounded())?)
    }

    #[constant]
    fn min() -> Delta {
        Delta { days: -MAX_DAYS, micros: 0 }
    }

    #[constant]
    fn max() -> Delta {
        Delta { days: MAX_DAYS, micros: DAY - 1 }
    }

    #[constant]
    fn resolution() -> Delta {
        Delta::from_micros(1)
    }

    #[getter]
    fn days(this: &Ref<Delta>) -> i64 {
        this.days
    }

    #[getter]
    fn seconds(this: &Ref<Delta>) -> i64 {
        this.parts().1
    }

    #[getter]
    fn microseconds(this: &Ref<Delta>) -> i64 {
        this.parts().2
    }

    /// Return the duration in seconds.
    fn total_seconds(vm: &mut Vm, this: &Ref<Delta>) -> PyResult<f64> {
        if this.days.abs() < 100_000 {
            return Ok((this.days * DAY + this.micros) as f64 / 1e6);
        }
        vm.metered(|budget| int::true_divide(&this.total().into(), &SECOND.into(), budget))
    }

    fn __divmod__(vm: &mut Vm, this: &Value, value: &Value) -> PyResult<Value> {
        quotient_and_remainder(vm, this, value)
    }

    fn __rdivmod__(vm: &mut Vm, this: &Value, value: &Value) -> PyResult<Value> {
        quotient_and_remainder(vm, value, this)
    }

    fn __pos__(this: &Ref<Delta>) -> Delta {
        **this
    }

    fn __neg__(this: &Ref<Delta>) -> PyResult<Delta> {
        Delta::from_total(-this.total())
    }

    fn __abs__(this: &Ref<Delta>) -> PyResult<Delta> {
        Delta::from_total(this.total().abs())
    }

    fn __bool__(this: &Ref<Delta>) -> bool {
        this.total() != 0
    }

    fn __hash__(vm: &mut Vm, this: &Ref<Delta>) -> PyResult<i64> {
        vm.hash(&this.parts().into())
    }

    fn __reduce__(this: &Ref<Delta>) -> (Ref<Type>, (i64, i64, i64)) {
        (this.as_value().class(), this.parts())
    }

    fn __repr__(this: &Ref<Delta>) -> String {
        let (days, seconds, microseconds) = this.parts();
        let parts = [("days", days), ("seconds", seconds), ("microseconds", microseconds)];
        let shown: Vec<_> =
            parts.iter().filter(|part| part.1 != 0).map(|(name, count)| format!("{name}={count}")).collect();
        format!("{}({})", this.as_value().type_name(), if shown.is_empty() { "0".to_owned() } else { shown.join(", ") })
    }

    fn __str__(this: &Ref<Delta>) -> Ref<Str> {
        let mut text = match this.days {
            0 => Vec::new(),
            days => format!("{days} day{}, ", if days.abs() == 1 { "" } else { "s" }).into_bytes(),
        };
        let (start, time) = (text.len(), Time::from_micros(this.micros));
        iso::write_time(&mut text, time, iso::Timespec::auto(time), true);
        if time.hour() < 10 {
            text.remove(start);
        }
        Str::from_text(&text)
    }
}

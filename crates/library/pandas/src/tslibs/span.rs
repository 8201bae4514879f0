//! The base of `Timedelta`.

use montane_frames::time::{Instant, NANOS, NAT, Reso};
use montane_numpy::prelude::*;
use montane_stdlib::datetime::{self, Delta};
use montane_vm::prelude::mapping::hash_int;

use super::{TIME, Unit, box_counts, nat, timedelta_class};

class!(pub TIMEDELTA(datetime::TIMEDELTA): Delta = ClassDef::new("pandas._libs._time._Timedelta").subclassable().members(2));

/// The value of a `Timedelta`, or the time since 1970 of a `Timestamp`. Both keep it in their first two members.
#[derive(Clone, Copy)]
pub struct Span {
    pub instant: Instant,
    pub reso: Reso,
}

impl Span {
    #[inline]
    pub fn new(count: i64, reso: Reso) -> Self {
        Self { instant: reso.split(count), reso }
    }

    /// `Some` for a `Timedelta`.
    #[inline]
    pub fn of(value: &Value) -> Option<Self> {
        value.is_instance(&TIMEDELTA).then(|| Self::stored_in(value))?
    }

    /// As [`Self::of`], for a `datetime.timedelta` too.
    #[inline]
    pub fn of_any(value: &Value) -> Option<Self> {
        let delta = value.downcast::<Delta>()?;
        Self::of(value).or_else(|| {
            let Instant { seconds, nanos } = Reso::Micro.split(delta.micros);
            Some(Self { instant: Instant { seconds: delta.days * 86_400 + seconds, nanos }, reso: Reso::Micro })
        })
    }

    #[inline]
    pub(super) fn stored_in(object: &Value) -> Option<Self> {
        let (seconds, packed) = (object.member(0)?.as_i64()?, object.member(1)?.as_small_int()?);
        let nanos = Some(packed >> 4).filter(|nanos| (0..NANOS).contains(nanos))? as u32;
        Some(Self { instant: Instant { seconds, nanos }, reso: Reso::from_code(packed & 15)? })
    }

    #[inline]
    pub(super) fn store_in(self, object: &Value) {
        object.set_member(0, Some(Value::int(self.instant.seconds)));
        object.set_member(1, Some(Value::int(i64::from(self.instant.nanos) << 4 | self.reso as i64)));
    }

    /// In its own unit.
    #[inline]
    pub fn count(self) -> i64 {
        self.reso.join(self.instant).unwrap_or(NAT)
    }

    /// Both counts in the finer unit, if it holds them.
    #[inline]
    fn counts(self, other: Self) -> Option<(i64, i64, Reso)> {
        let reso = self.reso.max(other.reso);
        Some((reso.join(self.instant)?, reso.join(other.instant)?, reso))
    }

    /// The sum or the difference in the finer unit, if that holds both operands and the result.
    #[inline]
    pub(super) fn combined(self, op: BinaryOp, other: Self) -> Option<Self> {
        let (left, right, reso) = self.counts(other)?;
        let count = if op == BinaryOp::Add { left.checked_add(right) } else { left.checked_sub(right) };
        count.filter(|count| *count != NAT).map(|count| Self::new(count, reso))
    }

    /// `None` if it is too long for a `datetime.timedelta`.
    fn delta(self) -> Option<Delta> {
        let (days, micros) =
            (self.instant.day(), self.instant.clock() * 1_000_000 + i64::from(self.instant.nanos / 1000));
        (days.abs() <= 999_999_999).then_some(Delta { days, micros })
    }

    #[inline]
    pub(super) fn object(self, class: &Ref<Type>) -> PyResult<Value> {
        let object = Value::from(Ref::with_class(class, self.delta().unwrap_or(Delta { days: 0, micros: 0 }))?);
        self.store_in(&object);
        Ok(object)
    }
}

/// A `Timedelta`, or `NaT`.
pub fn timedelta(vm: &mut Vm, count: i64, reso: Reso) -> PyResult<Value> {
    if count == NAT { nat(vm) } else { Span::new(count, reso).object(&timedelta_class(vm)?) }
}

fn span(this: &Value) -> PyResult<Span> {
    Span::of_any(this).ok_or_else(|| type_error!("expected a Timedelta, not {}", this.type_name()))
}

/// What the fast paths leave goes to the class's methods in Python.
fn operate(vm: &mut Vm, op: BinaryOp, left: &Value, right: &Value) -> Option<Step> {
    let result = Span::of_any(left)?.combined(op, Span::of_any(right)?)?;
    Some(timedelta_class(vm).and_then(|class| result.object(&class)).map(Flow::ready))
}

fn compare(vm: &mut Vm, op: CompareOp, this: &Value, other: &Value) -> Step {
    match Span::of_any(this).zip(Span::of_any(other)) {
        Some((left, right)) => Ok(Flow::ready(op.holds(left.instant.partial_cmp(&right.instant)))),
        None => start_slow_compare(vm, op, this, other),
    }
}

pub(super) fn start_slow_compare(vm: &mut Vm, op: CompareOp, this: &Value, other: &Value) -> Step {
    let name = match op {
        CompareOp::Lt => s!("lt"),
        CompareOp::Le => s!("le"),
        CompareOp::Eq => s!("eq"),
        CompareOp::Ne => s!("ne"),
        CompareOp::Gt => s!("gt"),
        CompareOp::Ge => s!("ge"),
    };
    vm.start_call_method(this, s!("_compare"), &[other.clone(), name.into()])
}

/// The hash of the standard library's equal object, if there is one.
pub(super) fn hash_as(vm: &mut Vm, base: &Ref<Type>, this: &Value, span: Span, fits: bool) -> PyResult<Value> {
    match base.lookup(s!("__hash__")).filter(|_| fits && span.instant.nanos.is_multiple_of(1000)) {
        Some(hash) => vm.call(&hash, std::slice::from_ref(this)),
        None if span.instant.nanos == 0 => Ok(hash_int(span.instant.seconds).into()),
        None => Ok(hash_int(span.instant.seconds.wrapping_mul(NANOS).wrapping_add(span.instant.nanos.into())).into()),
    }
}

rich_comparisons!(TIMEDELTA, TimedeltaComparisons, &Value, compare);

#[members(TIMEDELTA)]
impl TimedeltaMethods {
    fn _from_value_and_reso(vm: &mut Vm, cls: &Ref<Type>, #[named] value: i64, #[named] reso: Unit) -> PyResult<Value> {
        if value == NAT { nat(vm) } else { Span::new(value, reso.0).object(cls) }
    }

    #[getter]
    fn _value(this: &Value) -> PyResult<i64> {
        Ok(span(this)?.count())
    }

    #[getter]
    fn _creso(this: &Value) -> PyResult<i64> {
        Ok(span(this)?.reso as i64)
    }

    #[getter]
    fn days(this: &Value) -> PyResult<i64> {
        Ok(span(this)?.instant.day())
    }

    #[getter]
    fn seconds(this: &Value) -> PyResult<i64> {
        Ok(span(this)?.instant.clock())
    }

    #[getter]
    fn microseconds(this: &Value) -> PyResult<i64> {
        Ok((span(this)?.instant.nanos / 1000).into())
    }

    #[getter]
    fn nanoseconds(this: &Value) -> PyResult<i64> {
        Ok((span(this)?.instant.nanos % 1000).into())
    }

    fn total_seconds(this: &Value) -> PyResult<f64> {
        let Instant { seconds, nanos } = span(this)?.instant;
        let total = seconds as f64 + f64::from(nanos) / 1e9;
        // A fraction never rounds to a whole second, while there are floats between them.
        Ok(match nanos > 0 && total.fract() == 0.0 && seconds.unsigned_abs() < 1 << 52 {
            true if total == seconds as f64 => total.next_up(),
            true => total.next_down(),
            false => total,
        })
    }

    fn __bool__(this: &Value) -> PyResult<bool> {
        Ok(span(this)?.instant != Instant::default())
    }

    fn __hash__(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        let span = span(this)?;
        hash_as(vm, &datetime::TIMEDELTA, this, span, span.delta().is_some())
    }

    #[alias("__radd__")]
    fn __add__(vm: &mut Vm, this: &Value, other: &Value) -> Step {
        operate(vm, BinaryOp::Add, this, other)
            .unwrap_or_else(|| vm.start_call_method(this, s!("_add"), std::slice::from_ref(other)))
    }

    fn __sub__(vm: &mut Vm, this: &Value, other: &Value) -> Step {
        operate(vm, BinaryOp::Sub, this, other)
            .unwrap_or_else(|| vm.start_call_method(this, s!("_subtract"), std::slice::from_ref(other)))
    }

    #[alias("__rmul__")]
    fn __mul__(vm: &mut Vm, this: &Value, other: &Value) -> Step {
        let span = span(this)?;
        let factor = other.as_small_int().filter(|_| other.as_bool().is_none());
        match factor.and_then(|factor| factor.checked_mul(span.count())).filter(|count| *count != NAT) {
            Some(count) => timedelta(vm, count, span.reso).map(Flow::ready),
            None => vm.start_call_method(this, s!("_multiply"), std::slice::from_ref(other)),
        }
    }

    fn __truediv__(vm: &mut Vm, this: &Value, other: &Value) -> Step {
        match Span::of_any(this).zip(Span::of_any(other)).and_then(|(left, right)| left.counts(right)) {
            Some((left, right, _)) if right != 0 => Ok(Flow::ready(left as f64 / right as f64)),
            _ => vm.start_call_method(this, s!("_divide"), std::slice::from_ref(other)),
        }
    }

    fn __rsub__(vm: &mut Vm, this: &Value, other: &Value) -> Step {
        operate(vm, BinaryOp::Sub, other, this)
            .unwrap_or_else(|| vm.start_call_method(this, s!("_subtract_from"), std::slice::from_ref(other)))
    }
}

#[members(TIME)]
impl SpanFunctions {
    /// `Timedelta`s, or `datetime.timedelta`s if `plain`.
    fn box_durations(vm: &mut Vm, counts: Array, reso: Unit, plain: bool) -> PyResult<Array> {
        let (class, missing) = (timedelta_class(vm)?, nat(vm)?);
        box_counts(vm, &counts, &missing, |_, count| {
            let span = Span::new(count, reso.0);
            if !plain {
                return span.object(&class);
            }
            let days = span.instant.day();
            span.delta()
                .map(Value::from)
                .ok_or_else(|| overflow_error!("days={days}; must have magnitude <= 999999999"))
        })
    }
}

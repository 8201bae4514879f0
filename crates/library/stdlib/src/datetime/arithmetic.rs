//! Adding to, subtracting and comparing dates and datetimes.

use montane_vm::prelude::*;

use super::date::build_date;
use super::moment::{DATE, offset_of, offset_with_fold, out_of_range};
use super::{DATETIME, Delta, Moment};

/// `Some` for a `date` that is not a `datetime`.
#[inline]
fn plain_date(value: &Value) -> Option<&Ref<Moment>> {
    value.downcast().filter(|_| Moment::datetime(value).is_none())
}

/// The operand that is moved, and by how much in which direction, in `moment ± delta` or `delta + moment`.
#[inline]
fn movement<'a>(op: BinaryOp, left: &'a Value, right: &'a Value) -> Option<(&'a Value, Delta, i64)> {
    match (op, left.downcast::<Delta>(), right.downcast::<Delta>()) {
        (BinaryOp::Add, Some(delta), _) => Some((right, **delta, 1)),
        (_, _, delta) => Some((left, **delta?, if op == BinaryOp::Add { 1 } else { -1 })),
    }
}

fn on_dates(vm: &mut Vm, op: BinaryOp, left: &Value, right: &Value) -> PyResult<Value> {
    if let Some((moved, delta, direction)) = movement(op, left, right)
        && let Some(moment) = plain_date(moved)
    {
        return build_date(vm, &moved.class(), moment.date.plus_days(delta.days * direction).ok_or_else(out_of_range)?);
    }
    Ok(match (op, plain_date(left), plain_date(right)) {
        (BinaryOp::Sub, Some(a), Some(b)) => Delta { days: a.date.ordinal() - b.date.ordinal(), micros: 0 }.into(),
        _ => Value::not_implemented(),
    })
}

operators!(DATE, DateOperators, on_dates; Add: __add__ __radd__, Sub: __sub__ __rsub__);

fn compare_dates(_: &mut Vm, op: CompareOp, this: &Value, other: &Value) -> PyResult<Option<bool>> {
    Ok(plain_date(this).zip(plain_date(other)).map(|(a, b)| op.holds(a.date.partial_cmp(&b.date))))
}

comparisons!(DATE, DateComparisons, &Value, compare_dates);

/// `a - b` in microseconds, or `None` if only one is aware. Within one zone, the offsets are left out.
#[inline]
fn difference(vm: &mut Vm, a: &Ref<Moment>, b: &Ref<Moment>) -> PyResult<Option<i64>> {
    let (x, y) = if a.tzinfo.is(&b.tzinfo) { (None, None) } else { (offset_of(vm, a)?, offset_of(vm, b)?) };
    Ok((x.is_some() == y.is_some()).then(|| a.wall() - x.unwrap_or(0) - b.wall() + y.unwrap_or(0)))
}

fn on_datetimes(vm: &mut Vm, op: BinaryOp, left: &Value, right: &Value) -> PyResult<Value> {
    if let Some((moved, delta, direction)) = movement(op, left, right)
        && let Some(moment) = Moment::datetime(moved)
    {
        return moment.plus(delta.days * direction, delta.micros * direction)?.build(vm, &moved.class());
    }
    let (BinaryOp::Sub, Some(a), Some(b)) = (op, Moment::datetime(left), Moment::datetime(right)) else {
        return Ok(Value::not_implemented());
    };
    let micros =
        difference(vm, a, b)?.ok_or_else(|| type_error!("can't subtract offset-naive and offset-aware datetimes"))?;
    Ok(Delta::from_micros(micros).into())
}

operators!(DATETIME, DateTimeOperators, on_datetimes; Add: __add__ __radd__, Sub: __sub__ __rsub__);

/// They are never equal, and have no order.
pub(super) fn naive_against_aware(op: CompareOp, kind: &str) -> PyResult<Option<bool>> {
    match op {
        CompareOp::Eq | CompareOp::Ne => Ok(Some(op == CompareOp::Ne)),
        _ => Err(type_error!("can't compare offset-naive and offset-aware {kind}")),
    }
}

fn depends_on_fold(vm: &mut Vm, moment: &Ref<Moment>) -> PyResult<bool> {
    Ok(offset_with_fold(vm, moment, false)? != offset_with_fold(vm, moment, true)?)
}

fn compare_datetimes(vm: &mut Vm, op: CompareOp, this: &Ref<Moment>, other: &Value) -> PyResult<Option<bool>> {
    let Some(other) = Moment::datetime(other) else { return Ok(None) };
    if this.tzinfo.is(&other.tzinfo) {
        return Ok(Some(op.holds((this.date, this.time).partial_cmp(&(other.date, other.time)))));
    }
    let Some(micros) = difference(vm, this, other)? else { return naive_against_aware(op, "datetimes") };
    // Hashes ignore `fold`, so a time that it affects must not equal one in another zone.
    let ambiguous = micros == 0
        && matches!(op, CompareOp::Eq | CompareOp::Ne)
        && (depends_on_fold(vm, this)? || depends_on_fold(vm, other)?);
    Ok(Some(op.holds((!ambiguous).then(|| micros.cmp(&0)))))
}

comparisons!(DATETIME, DateTimeComparisons, &Ref<Moment>, compare_datetimes);

//! Arithmetic on datetimes and timedeltas that have one unit.

use super::*;

const NAT: Time = Time(i64::MIN);

/// A count that is missing, or is NaT's own, has overflowed.
#[inline(always)]
fn exact(count: Option<i64>, is_missing: bool) -> Time {
    count.filter(|_| !is_missing).map_or(NAT, Time)
}

#[inline(always)]
fn overflow(result: Time, is_missing: bool) -> Faults {
    Faults::TIME_OVERFLOW.when(result.is_nan() & !is_missing)
}

#[inline(always)]
fn truncated(count: f64, is_missing: bool) -> Time {
    if is_missing || count.is_nan() || count.abs() >= i64::MAX as f64 { NAT } else { Time(count as i64) }
}

macro_rules! time {
    ($op:ident $($rest:tt)+) => { operation!($op for [Time] $($rest)+); };
}

time!(Add (a: T, b: T) -> T { exact(a.0.checked_add(b.0), (a, b).has_nan()) }
    flags |sum| overflow(sum, (a, b).has_nan()));
time!(Subtract (a: T, b: T) -> T { exact(a.0.checked_sub(b.0), (a, b).has_nan()) }
    flags |difference| overflow(difference, (a, b).has_nan()));
time!(Multiply (a: T, b: i64) -> T { exact(a.0.checked_mul(b), a.is_nan()) }
    flags |product| overflow(product, a.is_nan()));
time!(Multiply (a: T, b: f64) -> T { truncated(a.0 as f64 * b, a.is_nan()) }
    flags |product| Faults::INVALID.when(product.is_nan() & !a.is_nan() & b.is_finite()));
time!(Divide (a: T, b: i64) -> T { exact(a.0.checked_div(b), a.is_nan()) }
    flags |_| Faults::DIVIDE.when((b == 0) & !a.is_nan()));
time!(Divide (a: T, b: f64) -> T { truncated(a.0 as f64 / b, a.is_nan()) }
    flags |_| Divide::checked((a.0 as f64, b)).1.when(!a.is_nan()));
time!(Divide (a: T, b: T) -> f64 { if (a, b).has_nan() { f64::NAN } else { a.0 as f64 / b.0 as f64 } }
    flags |_| Divide::checked((a.0 as f64, b.0 as f64)).1.when(!(a, b).has_nan()));
time!(FloorDivide (a: T, b: T) -> i64 { if (a, b).has_nan() { 0 } else { FloorDivide::apply((a.0, b.0)) } }
    flags |_| if (a, b).has_nan() { Faults::INVALID } else { Faults::DIVIDE.when(b.0 == 0) });
time!(Remainder (a: T, b: T) -> T { exact(Some(Remainder::apply((a.0, b.0))), (a, b).has_nan() | (b.0 == 0)) }
    flags |_| Faults::DIVIDE.when((b.0 == 0) & !a.is_nan()));
time!(Sign (x: T) -> f64 { if x.is_nan() { f64::NAN } else { x.0.signum() as f64 } });

//! Hashing and comparing objects as pandas's tables do: all NaNs are equal, in tuples too.

use montane_numpy::prelude::*;

use crate::missing::is_na;

#[inline]
pub fn hash(vm: &mut Vm, value: &Value) -> PyResult<i64> {
    match value.exact::<Str>() {
        Some(text) => Ok(text.hash()),
        None => hash_any(vm, value),
    }
}

fn hash_any(vm: &mut Vm, value: &Value) -> PyResult<i64> {
    let has_nan = value.downcast::<Complex>().is_some_and(|number| number.re.is_nan() || number.im.is_nan());
    if has_nan || value.as_float().is_some_and(f64::is_nan) {
        return Ok(0);
    }
    let Some(items) = value.downcast::<Tuple>() else { return vm.hash(value) };
    vm.charge(items.len())?;
    let mix = |all: i64, item: i64| (all ^ item).wrapping_mul(0x2545_f491_4f6c_dd1d).rotate_left(29);
    vm.guard_stack(|vm| items.iter().try_fold(items.len() as i64, |all, item| Ok(mix(all, hash(vm, item)?))))
}

/// The verdict, if no Python code is needed for it.
#[inline(always)]
pub fn quick_equal(left: &Value, right: &Value) -> Option<bool> {
    match (left.exact::<Str>(), right.exact::<Str>()) {
        _ if left.is(right) => Some(true),
        (Some(ours), Some(theirs)) => Some(ours.equals(theirs)),
        _ => quick_eq(left, right).filter(|&is_equal| is_equal),
    }
}

/// A comparison that fails says no.
pub fn equal(vm: &mut Vm, left: &Value, right: &Value) -> PyResult<bool> {
    let same = |a: f64, b: f64| a == b || a.is_nan() && b.is_nan();
    if let Some(verdict) = quick_equal(left, right) {
        return Ok(verdict);
    }
    if let (Some(ours), Some(theirs)) = (left.as_float(), right.as_float()) {
        return Ok(same(ours, theirs));
    }
    if let (Some(ours), Some(theirs)) = (left.downcast::<Complex>(), right.downcast::<Complex>()) {
        return Ok(same(ours.re, theirs.re) && same(ours.im, theirs.im));
    }
    if let (Some(ours), Some(theirs)) = (left.downcast::<Tuple>(), right.downcast::<Tuple>()) {
        return vm.guard_stack(|vm| equal_items(vm, ours, theirs));
    }
    if is_na(left) || is_na(right) {
        return Ok(false);
    }
    vm.eq(left, right)
        .or_else(|error| if error.is(&exc::EXCEPTION) && !vm.is_aborting() { Ok(false) } else { Err(error) })
}

fn equal_items(vm: &mut Vm, ours: &[Value], theirs: &[Value]) -> PyResult<bool> {
    vm.charge(ours.len().min(theirs.len()))?;
    for (left, right) in ours.iter().zip(theirs) {
        if !equal(vm, left, right)? {
            return Ok(false);
        }
    }
    Ok(ours.len() == theirs.len())
}

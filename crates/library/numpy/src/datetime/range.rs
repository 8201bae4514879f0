//! `np.arange` of datetimes and timedeltas.

use super::objects::{moment_of, span_of};
use super::{NAT, Unit, count_of, error, rescaled};
use crate::array::BLOCK_BYTES;
use crate::prelude::*;
use crate::scalar;

/// The kind of a numpy scalar or array, or the one that a Python int, date or timedelta stands for.
fn kind_of(vm: &mut Vm, value: Option<&Value>) -> PyResult<Option<Kind>> {
    let Some(value) = value.filter(|value| value.as_float().is_none()) else { return Ok(None) };
    if value.is_int() {
        return Ok(Some(Kind::Int64));
    }
    let own = value.downcast::<NdArray>().map(|array| array.borrow().kind());
    Ok(match own.or_else(|| scalar::dtype_of(value).map(|dtype| dtype.kind())) {
        Some(kind) => Some(kind),
        None if moment_of(vm, value)?.is_some() => Some(Kind::Datetime),
        None => span_of(vm, value)?.map(|_| Kind::Timedelta),
    })
}

/// The range, or `None` if neither the dtype nor the arguments are of time. Without a `stop`, `start` is the end.
pub fn arange(
    vm: &mut Vm,
    start: &Value,
    stop: Option<&Value>,
    step: Option<&Value>,
    dtype: Option<&DType>,
) -> PyResult<Option<Array>> {
    let values = if stop.is_some() { [Some(start), stop, step] } else { [None, Some(start), step] };
    let kinds = [kind_of(vm, values[0])?, kind_of(vm, values[1])?, kind_of(vm, values[2])?];
    let found = [Kind::Datetime, Kind::Timedelta].into_iter().find(|kind| kinds.contains(&Some(*kind)));
    let Some(kind) = dtype.map(DType::kind).or(found).filter(|kind| kind.is_time()) else { return Ok(None) };
    if kinds[2] == Some(Kind::Datetime) {
        return Err(value_error!("cannot use a datetime as a step in arange"));
    }
    if kind == Kind::Datetime && stop.is_none() {
        return Err(value_error!("arange requires both a start and a stop for NumPy datetime64 ranges"));
    }
    // An end that is no datetime counts from the start.
    let is_relative = kind == Kind::Datetime && kinds[1].is_some_and(|end| end.is_integer() || end == Kind::Timedelta);
    let kinds = [kind, if is_relative { Kind::Timedelta } else { kind }, Kind::Timedelta];
    let wanted = dtype.map(DType::unit).filter(|unit| !unit.is_generic());
    let ([start, stop, step], unit) = counts_alike(vm, values, kinds, wanted)?;
    if [start, stop, step].contains(&NAT) {
        return Err(value_error!("arange: cannot use NaT (not-a-time) datetime values"));
    }
    if step == 0 {
        return Err(value_error!("arange: step cannot be zero"));
    }
    let distance = (i128::from(stop) - if is_relative { 0 } else { start.into() }) * i128::from(step.signum());
    let len = usize::try_from((distance.max(0) as u128).div_ceil(step.unsigned_abs().into())).unwrap_or(usize::MAX);
    let mut next = start;
    let fill = |counts: &mut [i64]| {
        counts.chunks_mut(BLOCK_BYTES).try_for_each(|block| {
            block.iter_mut().for_each(|count| (*count, next) = (next, next.wrapping_add(step)));
            vm.charge_bytes(size_of_val(block))
        })
    };
    Array::build_as(&[len], DType::time(kind, unit)?, fill).map(Some)
}

/// The start, the stop and the step in one unit.
fn counts_alike(
    vm: &mut Vm,
    values: [Option<&Value>; 3],
    kinds: [Kind; 3],
    wanted: Option<Unit>,
) -> PyResult<([i64; 3], Unit)> {
    let mut found = [(0, Unit::GENERIC), (0, Unit::GENERIC), (1, Unit::GENERIC)];
    let (mut unit, mut has_span) = (Unit::GENERIC, false);
    for ((value, kind), place) in values.into_iter().zip(kinds).zip(&mut found) {
        let Some(value) = value else { continue };
        *place = count_of(vm, kind, value, wanted, Casting::SameKind)?;
        unit = place.1.common(kind == Kind::Timedelta, unit, has_span).map_err(error)?;
        has_span |= kind == Kind::Timedelta;
    }
    let [start, stop, step] = [0, 1, 2].map(|index| rescaled(kinds[index], found[index].0, found[index].1, unit));
    Ok(([start?, stop?, step?], unit))
}

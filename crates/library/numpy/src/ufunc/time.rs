//! Choosing loops and units for datetimes and timedeltas.

use smallvec::SmallVec;

use super::catalog::{ADD, DIVIDE, DIVMOD, FLOOR_DIVIDE, MULTIPLY, REMAINDER, SUBTRACT};
use super::definition::Promotion;
use super::resolve::own_dtype;
use super::{Definition, Faults, Plan, Request};
use crate::datetime::{self, Unit};
use crate::prelude::*;

fn is_among(definition: &Definition, all: &[&Definition]) -> bool {
    all.iter().any(|other| definition.is(other))
}

/// The kind that an input has in a loop. An integer is a factor, or else a count of the other operand's unit.
fn kind_in_loop(definition: &Definition, kind: Kind) -> Kind {
    let is_whole = kind.is_integer() || kind == Kind::Bool;
    match kind {
        _ if is_among(definition, &[&REMAINDER, &DIVMOD]) => kind,
        _ if !is_among(definition, &[&MULTIPLY, &DIVIDE, &FLOOR_DIVIDE]) => {
            let is_count = is_whole && (kind.canonical() != Kind::UInt64 || is_among(definition, &[&ADD, &SUBTRACT]));
            if is_count { Kind::Timedelta } else { kind }
        }
        _ if kind.is_float() => Kind::Float64,
        _ if is_whole => Kind::LongLong,
        _ => kind,
    }
}

fn common_unit(dtypes: &[DType]) -> PyResult<Unit> {
    let (mut unit, mut is_span) = (Unit::GENERIC, true);
    for dtype in dtypes.iter().filter(|dtype| dtype.kind().is_time()) {
        let other_is_span = dtype.kind() == Kind::Timedelta;
        unit = unit.common(is_span, dtype.unit(), other_is_span).map_err(datetime::error)?;
        is_span &= other_is_span;
    }
    Ok(unit)
}

pub(super) fn resolve(vm: &mut Vm, request: &Request<'_>) -> PyResult<Option<Plan>> {
    let definition = request.definition;
    let is_arithmetic =
        is_among(definition, &[&ADD, &SUBTRACT, &MULTIPLY, &DIVIDE, &FLOOR_DIVIDE, &REMAINDER, &DIVMOD]);
    // Arithmetic on times ignores a request for numbers, and `mean` relies on that.
    let is_ignored = is_arithmetic && request.inputs.iter().any(|input| own_dtype(input).kind().is_time());
    let fixed = if is_ignored { &[None; 4] } else { request.fixed };
    let dtypes: SmallVec<[DType; 3]> = request.inputs.iter().map(own_dtype).collect();
    let wanted = dtypes.iter().zip(fixed).map(|(dtype, fixed)| fixed.unwrap_or(kind_in_loop(definition, dtype.kind())));
    let mut kinds: SmallVec<[Kind; 3]> = wanted.collect();
    if definition.promotion == Promotion::Uniform && !is_arithmetic && kinds.iter().all(|kind| kind.is_time()) {
        let common = kinds.iter().copied().min().unwrap_or(Kind::Timedelta);
        kinds.fill(common);
    }
    let obeys = |all: &[Kind]| {
        all.iter().zip(fixed).all(|(kind, fixed)| fixed.is_none_or(|it| it.canonical() == kind.canonical()))
    };
    let Some(found) =
        definition.table().loops.iter().find(|found| found.kinds.starts_with(&kinds) && obeys(&found.kinds))
    else {
        let are_times = dtypes.iter().all(|dtype| dtype.kind().is_time());
        let clashes = is_arithmetic || definition.promotion == Promotion::Comparison && are_times;
        let is_forced = fixed.iter().flatten().any(|kind| !kind.is_time());
        return if clashes && !is_forced { Err(request.mismatch(vm)) } else { Ok(None) };
    };
    let unit = common_unit(&dtypes)?;
    let is_quiet = definition.promotion == Promotion::Comparison
        && request.inputs.iter().all(|input| matches!(input, crate::cast::Operand::Strong(_)));
    if !is_quiet && dtypes.iter().zip(&kinds).any(|(dtype, kind)| kind.is_time() && dtype.kind().is_number()) {
        datetime::warn_generic(vm)?;
    }
    let dtype = |&kind: &Kind| if kind.is_time() { DType::time(kind, unit) } else { Ok(kind.into()) };
    Ok(Some(Plan { dtypes: found.kinds.iter().map(dtype).collect::<PyResult<_>>()?, body: found.body }))
}

/// Raises if a loop with these dtypes has left their range.
pub(super) fn check_range(definition: &Definition, dtypes: &[DType], faults: Faults) -> PyResult<()> {
    let [left, right, ..] = dtypes else { return Ok(()) };
    if !faults.contains(Faults::TIME_OVERFLOW) {
        return Ok(());
    }
    let name = |dtype: &DType| match dtype.kind() {
        Kind::Datetime => "datetime64",
        Kind::Timedelta => "timedelta64",

        _ => "int64",
    };
    let (symbol, noun) = match definition.name {
        "add" => ('+', "addition"),
        "subtract" => ('-', "subtraction"),
        _ => ('*', "multiplication"),
    };
    Err(error!(exc::OVERFLOW_ERROR, "Overflow in {} {symbol} {} {noun}", name(left), name(right)))
}

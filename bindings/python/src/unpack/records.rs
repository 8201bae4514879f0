//! What records cost to build, and weigh as keys.

use super::allowance::{Allowance, Weight, too_slow};
use super::keys::LIGHT;
use montane_types::Kind;
use montane_types::packed::MAX_DEPTH;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyByteArray, PyDict, PyInt, PyList, PyString, PyTuple};

/// The work of a `__hash__` or an `__eq__` that is written in Python.
const METHOD: f64 = 100.0;

/// The work of copying a field, which is also about the bytes that the copy takes.
fn size(field: &Bound<'_, PyAny>) -> PyResult<usize> {
    if field.is_exact_instance_of::<PyString>() || field.is_exact_instance_of::<PyByteArray>() {
        field.len()
    } else if field.is_instance_of::<PyTuple>() || field.is_instance_of::<PyList>() || field.is_instance_of::<PyDict>()
    {
        field.len().map(|len| len * size_of::<usize>())
    } else if field.is_exact_instance_of::<PyInt>() && field.extract::<i64>().is_err() {
        field.call_method0("__sizeof__")?.extract()
    } else {
        Ok(0)
    }
}

/// numpy and pandas may read, copy and hash all of the contents, in which each use of a shared part weighs again.
fn pay_for_table(allowance: &mut Allowance, kind: Kind, fields: &[Bound<'_, PyAny>], contents: Weight) -> PyResult<()> {
    /// What one unit of a comparison's weight stands for: so many bytes of a blob, or one item.
    const UNIT_BYTES: f64 = 32.0;
    if allowance.greatest_depth > MAX_DEPTH {
        return Err(too_slow(&format!("it has arrays, and a part that is nested more than {MAX_DEPTH} levels deep")));
    }
    allowance.spend(contents.comparison, "its arrays or tables repeat large parts")?;
    let is_wrapped_as_it_is = kind == Kind::Array && fields.iter().any(|it| it.is_exact_instance_of::<PyByteArray>());
    let copied = if is_wrapped_as_it_is { 0.0 } else { contents.comparison * UNIT_BYTES / 2.0 };
    allowance.allocate((copied as usize).saturating_add(if kind == Kind::Array { 200 } else { 2000 }))
}

/// Pays for building a record, whose fields may be large parts that other records share.
pub fn pay_for(allowance: &mut Allowance, kind: Kind, fields: &[Bound<'_, PyAny>], contents: Weight) -> PyResult<()> {
    if matches!(kind, Kind::Array | Kind::Column | Kind::Index | Kind::Series | Kind::DataFrame) {
        return pay_for_table(allowance, kind, fields, contents);
    }
    if matches!(kind, Kind::Date | Kind::Time | Kind::DateTime | Kind::TimeDelta | Kind::TimeZone) {
        return Ok(());
    }
    allowance.has_decimals |= kind == Kind::Decimal;
    let mut work = fields.iter().map(size).sum::<PyResult<usize>>()? as f64;
    match (kind, fields) {
        // Its length takes a division.
        (Kind::Range, [start, stop, step]) => work += (size(start)? + size(stop)?) as f64 * size(step)? as f64 / 64.0,
        // Some classes copy or hash an argument.
        (Kind::Exception, [.., args]) if let Ok(args) = args.cast::<PyTuple>() => {
            let copied = args.iter().filter(|arg| !arg.is_instance_of::<PyString>()).map(|arg| size(&arg));
            work += copied.sum::<PyResult<usize>>()? as f64;
        }
        _ => {}
    }
    allowance.spend(work, "it has ranges, exceptions or other objects whose parts are huge")?;
    allowance.allocate(if kind == Kind::Instance { 400 } else { 100 })
}

/// The weight of a record whose fields together weigh `contents`.
pub fn weight(kind: Kind, fields: &[Bound<'_, PyAny>], contents: Weight) -> Weight {
    let is_false = |field: &Bound<'_, PyAny>| field.cast::<PyBool>().is_ok_and(|flag| !flag.is_true());
    // Exceptions, and instances other than dataclasses, compare by identity.
    let added = match (kind, fields) {
        (Kind::Exception, _) => return Weight::SCALAR,
        (Kind::Instance, [_, _, is_dataclass, _]) if is_false(is_dataclass) => {
            return Weight::flat(METHOD, METHOD);
        }
        (Kind::Date | Kind::Time | Kind::DateTime | Kind::TimeDelta | Kind::TimeZone | Kind::NamedTuple, _) => 0.0,
        (Kind::NumpyScalar, _) => 0.0,
        (Kind::Decimal, _) => LIGHT,
        _ => METHOD,
    };
    Weight { hash: contents.hash + added, comparison: contents.comparison + added, ..contents }
}

//! What records cost to build, and weigh as keys.

use super::allowance::{Allowance, Weight};
use super::keys::LIGHT;
use montane_types::Kind;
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

/// Pays for building a record, whose fields may be large parts that other records share.
pub fn pay_for(allowance: &mut Allowance, kind: Kind, fields: &[Bound<'_, PyAny>]) -> PyResult<()> {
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
        (Kind::Decimal, _) => LIGHT,
        _ => METHOD,
    };
    Weight { hash: contents.hash + added, comparison: contents.comparison + added, ..contents }
}

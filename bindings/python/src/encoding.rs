//! The boundary's encoding as bytes, for values that the host stores on their way into or out of a sandbox.

use crate::pack::pack;
use crate::unpack::unpack;
use montane_types::Packed;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

#[pyfunction]
pub fn encode<'py>(values: &Bound<'py, PyAny>, value: &Bound<'py, PyAny>, root: &str) -> PyResult<Bound<'py, PyBytes>> {
    Ok(PyBytes::new(values.py(), pack(values, value, root)?.as_bytes()))
}

#[pyfunction]
pub fn decode<'py>(values: &Bound<'py, PyAny>, data: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    unpack(values, &Packed::from_bytes(data.to_vec()))
}

use crate::options::{count, optional_count};
use montane_fs::{MountError, MountSpec};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use std::ffi::OsStr;
use std::path::PathBuf;

/// An open directory, which closes with the last feed that uses it.
#[pyclass(frozen, module = "montane._core")]
pub struct Mount(pub MountSpec);

#[pymethods]
impl Mount {
    #[new]
    fn new(
        host_path: PathBuf,
        virtual_path: &str,
        mode: &str,
        write_bytes_limit: &Bound<'_, PyAny>,
        memory_usage_limit: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        let mode = mode.parse().map_err(|error: MountError| PyValueError::new_err(error.to_string()))?;
        let mut spec =
            MountSpec::new(host_path, virtual_path, mode).map_err(|e| PyTypeError::new_err(e.to_string()))?;
        spec.write_bytes_limit = optional_count("write_bytes_limit", write_bytes_limit)?;
        spec.memory_usage_limit = count("memory_usage_limit", memory_usage_limit)?;
        Ok(Self(spec))
    }

    #[getter]
    fn host_path(&self) -> &OsStr {
        self.0.host_path().as_os_str()
    }

    #[getter]
    fn virtual_path(&self) -> &str {
        self.0.virtual_path()
    }
}

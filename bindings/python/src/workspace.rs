use montane_types::MontyException;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

/// What a session's workspace starts with.
#[pyclass(frozen, module = "montane._core")]
pub struct Workspace(pub montane_types::Workspace);

#[pymethods]
impl Workspace {
    #[new]
    fn new(files: Vec<(String, PyBackedBytes)>, environ: Vec<(String, String)>, keep_overlays: bool) -> PyResult<Self> {
        let refused = |error: MontyException| PyValueError::new_err(error.message.clone());
        let mut workspace = montane_types::Workspace::new();
        files.iter().try_for_each(|(name, content)| workspace.add_file(name, &**content)).map_err(refused)?;
        environ.iter().try_for_each(|(name, value)| workspace.set_variable(name, value)).map_err(refused)?;
        workspace.keep_overlays = keep_overlays;
        Ok(Self(workspace))
    }
}

//! The parts of `Sandbox` that every language shares.

use montane_agent::{Refusal, Surroundings, Waiting, Wire};
use montane_pool::DumpKey;
use montane_types::{CallId, Packed};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::options::Options;
use crate::unpack::unpack;

fn refused(refusal: Refusal) -> PyErr {
    PyValueError::new_err(refusal.to_string())
}

fn dump_key(secret: Option<&[u8]>) -> DumpKey {
    secret.map(DumpKey::new).unwrap_or_default()
}

#[pyfunction]
pub fn decode_arguments<'py>(values: &Bound<'py, PyAny>, data: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    let packed = Packed::from_bytes(data.to_vec());
    montane_agent::check_arguments(&packed).map_err(refused)?;
    unpack(values, &packed)
}

#[pyclass(frozen, module = "montane._core")]
pub struct Toolbox(montane_agent::Toolbox);

#[pymethods]
impl Toolbox {
    #[classattr]
    const SETUP_CODE: &str = montane_agent::Toolbox::SETUP_CODE;

    #[classattr]
    const CALL: &str = montane_agent::CALL;

    #[new]
    fn new(tools: &str) -> PyResult<Self> {
        let tools = serde_json::from_str(tools).map_err(|error| PyValueError::new_err(error.to_string()))?;
        montane_agent::Toolbox::new(tools, Wire::Native).map(Self).map_err(refused)
    }

    fn definitions(&self) -> &str {
        self.0.definitions()
    }

    fn names(&self) -> Vec<&str> {
        self.0.names()
    }

    fn stubs(&self) -> String {
        self.0.stubs(None)
    }

    fn instructions(
        &self,
        files: Vec<String>,
        mounts: Vec<(String, bool)>,
        packages: Vec<String>,
        options: &Options,
        max_text: usize,
    ) -> String {
        let limits = options.0.session.limits;
        self.0.instructions(&Surroundings { files, mounts, packages, limits, max_text, search_tool: None })
    }
}

#[pyclass(module = "montane._core")]
pub struct Transcript(Option<montane_agent::Transcript>);

#[pymethods]
impl Transcript {
    #[classattr]
    const DEFAULT_LIMIT: usize = montane_agent::Transcript::DEFAULT_LIMIT;

    #[classattr]
    const LEAST_LIMIT: usize = montane_agent::Transcript::LEAST_LIMIT;

    #[new]
    fn new(limit: usize) -> Self {
        Self(Some(montane_agent::Transcript::new(limit)))
    }

    fn push(&mut self, text: &str) {
        self.0.iter_mut().for_each(|transcript| transcript.push(text));
    }

    fn finish(&mut self, ending: &str) -> String {
        self.0.take().map(|transcript| transcript.finish(ending)).unwrap_or_default()
    }
}

type Call = (String, CallId, String, bool, Vec<u8>, Vec<u8>);

fn as_tuple(call: Waiting) -> Call {
    (call.id(), call.call_id, call.tool, call.is_async, call.given, call.shown)
}

#[pyclass(module = "montane._core")]
#[derive(Default)]
pub struct Ledger(montane_agent::Ledger);

#[pymethods]
impl Ledger {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    #[staticmethod]
    fn load<'py>(py: Python<'py>, saved: &[u8], key: Option<&[u8]>) -> PyResult<(Self, Bound<'py, PyBytes>)> {
        let (ledger, dump) = montane_agent::Ledger::load(saved, &dump_key(key)).map_err(refused)?;
        Ok((Self(ledger), PyBytes::new(py, dump)))
    }

    fn save(&self, dump: &[u8], key: Option<&[u8]>) -> Vec<u8> {
        self.0.save(dump, &dump_key(key))
    }

    fn __len__(&self) -> usize {
        self.0.waiting().len()
    }

    fn waiting(&self) -> Vec<Call> {
        self.0.waiting().iter().cloned().map(as_tuple).collect()
    }

    fn hold(&mut self, call_id: CallId, tool: String, is_async: bool, given: &[u8], shown: &[u8], summary: String) {
        self.0.hold(Waiting { call_id, tool, is_async, given: given.into(), shown: shown.into(), summary });
    }

    fn keep(&mut self, pending: Vec<CallId>) {
        self.0.keep(&pending);
    }

    fn decide(&mut self, ids: Vec<String>) -> PyResult<Vec<Call>> {
        Ok(self.0.decide(&ids).map_err(refused)?.into_iter().map(as_tuple).collect())
    }

    fn keep_answer(&mut self, call_id: CallId, answer: &[u8]) {
        self.0.keep_answer(call_id, answer.into());
    }

    fn has_answers(&self) -> bool {
        self.0.has_answers()
    }

    fn take_answers(&mut self) -> Vec<(CallId, Vec<u8>)> {
        self.0.take_answers()
    }

    fn end_feed(&mut self) {
        self.0.end_feed();
    }

    fn has_installed(&self, toolbox: &Toolbox) -> bool {
        self.0.has_installed(toolbox.0.definitions())
    }

    fn set_installed(&mut self, toolbox: &Toolbox) {
        self.0.set_installed(toolbox.0.definitions());
    }

    fn describe(&self) -> String {
        self.0.describe()
    }
}

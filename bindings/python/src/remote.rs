use crate::errors::outside_a_session;
use crate::options::{Options, optional_count};
use crate::pool::Pool;
use crate::session::Session;
use montane_remote::RemoteConfig;
use pyo3::prelude::*;

#[pyclass(frozen, module = "montane._core")]
pub struct RemotePool(montane_remote::RemotePool);

#[pymethods]
impl RemotePool {
    #[new]
    fn new(
        url: String,
        pool: &Pool,
        auto_resume: bool,
        max_decode_bytes: &Bound<'_, PyAny>,
        ca_certificates: Option<Vec<u8>>,
    ) -> PyResult<Self> {
        let py = max_decode_bytes.py();
        let max_decode_bytes = optional_count("max_decode_bytes", max_decode_bytes)?;
        let config = RemoteConfig { url, pool: pool.config.clone(), auto_resume, max_decode_bytes, ca_certificates };
        py.detach(|| montane_remote::RemotePool::new(config)).map(Self).map_err(|error| outside_a_session(py, error))
    }

    fn checkout(&self, py: Python<'_>, options: &Options, values: Py<PyAny>, headers: Py<PyAny>) -> PyResult<Session> {
        let headers = move || {
            Python::attach(|py| headers.bind(py).call0().and_then(|it| it.extract()).map_err(|error| error.to_string()))
        };
        let checkout = py.detach(|| self.0.checkout(options.0.clone(), headers));
        Ok(Session::new(checkout.map_err(|error| outside_a_session(py, error))?, values))
    }

    fn close(&self) {
        self.0.close();
    }
}

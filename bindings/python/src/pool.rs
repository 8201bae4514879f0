use crate::errors::outside_a_session;
use crate::options::{Options, choice, count, optional_count, seconds};
use crate::session::{SIGNAL_INTERVAL, Session};
use montane_pool::{DumpKey, ExecutionClock, PoolConfig, PoolError};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// Checks its options when it is made, and has workers from `start` to `close`.
#[pyclass(frozen, module = "montane._core")]
pub struct Pool {
    pub config: PoolConfig,
    started: OnceLock<montane_pool::Pool>,
}

fn dump_key(value: &Bound<'_, PyAny>) -> PyResult<DumpKey> {
    match value.extract::<Option<&[u8]>>() {
        Ok(Some([])) => Err(PyValueError::new_err("dump_key must not be empty")),
        Ok(key) => Ok(key.map(DumpKey::new).unwrap_or_default()),
        Err(_) => Err(PyTypeError::new_err("dump_key must be bytes")),
    }
}

fn list<'py, T: FromPyObjectOwned<'py>>(name: &str, of: &str, value: &Bound<'py, PyAny>) -> PyResult<Option<Vec<T>>> {
    value.extract().map_err(|_| PyTypeError::new_err(format!("{name} must be a list of {of}")))
}

#[pymethods]
impl Pool {
    #[new]
    fn new(binary_path: PathBuf, options: &Bound<'_, PyDict>) -> PyResult<Self> {
        let mut config = PoolConfig::new(binary_path);
        config.min_processes = 0;
        for (name, value) in options {
            let (name, value) = (name.extract::<&str>()?, &value);
            match name {
                "min_processes" | "pre_warm" => config.min_processes = config.min_processes.max(count(name, value)?),
                // Read after the two above: the default makes room for the workers that were asked for.
                "max_processes" => {
                    let default = config.max_processes.max(config.min_processes);
                    config.max_processes = optional_count(name, value)?.unwrap_or(default);
                }
                "idle_timeout" => config.idle_timeout = seconds(name, value)?,
                "checkout_timeout" => config.checkout_timeout = seconds(name, value)?,
                "request_timeout" => config.request_timeout = seconds(name, value)?,
                "max_checkouts_per_worker" => config.max_checkouts_per_worker = optional_count(name, value)?,
                "feed_duration_limit_grace" => config.feed_duration_limit_grace = seconds(name, value)?,
                "turn_duration_limit_grace" => config.turn_duration_limit_grace = seconds(name, value)?,
                "packages" => config.packages = list(name, "paths of bundles", value)?,
                "preload" => config.preload = list(name, "names of modules", value)?.unwrap_or_default(),
                "lock_down" => config.lock_down = value.extract()?,
                "dump_key" => config.dump_key = dump_key(value)?,
                "execution_clock" => {
                    let clocks = [("wall", ExecutionClock::Wall), ("cpu", ExecutionClock::Cpu)];
                    config.execution_clock = choice(name, value, &clocks)?;
                }
                _ => return Err(PyTypeError::new_err(format!("a pool has no option '{name}'"))),
            }
        }
        Ok(Self { config, started: OnceLock::new() })
    }

    #[getter]
    fn max_processes(&self) -> usize {
        self.config.max_processes
    }

    fn package_names(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.config.package_names().map_err(|error| outside_a_session(py, error))
    }

    fn start(&self, py: Python<'_>) -> PyResult<()> {
        let pool = py.detach(|| montane_pool::Pool::new(self.config.clone()));
        let stored =
            pool.and_then(|pool| self.started.set(pool).map_err(|_| PoolError::Misuse("the pool is already open")));
        stored.map_err(|error| outside_a_session(py, error))
    }

    fn checkout(&self, py: Python<'_>, options: &Options, values: Py<PyAny>) -> PyResult<Session> {
        let unopened = || outside_a_session(py, PoolError::Misuse("the pool is not open: use it in a `with` block"));
        let (pool, start) = (self.started.get().ok_or_else(unopened)?, Instant::now());
        loop {
            let left = self.config.checkout_timeout.unwrap_or(Duration::MAX).saturating_sub(start.elapsed());
            match py.detach(|| pool.checkout_within(options.0.clone(), left.min(SIGNAL_INTERVAL))) {
                Ok(checkout) => return Ok(Session::new(checkout, values)),
                Err(PoolError::Exhausted) if left > SIGNAL_INTERVAL => py.check_signals()?,
                Err(error) => return Err(outside_a_session(py, error)),
            }
        }
    }

    fn close(&self, py: Python<'_>) {
        py.detach(|| self.started.get().map(montane_pool::Pool::close));
    }
}

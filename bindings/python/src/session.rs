//! A checkout, as steps that Python code can loop over. `_core.pyi` gives the shape of each step.

use crate::errors::{from_pool, to_sandbox};
use crate::mount::Mount;
use crate::pack::pack;
use crate::unpack::unpack;
use montane_pool::{
    Answerers, Checkout, DumpKind, Event, Interrupter, MountSpec, Patience, Pauses, PoolError, Question,
};
use montane_types::{
    Answer, Call, CallId, Feed, MontyException, ObjectId, OsFunction, Packed, Request, RequestKind, WorkspaceFiles,
};
use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString, PyTuple};
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit, intern};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError, TryLockError};
use std::time::{Duration, Instant};

/// How long a wait may go on before Python gets to run its signal handlers.
pub const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

type Object<'py> = Bound<'py, PyAny>;

#[pyclass(frozen, module = "montane._core")]
pub struct Session {
    /// `None` once closed. No Python code runs while this is locked.
    checkout: Mutex<Option<Checkout>>,
    interrupter: Interrupter,
    /// Zero if there is no worker.
    pid: AtomicU32,
    /// The session's `Values` object.
    values: Py<PyAny>,
}

fn specs(mounts: &[Bound<'_, Mount>]) -> Vec<MountSpec> {
    mounts.iter().map(|mount| mount.get().0.clone()).collect()
}

fn object_id(py: Python<'_>, id: Option<ObjectId>) -> Option<Bound<'_, PyBytes>> {
    id.map(|id| PyBytes::new(py, &id))
}

impl Session {
    pub fn new(checkout: Checkout, values: Py<PyAny>) -> Self {
        let (interrupter, pid) = (checkout.interrupter(), AtomicU32::new(checkout.worker_pid().unwrap_or(0)));
        Self { checkout: Mutex::new(Some(checkout)), interrupter, pid, values }
    }

    fn locked<T>(&self, action: impl FnOnce(&mut Checkout) -> Result<T, PoolError>) -> Result<T, PoolError> {
        let mut guard = match self.checkout.try_lock() {
            Ok(guard) => guard,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return Err(PoolError::Misuse("the session is busy with another call")),
        };
        let checkout = guard.as_mut().ok_or(PoolError::Misuse("the session is closed"))?;
        let result = action(checkout);
        self.pid.store(checkout.worker_pid().unwrap_or(0), Ordering::Relaxed);
        result
    }

    /// For an action that does not wait.
    fn with<T>(&self, py: Python<'_>, action: impl FnOnce(&mut Checkout) -> Result<T, PoolError>) -> PyResult<T> {
        self.locked(action).map_err(|error| from_pool(self.values.bind(py), error))
    }

    /// For an action that waits, while other Python threads run.
    fn waiting<T: Send>(
        &self,
        py: Python<'_>,
        action: impl FnOnce(&mut Checkout) -> Result<T, PoolError> + Send,
    ) -> PyResult<T> {
        py.detach(|| self.locked(action)).map_err(|error| from_pool(self.values.bind(py), error))
    }

    fn arguments<'py>(&self, py: Python<'py>, call: &Call) -> PyResult<(Object<'py>, Object<'py>)> {
        let values = self.values.bind(py);
        let args = if call.args.is_none() { PyTuple::empty(py).into_any() } else { unpack(values, &call.args)? };
        Ok((args, if call.kwargs.is_none() { PyDict::new(py).into_any() } else { unpack(values, &call.kwargs)? }))
    }

    fn call_step<'py>(&self, tag: &Bound<'py, PyString>, id: CallId, call: &Call) -> PyResult<Object<'py>> {
        let py = tag.py();
        let (args, kwargs) = self.arguments(py, call)?;
        (tag, &call.name, object_id(py, call.object), args, kwargs, id, call.eager_await).into_bound_py_any(py)
    }

    fn question_step<'py>(&self, py: Python<'py>, question: &Question) -> PyResult<Object<'py>> {
        match question {
            Question::Function { call_id, call } => self.call_step(intern!(py, "function"), *call_id, call),
            Question::Handler(call) => self.call_step(intern!(py, "os"), 0, call),
            Question::AsyncHandler { call_id, call } => self.call_step(intern!(py, "async_os"), *call_id, call),
            Question::Lookup { name, object } => ("lookup", name, object_id(py, *object)).into_bound_py_any(py),
            Question::Image(image) => {
                let data = PyBytes::new(py, &image.data);
                ("image", OsFunction::ShowImage.name(), data, image.media_type).into_bound_py_any(py)
            }
            Question::Module(name) => ("module", name).into_bound_py_any(py),
            Question::Stubs(names) => ("stubs", OsFunction::ImportStubs.name(), names).into_bound_py_any(py),
            Question::TypeHints { function, object } => {
                ("hints", OsFunction::TypeHints.name(), object_id(py, *object), function).into_bound_py_any(py)
            }
            Question::Description { function, object } => {
                ("description", OsFunction::Describe.name(), object_id(py, *object), function).into_bound_py_any(py)
            }
            Question::Futures { pending, timeout } => {
                ("futures", pending, timeout.map(|timeout| timeout.as_secs_f64())).into_bound_py_any(py)
            }
        }
    }

    fn paused_step<'py>(&self, py: Python<'py>, request: Request) -> PyResult<Object<'py>> {
        let Request { call_id, position, kind } = request;
        let step = match kind {
            RequestKind::Function(call) => self.call_step(intern!(py, "function"), call_id, &call),
            RequestKind::Os(call) => self.call_step(intern!(py, "os"), call_id, &call),
            RequestKind::Lookup { name, object } => self.question_step(py, &Question::Lookup { name, object }),
            RequestKind::Futures { pending, timeout } => {
                self.question_step(py, &Question::Futures { pending, timeout })
            }
        }?;
        let script_name = self.with(py, |checkout| Ok(checkout.script_name().to_owned()))?;
        ("paused", step, script_name, (&*position.filename, position.start, position.end)).into_bound_py_any(py)
    }

    fn outcome(&self, failed: bool, value: &Object<'_>) -> PyResult<Result<Packed, MontyException>> {
        let values = self.values.bind(value.py());
        if failed { to_sandbox(values, value).map(Err) } else { pack(values, value, "the value").map(Ok) }
    }

    /// As `outcome`, for a result that nobody is waiting to correct: if it cannot cross, the call fails.
    fn late_outcome(&self, outcome: &Object<'_>) -> PyResult<Result<Packed, MontyException>> {
        let (failed, value): (bool, Object<'_>) = outcome.extract()?;
        self.outcome(failed, &value).or_else(|error| self.outcome(true, error.value(outcome.py())))
    }

    fn to_answer(&self, kind: &str, value: &Object<'_>) -> PyResult<Answer> {
        Ok(match kind {
            "return" | "raise" => self.outcome(kind == "raise", value)?.into(),
            "future" => Answer::Future,
            "started" => Answer::Started,
            "not_found" => Answer::NotFound,
            "awaited" => Answer::Awaited(self.late_outcome(value)?),
            "settled" => {
                let settle =
                    |(id, outcome): (Object<'_>, Object<'_>)| Ok((id.extract()?, self.late_outcome(&outcome)?));
                Answer::Settled(value.cast::<PyDict>()?.iter().map(settle).collect::<PyResult<_>>()?)
            }
            _ => return Err(PyValueError::new_err(format!("unknown kind of answer: {kind}"))),
        })
    }
}

#[pymethods]
impl Session {
    /// `values` remembers host exceptions, whose tracebacks lead back here.
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.values)
    }

    #[getter]
    fn worker_pid(&self) -> Option<u32> {
        Some(self.pid.load(Ordering::Relaxed)).filter(|&pid| pid != 0)
    }

    fn start(
        &self,
        code: String,
        inputs: &Object<'_>,
        mounts: Vec<Bound<'_, Mount>>,
        cwd: Option<String>,
        shown: bool,
        type_check: (bool, Option<Object<'_>>),
    ) -> PyResult<()> {
        let py = inputs.py();
        let (inputs, (skip_type_check, lookup)) = (pack(self.values.bind(py), inputs, "inputs")?, type_check);
        let mut feed = Feed { code, inputs, cwd, skip_type_check, ..Feed::default() };
        if let Some(lookup) = lookup {
            for name in lookup.try_iter()? {
                feed.host_names.extend(name?.extract::<String>().ok());
            }
        }
        self.with(py, |checkout| {
            checkout.start(feed, specs(&mounts), if shown { Pauses::Shown } else { Pauses::Automatic })
        })
    }

    fn next<'py>(&self, py: Python<'py>, wait: bool) -> PyResult<Object<'py>> {
        loop {
            let patience = if wait { Patience::Until(Instant::now() + SIGNAL_INTERVAL) } else { Patience::Brief };
            return match self.waiting(py, |checkout| checkout.next(patience))? {
                Event::Pending if wait => {
                    py.check_signals()?;
                    continue;
                }
                Event::Pending => (intern!(py, "pending"),).into_bound_py_any(py),
                Event::Print(stream, text) => (intern!(py, "print"), stream.name(), text).into_bound_py_any(py),
                Event::Ask(question) => match self.question_step(py, &question) {
                    // Arguments that cannot cross fail the call, as a result does.
                    Err(error) if error.is_instance_of::<PyException>(py) => {
                        self.reply("raise", error.value(py))?;
                        continue;
                    }
                    step => step,
                },
                Event::Paused(request) => self.paused_step(py, request),
                Event::Complete(value) => {
                    (intern!(py, "complete"), unpack(self.values.bind(py), &value)?).into_bound_py_any(py)
                }
            };
        }
    }

    fn reply(&self, kind: &str, value: &Object<'_>) -> PyResult<()> {
        let answer = self.to_answer(kind, value)?;
        self.with(value.py(), |checkout| checkout.reply(answer))
    }

    fn resume(&self, kind: &str, value: &Object<'_>) -> PyResult<()> {
        let answer = self.to_answer(kind, value)?;
        self.with(value.py(), |checkout| checkout.resume(answer))
    }

    fn resume_auto(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, Checkout::resume_auto)
    }

    fn pause_again(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, Checkout::pause_again)
    }

    fn fail_print(&self, error: &Object<'_>) -> PyResult<()> {
        let exception = to_sandbox(self.values.bind(error.py()), error)?;
        self.with(error.py(), |checkout| {
            checkout.fail_print(exception);
            Ok(())
        })
    }

    fn interrupt(&self, py: Python<'_>) {
        py.detach(|| self.interrupter.interrupt());
    }

    fn abandon(&self, py: Python<'_>) {
        // A session that is closed has no feed to end.
        _ = self.waiting(py, |checkout| {
            checkout.abandon();
            Ok(())
        });
    }

    fn dump<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.waiting(py, Checkout::dump)?))
    }

    fn load(&self, py: Python<'_>, state: &[u8], paused: bool, mounts: Vec<Bound<'_, Mount>>) -> PyResult<()> {
        let (kind, mounts) = (if paused { DumpKind::Paused } else { DumpKind::Idle }, specs(&mounts));
        self.waiting(py, |checkout| checkout.load(state, kind, mounts))
    }

    fn variables(&self, py: Python<'_>) -> PyResult<Vec<(String, String)>> {
        self.waiting(py, Checkout::variables)
    }

    fn set_answerers(&self, py: Python<'_>, handler: bool, modules: bool, images: bool) -> PyResult<()> {
        self.with(py, |checkout| {
            checkout.set_answerers(Answerers { handler, modules, images });
            Ok(())
        })
    }

    fn ask_workspace<'py>(&self, request: &Object<'py>) -> PyResult<Object<'py>> {
        let (py, values) = (request.py(), self.values.bind(request.py()));
        let request = pack(values, request, "the file")?;
        unpack(values, &self.waiting(py, |checkout| checkout.ask_workspace(request))?)
    }

    fn take_changed_files<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        unpack(self.values.bind(py), &self.waiting(py, Checkout::take_changed)?)
    }

    fn pending_calls<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let calls = PyDict::new(py);
        for (id, call) in self.waiting(py, Checkout::pending_calls)? {
            let (args, kwargs) = self.arguments(py, &call)?;
            calls.set_item(id, (call.name, args, kwargs))?;
        }
        Ok(calls)
    }

    fn close(&self, py: Python<'_>) {
        py.detach(|| {
            // Another thread may be inside `next`; this makes it leave.
            if self.checkout.try_lock().is_err() {
                self.interrupter.interrupt();
            }
            self.checkout.lock().unwrap_or_else(PoisonError::into_inner).take();
            self.pid.store(0, Ordering::Relaxed);
        });
    }
}

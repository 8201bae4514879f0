//! Exceptions, to and from Python.

use crate::pack::pack;
use crate::unpack::unpack;
use montane_pool::remote::{RemoteError, RemoteErrorKind};
use montane_pool::{DumpKind, PoolError};
use montane_types::{ExceptionInfo, MontyException, OsErrorInfo};
use pyo3::call::PyCallArgs;
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyTimeoutError};
use pyo3::prelude::*;

/// An instance of a class of `montane._errors`.
pub fn monty_error<'py>(py: Python<'py>, class: &str, args: impl PyCallArgs<'py>) -> PyErr {
    py.import("montane._errors")
        .and_then(|errors| errors.call_method1(class, args))
        .map_or_else(|e| e, PyErr::from_value)
}

/// `values` is the session's `Values` object.
pub fn from_pool(values: &Bound<'_, PyAny>, error: PoolError) -> PyErr {
    match error {
        PoolError::Exception(exception) => from_sandbox(values, &exception).map_or_else(|e| e, PyErr::from_value),
        other => outside_a_session(values.py(), other),
    }
}

pub fn outside_a_session(py: Python<'_>, error: PoolError) -> PyErr {
    match error {
        PoolError::Crashed(crash) => {
            monty_error(py, "MontyCrashedError", (crash.reason, crash.timed_out, crash.exit_status))
        }
        PoolError::Configuration(reason) => monty_error(py, "MontyConfigurationError", (reason,)),
        PoolError::Remote(error) => from_server(py, *error),
        PoolError::Exhausted => PyTimeoutError::new_err(error.to_string()),
        PoolError::Exception(error) if error.base == "MemoryError" => PyMemoryError::new_err(error.message.clone()),
        PoolError::Misuse(_) | PoolError::Exception(_) => PyRuntimeError::new_err(error.to_string()),
    }
}

fn from_server(py: Python<'_>, RemoteError { kind, message, status, transport_error }: RemoteError) -> PyErr {
    let (code, text, cause) = status.map_or((None, None, None), |it| (Some(it.code), Some(it.message), it.cause));
    match kind {
        RemoteErrorKind::Connect => monty_error(py, "MontyConnectError", (message, code, text, cause, transport_error)),
        RemoteErrorKind::Disconnect => {
            monty_error(py, "MontyDisconnectError", (message, code, text, cause, transport_error))
        }
        RemoteErrorKind::Refused { retryable, retry_after } => {
            let retry_after = retry_after.map(|wait| wait.as_secs_f64());
            monty_error(py, "MontyRefusedError", (message, code, text, cause, retryable, retry_after))
        }
        RemoteErrorKind::Shutdown { dump } => {
            let (dump, kind) = dump.unzip();
            monty_error(py, "MontyShutdown", (message, dump, kind == Some(DumpKind::Paused)))
        }
    }
}

fn from_sandbox<'py>(values: &Bound<'py, PyAny>, info: &ExceptionInfo) -> PyResult<Bound<'py, PyAny>> {
    if info.from_type_checker {
        return values.py().import("montane._errors")?.call_method1("MontyTypingError", (&info.message,));
    }
    let args = match &info.os {
        Some(os) => {
            (os.errno, &os.strerror, &os.filename, None::<i32>, &os.filename2).into_pyobject(values.py())?.into_any()
        }
        None => unpack(values, &info.args).unwrap_or_else(|_| values.py().None().into_bound(values.py())),
    };
    let frames = info.frames.iter();
    let frames =
        frames.map(|f| (&f.filename, f.line, f.column, f.end_line, f.end_column, &f.function_name, &f.source_line));
    let names = (&info.type_name, &info.base, &info.message);
    let traceback = (frames.collect::<Vec<_>>(), &info.rendered);
    values.call_method1("failure", (names, args, traceback, info.host_id, info.at_compile_time))
}

/// A host exception, to be raised inside.
pub fn to_sandbox(values: &Bound<'_, PyAny>, error: &Bound<'_, PyAny>) -> PyResult<MontyException> {
    type OsFields = (i32, String, Option<String>, Option<String>);
    let described = values.call_method1("describe", (error,))?;
    let (type_name, base, message, args, os, host_id): (_, _, _, Bound<'_, PyAny>, Option<OsFields>, _) =
        described.extract()?;
    let os = os.map(|(errno, strerror, filename, filename2)| OsErrorInfo { errno, strerror, filename, filename2 });
    // Arguments that cannot cross leave the message to speak for them.
    let args = pack(values, &args, "args").unwrap_or_default();
    Ok(ExceptionInfo { type_name, base, message, args, os, host_id, ..ExceptionInfo::default() }.into())
}

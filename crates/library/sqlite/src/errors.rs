//! The module's exceptions, and which result code raises which.

use libsqlite3_sys as ffi;
use montane_vm::prelude::*;

use crate::constants::name_of_code;
use crate::{SQLITE, Settings};

macro_rules! exceptions {
    ($($class:ident($base:path) = $name:ident;)*) => {
        $(class!(pub $class($base): Exception = exc::exception(concat!("sqlite3.", stringify!($name))).hidden());)*

        #[members(SQLITE)]
        impl InModule {
            $(#[constant] fn $name() -> &'static Class { &$class })*
        }

        #[members(crate::connection::CONNECTION)]
        impl InConnection {
            $(#[getter] fn $name(_this: &Value) -> &'static Class { &$class })*
        }
    };
}

exceptions! {
    WARNING(exc::EXCEPTION) = Warning;
    ERROR(exc::EXCEPTION) = Error;
    INTERFACE_ERROR(ERROR) = InterfaceError;
    DATABASE_ERROR(ERROR) = DatabaseError;
    DATA_ERROR(DATABASE_ERROR) = DataError;
    OPERATIONAL_ERROR(DATABASE_ERROR) = OperationalError;
    INTEGRITY_ERROR(DATABASE_ERROR) = IntegrityError;
    INTERNAL_ERROR(DATABASE_ERROR) = InternalError;
    PROGRAMMING_ERROR(DATABASE_ERROR) = ProgrammingError;
    NOT_SUPPORTED_ERROR(DATABASE_ERROR) = NotSupportedError;
}

fn class_of(code: i32) -> &'static Class {
    use ffi::*;
    match code & 0xff {
        SQLITE_INTERNAL | SQLITE_NOTFOUND => &INTERNAL_ERROR,
        SQLITE_ERROR | SQLITE_PERM | SQLITE_ABORT | SQLITE_BUSY | SQLITE_LOCKED | SQLITE_READONLY
        | SQLITE_INTERRUPT | SQLITE_IOERR | SQLITE_FULL | SQLITE_CANTOPEN | SQLITE_PROTOCOL | SQLITE_EMPTY
        | SQLITE_SCHEMA => &OPERATIONAL_ERROR,
        SQLITE_TOOBIG => &DATA_ERROR,
        SQLITE_CONSTRAINT | SQLITE_MISMATCH => &INTEGRITY_ERROR,
        SQLITE_MISUSE | SQLITE_RANGE => &INTERFACE_ERROR,
        _ => &DATABASE_ERROR,
    }
}

fn with_attribute(error: PyErr, name: &Ref<Str>, value: Value) -> PyErr {
    let stored = error.exception().as_value().instance_dict().map(|dict| dict.set_name(name, value));
    stored.and_then(Result::err).unwrap_or(error)
}

#[cold]
pub fn of_code(code: i32, message: &str) -> PyErr {
    if code & 0xff == ffi::SQLITE_NOMEM {
        return PyErr::with_args(&exc::MEMORY_ERROR, Tuple::empty());
    }
    let error = with_attribute(PyErr::new(class_of(code), message), s!("sqlite_errorcode"), code.into());
    with_attribute(error, s!("sqlite_errorname"), name_of_code(code).into())
}

/// SQLite's messages about files do not say why, and CPython's are the same, so the reason goes in a note.
pub fn with_note(error: PyErr, note: String) -> PyErr {
    with_attribute(error, s!("__notes__"), vec![note].into())
}

pub fn code_of(error: &PyErr) -> i32 {
    let code = error.exception().as_value().instance_dict().and_then(|dict| dict.get_name(s!("sqlite_errorcode")));
    code.and_then(|code| code.as_small_int()).map_or(ffi::SQLITE_ERROR, |code| code as i32)
}

pub fn message_of(error: &PyErr) -> String {
    let args = error.exception().args.get();
    args.first().and_then(Value::downcast::<Str>).map_or_else(|| "out of memory".to_owned(), ToString::to_string)
}

#[cold]
pub fn closed() -> PyErr {
    error!(PROGRAMMING_ERROR, "Cannot operate on a closed database.")
}

/// Reports the exception of a callback, if the program has asked for that.
pub fn report_in_callback(vm: &mut Vm, error: &PyErr, callback: &Value) -> PyResult<()> {
    if !vm.state::<Settings>().reports_callback_errors.get() {
        return Ok(());
    }
    let heading = format!("Exception ignored on sqlite3 callback {}", vm.repr(callback)?);
    let step = report::start_unraisable(vm, error.exception(), heading);
    vm.finish(step).map(drop)
}

//! SQLite's calls of the program's functions, aggregates, collations and hooks.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::{c_char, c_int, c_uint, c_void};
use std::ptr;

use libsqlite3_sys as ffi;
use montane_vm::prelude::*;

use super::statement::datum_of;
use super::transaction::Control;
use super::{Frame, bytes_of, c_string, slice_of, string_of};
use crate::convert::{push_value, value_of};
use crate::datum::{Data, Datum};
use crate::errors;

/// These pragmas would change SQLite for every session in the process, or start threads.
const IGNORED_PRAGMAS: [&str; 5] =
    ["data_store_directory", "hard_heap_limit", "soft_heap_limit", "temp_store_directory", "threads"];

#[derive(Clone, Copy, PartialEq, State)]
#[state(name = "sqlite3.Role")]
pub enum Role {
    Function { is_deterministic: bool },
    Aggregate,
    Window,
    NoFunction,
    Collation,
    NoCollation,
}

#[derive(Clone, State)]
#[state(name = "sqlite3.Definition")]
pub struct Definition {
    pub name: String,
    pub arguments: i32,
    pub role: Role,
}

impl Definition {
    fn is_collation(&self) -> bool {
        matches!(self.role, Role::Collation | Role::NoCollation)
    }

    fn is_replaced_by(&self, other: &Self) -> bool {
        self.name.eq_ignore_ascii_case(&other.name)
            && (self.arguments, self.is_collation()) == (other.arguments, other.is_collation())
    }
}

/// The program's objects that a connection calls.
#[derive(Default, State)]
#[state(name = "sqlite3.Callbacks")]
pub struct Callbacks {
    pub authorizer: Slot,
    pub progress: Slot,
    pub trace: Slot,
    /// In the order of the connection's definitions.
    callables: RefCell<HeapVec<Value>>,
    /// The instances that are being stepped, by their run and their number within it.
    aggregates: RefCell<BTreeMap<(u64, u64), Value>>,
}

impl Callbacks {
    /// Drops the aggregates of runs that were not finished. Call it when there are no runs.
    pub fn sweep(&self) {
        if !self.aggregates.borrow().is_empty() {
            self.aggregates.take();
        }
    }

    pub fn clear(&self) {
        [&self.authorizer, &self.progress, &self.trace].iter().for_each(|hook| hook.set(Value::none()));
        self.callables.take();
        self.sweep();
    }
}

/// The result of an SQL function, which is being called.
#[derive(Clone, Copy)]
pub(super) struct Reply(pub *mut ffi::sqlite3_context);

impl Reply {
    pub fn set(self, datum: Datum<'_>) {
        let (context, copied) = (self.0, ffi::SQLITE_TRANSIENT());
        // SAFETY: a reply exists only during its call, and SQLite copies the bytes.
        unsafe {
            match datum {
                Datum::Null => ffi::sqlite3_result_null(context),
                Datum::Integer(value) => ffi::sqlite3_result_int64(context, value),
                Datum::Real(value) => ffi::sqlite3_result_double(context, value),
                Datum::Text(text) => ffi::sqlite3_result_text64(
                    context,
                    text.as_ptr().cast(),
                    text.len() as u64,
                    copied,
                    ffi::SQLITE_UTF8 as u8,
                ),
                Datum::Blob(bytes) => {
                    ffi::sqlite3_result_blob64(context, bytes.as_ptr().cast(), bytes.len() as u64, copied)
                }
            }
        }
    }

    pub fn fail(self, message: &str) {
        // SAFETY: as above.
        unsafe { ffi::sqlite3_result_error(self.0, message.as_ptr().cast(), message.len() as c_int) }
    }

    pub fn fail_with_code(self, code: c_int) {
        // SAFETY: as above.
        unsafe {
            if code == ffi::SQLITE_NOMEM {
                ffi::sqlite3_result_error_nomem(self.0)
            } else {
                ffi::sqlite3_result_error_toobig(self.0)
            }
        }
    }

    /// The number that the function was registered with.
    pub fn index(self) -> usize {
        // SAFETY: as above.
        unsafe { ffi::sqlite3_user_data(self.0).addr() }
    }

    /// The number of this aggregate within its run, counting from 1, or 0 if it has not begun.
    fn aggregate<'a>(self, allocate: bool) -> Option<&'a Cell<u64>> {
        // SAFETY: SQLite gives zeroed and aligned memory, which lasts until the aggregate's last call has returned.
        unsafe { ffi::sqlite3_aggregate_context(self.0, if allocate { 8 } else { 0 }).cast::<Cell<u64>>().as_ref() }
    }
}

/// # Safety
/// `values` points at `count` pointers that outlive the result, unless there are none.
pub(super) unsafe fn arguments<'a>(
    count: c_int,
    values: *mut *mut ffi::sqlite3_value,
) -> &'a [*mut ffi::sqlite3_value] {
    // SAFETY: as the caller promises.
    if count > 0 { unsafe { std::slice::from_raw_parts(values, count as usize) } } else { &[] }
}

/// # Safety
/// The values are the arguments of the running call.
unsafe fn values_of(arguments: &[*mut ffi::sqlite3_value]) -> PyResult<Vec<Value>> {
    // SAFETY: as the caller promises.
    arguments.iter().map(|&value| value_of(unsafe { datum_of(value) })).collect()
}

impl Frame<'_> {
    pub fn define(&self, definition: Definition, callable: Value) -> PyResult<()> {
        let definitions = &self.db.definitions;
        let known = definitions.borrow().iter().position(|old| old.is_replaced_by(&definition));
        let (index, callbacks) =
            (known.unwrap_or(definitions.borrow().len()), self.callbacks.ok_or_else(errors::closed)?);
        self.with_vm(|vm| vm.charge_items(index))?;
        self.register(index, &definition)?;
        let (definitions, callables) = (&mut *definitions.borrow_mut(), &mut *callbacks.callables.borrow_mut());
        definitions.splice(index..definitions.len().min(index + 1), [definition]);
        callables.resize(definitions.len(), Value::none());
        callables[index] = callable;
        // What is cached knows neither that it calls this, nor how.
        self.db.statements.take();
        Ok(())
    }

    pub(super) fn register(&self, index: usize, Definition { name, arguments, role }: &Definition) -> PyResult<()> {
        let (db, name, data) = (self.raw(), c_string(name), ptr::without_provenance_mut(index));
        let is_deterministic = *role == Role::Function { is_deterministic: true };
        let (name, flags) =
            (name.as_ptr(), ffi::SQLITE_UTF8 | if is_deterministic { ffi::SQLITE_DETERMINISTIC } else { 0 });
        // SAFETY: the connection is open, SQLite copies the name, and the data is only a number.
        self.check(unsafe {
            match role {
                Role::Function { .. } => {
                    ffi::sqlite3_create_function_v2(db, name, *arguments, flags, data, Some(on_call), None, None, None)
                }
                Role::Aggregate => ffi::sqlite3_create_function_v2(
                    db,
                    name,
                    *arguments,
                    flags,
                    data,
                    None,
                    Some(on_step),
                    Some(on_final),
                    None,
                ),
                Role::Window => {
                    let (value, inverse) = (Some(on_value as _), Some(on_inverse as _));
                    ffi::sqlite3_create_window_function(
                        db,
                        name,
                        *arguments,
                        flags,
                        data,
                        Some(on_step),
                        Some(on_final),
                        value,
                        inverse,
                        None,
                    )
                }
                Role::NoFunction => {
                    ffi::sqlite3_create_function_v2(db, name, *arguments, flags, data, None, None, None, None)
                }
                Role::Collation => ffi::sqlite3_create_collation_v2(db, name, flags, data, Some(on_compare), None),
                Role::NoCollation => ffi::sqlite3_create_collation_v2(db, name, flags, data, None, None),
            }
        })
    }

    fn callable(&self, index: usize) -> Value {
        self.callbacks.and_then(|callbacks| callbacks.callables.borrow().get(index).cloned()).unwrap_or_default()
    }

    /// Runs the program's code. Its exception is reported if it has asked for that, and never raised, as in CPython;
    /// but one that ends the feed ends the statement.
    fn call_program<T>(
        &self,
        callable: &Value,
        action: impl FnOnce(&mut Vm) -> PyResult<T>,
    ) -> Result<T, Option<PyErr>> {
        let attempt = |vm: &mut Vm| match action(vm) {
            Err(error) if vm.is_aborting() => Err(error),
            Err(error) => errors::report_in_callback(vm, &error, callable).map(|()| Err(Some(error))),
            Ok(result) => Ok(Ok(result)),
        };
        self.attempt(attempt).unwrap_or(Err(None))
    }

    /// As [`Self::call_program`], for an SQL function, which then fails with `message`.
    fn call_function<T>(&self, reply: Reply, message: &str, action: impl FnOnce(&mut Vm) -> PyResult<T>) -> Option<T> {
        match self.as_function(|| self.call_program(&self.callable(reply.index()), action)) {
            Ok(result) => return Some(result),
            Err(Some(error)) if error.is(&exc::MEMORY_ERROR) => reply.fail_with_code(ffi::SQLITE_NOMEM),
            Err(Some(error)) if error.is(&exc::OVERFLOW_ERROR) => reply.fail_with_code(ffi::SQLITE_TOOBIG),
            Err(_) => reply.fail(message),
        }
        None
    }

    /// Gives SQLite what `compute` returns.
    fn answer(&self, reply: Reply, compute: impl FnOnce() -> Option<Value>, message: &str) {
        let produce = |tape: &mut Data| {
            let result = compute()?;
            self.call_function(reply, message, |vm| match push_value(vm, tape, &result)? {
                true => Ok(()),
                false => Err(error!(
                    errors::PROGRAMMING_ERROR,
                    "User-defined functions cannot return '{}' values to SQLite",
                    result.type_name()
                )),
            })
        };
        if self.taped(produce, |datum| reply.set(datum)).is_none() && self.is_replaying() {
            reply.fail(message);
        }
    }

    /// The instance's key among the connection's aggregates. It is numbered, and made, at its first step.
    fn aggregate_key(&self, reply: Reply, begins: bool) -> Option<(u64, u64)> {
        let (run, number) = (self.run.borrow().clone()?, reply.aggregate(begins)?);
        if number.get() == 0 && begins {
            run.aggregates_begun.set(run.aggregates_begun.get().wrapping_add(1));
            number.set(run.aggregates_begun.get());
            if !self.is_replaying() {
                let (class, message) =
                    (self.callable(reply.index()), "user-defined aggregate's '__init__' method raised error");
                let instance = self.call_function(reply, message, |vm| vm.call(&class, &[]))?;
                self.callbacks?.aggregates.borrow_mut().insert((run.id.get(), number.get()), instance);
            }
        }
        Some((run.id.get(), number.get()))
    }

    /// # Safety
    /// `arguments` are those of the running call.
    unsafe fn call_aggregate(
        &self,
        reply: Reply,
        key: (u64, u64),
        name: &Ref<Str>,
        arguments: &[*mut ffi::sqlite3_value],
    ) -> Option<Value> {
        let instance = self.callbacks?.aggregates.borrow().get(&key)?.clone();
        let is_defined = Cell::new(false);
        let call = |vm: &mut Vm| {
            let method = vm.get_attr(&instance, name).inspect(|_| is_defined.set(true))?;
            // SAFETY: as the caller promises.
            vm.call(&method, &unsafe { values_of(arguments) }?)
        };
        let failure = Cell::new(None);
        let result = self.call_function(reply, "", |vm| call(vm).inspect_err(|error| failure.set(Some(error.clone()))));
        if failure.take().is_some_and(|error| !error.is(&exc::MEMORY_ERROR) && !error.is(&exc::OVERFLOW_ERROR))
            || self.has_failed()
        {
            let problem = if is_defined.get() { "raised error" } else { "not defined" };
            reply.fail(&format!("user-defined aggregate's '{name}' method {problem}"));
        }
        result
    }

    /// Calls a hook of the program's, if it has one and the statement is its own.
    fn call_hook<T>(
        &self,
        hook: fn(&Callbacks) -> &Slot,
        action: impl FnOnce(&mut Vm, &Value) -> PyResult<T>,
    ) -> Option<Result<T, Option<PyErr>>> {
        let hook = hook(self.callbacks.filter(|_| !self.is_quiet.get() && !self.is_replaying())?).get();
        (!hook.is_none()).then(|| self.call_program(&hook, |vm| action(vm, &hook)))
    }

    fn note_action(&self, action: c_int, first: &str, second: &str) {
        let mut notes = self.notes.borrow_mut();
        let Some(notes) = notes.as_mut() else { return };
        let definitions = self.db.definitions.borrow();
        match (action, first) {
            (ffi::SQLITE_TRANSACTION, "COMMIT") => notes.control = Some(Control::Commit),
            (ffi::SQLITE_SAVEPOINT, "BEGIN") => notes.control = Some(Control::Savepoint(second.to_owned())),
            (ffi::SQLITE_SAVEPOINT, "RELEASE") => notes.control = Some(Control::Release(second.to_owned())),
            (ffi::SQLITE_SAVEPOINT, _) => notes.control = Some(Control::RollbackTo(second.to_owned())),
            (ffi::SQLITE_FUNCTION, _) => {
                notes.needs_vm |= definitions.iter().any(|it| it.name.eq_ignore_ascii_case(second))
            }
            (ffi::SQLITE_SELECT, _) => notes.needs_vm |= definitions.iter().any(|it| it.role == Role::Collation),
            (ffi::SQLITE_ATTACH, _) if first.contains("cache=shared") => {
                self.db.shares_cache.set(true);
                self.db.shared_name.take();
            }
            (ffi::SQLITE_PRAGMA, _) if first.eq_ignore_ascii_case("case_sensitive_like") && !second.is_empty() => {
                self.db.like_pragma.replace(Some(second.to_owned()));
            }
            (ffi::SQLITE_PRAGMA, _) => notes.is_journal_mode = first.eq_ignore_ascii_case("journal_mode"),
            _ => {}
        }
    }
}

// SAFETY (each function below): SQLite passes what the docs of the function that registers it say.

unsafe extern "C" fn on_call(context: *mut ffi::sqlite3_context, count: c_int, values: *mut *mut ffi::sqlite3_value) {
    let (reply, message) = (Reply(context), "user-defined function raised exception");
    Frame::current(|frame| {
        let call =
            |vm: &mut Vm| vm.call(&frame.callable(reply.index()), &unsafe { values_of(arguments(count, values)) }?);
        frame.answer(reply, || frame.call_function(reply, message, call), message);
    });
}

unsafe fn feed_aggregate(reply: Reply, method: &Ref<Str>, arguments: &[*mut ffi::sqlite3_value]) {
    Frame::current(|frame| {
        let key = frame.aggregate_key(reply, true).filter(|_| !frame.is_replaying())?;
        unsafe { frame.call_aggregate(reply, key, method, arguments) }
    });
}

unsafe extern "C" fn on_step(context: *mut ffi::sqlite3_context, count: c_int, values: *mut *mut ffi::sqlite3_value) {
    unsafe { feed_aggregate(Reply(context), s!("step"), arguments(count, values)) }
}

unsafe extern "C" fn on_inverse(
    context: *mut ffi::sqlite3_context,
    count: c_int,
    values: *mut *mut ffi::sqlite3_value,
) {
    unsafe { feed_aggregate(Reply(context), s!("inverse"), arguments(count, values)) }
}

fn ask_aggregate(reply: Reply, method: &Ref<Str>, is_last: bool) {
    Frame::current(|frame| {
        let key = frame.aggregate_key(reply, !is_last)?;
        let message = if is_last {
            "user-defined aggregate's 'finalize' method raised error"
        } else {
            "unable to set result from user-defined aggregate's 'value' method"
        };
        // SAFETY: there are no arguments.
        frame.answer(reply, || unsafe { frame.call_aggregate(reply, key, method, &[]) }, message);
        frame.callbacks.filter(|_| is_last && !frame.is_replaying())?.aggregates.borrow_mut().remove(&key)
    });
}

extern "C" fn on_value(context: *mut ffi::sqlite3_context) {
    ask_aggregate(Reply(context), s!("value"), false);
}

extern "C" fn on_final(context: *mut ffi::sqlite3_context) {
    ask_aggregate(Reply(context), s!("finalize"), true);
}

unsafe extern "C" fn on_compare(
    data: *mut c_void,
    left_len: c_int,
    left: *const c_void,
    right_len: c_int,
    right: *const c_void,
) -> c_int {
    let texts = unsafe { [slice_of(left.cast(), left_len), slice_of(right.cast(), right_len)] };
    let compare = |frame: &Frame<'_>| {
        let collation = frame.callable(data.addr());
        // As in CPython, the first exception is raised when the statement returns, and a result that is no int is a
        // tie.
        let call = |vm: &mut Vm| {
            let order = vm.call(&collation, &[value_of(Datum::Text(texts[0]))?, value_of(Datum::Text(texts[1]))?])?;
            if vm.has_index(&order) { vm.to_clamped_i64(&order).map(i64::signum) } else { Ok(0) }
        };
        frame.taped_integer(|| frame.attempt(call))
    };
    Frame::current(compare).flatten().unwrap_or(0) as c_int
}

pub(super) unsafe extern "C" fn on_authorize(
    _: *mut c_void,
    action: c_int,
    first: *const c_char,
    second: *const c_char,
    schema: *const c_char,
    trigger: *const c_char,
) -> c_int {
    let texts = [first, second, schema, trigger].map(|text| unsafe { bytes_of(text) });
    let [first, second, ..] = texts.map(|text| std::str::from_utf8(text.unwrap_or_default()).unwrap_or_default());
    if action == ffi::SQLITE_PRAGMA && IGNORED_PRAGMAS.iter().any(|name| name.eq_ignore_ascii_case(first)) {
        return ffi::SQLITE_IGNORE;
    }
    let authorize = |frame: &Frame<'_>| {
        frame.note_action(action, first, second);
        let call = |vm: &mut Vm, hook: &Value| {
            let mut args = vec![action.into()];
            texts
                .iter()
                .try_for_each(|text| value_of(text.map_or(Datum::Null, Datum::Text)).map(|text| args.push(text)))?;
            let verdict = vm.call(hook, &args)?;
            if verdict.is_instance(&INT) { crate::convert::to_int(vm, &verdict) } else { Ok(ffi::SQLITE_DENY) }
        };
        frame
            .call_hook(|callbacks| &callbacks.authorizer, call)
            .map_or(ffi::SQLITE_OK, |verdict| verdict.unwrap_or(ffi::SQLITE_DENY))
    };
    Frame::current(authorize).unwrap_or(ffi::SQLITE_DENY)
}

pub(super) extern "C" fn on_progress(_: *mut c_void) -> c_int {
    let goes_on = |frame: &Frame<'_>| {
        let (db, every) = (frame.db, frame.db.progress_every.get());
        if !frame.pay_for_instructions(db.pace.get()) {
            return false;
        }
        let unreported = db.unreported_instructions.get() + db.pace.get();
        db.unreported_instructions.set(unreported.checked_rem(every).unwrap_or(0));
        let call = |vm: &mut Vm, hook: &Value| vm.call(hook, &[]).and_then(|stops| vm.truth(&stops));
        every == 0
            || unreported < every
            || frame.call_hook(|callbacks| &callbacks.progress, call).is_none_or(|stops| matches!(stops, Ok(false)))
    };
    (Frame::current(goes_on) != Some(true)).into()
}

pub(super) unsafe extern "C" fn on_trace(_: c_uint, _: *mut c_void, statement: *mut c_void, sql: *mut c_void) -> c_int {
    let trace = |vm: &mut Vm, hook: &Value| {
        let expanded = unsafe { ffi::sqlite3_expanded_sql(statement.cast()) };
        let text = unsafe { string_of(expanded) };
        unsafe { ffi::sqlite3_free(expanded.cast()) };
        if text.is_none() {
            let error = error!(errors::DATA_ERROR, "Expanded SQL string exceeds the maximum string length");
            errors::report_in_callback(vm, &error, hook)?;
        }
        vm.call(hook, &[text.or_else(|| unsafe { string_of(sql.cast()) }).into()])
    };
    Frame::current(|frame| frame.call_hook(|callbacks| &callbacks.trace, trace));
    0
}

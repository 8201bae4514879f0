//! Calls of the host's async functions that the program forgets to await.
//!
//! Such a call is under way all the same. So it gets CPython's warning for a coroutine, but its feed waits for it
//! rather than end and have it cancelled halfway.

use montane_types::{CallId, RequestKind};

use super::future::{FUTURE, Future, Role};
use super::scheduler::{Job, Scheduler};
use crate::prelude::*;

// Errors about a value name its class, and so each says what is missing.
class!(pub(super) HOST_CALL(FUTURE): Future = ClassDef::new("unawaited_call").hidden().dict().weak().members(3));

/// The members: the function's name, and the code and the line of the call for as long as a warning is owed.
const NAME: usize = 0;
const CODE: usize = 1;
const LINE: usize = 2;

/// Tasks can wait for each other in a ring.
const MAX_WAITERS_FOLLOWED: usize = 64;

/// The future of the call of `name` that the running code has just made.
pub(super) fn new_call(vm: &Vm, call_id: CallId, name: &str) -> PyResult<Ref<Future>> {
    let future = Future::create(&HOST_CALL, Role::Host(call_id))?;
    let call = future.as_value();
    call.set_member(NAME, Some(name.into()));
    if let Some(frame) = vm.all_frames().find(|frame| !frame.code().source.text.is_empty()) {
        call.set_member(CODE, Some(frame.code_ref().into()));
        call.set_member(LINE, Some(i64::from(frame.code().span(frame.position()).line).into()));
        call.set_needs_finalizing(true);
    }
    Ok(future)
}

/// Spares a call the warning, since the program has treated it as a future.
pub(super) fn excuse(future: &Ref<Future>) {
    let call = future.as_value();
    if call.has_class(&HOST_CALL) && call.set_member(CODE, None).is_some() && !future.unnoticed.get() {
        call.set_needs_finalizing(false);
    }
}

/// The name of the function, if the value is the future of a call.
pub fn called_name(value: &Value) -> Option<Ref<Str>> {
    value.has_class(&HOST_CALL).then(|| value.member(NAME)?.into_ref().ok())?
}

fn warn_once(vm: &mut Vm, call: &Value) -> PyResult<()> {
    let code = call.set_member(CODE, None).and_then(|code| code.into_ref::<Code>().ok());
    let (Some(name), Some(code), Some(line)) = (called_name(call), code, call.member(LINE)) else { return Ok(()) };
    let (globals, registry_name) = (code.globals(), s!("__warningregistry__"));
    let registry = globals.get_name(registry_name).unwrap_or_else(|| Dict::empty().into());
    globals.set_name(registry_name, &registry)?;
    let (message, module) = (format!("coroutine '{name}' was never awaited"), globals.get_name(s!("__name__")));
    let (category, filename) = (Value::from(&exc::RUNTIME_WARNING), Value::from(&*code.source.filename));
    let warn = vm.import_attr("warnings", s!("warn_explicit"))?;
    vm.call(&warn, &[message.into(), category, filename, line, module.into(), registry]).map(drop)
}

fn needs_await(call: &Value, problem: &str) -> String {
    let name = called_name(call).unwrap_or_else(Str::empty);
    format!("'coroutine' object {problem}: {name}() is async, so write `await {name}(...)` to get its result")
}

#[members(HOST_CALL)]
impl HostCallMethods {
    fn __repr__(this: &Value) -> String {
        format!("<call of {}(): await it to get its result>", called_name(this).unwrap_or_else(Str::empty))
    }

    fn __getitem__(this: &Value, _key: &Value) -> PyResult<Value> {
        Err(type_error!("{}", needs_await(this, "is not subscriptable")))
    }

    fn __iter__(this: &Value) -> PyResult<Value> {
        Err(type_error!("{}", needs_await(this, "is not iterable")))
    }

    fn __getattr__(this: &Value, name: &Ref<Str>) -> PyResult<Value> {
        Err(attribute_error!("{}", needs_await(this, &format!("has no attribute '{name}'"))))
    }

    fn __del__(vm: &mut Vm, this: &Ref<Future>) -> Step {
        warn_once(vm, this.as_value())?;
        Future::start_reporting(vm, this)
    }
}

/// Whether nothing has awaited the future, or else the task or the `gather` that waits for it.
fn is_forgotten(future: &Ref<Future>) -> bool {
    let waiter = |future: &Ref<Future>| match future.callbacks.borrow().first()? {
        Job::Step(waiter) | Job::Gathered { outer: waiter, .. } => Some(waiter.clone()),
        _ => None,
    };
    let outermost = std::iter::successors(Some(future.clone()), waiter).take(MAX_WAITERS_FOLLOWED).last();
    outermost.is_some_and(|future| !future.was_awaited.get())
}

/// At the end of a feed, warns of the pending calls that were forgotten, and gives those that the host is running.
pub fn forgotten_calls(vm: &mut Vm) -> PyResult<Vec<CallId>> {
    let Some(scheduler) = vm.existing_state::<Scheduler>().filter(|_| !vm.is_aborting()) else { return Ok(Vec::new()) };
    let pending: Vec<_> =
        scheduler.pending.borrow().iter().map(|(&id, call)| (id, call.future.clone(), call.is_running)).collect();
    vm.charge(pending.len())?;
    let mut running = Vec::new();
    for (call_id, future, is_running) in pending {
        if future.as_value().has_class(&HOST_CALL) && is_forgotten(&future) {
            warn_once(vm, future.as_value()).or_else(|error| report(vm, error))?;
            running.extend(is_running.then_some(call_id));
        }
    }
    Ok(running)
}

/// A filter can make the warning an error, which CPython reports as one of a finalizer.
fn report(vm: &mut Vm, error: PyErr) -> PyResult<()> {
    if vm.is_aborting() {
        return Err(error);
    }
    let step = vm.start_intrinsic(s!("unraisable"), &[error.into(), HOST_CALL.lookup(s!("__del__")).into()]);
    vm.finish(step).map(drop)
}

/// Waits until the host has settled one or more of `calls`, and then gives `outcome`.
pub fn start_finishing(vm: &mut Vm, calls: Vec<CallId>, outcome: PyResult<Value>) -> Step {
    let step = vm.ask_host(RequestKind::Futures { pending: calls, timeout: None });
    vm.then(step, Finishing(outcome))
}

#[derive(State)]
struct Finishing(PyResult<Value>);

resumable!(Finishing, "asyncio.finishing_calls");

impl Sequel for Finishing {
    fn resume(self, vm: &mut Vm, asked: Step) -> Step {
        let scheduler = vm.state::<Scheduler>();
        // Otherwise the feed would ask again for ever.
        let results = super::host::take_results(vm, asked).inspect_err(|_| scheduler.abandon())?;
        for (call_id, result) in results {
            scheduler.settle_call(vm, call_id, result)?;
        }
        self.0.map(Flow::ready)
    }
}

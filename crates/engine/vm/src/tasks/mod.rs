//! Concurrency within a session: futures, tasks, their scheduler, async generators, context variables and threads.
//!
//! Each thread has one [`scheduler::Scheduler`], whatever event loops it makes. It runs callbacks in the order
//! that CPython's loop does, and asks the host only when every task waits.

mod async_generator;
mod async_iteration;
pub mod context;
mod drive;
mod forgotten;
mod future;
mod gather;
mod host;
mod runner;
mod scheduler;
mod task;
mod threads;
mod timers;

pub use forgotten::{called_name, forgotten_calls, start_finishing};
pub use host::{end_feed, host_future, is_lone_await, pending_calls, settled_future};
pub use runner::start_main;
pub(crate) use threads::Threads;

use crate::builtins::exception::Exception;
use crate::prelude::*;

module!(pub NATIVE = ModuleDef::new("_asyncio").doc("The native half of asyncio."));

class!(pub CANCELLED_ERROR(exc::BASE_EXCEPTION): Exception = exc::exception("asyncio.exceptions.CancelledError"));
class!(pub INVALID_STATE_ERROR(exc::EXCEPTION): Exception = exc::exception("asyncio.exceptions.InvalidStateError"));

/// What `__await__` gives for one of our own awaitables, without looking the method up.
#[inline]
pub(crate) fn quick_await(value: &Value) -> Option<Value> {
    match value.downcast::<future::Future>() {
        Some(future) => value.class().heap().is_none().then(|| future::Waiting::on(future).into()),
        None => value.downcast::<async_generator::Awaitable>().map(Value::from),
    }
}

/// Calls a function of the half of asyncio that is written in Python.
fn start_embedded(vm: &mut Vm, name: &Ref<Str>, args: &[Value]) -> Step {
    let function = vm.import_attr("asyncio._loop", name)?;
    vm.start_call(&function, args)
}

/// Whether an error ends the event loop, instead of only the task or the callback that raised it.
fn stops_the_loop(vm: &Vm, error: &PyErr) -> bool {
    vm.is_aborting() || error.is(&exc::SYSTEM_EXIT) || error.is(&exc::KEYBOARD_INTERRUPT)
}

//! Futures that the host settles: calls that it answered with a future, and sleeps.

use std::time::Duration;

use montane_bytecode::Instr;
use montane_types::{Answer, Call, CallId, MontyException, OsFunction, Packed, RequestKind, Settled, SleepPolicy};

use super::NATIVE;
use super::forgotten::new_call;
use super::future::{FUTURE, Future, Outcome, Role};
use super::scheduler::{Job, Scheduler};
use super::threads::{schedulers, wake_loop};
use super::timers::{Timer, duration};
use crate::boundary;
use crate::prelude::*;

#[derive(State)]
#[state(version = 2)]
pub(super) struct Pending {
    pub future: Ref<Future>,
    /// Kept so that a host which loads a dump can make the call again.
    #[state(serde)]
    call: Call,
    #[state(charge = Self::held_bytes)]
    _held: Charge,
    /// A sleep on the system's clock also ends by itself, so it ends on time in a loop that never waits.
    timer: Option<Ref<Timer>>,
    /// The host answered [`Answer::Started`].
    #[state(since = 2)]
    pub is_running: bool,
}

impl Pending {
    fn new(call: Call, future: Ref<Future>) -> Self {
        let mut pending = Self { future, call, _held: Charge::default(), timer: None, is_running: false };
        pending._held = Charge::new(pending.held_bytes());
        pending
    }

    fn held_bytes(&self) -> usize {
        size_of::<Self>() + self.call.args.as_bytes().len() + self.call.kwargs.as_bytes().len()
    }
}

impl Scheduler {
    pub fn forget_call(&self, call_id: CallId) {
        let pending = self.pending.borrow_mut().remove(&call_id);
        if let Some(timer) = pending.and_then(|pending| pending.timer) {
            self.timers.borrow_mut().cancel(&timer);
        }
    }

    /// Whether there is a call of whose end only the host can tell.
    pub fn depends_on_host(&self) -> bool {
        self.pending.borrow().values().any(|pending| pending.timer.is_none())
    }

    /// Takes over the calls of a scheduler that is no longer used. Its sleeps end with it.
    pub fn inherit_calls(&self, ended: &Self) {
        let calls = ended.pending.take();
        self.pending.borrow_mut().extend(calls.into_iter().filter(|(_, call)| call.timer.is_none()));
    }

    /// A call that is no longer awaited is ignored.
    pub fn settle_call(&self, vm: &mut Vm, call_id: CallId, result: Result<Packed, MontyException>) -> PyResult<()> {
        let found = self.pending.borrow().get(&call_id).map(|it| (it.future.clone(), it.timer.clone()));
        match (found, result) {
            (None, _) => Ok(()),
            (Some((_, Some(timer))), Ok(_)) => {
                self.timers.borrow_mut().hasten(&timer);
                Ok(())
            }
            (Some((future, _)), result) => {
                let result = boundary::outcome(vm, result);
                if vm.is_aborting() { result.map(drop) } else { Future::settle(&future, self, result) }
            }
        }
    }
}

/// What a call gives when the host answers it with [`Answer::Future`], or, if it `is_running`, [`Answer::Started`].
pub fn host_future(vm: &mut Vm, call_id: CallId, call: Call, is_running: bool) -> PyResult<Value> {
    let future = match &*call.name {
        "" => Future::create(&FUTURE, Role::Host(call_id))?,
        name => new_call(vm, call_id, name)?,
    };
    let pending = Pending { is_running, ..Pending::new(call, future.clone()) };
    vm.state::<Scheduler>().pending.borrow_mut().insert(call_id, pending);
    Ok(future.into())
}

/// The host's answer to [`RequestKind::Futures`].
pub(super) fn take_results(vm: &mut Vm, asked: Step) -> PyResult<Vec<Settled>> {
    drop(asked?);
    match vm.take_answer() {
        (_, Answer::Settled(results)) => Ok(results),
        _ => Err(runtime_error!("the host did not answer with the results of futures")),
    }
}

/// What a call gives when the host answers it with [`Answer::Awaited`].
pub fn settled_future(vm: &mut Vm, result: PyResult<Value>) -> PyResult<Value> {
    let future = Future::create(&FUTURE, Role::Plain)?;
    Future::settle(&future, &vm.state(), result).map(|()| future.into())
}

/// The calls that were answered with a future and are not settled, in the order in which they were made.
pub fn pending_calls(vm: &Vm) -> Vec<(CallId, Call)> {
    let mut calls = Vec::new();
    for scheduler in schedulers(vm) {
        calls.extend(scheduler.pending.borrow().iter().map(|(&call_id, pending)| (call_id, pending.call.clone())));
    }
    calls.sort_unstable_by_key(|&(call_id, _)| call_id);
    calls
}

/// Whether the call in progress is awaited at once, and nothing else could happen meanwhile.
pub fn is_lone_await(vm: &Vm) -> bool {
    let Some(frame) = vm.stack.frames.last() else { return false };
    let next = frame.body().and_then(|body| body.bytecode.instrs.get(frame.position() + 1));
    matches!(next, Some(Instr::GetAwaitable { .. }))
        && !vm.has_other_threads()
        && vm.existing_state::<Scheduler>().is_none_or(|scheduler| {
            !scheduler.has_ready_jobs() && scheduler.pending.borrow().is_empty() && scheduler.timers.borrow().is_empty()
        })
}

/// A host forgets its calls when a feed ends, so whatever awaits one later gets an error. Sleeps end by themselves.
pub fn end_feed(vm: &mut Vm) {
    vm.end_feed_of_threads();
    schedulers(vm).iter().for_each(|scheduler| fail_calls(vm, scheduler));
}

fn fail_calls(vm: &Vm, scheduler: &Scheduler) {
    for Pending { future, call, .. } in scheduler.pending.take().into_values().filter(|it| it.timer.is_none()) {
        let error = runtime_error!("the feed that called {}() ended before the call did", call.name);
        wake_loop(vm, scheduler);
        if future.finish(scheduler, Outcome::Raised(error, None)).is_err() {
            scheduler.abandon();
        }
    }
}

#[derive(State)]
struct Sleep {
    length: Duration,
    on_system_clock: bool,
}

resumable!(Sleep, "asyncio.sleep");

impl Sleep {
    fn call(&self) -> Call {
        let function = if self.on_system_clock { OsFunction::SystemAsyncSleep } else { OsFunction::AsyncSleep };
        let args = Packed::build(|writer| {
            writer.tuple(1);
            writer.float(self.length.as_secs_f64());
        });
        Call::new(function.name(), args)
    }
}

impl Sequel for Sleep {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        drop(outcome?);
        let (call_id, answer) = vm.take_answer();
        let scheduler = vm.state::<Scheduler>();
        let future = Future::create(&FUTURE, Role::Host(call_id))?;
        match answer {
            Answer::Future | Answer::Started => {
                let start = |vm| scheduler.timers.borrow_mut().start(vm, self.length, Job::Wake(future.clone()));
                let timer = self.on_system_clock.then(|| start(vm));
                let pending = Pending { timer, ..Pending::new(self.call(), future.clone()) };
                scheduler.pending.borrow_mut().insert(call_id, pending);
            }
            Answer::Raise(exception) | Answer::Awaited(Err(exception)) => {
                return Err(boundary::import_exception(vm, &exception));
            }
            Answer::NotFound => {
                return Err(runtime_error!("'{}' is not supported in this environment", self.call().name));
            }
            _ => scheduler.schedule(Job::Wake(future.clone()))?,
        }
        Ok(Flow::ready(future))
    }
}

#[members(NATIVE)]
impl SleepPrimitive {
    /// Return a future that is done after the sleep that the session's policy allows.
    fn _start_sleep(vm: &mut Vm, delay: f64) -> Step {
        if delay.is_nan() {
            return Err(value_error!("Invalid delay: NaN (not a number)"));
        }
        let (scheduler, length) = (Scheduler::running(vm)?, duration(delay));
        let sleep = match vm.config().os_policy.sleep {
            SleepPolicy::System { max } => Sleep { length: length.min(max.unwrap_or(length)), on_system_clock: true },
            SleepPolicy::CallHost => Sleep { length, on_system_clock: false },
            SleepPolicy::Zero => {
                let future = Future::create(&FUTURE, Role::Plain)?;
                scheduler.timers.borrow_mut().start_skipped(length, Job::Wake(future.clone()));
                return Ok(Flow::ready(future));
            }
        };
        let step = vm.ask_host(RequestKind::Os(sleep.call()));
        vm.then(step, sleep)
    }
}

//! The event loop: runs jobs, turn by turn, until a future is done.

use std::time::Duration;

use montane_types::RequestKind;

use super::context::{Context, Contexts};
use super::future::Future;
use super::scheduler::{Job, Scheduler};
use super::task::start_step;
use super::{NATIVE, start_embedded, stops_the_loop, threads};
use crate::builtins::generator::Generator;
use crate::flow::Stop;
use crate::prelude::*;

/// A loop that has not waited for this many turns is taken to be spinning, perhaps on something that it must look for.
const SPINNING_TURNS: u32 = 32;
/// A spinning loop asks the host for news at growing intervals, since each question counts as a suspension.
pub(super) const FIRST_POLL_INTERVAL: Duration = Duration::from_millis(2);
pub(super) const LAST_POLL_INTERVAL: Duration = Duration::from_millis(250);

#[derive(State)]
struct Drive {
    scheduler: Ref<Scheduler>,
    contexts: Ref<Contexts>,
    until: Ref<Future>,
    /// As in CPython, the loop takes one more turn once the future is done.
    in_last_turn: bool,
    is_over: bool,
    busy_turns: u32,
    next_poll: Option<Duration>,
    poll_interval: Duration,
    /// The task that was running when this run began.
    outer_task: Option<Ref<Future>>,
}

resumable!(Drive, "asyncio.drive");

/// Runs the loop until the future is done, and gives its result.
pub(super) fn start_drive(vm: &mut Vm, until: Ref<Future>) -> Step {
    let (scheduler, contexts) = (vm.state::<Scheduler>(), vm.state());
    Future::attend(&until);
    scheduler.runs.set(scheduler.runs.get().saturating_add(1));
    vm.run(Drive {
        outer_task: scheduler.current.take(),
        scheduler,
        contexts,
        until,
        in_last_turn: false,
        is_over: false,
        busy_turns: 0,
        next_poll: None,
        poll_interval: FIRST_POLL_INTERVAL,
    })
}

impl Routine for Drive {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        let result = loop {
            match cx.attempt(vm, |vm| self.start_next(vm))? {
                Err(error) => break Err(error),
                Ok(_) if self.is_over => break self.until.result(),
                Ok(_) => {}
            }
        };
        self.scheduler.runs.set(self.scheduler.runs.get().saturating_sub(1));
        self.scheduler.current.set(self.outer_task.take());
        if vm.is_aborting() {
            self.scheduler.abort();
        }
        result.map_err(Stop::Error)
    }
}

impl Drive {
    #[inline]
    fn start_next(&mut self, vm: &mut Vm) -> Step {
        let scheduler = &self.scheduler;
        match scheduler.next_job() {
            Some(Job::Step(task)) => return start_step(vm, scheduler, &self.contexts, task, None),
            Some(Job::Throw(task, error)) => return start_step(vm, scheduler, &self.contexts, task, Some(error)),
            Some(Job::Gathered { outer, child }) => scheduler.child_is_done(&outer, &child)?,
            Some(Job::Wake(future)) => Future::settle(&future, scheduler, Ok(Value::none()))?,
            Some(Job::Call { callback, argument, context }) => {
                let outer_context = self.contexts.current.replace(context);
                let step = vm.start_call(&callback, argument.as_slice());
                return vm.then(step, AfterCallback { callback, outer_context });
            }
            Some(Job::Resume(_)) => {}
            None if self.in_last_turn => self.is_over = true,
            None => return self.start_turn(vm),
        }
        Ok(Flow::ready(()))
    }

    fn start_turn(&mut self, vm: &mut Vm) -> Step {
        self.in_last_turn = self.until.is_done();
        self.busy_turns = self.busy_turns.wrapping_add(1);
        let scheduler = self.scheduler.clone();
        let is_spinning = self.busy_turns.is_multiple_of(SPINNING_TURNS);
        scheduler.schedule_due(vm)?;
        if !self.in_last_turn && (is_spinning || !scheduler.has_ready_jobs()) {
            let skipped = scheduler.timers.borrow_mut().take_skipped();
            skipped.map_or(Ok(()), |job| scheduler.schedule(job))?;
            if !scheduler.has_ready_jobs() {
                return self.start_waiting(vm);
            }
            if is_spinning && !vm.has_other_threads() && self.poll_is_due(vm)? {
                return self.ask_for_news(vm, Some(Duration::ZERO), None);
            }
        }
        scheduler.begin_turn();
        Ok(Flow::ready(()))
    }

    fn poll_is_due(&mut self, vm: &mut Vm) -> PyResult<bool> {
        vm.charge_items(self.scheduler.pending.borrow().len())?;
        if !self.scheduler.depends_on_host() {
            return Ok(false);
        }
        let now = self.scheduler.timers.borrow_mut().read_clock(vm);
        let is_due = *self.next_poll.get_or_insert(now.saturating_add(self.poll_interval)) <= now;
        if is_due {
            self.poll_interval = self.poll_interval.saturating_mul(2).min(LAST_POLL_INTERVAL);
            self.next_poll = None;
        }
        Ok(is_due)
    }

    fn start_waiting(&mut self, vm: &mut Vm) -> Step {
        (self.busy_turns, self.next_poll, self.poll_interval) = (0, None, FIRST_POLL_INTERVAL);
        let deadline = self.scheduler.timers.borrow().next_due().filter(|&due| due < Duration::MAX);
        let timeout = deadline.map(|due| due.saturating_sub(self.scheduler.timers.borrow_mut().read_clock(vm)));
        if vm.has_other_threads() {
            let step = threads::start_loop_wait(vm, &self.scheduler, timeout);
            return vm.then(step, AfterOtherThreads { until: self.until.clone(), deadline });
        }
        if deadline.is_none() && self.scheduler.pending.borrow().is_empty() {
            let error = runtime_error!("deadlock: every task is waiting, and nothing can wake one");
            return self.scheduler.break_deadlock(&self.until, error).map(Flow::ready);
        }
        self.ask_for_news(vm, timeout, deadline)
    }

    fn ask_for_news(&self, vm: &mut Vm, timeout: Option<Duration>, deadline: Option<Duration>) -> Step {
        let pending: Vec<_> = self.scheduler.pending.borrow().keys().copied().collect();
        vm.charge_items(pending.len())?;
        let request = RequestKind::Futures { pending, timeout };
        let step = match Generator::delegate(&self.until.work.get()) {
            Some(coroutine) => vm.ask_host_at(request, &coroutine.code, coroutine.position()),
            None => vm.ask_host(request),
        };
        vm.then(step, AfterWaiting { deadline })
    }
}

impl Scheduler {
    /// Raises in the task that the loop runs for, so that the traceback shows where it waits.
    fn break_deadlock(&self, until: &Ref<Future>, error: PyErr) -> PyResult<()> {
        let Some(awaited) = until.awaited.take() else { return Err(error) };
        awaited.callbacks.borrow_mut().retain(|job| !matches!(job, Job::Step(task) if task.is(until)));
        self.schedule(Job::Throw(until.clone(), error))
    }

    pub fn schedule_due(&self, vm: &mut Vm) -> PyResult<()> {
        let mut timers = self.timers.borrow_mut();
        if timers.next_due().is_some() {
            timers.read_clock(vm);
        }
        std::iter::from_fn(|| timers.take_due()).try_for_each(|job| self.schedule(job))
    }
}

#[derive(State)]
struct AfterWaiting {
    /// The time that has come if the host has no results.
    deadline: Option<Duration>,
}

resumable!(AfterWaiting, "asyncio.after_waiting");

impl Sequel for AfterWaiting {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let results = super::host::take_results(vm, outcome)?;
        let scheduler = vm.state::<Scheduler>();
        scheduler.timers.borrow_mut().reach(vm, self.deadline.filter(|_| results.is_empty()).unwrap_or_default());
        // A result that comes after a deadline is too late, even if the host did not wake us at the deadline.
        scheduler.schedule_due(vm)?;
        for (call_id, result) in results {
            scheduler.settle_call(vm, call_id, result)?;
        }
        scheduler.schedule_due(vm)?;
        scheduler.begin_turn();
        Ok(Flow::ready(()))
    }
}

#[derive(State)]
struct AfterOtherThreads {
    until: Ref<Future>,
    /// The time that has come if nothing has woken the loop.
    deadline: Option<Duration>,
}

resumable!(AfterOtherThreads, "asyncio.after_other_threads");

impl Sequel for AfterOtherThreads {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let scheduler = vm.state::<Scheduler>();
        scheduler.sleeper.set(None);
        match outcome.map(|woken| woken.value().as_bool()) {
            Ok(Some(true)) => {}
            Ok(_) => scheduler.timers.borrow_mut().reach(vm, self.deadline.unwrap_or_default()),
            Err(error) if stops_the_loop(vm, &error) || vm.is_cleaning_up() => return Err(error),
            Err(error) => scheduler.break_deadlock(&self.until, error)?,
        }
        Ok(Flow::ready(()))
    }
}

#[derive(State)]
struct AfterCallback {
    callback: Value,
    outer_context: Option<Ref<Context>>,
}

resumable!(AfterCallback, "asyncio.after_callback");

impl Sequel for AfterCallback {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        vm.state::<Contexts>().current.set(self.outer_context);
        match outcome {
            Err(error) if !stops_the_loop(vm, &error) => {
                start_embedded(vm, s!("report_failed_callback"), &[self.callback, error.into()])
            }
            outcome => outcome,
        }
    }
}

#[members(NATIVE)]
impl DrivePrimitive {
    fn _run_until(vm: &mut Vm, future: &Ref<Future>) -> Step {
        start_drive(vm, future.clone())
    }

    fn _can_run(vm: &mut Vm) -> bool {
        vm.state::<Scheduler>().can_run()
    }
}

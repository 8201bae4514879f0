//! What is ready to run, and what is waited for.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use montane_types::CallId;

use super::NATIVE;
use super::context::Context;
use super::future::Future;
use super::host::Pending;
use super::threads::{self, Thread};
use super::timers::Timers;
use crate::builtins::generator::{Generator, Status};
use crate::heap::{Deferred, heap};
use crate::prelude::*;

/// One thing for the loop to do.
#[derive(Clone, State)]
pub(super) enum Job {
    /// Runs a task until it next waits.
    Step(Ref<Future>),
    /// The same, by raising in it.
    Throw(Ref<Future>, PyErr),
    /// Tells a `gather` that one of its futures is done.
    Gathered {
        outer: Ref<Future>,
        child: Ref<Future>,
    },
    /// Ends a sleep.
    Wake(Ref<Future>),
    Call {
        callback: Value,
        argument: Option<Value>,
        context: Option<Ref<Context>>,
    },
    /// Ends the wait of a thread. Only the timers of threads hold these.
    Resume(Ref<Thread>),
}

#[derive(Default, State)]
#[state(version = 2)]
pub(super) struct Scheduler {
    /// The rest of this turn of the loop, last first.
    turn: RefCell<HeapVec<Job>>,
    /// The next turn.
    ready: RefCell<HeapVec<Job>>,
    pub timers: RefCell<Timers>,
    pub pending: RefCell<BTreeMap<CallId, Pending>>,
    /// The tasks that are not done. Each knows its index here.
    pub tasks: RefCell<HeapVec<Ref<Future>>>,
    pub tasks_made: Cell<u64>,
    pub labels_used: Cell<u32>,
    pub current: Slot<Option<Ref<Future>>>,
    /// The task of a feed that awaits at its top level.
    pub top_level: Slot<Option<Ref<Future>>>,
    /// How many runs of the loop are in progress: one may start within the top level's.
    pub runs: Cell<u32>,
    /// The object that `get_running_loop` gives, once there is one.
    pub event_loop: Slot,
    /// Makes tasks instead, if the program has set a task factory.
    pub task_factory: Slot<Option<Value>>,
    /// Its thread, while that lets the others run because the loop has nothing to do.
    #[state(since = 2)]
    pub sleeper: Slot<Option<Ref<Thread>>>,
}

class!(SCHEDULER: Scheduler = ClassDef::new("@scheduler").hidden());

impl Scheduler {
    pub fn running(vm: &Vm) -> PyResult<Ref<Self>> {
        vm.existing_state::<Self>().filter(|it| it.is_running()).ok_or_else(|| runtime_error!("no running event loop"))
    }

    pub fn is_running(&self) -> bool {
        self.runs.get() > 0
    }

    /// Code at the top level is not a coroutine to its author, so it may run a loop even if it also awaits.
    pub fn can_run(&self) -> bool {
        !self.is_running() || self.current.get().zip(self.top_level.get()).is_some_and(|(task, top)| task.is(&top))
    }

    #[inline]
    pub fn schedule(&self, job: Job) -> PyResult<()> {
        self.ready.borrow_mut().add(job)
    }

    pub fn has_ready_jobs(&self) -> bool {
        !self.ready.borrow().is_empty() || !self.turn.borrow().is_empty()
    }

    #[inline]
    pub fn next_job(&self) -> Option<Job> {
        self.turn.borrow_mut().pop()
    }

    /// Follows a turn that has no jobs left.
    pub fn begin_turn(&self) {
        self.turn.swap(&self.ready);
        self.turn.borrow_mut().reverse();
    }

    /// As [`Self::abandon`], and closes the tasks that have started along with the feed's finalizers.
    pub fn abort(&self) {
        let has_started = |work: &Value| Generator::delegate(work).is_some_and(|it| it.status() == Status::Suspended);
        let started: Vec<_> = self.tasks.borrow().iter().map(|task| task.work.get()).filter(has_started).collect();
        self.abandon();
        started.into_iter().for_each(|coroutine| heap().defer(Deferred::Finalize(coroutine)));
    }

    /// Forgets all work, so that what a limit has stopped does not go on in the next feed.
    pub fn abandon(&self) {
        drop((self.turn.take(), self.ready.take(), self.timers.take(), self.pending.take()));
        // Nor does their cleanup, or a warning that they never ran.
        self.tasks.take().iter().for_each(|task| task.work.get().set_needs_finalizing(false));
    }
}

#[members(NATIVE)]
impl LoopPrimitives {
    fn _is_running(vm: &mut Vm) -> bool {
        Scheduler::running(vm).is_ok()
    }

    fn _loop_object(vm: &mut Vm) -> Value {
        vm.state::<Scheduler>().event_loop.get()
    }

    /// Sets the loop object and the function that makes its tasks.
    fn _use_loop(vm: &mut Vm, event_loop: Value, task_factory: Option<Value>) {
        let scheduler = vm.state::<Scheduler>();
        scheduler.event_loop.set(event_loop);
        scheduler.task_factory.set(task_factory);
    }

    /// Drops the callbacks and timers of a loop that is closed.
    fn _abandon(vm: &mut Vm) {
        vm.state::<Scheduler>().abandon();
    }

    /// The scheduler of the running thread.
    fn _scheduler(vm: &mut Vm) -> Ref<Scheduler> {
        vm.state()
    }

    fn _running_loop_of(scheduler: &Ref<Scheduler>) -> Option<Value> {
        scheduler.is_running().then(|| scheduler.event_loop.get())
    }

    /// Takes over the work that another thread has scheduled for a loop which this one is about to run.
    fn _adopt(vm: &mut Vm, scheduler: &Ref<Scheduler>) -> PyResult<()> {
        threads::adopt_scheduler(vm, scheduler)
    }

    /// As `_call_soon`, for the scheduler of any thread.
    fn _call_soon_in(vm: &mut Vm, scheduler: &Ref<Scheduler>, callback: Value, context: &Ref<Context>) -> PyResult<()> {
        threads::wake_loop(vm, scheduler);
        scheduler.schedule(Job::Call { callback, argument: None, context: Some(context.clone()) })
    }

    fn _call_soon(vm: &mut Vm, callback: Value, context: &Ref<Context>) -> PyResult<()> {
        let scheduler = vm.state();
        Self::_call_soon_in(vm, &scheduler, callback, context)
    }
}

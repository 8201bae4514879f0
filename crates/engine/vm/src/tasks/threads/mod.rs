//! Threads, which take turns on the interpreter's one stack.
//!
//! A thread gives way when it waits, or at a call or the top of a loop once its quantum of steps is over or it
//! has called the host. Either is a
//! pause, so all of its state is plain data by the time that [`hub`] moves its frames aside and brings in another's.
//! A session that has neither started a thread nor waited for one has none of this.

mod ending;
mod hub;
mod local;
mod locks;
mod module;
mod quantum;
mod queue;
mod waiting;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use self::hub::Polling;
use self::module::Handle;
use super::async_generator::Hooks;
use super::context::{Context, Contexts};
use super::future::{Future, Role};
use super::scheduler::{Job, Scheduler};
use super::timers::{Timer, Timers};
use crate::heap::Weak;
use crate::interp::{Pause, SavedFrame};
use crate::prelude::*;

const MAIN: u64 = 1;

/// What a thread that is ready goes on with.
#[derive(Default, State)]
enum Wake {
    /// It was waiting for nothing.
    #[default]
    GoOn,
    Woken,
    TimedOut,
    /// For the main thread: the result of its code, which ended where its feed could not, or an interrupt.
    Ended(PyResult<Value>),
}

#[derive(Default, State)]
pub(super) struct Thread {
    ident: u64,
    is_daemon: bool,
    handle: Option<Ref<Handle>>,
    is_waiting: Cell<bool>,
    /// Its frames lie on the stack beneath a hub, and only that hub can let it go on.
    is_pinned: Cell<bool>,
    wake: RefCell<Wake>,
    /// What ends its wait if nothing else does.
    timer: Slot<Option<Ref<Timer>>>,
    /// This and the next four are the interpreter's own while the thread is the current one.
    frames: RefCell<Vec<SavedFrame>>,
    #[state(charge = |this: &Self| SavedFrame::bytes(&this.frames.borrow()))]
    frames_held: RefCell<Charge>,
    context: Slot<Option<Ref<Context>>>,
    scheduler: Slot<Option<Ref<Scheduler>>>,
    generator_hooks: Slot<Option<Ref<Hooks>>>,
    /// The `_local` objects in which it has attributes.
    locals: RefCell<HeapVec<Ref<Weak>>>,
}

class!(THREAD: Thread = ClassDef::new("@thread").hidden());

#[derive(State)]
pub(crate) struct Threads {
    current: Slot<Ref<Thread>>,
    /// By identity, the main thread included.
    alive: RefCell<BTreeMap<u64, Ref<Thread>>>,
    ready: RefCell<VecDeque<Ref<Thread>>>,
    last_ident: Cell<u64>,
    timers: RefCell<Timers>,
    quantum: quantum::Quantum,
    polling: Polling,
    /// The feed's own code has ended, and the main thread waits for the others to come to rest.
    is_lingering: Cell<bool>,
}

class!(THREADS: Threads = ClassDef::new("@threads").hidden());

impl Default for Threads {
    fn default() -> Self {
        let main = Ref::new(Thread { ident: MAIN, ..Thread::default() });
        Self {
            current: Slot::new(main.clone()),
            alive: RefCell::new(BTreeMap::from([(MAIN, main)])),
            ready: RefCell::default(),
            last_ident: Cell::new(MAIN),
            timers: RefCell::default(),
            quantum: quantum::Quantum::default(),
            polling: Polling::default(),
            is_lingering: Cell::new(false),
        }
    }
}

impl Threads {
    fn of(vm: &mut Vm) -> Ref<Self> {
        vm.threads.clone().unwrap_or_else(|| {
            let threads = vm.state::<Self>();
            threads.quantum.begin(vm);
            vm.threads.insert(threads).clone()
        })
    }

    fn all(&self) -> Vec<Ref<Thread>> {
        self.alive.borrow().values().cloned().collect()
    }

    /// Does nothing to a thread that is not waiting.
    fn wake(&self, thread: &Ref<Thread>, wake: Wake) {
        if thread.is_waiting.replace(false) {
            thread.timer.take().inspect(|timer| self.timers.borrow_mut().cancel(timer));
            thread.wake.replace(wake);
            self.ready.borrow_mut().push_back(thread.clone());
        }
    }

    /// Does what a timer was set for.
    fn time_out(&self, job: Job) {
        if let Job::Resume(thread) = job {
            self.wake(&thread, Wake::TimedOut);
        }
    }

    /// The time on the timers' clock after this long.
    fn deadline(&self, vm: &mut Vm, timeout: Duration) -> Duration {
        self.timers.borrow_mut().read_clock(vm).saturating_add(timeout)
    }

    /// Lets other threads run until the current one is woken, and gives whether that was before `deadline`.
    fn start_wait(&self, vm: &mut Vm, deadline: Option<Duration>) -> Step {
        self.start_wait_with(vm, |timers, job| Some(timers.start_at(deadline?, job)))
    }

    fn start_wait_with(&self, vm: &mut Vm, timer: impl FnOnce(&mut Timers, Job) -> Option<Ref<Timer>>) -> Step {
        if vm.is_cleaning_up() || vm.is_aborting() {
            return Err(runtime_error!("cannot wait for a thread while cleaning up after a limit or an interrupt"));
        }
        let thread = self.current.get();
        thread.timer.set(timer(&mut self.timers.borrow_mut(), Job::Resume(thread.clone())));
        thread.is_waiting.set(true);
        vm.pause_for(Pause::Waiting)
    }

    /// Gives the interpreter the context and the event loop of `thread`, and their last owner its own.
    fn make_current(&self, vm: &mut Vm, thread: &Ref<Thread>) {
        let previous = self.current.replace(thread.clone());
        if !previous.is(thread) {
            previous.context.set(vm.state::<Contexts>().current.replace(thread.context.take()));
            previous.scheduler.set(vm.replace_state(thread.scheduler.take()));
            previous.generator_hooks.set(vm.replace_state(thread.generator_hooks.take()));
        }
    }

    fn wake_loop(&self, scheduler: &Scheduler) {
        scheduler.sleeper.take().inspect(|thread| self.wake(thread, Wake::Woken));
    }
}

impl Vm {
    /// `threading.get_ident()`
    pub fn thread_ident(&self) -> u64 {
        self.threads.as_ref().map_or(MAIN, |threads| threads.current.get().ident)
    }

    /// Whether a thread other than the running one is alive.
    #[inline]
    pub fn has_other_threads(&self) -> bool {
        self.threads.as_ref().is_some_and(|threads| threads.alive.borrow().len() > 1)
    }

    /// Lets the other threads run for this long. A sleep that `is_skipped` only keeps its order among the others.
    pub fn start_thread_sleep(&mut self, length: Duration, is_skipped: bool) -> Step {
        let threads = Threads::of(self);
        let step = if is_skipped && !length.is_zero() {
            threads.start_wait_with(self, |timers, job| Some(timers.start_skipped(length, job)))
        } else {
            let deadline = threads.deadline(self, length);
            threads.start_wait(self, Some(deadline))
        };
        self.then_give(step, ())
    }
}

/// The scheduler of each thread that has one.
pub(super) fn schedulers(vm: &Vm) -> Vec<Ref<Scheduler>> {
    let others = vm.threads.iter().flat_map(|threads| threads.all()).filter_map(|thread| thread.scheduler.get());
    vm.existing_state().into_iter().chain(others).collect()
}

/// Waits until an event loop that has nothing to do gets a job or a result, and gives whether that was in time.
pub(super) fn start_loop_wait(vm: &mut Vm, scheduler: &Scheduler, timeout: Option<Duration>) -> Step {
    let threads = Threads::of(vm);
    let deadline = timeout.map(|timeout| threads.deadline(vm, timeout));
    scheduler.sleeper.set(Some(threads.current.get()));
    threads.start_wait(vm, deadline)
}

pub(super) fn wake_loop(vm: &Vm, scheduler: &Scheduler) {
    vm.threads.iter().for_each(|threads| threads.wake_loop(scheduler));
}

/// Makes a host call that another thread began report to the scheduler that is about to wait for it.
#[inline]
pub(super) fn claim_call(vm: &mut Vm, scheduler: &Scheduler, future: &Future) -> PyResult<()> {
    if let (true, Role::Host(id)) = (vm.has_other_threads(), future.role.get())
        && !future.is_done()
        && !scheduler.pending.borrow().contains_key(&id)
    {
        let all = schedulers(vm);
        let call = all.iter().find_map(|other| other.pending.borrow_mut().remove(&id));
        scheduler.pending.borrow_mut().extend(call.map(|call| (id, call)));
        return vm.charge(all.len());
    }
    Ok(())
}

/// Makes `wanted` the running thread's scheduler, if it has work and the thread's own has none. The thread that had it
/// gets that one in exchange.
pub(super) fn adopt_scheduler(vm: &mut Vm, wanted: &Ref<Scheduler>) -> PyResult<()> {
    let has_work = |scheduler: &Scheduler| scheduler.has_ready_jobs() || !scheduler.tasks.borrow().is_empty();
    let own = vm.state::<Scheduler>();
    if !has_work(wanted) || has_work(&own) || wanted.is_running() || own.is_running() {
        return Ok(());
    }
    wanted.inherit_calls(&own);
    vm.replace_state(Some(wanted.clone()));
    let all = vm.threads.iter().flat_map(|threads| threads.all()).collect::<Vec<_>>();
    if let Some(owner) = all.iter().find(|thread| thread.scheduler.get().is_some_and(|it| it.is(wanted))) {
        owner.scheduler.set(Some(own));
    }
    vm.charge(all.len())
}

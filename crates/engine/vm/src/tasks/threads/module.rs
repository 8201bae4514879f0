//! `_thread`: starting threads and joining them. CPython's `threading` runs on it unchanged.

use std::cell::Cell;

use super::locks::{LOCK, Lock};
use super::waiting::{self, Goal, TIMEOUT_MAX, Waiters};
use super::{MAIN, Thread, Threads, Wake};
use crate::builtins::exception::unraisable::start_unraisable;
use crate::interp::SavedFrame;
use crate::prelude::*;
use crate::tasks::scheduler::Scheduler;

module!(THREAD = ModuleDef::new("_thread").doc("Threads and locks. The threading module builds on these."));

const SIGINT: i32 = 2;
/// What a thread costs before it has run, in steps.
const STEPS_PER_START: usize = 64;

#[derive(Default, State)]
pub(super) struct Handle {
    /// Zero until the thread is started.
    ident: Cell<u64>,
    pub is_done: Cell<bool>,
    pub waiters: Waiters,
}

class!(HANDLE: Handle = ClassDef::new("_thread._ThreadHandle"));

impl Handle {
    fn require_started(&self) -> PyResult<()> {
        if self.ident.get() == 0 { Err(runtime_error!("thread not started")) } else { Ok(()) }
    }

    fn finish(&self, vm: &Vm) {
        self.is_done.set(true);
        self.waiters.wake_all(vm);
    }
}

#[members(HANDLE)]
impl HandleMethods {
    fn __new__(_cls: &Ref<Type>) -> Ref<Handle> {
        Ref::new(Handle::default())
    }

    #[getter]
    fn ident(this: &Ref<Handle>) -> u64 {
        this.ident.get()
    }

    fn is_done(this: &Ref<Handle>) -> bool {
        this.is_done.get()
    }

    fn join(vm: &mut Vm, this: &Ref<Handle>, timeout: Option<f64>) -> Step {
        this.require_started()?;
        if this.ident.get() == vm.thread_ident() && !this.is_done.get() {
            return Err(runtime_error!("Cannot join current thread"));
        }
        let timeout =
            timeout.filter(|&seconds| seconds.is_nan() || seconds >= 0.0).map(waiting::timeout).transpose()?;
        Goal::End(this.clone()).pursue(vm, timeout)
    }

    fn _set_done(vm: &mut Vm, this: &Ref<Handle>) -> PyResult<()> {
        this.require_started().map(|()| this.finish(vm))
    }

    fn __repr__(this: &Ref<Handle>) -> String {
        format!("<_thread._ThreadHandle object: ident={}>", this.ident.get())
    }
}

/// The bottom frame of a thread.
#[derive(State)]
struct Body {
    function: Value,
    /// Until the function is called.
    args: Option<OwnedArgs>,
    /// Its failure is being reported.
    has_failed: bool,
}

resumable!(Body, "threads.body");

impl Sequel for Body {
    fn resume(mut self, vm: &mut Vm, outcome: Step) -> Step {
        match (outcome, self.args.take()) {
            (Ok(_), Some(args)) => {
                let step = vm.start_call_with(&self.function, args.args());
                vm.then(step, self)
            }
            (Err(error), _) if !(self.has_failed || vm.is_aborting() || error.is(&exc::SYSTEM_EXIT)) => {
                let step = vm.repr(&self.function).and_then(|function| {
                    start_unraisable(
                        vm,
                        error.exception(),
                        format!("Exception ignored in thread started by {function}"),
                    )
                });
                vm.then(step, Self { has_failed: true, ..self })
            }
            ended => {
                drop((ended, self));
                end_current(vm).map(Flow::ready)
            }
        }
    }
}

fn end_current(vm: &mut Vm) -> PyResult<()> {
    let threads = Threads::of(vm);
    let thread = threads.current.get();
    let cleared = thread.clear_locals(vm);
    vm.run_deferred();
    threads.alive.borrow_mut().remove(&thread.ident);
    thread.handle.iter().for_each(|handle| handle.finish(vm));
    // The host is still running the calls that nothing here has awaited.
    let (scheduler, main) = (vm.replace_state::<Scheduler>(None), threads.alive.borrow().get(&MAIN).cloned());
    if let Some((scheduler, main)) = scheduler.filter(|scheduler| scheduler.depends_on_host()).zip(main) {
        let heir = main.scheduler.get().unwrap_or_else(|| Ref::new(Scheduler::default()));
        heir.inherit_calls(&scheduler);
        main.scheduler.set(Some(heir));
    }
    cleared
}

fn start(vm: &mut Vm, function: Value, args: OwnedArgs, handle: Ref<Handle>, is_daemon: bool) -> PyResult<u64> {
    vm.charge(STEPS_PER_START)?;
    let threads = Threads::of(vm);
    let ident = threads.last_ident.get().saturating_add(1);
    threads.last_ident.set(ident);
    handle.ident.set(ident);
    let thread = Ref::new(Thread { ident, is_daemon, handle: Some(handle), ..Thread::default() });
    let body = Body { function, args: Some(args), has_failed: false };
    thread.frames.replace(vec![SavedFrame::Native(Ref::new(body).into())]);
    threads.alive.borrow_mut().insert(ident, thread.clone());
    threads.ready.borrow_mut().push_back(thread);
    Ok(ident)
}

/// Joins every other thread that is no daemon.
#[derive(State)]
struct Shutdown;

resumable!(Shutdown, "threads.shutdown");

impl Routine for Shutdown {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        let join_next = |vm: &mut Vm| {
            let (all, own) = (Threads::of(vm).all(), vm.thread_ident());
            vm.charge_items(all.len())?;
            let others = all.iter().filter(|thread| !thread.is_daemon && thread.ident != own);
            match others.filter_map(|thread| thread.handle.clone()).rfind(|handle| !handle.is_done.get()) {
                Some(handle) => Goal::End(handle).pursue(vm, None),
                None => Ok(Flow::exhausted()),
            }
        };
        while cx.wait_item(vm, join_next)?.is_some() {}
        Ok(Value::none())
    }
}

#[derive(Default, State)]
struct StackSize(Cell<i64>);

class!(STACK_SIZE: StackSize = ClassDef::new("@thread_stack_size").hidden());

#[members(THREAD)]
impl Functions {
    #[constant]
    fn error() -> Value {
        (&exc::RUNTIME_ERROR).into()
    }

    #[constant]
    #[name("LockType")]
    fn lock_type() -> Value {
        (&LOCK).into()
    }

    #[constant]
    #[name("TIMEOUT_MAX")]
    fn timeout_max() -> f64 {
        TIMEOUT_MAX
    }

    #[alias("allocate")]
    fn allocate_lock() -> Ref<Lock> {
        Ref::new(Lock::default())
    }

    /// Return a number that no other thread of the session has had.
    #[alias("get_native_id")]
    fn get_ident(vm: &mut Vm) -> u64 {
        vm.thread_ident()
    }

    fn _get_main_thread_ident() -> u64 {
        MAIN
    }

    #[alias("_is_main_interpreter")]
    fn daemon_threads_allowed() -> bool {
        true
    }

    /// Return how many threads are alive, apart from the main one.
    fn _count(vm: &mut Vm) -> usize {
        vm.threads.as_ref().map_or(0, |threads| threads.alive.borrow().len().saturating_sub(1))
    }

    /// Set the size of later threads' stacks, and return the old one. It has no effect, since frames are on the heap.
    fn stack_size(vm: &mut Vm, #[default(0)] size: i64) -> PyResult<i64> {
        match size {
            ..=-1 => Err(value_error!("size must be 0 or a positive value")),
            1..0x8000 => Err(value_error!("size not valid: {size} bytes")),
            _ => Ok(vm.state::<StackSize>().0.replace(size)),
        }
    }

    /// Call a function in a new thread, and return its identity.
    #[alias("start_new")]
    fn start_new_thread(vm: &mut Vm, function: Value, args: &Value, kwargs: Given<&Value>) -> PyResult<u64> {
        if !vm.is_callable(&function) {
            return Err(type_error!("first arg must be callable"));
        }
        let args = args.downcast::<Tuple>().ok_or_else(|| type_error!("2nd arg must be a tuple"))?;
        let not_a_dict = || type_error!("optional 3rd arg must be a dictionary");
        let kwargs = kwargs.0.map(|kwargs| kwargs.downcast::<Dict>().ok_or_else(not_a_dict)).transpose()?;
        start(vm, function, OwnedArgs::spread(args, kwargs.map(|it| &**it))?, Ref::new(Handle::default()), true)
    }

    fn start_joinable_thread(
        vm: &mut Vm,
        #[named] function: Value,
        #[named] handle: Option<&Value>,
        #[named]
        #[default(true)]
        daemon: bool,
    ) -> PyResult<Ref<Handle>> {
        if !vm.is_callable(&function) {
            return Err(type_error!("thread function must be callable"));
        }
        let handle = match handle.map(Value::downcast::<Handle>) {
            Some(handle) => handle.ok_or_else(|| type_error!("'handle' must be a _ThreadHandle"))?.clone(),
            None => Ref::new(Handle::default()),
        };
        if handle.ident.get() != 0 {
            return Err(runtime_error!("thread already started"));
        }
        start(vm, function, OwnedArgs::new(Args::default())?, handle.clone(), daemon).map(|_| handle)
    }

    fn _make_thread_handle(ident: i64) -> Ref<Handle> {
        Ref::new(Handle { ident: Cell::new(ident as u64), ..Handle::default() })
    }

    /// End the current thread, by raising SystemExit.
    #[alias("exit_thread")]
    fn exit(vm: &mut Vm) -> PyResult<()> {
        Err(vm.instantiate_error(&exc::SYSTEM_EXIT, &[]))
    }

    /// Raise KeyboardInterrupt in the main thread. No other signal than SIGINT has a handler.
    fn interrupt_main(vm: &mut Vm, #[default(SIGINT)] signum: i32) -> PyResult<()> {
        if signum != SIGINT {
            return if (1..65).contains(&signum) { Ok(()) } else { Err(value_error!("signal number out of range")) };
        }
        let (interrupt, threads) = (vm.instantiate_error(&exc::KEYBOARD_INTERRUPT, &[]), Threads::of(vm));
        let main = threads.alive.borrow().get(&MAIN).cloned().filter(|_| vm.thread_ident() != MAIN);
        let Some(main) = main else { return Err(interrupt) };
        threads.wake(&main, Wake::Woken);
        main.wake.replace(Wake::Ended(Err(interrupt)));
        Ok(())
    }

    fn _shutdown(vm: &mut Vm) -> Step {
        vm.run(Shutdown)
    }

    /// Return whether a limit or an interrupt is ending the thread.
    fn _is_being_stopped(vm: &mut Vm) -> bool {
        vm.is_cleaning_up()
    }

    /// Return whether the object is the call of an async function of the host.
    fn _is_host_call(object: &Value) -> bool {
        crate::tasks::called_name(object).is_some()
    }
}

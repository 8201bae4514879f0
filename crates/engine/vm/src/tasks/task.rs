//! `asyncio.Task`: a future that a coroutine settles.

use super::context::{Context, Contexts};
use super::future::{FUTURE, Future, Outcome, Role, Waiting};
use super::scheduler::{Job, Scheduler};
use super::threads::claim_call;
use super::{CANCELLED_ERROR, NATIVE, start_embedded, stops_the_loop};
use crate::builtins::generator::Resume;
use crate::builtins::set::Set;
use crate::object::Kind;
use crate::prelude::*;

class!(pub(super) TASK(FUTURE): Future = ClassDef::new("_asyncio.Task").subclassable().dict().weak());

/// The call of an async host function stands for a coroutine, though it gives a future.
fn is_host_future(value: &Value) -> bool {
    value.downcast::<Future>().is_some_and(|future| matches!(future.role.get(), Role::Host(_)))
}

fn is_coroutine(value: &Value) -> bool {
    value.kind() == Kind::Coroutine || is_host_future(value) || {
        let class = value.class();
        [s!("__await__"), s!("send"), s!("throw"), s!("close")].into_iter().all(|name| class.lookup(name).is_some())
    }
}

fn require_coroutine(vm: &mut Vm, value: &Value) -> PyResult<Value> {
    match value.downcast::<Future>().filter(|_| is_host_future(value)) {
        _ if !is_coroutine(value) => Err(type_error!("a coroutine was expected, got {}", vm.repr(value)?)),
        Some(future) => Ok(Waiting::on(future).into()),
        None => Ok(value.clone()),
    }
}

impl Scheduler {
    fn enlist(&self, task: &Ref<Future>, coroutine: Value, context: Option<Ref<Context>>) -> PyResult<()> {
        let mut tasks = self.tasks.borrow_mut();
        self.tasks_made.set(self.tasks_made.get().wrapping_add(1));
        task.role.set(Role::Task { number: self.tasks_made.get(), index: tasks.len() as u32 });
        if task.name.get().is_none() {
            task.label.set(self.take_labels(1));
        }
        task.work.set(coroutine);
        task.context.set(context);
        tasks.add(task.clone())
    }

    /// Uses up numbers for the names of tasks, and gives the last.
    pub fn take_labels(&self, count: u32) -> u32 {
        self.labels_used.set(self.labels_used.get().wrapping_add(count));
        self.labels_used.get()
    }

    /// Makes a task that starts in the next turn.
    pub fn spawn(&self, coroutine: Value, context: Option<Ref<Context>>) -> PyResult<Ref<Future>> {
        let task = Future::create(&TASK, Role::Plain)?;
        self.enlist(&task, coroutine, context)?;
        self.schedule(Job::Step(task.clone())).map(|()| task)
    }

    pub fn forget_task(&self, task: &Future, index: u32) {
        let mut tasks = self.tasks.borrow_mut();
        if tasks.get(index as usize).is_some_and(|listed| std::ptr::eq(&**listed, task)) {
            tasks.swap_remove(index as usize);
            if let Some(moved) = tasks.get(index as usize) {
                moved.role.set(Role::Task { number: moved.number(), index });
            }
        }
    }

    /// The tasks that are not done and were made after the first `older`, oldest first.
    pub fn tasks_after(&self, vm: &mut Vm, older: u64) -> PyResult<HeapVec<Ref<Future>>> {
        let mut tasks: HeapVec<_> = self.tasks.borrow().iter().filter(|task| task.number() > older).cloned().collect();
        vm.charge(self.tasks.borrow().len())?;
        tasks.sort_unstable_by_key(|task| task.number());
        Ok(tasks)
    }

    /// `asyncio.ensure_future`
    pub fn ensure_future(&self, vm: &mut Vm, value: &Value) -> PyResult<Ref<Future>> {
        let coroutine = match (value.downcast::<Future>(), self.task_factory.get()) {
            (Some(future), _) => {
                super::forgotten::excuse(future);
                return claim_call(vm, self, future).map(|()| future.clone());
            }
            (None, Some(factory)) if is_coroutine(value) => {
                let task = vm.call(&factory, std::slice::from_ref(value))?;
                return task.into_ref().map_err(|_| type_error!("a task factory must return a Future"));
            }
            _ if is_coroutine(value) => value.clone(),
            _ => vm
                .awaitable(value)?
                .ok_or_else(|| type_error!("An asyncio.Future, a coroutine or an awaitable is required"))?,
        };
        self.spawn(coroutine, vm.state::<Contexts>().inherited())
    }
}

impl Future {
    fn number(&self) -> u64 {
        if let Role::Task { number, .. } = self.role.get() { number } else { 0 }
    }
}

/// Runs a task until it next waits. With an `error`, it does so by raising that.
#[inline]
pub(super) fn start_step(
    vm: &mut Vm,
    scheduler: &Ref<Scheduler>,
    contexts: &Ref<Contexts>,
    task: Ref<Future>,
    mut error: Option<PyErr>,
) -> Step {
    if task.is_done() {
        return Ok(Flow::ready(()));
    }
    let awaited = task.awaited.take();
    if task.must_cancel.replace(false) {
        let own = awaited.and_then(|awaited| awaited.result().err()).filter(|error| error.is(&CANCELLED_ERROR));
        error = own.or_else(|| Some(task.cancelled_error()));
    }
    let outer_task = scheduler.current.replace(Some(task.clone()));
    let outer_context = contexts.current.replace(task.context.get());
    let coroutine = task.work.get();
    let step = match (error, coroutine.exact::<Waiting>()) {
        (Some(error), Some(waiting)) => waiting.abandon(vm).and(Err(error)),
        (error, _) => vm.start_delegate(&coroutine, error.map_or(Resume::Send(Value::none()), Resume::Throw)),
    };
    vm.then(
        step,
        AfterStep { scheduler: scheduler.clone(), contexts: contexts.clone(), task, outer_task, outer_context },
    )
}

#[derive(State)]
struct AfterStep {
    scheduler: Ref<Scheduler>,
    contexts: Ref<Contexts>,
    task: Ref<Future>,
    outer_task: Option<Ref<Future>>,
    outer_context: Option<Ref<Context>>,
}

resumable!(AfterStep, "asyncio.after_step");

impl Sequel for AfterStep {
    #[inline]
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let Self { scheduler, contexts, task, outer_task, outer_context } = self;
        scheduler.current.set(outer_task);
        task.context.set(contexts.current.replace(outer_context));
        match outcome.map(Flow::item) {
            Ok(Some(yielded)) => wait_for(vm, &scheduler, task, &yielded)?,
            Ok(None) if task.must_cancel.replace(false) => task.finish(&scheduler, Outcome::Cancelled(None))?,
            Ok(None) => Future::settle(&task, &scheduler, Ok(vm.take_returned()))?,
            Err(error) if stops_the_loop(vm, &error) => {
                Future::settle(&task, &scheduler, Err(error.clone()))?;
                return Err(task.error().unwrap_or(error));
            }
            Err(error) if error.is(&CANCELLED_ERROR) => task.finish(&scheduler, Outcome::Cancelled(Some(error)))?,
            Err(error) => Future::settle(&task, &scheduler, Err(error))?,
        }
        Ok(Flow::ready(()))
    }
}

/// Arranges the next step of a task, by what its coroutine has yielded.
fn wait_for(vm: &mut Vm, scheduler: &Scheduler, task: Ref<Future>, yielded: &Value) -> PyResult<()> {
    let error = match yielded.downcast::<Future>() {
        Some(future) if future.is(&task) => runtime_error!("Task cannot await on itself: {}", vm.repr(yielded)?),
        Some(future) => {
            claim_call(vm, scheduler, future)?;
            future.when_done(scheduler, Job::Step(task.clone()))?;
            task.awaited.set(Some(future.clone()));
            if task.must_cancel.get() && Future::request_cancel(vm, future, &task.cancel_message.get())? {
                task.must_cancel.set(false);
            }
            return Ok(());
        }
        None if yielded.is_none() => return scheduler.schedule(Job::Step(task)),
        None => runtime_error!("Task got bad yield: {}", vm.repr(yielded)?),
    };
    scheduler.schedule(Job::Throw(task, error))
}

/// The arguments of `Task` and of `create_task`.
struct Launch<'a> {
    coroutine: &'a Value,
    name: Option<&'a Value>,
    context: Option<&'a Ref<Context>>,
    eager: bool,
}

impl Launch<'_> {
    fn start(self, vm: &mut Vm, task: &Ref<Future>, result: Value) -> Step {
        let (scheduler, contexts) = (vm.state::<Scheduler>(), vm.state::<Contexts>());
        let coroutine = require_coroutine(vm, self.coroutine)?;
        task.name.set(self.name.map(|name| vm.str(name)).transpose()?);
        scheduler.enlist(task, coroutine, self.context.cloned().or_else(|| contexts.inherited()))?;
        if self.eager && scheduler.is_running() {
            let step = start_step(vm, &scheduler, &contexts, task.clone(), None);
            return vm.then_give(step, result);
        }
        scheduler.schedule(Job::Step(task.clone())).map(|()| Flow::ready(result))
    }
}

#[members(TASK)]
impl TaskMethods {
    fn __init__(
        vm: &mut Vm,
        this: &Ref<Future>,
        #[named] coro: &Value,
        #[keyword] r#loop: Option<&Value>,
        #[keyword] name: Option<&Value>,
        #[keyword] context: Option<&Ref<Context>>,
        #[keyword] eager_start: Option<bool>,
    ) -> Step {
        if r#loop.is_none() {
            Scheduler::running(vm)?;
        }
        if !matches!(this.role.get(), Role::Plain) || this.is_done() {
            return Err(runtime_error!("the task has already been started"));
        }
        Launch { coroutine: coro, name, context, eager: eager_start == Some(true) }.start(vm, this, Value::none())
    }

    fn get_coro(this: &Ref<Future>) -> Value {
        this.work.get()
    }

    fn get_context(vm: &mut Vm, this: &Ref<Future>) -> Ref<Context> {
        if vm.state::<Scheduler>().current.get().is_some_and(|current| current.is(this)) && this.context.get().is_none()
        {
            this.context.set(Some(Context::force(&vm.state::<Contexts>().current)));
        }
        Context::force(&this.context)
    }

    fn get_name(this: &Ref<Future>) -> Ref<Str> {
        this.name.get().unwrap_or_else(|| Str::new(&format!("Task-{}", this.label.get())))
    }

    fn set_name(vm: &mut Vm, this: &Ref<Future>, value: &Value) -> PyResult<()> {
        vm.str(value).map(|name| this.name.set(Some(name)))
    }

    /// Return how many requests to cancel the task are outstanding.
    fn cancelling(this: &Ref<Future>) -> u32 {
        this.cancel_requests.get()
    }

    /// Withdraw one request to cancel the task, and return how many are left.
    fn uncancel(this: &Ref<Future>) -> u32 {
        let left = this.cancel_requests.get().saturating_sub(1);
        if this.cancel_requests.replace(left) == 1 {
            this.must_cancel.set(false);
        }
        left
    }

    fn get_stack(vm: &mut Vm, this: Value, #[keyword] limit: Option<Value>) -> Step {
        start_embedded(vm, s!("task_stack"), &[this, limit.into()])
    }

    #[getter]
    fn _fut_waiter(this: &Ref<Future>) -> Option<Ref<Future>> {
        this.awaited.get()
    }
}

#[members(NATIVE)]
impl TaskFunctions {
    /// Schedule a coroutine, and return its task.
    fn create_task(
        vm: &mut Vm,
        #[named] coro: &Value,
        #[keyword] name: Option<&Value>,
        #[keyword] context: Option<&Ref<Context>>,
        #[keyword] eager_start: Option<bool>,
    ) -> Step {
        if let Some(factory) = Scheduler::running(vm)?.task_factory.get() {
            let values = [coro.clone(), name.into(), context.into(), eager_start.into()];
            let names = [s!("name"), s!("context"), s!("eager_start")].map(Ref::clone);
            return vm.start_call_with(&factory, Args::with_keywords(&values, &names));
        }
        let task = Future::create(&TASK, Role::Plain)?;
        Launch { coroutine: coro, name, context, eager: eager_start == Some(true) }.start(vm, &task, task.to_value())
    }

    /// Return a future as it is, and wrap any other awaitable in a task.
    fn ensure_future(
        vm: &mut Vm,
        #[named] coro_or_future: &Value,
        #[keyword] _loop: Option<&Value>,
    ) -> PyResult<Ref<Future>> {
        vm.state::<Scheduler>().ensure_future(vm, coro_or_future)
    }

    /// Return the task that is running, or None within a callback.
    fn current_task(vm: &mut Vm, #[named] r#loop: Option<&Value>) -> PyResult<Option<Ref<Future>>> {
        Ok(if r#loop.is_some() { vm.state() } else { Scheduler::running(vm)? }.current.get())
    }

    /// Return the set of the tasks that are not done.
    fn all_tasks(vm: &mut Vm, #[named] r#loop: Option<&Value>) -> PyResult<Ref<Set>> {
        let tasks = if r#loop.is_some() { vm.state() } else { Scheduler::running(vm)? }.tasks_after(vm, 0)?;
        let set = Set::empty();
        tasks.iter().try_for_each(|task| set.add(vm, task.as_value()).map(drop)).map(|()| set)
    }

    /// Return whether the object is a coroutine.
    fn iscoroutine(#[named] obj: &Value) -> bool {
        is_coroutine(obj)
    }
}

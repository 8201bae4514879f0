//! `asyncio.Future`. Tasks, gathers and the host's futures share its payload.

use std::cell::{Cell, RefCell};

use montane_types::CallId;

use super::context::{Context, Contexts};
use super::scheduler::{Job, Scheduler};
use super::{CANCELLED_ERROR, INVALID_STATE_ERROR, NATIVE, start_embedded};
use crate::builtins::exception::Traceback;
use crate::prelude::*;

#[derive(Clone, Default, State)]
pub(super) enum Outcome {
    #[default]
    Pending,
    Returned(Value),
    /// With the traceback that the error had then, since each waiter that raises it adds to it.
    Raised(PyErr, Option<Ref<Traceback>>),
    /// With the error that ended the task, until one waiter has raised it.
    Cancelled(Option<PyErr>),
}

#[derive(Clone, Copy, Default, State)]
pub(super) enum Role {
    #[default]
    Plain,
    /// `index` is its place among the scheduler's tasks.
    Task {
        number: u64,
        index: u32,
    },
    Gather {
        unfinished: usize,
        return_exceptions: bool,
    },
    Host(CallId),
}

#[derive(Default, State)]
#[state(version = 2)]
pub(super) struct Future {
    pub role: Cell<Role>,
    pub outcome: RefCell<Outcome>,
    /// What to schedule once it is done.
    pub callbacks: RefCell<HeapVec<Job>>,
    pub cancel_message: Slot,
    /// A task's coroutine, or the tuple of a gather's futures.
    pub work: Slot,
    /// The future for which a task waits.
    pub awaited: Slot<Option<Ref<Future>>>,
    pub context: Slot<Option<Ref<Context>>>,
    pub name: Slot<Option<Ref<Str>>>,
    /// The number in the name of a task that was given none.
    pub label: Cell<u32>,
    pub cancel_requests: Cell<u32>,
    /// A task is to be cancelled at its next step, or a gather when its futures are done.
    pub must_cancel: Cell<bool>,
    /// It has failed, and nothing has looked at the error.
    pub unnoticed: Cell<bool>,
    /// The program has awaited it, or watched it in some other way.
    #[state(since = 2)]
    pub was_awaited: Cell<bool>,
}

class!(pub(super) FUTURE: Future = ClassDef::new("_asyncio.Future").subclassable().dict().weak());
class_getitem!(FUTURE, FutureSubscript);

impl Future {
    pub fn create(class: &Ref<Type>, role: Role) -> PyResult<Ref<Self>> {
        Ref::with_class(class, Self { role: Cell::new(role), ..Self::default() })
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        !matches!(*self.outcome.borrow(), Outcome::Pending)
    }

    #[inline]
    pub fn attend(this: &Ref<Self>) {
        if !this.was_awaited.replace(true) {
            super::forgotten::excuse(this);
        }
    }

    /// Reports an error that nothing has looked at, as the future is freed.
    pub fn start_reporting(vm: &mut Vm, this: &Ref<Self>) -> Step {
        if !this.unnoticed.replace(false) {
            return Ok(Flow::ready(()));
        }
        start_embedded(vm, s!("report_unnoticed"), &[this.into()])
    }

    pub fn is_cancelled(&self) -> bool {
        matches!(*self.outcome.borrow(), Outcome::Cancelled(_))
    }

    /// Does nothing to a future that is done.
    pub fn settle(this: &Ref<Self>, scheduler: &Scheduler, result: PyResult<Value>) -> PyResult<()> {
        if this.is_done() {
            return Ok(());
        }
        this.finish(
            scheduler,
            result.map_or_else(
                |mut error| {
                    if error.is(&exc::STOP_ITERATION) {
                        let message =
                            "StopIteration interacts badly with generators and cannot be raised into a Future";
                        error = runtime_error!("{message}").caused_by(error);
                    }
                    this.unnoticed.set(true);
                    this.as_value().set_needs_finalizing(true);
                    let traceback = error.exception().traceback.get();
                    Outcome::Raised(error, traceback)
                },
                Outcome::Returned,
            ),
        )
    }

    pub fn finish(&self, scheduler: &Scheduler, outcome: Outcome) -> PyResult<()> {
        self.outcome.replace(outcome);
        match self.role.get() {
            Role::Task { index, .. } => scheduler.forget_task(self, index),
            Role::Host(call_id) => scheduler.forget_call(call_id),
            Role::Plain | Role::Gather { .. } => {}
        }
        self.callbacks.take().into_iter().try_for_each(|job| scheduler.schedule(job))
    }

    pub fn when_done(&self, scheduler: &Scheduler, job: Job) -> PyResult<()> {
        if self.is_done() {
            return scheduler.schedule(job);
        }
        let mut callbacks = self.callbacks.borrow_mut();
        if callbacks.capacity() == 0 {
            *callbacks = HeapVec::with_capacity(1);
        }
        callbacks.add(job)
    }

    pub fn cancelled_error(&self) -> PyErr {
        if let Outcome::Cancelled(kept) = &mut *self.outcome.borrow_mut()
            && let Some(error) = kept.take()
        {
            return error;
        }
        let message = self.cancel_message.get();
        PyErr::with_args(&CANCELLED_ERROR, if message.is_none() { tuple![] } else { tuple![message] })
    }

    /// `future.result()`
    #[inline]
    pub fn result(&self) -> PyResult<Value> {
        let outcome = self.outcome.borrow().clone();
        match outcome {
            Outcome::Returned(value) => Ok(value),
            Outcome::Raised(error, traceback) => {
                self.unnoticed.set(false);
                error.exception().traceback.set(traceback);
                Err(error)
            }
            Outcome::Cancelled(_) => Err(self.cancelled_error()),
            Outcome::Pending => Err(error!(INVALID_STATE_ERROR, "Result is not set.")),
        }
    }

    /// The error of a future that has failed, which now counts as noticed.
    pub fn error(&self) -> Option<PyErr> {
        let Outcome::Raised(error, _) = &*self.outcome.borrow() else { return None };
        self.unnoticed.set(false);
        Some(error.clone())
    }

    /// `future.cancel(message)`, which a subclass may override.
    pub fn request_cancel(vm: &mut Vm, this: &Ref<Self>, message: &Value) -> PyResult<bool> {
        vm.charge(1)?;
        if this.as_value().class().heap().is_none() {
            return vm.guard_stack(|vm| Self::cancel(vm, this, message));
        }
        let accepted = vm.call_method(this.as_value(), s!("cancel"), std::slice::from_ref(message))?;
        vm.truth(&accepted)
    }

    fn cancel(vm: &mut Vm, this: &Ref<Self>, message: &Value) -> PyResult<bool> {
        this.unnoticed.set(false);
        Self::attend(this);
        if this.is_done() {
            return Ok(false);
        }
        match this.role.get() {
            Role::Task { .. } => {
                this.cancel_requests.set(this.cancel_requests.get().saturating_add(1));
                if !this.awaited.get().map_or(Ok(false), |awaited| Self::request_cancel(vm, &awaited, message))? {
                    this.must_cancel.set(true);
                    this.cancel_message.set(message.clone());
                }
            }
            Role::Gather { .. } => {
                let mut any = false;
                for child in this.children().iter().filter_map(Value::downcast) {
                    any |= Self::request_cancel(vm, child, message)?;
                }
                this.must_cancel.set(this.must_cancel.get() || any);
                return Ok(any);
            }
            Role::Plain | Role::Host(_) => {
                this.cancel_message.set(message.clone());
                this.finish(&vm.state(), Outcome::Cancelled(None))?;
            }
        }
        Ok(true)
    }

    fn set(vm: &mut Vm, this: &Ref<Self>, method: &str, result: PyResult<Value>) -> PyResult<()> {
        if let Role::Task { .. } = this.role.get() {
            return Err(runtime_error!("Task does not support {method} operation"));
        }
        if this.is_done() {
            return Err(error!(INVALID_STATE_ERROR, "invalid state"));
        }
        Self::settle(this, &vm.state(), result)
    }
}

#[members(FUTURE)]
impl FutureMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Future>> {
        Future::create(cls, Role::Plain)
    }

    fn __init__(_this: &Ref<Future>, #[keyword] _loop: Option<&Value>) {}

    /// Return the result, or raise the exception, of a future that is done.
    fn result(this: &Ref<Future>) -> PyResult<Value> {
        super::forgotten::excuse(this);
        this.result()
    }

    /// Return the exception of a future that is done, or None.
    fn exception(this: &Ref<Future>) -> PyResult<Option<PyErr>> {
        if !this.is_done() {
            return Err(error!(INVALID_STATE_ERROR, "Exception is not set."));
        }
        if this.is_cancelled() { Err(this.cancelled_error()) } else { Ok(this.error()) }
    }

    fn set_result(vm: &mut Vm, this: &Ref<Future>, result: Value) -> PyResult<()> {
        Future::set(vm, this, "set_result", Ok(result))
    }

    fn set_exception(vm: &mut Vm, this: &Ref<Future>, exception: &Value) -> PyResult<()> {
        let exception =
            vm.instantiate_exception(exception, &[])?.ok_or_else(|| type_error!("invalid exception object"))?;
        Future::set(vm, this, "set_exception", Err(exception.into()))
    }

    fn done(this: &Ref<Future>) -> bool {
        this.is_done()
    }

    fn cancelled(this: &Ref<Future>) -> bool {
        this.is_cancelled()
    }

    /// Ask for cancellation, and return whether that came in time.
    fn cancel(vm: &mut Vm, this: &Ref<Future>, #[named] msg: Option<Value>) -> PyResult<bool> {
        Future::cancel(vm, this, &msg.unwrap_or_default())
    }

    /// Arrange to call fn with the future once it is done.
    fn add_done_callback(
        vm: &mut Vm,
        this: &Ref<Future>,
        callback: Value,
        #[keyword] context: Option<&Ref<Context>>,
    ) -> PyResult<()> {
        Future::attend(this);
        let context = context.cloned().or_else(|| vm.state::<Contexts>().inherited());
        let scheduler = vm.state::<Scheduler>();
        super::threads::claim_call(vm, &scheduler, this)?;
        this.when_done(&scheduler, Job::Call { callback, argument: Some(this.into()), context })
    }

    /// Remove a callback wherever it occurs, and return how often that was.
    fn remove_done_callback(vm: &mut Vm, this: &Ref<Future>, unwanted: &Value) -> PyResult<usize> {
        let mut removed = 0;
        let count = this.callbacks.borrow().len();
        for index in (0..count).rev() {
            vm.charge(1)?;
            let job = this.callbacks.borrow().get(index).cloned();
            if let Some(Job::Call { callback, .. }) = job
                && (callback.is(unwanted) || vm.eq(&callback, unwanted)?)
                && index < this.callbacks.borrow().len()
            {
                vm.charge_items(count - index)?;
                this.callbacks.borrow_mut().remove(index);
                removed += 1;
            }
        }
        Ok(removed)
    }

    fn get_loop(vm: &mut Vm, _this: &Ref<Future>) -> Step {
        start_embedded(vm, s!("current_loop"), &[])
    }

    #[getter]
    fn _loop(vm: &mut Vm, _this: &Ref<Future>) -> Step {
        start_embedded(vm, s!("current_loop"), &[])
    }

    fn _make_cancelled_error(this: &Ref<Future>) -> PyErr {
        this.cancelled_error()
    }

    #[getter]
    fn _cancel_message(this: &Ref<Future>) -> Value {
        this.cancel_message.get()
    }

    /// The exception, without counting as a look at it.
    #[getter]
    fn _exception(this: &Ref<Future>) -> Option<PyErr> {
        let Outcome::Raised(error, _) = &*this.outcome.borrow() else { return None };
        Some(error.clone())
    }

    #[alias("__iter__")]
    fn __await__(this: &Ref<Future>) -> Ref<Waiting> {
        Waiting::on(this)
    }

    fn __repr__(vm: &mut Vm, this: Value) -> Step {
        start_embedded(vm, s!("describe"), &[this])
    }

    fn __del__(vm: &mut Vm, this: &Ref<Future>) -> Step {
        Future::start_reporting(vm, this)
    }
}

/// What `await` delegates to. It yields the future to the task, or `None` to give up one turn.
#[derive(State)]
pub(super) struct Waiting {
    future: Option<Ref<Future>>,
    has_yielded: Cell<bool>,
}

class!(WAITING: Waiting = ClassDef::new("_asyncio.FutureIter").hidden());

impl Waiting {
    pub fn on(future: &Ref<Future>) -> Ref<Self> {
        Future::attend(future);
        Ref::new(Self { future: Some(future.clone()), has_yielded: Cell::new(false) })
    }

    /// Cancels the future, for a task that ends before it could pass that on.
    pub fn abandon(&self, vm: &mut Vm) -> PyResult<bool> {
        self.future.as_ref().map_or(Ok(false), |future| Future::request_cancel(vm, future, &Value::none()))
    }

    #[inline]
    fn advance(&self, vm: &mut Vm) -> Step {
        match (&self.future, self.has_yielded.replace(true)) {
            (Some(future), _) if future.is_done() => vm.end_with(future.result()?),
            (Some(_), true) => Err(runtime_error!("await wasn't used with future")),
            (None, true) => vm.end_with(Value::none()),
            (future, false) => Ok(Flow::ready(future.clone())),
        }
    }
}

#[members(WAITING)]
impl WaitingMethods {
    #[alias("__await__")]
    fn __iter__(this: Value) -> Value {
        this
    }

    fn __next__(vm: &mut Vm, this: &Ref<Waiting>) -> Step {
        this.advance(vm)
    }

    fn send(vm: &mut Vm, this: &Ref<Waiting>, _value: &Value) -> Step {
        let step = this.advance(vm);
        vm.raise_at_end(step)
    }
}

#[members(NATIVE)]
impl FutureFunctions {
    /// Return whether the object is a future or a task.
    fn isfuture(#[named] obj: &Value) -> bool {
        obj.downcast::<Future>().is_some()
    }

    fn _next_turn() -> Ref<Waiting> {
        Ref::new(Waiting { future: None, has_yielded: Cell::new(false) })
    }
}

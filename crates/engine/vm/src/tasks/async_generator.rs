//! The protocol of async generators: `asend`, `athrow` and `aclose`, and closing those that are left unfinished.

use std::cell::{Cell, RefCell};

use super::context::Contexts;
use super::scheduler::Scheduler;
use crate::builtins::generator::{ASYNC_GENERATOR, Generator, Resume, Status};
use crate::heap::Weak;
use crate::prelude::*;

/// Set once the generator has been used: to the finalizer hook of that moment, to `True` if the event loop is to close
/// it, or else to `None`.
const FINALIZER: usize = 2;
/// Set once it has ended or been told to.
const CLOSED: usize = 3;
/// Set from the first step of an awaitable to its last.
const RUNNING: usize = 4;

/// What `sys.set_asyncgen_hooks` sets, and the generators that the event loop has to close.
#[derive(Default, State)]
pub(super) struct Hooks {
    first_iteration: Slot,
    finalizer: Slot,
    started: RefCell<HeapVec<Ref<Weak>>>,
}

class!(HOOKS: Hooks = ClassDef::new("@async_generator_hooks").hidden());

impl Vm {
    /// What is called when an async generator first runs, and what is called to finalize one.
    pub fn async_generator_hooks(&mut self) -> [Value; 2] {
        let hooks = self.state::<Hooks>();
        [hooks.first_iteration.get(), hooks.finalizer.get()]
    }

    /// Sets [`Self::async_generator_hooks`].
    pub fn set_async_generator_hooks(&mut self, [first_iteration, finalizer]: [Value; 2]) {
        let hooks = self.state::<Hooks>();
        hooks.first_iteration.set(first_iteration);
        hooks.finalizer.set(finalizer);
    }
}

fn flag(generator: &Ref<Generator>, member: usize) -> bool {
    generator.as_value().member(member).is_some()
}

fn set_flag(generator: &Ref<Generator>, member: usize, on: bool) {
    generator.as_value().set_member(member, on.then(Value::none));
}

#[cold]
fn first_use(vm: &mut Vm, generator: &Ref<Generator>) -> PyResult<()> {
    let (hooks, object) = (vm.state::<Hooks>(), generator.as_value());
    let (first_iteration, mut finalizer) = (hooks.first_iteration.get(), hooks.finalizer.get());
    if !finalizer.is_none() {
        object.set_needs_finalizing(true);
    } else if !generator.code.bytecode.handlers.is_empty() && Scheduler::running(vm).is_ok() {
        let mut started = hooks.started.borrow_mut();
        if started.len() == started.capacity() {
            started.retain(|weak| weak.get().is_some());
            let live = started.len();
            started.grow(live)?;
        }
        started.add(Weak::new_in(<Weak as crate::object::Payload>::class(), object, None)?)?;
        finalizer = true.into();
    }
    object.set_member(FINALIZER, Some(finalizer));
    if first_iteration.is_none() { Ok(()) } else { vm.call(&first_iteration, std::slice::from_ref(object)).map(drop) }
}

/// The generators that began under the event loop, can clean up, and have not ended.
pub(super) fn unfinished_generators(vm: &mut Vm) -> PyResult<HeapVec<Value>> {
    let Some(hooks) = vm.existing_state::<Hooks>() else { return Ok(HeapVec::new()) };
    vm.charge(hooks.started.borrow().len())?;
    let is_unfinished = |it: &Value| it.downcast::<Generator>().is_some_and(|it| it.status() == Status::Suspended);
    Ok(hooks.started.borrow().iter().filter_map(|weak| weak.get()).filter(is_unfinished).collect())
}

#[derive(State)]
enum Request {
    Send(Value),
    Throw(PyErr),
    Close,
}

#[derive(Clone, Copy, PartialEq, Eq, State)]
enum Progress {
    Fresh,
    Started,
    Over,
}

/// Runs a generator to its next `yield`, and passes on whatever it awaits meanwhile.
#[derive(State)]
pub(super) struct Awaitable {
    generator: Ref<Generator>,
    request: Request,
    progress: Cell<Progress>,
}

class!(ASEND: Awaitable = ClassDef::new("async_generator_asend").hidden());
class!(ATHROW(crate::builtins::object::OBJECT): Awaitable = ClassDef::new("async_generator_athrow").hidden());

fn stop_async_iteration() -> PyErr {
    PyErr::with_args(&exc::STOP_ASYNC_ITERATION, tuple![])
}

fn generator_exit() -> PyErr {
    PyErr::with_args(&exc::GENERATOR_EXIT, tuple![])
}

impl Awaitable {
    pub fn next_of(vm: &mut Vm, generator: &Ref<Generator>) -> PyResult<Value> {
        Self::create(vm, generator, Request::Send(Value::none()))
    }

    fn create(vm: &mut Vm, generator: &Ref<Generator>, request: Request) -> PyResult<Value> {
        if !flag(generator, FINALIZER) {
            first_use(vm, generator)?;
        }
        let awaitable = Self { generator: generator.clone(), request, progress: Cell::new(Progress::Fresh) };
        match awaitable.request {
            Request::Send(_) => Ok(Ref::new(awaitable).into()),
            Request::Throw(_) | Request::Close => Ref::with_class(&ATHROW, awaitable).map(Value::from),
        }
    }

    /// Gives what the generator awaits, or ends with what it yields.
    fn advance(vm: &mut Vm, this: &Ref<Self>, resume: Resume) -> Step {
        let generator = &this.generator;
        let (methods, method) = match this.request {
            Request::Send(_) => ("__anext__()/asend()", "anext"),
            Request::Throw(_) => ("aclose()/athrow()", "athrow"),
            Request::Close => ("aclose()/athrow()", "aclose"),
        };
        let progress = this.progress.replace(Progress::Over);
        let is_send = matches!(this.request, Request::Send(_));
        let resume = match (progress, resume, &this.request) {
            (Progress::Over, ..) => return Err(runtime_error!("cannot reuse already awaited {methods}")),
            (_, Resume::Send(_), _) if !is_send && generator.status() == Status::Finished => {
                return vm.end_with(Value::none());
            }
            (Progress::Fresh, ..) if flag(generator, RUNNING) => {
                return Err(runtime_error!("{method}(): asynchronous generator is already running"));
            }
            (Progress::Started, resume, _) | (_, resume @ Resume::Throw(_), _) => resume,
            (_, Resume::Send(value), Request::Send(own)) => {
                Resume::Send(if value.is_none() { own.clone() } else { value })
            }
            _ if flag(generator, CLOSED) => return Err(stop_async_iteration()),
            (_, Resume::Send(value), _) if !value.is_none() => {
                this.progress.set(progress);
                return Err(runtime_error!("can't send non-None value to a just-started coroutine"));
            }
            (.., Request::Throw(error)) => Resume::Throw(error.clone()),
            (.., Request::Close) => {
                set_flag(generator, CLOSED, true);
                Resume::Throw(generator_exit())
            }
        };
        this.progress.set(Progress::Started);
        set_flag(generator, RUNNING, true);
        let step = vm.start_resume(generator, resume);
        vm.then(step, AfterAdvance(this.clone()))
    }
}

#[derive(State)]
struct AfterAdvance(Ref<Awaitable>);

resumable!(AfterAdvance, "async_generator.advance");

impl Sequel for AfterAdvance {
    #[inline]
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let generator = &self.0.generator;
        let error = match outcome.map(Flow::item) {
            Ok(Some(awaited)) if generator.delegated_to().is_some() => return Ok(Flow::ready(awaited)),
            Ok(Some(_)) if matches!(self.0.request, Request::Close) => {
                runtime_error!("async generator ignored GeneratorExit")
            }
            Ok(Some(item)) => {
                self.end();
                return vm.end_with(item);
            }
            Ok(None) => stop_async_iteration(),
            Err(error) => error,
        };
        self.end();
        if error.is(&exc::STOP_ASYNC_ITERATION) || error.is(&exc::GENERATOR_EXIT) {
            set_flag(generator, CLOSED, true);
            if let Request::Close = self.0.request {
                return vm.end_with(Value::none());
            }
        }
        Err(error)
    }
}

impl AfterAdvance {
    fn end(&self) {
        self.0.progress.set(Progress::Over);
        set_flag(&self.0.generator, RUNNING, false);
    }
}

#[derive(State)]
struct AfterClose;

resumable!(AfterClose, "async_generator.close");

impl Sequel for AfterClose {
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        match outcome {
            Ok(flow) if !flow.is_exhausted() => Err(runtime_error!("coroutine ignored GeneratorExit")),
            Err(error) if !error.is(&exc::STOP_ASYNC_ITERATION) && !error.is(&exc::GENERATOR_EXIT) => Err(error),
            _ => Ok(Flow::ready(())),
        }
    }
}

macro_rules! awaitable_protocol {
    ($block:ident, $class:ident) => {
        #[members($class)]
        impl $block {
            #[alias("__await__")]
            fn __iter__(this: Value) -> Value {
                this
            }

            fn __next__(vm: &mut Vm, this: &Ref<Awaitable>) -> Step {
                Awaitable::advance(vm, this, Resume::Send(Value::none()))
            }

            fn send(vm: &mut Vm, this: &Ref<Awaitable>, value: Value) -> Step {
                let step = Awaitable::advance(vm, this, Resume::Send(value));
                vm.raise_at_end(step)
            }

            fn throw(
                vm: &mut Vm,
                this: &Ref<Awaitable>,
                kind: &Value,
                value: Option<&Value>,
                tb: Option<&Value>,
            ) -> Step {
                let error = vm.thrown(kind, value, tb)?;
                let step = Awaitable::advance(vm, this, Resume::Throw(error));
                vm.raise_at_end(step)
            }

            fn close(vm: &mut Vm, this: &Ref<Awaitable>) -> Step {
                if this.progress.get() == Progress::Over {
                    return Ok(Flow::ready(()));
                }
                let step = Awaitable::advance(vm, this, Resume::Throw(generator_exit()));
                vm.then(step, AfterClose)
            }
        }
    };
}

awaitable_protocol!(SendProtocol, ASEND);
awaitable_protocol!(ThrowProtocol, ATHROW);

#[members(ASYNC_GENERATOR)]
impl AsyncGeneratorMethods {
    fn __aiter__(this: Value) -> Value {
        this
    }

    fn __anext__(vm: &mut Vm, this: &Ref<Generator>) -> PyResult<Value> {
        Awaitable::next_of(vm, this)
    }

    /// Return an awaitable that sends a value into the generator.
    fn asend(vm: &mut Vm, this: &Ref<Generator>, value: Value) -> PyResult<Value> {
        Awaitable::create(vm, this, Request::Send(value))
    }

    /// Return an awaitable that raises an exception in the generator.
    fn athrow(
        vm: &mut Vm,
        this: &Ref<Generator>,
        kind: &Value,
        value: Option<&Value>,
        traceback: Option<&Value>,
    ) -> PyResult<Value> {
        vm.warn_of_old_throw("athrow", value)?;
        let error = vm.thrown(kind, value, traceback)?;
        Awaitable::create(vm, this, Request::Throw(error))
    }

    /// Return an awaitable that raises GeneratorExit in the generator.
    fn aclose(vm: &mut Vm, this: &Ref<Generator>) -> PyResult<Value> {
        Awaitable::create(vm, this, Request::Close)
    }

    #[getter]
    fn ag_running(this: &Ref<Generator>) -> bool {
        flag(this, RUNNING)
    }

    /// Cleaning up may await, so it is left to a hook or to a task where there can be one.
    fn __del__(vm: &mut Vm, this: &Ref<Generator>) -> Step {
        let is_open = this.status() != Status::Finished && !flag(this, CLOSED);
        match this.as_value().member(FINALIZER).filter(|finalizer| is_open && !finalizer.is_none()) {
            Some(hook) if hook.as_bool().is_none() => vm.start_call(&hook, &[this.into()]),
            Some(_) => {
                let closing = Awaitable::create(vm, this, Request::Close)?;
                vm.state::<Scheduler>().spawn(closing, vm.state::<Contexts>().inherited()).map(|_| Flow::ready(()))
            }
            None => vm.start_close(this),
        }
    }
}

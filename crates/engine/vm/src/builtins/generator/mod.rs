//! Generators and coroutines: frames that own their registers. Async generators share the payload.

mod methods;

use std::cell::Cell;

use montane_bytecode::{CodeKind, Instr};

use super::object::OBJECT;
use crate::interp::{Link, Stop};
use crate::object::Kind;
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq, State)]
pub enum Status {
    Created,
    Suspended,
    Running,
    Finished,
}

/// The payload of generators and coroutines: a frame that can be left and entered again.
#[derive(State)]
#[state(check = Generator::is_consistent)]
pub struct Generator {
    /// The function whose call made it.
    pub function: Ref<Function>,
    /// What it runs, even if the function's `__code__` has since been assigned.
    pub code: Ref<Code>,
    /// Never resized, since a running frame points at them.
    registers: HeapVec<Slot>,
    /// Of the `Yield` or `Delegate` at which it is suspended.
    pub(crate) position: Cell<u32>,
    pub(crate) status: Cell<Status>,
    #[state(skip)]
    pub(crate) stop: Cell<Stop>,
}

/// Members 0 and 1 hold an assigned `__name__` and `__qualname__`.
const fn frame_owner(name: &'static str) -> ClassDef {
    ClassDef::new(name).hidden().weak().members(2)
}

class!(
    /// The class `generator`.
    pub GENERATOR: Generator = frame_owner("generator").kind(Kind::Generator)
);
class!(
    /// The class `coroutine`.
    pub COROUTINE(OBJECT): Generator = frame_owner("coroutine").kind(Kind::Coroutine)
);
class!(
    /// Its members from 2 on belong to the protocol of async generators.
    pub ASYNC_GENERATOR(OBJECT): Generator = frame_owner("async_generator").members(5)
);

pub enum Resume {
    Send(Value),
    Throw(PyErr),
}

impl Generator {
    #[inline(always)]
    pub(crate) fn new(function: Ref<Function>, code: Ref<Code>, registers: HeapVec<Slot>) -> PyResult<Ref<Self>> {
        let class = match code.bytecode.kind {
            CodeKind::Coroutine => &COROUTINE,
            CodeKind::AsyncGenerator => &ASYNC_GENERATOR,
            CodeKind::Generator | CodeKind::Plain => &GENERATOR,
        };
        // A coroutine that is dropped before it starts is warned of.
        let can_clean_up = !code.bytecode.handlers.is_empty() || code.bytecode.kind == CodeKind::Coroutine;
        let payload = Self {
            function,
            code,
            registers,
            position: Cell::new(0),
            status: Cell::new(Status::Created),
            stop: Cell::default(),
        };
        let this =
            if class.is(&ASYNC_GENERATOR) { Ref::with_class(class, payload)? } else { Ref::of_sibling(class, payload) };
        this.as_value().set_needs_finalizing(can_clean_up);
        if this.function.has_details() {
            this.as_value().set_member(0, this.function.detail(s!("__name__")));
            this.as_value().set_member(1, this.function.detail(s!("__qualname__")));
        }
        Ok(this)
    }

    fn is_consistent(&self) -> bool {
        let code = &self.code.bytecode;
        let at = code.instrs.get(self.position() as usize);
        let place_fits = match self.status() {
            Status::Created => self.position() == 0,
            Status::Suspended => matches!(at, Some(Instr::Yield { .. } | Instr::Delegate { .. })),
            Status::Running | Status::Finished => at.is_some(),
        };
        place_fits && code.kind != CodeKind::Plain && self.registers.len() == code.registers as usize
    }

    /// The generator or coroutine that `yield from` and `await` can resume directly.
    #[inline]
    pub fn delegate(iterator: &Value) -> Option<&Ref<Self>> {
        matches!(iterator.kind(), Kind::Generator | Kind::Coroutine).then(|| iterator.downcast()).flatten()
    }

    #[inline]
    pub(crate) fn status(&self) -> Status {
        self.status.get()
    }

    /// The index of the instruction at which it stopped, for [`Code::span`].
    #[inline]
    pub fn position(&self) -> u32 {
        self.position.get()
    }

    #[inline]
    pub(crate) fn registers(&self) -> *mut Value {
        self.registers.as_ptr().cast_mut().cast()
    }

    fn read(&self, register: usize) -> Option<Value> {
        self.registers.get(register)?.get().bound()
    }

    /// The variables that are bound.
    pub fn variables(&self) -> Vec<(Ref<Str>, Value)> {
        crate::interp::variables(&self.function, &self.code, |register| self.read(register))
    }

    /// What it is suspended on, in a `yield from` or an `await`.
    pub fn delegated_to(&self) -> Option<Value> {
        match self.code.bytecode.instrs.get(self.position() as usize) {
            Some(Instr::Delegate { iterator, .. }) if self.status() == Status::Suspended => {
                self.read(iterator.0 as usize)
            }
            _ => None,
        }
    }

    /// A generator that `types.coroutine` has made awaitable.
    pub fn is_iterable_coroutine(&self) -> bool {
        self.code.bytecode.kind == CodeKind::Generator && self.function.detail(s!("iterable coroutine")).is_some()
    }

    fn noun(&self) -> &'static str {
        match self.code.bytecode.kind {
            CodeKind::Coroutine => "coroutine",
            CodeKind::AsyncGenerator => "async generator",
            CodeKind::Generator | CodeKind::Plain => "generator",
        }
    }

    #[inline]
    pub(crate) fn finish(this: &Ref<Self>) {
        this.status.set(Status::Finished);
        this.as_value().set_needs_finalizing(false);
        this.registers.iter().for_each(|register| register.set(Value::empty()));
    }
}

impl Vm {
    /// Runs a generator to its next `yield`. If it returns, the flow is exhausted: see [`Self::take_returned`].
    #[inline(always)]
    pub(crate) fn start_resume(&mut self, generator: &Ref<Generator>, resume: Resume) -> Step {
        match resume {
            Resume::Send(sent) => self.quick_send(generator, sent),
            throw => self.resume_with_checks(generator, throw),
        }
    }

    pub(crate) fn resume_with_checks(&mut self, generator: &Ref<Generator>, resume: Resume) -> Step {
        self.guard_stack(|vm| {
            let base = vm.stack.frames.len();
            let outcome = vm.enter_generator(generator, resume, Link::Driver);
            vm.drive(base, outcome)
        })
    }

    /// Pushes the frames of a generator and of those that it delegates to, and returns the outcome for the top frame.
    pub(crate) fn enter_generator(&mut self, generator: &Ref<Generator>, resume: Resume, mut link: Link) -> Step {
        let mut generator = generator.clone();
        loop {
            let status = generator.status();
            match (status, &resume) {
                (Status::Running, _) => return Err(value_error!("{} already executing", generator.noun())),
                (Status::Created, Resume::Send(value)) if !value.is_none() => {
                    return Err(type_error!("can't send non-None value to a just-started {}", generator.noun()));
                }
                (Status::Finished, _) if generator.as_value().kind() == Kind::Coroutine => {
                    return Err(runtime_error!("cannot reuse already awaited coroutine"));
                }
                (Status::Finished, Resume::Send(_)) => return self.end_with(Value::none()),
                (Status::Finished, Resume::Throw(error)) => return Err(error.clone()),
                _ => {}
            }
            let body = generator.code.body(self)?;
            let frame = self.stack.push_generator(&generator, body, link)?;
            generator.status.set(Status::Running);
            let position = generator.position() as usize;
            let iterator = match (&body.bytecode.instrs[position], &resume) {
                (Instr::Delegate { iterator, .. }, _) if status == Status::Suspended => frame.read(iterator.0 as usize),
                (_, Resume::Throw(error)) => return Err(error.clone()),
                (Instr::Yield { dst, .. }, Resume::Send(value)) if status == Status::Suspended => {
                    frame.registers()[dst.0 as usize].set(value.clone());
                    frame.jump(position + 1);
                    return Self::go_on();
                }
                _ => return Self::go_on(),
            };
            let iterator = iterator.unwrap_or_default();
            let is_closing = matches!(&resume, Resume::Throw(error) if error.is(&exc::GENERATOR_EXIT));
            match Generator::delegate(&iterator).filter(|_| !is_closing) {
                Some(inner) => (generator, link) = (inner.clone(), Link::Delegate),
                None => return self.forward(&iterator, resume, is_closing),
            }
        }
    }

    /// Passes a resumption on to a delegate that is not run as a frame.
    pub(crate) fn forward(&mut self, iterator: &Value, resume: Resume, is_closing: bool) -> Step {
        match resume {
            Resume::Send(value) => self.start_send(iterator, value),
            Resume::Throw(error) => {
                match self.find_attr(iterator, if is_closing { s!("close") } else { s!("throw") })? {
                    Some(close) if is_closing => {
                        let step = self.start_call(&close, &[]);
                        self.then(step, RaiseAfterClose(error))
                    }
                    Some(throw) => {
                        let step = self.start_call(&throw, &[error.into()]);
                        self.end_on_stop(step)
                    }
                    None => Err(error),
                }
            }
        }
    }

    /// Pops the frame of a generator, which is suspended at its current instruction.
    #[inline]
    pub(crate) fn suspend_generator(&mut self, item: Value) -> Step {
        let frame = self.stack.frame();
        let generator = frame.generator().ok_or_else(|| system_error!("only a generator can yield"))?;
        generator.position.set(frame.position() as u32);
        generator.status.set(Status::Suspended);
        generator.stop.set(if self.fast_paths { Stop::at(frame) } else { Stop::default() });
        self.stack.pop();
        Ok(Flow::ready(item))
    }

    /// The outcome of a generator whose frame has been popped for good.
    pub(crate) fn end_generator(&mut self, generator: &Ref<Generator>, result: PyResult<Value>) -> Step {
        Generator::finish(generator);
        let is_async = generator.code.bytecode.kind == CodeKind::AsyncGenerator;
        match result {
            Ok(value) => self.end_with(value),
            Err(error) if error.is(&exc::STOP_ITERATION) => {
                Err(runtime_error!("{} raised StopIteration", generator.noun()).caused_by(error))
            }
            Err(error) if is_async && error.is(&exc::STOP_ASYNC_ITERATION) => {
                Err(runtime_error!("async generator raised StopAsyncIteration").caused_by(error))
            }
            Err(error) => Err(error),
        }
    }

    /// `generator.close()`
    pub(crate) fn start_close(&mut self, generator: &Ref<Generator>) -> Step {
        if matches!(generator.status(), Status::Created | Status::Finished) {
            Generator::finish(generator);
            return Ok(Flow::ready(()));
        }
        let step = self.start_resume(generator, Resume::Throw(PyErr::with_args(&exc::GENERATOR_EXIT, tuple![])));
        self.then(step, ExpectExit(generator.clone()))
    }

    /// The iterator that `await value` delegates to, or `None` if there is no `__await__`.
    pub fn awaitable(&mut self, value: &Value) -> PyResult<Option<Value>> {
        let is_coroutine = |value: &Value| {
            value.kind() == Kind::Coroutine || value.exact::<Generator>().is_some_and(|it| it.is_iterable_coroutine())
        };
        if is_coroutine(value) {
            return Ok(Some(value.clone()));
        }
        if let Some(iterator) = crate::tasks::quick_await(value) {
            return Ok(Some(iterator));
        }
        match self.call_special(value, s!("__await__"), &[])? {
            Some(result) if is_coroutine(&result) => Err(type_error!("__await__() returned a coroutine")),
            Some(result) if !self.is_iterator(&result) => {
                Err(type_error!("__await__() returned non-iterator of type '{}'", result.type_name()))
            }
            iterator => Ok(iterator),
        }
    }
}

#[derive(State)]
struct RaiseAfterClose(PyErr);

resumable!(RaiseAfterClose, "raise_after_close");

impl Sequel for RaiseAfterClose {
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        outcome.and(Err(self.0))
    }
}

#[derive(State)]
struct ExpectExit(Ref<Generator>);

resumable!(ExpectExit, "expect_generator_exit");

impl Sequel for ExpectExit {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        match outcome {
            Ok(flow) if flow.is_exhausted() => Ok(Flow::ready(vm.take_returned())),
            Ok(_) => Err(runtime_error!("{} ignored GeneratorExit", self.0.noun())),
            Err(error) if error.is(&exc::GENERATOR_EXIT) => Ok(Flow::ready(())),
            Err(error) => Err(error),
        }
    }
}

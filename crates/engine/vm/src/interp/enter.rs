//! Pushing frames without the general checks, for handlers and for builtins that call back.
#![allow(unsafe_code)]

use std::ptr::{self, NonNull};

use super::Link;
use super::code::Body;
use super::frame::Frame;
use super::handlers::At;
use super::handlers::generators::{enter_fresh, enter_suspended};
use super::op::Op;
use super::views::Yield;
use crate::builtins::generator::{Generator, Resume, Status};
use crate::prelude::*;

/// Where a suspended generator stands, in the form that resumes fastest. Null while that is not known.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stop {
    /// A `Yield` or a `Delegate`.
    pub(super) ip: *const Op,
    pub(super) body: *const Body,
    /// The bits of the generator that it delegates to, or zero.
    pub(super) delegate: u64,
}

impl Stop {
    pub fn at(frame: &Frame) -> Self {
        Self { ip: frame.ip, body: frame.body, delegate: 0 }
    }

    /// # Safety
    /// The stop is known, and its generator lives.
    #[inline(always)]
    pub(super) unsafe fn is_delegating(self) -> bool {
        // SAFETY: the generator keeps its operations alive.
        unsafe { (*self.ip.cast::<Op<Yield>>()).view().delegates }
    }
}

impl Vm {
    /// The body of a function that takes exactly this many positional arguments, if its frame can be pushed at once.
    ///
    /// # Safety
    /// The result is used only while the function lives.
    #[inline(always)]
    pub(super) unsafe fn plain_body<'a>(&self, callee: &Value, arguments: usize) -> Option<&'a Body> {
        // SAFETY: the function keeps every code that it has had alive.
        let body = unsafe { &*ptr::from_ref::<Body>(callee.exact::<Function>()?.code.peek().body.get()?) };
        if body.plain_params != arguments || !self.can_push(body) {
            std::hint::cold_path();
            return None;
        }
        Some(body)
    }

    #[inline(always)]
    pub(super) fn can_push(&self, body: &Body) -> bool {
        self.stack.top.wrapping_add(body.registers) <= self.stack.end
            && self.stack.frames.has_room()
            && self.heap().fuel.get() > 0
    }

    /// # Safety
    /// `can_push` has just accepted this function's plain body, whose arguments have been written at the stack's top.
    #[inline(always)]
    pub(super) unsafe fn push_plain(&mut self, function: Value, body: &Body, link: Link) -> At {
        let frame = Frame::new(function, body, self.stack.top, link);
        let at = At::new(frame.ip, frame.registers);
        self.burn();
        // SAFETY: there is room.
        unsafe {
            self.stack.top = at.registers().add(body.registers);
            self.stack.frames.push(frame);
        }
        at
    }

    /// Calls a function and runs it to its end, or to a pause.
    pub(crate) fn start_function(&mut self, function: &Ref<Function>, args: Args<'_>) -> Step {
        self.start_function_with(function, None, args)
    }

    /// As [`Self::start_function`], with `receiver` before the arguments.
    pub(crate) fn start_method(&mut self, function: &Ref<Function>, receiver: &Value, args: Args<'_>) -> Step {
        self.start_function_with(function, Some(receiver), args)
    }

    #[inline(always)]
    fn start_function_with(&mut self, function: &Ref<Function>, first: Option<&Value>, args: Args<'_>) -> Step {
        let base = self.stack.frames.len();
        let outcome = match self.push_call(function, first, args, Link::Driver) {
            // SAFETY: that is the first operation of the frame.
            Some(at) => unsafe { self.dispatch_from(at) },
            None => match self.bind_call(function, first, args, Link::Driver) {
                Ok(flow) if flow.is_paused() && self.pause.is_none() => self.dispatch(),
                outcome => outcome,
            },
        };
        self.drive(base, outcome)
    }

    /// Pushes the frame of a call and returns [`Self::go_on`]; or returns the generator that the call makes.
    #[inline]
    pub(super) fn enter_function(
        &mut self,
        function: &Ref<Function>,
        first: Option<&Value>,
        args: Args<'_>,
        link: Link,
    ) -> Step {
        match self.push_call(function, first, args, link) {
            Some(_) => Self::go_on(),
            None => self.bind_call(function, first, args, link),
        }
    }

    /// Pushes the frame of a function whose parameters are just these arguments.
    #[inline(always)]
    fn push_call(&mut self, function: &Ref<Function>, first: Option<&Value>, args: Args<'_>, link: Link) -> Option<At> {
        let (values, skipped) = (args.values(), usize::from(first.is_some()));
        // SAFETY: the frame owns the function, and `plain_body` has checked that there is room.
        unsafe {
            let body = self.plain_body(function.as_value(), skipped + values.len()).filter(|_| !args.has_keywords())?;
            first.inspect(|&first| self.stack.top.write(first.clone()));
            let rest = self.stack.top.add(skipped);
            match values {
                [] => {}
                [only] => rest.write(only.clone()),
                _ => values.iter().enumerate().for_each(|(index, value)| rest.add(index).write(value.clone())),
            }
            Some(self.push_plain(function.into(), body, link))
        }
    }

    /// Whether the generator is suspended at a known stop, and its frame can be pushed at once.
    #[inline(always)]
    pub(super) fn can_resume(&self, generator: &Generator) -> bool {
        generator.status() == Status::Suspended && !generator.stop.get().ip.is_null() && self.stack.frames.has_room()
    }

    /// # Safety
    /// There is room, and the generator is not running. These are its body and one of its operations.
    #[inline(always)]
    pub(super) unsafe fn push_generator(
        &mut self,
        generator: &Ref<Generator>,
        body: &Body,
        ip: *const Op,
        link: Link,
    ) -> At {
        let registers = generator.registers();
        generator.status.set(Status::Running);
        // SAFETY: there is room.
        unsafe {
            self.stack.frames.push(Frame {
                is_generator: true,
                ip,
                ..Frame::new(generator.into(), body, registers, link)
            })
        };
        At::new(ip, registers)
    }

    /// Returns the operation after the `yield`, and what `sent` has replaced.
    ///
    /// # Safety
    /// `can_resume` has accepted the generator, which is not delegating.
    #[inline(always)]
    pub(super) unsafe fn resume_at_yield(
        &mut self,
        generator: &Ref<Generator>,
        sent: Value,
        link: Link,
    ) -> (At, Value) {
        let Stop { ip, body, .. } = generator.stop.get();
        // SAFETY: as the caller promises.
        unsafe {
            let at = self.push_generator(generator, &*body, ip, link);
            if at.cast::<Yield>().view().is_unused { (at.skip(2), sent) } else { (at.next(), at.store(sent)) }
        }
    }

    /// Sends a value to a generator, and runs it to its next `yield`.
    #[inline]
    pub(crate) fn quick_send(&mut self, generator: &Ref<Generator>, sent: Value) -> Step {
        self.run_generator(generator, sent, Link::Driver)
    }

    /// Runs a generator until it yields an item that `sink` does not take.
    pub(crate) fn start_draining(&mut self, generator: &Ref<Generator>, sink: &mut Sink<'_>) -> Step {
        // SAFETY: only a frame that is linked to it calls the sink, and none is by the time that this returns.
        let sink = unsafe { std::mem::transmute::<NonNull<Sink<'_>>, NonNull<Sink<'static>>>(sink.into()) };
        let (base, outer) = (self.stack.frames.len(), self.sink.replace(sink));
        let outcome = self.run_generator(generator, Value::none(), Link::Sink);
        self.sink = outer;
        // The paused builtins above it have put their own frames in, but none beneath it.
        if let Some(paused) = self.stack.frames.get_mut(base) {
            paused.link = Link::Driver;
        }
        outcome
    }

    #[inline(always)]
    fn run_generator(&mut self, generator: &Ref<Generator>, sent: Value, link: Link) -> Step {
        let base = self.stack.frames.len();
        // SAFETY: the generator is entered only once it is accepted.
        let outcome = unsafe {
            let entered = if self.has_stack() && self.can_resume(generator) {
                enter_suspended(self, generator, sent, link)
            } else if self.has_stack()
                && sent.is_none()
                && let Some(at) = enter_fresh(self, generator, link)
            {
                at.heavy_run()
            } else {
                return self.resume_with_checks(generator, Resume::Send(sent));
            };
            self.dispatch_after(entered)
        };
        self.drive(base, outcome)
    }
}

/// Takes an item without running any Python code, or gives it back with nothing done.
pub type Sink<'a> = dyn FnMut(Value) -> Option<Value> + 'a;

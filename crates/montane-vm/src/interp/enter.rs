//! Pushing frames without the general checks, and rewriting operations as they learn what they meet.
#![allow(unsafe_code)]

use std::ptr;

use montane_bytecode::Instr;

use super::code::Body;
use super::op::{Op, Opcode, Operand, flag};
use super::stack::{Frame, Running};
use super::{Borrowed, Link};
use crate::builtins::generator::{Generator, Resume, Status};
use crate::flow::is_paused;
use crate::heap::heap;
use crate::prelude::*;

/// Where a suspended generator stands, in the form that resumes fastest. Null while that is not known.
#[derive(Clone, Copy)]
pub(crate) struct Stop {
    ip: *const Op,
    body: *const Body,
    /// The bits of the generator that it delegates to, or zero.
    delegate: u64,
}

impl Default for Stop {
    fn default() -> Self {
        Self { ip: ptr::null(), body: ptr::null(), delegate: 0 }
    }
}

impl Stop {
    #[inline(always)]
    pub fn at(frame: &Frame, delegate: Option<u64>) -> Self {
        Self { ip: frame.ip, body: frame.body, delegate: delegate.unwrap_or_default() }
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
        if body.plain_params != arguments {
            return None;
        }
        let is_full = body.registers * size_of::<Value>() > self.stack.end.addr() - self.stack.top.addr();
        if is_full || !self.stack.frames.has_room() || heap().fuel.get() <= 0 {
            std::hint::cold_path();
            return None;
        }
        Some(body)
    }

    /// Calls a function and runs it to its end, or to a pause.
    pub(crate) fn start_function(&mut self, function: &Ref<Function>, args: Args<'_>) -> Step {
        let base = self.stack.frames.len();
        // SAFETY: the frame owns the function, and `plain_body` has checked that there is room.
        unsafe {
            if let Some(body) =
                self.plain_body(function.as_value(), args.values().len()).filter(|_| !args.has_keywords())
            {
                let first = self.stack.top;
                args.values().iter().enumerate().for_each(|(at, value)| first.add(at).write(value.clone()));
                heap().fuel.set(heap().fuel.get() - 1);
                self.stack.top = first.add(body.registers);
                self.stack.frames.push(Frame::new(function.into(), body, first, Link::Driver));
            } else if let step = self.enter_function(function, args, Link::Driver)
                && !is_paused(&step)
            {
                return step;
            }
        }
        let outcome = self.dispatch();
        self.drive(base, outcome)
    }

    /// Whether the generator is suspended at a known stop, and its frame can be pushed at once.
    #[inline(always)]
    pub(super) fn can_resume(&self, generator: &Generator) -> bool {
        generator.status() == Status::Suspended && !generator.stop.get().ip.is_null() && self.stack.frames.has_room()
    }

    /// The body of a generator that has not started, if its frame can be pushed at once.
    #[inline(always)]
    pub(super) fn startable_body<'a>(&self, generator: &Generator) -> Option<&'a Body> {
        let is_ready = generator.status() == Status::Created && self.stack.frames.has_room();
        // SAFETY: the generator keeps its code alive, and callers keep the generator.
        generator.code.body.get().filter(|_| is_ready).map(|body| unsafe { &*ptr::from_ref::<Body>(body) })
    }

    /// # Safety
    /// One of the two above has accepted the generator, whose body and one of whose operations these are.
    #[inline(always)]
    pub(super) unsafe fn push_generator(&mut self, generator: &Ref<Generator>, body: &Body, ip: *const Op, link: Link) {
        generator.status.set(Status::Running);
        let frame = Frame { is_generator: true, ip, ..Frame::new(generator.into(), body, generator.registers(), link) };
        // SAFETY: there is room.
        unsafe { self.stack.frames.push(frame) };
    }

    /// What `enter_generator` does. `None` lets the top frame run.
    ///
    /// # Safety
    /// `can_resume` has accepted the generator.
    #[inline(always)]
    pub(super) unsafe fn quick_resume(&mut self, generator: &Ref<Generator>, sent: Value, link: Link) -> Option<Step> {
        let (mut bits, mut link) = (generator.as_value().bits(), link);
        // SAFETY: a stop is at a `Yield` or a `Delegate`, and a suspended generator keeps its delegate in a register.
        unsafe {
            loop {
                let generator = Ref::<Generator>::cast(&*ptr::from_ref(&bits).cast());
                let Stop { ip, body, delegate } = generator.stop.get();
                if (*ip).code != Opcode::Delegate {
                    let is_unused = (*ip).has(flag::UNUSED);
                    self.push_generator(generator, &*body, ip.add(1 + usize::from(is_unused)), link);
                    if !is_unused {
                        drop(generator.registers().add((*ip).a.into()).replace(sent));
                    }
                    return None;
                }
                self.push_generator(generator, &*body, ip, link);
                if delegate == 0 || !self.can_resume(Ref::<Generator>::cast(&*ptr::from_ref(&delegate).cast())) {
                    return Some(self.delegate(&(*generator.registers().add((*ip).b.into())).clone(), sent));
                }
                (bits, link) = (delegate, Link::Delegate);
            }
        }
    }

    /// Sends a value to a generator, and runs it to its next `yield`.
    pub(crate) fn quick_send(&mut self, generator: &Ref<Generator>, sent: Value) -> Step {
        if !self.can_resume(generator) || !self.has_stack() {
            return self.resume_with_checks(generator, Resume::Send(sent));
        }
        let base = self.stack.frames.len();
        // SAFETY: the generator was accepted.
        let outcome = unsafe { self.quick_resume(generator, sent, Link::Driver) };
        let outcome = outcome.unwrap_or_else(|| self.dispatch());
        self.drive(base, outcome)
    }

    /// Makes the call of any calling operation, and releases its operands.
    ///
    /// # Safety
    /// `op` is such an operation of the frame whose registers these are.
    #[inline(never)]
    pub(super) unsafe fn call_operands(
        &mut self,
        callee: &Value,
        receiver: Option<&Value>,
        op: &Op,
        registers: *mut Value,
    ) -> Step {
        // SAFETY: no other code writes to the registers of this frame while the call borrows them.
        unsafe {
            let (operands, mut values) = (op.operands(op.c), Borrowed::new());
            receiver.into_iter().for_each(|receiver| values.push(receiver));
            operands.iter().for_each(|operand| values.push(&*operand.place(registers)));
            let keywords = if op.has(flag::WHEN) {
                let Operand { offset, mask: count, .. } = *operands.as_ptr_range().end;
                std::slice::from_raw_parts(ptr::with_exposed_provenance(offset), count)
            } else {
                &[]
            };
            let step = self.enter_call(callee, Args::with_keywords(&values, keywords), Link::Store);
            operands.iter().for_each(|operand| operand.release(registers));
            step
        }
    }

    fn running_at(&mut self, op: *mut Op) -> Running<'static> {
        self.stack.frame_mut().ip = op;
        self.stack.running()
    }

    /// # Safety
    /// `op` is the top frame's current operation.
    #[cold]
    pub(super) unsafe fn cache_global(&mut self, op: *mut Op) -> bool {
        let (run, epoch) = (self.running_at(op), heap().globals_epoch.get());
        let place = match *run.instr {
            _ if epoch == u32::MAX => None,
            Instr::LoadGlobal { name, .. } => self.locate_global(run.body.code(), run.name(name), false),
            Instr::StoreGlobal { name, .. } => self.locate_global(run.body.code(), run.name(name), true),
            _ => None,
        };
        let Some(place) = place else { return false };
        // SAFETY: operations are in cells.
        unsafe { *op = Op { b: epoch as u16, c: (epoch >> 16) as u16, x: place.expose_provenance() as u64, ..*op } };
        true
    }

    /// Turns a `GetField` or `SetField` whose guard failed back into the operation for any class.
    ///
    /// # Safety
    /// `op` is the top frame's current operation.
    #[cold]
    pub(super) unsafe fn generalise(&mut self, op: *mut Op) {
        let run = self.running_at(op);
        let (code, name) = match *run.instr {
            Instr::GetAttr { name, .. } => (Opcode::GetAttr, name),
            Instr::SetAttr { name, .. } => (Opcode::SetAttr, name),
            _ => unreachable!("only attribute instructions have these operations"),
        };
        // SAFETY: operations are in cells.
        let op = unsafe { &mut *op };
        // A class changes its tag while its first instances are built, so a site gets a few tries.
        op.flags &= !flag::WHEN;
        op.flags |= if run.body.specialised.give_up() { flag::SEEN } else { 0 };
        (op.code, op.x) = (code, run.name(name).as_value().bits());
    }
}

//! Passing outcomes from frame to frame: returning, unwinding and pausing.

use montane_types::Request;

use super::frame::covering;
use crate::builtins::exception::{Exception, Traceback};
use crate::flow::is_paused;
use crate::heap::{Deferred, heap};
use crate::ops::ReturnInstance;
use crate::prelude::*;

const COLLECTION_STEPS: usize = 10_000;

/// Why the program stopped, or what it goes on with.
pub(crate) enum Pause {
    /// The top frame waits for the answer.
    Host(Box<Request>),
    /// The top frame waits for nothing.
    Preempted,
    /// The running thread waits for another, or for a time. No host sees this or the next.
    Waiting,
    /// Its quantum is over, and its top frame waits for nothing.
    GivingWay,
}

impl Vm {
    /// The outcome that just lets the top frame run: paused, with no reason to pause.
    #[inline(always)]
    pub(crate) fn go_on() -> Step {
        Ok(Flow::paused())
    }

    /// Gives `outcome` to the top frame, and runs until only `base` frames are left, or the program pauses.
    #[inline(always)]
    pub(crate) fn drive(&mut self, base: usize, outcome: Step) -> Step {
        if self.stack.frames.len() == base && self.pause.is_none() { outcome } else { self.drive_frames(base, outcome) }
    }

    fn drive_frames(&mut self, base: usize, mut outcome: Step) -> Step {
        loop {
            if self.pause.is_some() {
                self.stack.paused_at = base;
                return outcome;
            }
            if self.stack.frames.len() == base {
                return outcome;
            }
            outcome = match outcome {
                _ if self.stack.frame().body.is_null() => self.resume_native(outcome),
                Ok(flow) if flow.is_paused() => self.dispatch(),
                Ok(flow) => self.complete(flow),
                Err(error) => self.unwind(error),
            };
        }
    }

    #[cold]
    fn resume_native(&mut self, outcome: Step) -> Step {
        let state = self.stack.pop();
        match state.header().and_then(|header| header.layout().resume) {
            Some(resume) => resume(state, self, outcome),
            None => Err(system_error!("a frame holds no operation")),
        }
    }

    /// Pops the top frame, and makes its result the outcome for the one beneath.
    pub(crate) fn leave_frame(&mut self, result: PyResult<Value>) -> Step {
        let frame = self.stack.frame_mut();
        let (held, generator) = (frame.held.vacate(), frame.generator().cloned());
        self.stack.pop();
        match generator {
            Some(generator) => self.end_generator(&generator, result),
            None if held.is_empty() => result.map(Flow::ready),
            None => ReturnInstance(held).resume(self, result.map(Flow::ready)),
        }
    }

    /// Raises in the top frame: jumps to its handler, or pops it.
    fn unwind(&mut self, error: PyErr) -> Step {
        let exception = error.exception();
        let is_new_here = !std::mem::take(&mut self.reraising);
        if is_new_here && exception.traceback.get().is_none() && exception.context.get().is_none() {
            self.chain_context(exception);
        }
        let frame = self.stack.frame();
        let (position, Some(body)) = (frame.position(), frame.body()) else { return Err(error) };
        if is_new_here && !body.code().source.hidden {
            let entry = Traceback::new(exception.traceback.take(), body.code_ref(), position as u32);
            exception.traceback.set(Some(entry));
        }
        match frame.handler() {
            Some(_) if self.is_aborting() => self.clean_up_frame(&error),
            Some(handler) => {
                self.stack.frame_mut().enter_handler(handler, error);
                // A handler can be a loop by itself.
                return if self.burn() { self.safe_point() } else { Self::go_on() };
            }
            None => self.keep_variables(&error),
        }
        self.leave_frame(Err(error))
    }

    /// Leaves the variables of the top frame, which `error` ends, with its traceback. A program that has met a limit
    /// needs the memory more.
    fn keep_variables(&self, error: &PyErr) {
        let frame = self.stack.frame();
        let (Some(body), Some(entry)) = (frame.body(), error.exception().traceback.get()) else { return };
        let is_this_frame = std::ptr::eq(body.code(), &*entry.code) && entry.function.get().is_none();
        if is_this_frame && !self.is_aborting() && !error.is(&exc::MEMORY_ERROR) {
            let (mut variables, count) = (entry.variables.borrow_mut(), entry.code.bytecode.locals.len());
            if variables.grow(count).is_ok() {
                variables.extend((0..count).map(|register| frame.read(register)));
                entry.function.set(frame.function().cloned());
            }
        }
    }

    /// `sys.exception()`
    pub fn handled_exception(&mut self) -> Option<Ref<Exception>> {
        let found = self.stack.frames.iter().rev().find_map(|frame| {
            let handling = covering(&frame.body()?.bytecode.handling, frame.position(), |it| (it.start, it.end));
            match handling.and_then(|handling| frame.read(handling.exception.0 as usize)?.into_ref().ok()) {
                None if frame.nothing_handled_beneath => Some(None),
                None => None,
                exception => Some(exception),
            }
        });
        if !matches!(found, Some(Some(_))) {
            let unmarked = self.stack.frames.iter_mut().rev().take_while(|frame| !frame.nothing_handled_beneath);
            unmarked.for_each(|frame| frame.nothing_handled_beneath = true);
        }
        found.flatten()
    }

    /// Makes the exception being handled the `__context__` of one that is raised, without closing a cycle.
    pub(crate) fn chain_context(&mut self, exception: &Ref<Exception>) {
        /// A chain is searched this far: a program can make it endless.
        const MAX_CHAIN: usize = 1000;
        let Some(handled) = self.handled_exception().filter(|handled| !handled.is(exception)) else { return };
        let mut chain = std::iter::successors(Some(handled.clone()), |link| link.context.get()).take(MAX_CHAIN);
        if let Some(link) = chain.find(|link| link.context.get().is_some_and(|context| context.is(exception))) {
            link.context.set(None);
        }
        exception.context.set(Some(handled));
    }

    /// Where the fuel has run out and the top frame is between two instructions.
    #[cold]
    pub(crate) fn safe_point(&mut self) -> Step {
        self.run_deferred();
        self.checkpoint()?;
        if self.is_switch_due()
            && let Some(step) = self.offer_switch()
        {
            return step;
        }
        if self.preemption_is_due() { self.preempt() } else { Self::go_on() }
    }

    /// Runs the finalizers and weak reference callbacks that are waiting.
    pub(crate) fn run_deferred(&mut self) {
        if std::mem::replace(&mut self.budget.finalizing, true) {
            return;
        }
        let returned = self.take_returned();
        while !self.is_aborting()
            && let Some(work) = { heap().deferred.borrow_mut().pop_front() }
        {
            self.finalize(work);
        }
        self.returned = returned;
        self.budget.finalizing = false;
    }

    /// As [`Self::run_deferred`], for a feed that a limit has ended. What does not fit its grace never runs.
    pub(crate) fn run_or_drop_deferred(&mut self) {
        while let Some(work) = { heap().deferred.borrow_mut().pop_front() } {
            self.with_grace(|vm| vm.finalize(work));
        }
    }

    fn finalize(&mut self, work: Deferred) {
        let (culprit, result) = match work {
            Deferred::Finalize(object) => {
                (object.class().lookup(s!("__del__")), self.call_special(&object, s!("__del__"), &[]).map(drop))
            }
            Deferred::WeakCallback { callback, reference } => {
                (Some(callback.clone()), self.call(&callback, &[reference]).map(drop))
            }
        };
        if let (Err(error), false) = (result, self.is_aborting()) {
            let step = self.start_intrinsic(s!("unraisable"), &[error.into(), culprit.into()]);
            // There is nobody left to tell if reporting fails too.
            drop(self.finish(step));
        }
    }

    /// `gc.collect()`: frees unreachable cycles, running their finalizers, and returns how many objects they held.
    pub fn collect_garbage(&mut self) -> PyResult<usize> {
        // The size of the heap depends on caches, so it is the clock that bounds the work.
        self.charge(COLLECTION_STEPS)?;
        self.run_deferred();
        let mut freed = heap().collect();
        if !heap().deferred.borrow().is_empty() {
            self.run_deferred();
            freed += heap().collect();
            self.run_deferred();
        }
        Ok(freed)
    }

    /// `gc.isenabled()`. Cycles are still collected before the memory limit is declared.
    pub fn gc_enabled(&self) -> &std::cell::Cell<bool> {
        &heap().gc_enabled
    }

    #[cold]
    pub(crate) fn preempt(&mut self) -> Step {
        self.pause_for(Pause::Preempted)
    }

    pub(crate) fn pause_for(&mut self, pause: Pause) -> Step {
        self.pause = Some(pause);
        self.stack.paused_at = self.stack.frames.len();
        Ok(Flow::paused())
    }

    pub(crate) fn insert_native_frame(&mut self, state: Value) {
        self.stack.insert_native(self.stack.paused_at, state);
    }

    /// Finishes the operation that has just paused, for a caller whose state is on the Rust stack.
    #[cold]
    pub(crate) fn block(&mut self) -> Step {
        let base = self.stack.paused_at;
        loop {
            self.stack.place_natives();
            let outcome = match self.pause.take() {
                Some(Pause::Host(request)) => self.answer_in_place(request, base),
                Some(Pause::GivingWay) if self.extend_quantum() => Self::go_on(),
                Some(Pause::Waiting | Pause::GivingWay) => self.switch_threads(base),
                Some(Pause::Preempted) | None => {
                    self.postpone_preemption();
                    Self::go_on()
                }
            };
            let outcome = self.drive(base, outcome);
            if !is_paused(&outcome) {
                return outcome;
            }
        }
    }

    fn answer_in_place(&mut self, request: Box<Request>, base: usize) -> Step {
        if self.is_cleaning_up() {
            return Err(runtime_error!("cannot call the host while cleaning up after a limit or an interrupt"));
        }
        let outermost = self.stack.frames[base..].iter().find_map(|frame| frame.body());
        let hook = outermost.map_or("a builtin", |body| &body.bytecode.name).to_owned();
        self.end_turn();
        let answer = self.ask_in_place(Some(&request), &hook);
        self.begin_turn();
        let refusal = || runtime_error!("cannot call the host inside {hook}: this host does not answer in place");
        self.answered(request, answer.ok_or_else(refusal)?)
    }
}

//! Deciding when a thread that never waits gives way. Only steps count, so every run switches at the same places.

use std::cell::Cell;

use montane_bytecode::{Instr, Scope};

use super::{Threads, schedulers};
use crate::budget::STEPS_BETWEEN_CHECKPOINTS;
use crate::interp::{FrameView, Pause};
use crate::prelude::*;

/// CPython's, in seconds.
const DEFAULT_INTERVAL: f64 = 0.005;
const STEPS_PER_SECOND: f64 = 1e7;
/// A switch moves every frame of the thread, so a deep one runs for longer.
const STEPS_PER_FRAME: u64 = 64;
/// Past this many in a row, an import or a hook may well be waiting for another thread in a loop.
const MAX_EXTENSIONS: u32 = 200;

#[derive(State)]
pub(super) struct Quantum {
    interval: Cell<f64>,
    last_step: Cell<u64>,
    /// The thread gives way at the next place where it can.
    is_over: Cell<bool>,
    extensions: Cell<u32>,
}

impl Default for Quantum {
    fn default() -> Self {
        let (last_step, is_over, extensions) = Default::default();
        Self { interval: Cell::new(DEFAULT_INTERVAL), last_step, is_over, extensions }
    }
}

impl Quantum {
    pub fn begin(&self, vm: &Vm) {
        self.extensions.set(0);
        self.renew(vm);
    }

    /// It outlasts the fuel that has been issued, so the fuel that is issued next can end just where it does.
    fn renew(&self, vm: &Vm) {
        let steps = ((self.interval.get() * STEPS_PER_SECOND) as u64).max(STEPS_BETWEEN_CHECKPOINTS + 1);
        let steps = steps.saturating_add(STEPS_PER_FRAME * vm.stack.frames.len() as u64);
        self.last_step.set(vm.steps_taken().saturating_add(steps));
        self.is_over.set(false);
    }
}

fn is_a_module_body(vm: &Vm, frame: FrameView<'_>) -> bool {
    let globals = frame.code().globals();
    let module = || vm.modules().get_name(globals.get_name(s!("__name__"))?.downcast()?)?.into_ref::<Module>().ok();
    frame.code().bytecode.scope == Scope::Module
        && !globals.is(&vm.roots.main.dict)
        && module().is_some_and(|module| module.dict.is(&globals))
}

impl Vm {
    /// The last step of the running thread's quantum.
    #[inline]
    pub(crate) fn quantum_end(&self) -> u64 {
        self.threads.as_ref().map_or(u64::MAX, |threads| threads.quantum.last_step.get())
    }

    #[inline]
    pub(crate) fn is_switch_due(&self) -> bool {
        self.threads.as_ref().is_some_and(|threads| threads.quantum.is_over.get()) && !self.is_cleaning_up()
    }

    /// Follows that last step. A thread that nothing competes with just gets another quantum.
    #[cold]
    pub(crate) fn end_quantum(&mut self) {
        let Some(threads) = self.threads.as_ref().filter(|threads| !threads.quantum.is_over.get()) else { return };
        let awaits_host = || schedulers(self).iter().any(|scheduler| !scheduler.pending.borrow().is_empty());
        let has_rival = !threads.ready.borrow().is_empty() || !threads.timers.borrow().is_empty();
        if has_rival || (self.has_other_threads() && awaits_host()) {
            threads.quantum.is_over.set(true);
        } else {
            threads.quantum.begin(self);
        }
    }

    /// A thread that polls the host would use up the feed's calls long before its steps.
    #[inline]
    pub(crate) fn give_way_after_host_call(&mut self) {
        if self.has_other_threads() {
            self.end_quantum();
            self.heap().request_checkpoint();
        }
    }

    /// Lets the running thread have another quantum, since this is a bad place to switch. False if it has had too many.
    pub(crate) fn extend_quantum(&mut self) -> bool {
        let quantum = &Threads::of(self).quantum;
        if self.steps_taken() <= quantum.last_step.get() {
            // It has only called the host.
            quantum.is_over.set(false);
            return true;
        }
        let is_granted = quantum.extensions.get() < MAX_EXTENSIONS;
        if is_granted {
            quantum.extensions.set(quantum.extensions.get() + 1);
            quantum.renew(self);
        }
        is_granted
    }

    /// Pauses the running thread if it is where CPython could: at a call, or at the top of a loop. So `count += 1` is
    /// atomic. So is our own Python, which stands for C, and so is an import, which CPython guards with a lock.
    #[cold]
    pub(crate) fn offer_switch(&mut self) -> Option<Step> {
        let frame = self.stack.frame();
        let (body, position) = (frame.body().filter(|body| !body.code().source.hidden)?, frame.position());
        let is_call = matches!(
            body.bytecode.instrs[position],
            Instr::Call { .. } | Instr::CallMethod { .. } | Instr::CallSpread { .. }
        );
        if !is_call && !body.starts_loop(position) {
            return None;
        }
        let is_importing = self.all_frames().any(|frame| is_a_module_body(self, frame));
        (!(is_importing && self.extend_quantum())).then(|| self.pause_for(Pause::GivingWay))
    }
}

impl Vm {
    /// How many seconds a thread runs before it gives way.
    pub fn switch_interval(&self) -> f64 {
        self.threads.as_ref().map_or(DEFAULT_INTERVAL, |threads| threads.quantum.interval.get())
    }

    /// Sets [`Self::switch_interval`].
    pub fn set_switch_interval(&mut self, seconds: f64) {
        Threads::of(self).quantum.interval.set(seconds);
    }
}

//! The limits on steps, time, memory and the native stack.
//!
//! Work is charged in steps against the heap's fuel. When that runs out, a checkpoint reads the clock,
//! collects, and asks the host whether to go on. Steps depend on the program alone, never on caches.

mod grace;
mod native_stack;

use std::time::Duration;

use montane_types::{MontyException, ResourceLimits, ResourceTracker, SessionConfig, Usage};

use self::grace::Grace;
use self::native_stack::NativeStack;
use crate::heap::{MAX_HEAP_BYTES, heap};
use crate::prelude::*;

pub(crate) const STEPS_BETWEEN_CHECKPOINTS: u64 = 4096;
pub(crate) const ITEMS_PER_STEP: usize = 8;
pub(crate) const BYTES_PER_STEP: usize = 64;
/// What a session may use before its memory limit starts to count.
const BASELINE_BYTES: usize = 256 << 10;

/// What the running feed has used. It travels in dumps.
#[derive(Clone, Copy, Default, State)]
pub(crate) struct Spent {
    pub steps: u64,
    time: Duration,
    /// Of all feeds before this one.
    earlier_time: Duration,
}

#[derive(Default)]
pub(crate) struct Budget {
    stack: NativeStack,
    pub preemption_due: bool,
    /// Its steps include the fuel that is not burnt yet; its time stops at the start of this turn.
    pub spent: Spent,
    slice_end: u64,
    turn_start: Duration,
    /// What is ending the feed. No `except` clause runs while this is set.
    pub fatal: Option<MontyException>,
    grace: Grace,
    pub finalizing: bool,
    pub tracker: Option<Box<dyn ResourceTracker>>,
}

fn timeout(message: String) -> MontyException {
    MontyException::new("TimeoutError", message)
}

/// From the limit to the most that a session which has met it may hold.
pub(crate) fn memory_limit(limits: &ResourceLimits) -> std::ops::Range<usize> {
    let limit = limits.max_memory.and_then(|bytes| usize::try_from(bytes).ok()).unwrap_or(usize::MAX);
    let limit = limit.clamp(BASELINE_BYTES, MAX_HEAP_BYTES);
    limit..limit + limit / 4 + BASELINE_BYTES
}

impl Vm {
    /// Pays for work. Every loop whose length a program chooses does, about a step for each 10 ns.
    #[inline(always)]
    pub fn charge(&mut self, steps: usize) -> PyResult<()> {
        let fuel = &self.heap().fuel;
        fuel.set(fuel.get() - (steps as u64).min(1 << 40) as i64);
        if fuel.get() < 0 { self.checkpoint() } else { Ok(()) }
    }

    /// Pays one step, and says whether a checkpoint is now due.
    #[inline(always)]
    pub(crate) fn burn(&self) -> bool {
        let fuel = &self.heap().fuel;
        fuel.set(fuel.get() - 1);
        fuel.get() < 0
    }

    #[inline(always)]
    pub(crate) fn is_out_of_fuel(&self) -> bool {
        self.heap().fuel.get() < 0
    }

    /// Pays for copying or scanning this many values.
    #[inline(always)]
    pub fn charge_items(&mut self, items: usize) -> PyResult<()> {
        self.charge(items / ITEMS_PER_STEP)
    }

    /// Pays for copying or scanning this many bytes.
    #[inline(always)]
    pub fn charge_bytes(&mut self, bytes: usize) -> PyResult<()> {
        self.charge(bytes / BYTES_PER_STEP)
    }

    /// Pays for an operation that cannot be interrupted, and ends the feed now if it would overrun the time limit.
    pub fn charge_ahead(&mut self, steps: usize, takes: Duration) -> PyResult<()> {
        self.charge(steps)?;
        self.check_time(takes).map_err(|exception| self.abort(exception))
    }

    /// Ends the feed with an exception that the program cannot catch. Return the result as the error.
    #[cold]
    pub fn abort(&mut self, exception: MontyException) -> PyErr {
        heap().request_checkpoint();
        // Of this class, so that no builtin takes it for an error of its own.
        PyErr::new(&exc::BASE_EXCEPTION, self.budget.fatal.get_or_insert(exception).summary())
    }

    /// One more error, as [`Self::abort`] gave, for a feed that is ending.
    pub(crate) fn ending_error(&mut self) -> PyErr {
        let exception = self.budget.fatal.clone().unwrap_or_else(|| MontyException::new("SystemError", ""));
        self.abort(exception)
    }

    /// Whether the feed is ending, whatever the program does. Code that keeps errors for later passes this one on.
    #[inline]
    pub fn is_aborting(&self) -> bool {
        self.budget.fatal.is_some()
    }

    #[inline(always)]
    pub(crate) fn preemption_is_due(&self) -> bool {
        self.budget.preemption_due
    }

    #[cold]
    pub(crate) fn checkpoint(&mut self) -> PyResult<()> {
        let heap = heap();
        heap.fuel.set(heap.fuel.get() + heap.banked_fuel.take());
        let mut verdict = self.budget.fatal.clone().map_or(Ok(()), Err);
        let has_worked = heap.take_noted_work();
        if heap.fuel.get() < 0 && verdict.is_ok() {
            verdict = self.refuel();
        } else if has_worked && verdict.is_ok() && self.host.is_some() {
            verdict = self.check_time(Duration::ZERO);
        }
        let fits = heap.settle();
        // What only the interpreter can do brings it here again.
        let has_finalizers = !self.budget.finalizing && !heap.deferred.borrow().is_empty();
        if self.budget.preemption_due || has_finalizers || self.is_switch_due() {
            heap.request_checkpoint();
        }
        verdict.map_err(|exception| self.abort(exception))?;
        if fits { Ok(()) } else { Err(heap.out_of_memory(0)) }
    }

    fn return_fuel(&mut self) {
        let unburnt = heap().fuel.take() + heap().banked_fuel.take();
        self.budget.spent.steps = self.budget.spent.steps.saturating_add_signed(-unburnt);
    }

    fn step_limit(&self) -> Option<u64> {
        self.budget.grace.last_step.or(self.config.limits.max_feed_steps)
    }

    fn issue_fuel(&mut self) {
        let steps = self.budget.spent.steps;
        let until = |end: u64| end.checked_sub(steps).unwrap_or(u64::MAX);
        let fuel = until(self.budget.slice_end).min(until(self.quantum_end())).min(STEPS_BETWEEN_CHECKPOINTS);
        let fuel = fuel.min(self.step_limit().map_or(u64::MAX, |most| most.saturating_sub(steps)));
        self.budget.spent.steps = steps.saturating_add(fuel);
        heap().fuel.set(fuel as i64);
    }

    fn refuel(&mut self) -> Result<(), MontyException> {
        self.return_fuel();
        let steps = self.budget.spent.steps;
        if let Some(most) = self.step_limit().filter(|&most| steps > most) {
            return Err(timeout(format!("step limit exceeded: more than {most} steps")));
        }
        if steps > self.quantum_end() {
            self.end_quantum();
        }
        self.issue_fuel();
        self.check_time(Duration::ZERO)?;
        if self.is_cleaning_up() {
            return Ok(());
        }
        self.budget.preemption_due |= steps > self.budget.slice_end;
        self.host().check_interrupt()?;
        self.budget.preemption_due |= self.host().wants_preemption();
        if self.budget.tracker.is_some() {
            let usage = Usage { feed_steps: steps, feed_duration: self.feed_time(), memory: heap().used() as u64 };
            self.budget.tracker.iter_mut().try_for_each(|tracker| tracker.check(&usage))?;
        }
        Ok(())
    }

    /// The clock stands still when nothing depends on it, which spares each turn two readings.
    fn clock(&mut self) -> Duration {
        let SessionConfig { limits, os_policy, .. } = &self.config;
        let is_limited = limits.max_feed_duration.is_some() || limits.max_turn_duration.is_some();
        let is_read = is_limited || os_policy.process_time_elapsed || self.budget.tracker.is_some();
        if is_read { self.host().execution_time() } else { Duration::ZERO }
    }

    fn turn_time(&mut self) -> Duration {
        self.clock().saturating_sub(self.budget.turn_start)
    }

    fn feed_time(&mut self) -> Duration {
        self.budget.spent.time.saturating_add(self.turn_time())
    }

    /// How long the session has run, without the time spent on the host.
    pub fn running_time(&mut self) -> Duration {
        self.budget.spent.earlier_time.saturating_add(self.feed_time())
    }

    fn check_time(&mut self, ahead: Duration) -> Result<(), MontyException> {
        if self.is_cleaning_up() {
            return self.check_grace_time(ahead);
        }
        let limits = self.config.limits;
        let turn = self.turn_time().saturating_add(ahead);
        let feed = self.budget.spent.time.saturating_add(turn);
        match [(feed, limits.max_feed_duration), (turn, limits.max_turn_duration)]
            .into_iter()
            .find_map(|(used, most)| Some((used, most.filter(|&most| used > most)?)))
        {
            Some((used, most)) => Err(timeout(format!("time limit exceeded: {used:?} > {most:?}"))),
            None => Ok(()),
        }
    }

    pub(crate) fn begin_feed(&mut self) {
        let Spent { time, earlier_time, .. } = self.budget.spent;
        self.budget.spent = Spent { earlier_time: earlier_time.saturating_add(time), ..Spent::default() };
        self.budget.grace = Grace::default();
        self.apply_memory_limits();
        self.begin_feed_of_threads();
    }

    /// A session that is over its limit gets a little room, so that a feed can release what it holds.
    pub(crate) fn apply_memory_limits(&mut self) {
        let (heap, allowed) = (heap(), memory_limit(&self.config.limits));
        // A heap that has just been loaded has no gaps, and its first new object can take a whole chunk of pages.
        let room = BASELINE_BYTES + (heap.used() / 4).min(BASELINE_BYTES);
        heap.limit.set((heap.used() + room).clamp(allowed.start, allowed.end));
        heap.set_gc_interval(self.config.limits.gc_interval);
    }

    /// Runs native code whose steps count for no feed, and that never reaches a checkpoint.
    pub(crate) fn without_host<R>(&mut self, action: impl FnOnce(&mut Self) -> R) -> R {
        heap().fuel.set(i64::MAX / 2);
        self.reset_stack_floor();
        let result = action(self);
        heap().fuel.set(0);
        heap().banked_fuel.set(0);
        result
    }

    /// By the running feed, so far.
    pub(crate) fn steps_taken(&self) -> u64 {
        self.budget.spent.steps.wrapping_sub((heap().fuel.get() + heap().banked_fuel.get()) as u64)
    }

    /// Does work that a load would repeat. The clock bounds it, but its steps do not count.
    pub(crate) fn without_steps<R>(&mut self, action: impl FnOnce(&mut Self) -> R) -> R {
        let before = self.steps_taken();
        let result = action(self);
        self.budget.spent.steps = self.budget.spent.steps.saturating_sub(self.steps_taken().wrapping_sub(before));
        result
    }

    /// Starts the clock and the fuel of a turn: a stretch of running between two pauses.
    pub(crate) fn begin_turn(&mut self) {
        self.budget.turn_start = self.clock();
        self.budget.slice_end =
            self.config.slice_steps.map_or(u64::MAX, |steps| self.budget.spent.steps.saturating_add(steps));
        self.budget.preemption_due = false;
        // A checkpoint that was requested between turns set aside fuel that nobody had issued.
        heap().banked_fuel.set(0);
        self.issue_fuel();
        if !heap().deferred.borrow().is_empty() || self.is_switch_due() {
            heap().request_checkpoint();
        }
    }

    /// Counts time that the host spent on this turn before it began.
    pub(crate) fn backdate_turn(&mut self, spent: Duration) {
        self.budget.turn_start = self.budget.turn_start.saturating_sub(spent);
    }

    pub(crate) fn end_turn(&mut self) {
        self.return_fuel();
        self.budget.spent.time = self.feed_time();
    }

    /// Lets a preemption that fell inside a hook wait for a later step.
    pub(crate) fn postpone_preemption(&mut self) {
        self.budget.preemption_due = false;
        self.budget.slice_end =
            self.budget.spent.steps.saturating_add(self.config.slice_steps.unwrap_or(u64::MAX).min(64));
    }
}

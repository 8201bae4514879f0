//! What a feed that has met a limit may still spend, on `finally`, `__exit__` and finalizers.

use std::time::Duration;

use montane_types::MontyException;

use super::timeout;
use crate::heap::heap;
use crate::prelude::*;

const STEPS: u64 = 200_000;
/// Each piece of clean-up gets this fraction of what is left, so one that never ends does not starve the others.
const SHARES: u64 = 8;
/// For the few operations that take long and cost no steps. A pool waits longer than this before it kills a worker.
const TIME: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Grace {
    steps_used: u64,
    /// On the host's execution clock, once the first clean-up has begun.
    deadline: Option<Duration>,
    /// Where the piece of clean-up that is running must end.
    pub last_step: Option<u64>,
}

impl Vm {
    /// Whether the code that is running is the clean-up of a feed that is ending. It cannot pause.
    #[inline]
    pub(crate) fn is_cleaning_up(&self) -> bool {
        self.budget.grace.last_step.is_some()
    }

    /// In a feed that is ending, runs one piece of clean-up as if the feed were not, if any grace is left.
    pub(crate) fn with_grace(&mut self, clean_up: impl FnOnce(&mut Self)) {
        let share = STEPS.saturating_sub(self.budget.grace.steps_used) / SHARES;
        if share == 0 || self.is_cleaning_up() || self.check_grace_time(Duration::ZERO).is_err() {
            return;
        }
        self.return_fuel();
        let first_step = self.budget.spent.steps;
        self.budget.grace.last_step = Some(first_step.saturating_add(share));
        self.budget.preemption_due = false;
        self.issue_fuel();
        let fatal = self.budget.fatal.take();
        // Finalizers wait for a share of their own.
        let was_finalizing = std::mem::replace(&mut self.budget.finalizing, true);

        clean_up(self);

        (self.budget.fatal, self.budget.finalizing) = (fatal, was_finalizing);
        self.return_fuel();
        self.budget.grace.steps_used += self.budget.spent.steps.saturating_sub(first_step).clamp(1, share);
        self.budget.grace.last_step = None;
        heap().request_checkpoint();
    }

    pub(super) fn check_grace_time(&mut self, ahead: Duration) -> Result<(), MontyException> {
        let now = self.host().execution_time();
        if now.saturating_add(ahead) > *self.budget.grace.deadline.get_or_insert(now.saturating_add(TIME)) {
            self.budget.grace.steps_used = STEPS;
            return Err(timeout("time limit exceeded while cleaning up".to_owned()));
        }
        Ok(())
    }
}

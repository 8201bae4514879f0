//! What becomes of threads when their feed ends.
//!
//! A feed that succeeds waits for the threads that are not daemons, for as long as one of them can go on by itself.
//! The others, such as the idle workers of a pool, stay as they are, and go on when a later feed lets them.

use super::{MAIN, Thread, Threads, Wake};
use crate::prelude::*;

impl Thread {
    /// Whether it will run again even if no other thread wakes it.
    fn is_active(&self) -> bool {
        let awaits_host = |it: Ref<super::Scheduler>| it.sleeper.get().is_some() && !it.pending.borrow().is_empty();
        !self.is_waiting.get() || self.timer.get().is_some() || self.scheduler.get().is_some_and(awaits_host)
    }
}

impl Threads {
    fn are_at_rest(&self, vm: &mut Vm) -> PyResult<bool> {
        let keeps_feed = |thread: &Ref<Thread>| thread.ident != MAIN && !thread.is_daemon && thread.is_active();
        if self.ready.borrow().front().is_some_and(keeps_feed) {
            return Ok(false);
        }
        let alive = self.alive.borrow();
        let first = alive.values().position(keeps_feed);
        vm.charge_items(first.unwrap_or(alive.len())).map(|()| first.is_none())
    }

    pub(super) fn end_lingering_if_at_rest(&self, vm: &mut Vm) -> PyResult<()> {
        let Some(main) = self.is_lingering.get().then(|| self.alive.borrow().get(&MAIN).cloned()).flatten() else {
            return Ok(());
        };
        // Only then does the thread that has just stopped hold its own scheduler.
        self.make_current(vm, &main);
        if self.are_at_rest(vm)? {
            self.is_lingering.set(false);
            self.wake(&main, Wake::Woken);
        }
        Ok(())
    }

    /// Unwinds the threads that are active, and those that their clean-up wakes.
    fn stop_active(&self, vm: &mut Vm) {
        let current = self.current.get();
        let active = self.all().into_iter().filter(|thread| thread.is_active());
        active.for_each(|thread| self.wake(&thread, Wake::Woken));
        while let Some(thread) = { self.ready.borrow_mut().pop_front() } {
            let error = vm.ending_error();
            let outcome = self.enter(vm, &thread).and(Err(error));
            let outcome = vm.drive(0, outcome);
            drop(vm.finish_flow(outcome));
        }
        self.make_current(vm, &current);
    }
}

impl Vm {
    /// Takes the result of the feed's own code. If the feed has to wait, this starts that, and then gives the result.
    #[inline]
    pub(crate) fn start_lingering(&mut self, outcome: Step) -> Step {
        let Some(threads) = self.threads.clone() else { return outcome };
        let result = outcome?;
        if threads.are_at_rest(self)? {
            return Ok(result);
        }
        threads.is_lingering.set(true);
        let step = threads.start_wait(self, None);
        self.then_give(step, result.value())
    }

    /// A limit stops every thread that would otherwise run on into the next feed.
    #[inline]
    pub(crate) fn end_feed_of_threads(&mut self) {
        let Some(threads) = self.threads.clone() else { return };
        threads.is_lingering.set(false);
        if self.is_aborting() {
            threads.stop_active(self);
        }
    }

    #[inline]
    pub(crate) fn begin_feed_of_threads(&mut self) {
        self.threads.iter().for_each(|threads| threads.quantum.begin(self));
    }
}

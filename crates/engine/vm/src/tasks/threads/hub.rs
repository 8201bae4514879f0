//! Choosing the next thread, and waiting for the host when there is none.
//!
//! A hub is a native frame, on top of which threads run until the one that made it, its *owner*, can go on. The main
//! thread makes the first, at the bottom of the stack. A thread that waits inside a hook such as `__repr__` has state
//! on the Rust stack and cannot be moved, so it is *pinned*, and makes another hub on top of its own frames.

use std::cell::Cell;
use std::time::Duration;

use montane_types::{CallId, RequestKind};

use super::{MAIN, Thread, Threads, Wake, schedulers};
use crate::flow::is_paused;
use crate::interp::SavedFrame;
use crate::prelude::*;
use crate::tasks::drive::{FIRST_POLL_INTERVAL, LAST_POLL_INTERVAL};
use crate::tasks::host::take_results;

/// Threads that keep each other busy look this often for those that sleep or await the host.
const STEPS_BETWEEN_LOOKS: u64 = 4096;
/// About what moving a thread costs, beside its frames.
const STEPS_PER_SWITCH: usize = 16;

#[derive(Default, State)]
pub(super) struct Polling {
    last_look: Cell<u64>,
    /// When the host is next asked for news, and how long before that it was last.
    next: Cell<Option<(Duration, Duration)>>,
}

#[derive(State)]
struct Hub {
    owner: Ref<Thread>,
    awaited: Awaited,
}

#[derive(State)]
enum Awaited {
    Thread,
    /// With the time that has come if the host has no results.
    Host(Option<Duration>),
}

resumable!(Hub, "threads.hub");

enum Next {
    Run(Ref<Thread>),
    AskHost { pending: Vec<CallId>, timeout: Option<Duration>, deadline: Option<Duration> },
}

impl Thread {
    fn park(&self, vm: &mut Vm, first_frame: usize) {
        let frames = vm.take_frames(first_frame);
        self.frames_held.borrow_mut().resize(SavedFrame::bytes(&frames));
        self.frames.replace(frames);
    }
}

impl Threads {
    /// Brings in a thread, and returns the outcome for its top frame.
    pub(super) fn enter(&self, vm: &mut Vm, thread: &Ref<Thread>) -> Step {
        self.make_current(vm, thread);
        thread.frames_held.borrow_mut().resize(0);
        let (wake, restored) = (thread.wake.take(), vm.restore_frames(thread.frames.take()));
        self.quantum.begin(vm);
        match restored.map(|()| wake)? {
            Wake::GoOn => Vm::go_on(),
            Wake::Woken => Ok(Flow::ready(true)),
            Wake::TimedOut => Ok(Flow::ready(false)),
            Wake::Ended(result) => result.map(Flow::ready),
        }
    }

    fn wake_those_due(&self, vm: &mut Vm) {
        if self.timers.borrow().next_due().is_some() {
            self.timers.borrow_mut().read_clock(vm);
        }
        while let Some(job) = { self.timers.borrow_mut().take_due() } {
            self.time_out(job);
        }
    }

    fn end_a_skipped_sleep(&self) {
        let skipped = self.timers.borrow_mut().take_skipped();
        skipped.into_iter().for_each(|job| self.time_out(job));
    }

    /// Busy threads ask at growing intervals, since each question counts as a suspension.
    fn is_poll_due(&self, vm: &mut Vm) -> bool {
        if !schedulers(vm).iter().any(|scheduler| scheduler.sleeper.get().is_some() && scheduler.depends_on_host()) {
            return false;
        }
        let now = self.deadline(vm, Duration::ZERO);
        let (next, is_due) = match self.polling.next.get() {
            Some((due, _)) if now < due => return false,
            Some((_, interval)) => (interval.saturating_mul(2).min(LAST_POLL_INTERVAL), true),
            None => (FIRST_POLL_INTERVAL, false),
        };
        self.polling.next.set(Some((now.saturating_add(next), next)));
        is_due
    }
}

fn pending_calls(vm: &mut Vm) -> PyResult<Vec<CallId>> {
    let (all, mut pending) = (schedulers(vm), Vec::new());
    all.iter().for_each(|scheduler| pending.extend(scheduler.pending.borrow().keys()));
    pending.sort_unstable();
    vm.charge(all.len() + pending.len()).map(|()| pending)
}

impl Vm {
    /// Follows the pause of a thread that waits or gives way, and returns the outcome for the top frame. The frames
    /// beneath `base` have state on the Rust stack.
    #[cold]
    pub(crate) fn switch_threads(&mut self, base: usize) -> Step {
        let threads = Threads::of(self);
        let thread = threads.current.get();
        if !thread.is_waiting.get() {
            threads.wake_those_due(self);
            threads.ready.borrow_mut().push_back(thread.clone());
        }
        match self.stack.frames[base..].iter().rposition(|frame| frame.owner.exact::<Hub>().is_some()) {
            Some(hub) => thread.park(self, base + hub + 1),
            None => {
                if base == 0 {
                    thread.park(self, 0)
                } else {
                    thread.is_pinned.set(true)
                }
                Hub { owner: thread, awaited: Awaited::Thread }.push(self);
            }
        }
        Self::go_on()
    }
}

impl Sequel for Hub {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let threads = Threads::of(vm);
        match self.receive(vm, &threads, outcome).and_then(|()| self.choose(vm, &threads)) {
            Ok(Next::Run(thread)) if thread.is(&self.owner) => {
                thread.is_pinned.set(false);
                threads.enter(vm, &thread)
            }
            Ok(Next::Run(thread)) => {
                Self { awaited: Awaited::Thread, ..self }.push(vm);
                threads.enter(vm, &thread)
            }
            Ok(Next::AskHost { pending, timeout, deadline }) => {
                let step = vm.ask_host(RequestKind::Futures { pending, timeout });
                vm.then(step, Self { awaited: Awaited::Host(deadline), ..self })
            }
            Err(error) => {
                threads.wake(&self.owner, Wake::Woken);
                threads.ready.borrow_mut().retain(|thread| !thread.is(&self.owner));
                self.owner.is_pinned.set(false);
                threads.enter(vm, &self.owner).and(Err(error))
            }
        }
    }
}

impl Hub {
    fn push(self, vm: &mut Vm) {
        vm.stack.insert_native(vm.stack.frames.len(), Ref::new(self).into());
    }

    fn receive(&self, vm: &mut Vm, threads: &Threads, outcome: Step) -> PyResult<()> {
        let thread = threads.current.get();
        match self.awaited {
            Awaited::Host(deadline) => Self::take_news(vm, threads, outcome, deadline),
            Awaited::Thread if is_paused(&outcome) => Ok(()),
            Awaited::Thread if thread.ident == MAIN => {
                thread.wake.replace(Wake::Ended(outcome.map(Flow::value)));
                thread.is_pinned.set(true);
                threads.ready.borrow_mut().push_back(thread);
                Ok(())
            }
            Awaited::Thread => outcome.map(drop),
        }
    }

    fn take_news(vm: &mut Vm, threads: &Threads, asked: Step, deadline: Option<Duration>) -> PyResult<()> {
        let results = take_results(vm, asked)?;
        threads.timers.borrow_mut().reach(vm, deadline.filter(|_| results.is_empty()).unwrap_or_default());
        threads.wake_those_due(vm);
        let all = schedulers(vm);
        for (call_id, result) in results {
            vm.charge_items(all.len())?;
            let Some(scheduler) = all.iter().find(|it| it.pending.borrow().contains_key(&call_id)) else { continue };
            scheduler.schedule_due(vm)?;
            scheduler.settle_call(vm, call_id, result)?;
            // A sleep would stay until its loop next ran, and the host has forgotten it.
            drop(scheduler.pending.borrow_mut().remove(&call_id));
            threads.wake_loop(scheduler);
            threads.polling.next.set(None);
        }
        Ok(())
    }

    fn choose(&self, vm: &mut Vm, threads: &Threads) -> PyResult<Next> {
        vm.charge(STEPS_PER_SWITCH)?;
        threads.wake_those_due(vm);
        threads.end_lingering_if_at_rest(vm)?;
        if vm.steps_taken().abs_diff(threads.polling.last_look.get()) > STEPS_BETWEEN_LOOKS {
            threads.polling.last_look.set(vm.steps_taken());
            threads.end_a_skipped_sleep();
            if threads.is_poll_due(vm) {
                return Ok(Next::AskHost {
                    pending: pending_calls(vm)?,
                    timeout: Some(Duration::ZERO),
                    deadline: None,
                });
            }
        }
        let take_ready = || {
            let mut ready = threads.ready.borrow_mut();
            let position = ready.iter().position(|thread| !thread.is_pinned.get() || thread.is(&self.owner))?;
            ready.remove(position)
        };
        let after_a_sleep = || {
            threads.end_a_skipped_sleep();
            take_ready()
        };
        match take_ready().or_else(after_a_sleep) {
            Some(thread) => Ok(Next::Run(thread)),
            None => Self::wait(vm, threads),
        }
    }

    fn wait(vm: &mut Vm, threads: &Threads) -> PyResult<Next> {
        threads.polling.next.set(None);
        let (pending, deadline) = (pending_calls(vm)?, threads.timers.borrow().next_due());
        let deadline = deadline.filter(|&due| due < Duration::MAX);
        if deadline.is_none() && pending.is_empty() {
            return Err(runtime_error!("deadlock: every thread is waiting, and nothing can wake one"));
        }
        let timeout = deadline.map(|due| due.saturating_sub(threads.deadline(vm, Duration::ZERO)));
        Ok(Next::AskHost { pending, timeout, deadline })
    }
}

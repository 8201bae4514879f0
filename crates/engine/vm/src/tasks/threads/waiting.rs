//! Waiting for a lock, for the end of a thread or for an item of a queue.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::Duration;

use montane_types::SleepPolicy;

use super::locks::Lock;
use super::module::Handle;
use super::queue::{EMPTY, SimpleQueue};
use super::{Thread, Threads, Wake};
use crate::prelude::*;

pub(super) const TIMEOUT_MAX: f64 = 9_223_372_036.0;

/// A timeout that is not negative.
pub(super) fn timeout(seconds: f64) -> PyResult<Duration> {
    if seconds.is_nan() {
        return Err(value_error!("Invalid value NaN (not a number)"));
    } else if seconds > TIMEOUT_MAX {
        return Err(overflow_error!("timestamp out of range for platform time_t"));
    }
    Ok(Duration::from_secs_f64(seconds.max(0.0)))
}

#[derive(State)]
pub(super) struct Waiter {
    thread: Ref<Thread>,
    /// It was woken before, and another thread got there first.
    was_passed_over: bool,
}

/// The threads that wait for one thing, in the order in which they are to be woken.
#[derive(Default, State)]
pub(super) struct Waiters(RefCell<VecDeque<Waiter>>);

impl Waiters {
    /// Wakes the first, and gives its identity if it has been passed over.
    #[inline]
    pub fn wake_one(&self, vm: &Vm) -> Option<u64> {
        let Waiter { thread, was_passed_over } = self.0.borrow_mut().pop_front()?;
        // One that has timed out, and has yet to leave, tries once more.
        vm.threads.as_ref()?.wake(&thread, Wake::Woken);
        was_passed_over.then_some(thread.ident)
    }

    pub fn wake_all(&self, vm: &Vm) {
        while !self.0.borrow().is_empty() {
            self.wake_one(vm);
        }
    }

    fn remove(&self, thread: &Ref<Thread>) -> usize {
        let mut waiters = self.0.borrow_mut();
        let position = waiters.iter().position(|waiter| waiter.thread.is(thread));
        position.and_then(|position| waiters.remove(position).map(|_| position)).unwrap_or(waiters.len())
    }
}

#[derive(State)]
pub(super) enum Goal {
    /// To hold it this many times.
    Lock(Ref<Lock>, u64),
    End(Ref<Handle>),
    Item(Ref<SimpleQueue>),
}

impl Goal {
    fn waiters(&self) -> &Waiters {
        match self {
            Self::Lock(lock, _) => &lock.waiters,
            Self::End(handle) => &handle.waiters,
            Self::Item(queue) => &queue.waiters,
        }
    }

    fn reach(&self, vm: &Vm) -> Option<Value> {
        match self {
            Self::Lock(lock, depth) => lock.take(vm.thread_ident(), *depth).then(|| true.into()),
            Self::End(handle) => handle.is_done.get().then(Value::none),
            Self::Item(queue) => queue.take(),
        }
    }

    fn miss(&self) -> Step {
        match self {
            Self::Lock(..) => Ok(Flow::ready(false)),
            Self::End(_) => Ok(Flow::ready(())),
            Self::Item(_) => Err(PyErr::with_args(&EMPTY, Tuple::empty())),
        }
    }

    /// Gives what reaching the goal gives, now or within `timeout`, or else what missing it does.
    #[inline]
    pub fn pursue(self, vm: &mut Vm, timeout: Option<Duration>) -> Step {
        self.reach(vm).map_or_else(|| self.start_waiting(vm, timeout), |result| Ok(Flow::ready(result)))
    }

    #[cold]
    fn start_waiting(self, vm: &mut Vm, timeout: Option<Duration>) -> Step {
        // With no thread to end it early, a wait is a sleep.
        let is_skipped = vm.config().os_policy.sleep == SleepPolicy::Zero && !vm.has_other_threads();
        if timeout.is_some_and(|timeout| timeout.is_zero() || is_skipped) {
            return self.miss();
        }
        let deadline = timeout.map(|timeout| Threads::of(vm).deadline(vm, timeout));
        Pursuit { goal: self, deadline }.wait(vm, false)
    }
}

#[derive(State)]
struct Pursuit {
    goal: Goal,
    deadline: Option<Duration>,
}

resumable!(Pursuit, "threads.pursuit");

impl Pursuit {
    fn wait(self, vm: &mut Vm, was_passed_over: bool) -> Step {
        let threads = Threads::of(vm);
        let (waiter, mut waiters) =
            (Waiter { thread: threads.current.get(), was_passed_over }, self.goal.waiters().0.borrow_mut());
        if was_passed_over {
            waiters.push_front(waiter)
        } else {
            waiters.push_back(waiter)
        }
        drop(waiters);
        let step = threads.start_wait(vm, self.deadline);
        vm.then(step, self)
    }
}

impl Sequel for Pursuit {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let (woken, thread) = (outcome.map(|flow| flow.value().as_bool() == Some(true)), Threads::of(vm).current.get());
        let passed = if matches!(woken, Ok(true)) { 0 } else { self.goal.waiters().remove(&thread) };
        match woken.and_then(|woken| vm.charge_items(passed).map(|()| woken)) {
            Ok(_) if let Some(result) = self.goal.reach(vm) => Ok(Flow::ready(result)),
            Ok(true) => self.wait(vm, true),
            Ok(false) => self.goal.miss(),
            Err(error) => {
                if let Goal::Lock(lock, _) = &self.goal {
                    lock.give_up(vm, thread.ident);
                }
                Err(error)
            }
        }
    }
}

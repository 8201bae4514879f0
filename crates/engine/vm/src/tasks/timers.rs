//! Jobs that wait for a time.

use std::collections::BTreeMap;
use std::time::Duration;

use super::NATIVE;
use super::context::Context;
use super::scheduler::{Job, Scheduler};
use crate::prelude::*;

/// When a timer is due, and a number that keeps equal times in the order of their making.
pub(super) type Key = (Duration, u64);

#[derive(State)]
pub(super) struct Timer {
    key: Key,
    job: Job,
}

class!(TIMER: Timer = ClassDef::new("_asyncio.Timer").hidden());

#[derive(Default, State)]
pub(super) struct Timers {
    waiting: BTreeMap<Key, Ref<Timer>>,
    /// Sleeps that take no time, kept in the order in which they would have ended.
    skipped: BTreeMap<Key, Ref<Timer>>,
    skipped_time: Duration,
    made: u64,
    /// The time on the loop's own clock, which programs never see, when it was last read.
    now: Duration,
    /// The host's monotonic clock at that moment. After a load it means nothing, and the wall clock stands in.
    #[state(skip)]
    monotonic: Option<Duration>,
    wall: Option<Duration>,
}

pub(super) fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX)
}

impl Timers {
    pub fn read_clock(&mut self, vm: &mut Vm) -> Duration {
        let (monotonic, wall) = (vm.host().monotonic(), vm.host().wall_clock());
        let elapsed = match (self.monotonic.replace(monotonic), self.wall.replace(wall)) {
            (Some(before), _) => monotonic.saturating_sub(before),
            (None, Some(before)) => wall.saturating_sub(before),
            (None, None) => Duration::ZERO,
        };
        self.now = self.now.saturating_add(elapsed);
        self.now
    }

    /// Takes the host's word that this time has come.
    pub fn reach(&mut self, vm: &mut Vm, time: Duration) {
        self.now = self.read_clock(vm).max(time);
    }

    fn make(&mut self, due: Duration, job: Job) -> Ref<Timer> {
        self.made = self.made.wrapping_add(1);
        Ref::new(Timer { key: (due, self.made), job })
    }

    pub fn start(&mut self, vm: &mut Vm, delay: Duration, job: Job) -> Ref<Timer> {
        let due = self.read_clock(vm).saturating_add(delay);
        self.start_at(due, job)
    }

    pub fn start_at(&mut self, due: Duration, job: Job) -> Ref<Timer> {
        let timer = self.make(due, job);
        self.waiting.insert(timer.key, timer.clone());
        timer
    }

    pub fn start_skipped(&mut self, delay: Duration, job: Job) -> Ref<Timer> {
        let timer = self.make(self.skipped_time.saturating_add(delay), job);
        self.skipped.insert(timer.key, timer.clone());
        timer
    }

    pub fn cancel(&mut self, timer: &Timer) {
        self.waiting.remove(&timer.key).or_else(|| self.skipped.remove(&timer.key));
    }

    /// Makes a timer due by now. It keeps its place among the others that are due.
    pub fn hasten(&mut self, timer: &Timer) {
        if timer.key.0 > self.now && self.waiting.remove(&timer.key).is_some() {
            let hastened = self.make(self.now, timer.job.clone());
            self.waiting.insert(hastened.key, hastened);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.skipped.is_empty()
    }

    pub fn next_due(&self) -> Option<Duration> {
        self.waiting.first_key_value().map(|(key, _)| key.0)
    }

    /// The first job that was due when the clock was last read.
    pub fn take_due(&mut self) -> Option<Job> {
        self.waiting.first_entry().filter(|first| first.key().0 <= self.now).map(|first| first.remove().job.clone())
    }

    /// The sleep that would have ended first.
    pub fn take_skipped(&mut self) -> Option<Job> {
        let (key, timer) = self.skipped.pop_first()?;
        self.skipped_time = key.0;
        Some(timer.job.clone())
    }
}

#[members(TIMER)]
impl TimerMethods {
    fn cancel(vm: &mut Vm, this: &Ref<Timer>) {
        vm.state::<Scheduler>().timers.borrow_mut().cancel(this);
    }
}

#[members(NATIVE)]
impl TimerPrimitives {
    fn _call_later(vm: &mut Vm, delay: f64, callback: Value, context: &Ref<Context>) -> Ref<Timer> {
        let job = Job::Call { callback, argument: None, context: Some(context.clone()) };
        vm.state::<Scheduler>().timers.borrow_mut().start(vm, duration(delay), job)
    }
}

//! The workers that wait for a session.

use crate::process::Worker;
use std::time::{Duration, Instant};

/// The most recently used is last, and is used first, so that those which are not needed grow old.
#[derive(Default)]
pub(crate) struct IdleWorkers(Vec<(Worker, Instant)>);

impl IdleWorkers {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn push(&mut self, worker: Worker) {
        self.0.push((worker, Instant::now()));
    }

    /// If all are still preloading, the one that began first.
    pub fn pop(&mut self) -> Option<Worker> {
        let ready = self.0.iter_mut().rposition(|(worker, _)| worker.is_ready());
        (self.len() > 0).then(|| self.0.remove(ready.unwrap_or(0)).0)
    }

    /// How long until the oldest has been idle for `timeout`.
    pub fn time_to_retire(&self, timeout: Duration) -> Option<Duration> {
        self.0.first().map(|(_, since)| timeout.saturating_sub(since.elapsed()))
    }

    pub fn take_oldest(&mut self) -> Worker {
        self.0.remove(0).0
    }
}

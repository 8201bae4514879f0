//! Waiting for a dump, a load or an inspection, which takes as long as the heap is large.

use std::time::Duration;

/// Gives up on a worker that is stopped or stuck, and not on one that is busy.
#[derive(Default)]
pub(super) struct Vigil {
    waited: Duration,
    /// The worker's processor time at the last look.
    used: Option<Duration>,
}

impl Vigil {
    /// Most replies come before this, and cost no look at the worker.
    pub const FIRST_LOOK: Duration = Duration::from_millis(500);
    const STALL: Duration = Duration::from_secs(4);
    /// For a worker that spins, or whose processor time cannot be read.
    const LONGEST: Duration = Duration::from_secs(300);

    /// A worker that reads less than ten megabytes a second is stuck.
    pub fn time_to_write(bytes: usize) -> Duration {
        Self::STALL + Duration::from_micros(bytes as u64 / 10)
    }

    /// How much longer to wait for a worker that has by now `used` this much processor time.
    pub fn look(&mut self, used: Option<Duration>) -> Option<Duration> {
        let is_stalled = used.is_some() && std::mem::replace(&mut self.used, used) == used;
        self.waited += Self::STALL;
        (!is_stalled && self.waited <= Self::LONGEST).then_some(Self::STALL)
    }
}

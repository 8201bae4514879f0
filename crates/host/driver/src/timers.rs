//! The `asyncio.sleep` calls that were answered with a future.

use montane_types::{CallId, Packed, Settled};
use std::collections::BTreeMap;
use std::time::Duration;

/// When each sleep ends, on the host's monotonic clock.
#[derive(Default)]
pub(crate) struct Timers(BTreeMap<CallId, Duration>);

impl Timers {
    pub fn start(&mut self, call: CallId, end: Duration) {
        self.0.insert(call, end);
    }

    pub fn contains(&self, call: CallId) -> bool {
        self.0.contains_key(&call)
    }

    /// Forgets the sleeps that the program no longer waits for.
    pub fn keep(&mut self, pending: &[CallId]) {
        if !self.0.is_empty() {
            self.0 = pending.iter().filter_map(|call| Some((*call, *self.0.get(call)?))).collect();
        }
    }

    pub fn next_end(&self) -> Option<Duration> {
        self.0.values().copied().min()
    }

    /// The sleeps that are over, in the order in which they ended.
    pub fn take_due(&mut self, now: Duration) -> Vec<Settled> {
        let mut due: Vec<_> = self.0.extract_if(.., |_, end| *end <= now).collect();
        due.sort_by_key(|&(_, end)| end);
        due.into_iter().map(|(call, _)| (call, Ok(Packed::NONE))).collect()
    }

    pub fn remaining(&self, now: Duration) -> Vec<(CallId, Duration)> {
        self.0.iter().map(|(call, end)| (*call, end.saturating_sub(now))).collect()
    }
}

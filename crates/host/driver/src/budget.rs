//! The limits that only the host can count: pauses, sleep and the time of file calls.
//!
//! A method that charges something gives the answer that ends the feed, if a limit is passed.

use crate::Clock;
use montane_types::{Answer, Call, MontyException, OsFunction, ResourceLimits};
use std::time::Duration;

pub(crate) fn abort(type_name: &str, message: String) -> Answer {
    Answer::Abort(MontyException::new(type_name, message))
}

pub(crate) struct Budget {
    pub limits: ResourceLimits,
    clock: Clock,
    suspensions: u64,
    slept: Duration,
    /// A file that a handler serves is read whole, once. So many are open and have yet to be.
    unread_files: u64,
    feed: FeedUse,
}

#[derive(Default)]
struct FeedUse {
    suspensions: u64,
    waited: Duration,
    file_time: Duration,
    file_call: FileCall,
    /// The last write was to the middle of a file. Where the handler declines that, the whole file is written next.
    is_overwriting: bool,
}

/// Where the latest request stands if it is a file call, and since when.
#[derive(Clone, Copy, Default)]
enum FileCall {
    #[default]
    None,
    Begun(Duration),
    Answered(Duration),
}

fn opens_for_reading(call: &Call) -> bool {
    let reads = |args: montane_types::MontyObject| Some(args.as_items()?.get(1)?.as_str()?.contains(['r', '+']));
    call.args.to_object().ok().and_then(reads).unwrap_or(false)
}

impl Budget {
    pub fn new(limits: ResourceLimits, clock: Clock) -> Self {
        Self { limits, clock, suspensions: 0, slept: Duration::ZERO, unread_files: 0, feed: FeedUse::default() }
    }

    pub fn end_feed(&mut self) {
        self.feed = FeedUse::default();
    }

    pub fn count_suspension(&mut self) -> Option<Answer> {
        (self.suspensions, self.feed.suspensions) = (self.suspensions + 1, self.feed.suspensions + 1);
        if let Some(limit) = self.limits.max_suspensions.filter(|&limit| self.suspensions > limit) {
            return Some(abort("RuntimeError", format!("suspension limit {limit} exceeded")));
        }
        let limit = self.limits.max_feed_suspensions.filter(|&limit| self.feed.suspensions > limit)?;
        let advice = "make fewer host calls, or go on in the next feed";
        Some(abort(
            "RuntimeError",
            format!("suspension limit {limit} exceeded in one feed (max_feed_suspensions): {advice}"),
        ))
    }

    pub fn refund_suspension(&mut self) {
        self.suspensions = self.suspensions.saturating_sub(1);
        self.feed.suspensions = self.feed.suspensions.saturating_sub(1);
    }

    /// Whether a call for the handler reads or writes a file that is open, which only time limits.
    pub fn is_for_an_open_file(&mut self, function: OsFunction, call: &Call) -> bool {
        match function {
            OsFunction::AppendText | OsFunction::AppendBytes => true,
            OsFunction::WriteBytesAt => {
                self.feed.is_overwriting = true;
                true
            }
            OsFunction::WriteBytes => std::mem::take(&mut self.feed.is_overwriting),
            OsFunction::ReadText | OsFunction::ReadBytes if self.unread_files > 0 => {
                self.unread_files -= 1;
                true
            }
            OsFunction::Open | OsFunction::CreateExclusive => {
                self.unread_files += u64::from(opens_for_reading(call));
                false
            }
            _ => false,
        }
    }

    /// Charges the session. Sleeps that overlap each count in full.
    pub fn charge_sleep(&mut self, length: Duration) -> Option<Answer> {
        let total = self.slept.saturating_add(length);
        if let Some(limit) = self.limits.max_total_sleep.filter(|&limit| total > limit) {
            return Some(abort("TimeoutError", format!("sleep limit exceeded: {total:?} > {limit:?}")));
        }
        self.slept = total;
        None
    }

    /// Charges the feed for a wait in which nothing else happens, and the session too unless it `is_paid_for`.
    pub fn charge_wait(&mut self, length: Duration, is_paid_for: bool) -> Option<Answer> {
        let total = self.feed.waited.saturating_add(length);
        if let Some(limit) = self.limits.max_feed_sleep.filter(|&limit| total > limit) {
            let message = format!("sleep limit exceeded: {total:?} > {limit:?} in one feed (max_feed_sleep_secs)");
            return Some(abort("TimeoutError", message));
        }
        self.feed.waited = total;
        if is_paid_for { None } else { self.charge_sleep(length) }
    }

    /// Counts the time from now until the program runs again.
    pub fn begin_file_call(&mut self) -> Option<Answer> {
        let (limit, spent) = (self.limits.max_feed_mount_duration?, self.feed.file_time);
        if !matches!(self.feed.file_call, FileCall::Begun(_)) {
            self.feed.file_call = FileCall::Begun((self.clock)());
        }
        (spent > limit).then(|| abort("TimeoutError", format!("mount time limit exceeded: {spent:.3?} > {limit:?}")))
    }

    /// The program is being given the answer to its request, of whatever kind.
    pub fn end_call(&mut self) {
        self.feed.file_call = match self.feed.file_call {
            FileCall::Begun(start) => {
                let now = (self.clock)();
                self.feed.file_time += now.saturating_sub(start);
                FileCall::Answered(now)
            }
            FileCall::None | FileCall::Answered(_) => FileCall::None,
        };
    }

    /// What is left of the time since a file call was answered, without the program's `turn`, went on messages.
    pub fn charge_transit(&mut self, turn: Duration) {
        if let FileCall::Answered(at) = std::mem::take(&mut self.feed.file_call) {
            self.feed.file_time += (self.clock)().saturating_sub(at).saturating_sub(turn);
        }
    }
}

//! One JSON object for each event, on standard error. No event holds a token, code or a value.
//!
//! A thread does the writing, so that a log which nobody reads stalls nothing else.

use serde_json::{Value, json};
use std::io::Write;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{SyncSender, channel, sync_channel};
use std::time::Duration;

/// Beyond this many events that wait to be written, new ones are only counted.
const MAX_WAITING: usize = 4096;

/// How long a server that stops waits for its last events to be read.
const FLUSH_TIME: Duration = Duration::from_secs(1);

type Job = Box<dyn FnOnce() + Send>;

static DROPPED: AtomicU64 = AtomicU64::new(0);

static WRITER: LazyLock<SyncSender<Job>> = LazyLock::new(|| {
    let (jobs, waiting) = sync_channel::<Job>(MAX_WAITING);
    std::thread::spawn(move || waiting.iter().for_each(|job| job()));
    jobs
});

fn line(level: &str, event: &str, mut fields: Value) -> String {
    fields["time"] = format!("{:.3}", jiff::Timestamp::now()).into();
    (fields["level"], fields["event"]) = (level.into(), event.into());
    format!("{fields}\n")
}

pub fn write(level: &str, event: &str, fields: Value) {
    let mut text = line(level, event, fields);
    let job = move || {
        if let count @ 1.. = DROPPED.swap(0, Ordering::Relaxed) {
            text += &line("warn", "events_dropped", json!({ "count": count }));
        }
        // A log that cannot be written is no reason to end sessions.
        _ = std::io::stderr().write_all(text.as_bytes());
    };
    if WRITER.try_send(Box::new(job)).is_err() {
        DROPPED.fetch_add(1, Ordering::Relaxed);
    }
}

/// Gives the events so far a moment to be written.
pub fn flush() {
    let (done, written) = channel();
    if WRITER.try_send(Box::new(move || _ = done.send(()))).is_ok() {
        _ = written.recv_timeout(FLUSH_TIME);
    }
}

macro_rules! log {
    ($level:expr, $event:literal $(, $field:ident = $value:expr)* $(,)?) => {
        $crate::log::write($level, $event, serde_json::json!({ $(stringify!($field): $value),* }))
    };
}

pub(crate) use log;

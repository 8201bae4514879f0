//! Output on its way from an interpreter to its host.

use montane_types::Stream;
use std::time::Duration;

/// Output is sent once there is this much, however young it is.
const BATCH_BYTES: usize = 12 * 1024;

/// Gathers prints into batches, each of one stream. `now` is read from any one monotonic clock.
pub struct OutputBuffer {
    /// How long output may wait; zero sends each line.
    flush_interval: Duration,
    text: String,
    stream: Stream,
    first_printed_at: Duration,
}

impl OutputBuffer {
    pub fn new(flush_interval: Duration) -> Self {
        Self { flush_interval, text: String::new(), stream: Stream::Stdout, first_printed_at: Duration::ZERO }
    }

    /// Takes from the front of `text` until a batch is complete. `None` means that all of it was taken.
    pub fn fill(
        &mut self,
        stream: Stream,
        text: &mut &str,
        now: impl FnOnce() -> Duration,
    ) -> Option<(Stream, String)> {
        if self.text.is_empty() {
            (self.stream, self.first_printed_at) = (stream, now());
        } else if stream != self.stream {
            return self.take();
        }
        let room = text.ceil_char_boundary(BATCH_BYTES - self.text.len());
        let line_end = self.flush_interval.is_zero().then(|| text[..room].find('\n')).flatten();
        let (piece, rest) = text.split_at(line_end.map_or(room, |newline| newline + 1));
        self.text.push_str(piece);
        *text = rest;
        if line_end.is_some() || self.text.len() >= BATCH_BYTES { self.take() } else { None }
    }

    /// What is waiting, if anything is.
    pub fn take(&mut self) -> Option<(Stream, String)> {
        (!self.text.is_empty()).then(|| (self.stream, std::mem::take(&mut self.text)))
    }

    /// What has waited long enough.
    pub fn take_due(&mut self, now: Duration) -> Option<(Stream, String)> {
        let is_due = !self.flush_interval.is_zero() && now.saturating_sub(self.first_printed_at) >= self.flush_interval;
        if is_due { self.take() } else { None }
    }
}

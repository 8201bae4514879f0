use montane_types::{Host, MontyException, Stream};
use std::time::{Duration, Instant, SystemTime};

/// This machine's clocks, entropy and standard streams.
pub struct SystemHost {
    started: Instant,
}

impl Default for SystemHost {
    fn default() -> Self {
        Self { started: Instant::now() }
    }
}

impl Host for SystemHost {
    fn print(&mut self, stream: Stream, text: &str) -> Result<(), MontyException> {
        stream.write_to_process(text)
    }

    fn monotonic(&mut self) -> Duration {
        self.started.elapsed()
    }

    fn wall_clock(&mut self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    fn entropy(&mut self, buffer: &mut [u8]) {
        getrandom::fill(buffer).expect("the system has a source of entropy");
    }
}

//! What a running interpreter calls without pausing.

use crate::{Answer, MontyException, Request};
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::time::Duration;

/// Where a program prints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stream {
    /// `sys.stdout`
    Stdout,
    /// `sys.stderr`
    Stderr,
}

impl Stream {
    /// `"stdout"` or `"stderr"`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Stdout => "stdout",
            Self::Stderr => "stderr",
        }
    }

    /// Writes to the stream of this name in the current process.
    pub fn write_to_process(self, text: &str) -> Result<(), MontyException> {
        let written = match self {
            Self::Stdout => std::io::stdout().write_all(text.as_bytes()),
            Self::Stderr => std::io::stderr().write_all(text.as_bytes()),
        };
        written.map_err(|error| MontyException::new("OSError", error.to_string()))
    }
}

/// The standard streams of a process, for a host that lets a program use them as its own.
///
/// An error ends the feed, and the program cannot catch it.
pub trait StandardStreams {
    /// Waits for some input, and gives its length, which is zero at the end.
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, MontyException>;

    /// Output that need not be text, in its order with [`Host::print`].
    fn write(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), MontyException>;

    /// Of the descriptor 0, 1 or 2.
    fn is_terminal(&self, descriptor: u8) -> bool;
}

/// The interpreter's only link to the world while it runs.
pub trait Host {
    /// An error ends the feed, and the program cannot catch it.
    fn print(&mut self, stream: Stream, text: &str) -> Result<(), MontyException>;

    /// With `None`, input is empty, and bytes that the program writes are printed as UTF-8.
    fn standard_streams(&mut self) -> Option<&mut dyn StandardStreams> {
        None
    }

    /// Answers a request made where the program cannot pause, inside `hook`, such as `__hash__`. With `None`, the
    /// call raises a `RuntimeError` that names the hook.
    fn answer_in_place(&mut self, _request: &Request, _hook: &str) -> Option<Answer> {
        None
    }

    /// Time since any fixed moment.
    fn monotonic(&mut self) -> Duration;

    /// The clock that duration limits run on.
    fn execution_time(&mut self) -> Duration {
        self.monotonic()
    }

    /// Time since the Unix epoch.
    fn wall_clock(&mut self) -> Duration;

    /// Fills `buffer` with random bytes.
    fn entropy(&mut self, buffer: &mut [u8]);

    /// Called at each budget check, about once a millisecond or more often. An error ends the feed, and the program
    /// cannot catch it.
    fn check_interrupt(&mut self) -> Result<(), MontyException> {
        Ok(())
    }

    /// Asked after each [`check_interrupt`](Self::check_interrupt). With `true`, the turn ends with
    /// [`Progress::Preempted`](crate::Progress::Preempted) as soon as the program can pause.
    fn wants_preemption(&mut self) -> bool {
        false
    }

    /// Asked only in WebAssembly, during deep native recursion: whether the engine's own stack has about 128 kB left.
    /// With `false`, the program gets a `RecursionError`.
    fn has_call_stack(&mut self) -> bool {
        true
    }
}

/// What a session has used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Steps of the running feed.
    pub feed_steps: u64,
    /// Running time of that feed, without the time spent on the host.
    pub feed_duration: Duration,
    /// In bytes.
    pub memory: u64,
}

/// A limit of the host's own, consulted at each budget check.
pub trait ResourceTracker: Send {
    /// An error ends the feed, and the program cannot catch it.
    fn check(&mut self, usage: &Usage) -> Result<(), MontyException>;

    /// The state that travels in a dump.
    fn save(&self) -> Vec<u8> {
        Vec::new()
    }

    /// Takes over the state from a dump, which is untrusted.
    fn restore(&mut self, _state: &[u8]) -> Result<(), MontyException> {
        Ok(())
    }
}

//! One worker process.

mod child;
mod launcher;
#[cfg(target_os = "linux")]
mod template;

pub(crate) use child::Process;
pub(crate) use launcher::Launcher;

use crate::Crash;
use crate::interrupt::Line;
use crate::wire::{Receiver, Sender, Wait};
use montane_driver::protocol::{self, Reply};
use std::io::{self, ErrorKind, PipeReader, PipeWriter};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How long a worker may take to preload, which is no time of the session that waits for it.
const PREPARATION: Duration = Duration::from_secs(120);

pub(crate) struct Worker {
    process: Arc<Process>,
    pub line: Arc<Line>,
    pub replies: Receiver,
    pub checkouts: u64,
    is_worn: bool,
    preloads: bool,
    /// How many times it has yet to say that it is ready.
    preparations: u32,
}

impl Worker {
    /// `start` is given the standard input and output of the process.
    fn new(preloads: bool, start: impl FnOnce(PipeReader, PipeWriter) -> io::Result<Process>) -> io::Result<Self> {
        let ((worker_in, commands), (replies, worker_out)) = (io::pipe()?, io::pipe()?);
        let replies = Receiver::new(replies)?;
        let commands = Sender::without_sigpipe(commands, &worker_in, &replies)?;
        let process = Arc::new(start(worker_in, worker_out)?);
        let line = Line::new(Box::new(commands), Arc::downgrade(&process));
        Ok(Self { process, line, replies, checkouts: 0, is_worn: false, preloads, preparations: preloads.into() })
    }

    pub fn pid(&self) -> u32 {
        self.process.pid
    }

    pub fn receive(&mut self, wait: Wait) -> io::Result<Option<Reply>> {
        match self.replies.receive(wait)? {
            Some(Reply::Worn) if !self.is_worn => {
                self.is_worn = true;
                self.receive(wait)
            }
            Some(Reply::Ready) if self.preparations > 0 => {
                self.preparations -= 1;
                self.receive(wait)
            }
            reply => Ok(reply),
        }
    }

    /// Never waits.
    pub fn is_ready(&mut self) -> bool {
        // Looking at its health also reads the replies that end a preparation.
        if self.preparations > 0 && !self.is_healthy() {
            return false;
        }
        self.preparations == 0
    }

    /// What to add to a deadline for the worker.
    pub fn delay(&self) -> Duration {
        PREPARATION * self.preparations.min(2)
    }

    fn wait_until_ready(&mut self) -> Result<(), String> {
        if self.preparations == 0 {
            return Ok(());
        }
        self.preparations = 0;
        match self.replies.receive(Wait::Until(Instant::now() + PREPARATION)) {
            Ok(Some(Reply::Ready)) => Ok(()),
            Ok(Some(Reply::Fatal(words))) => Err(words),
            _ => Err("the worker did not get its packages ready: is it of this release?".to_owned()),
        }
    }

    /// An idle worker says nothing, and keeps its pipe open.
    pub fn is_healthy(&mut self) -> bool {
        matches!(self.receive(Wait::Not), Ok(None))
    }

    /// Has the worker forget its session. It is ended if it is worn, or cannot be told.
    pub fn cleared(mut self) -> Option<Self> {
        self.preparations += u32::from(self.preloads);
        self.line.set_feeding(false);
        (!self.is_worn && self.line.send(protocol::Command::Close, Some(Instant::now())).is_ok()).then_some(self)
    }

    /// Ends a worker that has failed. `reason` is what the host saw; without one, the exit status has to tell.
    pub fn autopsy(mut self, reason: Option<String>, timed_out: bool) -> Crash {
        let last_words = match self.replies.receive(Wait::Not) {
            Ok(Some(Reply::Fatal(words))) => Some(format!("the worker failed: {words}")),
            _ => None,
        };
        let status = self.process.end();
        let reason = reason.or(last_words).unwrap_or_else(|| match status {
            Some(status) => format!("the worker ended unexpectedly ({status})"),
            None => "the worker ended unexpectedly".to_owned(),
        });
        Crash { reason, timed_out, exit_status: status.and_then(|status| status.code()) }
    }
}

/// The arguments of [`Worker::autopsy`], for a worker whose pipe gave this error.
pub(crate) fn diagnose(error: &io::Error) -> (Option<String>, bool) {
    match error.kind() {
        ErrorKind::TimedOut => (Some("the worker missed its deadline and was killed".to_owned()), true),
        ErrorKind::UnexpectedEof | ErrorKind::BrokenPipe => (None, false),
        _ => (Some(format!("the worker was killed because {error}")), false),
    }
}

//! One worker process.

use crate::Crash;
use crate::interrupt::Line;
use crate::wire::{Receiver, Sender, Wait};
use montane_driver::protocol::{self, Reply};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Instant;

pub(crate) struct Worker {
    child: Child,
    pub line: Arc<Line>,
    pub replies: Receiver,
    pub checkouts: u64,
    is_worn: bool,
    /// The process that started it. A forked child inherits this object, and must leave the worker alone.
    parent: u32,
}

impl Worker {
    pub fn spawn(binary: &Path) -> io::Result<Self> {
        let ((worker_in, commands), (replies, worker_out)) = (io::pipe()?, io::pipe()?);
        let (line, replies) = (Line::new(Box::new(Sender::new(commands)?)), Receiver::new(replies)?);
        let mut command = Command::new(binary);
        command.arg("subprocess").env_clear().stdin(worker_in).stdout(worker_out).stderr(Stdio::null());
        // In a group of its own, a worker does not get the terminal's Ctrl-C. The host passes that on as an interrupt.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, 0x200);
        Ok(Self { child: command.spawn()?, line, replies, checkouts: 0, is_worn: false, parent: std::process::id() })
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn is_inherited(&self) -> bool {
        self.parent != std::process::id()
    }

    pub fn receive(&mut self, wait: Wait) -> io::Result<Option<Reply>> {
        match self.replies.receive(wait)? {
            Some(Reply::Worn) if !self.is_worn => {
                self.is_worn = true;
                self.replies.receive(wait)
            }
            reply => Ok(reply),
        }
    }

    /// An idle worker says nothing, and keeps its pipe open.
    pub fn is_healthy(&mut self) -> bool {
        matches!(self.replies.receive::<Reply>(Wait::Not), Ok(None))
    }

    /// Has the worker forget its session. It is ended if it is worn, or cannot be told.
    pub fn cleared(self) -> Option<Self> {
        self.line.set_feeding(false);
        let is_fit = !self.is_worn && !self.is_inherited();
        (is_fit && self.line.send(protocol::Command::Close, Some(Instant::now())).is_ok()).then_some(self)
    }

    /// Ends a worker that has failed. `reason` is what the host saw; without one, the exit status has to tell.
    pub fn autopsy(mut self, reason: Option<String>, timed_out: bool) -> Crash {
        let last_words = match self.replies.receive(Wait::Not) {
            Ok(Some(Reply::Fatal(words))) => Some(format!("the worker failed: {words}")),
            _ => None,
        };
        _ = self.child.kill();
        let status = self.child.wait().ok();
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

impl Drop for Worker {
    fn drop(&mut self) {
        if self.is_inherited() {
            return;
        }
        // Both fail only if the process has already been reaped.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

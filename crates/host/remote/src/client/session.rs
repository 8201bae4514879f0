//! A session's link to whichever server has it.
//!
//! A command is sent a second time only after [`Notice::Returned`], which proves that the first was not taken. So no
//! code runs twice, and the host's answer to a call reaches the program without the call being made again.

use super::dial::{Dialer, Opened};
use super::failure::Failure;
use super::stream::{Outlet, Stream};
use crate::protocol::{Notice, Returned, encode};
use bytes::Bytes;
use montane_driver::protocol::{Command, Reply};
use montane_pool::remote::{Arrival, CommandSink, RemoteError, RemoteErrorKind, RemoteWorker, ReplySource};
use montane_pool::wire::{Wait, yield_unless_crowded};
use montane_pool::{Crash, DumpKind, PoolError};
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// An event loop waits this long for a reply if the last one was as quick, since handing the wait to a thread would
/// double its cost.
const SPIN: Duration = Duration::from_micros(400);

/// Between two attempts to find a session a new server.
const RETRY_INTERVAL: Duration = Duration::from_millis(100);

struct Outgoing {
    outlet: Outlet,
    /// The commands since the last reply.
    unanswered: Vec<Bytes>,
    sent_at: Instant,
}

#[derive(Clone)]
struct Commands(Arc<Mutex<Outgoing>>);

impl Commands {
    fn lock(&self) -> MutexGuard<'_, Outgoing> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl CommandSink for Commands {
    fn send(&mut self, command: Command, _deadline: Option<Instant>) -> io::Result<()> {
        let (command, mut outgoing) = (encode(command), self.lock());
        outgoing.sent_at = Instant::now();
        outgoing.unanswered.push(command.clone());
        outgoing.outlet.send(command);
        Ok(())
    }
}

struct Replies {
    dialer: Dialer,
    commands: Commands,
    stream: Stream,
    /// The session, while no server has it.
    returned: Option<Returned>,
    /// When the search for a server began. Only a reply ends it, so servers cannot pass a request round for ever.
    searching_since: Option<Instant>,
    was_quick: bool,
}

pub fn worker(dialer: Dialer, Opened { stream, limits, max_payload }: Opened) -> RemoteWorker {
    let outgoing = Outgoing { outlet: stream.outlet.clone(), unanswered: Vec::new(), sent_at: Instant::now() };
    let commands = Commands(Arc::new(Mutex::new(outgoing)));
    let replies =
        Replies { dialer, commands: commands.clone(), stream, returned: None, searching_since: None, was_quick: false };
    RemoteWorker { commands: Box::new(commands), replies: Box::new(replies), limits, max_payload }
}

impl ReplySource for Replies {
    fn receive(&mut self, wait: Wait) -> Result<Arrival, PoolError> {
        if self.returned.is_none() {
            let lost = |failure: Failure| failure.while_open(&self.dialer.config().url);
            match self.listen(wait).map_err(lost)? {
                None => return Ok(Arrival::Nothing),
                Some((Notice::Reply(reply), arrival)) => {
                    if !matches!(reply, Reply::Print(..)) {
                        let mut outgoing = self.commands.lock();
                        outgoing.unanswered.clear();
                        self.was_quick = arrival.saturating_duration_since(outgoing.sent_at) < SPIN;
                        self.searching_since = None;
                    }
                    return Ok(Arrival::Reply(reply));
                }
                Some((Notice::Crashed { reason, timed_out, exit_status }, _)) => {
                    return Err(PoolError::Crashed(Crash { reason, timed_out, exit_status }));
                }
                Some((Notice::Returned(returned), _)) => self.returned = Some(returned),
                Some((Notice::Accepted { .. }, _)) => return Err(lost(Failure::nonsense()).into()),
            }
        }
        if let Some(returned) = self.returned.take_if(|_| matches!(wait, Wait::Until(_) | Wait::Forever)) {
            self.resume(returned)?;
        }
        Ok(Arrival::Moving)
    }
}

impl Replies {
    fn listen(&self, wait: Wait) -> Result<Option<(Notice, Instant)>, Failure> {
        let timeout = match wait {
            Wait::Not | Wait::Spin => Duration::ZERO,
            Wait::Until(end) => end.saturating_duration_since(Instant::now()),
            Wait::Forever => Duration::MAX,
        };
        let spin_end = (matches!(wait, Wait::Spin) && self.was_quick).then(|| self.commands.lock().sent_at + SPIN);
        loop {
            match (self.stream.receive(timeout)?, spin_end) {
                (None, Some(end))
                    if let now = Instant::now()
                        && now < end
                        && yield_unless_crowded(now) => {}
                (notice, _) => return Ok(notice),
            }
        }
    }

    /// One attempt to carry on at another server. An error means that there will be no other.
    fn resume(&mut self, returned: Returned) -> Result<(), PoolError> {
        let Some(dump) = returned.dump.as_ref().filter(|_| self.dialer.config().auto_resume) else {
            return Err(self.shutdown(returned, None));
        };
        let since = *self.searching_since.get_or_insert_with(Instant::now);
        let has_time = since.elapsed() < self.dialer.config().dial_timeout();
        match self.dialer.reopen(dump) {
            Ok(stream) if has_time => {
                let mut outgoing = self.commands.lock();
                outgoing.unanswered.iter().for_each(|command| stream.outlet.send(command.clone()));
                (outgoing.outlet, self.stream) = (stream.outlet.clone(), stream);
                Ok(())
            }
            Err(error) if has_time && may_pass(&error) => {
                self.returned = Some(returned);
                std::thread::sleep(RETRY_INTERVAL);
                Ok(())
            }
            failed => Err(self.shutdown(returned, failed.err())),
        }
    }

    fn shutdown(&self, Returned { reason, dump, paused }: Returned, obstacle: Option<PoolError>) -> PoolError {
        let mut message = format!("{} handed the session back: {reason}", self.dialer.config().url);
        message.extend(obstacle.map(|obstacle| format!("; it could not be resumed: {obstacle}")));
        let dump = dump.map(|dump| (dump, if paused { DumpKind::Paused } else { DumpKind::Idle }));
        RemoteError { kind: RemoteErrorKind::Shutdown { dump }, message, status: None, transport_error: None }.into()
    }
}

fn may_pass(error: &PoolError) -> bool {
    matches!(error, PoolError::Remote(error) if !matches!(error.kind, RemoteErrorKind::Refused { retryable: false, .. }))
}

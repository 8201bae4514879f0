//! Talking to a worker that may die or stall at any moment.

use super::vigil::Vigil;
use crate::interrupt::Line;
use crate::os::processor_time;
use crate::pool::Lease;
use crate::process::{Worker, diagnose};
use crate::remote::{Arrival, RemoteWorker, ReplySource};
use crate::wire::Wait;
use crate::{CheckoutOptions, Crash, Interrupter, Patience, PoolConfig, PoolError};
use montane_driver::protocol::{Command, Message, Reply, hard_memory_cap};
use montane_types::MontyException;
use std::io::{self, ErrorKind};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

enum Peer {
    Local(Worker),
    Remote { line: Arc<Line>, replies: Box<dyn ReplySource>, max_payload: usize },
}

pub(crate) struct Connection {
    // Before the lease, so that a worker has ended before another may take its place.
    peer: Result<Peer, PoolError>,
    lease: Lease,
    pub interrupter: Interrupter,
    /// How much longer the worker may take over its reply. It runs down only while the host is not in a callback.
    allowance: Option<Duration>,
    /// Since when the allowance has been running down.
    waiting_since: Option<Instant>,
    /// The worker owes the reply of an exchange whose caller ran out of patience.
    exchanging: bool,
    /// Renews the allowance of an exchange that has no timeout.
    vigil: Option<Vigil>,
}

impl Connection {
    pub fn local(mut lease: Lease, options: &CheckoutOptions) -> Result<Self, PoolError> {
        let mut worker = lease.take_worker()?;
        worker.replies.max_frame_size = hard_memory_cap(&options.session.limits);
        let opened = worker.line.open(Command::Open(lease.config().open(options)));
        let interrupter = opened.map_err(|error| PoolError::Configuration(error.to_string()))?;
        Ok(Self::new(Peer::Local(worker), lease, interrupter))
    }

    pub fn remote(lease: Lease, RemoteWorker { commands, replies, max_payload, .. }: RemoteWorker) -> Self {
        let line = Line::new(commands, Weak::new());
        lease.enrol(&line);
        let interrupter = line.interrupter();
        Self::new(Peer::Remote { line, replies, max_payload }, lease, interrupter)
    }

    fn new(peer: Peer, lease: Lease, interrupter: Interrupter) -> Self {
        Self {
            peer: Ok(peer),
            lease,
            interrupter,
            allowance: None,
            waiting_since: None,
            exchanging: false,
            vigil: None,
        }
    }

    pub fn config(&self) -> &PoolConfig {
        self.lease.config()
    }

    pub fn pid(&self) -> Option<u32> {
        if let Ok(Peer::Local(worker)) = &self.peer { Some(worker.pid()) } else { None }
    }

    fn peer(&mut self) -> Result<&mut Peer, PoolError> {
        if self.lease.is_inherited() {
            return Err(PoolError::Misuse("a session cannot be used after a fork: open a new pool in this process"));
        }
        if self.lease.is_revoked() && self.peer.is_ok() {
            self.lose(PoolError::CLOSED);
        }
        self.peer.as_mut().map_err(|loss| loss.clone())
    }

    pub fn line(&mut self) -> Result<&Line, PoolError> {
        let (Peer::Local(Worker { line, .. }) | Peer::Remote { line, .. }) = self.peer()?;
        Ok(line)
    }

    /// Refuses here what a server would end the session for.
    pub fn check_size(&self, size: usize) -> Result<(), MontyException> {
        match self.peer {
            Ok(Peer::Remote { max_payload, .. }) if size > max_payload => Err(MontyException::new(
                "MemoryError",
                format!("the server's message limit is exceeded: {size} bytes > {max_payload} bytes"),
            )),
            _ => Ok(()),
        }
    }

    fn take_peer(&mut self) -> Result<Peer, PoolError> {
        std::mem::replace(&mut self.peer, Err(PoolError::Misuse("the session is closed")))
    }

    /// Ends the session. Every later call fails with the same error.
    pub fn lose(&mut self, loss: PoolError) -> PoolError {
        self.peer = Err(loss.clone());
        loss
    }

    /// Ends the worker, and the session with it. A server ends the worker of a session that its client has left.
    pub fn fail(&mut self, reason: Option<String>, timed_out: bool) -> PoolError {
        let loss = match self.take_peer() {
            Ok(_) if self.lease.is_revoked() => PoolError::CLOSED,
            Ok(Peer::Local(worker)) => {
                self.lease.note_crash();
                PoolError::Crashed(worker.autopsy(reason, timed_out))
            }
            Ok(Peer::Remote { .. }) => {
                PoolError::Crashed(Crash { reason: reason.unwrap_or_default(), timed_out, exit_status: None })
            }
            Err(earlier) => earlier,
        };
        self.lose(loss)
    }

    pub fn fail_for_nonsense(&mut self) -> PoolError {
        self.fail(Some("the worker sent a reply that does not fit the request".to_owned()), false)
    }

    fn fail_with(&mut self, error: &io::Error) -> PoolError {
        let (reason, timed_out) = diagnose(error);
        self.fail(reason, timed_out)
    }

    /// Sends a command, whose reply must come within `allowance`.
    pub fn send(&mut self, command: Command, allowance: Option<Duration>) -> Result<(), PoolError> {
        if self.exchanging {
            return Err(self.fail(Some("the session was used while it was being dumped".to_owned()), false));
        }
        let delay = if let Ok(Peer::Local(worker)) = &self.peer { worker.delay() } else { Duration::ZERO };
        let allowance = allowance.map(|allowance| allowance.saturating_add(delay));
        let deadline = allowance.and_then(|allowance| Instant::now().checked_add(allowance));
        (self.allowance, self.waiting_since, self.vigil) = (allowance, None, None);
        self.line()?.send(command, deadline).map_err(|error| self.fail_with(&error))
    }

    pub fn shorten_allowance(&mut self, most: Duration) {
        (self.allowance, self.waiting_since) = (Some(self.allowance.map_or(most, |left| left.min(most))), None);
    }

    pub fn receive(&mut self, patience: Patience) -> Result<Option<Reply>, PoolError> {
        let since = *self.waiting_since.get_or_insert_with(Instant::now);
        let deadline = self.allowance.and_then(|allowance| since.checked_add(allowance));
        let wait = match patience {
            Patience::Brief => Wait::Spin,
            Patience::Until(end) => Wait::Until(deadline.map_or(end, |deadline| deadline.min(end))),
            Patience::Endless => deadline.map_or(Wait::Forever, Wait::Until),
        };
        let received = match self.peer()? {
            Peer::Local(worker) => worker.receive(wait),
            Peer::Remote { replies, .. } => match replies.receive(wait).map_err(|loss| self.lose(loss))? {
                Arrival::Reply(reply) => Ok(Some(reply)),
                Arrival::Nothing => Ok(None),
                Arrival::Moving => {
                    self.waiting_since = None;
                    return Ok(None);
                }
            },
        };
        self.peer()?;
        match received {
            Ok(Some(Reply::Fatal(words))) => Err(self.fail(Some(format!("the worker failed: {words}")), false)),
            // Output does not excuse a worker from its deadline.
            Ok(None | Some(Reply::Print(..))) if deadline.is_some_and(|deadline| Instant::now() >= deadline) => {
                self.renew_allowance().map(|()| None)
            }
            Ok(Some(print @ Reply::Print(..))) => {
                self.allowance = self.allowance.map(|left| left.saturating_sub(since.elapsed()));
                self.waiting_since = None;
                Ok(Some(print))
            }
            Ok(reply) => Ok(reply),
            Err(error) => Err(self.fail_with(&error)),
        }
    }

    fn renew_allowance(&mut self) -> Result<(), PoolError> {
        let used = self.pid().and_then(processor_time);
        let renewed = self.vigil.as_mut().and_then(|vigil| vigil.look(used));
        (self.allowance, self.waiting_since) = (renewed, None);
        renewed.map(drop).ok_or_else(|| self.fail_with(&ErrorKind::TimedOut.into()))
    }

    fn begin_exchange(&mut self, mut command: Command) -> Result<(), PoolError> {
        if let timeout @ Some(_) = self.config().request_timeout {
            return self.send(command, timeout);
        }
        let size = command.bulk().map_or(0, |bulk| bulk.len());
        self.send(command, Some(Vigil::time_to_write(size)))?;
        (self.allowance, self.vigil) = (Some(Vigil::FIRST_LOOK), Some(Vigil::default()));
        Ok(())
    }

    /// Sends a command that runs no sandbox code, and waits for its reply.
    pub fn exchange(&mut self, command: Command) -> Result<Reply, PoolError> {
        self.begin_exchange(command)?;
        loop {
            if let Some(reply) = self.finish_exchange(Patience::Endless)? {
                return Ok(reply);
            }
        }
    }

    /// As [`exchange`](Self::exchange). After `None` it must be called again, and does not send the command again.
    pub fn exchange_within(&mut self, command: Command, patience: Patience) -> Result<Option<Reply>, PoolError> {
        if !self.exchanging {
            self.begin_exchange(command)?;
        }
        self.finish_exchange(patience)
    }

    fn finish_exchange(&mut self, patience: Patience) -> Result<Option<Reply>, PoolError> {
        let received = self.receive(patience);
        self.exchanging = matches!(received, Ok(None));
        match received? {
            Some(Reply::Refused(reason)) => Err(reason.into()),
            reply => Ok(reply),
        }
    }

    /// Has the worker forget the session, and hands it to the pool.
    pub fn give_back(&mut self) {
        if self.lease.is_inherited() {
            // Even hanging up could reach the parent's server.
            std::mem::forget(self.take_peer());
        } else if !self.exchanging
            && let Ok(Peer::Local(worker)) = self.take_peer()
        {
            self.lease.worker = worker.cleared();
        }
    }
}

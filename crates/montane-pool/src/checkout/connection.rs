//! Talking to a worker that may die or stall at any moment.

use crate::interrupt::Line;
use crate::pool::Lease;
use crate::process::Worker;
use crate::wire::Wait;
use crate::{CheckoutOptions, Crash, Interrupter, Patience, PoolConfig, PoolError};
use montane_driver::protocol::{Command, Open, Reply, VERSION, hard_memory_cap};
use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

pub(super) struct Connection {
    // Before the lease, so that a worker has ended before another may take its place.
    worker: Result<Worker, Crash>,
    lease: Lease,
    pub interrupter: Interrupter,
    /// How much longer the worker may take over its reply. It runs down only while the host is not in a callback.
    allowance: Option<Duration>,
    /// Since when the allowance has been running down.
    waiting_since: Option<Instant>,
}

pub(super) fn open_command(config: &PoolConfig, options: &CheckoutOptions) -> Command {
    Command::Open(Box::new(Open {
        version: VERSION.to_owned(),
        config: options.session.clone(),
        clock: config.execution_clock,
        print_flush_interval: options.print_flush_interval,
    }))
}

impl Connection {
    pub fn open(lease: Lease, mut worker: Worker, options: &CheckoutOptions) -> Result<Self, PoolError> {
        worker.checkouts += 1;
        worker.replies.max_frame_size = hard_memory_cap(&options.session.limits);
        let opened = worker.line.open(open_command(lease.config(), options));
        let interrupter = opened.map_err(|error| PoolError::Configuration(error.to_string()))?;
        Ok(Self { worker: Ok(worker), lease, interrupter, allowance: None, waiting_since: None })
    }

    pub fn config(&self) -> &PoolConfig {
        self.lease.config()
    }

    pub fn pid(&self) -> Option<u32> {
        self.worker.as_ref().ok().map(Worker::pid)
    }

    fn worker(&mut self) -> Result<&mut Worker, PoolError> {
        self.worker.as_mut().map_err(|crash| PoolError::Crashed(crash.clone()))
    }

    pub fn line(&mut self) -> Result<&Line, PoolError> {
        Ok(&self.worker()?.line)
    }

    fn take_worker(&mut self) -> Result<Worker, Crash> {
        std::mem::replace(&mut self.worker, Err(Crash { reason: String::new(), timed_out: false, exit_status: None }))
    }

    /// Ends the worker, and the session with it.
    pub fn fail(&mut self, reason: Option<String>, timed_out: bool) -> PoolError {
        let crash = self.take_worker().map_or_else(|earlier| earlier, |worker| worker.autopsy(reason, timed_out));
        self.worker = Err(crash.clone());
        PoolError::Crashed(crash)
    }

    pub fn fail_for_nonsense(&mut self) -> PoolError {
        self.fail(Some("the worker sent a reply that does not fit the request".to_owned()), false)
    }

    fn fail_with(&mut self, error: &io::Error) -> PoolError {
        match error.kind() {
            ErrorKind::TimedOut => self.fail(Some("the worker missed its deadline and was killed".to_owned()), true),
            ErrorKind::UnexpectedEof | ErrorKind::BrokenPipe => self.fail(None, false),
            _ => self.fail(Some(format!("the worker was killed because {error}")), false),
        }
    }

    /// Sends a command, whose reply must come within `allowance`.
    pub fn send(&mut self, command: Command, allowance: Option<Duration>) -> Result<(), PoolError> {
        let deadline = allowance.and_then(|allowance| Instant::now().checked_add(allowance));
        (self.allowance, self.waiting_since) = (allowance, None);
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
        match self.worker()?.replies.receive(wait) {
            Ok(Some(Reply::Fatal(words))) => Err(self.fail(Some(format!("the worker failed: {words}")), false)),
            // Output does not excuse a worker from its deadline.
            Ok(None | Some(Reply::Print(..))) if deadline.is_some_and(|deadline| Instant::now() >= deadline) => {
                Err(self.fail_with(&ErrorKind::TimedOut.into()))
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

    /// Sends a command that runs no sandbox code, and waits for its reply.
    pub fn exchange(&mut self, command: Command) -> Result<Reply, PoolError> {
        self.send(command, self.config().request_timeout)?;
        loop {
            match self.receive(Patience::Endless)? {
                Some(Reply::Refused(reason)) => return Err(reason.into()),
                Some(reply) => return Ok(reply),
                None => {}
            }
        }
    }

    /// Has the worker forget the session, and hands it to the pool.
    pub fn give_back(&mut self) {
        self.lease.worker = self.take_worker().ok().filter(|worker| {
            worker.line.set_feeding(false);
            !worker.is_inherited() && worker.line.send(Command::Close, Some(Instant::now())).is_ok()
        });
    }
}

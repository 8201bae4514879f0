//! A bare worker, for a server that relays the messages of a host elsewhere.

use crate::pool::Lease;
use crate::process::{Worker, diagnose};
use crate::wire::Wait;
use crate::{Crash, Pool, PoolError};
use montane_driver::protocol::{Command, Reply, hard_memory_cap};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};

/// Its descriptor is readable when a reply may have come. Dropping it ends the worker.
pub struct Loan {
    // Before the lease, so that a worker has ended before another may take its place.
    worker: Worker,
    lease: Lease,
}

impl Pool {
    /// Fails at once if the pool is full.
    pub fn lend(&self) -> Result<Loan, PoolError> {
        let mut lease = self.lease(Duration::ZERO)?;
        Ok(Loan { worker: lease.take_worker()?, lease })
    }
}

impl Loan {
    pub fn pid(&self) -> u32 {
        self.worker.pid()
    }

    pub fn send(&mut self, command: Command, deadline: Instant) -> io::Result<()> {
        if let Command::Open(open) = &command {
            self.worker.replies.max_frame_size = hard_memory_cap(&open.config.limits);
        }
        self.worker.line.send(command, Some(deadline))
    }

    /// Never waits.
    pub fn receive(&mut self) -> io::Result<Option<Reply>> {
        self.worker.receive(Wait::Not)
    }

    /// Ends a worker that has failed with this error.
    pub fn autopsy(self, error: &io::Error) -> Crash {
        let (reason, timed_out) = diagnose(error);
        self.lease.note_crash();
        self.worker.autopsy(reason, timed_out)
    }

    /// Hands the pool a worker that owes no reply.
    pub fn give_back(mut self) {
        self.lease.worker = self.worker.cleared();
    }
}

impl AsFd for Loan {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.worker.replies.as_fd()
    }
}

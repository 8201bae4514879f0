//! A worker of the pool, for a task that must not block.

use montane_driver::protocol::{Command, Reply};
use montane_pool::Loan;
use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};
use tokio::net::unix::pipe;
use tokio::task::block_in_place;

/// A command of at most this size fits any pipe, so writing it does not wait.
const SMALL_COMMAND: usize = 4096;

/// A worker that is given a command is waiting for it, and takes even the largest in less than this.
const WRITE_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Worker {
    pub loan: Loan,
    /// Never read: it tells when the loan has something to read.
    readiness: pipe::Receiver,
}

impl Worker {
    pub fn new(loan: Loan) -> io::Result<Self> {
        Ok(Self { readiness: pipe::Receiver::from_owned_fd(loan.as_fd().try_clone_to_owned()?)?, loan })
    }

    /// `size` is roughly that of the command, in bytes.
    pub fn send(&mut self, command: Command, size: usize) -> io::Result<()> {
        let send = || self.loan.send(command, Instant::now() + WRITE_TIMEOUT);
        if size <= SMALL_COMMAND { send() } else { block_in_place(send) }
    }

    /// It can be cancelled without loss.
    pub async fn reply(&mut self) -> io::Result<Reply> {
        loop {
            self.readiness.readable().await?;
            match self.readiness.try_io(|| self.loan.receive()?.ok_or(ErrorKind::WouldBlock.into())) {
                Ok(Reply::Fatal(words)) => return Err(io::Error::other(format!("it failed: {words}"))),
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                outcome => return outcome,
            }
        }
    }
}

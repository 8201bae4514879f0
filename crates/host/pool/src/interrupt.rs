//! The way into a worker, shared with the threads that may interrupt it.

use crate::os::Origin;
use crate::process::Process;
use crate::wire::Sender;
use montane_driver::protocol::Command;
use montane_types::{Answer, MontyException};
use std::io;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

/// What carries commands to a worker.
pub trait CommandSink: Send {
    /// Fails with `TimedOut` if the command has not been taken by the deadline.
    fn send(&mut self, command: Command, deadline: Option<Instant>) -> io::Result<()>;

    /// May hold the command back, to go out with the next one.
    fn queue(&mut self, command: Command) -> io::Result<()> {
        self.send(command, None)
    }
}

impl CommandSink for Sender {
    fn send(&mut self, command: Command, deadline: Option<Instant>) -> io::Result<()> {
        Sender::send(self, command, deadline)
    }

    fn queue(&mut self, command: Command) -> io::Result<()> {
        Sender::queue(self, command)
    }
}

/// One lock orders interrupts with the other commands. So either an interrupt is written after a `Resume`, and the
/// running worker reads it, or it is seen before, and replaces the answer.
pub(crate) struct Line {
    state: Mutex<LineState>,
    interrupted: Condvar,
    /// It leads nowhere if the worker is on another machine.
    process: Weak<Process>,
    origin: Origin,
}

struct LineState {
    sender: Box<dyn CommandSink>,
    /// Counts checkouts, so that the interrupter of an earlier session cannot reach a later one.
    session: u64,
    feeding: bool,
    interruption: Option<MontyException>,
}

impl Line {
    pub fn new(sender: Box<dyn CommandSink>, process: Weak<Process>) -> Arc<Self> {
        let state = Mutex::new(LineState { sender, session: 0, feeding: false, interruption: None });
        Arc::new(Self { state, interrupted: Condvar::new(), process, origin: Origin::here() })
    }

    /// Stops the worker, and wakes whoever waits for it.
    pub fn cut(self: &Arc<Self>) {
        // First, since a write to a worker that does not read holds the lock.
        self.process.upgrade().inspect(|process| _ = process.end());
        self.interrupter().interrupt();
    }

    fn lock(&self) -> MutexGuard<'_, LineState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn open(self: &Arc<Self>, open: Command) -> io::Result<Interrupter> {
        let mut state = self.lock();
        state.session += 1;
        state.sender.queue(open)?;
        drop(state);
        Ok(self.interrupter())
    }

    pub fn interrupter(self: &Arc<Self>) -> Interrupter {
        Interrupter { line: Arc::downgrade(self), session: self.lock().session }
    }

    pub fn send(&self, mut command: Command, deadline: Option<Instant>) -> io::Result<()> {
        let mut state = self.lock();
        let interruption = state.interruption.clone();
        let starts_a_feed = matches!(command, Command::Feed(_));
        if let (Command::Resume(answer), Some(exception)) = (&mut command, &interruption) {
            *answer = Answer::Abort(exception.clone());
        }
        state.sender.send(command, deadline)?;
        match interruption {
            Some(exception) if starts_a_feed => state.sender.send(Command::Interrupt(exception), deadline),
            _ => Ok(()),
        }
    }

    /// Marks the start or the end of a feed. Outside one there is nothing to interrupt.
    pub fn set_feeding(&self, feeding: bool) {
        let mut state = self.lock();
        (state.feeding, state.interruption) = (feeding, None);
    }

    pub fn interruption(&self) -> Option<MontyException> {
        self.lock().interruption.clone()
    }

    /// Returns after `length`, or at an interrupt.
    pub fn sleep(&self, length: Duration) {
        drop(self.interrupted.wait_timeout_while(self.lock(), length, |state| state.interruption.is_none()));
    }
}

/// Ends the feed that a session is running, from any thread.
#[derive(Clone)]
pub struct Interrupter {
    line: Weak<Line>,
    session: u64,
}

impl Interrupter {
    /// Ends the feed with a `KeyboardInterrupt` that the program cannot catch. Between feeds it does nothing.
    pub fn interrupt(&self) {
        self.interrupt_with(MontyException::new("KeyboardInterrupt", ""));
    }

    pub fn interrupt_with(&self, exception: MontyException) {
        let Some(line) = self.line.upgrade().filter(|line| line.origin.is_here()) else { return };
        let mut state = line.lock();
        if state.session == self.session && state.feeding && state.interruption.is_none() {
            state.interruption = Some(exception.clone());
            // A worker that cannot be reached is found out by whoever waits for it.
            _ = state.sender.send(Command::Interrupt(exception), Some(Instant::now() + Duration::from_secs(1)));
            line.interrupted.notify_all();
        }
    }
}

//! The host of a program that runs from the command line.

use std::io::IsTerminal;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use montane_driver::{Attendant, Driver, Outcome};
use montane_types::{Answer, Host, MontyException, Progress, Request, Stream};
use montane_worker::SystemHost;

/// Output that goes to a pipe or a file waits until there is this much, or until the next budget check.
const BATCH_BYTES: usize = 32 << 10;

pub struct Console {
    pub driver: Driver,
    /// Set by Ctrl-C, in the REPL.
    pub interrupted: Arc<AtomicBool>,
    system: SystemHost,
    is_terminal: bool,
    waiting: String,
}

impl Console {
    pub fn new(driver: Driver) -> Self {
        let is_terminal = std::io::stdout().is_terminal();
        Self { driver, interrupted: Arc::default(), system: SystemHost::default(), is_terminal, waiting: String::new() }
    }

    pub fn flush(&mut self) -> Result<(), MontyException> {
        if self.waiting.is_empty() {
            return Ok(());
        }
        let written = Stream::Stdout.write_to_process(&self.waiting);
        self.waiting.clear();
        _ = std::io::Write::flush(&mut std::io::stdout());
        written
    }

    /// Mounts and sleeps are answered. There are no host functions, and no handler.
    pub fn answer(&mut self, request: &Request) -> Answer {
        if let Err(error) = self.check_interrupt() {
            return Answer::Abort(error);
        }
        self.driver.answer(request, &mut CtrlC(&self.interrupted))
    }

    /// As [`answer`](Self::answer), for the end of a turn.
    pub fn attend(&mut self, progress: Progress) -> ControlFlow<Outcome, Answer> {
        if let Progress::Paused(_) = progress
            && let Err(error) = self.check_interrupt()
        {
            return ControlFlow::Continue(Answer::Abort(error));
        }
        self.driver.attend(progress, &mut CtrlC(&self.interrupted))
    }
}

struct CtrlC<'a>(&'a AtomicBool);

impl Attendant for CtrlC<'_> {
    fn check_interrupt(&mut self) -> Result<(), MontyException> {
        if self.0.swap(false, Ordering::Relaxed) { Err(MontyException::new("KeyboardInterrupt", "")) } else { Ok(()) }
    }
}

impl Host for Console {
    fn print(&mut self, stream: Stream, text: &str) -> Result<(), MontyException> {
        if stream == Stream::Stderr {
            return self.flush().and_then(|()| stream.write_to_process(text));
        }
        self.waiting.push_str(text);
        if self.is_terminal || self.waiting.len() >= BATCH_BYTES { self.flush() } else { Ok(()) }
    }

    fn answer_in_place(&mut self, request: &Request, _hook: &str) -> Option<Answer> {
        Some(self.answer(request))
    }

    fn monotonic(&mut self) -> Duration {
        self.system.monotonic()
    }

    fn wall_clock(&mut self) -> Duration {
        self.system.wall_clock()
    }

    fn entropy(&mut self, buffer: &mut [u8]) {
        self.system.entropy(buffer);
    }

    fn check_interrupt(&mut self) -> Result<(), MontyException> {
        self.flush()?;
        CtrlC(&self.interrupted).check_interrupt()
    }
}

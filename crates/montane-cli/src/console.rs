//! The host of a program that runs from the command line.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use montane_driver::{Attendant, Driver, Outcome};
use montane_types::{Answer, Host, MontyException, Progress, Request, StandardStreams, Stream};
use montane_worker::SystemHost;

use crate::streams::Streams;

pub struct Console {
    pub driver: Driver,
    /// Set by Ctrl-C, in the REPL.
    pub interrupted: Arc<AtomicBool>,
    system: SystemHost,
    streams: Streams,
}

impl Console {
    pub fn new(driver: Driver, streams: Streams) -> Self {
        Self { driver, interrupted: Arc::default(), system: SystemHost::default(), streams }
    }

    pub fn flush(&mut self) -> Result<(), MontyException> {
        self.streams.flush()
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
        self.streams.write(stream, text.as_bytes())
    }

    fn standard_streams(&mut self) -> Option<&mut dyn StandardStreams> {
        Some(&mut self.streams)
    }

    fn answer_in_place(&mut self, request: &Request, _hook: &str) -> Option<Answer> {
        Some(self.answer(request))
    }

    fn monotonic(&mut self) -> Duration {
        self.system.monotonic()
    }

    fn execution_time(&mut self) -> Duration {
        self.monotonic().saturating_sub(self.streams.waited)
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

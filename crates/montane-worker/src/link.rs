//! The worker's end of the pipes, which is all the world that a session has.

use crate::SystemHost;
use montane_driver::protocol::{Command, ExecutionClock, Open, Reply};
use montane_pool::wire::{Receiver, Sender, Wait};
use montane_types::{Answer, Host, MontyException, Progress, Request, Stream};
use std::io;
use std::time::Duration;

/// Output is sent once there is this much, however young it is.
const OUTPUT_BATCH: usize = 12 * 1024;

/// Looking for an interrupt is a system call, so a running program does it no more often than this.
const INTERRUPT_INTERVAL: Duration = Duration::from_micros(500);

pub struct Link {
    commands: Receiver,
    replies: Sender,
    system: SystemHost,
    clock: ExecutionClock,
    flush_interval: Duration,
    /// Output that has not been sent, all of it for `stream`, and when the first of it was printed.
    output: String,
    stream: Stream,
    printed_at: Duration,
    turn_started_at: Duration,
    listened_at: Duration,
    preemption_wanted: bool,
    /// The host closed the session while the program was waiting inside a hook, and reads no more from it.
    pub closed: bool,
}

/// A worker has nothing to do or to save once its host is gone.
fn or_exit<T>(result: io::Result<T>) -> T {
    result.unwrap_or_else(|error| std::process::exit(i32::from(error.kind() == io::ErrorKind::InvalidData)))
}

impl Link {
    pub fn new(commands: Receiver, replies: Sender) -> Self {
        Self {
            commands,
            replies,
            system: SystemHost::default(),
            clock: ExecutionClock::Wall,
            flush_interval: Duration::ZERO,
            output: String::new(),
            stream: Stream::Stdout,
            printed_at: Duration::ZERO,
            turn_started_at: Duration::ZERO,
            listened_at: Duration::ZERO,
            preemption_wanted: false,
            closed: false,
        }
    }

    pub fn configure(&mut self, open: &Open) {
        (self.clock, self.flush_interval, self.closed) = (open.clock, open.print_flush_interval, false);
    }

    /// The next command for a worker that is not running a program, and so has nothing to interrupt.
    pub fn next_command(&mut self) -> Command {
        loop {
            match or_exit(self.commands.receive(Wait::Forever)) {
                None | Some(Command::Interrupt(_) | Command::Preempt) => {}
                Some(command) => {
                    self.turn_started_at = self.monotonic();
                    (self.listened_at, self.preemption_wanted) = (self.turn_started_at, false);
                    return command;
                }
            }
        }
    }

    /// Sends a reply, after any output that is waiting.
    pub fn reply(&mut self, reply: Reply) {
        let output = std::mem::take(&mut self.output);
        if self.closed {
            return;
        }
        if !output.is_empty() {
            or_exit(self.replies.queue(Reply::Print(self.stream, output)));
        }
        or_exit(self.replies.send(reply, None));
    }

    pub fn end_turn(&mut self, progress: Progress) {
        let took = self.monotonic() - self.turn_started_at;
        self.reply(Reply::Progress(progress, took));
    }

    fn flush(&mut self) {
        if !self.output.is_empty() {
            let output = std::mem::take(&mut self.output);
            self.reply(Reply::Print(self.stream, output));
        }
    }

    fn buffer(&mut self, text: &str) {
        if self.output.is_empty() {
            self.printed_at = self.monotonic();
        }
        self.output.push_str(text);
    }
}

impl Host for Link {
    fn print(&mut self, stream: Stream, mut text: &str) -> Result<(), MontyException> {
        if stream != self.stream {
            self.flush();
            self.stream = stream;
        }
        while !text.is_empty() {
            let room = text.ceil_char_boundary(OUTPUT_BATCH.saturating_sub(self.output.len()));
            let line_end = self.flush_interval.is_zero().then(|| text[..room].find('\n')).flatten();
            let (piece, rest) = text.split_at(line_end.map_or(room, |newline| newline + 1));
            self.buffer(piece);
            text = rest;
            if line_end.is_some() || self.output.len() >= OUTPUT_BATCH {
                self.flush();
                self.check_interrupt()?;
            }
        }
        Ok(())
    }

    fn answer_in_place(&mut self, request: &Request, hook: &str) -> Option<Answer> {
        self.end_turn(Progress::Paused(request.clone()));
        while !self.closed {
            match self.next_command() {
                Command::Resume(answer) => return Some(answer),
                Command::Close => self.closed = true,
                _ => self.reply(Reply::Refused(MontyException::new(
                    "RuntimeError",
                    format!("the session cannot be dumped or inspected while it waits for the host inside {hook}"),
                ))),
            }
        }
        Some(Answer::Abort(MontyException::new("RuntimeError", "the session is closed")))
    }

    fn monotonic(&mut self) -> Duration {
        self.system.monotonic()
    }

    fn execution_time(&mut self) -> Duration {
        #[cfg(target_os = "linux")]
        if self.clock == ExecutionClock::Cpu {
            let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
            return time.try_into().unwrap_or_default();
        }
        self.monotonic()
    }

    fn wall_clock(&mut self) -> Duration {
        self.system.wall_clock()
    }

    fn entropy(&mut self, buffer: &mut [u8]) {
        self.system.entropy(buffer);
    }

    fn check_interrupt(&mut self) -> Result<(), MontyException> {
        let now = self.monotonic();
        if !self.flush_interval.is_zero() && now - self.printed_at >= self.flush_interval {
            self.flush();
        }
        // After `Close`, what is in the pipe belongs to the next session.
        if self.closed || now - self.listened_at < INTERRUPT_INTERVAL {
            return Ok(());
        }
        self.listened_at = now;
        match or_exit(self.commands.receive(Wait::Not)) {
            None => Ok(()),
            Some(Command::Interrupt(exception)) => Err(exception),
            Some(Command::Preempt) => {
                self.preemption_wanted = true;
                Ok(())
            }
            Some(_) => or_exit(Err(io::ErrorKind::InvalidData.into())),
        }
    }

    fn wants_preemption(&mut self) -> bool {
        self.preemption_wanted
    }
}

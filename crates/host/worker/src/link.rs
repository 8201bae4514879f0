//! The worker's end of the pipes, which is all the world that a session has.

use crate::SystemHost;
use montane_driver::OutputBuffer;
use montane_driver::protocol::{Command, ExecutionClock, Open, Reply, refusal_inside};
use montane_pool::wire::{Receiver, Sender, Wait};
use montane_types::{Answer, Host, MontyException, Progress, Request, Stream};
use std::io;
use std::time::Duration;

/// Looking for an interrupt is a system call, so a running program does it no more often than this.
const INTERRUPT_INTERVAL: Duration = Duration::from_micros(500);

pub struct Link {
    commands: Receiver,
    replies: Sender,
    system: SystemHost,
    clock: ExecutionClock,
    output: OutputBuffer,
    turn_started_at: Duration,
    listened_at: Duration,
    preemption_wanted: bool,
    is_retired: bool,
    /// Told to the host with the end of each turn.
    pub has_changed_files: bool,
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
            output: OutputBuffer::new(Duration::ZERO),
            turn_started_at: Duration::ZERO,
            listened_at: Duration::ZERO,
            preemption_wanted: false,
            is_retired: false,
            has_changed_files: false,
            closed: false,
        }
    }

    pub fn configure(&mut self, open: &Open) {
        (self.clock, self.output, self.closed) = (open.clock, OutputBuffer::new(open.print_flush_interval), false);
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
        let output = self.output.take();
        if self.closed {
            return;
        }
        if let Some((stream, text)) = output {
            or_exit(self.replies.queue(Reply::Print(stream, text)));
        }
        or_exit(self.replies.send(reply, None));
    }

    pub fn die(&mut self, last_words: String) -> ! {
        self.reply(Reply::Fatal(last_words));
        std::process::exit(1)
    }

    /// Tells the host, along with the next reply, not to use this worker for another session.
    pub fn retire(&mut self) {
        if !std::mem::replace(&mut self.is_retired, true) {
            or_exit(self.replies.queue(Reply::Worn));
        }
    }

    pub fn end_turn(&mut self, progress: Progress) {
        let took = self.monotonic() - self.turn_started_at;
        self.reply(Reply::Progress(progress, took, self.has_changed_files));
    }
}

impl Host for Link {
    fn print(&mut self, stream: Stream, mut text: &str) -> Result<(), MontyException> {
        while let Some((stream, batch)) = self.output.fill(stream, &mut text, || self.system.monotonic()) {
            self.reply(Reply::Print(stream, batch));
            self.check_interrupt()?;
        }
        Ok(())
    }

    fn answer_in_place(&mut self, request: &Request, hook: &str) -> Option<Answer> {
        self.end_turn(Progress::Paused(request.clone()));
        while !self.closed {
            match self.next_command() {
                Command::Resume(answer) => return Some(answer),
                Command::Close => self.closed = true,
                _ => self.reply(Reply::Refused(refusal_inside(hook))),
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
            let time = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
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
        if let Some((stream, batch)) = self.output.take_due(now) {
            self.reply(Reply::Print(stream, batch));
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

//! The world as the running interpreter sees it.
//!
//! A Web Worker gets no message while it runs, so a turn is cut into slices, and an interrupt arrives between two.

use super::imports;
use crate::order::Order;
use crate::step;
use montane_driver::{Driver, Move, OutputBuffer, Refusal};
use montane_types::{Answer, Host, MontyException, Packed, Progress, Request, SessionConfig, Stream};
use std::time::Duration;

const SLICE: Duration = Duration::from_millis(25);

pub enum Next {
    /// Give this step to TypeScript, and wait for its next order.
    Tell(Packed),
    /// Run the program on.
    Resume(Answer),
}

pub struct Link {
    pub driver: Driver,
    pub script_name: String,
    output: OutputBuffer,
    slice_started_at: Duration,
    /// The earlier slices of this turn. The interpreter takes each slice for a turn of its own.
    turn_time: Duration,
    /// When the interpreter last looked for an interrupt.
    checked_at: Duration,
}

fn check_interrupt() -> Result<(), MontyException> {
    if imports::is_interrupted() { Err(MontyException::new("KeyboardInterrupt", "")) } else { Ok(()) }
}

pub fn refused(refusal: Refusal) -> Packed {
    match refusal {
        Refusal::Misuse(reason) => step::misuse(reason),
        Refusal::Exception(exception) => step::raised(&exception),
    }
}

fn send(batch: Option<(Stream, String)>) {
    if let Some((stream, text)) = batch {
        imports::emit(&step::print(stream, &text));
    }
}

impl Link {
    pub fn new(config: &SessionConfig, flush_interval: Duration) -> Self {
        let (slice_started_at, turn_time, checked_at) = Default::default();
        let (driver, script_name) = (Driver::with_clock(config.limits, imports::monotonic), config.script_name.clone());
        Self { driver, script_name, output: OutputBuffer::new(flush_interval), slice_started_at, turn_time, checked_at }
    }

    pub fn begin_slice(&mut self, begins_a_turn: bool) {
        self.slice_started_at = imports::monotonic();
        if begins_a_turn {
            self.turn_time = Duration::ZERO;
        }
    }

    /// Takes the end of a turn or of a slice.
    pub fn conclude(&mut self, progress: Progress) -> Next {
        let took = imports::monotonic().saturating_sub(self.slice_started_at);
        self.turn_time += took;
        let is_a_slice = matches!(progress, Progress::Preempted);
        if !is_a_slice {
            send(self.output.take());
        }
        match self.driver.take(progress) {
            Some(Ok(value)) => Next::Tell(step::tagged("complete", value)),
            Some(Err(exception)) => Next::Tell(step::raised(&exception)),
            None if is_a_slice => Next::Tell(step::tagged("preempted", took)),
            None => self.obey(Order::Next),
        }
    }

    /// Takes an order that moves the feed along.
    pub fn obey(&mut self, order: Order) -> Next {
        let taken = match order {
            Order::PauseAgain => {
                return Next::Tell(self.driver.pause_again().map_or_else(refused, |()| step::done(true)));
            }
            Order::Reply(answer) => self.driver.reply(answer),
            Order::Resume(answer) => self.driver.resume(answer),
            Order::ResumeAuto => self.driver.resume_auto(),
            Order::Next => Ok(()),
            _ => Err(Refusal::Misuse("the session is not waiting for this answer")),
        };
        check_interrupt().unwrap_or_else(|interrupt| self.driver.abort(interrupt));
        Next::Tell(match taken.and_then(|()| self.driver.next_move()) {
            Ok(Move::Resume(answer)) => return Next::Resume(answer),
            Ok(Move::Ask(question)) => step::question(&question),
            Ok(Move::Show(request)) => step::paused(request, &self.script_name),
            Ok(Move::Sleep(length)) => step::tagged("sleep", length),
            Err(refusal) => refused(refusal),
        })
    }

    fn slice_time(&self) -> Duration {
        self.checked_at.saturating_sub(self.slice_started_at)
    }
}

impl Host for Link {
    fn print(&mut self, stream: Stream, mut text: &str) -> Result<(), MontyException> {
        while let batch @ Some(_) = self.output.fill(stream, &mut text, imports::monotonic) {
            send(batch);
            check_interrupt()?;
        }
        Ok(())
    }

    fn answer_in_place(&mut self, request: &Request, hook: &str) -> Option<Answer> {
        let mut next = imports::can_wait().then(|| self.conclude(Progress::Paused(request.clone())))?;
        loop {
            next = match next {
                Next::Resume(answer) => {
                    self.begin_slice(true);
                    return Some(answer);
                }
                Next::Tell(step) => match Order::parse(imports::emit_and_wait(&step))? {
                    Order::Dump
                    | Order::Variables
                    | Order::PendingCalls
                    | Order::Files(_)
                    | Order::TakeChangedFiles => {
                        Next::Tell(step::raised(&montane_driver::protocol::refusal_inside(hook)))
                    }
                    order => self.obey(order),
                },
            }
        }
    }

    fn monotonic(&mut self) -> Duration {
        imports::monotonic()
    }

    fn wall_clock(&mut self) -> Duration {
        imports::wall_clock()
    }

    fn entropy(&mut self, buffer: &mut [u8]) {
        imports::fill_randomly(buffer);
    }

    fn check_interrupt(&mut self) -> Result<(), MontyException> {
        self.checked_at = imports::monotonic();
        send(self.output.take_due(self.checked_at));
        let used = self.turn_time + self.slice_time();
        match self.driver.limits().max_turn_duration {
            Some(most) if used > most => {
                Err(MontyException::new("TimeoutError", format!("time limit exceeded: {used:?} > {most:?}")))
            }
            _ => check_interrupt(),
        }
    }

    fn has_call_stack(&mut self) -> bool {
        imports::has_call_stack()
    }

    fn wants_preemption(&mut self) -> bool {
        self.slice_time() >= SLICE
    }
}

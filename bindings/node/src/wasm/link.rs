//! The world as the running interpreter sees it.
//!
//! A Web Worker gets no message while it runs, so a turn is cut into slices, and an interrupt arrives between two.

use super::feeder::{Feeder, Move, check_interrupt};
use super::imports;
use crate::order::Order;
use crate::step;
use montane_driver::OutputBuffer;
use montane_types::{Answer, Host, MontyException, Progress, Request, Stream};
use std::time::Duration;

const SLICE: Duration = Duration::from_millis(25);

pub struct Link {
    pub feeder: Feeder,
    output: OutputBuffer,
    slice_started_at: Duration,
    /// The earlier slices of this turn. The interpreter takes each slice for a turn of its own.
    turn_time: Duration,
    /// When the interpreter last looked for an interrupt.
    checked_at: Duration,
}

fn send(batch: Option<(Stream, String)>) {
    if let Some((stream, text)) = batch {
        imports::emit(&step::print(stream, &text));
    }
}

impl Link {
    pub fn new(feeder: Feeder, flush_interval: Duration) -> Self {
        let (slice_started_at, turn_time, checked_at) = Default::default();
        Self { feeder, output: OutputBuffer::new(flush_interval), slice_started_at, turn_time, checked_at }
    }

    pub fn begin_slice(&mut self, begins_a_turn: bool) {
        self.slice_started_at = imports::monotonic();
        if begins_a_turn {
            self.turn_time = Duration::ZERO;
        }
    }

    pub fn conclude(&mut self, progress: Progress) -> Move {
        let took = imports::monotonic().saturating_sub(self.slice_started_at);
        self.turn_time += took;
        if !matches!(progress, Progress::Preempted) {
            send(self.output.take());
        }
        self.feeder.conclude(progress, took)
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
                Move::Resume(answer) => {
                    self.begin_slice(true);
                    return Some(answer);
                }
                Move::Tell(step) => match Order::parse(imports::emit_and_wait(&step))? {
                    Order::Dump | Order::Variables | Order::PendingCalls => {
                        Move::Tell(step::raised(&montane_driver::protocol::refusal_inside(hook)))
                    }
                    order => self.feeder.obey(order),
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
        match self.feeder.max_turn_duration() {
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

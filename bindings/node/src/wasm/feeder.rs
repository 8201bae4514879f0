//! Carries out what the driver decides, for an interpreter in this same module.

use super::imports::{is_interrupted, monotonic};
use crate::order::Order;
use crate::step;
use montane_driver::{Action, Driver, HostState, Mounts, shown_request};
use montane_types::{Answer, Feed, MontyException, Packed, Progress, Request, SessionConfig};
use std::time::Duration;

pub enum Move {
    /// Give this step to TypeScript, and wait for its next order.
    Tell(Packed),
    /// Run the program on.
    Resume(Answer),
}

enum State {
    /// There is no feed, or its program is running.
    Unpaused,
    Preempted,
    /// A request from a dump, which the host has yet to see.
    Announcing(Request),
    Shown(Request),
    Asking(Request),
}

pub struct Feeder {
    driver: Driver,
    state: State,
    shown: bool,
    script_name: String,
}

pub fn check_interrupt() -> Result<(), MontyException> {
    if is_interrupted() { Err(MontyException::new("KeyboardInterrupt", "")) } else { Ok(()) }
}

impl Feeder {
    pub fn new(config: &SessionConfig) -> Self {
        let (driver, script_name) = (Driver::new(config.limits), config.script_name.clone());
        Self { driver, state: State::Unpaused, shown: false, script_name }
    }

    pub fn max_turn_duration(&self) -> Option<Duration> {
        self.driver.limits().max_turn_duration
    }

    pub fn start(&mut self, feed: &mut Feed, shown: bool) -> Result<(), MontyException> {
        self.shown = shown;
        self.driver.begin_feed(feed, Mounts::default())
    }

    pub fn save(&self) -> HostState {
        self.driver.save(monotonic())
    }

    /// `progress` is where the dump's feed stands, if it has one.
    pub fn restore(
        &mut self,
        state: &HostState,
        config: &SessionConfig,
        progress: Option<Progress>,
    ) -> Result<(), MontyException> {
        self.driver.restore(state, config.limits, Mounts::default(), monotonic())?;
        (self.shown, self.script_name) = (true, config.script_name.clone());
        self.state = match progress {
            Some(Progress::Paused(request)) => State::Announcing(request),
            Some(_) => State::Preempted,
            None => State::Unpaused,
        };
        Ok(())
    }

    /// Takes the end of a turn, or of a slice that ran for `took`.
    pub fn conclude(&mut self, progress: Progress, took: Duration) -> Move {
        let end = match progress {
            Progress::Complete(value) => step::tagged("complete", value),
            Progress::Failed(exception) => step::raised(&exception),
            Progress::Preempted => return self.tell(State::Preempted, step::tagged("preempted", took)),
            Progress::Paused(request) => {
                return match check_interrupt().err().map(Answer::Abort).or_else(|| self.driver.admit(&request)) {
                    Some(answer) => Move::Resume(answer),
                    None if self.shown => self.show(request),
                    None => self.route(request),
                };
            }
        };
        self.driver.end_feed();
        Move::Tell(end)
    }

    /// Takes an order that moves the feed along.
    pub fn obey(&mut self, order: Order) -> Move {
        let state = std::mem::replace(&mut self.state, State::Unpaused);
        match (state, order, check_interrupt()) {
            (State::Asking(request), Order::PauseAgain, _) => self.tell(State::Shown(request), step::done(true)),
            (State::Unpaused, ..) => Move::Tell(step::misuse("the session has no feed that can run")),
            (.., Err(interrupt)) => Move::Resume(Answer::Abort(interrupt)),
            (State::Preempted, Order::Next, _) => Move::Resume(Answer::Continue),
            (State::Announcing(request), Order::Next, _) => self.show(request),
            (State::Shown(_), Order::Resume(answer), _) => Move::Resume(answer),
            (State::Shown(request), Order::ResumeAuto, _) => self.route(request),
            (State::Asking(request), Order::Reply(answer), _) => {
                let action = self.driver.reply(&request, answer, monotonic());
                self.act(request, action)
            }
            (state, ..) => self.tell(state, step::misuse("the session is not waiting for this answer")),
        }
    }

    fn tell(&mut self, state: State, step: Packed) -> Move {
        self.state = state;
        Move::Tell(step)
    }

    fn show(&mut self, request: Request) -> Move {
        let step = step::paused(shown_request(&request), &self.script_name);
        self.tell(State::Shown(request), step)
    }

    fn route(&mut self, request: Request) -> Move {
        let action = self.driver.route(&request, monotonic());
        self.act(request, action)
    }

    fn act(&mut self, request: Request, action: Action) -> Move {
        match action {
            Action::Answer(answer) => Move::Resume(answer),
            Action::Ask(question) => self.tell(State::Asking(request), step::question(&question)),
            Action::Sleep(length) => self.tell(State::Asking(request), step::tagged("sleep", length)),
        }
    }
}

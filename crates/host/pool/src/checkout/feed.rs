//! Moving a feed along, one event at a time.

use super::{Checkout, Event, Patience, Pauses, State};
use crate::wire::SMALL_FRAME;
use crate::{ExecutionClock, MountSpec, PoolError};
use montane_driver::protocol::{Command, Message, Reply};
use montane_driver::{Action, Mounts, shown_request};
use montane_types::{Answer, Feed, MontyException, Packed, Progress, Request};
use std::time::{Duration, Instant};

/// How long an abandoned feed has to stop before its worker is killed.
const ABANDON_GRACE: Duration = Duration::from_secs(2);

impl Checkout {
    /// Begins a feed. Call [`next`](Self::next) to run it.
    pub fn start(&mut self, mut feed: Feed, mounts: Vec<MountSpec>, pauses: Pauses) -> Result<(), PoolError> {
        self.connection.line()?;
        if !matches!(self.state, State::Idle) {
            return Err(PoolError::Misuse("the session has a feed that is running or paused: finish that one first"));
        }
        self.check_size(feed.inputs.as_bytes().len().max(feed.code.len()))?;
        self.connection.check_size(feed.inputs.as_bytes().len() + feed.code.len())?;
        self.driver.begin_feed(&mut feed, Mounts::new(mounts)?)?;
        self.begin(State::Sending(Command::Feed(feed)), pauses)
    }

    pub(super) fn begin(&mut self, state: State, pauses: Pauses) -> Result<(), PoolError> {
        self.connection.line()?.set_feeding(true);
        (self.state, self.pauses, self.fresh, self.feed_time) = (state, pauses, false, Duration::ZERO);
        Ok(())
    }

    /// A message that could never fit the memory limit is refused here, before the worker's hard cap meets it.
    fn check_size(&self, size: usize) -> Result<(), MontyException> {
        match self.driver.limits().max_memory {
            Some(limit) if size as u64 > limit => {
                Err(MontyException::new("MemoryError", format!("memory limit exceeded: {size} bytes > {limit} bytes")))
            }
            _ => self.connection.check_size(size),
        }
    }

    /// Answers an [`Event::Ask`].
    pub fn reply(&mut self, answer: Answer) -> Result<(), PoolError> {
        self.take_request(|state| matches!(state, State::Asking(_)))
            .map(|request| self.state = State::Replying(request, answer))
    }

    /// Answers an [`Event::Paused`].
    pub fn resume(&mut self, answer: Answer) -> Result<(), PoolError> {
        self.take_request(|state| matches!(state, State::Shown(_))).map(|_| self.answer_worker(answer))
    }

    /// Leaves an [`Event::Paused`] to the driver.
    pub fn resume_auto(&mut self) -> Result<(), PoolError> {
        self.take_request(|state| matches!(state, State::Shown(_))).map(|request| self.state = State::Routing(request))
    }

    /// Takes back a [`resume_auto`](Self::resume_auto) whose question the host cannot answer.
    pub fn pause_again(&mut self) -> Result<(), PoolError> {
        self.take_request(|state| matches!(state, State::Asking(_))).map(|request| self.state = State::Shown(request))
    }

    fn take_request(&mut self, expected: fn(&State) -> bool) -> Result<Request, PoolError> {
        self.connection.line()?;
        let fits = expected(&self.state);
        match std::mem::replace(&mut self.state, State::Idle) {
            State::Shown(request) | State::Asking(request) if fits => Ok(request),
            other => {
                self.state = other;
                Err(PoolError::Misuse("the session is not waiting for this answer"))
            }
        }
    }

    /// Ends the feed with `exception`, because the host could not take an [`Event::Print`].
    pub fn fail_print(&mut self, exception: MontyException) {
        self.connection.interrupter.interrupt_with(exception.clone());
        self.print_failure.get_or_insert(exception);
    }

    /// Ends the feed, if there is one, and waits until the session is idle or its worker has been killed.
    pub fn abandon(&mut self) {
        self.connection.interrupter.interrupt();
        if let State::Shown(request) | State::Asking(request) = &self.state {
            self.state = State::Routing(request.clone());
        }
        self.pauses = Pauses::Automatic;
        let end = Instant::now() + ABANDON_GRACE;
        while !matches!(self.state, State::Idle) {
            self.connection.shorten_allowance(end.saturating_duration_since(Instant::now()));
            _ = self.next(Patience::Until(Instant::now() + Duration::from_millis(50)));
        }
    }

    /// Runs the feed until the host is needed. An error ends the feed.
    pub fn next(&mut self, patience: Patience) -> Result<Event, PoolError> {
        if matches!(self.state, State::Idle | State::Shown(_) | State::Asking(_)) {
            self.connection.line()?;
            return Err(PoolError::Misuse("the session has no feed that can run"));
        }
        let mut outcome = loop {
            match self.step(patience) {
                Ok(None) if matches!(patience, Patience::Until(end) if Instant::now() >= end) => {
                    break Ok(Event::Pending);
                }
                Ok(None) => {}
                Ok(Some(event)) => break Ok(event),
                Err(error) => break Err(error),
            }
        };
        if let Ok(Event::Complete(_)) | Err(_) = outcome {
            self.state = State::Idle;
            self.driver.end_feed();
            let print_failure = self.print_failure.take();
            if let Ok(line) = self.connection.line() {
                line.set_feeding(false);
                outcome = print_failure.map_or(outcome, |failure| Err(failure.into()));
            }
        }
        outcome
    }

    fn would_block(&mut self) -> bool {
        match &mut self.state {
            State::Sending(Command::Feed(feed)) if feed.code.len() > SMALL_FRAME => true,
            State::Sending(command) => command.bulk().is_some_and(|bulk| bulk.len() > SMALL_FRAME),
            State::Routing(request) | State::Replying(request, _) => self.driver.may_block(request),
            State::Sleeping(_, end) => end.is_none_or(|end| end > Instant::now()),
            _ => false,
        }
    }

    fn step(&mut self, patience: Patience) -> Result<Option<Event>, PoolError> {
        if matches!(patience, Patience::Brief) && self.would_block() {
            return Ok(Some(Event::Pending));
        }
        let paused = !matches!(self.state, State::Sending(_) | State::Running);
        if paused && let Some(exception) = self.connection.line()?.interruption() {
            self.answer_worker(Answer::Abort(exception));
        }
        Ok(match std::mem::replace(&mut self.state, State::Running) {
            State::Sending(command) => self.connection.send(command, self.turn_allowance()).map(|()| None)?,
            State::Running => self.listen(patience)?,
            State::Announcing(request) => Some(self.show(request)),
            State::Routing(request) => {
                let action = self.driver.route(&request, self.epoch.elapsed());
                self.act(request, action)
            }
            State::Replying(request, answer) => {
                let action = self.driver.reply(&request, answer, self.epoch.elapsed());
                self.act(request, action)
            }
            State::Sleeping(request, end) => self.sleep(request, end, patience).map(|()| None)?,
            State::Idle | State::Shown(_) | State::Asking(_) => return Err(PoolError::Misuse("no feed is running")),
        })
    }

    fn sleep(&mut self, request: Request, end: Option<Instant>, patience: Patience) -> Result<(), PoolError> {
        let wake = match patience {
            Patience::Until(limit) => limit,
            Patience::Brief | Patience::Endless => Instant::now() + Duration::from_secs(3600),
        };
        self.connection.line()?.sleep_until(end.map_or(wake, |end| end.min(wake)));
        let over = end.is_some_and(|end| Instant::now() >= end);
        self.state = if over { State::Replying(request, Answer::Continue) } else { State::Sleeping(request, end) };
        Ok(())
    }

    /// How long the worker may take over its next turn before it counts as stuck.
    fn turn_allowance(&self) -> Option<Duration> {
        let (config, limits) = (self.connection.config(), self.driver.limits());
        let feed_left = limits.max_feed_duration.map(|limit| limit.saturating_sub(self.feed_time));
        [(feed_left, config.feed_duration_limit_grace), (limits.max_turn_duration, config.turn_duration_limit_grace)]
            .into_iter()
            .filter(|_| config.execution_clock == ExecutionClock::Wall)
            .filter_map(|(limit, grace)| Some(limit?.saturating_add(grace?)))
            .chain(config.request_timeout)
            .min()
    }

    fn listen(&mut self, patience: Patience) -> Result<Option<Event>, PoolError> {
        let progress = match self.connection.receive(patience).map_err(|error| self.complete_dump(error))? {
            None => return Ok(Some(Event::Pending)),
            Some(Reply::Print(stream, text)) => {
                return Ok(self.print_failure.is_none().then_some(Event::Print(stream, text)));
            }
            Some(Reply::Progress(progress, took)) => {
                self.feed_time = self.feed_time.saturating_add(took);
                progress
            }
            Some(_) => return Err(self.connection.fail_for_nonsense()),
        };
        match progress {
            Progress::Complete(value) => return Ok(Some(Event::Complete(value))),
            Progress::Failed(exception) => return Err(exception.into()),
            Progress::Preempted => self.answer_worker(Answer::Continue),
            Progress::Paused(request) => match (self.driver.admit(&request), self.pauses) {
                (Some(answer), _) => self.answer_worker(answer),
                (None, Pauses::Shown) => self.state = State::Announcing(request),
                (None, Pauses::Automatic) => self.state = State::Routing(request),
            },
        }
        Ok(None)
    }

    fn show(&mut self, request: Request) -> Event {
        let shown = shown_request(&request);
        self.state = State::Shown(request);
        Event::Paused(shown)
    }

    fn act(&mut self, request: Request, action: Action) -> Option<Event> {
        match action {
            Action::Answer(answer) => self.answer_worker(answer),
            Action::Sleep(length) => self.state = State::Sleeping(request, Instant::now().checked_add(length)),
            Action::Ask(question) => {
                self.state = State::Asking(request);
                return Some(Event::Ask(question));
            }
        }
        None
    }

    fn answer_worker(&mut self, mut answer: Answer) {
        let fit = |result: &mut Result<Packed, MontyException>| {
            if let Some(too_large) =
                result.as_ref().ok().and_then(|value| self.check_size(value.as_bytes().len()).err())
            {
                *result = Err(too_large);
            }
        };
        match &mut answer {
            Answer::Return(value) => {
                let mut result = Ok(std::mem::take(value));
                fit(&mut result);
                answer = result.into();
            }
            Answer::Awaited(result) => fit(result),
            Answer::Settled(results) => results.iter_mut().for_each(|(_, result)| fit(result)),
            _ => {}
        }
        self.state = State::Sending(Command::Resume(answer));
    }
}

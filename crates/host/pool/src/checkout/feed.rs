//! Carrying out the driver's moves for a program in a worker, one event at a time.

use super::{Checkout, Event, Patience};
use crate::wire::SMALL_FRAME;
use crate::{ExecutionClock, MountSpec, Pauses, PoolError};
use montane_driver::protocol::{Command, Message, Reply};
use montane_driver::{Driver, Mounts, Move, Refusal};
use montane_types::{Answer, Feed, MontyException, Packed};
use std::time::{Duration, Instant};

/// How long an abandoned feed has to stop before its worker is killed.
const ABANDON_GRACE: Duration = Duration::from_secs(2);

fn is_large(command: &mut Command) -> bool {
    matches!(command, Command::Feed(feed) if feed.code.len() > SMALL_FRAME)
        || command.bulk().is_some_and(|bulk| bulk.len() > SMALL_FRAME)
}

impl Checkout {
    /// Begins a feed. Call [`next`](Self::next) to run it.
    pub fn start(&mut self, mut feed: Feed, mounts: Vec<MountSpec>, pauses: Pauses) -> Result<(), PoolError> {
        self.connection.line()?;
        self.check_size(feed.inputs.as_bytes().len().max(feed.code.len()))?;
        self.connection.check_size(feed.inputs.as_bytes().len() + feed.code.len())?;
        self.driver.begin_feed(&mut feed, Mounts::new(mounts)?)?;
        self.driver.set_pauses(pauses);
        self.unsent = Some(Command::Feed(feed));
        self.open_to_interrupts()
    }

    pub(super) fn open_to_interrupts(&mut self) -> Result<(), PoolError> {
        self.connection.line().map(|line| line.set_feeding(true))
    }

    /// A message that could never fit the memory limit is refused here, before the worker's hard cap meets it.
    pub(super) fn check_size(&self, size: usize) -> Result<(), MontyException> {
        match self.driver.limits().max_memory {
            Some(limit) if size as u64 > limit => {
                Err(MontyException::new("MemoryError", format!("memory limit exceeded: {size} bytes > {limit} bytes")))
            }
            _ => self.connection.check_size(size),
        }
    }

    fn tell_driver(&mut self, tell: impl FnOnce(&mut Driver) -> Result<(), Refusal>) -> Result<(), PoolError> {
        self.connection.line()?;
        Ok(tell(&mut self.driver)?)
    }

    /// Answers an [`Event::Ask`].
    pub fn reply(&mut self, answer: Answer) -> Result<(), PoolError> {
        self.tell_driver(|driver| driver.reply(answer))
    }

    /// Answers an [`Event::Paused`].
    pub fn resume(&mut self, answer: Answer) -> Result<(), PoolError> {
        self.tell_driver(|driver| driver.resume(answer))
    }

    /// Leaves an [`Event::Paused`] to the driver.
    pub fn resume_auto(&mut self) -> Result<(), PoolError> {
        self.tell_driver(Driver::resume_auto)
    }

    /// Takes back a [`resume_auto`](Self::resume_auto) whose question the host cannot answer.
    pub fn pause_again(&mut self) -> Result<(), PoolError> {
        self.tell_driver(Driver::pause_again)
    }

    /// Ends the feed with `exception`, because the host could not take an [`Event::Print`].
    pub fn fail_print(&mut self, exception: MontyException) {
        self.connection.interrupter.interrupt_with(exception.clone());
        self.print_failure.get_or_insert(exception);
    }

    /// Ends the feed, if there is one, and waits until the session is idle or its worker has been killed.
    pub fn abandon(&mut self) {
        self.connection.interrupter.interrupt();
        let end = Instant::now() + ABANDON_GRACE;
        while !self.driver.is_idle() {
            self.driver.abort(MontyException::new("KeyboardInterrupt", ""));
            self.connection.shorten_allowance(end.saturating_duration_since(Instant::now()));
            _ = self.next(Patience::Until(Instant::now() + Duration::from_millis(50)));
        }
    }

    /// Runs the feed until the host is needed. An error ends the feed.
    pub fn next(&mut self, patience: Patience) -> Result<Event, PoolError> {
        if let Err(refusal) = self.driver.require_motion() {
            self.connection.line()?;
            return Err(refusal.into());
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
            self.driver.end_feed();
            (self.unsent, self.feed_time) = (None, Duration::ZERO);
            let print_failure = self.print_failure.take();
            if let Ok(line) = self.connection.line() {
                line.set_feeding(false);
                outcome = print_failure.map_or(outcome, |failure| Err(failure.into()));
            }
        }
        outcome
    }

    fn step(&mut self, patience: Patience) -> Result<Option<Event>, PoolError> {
        let is_brief = matches!(patience, Patience::Brief);
        if is_brief && (self.unsent.as_mut().is_some_and(is_large) || self.driver.may_block()) {
            return Ok(Some(Event::Pending));
        }
        if let Some(command) = self.unsent.take() {
            return self.connection.send(command, self.turn_allowance()).map(|()| None);
        }
        if self.driver.is_running() {
            return self.listen(patience);
        }
        if let Some(exception) = self.connection.line()?.interruption() {
            self.driver.abort(exception);
        }
        Ok(match self.driver.next_move()? {
            Move::Resume(answer) => {
                self.unsent = Some(Command::Resume(self.fitted(answer)));
                None
            }
            Move::Ask(question) => Some(Event::Ask(question)),
            Move::Show(request) => Some(Event::Paused(request)),
            Move::Sleep(length) => self.sleep(length, patience)?,
        })
    }

    fn sleep(&mut self, length: Duration, patience: Patience) -> Result<Option<Event>, PoolError> {
        let most = match patience {
            Patience::Brief => return Ok((!length.is_zero()).then_some(Event::Pending)),
            Patience::Until(end) => end.saturating_duration_since(Instant::now()),
            Patience::Endless => Duration::MAX,
        };
        self.connection.line()?.sleep(length.min(most));
        Ok(None)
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
        match self.connection.receive(patience).map_err(|error| self.complete_dump(error))? {
            None => Ok(Some(Event::Pending)),
            Some(Reply::Print(stream, text)) => Ok(self.print_failure.is_none().then_some(Event::Print(stream, text))),
            Some(Reply::Progress(progress, took, has_changed_files)) => {
                self.may_have_changed_files = has_changed_files;
                self.feed_time = self.feed_time.saturating_add(took);
                Ok(self.driver.take_from_afar(progress, took).transpose()?.map(Event::Complete))
            }
            Some(_) => Err(self.connection.fail_for_nonsense()),
        }
    }

    /// The answer, with an error in place of each value that is too large to send.
    fn fitted(&self, answer: Answer) -> Answer {
        let fit = |result: Result<Packed, MontyException>| {
            result.and_then(|value| self.check_size(value.as_bytes().len()).map(|()| value))
        };
        match answer {
            Answer::Return(value) => fit(Ok(value)).into(),
            Answer::Awaited(result) => Answer::Awaited(fit(result)),
            Answer::Settled(results) => Answer::Settled(results.into_iter().map(|(id, it)| (id, fit(it))).collect()),
            other => other,
        }
    }
}

//! Carrying out the moves on the calling thread, for a host that runs the interpreter in its own process.

use crate::{Driver, Move, Outcome, Question};
use montane_types::{Answer, MontyException, Progress, Request, ResourceLimits};
use std::ops::ControlFlow;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// How long a sleep goes on before it looks for an interrupt.
const SLEEP_SLICE: Duration = Duration::from_millis(50);

/// The host's own code. `()` has none, which leaves a program mounts, sleeps and timeouts.
pub trait Attendant {
    fn ask(&mut self, _question: Question) -> Answer {
        Answer::NotFound
    }

    /// Called during sleeps. An error ends the feed.
    fn check_interrupt(&mut self) -> Result<(), MontyException> {
        Ok(())
    }
}

impl Attendant for () {}

impl Driver {
    pub fn new(limits: ResourceLimits) -> Self {
        static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
        Self::with_clock(limits, || EPOCH.elapsed())
    }

    /// Takes the end of a turn, and gives the answer to resume with, or else the outcome of the feed.
    pub fn attend(&mut self, progress: Progress, host: &mut dyn Attendant) -> ControlFlow<Outcome, Answer> {
        self.take(progress).map_or_else(|| ControlFlow::Continue(self.find_answer(host)), ControlFlow::Break)
    }

    /// As [`attend`](Self::attend), for a request that is only lent, such as one from inside a hook.
    pub fn answer(&mut self, request: &Request, host: &mut dyn Attendant) -> Answer {
        self.admit(request.clone());
        self.find_answer(host)
    }

    /// [`answer`](Self::answer) for a host that has no code of its own.
    pub fn answer_alone(&mut self, request: &Request) -> Answer {
        self.answer(request, &mut ())
    }

    fn find_answer(&mut self, host: &mut dyn Attendant) -> Answer {
        loop {
            let moved = match self.next_move() {
                Ok(Move::Resume(answer)) => return answer,
                Ok(Move::Ask(question)) => self.reply(host.ask(question)),
                Ok(Move::Show(_)) => self.resume_auto(),
                Ok(Move::Sleep(length)) => {
                    std::thread::sleep(length.min(SLEEP_SLICE));
                    host.check_interrupt().map_err(Into::into)
                }
                Err(refusal) => return Answer::Abort(refusal.into()),
            };
            moved.unwrap_or_else(|refusal| self.abort(refusal.into()));
        }
    }
}

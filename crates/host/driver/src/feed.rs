//! Where a feed stands, and what moves it on.

use crate::routing::{Action, Question, Router, is_never_shown, shown_request};
use crate::{HostState, Mounts};
use montane_types::{Answer, Feed, Grants, MontyException, Packed, Progress, Request, ResourceLimits};
use std::fmt;
use std::mem::replace;
use std::time::Duration;

/// Time since any fixed moment.
pub type Clock = fn() -> Duration;

/// How a feed ended.
pub type Outcome = Result<Packed, MontyException>;

/// Who answers the program's requests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pauses {
    /// The driver, which asks the host only what it cannot answer itself.
    Automatic,
    /// The host, which is shown each request.
    Shown,
}

/// Which kinds of question the host's own code may answer. A session with a workspace is spared the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answerers {
    /// [`Question::Handler`].
    pub handler: bool,
    /// [`Question::Module`].
    pub modules: bool,
    /// [`Question::Image`]. Without it, a program is spared drawing what it shows.
    pub images: bool,
}

impl Answerers {
    /// What a driver assumes until it is told otherwise.
    pub const ALL: Self = Self { handler: true, modules: true, images: true };
    pub const NONE: Self = Self { handler: false, modules: false, images: false };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DumpKind {
    /// Made between feeds.
    Idle,
    /// Made at a pause.
    Paused,
}

/// What the host must do next for a paused program.
#[derive(Debug)]
pub enum Move {
    /// Resume the program with this, and give the end of its turn to [`Driver::take`].
    Resume(Answer),
    /// Put the question to the host's code, and give its answer to [`Driver::reply`].
    Ask(Question),
    /// Show the request. Go on with [`Driver::resume`] or [`Driver::resume_auto`].
    Show(Request),
    /// Ask for the next move after this long, or sooner. A host that times the sleep itself ends it by giving
    /// [`Answer::Continue`] to [`Driver::reply`].
    Sleep(Duration),
}

/// Why a call was not carried out. The session is as it was.
#[derive(Debug)]
pub enum Refusal {
    /// The call does not fit where the feed stands.
    Misuse(&'static str),
    Exception(MontyException),
}

impl From<MontyException> for Refusal {
    fn from(exception: MontyException) -> Self {
        Self::Exception(exception)
    }
}

impl From<Refusal> for MontyException {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Misuse(reason) => Self::new("RuntimeError", reason),
            Refusal::Exception(exception) => exception,
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Misuse(reason) => f.write_str(reason),
            Self::Exception(exception) => exception.fmt(f),
        }
    }
}

impl std::error::Error for Refusal {}

/// In every state from `Answering` on, the program is paused.
enum State {
    Idle,
    Running,
    Answering(Answer),
    /// A request that the host has yet to see.
    Announcing(Request),
    Shown(Request),
    Routing(Request),
    Asking(Request),
    Replying(Request, Answer),
    /// Until this reading of the clock.
    Sleeping(Request, Duration),
}

/// The state machine of one session's feeds.
///
/// Call [`begin_feed`](Self::begin_feed), run the program, and give the end of each turn to [`take`](Self::take). Until
/// that gives an outcome, carry out each [`next_move`](Self::next_move).
pub struct Driver {
    router: Router,
    state: State,
    pauses: Pauses,
    clock: Clock,
    /// Nothing has been fed or loaded.
    is_fresh: bool,
    keeps_mounts: bool,
    answerers: Answerers,
}

impl Driver {
    /// A driver for a platform on which [`new`](Self::new) has no clock.
    pub fn with_clock(limits: ResourceLimits, clock: Clock) -> Self {
        let router = Router::new(limits, clock);
        Self {
            router,
            state: State::Idle,
            pauses: Pauses::Automatic,
            clock,
            is_fresh: true,
            keeps_mounts: false,
            answerers: Answerers::ALL,
        }
    }

    pub fn limits(&self) -> &ResourceLimits {
        &self.router.budget.limits
    }

    pub fn is_idle(&self) -> bool {
        matches!(self.state, State::Idle)
    }

    /// Whether the next thing to happen is the end of a turn.
    pub fn is_running(&self) -> bool {
        matches!(self.state, State::Running)
    }

    /// Checks a feed, and gives it its mounts and its first working directory.
    pub fn begin_feed(&mut self, feed: &mut Feed, mounts: Mounts) -> Result<(), Refusal> {
        if !self.is_idle() {
            return Err(Refusal::Misuse("the session has a feed that is running or paused: finish that one first"));
        }
        feed.grants = Some(self.grants(&mounts));
        self.router.begin_feed(feed, mounts)?;
        (self.state, self.is_fresh) = (State::Running, false);
        Ok(())
    }

    /// For the rest of this feed. Each begins with [`Pauses::Automatic`].
    pub fn set_pauses(&mut self, pauses: Pauses) {
        self.pauses = pauses;
    }

    /// For each feed that begins or is loaded from now on.
    pub fn set_answerers(&mut self, answerers: Answerers) {
        (self.answerers, self.router.takes_images) = (answerers, answerers.images);
    }

    /// What a workspace must leave to the host in a feed that has these mounts.
    pub fn grants(&self, mounts: &Mounts) -> Grants {
        let Answerers { handler: has_handler, modules: has_modules, .. } = self.answerers;
        Grants { mounts: mounts.0.virtual_paths().map(str::to_owned).collect(), has_handler, has_modules }
    }

    /// Lets the changes to overlays last from feed to feed, and go into every dump.
    pub fn keep_overlays(&mut self) {
        self.router.mounts.0.keep_overlays();
    }

    /// Lets mounts and their overlays outlast a feed, until another is given its own.
    pub fn keep_mounts(&mut self) {
        self.keeps_mounts = true;
    }

    /// Forgets the feed. [`take`](Self::take) does so at its end, so this is for one whose interpreter is lost.
    pub fn end_feed(&mut self) {
        (self.state, self.pauses) = (State::Idle, Pauses::Automatic);
        self.router.end_feed();
        if !self.keeps_mounts {
            self.router.mounts.0.end_feed();
        }
    }

    /// Takes the end of a turn. `None` means that the program is paused.
    pub fn take(&mut self, progress: Progress) -> Option<Outcome> {
        let outcome = match progress {
            Progress::Complete(value) => Ok(value),
            Progress::Failed(exception) => Err(exception),
            Progress::Preempted => {
                self.state = State::Answering(Answer::Continue);
                return None;
            }
            Progress::Paused(request) => {
                self.admit(request);
                return None;
            }
        };
        self.end_feed();
        Some(outcome)
    }

    /// As [`take`](Self::take), for an interpreter in another process, which reports how long the `turn` took there.
    pub fn take_from_afar(&mut self, progress: Progress, turn: Duration) -> Option<Outcome> {
        self.router.budget.charge_transit(turn);
        self.take(progress)
    }

    pub(crate) fn admit(&mut self, request: Request) {
        self.state = match (self.router.admit(&request), self.pauses) {
            (Some(answer), _) => State::Answering(answer),
            (None, Pauses::Shown) => State::Announcing(request),
            (None, Pauses::Automatic) => State::Routing(request),
        };
    }

    /// Fails unless the program is running, or [`next_move`](Self::next_move) has something to give.
    pub fn require_motion(&self) -> Result<(), Refusal> {
        match self.state {
            State::Idle | State::Shown(_) | State::Asking(_) => Err(NOTHING_TO_RUN),
            _ => Ok(()),
        }
    }

    /// Whether [`next_move`](Self::next_move) may wait for a disk.
    pub fn may_block(&self) -> bool {
        matches!(&self.state, State::Routing(request) | State::Replying(request, _) if self.router.may_block(request))
    }

    pub fn next_move(&mut self) -> Result<Move, Refusal> {
        let (action, request) = match replace(&mut self.state, State::Running) {
            State::Answering(answer) => return Ok(self.resume_with(answer)),
            State::Announcing(request) if !is_never_shown(&request) => {
                let shown = shown_request(&request);
                self.state = State::Shown(request);
                return Ok(Move::Show(shown));
            }
            State::Announcing(request) | State::Routing(request) => (self.router.route(&request), request),
            State::Replying(request, answer) => (self.router.reply(&request, answer), request),
            State::Sleeping(request, end) => match end.saturating_sub((self.clock)()) {
                Duration::ZERO => (self.router.reply(&request, Answer::Continue), request),
                left => {
                    self.state = State::Sleeping(request, end);
                    return Ok(Move::Sleep(left));
                }
            },
            other => {
                self.state = other;
                return Err(NOTHING_TO_RUN);
            }
        };
        Ok(self.act(request, action))
    }

    fn act(&mut self, request: Request, action: Action) -> Move {
        match action {
            Action::Answer(answer) => self.resume_with(answer),
            Action::Ask(question) => {
                self.state = State::Asking(request);
                Move::Ask(question)
            }
            Action::Sleep(length) => {
                self.state = State::Sleeping(request, (self.clock)().saturating_add(length));
                Move::Sleep(length)
            }
        }
    }

    fn resume_with(&mut self, answer: Answer) -> Move {
        self.router.budget.end_call();
        Move::Resume(answer)
    }

    /// `change` gives the next state, and whether the last was one that it applies to.
    fn answered(&mut self, change: impl FnOnce(State) -> (State, bool)) -> Result<(), Refusal> {
        let applied;
        (self.state, applied) = change(replace(&mut self.state, State::Idle));
        if applied { Ok(()) } else { Err(Refusal::Misuse("the session is not waiting for this answer")) }
    }

    /// Answers a [`Move::Ask`].
    pub fn reply(&mut self, answer: Answer) -> Result<(), Refusal> {
        self.answered(|state| match state {
            State::Asking(request) | State::Sleeping(request, _) => (State::Replying(request, answer), true),
            other => (other, false),
        })
    }

    /// Answers a [`Move::Show`].
    pub fn resume(&mut self, answer: Answer) -> Result<(), Refusal> {
        self.answered(|state| match state {
            State::Shown(_) => (State::Answering(answer), true),
            other => (other, false),
        })
    }

    /// Leaves a [`Move::Show`] to the driver.
    pub fn resume_auto(&mut self) -> Result<(), Refusal> {
        self.answered(|state| match state {
            State::Shown(request) => (State::Routing(request), true),
            other => (other, false),
        })
    }

    /// Takes back a [`resume_auto`](Self::resume_auto) whose question the host cannot answer.
    pub fn pause_again(&mut self) -> Result<(), Refusal> {
        self.answered(|state| match state {
            State::Asking(request) => (State::Shown(request), true),
            other => (other, false),
        })
    }

    /// Has the next move end a paused feed with `exception`. A running program must be told in some other way.
    pub fn abort(&mut self, exception: MontyException) {
        if let State::Routing(request) = &self.state {
            self.router.finish_write(request);
        }
        if !matches!(self.state, State::Idle | State::Running) {
            self.state = State::Answering(Answer::Abort(exception));
        }
    }

    /// Fails unless the session can be dumped or looked into without losing an answer.
    pub fn require_rest(&self) -> Result<(), Refusal> {
        match self.state {
            State::Running | State::Answering(_) => Err(Refusal::Misuse("the session is running a feed")),
            _ => Ok(()),
        }
    }

    /// What a dump needs besides the interpreter's own state.
    pub fn save(&self) -> HostState {
        self.router.save()
    }

    /// Fails unless a dump may be loaded.
    pub fn require_fresh(&self) -> Result<(), Refusal> {
        self.is_fresh.then_some(()).ok_or(Refusal::Misuse("a dump loads only into a fresh session, before any feed"))
    }

    /// Carries on from a dump that should be of this `kind`, under the limits that now hold. `pause` is where its feed
    /// stands, if it has one. That feed's pauses are shown.
    pub fn restore(
        &mut self,
        kind: DumpKind,
        pause: Option<Progress>,
        state: &HostState,
        limits: ResourceLimits,
        mounts: Mounts,
    ) -> Result<(), Refusal> {
        match (kind, &pause) {
            (DumpKind::Idle, Some(_)) => Err(Refusal::Misuse("the dump is of a paused feed: use load_snapshot")),
            (DumpKind::Paused, None) => Err(Refusal::Misuse("the dump is of an idle session: use load_session")),
            _ => Ok(self.router.restore(state, limits, mounts)?),
        }?;
        self.is_fresh = false;
        (self.state, self.pauses) = match pause {
            None => (State::Idle, Pauses::Automatic),
            Some(Progress::Paused(request)) => (State::Announcing(request), Pauses::Shown),
            Some(_) => (State::Answering(Answer::Continue), Pauses::Shown),
        };
        Ok(())
    }
}

const NOTHING_TO_RUN: Refusal = Refusal::Misuse("the session has no feed that can run");

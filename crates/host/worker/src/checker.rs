//! Checks a session's feeds before the interpreter gets them.

use crate::sidecar::{self, Sidecar, Stop};
use crate::verdict::Verdict;
use montane_driver::type_state;
use montane_typecheck::{Check, Context, Engine, Outcome, Surroundings};
use montane_types::{
    Answer, Feed, Host, MontyException, Packed, Progress, Request, ResourceLimits, SourceRange, TypeCheck,
};
use montane_vm::Session;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// The part of a check that no limit counts, since a worker's first has typeshed to read. It is less than the default
/// grace, after which a pool kills the worker.
const FREE_TIME: Duration = Duration::from_millis(500);
/// What a check may allocate beyond the session's limit, for the same reason.
const FREE_MEMORY: u64 = 256 << 20;
/// Each check that is stopped keeps its memory until the worker ends.
const MAX_STOPS: usize = 3;

/// A feed that is being checked. Dumps hold this, so its fields never change.
#[derive(Serialize, Deserialize)]
struct Held {
    code: String,
    inputs: Packed,
    cwd: Option<String>,
    initial_cwd: Option<String>,
    is_skipped: bool,
    spent: Duration,
}

/// Dumps hold this, so its fields never change.
#[derive(Serialize, Deserialize)]
pub struct State {
    context: Context,
    /// A check that waits for the host.
    paused: Option<(Held, Check, Request)>,
}

/// The type checker of one session after another. It costs nothing until one of them checks a feed.
pub struct TypeChecker {
    sidecar: Sidecar<Engine>,
    stops: usize,
    options: Option<TypeCheck>,
    state: Option<State>,
}

impl Default for TypeChecker {
    fn default() -> Self {
        let sidecar = Sidecar::new(|| Engine::new(montane_vm::is_bundled, sidecar::checkpoint));
        Self { sidecar, stops: 0, options: None, state: None }
    }
}

impl TypeChecker {
    /// Forgets the last session.
    pub fn open(&mut self, options: Option<TypeCheck>) {
        self.options = options;
        self.restore(None);
    }

    /// Whether the process holds memory that it cannot free.
    pub fn is_worn(&self) -> bool {
        self.stops > 0
    }

    pub fn pending_request(&self) -> Option<&Request> {
        self.state.as_ref()?.paused.as_ref().map(|(_, _, request)| request)
    }

    /// Adds the checker's state to the interpreter's dump.
    pub fn wrap(&self, dump: Vec<u8>) -> Vec<u8> {
        match &self.state {
            Some(state) => type_state::wrap(state, &dump),
            None => dump,
        }
    }

    /// What to [`restore`](Self::restore), and the interpreter's dump.
    pub fn split(dump: &[u8]) -> Result<(Option<State>, &[u8]), MontyException> {
        type_state::split(dump)
    }

    /// The session's own options come before those of the dump.
    pub fn restore(&mut self, state: Option<State>) {
        self.state = match (state, self.options.clone()) {
            (Some(State { context, paused }), Some(options)) => {
                Some(State { context: context.with_options(options), paused })
            }
            (None, Some(options)) => Some(State { context: Context::new(options), paused: None }),
            (state, None) => state,
        };
    }

    /// Call it with the end of each turn of the interpreter.
    pub fn observe(&mut self, progress: &Progress) {
        if let (Some(state), Progress::Complete(_) | Progress::Failed(_)) = (&mut self.state, progress) {
            state.context.end_feed(matches!(progress, Progress::Complete(_)));
        }
    }

    /// A report calls the feed `filename`, by default the session's script name.
    pub fn admit(
        &mut self,
        mut feed: Feed,
        filename: Option<&str>,
        session: &mut Session,
        host: &mut dyn Host,
    ) -> Verdict {
        let Some(state) = self.state.as_mut().filter(|_| session.is_idle()) else {
            return Verdict::Run(feed, Duration::ZERO);
        };
        state.paused = None;
        feed.grants.take().into_iter().for_each(|grants| session.grant(grants));
        let surroundings = Surroundings {
            script_name: filename.unwrap_or(&session.config().script_name).to_owned(),
            feed_number: session.feed_count(),
            globals: session.global_names().into_iter().collect(),
            imported: session.module_names().into_iter().collect(),
            directories: session.import_directories(&feed),
        };
        let check = Check::new(&feed, surroundings);
        let Feed { code, inputs, cwd, initial_cwd, skip_type_check: is_skipped, .. } = feed;
        let held = Held { code, inputs, cwd, initial_cwd, is_skipped, spent: Duration::ZERO };
        self.advance(held, check, None, &session.config().limits, host)
    }

    /// Answers the [`pending_request`](Self::pending_request).
    pub fn resume(&mut self, answer: Answer, session: &mut Session, host: &mut dyn Host) -> Verdict {
        match (self.state.as_mut().and_then(|state| state.paused.take()), answer) {
            (_, Answer::Abort(exception)) => Verdict::Fail(exception),
            (Some((held, check, request)), Answer::NotFound) => {
                let answer = session.search_within(&request.kind);
                self.advance(held, check, Some(answer), &session.config().limits, host)
            }
            (Some((held, check, _)), answer) => self.advance(held, check, Some(answer), &session.config().limits, host),
            (None, _) => Verdict::Fail(MontyException::new("RuntimeError", "the session is not paused")),
        }
    }

    fn advance(
        &mut self,
        mut held: Held,
        check: Check,
        answer: Option<Answer>,
        limits: &ResourceLimits,
        host: &mut dyn Host,
    ) -> Verdict {
        let Some(state) = &mut self.state else { return held.run() };
        if self.stops >= MAX_STOPS && !held.is_skipped {
            let message = format!("the type checker was stopped {MAX_STOPS} times, and checks no more in this session");
            return Verdict::Fail(MontyException::new("RuntimeError", message));
        }
        let (started, earlier) = (host.execution_time(), held.spent);
        let spent = |host: &mut dyn Host| earlier.saturating_add(host.execution_time().saturating_sub(started));
        // A check that ends soon is better waited for than stopped.
        let watch = || match spent(host).checked_sub(FREE_TIME) {
            Some(used) => host.check_interrupt().and_then(|()| check_time(used, limits)),
            None => Ok(()),
        };
        let memory = limits.max_memory.and_then(|limit| limit.saturating_add(FREE_MEMORY).try_into().ok());
        let context = state.context.clone();
        let job = move |engine: &mut Engine| check.advance(answer, context, engine);
        let outcome = match self.stops < MAX_STOPS {
            true => self.sidecar.run(memory.unwrap_or(usize::MAX), job, watch).inspect_err(|_| self.stops += 1),
            false => Err(Stop::Broke),
        };
        held.spent = spent(host);
        match outcome {
            Ok(Outcome::Accepted(context)) => match host.check_interrupt() {
                Ok(()) => state.context = context,
                Err(interrupt) => return Verdict::Fail(interrupt),
            },
            Ok(Outcome::Rejected(report)) => {
                let mut exception = MontyException::new("TypeError", report);
                (exception.rendered, exception.from_type_checker) = (exception.message.clone(), true);
                return Verdict::Fail(exception);
            }
            Ok(Outcome::Ask(check, kind)) => {
                // The interpreter numbers its own requests from 1.
                let request = Request { call_id: 0, position: SourceRange::default(), kind };
                state.paused = Some((held, check, request.clone()));
                return Verdict::Ask(request);
            }
            Err(Stop::Abandoned(exception)) => return Verdict::Fail(exception),
            Err(Stop::OutOfMemory) if !held.is_skipped => {
                return Verdict::Fail(MontyException::new("MemoryError", "memory limit exceeded while checking types"));
            }
            // A fault of the checker's is no reason to refuse a program.
            Err(Stop::Broke | Stop::OutOfMemory) => state.context.forget_types(),
        }
        held.run()
    }
}

impl Held {
    fn run(self) -> Verdict {
        let Self { code, inputs, cwd, initial_cwd, spent, .. } = self;
        Verdict::Run(Feed { code, inputs, cwd, initial_cwd, ..Feed::default() }, spent.saturating_sub(FREE_TIME))
    }
}

fn check_time(used: Duration, limits: &ResourceLimits) -> Result<(), MontyException> {
    match limits.max_feed_duration.into_iter().chain(limits.max_turn_duration).min().filter(|&most| used > most) {
        Some(most) => {
            let message = format!("time limit exceeded while checking types: {used:?} > {most:?}");
            Err(MontyException::new("TimeoutError", message))
        }
        None => Ok(()),
    }
}

//! Paused runs. Each owns its interpreter, so pausing copies nothing, and resumes once.

use std::cell::RefCell;
use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use montane_types::{Answer, Call, CallId, MontyException, MontyObject, RequestKind, SourceRange};
use montane_vm::Session;

use crate::options::invalid;
use crate::progress::advance;
use crate::{Hooks, LoadError, Outcome, RunOptions, RunProgress};

type Resumed<T> = Result<RunProgress<T>, MontyException>;

pub(crate) struct Paused<T>(RefCell<Session>, PhantomData<fn() -> T>);

impl<T> fmt::Debug for Paused<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl<T: Outcome> Paused<T> {
    pub fn new(session: Session) -> Self {
        Self(RefCell::new(session), PhantomData)
    }

    fn resume(self, answer: Answer, hooks: &mut Hooks) -> Resumed<T> {
        let mut session = self.0.into_inner();
        let progress = session.resume_to_request(answer, hooks);
        advance(session, progress, hooks)
    }
}

/// A run that waits for the answer to one call or lookup.
#[derive(Debug)]
pub struct Snapshot<T = MontyObject>(pub(crate) Paused<T>);

/// A run whose tasks all wait for futures.
#[derive(Debug)]
pub struct FutureSnapshot<T = MontyObject>(pub(crate) Paused<T>);

/// A run that has used up its slice of steps.
#[derive(Debug)]
pub struct Preempted<T = MontyObject>(pub(crate) Paused<T>);

macro_rules! snapshot {
    ($name:ident: $($pause:pat => $snapshot:expr),*) => {
        impl<T: Outcome> $name<T> {
            /// The whole state, as bytes that this or any later release can load any number of times.
            pub fn dump(&self) -> Vec<u8> {
                self.0.0.borrow_mut().dump()
            }

            /// As [`dump`](Self::dump), which panics where a module of your own refuses to be saved.
            pub fn try_dump(&self) -> Result<Vec<u8>, crate::SaveError> {
                self.0.0.borrow_mut().try_dump()
            }

            /// Loads a dump under the default limits; [`RunProgress::load`] takes others, and any kind of pause.
            pub fn load(dump: &[u8]) -> Result<Self, LoadError> {
                match RunProgress::load(dump, RunOptions::default())? {
                    $($pause => Ok($snapshot),)*
                    _ => Err(invalid("it holds another kind of pause")),
                }
            }

            /// Ends the run with an exception that the program cannot catch.
            pub fn abort<'a>(self, exception: MontyException, hooks: impl Into<Hooks<'a>>) -> Resumed<T> {
                self.0.resume(Answer::Abort(exception), &mut hooks.into())
            }

            /// A short `repr` of each global, and of each variable of the innermost frame.
            pub fn variables(&self) -> Vec<(String, String)> {
                self.0.0.borrow_mut().variables()
            }
        }

        crate::serde_as_dump!($name<T>);
    };
}

snapshot!(Snapshot:
    RunProgress::FunctionCall(call) => call.snapshot,
    RunProgress::OsCall(call) => call.snapshot,
    RunProgress::NameLookup(lookup) => lookup.snapshot
);
snapshot!(FutureSnapshot: RunProgress::ResolveFutures(waiting) => waiting);
snapshot!(Preempted: RunProgress::Preempted(preempted) => preempted);

impl<T: Outcome> Snapshot<T> {
    /// Resumes with an [`ExternalResult`](crate::ExternalResult), or with the answer of a mount table.
    pub fn run<'a>(self, result: impl Into<Answer>, hooks: impl Into<Hooks<'a>>) -> Resumed<T> {
        self.0.resume(result.into(), &mut hooks.into())
    }

    /// The source of the call or name.
    pub fn position(&self) -> SourceRange {
        self.0.0.borrow().pending_request().map(|request| request.position.clone()).unwrap_or_default()
    }
}

impl<T: Outcome> FutureSnapshot<T> {
    fn awaited(&self) -> (Vec<CallId>, Option<Duration>) {
        match self.0.0.borrow().pending_request().map(|request| &request.kind) {
            Some(RequestKind::Futures { pending, timeout }) => (pending.clone(), *timeout),
            _ => Default::default(),
        }
    }

    /// The calls whose results the run waits for.
    pub fn pending_call_ids(&self) -> Vec<CallId> {
        self.awaited().0
    }

    /// The calls themselves, so that a new host can issue them again. A sleep is `system.async_sleep(seconds)`.
    pub fn pending_calls(&self) -> Vec<(CallId, Call)> {
        self.0.0.borrow_mut().pending_calls()
    }

    /// How long until one of the program's timeouts expires. Resume then, even with no results.
    pub fn timeout(&self) -> Option<Duration> {
        self.awaited().1
    }

    /// Settles any of the pending calls.
    pub fn resume<'a>(
        self,
        results: Vec<(CallId, Result<MontyObject, MontyException>)>,
        hooks: impl Into<Hooks<'a>>,
    ) -> Resumed<T> {
        let settled = results.into_iter().map(|(id, result)| (id, result.map(Into::into))).collect();
        self.0.resume(Answer::Settled(settled), &mut hooks.into())
    }
}

impl<T: Outcome> Preempted<T> {
    /// Runs the next slice.
    pub fn resume<'a>(self, hooks: impl Into<Hooks<'a>>) -> Resumed<T> {
        self.0.resume(Answer::Continue, &mut hooks.into())
    }
}

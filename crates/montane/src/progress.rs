//! Where a run stands, and what the host can answer.

use std::ops::ControlFlow;

use montane_driver::Driver;
use montane_types::{
    Answer, Call, CallId, MontyException, MontyObject, ObjectId, OsFunction, PackedError, Progress, Request,
    RequestKind,
};
use montane_vm::Session;

use crate::options::invalid;
use crate::snapshot::Paused;
use crate::{FutureSnapshot, Hooks, LoadError, Preempted, RunOptions, Snapshot};

/// The end of a run, or a pause whose snapshot owns the interpreter. `T` is what the end gives.
#[derive(Debug)]
pub enum RunProgress<T = MontyObject> {
    /// The run has ended.
    Complete(T),
    /// It calls a host function.
    FunctionCall(FunctionCall<T>),
    /// It asks for something of the operating system.
    OsCall(OsCall<T>),
    /// It reads a name that is not defined.
    NameLookup(NameLookup<T>),
    /// Every task waits for a call that was answered with a future, or for an `asyncio.sleep`.
    ResolveFutures(FutureSnapshot<T>),
    /// The slice of steps ran out.
    Preempted(Preempted<T>),
}

/// A run that is paused in a call of a host function.
#[derive(Debug)]
pub struct FunctionCall<T = MontyObject> {
    /// The name by which the program called it.
    pub function_name: String,
    /// The positional arguments.
    pub args: Vec<MontyObject>,
    /// Each keyword with its value, in the order of the call.
    pub kwargs: Vec<(MontyObject, MontyObject)>,
    /// Names the call, should it be answered with a future.
    pub call_id: CallId,
    /// The host object whose method this is.
    pub object_id: Option<ObjectId>,
    /// The paused run, to resume with the result or to dump.
    pub snapshot: Snapshot<T>,
}

/// A run that is paused in an OS call.
#[derive(Debug)]
pub struct OsCall<T = MontyObject> {
    /// The name and arguments, as `MountTable::handle_os_call` takes them.
    pub call: Call,
    /// Names the call, should it be answered with a future.
    pub call_id: CallId,
    /// The paused run, to resume with the result or to dump.
    pub snapshot: Snapshot<T>,
}

/// A run that is paused at a name which only the host can know.
#[derive(Debug)]
pub struct NameLookup<T = MontyObject> {
    /// The variable or attribute.
    pub name: String,
    /// The host object whose attribute this is.
    pub object_id: Option<ObjectId>,
    /// The paused run, to resume with the value or to dump.
    pub snapshot: Snapshot<T>,
}

/// The host's answer to a call or a lookup.
#[derive(Clone, Debug, PartialEq)]
pub enum ExternalResult {
    /// The call returns this.
    Return(MontyObject),
    /// The call raises this, which the program can catch.
    Error(MontyException),
    /// The call gives an awaitable, to be settled later under its call id.
    Future,
    /// There is no such name or OS call, and the interpreter raises its own error for that.
    NotFound,
}

impl From<ExternalResult> for Answer {
    fn from(result: ExternalResult) -> Self {
        match result {
            ExternalResult::Return(value) => Self::Return(value.pack()),
            ExternalResult::Error(exception) => Self::Raise(exception),
            ExternalResult::Future => Self::Future,
            ExternalResult::NotFound => Self::NotFound,
        }
    }
}

/// What a run gives at its end: a program's value, or a [`FeedEnd`](crate::FeedEnd).
pub trait Outcome: Sized {
    #[doc(hidden)]
    fn of(session: Session, result: Result<MontyObject, MontyException>) -> Result<Self, MontyException>;
}

impl Outcome for MontyObject {
    fn of(_: Session, result: Result<MontyObject, MontyException>) -> Result<Self, MontyException> {
        result
    }
}

impl<T: Outcome> RunProgress<T> {
    /// The outcome, or `None` if the run is paused.
    pub fn into_complete(self) -> Option<T> {
        if let Self::Complete(outcome) = self { Some(outcome) } else { None }
    }

    /// The pause that a dump of any snapshot holds. The stricter of its limits and the given ones apply.
    pub fn load(dump: &[u8], options: impl Into<RunOptions>) -> Result<Self, LoadError> {
        let session = options.into().load_session(dump)?;
        match session.pending_request() {
            Some(_) => Self::at_request(session).map_err(|(_, error)| invalid(error)),
            None if session.is_idle() => Err(invalid("it holds no paused run")),
            None => Ok(Self::Preempted(Preempted(Paused::new(session)))),
        }
    }

    /// Gives the session back if the arguments of a call make no tree.
    #[inline]
    fn at_request(session: Session) -> Result<Self, (Session, PackedError)> {
        let snapshot = |session| Snapshot(Paused::new(session));
        Ok(match session.pending_request() {
            Some(&Request { call_id, kind: RequestKind::Function(ref call), .. }) => {
                let (args, kwargs) = match call.to_objects() {
                    Ok(both) => both,
                    Err(error) => return Err((session, error)),
                };
                let (function_name, object_id) = (call.name.clone(), call.object);
                Self::FunctionCall(FunctionCall {
                    function_name,
                    args,
                    kwargs,
                    call_id,
                    object_id,
                    snapshot: snapshot(session),
                })
            }
            Some(&Request { call_id, kind: RequestKind::Os(ref call), .. }) => {
                Self::OsCall(OsCall { call: call.clone(), call_id, snapshot: snapshot(session) })
            }
            Some(Request { kind: RequestKind::Lookup { name, object }, .. }) => {
                Self::NameLookup(NameLookup { name: name.clone(), object_id: *object, snapshot: snapshot(session) })
            }
            _ => Self::ResolveFutures(FutureSnapshot(Paused::new(session))),
        })
    }
}

/// Goes on until there is something for the host to see. `None` stands for the session's pending request.
#[inline]
pub(crate) fn advance<T: Outcome>(
    mut session: Session,
    mut progress: Option<Progress>,
    hooks: &mut Hooks,
) -> Result<RunProgress<T>, MontyException> {
    let asks = |session: &Session, function: OsFunction| matches!(session.pending_request(), Some(Request { kind: RequestKind::Os(call), .. }) if call.name == function.name());
    loop {
        let answer = match progress {
            Some(Progress::Complete(value)) => {
                return T::of(session, value.to_object().map_err(Into::into)).map(RunProgress::Complete);
            }
            Some(Progress::Failed(exception)) => return T::of(session, Err(exception)).map(RunProgress::Complete),
            Some(Progress::Preempted) => return Ok(RunProgress::Preempted(Preempted(Paused::new(session)))),
            _ if asks(&session, OsFunction::SystemAsyncSleep) => Answer::Future,
            _ if asks(&session, OsFunction::Describe) => Answer::NotFound,
            _ if asks_whether_images_are_taken(&session) => Answer::Return(montane_types::Packed::NONE),
            _ => match RunProgress::at_request(session) {
                Ok(paused) => return Ok(paused),
                Err((returned, error)) => {
                    session = returned;
                    Answer::Raise(error.into())
                }
            },
        };
        progress = session.resume_to_request(answer, hooks);
    }
}

/// Only the host's answer to a real image can tell.
fn asks_whether_images_are_taken(session: &Session) -> bool {
    let Some(Request { kind: RequestKind::Os(call), .. }) = session.pending_request() else { return false };
    call.name == OsFunction::ShowImage.name() && call.args.is_none()
}

/// Goes on to the end, as a host that has nothing to give but time.
pub(crate) fn run_unattended(
    session: &mut Session,
    mut progress: Progress,
    hooks: &mut Hooks,
) -> Result<MontyObject, MontyException> {
    let mut driver = Driver::new(session.config().limits);
    loop {
        match driver.attend(progress, &mut ()) {
            ControlFlow::Break(outcome) => return Ok(outcome?.to_object()?),
            ControlFlow::Continue(answer) => progress = session.resume(answer, hooks),
        }
    }
}

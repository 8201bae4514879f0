//! What a paused program asks, and what the host answers.

use crate::{MontyException, Packed};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::time::Duration;

/// Unique within a session, across its dumps too.
pub type CallId = u64;

/// The UUID of a host object, class or module.
pub type ObjectId = [u8; 16];

/// A span of source, in UTF-8 bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceRange {
    /// The source's name, such as `<python-input-0>`.
    pub filename: Arc<str>,
    /// The offset of its first byte.
    pub start: u32,
    /// The offset just after its last byte.
    pub end: u32,
}

/// Where a feed stands when the interpreter returns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Progress {
    /// It ended, with the value of its last expression.
    Complete(Packed),
    /// It ended with an exception.
    Failed(MontyException),
    /// It waits for the host to answer.
    Paused(Request),
    /// The slice of steps ran out, or the host asked for a pause. [`Answer::Continue`] goes on.
    Preempted,
}

/// What a paused feed wants from its host.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// Names the request, should it be answered with a future.
    pub call_id: CallId,
    /// The expression that made it.
    pub position: SourceRange,
    /// What is asked.
    pub kind: RequestKind,
}

/// The things that a program can ask for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RequestKind {
    /// A call of a host function or of an undefined name, or, with an `object`, of a member of a host object.
    /// A host class is constructed by the member `__call__`.
    Function(Call),
    /// A call from the table of OS calls.
    Os(Call),
    /// An undefined name, or, with an `object`, an attribute of a host object.
    Lookup {
        /// The variable or attribute.
        name: String,
        /// The host object whose attribute it is.
        object: Option<ObjectId>,
    },
    /// Every task waits. The host answers [`Answer::Settled`] once it has a result for one of `pending`, or with no
    /// results when `timeout` has passed.
    Futures {
        /// The calls that were answered with a future and are not settled.
        pending: Vec<CallId>,
        /// How long until the program's next timer.
        timeout: Option<Duration>,
    },
}

/// A call for the host to make.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Call {
    /// The function, member or OS call.
    pub name: String,
    /// The host object whose member it is.
    pub object: Option<ObjectId>,
    /// A tuple, or `None` for no arguments.
    pub args: Packed,
    /// A dict, or `None` for no keywords.
    pub kwargs: Packed,
    /// The result is awaited at once and no other task can run, so the host may wait for a coroutine itself and
    /// answer [`Answer::Awaited`].
    pub eager_await: bool,
}

impl Call {
    /// A call with positional arguments only.
    pub fn new(name: impl Into<String>, args: Packed) -> Self {
        Self { name: name.into(), args, ..Self::default() }
    }
}

/// The outcome of a call that was answered with a future.
pub type Settled = (CallId, Result<Packed, MontyException>);

/// How a host lets a paused feed go on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    /// The call or name evaluates to this.
    Return(Packed),
    /// It raises this, which the program can catch.
    Raise(MontyException),
    /// The call evaluates to an awaitable, which the host settles later under the request's call id.
    Future,
    /// The call evaluates to an awaitable that already has this outcome.
    Awaited(Result<Packed, MontyException>),
    /// The host has no such name, member or OS call, and the interpreter raises its own error for that.
    NotFound,
    /// Answers [`RequestKind::Futures`], for any subset of the pending calls.
    Settled(Vec<Settled>),
    /// Answers [`Progress::Preempted`].
    Continue,
    /// Ends the feed with an exception that the program cannot catch.
    Abort(MontyException),
    /// As [`Self::Future`], for a call that the host is running and would cancel when the feed ends. If the program
    /// forgets to await it, the feed waits for it before it ends.
    Started,
}

impl From<Result<Packed, MontyException>> for Answer {
    fn from(result: Result<Packed, MontyException>) -> Self {
        result.map_or_else(Self::Raise, Self::Return)
    }
}

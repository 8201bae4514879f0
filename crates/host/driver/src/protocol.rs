//! The messages between a host and a worker, whatever carries them.
//!
//! The host speaks first. `Open`, `Interrupt`, `Preempt` and `Close` get no reply; every other command gets exactly
//! one, after any number of `Print`s.

use montane_types::{
    Answer, Call, CallId, Feed, Grants, MontyException, Packed, Progress, Request, RequestKind, ResourceLimits,
    SessionConfig, Stream, TypeCheck,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// A host and its workers must be of one release.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The clock that a worker's duration limits run on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExecutionClock {
    #[default]
    Wall,
    /// The worker's processor time, which other load on the machine does not advance.
    Cpu,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Open {
    /// First, so that any release can read it.
    pub version: String,
    pub config: SessionConfig,
    pub clock: ExecutionClock,
    /// How long output may wait in the worker; zero sends each line.
    pub print_flush_interval: Duration,
    pub type_check: Option<TypeCheck>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Command {
    /// Starts a new session.
    Open(Box<Open>),
    Feed(Feed),
    Resume(Answer),
    /// Ends the feed if it is running. A worker that is idle or paused ignores it.
    Interrupt(MontyException),
    Dump,
    Load(Vec<u8>),
    Variables,
    PendingCalls,
    /// Forgets the session.
    Close,
    /// Ends the turn with `Progress::Preempted`, if one is running, so that the session can be dumped.
    Preempt,
    /// As `Load`, for a host that answers other things than the one that made the dump.
    LoadGranting(Vec<u8>, Grants),
    /// A request of [`montane_types::WorkspaceFiles`].
    Files(Packed),
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    Print(Stream, String),
    /// The end of a turn, how long the turn took, and whether the workspace has changed files to take.
    Progress(Progress, Duration, bool),
    Dump(Vec<u8>),
    Loaded {
        script_name: String,
        limits: ResourceLimits,
        request: Option<Box<Request>>,
    },
    Variables(Vec<(String, String)>),
    PendingCalls(Vec<(CallId, Call)>),
    /// The command could not be carried out, and the session is as it was.
    Refused(MontyException),
    /// The worker's last words.
    Fatal(String),
    /// As `Loaded`, for a dump of a feed that asks for nothing, and goes on at `Answer::Continue`.
    LoadedPreempted {
        script_name: String,
        limits: ResourceLimits,
    },
    /// The worker holds something that it cannot free, and should serve no other session. The real reply follows.
    Worn,
    Files(Packed),
    /// The worker has checked its packages, or has preloaded them for the next session. It answers no command.
    Ready,
}

/// Why a worker takes only an answer while its program waits inside `hook`.
pub fn refusal_inside(hook: &str) -> MontyException {
    let reason = format!("the session cannot be dumped or inspected while it waits for the host inside {hook}");
    MontyException::new("RuntimeError", reason)
}

pub trait Message: Serialize + DeserializeOwned {
    /// The part that can be large. A transport moves it as it is, and serialises only the rest.
    fn bulk(&mut self) -> Option<&mut Vec<u8>>;
}

impl Message for Command {
    fn bulk(&mut self) -> Option<&mut Vec<u8>> {
        match self {
            Self::Feed(Feed { inputs: value, .. })
            | Self::Files(value)
            | Self::Resume(Answer::Return(value) | Answer::Awaited(Ok(value))) => Some(value.bytes_mut()),
            Self::Load(dump) | Self::LoadGranting(dump, _) => Some(dump),
            _ => None,
        }
    }
}

impl Message for Reply {
    fn bulk(&mut self) -> Option<&mut Vec<u8>> {
        match self {
            Self::Progress(Progress::Complete(value), ..) | Self::Files(value) => Some(value.bytes_mut()),
            Self::Progress(
                Progress::Paused(Request { kind: RequestKind::Function(call) | RequestKind::Os(call), .. }),
                ..,
            ) => Some(call.args.bytes_mut()),
            Self::Dump(dump) => Some(dump),
            _ => None,
        }
    }
}

/// The most memory that a worker may hold under `limits`, and so the largest message that it can honestly send.
///
/// The interpreter counts only the program's heap. The rest is for its own tables, for growing a buffer, and for a
/// result or a dump on its way out.
pub fn hard_memory_cap(limits: &ResourceLimits) -> usize {
    let cap = limits.max_memory.map(|soft| soft.saturating_mul(3).saturating_add(256 << 20));
    cap.and_then(|cap| usize::try_from(cap).ok()).unwrap_or(usize::MAX)
}

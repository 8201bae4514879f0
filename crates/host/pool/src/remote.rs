//! What a session needs of a worker on another machine. `montane-remote` provides it over gRPC.

pub use crate::interrupt::CommandSink;
pub use crate::os::block_sigpipe;
use crate::wire::Wait;
use crate::{DumpKind, PoolError};
use montane_driver::protocol::Reply;
use montane_types::ResourceLimits;
use std::time::Duration;

/// A worker in which a session is open. Dropping it closes the session.
pub struct RemoteWorker {
    /// It never waits and never fails: `replies` tells of a lost connection.
    pub commands: Box<dyn CommandSink>,
    pub replies: Box<dyn ReplySource>,
    /// The session's limits, under the server's caps.
    pub limits: ResourceLimits,
    /// The largest feed, value or dump that the server takes, in bytes.
    pub max_payload: usize,
}

pub trait ReplySource: Send {
    /// An error ends the session.
    fn receive(&mut self, wait: Wait) -> Result<Arrival, PoolError>;
}

pub enum Arrival {
    Reply(Reply),
    Nothing,
    /// The session was on its way to another server, which is no time of the worker's.
    Moving,
}

#[derive(Clone, Debug)]
pub struct RemoteError {
    pub kind: RemoteErrorKind,
    pub message: String,
    /// What the server or a proxy said. `None` if the connection itself failed.
    pub status: Option<RemoteStatus>,
    /// How the connection failed.
    pub transport_error: Option<String>,
}

#[derive(Clone, Debug)]
pub enum RemoteErrorKind {
    /// No session was opened.
    Connect,
    /// The server would not open a session.
    Refused { retryable: bool, retry_after: Option<Duration> },
    /// The session is lost, and its last request may have run.
    Disconnect,
    /// The server handed the session back, with a dump if it could make one, and did not take the last request.
    Shutdown { dump: Option<(Vec<u8>, DumpKind)> },
}

#[derive(Clone, Debug)]
pub struct RemoteStatus {
    /// The name of a gRPC code, such as `UNAVAILABLE`.
    pub code: &'static str,
    pub message: String,
    /// A montane server's reason in one word, such as `full`.
    pub cause: Option<String>,
}

impl From<RemoteError> for PoolError {
    fn from(error: RemoteError) -> Self {
        Self::Remote(Box::new(error))
    }
}

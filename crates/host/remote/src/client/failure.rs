//! What a failed stream means for its session.

use crate::protocol::{CAUSE_KEY, RETRY_AFTER_KEY};
use montane_pool::remote::{RemoteError, RemoteErrorKind, RemoteStatus};
use std::error::Error;
use std::time::Duration;
use tonic::{Code, Status};

pub enum Failure {
    Status(Status),
    /// Found out on this side.
    Transport(String),
}

impl From<Status> for Failure {
    /// tonic reports a broken connection as a status too, which then has a source.
    fn from(status: Status) -> Self {
        status.source().map(explain).map_or(Self::Status(status), Self::Transport)
    }
}

/// An error and its causes, on one line.
pub fn explain(error: &(dyn Error + 'static)) -> String {
    let mut parts: Vec<_> = std::iter::successors(Some(error), |&it| it.source()).map(ToString::to_string).collect();
    parts.dedup();
    let text = parts.join(": ");
    if text.contains("CaUsedAsEndEntity") { format!("{text}. {AUTHORITY_AS_SERVER}") } else { text }
}

/// A plain `openssl req -x509` makes such a certificate, and rustls says only the name of the rule that it breaks.
const AUTHORITY_AS_SERVER: &str = "The server's certificate is marked as a certificate authority, and so cannot also \
    name a server. Make it with `-addext basicConstraints=critical,CA:FALSE -addext subjectAltName=DNS:HOST`";

/// In the order of their numbers.
const CODE_NAMES: [&str; 17] = [
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
];

fn trailer<'a>(status: &'a Status, key: &str) -> Option<&'a str> {
    status.metadata().get(key)?.to_str().ok()
}

impl Failure {
    pub fn nonsense() -> Self {
        Self::Transport("the server sent a message that is malformed or out of turn".to_owned())
    }

    fn refusal(&self) -> Option<RemoteErrorKind> {
        let Self::Status(status) = self else { return None };
        let retryable = match status.code() {
            Code::ResourceExhausted | Code::Unavailable => true,
            Code::Unauthenticated | Code::PermissionDenied | Code::FailedPrecondition | Code::InvalidArgument => false,
            _ => return None,
        };
        let retry_after = trailer(status, RETRY_AFTER_KEY).and_then(|text| text.parse().ok());
        Some(RemoteErrorKind::Refused { retryable, retry_after: retry_after.map(Duration::from_millis) })
    }

    /// Of a stream whose session was never accepted.
    pub fn while_opening(self, url: &str) -> RemoteError {
        match self.refusal() {
            Some(refusal) => self.describe(refusal, &format!("{url} refused the session")),
            None => self.describe(RemoteErrorKind::Connect, &format!("cannot open a session at {url}")),
        }
    }

    pub fn while_open(self, url: &str) -> RemoteError {
        let summary = format!("the session at {url} is lost, and its last request may have run");
        self.describe(RemoteErrorKind::Disconnect, &summary)
    }

    fn describe(self, kind: RemoteErrorKind, summary: &str) -> RemoteError {
        match self {
            Self::Transport(error) => {
                RemoteError { kind, message: format!("{summary}: {error}"), status: None, transport_error: Some(error) }
            }
            Self::Status(status) => {
                let (code, message) = (CODE_NAMES[status.code() as usize], status.message().to_owned());
                let whole = format!("{summary}: {code}: {message}");
                let status = RemoteStatus { code, message, cause: trailer(&status, CAUSE_KEY).map(str::to_owned) };
                RemoteError { kind, message: whole, status: Some(status), transport_error: None }
            }
        }
    }
}

//! What crosses the boundary of a sandbox: values, requests, errors and limits.
#![warn(missing_docs)]

mod config;
mod exception;
mod host;
mod object;
mod os;
pub mod packed;
mod request;
mod type_check;

pub use config::{
    ClockPolicy, Feed, OsPolicy, RandomStart, ResourceLimits, SessionConfig, SleepPolicy, TimeZonePolicy,
};
pub use exception::{ExceptionInfo, Frame, MontyException, OsErrorInfo};
pub use host::{Host, ResourceTracker, Stream, Usage};
pub use object::MontyObject;
pub use os::{Errno, OsFunction, OsService, collapse_path};
pub use packed::{Item, Kind, Packed, PackedError, Reader, Writer};
pub use request::{Answer, Call, CallId, ObjectId, Progress, Request, RequestKind, Settled, SourceRange};
pub use type_check::{TypeCheck, TypeCheckFormat};

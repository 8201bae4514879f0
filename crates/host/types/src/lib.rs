//! What crosses the boundary of a sandbox: values, requests, errors and limits.
#![warn(missing_docs)]

mod array;
mod config;
mod exception;
mod host;
mod image;
mod module_search;
mod object;
mod os;
pub mod packed;
mod request;
mod type_check;
mod workspace;

pub use array::Element;
pub use config::{
    ClockPolicy, Feed, OsPolicy, RandomStart, ResourceLimits, SessionConfig, SleepPolicy, TimeZonePolicy,
};
pub use exception::{ExceptionInfo, Frame, MontyException, OsErrorInfo};
pub use host::{Host, ResourceTracker, StandardStreams, Stream, Usage};
pub use image::Image;
pub use module_search::{Candidate, ModuleSearch};
pub use object::MontyObject;
pub use os::{Errno, OsFunction, OsService, collapse_path};
pub use packed::{Item, Kind, Packed, PackedError, Reader, Writer};
pub use request::{Answer, Call, CallId, ObjectId, Progress, Request, RequestKind, Settled, SourceRange};
pub use type_check::{TypeCheck, TypeCheckFormat};
pub use workspace::{
    Grants, NAME_MAX, PATH_MAX, WORKSPACE_DIRECTORY, Workspace, WorkspaceFiles, changed_files_request, workspace_path,
};

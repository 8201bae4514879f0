//! The files of a sandbox: host directories that are mounted into it, and its workspace.
//!
//! A [`MountSpec`] holds a directory open. A [`MountTable`] lasts for one feed and answers its OS calls. Every access
//! is relative to the held descriptor, so confinement never rests on a check of a path's spelling.
//!
//! [`SessionFiles`] is the same table over one overlay that has no directory beneath it.
//!
//! Paths are the bytes of a Python `str`: UTF-8 in which `U+DC80..=U+DCFF` stand for undecodable bytes.

mod calls;
mod error;
mod fixed;
mod history;
#[cfg(feature = "directories")]
mod host_dir;
#[cfg(feature = "directories")]
mod host_names;
mod mount;
mod names;
mod overlay;
mod scan;
#[cfg(feature = "directories")]
mod spec;
mod store;
mod table;
mod workspace;

pub use error::{FsError, MountError};
pub use fixed::FixedFiles;
pub use mount::DIRECTORY_WRITE_BYTES;
#[cfg(feature = "directories")]
pub use spec::{DEFAULT_MEMORY_USAGE_LIMIT, MountMode, MountSpec};
pub use table::MountTable;
pub use workspace::{Conditions, Refusal, Route, SessionFiles};

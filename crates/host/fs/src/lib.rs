//! Host directories mounted into a sandbox.
//!
//! A [`MountSpec`] holds a directory open. A [`MountTable`] lasts for one feed and answers its OS calls. Every access
//! is relative to the held descriptor, so confinement never rests on a check of a path's spelling.
//!
//! Paths are the bytes of a Python `str`: UTF-8 in which `U+DC80..=U+DCFF` stand for undecodable bytes.

mod calls;
mod error;
mod host_dir;
mod mount;
mod names;
mod overlay;
mod scan;
mod spec;
mod store;
mod table;

pub use error::{FsError, MountError};
pub use spec::{DEFAULT_MEMORY_USAGE_LIMIT, DIRECTORY_WRITE_BYTES, MountMode, MountSpec};
pub use table::MountTable;

//! Bundles: immutable files of compiled code, data and metadata, made from wheels.
//!
//! Opening one reads nothing. Its index, a wheel's list of files, a module and each function in that are read, checked
//! and decoded when they are first used, once for all the sessions of a process. A bundle need not be trusted.
#![warn(missing_docs)]

mod bundle;
#[cfg(not(target_family = "wasm"))]
mod files;
mod format;
mod module;
mod packages;
pub mod standard;
mod wheel;
mod write;

pub use bundle::{Bundle, BundleError, Storage};
pub use bytes::Bytes;
pub use format::WheelId;
pub use module::{Function, Module};
pub use packages::{Packages, ROOT};
pub use wheel::File;
pub use write::{BundleWriter, WheelWriter};

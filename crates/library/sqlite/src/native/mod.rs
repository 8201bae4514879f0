//! Everything that touches SQLite's C interface, and so all of the crate's `unsafe`.
//!
//! Three rules hold throughout. SQLite is only called within a [`Frame`], which its callbacks find through a
//! thread-local. A connection is not entered again from a callback, unless that is an SQL function. And a handle is
//! released only while nothing on the stack uses it.
#![allow(unsafe_code)]

mod blob;
mod builtins;
mod callbacks;
mod database;
mod engine;
mod frame;
mod freeze;
mod memory;
mod run;
mod statement;
mod thaw;
mod transaction;
mod vfs;

use std::ffi::{CStr, c_char};

pub use blob::{BlobHandle, OpenBlob};
pub use callbacks::{Callbacks, Definition, Role};
pub use database::{Database, Link};
pub use engine::Engine;
pub use frame::Frame;
use libsqlite3_sys as ffi;
pub use run::{Rows, Run};
pub use statement::{Columns, Shape};

/// # Safety
/// `text` is null, or a C string that outlives the result.
unsafe fn bytes_of<'a>(text: *const c_char) -> Option<&'a [u8]> {
    // SAFETY: as the caller promises.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_bytes())
}

/// # Safety
/// `text` is null or a C string.
unsafe fn string_of(text: *const c_char) -> Option<String> {
    // SAFETY: as the caller promises.
    unsafe { bytes_of(text) }.map(|bytes| String::from_utf8_lossy(bytes).into_owned())
}

/// # Safety
/// `start` is null, or points at `len` bytes that outlive the result.
unsafe fn slice_of<'a>(start: *const u8, len: i32) -> &'a [u8] {
    // SAFETY: as the caller promises.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, len.max(0) as usize) } }
}

/// Text up to its first zero, as C reads it.
fn c_string(text: impl AsRef<[u8]>) -> std::ffi::CString {
    std::ffi::CString::new(text.as_ref().split(|&byte| byte == 0).next().unwrap_or_default()).unwrap_or_default()
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub fn version() -> String {
    // SAFETY: the string is static.
    unsafe { string_of(ffi::sqlite3_libversion()) }.unwrap_or_default()
}

pub fn is_complete(sql: &str) -> bool {
    // SAFETY: it only reads the text.
    unsafe { ffi::sqlite3_complete(c_string(sql).as_ptr()) != 0 }
}

//! All that the module can do in the world.
#![allow(unsafe_code)]

use montane_types::Packed;
use std::time::Duration;

mod raw {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        pub fn read_order(into: *mut u8);
        pub fn emit(step: *const u8, size: usize);
        pub fn emit_and_wait(step: *const u8, size: usize) -> usize;
        pub fn fetch(url: *const u8, size: usize, start: f64, end: f64) -> isize;
        pub fn fill_randomly(into: *mut u8, size: usize);
        pub safe fn can_wait() -> bool;
        pub safe fn has_call_stack() -> bool;
        pub safe fn is_interrupted() -> bool;
        pub safe fn monotonic_millis() -> f64;
        pub safe fn unix_millis() -> f64;
    }

    unsafe extern "C" {
        pub fn __wasm_call_ctors();
    }
}

pub use raw::{can_wait, has_call_stack, is_interrupted};

/// Registers the builtins. Without this call, the linker would add one to every export.
pub fn run_constructors() {
    // SAFETY: the only constructors are those of `inventory`, which may run at any time.
    unsafe { raw::__wasm_call_ctors() }
}

/// The order that is waiting, which has this size.
pub fn order(size: usize) -> Vec<u8> {
    let mut order = vec![0; size];
    // SAFETY: the host writes as many bytes as it announced.
    unsafe { raw::read_order(order.as_mut_ptr()) };
    order
}

pub fn emit(step: &Packed) {
    // SAFETY: the host copies these bytes.
    unsafe { raw::emit(step.as_bytes().as_ptr(), step.as_bytes().len()) }
}

/// Emits a step, and blocks until the next order. It needs [`can_wait`].
pub fn emit_and_wait(step: &Packed) -> Vec<u8> {
    // SAFETY: the host copies these bytes.
    order(unsafe { raw::emit_and_wait(step.as_bytes().as_ptr(), step.as_bytes().len()) })
}

/// Blocks until the server has sent this part of a file, or says why it has not.
pub fn fetch(url: &str, range: std::ops::Range<u64>) -> Result<Vec<u8>, String> {
    // SAFETY: the host copies these bytes.
    let size = unsafe { raw::fetch(url.as_ptr(), url.len(), range.start as f64, range.end as f64) };
    let bytes = order(size.unsigned_abs());
    if size < 0 { Err(String::from_utf8_lossy(&bytes).into_owned()) } else { Ok(bytes) }
}

pub fn fill_randomly(buffer: &mut [u8]) {
    // SAFETY: the host writes only these bytes.
    unsafe { raw::fill_randomly(buffer.as_mut_ptr(), buffer.len()) }
}

fn from_millis(millis: f64) -> Duration {
    Duration::try_from_secs_f64(millis / 1e3).unwrap_or_default()
}

pub fn monotonic() -> Duration {
    from_millis(raw::monotonic_millis())
}

pub fn wall_clock() -> Duration {
    from_millis(raw::unix_millis())
}

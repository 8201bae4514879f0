//! SQLite's allocator, which counts against the memory limit of the session that is calling it.
//!
//! It is also the one callback that deep recursion and long function calls cannot avoid, so it guards the stack and the
//! time limit too.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::ptr;

use libsqlite3_sys as ffi;
use montane_vm::prelude::*;

use super::Frame;

/// Each block starts with its size.
const PREFIX: usize = 8;
/// The session is charged in steps of this size.
const GRAIN: usize = 64 << 10;

#[derive(Default)]
pub(super) struct Meter {
    used: Cell<usize>,
    charged: Cell<usize>,
    charge: Charge,
    /// How many blocks of at least a grain are allocated, by their power of two.
    large: [Cell<u32>; 32],
    /// At least half the size of the largest, or 0.
    pub largest: Cell<usize>,
}

impl Meter {
    fn count_large(&self, bytes: usize, change: i32) {
        let count = &self.large[bytes.ilog2() as usize % 32];
        count.set(count.get().saturating_add_signed(change));
        self.largest.set(self.large.iter().rposition(|count| count.get() > 0).map_or(0, |power| 1 << power));
    }

    fn set_charge(&self, bytes: usize) {
        self.charged.set(bytes);
        self.charge.resize(bytes);
    }

    /// Gives back what is no longer used.
    pub fn settle(&self) {
        if self.charged.get() > self.used.get() + 2 * GRAIN {
            self.set_charge(self.used.get() + GRAIN);
        }
    }
}

impl Frame<'_> {
    #[inline]
    fn admit(&self, bytes: usize) -> bool {
        let meter = &self.engine.meter;
        if self.is_out_of_stack() || meter.used.get() + bytes > meter.charged.get() && !self.pay_for(bytes) {
            return false;
        }
        if bytes >= GRAIN && !self.admit_large(bytes) {
            return false;
        }
        meter.used.set(meter.used.get() + bytes);
        true
    }

    #[cold]
    fn pay_for(&self, bytes: usize) -> bool {
        let meter = &self.engine.meter;
        let wanted = meter.used.get() + bytes + GRAIN;
        let fits = self.has_room_for(wanted - meter.charged.get());
        if fits {
            meter.set_charge(wanted);
        }
        fits
    }

    #[cold]
    fn admit_large(&self, bytes: usize) -> bool {
        let has_time = self.attempt(|vm| vm.charge_bytes(bytes)).is_some() || !self.has_host;
        if has_time {
            self.engine.meter.count_large(bytes, 1);
            self.pace();
        }
        has_time
    }

    #[inline]
    fn discharge(&self, bytes: usize) {
        let meter = &self.engine.meter;
        meter.used.set(meter.used.get().saturating_sub(bytes));
        if bytes >= GRAIN {
            meter.count_large(bytes, -1);
        }
    }
}

fn layout(bytes: usize) -> Layout {
    Layout::from_size_align(PREFIX + bytes, 8).expect("SQLite asks for less than 2 GiB")
}

/// Makes the block that `allocate` gives SQLite's. With no frame, SQLite is setting itself up.
unsafe fn counted(bytes: usize, allocate: impl FnOnce() -> *mut u8) -> *mut c_void {
    if bytes > i32::MAX as usize - 2 * PREFIX || Frame::current(|frame| frame.admit(bytes)) == Some(false) {
        return ptr::null_mut();
    }
    let block = allocate();
    if block.is_null() {
        Frame::current(|frame| frame.discharge(bytes));
        return ptr::null_mut();
    }
    // SAFETY: the block has room for the prefix, and is aligned for it.
    unsafe {
        block.cast::<u64>().write(bytes as u64);
        block.add(PREFIX).cast()
    }
}

// SAFETY (each function): SQLite passes only blocks that these have given it, never null, and sizes above zero.
unsafe extern "C" fn allocate(bytes: c_int) -> *mut c_void {
    unsafe { counted(bytes as usize, || alloc::alloc(layout(bytes as usize))) }
}

unsafe extern "C" fn size(block: *mut c_void) -> c_int {
    unsafe { block.byte_sub(PREFIX).cast::<u64>().read() as c_int }
}

unsafe extern "C" fn free(block: *mut c_void) {
    let bytes = unsafe { size(block) } as usize;
    Frame::current(|frame| frame.discharge(bytes));
    unsafe { alloc::dealloc(block.byte_sub(PREFIX).cast(), layout(bytes)) }
}

unsafe extern "C" fn reallocate(block: *mut c_void, bytes: c_int) -> *mut c_void {
    let (old, new) = (unsafe { size(block) } as usize, bytes as usize);
    let moved = unsafe { counted(new, || alloc::realloc(block.byte_sub(PREFIX).cast(), layout(old), PREFIX + new)) };
    if !moved.is_null() {
        Frame::current(|frame| frame.discharge(old));
    }
    moved
}

extern "C" fn round_up(bytes: c_int) -> c_int {
    bytes.saturating_add(7) & !7
}

extern "C" fn start(_: *mut c_void) -> c_int {
    ffi::SQLITE_OK
}

/// False if something else in the process has already started SQLite.
pub(super) fn install() -> bool {
    let methods = ffi::sqlite3_mem_methods {
        xMalloc: Some(allocate),
        xFree: Some(free),
        xRealloc: Some(reallocate),
        xSize: Some(size),
        xRoundup: Some(round_up),
        xInit: Some(start),
        xShutdown: None,
        pAppData: ptr::null_mut(),
    };
    // SAFETY: the arguments are those that the options take, and SQLite copies the methods.
    unsafe {
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_MALLOC, &raw const methods) == ffi::SQLITE_OK
            && ffi::sqlite3_config(ffi::SQLITE_CONFIG_MEMSTATUS, 0) == ffi::SQLITE_OK
    }
}

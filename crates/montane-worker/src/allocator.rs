//! The hard memory cap, behind the interpreter's own limit.
#![allow(unsafe_code)]

use mimalloc::MiMalloc;
use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;

/// After a session that never held more than this, the freed pages are kept for the next one.
const WORTH_RETURNING: isize = 8 << 20;

/// Counts are per thread, since an atomic would cost a quarter of an allocation, and a session runs on one thread.
struct Ledger {
    held: Cell<isize>,
    peak: Cell<isize>,
    cap: Cell<isize>,
}

thread_local! {
    static LEDGER: Ledger = const { Ledger { held: Cell::new(0), peak: Cell::new(0), cap: Cell::new(isize::MAX) } };
}

/// mimalloc, refusing what would take a thread past its cap. A refusal that the caller does not expect aborts the
/// process, and the pool reports a crash.
pub struct CappedAllocator;

impl CappedAllocator {
    /// Lets this thread hold `bytes` more than it does now.
    pub fn set_cap(bytes: usize) {
        LEDGER.with(|ledger| ledger.cap.set(ledger.held.get().saturating_add_unsigned(bytes)));
    }

    /// Gives free pages back to the system, if this thread has held enough for that to matter.
    pub fn return_free_pages() {
        if LEDGER.with(|ledger| ledger.peak.replace(ledger.held.get()) - ledger.held.get()) > WORTH_RETURNING {
            // SAFETY: the call has no preconditions.
            unsafe { libmimalloc_sys::mi_collect(true) };
        }
    }
}

#[inline]
fn charged(growth: isize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    LEDGER.with(|ledger| {
        let held = ledger.held.get().saturating_add(growth);
        if held > ledger.cap.get() && growth > 0 {
            return std::ptr::null_mut();
        }
        let memory = allocate();
        if !memory.is_null() {
            ledger.held.set(held);
            ledger.peak.set(ledger.peak.get().max(held));
        }
        memory
    })
}

// SAFETY: each call is passed on to mimalloc as it came, or fails. The size of a layout never exceeds `isize::MAX`.
unsafe impl GlobalAlloc for CappedAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        charged(layout.size() as isize, || unsafe { MiMalloc.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        charged(layout.size() as isize, || unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        charged(size as isize - layout.size() as isize, || unsafe { MiMalloc.realloc(memory, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        LEDGER.with(|ledger| ledger.held.set(ledger.held.get().wrapping_sub(layout.size() as isize)));
        unsafe { MiMalloc.dealloc(memory, layout) }
    }
}

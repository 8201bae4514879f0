//! The hard memory cap, behind the interpreter's own limit.
#![allow(unsafe_code)]

use mimalloc::MiMalloc;
use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;

/// A thread that holds this much gets huge pages, which spare it a page fault for every 4 KiB that it grows by.
const WORTH_HUGE_PAGES: isize = 6 << 20;

/// How far past a new block huge pages are asked for. mimalloc hands out its arena upwards.
const HUGE_PAGES_AHEAD: isize = 256 << 20;

/// Counts are per thread, since an atomic would cost a quarter of an allocation, and a session runs on one thread.
struct Ledger {
    held: Cell<isize>,
    cap: Cell<isize>,
    /// Holding more than this takes the slow path. It is never above the cap.
    next_look: Cell<isize>,
    has_grown: Cell<bool>,
    at_cap: Cell<Option<fn()>>,
}

thread_local! {
    static LEDGER: Ledger = const {
        Ledger {
            held: Cell::new(0),
            cap: Cell::new(isize::MAX),
            next_look: Cell::new(WORTH_HUGE_PAGES),
            has_grown: Cell::new(false),
            at_cap: Cell::new(None),
        }
    };
}

/// mimalloc, refusing what would take a thread past its cap. A refusal that the caller does not expect aborts the
/// process, and the pool reports a crash.
pub struct CappedAllocator;

impl CappedAllocator {
    /// Lets this thread hold `bytes` more than it does now.
    pub fn set_cap(bytes: usize) {
        LEDGER.with(|ledger| {
            ledger.cap.set(ledger.held.get().saturating_add_unsigned(bytes));
            ledger.next_look.set(ledger.cap.get().min(WORTH_HUGE_PAGES));
            ledger.at_cap.set(None);
        });
    }

    /// As [`set_cap`](Self::set_cap), but at the cap it is lifted and `exit` is called, which must not unwind.
    pub fn set_cap_with_exit(bytes: usize, exit: fn()) {
        Self::set_cap(bytes);
        LEDGER.with(|ledger| ledger.at_cap.set(Some(exit)));
    }

    /// Gives free pages back to the system, if this thread has held enough for that to matter.
    pub fn return_free_pages() {
        if LEDGER.with(|ledger| ledger.has_grown.take()) {
            huge_pages::forbid();
            // SAFETY: the call has no preconditions.
            unsafe { libmimalloc_sys::mi_collect(true) };
        }
    }
}

#[cold]
fn refuse(ledger: &Ledger) -> *mut u8 {
    if let Some(exit) = ledger.at_cap.take() {
        ledger.cap.set(isize::MAX);
        exit();
    }
    std::ptr::null_mut()
}

#[inline]
fn charged(growth: isize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    LEDGER.with(|ledger| {
        let held = ledger.held.get().saturating_add(growth);
        let must_look = held > ledger.next_look.get() && growth > 0;
        let memory = if must_look && held > ledger.cap.get() { refuse(ledger) } else { allocate() };
        if !memory.is_null() {
            ledger.held.set(held);
            if must_look {
                ledger.has_grown.set(true);
                ledger.next_look.set(held.saturating_add(HUGE_PAGES_AHEAD / 4).min(ledger.cap.get()));
                huge_pages::ask_for(memory, growth.saturating_add(HUGE_PAGES_AHEAD) as usize);
            }
        }
        memory
    })
}

/// Both are hints, so their failure does not matter.
#[cfg(target_os = "linux")]
mod huge_pages {
    const SIZE: usize = 2 << 20;

    #[cold]
    pub fn ask_for(start: *mut u8, len: usize) {
        // SAFETY: neither call reads or changes the contents of any memory.
        unsafe {
            libc::prctl(libc::PR_SET_THP_DISABLE, 0_usize, 0_usize, 0_usize, 0_usize);
            libc::madvise(start.map_addr(|address| address & !(SIZE - 1)).cast(), len, libc::MADV_HUGEPAGE);
        }
    }

    pub fn forbid() {
        // SAFETY: the call takes no pointer.
        unsafe { libc::prctl(libc::PR_SET_THP_DISABLE, 1_usize, 0_usize, 0_usize, 0_usize) };
    }
}

#[cfg(not(target_os = "linux"))]
mod huge_pages {
    pub fn ask_for(_start: *mut u8, _len: usize) {}

    pub fn forbid() {}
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

//! A session's memory and step counter.
//!
//! `Drop` has no arguments, so the heap of the running session is reached through a thread-local that
//! [`Heap::enter`] sets. With no session entered, nothing can be allocated. Freeing goes by the page that a cell lies
//! in, so a value that a module has kept elsewhere still goes back to its own heap, which outlives it.
#![allow(unsafe_code)]

mod collect;
mod metered;
mod names;
mod pages;
mod release;
mod weak;

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::ptr::{self, NonNull};

pub use collect::Tracer;
pub use metered::{Charge, Grow, HeapVec, Metered, Recharge, reserve};
pub(crate) use release::release;
pub use weak::{WEAK_REFERENCE, Weak};

use crate::object::Header;
use crate::{Table, Value};

/// No heap outgrows this, so that a 32-bit reference count cannot overflow.
pub(crate) const MAX_HEAP_BYTES: usize = if usize::BITS > 32 { (16u64 << 30) as usize } else { 3 << 29 };
const FIRST_COLLECTION_BYTES: usize = 2 << 20;
const MAX_UNCLOCKED_BYTES: usize = 1 << 20;

thread_local! {
    static CURRENT: Cell<*const Heap> = const { Cell::new(ptr::null()) };
}

/// The heap of the session that this thread has entered. Panics if there is none.
#[inline(always)]
pub(crate) fn heap<'a>() -> &'a Heap {
    #[cold]
    #[inline(never)]
    fn outside_a_session() -> ! {
        panic!("a value can be made or used only while its session runs, in a function of a native module")
    }
    entered_heap().unwrap_or_else(|| outside_a_session())
}

/// For `Drop`, which must not panic.
#[inline(always)]
fn entered_heap<'a>() -> Option<&'a Heap> {
    // SAFETY: `enter` keeps the pointer valid for as long as it is set.
    unsafe { CURRENT.get().as_ref() }
}

/// Python code that `Drop` could not run, waiting for the next safe point.
#[derive(crate::State)]
pub(crate) enum Deferred {
    Finalize(Value),
    WeakCallback { callback: Value, reference: Value },
}

#[repr(C)]
pub(crate) struct Heap {
    /// Steps until the next checkpoint, which is due once this is negative.
    pub fuel: Cell<i64>,
    /// Changes whenever a dict of globals gains, loses or moves an entry. Caching stops at the maximum.
    pub globals_epoch: Cell<u32>,
    release_depth: Cell<u32>,
    /// The place, key and hash of a global that was deleted from the end of its dict. `except … as name` does that on
    /// every pass of a loop, so binding the name again changes no epoch.
    pub vacated_global: Cell<Option<(usize, u64, i64)>>,
    /// Containers that may still be allocated before `gc_interval` asks for a collection.
    until_collection: Cell<u64>,
    pages: pages::Pages,
    /// Fuel that was set aside to bring a checkpoint forward, and has not been spent.
    pub banked_fuel: Cell<i64>,
    /// Bytes held outside pages.
    outside: Cell<usize>,
    pub limit: Cell<usize>,
    /// The heap grew past its limit or its collection threshold since the last checkpoint.
    grew: Cell<bool>,
    next_collection: Cell<usize>,
    gc_interval: Cell<u64>,
    pub gc_enabled: Cell<bool>,
    /// Set while some object is half built or half destroyed.
    pub collection_barred: Cell<bool>,
    too_deep_to_release: RefCell<Vec<NonNull<Header>>>,
    pub deferred: RefCell<VecDeque<Deferred>>,
    pub side: weak::SideTable,
    names: RefCell<Table>,
    next_tag: Cell<u64>,
    /// Bytes that were worked on since the clock was last read, whether or not steps paid for them.
    unclocked: Cell<usize>,
}

/// Restores the previous session, if sessions nest, when dropped.
pub(crate) struct Entered(*const Heap);

impl Drop for Entered {
    fn drop(&mut self) {
        CURRENT.set(self.0);
    }
}

impl Heap {
    pub fn new() -> Self {
        Self {
            fuel: Cell::new(0),
            globals_epoch: Cell::new(1),
            release_depth: Cell::new(0),
            vacated_global: Cell::new(None),
            until_collection: Cell::new(u64::MAX),
            pages: pages::Pages::new(),
            banked_fuel: Cell::new(0),
            outside: Cell::new(0),
            limit: Cell::new(MAX_HEAP_BYTES),
            grew: Cell::new(false),
            next_collection: Cell::new(FIRST_COLLECTION_BYTES),
            gc_interval: Cell::new(u64::MAX),
            gc_enabled: Cell::new(true),
            collection_barred: Cell::new(false),
            too_deep_to_release: RefCell::default(),
            deferred: RefCell::default(),
            side: weak::SideTable::default(),
            names: RefCell::default(),
            next_tag: Cell::new(1),
            unclocked: Cell::new(0),
        }
    }

    /// # Safety
    /// The heap must neither move nor be dropped before the result is.
    pub unsafe fn enter(&self) -> Entered {
        Entered(CURRENT.replace(self))
    }

    /// The bytes that count against the memory limit.
    pub fn used(&self) -> usize {
        self.pages.reserved() + self.outside.get()
    }

    fn occupied(&self) -> usize {
        self.pages.occupied() + self.outside.get()
    }

    pub fn set_gc_interval(&self, allocations: Option<u64>) {
        self.gc_interval.set(allocations.unwrap_or(u64::MAX).max(1));
        self.until_collection.set(self.gc_interval.get());
    }

    /// Makes the next charge reach a checkpoint, without changing the count of steps.
    #[cold]
    pub fn request_checkpoint(&self) {
        let fuel = self.fuel.get();
        if fuel >= 0 {
            self.banked_fuel.set(self.banked_fuel.get() + fuel + 1);
            self.fuel.set(-1);
        }
    }

    /// Brings a reading of the clock forward for work on many bytes. It costs no step, so it suits work that depends on
    /// caches or on the heap, and code that has no way to raise.
    #[inline]
    pub fn note_work(&self, bytes: usize) {
        self.unclocked.set(self.unclocked.get().saturating_add(bytes));
        if self.unclocked.get() > MAX_UNCLOCKED_BYTES {
            self.request_checkpoint();
        }
    }

    /// Whether that reading is due, in which case the count starts again.
    pub fn take_noted_work(&self) -> bool {
        let is_due = self.unclocked.get() > MAX_UNCLOCKED_BYTES;
        if is_due {
            self.unclocked.set(0);
        }
        is_due
    }

    pub fn defer(&self, work: Deferred) {
        self.deferred.borrow_mut().push_back(work);
        // The next use of a global then misses its cache and runs the work first, so that it sees what that does.
        self.invalidate_globals();
        self.request_checkpoint();
    }

    fn note_growth(&self) {
        if self.used() > self.limit.get() || (self.gc_enabled.get() && self.occupied() > self.next_collection.get()) {
            self.grew.set(true);
            self.request_checkpoint();
        }
    }

    /// Collects if that is due. False if the heap has grown past its limit even so.
    pub fn settle(&self) -> bool {
        if !self.grew.replace(false) {
            return true;
        }
        self.collect();
        self.used() <= self.limit.get()
    }

    pub fn invalidate_globals(&self) {
        self.vacated_global.set(None);
        self.globals_epoch.set(self.globals_epoch.get().saturating_add(1));
    }

    /// A tag that no class or code of this session has had. Those of static classes have the top bit set.
    pub fn fresh_tag(&self) -> u64 {
        self.next_tag.replace(self.next_tag.get() + 1)
    }
}

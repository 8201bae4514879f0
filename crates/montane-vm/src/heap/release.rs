//! Freeing an object whose last reference is gone, without running Python or deep recursion.

use std::ptr::{self, NonNull};

use super::{Deferred, Heap, heap};
use crate::object::{Header, Kind, flag};
use crate::{List, Str, Tuple, Value};

const MAX_RELEASE_DEPTH: u32 = 48;

/// # Safety
/// The count of `object` has just reached zero.
#[inline(never)]
pub(crate) unsafe fn release(object: NonNull<Header>) {
    let heap = heap();
    // SAFETY: the object is intact until it is freed below, and nothing else refers to it.
    unsafe {
        let header = object.as_ref();
        if header.has(flag::FINALIZE | flag::SIDE) && !heap.before_death(object) {
            return;
        }
        match header.kind {
            Kind::Str => {
                ptr::drop_in_place(Header::payload::<Str>(object));
                heap.free_object(object);
            }
            Kind::Float if !cfg!(feature = "no-pages") => heap.free_cell(object.cast()),
            _ => {
                let depth = heap.release_depth.get();
                if depth >= MAX_RELEASE_DEPTH {
                    return heap.postpone(object);
                }
                heap.release_depth.set(depth + 1);
                destroy(object);
                heap.free_object(object);
                heap.release_depth.set(depth);
                if depth == 0 && !(*heap.too_deep_to_release.as_ptr()).is_empty() {
                    heap.release_postponed();
                }
            }
        }
    }
}

/// Drops everything that the object owns, and leaves its cell allocated.
///
/// # Safety
/// The object is initialised, and nothing reads its payload or fields afterwards.
#[inline(always)]
pub(super) unsafe fn destroy(object: NonNull<Header>) {
    // SAFETY: the class, which outlives this call, describes the object's layout.
    unsafe {
        let header = object.as_ref();
        match header.kind {
            Kind::Tuple => return ptr::drop_in_place(Header::payload::<Tuple>(object)),
            Kind::List => return ptr::drop_in_place(Header::payload::<List>(object)),
            Kind::Instance => {
                let fields = object.add(1).cast::<Value>().as_ptr();
                ptr::drop_in_place(ptr::slice_from_raw_parts_mut(fields, header.fields.into()));
            }
            _ => {
                ptr::drop_in_place(ptr::from_ref(header.field_cells()) as *mut [Value]);
                (header.layout().drop)(object);
            }
        }
        header.drop_class();
    }
}

impl Heap {
    /// False if the object lives on, to be finalized.
    #[cold]
    unsafe fn before_death(&self, object: NonNull<Header>) -> bool {
        // SAFETY: the object is intact.
        let header = unsafe { object.as_ref() };
        if header.has(flag::FINALIZE) {
            header.unset(flag::FINALIZE);
            self.defer(Deferred::Finalize(Value::from_header(header)));
            return false;
        }
        self.forget(header);
        true
    }

    #[cold]
    fn postpone(&self, object: NonNull<Header>) {
        self.too_deep_to_release.borrow_mut().push(object);
    }

    #[cold]
    fn release_postponed(&self) {
        self.release_depth.set(1);
        while let Some(object) = { self.too_deep_to_release.borrow_mut().pop() } {
            // SAFETY: `release` postponed an object that nothing refers to.
            unsafe { release(object) };
        }
        self.release_depth.set(0);
    }

    /// Frees objects that refer to each other, whatever their counts.
    ///
    /// # Safety
    /// Nothing but these objects refers to any of them. Those from `initialised` on are bare headers.
    pub(crate) unsafe fn free_together(&self, objects: &[NonNull<Header>], initialised: usize) {
        // SAFETY: the extra count keeps each cell allocated while the others let go of it. No `Drop`
        // reads another object's payload, except the layout of a class, which dropping leaves in place.
        unsafe {
            for object in objects {
                let header = object.as_ref();
                header.count.set(header.count.get() + 1);
            }
            for object in objects.iter().filter(|object| object.as_ref().has(flag::SIDE)) {
                self.forget(object.as_ref());
            }
            objects[..initialised].iter().for_each(|&object| destroy(object));
            objects.iter().for_each(|&object| self.free_object(object));
        }
    }
}

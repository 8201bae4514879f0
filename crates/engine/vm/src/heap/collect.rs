//! The cycle collector: trial deletion over every tracked object.
//!
//! Once the references among tracked objects are subtracted from their counts, whatever still has a
//! count is held from outside (a register, a Rust variable), so nothing needs rooting.

use std::ptr::NonNull;

use super::{Deferred, FIRST_COLLECTION_BYTES, Heap};
use crate::Value;
use crate::object::{Header, flag};

#[derive(Clone, Copy)]
enum Pass {
    Subtract,
    /// Adds each reference back, and marks what it reaches.
    Mark,
    Restore,
}

/// Is shown each reference that an object owns, exactly once.
pub struct Tracer {
    pass: Pass,
    reached: Vec<NonNull<Header>>,
}

impl Tracer {
    #[inline]
    pub(crate) fn visit(&mut self, value: &Value) {
        let Some(header) = value.counted_header().filter(|header| header.has(flag::TRACKED)) else { return };
        match self.pass {
            Pass::Subtract => {
                debug_assert!(header.count.get() > 0, "a reference was traced twice");
                header.count.set(header.count.get() - 1);
            }
            Pass::Restore => header.count.set(header.count.get() + 1),
            Pass::Mark => {
                header.count.set(header.count.get() + 1);
                self.reach(header);
            }
        }
    }

    fn reach(&mut self, header: &Header) {
        if !header.has(flag::MARKED) {
            header.set(flag::MARKED);
            self.reached.push(header.into());
        }
    }

    fn visit_children(&mut self, object: NonNull<Header>) {
        // SAFETY: tracked objects are initialised whenever a collection can start, and tracing runs no other code.
        unsafe {
            let header = object.as_ref();
            self.visit(header.class_ref().as_value());
            header.field_cells().iter().for_each(|field| self.visit(&*field.as_ptr()));
            (header.layout().trace)(object, self);
        }
    }

    fn mark_from(&mut self, root: &Header) {
        self.reach(root);
        while let Some(object) = self.reached.pop() {
            self.visit_children(object);
        }
    }
}

impl Heap {
    /// Frees unreachable cycles, and returns how many objects they held. A cycle with a finalizer is
    /// kept, with the finalizer deferred, for a later collection to free.
    pub(crate) fn collect(&self) -> usize {
        if self.release_depth.get() > 0 || self.collection_barred.replace(true) {
            return 0;
        }
        let before = self.occupied();
        self.note_work(before);
        // SAFETY: the closures below see live objects only.
        let header = |object: NonNull<Header>| unsafe { object.as_ref() };
        let mut tracer = Tracer { pass: Pass::Subtract, reached: Vec::new() };
        self.pages.each_tracked(|object| tracer.visit_children(object));

        tracer.pass = Pass::Mark;
        let mut dying = Vec::new();
        self.pages.each_tracked(|object| {
            if header(object).count.get() > 0 {
                tracer.mark_from(header(object));
            } else if header(object).has(flag::FINALIZE) {
                dying.push(header(object));
            }
        });
        dying.retain(|object| !object.has(flag::MARKED));
        dying.iter().for_each(|object| tracer.mark_from(object));

        tracer.pass = Pass::Restore;
        let mut garbage = Vec::new();
        self.pages.each_tracked(|object| {
            if header(object).has(flag::MARKED) {
                header(object).unset(flag::MARKED);
            } else {
                tracer.visit_children(object);
                garbage.push(object);
            }
        });

        for object in dying {
            object.unset(flag::FINALIZE);
            self.defer(Deferred::Finalize(Value::from_header(object)));
        }
        self.free_cycles(&garbage);
        self.free_unused_names();
        self.pages.sweep();

        let after = self.occupied();
        let growth = if after > before - before / 8 { 3 } else { 2 };
        self.next_collection.set(after.saturating_mul(growth).max(FIRST_COLLECTION_BYTES));
        self.collection_barred.set(false);
        garbage.len()
    }

    fn free_cycles(&self, garbage: &[NonNull<Header>]) {
        // SAFETY: only garbage refers to garbage. The mark stops a dying weak reference from being
        // handed to its callback.
        unsafe {
            garbage.iter().for_each(|object| object.as_ref().set(flag::MARKED));
            self.free_together(garbage, garbage.len());
        }
    }

    /// Defers the finalizer of every object that has one.
    pub(crate) fn defer_all_finalizers(&self) {
        self.pages.each_tracked(|object| {
            // SAFETY: the object is alive.
            let header = unsafe { object.as_ref() };
            if header.has(flag::FINALIZE) {
                header.unset(flag::FINALIZE);
                self.defer(Deferred::Finalize(Value::from_header(header)));
            }
        });
    }

    /// Frees every object, running no finalizer.
    ///
    /// # Safety
    /// No value of this heap is used or dropped afterwards.
    pub(crate) unsafe fn free_all(&self) {
        // Dropping deferred work can defer more.
        while let Some(work) = { self.deferred.borrow_mut().pop_front() } {
            drop(work);
        }
        drop(self.names.take());
        let mut everything = Vec::new();
        self.pages.each_tracked(|object| everything.push(object));
        self.free_cycles(&everything);
    }
}

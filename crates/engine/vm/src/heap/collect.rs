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
    /// No pass of the collector: it reaches the charges of an object that has been loaded.
    Recharge,
}

/// Is shown each reference that an object owns, exactly once.
pub struct Tracer {
    pass: Pass,
    reached: Vec<NonNull<Header>>,
}

impl Tracer {
    fn new(pass: Pass) -> Self {
        Self { pass, reached: Vec::new() }
    }

    /// Computes the charges within the roots of a dump that has been loaded.
    pub(crate) fn recharge_roots(roots: &impl crate::State) {
        roots.trace(&mut Self::new(Pass::Recharge));
    }

    /// Computes the charges within a loaded object.
    ///
    /// # Safety
    /// Every object of its dump is filled.
    pub(crate) unsafe fn recharge(object: NonNull<Header>) {
        // SAFETY: as the caller promises.
        unsafe { (object.as_ref().layout().trace)(object, &mut Self::new(Pass::Recharge)) }
    }

    /// Whether this is [`Self::recharge`], in which other code may run.
    #[doc(hidden)]
    #[inline]
    pub fn is_recharging(&self) -> bool {
        matches!(self.pass, Pass::Recharge)
    }

    #[inline]
    pub(crate) fn visit(&mut self, value: &Value) {
        let Some(header) = value.counted_header().filter(|header| header.has(flag::TRACKED)) else { return };
        match self.pass {
            Pass::Subtract => {
                debug_assert!(header.count.get() > 0, "a reference was traced twice");
                header.count.set(header.count.get() - 1);
            }
            Pass::Recharge => {}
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
        let mut tracer = Tracer::new(Pass::Subtract);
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

    /// Frees every object of a session that has ended, running no finalizer. False if some must stay, because a module
    /// has kept a value elsewhere.
    pub(crate) fn free_all(&self) -> bool {
        self.drop_deferred();
        drop(self.names.take());
        // SAFETY: the closures below see live objects only.
        let header = |object: &NonNull<Header>| unsafe { object.as_ref() };
        let (mut everything, mut tracer) = (Vec::new(), Tracer::new(Pass::Subtract));
        self.pages.each_tracked(|object| {
            tracer.visit_children(object);
            everything.push(object);
        });
        if everything.iter().all(|object| header(object).count.get() == 0) {
            // Counts that their references cannot bring to zero serve as well as the true ones.
            everything.iter().for_each(|object| header(object).count.set(u32::MAX - 1));
            self.free_cycles(&everything);
        } else {
            tracer.pass = Pass::Restore;
            everything.iter().for_each(|&object| tracer.visit_children(object));
            everything.iter().for_each(|object| header(object).unset(flag::FINALIZE));
            while self.collect() + self.drop_deferred() > 0 {}
        }
        self.pages.is_vacant()
    }

    /// Returns how much work there was. Dropping some can defer more.
    fn drop_deferred(&self) -> usize {
        std::iter::from_fn(|| self.deferred.borrow_mut().pop_front()).count()
    }
}

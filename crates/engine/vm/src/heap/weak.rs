//! What few objects need, kept beside the heap: an identity number and weak references.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

use rustc_hash::FxHashMap;

use super::{Deferred, Heap, Tracer, heap};
use crate::dump::{LoadResult, Loader, Saver};
use crate::object::{Header, flag};
use crate::prelude::*;

/// Identities look like addresses, and none equals the bits of an immediate value.
const FIRST_ID: u64 = 0x7f00_0000_0000;
const ID_STEP: u64 = 16;

#[derive(Default)]
struct Entry {
    id: u64,
    weak: Vec<NonNull<Weak>>,
}

#[derive(Default)]
pub(crate) struct SideTable {
    entries: RefCell<FxHashMap<NonNull<Header>, Entry>>,
    pub ids_issued: Cell<u64>,
}

impl SideTable {
    fn with<R>(&self, header: &Header, action: impl FnOnce(&mut Entry) -> R) -> R {
        if !header.has(flag::SIDE) {
            header.set(flag::SIDE);
            heap().add_outside(ENTRY_BYTES);
        }
        action(self.entries.borrow_mut().entry(header.into()).or_default())
    }

    /// The number that `id()` gives, issued on first request.
    pub fn id_of(&self, header: &Header) -> u64 {
        self.with(header, |entry| {
            if entry.id == 0 {
                let issued = self.ids_issued.replace(self.ids_issued.get().wrapping_add(1));
                entry.id = FIRST_ID.wrapping_add(issued.wrapping_mul(ID_STEP));
            }
            entry.id
        })
    }

    /// The identity of the object, or 0 if nobody has asked for it.
    pub fn issued_id(&self, header: &Header) -> u64 {
        if header.has(flag::SIDE) { self.entries.borrow().get(&header.into()).map_or(0, |entry| entry.id) } else { 0 }
    }

    pub fn restore_id(&self, header: &Header, id: u64) {
        self.with(header, |entry| entry.id = id);
    }
}

const ENTRY_BYTES: usize = 2 * size_of::<(usize, Entry)>();

impl Heap {
    /// Clears the weak references to a dying object, and defers their callbacks.
    pub(super) fn forget(&self, header: &Header) {
        header.unset(flag::SIDE);
        self.remove_outside(ENTRY_BYTES);
        let Some(entry) = self.side.entries.borrow_mut().remove(&header.into()) else { return };
        // SAFETY: a `Weak` leaves this list when it is dropped, and all are cleared before any callback is released.
        let references: Vec<&Weak> = entry.weak.iter().rev().map(|weak| unsafe { weak.as_ref() }).collect();
        references.iter().for_each(|weak| weak.target.set(None));
        for weak in references {
            // SAFETY: a listed `Weak` is the payload of an object.
            let owner = unsafe { Header::of(weak) };
            if owner.count.get() > 0
                && !owner.has(flag::MARKED)
                && let Some(callback) = weak.callback.take()
            {
                self.defer(Deferred::WeakCallback { callback, reference: Value::from_header(owner) });
            }
        }
    }
}

/// A reference that does not keep its target alive: the payload of weak references and proxies.
pub struct Weak {
    target: Cell<Option<NonNull<Header>>>,
    /// Its place in the target's list.
    position: Cell<usize>,
    /// Called with this reference after the target dies.
    pub callback: Slot<Option<Value>>,
    /// The target's hash, kept once it has been asked for.
    pub hash: Cell<Option<i64>>,
}

class!(
    /// The class `weakref.ReferenceType`.
    pub WEAK_REFERENCE: Weak = ClassDef::new("weakref.ReferenceType").subclassable()
);

impl Weak {
    /// A reference of class `class` to `target`, which must be of a class that allows them.
    pub fn new_in(class: &Ref<Type>, target: &Value, callback: Option<Value>) -> PyResult<Ref<Self>> {
        let Some(header) = target.header().filter(|_| target.class().allows_weak_references()) else {
            return Err(type_error!("cannot create weak reference to '{}' object", target.type_name()));
        };
        let target = Cell::new(Some(header.into()));
        let weak = Self { target, position: Cell::new(0), callback: Slot::new(callback), hash: Cell::new(None) };
        let this = Ref::with_class(class, weak)?;
        this.enlist();
        Ok(this)
    }

    fn counted_target(&self) -> Option<&Header> {
        // SAFETY: `forget` clears the pointer before the target is freed.
        self.target.get().map(|target| unsafe { target.as_ref() }).filter(|target| !target.has(flag::STATIC))
    }

    fn enlist(&self) {
        if let Some(target) = self.counted_target() {
            heap().side.with(target, |entry| {
                self.position.set(entry.weak.len());
                entry.weak.push(self.into());
            });
        }
    }

    /// The target, while it lives.
    pub fn get(&self) -> Option<Value> {
        // SAFETY: `forget` clears the pointer before the target is freed.
        self.target.get().map(|target| Value::from_header(unsafe { target.as_ref() }))
    }

    /// The first weak reference to `target` that passes `test`, and how many were passed over.
    pub fn find_to(target: &Value, test: impl Fn(&Ref<Self>) -> bool) -> (Option<Ref<Self>>, usize) {
        let Some(header) = target.counted_header().filter(|header| header.has(flag::SIDE)) else { return (None, 0) };
        heap().side.with(header, |entry| {
            // SAFETY: a listed `Weak` is the payload of a live object.
            let mut references = entry.weak.iter().map(|weak| unsafe { Ref::of(weak.as_ref()) }).enumerate();
            references.find(|(_, it)| test(it)).map_or((None, entry.weak.len()), |(at, it)| (Some(it), at))
        })
    }

    /// The weak references to `target`.
    pub fn all_to(target: &Value) -> Vec<Value> {
        let Some(header) = target.counted_header().filter(|header| header.has(flag::SIDE)) else { return Vec::new() };
        // SAFETY: a listed `Weak` is the payload of a live object.
        let owner = |weak: &NonNull<Self>| Value::from_header(unsafe { Header::of(weak.as_ref()) });
        heap().side.with(header, |entry| entry.weak.iter().map(owner).collect())
    }
}

impl Drop for Weak {
    fn drop(&mut self) {
        let (this, position) = (NonNull::from(&*self), self.position.get());
        // A loaded reference that was never enlisted may outlive its target, so only the address is used.
        let mut entries = heap().side.entries.borrow_mut();
        let Some(entry) = self.target.get().and_then(|target| entries.get_mut(&target)) else { return };
        if entry.weak.get(position) == Some(&this) {
            entry.weak.swap_remove(position);
            if let Some(moved) = entry.weak.get(position) {
                // SAFETY: a `Weak` leaves this list when it is dropped.
                unsafe { moved.as_ref() }.position.set(position);
            }
        }
    }
}

// SAFETY: the callback is the only reference owned.
unsafe impl State for Weak {
    const TRACED: bool = true;

    fn trace(&self, tracer: &mut Tracer) {
        self.callback.trace(tracer);
    }

    fn save(&self, out: &mut Saver) {
        out.value(self.get().as_ref().unwrap_or(&Value::none()));
        self.callback.save(out);
        self.hash.save(out);
    }

    fn load(input: &mut Loader) -> LoadResult<Self> {
        let target = Cell::new(input.pinned_value()?.header().map(NonNull::from));
        Ok(Self { target, position: Cell::new(0), callback: State::load(input)?, hash: State::load(input)? })
    }

    fn link(&self) -> bool {
        self.enlist();
        true
    }
}

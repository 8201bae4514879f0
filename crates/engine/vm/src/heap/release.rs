//! Freeing an object whose last reference is gone, without running Python or deep recursion.

use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

use super::{Deferred, Heap, entered_heap};
use crate::builtins::bytes::Bytes;
use crate::builtins::function::ClosureCell;
use crate::builtins::list::ListIter;
use crate::builtins::tuple::TupleIter;
use crate::object::{Header, Kind, flag};
use crate::{Int, List, Str, Tuple, Value};

const MAX_RELEASE_DEPTH: u32 = 48;

/// # Safety
/// The count of `object` has just reached zero.
#[inline(never)]
pub(crate) unsafe fn release(object: NonNull<Header>) {
    // SAFETY: the object is intact until it is freed below, and nothing else refers to it.
    unsafe {
        let header = object.as_ref();
        if header.has(flag::FINALIZE | flag::SIDE | flag::LARGE) {
            return release_any(object);
        }
        match header.kind {
            Kind::Str if (*Header::payload::<Str>(object)).owns_nothing() => Heap::free_cell(object.cast()),
            Kind::Tuple => release_values::<true>(object),
            Kind::Instance => release_values::<false>(object),
            Kind::List => release_list(object),
            Kind::ListIter => {
                release_holder(object, (*Header::payload::<ListIter>(object)).list.take().map(Value::from))
            }
            Kind::TupleIter => {
                release_holder(object, (*Header::payload::<TupleIter>(object)).tuple.take().map(Value::from))
            }
            Kind::Cell => {
                release_holder(object, Some((*Header::payload::<ClosureCell>(object)).0.replace(Value::none())))
            }
            Kind::Int => {
                Header::payload::<Int>(object).drop_in_place();
                Heap::free_cell(object.cast());
            }
            Kind::Bytes => {
                Header::payload::<Bytes>(object).drop_in_place();
                Heap::free_cell(object.cast());
            }
            Kind::Float | Kind::RangeIter => Heap::free_cell(object.cast()),
            _ => release_any(object),
        }
    }
}

/// Drops the values that a dying object owns. Depth is only counted where one of them dies too.
#[inline(always)]
unsafe fn release_parts(parts: *const Value, count: usize) {
    #[inline(never)]
    unsafe fn release_part(part: NonNull<Header>) {
        // SAFETY: its count has just reached zero.
        unsafe { Heap::owning(part).one_level_down(part, || release(part)) }
    }
    // SAFETY: the owner is not read again.
    (0..count)
        .for_each(|index| unsafe { parts.add(index).read().let_go().into_iter().for_each(|dead| release_part(dead)) });
}

/// An exact tuple, or an object with no payload.
#[inline(never)]
unsafe fn release_values<const IS_TUPLE: bool>(object: NonNull<Header>) {
    // SAFETY: either owns one run of values, and the latter its class.
    unsafe {
        let header = object.as_ref();
        if IS_TUPLE {
            let items: &[Value] = &*Header::payload::<Tuple>(object);
            release_parts(items.as_ptr(), items.len());
        } else {
            release_parts(header.plain_field(0), header.fields.into());
            header.drop_class();
        }
        Heap::free_cell(object.cast());
    }
}

/// An object that owns nothing but `held`.
#[inline(always)]
unsafe fn release_holder(object: NonNull<Header>, held: Option<Value>) {
    let held = ManuallyDrop::new(held.unwrap_or_default());
    // SAFETY: nothing is left in the object, and `held` is dropped once.
    unsafe {
        Heap::free_cell(object.cast());
        release_parts(&raw const *held, 1);
    }
}

#[inline(never)]
unsafe fn release_list(object: NonNull<Header>) {
    // SAFETY: an exact list owns its vector alone, whose items are dropped once.
    unsafe {
        let items = (*Header::payload::<List>(object)).items.get_mut();
        release_parts(items.as_ptr(), items.len());
        items.set_len(0);
        ptr::drop_in_place(items);
        Heap::free_cell(object.cast());
    }
}

#[inline(never)]
unsafe fn release_any(object: NonNull<Header>) {
    // SAFETY: as for `release`.
    unsafe {
        let heap = Heap::owning(object);
        if !entered_heap().is_some_and(|entered| ptr::eq(entered, heap)) {
            return release_stray(object);
        }
        if object.as_ref().has(flag::FINALIZE | flag::SIDE) && !heap.before_death(object) {
            return;
        }
        heap.one_level_down(object, || {
            destroy(object);
            heap.free_object(object);
        });
    }
}

/// An object that was kept outside its session. Its payload may use the heap as it is dropped.
#[cold]
unsafe fn release_stray(object: NonNull<Header>) {
    // SAFETY: as for `release`. A heap that has objects is not dropped.
    unsafe {
        let _entered = Heap::owning(object).enter();
        release_any(object);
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
        ptr::drop_in_place(ptr::from_ref(header.field_cells()) as *mut [Value]);
        (header.layout().drop)(object);
        header.drop_class();
    }
}

impl Heap {
    /// Frees `object` by calling `free`, or later if that would nest too deeply.
    #[inline(always)]
    fn one_level_down(&self, object: NonNull<Header>, free: impl FnOnce()) {
        let depth = self.release_depth.get();
        if depth >= MAX_RELEASE_DEPTH {
            return self.postpone(object);
        }
        self.release_depth.set(depth + 1);
        free();
        self.release_depth.set(depth);
        // SAFETY: the list is not borrowed across a release.
        if depth == 0 && !unsafe { &*self.too_deep_to_release.as_ptr() }.is_empty() {
            self.release_postponed();
        }
    }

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
        // reads another object's payload, as `derive(State)` checks; the layout of a class stays in place.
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

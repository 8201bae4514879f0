//! Specialised operations: one for each portable instruction, at the same position.
//!
//! An operation that stands for two instructions skips the second, which stays in place for jumps to it
//! and for when the first has to be executed on its own. None of this appears in dumps.
#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell};
use std::mem::{self, ManuallyDrop};
use std::ptr;

use allocator_api2::boxed::Box;

use super::handlers::Handler;
use crate::prelude::*;

const VIEW_BYTES: usize = 21;

/// An operation, whose handler reads the rest of it as a `V`: one of the [`views`](super::views).
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub(crate) struct Op<V: View = Unknown> {
    pub handler: Handler<V>,
    /// Constants are reached by counting words of eight bytes, so a view starts at one on every target.
    padding: [u8; 8 - size_of::<usize>()],
    room: Room<V>,
    /// The [`mode`] of each source, in two bits.
    modes: u8,
    /// The destination, or the value that is stored.
    pub a: u16,
    #[cfg(debug_assertions)]
    pub register_count: usize,
}

const _: () = assert!(cfg!(debug_assertions) || size_of::<Op>() == 32);

/// Gives every operation one size. The bytes that a view leaves are zero.
#[derive(Clone, Copy)]
#[repr(C, packed)]
union Room<V: Copy> {
    view: V,
    bytes: [u8; VIEW_BYTES],
}

/// What one family of handlers keeps in its operations.
pub(crate) trait View: Copy {
    /// The index of the source `b` or `c`, if the view has it.
    fn source(self, field: Field) -> Option<u16>;
    fn set_source(&mut self, field: Field, index: u16);
}

/// The view of an operation that is only run, or only given a result.
#[derive(Clone, Copy)]
pub(crate) struct Unknown;

impl View for Unknown {
    #[inline(always)]
    fn source(self, _: Field) -> Option<u16> {
        None
    }

    fn set_source(&mut self, _: Field, _: u16) {}
}

/// Which of an operation's three sources is meant.
#[derive(Clone, Copy)]
pub(crate) enum Field {
    A,
    B,
    C,
}

/// Where a source is. A handler takes these as constant parameters, and so tests none at run time.
pub(super) mod mode {
    /// In a register.
    pub const KEEP: u8 = 0;
    /// In a register that is released once it is read.
    pub const TAKE: u8 = 1;
    /// A constant, that many words after the operation.
    pub const CONSTANT: u8 = 2;
    /// Wherever the operation's modes say.
    pub const ANY: u8 = 3;
    /// A constant that is an inline int, of which the view has a copy.
    pub const INTEGER: u8 = 4;
}

impl<V: View> Op<V> {
    /// Where the view starts.
    pub(super) const VIEW_OFFSET: usize = mem::offset_of!(Self, room);

    pub(super) fn new(handler: Handler<V>, a: u16, view: V) -> Self {
        const { assert!(size_of::<V>() <= VIEW_BYTES && align_of::<V>() == 1) };
        let mut room = Room { bytes: [0; VIEW_BYTES] };
        room.view = view;
        Self {
            handler,
            padding: Default::default(),
            room,
            modes: 0,
            a,
            #[cfg(debug_assertions)]
            register_count: 0,
        }
    }

    /// The same operation, as its neighbours and its frame see it.
    pub(super) fn erase(self) -> Op {
        // SAFETY: the view changes nothing in the layout, and `Handler` says why any handler can be called alike.
        unsafe { mem::transmute_copy(&self) }
    }

    #[inline(always)]
    pub(super) fn view(&self) -> V {
        // SAFETY: `new` has written it.
        unsafe { self.room.view }
    }

    #[inline(always)]
    pub(super) fn view_mut(&mut self) -> &mut V {
        // SAFETY: `new` has written it, and has checked that it needs no alignment.
        unsafe { &mut *(&raw mut self.room).cast() }
    }

    #[inline(always)]
    pub(super) fn mode(&self, field: Field) -> u8 {
        self.modes >> (2 * field as u8) & 3
    }

    #[inline(always)]
    pub(super) fn index(&self, field: Field) -> Option<u16> {
        if let Field::A = field { Some(self.a) } else { self.view().source(field) }
    }

    pub(super) fn set_source(&mut self, field: Field, index: u16, mode: u8) {
        self.modes |= mode << (2 * field as u8);
        if let Field::A = field { self.a = index } else { self.view_mut().set_source(field, index) }
    }
}

/// One of a list of sources: at `offset` from the registers if `mask` is all ones, or at that address if it is zero.
pub(crate) struct Operand {
    pub mask: usize,
    pub offset: usize,
    pub take: bool,
    /// For an argument of a planned call, the index of its parameter.
    pub parameter: Cell<u16>,
}

impl Operand {
    #[inline(always)]
    pub fn place(&self, registers: *mut Value) -> *mut Value {
        ptr::with_exposed_provenance_mut((registers.addr() & self.mask) + self.offset)
    }
}

/// What an attribute operation found last. Like an entry of the attribute cache, it borrows from a class, and is
/// good while that class has the operation's `class_tag`.
pub(crate) struct Site {
    value: Cell<ManuallyDrop<Value>>,
    pub metaclass_tag: Cell<u64>,
    /// Of the value's class, which must not have become a descriptor.
    pub value_tag: Cell<u64>,
    pub name: Ref<Str>,
    classes: OnceCell<Box<Classes, Metered>>,
    /// Where an object whose attributes are in a dict had this one last.
    pub hint: Cell<u16>,
    pub misses: Cell<Misses>,
    /// The next operation is a call, with no keywords, of the method that this one loads.
    pub is_called: bool,
}

impl Site {
    pub fn new(name: Ref<Str>, is_called: bool) -> Self {
        let (value, metaclass_tag, value_tag, classes, hint, misses) = Default::default();
        Self { value, metaclass_tag, value_tag, name, classes, hint, misses, is_called }
    }

    /// Gives the site an empty [`Classes`].
    pub fn expect_many_classes(&self) {
        self.classes.get_or_init(|| Box::new_in(Classes::default(), Metered::ENTERED)).clear();
    }

    /// # Safety
    /// [`Self::expect_many_classes`] has been called.
    #[inline(always)]
    pub unsafe fn classes(&self) -> &Classes {
        // SAFETY: as the caller promises.
        unsafe { self.classes.get().unwrap_unchecked() }
    }

    /// # Safety
    /// The class has the tag that it had when the value was found.
    #[inline(always)]
    pub unsafe fn value<'a>(&self) -> &'a Value {
        // SAFETY: as the caller promises.
        unsafe { &*self.value.as_ptr() }
    }

    pub fn remember(&self, value: &Value) {
        // SAFETY: the copy is never dropped.
        self.value.set(ManuallyDrop::new(unsafe { ptr::read(value) }));
    }

    /// See [`Misses::gives_up`].
    #[inline(always)]
    pub fn gives_up(&self) -> bool {
        let mut misses = self.misses.get();
        let gives_up = misses.gives_up();
        self.misses.set(misses);
        gives_up
    }
}

/// The tags of the classes that an operation has met lately, each with a word that its handler has noted.
#[derive(Default)]
pub(crate) struct Classes([Cell<(u64, u64)>; 16]);

impl Classes {
    #[inline(always)]
    fn slot(&self, tag: u64) -> &Cell<(u64, u64)> {
        &self.0[tag as usize % self.0.len()]
    }

    #[inline(always)]
    pub fn get(&self, tag: u64) -> Option<u64> {
        let (known, word) = self.slot(tag).get();
        (known == tag).then_some(word)
    }

    #[inline(always)]
    pub fn set(&self, tag: u64, word: u64) {
        self.slot(tag).set((tag, word));
    }

    /// No class has the tag zero.
    pub fn clear(&self) {
        self.0.iter().for_each(|slot| slot.set((0, 0)));
    }
}

/// How often an operation has met something other than it expected.
#[derive(Clone, Copy, Default)]
pub(crate) struct Misses(u8);

impl Misses {
    /// A class changes its tag while its first instances are built, so an operation gets a few tries.
    const MAX: u8 = 12;

    /// Counts a miss, and says whether it is time to stop expecting one class.
    #[inline(always)]
    pub fn gives_up(&mut self) -> bool {
        self.0 = self.0.saturating_add(1);
        self.0 > Self::MAX
    }

    /// Counts a miss of an operation that has given up, and says whether it is time for another guess.
    #[inline(always)]
    pub fn guesses_again(&mut self) -> bool {
        let is_due = self.0 == u8::MAX;
        self.0 = if is_due { Self::MAX } else { self.0 + 1 };
        is_due
    }
}

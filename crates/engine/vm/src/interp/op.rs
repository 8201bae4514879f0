//! Specialised operations: one for each portable instruction, at the same position.
//!
//! An operation that stands for two instructions skips the second, which stays in place for jumps to it
//! and for when the first has to be executed on its own. None of this appears in dumps.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ptr;

use super::handlers::Handler;
use crate::{Ref, Str, Value};

/// `a` is the destination, or the value that is stored; `b` and `c` are sources. Each handler says what else it keeps.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Op {
    pub handler: Handler,
    pub b: u16,
    pub c: u16,
    pub a: u16,
    /// The mode of each source, and the bits of [`flag`].
    pub flags: u8,
    /// An operator, or a count of misses.
    pub detail: u8,
    pub x: u64,
    pub y: u64,
    #[cfg(debug_assertions)]
    pub register_count: usize,
}

/// Which of an operation's fields a source is in.
#[derive(Clone, Copy)]
pub(super) enum Field {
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
    /// Wherever the operation's flags say.
    pub const ANY: u8 = 3;
    /// A constant that is an inline int, with a copy in `y`.
    pub const INTEGER: u8 = 4;
}

pub(super) mod flag {
    /// A test jumps when it holds; a result is negated; an operator is in place; a field is a member; a generator delegates.
    pub const WHEN: u8 = 64;
    /// The result of a call or a `yield` is cleared by the next instruction.
    pub const UNUSED: u8 = 128;
    /// The next instruction calls what this one loads, or the loop's body starts by unpacking a pair.
    pub const FUSES: u8 = 128;
    /// The next instruction iterates the result of a call. It takes the place of the mode of `a`, which no call reads.
    pub const ITERATED: u8 = 1;
}

/// One of a list of sources: at `offset` from the registers if `mask` is all ones, or at that address if it is zero.
pub(super) struct Operand {
    pub mask: usize,
    pub offset: usize,
    pub take: bool,
    /// For an argument of a planned call, the index of its parameter.
    pub parameter: Cell<u16>,
}

/// What an attribute operation found last. Like an entry of the attribute cache, it borrows from a class, and is
/// good while that class has the tag in the operation's `x`.
pub(super) struct Site {
    pub value: Cell<ManuallyDrop<Value>>,
    pub metaclass_tag: Cell<u64>,
    /// Of the value's class, which must not have become a descriptor.
    pub value_tag: Cell<u64>,
    pub name: Ref<Str>,
}

impl Site {
    pub fn new(name: Ref<Str>) -> Self {
        Self { value: Cell::default(), metaclass_tag: Cell::new(0), value_tag: Cell::new(0), name }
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
}

impl Operand {
    #[inline(always)]
    pub fn place(&self, registers: *mut Value) -> *mut Value {
        ptr::with_exposed_provenance_mut((registers.addr() & self.mask) + self.offset)
    }
}

impl Op {
    #[inline(always)]
    pub(super) fn has(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    #[inline(always)]
    pub(super) fn mode(&self, field: Field) -> u8 {
        self.flags >> (2 * field as u8) & 3
    }

    /// The mode of `c` in an operation on numbers, which have nothing to release.
    pub(super) fn number_mode(&self) -> u8 {
        if self.y != 0 { mode::INTEGER } else { self.mode(Field::C) }
    }

    #[inline(always)]
    pub(super) fn index(&self, field: Field) -> u16 {
        match field {
            Field::A => self.a,
            Field::B => self.b,
            Field::C => self.c,
        }
    }
}

//! Specialised operations: one for each portable instruction, at the same position.
//!
//! An operation that stands for two instructions skips the second, which stays in place for jumps to it
//! and for when the first has to be executed on its own. None of this appears in dumps.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ptr;

use crate::{Ref, Str, Value};

/// `a` is the destination, or the value that is stored; `b` and `c` are sources.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Op {
    pub code: Opcode,
    pub flags: u8,
    pub a: u16,
    pub b: u16,
    pub c: u16,
    pub x: u64,
}

const _: () = assert!(size_of::<Op>() == 16);

pub(super) mod flag {
    /// A source is released once it is read.
    pub const TAKE_A: u8 = 1;
    pub const TAKE_B: u8 = 2;
    pub const TAKE_C: u8 = 4;
    /// A source is a constant, that many words after the operation.
    pub const CONST_A: u8 = 8;
    pub const CONST_B: u8 = 16;
    pub const CONST_C: u8 = 32;
    /// A test jumps when it holds; a result is negated; a call has keywords; a field is a member.
    pub const WHEN: u8 = 64;
    /// An attribute site has met too many classes to settle on one.
    pub const SEEN: u8 = 128;
    /// The result of a call or a `yield` is cleared by the next instruction.
    pub const UNUSED: u8 = 128;
}

/// One of a list of sources: at `offset` from the registers if `mask` is all ones, or at that address if it is zero.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub mask: usize,
    pub offset: usize,
    pub take: bool,
}

/// The method that a `LoadMethod` found last. Like an entry of the attribute cache, it is good while the class has this tag.
pub(super) struct MethodSite {
    pub tag: Cell<u64>,
    pub method: Cell<u64>,
    pub name: Ref<Str>,
}

impl Operand {
    #[inline(always)]
    pub fn place(&self, registers: *mut Value) -> *mut Value {
        ptr::with_exposed_provenance_mut((registers.addr() & self.mask) + self.offset)
    }

    /// # Safety
    /// These are the registers of a frame of the operand's code.
    #[inline(always)]
    pub unsafe fn read(&self, registers: *mut Value) -> Value {
        let place = self.place(registers);
        // SAFETY: it is a register or a constant, and only registers are taken.
        unsafe { if self.take { (*place).vacate() } else { (*place).clone() } }
    }

    /// # Safety
    /// As for [`Self::read`].
    #[inline(always)]
    pub unsafe fn release(&self, registers: *mut Value) {
        if self.take {
            // SAFETY: it is a register.
            drop(unsafe { (*self.place(registers)).vacate() });
        }
    }
}

impl Op {
    #[inline(always)]
    pub(super) fn has(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    /// # Safety
    /// `x` holds a value that the body keeps alive.
    #[inline(always)]
    pub(super) unsafe fn value(&self) -> &Value {
        // SAFETY: as the caller promises.
        unsafe { &*ptr::from_ref(&self.x).cast() }
    }

    /// # Safety
    /// `x` points at `count` operands.
    #[inline(always)]
    pub(super) unsafe fn operands<'a>(&self, count: u16) -> &'a [Operand] {
        // SAFETY: as the caller promises.
        unsafe { std::slice::from_raw_parts(ptr::with_exposed_provenance(self.x as usize), count.into()) }
    }

    /// # Safety
    /// This is a `LoadMethod`.
    #[inline(always)]
    pub(super) unsafe fn method_site<'a>(&self) -> &'a MethodSite {
        // SAFETY: as the caller promises.
        unsafe { &*ptr::with_exposed_provenance(self.x as usize) }
    }

    #[inline(always)]
    pub(super) fn epoch(&self) -> u32 {
        u32::from(self.b) | u32::from(self.c) << 16
    }
}

/// In the names, `K` is a number in `x`. A jump's distance is `x`, or `a` where a comparison is fused with it.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Opcode {
    /// Left to `execute`.
    Portable,
    Copy,
    Move,
    /// `x` is an uncounted value.
    LoadImmediate,
    Clear,
    CheckBound,
    /// `x` is the place of the value while the heap's epoch is `b` and `c`.
    LoadGlobal,
    StoreGlobal,
    MakeCell,
    LoadCell,
    StoreCell,
    LoadFree,
    StoreFree,

    /// `x` is the name.
    GetAttr,
    SetAttr,
    LoadContextMethod,
    /// `x` points at its site.
    LoadMethod,
    /// `super()` and the `LoadMethod` after it; `x` is the index of the `__class__` cell.
    LoadSuperMethod,
    /// `x` is the tag of the class, and `c` the field.
    GetField,
    SetField,
    GetItem,
    /// `x` is a string, and `c` the position at which a dict had it last.
    GetEntry,
    SetItem,

    /// These expect ints. Each has a twin for floats, and the two swap places when they meet the other type.
    Add,
    AddK,
    Sub,
    SubK,
    Mul,
    MulK,
    FloatAdd,
    FloatAddK,
    FloatSub,
    FloatSubK,
    FloatMul,
    FloatMulK,
    TrueDiv,
    TrueDivK,
    FloorDiv,
    FloorDivK,
    Mod,
    ModK,
    And,
    AndK,
    Or,
    Xor,
    LShift,
    LShiftK,
    RShift,
    RShiftK,
    Pow,
    Neg,
    Not,
    /// `x` is the operator.
    Compare,
    Is,
    Contains,

    Jump,
    JumpIf,
    JumpLt,
    JumpLtK,
    JumpLe,
    JumpLeK,
    JumpEq,
    JumpEqK,
    JumpNe,
    JumpNeK,
    JumpGt,
    JumpGtK,
    JumpGe,
    JumpGeK,
    JumpIs,
    JumpContains,
    JumpUnlessCaught,
    /// `c` is the length: exact if `a` is 1.
    JumpUnlessSequence,
    JumpUnlessMapping,
    /// `a` gets the subject, if `WHEN` is set.
    MatchClass,
    /// A class pattern with attributes, which jumps here if the subject is no instance.
    MatchClassAttributes,
    /// Operands alternate between keys and registers, and the distance is `a`.
    MatchKeys,
    GetIter,
    ForIter,
    /// `ForIter` whose body starts by unpacking two items.
    ForPair,

    /// `x` points at `c` operands.
    BuildTuple,
    BuildList,
    /// The keys are distinct constant strings.
    BuildRecord,
    BuildString,
    GetSlice,
    Unpack,
    /// Into `a` and `c`.
    UnpackPair,
    ListAppend,
    Format,
    GetAwaitable,
    /// `x` points at the instruction.
    MakeFunction,
    /// The digit is the count of operands. Those without one take any, and keywords.
    Call0,
    Call1,
    Call2,
    Call3,
    Call,
    CallMethod0,
    CallMethod1,
    CallMethod2,
    CallMethod,
    /// `c` is the count of registers.
    Return,
    /// For these two, `x` is their own position.
    Yield,
    Delegate,
    /// The `Return` of a generator.
    Finish,
}

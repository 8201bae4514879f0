//! Specialised operations: one for each portable instruction, at the same position.
//!
//! An operation that stands for two instructions skips the second, which stays in place for jumps to it
//! and for when the first has to be executed on its own. None of this appears in dumps.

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
    /// A source is an index into the constants.
    pub const CONST_A: u8 = 8;
    pub const CONST_B: u8 = 16;
    pub const CONST_C: u8 = 32;
    /// A test jumps when it holds; a result is negated; a call has keywords; a field is a member.
    pub const WHEN: u8 = 64;
    /// An attribute site has met too many classes to settle on one.
    pub const SEEN: u8 = 128;
}

/// One of a list of sources: at `offset` from the registers if `mask` is all ones, or at that address if it is zero.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub mask: usize,
    pub offset: usize,
    pub take: bool,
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
    LoadMethod,
    /// `x` is the tag of the class, and `c` the field.
    GetField,
    SetField,
    GetItem,
    SetItem,

    Add,
    AddK,
    Sub,
    SubK,
    Mul,
    MulK,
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
    RShift,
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
    GetIter,
    ForIter,
    /// `ForIter` whose body starts by unpacking two items.
    ForPair,

    /// `x` points at `c` operands.
    BuildTuple,
    BuildList,
    Unpack,
    /// Into `a` and `c`.
    UnpackPair,
    ListAppend,
    Call,
    CallMethod,
    /// `c` is the count of registers.
    Return,
    /// `x` is its own position.
    Yield,
    Delegate,
}

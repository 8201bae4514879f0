//! The kinds of operand that instructions take.

use serde::{Deserialize, Serialize};

/// A register of the frame: named locals first, then temporaries. Writing one drops what it held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Reg(pub u32);

/// Where an instruction reads a value. All sources are read before the destination is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Src {
    /// A register that keeps its value.
    Keep(Reg),
    /// The last use of a register, which releases it so that objects die when they do in CPython.
    /// No other source of the same instruction names that register.
    Take(Reg),
    /// An index into [`Code::consts`](crate::Code::consts).
    Const(u32),
}

/// An index into [`Code::names`](crate::Code::names).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Name(pub u32);

/// The index of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Label(pub u32);

/// An index into [`Code::children`](crate::Code::children).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Child(pub u32);

/// Where a closure cell is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CellRef {
    /// In a register of this frame, put there by `MakeCell`.
    Own(Reg),
    /// In the closure of the running function, in the order of [`Code::free_names`](crate::Code::free_names).
    Free(u32),
}

/// The arguments of a call. The last `keywords.len()` values are passed by those names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CallArgs {
    pub values: Box<[Src]>,
    pub keywords: Box<[Name]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    TrueDiv,
    FloorDiv,
    Mod,
    Pow,
    LShift,
    RShift,
    And,
    Or,
    Xor,
    MatMul,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum UnaryOp {
    Neg,
    Pos,
    Invert,
    Not,
}

/// A rich comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CompareOp {
    Lt,
    Le,
    Eq,
    Ne,
    Gt,
    Ge,
}

/// The `!s`, `!r` or `!a` of a replacement field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Conversion {
    Str,
    Repr,
    Ascii,
}

/// The methods that `with` and `async with` look up on the type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ContextMethod {
    Enter,
    Exit,
    AsyncEnter,
    AsyncExit,
}

/// What produced a value that is awaited, for the error when it cannot be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AwaitSource {
    Expression,
    AsyncEnter,
    AsyncExit,
    AsyncNext,
}

/// What a `def` sets on a function after `MakeFunction`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum FunctionPart {
    /// A tuple.
    Defaults,
    /// A dict.
    KeywordDefaults,
    /// The `__annotate__` function.
    Annotate,
    /// A tuple.
    TypeParams,
}

/// The kinds of subject that patterns test for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Shape {
    /// A sequence of exactly this many items.
    Sequence(u32),
    /// A sequence of at least this many items.
    SequenceAtLeast(u32),
    /// A mapping with at least this many keys.
    Mapping(u32),
}

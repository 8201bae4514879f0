//! The opcode table.

use serde::{Deserialize, Serialize};

use crate::operand::*;

/// One operand of an instruction, as [`Instr::operands`] shows it.
#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Reg(Reg),
    Src(Src),
    Name(Name),
    Label(Label),
    Child(Child),
    Cell(CellRef),
}

trait Operands {
    fn visit(&self, _each: &mut impl FnMut(Operand)) {}
}

macro_rules! operands {
    ($($variant:ident($ty:ty)),*; $($plain:ty),*) => {
        $(impl Operands for $ty {
            fn visit(&self, each: &mut impl FnMut(Operand)) {
                each(Operand::$variant(*self));
            }
        })*
        $(impl Operands for $plain {})*
    };
}

operands!(
    Reg(Reg), Src(Src), Name(Name), Label(Label), Child(Child), Cell(CellRef);
    bool, u32, BinaryOp, UnaryOp, CompareOp, Conversion, ContextMethod, AwaitSource, FunctionPart, Shape
);

impl<T: Operands> Operands for Option<T> {
    fn visit(&self, each: &mut impl FnMut(Operand)) {
        self.iter().for_each(|item| item.visit(each));
    }
}

impl<T: Operands> Operands for Box<[T]> {
    fn visit(&self, each: &mut impl FnMut(Operand)) {
        self.iter().for_each(|item| item.visit(each));
    }
}

impl Operands for CallArgs {
    fn visit(&self, each: &mut impl FnMut(Operand)) {
        self.values.visit(each);
        self.keywords.visit(each);
    }
}

macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $ty:ty),* },)*) => {
        /// An instruction. Each waits for at most one operation that can run Python code, so a paused
        /// frame is described by its position alone.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum Instr {
            $($(#[$doc])* $name { $($field: $ty),* },)*
        }

        impl Instr {
            /// Shows each operand that indexes something.
            pub fn operands(&self, mut each: impl FnMut(Operand)) {
                match self {
                    $(Self::$name { $($field),* } => { $($field.visit(&mut each);)* })*
                }
            }
        }
    };
}

instructions! {
    Move { dst: Reg, src: Src },
    /// Empties a register: an unused result, a finished iterator, or `del` of a local.
    Clear { reg: Reg },
    /// Raises `UnboundLocalError` if the local is empty. No other instruction checks.
    CheckBound { reg: Reg },

    /// Globals, then builtins, then the host. `called` marks the callee of a call, whose name the
    /// host sees with the call rather than in a lookup of its own.
    LoadGlobal { dst: Reg, name: Name, called: bool },
    StoreGlobal { name: Name, src: Src },
    DeleteGlobal { name: Name },
    /// `dst = namespace[name]` and jumps to `found`; falls through if there is no such key.
    LoadNamespace { dst: Reg, namespace: Src, name: Name, found: Label },
    /// `del namespace[name]`, with `NameError` for a missing key. Stores use `SetItem`.
    DeleteNamespace { namespace: Src, name: Name },
    /// Replaces the register with a new cell that holds its value, or nothing if it was empty.
    MakeCell { reg: Reg },
    LoadCell { dst: Reg, cell: CellRef },
    StoreCell { cell: CellRef, src: Src },
    DeleteCell { cell: CellRef },

    GetAttr { dst: Reg, object: Src, name: Name },
    SetAttr { object: Src, name: Name, value: Src },
    DeleteAttr { object: Src, name: Name },
    GetItem { dst: Reg, object: Src, key: Src },
    SetItem { object: Src, key: Src, value: Src },
    DeleteItem { object: Src, key: Src },
    /// `object[start:stop]`, where a missing bound is the constant `None`.
    GetSlice { dst: Reg, object: Src, start: Src, stop: Src },

    Unary { op: UnaryOp, dst: Reg, src: Src },
    Binary { op: BinaryOp, dst: Reg, left: Src, right: Src },
    /// An augmented assignment. For a local `x += y` it is `dst: x, left: Keep(x)`.
    InPlace { op: BinaryOp, dst: Reg, left: Src, right: Src },
    Compare { op: CompareOp, dst: Reg, left: Src, right: Src },
    Is { dst: Reg, left: Src, right: Src, negate: bool },
    Contains { dst: Reg, item: Src, container: Src, negate: bool },

    Jump { target: Label },
    /// Jumps if the truth of `test` equals `when`.
    JumpIf { test: Src, when: bool, target: Label },
    GetIter { dst: Reg, src: Src },
    /// Stores the next item and jumps to `body`; when there is none, empties `iterator` and falls
    /// through, leaving `dst` alone. It sits at the bottom of its loop.
    ForIter { dst: Reg, iterator: Reg, body: Label },

    BuildTuple { dst: Reg, items: Box<[Src]> },
    BuildList { dst: Reg, items: Box<[Src]> },
    BuildSet { dst: Reg, items: Box<[Src]> },
    /// Keys and values alternate.
    BuildDict { dst: Reg, items: Box<[Src]> },
    BuildSlice { dst: Reg, start: Src, stop: Src, step: Src },
    ListAppend { list: Reg, item: Src },
    ListExtend { list: Reg, items: Src },
    ListToTuple { dst: Reg, list: Src },
    SetAdd { set: Reg, item: Src },
    SetUpdate { set: Reg, items: Src },
    /// `{**mapping}`. Single entries use `SetItem`.
    DictUpdate { dict: Reg, mapping: Src },
    /// `callee(**mapping)`: like `DictUpdate`, but a repeated key is an error that names `callee`.
    MergeKeywords { dict: Reg, mapping: Src, callee: Src },
    /// Stores the items in `targets` from left to right; the target at `star` gets a list.
    Unpack { src: Src, targets: Box<[Reg]>, star: Option<u32> },

    Convert { dst: Reg, src: Src, conversion: Conversion },
    /// `format(value, spec)`
    Format { dst: Reg, value: Src, spec: Option<Src> },
    /// Concatenates strings.
    BuildString { dst: Reg, parts: Box<[Src]> },

    Call { dst: Reg, callee: Src, args: CallArgs },
    /// Looks up an attribute that is about to be called. Fills `method` and the register after it,
    /// with a function and its receiver or with any callable and nothing.
    LoadMethod { method: Reg, object: Src, name: Name },
    /// Fills `method` and the register after it, as `LoadMethod` does.
    LoadContextMethod { method: Reg, object: Src, which: ContextMethod },
    /// Calls and empties the two registers that a `LoadMethod` filled.
    CallMethod { dst: Reg, method: Reg, args: CallArgs },
    /// `callee(*args, **kwargs)`, for any iterable and any mapping.
    CallSpread { dst: Reg, callee: Src, args: Src, kwargs: Option<Src> },
    /// Calls the native function `name` of the VM's support module, for syntax too rare to earn an opcode.
    Intrinsic { dst: Reg, name: Name, args: Box<[Src]> },
    /// The cell itself, for `__classcell__`.
    LoadClosure { dst: Reg, cell: CellRef },
    MakeFunction { dst: Reg, code: Child, closure: Box<[CellRef]> },
    SetFunctionPart { function: Reg, part: FunctionPart, value: Src },
    Return { src: Src },

    /// Yields `value`; `dst` gets what is sent.
    Yield { dst: Reg, value: Src },
    /// The iterator that `yield from src` delegates to.
    GetYieldFromIter { dst: Reg, src: Src },
    /// The iterator that `await src` delegates to.
    GetAwaitable { dst: Reg, src: Src, source: AwaitSource },
    /// Delegates to `iterator` until it ends, then empties it and stores its result.
    Delegate { dst: Reg, iterator: Reg },

    /// `raise exception from cause`; with neither, a bare `raise`.
    Raise { exception: Option<Src>, cause: Option<Src> },
    /// Lets a caught exception go on, with its traceback and context as they are.
    Reraise { exception: Src },
    /// Jumps unless the exception is an instance of `class`, a class or a tuple of them.
    JumpUnlessCaught { exception: Reg, class: Src, target: Label },
    /// Calls the pair that `LoadContextMethod` left at `method` with the exception's type, value
    /// and traceback, and empties the pair.
    CallExit { dst: Reg, method: Reg, exception: Reg },

    /// Jumps unless the subject is a sequence or mapping of that size.
    JumpUnlessShape { subject: Src, shape: Shape, target: Label },
    /// Looks up each key of a mapping pattern into `values`, or jumps if one is missing.
    MatchKeys { subject: Src, keys: Box<[Src]>, values: Box<[Reg]>, target: Label },
    /// Reads the attributes of a class pattern into `values` (the positional ones, then
    /// `keywords`), or jumps if the subject is no instance or lacks one.
    MatchClass { subject: Src, class: Src, keywords: Box<[Name]>, values: Box<[Reg]>, target: Label },
}

impl Instr {
    /// The register that gets the instruction's result.
    #[inline(always)]
    pub fn destination(&self) -> Option<Reg> {
        match *self {
            Self::Move { dst, .. }
            | Self::LoadGlobal { dst, .. }
            | Self::LoadNamespace { dst, .. }
            | Self::LoadCell { dst, .. }
            | Self::GetAttr { dst, .. }
            | Self::GetItem { dst, .. }
            | Self::GetSlice { dst, .. }
            | Self::Unary { dst, .. }
            | Self::Binary { dst, .. }
            | Self::InPlace { dst, .. }
            | Self::Compare { dst, .. }
            | Self::Is { dst, .. }
            | Self::Contains { dst, .. }
            | Self::GetIter { dst, .. }
            | Self::ForIter { dst, .. }
            | Self::BuildTuple { dst, .. }
            | Self::BuildList { dst, .. }
            | Self::BuildSet { dst, .. }
            | Self::BuildDict { dst, .. }
            | Self::BuildSlice { dst, .. }
            | Self::ListToTuple { dst, .. }
            | Self::Convert { dst, .. }
            | Self::Format { dst, .. }
            | Self::BuildString { dst, .. }
            | Self::Call { dst, .. }
            | Self::CallMethod { dst, .. }
            | Self::CallSpread { dst, .. }
            | Self::Intrinsic { dst, .. }
            | Self::LoadClosure { dst, .. }
            | Self::MakeFunction { dst, .. }
            | Self::Yield { dst, .. }
            | Self::GetYieldFromIter { dst, .. }
            | Self::GetAwaitable { dst, .. }
            | Self::Delegate { dst, .. }
            | Self::CallExit { dst, .. } => Some(dst),
            _ => None,
        }
    }
}

//! Code objects.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Instr, Label, Reg};

/// A compiled module, with the text that its tracebacks quote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    pub source: Arc<Source>,
    pub code: Arc<Code>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub filename: Box<str>,
    /// Empty for the embedded library, whose tracebacks show line numbers alone.
    pub text: Box<str>,
    /// Part of the interpreter that is written in Python: tracebacks and `sys._getframe` skip it.
    pub hidden: bool,
}

/// The body of a module, class or function.
///
/// Parameters fill the first registers: positional, keyword-only, `*args`, `**kwargs`.
/// [`Scope::Namespace`] code has one parameter, its namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Code {
    pub name: Box<str>,
    pub qualname: Box<str>,
    pub doc: Option<Box<[u8]>>,
    pub first_line: u32,
    pub scope: Scope,
    pub kind: CodeKind,
    pub params: Params,
    /// How many registers a frame needs.
    pub registers: u32,
    /// The names of the first registers. The variables of an inlined comprehension have their own.
    pub locals: Box<[Local]>,
    pub free_names: Box<[Box<str>]>,
    pub names: Box<[Box<str>]>,
    pub consts: Box<[Const]>,
    #[serde(deserialize_with = "crate::verify::nested_children")]
    pub children: Box<[Arc<Code>]>,
    pub instrs: Box<[Instr]>,
    /// One for each instruction.
    pub spans: Box<[Span]>,
    /// Sorted and disjoint: each instruction is covered by its innermost handler alone.
    pub handlers: Box<[Handler]>,
    /// Sorted and disjoint.
    pub handling: Box<[Handling]>,
}

/// Where the code keeps its variables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scope {
    /// In registers and cells.
    #[default]
    Function,
    /// In the globals.
    Module,
    /// In a mapping held by register 0: a class body, or `exec` and `eval` with separate locals.
    Namespace,
}

/// What a call does. All but `Plain` bind their arguments and return an object that runs the body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum CodeKind {
    #[default]
    Plain,
    Generator,
    Coroutine,
    AsyncGenerator,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Params {
    /// Includes the positional-only ones.
    pub positional: u32,
    pub positional_only: u32,
    pub keyword_only: u32,
    pub star_args: bool,
    pub star_kwargs: bool,
}

impl Params {
    /// How many registers the parameters fill.
    #[inline]
    pub fn count(&self) -> usize {
        self.positional as usize
            + self.keyword_only as usize
            + usize::from(self.star_args)
            + usize::from(self.star_kwargs)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Local {
    pub name: Box<str>,
    /// The register holds a cell, once its `MakeCell` has run.
    pub is_cell: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Const {
    None,
    Ellipsis,
    Bool(bool),
    Int(i64),
    /// The magnitude's bytes, least significant first.
    BigInt {
        negative: bool,
        magnitude: Box<[u8]>,
    },
    Float(f64),
    Complex(f64, f64),
    /// UTF-8 in which a surrogate is three bytes, like its neighbours.
    Str(Box<[u8]>),
    Bytes(Box<[u8]>),
    /// Indices of earlier constants, so that nothing here nests.
    Tuple(Box<[u32]>),
    FrozenSet(Box<[u32]>),
}

/// The source of an instruction: a range of UTF-8 bytes, and the line that tracebacks report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start: u32,
    pub len: u32,
    pub line: u32,
}

/// An exception in `start..end` empties every register from `exception` up, is stored there, and
/// jumps to `target`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handler {
    pub start: Label,
    pub end: Label,
    pub target: Label,
    pub exception: Reg,
}

/// In `start..end` the register holds the exception being handled, which `sys.exception()`, a bare
/// `raise` and `__context__` find by reading frames: entering and leaving a handler costs nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handling {
    pub start: Label,
    pub end: Label,
    pub exception: Reg,
}

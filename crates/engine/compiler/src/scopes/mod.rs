//! Which variable each name means.
//!
//! List, set and dict comprehensions and type parameter lists are scopes without code of their own:
//! their variables take registers in the frame of their *owner*.

mod collect;
mod definitions;
mod resolve;

use std::borrow::Cow;
use std::collections::BTreeSet;

use montane_bytecode::Reg;
use ruff_python_ast::{self as ast};
use ruff_text_size::{TextRange, TextSize};

use crate::{IndexMap, IndexSet};

pub use collect::analyze;
pub use definitions::annotated;

pub type ScopeId = usize;
pub type VariableId = usize;

pub const MODULE: ScopeId = 0;
/// The variable that takes a generic class's parameters into its body.
pub const TYPE_PARAMS: &str = ".type_params";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kind {
    #[default]
    Module,
    Class,
    Function,
    Generator,
    Comprehension,
    TypeParams,
    /// An `__annotate__` function, the value of an alias, or the bound or default of a type parameter.
    Lazy,
}

/// A cell that a class or module makes for the code inside it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Implicit {
    Class,
    ClassDict,
    /// The set of annotated assignments that have run.
    Annotations,
}

impl Implicit {
    pub fn name(self) -> &'static str {
        ["__class__", "__classdict__", "__conditional_annotations__"][self as usize]
    }
}

#[derive(Default)]
pub struct Scopes<'a> {
    pub scopes: Vec<Scope<'a>>,
    pub variables: Vec<Variable<'a>>,
    by_node: IndexMap<(TextRange, Kind), ScopeId>,
    pub future_annotations: bool,
    pub erase_annotations: bool,
}

#[derive(Default)]
pub struct Scope<'a> {
    pub kind: Kind,
    pub parent: ScopeId,
    pub owner: ScopeId,
    pub symbols: IndexMap<Cow<'a, str>, Symbol>,
    /// Of an owner, in the order of its registers.
    pub locals: Vec<VariableId>,
    pub frees: IndexSet<VariableId>,
    pub implicit: [Option<VariableId>; 3],
    pub is_generator: bool,
    pub is_async: bool,
    pub static_attributes: BTreeSet<&'a str>,
    /// The annotated names of a class or module in source order, and whether each may be skipped.
    pub annotations: Vec<(&'a ast::StmtAnnAssign, bool)>,
    /// The scope that evaluates `annotations`.
    pub annotate: Option<ScopeId>,
    /// The class whose private names are mangled here.
    class_name: Option<&'a str>,
    /// In the header of a generic class, only its parameters are mangled.
    mangles_only: Option<&'a ast::TypeParams>,
    /// What errors call a scope that may not yield, await or assign.
    restricted: Option<&'static str>,
    /// What errors call a comprehension.
    noun: &'static str,
    /// Inside an annotation that is checked but never compiled.
    unevaluated: bool,
    depth: usize,
}

#[derive(Default)]
pub struct Symbol {
    flags: u16,
    /// The `global` or `nonlocal` statement.
    declared_at: TextRange,
    hazards: Vec<TextRange>,
    pub place: Place,
}

const USED: u16 = 1;
const ASSIGNED: u16 = 1 << 1;
const PARAMETER: u16 = 1 << 2;
const GLOBAL: u16 = 1 << 3;
const NONLOCAL: u16 = 1 << 4;
const ANNOTATED: u16 = 1 << 5;
const DELETED: u16 = 1 << 6;
/// A comprehension assigns it with `:=`.
const NAMED: u16 = 1 << 7;
/// Of a module's symbol: some function declares it global.
const GLOBAL_INSIDE: u16 = 1 << 8;
const BOUND: u16 = ASSIGNED | PARAMETER;

/// Where a name is found: in `mapping` if that has it, else in `variable`, else among the globals.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub mapping: Option<Mapping>,
    pub variable: Option<VariableId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mapping {
    /// Register 0 of a class body, or of `exec` with its own locals.
    Namespace,
    /// The cell through which annotations see the class around them.
    ClassDict(VariableId),
}

pub struct Variable<'a> {
    pub name: Cow<'a, str>,
    pub owner: ScopeId,
    pub reg: Reg,
    pub is_cell: bool,
    /// Something unbinds it, so a loop or handler cannot assume that it stays bound.
    pub is_deleted: bool,
    /// Lives only while its comprehension or type parameter list runs.
    pub is_inlined: bool,
    /// Sorted ranges in which a `:=` may rebind it before a value read there is used.
    hazards: Vec<TextRange>,
}

impl Variable<'_> {
    pub fn is_rebound_after(&self, read: TextSize) -> bool {
        let next = self.hazards.partition_point(|range| range.end() <= read);
        self.hazards.get(next).is_some_and(|range| range.start() <= read)
    }
}

impl Symbol {
    pub fn is_declared_global(&self) -> bool {
        self.flags & GLOBAL != 0
    }

    /// Whether the scope that holds this symbol binds it.
    pub fn is_local(&self) -> bool {
        self.flags & BOUND != 0 && self.flags & (GLOBAL | NONLOCAL) == 0
    }
}

impl<'a> Scope<'a> {
    /// `_Class__name` for `__name`.
    pub fn mangle(&self, name: &'a str) -> Cow<'a, str> {
        let Some(class) = self.class_name.filter(|_| name.starts_with("__")) else { return name.into() };
        let class = class.trim_start_matches('_');
        let is_exempt = self.mangles_only.is_some_and(|params| params.iter().all(|param| param.name() != name));
        if class.is_empty() || name.ends_with("__") || name.contains('.') || is_exempt {
            return name.into();
        }
        format!("_{class}{name}").into()
    }
}

impl Scopes<'_> {
    /// The scope that [`analyze`] made for a node.
    pub fn of(&self, node: TextRange, kind: Kind) -> ScopeId {
        self.by_node[&(node, kind)]
    }
}

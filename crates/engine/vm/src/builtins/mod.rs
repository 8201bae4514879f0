//! The builtin types and functions. In each type's folder, `mod.rs` has the payload and the class.
//!
//! What is public here is also in the [`prelude`](crate::prelude), and stays for modules that name it by these paths.

mod annotations;
pub(crate) mod assertion;
mod assigned;
pub(crate) mod bytearray;
pub(crate) mod bytes;
pub(crate) mod class;
pub(crate) mod compile;
mod compile_tree;
pub(crate) mod complex;
mod conveniences;
pub(crate) mod descriptor;
pub(crate) mod dict;
pub mod exception;
pub(crate) mod float;
pub(crate) mod format;
pub(crate) mod frame;
pub(crate) mod function;
pub(crate) mod generator;
pub(crate) mod generic;
pub(crate) mod int;
pub(crate) mod iterators;
pub(crate) mod list;
pub(crate) mod memoryview;
pub(crate) mod module;
mod module_attributes;
pub(crate) mod namespace;
mod number;
pub(crate) mod object;
pub(crate) mod range;
pub(crate) mod runtime;
pub(crate) mod sequence;
pub(crate) mod set;
pub(crate) mod singletons;
pub(crate) mod slice;
pub(crate) mod sort;
pub(crate) mod str;
pub(crate) mod tuple;

use crate::prelude::*;

module!(
    /// The module `builtins`.
    pub BUILTINS = ModuleDef::new("builtins")
);
module!(
    /// What the `Intrinsic` instruction calls.
    pub INTRINSICS = ModuleDef::new("_intrinsics")
);

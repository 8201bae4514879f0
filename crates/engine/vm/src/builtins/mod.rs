//! The builtin types and functions. In each type's folder, `mod.rs` has the payload and the class.

mod annotations;
pub mod assertion;
pub mod bytearray;
pub mod bytes;
pub mod class;
pub mod compile;
pub mod complex;
pub mod descriptor;
pub mod dict;
pub mod exception;
pub mod float;
pub mod format;
pub mod frame;
pub mod function;
pub mod generator;
pub mod generic;
pub mod int;
pub mod iterators;
pub mod list;
pub mod memoryview;
pub mod module;
mod module_attributes;
pub mod namespace;
mod number;
pub mod object;
pub mod range;
pub mod runtime;
pub mod sequence;
pub mod set;
pub mod singletons;
pub mod slice;
pub mod sort;
pub mod str;
pub mod sys;
pub mod tuple;

use crate::prelude::*;

module!(pub BUILTINS = ModuleDef::new("builtins"));
module!(
    /// What the `Intrinsic` instruction calls.
    pub INTRINSICS = ModuleDef::new("_intrinsics")
);

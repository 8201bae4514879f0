//! The interpreter: values, heap, object model, dispatch, builtins and dumps. It does no I/O.
//!
//! Hosts use [`Session`]. The rest is for the crates that add builtins and modules: see `docs/extending.md`.

extern crate self as montane_vm;

pub mod boundary;
mod budget;
pub mod builtins;
pub mod dump;
pub mod errors;
pub mod flow;
pub mod heap;
mod import;
pub mod interp;
pub mod native;
pub mod object;
pub mod ops;
mod session;
pub mod suggest;
pub mod tasks;
pub mod text;
mod value;
mod vm;

pub use dump::SaveError;
#[doc(hidden)]
pub use import::is_bundled;
pub use inventory;
pub use prelude::exported::*;
pub use session::{FeedState, Session};

/// What `#[derive(State)]` expands to.
#[doc(hidden)]
pub mod saved {
    pub use crate::dump::{LoadResult, Loader, Saver, Schema, Versioned, VersionedEntry};
    pub use crate::heap::Tracer;
}

/// What nearly every file of builtins needs.
pub mod prelude {
    pub use self::exported::*;
    pub use crate::errors::shorthands::*;
    pub use crate::{class, class_getitem, error, module, resumable, s, tuple};

    pub(crate) mod exported {
        pub use montane_macros::{State, members};

        pub use crate::builtins::dict::{Dict, Table};
        pub use crate::builtins::exception::hierarchy as exc;
        pub use crate::builtins::float::Float;
        pub use crate::builtins::function::Function;
        pub use crate::builtins::int::Int;
        pub use crate::builtins::list::List;
        pub use crate::builtins::module::{Module, ModuleDef};
        pub use crate::builtins::str::Str;
        pub use crate::builtins::tuple::Tuple;
        pub use crate::errors::{PyErr, PyResult};
        pub use crate::flow::{Cx, Flow, Poll, Routine, Sequel, Step};
        pub use crate::heap::{Charge, Grow, HeapVec, Metered, reserve};
        pub use crate::interp::Code;
        pub use crate::native::{Args, Given, Items, Keywords, OwnedArgs};
        pub use crate::object::{Class, ClassDef, Ref, Slot, State, Type};
        pub use crate::ops::{BinaryOp, CompareOp, Ordered, UnaryOp};
        pub use crate::value::Value;
        pub use crate::vm::Vm;
    }
}

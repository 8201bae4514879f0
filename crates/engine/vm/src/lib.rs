//! The interpreter: values, heap, object model, dispatch, builtins and dumps. It does no I/O.
//!
//! Hosts use [`Session`]. Native modules use [`prelude`], and nothing else.
#![warn(missing_docs)]

extern crate self as montane_vm;

mod boundary;
mod budget;
pub mod builtins;
mod dump;
mod errors;
mod flow;
mod heap;
mod import;
mod interp;
mod native;
mod object;
mod ops;
pub mod prelude;
mod session;
mod suggest;
mod tasks;
mod text;
mod value;
mod vm;

pub use dump::{Contents, LoadError, SaveError};
#[doc(hidden)]
pub use import::is_bundled;
pub use montane_bundle::Packages;
use prelude::*;
use session::FeedState;
pub use session::Session;

/// The header and checksum around a dump or a compiled program.
pub mod envelope {
    pub use crate::dump::{FORMAT, open, reseal, seal, unsealed};
}

/// What the macros expand to. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use inventory;

    pub use crate::builtins::module::ModuleEntry;
    pub use crate::builtins::str::StaticStr;
    pub use crate::dump::{LoadResult, Loader, Saver, Schema, Versioned, VersionedEntry};
    pub use crate::errors::formatted;
    pub use crate::heap::{Recharge, Tracer};
    pub use crate::import::{Embedded, EmbeddedTable};
    pub use crate::native::{
        Def, IntoNext, IntoStep, Member, MemberTable, Owner, Param, Role, Shortcut, Signature, call_next,
    };
    pub use crate::object::{ClassEntry, DropOf, Kind, Layout, WithoutDrop};
    pub use crate::prelude::*;
    pub use crate::versioned;
}

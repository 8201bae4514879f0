//! Saving a heap as bytes and loading it again. `docs/dump-format.md` describes the format.
//!
//! A value is a tag and what the tag calls for. The first mention of an object gives only its shape; its
//! body follows later, breadth first, so neither direction recurses however deep the data is.
#![allow(unsafe_code)]

mod compressed;
mod envelope;
mod load;
mod names;
mod packaged;
mod probe;
mod save;
mod schema;
mod version;

pub(crate) use compressed::decompress;
pub(crate) use envelope::open_with_versions;
pub use envelope::{FORMAT, open, reseal, seal, unsealed};
pub(crate) use load::SavedCode;
pub use load::{Contents, LoadError, LoadResult, Loader};
pub(crate) use names::static_id;
pub use save::{SaveError, Saver};
pub use schema::Schema;
pub(crate) use version::Versions;
pub use version::{Versioned, VersionedEntry};

use crate::value::bits;

/// The values that are their own tag, by tag.
const SPECIALS: [u64; 6] = [bits::FALSE, bits::TRUE, bits::NONE, bits::ELLIPSIS, bits::NOT_IMPLEMENTED, bits::EMPTY];

/// What is mentioned more than once is *numbered*, in order of first mention.
mod tag {
    pub const INT: u8 = 6;
    pub const FLOAT: u8 = 7;
    pub const NUMBERED: u8 = 8;
    pub const STR: u8 = 9;
    pub const NUMBERED_STR: u8 = 10;
    pub const INTERNED_STR: u8 = 11;
    pub const STATIC: u8 = 12;
    pub const OBJECT: u8 = 13;
    pub const NUMBERED_OBJECT: u8 = 14;
    /// An `id()`, then the value that has it.
    pub const WITH_ID: u8 = 15;
    /// Each of these four starts a run of tags that carry a small number themselves.
    pub const SHORT_OBJECT: u8 = 32;
    pub const SHORT_INT: u8 = 64;
    pub const SHORT_NUMBERED: u8 = 128;
    pub const SHORT_STR: u8 = 192;
    pub const SHORT_OBJECTS: usize = 32;
    pub const SHORT_RUN: usize = 64;
}

/// The bits of a shape's flags.
mod shape_flag {
    /// The class is a Python class, which the body names; the shape names the class of its payload.
    pub const PYTHON_CLASS: u8 = 1;
    pub const NEEDS_FINALIZING: u8 = 2;
}

//! Running bytecode.
//!
//! `execute` gives every portable instruction its meaning, in safe code. `dispatch` runs a specialised
//! copy of the code, whose operations handle the common cases and leave every other to `execute`.

mod bind;
mod cache;
mod code;
mod drive;
mod frames;
mod stack;

pub(crate) use cache::AttrCache;
pub use code::{CODE, Code};
pub(crate) use drive::Pause;
pub use frames::FrameView;
pub(crate) use frames::variables;
pub(crate) use stack::{Borrowed, Link, Stack};

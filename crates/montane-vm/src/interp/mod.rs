//! Running bytecode.
//!
//! `execute` gives every portable instruction its meaning, in safe code. `dispatch` runs a specialised
//! copy of the code, whose operations handle the common cases and leave every other to `execute`.

mod bind;
mod cache;
mod calls;
mod code;
mod dispatch;
mod drive;
mod enter;
mod execute;
mod frames;
mod op;
mod patterns;
mod saved;
mod shortcuts;
mod specialise;
mod stack;
mod unpack;
mod variables;

pub(crate) use cache::AttrCache;
pub use code::{CODE, Code};
pub(crate) use drive::Pause;
pub(crate) use enter::Stop;
pub use frames::FrameView;
pub(crate) use frames::variables;
pub(crate) use saved::SavedFrame;
pub(crate) use shortcuts::{Next, quick_next};
pub(crate) use stack::{Borrowed, Link, Stack};

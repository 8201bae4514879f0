//! Running bytecode.
//!
//! `execute` gives every portable instruction its meaning, in safe code. What runs is a specialised copy of the code,
//! whose `handlers` deal with the common cases and leave every other to `execute`.

mod bind;
mod bytecode;
mod cache;
mod calls;
mod cleanup;
mod code;
mod drive;
mod enter;
mod execute;
mod frame;
mod handlers;
mod op;
mod patterns;
mod requests;
mod running;
mod saved;
mod specialise;
mod stack;
mod unpack;
mod variables;
mod view;
mod views;

pub(crate) use cache::AttrCache;
pub use code::{CODE, Code};
pub(crate) use drive::Pause;
pub(crate) use enter::{Sink, Stop};
pub(crate) use frame::Link;
pub(crate) use saved::SavedFrame;
pub(crate) use stack::Stack;
pub use view::FrameView;
pub(crate) use view::variables;

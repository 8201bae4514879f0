//! The host's side of a feed, written once for every binding.
//!
//! The [`Driver`] keeps track of where a feed stands and decides who answers each request: mounts before the handler,
//! the search for a module, sleeps, and the limits that count pauses. It waits for nothing and calls nobody. It returns
//! a [`Move`], which a blocking host, an event loop or a browser each carry out in their own way.

mod blocking;
mod budget;
mod envelope;
mod feed;
mod import;
mod mounts;
mod output;
pub mod protocol;
mod routing;
mod timers;

pub use blocking::Attendant;
pub use envelope::{DumpKey, HostState, type_state};
pub use feed::{Answerers, Clock, Driver, DumpKind, Move, Outcome, Pauses, Refusal};
pub use mounts::Mounts;
pub use output::OutputBuffer;
pub use routing::{Question, handler_view};

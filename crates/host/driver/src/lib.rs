//! The host's policy for answering a paused program, written once for every binding.
//!
//! The [`Driver`] decides who answers each request: mounts before the handler, the search for a module, sleeps, and
//! the limits that count pauses. It waits for nothing and calls nobody. It returns an [`Action`], which a blocking
//! host, an event loop or a browser each carry out in their own way.

mod driver;
mod envelope;
mod import;
mod mounts;
mod output;
pub mod protocol;
mod timers;

pub use driver::{Action, Driver, Question, handler_view, shown_request};
pub use envelope::{DumpKey, HostState, type_state};
pub use mounts::Mounts;
pub use output::OutputBuffer;

//! Checks the feeds of a session with [ty](https://docs.astral.sh/ty/), against what the session really has.
//!
//! ty sees each feed as a module, after a line that imports the names that it takes from earlier feeds, stubs and
//! inputs. Whatever has no sure type is `Unknown`, which ty accepts anywhere.
//!
//! Nothing here waits or reads a clock. ty can run for long, recurse deeply and panic, so a host calls
//! [`Check::advance`] where it can give up on it.

mod branches;
mod check;
mod context;
mod database;
mod doubt;
mod engine;
mod inputs;
mod keys;
mod modules;
mod outline;
mod project;
mod report;
mod rewrite;
mod rules;
mod source;
mod stub_classes;

pub use check::{Check, Outcome, Surroundings};
pub use context::Context;
pub use engine::Engine;

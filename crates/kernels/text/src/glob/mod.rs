//! Shell patterns (`fnmatch`) and the walk behind `Path.glob`.
//!
//! Text is the interpreter's: UTF-8 that may hold lone surrogates.

mod pattern;
mod select;

pub use pattern::{Pattern, code_points, has_wildcard};
pub use select::{Entry, Glob, Kind, Tree, join};

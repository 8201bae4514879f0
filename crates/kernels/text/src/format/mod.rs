//! The three kinds of formatting: format specs, `str.format` templates and `%` templates.
//!
//! Each `Err(String)` here is the message of a `ValueError`.

mod layout;
mod numbers;
pub mod percent;
mod spec;
pub mod template;

pub use spec::{Align, Sign, Spec};

//! JSON's strings and numbers.

mod escape;
mod scan;

pub use escape::{ESCAPE_GROWTH, plain_prefix, quote};
pub use scan::{Number, Scanned, SyntaxError, scan_number, scan_string, skip_space};

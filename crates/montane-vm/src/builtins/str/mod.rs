//! `str`

mod format;
mod methods;
mod translate;
mod value;

pub use value::{STR, StaticStr, Str, hash_text, same_text};

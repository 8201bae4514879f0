//! `str`

mod value;

pub use value::{STR, StaticStr, Str, hash_text};

//! `str`

mod format;
mod methods;
mod translate;
mod value;

pub use value::{STR, StaticStr, Str, hash_text, order_text, same_text};

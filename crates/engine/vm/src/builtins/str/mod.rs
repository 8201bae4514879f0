//! `str`

mod format;
mod index;
mod methods;
mod translate;
mod value;

pub use value::{STR, StaticStr, Str, hash_text, order_text, same_text};

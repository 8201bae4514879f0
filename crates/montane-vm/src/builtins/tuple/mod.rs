//! `tuple`

mod value;

pub use value::{TUPLE, Tuple};

//! `tuple`

mod iterator;
mod value;

pub use iterator::TupleIter;
pub use value::{TUPLE, Tuple};

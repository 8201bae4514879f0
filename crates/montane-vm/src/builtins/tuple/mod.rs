//! `tuple`

mod iterator;
mod methods;
mod value;

pub use iterator::TupleIter;
pub use value::{TUPLE, Tuple};

//! `tuple`

mod field;
mod iterator;
mod methods;
mod value;

pub use field::Field;
pub use iterator::TupleIter;
pub use value::{TUPLE, Tuple};

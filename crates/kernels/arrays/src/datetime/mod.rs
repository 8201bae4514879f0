//! `datetime64` and `timedelta64`: counts of a [`Unit`], since 1970 or between two moments.

pub mod busday;
pub mod iso;
mod moment;
mod rescale;
mod unit;

pub use moment::Moment;
pub use rescale::Rescale;
pub use unit::{Base, Unit};

/// Not a time.
pub const NAT: i64 = i64::MIN;

/// A message, under the name of the Python exception that carries it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    Type(String),
    Value(String),
    Overflow(String),
}

pub type Result<T> = std::result::Result<T, Error>;

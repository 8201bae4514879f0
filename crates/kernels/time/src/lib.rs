//! The calendar, time zones and date formats behind Python's `datetime`, `time` and `zoneinfo`.
//!
//! Nothing here reads a clock or the machine's settings, and names are those of the C locale.

pub mod civil;
pub mod iso;
pub mod strftime;
pub mod strptime;
pub mod zone;

pub use civil::{Date, Time, Tm};
pub use zone::Zone;

/// The message of a `ValueError`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid(pub String);

pub type Result<T> = std::result::Result<T, Invalid>;

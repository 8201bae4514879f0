//! Python's text algorithms, on byte slices and free of any interpreter.
//!
//! A `str` is held in the form that [`utf8`] describes. Functions append to a buffer of the caller's. Their output is
//! at most a small multiple of their input, or else its size can be asked for first, so a caller can charge for it.

mod alphabet;
pub mod armor;
pub mod case;
pub mod codec;
pub mod escape;
pub mod float;
pub mod format;
pub mod glob;
pub mod number;
pub mod search;
pub mod short;
pub mod sink;
pub mod split;
pub mod unicode;
pub mod utf8;

pub use alphabet::{Alphabet, Chars};

//! The algorithms behind `struct`, `hashlib` and `zlib`.
//!
//! A hash or a stream can be dumped in the middle of its work, so each state here is plain data, and no value of it
//! makes this crate panic.

pub mod checksum;
pub mod deflate;
pub mod hash;
pub mod layout;
pub mod scalar;

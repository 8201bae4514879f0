//! Element types, and loops over slices of them.

pub mod element;
pub mod loops;
pub mod ops;
pub mod strided;

//! Element types, and loops over slices of them.

pub mod element;
pub mod strided;

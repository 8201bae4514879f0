//! Element types, and loops over slices of them.

pub mod cast;
pub mod datetime;
pub mod dimensions;
pub mod element;
pub mod loops;
pub mod ops;
pub mod printing;
pub mod sort;
pub mod strided;

//! Hashing, grouping, joining and windows over columns.

pub mod csv;
pub mod interner;
pub mod json;
pub mod time;

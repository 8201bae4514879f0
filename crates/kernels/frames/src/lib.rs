//! Hashing, grouping, joining and windows over columns.

pub mod time;

//! Hashing, grouping, joining and windows over columns.
//!
//! Positions and labels are `i64`s, as pandas keeps them, and -1 means none. They come from programs, so one that is out
//! of range is skipped or refused. A *key* is an `i64` that orders and compares as the item that it stands for does.

pub mod csv;
pub mod fill;
pub mod group;
pub mod interner;
pub mod join;
pub mod json;
pub mod moments;
pub mod numbering;
pub mod order;
pub mod pace;
pub mod partition;
pub mod take;
pub mod time;
pub mod window;

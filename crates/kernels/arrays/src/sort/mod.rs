//! Sorting, selecting and searching.
//!
//! Everything is reduced to sorting signed integers, which [`quick`] does with vector instructions. [`numbers`] turns
//! numbers into such integers and back, and [`rows`] packs the number of each row beneath its key.

mod columns;
mod lanes;
mod merge;
mod numbers;
mod quick;
mod rows;
mod search;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use columns::{Code, Column, Stored, Texts};
pub use merge::merge_sort;
pub use numbers::{Count, Sortable, sort_numbers};
pub use quick::Wanted;
pub use rows::{order_rows, select_rows};
pub use search::{bisect, search_numbers};

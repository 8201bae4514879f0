//! The compressed pixels of image files. pillow's Python reads and writes all the rest of them.

pub mod gif;
pub mod jpeg;
pub mod png;

/// How reading ended. What was read before a fault stays in the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Whole,
    Truncated,
    Damaged,
}

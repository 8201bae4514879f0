//! Paths, rasterising, fonts and images.
//!
//! Whatever can take long or allocate much takes a [`Budget`](montane_num::Budget). Coordinates may be anything, even
//! NaN, and files may be damaged: no input makes this crate panic.

pub mod font;
pub mod geometry;
pub mod image;
pub mod mesh;
mod metered;
pub mod path;
pub mod raster;
pub mod resample;
pub mod solver;

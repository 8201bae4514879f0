//! Paths, rasterising, fonts and images.

//! Small routines on integers and tables: `bincount`, `interp`, `packbits`, and flat indices.

mod bins;
mod bits;
mod indices;
mod interpolate;

/// How many items a loop handles between two looks at the limits.
const PIECE: usize = 1 << 14;

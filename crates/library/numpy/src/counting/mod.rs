//! Small routines on integers and tables: `bincount`, `interp`, `packbits`, `unwrap` and flat indices.

mod bins;
mod bits;
mod indices;
mod interpolate;
mod phases;

/// How many items a loop handles between two looks at the limits.
const PIECE: usize = 1 << 14;

//! Bit generators, and the distributions that are drawn from them.

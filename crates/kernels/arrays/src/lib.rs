//! Element types, and loops over slices of them.

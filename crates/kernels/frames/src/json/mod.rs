//! The scalars of JSON as pandas writes and reads them, which is not as the `json` module does.

pub mod read;
pub mod write;

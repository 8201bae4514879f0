//! The algorithms behind `bz2`, `lzma` and `compression.zstd`.
//!
//! The libraries beneath keep their state to themselves, yet a stream can be dumped in the middle of its work. So a
//! [`Compressor`] gathers a segment of input and compresses it in one go, and a [`Decompressor`] keeps its input and
//! reads it again after a load. No value of either makes this crate panic.

pub mod bz2;
mod compressor;
mod decompressor;
pub mod lzma;
pub mod zstd;

pub use compressor::{Compressor, Flush, Format};
pub use decompressor::{Decompressor, Source};

/// What the next piece of work takes.
pub struct Cost {
    /// About how long it runs, during which nothing can stop it.
    pub nanos: usize,
    /// The bytes that the whole operation then holds.
    pub memory: usize,
}

/// Is told each [`Cost`] ahead, and answers whether to go on.
pub type Budget<'a> = &'a mut dyn FnMut(Cost) -> bool;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The budget refused.
    Stopped,
    /// The data is in another format.
    Format,
    Corrupt,
    Checksum,
    Options,
    /// The data needs more memory than the stream's own option allows.
    MemoryLimit,
    Dictionary,
    /// The stream was loaded from a dump that did not hold its input.
    Forgotten,
}

pub type Result<T> = std::result::Result<T, Error>;

fn spend(budget: Budget<'_>, nanos: usize, memory: usize) -> Result<()> {
    if budget(Cost { nanos, memory }) { Ok(()) } else { Err(Error::Stopped) }
}

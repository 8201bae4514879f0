//! Zstandard, a frame at a time.

mod decode;
mod dictionary;
mod encode;
mod frame;
mod matcher;

pub(crate) use decode::Decoder;
pub use decode::Source;
pub use dictionary::{content_of, train, with_header};
pub use encode::{Encoder, Options};
pub use frame::{Header, frame_len};

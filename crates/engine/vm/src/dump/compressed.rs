//! A dump inside a Zstandard frame: `MNTZ`, its size in four bytes, the frame.
//!
//! A package brings in much of the embedded library, whose code travels in every dump and shrinks to a third. Other
//! dumps are left alone, since compressing takes several times as long as saving.

use std::borrow::Cow;

use super::LoadError;

const MAGIC: &[u8] = b"MNTZ";
/// A larger dump is mostly data.
const LARGEST: usize = 8 << 20;

#[cfg(not(target_family = "wasm"))]
pub(super) fn compress(dump: Vec<u8>) -> Vec<u8> {
    const SMALLEST: usize = 256 << 10;
    const LEVEL: i32 = 9;
    let frame = (SMALLEST..=LARGEST).contains(&dump.len()).then(|| zstd::bulk::compress(&dump, LEVEL).ok()).flatten();
    let size = (dump.len() as u32).to_le_bytes();
    frame.map_or(dump, |frame| [MAGIC, &size, &frame].concat())
}

/// The encoder is written in C.
#[cfg(target_family = "wasm")]
pub(super) fn compress(dump: Vec<u8>) -> Vec<u8> {
    dump
}

/// The dump itself, whose own checksum finds any damage that the decoder does not.
pub(crate) fn decompress(dump: &[u8]) -> Result<Cow<'_, [u8]>, LoadError> {
    let Some(rest) = dump.strip_prefix(MAGIC) else { return Ok(dump.into()) };
    let (size, frame) = rest.split_first_chunk().ok_or(LoadError::Truncated)?;
    let mut inner = vec![0; (u32::from_le_bytes(*size) as usize).min(LARGEST)];
    let decoded = ruzstd::decoding::FrameDecoder::new().decode_all(frame, &mut inner);
    decoded.map(|_| inner.into()).map_err(|_| LoadError::Damaged)
}

//! Deflate (RFC 1951), bare or in a zlib (RFC 1950) or gzip (RFC 1952) wrapper.
//!
//! Programs print the sizes and hashes of what they compress, so the compressor makes the choices that zlib makes.

mod block;
mod compress;
mod huffman;
mod inflate;
mod matcher;

pub use compress::{Compressor, Flush, Settings, Strategy};
pub use inflate::{Decompressor, Failure};
use serde::{Deserialize, Serialize};

use crate::checksum;

const WINDOW: usize = 1 << 15;
const END_OF_BLOCK: usize = 256;
/// The order in which a block lists the code lengths of its code lengths.
const LENGTH_ORDER: [usize; 19] = [16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15];

#[derive(Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub enum Wrapper {
    #[default]
    None,
    Zlib,
    Gzip,
}

impl Wrapper {
    fn initial_check(self) -> u32 {
        (self == Wrapper::Zlib).into()
    }

    fn check(self, value: u32, data: &[u8]) -> u32 {
        match self {
            Wrapper::None => 0,
            Wrapper::Zlib => checksum::adler32(value, data),
            Wrapper::Gzip => checksum::crc32(value, data),
        }
    }
}

/// The least length of a length code, counted from the first such code, and its number of extra bits.
#[inline]
fn length_base(code: usize) -> (usize, u32) {
    match code {
        0..8 => (code + 3, 0),
        8..28 => (((4 + code % 4) << (code / 4 - 1)) + 3, code as u32 / 4 - 1),
        _ => (258, 0),
    }
}

#[inline]
fn distance_base(code: usize) -> (usize, u32) {
    if code < 4 { (code + 1, 0) } else { (((2 + code % 2) << (code / 2 - 1)) + 1, code as u32 / 2 - 1) }
}

/// The code lengths of the fixed literal and length alphabet.
fn fixed_lengths() -> Vec<u8> {
    [(8, 144), (9, 112), (7, 24), (8, 8)]
        .into_iter()
        .flat_map(|(bits, count)| std::iter::repeat_n(bits, count))
        .collect()
}

/// Drops from the front of `history` what no match can reach.
fn keep_window(history: &mut Vec<u8>) {
    history.drain(..history.len().saturating_sub(WINDOW));
}

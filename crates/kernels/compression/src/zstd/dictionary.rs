//! Dictionaries: plain content, or content after a header with a number and the tables that a frame starts from.

use std::borrow::Cow;

use ruzstd::decoding::Dictionary;

use super::frame::number;
use crate::{Budget, Error, Result, spend};

const MAGIC: [u8; 4] = [0x37, 0xA4, 0x30, 0xEC];
/// Tables that favour no symbol, and the usual first offsets. Our own frames use none of them.
const NEUTRAL_TABLES: &[u8] = b"\
    \x26\x10\x30\x5c\x07\x4d\x1a\xb6\x9f\xe1\xfc\x3a\x5e\x03\x19\x3b\xa5\xf9\x8d\x13\x0c\x28\xfe\x29\xa1\x97\x98\xbb\
    \x62\xc0\x73\x2c\x7d\xac\x7b\xd9\x8a\xf3\x05\x43\x40\x20\x4d\x08\x21\x84\x10\x22\x22\x22\x0f\x54\xa0\x40\x41\x41\
    \x41\x41\x41\x41\xc1\x90\x82\x02\xad\x82\x02\xae\x42\xe1\xa8\x50\x28\x14\x8a\xa2\x28\x8a\xa2\x28\x8a\xa2\x28\x8a\
    \xa2\x28\x4a\x29\xa5\x94\x52\xaa\xaa\x7a\x54\xa0\x40\x41\x41\x41\x41\x41\x41\x41\x41\x41\x41\x41\x41\x41\x41\x41\
    \x41\x41\x41\x41\x41\x41\xc1\xf4\x52\x4a\x29\x55\x55\x3d\x01\x00\x00\x00\x04\x00\x00\x00\x08\x00\x00\x00";
/// Training judges pieces of this length, by the runs of eight bytes in them.
const PIECE: usize = 64;
const COUNTER_BITS: u32 = 18;

/// `None` for plain content.
pub(super) fn id_of(dictionary: &[u8]) -> Option<u32> {
    Some(number(dictionary.strip_prefix(&MAGIC)?.get(..4)?) as u32)
}

/// The dictionary without its header.
pub fn content_of(dictionary: &[u8]) -> Result<Cow<'_, [u8]>> {
    match id_of(dictionary) {
        None => Ok(dictionary.into()),
        Some(_) => Dictionary::decode_dict(dictionary).map(|it| it.dict_content.into()).map_err(|_| Error::Dictionary),
    }
}

/// A dictionary of this content.
pub fn with_header(id: u32, content: &[u8]) -> Vec<u8> {
    [&MAGIC, &id.to_le_bytes(), NEUTRAL_TABLES, content].concat()
}

fn counters(data: &[u8]) -> impl Iterator<Item = usize> {
    let hash = |run: &[u8; 8]| u64::from_le_bytes(*run).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - COUNTER_BITS);
    data.array_windows().map(move |run| hash(run) as usize)
}

/// At most `size` bytes of content: from each stretch of the samples, the piece with the most that is common and new.
pub fn train(samples: &[u8], size: usize, budget: Budget<'_>) -> Result<Vec<u8>> {
    spend(budget, 12 * samples.len() + (1 << COUNTER_BITS), (4 << COUNTER_BITS) + size.min(samples.len()))?;
    let (mut counts, mut content) = (vec![0u32; 1 << COUNTER_BITS], Vec::new());
    counters(samples).for_each(|counter| counts[counter] = counts[counter].saturating_add(1));
    let pieces = size / PIECE;
    for stretch in samples.chunks(samples.len().div_ceil(pieces.max(1)).max(PIECE)).take(pieces) {
        let worth = |piece: &&[u8]| counters(piece).map(|counter| u64::from(counts[counter])).sum::<u64>();
        let best = stretch.chunks(PIECE).max_by_key(worth).unwrap_or_default();
        counters(best).for_each(|counter| counts[counter] = 0);
        content.extend(best);
    }
    Ok(content)
}

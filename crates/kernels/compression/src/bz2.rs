//! bzip2. Each block is compressed as a stream of its own, and its bits are spliced into the one stream.

use std::io::Write;

use bzip2::{Compression, Decompress, Status};
use serde::{Deserialize, Serialize};

use crate::compressor::Encode;
use crate::decompressor::{Decode, Progress};
use crate::{Budget, Error, Result, spend};

const END_MAGIC: u64 = 0x1772_4538_5090;
const HEADER: usize = 4;
/// A block holds this much for each level, once runs are shortened.
const BLOCK_UNIT: usize = 100_000;

#[derive(Serialize, Deserialize)]
pub struct Encoder {
    level: u8,
    has_header: bool,
    checksum: u32,
    /// The low `bit_count` bits are yet to be written.
    bits: u8,
    bit_count: u8,
}

/// Where libbzip2 ends a block: after the run that fills it.
fn block_len(data: &[u8], level: usize) -> usize {
    let (mut len, mut filled) = (0, 0);
    for run in data.chunk_by(|a, b| a == b).flat_map(|run| run.chunks(255)) {
        len += run.len();
        filled += if run.len() < 4 { run.len() } else { 5 };
        if filled >= level * BLOCK_UNIT - 19 {
            break;
        }
    }
    len
}

impl Encoder {
    /// `level` is from 1 to 9.
    pub fn new(level: u8) -> Self {
        Self { level, has_header: false, checksum: 0, bits: 0, bit_count: 0 }
    }

    fn level(&self) -> u8 {
        self.level.clamp(1, 9)
    }

    fn start(&mut self, out: &mut Vec<u8>) {
        if !std::mem::replace(&mut self.has_header, true) {
            out.extend([b'B', b'Z', b'h', b'0' + self.level()]);
        }
    }

    /// Writes the first `count` bits of `bytes`.
    fn write_bits(&mut self, bytes: &[u8], count: usize, out: &mut Vec<u8>) {
        for (index, &byte) in bytes[..count.div_ceil(8)].iter().enumerate() {
            let width = (count - 8 * index).min(8) as u8;
            let (bits, total) =
                (u16::from(self.bits) << width | u16::from(byte >> (8 - width)), self.bit_count % 8 + width);
            if total >= 8 {
                out.push((bits >> (total - 8)) as u8);
            }
            (self.bits, self.bit_count) = (bits as u8, total % 8);
        }
    }
}

impl Encode for Encoder {
    fn segment_len(&self) -> usize {
        4 * usize::from(self.level()) * BLOCK_UNIT
    }

    fn encode(&mut self, segment: &[u8], _: bool, out: &mut Vec<u8>, budget: Budget<'_>) -> Result<usize> {
        let block = &segment[..block_len(segment, self.level().into())];
        // The smallest level that holds the block gives the same bits, from less memory.
        let level = (block.len() * 5 / 4 + 24).div_ceil(BLOCK_UNIT).min(self.level().into());
        spend(budget, 200_000 + 150 * block.len().min(level * BLOCK_UNIT), (4 + 9 * level) * BLOCK_UNIT)?;
        let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), Compression::new(level as u32));
        let stream = encoder.write_all(block).and_then(|()| encoder.finish()).map_err(|_| Error::Options)?;
        // A stream of one block ends with the magic, that block's checksum, and up to seven bits of padding.
        let tail = u128::from_be_bytes(*stream.last_chunk().ok_or(Error::Options)?);
        let checksum = u32::from_be_bytes(*stream[HEADER + 6..].first_chunk().ok_or(Error::Options)?);
        let trailer = u128::from(END_MAGIC) << 32 | u128::from(checksum);
        let padding = (0..8).find(|padding| tail >> padding & ((1 << 80) - 1) == trailer).ok_or(Error::Options)?;
        self.start(out);
        self.write_bits(&stream[HEADER..], 8 * (stream.len() - HEADER) - 80 - padding, out);
        self.checksum = self.checksum.rotate_left(1) ^ checksum;
        Ok(block.len())
    }

    fn finish(&mut self, out: &mut Vec<u8>, _: Budget<'_>) -> Result<()> {
        self.start(out);
        self.write_bits(&[&END_MAGIC.to_be_bytes()[2..], &self.checksum.to_be_bytes(), &[0]].concat(), 87, out);
        Ok(())
    }
}

pub(crate) struct Decoder {
    stream: Decompress,
    level: usize,
}

impl Decoder {
    pub fn new() -> Self {
        Self { stream: Decompress::new(false), level: 0 }
    }
}

impl Decode for Decoder {
    fn step(&mut self, input: &[u8], out: &mut [u8]) -> Result<Progress> {
        let (read, written) = (self.stream.total_in(), self.stream.total_out());
        // The last byte of the header decides how much memory the next step takes.
        let input = &input[..input.len().min(if read < HEADER as u64 { 1 } else { 16 << 10 })];
        if let (3, [digit]) = (read, input) {
            self.level = usize::from(digit.wrapping_sub(b'0')).min(9);
        }
        let status = self.stream.decompress(input, out).map_err(|_| Error::Corrupt)?;
        let (consumed, produced) = (self.stream.total_in() - read, self.stream.total_out() - written);
        Ok(Progress { consumed: consumed as usize, produced: produced as usize, is_end: status == Status::StreamEnd })
    }

    fn held_bytes(&self) -> usize {
        (1 + 4 * self.level) * BLOCK_UNIT
    }
}

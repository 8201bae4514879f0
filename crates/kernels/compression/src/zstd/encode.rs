//! Writing a frame. The library codes each block as a frame of its own, from the matches that [`Chains`] finds.

use ruzstd::encoding::{CompressionLevel, FrameCompressor};
use serde::{Deserialize, Serialize};

use super::dictionary::{content_of, id_of};
use super::frame::{EMPTY_END, Header, MAX_BLOCK};
use super::matcher::Chains;
use crate::compressor::Encode;
use crate::{Budget, Error, Result, spend};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Options {
    pub level: i32,
    pub window_log: u8,
    /// For the header. The caller sees to it that this is the length of the input.
    pub content_size: Option<u64>,
    pub has_checksum: bool,
    pub names_dictionary: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Encoder {
    options: Options,
    dictionary_id: u32,
    /// What a block can refer back to: the end of the dictionary, and then of the input so far.
    #[serde(with = "serde_bytes")]
    history: Vec<u8>,
    /// All the input so far, if the frame has a checksum, whose state cannot be saved.
    #[serde(with = "serde_bytes")]
    summed: Vec<u8>,
    has_header: bool,
    has_last_block: bool,
}

impl Encoder {
    /// `dictionary` is empty for none.
    pub fn new(options: Options, dictionary: &[u8]) -> Result<Self> {
        let dictionary_id = id_of(dictionary).filter(|_| options.names_dictionary).unwrap_or(0);
        let content = content_of(dictionary)?;
        let history = content[content.len().saturating_sub(MAX_BLOCK)..].to_vec();
        Ok(Self { options, dictionary_id, history, summed: Vec::new(), has_header: false, has_last_block: false })
    }

    pub(crate) fn held_bytes(&self) -> usize {
        self.history.capacity() + self.summed.capacity()
    }

    fn start(&mut self, out: &mut Vec<u8>) {
        let Options { content_size, has_checksum, .. } = self.options;
        let (window, dictionary_id) = (2 * self.segment_len() as u64, self.dictionary_id);
        if !std::mem::replace(&mut self.has_header, true) {
            Header { content_size, dictionary_id, window, has_checksum, ..Header::default() }.write(out);
        }
    }
}

impl Encode for Encoder {
    /// The window holds a block and as much history.
    fn segment_len(&self) -> usize {
        MAX_BLOCK.min(1 << (self.options.window_log.clamp(10, 30) - 1))
    }

    fn encode(&mut self, segment: &[u8], is_last: bool, out: &mut Vec<u8>, budget: Budget<'_>) -> Result<usize> {
        self.history.drain(..self.history.len().saturating_sub(self.segment_len()));
        let depth = 1 << (self.options.level.clamp(0, 18) / 3);
        let nanos = 20_000 + 4 * self.history.len() + (30 + 3 * depth) * segment.len();
        spend(budget, nanos, 24 * MAX_BLOCK + 2 * self.summed.len())?;
        let (chains, mut frame) = (Chains::new(&self.history, segment.len(), depth), Vec::new());
        let mut compressor = FrameCompressor::new_with_matcher(chains, CompressionLevel::Fastest);
        compressor.set_source(segment);
        compressor.set_drain(&mut frame);
        compressor.compress();
        let header = Header::parse(&frame)?.ok_or(Error::Options)?;
        let blocks = &mut frame[header.len..];
        blocks[0] &= !1;
        let (len, _) = header.block_len(blocks).ok_or(Error::Options)?;
        blocks[0] |= u8::from(is_last);
        self.start(out);
        out.extend(&blocks[..len]);
        self.has_last_block = is_last;
        self.history.extend(segment);
        if self.options.has_checksum {
            self.summed.extend(segment);
        }
        Ok(segment.len())
    }

    fn finish(&mut self, out: &mut Vec<u8>, budget: Budget<'_>) -> Result<()> {
        self.start(out);
        if !self.has_last_block {
            out.extend(EMPTY_END);
        }
        if self.options.has_checksum {
            spend(budget, self.summed.len() / 4, 0)?;
            out.extend(&xxhash_rust::xxh64::xxh64(&std::mem::take(&mut self.summed), 0).to_le_bytes()[..4]);
        }
        Ok(())
    }
}

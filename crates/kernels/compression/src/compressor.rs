//! What the compressors share: input waits until there is a segment of it.

use serde::{Deserialize, Serialize};

use crate::{Budget, Cost, Result, bz2, lzma, spend, zstd};

/// How much of the input so far the output must stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flush {
    Nothing,
    /// All of it. Only Zstandard can do that and go on.
    Block,
    /// All of it, and the stream ends.
    End,
}

#[derive(Serialize, Deserialize)]
pub enum Format {
    Bz2(bz2::Encoder),
    Lzma(lzma::Encoder),
    Zstd(zstd::Encoder),
}

pub(crate) trait Encode {
    /// It compresses at most this much at once, and waits for as much unless the input is flushed.
    fn segment_len(&self) -> usize;

    /// Compresses the start of `segment`, and tells how much that is. `is_last` if no input follows the segment.
    fn encode(&mut self, segment: &[u8], is_last: bool, out: &mut Vec<u8>, budget: Budget<'_>) -> Result<usize>;

    /// Ends the stream.
    fn finish(&mut self, out: &mut Vec<u8>, budget: Budget<'_>) -> Result<()>;
}

#[derive(Serialize, Deserialize)]
pub struct Compressor {
    format: Format,
    #[serde(with = "serde_bytes")]
    waiting: Vec<u8>,
}

impl Compressor {
    pub fn new(format: Format) -> Self {
        Self { format, waiting: Vec::new() }
    }

    pub fn held_bytes(&self) -> usize {
        self.waiting.capacity()
            + match &self.format {
                Format::Bz2(_) => 0,
                Format::Lzma(encoder) => encoder.held_bytes(),
                Format::Zstd(encoder) => encoder.held_bytes(),
            }
    }

    /// Takes more input, and gives the output that is ready. After an error the stream is of no use.
    pub fn write(&mut self, input: &[u8], flush: Flush, budget: Budget<'_>) -> Result<Vec<u8>> {
        let encoder: &mut dyn Encode = match &mut self.format {
            Format::Bz2(encoder) => encoder,
            Format::Lzma(encoder) => encoder,
            Format::Zstd(encoder) => encoder,
        };
        let (mut out, mut input, segment_len) = (Vec::new(), input, encoder.segment_len());
        loop {
            let (taken, rest) = input.split_at(input.len().min(segment_len.saturating_sub(self.waiting.len())));
            let held = 2 * (self.waiting.len() + taken.len() + out.len());
            spend(budget, taken.len(), held)?;
            self.waiting.extend_from_slice(taken);
            input = rest;
            if self.waiting.is_empty() || (input.is_empty() && flush == Flush::Nothing) {
                break;
            }
            let segment = &self.waiting[..self.waiting.len().min(segment_len)];
            let is_last = flush == Flush::End && input.is_empty() && segment.len() == self.waiting.len();
            let mut with_ours = |cost: Cost| budget(Cost { memory: cost.memory.saturating_add(held), ..cost });
            let done = encoder.encode(segment, is_last, &mut out, &mut with_ours)?;
            self.waiting.drain(..done);
        }
        if flush == Flush::End {
            self.waiting = Vec::new();
            encoder.finish(&mut out, budget)?;
        }
        Ok(out)
    }
}

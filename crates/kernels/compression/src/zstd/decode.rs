//! Reading a frame. The library takes whole blocks, and gives up no output until it has left the window.

use std::io::Read;

use ruzstd::decoding::{BlockDecodingStrategy, Dictionary, FrameDecoder};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh64::Xxh64;

use super::dictionary::{id_of, with_header};
use super::frame::{BLOCK_HEADER, EMPTY_END, Header, MAX_BLOCK};
use crate::decompressor::{Decode, Progress};
use crate::{Error, Result};

#[derive(Clone, Serialize, Deserialize)]
pub struct Source {
    /// Empty for none.
    #[serde(with = "serde_bytes")]
    pub dictionary: Vec<u8>,
    pub max_window_log: u8,
}

pub(crate) struct Decoder {
    frame: FrameDecoder,
    max_window: u64,
    /// The number under which the library has the dictionary, and its size.
    dictionary: Option<(u32, usize)>,
    header: Option<Header>,
    /// The start of the header, or of the next block.
    unit: Vec<u8>,
    produced: u64,
    checksum: Xxh64,
}

impl Decoder {
    pub fn new(source: &Source) -> Result<Self> {
        let (mut frame, mut dictionary) = (FrameDecoder::new(), None);
        let max_window = 1 << source.max_window_log.min(31);
        frame.set_max_window_size(max_window);
        if !source.dictionary.is_empty() {
            let completed = id_of(&source.dictionary).is_none().then(|| with_header(0, &source.dictionary));
            let parsed = Dictionary::decode_dict(completed.as_ref().unwrap_or(&source.dictionary));
            let parsed = parsed.map_err(|_| Error::Dictionary)?;
            dictionary = Some((parsed.id, source.dictionary.len()));
            frame.add_dict(parsed).map_err(|_| Error::Dictionary)?;
        }
        Ok(Self { frame, max_window, dictionary, header: None, unit: Vec::new(), produced: 0, checksum: Xxh64::new(0) })
    }

    fn read_header(&mut self, input: &[u8]) -> Result<usize> {
        self.unit.extend(input.first());
        self.header = Header::parse(&self.unit)?;
        if let Some(header) = self.header.filter(|header| header.skipped.is_none()) {
            let id = self.dictionary.map(|(id, _)| id);
            if header.window > self.max_window {
                return Err(Error::MemoryLimit);
            } else if header.dictionary_id != 0 && id != Some(header.dictionary_id) {
                return Err(Error::Dictionary);
            }
            self.frame.reset(&std::mem::take(&mut self.unit)[..]).map_err(|_| Error::Corrupt)?;
            id.map_or(Ok(()), |id| self.frame.force_dict(id)).map_err(|_| Error::Dictionary)?;
        }
        Ok(input.len().min(1))
    }

    fn read_block(&mut self, header: &Header, input: &[u8]) -> Result<usize> {
        let len = |unit: &[u8]| header.block_len(unit).map_or(BLOCK_HEADER, |(len, _)| len);
        let consumed = input.len().min(len(&self.unit) - self.unit.len());
        self.unit.extend(&input[..consumed]);
        if len(&self.unit) > BLOCK_HEADER + MAX_BLOCK + 4 {
            return Err(Error::Corrupt);
        } else if self.unit.len() == len(&self.unit) {
            self.frame
                .decode_blocks(&self.unit[..], BlockDecodingStrategy::UptoBlocks(1))
                .map_err(|_| Error::Corrupt)?;
            self.unit.clear();
        }
        Ok(consumed)
    }

    fn verify(&self, header: &Header) -> Result<()> {
        if header.content_size.is_some_and(|size| size != self.produced) {
            return Err(Error::Corrupt);
        }
        let is_intact = self.frame.get_checksum_from_data().is_none_or(|sum| sum == self.checksum.digest() as u32);
        is_intact.then_some(()).ok_or(Error::Checksum)
    }
}

impl Decode for Decoder {
    fn step(&mut self, input: &[u8], out: &mut [u8]) -> Result<Progress> {
        let mut progress = Progress { consumed: 0, produced: 0, is_end: false };
        match self.header {
            None => progress.consumed = self.read_header(input)?,
            Some(header @ Header { skipped: Some(left), .. }) => {
                let consumed = left.min(input.len() as u64);
                self.header = Some(Header { skipped: Some(left - consumed), ..header });
                (progress.consumed, progress.is_end) = (consumed as usize, consumed == left);
            }
            Some(_) if self.frame.can_collect() > 0 => {
                progress.produced = self.frame.read(out).map_err(|_| Error::Corrupt)?;
                self.checksum.update(&out[..progress.produced]);
                self.produced += progress.produced as u64;
            }
            Some(header) if self.frame.is_finished() => progress.is_end = self.verify(&header).map(|()| true)?,
            Some(header) => progress.consumed = self.read_block(&header, input)?,
        }
        Ok(progress)
    }

    fn held_bytes(&self) -> usize {
        let decoded = (self.frame.blocks_decoded() as u64).saturating_mul(MAX_BLOCK as u64);
        let window = self.header.map_or(0, |header| header.window).min(decoded).min(1 << 29) as usize;
        2 * window + 2 * MAX_BLOCK + 2 * self.dictionary.map_or(0, |(_, size)| size)
    }

    fn ending(&self) -> Option<Vec<u8>> {
        let is_between_blocks = self.unit.is_empty() && self.frame.blocks_decoded() > 0 && !self.frame.is_finished();
        let header = self.header.filter(|header| header.skipped.is_none())?;
        let lacks_only_checksum = |(len, is_last)| is_last && header.has_checksum && self.unit.len() + 4 >= len;
        if header.block_len(&self.unit).is_some_and(lacks_only_checksum) {
            return Some(vec![0; 4]);
        }
        is_between_blocks.then(|| [&EMPTY_END[..], &[0; 4]].concat())
    }
}

//! What the decompressors share: bounded output, and input that is kept so that it can be read again.

use serde::{Deserialize, Serialize};

use crate::{Budget, Error, Result, bz2, lzma, spend, zstd};

const OUTPUT_PIECE: usize = 32 << 10;

#[derive(Clone, Serialize, Deserialize)]
pub enum Source {
    Bz2,
    Lzma(lzma::Source),
    Zstd(zstd::Source),
}

pub(crate) struct Progress {
    pub consumed: usize,
    pub produced: usize,
    pub is_end: bool,
}

pub(crate) trait Decode {
    /// Does some milliseconds of work at most. It consumes and produces nothing only if it cannot go on.
    fn step(&mut self, input: &[u8], out: &mut [u8]) -> Result<Progress>;

    fn held_bytes(&self) -> usize;

    /// What it consumed beyond the end of the stream.
    fn overrun(&self) -> &[u8] {
        &[]
    }

    /// Input that would end the stream here, if the decoder holds back output until the end.
    fn ending(&self) -> Option<Vec<u8>> {
        None
    }

    /// The kind of checksum that the stream has, in the codes of xz.
    fn check(&self) -> Option<u8> {
        None
    }
}

/// A decoder at work.
struct Live {
    decoder: Box<dyn Decode>,
    consumed: usize,
    /// How much of its output the caller has had already.
    to_skip: u64,
    piece: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub struct Decompressor {
    source: Source,
    /// All the input so far, unless it `has_forgotten` the start. After the end, what followed the stream.
    #[serde(with = "serde_bytes")]
    input: Vec<u8>,
    has_forgotten: bool,
    produced: u64,
    is_finished: bool,
    needs_input: bool,
    check: Option<u8>,
    #[serde(skip)]
    live: Option<Live>,
}

impl Live {
    fn new(source: &Source, to_skip: u64) -> Result<Self> {
        let decoder: Box<dyn Decode> = match source {
            Source::Bz2 => Box::new(bz2::Decoder::new()),
            Source::Lzma(source) => Box::new(lzma::Decoder::new(source)?),
            Source::Zstd(source) => Box::new(zstd::Decoder::new(source)?),
        };
        Ok(Self { decoder, consumed: 0, to_skip, piece: vec![0; OUTPUT_PIECE] })
    }

    /// Fills `out` up to `limit` bytes, and tells whether the stream has ended.
    fn read(&mut self, input: &[u8], out: &mut Vec<u8>, limit: usize, budget: Budget<'_>) -> Result<bool> {
        let mut nanos = 1000;
        loop {
            spend(budget, nanos, self.decoder.held_bytes().saturating_add(input.len() + 2 * out.len()))?;
            let wanted = if self.to_skip > 0 { self.to_skip } else { (limit - out.len()) as u64 };
            let piece = &mut self.piece[..wanted.min(OUTPUT_PIECE as u64) as usize];
            let Progress { consumed, produced, is_end } = self.decoder.step(&input[self.consumed..], piece)?;
            self.consumed += consumed;
            if self.to_skip > 0 {
                self.to_skip -= produced as u64;
            } else {
                out.extend_from_slice(&piece[..produced]);
            }
            if is_end || consumed + produced == 0 {
                return Ok(is_end);
            }
            nanos = 1000 + 100 * consumed + 8 * produced;
        }
    }
}

impl Decompressor {
    /// Fails if the options of the source are wrong.
    pub fn new(source: Source) -> Result<Self> {
        let live = Live::new(&source, 0)?;
        let (check, live, input) = (live.decoder.check(), Some(live), Vec::new());
        Ok(Self {
            source,
            input,
            has_forgotten: false,
            produced: 0,
            is_finished: false,
            needs_input: true,
            check,
            live,
        })
    }

    pub fn held_bytes(&self) -> usize {
        let dictionary = if let Source::Zstd(source) = &self.source { source.dictionary.len() } else { 0 };
        let live = self.live.as_ref().map_or(0, |live| live.decoder.held_bytes() + OUTPUT_PIECE);
        self.input.capacity() + dictionary + live
    }

    pub fn is_finished(&self) -> bool {
        self.is_finished
    }

    /// Whether there is no more output without more input.
    pub fn needs_input(&self) -> bool {
        self.needs_input
    }

    /// What followed the end of the stream.
    pub fn unused(&self) -> &[u8] {
        if self.is_finished { &self.input } else { &[] }
    }

    /// The kind of checksum that the stream has, in the codes of xz, once that is known.
    pub fn check(&self) -> Option<u8> {
        self.check
    }

    /// Takes more input, and gives at most `limit` bytes of output. A stream that has consumed more than `memory_span`
    /// bytes forgets them, and cannot go on after a load.
    pub fn read(&mut self, input: &[u8], limit: usize, memory_span: usize, budget: Budget<'_>) -> Result<Vec<u8>> {
        if self.live.is_none() && self.has_forgotten {
            return Err(Error::Forgotten);
        }
        let growth = if input.len() > self.input.capacity() - self.input.len() { 2 * self.input.len() } else { 0 };
        spend(budget, input.len(), self.held_bytes().saturating_add(growth + input.len()))?;
        self.input.extend_from_slice(input);
        self.needs_input = false;
        // A decoder that fails is dropped, so that the next call meets the same error.
        let mut live = self.live.take().map_or_else(|| Live::new(&self.source, self.produced), Ok)?;
        let mut out = Vec::new();
        self.is_finished = live.read(&self.input, &mut out, limit, budget)?;
        if let Some(ending) = live.decoder.ending().filter(|_| out.len() < limit && !self.has_forgotten) {
            live.to_skip += self.read_held_back(&ending, &mut out, limit, budget)? as u64;
        }
        self.produced = self.produced.saturating_add(out.len() as u64);
        self.check = live.decoder.check();
        self.needs_input = !self.is_finished && out.len() < limit;
        if self.is_finished {
            self.input = [live.decoder.overrun(), &self.input[live.consumed..]].concat();
            return Ok(out);
        }
        if live.consumed > memory_span.max(self.input.len() / 2) {
            self.input.drain(..std::mem::take(&mut live.consumed));
            self.has_forgotten = true;
        }
        self.live = Some(live);
        Ok(out)
    }

    /// Reads the stream again as if it ended here, for the output that its decoder holds back. Tells how much it adds.
    fn read_held_back(&self, ending: &[u8], out: &mut Vec<u8>, limit: usize, budget: Budget<'_>) -> Result<usize> {
        let before = out.len();
        let mut again = Live::new(&self.source, self.produced.saturating_add(before as u64))?;
        spend(budget, self.input.len(), 2 * self.held_bytes())?;
        match again.read(&[&self.input, ending].concat(), out, limit, budget) {
            Err(Error::Stopped) => Err(Error::Stopped),
            // Its size and its checksum are those of a longer stream.
            _ => Ok(out.len() - before),
        }
    }
}

//! Reading LZMA in any container.

use std::io::{self, ErrorKind};

use lzma_rust2::filter::StreamFilter;
use lzma_rust2::{Action, Lzma2Stream, LzmaStream, Status, XzStream};

use super::{Chain, Container, Source};
use crate::decompressor::{Decode, Progress};
use crate::{Error, Result};

/// The library decodes all the input that it is given, and this much can stand for some megabytes.
const INPUT_PIECE: usize = 512;
const MOST_PER_BYTE: u64 = 8192;
const XZ_MAGIC: &[u8] = b"\xfd7zXZ\0";
/// Of an `.lzma` file: the properties, the size of the dictionary, and that of the data.
const HEADER_LEN: usize = 13;

enum Stream {
    /// The header, while it is too short to tell.
    Unknown(Vec<u8>),
    Xz(Box<XzStream>),
    Lzma(Box<LzmaStream>),
    Lzma2(Box<Lzma2Stream>),
}

pub(crate) struct Decoder {
    stream: Stream,
    container: Container,
    limit_kib: u32,
    /// The filters of a raw stream in the order of their undoing, each with the bytes that it has not settled.
    filters: Vec<(StreamFilter, Vec<u8>)>,
    /// What came out of the last of them.
    filtered: Vec<u8>,
    has_ended: bool,
    dictionary: u64,
    consumed: u64,
    produced: u64,
}

fn explain(error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::OutOfMemory => Error::MemoryLimit,
        ErrorKind::Unsupported => Error::Options,
        _ => Error::Corrupt,
    }
}

/// An `.lzma` file has no magic, so it is known by a header that its tools would write.
fn is_plausible(header: &[u8], is_picky: bool) -> bool {
    let number = |bytes: &[u8]| bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte));
    let properties = header.first().is_none_or(|&it| it < 225 && it % 9 + it / 9 % 5 <= 4);
    let is_usual =
        |size: u64| size == u32::MAX.into() || matches!(size.checked_shr(size.trailing_zeros()), None | Some(1 | 3));
    let dictionary = header.get(1..5).map(number).is_none_or(is_usual);
    let size = header.get(5..HEADER_LEN).map(number).is_none_or(|size| size == u64::MAX || size < 1 << 38);
    properties && (!is_picky || dictionary && size)
}

impl Decoder {
    pub fn new(&Source { container, memory_limit, ref filters }: &Source) -> Result<Self> {
        let limit_kib = u32::try_from(memory_limit >> 10).unwrap_or(u32::MAX);
        let (mut stream, mut undone, mut dictionary) = (Stream::Unknown(Vec::new()), Vec::new(), 0);
        if container == Container::Raw {
            let Chain { preparations, options, is_lzma2 } = Chain::new(filters)?;
            for filter in preparations.iter().rev() {
                undone.push((StreamFilter::new(filter).map_err(|_| Error::Options)?, Vec::new()));
            }
            dictionary = options.dict_size.into();
            stream = if is_lzma2 {
                Stream::Lzma2(Lzma2Stream::new(options.dict_size).into())
            } else {
                let raw = LzmaStream::new_with_props(u64::MAX, options.get_props(), options.dict_size, None);
                Stream::Lzma(raw.map_err(|_| Error::Options)?.into())
            };
        }
        let (filters, filtered) = (undone, Vec::new());
        Ok(Self {
            stream,
            container,
            limit_kib,
            filters,
            filtered,
            has_ended: false,
            dictionary,
            consumed: 0,
            produced: 0,
        })
    }

    /// Chooses the stream for a header, if it is long enough.
    fn recognise(&mut self, header: &[u8]) -> Result<()> {
        let is_xz =
            self.container == Container::Xz || (self.container == Container::Either && header.starts_with(&[0xfd]));
        let is_whole = header.len() == if is_xz { 12 } else { HEADER_LEN };
        if if is_xz {
            is_whole && !header.starts_with(XZ_MAGIC)
        } else {
            !is_plausible(header, self.container == Container::Either)
        } {
            return Err(Error::Format);
        }
        self.stream = match (is_whole, is_xz) {
            (false, _) => Stream::Unknown(header.to_vec()),
            (true, true) => Stream::Xz(XzStream::new_mem_limit(false, self.limit_kib).into()),
            (true, false) => Stream::Lzma(LzmaStream::new_mem_limit(self.limit_kib, None).into()),
        };
        if is_whole { self.decode(header, &mut [0]).map(drop) } else { Ok(()) }
    }

    fn decode(&mut self, input: &[u8], out: &mut [u8]) -> Result<Progress> {
        let (result, needed_kib) = match &mut self.stream {
            Stream::Unknown(_) if input.is_empty() => return Ok(Progress { consumed: 0, produced: 0, is_end: false }),
            Stream::Unknown(header) => {
                let header = [header, &input[..1]].concat();
                return self.recognise(&header).map(|()| Progress { consumed: 1, produced: 0, is_end: false });
            }
            Stream::Xz(stream) => (stream.process(input, out, Action::Run), stream.memory_usage()),
            Stream::Lzma(stream) => (stream.process(input, out, Action::Run), stream.memory_usage()),
            Stream::Lzma2(stream) => (stream.process(input, out, Action::Run), None),
        };
        let result = result.map_err(explain)?;
        self.dictionary = self.dictionary.max(u64::from(needed_kib.unwrap_or(0)) << 10);
        self.consumed += result.bytes_consumed as u64;
        self.produced += result.bytes_produced as u64;
        let is_end = result.status == Status::StreamEnd;
        Ok(Progress { consumed: result.bytes_consumed, produced: result.bytes_produced, is_end })
    }

    /// Decodes some more into `filtered`, and tells how much input that took.
    fn refill(&mut self, input: &[u8]) -> Result<usize> {
        let (mut consumed, mut piece) = (0, [0; 4096]);
        while self.filtered.is_empty() && !self.has_ended {
            let progress = self.decode(&input[consumed..], &mut piece)?;
            (consumed, self.has_ended) = (consumed + progress.consumed, progress.is_end);
            self.filtered.extend(&piece[..progress.produced]);
            for (filter, unsettled) in &mut self.filters {
                unsettled.append(&mut self.filtered);
                let settled = filter.decode(unsettled);
                self.filtered.extend(unsettled.drain(..if self.has_ended { unsettled.len() } else { settled }));
            }
            if progress.consumed + progress.produced == 0 {
                break;
            }
        }
        Ok(consumed)
    }
}

impl Decode for Decoder {
    fn step(&mut self, input: &[u8], out: &mut [u8]) -> Result<Progress> {
        let input = &input[..input.len().min(INPUT_PIECE)];
        if self.filters.is_empty() {
            return self.decode(input, out);
        }
        let consumed = self.refill(input)?;
        let produced = out.len().min(self.filtered.len());
        out[..produced].copy_from_slice(self.filtered.drain(..produced).as_slice());
        Ok(Progress { consumed, produced, is_end: self.has_ended && self.filtered.is_empty() })
    }

    /// The window grows with the output, some of which the caller has yet to take.
    fn held_bytes(&self) -> usize {
        let decoded = self.produced + self.consumed.min(INPUT_PIECE as u64) * MOST_PER_BYTE / 4;
        (self.dictionary.min(2 * decoded).min(1 << 30) + (128 << 10)) as usize
    }

    fn overrun(&self) -> &[u8] {
        if let Stream::Lzma(stream) = &self.stream { stream.unused_input() } else { &[] }
    }

    fn check(&self) -> Option<u8> {
        match &self.stream {
            Stream::Xz(stream) => stream.check_type().map(|check| check as u8),
            Stream::Unknown(_) if self.container != Container::Alone => None,
            _ => Some(0),
        }
    }
}

//! The decompressing stream.
//!
//! It advances by whole units: a header, a literal, a match. A unit that the input cuts short is kept and read again
//! when more arrives, so there is no state for the inside of one.

use serde::{Deserialize, Serialize};

use super::huffman::Table;
use super::{END_OF_BLOCK, LENGTH_ORDER, WINDOW, Wrapper, distance_base, fixed_lengths, keep_window, length_base};
use crate::checksum::{adler32, crc32};

#[derive(Debug, PartialEq, Eq)]
pub enum Failure {
    /// With zlib's message.
    Corrupt(&'static str),
    NeedsDictionary,
    WrongDictionary,
}

enum Stop {
    InputEnded,
    OutputFull,
    Failed(Failure),
}

fn require(condition: bool, message: &'static str) -> Result<(), Stop> {
    if condition { Ok(()) } else { Err(Stop::Failed(Failure::Corrupt(message))) }
}

#[derive(Clone, Copy)]
struct BitReader<'a> {
    data: &'a [u8],
    /// In bits.
    at: u64,
}

impl<'a> BitReader<'a> {
    fn rest(&self) -> &'a [u8] {
        self.data.get((self.at / 8) as usize..).unwrap_or_default()
    }

    /// At least the next 56 bits, with zeros past the end.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = self.rest();
        let word = rest
            .first_chunk()
            .map_or_else(|| crate::scalar::read_unsigned(rest, false), |&word| u64::from_le_bytes(word));
        word >> (self.at % 8)
    }

    #[inline]
    fn skip(&mut self, bits: u32) -> Result<(), Stop> {
        self.at += u64::from(bits);
        if self.at > 8 * self.data.len() as u64 { Err(Stop::InputEnded) } else { Ok(()) }
    }

    #[inline]
    fn bits(&mut self, count: u32) -> Result<usize, Stop> {
        let value = self.peek() & ((1 << count) - 1);
        self.skip(count).map(|()| value as usize)
    }

    /// The next `count` whole bytes.
    fn bytes(&mut self, count: usize) -> Result<&'a [u8], Stop> {
        self.at = self.at.next_multiple_of(8);
        let bytes = self.rest().get(..count).ok_or(Stop::InputEnded)?;
        self.at += 8 * count as u64;
        Ok(bytes)
    }

    fn word(&mut self, size: usize, big_endian: bool) -> Result<u32, Stop> {
        Ok(crate::scalar::read_unsigned(self.bytes(size)?, big_endian) as u32)
    }

    #[inline]
    fn symbol(&mut self, table: &Table, symbols: usize, invalid: &'static str) -> Result<usize, Stop> {
        let (symbol, length) = table.look_up(self.peek());
        self.skip(length.max(1))?;
        require(length > 0 && symbol < symbols, invalid).map(|()| symbol)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
enum Place {
    #[default]
    Header,
    BlockStart,
    Stored {
        left: u16,
    },
    Coded {
        literals: Vec<u8>,
        distances: Vec<u8>,
    },
    Trailer,
    End,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Decompressor {
    /// `None` until the header tells zlib from gzip.
    wrapper: Option<Wrapper>,
    /// Zero to accept what the header says.
    window_bits: u8,
    place: Place,
    last_block: bool,
    /// The length and distance of the match that the output limit cut short.
    unfinished: (u16, u16),
    /// The dictionary, until a header asks for it; then the latest output.
    history: Vec<u8>,
    has_dictionary: bool,
    /// Input that was taken but not used, and how many bits of its first byte were.
    carried: Vec<u8>,
    used_bits: u8,
    check: u32,
    total: u32,
}

impl Decompressor {
    pub fn new(wrapper: Option<Wrapper>, window_bits: u8, dictionary: Option<&[u8]>) -> Decompressor {
        let history = dictionary.unwrap_or_default().to_vec();
        Decompressor { wrapper, window_bits, history, has_dictionary: dictionary.is_some(), ..Decompressor::default() }
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.place, Place::End)
    }

    /// The bytes that the stream holds.
    pub fn size(&self) -> usize {
        self.history.capacity() + self.carried.capacity()
    }

    /// Appends at most `limit` bytes to `out`, and returns how much of `input` it took. That is all, unless the limit
    /// or the end of the stream came first. The work is linear in the input, so give a long one in pieces.
    pub fn read(&mut self, out: &mut Vec<u8>, input: &[u8], limit: usize) -> Result<usize, Failure> {
        let data = [&self.carried, input].concat();
        let carried = self.carried.len();
        let mut reader = BitReader { data: &data, at: if carried == 0 { 0 } else { u64::from(self.used_bits % 8) } };
        let mut sink = Sink { start: out.len(), checked: out.len(), end: out.len().saturating_add(limit), out };
        let stop = self.run(&mut reader, &mut sink).err();
        self.update_check(&mut sink);
        let produced = &sink.out[sink.start..];
        self.history.extend_from_slice(&produced[produced.len().saturating_sub(WINDOW)..]);
        if !produced.is_empty() && self.history.len() > 2 * WINDOW {
            keep_window(&mut self.history);
        }
        let taken = match stop {
            Some(Stop::Failed(failure)) => return Err(failure),
            Some(Stop::InputEnded) => data.len(),
            _ => (reader.at.div_ceil(8) as usize).max(carried),
        };
        (self.carried, self.used_bits) = (data[(reader.at / 8) as usize..taken].to_vec(), (reader.at % 8) as u8);
        Ok(taken - carried)
    }

    fn update_check(&mut self, sink: &mut Sink) {
        let fresh = &sink.out[sink.checked..];
        self.check = self.wrapper.unwrap_or_default().check(self.check, fresh);
        self.total = self.total.wrapping_add(fresh.len() as u32);
        sink.checked = sink.out.len();
    }

    /// Leaves `reader` after the last whole unit.
    fn run(&mut self, reader: &mut BitReader, sink: &mut Sink) -> Result<(), Stop> {
        loop {
            let mut next = *reader;
            let after_block = if self.last_block { Place::Trailer } else { Place::BlockStart };
            self.place = match &mut self.place {
                Place::Header => self.header(&mut next).map(|()| Place::BlockStart)?,
                Place::BlockStart => {
                    self.last_block = next.bits(1)? == 1;
                    block_header(&mut next)?
                }
                Place::Stored { left: 0 } => after_block,
                Place::Stored { left } => {
                    let count = usize::from(*left).min(sink.room()?).min(next.rest().len());
                    sink.out.extend_from_slice(next.bytes(count.max(1))?);
                    Place::Stored { left: *left - count as u16 }
                }
                Place::Coded { literals, distances } => {
                    let table =
                        |lengths, invalid| Table::new(lengths, true).ok_or(Stop::Failed(Failure::Corrupt(invalid)));
                    let tables =
                        [table(literals, "invalid literal/lengths set")?, table(distances, "invalid distances set")?];
                    self.coded_block(reader, &tables, sink)?;
                    next = *reader;
                    after_block
                }
                Place::Trailer => {
                    self.update_check(sink);
                    self.trailer(&mut next).map(|()| Place::End)?
                }
                Place::End => return Ok(()),
            };
            *reader = next;
        }
    }

    fn header(&mut self, reader: &mut BitReader) -> Result<(), Stop> {
        if self.wrapper == Some(Wrapper::None) {
            return Ok(());
        }
        let fields = reader.word(2, true)?;
        let wrapper =
            if fields == 0x1F8B && self.wrapper != Some(Wrapper::Zlib) { Wrapper::Gzip } else { Wrapper::Zlib };
        let mut wants_dictionary = false;
        if wrapper == Wrapper::Gzip {
            skip_gzip_header(reader)?;
        } else {
            require(self.wrapper != Some(Wrapper::Gzip) && fields % 31 == 0, "incorrect header check")?;
            require(fields >> 8 & 15 == 8, "unknown compression method")?;
            let most = if self.window_bits == 0 { 15 } else { self.window_bits.into() };
            require((fields >> 12) + 8 <= most, "invalid window size")?;
            wants_dictionary = fields & 0x20 != 0;
        }
        if !wants_dictionary {
            self.history.clear();
        } else if reader.word(4, true)? != adler32(1, &self.history) || !self.has_dictionary {
            return Err(Stop::Failed(if self.has_dictionary {
                Failure::WrongDictionary
            } else {
                Failure::NeedsDictionary
            }));
        }
        (self.wrapper, self.check) = (Some(wrapper), wrapper.initial_check());
        Ok(())
    }

    fn trailer(&self, reader: &mut BitReader) -> Result<(), Stop> {
        reader.bytes(0)?;
        if self.wrapper != Some(Wrapper::None) {
            require(reader.word(4, self.wrapper == Some(Wrapper::Zlib))? == self.check, "incorrect data check")?;
        }
        if self.wrapper == Some(Wrapper::Gzip) {
            require(reader.word(4, false)? == self.total, "incorrect length check")?;
        }
        Ok(())
    }

    fn coded_block(
        &mut self,
        reader: &mut BitReader,
        [literals, distances]: &[Table; 2],
        sink: &mut Sink,
    ) -> Result<(), Stop> {
        loop {
            if self.unfinished.0 > 0 {
                self.copy_match(sink)?;
                continue;
            }
            let mut next = *reader;
            match next.symbol(literals, 286, "invalid literal/length code")? {
                END_OF_BLOCK => {
                    *reader = next;
                    return Ok(());
                }
                byte @ 0..END_OF_BLOCK => sink.room().map(|_| sink.out.push(byte as u8))?,
                code => {
                    let (base, extra) = length_base(code - 257);
                    let length = base + next.bits(extra)?;
                    let (base, extra) = distance_base(next.symbol(distances, 30, "invalid distance code")?);
                    self.unfinished = (length as u16, (base + next.bits(extra)?) as u16);
                }
            }
            *reader = next;
        }
    }

    /// Copies as much of the unfinished match as lies in one piece.
    #[inline]
    fn copy_match(&mut self, sink: &mut Sink) -> Result<(), Stop> {
        let (count, distance) = (usize::from(self.unfinished.0).min(sink.room()?), usize::from(self.unfinished.1));
        let before = sink.out.len();
        let produced = before - sink.start;
        require((1..=produced + self.history.len()).contains(&distance), "invalid distance too far back")?;
        if distance > produced {
            let source = &self.history[self.history.len() - (distance - produced)..];
            sink.out.extend_from_slice(&source[..count.min(source.len())]);
        } else {
            // A match that overlaps itself repeats, so each copy can be twice the one before.
            let from = before - distance;
            while sink.out.len() < before + count {
                sink.out.extend_from_within(from..sink.out.len().min(from + before + count - sink.out.len()));
            }
        }
        self.unfinished.0 -= (sink.out.len() - before) as u16;
        Ok(())
    }
}

/// The output of one call, which is `out[start..]` and may grow to `end`.
struct Sink<'a> {
    out: &'a mut Vec<u8>,
    start: usize,
    checked: usize,
    end: usize,
}

impl Sink<'_> {
    #[inline]
    fn room(&self) -> Result<usize, Stop> {
        if self.out.len() < self.end { Ok(self.end - self.out.len()) } else { Err(Stop::OutputFull) }
    }
}

/// Skips what follows the magic number.
fn skip_gzip_header(reader: &mut BitReader) -> Result<(), Stop> {
    let [method, flags, ..] = reader.word(2, false)?.to_le_bytes();
    require(method == 8, "unknown compression method")?;
    require(flags < 0x20, "unknown header flags set")?;
    reader.bytes(6)?;
    if flags & 4 != 0 {
        let extra = reader.word(2, false)?;
        reader.bytes(extra as usize)?;
    }
    for _name_or_comment in 0..(flags & 0x18).count_ones() {
        reader.bytes(reader.rest().iter().take_while(|&&byte| byte != 0).count() + 1)?;
    }
    if flags & 2 != 0 {
        let crc = crc32(0, &reader.data[..(reader.at / 8) as usize]);
        require(reader.word(2, false)? == crc & 0xFFFF, "header crc mismatch")?;
    }
    Ok(())
}

fn block_header(reader: &mut BitReader) -> Result<Place, Stop> {
    match reader.bits(2)? {
        0 => {
            let (left, complement) = (reader.word(2, false)?, reader.word(2, false)?);
            require(left ^ complement == 0xFFFF, "invalid stored block lengths")
                .map(|()| Place::Stored { left: left as u16 })
        }
        1 => Ok(Place::Coded { literals: fixed_lengths(), distances: vec![5; 32] }),
        kind => require(kind == 2, "invalid block type").and_then(|()| code_lengths(reader)),
    }
}

fn code_lengths(reader: &mut BitReader) -> Result<Place, Stop> {
    const BAD_SET: &str = "invalid code lengths set";
    const BAD_REPEAT: &str = "invalid bit length repeat";
    let (literals, distances, listed) = (257 + reader.bits(5)?, 1 + reader.bits(5)?, 4 + reader.bits(4)?);
    require(literals <= 286 && distances <= 30, "too many length or distance symbols")?;
    let mut run_code = [0; 19];
    for &symbol in &LENGTH_ORDER[..listed] {
        run_code[symbol] = reader.bits(3)? as u8;
    }
    let table = Table::new(&run_code, false).ok_or(Stop::Failed(Failure::Corrupt(BAD_SET)))?;
    let mut lengths = Vec::with_capacity(literals + distances);
    while lengths.len() < literals + distances {
        let (length, count) = match reader.symbol(&table, 19, BAD_SET)? {
            16 => (lengths.last().copied(), 3 + reader.bits(2)?),
            17 => (Some(0), 3 + reader.bits(3)?),
            18 => (Some(0), 11 + reader.bits(7)?),
            length => (Some(length as u8), 1),
        };
        require(length.is_some() && lengths.len() + count <= literals + distances, BAD_REPEAT)?;
        lengths.resize(lengths.len() + count, length.unwrap_or(0));
    }
    require(lengths[END_OF_BLOCK] > 0, "invalid code -- missing end-of-block")?;
    Ok(Place::Coded { distances: lengths.split_off(literals), literals: lengths })
}

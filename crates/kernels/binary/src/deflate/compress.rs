//! The compressing stream.
//!
//! Between calls it holds only input, since it gathers a large batch and then compresses all of it.

use serde::{Deserialize, Serialize};

use super::block::BitWriter;
use super::matcher::Matcher;
use super::{Wrapper, keep_window};
use crate::checksum::adler32;

/// Input waits for a flush, or until there is this much and more comes.
const BATCH: usize = 1 << 20;
/// Places in a batch must fit 32 bits.
const LARGEST_BATCH: usize = 1 << 30;

#[derive(Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
pub enum Strategy {
    #[default]
    Default,
    Filtered,
    HuffmanOnly,
    RunLength,
    Fixed,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Settings {
    pub wrapper: Wrapper,
    /// 0 to 9
    pub level: u8,
    /// 9 to 15
    pub window_bits: u8,
    /// 1 to 9
    pub memory_level: u8,
    pub strategy: Strategy,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flush {
    None,
    /// End the block, and add an empty fixed one.
    Partial,
    /// End the block, and pad to a whole byte with an empty stored one.
    Sync,
    /// Like `Sync`, and let nothing later refer back.
    Full,
    Finish,
    /// Only end the block.
    Block,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Compressor {
    settings: Settings,
    /// Output that goes before the first block.
    header: Vec<u8>,
    /// The window, and then the input that waits.
    data: Vec<u8>,
    history: usize,
    bits: u8,
    held: u8,
    check: u32,
    total: u32,
    /// Nothing has come in since the last flush that wrote a marker.
    flushed: bool,
}

impl Compressor {
    pub fn new(settings: Settings, dictionary: &[u8]) -> Compressor {
        let quick = settings.level < 2 || !matches!(settings.strategy, Strategy::Default | Strategy::Filtered);
        let mut header = Vec::new();
        match settings.wrapper {
            Wrapper::None => {}
            Wrapper::Zlib => {
                let effort = if quick { 0 } else { (settings.level.cmp(&6) as i8 + 2) as u16 };
                let method = u16::from(settings.window_bits & 7) << 12 | 0x800;
                let fields = method | effort << 6 | u16::from(!dictionary.is_empty()) << 5;
                header.extend((fields + 31 - fields % 31).to_be_bytes());
                header.extend(adler32(1, dictionary).to_be_bytes().iter().filter(|_| !dictionary.is_empty()));
            }
            Wrapper::Gzip => {
                let effort = if settings.level == 9 { 2 } else { 4 * u8::from(quick) };
                header.extend([0x1F, 0x8B, 8, 0, 0, 0, 0, 0, effort, 3]);
            }
        }
        let data = dictionary[dictionary.len().saturating_sub(1 << settings.window_bits.min(15))..].to_vec();
        let check = settings.wrapper.initial_check();
        Compressor { settings, header, history: data.len(), data, check, ..Compressor::default() }
    }

    /// The bytes that the stream holds.
    pub fn size(&self) -> usize {
        self.data.capacity()
    }

    /// Takes `input`, and appends whatever output is ready, which is little more than [`Self::size`] and the input.
    /// `charge` hears of the work as it is done, in steps of a few nanoseconds.
    pub fn write<E>(
        &mut self,
        out: &mut Vec<u8>,
        input: &[u8],
        flush: Flush,
        mut charge: impl FnMut(usize) -> Result<(), E>,
    ) -> Result<(), E> {
        out.append(&mut self.header);
        self.check = self.settings.wrapper.check(self.check, input);
        self.total = self.total.wrapping_add(input.len() as u32);
        self.flushed &= input.is_empty();
        let held = u32::from(self.held % 8);
        let mut writer = BitWriter { out, bits: u32::from(self.bits) & ((1 << held) - 1), held };
        for piece in input.chunks(LARGEST_BATCH) {
            if self.data.len() >= BATCH {
                self.write_batch(&mut writer, false, &mut charge)?;
            }
            self.data.extend_from_slice(piece);
        }
        if flush != Flush::None {
            self.write_batch(&mut writer, flush == Flush::Finish, &mut charge)?;
        }
        match flush {
            Flush::Partial if !self.flushed => writer.write_fixed(&[], false),
            Flush::Sync if !self.flushed => writer.write_stored(&[], false),
            Flush::Full => {
                writer.write_stored(&[], false);
                (self.data, self.history) = (Vec::new(), 0);
            }
            Flush::Finish => {
                writer.align();
                match self.settings.wrapper {
                    Wrapper::None => {}
                    Wrapper::Zlib => writer.out.extend(self.check.to_be_bytes()),
                    Wrapper::Gzip => writer.out.extend([self.check, self.total].map(u32::to_le_bytes).as_flattened()),
                }
                (self.data, self.history) = (Vec::new(), 0);
            }
            _ => {}
        }
        self.flushed |= matches!(flush, Flush::Sync | Flush::Full);
        (self.bits, self.held) = (writer.bits as u8, writer.held as u8);
        Ok(())
    }

    fn write_batch<E>(
        &mut self,
        writer: &mut BitWriter,
        last: bool,
        charge: &mut impl FnMut(usize) -> Result<(), E>,
    ) -> Result<(), E> {
        let settings = Settings {
            level: self.settings.level.min(9),
            window_bits: self.settings.window_bits.clamp(9, 15),
            memory_level: self.settings.memory_level.clamp(1, 9),
            ..self.settings
        };
        let mut start = self.history.min(self.data.len());
        if start == self.data.len() && !last {
            return Ok(());
        }
        if settings.level == 0 {
            writer.write_stored(&self.data[start..], last);
        } else {
            let mut matcher = Matcher::new(&self.data, start, settings);
            let mut tokens = Vec::new();
            let only_fixed = settings.strategy == Strategy::Fixed;
            while let Some(token) = matcher.next() {
                tokens.push(token);
                if tokens.len() == (64 << settings.memory_level) - 1 {
                    writer.write_block(&tokens, &self.data[start..matcher.at], only_fixed, false);
                    tokens.clear();
                    start = matcher.at;
                }
                if matcher.work > 1 << 16 {
                    charge(std::mem::take(&mut matcher.work))?;
                }
            }
            charge(matcher.work + 1024)?;
            if last || !tokens.is_empty() {
                writer.write_block(&tokens, &self.data[start..], only_fixed, last);
            }
        }
        keep_window(&mut self.data);
        self.data.shrink_to_fit();
        self.history = self.data.len();
        Ok(())
    }
}

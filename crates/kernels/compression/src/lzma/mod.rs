//! LZMA and LZMA2: raw, in an `.lzma` file, or in an `.xz` file.

mod decode;
mod encode;

pub(crate) use decode::Decoder;
pub use encode::Encoder;
use lzma_rust2::{EncodeMode, FilterConfig, FilterType, LzmaOptions, MfType};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const LZMA1: u64 = 0x4000_0000_0000_0001;
const LZMA2: u64 = 0x21;
const SMALLEST_DICTIONARY: u32 = 4096;
const LARGEST_DICTIONARY: u32 = 1536 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Container {
    /// For reading either of the next two.
    Either,
    Xz,
    Alone,
    Raw,
}

/// A filter, by liblzma's codes. Those that do not compress have only the first option.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Filter {
    pub id: u64,
    /// The size of the dictionary, `lc`, `lp`, `pb`, the mode, the nice length, the match finder and its depth.
    pub options: [u32; 8],
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Source {
    pub container: Container,
    /// In bytes.
    pub memory_limit: u64,
    /// Of a raw stream.
    pub filters: Vec<Filter>,
}

/// The options of a [`Filter`] at a level from 0 to 9.
pub fn preset(level: u32) -> [u32; 8] {
    let LzmaOptions { dict_size, lc, lp, pb, mode, nice_len, mf, depth_limit, .. } =
        LzmaOptions::with_preset(level.min(9));
    let (mode, finder) = (if mode == EncodeMode::Fast { 1 } else { 2 }, if mf == MfType::Hc4 { 0x04 } else { 0x14 });
    [dict_size, lc, lp, pb, mode, nice_len, finder, depth_limit as u32]
}

impl Filter {
    fn as_preparation(&self) -> Result<FilterConfig> {
        let property = self.options[0];
        let (filter_type, is_valid) = match self.id {
            3 => (FilterType::Delta, (1..=256).contains(&property)),
            4 => (FilterType::BcjX86, true),
            5 => (FilterType::BcjPpc, property.is_multiple_of(4)),
            6 => (FilterType::BcjIa64, property.is_multiple_of(16)),
            7 => (FilterType::BcjArm, property.is_multiple_of(4)),
            8 => (FilterType::BcjArmThumb, property.is_multiple_of(2)),
            9 => (FilterType::BcjSparc, property.is_multiple_of(4)),
            _ => return Err(Error::Options),
        };
        is_valid.then_some(FilterConfig { filter_type, property }).ok_or(Error::Options)
    }

    fn as_compression(&self) -> Result<LzmaOptions> {
        let [dict_size, lc, lp, pb, mode, nice_len, finder, depth] = self.options;
        let is_valid = matches!((self.id, mode, finder), (LZMA1 | LZMA2, 1 | 2, 0x03 | 0x04 | 0x12..=0x14))
            && lc.saturating_add(lp) <= 4
            && pb <= 4
            && (2..=273).contains(&nice_len);
        let mode = if mode == 1 { EncodeMode::Fast } else { EncodeMode::Normal };
        let finder = if finder < 0x10 { MfType::Hc4 } else { MfType::Bt4 };
        let (dict_size, depth) = (dict_size.clamp(SMALLEST_DICTIONARY, LARGEST_DICTIONARY), depth.min(512) as i32);
        is_valid
            .then(|| LzmaOptions::new(dict_size, lc, lp, pb, mode, nice_len.max(8), finder, depth))
            .ok_or(Error::Options)
    }
}

/// Filters that make sense together.
struct Chain {
    preparations: Vec<FilterConfig>,
    options: LzmaOptions,
    is_lzma2: bool,
}

impl Chain {
    fn new(filters: &[Filter]) -> Result<Self> {
        let (last, others) = filters.split_last().filter(|(_, others)| others.len() < 4).ok_or(Error::Options)?;
        let preparations = others.iter().map(Filter::as_preparation).collect::<Result<_>>()?;
        Ok(Self { preparations, options: last.as_compression()?, is_lzma2: last.id == LZMA2 })
    }
}

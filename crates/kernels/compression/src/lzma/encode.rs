//! An `.xz` file gets a block for each segment. The other containers have no blocks, so they are one segment.

use std::io::{self, Write};

use lzma_rust2::filter::bcj::BcjWriter;
use lzma_rust2::filter::delta::DeltaWriter;
use lzma_rust2::{CheckType, FilterConfig, FilterType, Lzma2Options, Lzma2Writer, LzmaWriter, XzOptions, XzWriter};
use serde::{Deserialize, Serialize};

use super::{Chain, Container, Filter};
use crate::compressor::Encode;
use crate::{Budget, Error, Result, spend};

const BLOCK_LEN: usize = 4 << 20;
const PIECE: usize = 8 << 10;
/// The length of the header of an `.xz` stream, and of its footer.
const FRAMING: usize = 12;

#[derive(Serialize, Deserialize)]
pub struct Encoder {
    container: Container,
    check: u8,
    filters: Vec<Filter>,
    segments: u32,
    /// The index's record of each block.
    records: Vec<u8>,
}

fn refused(_: io::Error) -> Error {
    Error::Options
}

fn prepare(data: &[u8], filter: &FilterConfig) -> io::Result<Vec<u8>> {
    let branches = match filter.filter_type {
        FilterType::Delta => {
            let mut writer = DeltaWriter::new(Vec::new(), filter.property as usize);
            return writer.write_all(data).map(|()| writer.into_inner());
        }
        FilterType::BcjPpc => BcjWriter::new_ppc,
        FilterType::BcjIa64 => BcjWriter::new_ia64,
        FilterType::BcjArm => BcjWriter::new_arm,
        FilterType::BcjArmThumb => BcjWriter::new_arm_thumb,
        FilterType::BcjSparc => BcjWriter::new_sparc,
        _ => BcjWriter::new_x86,
    };
    let mut writer = branches(Vec::new(), filter.property as usize);
    writer.write_all(data).and_then(|()| writer.finish())
}

fn pour<W: Write>(mut writer: W, data: &[u8], memory: usize, budget: Budget<'_>) -> Result<W> {
    for piece in data.chunks(PIECE) {
        spend(budget, 400 * piece.len(), memory)?;
        writer.write_all(piece).map_err(refused)?;
    }
    Ok(writer)
}

/// The bytes of an unsigned number as xz writes it, from the start of `bytes`.
fn number_len(bytes: &[u8]) -> usize {
    bytes.iter().position(|byte| byte & 0x80 == 0).map_or(0, |last| last + 1)
}

impl Encoder {
    /// `check` is the code of a kind of checksum, for `.xz`.
    pub fn new(container: Container, check: u8, filters: Vec<Filter>) -> Result<Self> {
        let this = Self { container, check, filters, segments: 0, records: Vec::new() };
        this.chain().and(this.check_type()).map(|_| this)
    }

    pub(crate) fn held_bytes(&self) -> usize {
        self.records.capacity() + size_of_val(&self.filters[..])
    }

    fn chain(&self) -> Result<Chain> {
        let chain = Chain::new(&self.filters)?;
        let fits = match self.container {
            Container::Either => false,
            Container::Xz => chain.is_lzma2,
            Container::Alone => !chain.is_lzma2 && chain.preparations.is_empty(),
            Container::Raw => true,
        };
        fits.then_some(chain).ok_or(Error::Options)
    }

    fn check_type(&self) -> Result<CheckType> {
        let all = [CheckType::None, CheckType::Crc32, CheckType::Crc64, CheckType::Sha256];
        all.into_iter().find(|&check| check as u8 == self.check).ok_or(Error::Checksum)
    }

    /// A whole stream of the data. Its dictionary, which decides the memory that it takes, is no larger than it needs.
    fn stream(&self, data: &[u8], budget: Budget<'_>) -> Result<Vec<u8>> {
        let Chain { preparations, options: mut lzma_options, is_lzma2 } = self.chain()?;
        let needed = u32::try_from(data.len().max(4096).next_power_of_two()).unwrap_or(u32::MAX);
        lzma_options.dict_size = lzma_options.dict_size.min(needed);
        let memory = (lzma_options.dict_size as usize).saturating_mul(12).saturating_add(2 * data.len() + (1 << 20));
        spend(budget, memory / 8, memory)?;
        if self.container == Container::Xz {
            let options =
                XzOptions { lzma_options, check_type: self.check_type()?, block_size: None, filters: preparations };
            let writer = XzWriter::new(Vec::new(), options).map_err(refused)?;
            return pour(writer, data, memory, budget)?.finish().map_err(refused);
        }
        let mut data = std::borrow::Cow::from(data);
        for filter in &preparations {
            spend(budget, 4 * data.len(), memory)?;
            data = prepare(&data, filter).map_err(refused)?.into();
        }
        if is_lzma2 {
            let writer = Lzma2Writer::new(Vec::new(), Lzma2Options { lzma_options, chunk_size: None });
            return pour(writer, &data, memory, budget)?.finish().map_err(refused);
        }
        let writer = LzmaWriter::new(Vec::new(), &lzma_options, self.container == Container::Alone, true, None);
        pour(writer.map_err(refused)?, &data, memory, budget)?.finish().map_err(refused)
    }

    /// Takes the block and its record out of an `.xz` stream that has one.
    fn splice(&mut self, stream: &[u8], out: &mut Vec<u8>) -> Option<()> {
        let (body, footer) = stream.split_last_chunk::<FRAMING>()?;
        let index_len = 4 * (u32::from_le_bytes(*footer[4..].first_chunk()?) as usize + 1);
        let (blocks, index) = body.split_at_checked(body.len().checked_sub(index_len)?)?;
        let record = index.get(2..)?;
        let first = number_len(record);
        self.records.extend(&record[..first + number_len(&record[first..])]);
        out.extend(blocks.get(if self.segments == 0 { 0 } else { FRAMING }..)?);
        Some(())
    }

    fn write_index_and_footer(&self, out: &mut Vec<u8>) {
        let (mut index, mut count) = (vec![0], self.segments);
        while count >= 0x80 {
            index.push(count as u8 | 0x80);
            count >>= 7;
        }
        index.push(count as u8);
        index.extend(&self.records);
        index.resize(index.len().next_multiple_of(4), 0);
        let footer = [&(index.len() as u32 / 4).to_le_bytes()[..], &[0, self.check]].concat();
        let [index_sum, footer_sum] = [&index, &footer].map(|part| crc32fast::hash(part).to_le_bytes());
        out.extend([&index[..], &index_sum, &footer_sum, &footer, b"YZ"].concat());
    }
}

impl Encode for Encoder {
    fn segment_len(&self) -> usize {
        if self.container == Container::Xz { BLOCK_LEN } else { usize::MAX }
    }

    fn encode(&mut self, segment: &[u8], _: bool, out: &mut Vec<u8>, budget: Budget<'_>) -> Result<usize> {
        let stream = self.stream(segment, budget)?;
        if self.container == Container::Xz {
            self.splice(&stream, out).ok_or(Error::Options)?;
        } else {
            out.extend(stream);
        }
        self.segments = self.segments.saturating_add(1);
        Ok(segment.len())
    }

    fn finish(&mut self, out: &mut Vec<u8>, budget: Budget<'_>) -> Result<()> {
        if self.segments == 0 {
            out.extend(self.stream(&[], budget)?);
        } else if self.container == Container::Xz {
            self.write_index_and_footer(out);
        }
        Ok(())
    }
}

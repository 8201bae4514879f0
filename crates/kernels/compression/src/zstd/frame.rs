//! The framing of RFC 8878: the header of a frame, and those of its blocks.

use crate::{Error, Result};

const MAGIC: u32 = 0xFD2F_B528;
/// With any lowest four bits.
const SKIPPABLE_MAGIC: u32 = 0x184D_2A50;
pub(super) const BLOCK_HEADER: usize = 3;
pub(super) const MAX_BLOCK: usize = 128 << 10;
/// A last block that is empty.
pub(super) const EMPTY_END: [u8; BLOCK_HEADER] = [1, 0, 0];

pub(super) fn number(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte))
}

#[derive(Clone, Copy, Default)]
pub struct Header {
    pub content_size: Option<u64>,
    pub dictionary_id: u32,
    pub(super) window: u64,
    pub(super) has_checksum: bool,
    /// The length of the rest, if the frame is one that readers skip.
    pub(super) skipped: Option<u64>,
    pub(super) len: usize,
}

impl Header {
    /// `None` if `data` is too short.
    pub fn parse(data: &[u8]) -> Result<Option<Self>> {
        let starts = |magic: u32, mask: u32| {
            data.iter()
                .zip(magic.to_le_bytes())
                .zip(mask.to_le_bytes())
                .all(|((byte, magic), mask)| byte & mask == magic)
        };
        if starts(SKIPPABLE_MAGIC, !15) {
            let skippable =
                |size| Self { content_size: Some(0), skipped: Some(number(size)), len: 8, ..Self::default() };
            return Ok(data.get(4..8).map(skippable));
        }
        if starts(MAGIC, !0) { Ok(data.get(4..).and_then(Self::parse_fields)) } else { Err(Error::Format) }
    }

    fn parse_fields(data: &[u8]) -> Option<Self> {
        let mut rest = data;
        let mut take = |len| rest.split_off(..len).map(number);
        let flags = take(1)? as usize;
        let is_one_segment = flags & 0x20 != 0;
        let window = take(usize::from(!is_one_segment))?;
        let dictionary_id = take([0, 1, 2, 4][flags & 3])? as u32;
        let size_len = [usize::from(is_one_segment), 2, 4, 8][flags >> 6];
        let size = take(size_len)? + if size_len == 2 { 256 } else { 0 };
        Some(Self {
            content_size: (size_len > 0).then_some(size),
            dictionary_id,
            window: if is_one_segment { size } else { (8 + (window & 7)) << (7 + (window >> 3)) },
            has_checksum: flags & 4 != 0,
            skipped: None,
            len: 4 + data.len() - rest.len(),
        })
    }

    /// The window is a power of two.
    pub(super) fn write(&self, out: &mut Vec<u8>) {
        let is_one_segment = self.content_size.is_some_and(|size| size <= self.window);
        let (size_flag, size_len, size) = match self.content_size {
            None => (0, 0, 0),
            Some(size @ ..256) => (0, 1, size),
            Some(size @ ..65_792) => (1, 2, size - 256),
            Some(size @ ..0x1_0000_0000) => (2, 4, size),
            Some(size) => (3, 8, size),
        };
        let (id_flag, id_len) = if self.dictionary_id == 0 { (0, 0) } else { (3, 4) };
        out.extend(MAGIC.to_le_bytes());
        out.push(size_flag << 6 | u8::from(is_one_segment) << 5 | u8::from(self.has_checksum) << 2 | id_flag);
        out.extend((!is_one_segment).then(|| (self.window.ilog2() as u8 - 10) << 3));
        out.extend(&self.dictionary_id.to_le_bytes()[..id_len]);
        out.extend(&size.to_le_bytes()[..size_len]);
    }

    /// The length of the block that `data` starts with, and whether it is the last, which the checksum belongs to.
    pub(super) fn block_len(&self, data: &[u8]) -> Option<(usize, bool)> {
        let fields = number(data.get(..BLOCK_HEADER)?) as usize;
        let (is_last, is_run) = (fields & 1 == 1, fields >> 1 & 3 == 1);
        let checksum = if is_last && self.has_checksum { 4 } else { 0 };
        Some((BLOCK_HEADER + if is_run { 1 } else { fields >> 3 } + checksum, is_last))
    }
}

/// The length of the frame that `data` starts with, if it is all there.
pub fn frame_len(data: &[u8]) -> Option<usize> {
    let header = Header::parse(data).ok()??;
    let mut len = header.len.checked_add(header.skipped.unwrap_or(0).try_into().ok()?)?;
    let mut is_complete = header.skipped.is_some();
    while !is_complete {
        let (block, is_last) = header.block_len(data.get(len..)?)?;
        (len, is_complete) = (len + block, is_last);
    }
    (len <= data.len()).then_some(len)
}

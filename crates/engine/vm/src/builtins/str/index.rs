//! Where the characters of a non-ASCII string start.
//!
//! Scanning is many times quicker than indexing, so a string that is asked a few times is scanned, from its nearer end.
//! It is indexed once the scans have cost as much. An append leaves the index true, and it catches up in the same way.

use montane_text::utf8;

use crate::heap::heap;
use crate::prelude::*;

const CHARS_PER_BLOCK: usize = 64;
/// What a scan costs before its first character.
const OVERHEAD: usize = 32;
/// How many characters can be scanned in the time that one is indexed.
const SCANS_PER_ENTRY: usize = 4;

/// Byte offsets of the leading characters: of each block, and within its block.
#[derive(Default)]
pub(super) struct CharIndex {
    blocks: HeapVec<u32>,
    within: HeapVec<u8>,
    /// The bytes of those characters.
    covered: usize,
    scanned: usize,
}

impl CharIndex {
    /// `index` is less than the length.
    #[inline(always)]
    pub fn offset(&mut self, text: &Str, index: usize) -> usize {
        self.known(index).unwrap_or_else(|| self.find_offset(text, index))
    }

    #[inline(always)]
    fn known(&self, index: usize) -> Option<usize> {
        Some(usize::from(*self.within.get(index)?) + self.blocks[index / CHARS_PER_BLOCK] as usize)
    }

    #[inline(never)]
    fn find_offset(&mut self, text: &Str, index: usize) -> usize {
        let (ahead, behind) = (index - self.within.len(), text.len() - index);
        self.pay(text, ahead.min(behind));
        let rest = &text.as_bytes()[self.covered..];
        let scan = || if ahead <= behind { utf8::offset(rest, ahead) } else { utf8::offset_from_end(rest, behind) };
        self.known(index).unwrap_or_else(|| self.covered + scan())
    }

    /// `offset` is at most the length in bytes.
    pub fn chars_before(&mut self, text: &Str, offset: usize) -> usize {
        if offset >= self.covered {
            let (ahead, behind) = (&text.as_bytes()[self.covered..offset], &text.as_bytes()[offset..]);
            let count = match ahead.len() <= behind.len() {
                true => self.within.len() + utf8::count(ahead),
                false => text.len() - utf8::count(behind),
            };
            self.pay(text, ahead.len().min(behind.len()));
            return count;
        }
        let block = self.blocks.partition_point(|&start| start as usize <= offset) - 1;
        let (first, within) = (block * CHARS_PER_BLOCK, offset - self.blocks[block] as usize);
        let starts = &self.within[first..self.within.len().min(first + CHARS_PER_BLOCK)];
        first + starts.partition_point(|&start| usize::from(start) < within)
    }

    /// Notes a scan, and indexes the rest if that is due and fits in memory.
    fn pay(&mut self, text: &Str, distance: usize) {
        let missing = text.len() - self.within.len();
        heap().note_work(distance);
        self.scanned = self.scanned.saturating_add(OVERHEAD + distance);
        let mut has_room = || self.blocks.grow(missing / CHARS_PER_BLOCK + 1).and(self.within.grow(missing)).is_ok();
        if self.scanned / SCANS_PER_ENTRY < missing || !has_room() {
            return;
        }
        let mut block = self.blocks.last().map_or(0, |&start| start as usize);
        let bytes = (self.covered..).zip(&text.as_bytes()[self.covered..]);
        for (at, _) in bytes.filter(|&(_, &byte)| !utf8::is_continuation(byte)) {
            if self.within.len().is_multiple_of(CHARS_PER_BLOCK) {
                block = at;
                self.blocks.push(at as u32);
            }
            self.within.push((at - block) as u8);
        }
        (self.covered, self.scanned) = (text.byte_len(), 0);
    }
}

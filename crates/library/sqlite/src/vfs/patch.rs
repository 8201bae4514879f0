//! The difference between two states of a file.

use std::collections::BTreeMap;

use montane_vm::prelude::*;
use serde_bytes::ByteBuf;

pub const BLOCK: usize = 4096;

#[derive(Clone, Default, State)]
#[state(name = "sqlite3.Block")]
pub struct Block(#[state(serde)] pub ByteBuf);

impl Block {
    /// Short bytes are followed by zeros.
    pub fn of(bytes: &[u8]) -> Self {
        let mut block = Vec::with_capacity(BLOCK);
        block.extend_from_slice(bytes);
        block.resize(BLOCK, 0);
        Self(block.into())
    }
}

/// The blocks that change, and the length afterwards.
#[derive(Clone, Default, State)]
#[state(name = "sqlite3.Patch")]
pub struct Patch {
    pub len: u64,
    pub blocks: BTreeMap<u64, Block>,
}

impl Patch {
    /// What turns `old` into `new`.
    pub fn between(old: &[u8], new: &[u8]) -> Self {
        let mut olds = old.chunks(BLOCK);
        let changed = (0..).zip(new.chunks(BLOCK)).filter(|(_, block)| olds.next() != Some(block));
        Self { len: new.len() as u64, blocks: changed.map(|(index, block)| (index, Block::of(block))).collect() }
    }

    pub fn bytes(&self) -> usize {
        self.blocks.len() * BLOCK
    }

    /// Whether each block is whole, and they cover whatever it adds to a file of `len` bytes. A dump can be forged.
    pub fn fits(&self, len: u64) -> bool {
        self.len <= len.saturating_add((self.bytes() + BLOCK) as u64)
            && self.blocks.iter().all(|(&index, block)| block.0.len() == BLOCK && index <= self.len / BLOCK as u64)
    }

    /// Does nothing unless it [`fits`](Self::fits).
    pub fn apply(&self, image: &mut Vec<u8>) {
        if self.fits(image.len() as u64) {
            image.resize(self.len as usize, 0);
            for (&index, block) in &self.blocks {
                let rest = &mut image[index as usize * BLOCK..];
                let len = rest.len().min(BLOCK);
                rest[..len].copy_from_slice(&block.0[..len]);
            }
        }
    }
}

/// Cuts `len` bytes from `offset` at the edges of blocks: the index of each, and the range within it.
pub fn pieces(offset: u64, len: usize) -> impl Iterator<Item = (u64, std::ops::Range<usize>)> {
    let (end, block) = (offset + len as u64, BLOCK as u64);
    let within = move |at: u64, index: u64| (at.clamp(index * block, (index + 1) * block) - index * block) as usize;
    (offset / block..end.div_ceil(block)).map(move |index| (index, within(offset, index)..within(end, index)))
}

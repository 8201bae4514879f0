//! Finds the matches of one block. The library's own finder has neither levels nor a history that can be given to it.

use ruzstd::encoding::{CompressionLevel, Matcher, Sequence};

use super::frame::MAX_BLOCK;

const MIN_MATCH: usize = 5;
const NONE: u32 = u32::MAX;

/// Links each position to the previous one that starts with bytes of the same hash.
pub(super) struct Chains {
    /// The history, then the block.
    data: Vec<u8>,
    block_start: usize,
    block_len: usize,
    /// How many earlier positions are tried for each.
    depth: usize,
    latest: Vec<u32>,
    previous: Vec<u32>,
}

struct Match {
    start: usize,
    len: usize,
    offset: usize,
}

fn common_len(a: &[u8], b: &[u8]) -> usize {
    let words = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0).take_while(|(a, b)| a == b).count() * 8;
    words + a[words..].iter().zip(&b[words..]).take_while(|(a, b)| a == b).count()
}

impl Chains {
    pub fn new(history: &[u8], block_len: usize, depth: usize) -> Self {
        let latest = vec![NONE; (history.len() + block_len).next_power_of_two().min(1 << 16)];
        Self { data: history.to_vec(), block_start: history.len(), block_len, depth, latest, previous: Vec::new() }
    }

    /// Links every position that has eight bytes from it on.
    fn link(&mut self) {
        for (position, bytes) in self.data.array_windows().enumerate() {
            let hash = (u64::from_le_bytes(*bytes) << (64 - 8 * MIN_MATCH)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48;
            let slot = hash as usize & (self.latest.len() - 1);
            self.previous.push(std::mem::replace(&mut self.latest[slot], position as u32));
        }
    }

    /// The length of the longest match at a position that is linked, and its distance.
    fn longest(&self, position: usize) -> Option<(usize, usize)> {
        let earlier = |&at: &usize| Some(*self.previous.get(at)? as usize).filter(|&it| it != NONE as usize);
        let candidates = std::iter::successors(earlier(&position), earlier).take(self.depth);
        let matches = candidates.map(|at| (common_len(&self.data[at..], &self.data[position..]), at));
        matches.max().map(|(len, at)| (len, position - at))
    }

    /// The library panics on a block that has no literal before any match, or whose literals are all one byte. So the
    /// first byte is a literal, and so is the first that differs from it. It never asks about a block that has none.
    fn matches(&mut self) -> Vec<Match> {
        self.link();
        let block = &self.data[self.block_start..];
        let first_other = self.block_start + block.iter().take_while(|&&byte| byte == block[0]).count();
        let (mut matches, mut start) = (Vec::new(), self.block_start + 1);
        while start < self.previous.len() {
            let most = first_other.checked_sub(start).unwrap_or(usize::MAX);
            let found = self.longest(start).map(|(len, offset)| Match { start, len: len.min(most), offset });
            let found = found.filter(|found| found.len >= MIN_MATCH);
            start += found.as_ref().map_or(1, |found| found.len);
            matches.extend(found);
        }
        matches
    }
}

impl Matcher for Chains {
    /// The byte to spare tells the library that the block is the last.
    fn get_next_space(&mut self) -> Vec<u8> {
        vec![0; self.block_len + 1]
    }

    fn get_last_space(&mut self) -> &[u8] {
        &self.data[self.block_start..]
    }

    fn commit_space(&mut self, space: Vec<u8>) {
        self.data.extend(space);
    }

    fn skip_matching(&mut self) {}

    fn start_matching(&mut self, mut handle: impl for<'a> FnMut(Sequence<'a>)) {
        let mut done = self.block_start;
        for Match { start, len, offset } in self.matches() {
            handle(Sequence::Triple { literals: &self.data[done..start], offset, match_len: len });
            done = start + len;
        }
        handle(Sequence::Literals { literals: &self.data[done..] });
    }

    fn reset(&mut self, _: CompressionLevel) {}

    fn window_size(&self) -> u64 {
        2 * MAX_BLOCK as u64
    }
}

//! Finding repeats, through chains of the earlier places whose next three bytes hash alike.

use super::block::Token;
use super::{Settings, Strategy};

const LONGEST: usize = 258;

/// For levels 1 to 9: the length after which searches are shorter, the length that is not worth improving on, the
/// length that ends a search, and the places that a search visits.
const EFFORT: [[usize; 4]; 9] = [
    [4, 4, 8, 4],
    [4, 5, 16, 8],
    [4, 6, 32, 32],
    [4, 4, 16, 16],
    [8, 16, 32, 32],
    [8, 16, 128, 128],
    [8, 32, 128, 256],
    [32, 128, 258, 1024],
    [32, 258, 258, 4096],
];

/// A length and a distance. A length under three is no match.
type Match = (usize, usize);
const NO_MATCH: Match = (2, 0);

pub struct Matcher<'a> {
    data: &'a [u8],
    /// Where the next token starts.
    pub at: usize,
    /// The places visited since the caller last cleared it.
    pub work: usize,
    settings: Settings,
    effort: [usize; 4],
    /// The latest place with each hash. Zero ends a chain, so the first byte is never matched.
    heads: Vec<u32>,
    earlier: Vec<u32>,
    /// The match at `at`, if looking ahead has found it already.
    ahead: Option<Match>,
}

impl<'a> Matcher<'a> {
    /// The first `history` bytes of `data` have been sent already. `settings` must be valid, with a level above zero.
    pub fn new(data: &'a [u8], history: usize, settings: Settings) -> Self {
        let mut matcher = Matcher {
            data,
            at: history,
            work: history,
            settings,
            effort: EFFORT[usize::from(settings.level) - 1],
            heads: vec![0; 128 << settings.memory_level],
            earlier: vec![0; data.len().next_power_of_two().min(1 << settings.window_bits)],
            ahead: None,
        };
        (0..history).for_each(|at| _ = matcher.insert(at));
        matcher
    }

    /// Puts `at` at the head of its chain, and returns the place that was there.
    #[inline]
    fn insert(&mut self, at: usize) -> usize {
        let Some(&[a, b, c]) = self.data[at..].first_chunk() else { return 0 };
        let shift = (self.settings.memory_level + 9) / 3;
        let hash = (usize::from(a) << (2 * shift) ^ usize::from(b) << shift ^ usize::from(c)) & (self.heads.len() - 1);
        let previous = std::mem::replace(&mut self.heads[hash], at as u32);
        let slot = at & (self.earlier.len() - 1);
        self.earlier[slot] = previous;
        previous as usize
    }

    #[inline]
    fn shared_len(&self, earlier: usize, at: usize) -> usize {
        let here = &self.data[at..self.data.len().min(at + LONGEST)];
        let there = &self.data[earlier..];
        let words = 8 * here.as_chunks::<8>().0.iter().zip(there.as_chunks().0).take_while(|(a, b)| a == b).count();
        words + here[words..].iter().zip(&there[words..]).take_while(|(a, b)| a == b).count()
    }

    /// Inserts `at`, and finds the longest match there if it is longer than `beat`.
    #[inline]
    fn search(&mut self, at: usize, beat: usize) -> Match {
        let [good, settled, nice, mut visits] = self.effort;
        let reach = (1 << self.settings.window_bits) - LONGEST - 4;
        let mut place = self.insert(at);
        if place == 0 || at - place > reach || beat >= settled {
            return NO_MATCH;
        }
        if beat >= good {
            visits /= 4;
        }
        let mut best = (beat, 0);
        while let Some(&decisive) = self.data.get(at + best.0) {
            self.work += 1;
            if self.data[place + best.0] == decisive {
                let length = self.shared_len(place, at);
                if length > best.0 {
                    best = (length, at - place);
                }
            }
            (place, visits) = (self.earlier[place & (self.earlier.len() - 1)] as usize, visits - 1);
            if best.0 >= nice && best.1 > 0 || visits == 0 || place <= at.saturating_sub(reach) {
                break;
            }
        }
        let poor = best.0 <= 5 && self.settings.strategy == Strategy::Filtered || best.0 == 3 && best.1 > 4096;
        if best.1 == 0 || poor && self.settings.level > 3 { NO_MATCH } else { best }
    }

    /// Takes a match at once, and hashes the inside of short ones only.
    fn greedy(&mut self) -> Match {
        let found = self.search(self.at, 2);
        if found.1 > 0 && found.0 <= self.effort[1] && self.at + found.0 + 3 <= self.data.len() {
            (self.at + 1..self.at + found.0).for_each(|at| _ = self.insert(at));
        }
        found
    }

    /// Takes a match only if the next place has no longer one.
    fn lazy(&mut self) -> Match {
        let found = self.ahead.take().unwrap_or_else(|| self.search(self.at, 2));
        if found.1 == 0 {
            return found;
        }
        let next = self.search(self.at + 1, found.0);
        if next.1 > 0 {
            self.ahead = Some(next);
            return NO_MATCH;
        }
        (self.at + 2..self.at + found.0).for_each(|at| _ = self.insert(at));
        found
    }
}

impl Iterator for Matcher<'_> {
    type Item = Token;

    #[inline]
    fn next(&mut self) -> Option<Token> {
        let &byte = self.data.get(self.at)?;
        let (length, distance) = match self.settings.strategy {
            Strategy::RunLength if self.at > 0 => (self.shared_len(self.at - 1, self.at), 1),
            Strategy::RunLength | Strategy::HuffmanOnly => NO_MATCH,
            _ if self.settings.level <= 3 => self.greedy(),
            _ => self.lazy(),
        };
        let (token, taken) = match length {
            0..3 => (Token { value: byte.into(), distance: 0 }, 1),
            _ => (Token { value: length as u16, distance: distance as u16 }, length),
        };
        self.at += taken;
        self.work += taken;
        Some(token)
    }
}

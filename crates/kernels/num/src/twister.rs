//! The Mersenne Twister MT19937, seeded and read as CPython's `random` does.

use crate::{Budget, Result, UBig, int};

pub const STATE_WORDS: usize = 624;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
#[serde(into = "Vec<u32>", try_from = "Vec<u32>")]
pub struct Twister {
    words: [u32; STATE_WORDS],
    /// The next word to give out. At or past the end, the state is regenerated first.
    position: usize,
}

/// The words, then the position, as `getstate` gives them.
impl From<Twister> for Vec<u32> {
    fn from(twister: Twister) -> Self {
        twister.words.into_iter().chain([twister.position as u32]).collect()
    }
}

impl TryFrom<Vec<u32>> for Twister {
    type Error = &'static str;

    fn try_from(mut state: Vec<u32>) -> std::result::Result<Self, Self::Error> {
        let position = state.pop().map(|position| position as usize).filter(|position| *position <= STATE_WORDS);
        position.zip(state.try_into().ok()).map(|(position, words)| Self { words, position }).ok_or("invalid state")
    }
}

impl Twister {
    /// Seeds from a little-endian key of any length.
    pub fn from_key(key: &[u8]) -> Self {
        let mut words = [19_650_218u32; STATE_WORDS];
        let spread = |word: u32, multiplier: u32| (word ^ word >> 30).wrapping_mul(multiplier);
        for i in 1..STATE_WORDS {
            words[i] = spread(words[i - 1], 1_812_433_253).wrapping_add(i as u32);
        }
        let key = if key.is_empty() { &[0] } else { key };
        let key_words = key.chunks(4).enumerate().map(|(index, chunk)| {
            chunk.iter().rev().fold(0u32, |word, &byte| word << 8 | u32::from(byte)).wrapping_add(index as u32)
        });
        let mut i = 1;
        let mut stir = |multiplier: u32, addend: Option<u32>| {
            let mixed = words[i] ^ spread(words[i - 1], multiplier);
            words[i] = addend.map_or(mixed.wrapping_sub(i as u32), |addend| mixed.wrapping_add(addend));
            i += 1;
            if i == STATE_WORDS {
                (words[0], i) = (words[STATE_WORDS - 1], 1);
            }
        };
        key_words.cycle().take(STATE_WORDS.max(key.len().div_ceil(4))).for_each(|word| stir(1_664_525, Some(word)));
        (1..STATE_WORDS).for_each(|_| stir(1_566_083_941, None));
        words[0] = 1 << 31;
        Self { words, position: STATE_WORDS }
    }

    #[inline(never)]
    fn regenerate(&mut self) {
        let twist = |word: u32, next: u32, far: u32| {
            let joined = word & 1 << 31 | next & u32::MAX >> 1;
            far ^ joined >> 1 ^ (joined & 1).wrapping_neg() & 0x9908_b0df
        };
        // Split where the indices wrap, so that the loops vectorise.
        let words = &mut self.words;
        for i in 0..227 {
            words[i] = twist(words[i], words[i + 1], words[i + 397]);
        }
        for i in 227..STATE_WORDS - 1 {
            words[i] = twist(words[i], words[i + 1], words[i - 227]);
        }
        words[STATE_WORDS - 1] = twist(words[STATE_WORDS - 1], words[0], words[396]);
        self.position = 0;
    }

    #[inline]
    pub fn next_word(&mut self) -> u32 {
        if self.position >= STATE_WORDS {
            self.regenerate();
        }
        let mut word = self.words[self.position];
        self.position += 1;
        word ^= word >> 11;
        word ^= word << 7 & 0x9d2c_5680;
        word ^= word << 15 & 0xefc6_0000;
        word ^ word >> 18
    }

    /// `random()`: 53 random bits, in `[0, 1)`.
    #[inline]
    pub fn unit(&mut self) -> f64 {
        let high = u64::from(self.next_word() >> 5);
        (high << 26 | u64::from(self.next_word() >> 6)) as f64 / (1u64 << 53) as f64
    }

    /// `getrandbits(count)` for a count of at most 64.
    #[inline]
    pub fn bits(&mut self, count: u32) -> u64 {
        match count {
            0 => 0,
            1..=32 => u64::from(self.next_word() >> (32 - count)),
            _ => u64::from(self.next_word()) | u64::from(self.next_word() >> (64 - count)) << 32,
        }
    }

    /// `getrandbits(count)`.
    pub fn many_bits(&mut self, count: u64, budget: &mut dyn Budget) -> Result<UBig> {
        int::charge_linear(count.saturating_mul(2), budget)?;
        let mut bytes = Vec::with_capacity(count.div_ceil(64) as usize * 8);
        for start in (0..count).step_by(64) {
            budget.charge(2)?;
            bytes.extend(self.bits((count - start).min(64) as u32).to_le_bytes());
        }
        Ok(UBig::from_le_bytes(&bytes))
    }

    /// A number in `0..bound`, for a positive bound, by rejecting larger ones of the same length.
    ///
    /// A state that a program sets can repeat a rejected number for ever, so each retry is charged.
    #[inline]
    pub fn below(&mut self, bound: u64, budget: &mut dyn Budget) -> Result<u64> {
        loop {
            let drawn = self.bits(u64::BITS - bound.leading_zeros());
            if drawn < bound {
                return Ok(drawn);
            }
            budget.charge(1)?;
        }
    }
}

//! The five bit generators.

use montane_num::twister::{STATE_WORDS, Twister};
use serde::{Deserialize, Serialize};

const PCG_MULTIPLIER: u128 = 0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645;
const DXSM_MULTIPLIER: u64 = 0xda94_2042_e4dd_58b5;
/// See `tables.py`.
static JUMP: &[u8] = include_bytes!("jump.bin");

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Pcg {
    state: u128,
    increment: u128,
}

impl Pcg {
    #[inline(always)]
    fn next(&mut self) -> u64 {
        self.state = self.state.wrapping_mul(PCG_MULTIPLIER).wrapping_add(self.increment);
        ((self.state >> 64) as u64 ^ self.state as u64).rotate_right((self.state >> 122) as u32)
    }

    fn next_dxsm(&mut self) -> u64 {
        let (high, low) = ((self.state >> 64) as u64, self.state as u64 | 1);
        self.state = self.state.wrapping_mul(DXSM_MULTIPLIER.into()).wrapping_add(self.increment);
        let high = (high ^ high >> 32).wrapping_mul(DXSM_MULTIPLIER);
        (high ^ high >> 48).wrapping_mul(low)
    }
}

/// Philox 4x64 with ten rounds.
#[derive(Clone, Serialize, Deserialize)]
struct Philox {
    counter: [u64; 4],
    key: [u64; 2],
    block: [u64; 4],
    /// How many words of the block have been given out.
    used: usize,
}

impl Philox {
    fn next(&mut self) -> u64 {
        if self.used >= 4 {
            self.next_block();
        }
        self.used += 1;
        self.block[self.used - 1]
    }

    fn next_block(&mut self) {
        for word in &mut self.counter {
            *word = word.wrapping_add(1);
            if *word != 0 {
                break;
            }
        }
        let (mut block, mut key) = (self.counter, self.key);
        for _ in 0..10 {
            let (p, q) = (u128::from(block[0]) * 0xd2e7_470e_e14c_6c93, u128::from(block[2]) * 0xca5a_8263_9512_1157);
            block = [(q >> 64) as u64 ^ block[1] ^ key[0], q as u64, (p >> 64) as u64 ^ block[3] ^ key[1], p as u64];
            key = [key[0].wrapping_add(0x9e37_79b9_7f4a_7c15), key[1].wrapping_add(0xbb67_ae85_84ca_a73b)];
        }
        (self.block, self.used) = (block, 0);
    }
}

fn next_sfc(state: &mut [u64; 4]) -> u64 {
    let [a, b, c, count] = *state;
    let word = a.wrapping_add(b).wrapping_add(count);
    *state = [b ^ b >> 11, c.wrapping_add(c << 3), c.rotate_left(24).wrapping_add(word), count.wrapping_add(1)];
    word
}

#[derive(Clone, Serialize, Deserialize)]
enum Engine {
    Pcg(Pcg),
    Twister(Box<Twister>),
    Dxsm(Pcg),
    Philox(Philox),
    Sfc([u64; 4]),
}

/// The state of a bit generator.
#[derive(Clone, Serialize, Deserialize)]
pub struct Stream {
    engine: Engine,
    /// The upper half of a word whose lower half has been given out. It stays, unused, once it has been given too.
    half: u32,
    has_half: bool,
}

impl Stream {
    /// The generator of this name with the state that [`Self::words`] gives, if that is one.
    pub fn from_words(name: &str, words: &[u64]) -> Option<Self> {
        let (words, &[has_half, half]) = words.split_last_chunk()?;
        let wide = |low: u64, high: u64| u128::from(high) << 64 | u128::from(low);
        let engine = match (name, words) {
            ("PCG64", &[a, b, c, d]) => Engine::Pcg(Pcg { state: wide(a, b), increment: wide(c, d) }),
            ("PCG64DXSM", &[a, b, c, d]) => Engine::Dxsm(Pcg { state: wide(a, b), increment: wide(c, d) }),
            ("SFC64", &[a, b, c, d]) => Engine::Sfc([a, b, c, d]),
            ("Philox", &[a, b, c, d, k, l, e, f, g, h, used]) => {
                Engine::Philox(Philox { counter: [a, b, c, d], key: [k, l], block: [e, f, g, h], used: used as usize })
            }
            ("MT19937", _) => return Self::of_twister_words(words.iter().map(|&word| word as u32).collect()),
            _ => return None,
        };
        Some(Self { engine, half: half as u32, has_half: has_half != 0 })
    }

    /// The generator's own state, least significant words first, then whether it holds half a word, then that half.
    pub fn words(&self) -> Vec<u64> {
        let mut words = match &self.engine {
            Engine::Pcg(pcg) | Engine::Dxsm(pcg) => {
                [pcg.state, pcg.increment].iter().flat_map(|&wide| [wide as u64, (wide >> 64) as u64]).collect()
            }
            Engine::Twister(twister) => Vec::from((**twister).clone()).into_iter().map(u64::from).collect(),
            Engine::Philox(it) => [&it.counter[..], &it.key, &it.block, &[it.used as u64]].concat(),
            Engine::Sfc(state) => state.to_vec(),
        };
        words.extend([u64::from(self.has_half), self.half.into()]);
        words
    }

    fn of_twister(twister: Twister) -> Self {
        Self { engine: Engine::Twister(Box::new(twister)), half: 0, has_half: false }
    }

    fn of_twister_words(words: Vec<u32>) -> Option<Self> {
        Twister::try_from(words).ok().map(Self::of_twister)
    }

    /// MT19937 as its authors seed it from one word.
    pub fn twister_from_word(seed: u32) -> Option<Self> {
        let words = (1..=STATE_WORDS as u32).scan(seed, |word, index| {
            Some(std::mem::replace(word, (*word ^ *word >> 30).wrapping_mul(1_812_433_253).wrapping_add(index)))
        });
        Self::of_twister_words(words.chain([STATE_WORDS as u32]).collect())
    }

    /// MT19937 as its authors seed it from little-endian words.
    pub fn twister_from_key(key: &[u8]) -> Self {
        Self::of_twister(Twister::from_key(key))
    }

    /// MT19937 moved on by 2^128 words, by Horner's rule (Haramoto and others, 2008). It takes a few milliseconds.
    pub fn jumped_twister(&self) -> Option<Self> {
        let Engine::Twister(twister) = &self.engine else { return None };
        let mut start = Vec::from((**twister).clone());
        let position = start.pop()? as usize % STATE_WORDS;
        start.rotate_left(position);
        let coefficient = |power: usize| JUMP[power / 8] >> (power % 8) & 1 == 1;
        let degree = (0..JUMP.len() * 8).rfind(|&power| coefficient(power))?;
        // The state is a window that slides along these words.
        let mut words = start.clone();
        for (at, power) in (0..degree).rev().enumerate() {
            let joined = words[at] & 1 << 31 | words[at + 1] & u32::MAX >> 1;
            words.push(words[at + 397] ^ joined >> 1 ^ ((joined & 1) * 0x9908_b0df));
            if coefficient(power) {
                words[at + 1..].iter_mut().zip(&start).for_each(|(word, added)| *word ^= added);
            }
        }
        let (mut words, position) = (words.split_off(degree), (position + degree) % STATE_WORDS);
        words.rotate_right(position);
        words.push(position as u32);
        Self::of_twister_words(words)
    }

    #[inline(always)]
    pub fn next_u64(&mut self) -> u64 {
        if let Engine::Pcg(pcg) = &mut self.engine { pcg.next() } else { self.next_u64_of_any() }
    }

    #[inline(never)]
    fn next_u64_of_any(&mut self) -> u64 {
        match &mut self.engine {
            Engine::Pcg(pcg) => pcg.next(),
            Engine::Twister(twister) => u64::from(twister.next_word()) << 32 | u64::from(twister.next_word()),
            Engine::Dxsm(pcg) => pcg.next_dxsm(),
            Engine::Philox(philox) => philox.next(),
            Engine::Sfc(state) => next_sfc(state),
        }
    }

    #[inline(always)]
    pub fn next_u32(&mut self) -> u32 {
        if let Engine::Twister(twister) = &mut self.engine {
            return twister.next_word();
        }
        if std::mem::take(&mut self.has_half) {
            return self.half;
        }
        let word = self.next_u64();
        (self.half, self.has_half) = ((word >> 32) as u32, true);
        word as u32
    }

    /// A word of the generator's own width.
    pub fn next_raw(&mut self) -> u64 {
        if let Engine::Twister(twister) = &mut self.engine { twister.next_word().into() } else { self.next_u64() }
    }

    /// In `[0, 1)`.
    #[inline(always)]
    pub fn next_f64(&mut self) -> f64 {
        if let Engine::Twister(twister) = &mut self.engine { twister.unit() } else { unit(self.next_u64()) }
    }

    /// [`Self::next_f64`] for each place, with the commonest generator's state in registers.
    pub fn fill_f64(&mut self, out: &mut [f64]) {
        match self.engine {
            Engine::Pcg(mut pcg) => {
                out.iter_mut().for_each(|place| *place = unit(pcg.next()));
                self.engine = Engine::Pcg(pcg);
            }
            _ => out.iter_mut().for_each(|place| *place = self.next_f64()),
        }
    }
}

#[inline(always)]
fn unit(word: u64) -> f64 {
    (word >> 11) as i64 as f64 / (1u64 << 53) as f64
}

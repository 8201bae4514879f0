//! Uniform integers.

use crate::Sampler;

/// Draws integers of one width. Those narrower than 32 bits share a word, whose rest is dropped with this.
pub struct Bounded {
    bits: u32,
    word: u32,
    left: u32,
}

#[inline(always)]
fn mask_for(most: u64) -> u64 {
    u64::MAX >> (most | 1).leading_zeros()
}

impl Bounded {
    /// `bits` is 1, 8, 16, 32 or 64.
    pub fn new(bits: u32) -> Self {
        Self { bits, word: 0, left: 0 }
    }

    /// In `0..=most`, which fits the width.
    #[inline(always)]
    pub fn draw(&mut self, sampler: &mut Sampler<'_>, most: u64) -> u64 {
        match self.bits {
            32.. if sampler.is_legacy => sampler.masked(most),
            32.. => sampler.scaled(most),
            _ => self.draw_narrow(sampler, most),
        }
    }

    /// `low` plus a draw, for each place.
    pub fn fill(&mut self, sampler: &mut Sampler<'_>, low: u64, most: u64, out: &mut [u64]) {
        if self.bits >= 32 && sampler.is_legacy && (1..=u32::MAX.into()).contains(&most) {
            return sampler.fill_masked(low, most, out);
        }
        sampler.fill(out, |sampler| low.wrapping_add(self.draw(sampler, most)));
    }

    fn draw_narrow(&mut self, sampler: &mut Sampler<'_>, most: u64) -> u64 {
        if most == 0 {
            return 0;
        }
        let (bits, all) = (self.bits, (1 << self.bits) - 1);
        sampler.accepted(|sampler| {
            if self.left == 0 {
                (self.word, self.left) = (sampler.stream.next_u32(), 32);
            }
            let piece = u64::from(self.word) & all;
            (self.word, self.left) = (self.word >> bits, self.left - bits);
            if sampler.is_legacy {
                return Some(piece & mask_for(most)).filter(|&drawn| drawn <= most);
            }
            let product = piece * (most + 1);
            (product & all > most || product & all >= (all - most) % (most + 1)).then_some(product >> bits)
        })
    }
}

impl Sampler<'_> {
    /// In `0..=most`, by rejecting larger numbers of the same length.
    #[inline(always)]
    pub fn masked(&mut self, most: u64) -> u64 {
        if most == 0 {
            return 0;
        }
        let (mask, is_wide) = (mask_for(most), most > u32::MAX.into());
        self.accepted(|sampler| {
            let word = if is_wide { sampler.stream.next_u64() } else { sampler.stream.next_u32().into() };
            Some(word & mask).filter(|&drawn| drawn <= most)
        })
    }

    /// Each round draws one candidate for each place that is left, and keeps the good ones without a branch, which would
    /// often be mispredicted.
    fn fill_masked(&mut self, low: u64, most: u64, out: &mut [u64]) {
        let (mask, mut filled) = (mask_for(most), 0);
        while out.len() - filled > 8 {
            let before = filled;
            for _ in before..out.len() {
                let drawn = u64::from(self.stream.next_u32()) & mask;
                out[filled] = low.wrapping_add(drawn);
                filled += usize::from(drawn <= most);
            }
            if filled == before {
                break;
            }
        }
        self.fill(&mut out[filled..], |sampler| low.wrapping_add(sampler.masked(most)));
    }

    /// In `0..=most`, by Lemire's method.
    #[inline(always)]
    pub fn scaled(&mut self, most: u64) -> u64 {
        const NARROW: u64 = u32::MAX as u64;
        match most {
            0 => 0,
            1..=NARROW => self.accepted(|sampler| {
                let product = u64::from(sampler.stream.next_u32()) * (most + 1);
                (product & NARROW > most || product & NARROW >= (NARROW - most) % (most + 1)).then_some(product >> 32)
            }),
            u64::MAX => self.stream.next_u64(),
            _ => self.accepted(|sampler| {
                let product = u128::from(sampler.stream.next_u64()) * u128::from(most + 1);
                let low = product as u64;
                (low > most || low >= (u64::MAX - most) % (most + 1)).then_some((product >> 64) as u64)
            }),
        }
    }

    /// What Fisher and Yates's shuffle swaps the places `last`, `last - 1` and so on with. `out` has at most `last` places.
    pub fn fill_partners(&mut self, last: usize, out: &mut [usize]) {
        let mut filled = 0;
        // As in `fill_masked`.
        while out.len() - filled > 8 && last <= u32::MAX as usize {
            let before = filled;
            for _ in before..out.len() {
                let most = (last - filled) as u64;
                let drawn = u64::from(self.stream.next_u32()) & mask_for(most);
                out[filled] = drawn as usize;
                filled += usize::from(drawn <= most);
            }
            if filled == before {
                break;
            }
        }
        for (done, place) in out.iter_mut().enumerate().skip(filled) {
            *place = self.masked((last - done) as u64) as usize;
        }
    }
}

//! The hash of `SeedSequence`, which is Melissa O'Neill's `seed_seq_fe`.

/// Each word is hashed with the next power of a multiplier.
struct Hasher {
    constant: u32,
    multiplier: u32,
}

impl Hasher {
    fn hash(&mut self, word: u32) -> u32 {
        let word = word ^ self.constant;
        self.constant = self.constant.wrapping_mul(self.multiplier);
        fold(word.wrapping_mul(self.constant))
    }

    fn mix_into(&mut self, place: &mut u32, word: u32) {
        *place = fold(place.wrapping_mul(0xca01_f9dd).wrapping_sub(self.hash(word).wrapping_mul(0x4973_f715)));
    }
}

fn fold(word: u32) -> u32 {
    word ^ word >> 16
}

/// Fills `pool` so that each of its words depends on all of `entropy`.
pub fn mix(entropy: &[u32], pool: &mut [u32]) {
    let mut hasher = Hasher { constant: 0x43b0_d7e5, multiplier: 0x931e_8875 };
    for (index, place) in pool.iter_mut().enumerate() {
        *place = hasher.hash(entropy.get(index).copied().unwrap_or(0));
    }
    for from in 0..pool.len() {
        for to in (0..pool.len()).filter(|&to| to != from) {
            let word = pool[from];
            hasher.mix_into(&mut pool[to], word);
        }
    }
    for &word in entropy.iter().skip(pool.len()) {
        pool.iter_mut().for_each(|place| hasher.mix_into(place, word));
    }
}

/// The words that seed a generator.
pub fn expand(pool: &[u32]) -> impl Iterator<Item = u32> {
    let mut hasher = Hasher { constant: 0x8b51_f9dd, multiplier: 0x58f3_8ded };
    pool.iter().cycle().map(move |&word| hasher.hash(word))
}

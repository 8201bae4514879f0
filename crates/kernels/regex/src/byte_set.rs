//! A set of what can come next in a subject: any of the 256 bytes, or its end.

use std::ops::{BitAnd, BitOr};

/// The member that stands for the end of the subject.
pub const END: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ByteSet([u64; 5]);

impl ByteSet {
    pub const EMPTY: Self = Self([0; 5]);
    pub const ANYTHING: Self = Self([!0, !0, !0, !0, 1]);
    pub const ASCII: Self = Self([!0, !0, 0, 0, 0]);
    pub const HIGH: Self = Self([0, 0, !0, !0, 0]);
    /// The bytes that begin a character outside ASCII.
    pub const LEADS: Self = Self([0, 0, 0, !0, 0]);
    pub const DIGITS: Self = Self([0x03ff << 48, 0, 0, 0, 0]);
    pub const WORD: Self = Self([0x03ff << 48, 0x07ff_fffe_87ff_fffe, 0, 0, 0]);
    pub const ASCII_SPACE: Self = Self([0x1_0000_3e00, 0, 0, 0, 0]);
    /// Unicode also counts the four separators 0x1c to 0x1f.
    pub const UNICODE_SPACE: Self = Self([0x1_f000_3e00, 0, 0, 0, 0]);

    pub fn of(member: usize) -> Self {
        let mut set = Self::EMPTY;
        set.0[member >> 6] |= 1 << (member & 63);
        set
    }

    /// The bytes among `low..=high`.
    pub fn range(low: u32, high: u32) -> Self {
        let below = |limit: u32, word: u32| match limit.saturating_sub(word * 64) {
            64.. => !0,
            bits => (1u64 << bits) - 1,
        };
        let word = |index| below(high + 1, index) & !below(low, index);
        Self([word(0), word(1), word(2), word(3), 0])
    }

    #[inline(always)]
    pub fn contains(&self, member: usize) -> bool {
        self.0[member >> 6] >> (member & 63) & 1 != 0
    }

    /// Whether the byte at `position`, or the end if there is none, is a member.
    #[inline(always)]
    pub fn admits(&self, subject: &[u8], position: usize) -> bool {
        match subject.get(position) {
            Some(&byte) => self.contains(usize::from(byte)),
            None => self.contains(END),
        }
    }

    /// The bytes that are not members.
    pub fn other_bytes(self) -> Self {
        let [a, b, c, d, _] = self.0;
        Self([!a, !b, !c, !d, 0])
    }

    /// Adds the other case of each ASCII letter.
    pub fn with_both_cases(mut self) -> Self {
        let letters = (self.0[1] | self.0[1] >> 32) & 0x07ff_fffe;
        self.0[1] |= letters | letters << 32;
        self
    }

    pub fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn bytes(self) -> impl Iterator<Item = u8> {
        self.0.into_iter().zip([0u8, 64, 128, 192]).flat_map(|(mut word, base)| {
            std::iter::from_fn(move || {
                let bit = (word != 0).then(|| base + word.trailing_zeros() as u8);
                word &= word.wrapping_sub(1);
                bit
            })
        })
    }

    /// One entry for each byte, which is faster to scan with than bits are.
    pub fn table(&self) -> [bool; 256] {
        let mut table = [false; 256];
        let bits = self.0.iter().flat_map(|word| word.to_le_bytes());
        for (entries, bits) in table.chunks_exact_mut(8).zip(bits) {
            for (index, entry) in entries.iter_mut().enumerate() {
                *entry = bits & 1 << index != 0;
            }
        }
        table
    }
}

impl BitOr for ByteSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl BitAnd for ByteSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] & other.0[index]))
    }
}

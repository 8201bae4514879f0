//! BLAKE2 (RFC 7693). The crates for it offer neither every parameter nor a state that can be dumped.

/// The order in which each round reads the words of a block, as hexadecimal digits from the left.
const SCHEDULE: [u64; 10] = [
    0x0123_4567_89AB_CDEF,
    0xEA48_9FD6_1C02_B753,
    0xB8C0_52FD_AE36_7194,
    0x7931_DCBE_265A_40F8,
    0x9057_24AF_E1BC_683D,
    0x2C6A_0B83_4D75_FE19,
    0xC51F_ED4A_0763_928B,
    0xDB7E_C139_50F4_862A,
    0x6FE9_B308_C2D7_14A5,
    0xA284_7615_FB9E_3CD0,
];

macro_rules! compression {
    ($name:ident, $word:ty, $rounds:expr, $rotations:expr) => {
        /// `length` counts the bytes up to the end of the data in `block`; `flags` mark the last block and node.
        pub fn $name(state: &mut [u64; 25], block: &[u8], length: u64, flags: [bool; 2]) {
            let mut message = [0; 16];
            message
                .iter_mut()
                .zip(block.as_chunks().0)
                .for_each(|(word, bytes)| *word = <$word>::from_le_bytes(*bytes));
            let initial = super::SHA512.map(|word| (word >> (64 - <$word>::BITS)) as $word);
            let mut v: [$word; 16] =
                std::array::from_fn(|at| if at < 8 { state[at] as $word } else { initial[at - 8] });
            v[12] ^= length as $word;
            v[13] ^= length.unbounded_shr(<$word>::BITS) as $word;
            v[14] ^= <$word>::from(flags[0]).wrapping_neg();
            v[15] ^= <$word>::from(flags[1]).wrapping_neg();
            for round in 0..$rounds {
                let mut order = SCHEDULE[round % 10];
                for step in 0..8 {
                    // Four columns, then four diagonals.
                    let [a, b, c, d] = [0, 1, 2, 3].map(|row| 4 * row + (step + step / 4 * row) % 4);
                    for [first, second] in $rotations {
                        order = order.rotate_left(4);
                        v[a] = v[a].wrapping_add(v[b]).wrapping_add(message[order as usize & 15]);
                        v[d] = (v[d] ^ v[a]).rotate_right(first);
                        v[c] = v[c].wrapping_add(v[d]);
                        v[b] = (v[b] ^ v[c]).rotate_right(second);
                    }
                }
            }
            (0..8).for_each(|at| state[at] ^= u64::from(v[at] ^ v[at + 8]));
        }
    };
}

compression!(compress_b, u64, 12, [[32, 24], [16, 63]]);
compression!(compress_s, u32, 10, [[16, 12], [8, 7]]);

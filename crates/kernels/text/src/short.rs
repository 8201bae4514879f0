//! Copying and scanning without a call. Most text is so short that calling `memcpy` or `memchr` is most of their cost.

/// Covers `len` bytes with calls of `copy(offset, count)`. They may overlap, and for short text `count` is a constant.
#[inline(always)]
pub fn in_blocks(len: usize, mut copy: impl FnMut(usize, usize)) {
    macro_rules! both_ends {
        ($count:literal) => {{
            copy(0, $count);
            copy(len - $count, $count);
        }};
    }
    match len {
        // Most words are this long, and no branch could predict which side of eight.
        4..=16 => {
            let inner = len / 8 * 4;
            both_ends!(4);
            copy(inner, 4);
            copy(len - 4 - inner, 4);
        }
        2..4 => both_ends!(2),
        1 => copy(0, 1),
        0 => {}
        17..=32 => both_ends!(16),
        _ => copy(0, len),
    }
}

/// The high bit of each byte of the word that is `byte`.
#[inline(always)]
pub fn marks(word: &[u8; 8], byte: u8) -> u64 {
    const ONES: u64 = u64::MAX / 0xFF;
    const LOW: u64 = ONES * 0x7F;
    let differences = u64::from_le_bytes(*word) ^ (ONES * u64::from(byte));
    !(((differences & LOW) + LOW) | differences | LOW)
}

/// The offset of the first `byte`.
#[inline(always)]
pub fn find_byte(text: &[u8], byte: u8) -> Option<usize> {
    const NEAR: usize = 24;
    let find_in = |at: usize, word: &[u8; 8]| {
        Some(marks(word, byte)).filter(|&marks| marks != 0).map(|marks| at + marks.trailing_zeros() as usize / 8)
    };
    let Some(last) = text.last_chunk() else { return text.iter().position(|&other| other == byte) };
    let mut at = 0;
    while let Some(word) = text[at..].first_chunk() {
        if let Some(found) = find_in(at, word) {
            return Some(found);
        }
        at += 8;
        if at == NEAR && text.len() > 2 * NEAR {
            return memchr::memchr(byte, &text[at..]).map(|found| at + found);
        }
    }
    find_in(text.len() - 8, last)
}

/// The offsets of `byte`, for one that may be frequent.
#[inline(always)]
pub fn positions(text: &[u8], byte: u8) -> impl Iterator<Item = usize> {
    // `left` has the marks, not yet given, of the eight bytes before `end`.
    let (mut left, mut end) = (0u64, 0);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            if left == 0 {
                let next = text.get(end..)?.first_chunk().map_or(0, |word| marks(word, byte));
                if next == 0 {
                    end += find_byte(&text[end..], byte)? + 1;
                    return Some(end - 1);
                }
                (left, end) = (next, end + 8);
            }
            let found = end - 8 + left.trailing_zeros() as usize / 8;
            left &= left - 1;
            Some(found)
        },
    )
}

#[inline(always)]
pub fn starts_with(text: &[u8], prefix: &[u8]) -> bool {
    let Some(text) = text.get(..prefix.len()) else { return false };
    let mut equal = true;
    in_blocks(
        text.len(),
        #[inline(always)]
        |at, count| equal &= text[at..at + count] == prefix[at..at + count],
    );
    equal
}

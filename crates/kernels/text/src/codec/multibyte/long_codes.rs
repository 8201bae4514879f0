//! The codes that are computed: those of four bytes in `gb18030`, and the Hangul syllables that `euc_kr` spells out.

/// The lowest value of each byte of a four-byte code, and how many values it has.
const DIGITS: [(u8, u32); 4] = [(0x81, 126), (0x30, 10), (0x81, 126), (0x30, 10)];
/// The numbers of the codes of U+FFFF and of U+10000.
const LAST_NARROW: u32 = 39_419;
const FIRST_WIDE: u32 = 189_000;

const SYLLABLES: std::ops::Range<u32> = 0xac00..0xd7a4;
/// The second byte of each letter that can start a syllable, be its vowel, and end it. The filler stands for none.
const INITIALS: &[u8] = b"\xa1\xa2\xa4\xa7\xa8\xa9\xb1\xb2\xb3\xb5\xb6\xb7\xb8\xb9\xba\xbb\xbc\xbd\xbe";
const VOWELS: &[u8] = b"\xbf\xc0\xc1\xc2\xc3\xc4\xc5\xc6\xc7\xc8\xc9\xca\xcb\xcc\xcd\xce\xcf\xd0\xd1\xd2\xd3";
const FINALS: &[u8] =
    b"\xd4\xa1\xa2\xa3\xa4\xa5\xa6\xa7\xa9\xaa\xab\xac\xad\xae\xaf\xb0\xb1\xb2\xb4\xb5\xb6\xb7\xb8\xba\xbb\xbc\xbd\xbe";

/// `runs` has the first number and the first character of each run, in the order of both.
pub fn from_four_bytes(code: [u8; 4], runs: &[(u32, u32)]) -> Option<u32> {
    let number = code.into_iter().zip(DIGITS).try_fold(0, |number, (byte, (lowest, count))| {
        Some(number * count + byte.checked_sub(lowest).map(u32::from).filter(|&digit| digit < count)?)
    })?;
    if number > LAST_NARROW {
        return Some(number.checked_sub(FIRST_WIDE)? + 0x10000).filter(|&point| point <= char::MAX.into());
    }
    runs[..runs.partition_point(|run| run.0 <= number)].last().map(|&(first, point)| point + number - first)
}

/// For a character that has no shorter code.
pub fn to_four_bytes(point: u32, runs: &[(u32, u32)]) -> Option<u64> {
    char::from_u32(point)?;
    let (first, start) = if point > 0xffff {
        (FIRST_WIDE, 0x10000)
    } else {
        *runs[..runs.partition_point(|run| run.1 <= point)].last()?
    };
    let (mut number, mut code) = (first + point - start, [0; 4]);
    for (byte, (lowest, count)) in code.iter_mut().zip(DIGITS).rev() {
        (*byte, number) = (lowest + (number % count) as u8, number / count);
    }
    Some(u32::from_be_bytes(code).into())
}

pub fn from_letters(code: &[u8]) -> Option<u32> {
    let [_, _, 0xa4, initial, 0xa4, vowel, 0xa4, last] = *code else { return None };
    let number = [(INITIALS, initial), (VOWELS, vowel), (FINALS, last)]
        .into_iter()
        .try_fold(0, |number, (all, letter)| Some(number * all.len() + all.iter().position(|&it| it == letter)?))?;
    Some(SYLLABLES.start + number as u32)
}

pub fn to_letters(point: u32) -> Option<u64> {
    let number = SYLLABLES.contains(&point).then(|| (point - SYLLABLES.start) as usize)?;
    let (rest, last) = (number / FINALS.len(), FINALS[number % FINALS.len()]);
    let (initial, vowel) = (INITIALS[rest / VOWELS.len()], VOWELS[rest % VOWELS.len()]);
    Some(u64::from_be_bytes([0xa4, 0xd4, 0xa4, initial, 0xa4, vowel, 0xa4, last]))
}

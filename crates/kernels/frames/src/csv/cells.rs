//! What the text of a field stands for.

/// Texts that have a meaning, such as those that mark missing values.
pub struct Words {
    sorted: Vec<Vec<u8>>,
    /// For each first byte, a bit for each length that a word has. Few fields get past this.
    lengths: [u64; 256],
}

impl Words {
    #[inline(always)]
    fn sketch(text: &[u8]) -> (usize, u64) {
        (text.first().map_or(0, |byte| usize::from(*byte)), 1 << (text.len() % 64))
    }

    pub fn new(mut words: Vec<Vec<u8>>) -> Self {
        let mut lengths = [0; 256];
        words.iter().map(|word| Self::sketch(word)).for_each(|(first, bit)| lengths[first] |= bit);
        words.sort_unstable();
        Self { sorted: words, lengths }
    }

    #[inline(always)]
    pub fn contains(&self, text: &[u8]) -> bool {
        let (first, bit) = Self::sketch(text);
        self.lengths[first] & bit != 0 && self.search(text)
    }

    /// A word or two begin as a number does, so the last byte is looked at before all of them are.
    fn search(&self, text: &[u8]) -> bool {
        if self.sorted.len() <= 32 {
            return self
                .sorted
                .iter()
                .any(|word| word.len() == text.len() && word.last() == text.last() && word == text);
        }
        self.sorted.binary_search_by(|word| word[..].cmp(text)).is_ok()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Integer {
    Signed(i64),
    /// Too large to be signed.
    Unsigned(u64),
    Huge,
}

/// How numbers are written.
#[derive(Clone, Copy)]
pub struct Notation {
    pub decimal: u8,
    pub thousands: Option<u8>,
}

#[inline(always)]
fn without_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

impl Notation {
    #[inline(always)]
    pub fn integer(self, text: &[u8]) -> Option<Integer> {
        let (is_negative, digits) = without_sign(text.trim_ascii());
        digits.first().filter(|first| first.is_ascii_digit())?;
        let mut size = Some(0u64);
        for &byte in digits {
            if Some(byte) != self.thousands {
                let digit = Some(byte.wrapping_sub(b'0')).filter(|digit| *digit < 10)?;
                size = size.and_then(|size| size.checked_mul(10)?.checked_add(digit.into()));
            }
        }
        Some(match size {
            Some(size) if is_negative => 0i64.checked_sub_unsigned(size).map_or(Integer::Huge, Integer::Signed),
            Some(size) => i64::try_from(size).map_or(Integer::Unsigned(size), Integer::Signed),
            None => Integer::Huge,
        })
    }

    /// Correctly rounded. `scratch` is room for the text in the usual notation.
    #[inline(always)]
    pub fn float(self, text: &[u8], scratch: &mut Vec<u8>) -> Option<f64> {
        let trimmed = text.trim_ascii();
        if !without_sign(trimmed).1.first().is_some_and(|first| first.is_ascii_digit() || *first == self.decimal) {
            let (is_negative, word) = without_sign(text);
            let is_infinite = word.eq_ignore_ascii_case(b"inf") || word.eq_ignore_ascii_case(b"infinity");
            return is_infinite.then_some(if is_negative { f64::NEG_INFINITY } else { f64::INFINITY });
        }
        let is_usual = self.decimal == b'.' && self.thousands.is_none();
        fast_float2::parse(if is_usual { trimmed } else { self.respell(trimmed, scratch)? }).ok()
    }

    fn respell<'a>(self, text: &[u8], out: &'a mut Vec<u8>) -> Option<&'a [u8]> {
        out.clear();
        let mut is_whole_part = true;
        for &byte in text {
            if !(is_whole_part && Some(byte) == self.thousands && out.last().is_some_and(u8::is_ascii_digit)) {
                is_whole_part &= byte.is_ascii_digit() || out.is_empty() && byte != self.decimal;
                out.push(if byte == self.decimal { b'.' } else { Some(byte).filter(|byte| *byte != b'.')? });
            }
        }
        Some(out)
    }
}

#[inline(always)]
pub fn boolean(text: &[u8], trues: &Words, falses: &Words) -> Option<bool> {
    if trues.contains(text) {
        Some(true)
    } else if falses.contains(text) || text.eq_ignore_ascii_case(b"false") {
        Some(false)
    } else {
        text.eq_ignore_ascii_case(b"true").then_some(true)
    }
}

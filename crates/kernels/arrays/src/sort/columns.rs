//! Items of any type as sequences of words, which compare as the items do.

use std::cmp::Ordering;

use half::f16;

use super::numbers::{Count, Sortable};
use crate::element::{Bool, Complex};

/// One key to sort rows by.
pub trait Column {
    /// Writes word number `word` of each of `rows` to `out`. False if rows that agree in it agree in all later ones.
    fn load(&self, word: usize, rows: &[i64], out: &mut [u64]) -> bool;
}

/// What the bytes of an item are. All but `Bytes` are little-endian.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Code {
    Bool,
    Signed,
    Unsigned,
    Float,
    Complex,
    Time,
    Bytes,
    /// Code points of four bytes.
    Characters,
}

/// Items at a stride in memory. In either direction, NaNs come last.
#[derive(Clone, Copy)]
pub struct Stored<'a> {
    pub memory: &'a [u8],
    pub start: usize,
    pub stride: isize,
    pub size: usize,
    pub code: Code,
    pub descending: bool,
}

/// Equal numbers have equal words. `flip` has all bits set to reverse the order.
#[inline(always)]
fn word_of<T: Sortable<Key: Into<i64>> + Default>(number: T, flip: u64) -> u64 {
    // Negative zero is zero.
    let key = if number == T::default() { T::default() } else { number }.key().into();
    // Reversed, the least number would take the top word, which is for NaNs.
    let word = (key as u64 ^ 1 << 63 ^ flip).wrapping_add(if T::HAS_NAN { flip } else { 0 });
    // A narrow type's words stay close together, so that one pass sorts them.
    let top = if size_of::<T>() < 8 { (1 << 63) + (1 << 31) } else { u64::MAX };
    if number.is_nan() { top } else { word }
}

impl Stored<'_> {
    #[inline(always)]
    fn each<T: bytemuck::Pod>(&self, skip: usize, rows: &[i64], out: &mut [u64], word: impl Fn(T) -> u64) {
        for (out, &row) in out.iter_mut().zip(rows) {
            let at = (self.start + skip).wrapping_add_signed(self.stride.wrapping_mul(row as isize));
            *out = word(bytemuck::pod_read_unaligned(&self.memory[at..at + size_of::<T>()]));
        }
    }

    fn flip(&self) -> u64 {
        if self.descending { u64::MAX } else { 0 }
    }

    fn numbers<T: Sortable<Key: Into<i64>> + Default>(&self, skip: usize, rows: &[i64], out: &mut [u64]) {
        let flip = self.flip();
        self.each(skip, rows, out, |number: T| word_of(number, flip));
    }

    /// First by which parts are NaNs, then by the parts.
    fn complex<T: Sortable<Key: Into<i64>> + Default>(&self, word: usize, rows: &[i64], out: &mut [u64]) {
        match word.checked_sub(1) {
            Some(part) => self.numbers::<T>(part * size_of::<T>(), rows, out),
            None => self.each(0, rows, out, |it: Complex<T>| 2 * u64::from(it.re.is_nan()) + u64::from(it.im.is_nan())),
        }
    }

    /// Eight bytes, or as many as are left, with the first character the most significant.
    fn text(&self, word: usize, rows: &[i64], out: &mut [u64]) {
        let (skip, flip) = (8 * word, self.flip());
        match (self.code, self.size.saturating_sub(skip)) {
            (Code::Characters, 8..) => self.each(skip, rows, out, |pair: u64| pair.rotate_left(32) ^ flip),
            (Code::Characters, 4..) => self.each(skip, rows, out, |point: u32| u64::from(point) << 32 ^ flip),
            (_, 8..) => self.each(skip, rows, out, |bytes: u64| bytes.swap_bytes() ^ flip),
            (_, left) => {
                for (out, &row) in out.iter_mut().zip(rows) {
                    let at = (self.start + skip).wrapping_add_signed(self.stride.wrapping_mul(row as isize));
                    *out = if left == 0 { 0 } else { leading(&self.memory[at..at + left]) } ^ flip;
                }
            }
        }
    }
}

/// Up to eight bytes, from the most significant down.
#[inline]
fn leading(bytes: &[u8]) -> u64 {
    bytes.iter().enumerate().fold(0, |word, (nth, &byte)| word | u64::from(byte) << (56 - 8 * nth))
}

impl Column for Stored<'_> {
    fn load(&self, word: usize, rows: &[i64], out: &mut [u64]) -> bool {
        match (self.code, self.size) {
            (Code::Bytes | Code::Characters, size) => {
                self.text(word, rows, out);
                return 8 * (word + 1) < size;
            }
            (Code::Complex, 8) => self.complex::<f32>(word, rows, out),
            (Code::Complex, _) => self.complex::<f64>(word, rows, out),
            (Code::Bool, _) => self.each(0, rows, out, |truth: Bool| u64::from(truth.get() != self.descending)),
            (Code::Time, _) => self.numbers::<Count>(0, rows, out),
            (Code::Signed, 1) => self.numbers::<i8>(0, rows, out),
            (Code::Signed, 2) => self.numbers::<i16>(0, rows, out),
            (Code::Signed, 4) => self.numbers::<i32>(0, rows, out),
            (Code::Signed, _) => self.numbers::<i64>(0, rows, out),
            (Code::Unsigned, 1) => self.numbers::<u8>(0, rows, out),
            (Code::Unsigned, 2) => self.numbers::<u16>(0, rows, out),
            (Code::Unsigned, 4) => self.numbers::<u32>(0, rows, out),
            (Code::Unsigned, _) => self.numbers::<u64>(0, rows, out),
            (Code::Float, 2) => self.numbers::<f16>(0, rows, out),
            (Code::Float, 4) => self.numbers::<f32>(0, rows, out),
            (Code::Float, _) => self.numbers::<f64>(0, rows, out),
        }
        self.code == Code::Complex && word < 2
    }
}

/// Strings of any length. The missing ones come last in either direction.
pub struct Texts<'a> {
    pub texts: &'a [Option<&'a [u8]>],
    pub descending: bool,
}

impl Column for Texts<'_> {
    /// A word is seven bytes, and how many more are left, up to eight.
    fn load(&self, word: usize, rows: &[i64], out: &mut [u64]) -> bool {
        let mut has_more = false;
        for (out, &row) in out.iter_mut().zip(rows) {
            *out = self.texts[row as usize].map_or(u64::MAX, |text| {
                let rest = text.get(7 * word..).unwrap_or_default();
                has_more |= rest.len() > 7;
                let word = leading(&rest[..rest.len().min(7)]) | (rest.len().min(8) as u64 + 1);
                if self.descending { !word } else { word }
            });
        }
        has_more
    }
}

impl Stored<'_> {
    /// How one of its rows compares with a row of a column of the same type.
    pub fn compare(&self, own: usize, theirs: &Self, other: usize) -> Ordering {
        let (mut a, mut b, mut word) = ([0], [0], 0);
        while self.load(word, &[own as i64], &mut a) | theirs.load(word, &[other as i64], &mut b) && a == b {
            word += 1;
        }
        a.cmp(&b)
    }
}

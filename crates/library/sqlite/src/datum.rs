//! SQLite's five kinds of value, and a compact form of them for parameters, rows and tapes.

use serde_bytes::ByteBuf;

use montane_vm::prelude::*;

#[derive(Clone, Copy)]
pub enum Datum<'a> {
    Null,
    Integer(i64),
    Real(f64),
    /// It need not be UTF-8.
    Text(&'a [u8]),
    Blob(&'a [u8]),
}

/// A run of data. Dumps hold it, so the encoding never changes.
#[derive(Default, State)]
#[state(name = "sqlite3.Data")]
pub struct Data {
    #[state(serde)]
    bytes: ByteBuf,
    #[state(charge = |this: &Self| this.bytes.capacity())]
    memory: Charge,
}

impl Data {
    /// It does not check the memory limit.
    pub fn push(&mut self, datum: Datum<'_>) {
        let (tag, word, rest): (u8, u64, &[u8]) = match datum {
            Datum::Null => (0, 0, &[]),
            Datum::Integer(number) => (1, number as u64, &[]),
            Datum::Real(number) => (2, number.to_bits(), &[]),
            Datum::Text(text) => (3, text.len() as u64, text),
            Datum::Blob(bytes) => (4, bytes.len() as u64, bytes),
        };
        let (capacity, width) = (self.bytes.capacity(), 8 - word.leading_zeros() as usize / 8);
        self.bytes.reserve(9 + rest.len());
        self.bytes.push(tag | (width as u8) << 4);
        self.bytes.extend_from_slice(&word.to_le_bytes()[..width]);
        self.bytes.extend_from_slice(rest);
        if self.bytes.capacity() != capacity {
            self.memory.resize(self.bytes.capacity());
        }
    }

    /// The datum at the offset `at`, which moves past it. `None` at the end.
    pub fn next(&self, at: &mut usize) -> Option<Datum<'_>> {
        let (&first, rest) = self.bytes.get(*at..)?.split_first()?;
        let (word, rest) = rest.split_at_checked(usize::from(first >> 4).min(8))?;
        *at += 1 + word.len();
        let word = word.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        let mut bytes = || rest.get(..word.try_into().ok()?).inspect(|bytes| *at += bytes.len());
        Some(match first & 15 {
            1 => Datum::Integer(word as i64),
            2 => Datum::Real(f64::from_bits(word)),
            3 => Datum::Text(bytes()?),
            4 => Datum::Blob(bytes()?),
            _ => Datum::Null,
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = Datum<'_>> {
        let mut at = 0;
        std::iter::from_fn(move || self.next(&mut at))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    pub fn truncate(&mut self, len: usize) {
        self.bytes.truncate(len);
    }

    /// Keeps a small allocation for the next use.
    pub fn clear(&mut self) {
        if self.bytes.capacity() > 4096 { *self = Self::default() } else { self.bytes.clear() }
    }
}

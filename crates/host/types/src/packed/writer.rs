use super::{Kind, Packed, tag};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;

/// Writes one value, parents before children. After a header, write exactly the children that it announces.
#[derive(Default)]
pub struct Writer {
    bytes: Vec<u8>,
    slots: FxHashMap<usize, usize>,
}

/// What [`Writer::share`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seen {
    /// The value must be written next.
    First,
    /// A reference was written in its place.
    Before,
}

impl Writer {
    /// A writer that expects one value.
    pub fn new() -> Self {
        Self::default()
    }

    /// A writer that takes over the buffer of a value.
    #[inline]
    pub fn reusing(Packed(mut bytes): Packed) -> Self {
        bytes.clear();
        Self { bytes, slots: FxHashMap::default() }
    }

    /// The value that was written.
    #[inline]
    pub fn finish(self) -> Packed {
        Packed(self.bytes)
    }

    /// The bytes written so far.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// Announces a value that may occur more than once. `identity` is its address, so the value must stay alive
    /// until the writer is finished.
    #[inline]
    pub fn share(&mut self, identity: usize) -> Seen {
        let next = self.slots.len();
        match self.slots.entry(identity) {
            Entry::Occupied(known) => {
                let slot = *known.get();
                self.header(tag::REF, slot as u64);
                Seen::Before
            }
            Entry::Vacant(unknown) => {
                unknown.insert(next);
                self.bytes.push(tag::DEFINE);
                Seen::First
            }
        }
    }

    #[inline]
    fn header(&mut self, tag: u8, mut number: u64) {
        if number < 0x80 {
            self.bytes.extend_from_slice(&[tag, number as u8]);
            return;
        }
        self.bytes.push(tag);
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    #[inline]
    fn blob(&mut self, tag: u8, bytes: &[u8]) {
        self.bytes.reserve(bytes.len() + 11);
        self.header(tag, bytes.len() as u64);
        self.bytes.extend_from_slice(bytes);
    }

    /// Writes `None`.
    #[inline]
    pub fn none(&mut self) {
        self.bytes.push(tag::NONE);
    }

    /// Writes `...`.
    pub fn ellipsis(&mut self) {
        self.bytes.push(tag::ELLIPSIS);
    }

    /// Writes `True` or `False`.
    #[inline]
    pub fn bool(&mut self, value: bool) {
        self.bytes.push(if value { tag::TRUE } else { tag::FALSE });
    }

    /// Writes an `int`.
    #[inline]
    pub fn int(&mut self, value: i64) {
        self.header(tag::INT, ((value << 1) ^ (value >> 63)) as u64);
    }

    /// An integer of any size, as its sign and little-endian magnitude.
    pub fn big_int(&mut self, negative: bool, magnitude: &[u8]) {
        self.blob(tag::BIG_INT, magnitude);
        self.bytes.push(negative.into());
    }

    /// Writes a `float`.
    #[inline]
    pub fn float(&mut self, value: f64) {
        self.bytes.push(tag::FLOAT);
        self.bytes.extend_from_slice(&value.to_le_bytes());
    }

    /// Writes a `complex`.
    pub fn complex(&mut self, real: f64, imag: f64) {
        self.bytes.push(tag::COMPLEX);
        self.bytes.extend_from_slice(&real.to_le_bytes());
        self.bytes.extend_from_slice(&imag.to_le_bytes());
    }

    /// Writes a `str`.
    #[inline]
    pub fn str(&mut self, text: &str) {
        self.text(text.as_bytes());
    }

    /// A str given as UTF-8 in which each surrogate takes three bytes of its own.
    #[inline]
    pub fn text(&mut self, text: &[u8]) {
        self.blob(tag::STR, text);
    }

    /// Writes a `bytes` object.
    pub fn bytes(&mut self, bytes: &[u8]) {
        self.blob(tag::BYTES, bytes);
    }

    /// Writes a `bytearray`.
    pub fn byte_array(&mut self, bytes: &[u8]) {
        self.blob(tag::BYTE_ARRAY, bytes);
    }

    /// Starts a `list`. Write its `len` items next.
    #[inline]
    pub fn list(&mut self, len: usize) {
        self.header(tag::LIST, len as u64);
    }

    /// Starts a `tuple`. Write its `len` items next.
    #[inline]
    pub fn tuple(&mut self, len: usize) {
        self.header(tag::TUPLE, len as u64);
    }

    /// Starts a `set`. Write its `len` elements next.
    pub fn set(&mut self, len: usize) {
        self.header(tag::SET, len as u64);
    }

    /// Starts a `frozenset`. Write its `len` elements next.
    pub fn frozen_set(&mut self, len: usize) {
        self.header(tag::FROZEN_SET, len as u64);
    }

    /// `len` keys follow, each before its value.
    #[inline]
    pub fn dict(&mut self, len: usize) {
        self.header(tag::DICT, len as u64);
    }

    /// The values of [`Kind::fields`] follow.
    pub fn record(&mut self, kind: Kind) {
        self.bytes.extend_from_slice(&[tag::RECORD, kind as u8]);
    }

    /// Writes a `pathlib` path.
    pub fn path(&mut self, path: &str) {
        self.record(Kind::Path);
        self.str(path);
    }
}

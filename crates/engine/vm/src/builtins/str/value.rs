//! How a `str` is stored: UTF-8 that admits surrogates, in the object's trailer.
#![allow(unsafe_code)]

use std::borrow::Cow;
use std::cell::Cell;
use std::cmp::Ordering;
use std::hint::select_unpredictable;
use std::ops::Range;
use std::ptr::{self, NonNull};

use montane_text::{short, utf8};

use super::index::CharIndex;
use crate::dump::{LoadResult, Loader, Saver};
use crate::heap::heap;
use crate::object::{Header, Kind, Static, flag};
use crate::prelude::*;
use crate::text::Filler;

/// Text that is not ASCII is followed by a word for its lazy [`CharIndex`].
#[repr(C)]
pub struct Str {
    /// Zero until it is computed.
    hash: Cell<i64>,
    bytes: u32,
    chars: u32,
}

class!(
    /// The class `str`.
    pub STR: Str = ClassDef::new("str").kind(Kind::Str).convert(Vm::start_str).subclassable().matches_self()
);

const TEXT_OFFSET: usize = size_of::<Header>() + size_of::<Str>();
/// Shorter text is scanned rather than indexed.
const INDEXED_FROM: usize = 24;

/// Two words that between them cover up to 16 bytes.
#[inline(always)]
const fn ends(text: &[u8]) -> (u64, u64) {
    match (text.first_chunk(), text.last_chunk(), text.first_chunk(), text.last_chunk(), text) {
        (Some(&first), Some(&last), ..) => (u64::from_le_bytes(first), u64::from_le_bytes(last)),
        (_, _, Some(&first), Some(&last), _) => (u32::from_le_bytes(first) as u64, u32::from_le_bytes(last) as u64),
        (.., []) => (0, 0),
        _ => (text[0] as u64 | (text[text.len() / 2] as u64) << 8, text[text.len() - 1] as u64),
    }
}

/// `a == b`, without a call for short text.
#[inline(always)]
pub fn same_text(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len() && if a.len() <= 16 { ends(a) == ends(b) } else { scanned(a) == b }
}

/// Text that is about to be read whole, by code that charges no steps for it.
#[inline(always)]
fn scanned(text: &[u8]) -> &[u8] {
    const NEGLIGIBLE: usize = 4096;
    #[cold]
    #[inline(never)]
    fn note(bytes: usize) {
        heap().note_work(bytes);
    }
    if text.len() > NEGLIGIBLE {
        note(text.len());
    }
    text
}

/// `a.cmp(b)`, without a call when short text or the first bytes decide it.
#[inline(always)]
pub fn order_text(a: &[u8], b: &[u8]) -> Ordering {
    let shared = a.len().min(b.len()).min(16);
    let ((a_first, a_last), (b_first, b_last)) = (ends(&a[..shared]), ends(&b[..shared]));
    let (x, y) = if a_first == b_first { (a_last, b_last) } else { (a_first, b_first) };
    match x.swap_bytes().cmp(&y.swap_bytes()) {
        Ordering::Equal if shared == 16 => a.cmp(b),
        Ordering::Equal => a.len().cmp(&b.len()),
        order => order,
    }
}

/// The first and the last word of up to 16 bytes, with no branch on their count. Those of fewer than eight start before them.
///
/// # Safety
/// Eight more bytes precede the text in its object.
#[inline(always)]
unsafe fn outer_words(text: *const u8, len: usize) -> (u64, u64) {
    let last = len as isize - 8;
    // SAFETY: as the caller promises.
    unsafe {
        (text.offset(last.min(0)).cast::<u64>().read_unaligned(), text.offset(last).cast::<u64>().read_unaligned())
    }
}

const fn mix(a: u64, b: u64) -> u64 {
    let product = (a ^ 0x9e37_79b9_7f4a_7c15) as u128 * (b ^ 0xd6e8_feb8_6659_fd93) as u128;
    product as u64 ^ (product >> 64) as u64
}

const fn seed(len: usize) -> u64 {
    (len as u64).wrapping_mul(0xa076_1d64_78bd_642f)
}

#[inline(always)]
const fn hash_ends(state: u64, (low, high): (u64, u64)) -> i64 {
    match mix(low, high ^ state) as i64 {
        -1 | 0 => 2,
        hash => hash,
    }
}

/// The hash of text and of bytes. Dumps depend on it, so it never changes. It is never 0 or -1.
#[inline]
pub const fn hash_text(text: &[u8]) -> i64 {
    let (mut state, mut rest) = (seed(text.len()), text);
    while rest.len() > 16 {
        let (block, tail) = rest.split_at(16);
        let (low, high) = ends(block);
        (state, rest) = (mix(low, high ^ state).wrapping_add(state), tail);
    }
    hash_ends(state, ends(rest))
}

/// What [`s!`](crate::s) declares.
#[doc(hidden)]
#[repr(C)]
pub struct StaticStr<const N: usize> {
    pub object: Static<Str>,
    text: [u8; N],
}

impl<const N: usize> StaticStr<N> {
    /// # Safety
    /// The result initialises the static at `this`.
    pub const unsafe fn new(this: *const Self, text: &[u8]) -> Self {
        assert!(text.is_ascii() && text.len() == N);
        let payload = Str { hash: Cell::new(hash_text(text)), bytes: N as u32, chars: N as u32 };
        // SAFETY: the text follows the object, as a trailer does.
        Self {
            object: unsafe { Static::new(this.cast(), &STR, Kind::Str, payload) },
            text: *text.first_chunk().unwrap(),
        }
    }
}

/// A static `&Ref<Str>` of ASCII text, with its hash computed at compile time.
#[macro_export]
macro_rules! s {
    ($text:expr) => {{
        use $crate::__private::StaticStr;
        // SAFETY: the string is told its own address.
        #[allow(unsafe_code)]
        static TEXT: StaticStr<{ $text.len() }> = unsafe { StaticStr::new(&raw const TEXT, $text.as_bytes()) };
        &*TEXT.object
    }};
}

static ASCII: [StaticStr<1>; 128] = {
    let mut table = [const { std::mem::MaybeUninit::<StaticStr<1>>::uninit() }; 128];
    let mut byte = 0;
    // SAFETY: each string is told its own address, and all are written.
    unsafe {
        while byte < 128 {
            table[byte].write(StaticStr::new((&raw const ASCII).cast::<StaticStr<1>>().add(byte), &[byte as u8]));
            byte += 1;
        }
        std::mem::transmute(table)
    }
};

/// # Safety
/// `to` has room for `text`, and does not overlap it.
#[inline(always)]
unsafe fn copy_text(text: &[u8], to: *mut u8) {
    // SAFETY: each block lies within the text.
    short::in_blocks(
        text.len(),
        #[inline(always)]
        |at, count| unsafe { ptr::copy_nonoverlapping(text.as_ptr().add(at), to.add(at), count) },
    );
}

fn trailer_bytes(bytes: usize, chars: usize) -> usize {
    if bytes == chars { bytes } else { bytes.next_multiple_of(8) + 8 }
}

impl Str {
    /// `''`, which is static.
    #[inline]
    pub fn empty() -> Ref<Self> {
        s!("").clone()
    }

    /// For text whose size a program does not choose, or that is in memory already.
    #[inline]
    pub fn new(text: &str) -> Ref<Self> {
        Self::from_text(text.as_bytes())
    }

    /// As [`Self::new`], for text in the form of [`montane_text::utf8`].
    #[inline]
    pub fn from_text(text: &[u8]) -> Ref<Self> {
        Self::from_counted(text, if text.len() > 64 && text.is_ascii() { text.len() } else { utf8::count(text) })
    }

    /// As [`Self::from_text`], when the count of characters is known.
    #[inline]
    pub fn from_counted(text: &[u8], chars: usize) -> Ref<Self> {
        Self::copied(text, chars)
    }

    #[inline(always)]
    fn copied(text: &[u8], chars: usize) -> Ref<Self> {
        debug_assert!(text.len() > 4096 || (utf8::is_valid(text) && utf8::count(text) == chars));
        match text {
            [] => Self::empty(),
            &[byte] => Self::from_ascii(byte),
            // SAFETY: the whole text is copied in.
            _ => unsafe {
                let this = Self::blank(text.len(), chars, 0);
                copy_text(text, this.text());
                this
            },
        }
    }

    /// The string of one ASCII character.
    #[inline(always)]
    pub fn from_ascii(byte: u8) -> Ref<Self> {
        ASCII[usize::from(byte & 0x7f)].object.clone()
    }

    /// The string of one code point.
    #[inline(always)]
    pub fn from_char(point: u32) -> Ref<Self> {
        if point < 0x80 { Self::from_ascii(point as u8) } else { Self::from_wide_char(point) }
    }

    #[inline(never)]
    fn from_wide_char(point: u32) -> Ref<Self> {
        let mut encoded = [0; 4];
        let payload = Self { hash: Cell::new(0), bytes: utf8::encode(point, &mut encoded).len() as u32, chars: 1 };
        // SAFETY: the trailer of one such character is a word of text and a word for the index.
        unsafe {
            let this = Ref::exact_with_trailer(payload, trailer_bytes(encoded.len(), 1));
            this.header().at::<[u64; 2]>(TEXT_OFFSET).write([u32::from_le_bytes(encoded).into(), 0]);
            this
        }
    }

    /// A string of `bytes` bytes and `chars` characters, which `fill` writes in place. Checks the memory limit.
    #[inline]
    pub fn build(bytes: usize, chars: usize, fill: impl FnOnce(&mut Filler<'_>)) -> PyResult<Ref<Self>> {
        reserve(bytes)?;
        // SAFETY: the filler writes all of the text, and nothing else refers to the string.
        unsafe {
            let this = Self::blank(bytes, chars, 0);
            Filler::fill(std::slice::from_raw_parts_mut(this.text().cast(), bytes), fill);
            Ok(if bytes <= 1 { Self::from_text(this.as_bytes()) } else { this })
        }
    }

    /// The strings joined, with `spare` bytes of room to append to.
    #[inline(always)]
    pub fn concat<'a>(parts: impl Iterator<Item = &'a Self> + Clone, spare: usize) -> PyResult<Ref<Self>> {
        let sizes = |(bytes, chars): (usize, usize), part: &Self| {
            (bytes.saturating_add(part.byte_len()), chars.saturating_add(part.len()))
        };
        let (bytes, chars) = parts.clone().fold((0, 0), sizes);
        if bytes <= 1 {
            return Ok(Self::from_text(parts.map(Self::as_bytes).find(|part| !part.is_empty()).unwrap_or_default()));
        }
        reserve(bytes.saturating_add(spare))?;
        // SAFETY: the assertion keeps each copy inside the text, and the copies fill it.
        unsafe {
            let (this, mut at) = (Self::blank(bytes, chars, spare), 0);
            for part in parts.map(Self::as_bytes) {
                assert!(part.len() <= bytes - at);
                copy_text(part, this.text().add(at));
                at += part.len();
            }
            assert_eq!(at, bytes);
            Ok(this)
        }
    }

    /// An instance of a subclass of `str`, or of `str` itself.
    pub fn with_class(class: &Ref<Type>, text: &Self) -> PyResult<Ref<Self>> {
        Ref::<Self>::check_class(class)?;
        reserve(text.byte_len())?;
        if class.is(&STR) {
            return Ok(Self::from_counted(text.as_bytes(), text.len()));
        }
        // SAFETY: the class was checked, and the trailer is filled at once.
        unsafe {
            let payload = Self { hash: Cell::new(0), bytes: text.bytes, chars: text.chars };
            let this = Ref::with_trailer(class, payload, trailer_bytes(text.byte_len(), text.len()));
            this.fill(text.as_bytes());
            Ok(this)
        }
    }

    unsafe fn fill(&self, text: &[u8]) {
        // SAFETY: the caller allocated a trailer for this text.
        unsafe { ptr::copy_nonoverlapping(text.as_ptr(), self.text(), text.len()) };
        self.reset_index();
    }

    /// # Safety
    /// The caller writes the text before it is read.
    #[inline(always)]
    unsafe fn blank(bytes: usize, chars: usize, spare: usize) -> Ref<Self> {
        let length = u32::try_from(bytes).expect("`reserve` refuses text this long");
        let payload = Self { hash: Cell::new(0), bytes: length, chars: chars.min(bytes) as u32 };
        let trailer = trailer_bytes(bytes, payload.len()) + spare;
        // SAFETY: as the caller promises.
        let this = unsafe { Ref::exact_with_trailer(payload, trailer) };
        this.reset_index();
        this
    }

    /// Appends in place, if nothing else refers to the string and it has room.
    #[inline(always)]
    pub(crate) fn try_append(this: &mut Value, more: &Self) -> bool {
        let Some(header) = this.counted_header().filter(|header| header.kind == Kind::Str) else { return false };
        let object = NonNull::from(header);
        let text = Header::payload::<Self>(object);
        // SAFETY: the string is ours alone, so nothing sees it change, and the capacity is checked.
        unsafe {
            let (start, chars) = ((*text).byte_len(), (*text).len() + more.len());
            let bytes = start + more.byte_len();
            let fits =
                TEXT_OFFSET + trailer_bytes(bytes, chars) <= heap().capacity_of(object) && bytes < u32::MAX as usize;
            if !fits || !this.is_unique() || header.has(flag::INTERNED) || ptr::eq(text, more) {
                return false;
            }
            // What the index knows stays true.
            let index = (*text).index_slot().map_or(ptr::null_mut(), Cell::get);
            text.write(Self { hash: Cell::new(0), bytes: bytes as u32, chars: chars as u32 });
            ptr::copy_nonoverlapping(more.text(), (*text).text().add(start), more.byte_len());
            if let Some(slot) = (*text).index_slot() {
                slot.set(index);
            }
        }
        true
    }

    #[inline(always)]
    fn text(&self) -> *mut u8 {
        // SAFETY: a `Str` exists only as the payload of an object.
        let header = unsafe { Header::of(self) };
        header.at(TEXT_OFFSET + 8 * usize::from(header.fields))
    }

    #[inline(always)]
    fn index_slot(&self) -> Option<&Cell<*mut CharIndex>> {
        // SAFETY: the trailer of text that is not ASCII ends with this word.
        (!self.is_ascii()).then(|| unsafe { &*self.text().add(self.byte_len().next_multiple_of(8)).cast() })
    }

    /// Whether dropping it would do nothing.
    #[inline(always)]
    pub(crate) fn owns_nothing(&self) -> bool {
        self.is_ascii() || self.len() < INDEXED_FROM
    }

    #[inline(always)]
    fn reset_index(&self) {
        if let Some(slot) = self.index_slot() {
            slot.set(ptr::null_mut());
        }
    }

    /// The text as UTF-8, in which a surrogate is encoded like any other code point.
    #[inline(always)]
    pub fn as_bytes(&self) -> &[u8] {
        // SAFETY: the trailer holds that many bytes.
        unsafe { std::slice::from_raw_parts(self.text(), self.byte_len()) }
    }

    /// The text, unless it holds a surrogate.
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        std::str::from_utf8(scanned(self.as_bytes())).ok()
    }

    /// The text, or the `UnicodeEncodeError` of a surrogate.
    #[inline]
    pub fn to_str(&self) -> PyResult<&str> {
        std::str::from_utf8(scanned(self.as_bytes())).map_err(|error| {
            let at = self.char_index(error.valid_up_to());
            let args = tuple!["utf-8", Self::from_text(self.as_bytes()), at, at + 1, "surrogates not allowed"];
            PyErr::with_args(&exc::UNICODE_ENCODE_ERROR, args)
        })
    }

    /// The text, with U+FFFD for each surrogate.
    pub fn to_str_lossy(&self) -> Cow<'_, str> {
        utf8::to_str_lossy(scanned(self.as_bytes()))
    }

    /// The count of characters.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.chars as usize
    }

    /// The length of [`Self::as_bytes`].
    #[inline(always)]
    pub fn byte_len(&self) -> usize {
        self.bytes as usize
    }

    /// Whether it is `''`.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.bytes == 0
    }

    /// Whether every character is ASCII. Takes constant time.
    #[inline(always)]
    pub fn is_ascii(&self) -> bool {
        self.bytes == self.chars
    }

    /// Python's hash of it, which is computed once.
    #[inline(always)]
    pub fn hash(&self) -> i64 {
        if self.hash.get() == 0 { self.compute_hash() } else { self.hash.get() }
    }

    #[inline(always)]
    pub(crate) fn known_hash(&self) -> Option<i64> {
        Some(self.hash.get()).filter(|&hash| hash != 0)
    }

    #[inline(never)]
    fn compute_hash(&self) -> i64 {
        let len = self.byte_len();
        self.hash.set(if (4..=16).contains(&len) {
            // SAFETY: the text has four bytes, and follows the payload.
            let ((first, last), start) =
                unsafe { (outer_words(self.text(), len), self.text().cast::<u32>().read_unaligned()) };
            hash_ends(seed(len), select_unpredictable(len < 8, (start.into(), last >> 32), (first, last)))
        } else {
            hash_text(self.as_bytes())
        });
        self.hash.get()
    }

    /// Whether the texts are the same, whatever a subclass overrides.
    #[inline(always)]
    pub fn equals(&self, other: &Self) -> bool {
        if ptr::eq(self, other) || self.bytes != other.bytes {
            return self.bytes == other.bytes;
        }
        // SAFETY: a `Str` exists only as the payload of an object.
        let (this, that) = unsafe { (Header::of(self), Header::of(other)) };
        if self.bytes > 16 || this.fields | that.fields != 0 {
            return same_text(self.as_bytes(), other.as_bytes());
        }
        // SAFETY: with no fields, the counts come right before the text, and those of equal texts are equal.
        unsafe {
            outer_words(this.at(TEXT_OFFSET), self.byte_len()) == outer_words(that.at(TEXT_OFFSET), self.byte_len())
        }
    }

    /// Nothing else reaches the index while `ask` has it.
    #[inline(always)]
    fn with_index(&self, ask: impl FnOnce(&mut CharIndex) -> usize) -> Option<usize> {
        let slot = self.index_slot().filter(|_| self.len() >= INDEXED_FROM)?;
        if slot.get().is_null() {
            slot.set(new_index());
        }
        // SAFETY: the index lives until the string is dropped, and its methods run no other code.
        Some(ask(unsafe { &mut *slot.get() }))
    }

    /// Where the character `index` starts, or the end of the text. Takes constant time, on the whole.
    #[inline(always)]
    pub fn byte_offset(&self, index: usize) -> usize {
        match index {
            _ if index >= self.len() => self.byte_len(),
            _ if self.is_ascii() || index == 0 => index,
            _ => self.with_index(|known| known.offset(self, index)).unwrap_or_else(|| self.scan_to(index)),
        }
    }

    #[inline(never)]
    fn scan_to(&self, index: usize) -> usize {
        utf8::offset(self.as_bytes(), index)
    }

    /// How many characters precede the byte `offset`.
    #[inline]
    pub fn char_index(&self, offset: usize) -> usize {
        const NEAR: usize = 256;
        if self.is_ascii() {
            return offset;
        }
        let offset = offset.min(self.byte_len());
        let known = (offset >= NEAR).then(|| self.with_index(|known| known.chars_before(self, offset))).flatten();
        known.unwrap_or_else(|| utf8::count(&self.as_bytes()[..offset]))
    }

    /// The code point at `index`.
    #[inline]
    pub fn char_at(&self, index: usize) -> Option<u32> {
        utf8::first(&self.as_bytes()[self.byte_offset(index)..]).map(|(point, _)| point)
    }

    /// The characters in `range`, which is cut to fit.
    #[inline]
    pub fn slice(&self, range: Range<usize>) -> Ref<Self> {
        let end = range.end.min(self.len());
        let start = range.start.min(end);
        Self::from_counted(&self.as_bytes()[self.byte_offset(start)..self.byte_offset(end)], end - start)
    }

    /// A new string of `part`, which is a piece of this text.
    #[inline(always)]
    pub fn piece(&self, part: &[u8]) -> Ref<Self> {
        if self.is_ascii() { Self::copied(part, part.len()) } else { self.wide_piece(part) }
    }

    #[inline(never)]
    fn wide_piece(&self, part: &[u8]) -> Ref<Self> {
        // Of a piece that is most of the text, it is quicker to count what is left out.
        let (all, start) = (self.as_bytes(), part.as_ptr().addr().wrapping_sub(self.text().addr()));
        let chars = match all.get(start..).and_then(|rest| rest.get(part.len()..)) {
            Some(after) if part.len() > all.len() / 2 => self.len() - utf8::count(&all[..start]) - utf8::count(after),
            _ => utf8::count(part),
        };
        Self::copied(part, chars)
    }
}

impl Drop for Str {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(index) = self.index_slot().map(Cell::get).filter(|index| !index.is_null()) {
            drop_index(index);
        }
    }
}

#[cold]
fn new_index() -> *mut CharIndex {
    allocator_api2::boxed::Box::into_raw(allocator_api2::boxed::Box::new_in(CharIndex::default(), Metered::ENTERED))
}

#[cold]
fn drop_index(index: *mut CharIndex) {
    // SAFETY: it came from `new_index`, and its string is done with it.
    drop(unsafe { allocator_api2::boxed::Box::from_raw_in(index, Metered::ENTERED) });
}

impl PartialEq<str> for Str {
    #[inline]
    fn eq(&self, other: &str) -> bool {
        same_text(self.as_bytes(), other.as_bytes())
    }
}

impl std::fmt::Display for Str {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.pad(&self.to_str_lossy())
    }
}

// SAFETY: it holds no value. Only instances of subclasses pass through here.
unsafe impl State for Str {
    const TRACED: bool = false;

    fn save(&self, out: &mut Saver) {
        out.bytes(self.as_bytes());
    }

    fn load(input: &mut Loader) -> LoadResult<Self> {
        let text = input.text()?;
        let chars = utf8::count(text);
        let trailer = input.trailer::<Self>(trailer_bytes(text.len(), chars))?;
        // SAFETY: the trailer has the size that was asked for.
        unsafe {
            trailer.write_bytes(0, trailer_bytes(text.len(), chars));
            ptr::copy_nonoverlapping(text.as_ptr(), trailer, text.len());
        }
        Ok(Self { hash: Cell::new(0), bytes: text.len() as u32, chars: chars as u32 })
    }
}

impl Str {
    pub(crate) fn trailer_bytes(&self) -> usize {
        trailer_bytes(self.byte_len(), self.len())
    }
}

//! What `str`, `bytes` and `bytearray` share.

pub mod codecs;
mod filler;
mod methods;
mod percent;
mod searching;
pub mod sequence;
mod shaping;
mod splitting;
mod subject;

pub use filler::Filler;
use montane_text::Alphabet;
pub(crate) use sequence::TextIterator;
pub(crate) use subject::{Text, count_or};

use crate::prelude::*;

/// [`Str::from_text`], for text whose size a program chooses.
#[inline]
pub fn new_str(text: &[u8]) -> PyResult<Ref<Str>> {
    reserve(text.len()).map(|()| Str::from_text(text))
}

/// The `ValueError` for a message of [`montane_text`].
#[cold]
pub fn invalid(message: String) -> PyErr {
    PyErr::new(&exc::VALUE_ERROR, message)
}

impl Str {
    #[inline]
    pub(crate) fn alphabet(&self) -> Alphabet {
        if self.is_ascii() { Alphabet::Ascii } else { Alphabet::Unicode }
    }
}

/// Appends `text` between quotes, escaped as `repr` does for a `str` or for bytes.
pub fn write_literal(vm: &mut Vm, out: &mut Vec<u8>, text: &[u8], quote: u8, is_str: bool) -> PyResult<()> {
    out.grow(text.len() + 2)?;
    out.push(quote);
    for piece in pieces(text, is_str) {
        vm.charge(piece.len() / 8)?;
        // No escape is more than four times its character.
        out.grow(if text.len() > PIECE { 4 * piece.len() } else { 0 })?;
        montane_text::escape::write_literal_body(out, piece, quote, is_str);
    }
    out.add(quote)
}

/// Room for the values that fill a template, which spares most a second allocation.
pub(crate) const USUAL_GROWTH: usize = 160;

/// Long work is done in pieces of about this many bytes, with the limits checked between them.
pub const PIECE: usize = 1 << 16;

/// `text` in pieces, which for a `str` end between characters.
pub fn pieces(mut text: &[u8], is_str: bool) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let cut = (PIECE..text.len()).find(|&at| !is_str || !montane_text::utf8::is_continuation(text[at]));
        text.split_off(..cut.unwrap_or(text.len())).filter(|piece| !piece.is_empty())
    })
}

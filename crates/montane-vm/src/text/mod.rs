//! What `str`, `bytes` and `bytearray` share.

use montane_text::Alphabet;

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
    pub fn alphabet(&self) -> Alphabet {
        if self.is_ascii() { Alphabet::Ascii } else { Alphabet::Unicode }
    }
}

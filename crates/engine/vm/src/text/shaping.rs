//! Padding, case and the classes of characters.

use montane_text::Chars;
use montane_text::case::{self, Change};
use montane_text::format::Align;
use montane_text::{Alphabet, search};

use super::subject::{Text, count_or};
use crate::prelude::*;

impl Text<'_> {
    fn fill_char<'b>(&self, method: &str, fill: &'b Value) -> PyResult<Text<'b>> {
        const BYTE: &str = "argument 2 must be a byte string of length 1";
        match Text::of(fill).filter(|fill| fill.is_str() == self.is_str()) {
            Some(fill) if fill.chars() == 1 => Ok(fill),
            Some(_) if self.is_str() => Err(type_error!("The fill character must be exactly one character long")),
            None if self.is_str() => {
                Err(type_error!("The fill character must be a unicode character, not {}", fill.type_name()))
            }
            Some(text) => {
                let kind = if text.is_mutable() { "bytearray" } else { "bytes" };
                Err(type_error!("{method}(): {BYTE}, not a {kind} object of length {}", text.len()))
            }
            None if fill.is_none() => Err(type_error!("{method}() {BYTE}, not None")),
            None => Err(type_error!("{method}() {BYTE}, not {}", fill.type_name())),
        }
    }

    pub(super) fn justify(
        &self,
        vm: &mut Vm,
        method: &str,
        align: Align,
        width: i64,
        fill: Given<&Value>,
    ) -> PyResult<Value> {
        let fill = fill.0.map(|fill| self.fill_char(method, fill)).transpose()?;
        self.pad(vm, align, width, fill.as_deref().unwrap_or(b" "))
    }

    pub(super) fn pad(&self, vm: &mut Vm, align: Align, width: i64, fill: &[u8]) -> PyResult<Value> {
        let width = count_or(width, 0);
        let Some(padding) = width.checked_sub(self.chars()).filter(|&padding| padding > 0) else {
            return self.unchanged();
        };
        let before = match align {
            Align::Left => 0,
            Align::Center => padding / 2 + (padding & width & 1),
            Align::Right | Align::AfterSign => padding,
        };
        let (sign, body) =
            self.split_at(usize::from(align == Align::AfterSign && matches!(self.first(), Some(b'+' | b'-'))));
        self.build(vm, padding.saturating_mul(fill.len()).saturating_add(self.len()), width, |out| {
            out.put(sign);
            out.repeat(fill, before);
            out.put(body);
            out.repeat(fill, padding - before);
        })
    }

    pub(super) fn expand_tabs(&self, vm: &mut Vm, tab_size: i32) -> PyResult<Value> {
        vm.charge(self.len() / 4)?;
        let (tab_size, mut tabs, mut spaces) = (count_or(tab_size.into(), 0), 0, 0usize);
        search::expand_tabs(self, tab_size, self.alphabet, |_, more| {
            (tabs, spaces) = (tabs + 1, spaces.saturating_add(more))
        });
        // The last stretch has no tab after it.
        tabs -= 1;
        if tabs == 0 {
            return self.unchanged();
        }
        self.build(vm, spaces.saturating_add(self.len() - tabs), spaces.saturating_add(self.chars() - tabs), |out| {
            search::expand_tabs(self, tab_size, self.alphabet, |stretch, spaces| {
                out.put(stretch);
                out.repeat(b" ", spaces);
            });
        })
    }

    #[inline]
    pub(crate) fn change_case(&self, vm: &mut Vm, change: Change) -> PyResult<Value> {
        // Most words have no capital, and the string itself may know its hash.
        if change == Change::Lower
            && self.alphabet == Alphabet::Ascii
            && self.len() <= 32
            && !self.iter().any(u8::is_ascii_uppercase)
        {
            return self.unchanged();
        }
        if self.alphabet != Alphabet::Unicode {
            return self.build(vm, self.len(), self.len(), |out| {
                out.put(self);
                case::change_ascii(out.written(), change);
            });
        }
        let mut out = Vec::new();
        out.grow(self.len())?;
        vm.charge(self.chars() / 2)?;
        case::change_unicode(&mut out, self, change);
        self.make(&out)
    }

    /// Whether there are characters, and all have the property.
    #[inline(always)]
    pub(crate) fn is_all(&self, vm: &mut Vm, property: impl Fn(u32) -> bool) -> PyResult<bool> {
        self.holds(vm, |text| !self.is_empty() && text.all(|point| self.alphabet.has(point, &property)))
    }

    /// Makes a test, and pays for the characters that it has looked at.
    #[inline(always)]
    pub(crate) fn holds(&self, vm: &mut Vm, test: impl FnOnce(&mut Chars<'_>) -> bool) -> PyResult<bool> {
        let mut text = self.alphabet.chars(self);
        let holds = test(&mut text);
        vm.charge((self.len() - text.rest.len()) / 8).map(|()| holds)
    }
}

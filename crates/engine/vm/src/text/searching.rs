//! Finding, counting and replacing.

use montane_text::{search, short, utf8};

use super::subject::{Bound, Text, count_or};
use crate::builtins::bytes::{Buffer, byte_value};
use crate::prelude::*;

static EVERY_BYTE: [u8; 256] = {
    let (mut bytes, mut at) = ([0; 256], 0);
    while at < 256 {
        bytes[at] = at as u8;
        at += 1;
    }
    bytes
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Left,
    Right,
}

fn one_byte(vm: &mut Vm, value: &Value) -> PyResult<Buffer<'static>> {
    Ok(Buffer::borrowed(std::slice::from_ref(&EVERY_BYTE[usize::from(byte_value(vm, value)?)])))
}

impl Text<'_> {
    /// What to look for: bytes can be searched for an integer too.
    #[inline(always)]
    fn needle<'b>(&self, vm: &mut Vm, value: &'b Value, method: &str) -> PyResult<Buffer<'b>> {
        if self.is_str() {
            return self.operand(vm, value, ["", method, "() argument 1 must be str"]);
        }
        match Buffer::of(vm, value)? {
            Some(buffer) => Ok(buffer),
            None if vm.has_index(value) => one_byte(vm, value),
            None => Err(type_error!("argument should be integer or bytes-like object, not '{}'", value.type_name())),
        }
    }

    pub(super) fn contains(&self, vm: &mut Vm, item: &Value) -> PyResult<bool> {
        let needle = match self.is_str() {
            false if vm.has_index(item) => one_byte(vm, item)?,
            _ => self.operand(vm, item, ["'in <string>' requires string as left operand", "", ""])?,
        };
        locate(vm, self, &needle, Side::Left).map(|at| at.is_some())
    }

    #[inline(always)]
    pub(super) fn find(
        &self,
        vm: &mut Vm,
        method: &str,
        side: Side,
        needle: &Value,
        (start, end): (Option<Bound>, Option<Bound>),
    ) -> PyResult<Option<usize>> {
        let needle = self.needle(vm, needle, method)?;
        let Some(window) = self.window(start, end) else { return Ok(None) };
        Ok(locate(vm, &self[window.clone()], &needle, side)?.map(|at| self.index_at(window.start + at)))
    }

    pub(super) fn not_found(&self) -> PyErr {
        value_error!("{} not found", if self.is_str() { "substring" } else { "subsection" })
    }

    pub(super) fn count(
        &self,
        vm: &mut Vm,
        needle: &Value,
        start: Option<Bound>,
        end: Option<Bound>,
    ) -> PyResult<usize> {
        let needle = self.needle(vm, needle, "count")?;
        let Some(window) = self.window(start, end) else { return Ok(0) };
        vm.charge_bytes(window.len())?;
        let count = search::count(&self[window], &needle, self.alphabet);
        vm.charge(if needle.len() > 1 { count } else { 0 }).map(|()| count)
    }

    /// `startswith` and `endswith`.
    #[inline(always)]
    pub(super) fn has_affix(
        &self,
        vm: &mut Vm,
        side: Side,
        affix: &Value,
        (start, end): (Option<Bound>, Option<Bound>),
    ) -> PyResult<bool> {
        let method = if side == Side::Left { "startswith" } else { "endswith" };
        let text = self.window(start, end).map(|window| &self[window]);
        let matches = |vm: &mut Vm, affix: &[u8]| {
            let start = |text: &[u8]| if side == Side::Left { 0 } else { text.len().saturating_sub(affix.len()) };
            let test = |text: &[u8]| short::starts_with(&text[start(text)..], affix);
            vm.charge_bytes(affix.len()).map(|()| text.is_some_and(test))
        };
        if let Some(affix) = affix.downcast::<Str>().filter(|_| self.is_str()) {
            return matches(vm, affix.as_bytes());
        }
        if let Some(choices) = affix.downcast::<Tuple>() {
            vm.charge(choices.len())?;
            for choice in choices.iter() {
                let choice = self.operand(vm, choice, ["tuple for ", method, " must only contain str"])?;
                if matches(vm, &choice)? {
                    return Ok(true);
                }
            }
            return Ok(false);
        }
        let kind = if self.is_str() { "str" } else { "bytes" };
        match Buffer::of(vm, affix)?.filter(|_| !self.is_str()) {
            Some(affix) => matches(vm, &affix),
            None => {
                Err(type_error!("{method} first arg must be {kind} or a tuple of {kind}, not {}", affix.type_name()))
            }
        }
    }

    pub(super) fn remove_affix(&self, vm: &mut Vm, side: Side, affix: &Value) -> PyResult<Value> {
        let which = if side == Side::Left { "prefix" } else { "suffix" };
        let affix = self.operand(vm, affix, ["remove", which, "() argument must be str"])?;
        let kept = if side == Side::Left { self.strip_prefix(&*affix) } else { self.strip_suffix(&*affix) };
        vm.charge_bytes(if kept.is_some() || !self.is_exact() { self.len() } else { affix.len() })?;
        self.piece(kept.unwrap_or(self))
    }

    pub(crate) fn replace(&self, vm: &mut Vm, old: &[u8], new: &[u8], limit: i64) -> PyResult<Value> {
        /// So many matches are remembered from counting; a longer text is searched for the rest again.
        const REMEMBERED: usize = 16;
        vm.charge_bytes(self.len())?;
        let text = &**self;
        if search::find(text, old).is_none() {
            return self.unchanged();
        }
        if let (&[old], &[new], ..0) = (old, new, limit) {
            let swapped = text.iter().map(|&byte| if byte == old { new } else { byte });
            return self.build(vm, text.len(), self.chars(), |out| out.put_each(swapped));
        }
        if let (&[byte], ..0) = (old, limit) {
            let count = search::count(text, old, self.alphabet);
            vm.charge(count / 2)?;
            return self.substitute(vm, (old, new), count, short::positions(text, byte));
        }
        let mut matches = search::matches(text, old, self.alphabet).take(count_or(limit, usize::MAX));
        let mut first = [0; REMEMBERED];
        let remembered = first.iter_mut().zip(&mut matches).map(|(slot, at)| *slot = at).count();
        if remembered == 0 {
            return self.unchanged();
        }
        let mut count = remembered;
        for _ in matches.clone().take(if remembered == REMEMBERED { usize::MAX } else { 0 }) {
            count += 1;
            vm.charge(1)?;
        }
        self.substitute(
            vm,
            (old, new),
            count,
            first[..remembered].iter().copied().chain(matches.take(count - remembered)),
        )
    }

    /// A copy with `new` in place of the `count` matches of `old` that start at `places`.
    #[inline(always)]
    fn substitute(
        &self,
        vm: &mut Vm,
        (old, new): (&[u8], &[u8]),
        count: usize,
        places: impl Iterator<Item = usize>,
    ) -> PyResult<Value> {
        let text = &**self;
        let size =
            |whole: usize, old: usize, new: usize| (whole - count * old).saturating_add(count.saturating_mul(new));
        let chars = |part: &[u8]| if self.is_str() && !part.is_ascii() { utf8::count(part) } else { part.len() };
        let (bytes, chars) = (size(self.len(), old.len(), new.len()), size(self.chars(), chars(old), chars(new)));
        self.build(vm, bytes, chars, |out| {
            let mut copied = 0;
            for at in places {
                out.put(&text[copied..at]);
                out.put(new);
                copied = at + old.len();
            }
            out.put(&text[copied..]);
        })
    }
}

/// Searches, and charges for the stretch that was passed.
#[inline(always)]
pub(super) fn locate(vm: &mut Vm, text: &[u8], needle: &[u8], side: Side) -> PyResult<Option<usize>> {
    let at = if side == Side::Left { search::find(text, needle) } else { search::rfind(text, needle) };
    let passed = at.map_or(text.len(), |at| if side == Side::Left { at + needle.len() } else { text.len() - at });
    vm.charge_bytes(passed).map(|()| at)
}

//! Text as a sequence: subscripts, repetition and iteration.

use std::cell::Cell;

use montane_text::sink::Sink;
use montane_text::{Alphabet, utf8};

use super::subject::{Text, count_or};
use crate::builtins::bytes::Buffer;
use crate::builtins::iterators::reduce_at;
use crate::builtins::sequence::signed_repetitions;
use crate::builtins::slice::{Slice, Span};
use crate::ops::step::{Cursor, Next};
use crate::prelude::*;

/// `key` as an index or a count, or `None` if it is no integer. One that is too large raises `class`.
#[inline]
pub fn index_value(vm: &mut Vm, key: &Value, class: &'static Class) -> PyResult<Option<i64>> {
    if !vm.has_index(key) {
        return Ok(None);
    }
    let index = key.as_small_int().map_or_else(|| vm.index(key).map(|int| int.as_i64()), |index| Ok(Some(index)))?;
    index
        .map(Some)
        .ok_or_else(|| PyErr::new(class, format!("cannot fit '{}' into an index-sized integer", key.type_name())))
}

/// The position of a Python index in `len` items.
#[inline]
pub fn position(index: i64, len: usize) -> Option<usize> {
    Some(crate::ops::position(index, len)).filter(|&at| at < len)
}

/// The first item of the text, and its length in bytes.
#[inline(always)]
fn first_item(text: &[u8], alphabet: Alphabet) -> Option<(Value, usize)> {
    let (point, len) = alphabet.first(text)?;
    Some((if alphabet == Alphabet::Bytes { point.into() } else { Str::from_char(point).into() }, len))
}

impl Text<'_> {
    pub(super) fn subscript(&self, vm: &mut Vm, key: &Value) -> PyResult<Value> {
        if let Some(slice) = key.downcast::<Slice>() {
            let picks = slice.indices(vm, self.chars())?;
            return self.pick(vm, picks);
        }
        let Some(index) = index_value(vm, key, &exc::INDEX_ERROR)? else {
            let (kind, given) = (if self.is_mutable() { "bytearray" } else { "byte" }, key.type_name());
            return Err(match self.is_str() {
                true => type_error!("string indices must be integers, not '{given}'"),
                false => type_error!("{kind} indices must be integers or slices, not {given}"),
            });
        };
        let item = position(index, self.chars()).and_then(|at| first_item(&self[self.offset(at)..], self.alphabet));
        let kind = if self.is_str() {
            "string "
        } else if self.is_mutable() {
            "bytearray "
        } else {
            ""
        };
        item.map(|(item, _)| item).ok_or_else(|| index_error!("{kind}index out of range"))
    }

    #[inline]
    fn pick(&self, vm: &mut Vm, picks: Span) -> PyResult<Value> {
        let (start, step, count) = (picks.start.max(0) as usize, picks.step, picks.len);
        if step == 1 || count == 0 {
            let part = &self[self.offset(start)..self.offset(start + count)];
            vm.charge_bytes(part.len())?;
            return match self.is_str() && part.len() < self.len() {
                true => reserve(part.len()).map(|()| Str::from_counted(part, count).into()),
                false => self.piece(part),
            };
        }
        vm.charge(count / 8)?;
        let bytes = &**self;
        if self.alphabet != Alphabet::Unicode && step == -1 {
            let part = &bytes[start + 1 - count..=start];
            return self.build(vm, count, count, |out| out.put_each(part.iter().rev().copied()));
        }
        if self.alphabet != Alphabet::Unicode {
            return self.build(vm, count, count, |out| out.put_each(picks.positions().map(|at| bytes[at])));
        }
        if step == -1 {
            let part = &bytes[self.offset(start + 1 - count)..self.offset(start + 1)];
            return self.build(vm, part.len(), count, |out| {
                out.repeat(b"\0", part.len());
                utf8::reverse_into(out.written(), part)
            });
        }
        let mut out = Vec::new();
        out.grow(bytes.len().min(count.saturating_mul(4)) + 4)?;
        Sink::over(&mut out, |sink| {
            for rest in picks.positions().map(|index| &bytes[self.offset(index)..]) {
                match rest.first_chunk::<4>() {
                    Some(word) => sink.put(*word, word[0].leading_ones().clamp(1, 4) as usize),
                    None => sink.put_char(utf8::first(rest).map_or(0, |(point, _)| point)),
                }
            }
        });
        reserve(out.len()).map(|()| Str::from_counted(&out, count).into())
    }

    pub(super) fn plus(&self, vm: &mut Vm, other: &Value) -> PyResult<Value> {
        let more = match other.downcast::<Str>() {
            _ if !self.is_str() => Buffer::of(vm, other)?.map(|more| (more.len(), more)),
            text => text.map(|text| (text.len(), Buffer::borrowed(text.as_bytes()))),
        };
        let Some((chars, more)) = more else { return Ok(Value::not_implemented()) };
        if more.is_empty() {
            return self.unchanged();
        }
        self.build(vm, self.len() + more.len(), self.chars() + chars, |out| {
            out.put(self);
            out.put(&more);
        })
    }

    pub(crate) fn times(&self, vm: &mut Vm, count: &Value) -> PyResult<Value> {
        let count = signed_repetitions(vm, count)?;
        if count == 1 || self.is_empty() {
            return self.unchanged();
        }
        if !self.is_mutable() && count.max(0).checked_mul(self.chars() as i64).is_none() {
            return Err(overflow_error!("repeated {} too long", if self.is_str() { "string is" } else { "bytes are" }));
        }
        let count = count_or(count, 0);
        self.build(vm, self.len().saturating_mul(count), self.chars().saturating_mul(count), |out| {
            out.repeat(self, count)
        })
    }

    #[inline(always)]
    pub(super) fn iterate(&self) -> PyResult<Ref<TextIterator>> {
        let class = match self.alphabet {
            Alphabet::Ascii => &ASCII_ITERATOR,
            Alphabet::Unicode => &STR_ITERATOR,
            Alphabet::Bytes if self.is_mutable() => &BYTEARRAY_ITERATOR,
            Alphabet::Bytes => &BYTES_ITERATOR,
        };
        Ref::with_class(class, TextIterator { source: Slot::new(self.value.clone()), offset: Cell::new(0) })
    }
}

#[derive(State)]
pub(crate) struct TextIterator {
    /// `None` once it has ended.
    pub source: Slot,
    pub offset: Cell<usize>,
}

class!(TEXT_ITERATOR: TextIterator = ClassDef::new("text_iterator").hidden());
class!(ASCII_ITERATOR(TEXT_ITERATOR): TextIterator = ClassDef::new("str_ascii_iterator").bulk(TextIterator::bulk).cursor::<TextIterator>().hidden());
class!(STR_ITERATOR(TEXT_ITERATOR): TextIterator = ClassDef::new("str_iterator").bulk(TextIterator::bulk).cursor::<TextIterator>().hidden());
class!(BYTES_ITERATOR(TEXT_ITERATOR): TextIterator = ClassDef::new("bytes_iterator").bulk(TextIterator::bulk).cursor::<TextIterator>().hidden());
class!(BYTEARRAY_ITERATOR(TEXT_ITERATOR): TextIterator = ClassDef::new("bytearray_iterator").bulk(TextIterator::bulk).cursor::<TextIterator>().hidden());

impl TextIterator {
    #[inline]
    pub fn of_str(text: &Ref<Str>) -> PyResult<Ref<Self>> {
        Text::of_str(text).iterate()
    }

    /// What is left of the text. Only a damaged dump can leave the offset inside a character.
    #[inline(always)]
    fn rest<'a>(&self, text: &'a Text<'_>) -> &'a [u8] {
        let is_whole = |rest: &&[u8]| !text.is_str() || rest.first().is_none_or(|&byte| !utf8::is_continuation(byte));
        text.get(self.offset.get()..).filter(is_whole).unwrap_or_default()
    }

    #[inline(never)]
    fn advance(&self) -> Option<Value> {
        let source = self.source.get();
        let text = Text::of(&source)?;
        let Some((item, len)) = first_item(self.rest(&text), text.alphabet) else {
            self.source.take();
            return None;
        };
        self.offset.set(self.offset.get() + len);
        Some(item)
    }

    fn bulk(_: &mut Vm, this: &Value, out: &mut HeapVec<Value>, limit: usize) -> PyResult<()> {
        let Some(this) = this.downcast::<Self>() else { return Ok(()) };
        let source = this.source.get();
        let Some(text) = Text::of(&source) else { return Ok(()) };
        let part = text.alphabet.prefix(this.rest(&text), limit);
        match text.alphabet {
            Alphabet::Bytes => out.add_each(part.iter().map(|&byte| byte.into())),
            Alphabet::Ascii => out.add_each(part.iter().map(|&byte| Str::from_ascii(byte).into())),
            Alphabet::Unicode => {
                out.grow(utf8::count(part))?;
                out.add_each(utf8::code_points(part).map(|point| Str::from_char(point).into()))
            }
        }?;
        this.offset.set(this.offset.get() + part.len());
        Ok(())
    }
}

#[members(TEXT_ITERATOR)]
impl TextIteratorMethods {
    fn __next__(this: &Ref<TextIterator>) -> Option<Value> {
        if let Next::Item(item) = TextIterator::step::<true>(this.as_value()) {
            return Some(Value::clone(&item));
        }
        let (source, offset) = (this.source.get(), this.offset.get());
        let rest = source.exact::<Str>().and_then(|text| text.as_bytes().get(offset..));
        let Some(rest @ [first, ..]) = rest else { return this.advance() };
        let (point, len) = utf8::first(rest).filter(|_| !utf8::is_continuation(*first))?;
        this.offset.set(offset + len);
        Some(Str::from_char(point).into())
    }

    fn __length_hint__(this: &Ref<TextIterator>) -> usize {
        Text::of(&this.source.get()).map_or(0, |text| text.chars().saturating_sub(text.index_at(this.offset.get())))
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<TextIterator>) -> PyResult<Value> {
        let source = this.source.get();
        let index = Text::of(&source).map(|text| text.index_at(this.offset.get()));
        reduce_at(vm, s!("iter"), index.map(|_| source).ok_or_else(|| Tuple::empty().into()), index.unwrap_or(0))
    }

    fn __setstate__(this: &Ref<TextIterator>, index: i64) {
        this.offset.set(Text::of(&this.source.get()).map_or(0, |text| text.offset(count_or(index, 0))));
    }
}

crate::iterator!(TEXT_ITERATOR, TextIteratorIsIterable);

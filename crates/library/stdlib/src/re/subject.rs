//! The string or bytes-like object that a pattern is matched against.

use std::ops::Range;

use montane_regex::{Anchor, Kind, Search};
use montane_text::utf8;
use montane_vm::prelude::*;

/// `pos` and `endpos`, which count characters.
#[derive(Clone, Copy, State)]
pub struct Window {
    pub pos: usize,
    pub endpos: usize,
}

impl Window {
    pub const WHOLE: Self = Self { pos: 0, endpos: usize::MAX };

    #[inline]
    pub fn new(pos: i64, endpos: i64) -> Self {
        let clamp = |index: i64| usize::try_from(index.max(0)).unwrap_or(usize::MAX);
        Self { pos: clamp(pos), endpos: clamp(endpos) }
    }
}

pub struct Subject<'a> {
    object: &'a Value,
    text: Option<&'a Ref<Str>>,
    bytes: Buffer<'a>,
}

impl<'a> Subject<'a> {
    /// `None` for an object that is neither text nor bytes-like.
    #[inline]
    pub fn try_new(vm: &mut Vm, object: &'a Value) -> PyResult<Option<Self>> {
        if let Some(text) = object.downcast::<Str>() {
            return Ok(Some(Self { object, text: Some(text), bytes: Buffer::borrowed(text.as_bytes()) }));
        }
        Ok(Buffer::of(vm, object)?.map(|bytes| Self { object, text: None, bytes }))
    }

    #[inline]
    pub fn new(vm: &mut Vm, object: &'a Value) -> PyResult<Self> {
        Self::try_new(vm, object)?
            .ok_or_else(|| type_error!("expected string or bytes-like object, got '{}'", object.type_name()))
    }

    /// A subject for a pattern of this kind.
    #[inline]
    pub fn of_kind(vm: &mut Vm, object: &'a Value, kind: Kind) -> PyResult<Self> {
        match Self::new(vm, object)? {
            subject if subject.kind() == kind => Ok(subject),
            _ if kind == Kind::Text => Err(type_error!("cannot use a string pattern on a bytes-like object")),
            _ => Err(type_error!("cannot use a bytes pattern on a string-like object")),
        }
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        if self.text.is_some() { Kind::Text } else { Kind::Bytes }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    #[inline]
    fn offset_of(&self, index: usize) -> usize {
        self.text.map_or_else(|| index.min(self.bytes.len()), |text| text.byte_offset(index))
    }

    #[inline]
    pub fn fit(&self, window: Window) -> Window {
        let length = self.text.map_or_else(|| self.bytes.len(), |text| text.len());
        Window { pos: window.pos.min(length), endpos: window.endpos.min(length) }
    }

    /// Makes an offset that was kept safe to slice at: a bytearray can shrink, and a dump can hold any number.
    #[inline]
    pub fn boundary(&self, offset: usize) -> usize {
        match self.bytes.get(offset) {
            Some(&byte) if self.text.is_none() || !utf8::is_continuation(byte) => offset,
            _ => self.bytes.len(),
        }
    }

    #[inline]
    pub fn search(&self, window: Window, anchor: Anchor) -> Search<'_> {
        Search {
            subject: &self.bytes[..self.offset_of(window.endpos)],
            multibyte: self.text.is_some_and(|text| !text.is_ascii()),
            start: self.offset_of(window.pos),
            anchor,
            must_advance: false,
        }
    }

    /// The `str` or the `bytes` between two boundaries.
    #[inline]
    pub fn slice(&self, vm: &mut Vm, span: Range<usize>) -> PyResult<Value> {
        let part = self.bytes.get(span).unwrap_or_default();
        if part.len() == self.bytes.len() && self.is_plain() {
            return Ok(self.object.clone());
        }
        vm.charge_bytes(part.len())?;
        match self.text {
            Some(text) => reserve(part.len()).map(|()| text.piece(part).into()),
            None => Bytes::new(part).map(Value::from),
        }
    }

    fn is_plain(&self) -> bool {
        self.object.exact::<Str>().is_some() || self.object.exact::<Bytes>().is_some()
    }

    /// A new `str` or `bytes`, whichever the subject is.
    #[inline]
    pub fn make(&self, contents: &[u8]) -> PyResult<Value> {
        if self.text.is_some() { new_str(contents).map(Value::from) } else { Bytes::new(contents).map(Value::from) }
    }
}

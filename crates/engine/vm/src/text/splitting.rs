//! Taking text apart, and joining it.

use montane_text::search::{self, Ends};
use montane_text::split;

use super::searching::{Side, locate};
use super::subject::{Text, count_or};
use crate::builtins::bytes::Buffer;
use crate::prelude::*;

impl Text<'_> {
    #[inline(always)]
    fn add_piece(&self, vm: &mut Vm, pieces: &mut HeapVec<Value>, piece: &[u8]) -> PyResult<()> {
        vm.charge(1 + piece.len() / 16)?;
        pieces.add(self.piece(piece)?)
    }

    #[inline(always)]
    pub(super) fn split_from(
        &self,
        vm: &mut Vm,
        side: Side,
        separator: Option<&Value>,
        limit: i64,
    ) -> PyResult<HeapVec<Value>> {
        let separator = separator.map(|it| self.operand(vm, it, ["must be str or None", "", ""])).transpose()?;
        let (limit, mut pieces) = (count_or(limit, usize::MAX), HeapVec::with_capacity(self.len().min(48) / 4));
        vm.charge_bytes(self.len())?;
        let add = |piece: &[u8]| self.add_piece(vm, &mut pieces, piece);
        match (separator.as_deref(), side) {
            (Some([]), _) => Err(value_error!("empty separator")),
            (Some(separator), Side::Left) => split::at_separator(self, separator, limit, add),
            (Some(separator), Side::Right) => split::at_separator_backward(self, separator, limit, add),
            (None, Side::Left) => split::at_whitespace(self, self.alphabet, limit, add),
            (None, Side::Right) => split::at_whitespace_backward(self, self.alphabet, limit, add),
        }?;
        if side == Side::Right {
            pieces.reverse();
        }
        Ok(pieces)
    }

    pub(super) fn split_lines(&self, vm: &mut Vm, keep_ends: bool) -> PyResult<HeapVec<Value>> {
        let mut lines = HeapVec::new();
        split::lines(self, self.alphabet, keep_ends, |line| self.add_piece(vm, &mut lines, line)).map(|()| lines)
    }

    pub(super) fn partition(&self, vm: &mut Vm, side: Side, separator: &Value) -> PyResult<(Value, Value, Value)> {
        let middle = self.operand(vm, separator, ["must be str", "", ""])?;
        if middle.is_empty() {
            return Err(value_error!("empty separator"));
        }
        vm.charge_bytes(self.len())?;
        match (locate(vm, self, &middle, side)?, side) {
            (Some(at), _) => {
                let separator = if self.is_mutable() { self.make(&middle)? } else { separator.clone() };
                Ok((self.piece(&self[..at])?, separator, self.piece(&self[at + middle.len()..])?))
            }
            (None, Side::Left) => Ok((self.unchanged()?, self.make(b"")?, self.make(b"")?)),
            (None, Side::Right) => Ok((self.make(b"")?, self.make(b"")?, self.unchanged()?)),
        }
    }

    #[inline(always)]
    pub(super) fn strip(&self, vm: &mut Vm, method: &str, ends: Ends, set: Option<&Value>) -> PyResult<Value> {
        let kept = match set {
            None => search::strip_whitespace(self, self.alphabet, ends),
            Some(set) if self.is_str() && set.downcast::<Str>().is_none() => {
                return Err(type_error!("{method} arg must be None or str"));
            }
            Some(set) => {
                let set = self.operand(vm, set, ["must be str", "", ""])?;
                vm.charge(set.len() / 4)?;
                // A set that is not ASCII can strip ASCII text, but no byte of its other characters matches one.
                search::strip_set(self, &set, self.alphabet, ends)
            }
        };
        let stripped = self.len() - kept.len();
        vm.charge(stripped / 4 + if stripped > 0 || !self.is_exact() { kept.len() / 64 } else { 0 })?;
        self.piece(&self[kept])
    }

    pub(super) fn start_join(&self, vm: &mut Vm, iterable: &Value) -> Step {
        match (iterable.exact::<List>(), iterable.exact::<Tuple>()) {
            // Joining strings runs no Python code, but an item that offers a buffer may.
            (Some(list), _) if self.is_str() => self.join(vm, &list.items()).map(Flow::ready),
            (Some(list), _) => {
                let items = Tuple::from_slice(&list.items())?;
                self.join(vm, &items).map(Flow::ready)
            }
            (_, Some(items)) => self.join(vm, items).map(Flow::ready),
            _ if !vm.is_iterable(iterable) => Err(type_error!("can only join an iterable")),
            _ => {
                let items = vm.start_collect(iterable);
                vm.then(items, Join { separator: self.value.clone() })
            }
        }
    }

    fn join(&self, vm: &mut Vm, items: &[Value]) -> PyResult<Value> {
        vm.charge(items.len())?;
        let wrong =
            |at: usize, kind| type_error!("sequence item {at}: expected {kind}, {} found", items[at].type_name());
        let gaps = items.len().saturating_sub(1);
        let (mut bytes, mut chars) = (gaps.saturating_mul(self.len()), gaps.saturating_mul(self.chars()));
        if self.is_str() {
            if let [only] = items
                && only.exact::<Str>().is_some()
            {
                return Ok(only.clone());
            }
            for (at, item) in items.iter().enumerate() {
                let text = item.downcast::<Str>().ok_or_else(|| wrong(at, "str instance"))?;
                (bytes, chars) = (bytes.saturating_add(text.byte_len()), chars.saturating_add(text.len()));
            }
            let parts = items.iter().filter_map(Value::downcast::<Str>).map(|text| text.as_bytes());
            return self.interleave(vm, bytes, chars, parts);
        }
        let mut parts = Vec::new();
        parts.grow(items.len())?;
        for (at, item) in items.iter().enumerate() {
            let part = Buffer::of(vm, item)?.ok_or_else(|| wrong(at, "a bytes-like object"))?;
            bytes = bytes.saturating_add(part.len());
            parts.push(part);
        }
        self.interleave(vm, bytes, bytes, parts.iter().map(|part| &**part))
    }

    #[inline]
    fn interleave<'b>(
        &self,
        vm: &mut Vm,
        bytes: usize,
        chars: usize,
        mut parts: impl Iterator<Item = &'b [u8]>,
    ) -> PyResult<Value> {
        let separator = &**self;
        self.build(vm, bytes, chars, |out| {
            out.put(parts.next().unwrap_or_default());
            for part in parts {
                out.put(separator);
                out.put(part);
            }
        })
    }
}

#[derive(State)]
struct Join {
    separator: Value,
}

resumable!(Join, "join");

impl Sequel for Join {
    fn resume(self, vm: &mut Vm, items: Step) -> Step {
        let separator = Text::of(&self.separator).ok_or_else(|| system_error!("join() lost its separator"))?;
        separator.start_join(vm, &items?.value())
    }
}

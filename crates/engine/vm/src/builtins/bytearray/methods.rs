//! The methods that change a `bytearray`, and its others that `bytes` lacks.

use montane_text::escape;

use super::{BYTEARRAY, ByteArray};
use crate::builtins::bytes::{Buffer, Bytes, byte_value, start_gather};
use crate::builtins::memoryview::MemoryView;
use crate::builtins::slice::{Slice, Span};
use crate::prelude::*;
use crate::text::sequence::{index_value, position};
use crate::text::{Text, count_or, new_str, write_literal};

fn index_of(vm: &mut Vm, key: &Value) -> PyResult<i64> {
    let index = index_value(vm, key, &exc::INDEX_ERROR)?;
    index.ok_or_else(|| type_error!("bytearray indices must be integers or slices, not {}", key.type_name()))
}

fn out_of_range() -> PyErr {
    index_error!("bytearray index out of range")
}

impl ByteArray {
    /// Deletes the picked items, each of `size` bytes.
    pub fn delete_items(&self, vm: &mut Vm, picks: Span, size: usize) -> PyResult<()> {
        let Some((a, b)) = picks.positions().next().zip(picks.positions().next_back()) else { return Ok(()) };
        let (span, gap) = (a.min(b) * size..(a.max(b) + 1) * size, picks.step.unsigned_abs());
        let mut kept = Vec::new();
        if gap > 1 {
            vm.charge(span.len() / 8)?;
            let bytes = self.read();
            let items = bytes.get(span.clone()).unwrap_or_default().chunks(size).zip(0u64..);
            items.filter(|(_, nth)| nth % gap != 0).try_for_each(|(item, _)| kept.add_all(item))?;
        }
        self.splice(vm, span, &kept)
    }

    /// Replaces the picked items, each of `size` bytes. Unless they are adjacent, `new` has as many.
    pub fn assign_items(&self, vm: &mut Vm, picks: Span, size: usize, new: &[u8]) -> PyResult<()> {
        if let Some(range) = picks.contiguous() {
            return self.splice(vm, range.start * size..range.end * size, new);
        }
        vm.charge(picks.len / 8)?;
        self.modify(|bytes| match size {
            1 => picks.positions().zip(new).for_each(|(at, &byte)| bytes[at] = byte),
            _ => picks
                .positions()
                .zip(new.chunks_exact(size))
                .for_each(|(at, item)| bytes[at * size..][..size].copy_from_slice(item)),
        })
    }

    fn assign_slice(&self, vm: &mut Vm, slice: &Slice, value: &Value) -> PyResult<()> {
        if value.downcast::<Str>().is_some() || value.as_float().is_some() || vm.has_index(value) {
            return Err(type_error!("can assign only bytes, buffers, or iterables of ints in range(0, 256)"));
        }
        let converted = Text::of(value)
            .is_none()
            .then(|| vm.call(BYTEARRAY.as_value(), std::slice::from_ref(value)))
            .transpose()?;
        let new = Buffer::require(vm, converted.as_ref().unwrap_or(value))?;
        let picks = slice.bounds(vm)?.adjust(self.len());
        match new.len() {
            0 => self.delete_items(vm, picks, 1),
            size if picks.step == 1 || size == picks.len => self.assign_items(vm, picks, 1, &new),
            size => Err(value_error!("attempt to assign bytes of size {size} to extended slice of size {}", picks.len)),
        }
    }
}

#[members(BYTEARRAY)]
impl ByteArrayMethods {
    #[constant]
    fn __hash__() {}

    #[alias("__str__")]
    fn __repr__(vm: &mut Vm, this: &Ref<ByteArray>) -> PyResult<Ref<Str>> {
        let (bytes, mut out) = (this.read(), format!("{}(b", this.as_value().class().name()).into_bytes());
        // A single quote is escaped even between double ones.
        let (start, quote) = (out.len(), escape::quote_for(&bytes));
        write_literal(vm, &mut out, &bytes, b'\'', false)?;
        out.pop();
        out[start] = quote;
        out.add_all(&[quote, b')'])?;
        new_str(&out)
    }

    fn __setitem__(vm: &mut Vm, this: &Ref<ByteArray>, key: &Value, value: &Value) -> PyResult<()> {
        if let Some(slice) = key.downcast::<Slice>() {
            return this.assign_slice(vm, slice, value);
        }
        let (index, byte) = (index_of(vm, key)?, byte_value(vm, value)?);
        this.modify(|bytes| position(index, bytes.len()).map(|at| bytes[at] = byte))?.ok_or_else(out_of_range)
    }

    fn __delitem__(vm: &mut Vm, this: &Ref<ByteArray>, key: &Value) -> PyResult<()> {
        if let Some(slice) = key.downcast::<Slice>() {
            let picks = slice.bounds(vm)?.adjust(this.len());
            return this.delete_items(vm, picks, 1);
        }
        let at = position(index_of(vm, key)?, this.len()).ok_or_else(out_of_range)?;
        this.splice(vm, at..at + 1, &[])
    }

    fn __iadd__(vm: &mut Vm, this: &Ref<ByteArray>, value: &Value) -> PyResult<Value> {
        let Some(more) = Buffer::of(vm, value)? else { return Ok(Value::not_implemented()) };
        vm.charge_bytes(more.len())?;
        this.extend(&more).map(|()| this.into())
    }

    fn __imul__(vm: &mut Vm, this: &Ref<ByteArray>, value: &Value) -> PyResult<Value> {
        let repeated = Text::of(this.as_value()).map(|text| text.times(vm, value)).transpose()?.unwrap_or_default();
        let Some(repeated) = repeated.downcast::<ByteArray>() else { return Ok(repeated) };
        this.splice(vm, 0..usize::MAX, &repeated.read()).map(|()| this.into())
    }

    /// Release a memoryview that __buffer__ returned.
    fn __release_buffer__(this: &Value, buffer: &Ref<MemoryView>) -> PyResult<()> {
        buffer.release_from(this)
    }

    /// Return the number of bytes allocated.
    fn __alloc__(this: &Ref<ByteArray>) -> usize {
        this.data.0.borrow().capacity().max(this.len() + usize::from(!this.is_empty()))
    }

    #[alias("__reduce__")]
    fn __reduce_ex__(
        vm: &mut Vm,
        this: &Ref<ByteArray>,
        #[default(0)] proto: i32,
    ) -> PyResult<(Value, Ref<Tuple>, Value)> {
        let (bytes, state) = (this.read(), vm.call_method(this.as_value(), s!("__getstate__"), &[])?);
        let arguments = match proto {
            _ if bytes.is_empty() => Tuple::empty(),
            ..3 => tuple![crate::text::codecs::decode(vm, &bytes, Some("latin-1"), None)?, "latin-1"],
            _ => tuple![Bytes::new(&bytes)?],
        };
        Ok((this.as_value().class().into(), arguments, state))
    }

    /// Add one byte to the end.
    fn append(vm: &mut Vm, this: &Ref<ByteArray>, item: &Value) -> PyResult<()> {
        this.extend(&[byte_value(vm, item)?])
    }

    /// Add the bytes of a bytes-like object or an iterable to the end.
    fn extend(vm: &mut Vm, this: &Ref<ByteArray>, iterable_of_ints: &Value) -> Step {
        start_gather(vm, this.as_value(), iterable_of_ints)?.unwrap_or_else(|| {
            match iterable_of_ints.downcast::<Str>() {
                Some(text) if text.is_empty() => Ok(Flow::ready(())),
                Some(_) => Err(type_error!("expected iterable of integers; got: 'str'")),
                None => Err(type_error!("can't extend bytearray with {}", iterable_of_ints.type_name())),
            }
        })
    }

    /// Insert one byte before the index.
    fn insert(vm: &mut Vm, this: &Ref<ByteArray>, index: i64, item: &Value) -> PyResult<()> {
        let byte = byte_value(vm, item)?;
        let at = count_or(if index < 0 { index + this.len() as i64 } else { index }, 0);
        this.splice(vm, at..at, &[byte])
    }

    /// Remove and return the byte at the index, the last by default.
    fn pop(vm: &mut Vm, this: &Ref<ByteArray>, #[default(-1)] index: i64) -> PyResult<Option<u8>> {
        if this.is_empty() {
            return Err(index_error!("pop from empty bytearray"));
        }
        let at = position(index, this.len()).ok_or_else(|| index_error!("pop index out of range"))?;
        let byte = this.get(at);
        this.splice(vm, at..at + 1, &[]).map(|()| byte)
    }

    /// Remove the first byte with this value.
    fn remove(vm: &mut Vm, this: &Ref<ByteArray>, value: &Value) -> PyResult<()> {
        let at = memchr::memchr(byte_value(vm, value)?, &this.read());
        vm.charge_bytes(at.unwrap_or(this.len()))?;
        let at = at.ok_or_else(|| value_error!("value not found in bytearray"))?;
        this.splice(vm, at..at + 1, &[])
    }

    /// Remove all bytes.
    fn clear(vm: &mut Vm, this: &Ref<ByteArray>) -> PyResult<()> {
        this.resize(vm, 0)
    }

    /// Return a copy.
    fn copy(vm: &mut Vm, this: &Ref<ByteArray>) -> PyResult<Ref<ByteArray>> {
        vm.charge_bytes(this.len()).and_then(|()| ByteArray::new(&this.read()))
    }

    /// Reverse the bytes in place.
    fn reverse(vm: &mut Vm, this: &Ref<ByteArray>) -> PyResult<()> {
        vm.charge_bytes(this.len()).and_then(|()| this.modify(<[u8]>::reverse))
    }

    /// Cut to the size, or fill with zeros up to it.
    fn resize(vm: &mut Vm, this: &Ref<ByteArray>, size: i64) -> PyResult<()> {
        if size < 0 {
            return Err(value_error!("Can only resize to positive sizes, got {size}"));
        }
        this.resize(vm, count_or(size, 0))
    }
}

//! [`Packed`] to values.

use montane_types::{Item, Packed, PackedError, Reader};

use super::records;
use crate::builtins::bytearray::ByteArray;
use crate::builtins::bytes::Bytes;
use crate::builtins::complex::Complex;
use crate::builtins::set::Set;
use crate::prelude::*;

/// A repeated string up to this long is most likely a key, and interning it makes looking it up a pointer comparison.
const MAX_INTERNED_BYTES: usize = 64;

/// Decodes a value from the host.
pub fn unpack(vm: &mut Vm, packed: &Packed) -> PyResult<Value> {
    vm.charge_bytes(packed.as_bytes().len())?;
    let mut unpacker = Unpacker { reader: packed.reader(), slots: HeapVec::new() };
    let value = unpacker.value(vm, None)?;
    unpacker.reader.finish().map(|()| value).map_err(refused)
}

#[cold]
fn refused(error: PackedError) -> PyErr {
    value_error!("cannot take a value from the host: {error}")
}

struct Unpacker<'a> {
    reader: Reader<'a>,
    /// A list or a dict fills its slot before its items are read. Other values cannot close a cycle, and leave `...`.
    slots: HeapVec<Value>,
}

impl Unpacker<'_> {
    #[inline]
    fn fill(&mut self, slot: Option<usize>, value: &Value) {
        if let Some(slot) = slot {
            self.slots[slot] = value.clone();
        }
    }

    #[inline]
    fn each(
        &mut self,
        vm: &mut Vm,
        len: usize,
        mut read: impl FnMut(&mut Self, &mut Vm) -> PyResult<()>,
    ) -> PyResult<()> {
        self.reader.enter().map_err(refused)?;
        vm.charge_items(len.saturating_add(1))?;
        vm.guard_stack(|vm| (0..len).try_for_each(|_| read(self, vm)))?;
        self.reader.leave();
        Ok(())
    }

    fn items(&mut self, vm: &mut Vm, len: usize) -> PyResult<HeapVec<Value>> {
        let mut items = room_for(len)?;
        self.each(vm, len, |this, vm| items.add(this.value(vm, None)?))?;
        Ok(items)
    }

    fn value(&mut self, vm: &mut Vm, slot: Option<usize>) -> PyResult<Value> {
        Ok(match self.reader.item().map_err(refused)? {
            Item::None => Value::none(),
            Item::Ellipsis => Value::ellipsis(),
            Item::Bool(truth) => truth.into(),
            Item::Int(number) => number.into(),
            item @ Item::BigInt { magnitude, .. } => {
                reserve(magnitude.len())?;
                item.to_integer().into()
            }
            Item::Float(number) => number.into(),
            Item::Complex(real, imag) => Complex::value_of(real, imag),
            Item::Str(text) => {
                let bytes = text.as_bytes();
                reserve(bytes.len())?;
                let text = if text.is_ascii() { Str::from_counted(bytes, bytes.len()) } else { Str::from_text(bytes) };
                if slot.is_some() && bytes.len() <= MAX_INTERNED_BYTES { vm.intern(text) } else { text }.into()
            }
            Item::Bytes(bytes) => Bytes::new(bytes)?.into(),
            Item::ByteArray(bytes) => ByteArray::new(bytes)?.into(),
            Item::List(len) => {
                let list = List::from_vec(room_for(len)?);
                self.fill(slot, list.as_value());
                self.each(vm, len, |this, vm| list.push(this.value(vm, None)?))?;
                list.into()
            }
            Item::Dict(len) => {
                let dict = Dict::from_table(Table::with_capacity(len)?);
                self.fill(slot, dict.as_value());
                self.each(vm, len, |this, vm| {
                    let (key, value) = (this.value(vm, None)?, this.value(vm, None)?);
                    dict.set(vm, &key, value)
                })?;
                dict.into()
            }
            Item::Tuple(len) => Tuple::from_items(self.items(vm, len)?)?.into(),
            Item::Set(len) => {
                let set = Set::empty();
                self.each(vm, len, |this, vm| this.value(vm, None).and_then(|key| set.add(vm, &key)))?;
                set.into()
            }
            Item::FrozenSet(len) => self.items(vm, len).and_then(|items| Set::frozen(vm, &items))?.into(),
            Item::Record(kind) => {
                let fields = self.items(vm, kind.fields().len())?;
                records::import(vm, kind, &fields)?
            }
            Item::Define => {
                let slot = Some(self.slots.len());
                self.slots.add(Value::ellipsis())?;
                self.value(vm, slot).inspect(|value| self.fill(slot, value))?
            }
            Item::Ref(slot) => self.slots[slot].clone(),
        })
    }
}

fn room_for(len: usize) -> PyResult<HeapVec<Value>> {
    reserve(len.saturating_mul(size_of::<Value>())).map(|()| HeapVec::with_capacity(len))
}

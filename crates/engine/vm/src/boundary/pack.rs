//! Values to [`Packed`].

use montane_types::packed::{MAX_DEPTH, Seen};
use montane_types::{Kind, MontyException, Packed, PackedError, Writer};

use super::records::{self, Shape};
use crate::builtins::bytearray::ByteArray;
use crate::builtins::bytes::Bytes;
use crate::builtins::complex::Complex;
use crate::builtins::set::{SET, Set};
use crate::prelude::*;

/// Encodes a value for the host. An instance of a subclass gives its builtin part, whatever it overrides.
pub fn pack(vm: &mut Vm, value: &Value) -> PyResult<Packed> {
    if value.is_none() {
        return Ok(Packed::NONE);
    }
    let mut packer = Packer::default();
    packer.value(vm, value.clone()).map(|()| packer.writer.finish())
}

/// Encodes a tuple of arguments, of which the first `paths` are paths given as text.
pub(super) fn pack_arguments(vm: &mut Vm, out: &mut Packed, arguments: &[Value], paths: usize) -> PyResult<()> {
    out.bytes_mut().clear();
    if arguments.is_empty() {
        return Ok(());
    }
    let mut packer = Packer { writer: Writer::reusing(std::mem::take(out)), kept: Vec::new(), depth: 1 };
    packer.writer.tuple(arguments.len());
    for (index, argument) in arguments.iter().enumerate() {
        match argument.downcast::<Str>().filter(|_| index < paths) {
            Some(path) => {
                packer.writer.record(Kind::Path);
                packer.writer.text(path.as_bytes());
            }
            None => packer.value(vm, argument.clone())?,
        }
    }
    *out = packer.writer.finish();
    Ok(())
}

#[derive(Default)]
struct Packer {
    writer: Writer,
    /// The shared objects, whose addresses must not be reused.
    kept: Vec<Value>,
    depth: usize,
}

fn changed_size() -> PyErr {
    runtime_error!("a container changed size while it was being passed to the host")
}

impl Packer {
    /// Whether a reference to an earlier occurrence was written in place of `value`, which is an owned copy.
    #[inline]
    fn written_before(&mut self, value: &Value) -> bool {
        // An object that only its container and that copy refer to cannot occur again.
        if value.header().is_none() || value.counted_header().is_some_and(|header| header.count.get() <= 2) {
            return false;
        }
        let before = self.writer.share(value.address().addr()) == Seen::Before;
        if !before {
            self.kept.push(value.clone());
        }
        before
    }

    fn value(&mut self, vm: &mut Vm, value: Value) -> PyResult<()> {
        if let Some(number) = value.as_small_int() {
            self.writer.int(number);
        } else if let Some(truth) = value.as_bool() {
            self.writer.bool(truth);
        } else if value.is_none() {
            self.writer.none();
        } else if let Some(number) = value.as_float() {
            self.writer.float(number);
        } else if self.written_before(&value) {
        } else if let Some(text) = value.downcast::<Str>() {
            vm.charge_bytes(text.byte_len())?;
            self.writer.text(text.as_bytes());
        } else {
            self.object(vm, &value)?;
        }
        Ok(())
    }

    fn nested(
        &mut self,
        vm: &mut Vm,
        len: usize,
        write: impl FnOnce(&mut Self, &mut Vm) -> PyResult<()>,
    ) -> PyResult<()> {
        if self.depth >= MAX_DEPTH {
            return Err(super::import_exception(vm, &MontyException::from(PackedError::TooDeep)));
        }
        vm.charge_items(len.saturating_add(1))?;
        self.depth += 1;
        vm.guard_stack(|vm| write(self, vm))?;
        self.depth -= 1;
        Ok(())
    }

    fn items(&mut self, vm: &mut Vm, items: &[Value]) -> PyResult<()> {
        self.nested(vm, items.len(), |this, vm| items.iter().try_for_each(|item| this.value(vm, item.clone())))
    }

    fn list(&mut self, vm: &mut Vm, list: &List) -> PyResult<()> {
        let len = list.len();
        self.writer.list(len);
        self.nested(vm, len, |this, vm| {
            (0..len).try_for_each(|i| this.value(vm, list.get(i).ok_or_else(changed_size)?))
        })
    }

    fn dict(&mut self, vm: &mut Vm, dict: &Dict) -> PyResult<()> {
        let (len, mut position) = (dict.len(), 0);
        self.writer.dict(len);
        self.nested(vm, len, |this, vm| {
            (0..len).try_for_each(|_| {
                let pair = dict.table().next_entry(&mut position).map(|entry| (entry.key.clone(), entry.value.clone()));
                let (key, value) = pair.ok_or_else(changed_size)?;
                this.value(vm, key)?;
                this.value(vm, value)
            })
        })
    }

    fn object(&mut self, vm: &mut Vm, value: &Value) -> PyResult<()> {
        if let Some(dict) = value.downcast::<Dict>() {
            return self.dict(vm, dict);
        } else if let Some(list) = value.downcast::<List>() {
            return self.list(vm, list);
        } else if let Some(tuple) = value.downcast::<Tuple>().filter(|_| records::field_names(value).is_none()) {
            self.writer.tuple(tuple.len());
            return self.items(vm, tuple);
        } else if let Some(set) = value.downcast::<Set>() {
            let header = if value.is_instance(&SET) { Writer::set } else { Writer::frozen_set };
            header(&mut self.writer, set.len());
            return self.items(vm, &set.to_vec()?);
        } else if let Some(int) = value.downcast::<Int>() {
            self.writer.integer(int.big());
        } else if let Some(bytes) = value.downcast::<Bytes>() {
            vm.charge_bytes(bytes.len())?;
            self.writer.bytes(bytes);
        } else if let Some(bytes) = value.downcast::<ByteArray>() {
            vm.charge_bytes(bytes.len())?;
            self.writer.byte_array(&bytes.read());
        } else if let Some(complex) = value.downcast::<Complex>() {
            self.writer.complex(complex.number().re, complex.number().im);
        } else if value.is(&Value::ellipsis()) {
            self.writer.ellipsis();
        } else {
            let shape = records::export(vm, value)?;
            let children = match &shape {
                Shape::List(items) => {
                    self.writer.list(items.len());
                    &items[..]
                }
                Shape::Record(kind, fields) => {
                    self.writer.record(*kind);
                    &fields[..]
                }
            };
            self.items(vm, children)?;
            // Fields such as a `repr` are made for the occasion, so they can add up to far more than the heap holds.
            if vm.config().limits.max_memory.is_some_and(|limit| self.writer.size() as u64 > limit) {
                return Err(crate::heap::heap().out_of_memory(self.writer.size()));
            }
        }
        Ok(())
    }
}

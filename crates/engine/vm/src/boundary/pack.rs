//! Values to [`Packed`].

use montane_types::packed::{MAX_DEPTH, Seen};
use montane_types::{Kind, MontyException, Packed, PackedError, Writer};

use super::drain::Drained;
use super::packages::is_numpy_number;
use super::records::{self, Shape};
use crate::builtins::bytearray::ByteArray;
use crate::builtins::bytes::Bytes;
use crate::builtins::complex::Complex;
use crate::builtins::set::{SET, Set};
use crate::prelude::*;

/// Encodes a value for the host. An instance of a subclass gives its builtin part, whatever it overrides. No iterator
/// is advanced, and what has no data to give crosses as its `repr`.
pub fn pack(vm: &mut Vm, value: &Value) -> PyResult<Packed> {
    Packing::new(Purpose::Report, None).pack(vm, value)
}

/// What a value is packed for, which decides what becomes of the parts that are not plain data.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// An iterator gives its items, and what has no data is an error.
    Argument,
    /// An iterator gives its items if nothing else holds it. Any other gives its `repr`, as does what has no data.
    Result,
    /// Both give their `repr`.
    Report,
}

/// One attempt at encoding a result, or the arguments of a call.
pub(super) struct Packing<'a> {
    purpose: Purpose,
    drained: Option<&'a Ref<Drained>>,
    /// The iterators whose items are missing. What was encoded counts only if there are none.
    pub undrained: Vec<Value>,
}

impl<'a> Packing<'a> {
    pub fn new(purpose: Purpose, drained: Option<&'a Ref<Drained>>) -> Self {
        Self { purpose, drained, undrained: Vec::new() }
    }

    fn packer(&mut self, writer: Writer, depth: usize) -> Packer<'_, 'a> {
        Packer { packing: self, writer, kept: Vec::new(), depth, is_held: false, copied_depth: usize::MAX }
    }

    pub fn pack(&mut self, vm: &mut Vm, value: &Value) -> PyResult<Packed> {
        if value.is_none() {
            return Ok(Packed::NONE);
        }
        let mut packer = self.packer(Writer::new(), 0);
        packer.value(vm, value.clone()).map(|()| packer.writer.finish())
    }

    /// Encodes a tuple of arguments, of which the first `paths` are paths given as text.
    pub fn pack_arguments(&mut self, vm: &mut Vm, out: &mut Packed, arguments: &[Value], paths: usize) -> PyResult<()> {
        out.bytes_mut().clear();
        if arguments.is_empty() {
            return Ok(());
        }
        let mut packer = self.packer(Writer::reusing(std::mem::take(out)), 1);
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
}

struct Packer<'p, 'a> {
    packing: &'p mut Packing<'a>,
    writer: Writer,
    /// The shared objects, whose addresses must not be reused, and the contents that were copied out of views, which so
    /// count towards the memory limit.
    kept: Vec<Value>,
    depth: usize,
    /// Whether the program can reach the current object by another way than through the value that is being packed.
    is_held: bool,
    /// The depth of the values that have one reference more, from a copy of their container.
    copied_depth: usize,
}

fn refusal(value: &Value) -> PyErr {
    let (class, type_name) = (value.class(), value.type_name());
    if let Some(name) = crate::tasks::called_name(value) {
        return type_error!("cannot pass a call of {name}() to the host: write `await {name}(...)` to pass its result");
    }
    let advice = match [s!("__await__"), s!("__anext__"), s!("readline")].map(|name| class.lookup(name).is_some()) {
        [true, ..] => "await it, and pass its result",
        [_, true, _] => "collect its items with `async for`, and pass those",
        [.., true] => "read it while it is open, and pass what it holds",
        _ => "pass plain data, such as numbers, strings, lists and dicts",
    };
    type_error!("cannot pass a '{type_name}' object to the host: {advice}")
}

fn changed_size() -> PyErr {
    runtime_error!("a container changed size while it was being passed to the host")
}

impl Packer<'_, '_> {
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

    /// Writes a value that has no identity to keep, and says whether it was one.
    #[inline]
    fn scalar(&mut self, value: &Value) -> bool {
        if let Some(number) = value.as_small_int() {
            self.writer.int(number);
        } else if let Some(truth) = value.as_bool() {
            self.writer.bool(truth);
        } else if value.is_none() {
            self.writer.none();
        } else if let Some(number) = value.as_float().filter(|_| value.is_inline() || !is_numpy_number(value)) {
            self.writer.float(number);
        } else {
            return false;
        }
        true
    }

    fn value(&mut self, vm: &mut Vm, value: Value) -> PyResult<()> {
        if self.scalar(&value) {
            return Ok(());
        }
        let own_references = 2 + u32::from(self.depth == self.copied_depth);
        let is_held = self.is_held || value.counted_header().is_none_or(|header| header.count.get() > own_references);
        if self.written_before(&value) { Ok(()) } else { self.first_occurrence(vm, &value, is_held) }
    }

    #[inline]
    fn first_occurrence(&mut self, vm: &mut Vm, value: &Value, is_held: bool) -> PyResult<()> {
        if let Some(text) = value.downcast::<Str>() {
            vm.charge_bytes(text.byte_len())?;
            self.writer.text(text.as_bytes());
            return Ok(());
        }
        let outer = std::mem::replace(&mut self.is_held, is_held);
        self.object(vm, value).map(|()| self.is_held = outer)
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
        } else if let Some(complex) = value.downcast::<Complex>().filter(|_| !is_numpy_number(value)) {
            self.writer.complex(complex.number().re, complex.number().im);
        } else if value.is(&Value::ellipsis()) {
            self.writer.ellipsis();
        } else {
            self.other(vm, value)?;
            // Fields such as a `repr` are made for the occasion, so they can add up to far more than the heap holds.
            if vm.config().limits.max_memory.is_some_and(|limit| self.writer.size() as u64 > limit) {
                return Err(crate::heap::heap().out_of_memory(self.writer.size()));
            }
        }
        Ok(())
    }

    fn other(&mut self, vm: &mut Vm, value: &Value) -> PyResult<()> {
        match records::export(vm, value)? {
            Shape::Record(kind, fields) => self.record(vm, kind, &fields),
            Shape::Contents(plain) if self.scalar(&plain) => Ok(()),
            Shape::Contents(plain) => {
                self.kept.push(plain.clone());
                self.nested(vm, 0, |this, vm| this.first_occurrence(vm, &plain, true))
            }
            Shape::Iterator => self.iterator(vm, value),
            Shape::Opaque => self.opaque(vm, value),
        }
    }

    fn record(&mut self, vm: &mut Vm, kind: Kind, fields: &[Value]) -> PyResult<()> {
        self.writer.record(kind);
        // The last field of these is a copy of the items or of the attributes.
        let copied_depth = if matches!(kind, Kind::NamedTuple | Kind::Instance) { self.depth + 2 } else { usize::MAX };
        let outer = std::mem::replace(&mut self.copied_depth, copied_depth);
        self.items(vm, fields).map(|()| self.copied_depth = outer)
    }

    fn iterator(&mut self, vm: &mut Vm, iterator: &Value) -> PyResult<()> {
        if let Some(items) = self.packing.drained.map_or(Ok(None), |drained| drained.items_of(vm, iterator))? {
            return self.first_occurrence(vm, items.as_value(), false);
        }
        match (self.packing.purpose, self.is_held) {
            (Purpose::Argument, _) | (Purpose::Result, false) => {
                self.writer.none();
                self.packing.undrained.add(iterator.clone())
            }
            _ => self.opaque(vm, iterator),
        }
    }

    fn opaque(&mut self, vm: &mut Vm, value: &Value) -> PyResult<()> {
        if self.packing.purpose == Purpose::Argument {
            return Err(refusal(value));
        }
        let (kind, fields) = records::export_opaque(vm, value)?;
        self.record(vm, kind, &fields)
    }
}

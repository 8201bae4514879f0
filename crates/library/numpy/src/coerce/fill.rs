//! Writes what a [`Discovery`] found into a new array.

use super::discover::{Discovery, Part, nth};
use crate::prelude::*;
use crate::scalar;

pub(super) fn fill(vm: &mut Vm, array: &Array, found: Discovery, value: &Value) -> PyResult<()> {
    Filler { array, ndim: found.shape.len(), parts: found.parts.iter() }.place(vm, value, 0, array.offset())
}

struct Filler<'a> {
    array: &'a Array,
    /// The array has more, if its dtype was a subarray.
    ndim: usize,
    parts: std::slice::Iter<'a, Part>,
}

fn changed() -> PyErr {
    runtime_error!("Inconsistent object during array creation? Content of sequences changed (length inconsistent).")
}

impl Filler<'_> {
    fn block(&self, depth: usize, offset: usize) -> PyResult<Array> {
        let array = self.array;
        array.viewed(array.dtype().clone(), offset, array.shape()[depth..].into(), array.strides()[depth..].into())
    }

    fn place(&mut self, vm: &mut Vm, value: &Value, depth: usize, offset: usize) -> PyResult<()> {
        if depth == self.array.ndim() {
            return scalar::set(vm, self.array, offset, value);
        }
        if depth == self.ndim {
            return super::assign(vm, &self.block(depth, offset)?, value);
        }
        let items = &self.parts.next().filter(|part| part.depth == depth).ok_or_else(changed)?.contents;
        if let Some(source) = items.downcast::<NdArray>() {
            let source =
                (self.ndim..self.array.ndim()).try_fold(source.get(), |it, axis| it.with_new_axis(axis - depth))?;
            return self.block(depth, offset)?.assign(vm, &source);
        }
        let row = Run { start: offset, stride: self.array.strides()[depth], len: self.array.shape()[depth] };
        vm.charge(1 + row.len / 4)?;
        let done = if depth + 1 == self.array.ndim() { self.plain_items(items, row)? } else { 0 };
        for index in done..row.len {
            self.place(vm, &nth(items, index).ok_or_else(changed)?, depth + 1, row.at(index))?;
        }
        if nth(items, row.len).is_some() { Err(changed()) } else { Ok(()) }
    }

    /// Writes the leading items that need no conversion worth the name, and counts them.
    fn plain_items(&self, items: &Value, row: Run) -> PyResult<usize> {
        let list = items.exact::<List>().map(|list| list.items());
        let items =
            list.as_deref().map(|items| &items[..]).or_else(|| Some(&items.exact::<Tuple>()?[..])).unwrap_or_default();
        let places = items.iter().zip(row.offsets());
        if self.array.kind() == Kind::Object {
            let step = crate::array::OBJECT_SIZE;
            return self.array.write_objects(|all| places.map(|(item, at)| all[at / step] = item.clone()).count());
        }
        let bits: fn(&Value) -> Option<u64> = match () {
            () if self.array.dtype().is_swapped() => return Ok(0),
            () if self.array.kind() == Kind::Int64 => |item| item.as_small_int().map(|int| int as u64),
            () if self.array.kind() == Kind::Float64 => {
                |item| item.as_float().or_else(|| item.as_small_int().map(|int| int as f64)).map(f64::to_bits)
            }
            () => return Ok(0),
        };
        self.array.write_bytes(|bytes| {
            places
                .map_while(|(item, at)| bits(item).map(|bits| bytes[at..at + 8].copy_from_slice(&bits.to_ne_bytes())))
                .count()
        })
    }
}

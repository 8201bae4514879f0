//! Casts to and from `V`: fields by their position, subarrays by broadcasting, and plain bytes as they are.

use super::blocks::in_blocks;
use crate::dtype::Field;
use crate::prelude::*;

/// Copies the bytes of each item, cut short or padded with zeros.
pub(super) fn copy_bytes(vm: &mut Vm, from: &Array, to: &Array) -> PyResult<()> {
    let (from_size, to_size) = (from.item_size(), to.item_size());
    if from_size == 0 || to_size == 0 {
        return to.assign(vm, &Array::zeros_of_size(&[], to.dtype().clone(), None)?);
    }
    let kept = from_size.min(to_size);
    in_blocks(vm, from, to, &mut |items, places| {
        for (item, place) in items.chunks_exact(from_size).zip(places.chunks_exact_mut(to_size)) {
            place[..kept].copy_from_slice(&item[..kept]);
            place[kept..].fill(0);
        }
        Ok(())
    })
}

/// Raw bytes are true unless all are zero.
pub(super) fn test_bytes(vm: &mut Vm, from: &Array, to: &Array) -> PyResult<()> {
    let size = from.item_size();
    if size == 0 {
        return copy_bytes(vm, from, to);
    }
    in_blocks(vm, from, to, &mut |items, places| {
        let truths = items.chunks_exact(size).map(|item| item.iter().any(|&byte| byte != 0));
        places.iter_mut().zip(truths).for_each(|(place, truth)| *place = truth.into());
        Ok(())
    })
}

fn fields_of(array: &Array) -> Option<&[Field]> {
    array.dtype().fields().filter(|_| array.kind() == Kind::Void)
}

/// At least one of the arrays has fields.
pub(super) fn convert(vm: &mut Vm, from: &Array, to: &Array) -> PyResult<()> {
    let ndim = to.ndim();
    match (fields_of(from), fields_of(to)) {
        _ if from.kind() == Kind::String => Err(type_error!(
            "Only casts from StringDType to unstructured void dtypes are supported, but {} is a structured or subarray dtype.",
            to.dtype().repr(vm)?
        )),
        _ if to.kind() == Kind::String => Err(type_error!(
            "Only casts from unstructured void dtypes to StringDType are supported, but {} is a structured or subarray dtype.",
            from.dtype().repr(vm)?
        )),
        (Some(sources), Some(targets)) if sources.len() == targets.len() => {
            let mut pairs = sources.iter().zip(targets);
            pairs.try_for_each(|(source, target)| convert_part(vm, from.field(source)?, to.field(target)?, ndim))
        }
        (Some([only]), None) => convert_part(vm, from.field(only)?, to.clone(), ndim),
        (None, Some(targets)) => {
            targets.iter().try_for_each(|target| convert_part(vm, from.clone(), to.field(target)?, ndim))
        }
        _ => Err(super::rules::refusal(vm, from, to.dtype(), "unsafe")),
    }
}

/// The axes after the first `ndim` are those of subarrays. They are broadcast, cut short or padded with zeros.
fn convert_part(vm: &mut Vm, mut from: Array, mut to: Array, ndim: usize) -> PyResult<()> {
    vm.charge(1)?;
    if to.kind() == Kind::Object && to.ndim() == ndim && from.ndim() > ndim {
        return box_subarrays(vm, &from, &to);
    }
    if from.is_empty() || from.shape()[ndim..] != to.shape()[ndim..] {
        to.assign(vm, &Array::zeros_of_size(&[], to.dtype().clone(), None)?)?;
    }
    if from.is_empty() {
        return Ok(());
    }
    while from.ndim() > to.ndim() {
        from = from.indexed(ndim, 0);
    }
    while from.ndim() < to.ndim() {
        from = from.with_new_axis(ndim)?;
    }
    for axis in ndim..to.ndim() {
        if from.shape()[axis] != 1 {
            let len = from.shape()[axis].min(to.shape()[axis]);
            (from, to) = (from.sliced(axis, 0, 1, len), to.sliced(axis, 0, 1, len));
        }
    }
    to.assign(vm, &from)
}

/// Each object of `to` becomes a copy of what `from` has in its further dimensions.
fn box_subarrays(vm: &mut Vm, from: &Array, to: &Array) -> PyResult<()> {
    let ((outer_shape, shape), (outer_strides, strides)) =
        (from.shape().split_at(to.ndim()), from.strides().split_at(to.ndim()));
    for (source, target) in Cursor::new(from.offset(), outer_shape, outer_strides).zip(to.cursor()) {
        vm.charge(1)?;
        let subarray = from.viewed(from.dtype().clone(), source, shape.into(), strides.into())?;
        to.set_object_at(target, NdArray::new(subarray.copy(vm, Order::C)?).into())?;
    }
    Ok(())
}

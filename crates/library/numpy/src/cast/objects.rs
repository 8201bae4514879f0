//! Casts to and from Python objects.

use super::Texts;
use crate::array::BLOCK_BYTES;
use crate::prelude::*;
use crate::scalar;

/// Boxes each of the items, which are `T`s.
fn boxed<T: Element>(vm: &mut Vm, array: &Array, objects: &mut HeapVec<Value>, make: fn(T) -> Value) -> PyResult<()> {
    for block in array.elements::<T>(vm)?.chunks(BLOCK_BYTES) {
        vm.charge_items(block.len())?;
        objects.extend(block.iter().map(|item| make(*item)));
    }
    Ok(())
}

pub(super) fn to_objects(vm: &mut Vm, from: &Array, to: &Array) -> PyResult<()> {
    let mut objects = HeapVec::new();
    objects.grow(from.len())?;
    match from.kind() {
        Kind::Bool => boxed(vm, from, &mut objects, |truth: Bool| truth.get().into())?,
        Kind::Float32 | Kind::Float64 => boxed(vm, from, &mut objects, Value::float)?,
        kind if kind.is_integer() && super::is_safe_kind(kind, Kind::Int64) => {
            boxed(vm, from, &mut objects, Value::int)?
        }
        Kind::Unicode => {
            let mut texts = Texts::of(vm, from)?;
            for index in 0..from.len() {
                objects.push(new_str(texts.get(vm, index)?.unwrap_or_default())?.into());
            }
        }
        kind => {
            // The tuple of a structured item holds views of its subarrays.
            let source = if kind == Kind::Void { from.copy(vm, Order::C)? } else { from.clone() };
            for offset in source.cursor() {
                vm.charge(1)?;
                objects.push(scalar::item(vm, &source, offset)?);
            }
        }
    }
    store(to, objects)
}

/// Moves `objects` into the array, in C order.
fn store(array: &Array, objects: HeapVec<Value>) -> PyResult<()> {
    array.write_objects(|places| {
        array.cursor().zip(objects).for_each(|(offset, object)| places[offset / crate::array::OBJECT_SIZE] = object);
    })
}

/// Stores the objects if `unbox` takes them all, and says whether it did.
fn unboxed<T: Element>(vm: &mut Vm, from: &Array, to: &Array, unbox: fn(&Value) -> Option<T>) -> PyResult<bool> {
    from.with_objects(vm, |vm, objects| {
        vm.charge_items(objects.len())?;
        if !objects.iter().all(|object| unbox(object).is_some()) {
            return Ok(false);
        }
        to.modify(vm, |_, places: &mut [T]| {
            places.iter_mut().zip(objects.iter().filter_map(unbox)).for_each(|(place, item)| *place = item);
            Ok(true)
        })
    })
}

pub(super) fn from_objects(vm: &mut Vm, from: &Array, to: &Array) -> PyResult<()> {
    let float = |object: &Value| object.as_float().or_else(|| Some(object.as_small_int()? as f64));
    let is_done = match to.kind() {
        Kind::Float64 => unboxed(vm, from, to, float)?,
        Kind::Int64 => unboxed(vm, from, to, Value::as_small_int)?,
        Kind::Bool => unboxed(vm, from, to, |object| object.as_bool().map(Bool::from))?,
        _ => false,
    };
    if is_done {
        return Ok(());
    }
    for (source, target) in from.cursor().zip(to.cursor()) {
        vm.charge(1)?;
        scalar::set(vm, to, target, &from.object_at(source)?)?;
    }
    Ok(())
}

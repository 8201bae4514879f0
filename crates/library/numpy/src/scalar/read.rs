//! Reading one item of an array.

use montane_text::utf8;

use super::{BYTES_, Number, STR_, Void, time};
use crate::datetime;
use crate::prelude::*;

/// The item as `array[i]` gives it: a numpy scalar, or the object itself. A structured one is a view whose `base` is
/// `owner`, the ndarray that holds `array`, if there is one.
#[inline(always)]
pub fn get(vm: &mut Vm, array: &Array, offset: usize, owner: Option<&Ref<NdArray>>) -> PyResult<Value> {
    match (array.kind(), array.dtype().is_swapped()) {
        (Kind::Float64, false) => Number::new(array.read_at::<f64>(offset)?).value(vm),
        (Kind::Int64, false) => Number::new(array.read_at::<i64>(offset)?).value(vm),
        _ => get_other(vm, array, offset, owner),
    }
}

#[inline(never)]
fn get_other(vm: &mut Vm, array: &Array, offset: usize, owner: Option<&Ref<NdArray>>) -> PyResult<Value> {
    match array.kind() {
        kind if kind.is_number() => Number::read(array, offset)?.value(vm),
        Kind::Unicode => Str::with_class(&STR_, &*text(vm, array, offset)?).map(Value::from),
        Kind::Bytes => with_bytes(vm, array, offset, |bytes| {
            let mut copy = HeapVec::new();
            copy.add_all(without_padding(bytes))?;
            Bytes::with_class(&BYTES_, copy).map(Value::from)
        }),
        Kind::Datetime | Kind::Timedelta => time(array.dtype().clone(), count(array, offset)?),
        Kind::Void => Void::of_item(vm, array.at_offset(offset)?, owner),
        _ => array.object_at(offset),
    }
}

/// The item as `array.item(i)` gives it: a Python object.
#[inline]
pub fn item(vm: &mut Vm, array: &Array, offset: usize) -> PyResult<Value> {
    match array.kind() {
        Kind::LongDouble | Kind::CLongDouble => get(vm, array, offset, None),
        kind if kind.is_number() => Number::read(array, offset).map(Number::item),
        _ => other_item(vm, array, offset),
    }
}

fn other_item(vm: &mut Vm, array: &Array, offset: usize) -> PyResult<Value> {
    match (array.kind(), array.dtype().fields()) {
        (Kind::Object | Kind::String, _) => array.object_at(offset),
        (Kind::Unicode, _) => text(vm, array, offset).map(Value::from),
        (Kind::Bytes, _) => with_bytes(vm, array, offset, |bytes| Ok(Bytes::new(without_padding(bytes))?.into())),
        (kind @ (Kind::Datetime | Kind::Timedelta), _) => {
            datetime::to_object(vm, kind, count(array, offset)?, array.dtype().unit())
        }
        (_, None) => with_bytes(vm, array, offset, |bytes| Ok(Bytes::new(bytes)?.into())),
        (_, Some(fields)) => {
            vm.charge(fields.len())?;
            let record = array.at_offset(offset)?;
            let part = |field| match record.field(field)? {
                part if part.ndim() == 0 => item(vm, &part, part.offset()),
                part => part.copy(vm, Order::C).map(Value::from),
            };
            Ok(Tuple::from_items(fields.iter().map(part).collect::<PyResult<Vec<_>>>()?)?.into())
        }
    }
}

fn count(array: &Array, offset: usize) -> PyResult<i64> {
    array.read_at::<i64>(offset).map(|count| if array.dtype().is_swapped() { count.swap_bytes() } else { count })
}

fn with_bytes<R>(vm: &mut Vm, array: &Array, offset: usize, read: impl FnOnce(&[u8]) -> PyResult<R>) -> PyResult<R> {
    vm.charge_bytes(array.item_size())?;
    let bytes = array.memory().bytes()?;
    read(bytes.get(offset..).and_then(|rest| rest.get(..array.item_size())).unwrap_or_default())
}

/// Without the zeros at the end.
pub(super) fn without_padding(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

fn text(vm: &mut Vm, array: &Array, offset: usize) -> PyResult<Ref<Str>> {
    let decode = if array.dtype().is_swapped() { u32::from_be_bytes } else { u32::from_le_bytes };
    with_bytes(vm, array, offset, |bytes| {
        let characters = &bytes.as_chunks().0[..without_padding(bytes).len().div_ceil(4)];
        reserve(4 * characters.len())?;
        let (mut text, mut buffer) = (smallvec::SmallVec::<[u8; 64]>::new(), [0; 4]);
        for &character in characters {
            match decode(character) {
                ascii @ ..0x80 => text.push(ascii as u8),
                point @ ..=0x10ffff => text.extend_from_slice(utf8::encode(point, &mut buffer)),
                point => return Err(value_error!("character U+{point:x} is not in range [U+0000; U+10ffff]")),
            }
        }
        Ok(Str::from_counted(&text, characters.len()))
    })
}

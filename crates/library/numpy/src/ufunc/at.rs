//! `ufunc.at`

use montane_arrays::cast::Mishaps;
use montane_arrays::loops::Kernel;

use super::arguments::Options;
use super::blocks::{Reader, Scratch, is_aligned};
use super::elementwise::{Arrays, compute, prepare, ready, settle};
use super::fold::Folder;
use super::{Body, Callee, Faults, Plan, overrides};
use crate::prelude::*;
use crate::{cast, coerce, index};

/// For each item that `key` selects, its offset in the memory.
fn offsets(vm: &mut Vm, array: &Array, key: &Value) -> PyResult<Array> {
    let mut total: Option<Array> = None;
    for axis in 0..array.ndim() {
        let (positions, len, stride) = (positions(vm, array, key, axis)?, array.shape()[axis], array.strides()[axis]);
        let steps = positions.elements::<i64>(vm)?;
        let known = total.as_ref().map(|total| total.elements::<i64>(vm)).transpose()?;
        vm.charge_items(steps.len())?;
        total = Some(Array::build::<i64>(positions.shape(), |offsets| {
            for (place, (offset, &step)) in offsets.iter_mut().zip(steps.iter()).enumerate() {
                let start = known.as_ref().and_then(|known| known.get(place).copied()).unwrap_or(array.offset() as i64);
                *offset = start + index::position(step, axis, len)? as i64 * stride as i64;
            }
            Ok(())
        })?);
    }
    total.map_or_else(|| select(vm, Array::from_slice(&[array.offset() as i64])?.indexed(0, 0), key), Ok)
}

fn select(vm: &mut Vm, array: Array, key: &Value) -> PyResult<Array> {
    let selected = index::get(vm, &NdArray::new(array), key)?;
    coerce::array(vm, &selected, None)
}

/// Where each selected item lies along one axis. The positions may be negative or out of range.
fn positions(vm: &mut Vm, array: &Array, key: &Value, axis: usize) -> PyResult<Array> {
    let entries = key.exact::<Tuple>().map_or(std::slice::from_ref(key), |entries| &entries[..]);
    if entries.len() == array.ndim()
        && entries.iter().all(|entry| entry.is_int() || entry.has_class(&LIST) || entry.has_class(&NDARRAY))
    {
        let arrays = entries.iter().map(|entry| coerce::array(vm, entry, None)).collect::<PyResult<Vec<_>>>()?;
        if arrays.iter().all(|entry| entry.kind().is_integer())
            && let Ok(mut all) = Array::broadcast_together(&arrays.iter().collect::<Vec<_>>())
        {
            return Ok(all.swap_remove(axis));
        }
    }
    let counts = Array::build::<i64>(&array.shape()[axis..=axis], |counts| {
        counts.iter_mut().zip(0..).for_each(|(place, count)| *place = count);
        Ok(())
    })?;
    let spread = (1..array.ndim() - axis).try_fold(counts, Array::with_new_axis)?;
    select(vm, super::elementwise::broadcast(spread, array.shape())?, key)
}

/// For an array that has the loop's dtype, or holds real numbers as the loop does. `operand` has other memory.
fn update_blocks(
    vm: &mut Vm,
    kernel: Kernel,
    plan: &Plan,
    array: &Array,
    offsets: &[i64],
    operand: Option<&Array>,
) -> PyResult<Faults> {
    let (mut folder, size, kind) =
        (Folder::new(vm, kernel, plan)?, array.item_size(), plan.dtypes[plan.dtypes.len() - 2].kind());
    let mut reader = operand.map(|operand| Reader::new(operand, kind)).transpose()?;
    let (mut item, mut indices) = (Scratch::default(), Vec::new());
    let is_even =
        array.offset().is_multiple_of(size) && array.strides().iter().all(|stride| stride % size as isize == 0);
    let (own, mut mishaps) = (plan.dtypes[0].kind(), Mishaps::default());
    let casts =
        cast::loop_for(array.kind(), own).zip(cast::loop_for(own, array.kind())).filter(|_| array.kind() != own);
    array.write_bytes(|bytes| {
        let whole = bytes.len() / size * size;
        for offsets in offsets.chunks(1024) {
            vm.charge(offsets.len())?;
            let items = reader.as_mut().map_or(&[][..], |reader| reader.next(offsets.len()));
            if let Some(folds) = kernel.folds.filter(|_| casts.is_none() && is_even && is_aligned(bytes, array.kind()))
            {
                indices.clear();
                indices.extend(offsets.iter().map(|&offset| offset as usize >> size.trailing_zeros()));
                folder.faults |= (folds.scatter)(&mut bytes[..whole], &indices, items);
                continue;
            }
            for (index, &offset) in offsets.iter().enumerate() {
                let (place, item) = (&mut bytes[offset as usize..][..size], item.bytes(own.size()));
                match casts {
                    Some((widen, _)) => widen(place, item, &mut mishaps),
                    None => item.copy_from_slice(place),
                }
                folder.step(item, items.get(index * kind.size()..).unwrap_or_default());
                match casts {
                    Some((_, narrow)) => narrow(item, place, &mut mishaps),
                    None => place.copy_from_slice(item),
                }
            }
        }
        Ok(folder.faults | Faults::OVERFLOW.when(mishaps.overflow) | Faults::INVALID.when(mishaps.invalid))
    })?
}

/// Each item is cast to the loop's dtype and back.
fn update_each(
    vm: &mut Vm,
    callee: Callee<'_>,
    plan: &Plan,
    array: &Array,
    offsets: &[i64],
    operand: Option<&Array>,
) -> PyResult<Faults> {
    let (mut all, mut cursor) = (Faults::NONE, operand.map(Array::cursor));
    for &offset in offsets {
        vm.charge(50)?;
        let place = array.at_offset(offset as usize)?;
        let mut inputs = Arrays::from_elem(ready(vm, plan, place.clone(), &plan.dtypes[0])?, 1);
        if let Some((operand, offset)) = operand.zip(cursor.as_mut().and_then(Cursor::next)) {
            inputs.push(operand.at_offset(offset)?);
        }
        let (results, faults) = compute(vm, callee, plan, &inputs, &[])?;
        place.assign(vm, &results[0])?;
        all |= faults;
    }
    Ok(all)
}

fn check(callee: Callee<'_>, has_operand: bool) -> PyResult<()> {
    let name = callee.name();
    Err(match (callee.definition.signature, callee.nin(), has_operand) {
        (Some(signature), ..) => {
            type_error!(
                "{name}.at does not support ufunc with non-trivial signature: {name} has signature {signature}."
            )
        }
        (_, 0 | 3.., _) => value_error!("Only unary and binary ufuncs supported at this time"),
        _ if callee.nout() != 1 => value_error!("Only single output ufuncs supported at this time"),
        (_, 2, false) => value_error!("second operand needed for ufunc"),
        (_, 1, true) => value_error!("second operand provided when ufunc is unary"),
        _ => return Ok(()),
    })
}

pub(super) fn start(vm: &mut Vm, callee: Callee<'_>, target: &Value, key: &Value, operand: Option<&Value>) -> Step {
    check(callee, operand.is_some())?;
    let args: Vec<Value> = [target, key].into_iter().chain(operand).cloned().collect();
    if let Some(step) = overrides::start(vm, callee, s!("at"), &args, &[], &mut std::iter::empty(), None) {
        return step;
    }
    let array = target.downcast::<NdArray>().ok_or_else(|| type_error!("first operand must be array"))?.get();
    array.check_writeable("ufunc.at: operand")?;
    let values: Vec<Value> = [array.clone().into()].into_iter().chain(operand.cloned()).collect();
    let (plan, inputs) = prepare(vm, callee, &values, &Options { casting: Casting::Unsafe, ..Options::new(callee) })?;
    let operand = inputs.get(1).cloned();
    let offsets = offsets(vm, &array, key)?;
    let fitted = |vm: &mut Vm, operand: Array| {
        let own = if operand.memory().is(array.memory()) { operand.copy(vm, Order::Keep)? } else { operand };
        let fitted = ready(vm, &plan, own, &plan.dtypes[1])?.broadcast_to(offsets.shape());
        fitted.ok_or_else(|| value_error!("array is not broadcastable to correct shape"))
    };
    let operand = operand.map(|operand| fitted(vm, operand)).transpose()?;
    let (offsets, result) = (offsets.elements::<i64>(vm)?, &plan.dtypes[callee.nin()]);
    let is_real = |dtype: &DType| dtype.kind().is_number() && !dtype.kind().is_complex() && !dtype.is_swapped();
    let faults = match plan.body {
        Body::Blocks(kernel)
            if result.same_as(&plan.dtypes[0])
                && (array.dtype().same_as(result) || is_real(array.dtype()) && is_real(result)) =>
        {
            update_blocks(vm, kernel, &plan, &array, &offsets, operand.as_ref())?
        }
        _ => update_each(vm, callee, &plan, &array, &offsets, operand.as_ref())?,
    };
    settle(vm, callee, &plan, faults, "at").map(|()| Flow::ready(()))
}

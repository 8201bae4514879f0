//! `argmax` and `argmin`.

use montane_arrays::loops::{Kernel, table};

use super::blocks::{Reader, is_aligned};
use super::catalog::{GREATER, LESS};
use super::methods::along;
use crate::dtype::Absence;
use crate::prelude::*;
use crate::scalar::Number;
use crate::{cast, coerce};

/// The most items that are searched between two looks at the limits.
const PIECE: usize = 1 << 16;

fn locate_numbers(
    vm: &mut Vm,
    rows: &Array,
    locate: table::Locate,
    extreme: Kernel,
    is_largest: bool,
    found: &mut [i64],
) -> PyResult<()> {
    let (width, size) = (rows.len() / found.len(), rows.item_size());
    let mut reader = Reader::new(rows, rows.kind())?;
    if width <= PIECE {
        for found in found.chunks_mut((2048 / width).max(1)) {
            vm.charge_items(found.len() * (width + 8))?;
            let mut block = reader.next(found.len() * width);
            for found in found {
                let (row, rest) = block.split_at(width * size);
                (*found, block) = (locate(row, extreme, is_largest) as i64, rest);
            }
        }
        return Ok(());
    }
    for found in found {
        // The best item so far, and the best of the next piece.
        let mut pair = [0u64; 4];
        let pair = &mut bytemuck::bytes_of_mut(&mut pair)[..2 * size];
        for start in (0..width).step_by(PIECE) {
            vm.charge_items(PIECE)?;
            let piece = reader.next(PIECE.min(width - start));
            let index = locate(piece, extreme, is_largest);
            pair[size..].copy_from_slice(&piece[index * size..][..size]);
            if start == 0 || locate(pair, extreme, is_largest) == 1 {
                pair.copy_within(size.., 0);
                *found = (start + index) as i64;
            }
        }
    }
    Ok(())
}

/// Objects and strings are compared by Python's rules, and by their ufuncs if they may be missing.
fn locate_others(vm: &mut Vm, rows: &Array, is_largest: bool, count: usize) -> PyResult<Vec<i64>> {
    if rows.kind() == Kind::Void {
        return Err(type_error!("data type not ordered"));
    }
    let (items, mut found) = (rows.objects(vm)?, Vec::new());
    let (op, ufunc) = if is_largest { (CompareOp::Gt, &GREATER) } else { (CompareOp::Lt, &LESS) };
    let beats = |vm: &mut Vm, item: usize, best: usize| {
        if rows.dtype().missing().is_none() {
            return vm.compare(op, &items[item], &items[best]);
        }
        if rows.dtype().absence() == Some(Absence::Opaque) && [item, best].iter().any(|&at| !items[at].has_class(&STR))
        {
            return Err(value_error!("Cannot compare null that is not a nan-like value"));
        }
        let pair = [rows.at_offset(rows.offset_of(item))?.into(), rows.at_offset(rows.offset_of(best))?.into()];
        ufunc.call(vm, &pair).and_then(|verdict| vm.truth(&verdict))
    };
    let width = items.len() / count;
    for start in (0..items.len()).step_by(width) {
        let mut best = start;
        for item in start + 1..start + width {
            vm.charge(1)?;
            best = if beats(vm, item, best)? { item } else { best };
        }
        found.add((best - start) as i64)?;
    }
    Ok(found)
}

fn loops(kind: Kind, is_largest: bool) -> Option<(table::Locate, Kernel)> {
    let extreme = if is_largest { table::maximum } else { table::minimum };
    table::locate(kind.code()).zip(extreme(&[kind.code()]))
}

/// The index of the extreme of each row along the last axis, which is not empty.
fn locate(vm: &mut Vm, rows: Array, is_largest: bool, shape: &[usize]) -> PyResult<Array> {
    let count = shape.iter().product();
    if count == 0 {
        return Array::zeros(shape, Kind::Int64);
    }
    let Some((locate, extreme)) = loops(rows.kind(), is_largest) else {
        return Array::from_slice(&locate_others(vm, &rows, is_largest, count)?)?.reshaped(vm, shape);
    };
    let native = rows.dtype().native()?;
    let rows = rows.into_dtype(vm, &native)?;
    Array::build(shape, |found| locate_numbers(vm, &rows, locate, extreme, is_largest, found))
}

/// Among all the items of a plain array of numbers, if they are few and lie in C order without gaps.
fn locate_at_once(vm: &mut Vm, this: &Ref<NdArray>, is_largest: bool) -> PyResult<Option<usize>> {
    let array = this.borrow();
    let is_plain = this.as_value().has_class(&NDARRAY) && array.len() <= PIECE && !array.dtype().is_swapped();
    let Some((extent, (locate, extreme))) =
        array.plain_extent().filter(|_| is_plain).zip(loops(array.kind(), is_largest))
    else {
        return Ok(None);
    };
    vm.charge_items(array.len())?;
    let bytes = array.memory().bytes()?;
    Ok(Some(&bytes[extent])
        .filter(|items| is_aligned(items, array.kind()))
        .map(|items| locate(items, extreme, is_largest)))
}

fn find(
    vm: &mut Vm,
    this: &Ref<NdArray>,
    axis: Option<&Value>,
    out: Option<&Value>,
    keepdims: bool,
    is_largest: bool,
) -> PyResult<Value> {
    let (name, ndim) = (if is_largest { "argmax" } else { "argmin" }, this.borrow().ndim());
    if axis.is_none()
        && out.is_none()
        && !keepdims
        && let Some(index) = locate_at_once(vm, this, is_largest)?
    {
        return Number::new(index as i64).value(vm);
    }
    let (array, along) = along(vm, this, axis)?;
    if array.shape()[along] == 0 {
        return Err(value_error!("attempt to get {name} of an empty sequence"));
    }
    let mut shape = Shape::from_slice(array.shape());
    match keepdims {
        true if axis.is_none() || ndim == 0 => shape = Shape::from_elem(1, ndim),
        true => shape[along] = 1,
        false => drop(shape.remove(along)),
    }
    let found = locate(vm, array.with_axis_moved(along, array.ndim() - 1), is_largest, &shape)?;
    let Some(out) = out else {
        return NdArray::derived(vm, this, found).and_then(|found| NdArray::or_scalar(vm, found));
    };
    out.downcast::<NdArray>().ok_or_else(|| type_error!("output must be an array"))?;
    let target = coerce::array(vm, out, None)?;
    if *target.shape() != *shape {
        return Err(value_error!("output array does not match result of np.{name}."));
    }
    cast::check(vm, &target, found.dtype(), Casting::Safe)?;
    target.assign(vm, &found).map(|()| out.clone())
}

#[members(NDARRAY)]
impl Methods {
    fn argmax(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named] axis: Option<&Value>,
        #[named] out: Option<&Value>,
        #[keyword]
        #[default(false)]
        keepdims: bool,
    ) -> PyResult<Value> {
        find(vm, this, axis, out, keepdims, true)
    }

    fn argmin(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named] axis: Option<&Value>,
        #[named] out: Option<&Value>,
        #[keyword]
        #[default(false)]
        keepdims: bool,
    ) -> PyResult<Value> {
        find(vm, this, axis, out, keepdims, false)
    }
}

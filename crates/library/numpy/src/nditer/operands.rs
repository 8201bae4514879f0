//! Which dtype an iterator shows of each operand, and whether that takes a copy.

use super::options::{Access, Flags, Wanted};
use crate::cast::{self, Operand};
use crate::prelude::*;

fn check(wanted: &Wanted, flags: Flags) -> PyResult<()> {
    let access = wanted.access;
    let has_objects = wanted.dtype.as_ref().is_some_and(DType::has_objects);
    let (has_objects, array) = match wanted.object.as_ref().map(|object| object.get()) {
        Some(array) => (has_objects || array.dtype().has_objects(), Some(array)),
        None => (has_objects, None),
    };
    match array {
        None if !access.allocate => {
            Err(value_error!("Iterator operand was NULL, but neither the ALLOCATE nor the VIRTUAL flag was specified"))
        }
        None if access.reads() && flags.buffered && !flags.delay_bufalloc => Err(value_error!(
            "Automatic allocation was requested for an iterator operand, and it was flagged as readable, but \
             buffering  without delayed allocation was enabled"
        )),
        Some(array) if access.writes() && !array.is_writeable() => {
            array.check_writeable("operand array with iterator write flag set")
        }
        Some(array) if array.is_empty() && !flags.zerosize_ok => {
            Err(value_error!("Iteration of zero-sized operands is not enabled"))
        }
        _ if has_objects && !flags.refs_ok => Err(type_error!(
            "Iterator operand or requested dtype holds references, but the NPY_ITER_REFS_OK flag was not enabled"
        )),
        _ => Ok(()),
    }
}

fn check_masks(all: &[Wanted]) -> PyResult<()> {
    let masks = all.iter().filter(|wanted| wanted.access.arraymask).count();
    let problem = match (masks, all.iter().any(|wanted| wanted.access.writemasked)) {
        (2.., _) => "Only one iterator operand may receive an ARRAYMASK flag",
        (0, true) => {
            "An iterator operand was flagged as WRITEMASKED, but no ARRAYMASK operand was given to supply the mask"
        }
        (1, false) => {
            "An iterator operand was flagged as the ARRAYMASK, but no WRITEMASKED operands were given to use the mask"
        }
        _ => return Ok(()),
    };
    Err(value_error!("{problem}"))
}

fn own_dtype(vm: &mut Vm, wanted: &Wanted) -> PyResult<Option<DType>> {
    let dtype = match (wanted.object.as_ref().map(|object| object.get()), &wanted.dtype) {
        (Some(array), Some(dtype)) => cast::adapt(vm, &array, dtype)?,
        (Some(array), None) => array.dtype().clone(),
        (None, Some(dtype)) => dtype.clone(),
        (None, None) => return Ok(wanted.access.arraymask.then(|| Kind::Bool.into())),
    };
    if wanted.access.nbo { dtype.native().map(Some) } else { Ok(Some(dtype)) }
}

/// The dtype that each operand is shown as.
pub fn dtypes(vm: &mut Vm, all: &[Wanted], flags: Flags) -> PyResult<Vec<DType>> {
    all.iter().try_for_each(|wanted| check(wanted, flags))?;
    check_masks(all)?;
    let own = all.iter().map(|wanted| own_dtype(vm, wanted)).collect::<PyResult<Vec<_>>>()?;
    if !flags.common_dtype && own.iter().all(Option::is_some) {
        return Ok(own.into_iter().flatten().collect());
    }
    let inputs = own.iter().zip(all).filter(|(_, wanted)| flags.common_dtype || wanted.access.reads());
    let inputs: Vec<DType> = inputs.filter_map(|(dtype, _)| dtype.clone()).collect();
    let common = match &inputs[..] {
        [] => return Err(type_error!("no arrays or types available to calculate result type")),
        [only] => only.clone(),
        _ => cast::promote_all(vm, &inputs.into_iter().map(Operand::Strong).collect::<Vec<_>>())?,
    };
    Ok(own.into_iter().map(|own| own.filter(|_| !flags.common_dtype).unwrap_or_else(|| common.clone())).collect())
}

/// Whether the items of operand number `nth` cannot be shown as they are.
pub fn needs_cast(
    vm: &mut Vm,
    nth: usize,
    array: &Array,
    access: Access,
    dtype: &DType,
    rule: Casting,
) -> PyResult<bool> {
    let own = array.dtype();
    if own.same_as(dtype) {
        return Ok(access.aligned && !array.is_aligned());
    }
    let because = format!("according to the rule '{}'", rule.name());
    if access.reads() && !cast::can_cast(vm, own, dtype, rule)? {
        let (from, to) = (own.repr(vm)?, dtype.repr(vm)?);
        return Err(type_error!("Iterator operand {nth} dtype could not be cast from {from} to {to} {because}"));
    }
    if access.writes() && !cast::can_cast(vm, dtype, own, rule)? {
        let (from, to) = (dtype.repr(vm)?, own.repr(vm)?);
        return Err(type_error!(
            "Iterator requested dtype could not be cast from {from} to {to}, the operand {nth} dtype, {because}"
        ));
    }
    Ok(true)
}

/// Whether operand number `nth` is written where another, which is not a copy, is read.
pub fn overlaps(vm: &mut Vm, all: &[Wanted], nth: usize) -> PyResult<bool> {
    let own = &all[nth];
    let Some(written) = own.object.as_ref().filter(|_| own.access.writes()) else { return Ok(false) };
    vm.charge(all.len())?;
    for (_, other) in all.iter().enumerate().filter(|&(index, other)| index != nth && other.access.reads()) {
        let Some(read) = other.object.as_ref().filter(|read| read.borrow().may_overlap(&written.borrow())) else {
            continue;
        };
        let array = written.get();
        let is_elementwise = own.access.overlap_assume_elementwise && other.access.overlap_assume_elementwise;
        if is_elementwise && array.coincides(&read.borrow()) && !array.strides().contains(&0) {
            continue;
        }
        let may_share = vm.import_attr("numpy._core._multiarray_umath", s!("may_share_memory"))?;
        let verdict = vm.call(&may_share, &[written.into(), read.into(), 1.into()])?;
        if vm.truth(&verdict)? {
            return Ok(true);
        }
    }
    Ok(false)
}

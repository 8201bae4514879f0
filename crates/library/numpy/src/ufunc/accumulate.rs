//! `ufunc.accumulate` and `ufunc.reduceat`.

use montane_arrays::loops::{Kernel, Layout};

use super::elementwise::{compute, layout, settle};
use super::fold::{self, Folder};
use super::general::unpermuted;
use super::reduce::{Bound, cannot_broadcast, plan};
use super::{Body, Callee, Definition, Faults, Plan, objects};
use crate::arguments::{axis_mask, flat};
use crate::array::BLOCK_BYTES;
use crate::coerce;
use crate::prelude::*;

/// What both methods make of their arguments.
struct Setup {
    array: Array,
    axis: usize,
    kind: Option<Kind>,
    method: &'static str,
}

impl Setup {
    fn new(vm: &mut Vm, method: &'static str, bound: &Bound<'_>) -> PyResult<Self> {
        let (kind, array, first) = (bound.kind(vm)?, coerce::array(vm, &bound.input(0), None)?, Value::int(0));
        let axes =
            axis_mask(vm, Some(bound.get("axis").unwrap_or(&first)).filter(|axis| !axis.is_none()), array.ndim())?;
        let mut chosen = (0..axes.len()).filter(|&axis| axes[axis]);
        match (chosen.next(), chosen.next()) {
            _ if array.ndim() == 0 => Err(type_error!("cannot {method} on a scalar")),
            (Some(axis), None) => Ok(Self { array, axis, kind, method }),
            _ => Err(value_error!("{method} does not allow multiple axes")),
        }
    }

    /// For a result of `shape`.
    fn plan(&self, vm: &mut Vm, callee: Callee<'_>, out: Option<&Array>, shape: &[usize]) -> PyResult<Plan> {
        let dtype = out.map(|out| out.dtype().clone());
        let plan = plan(vm, callee, self.method, self.array.dtype(), dtype, self.kind, Casting::Unsafe)?;
        out.filter(|out| out.shape() != shape).map_or(Ok(plan), |out| Err(cannot_broadcast(out.shape(), shape)))
    }
}

/// Accumulates in place, in slabs of `len` rows of `width` items.
fn scan_blocks(
    vm: &mut Vm,
    kernel: Kernel,
    folder: &mut Folder,
    results: &Array,
    len: usize,
    width: usize,
) -> PyResult<()> {
    let row = width * results.item_size();
    results.write_bytes(|bytes| {
        for slab in bytes.chunks_exact_mut(len * row) {
            let together = if kernel.folds.is_some() { (16 * BLOCK_BYTES / row).max(1) } else { 1 };
            for start in (0..len - 1).step_by(together) {
                let rows = &mut slab[start * row..(start + together + 1).min(len) * row];
                vm.charge_bytes(rows.len() + 64)?;
                match kernel.folds {
                    Some(folds) => (folds.accumulate)(rows, width),
                    None => {
                        let (previous, current) = rows.split_at_mut(row);
                        for (previous, current) in previous.chunks(BLOCK_BYTES).zip(current.chunks_mut(BLOCK_BYTES)) {
                            vm.charge_bytes(current.len())?;
                            folder.step_from(previous, current);
                        }
                    }
                }
            }
        }
        Ok(())
    })?
}

/// `results` starts as a contiguous copy of `array`.
fn scan(vm: &mut Vm, callee: Callee<'_>, plan: &Plan, array: &Array, results: &Array, axis: usize) -> PyResult<Faults> {
    let (len, width) = (results.shape()[axis], results.shape()[axis + 1..].iter().product());
    match plan.body {
        Body::Blocks(kernel) => {
            let mut folder = Folder::new(vm, kernel, plan)?;
            scan_blocks(vm, kernel, &mut folder, results, len, width)?;
            folder.diagnose(vm, &[array], &results.clone().indexed(axis, len - 1))?;
            return Ok(folder.faults);
        }
        Body::Whole(_) => {
            for index in 1..len {
                let rows = [index - 1, index].map(|index| results.clone().indexed(axis, index));
                let (sums, _) = vm.charge(50).and_then(|()| compute(vm, callee, plan, &rows, rows[1].shape()))?;
                rows[1].assign(vm, &sums[0])?;
            }
        }
        body => {
            let rows = |start| {
                results.clone().sliced(axis, start, 1, len - 1).with_axis_moved(axis, results.ndim() - 1).cursor()
            };
            for (previous, place) in rows(0).zip(rows(1)) {
                let total =
                    objects::apply(vm, callee, body, &[results.object_at(previous)?, results.object_at(place)?])?;
                results.set_object_at(place, total)?;
            }
        }
    }
    Ok(Faults::NONE)
}

pub(super) fn start(vm: &mut Vm, callee: Callee<'_>, args: Args<'_>) -> Step {
    let names = [s!("array"), s!("axis"), s!("dtype"), s!("out")];
    let bound = Bound::new(callee, "accumulate", &names, 1, args)?;
    if let Some(step) = bound.start_override(vm, s!("accumulate"), 1) {
        return step;
    }
    let setup = Setup::new(vm, "accumulate", &bound)?;
    bound.finish(vm, |vm, callee, _, out| accumulate(vm, callee, &setup, out))
}

/// `definition.accumulate(array, axis, kind)`, for an axis that the array has.
pub(super) fn along(
    vm: &mut Vm,
    definition: &'static Definition,
    array: Array,
    axis: usize,
    kind: Option<Kind>,
) -> PyResult<Array> {
    accumulate(vm, definition.into(), &Setup { array, axis, kind, method: "accumulate" }, None)
}

fn accumulate(vm: &mut Vm, callee: Callee<'_>, setup: &Setup, out: Option<&Array>) -> PyResult<Array> {
    let plan = setup.plan(vm, callee, out, setup.array.shape())?;
    let array = super::elementwise::ready(vm, &plan, setup.array.clone(), &plan.dtypes[0])?;
    let order = layout(Order::Keep, array.ndim(), [&array].into_iter()).unwrap_or_else(|| (0..array.ndim()).collect());
    let arranged = array.permuted(&order).cast(vm, plan.dtypes[0].clone(), Order::C)?;
    if !arranged.is_empty() {
        let axis = order.iter().position(|&axis| axis == setup.axis).unwrap_or(0);
        let faults = scan(vm, callee, &plan, &array, &arranged, axis)?;
        settle(vm, callee, &plan, faults, "accumulate")?;
    }
    Ok(unpermuted(&arranged, &order))
}

/// Each stretch runs to the start of the next, but has at least one item.
fn stretches(starts: &[i64], len: usize) -> impl Iterator<Item = (usize, usize)> {
    let ends = starts.iter().skip(1).map(|&end| end as usize).chain([len]);
    starts.iter().zip(ends).map(|(&start, end)| (start as usize, end.max(start as usize + 1)))
}

/// The reduced axis is last in both arrays, and `results` is contiguous.
fn reduce_stretches(
    vm: &mut Vm,
    callee: Callee<'_>,
    plan: &Plan,
    array: &Array,
    starts: &[i64],
    results: &Array,
) -> PyResult<Faults> {
    let (axis, size) = (array.ndim() - 1, array.item_size());
    let len = array.shape()[axis];
    let Body::Blocks(kernel) = plan.body else {
        for (index, (start, end)) in stretches(starts, len).enumerate() {
            let totals = results.clone().sliced(axis, index, 1, 1);
            fold::reduce(vm, callee, plan, &totals, &array.clone().sliced(axis, start, 1, end - start), None, None)?;
        }
        return Ok(Faults::NONE);
    };
    let (mut folder, copy) = (Folder::new(vm, kernel, plan)?, array.copy(vm, Order::C)?);
    let items = copy.raw::<u8>(vm)?;
    results.write_bytes(|bytes| {
        for (totals, row) in bytes.chunks_exact_mut(starts.len() * size).zip(items.chunks_exact(len * size)) {
            for (total, (start, end)) in totals.chunks_exact_mut(size).zip(stretches(starts, len)) {
                vm.charge_items(end - start + 8)?;
                let (first, rest) = row[start * size..end * size].split_at(size);
                total.copy_from_slice(first);
                // A kernel's own loop is quick, and may sum pairwise, so it takes the stretch whole.
                for piece in rest.chunks(if kernel.folds.is_some() { usize::MAX } else { BLOCK_BYTES }) {
                    vm.charge_bytes(piece.len())?;
                    folder.fold(total, piece, Layout::Rows);
                }
            }
        }
        PyResult::Ok(())
    })??;
    folder.diagnose(vm, &[array], results).map(|()| folder.faults)
}

pub(super) fn start_at(vm: &mut Vm, callee: Callee<'_>, args: Args<'_>) -> Step {
    let names = [s!("array"), s!("indices"), s!("axis"), s!("dtype"), s!("out")];
    let bound = Bound::new(callee, "reduceat", &names, 2, args)?;
    if let Some(step) = bound.start_override(vm, s!("reduceat"), 2) {
        return step;
    }
    let indices = coerce::array_as(vm, &bound.input(1), &Kind::Int64.into(), Casting::Safe)?;
    let indices = flat(indices)?;
    let (setup, starts) = (Setup::new(vm, "reduceat", &bound)?, indices.copy(vm, Order::C)?.elements::<i64>(vm)?);
    let (array, axis, len) = (&setup.array, setup.axis, setup.array.shape()[setup.axis]);
    if let Some(index) = starts.iter().find(|&&start| !usize::try_from(start).is_ok_and(|start| start < len)) {
        return Err(index_error!("index {index} out-of-bounds in {}.reduceat [0, {len})", callee.name()));
    }
    let mut shape = Shape::from_slice(array.shape());
    shape[axis] = starts.len();
    let order: Shape = (0..array.ndim()).filter(|&other| other != axis).chain([axis]).collect();
    bound.finish(vm, |vm, callee, _, out| {
        let plan = setup.plan(vm, callee, out, &shape)?;
        let results = Array::zeros_along(&shape, plan.dtypes[0].clone(), Some(&order))?;
        if !results.is_empty() {
            let array = array.clone().into_dtype(vm, &plan.dtypes[0])?.permuted(&order);
            let faults = reduce_stretches(vm, callee, &plan, &array, &starts, &results.permuted(&order))?;
            settle(vm, callee, &plan, faults, "reduceat")?;
        }
        results.into_contiguous(vm)
    })
}

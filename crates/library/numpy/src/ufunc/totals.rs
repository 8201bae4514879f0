//! The quick way through a reduction of numbers that lie in C order without gaps.

use montane_arrays::loops::{Folds, Layout};
use montane_arrays::ops::Rule;
use montane_arrays::strided;

use super::blocks::is_aligned;
use super::catalog::{ADD, MULTIPLY};
use super::definition::Promotion;
use super::direct::kernel_for;
use super::errstate::heeds_underflow;
use super::resolve::Sort;
use super::{Definition, Identity};
use crate::array::Growing;
use crate::prelude::*;
use crate::scalar::Number;
use crate::select;

/// The most bytes that are reduced without a look at the limits.
const MOST_BYTES: usize = 1 << 20;

struct Totals {
    folds: &'static Folds,
    /// `None` for the extremes, to which it makes no difference that their first item comes twice.
    start: Option<[u8; 16]>,
    bytes: Buffer<'static>,
    extent: std::ops::Range<usize>,
}

impl Totals {
    #[inline(always)]
    fn of(vm: &mut Vm, definition: &'static Definition, array: &Array) -> Option<Self> {
        let (kind, extent) = (array.kind(), array.plain_extent().filter(|extent| extent.len() <= MOST_BYTES)?);
        let widens = kind.size() < 8 && !kind.is_float() && (definition.is(&ADD) || definition.is(&MULTIPLY));
        let is_cast = widens || definition.promotion == Promotion::Logical && kind != Kind::Bool;
        if definition.nin != 2 || is_cast || !kind.is_number() || array.dtype().descriptor().is_some() {
            return None;
        }
        let (kernel, _) =
            kernel_for(definition, &[Sort { kind, is_weak: false }; 2]).filter(|(_, kinds)| kinds[2] == kind)?;
        let start = match definition.identity {
            _ if definition.is(&MULTIPLY) && heeds_underflow(vm).ok()? => return None,
            Identity::Integer(1) => Some(Number::new(1i64).widened(kind).get()),
            Identity::Integer(0) => Some([0; 16]),
            Identity::Truth(truth) => Some(Number::new(Bool::from(truth)).get()),
            Identity::Reorderable => None,
            _ => return None,
        };
        let bytes = array.memory().bytes().ok().filter(|bytes| is_aligned(&bytes[extent.start..], kind))?;
        Some(Self { folds: kernel.folds?, start, bytes, extent })
    }

    /// Reduces the middle one of three axes: `totals` has `inner` items of `size` bytes for each place along the first.
    /// False if a fault may have to be reported, which takes the full call.
    #[inline(always)]
    fn find(&self, totals: &mut [u8], size: usize, len: usize, inner: usize) -> bool {
        let (items, row) = (&self.bytes[self.extent.clone()], inner * size);
        match &self.start {
            Some(start) => strided::fill(totals, &start[..size]),
            None => strided::gather(items, (0..).step_by(len * row), row, totals),
        }
        if inner == 1 {
            (self.folds.reduce)(totals, items, Layout::Rows);
        } else {
            let slabs = totals.chunks_exact_mut(row).zip(items.chunks_exact(len * row));
            slabs.for_each(|(totals, items)| (self.folds.reduce)(totals, items, Layout::Columns));
        }
        let census = if self.folds.rule == Rule::Quiet { Default::default() } else { (self.folds.census)(totals) };
        !census.nan && !census.infinite
    }
}

/// The reduction of all the items, unless it must be made in full.
pub(super) fn of_all(vm: &mut Vm, definition: &'static Definition, this: &Ref<NdArray>) -> PyResult<Option<Number>> {
    if definition.is(&ADD) && this.borrow().kind() == Kind::Bool {
        return select::count_true(vm, &this.get()).map(|count| Some(Number::new(count as i64)));
    }
    let array = this.borrow();
    let Some(totals) = Totals::of(vm, definition, &array).filter(|_| array.ndim() > 0) else { return Ok(None) };
    let (kind, len, mut bits) = (array.kind(), array.len(), [0u64; 2]);
    let is_found = totals.find(&mut bytemuck::bytes_of_mut(&mut bits)[..kind.size()], kind.size(), len, 1);
    vm.charge_items(len).map(|()| is_found.then(|| Number::with_kind(kind, bits)))
}

/// The reduction along the marked axes, if they are side by side, and it need not be made in full.
pub(super) fn along(
    vm: &mut Vm,
    definition: &'static Definition,
    array: &Array,
    axes: &[bool],
    keepdims: bool,
) -> PyResult<Option<Array>> {
    let first = axes.iter().take_while(|&&is_reduced| !is_reduced).count();
    let end = first + axes[first..].iter().take_while(|&&is_reduced| is_reduced).count();
    let totals = (first < end && !axes[end..].contains(&true)).then(|| Totals::of(vm, definition, array)).flatten();
    let Some(totals) = totals else { return Ok(None) };
    let (before, reduced, after) = (&array.shape()[..first], &array.shape()[first..end], &array.shape()[end..]);
    let kept = std::iter::repeat_n(&1, if keepdims { reduced.len() } else { 0 });
    let shape: Shape = before.iter().chain(kept).chain(after).copied().collect();
    let (size, mut results) = (array.item_size(), Growing::new(&shape, array.item_size())?);
    vm.charge_items(array.len())?;
    let room = results.next(shape.iter().product::<usize>() * size);
    let is_found = totals.find(room, size, reduced.iter().product(), after.iter().product());
    Ok(is_found.then(|| results.finish(&shape, array.dtype().clone())))
}

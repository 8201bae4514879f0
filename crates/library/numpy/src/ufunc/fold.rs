//! Combining the items of an array into totals, in the order that numpy does.

use montane_arrays::loops::{Block, Hints, Kernel, Layout, pairwise_split};
use montane_arrays::ops::{Census, Rule};
use smallvec::SmallVec;

use super::blocks::{Reader, Scratch};
use super::elementwise::{broadcast, compute};
use super::errstate::{BUFFER_SIZE, heeds_underflow};
use super::{Body, Callee, Faults, Plan, objects};
use crate::prelude::*;
use crate::select::assign_where;

/// The most items that a kernel is given at once, when they need no copying.
const LONGEST: usize = 1 << 17;

/// Reduces blocks with a kernel, whether or not that has loops of its own for it.
pub(super) struct Folder {
    kernel: Kernel,
    /// Of a total, and of an item.
    sizes: (usize, usize),
    previous: Scratch,
    hints: Hints,
    pub faults: Faults,
}

impl Folder {
    pub fn new(vm: &mut Vm, kernel: Kernel, plan: &Plan) -> PyResult<Self> {
        let hints = Hints { last_is_scalar: false, finds_underflow: heeds_underflow(vm)? };
        let sizes = (plan.dtypes[0].size(), plan.dtypes[plan.dtypes.len() - 2].size());
        Ok(Self { kernel, sizes, previous: Scratch::default(), hints, faults: Faults::NONE })
    }

    /// Replaces each total with the result for it and one item.
    pub fn step(&mut self, totals: &mut [u8], items: &[u8]) {
        let previous = self.previous.bytes(totals.len());
        previous.copy_from_slice(totals);
        self.faults |= (self.kernel.map)(Block { inputs: &[previous, items], output: totals, hints: self.hints });
    }

    /// Replaces each item with the result for one total and it.
    pub fn step_from(&mut self, totals: &[u8], items: &mut [u8]) {
        let previous = self.previous.bytes(items.len());
        previous.copy_from_slice(items);
        self.faults |= (self.kernel.map)(Block { inputs: &[totals, previous], output: items, hints: self.hints });
    }

    pub fn fold(&mut self, totals: &mut [u8], items: &[u8], layout: Layout) {
        let ((total_size, size), count) = (self.sizes, totals.len() / self.sizes.0);
        match (self.kernel.folds, layout) {
            _ if items.is_empty() => {}
            (Some(folds), _) => (folds.reduce)(totals, items, layout),
            (None, Layout::Columns) => items.chunks_exact(count * size).for_each(|row| self.step(totals, row)),
            (None, Layout::Rows) => {
                for (total, row) in totals.chunks_exact_mut(total_size).zip(items.chunks_exact(items.len() / count)) {
                    row.chunks_exact(size).for_each(|item| self.step(total, item));
                }
            }
        }
    }

    /// As [`Self::fold`], for just the items whose flags are set. Each unbroken stretch is folded on its own.
    fn fold_where(&mut self, totals: &mut [u8], items: &[u8], flags: &[u8], layout: Layout) {
        let ((total_size, size), count) = (self.sizes, totals.len() / self.sizes.0);
        let width = if layout == Layout::Rows { flags.len() / count } else { count };
        for (row, flags) in flags.chunks_exact(width).enumerate() {
            let mut start = 0;
            for stretch in flags.chunk_by(|a, b| (*a == 0) == (*b == 0)) {
                let (first, count) = if layout == Layout::Rows { (row, 1) } else { (start, stretch.len()) };
                if stretch[0] != 0 {
                    let items = &items[(row * width + start) * size..][..stretch.len() * size];
                    self.fold(&mut totals[first * total_size..][..count * total_size], items, layout);
                }
                start += stretch.len();
            }
        }
    }

    /// The faults of a kernel's own reducing loops, which are worked out from what went in and what came out.
    pub fn diagnose(&mut self, vm: &mut Vm, sources: &[&Array], results: &Array) -> PyResult<()> {
        let Some(folds) = self.kernel.folds.filter(|folds| folds.rule != Rule::Quiet) else { return Ok(()) };
        let outcome = census(vm, results, results.kind(), folds.census)?;
        if outcome.nan || outcome.infinite || self.hints.finds_underflow {
            let mut operands = Census::default();
            for source in sources {
                operands = operands | census(vm, source, results.kind(), folds.census)?;
            }
            self.faults |= folds.rule.judge(operands, outcome);
        }
        Ok(())
    }
}

/// It stops at the first NaN, which explains any result.
fn census(vm: &mut Vm, array: &Array, kind: Kind, count: fn(&[u8]) -> Census) -> PyResult<Census> {
    let (mut reader, mut all, mut left) = (Reader::new(array, kind)?, Census::default(), array.len());
    while left > 0 && !all.nan {
        let len = left.min(1024);
        vm.charge_items(len)?;
        (all, left) = (all | count(reader.next(len)), left - len);
    }
    Ok(all)
}

/// Feeds the items of an array to a [`Folder`], in C order.
struct Stream<'a> {
    folder: &'a mut Folder,
    items: Reader,
    flags: Option<Reader>,
    kind: Kind,
    /// The most items to take at once.
    most: usize,
}

impl Stream<'_> {
    fn feed(&mut self, vm: &mut Vm, totals: &mut [u8], len: usize, layout: Layout) -> PyResult<()> {
        vm.charge_items(len + 16)?;
        match &mut self.flags {
            Some(flags) => self.folder.fold_where(totals, self.items.next(len), flags.next(len), layout),
            None => self.folder.fold(totals, self.items.next(len), layout),
        }
        Ok(())
    }

    /// Folds a row of any length into one total.
    fn row(&mut self, vm: &mut Vm, total: &mut [u8], len: usize) -> PyResult<()> {
        if len <= self.most {
            return self.feed(vm, total, len, Layout::Rows);
        }
        let is_pairwise = self.flags.is_none() && self.folder.kernel.folds.is_some_and(|folds| folds.is_pairwise);
        let half = pairwise_split(len, if self.kind.is_complex() { 2 } else { 1 });
        if !is_pairwise {
            return self.row(vm, total, half).and_then(|()| self.row(vm, total, len - half));
        }
        let mut sums = [self.negative_zero(), self.negative_zero()];
        let [left, right] = sums.each_mut().map(|sum| &mut bytemuck::bytes_of_mut(sum)[..total.len()]);
        self.row(vm, left, half)?;
        self.row(vm, right, len - half)?;
        self.folder.fold(left, right, Layout::Columns);
        self.folder.fold(total, left, Layout::Columns);
        Ok(())
    }

    fn negative_zero(&self) -> [u64; 2] {
        crate::scalar::Number::nearest(self.kind, -0.0, -0.0).get()
    }

    /// Each total takes `width` items, which numpy would sum apart in `pieces`.
    fn rows(&mut self, vm: &mut Vm, totals: &mut [u8], width: usize, pieces: Pieces) -> PyResult<()> {
        let size = self.kind.size();
        if width <= self.most && width <= pieces.piece {
            let mut groups = totals.chunks_mut(self.most / width * size);
            return groups.try_for_each(|group| self.feed(vm, group, group.len() / size * width, Layout::Rows));
        }
        for total in totals.chunks_exact_mut(size) {
            let mut done = 0;
            while done < width {
                let len = pieces.piece.min(pieces.stretch - done % pieces.stretch);
                self.row(vm, total, len)?;
                done += len;
            }
        }
        Ok(())
    }

    /// Each total takes one item from each of `height` rows.
    fn columns(&mut self, vm: &mut Vm, totals: &mut [u8], mut height: usize) -> PyResult<()> {
        let size = self.kind.size();
        let together = (self.most / (totals.len() / size)).max(1);
        while height > 0 {
            let rows = together.min(height);
            for group in totals.chunks_mut(self.most * size) {
                self.feed(vm, group, group.len() / size * rows, Layout::Columns)?;
            }
            height -= rows;
        }
        Ok(())
    }
}

/// How numpy's buffering cuts the items of one total: into equal stretches, and those into pieces.
#[derive(Clone, Copy)]
struct Pieces {
    stretch: usize,
    piece: usize,
}

impl Pieces {
    /// `even` of the `width` items are evenly spaced.
    fn new(width: usize, even: usize, is_cast: bool) -> Self {
        let is_worth_copying = even < width && (is_cast || 2 * even <= width.min(BUFFER_SIZE));
        match even {
            _ if is_worth_copying && even <= BUFFER_SIZE => Self { stretch: width, piece: BUFFER_SIZE / even * even },
            _ if is_cast => Self { stretch: even, piece: BUFFER_SIZE.min(even) },
            _ => Self { stretch: even, piece: even },
        }
    }
}

/// Neighbouring axes that are all reduced or all kept, from the innermost: their length, and whether they are reduced.
fn groups(shape: &[usize], totals: &[usize]) -> SmallVec<[(usize, bool); 4]> {
    let mut groups = SmallVec::<[(usize, bool); 4]>::new();
    for (&len, &kept) in shape.iter().zip(totals).rev().filter(|&(&len, _)| len > 1) {
        match groups.last_mut() {
            Some((total, is_reduced)) if *is_reduced == (kept == 1) => *total *= len,
            _ => groups.push((len, kept == 1)),
        }
    }
    groups
}

fn fold_blocks(
    vm: &mut Vm,
    folder: &mut Folder,
    kind: Kind,
    totals: &Array,
    array: &Array,
    mask: Option<&Array>,
) -> PyResult<()> {
    let groups = groups(array.shape(), totals.shape());
    let (width, is_reduced) = groups.first().copied().unwrap_or((1, true));
    let (height, size) = (groups.get(1).map_or(1, |&(len, _)| len), totals.item_size());
    let slab = size * if is_reduced { height } else { width };
    let (mut shape, mut strides, mut stride) = (Shape::new(), Strides::new(), slab as isize);
    for &(len, is_reduced) in groups.iter().skip(2) {
        shape.insert(0, len);
        strides.insert(0, if is_reduced { 0 } else { stride });
        stride *= if is_reduced { 1 } else { len as isize };
    }
    let (items, flags) = (Reader::new(array, kind)?, mask.map(|mask| Reader::new(mask, Kind::Bool)).transpose()?);
    let pieces = Pieces::new(width, items.row_len().min(width), array.kind().canonical() != kind.canonical());
    // A sum of halves is rounded only at its end, so it is split as late as can be.
    let is_long = items.is_direct(array) && mask.is_none() || kind == Kind::Float16;
    let most = if is_long { LONGEST } else { 2048 };
    let mut stream = Stream { folder, items, flags, kind: totals.kind(), most };
    totals.write_bytes(|bytes| {
        Cursor::new(totals.offset(), &shape, &strides).try_for_each(|start| match &mut bytes[start..][..slab] {
            totals if is_reduced => stream.rows(vm, totals, width, pieces),
            totals => stream.columns(vm, totals, height),
        })
    })?
}

fn fold_objects(
    vm: &mut Vm,
    callee: Callee<'_>,
    body: Body,
    totals: &Array,
    array: &Array,
    mask: Option<&Array>,
) -> PyResult<()> {
    let mut flags = mask.map(|mask| (mask, mask.cursor()));
    for (place, offset) in broadcast(totals.clone(), array.shape())?.cursor().zip(array.cursor()) {
        if let Some((mask, cursor)) = &mut flags
            && !mask.read_at::<Bool>(cursor.next().unwrap_or_default())?.get()
        {
            vm.charge(1)?;
            continue;
        }
        let total = objects::apply(vm, callee, body, &[totals.object_at(place)?, array.object_at(offset)?])?;
        totals.set_object_at(place, total)?;
    }
    Ok(())
}

/// For a loop that takes whole arrays: it is called once for each place along the reduced axes.
fn fold_slices(
    vm: &mut Vm,
    callee: Callee<'_>,
    plan: &Plan,
    totals: &Array,
    array: &Array,
    mask: Option<&Array>,
) -> PyResult<()> {
    let Some(axis) = (0..array.ndim()).find(|&axis| array.shape()[axis] != totals.shape()[axis]) else {
        let (results, _) = compute(vm, callee, plan, &[totals.clone(), array.clone()], totals.shape())?;
        return match mask {
            Some(mask) => assign_where(vm, totals, &results[0], mask),
            None => totals.assign(vm, &results[0]),
        };
    };
    (0..array.shape()[axis]).try_for_each(|index| {
        vm.charge(50)?;
        let slice = |array: &Array| array.clone().sliced(axis, index, 1, 1);
        fold_slices(vm, callee, plan, totals, &slice(array), mask.map(slice).as_ref())
    })
}

/// The items that are left when each total has started from its first, as views in the order in which they come.
fn after_first(array: &Array, totals: &Array) -> (Array, SmallVec<[Array; 1]>) {
    let (mut first, mut rest) = (array.clone(), SmallVec::new());
    for axis in (0..array.ndim()).filter(|&axis| array.shape()[axis] > totals.shape()[axis]) {
        rest.insert(0, first.clone().sliced(axis, 1, 1, array.shape()[axis] - 1));
        first = first.sliced(axis, 0, 1, 1);
    }
    (first, rest)
}

/// Reduces `array` into `totals`, which is contiguous, has memory of its own, and has length one along the reduced
/// axes. Each total starts from `initial`, or else from its first item. `array` is ready for the plan's loop.
pub(super) fn reduce(
    vm: &mut Vm,
    callee: Callee<'_>,
    plan: &Plan,
    totals: &Array,
    array: &Array,
    initial: Option<&Array>,
    mask: Option<&Array>,
) -> PyResult<Faults> {
    let (first, parts) = match initial {
        _ if totals.is_empty() => return Ok(Faults::NONE),
        Some(initial) => (initial.clone(), SmallVec::from_elem(array.clone(), usize::from(!array.is_empty()))),
        None => after_first(array, totals),
    };
    totals.assign(vm, &first)?;
    let Body::Blocks(kernel) = plan.body else {
        let mut fold = |part| match plan.body {
            Body::Whole(_) => fold_slices(vm, callee, plan, totals, part, mask),
            body => fold_objects(vm, callee, body, totals, part, mask),
        };
        return parts.iter().try_for_each(&mut fold).map(|()| Faults::NONE);
    };
    let mut folder = Folder::new(vm, kernel, plan)?;
    parts.iter().try_for_each(|part| fold_blocks(vm, &mut folder, plan.dtypes[1].kind(), totals, part, mask))?;
    folder.diagnose(vm, &[array, initial.unwrap_or(array)][..1 + usize::from(initial.is_some())], totals)?;
    Ok(folder.faults)
}

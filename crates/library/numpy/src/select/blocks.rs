//! Moves equal blocks of items between scattered places, which is what all selection comes to.

use montane_arrays::by_size;
use montane_arrays::loops::vectorized;

use crate::array::{BLOCK_BYTES, OBJECT_SIZE};
use crate::index::out_of_bounds;
use crate::prelude::*;

/// How many places are worked out at a time.
const BATCH: usize = 128;

/// Positions along an axis, all in range. Negative ones count from its end.
pub struct Positions {
    items: Elements<i64>,
    len: i64,
}

impl Positions {
    /// `axis` is for the message.
    pub fn checked(vm: &mut Vm, positions: &Array, axis: usize, len: usize) -> PyResult<Self> {
        let (items, bound) = (positions.elements::<i64>(vm)?, len as i64);
        // In range, neither the sum nor the difference is negative.
        let excess = |&index: &i64| index.saturating_add(bound) | (bound - 1).wrapping_sub(index);
        for block in items.chunks(BLOCK_BYTES) {
            vm.charge_items(block.len())?;
            let signs = vectorized(
                #[inline(always)]
                || {
                    block
                        .iter()
                        .fold(0, |all, index| all | index.wrapping_add(bound) | (bound - 1).wrapping_sub(*index))
                },
            );
            if signs < 0
                && let Some(&index) = block.iter().find(|index| excess(index) < 0)
            {
                return Err(out_of_bounds(index, axis, len));
            }
        }
        Ok(Self { items, len: bound })
    }

    pub fn as_given(&self) -> &[i64] {
        &self.items
    }

    pub fn count(&self) -> usize {
        self.items.len()
    }

    /// Adds the distances of the positions from `first` on to `shifts`.
    #[inline]
    fn add_to(&self, shifts: &mut [isize], first: usize, stride: isize) {
        for (shift, &index) in shifts.iter_mut().zip(&self.items[first..]) {
            *shift += (index + (index >> 63 & self.len)) as isize * stride;
        }
    }
}

/// How far each block lies from the first, in bytes.
#[derive(Clone)]
pub enum Shifts<'a> {
    /// The places of a cursor that starts at zero.
    Walked(Cursor),
    /// The sum of some positions, each with its stride; and how many have been used.
    Picked(&'a [(Positions, isize)], usize),
    /// All the positions for each place of the cursor in turn; that place, and how many have been used there.
    Repeated(Cursor, &'a Positions, isize, (isize, usize)),
}

impl<'a> Shifts<'a> {
    /// The first block of a non-empty array whose leading `count` axes lead to its blocks, and the way to all of them.
    pub fn along(array: Array, count: usize) -> (Array, Self) {
        let cursor = Cursor::new(0, &array.shape()[..count], &array.strides()[..count]);
        ((0..count).fold(array, |block, _| block.indexed(0, 0)), Self::Walked(cursor))
    }

    pub fn picked(positions: &'a [(Positions, isize)]) -> Self {
        Self::Picked(positions, 0)
    }

    /// As [`Self::along`], where the axis after the leading ones is picked from.
    pub fn across(array: Array, axis: usize, positions: &'a Positions) -> (Array, Self) {
        let (cursor, stride) =
            (Cursor::new(0, &array.shape()[..axis], &array.strides()[..axis]), array.strides()[axis]);
        (Self::along(array, axis + 1).0, Self::Repeated(cursor, positions, stride, (0, positions.count())))
    }

    fn fill(&mut self, mut shifts: &mut [isize]) {
        match self {
            Self::Walked(cursor) => {
                while let Some(run) = cursor.run(shifts.len()) {
                    let (now, later) = shifts.split_at_mut(run.len);
                    now.iter_mut().zip(run.offsets()).for_each(|(shift, offset)| *shift = offset as isize);
                    shifts = later;
                }
            }
            Self::Picked(all, used) => {
                shifts.fill(0);
                all.iter().for_each(|(positions, stride)| positions.add_to(shifts, *used, *stride));
                *used += shifts.len();
            }
            Self::Repeated(cursor, positions, stride, (place, used)) => {
                while !shifts.is_empty() {
                    if *used == positions.count() {
                        (*place, *used) = (cursor.next().unwrap_or(0) as isize, 0);
                    }
                    let (now, later) = shifts.split_at_mut(shifts.len().min(positions.count() - *used));
                    now.fill(*place);
                    positions.add_to(now, *used, *stride);
                    (*used, shifts) = (*used + now.len(), later);
                }
            }
        }
    }
}

/// Copies `count` blocks. The two first blocks have one shape and dtype and different memory, and all their shifts lead
/// to blocks of the arrays that they were cut from.
pub fn move_blocks(
    vm: &mut Vm,
    count: usize,
    (to, mut to_shifts): (&Array, Shifts<'_>),
    (from, mut from_shifts): (&Array, Shifts<'_>),
) -> PyResult<()> {
    if let Some((ours, theirs)) = to.fields_to_copy().zip(from.dtype().fields()) {
        return ours.iter().zip(theirs).try_for_each(|(ours, theirs)| {
            move_blocks(vm, count, (&to.field(ours)?, to_shifts.clone()), (&from.field(theirs)?, from_shifts.clone()))
        });
    }
    let size = to.len() * to.item_size();
    let is_whole = to.is_contiguous() && from.is_contiguous() && size <= 16 * BLOCK_BYTES;
    let mut batch = [[0; BATCH]; 2];
    for done in (0..if size == 0 { 0 } else { count }).step_by(BATCH) {
        let [targets, sources] = batch.each_mut().map(|shifts| &mut shifts[..BATCH.min(count - done)]);
        to_shifts.fill(targets);
        from_shifts.fill(sources);
        vm.charge_items(targets.len() + 8)?;
        let pairs = targets.iter().zip(&*sources).map(|(&target, &source)| {
            (to.offset().wrapping_add_signed(target), from.offset().wrapping_add_signed(source))
        });
        if is_whole {
            vm.charge_bytes(size * targets.len())?;
            move_whole(to, from, pairs)?;
        } else {
            pairs.into_iter().try_for_each(|(target, source)| to.copy_block(vm, target, from, source))?;
        }
    }
    Ok(())
}

fn move_whole(to: &Array, from: &Array, pairs: impl Iterator<Item = (usize, usize)>) -> PyResult<()> {
    let size = to.len() * to.item_size();
    if !to.kind().is_boxed() {
        let bytes = from.memory().bytes()?;
        let bytes = &bytes[..];
        return to.write_bytes(|places| {
            by_size!(size => pairs.for_each(|(target, source)| places[target..][..size].copy_from_slice(&bytes[source..][..size])))
        });
    }
    let count = size / OBJECT_SIZE;
    from.memory().with_objects(|objects| {
        to.write_objects(|places| {
            for (target, source) in pairs {
                places[target / OBJECT_SIZE..][..count].clone_from_slice(&objects[source / OBJECT_SIZE..][..count]);
            }
        })
    })?
}

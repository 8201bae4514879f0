//! Walking the items of an array that has a shape and strides, and copying them to and from contiguous blocks.
//!
//! Offsets and strides count bytes. The caller has checked with [`extent`] that every item lies in the memory.

use std::ops::Range;

use smallvec::SmallVec;

use crate::dimensions::Dimensions;

/// The lengths of an array's dimensions, or a list of its axes.
pub type Shape = Dimensions<usize>;
/// For each dimension, the bytes from one item to the next.
pub type Strides = Dimensions<isize>;

/// The count of items, unless it, or the bytes that the non-empty dimensions span, would overflow.
#[inline]
pub fn count(shape: &[usize], item_size: usize) -> Option<usize> {
    let mut lengths = shape.iter().map(|&len| isize::try_from(len.max(1)).ok());
    lengths.try_fold(isize::try_from(item_size.max(1)).ok()?, |bytes, len| bytes.checked_mul(len?))?;
    Some(shape.iter().product())
}

/// The bytes from the lowest item to the end of the highest, unless they start before zero or overflow.
#[inline]
pub fn extent(offset: usize, shape: &[usize], strides: &[isize], item_size: usize) -> Option<Range<usize>> {
    if shape.contains(&0) {
        return Some(offset..offset);
    }
    let (mut low, mut high) = (offset, offset.checked_add(item_size)?);
    for (&len, &stride) in shape.iter().zip(strides) {
        let reach = stride.unsigned_abs().checked_mul(len - 1)?;
        if stride < 0 { low = low.checked_sub(reach)? } else { high = high.checked_add(reach)? }
    }
    Some(low..high)
}

/// The strides that leave no gaps, with `axes` from the outermost to the innermost.
#[inline]
pub fn packed(shape: &[usize], axes: impl DoubleEndedIterator<Item = usize>, item_size: usize) -> Strides {
    if shape.len() == 1 {
        return Strides::from_slice(&[item_size as isize]);
    }
    let (mut strides, mut step) = (Strides::from_elem(0, shape.len()), item_size);
    for axis in axes.rev() {
        strides[axis] = step as isize;
        step = step.wrapping_mul(shape[axis].max(1));
    }
    strides
}

/// Whether these `(length, stride)` pairs, innermost first, leave no gaps.
#[inline]
pub fn is_packed<'a>(dimensions: impl Iterator<Item = (&'a usize, &'a isize)>, item_size: usize) -> bool {
    let (mut step, mut packed) = (item_size, true);
    for (&len, &stride) in dimensions {
        if len == 0 {
            return true;
        }
        packed &= len == 1 || stride == step as isize;
        step = step.wrapping_mul(len);
    }
    packed
}

/// Items that are evenly spaced.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub start: usize,
    pub stride: isize,
    pub len: usize,
}

impl Run {
    /// The offset of one of its items.
    #[inline(always)]
    pub fn at(self, index: usize) -> usize {
        self.start.wrapping_add_signed(self.stride.wrapping_mul(index as isize))
    }

    #[inline(always)]
    pub fn offsets(self) -> impl Iterator<Item = usize> {
        (0..self.len).map(move |index| self.at(index))
    }

    /// Copies its items to `block`, which has just their size.
    #[inline]
    pub fn gather(self, memory: &[u8], item_size: usize, block: &mut [u8]) {
        if self.stride == item_size as isize {
            return block.copy_from_slice(&memory[self.start..][..block.len()]);
        }
        if self.stride == 0 {
            return fill(block, &memory[self.start..][..item_size]);
        }
        gather(memory, self.offsets(), item_size, block);
    }

    /// Copies its items to those of `target`, which has as many, in other memory.
    pub fn copy_to(self, memory: &[u8], size: usize, target: Self, places: &mut [u8]) {
        let pairs = self.offsets().zip(target.offsets());
        crate::by_size!(size => {
            // With the last start of an item as the bound, each item takes one comparison.
            let (Some(last), Some(last_place)) = (memory.len().checked_sub(size), places.len().checked_sub(size)) else {
                return assert_eq!(pairs.count(), 0, "the items lie in their memory");
            };
            for (from, to) in pairs {
                assert!(from <= last && to <= last_place, "the items lie in their memory");
                places[to..to + size].copy_from_slice(&memory[from..from + size]);
            }
        })
    }

    /// Copies its items from `block`, which has just their size.
    #[inline]
    pub fn scatter(self, memory: &mut [u8], item_size: usize, block: &[u8]) {
        if self.stride == item_size as isize {
            return memory[self.start..][..block.len()].copy_from_slice(block);
        }
        scatter(memory, self.offsets(), item_size, block);
    }
}

/// Runs `$body` with `$size` a constant, if it is one of the common item sizes.
#[macro_export]
macro_rules! by_size {
    ($size:ident => $body:expr) => {
        $crate::by_size!($size => $body; 1 2 4 8 16)
    };
    ($size:ident => $body:expr; $($common:literal)*) => {
        match $size {
            0 => Default::default(),
            $($common => {
                let $size = $common;
                $body
            })*
            _ => $body,
        }
    };
}

/// Runs `$fixed` with `$N` the item size, if it is a common one, so that an item is moved as one value. Zipped
/// `chunks_exact` would do, but it is inlined only by link-time optimisation.
macro_rules! with_size {
    ($size:ident, $N:ident => $fixed:expr, _ => $other:expr) => {
        with_size!($size, $N => $fixed, _ => $other; 1 2 4 8 16)
    };
    ($size:ident, $N:ident => $fixed:expr, _ => $other:expr; $($common:literal)*) => {
        match $size {
            0 => {}
            $($common => {
                const $N: usize = $common;
                $fixed
            })*
            _ => $other,
        }
    };
}

/// Fills `block` with the items at `offsets`.
#[inline]
pub fn gather(memory: &[u8], mut offsets: impl Iterator<Item = usize>, size: usize, block: &mut [u8]) {
    with_size!(size, N => for item in block.as_chunks_mut::<N>().0 {
        let Some(offset) = offsets.next() else { return };
        *item = *memory[offset..].first_chunk().expect("the item lies in the memory");
    }, _ => for (item, offset) in block.chunks_exact_mut(size).zip(offsets) {
        item.copy_from_slice(&memory[offset..][..size]);
    })
}

/// Writes the items of `block` at `offsets`.
#[inline]
pub fn scatter(memory: &mut [u8], mut offsets: impl Iterator<Item = usize>, size: usize, block: &[u8]) {
    with_size!(size, N => for item in block.as_chunks::<N>().0 {
        let Some(offset) = offsets.next() else { return };
        *memory[offset..].first_chunk_mut().expect("the item lies in the memory") = *item;
    }, _ => for (item, offset) in block.chunks_exact(size).zip(offsets) {
        memory[offset..][..size].copy_from_slice(item);
    })
}

/// As `copy_from_slice`, for a block that is about to be read. The C library copies a few kilobytes with a string
/// instruction, which the reads would have to wait for.
pub fn copy_for_reading(block: &mut [u8], items: &[u8]) {
    let ((places, spare), (words, rest)) = (block.as_chunks_mut::<8>(), items.as_chunks::<8>());
    let zero = std::hint::black_box(0);
    crate::loops::vectorized(
        #[inline(always)]
        || {
            places
                .iter_mut()
                .zip(words)
                .for_each(|(place, &word)| *place = (u64::from_ne_bytes(word) | zero).to_ne_bytes())
        },
    );
    spare.iter_mut().zip(rest).for_each(|(place, &byte)| *place = byte);
}

/// Writes `item` all over `block`.
#[inline]
pub fn fill(block: &mut [u8], item: &[u8]) {
    let size = item.len();
    with_size!(size, N => if let Some(&item) = item.first_chunk::<N>() {
        for place in block.as_chunks_mut::<N>().0 {
            *place = item;
        }
    }, _ => block.chunks_exact_mut(size).for_each(|place| place.copy_from_slice(item)))
}

#[derive(Clone, Copy)]
struct Axis {
    len: usize,
    stride: isize,
    position: usize,
}

/// A place among an array's items, in C order. As an iterator it gives their offsets.
#[derive(Clone)]
pub struct Cursor {
    /// Innermost first. Neighbours that step evenly are merged, so runs are as long as they can be.
    outer: SmallVec<[Axis; 3]>,
    inner: Axis,
    /// Of the current row's first item.
    row: usize,
    left: usize,
}

impl Cursor {
    #[inline]
    pub fn new(offset: usize, shape: &[usize], strides: &[isize]) -> Self {
        let mut axes = shape.iter().zip(strides).rev().filter(|&(&len, _)| len != 1);
        let (&len, &stride) = axes.next().unwrap_or((&1, &0));
        let (mut inner, mut outer) = (Axis { len, stride, position: 0 }, SmallVec::<[Axis; 3]>::new());
        for (&len, &stride) in axes {
            match outer.last_mut().unwrap_or(&mut inner) {
                last if last.stride.wrapping_mul(last.len as isize) == stride => last.len *= len,
                _ => outer.push(Axis { len, stride, position: 0 }),
            }
        }
        Self { outer, inner, row: offset, left: shape.iter().product() }
    }

    /// How many items are still to come.
    #[inline]
    pub fn left(&self) -> usize {
        self.left
    }

    /// The length of the longest run.
    #[inline]
    pub fn row_len(&self) -> usize {
        self.inner.len
    }

    /// The next items that are evenly spaced, at most `most` of them.
    #[inline]
    pub fn run(&mut self, most: usize) -> Option<Run> {
        let Axis { len, stride, position } = self.inner;
        let len = (len - position).min(most).min(self.left);
        if len == 0 {
            return None;
        }
        let start = Run { start: self.row, stride, len }.at(position);
        self.left -= len;
        self.inner.position += len;
        if self.inner.position == self.inner.len {
            self.next_row();
        }
        Some(Run { start, stride, len })
    }

    #[inline]
    fn next_row(&mut self) {
        self.inner.position = 0;
        for axis in &mut self.outer {
            axis.position += 1;
            self.row = self.row.wrapping_add_signed(axis.stride);
            if axis.position < axis.len {
                return;
            }
            axis.position = 0;
            self.row = self.row.wrapping_sub(axis.stride.wrapping_mul(axis.len as isize) as usize);
        }
    }

    /// Fills `block` with the next items.
    pub fn gather(&mut self, memory: &[u8], item_size: usize, mut block: &mut [u8]) {
        let mut wanted = block.len().checked_div(item_size).unwrap_or(0);
        while let Some(run) = self.run(wanted) {
            let (part, rest) = block.split_at_mut(run.len * item_size);
            run.gather(memory, item_size, part);
            (block, wanted) = (rest, wanted - run.len);
        }
    }

    /// The next `count` items side by side: where they lie if they are so, and otherwise in `scratch`.
    pub fn block<'a>(
        &mut self,
        memory: &'a [u8],
        item_size: usize,
        count: usize,
        scratch: &'a mut Vec<u8>,
    ) -> &'a [u8] {
        let is_ready = self.inner.stride == item_size as isize && self.inner.len - self.inner.position >= count;
        if is_ready && let Some(run) = self.run(count) {
            return &memory[run.start..][..run.len * item_size];
        }
        scratch.resize(count * item_size, 0);
        self.gather(memory, item_size, scratch);
        scratch
    }

    /// Overwrites the next items with those of `block`.
    pub fn scatter(&mut self, memory: &mut [u8], item_size: usize, mut block: &[u8]) {
        let mut wanted = block.len().checked_div(item_size).unwrap_or(0);
        while let Some(run) = self.run(wanted) {
            let (part, rest) = block.split_at(run.len * item_size);
            run.scatter(memory, item_size, part);
            (block, wanted) = (rest, wanted - run.len);
        }
    }
}

impl Iterator for Cursor {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        self.run(1).map(|run| run.start)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Cursor {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cursor_merges_even_axes_and_follows_negative_strides() {
        assert_eq!(Cursor::new(0, &[2, 1, 3], &[24, 99, 8]).row_len(), 6);
        assert_eq!(Cursor::new(2, &[2, 3], &[10, -1]).collect::<Vec<_>>(), [2, 1, 0, 12, 11, 10]);
        assert_eq!(Cursor::new(0, &[2, 0], &[1, 1]).count(), 0);
    }

    #[test]
    fn an_extent_that_leaves_the_address_space_is_refused() {
        assert_eq!(extent(2, &[2, 3], &[10, -1], 1), Some(0..13));
        assert_eq!(extent(1, &[3], &[-1], 1), None);
        assert_eq!(extent(0, &[usize::MAX], &[2], 1), None);
    }
}

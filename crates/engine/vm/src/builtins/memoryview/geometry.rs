//! Where a view's items lie. Nothing here is trusted to be inside the memory: each access checks.

use std::ops::Range;

use crate::prelude::*;

#[derive(Clone, State)]
#[state(version = 2)]
pub(super) struct Geometry {
    /// In the syntax of `struct`.
    pub format: Ref<Str>,
    pub item_size: usize,
    pub shape: Vec<usize>,
    /// Of the first row, in bytes.
    pub offset: usize,
    /// From one row to the next, in bytes.
    pub stride: i64,
    /// The strides of the later dimensions, or none if each row is contiguous.
    #[state(since = 2)]
    pub inner_strides: Vec<i64>,
}

impl Geometry {
    pub fn rows(&self) -> usize {
        self.shape.first().copied().unwrap_or(1)
    }

    /// The bytes in a block of the dimensions from `first` on.
    fn size_from(&self, first: usize) -> usize {
        self.shape.iter().skip(first).fold(self.item_size, |size, &count| size.saturating_mul(count))
    }

    pub fn row_size(&self) -> usize {
        self.size_from(1)
    }

    pub fn size(&self) -> usize {
        self.size_from(0)
    }

    pub fn stride_of(&self, dimension: usize) -> i64 {
        let Some(inner) = dimension.checked_sub(1) else { return self.stride };
        self.inner_strides.get(inner).copied().unwrap_or_else(|| self.size_from(dimension + 1) as i64)
    }

    /// The offset that lies `count` items along `dimension` from `offset`.
    pub fn advance(&self, offset: usize, dimension: usize, count: usize) -> usize {
        offset.wrapping_add_signed(self.stride_of(dimension).wrapping_mul(count as i64) as isize)
    }

    /// How many of the `dimensions`, innermost first, lie without gaps.
    fn packed(&self, dimensions: impl Iterator<Item = usize>) -> usize {
        let mut block = self.item_size;
        let is_next = |&dimension: &usize| {
            let follows = self.shape[dimension] <= 1 || self.stride_of(dimension) == block as i64;
            block = block.saturating_mul(self.shape[dimension]);
            follows
        };
        if self.size() == 0 { self.shape.len() } else { dimensions.take_while(is_next).count() }
    }

    pub fn is_contiguous(&self) -> bool {
        self.packed((0..self.shape.len()).rev()) == self.shape.len()
    }

    pub fn is_fortran(&self) -> bool {
        self.packed(0..self.shape.len()) == self.shape.len()
    }

    /// The same items, with the dimensions in reverse.
    pub fn transposed(&self) -> Self {
        let mut strides = (0..self.shape.len()).rev().map(|dimension| self.stride_of(dimension));
        let (stride, shape) = (strides.next().unwrap_or(self.stride), self.shape.iter().rev().copied().collect());
        Self { stride, shape, inner_strides: strides.collect(), ..self.clone() }
    }

    /// The stretches of memory that hold the items, in order.
    pub fn pieces(&self) -> impl Iterator<Item = Range<usize>> {
        let outer = &self.shape[..self.shape.len() - self.packed((0..self.shape.len()).rev())];
        let size = self.size_from(outer.len());
        (0..self.size().checked_div(size).unwrap_or(0)).map(move |mut number| {
            let mut start = self.offset;
            for (dimension, &count) in outer.iter().enumerate().rev() {
                start = self.advance(start, dimension, number % count);
                number /= count;
            }
            start..start.saturating_add(size)
        })
    }

    pub fn span(&self) -> Range<usize> {
        self.offset..self.offset.saturating_add(self.size())
    }

    /// Whether it is small enough to be walked and copied.
    pub fn is_moderate(&self) -> bool {
        let places = self.shape.iter().fold(self.item_size.max(1), |size, &count| size.saturating_mul(count.max(1)));
        self.shape.len() <= 64 && places < u32::MAX as usize
    }
}

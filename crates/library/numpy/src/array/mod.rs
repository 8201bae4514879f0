//! An array as Rust code sees it.

mod copy;
mod growing;
mod items;
mod memory;
mod new;
mod views;

use std::ops::Range;

pub use copy::BLOCK_BYTES;
pub use growing::Growing;
pub use items::{Element, Elements};
pub use memory::{Memory, OBJECT_SIZE};
use montane_arrays::strided;
pub use new::count;
pub use views::{broadcast_shapes, memory_order};

use crate::arguments::MAX_DIMENSIONS;
use crate::prelude::*;

/// Items of one dtype, at strides in a memory. A clone is another view of them.
///
/// Every item lies inside the memory, and the count of items fits an `isize`. Whatever makes one sees to that, and a
/// payload that holds one calls [`Self::is_valid`] when it is loaded.
#[derive(Clone, State)]
#[state(name = "numpy.Array")]
pub struct Array {
    memory: Memory,
    dtype: DType,
    offset: usize,
    #[state(serde)]
    shape: Shape,
    #[state(serde)]
    strides: Strides,
    writeable: bool,
}

impl Array {
    /// An array over memory that exists, unless an item would lie outside it. A subarray dtype adds its dimensions.
    pub fn over(memory: Memory, dtype: DType, offset: usize, shape: Shape, strides: Strides) -> PyResult<Self> {
        let mut array = Self { writeable: !memory.is_frozen(), memory, dtype, offset, shape, strides };
        while let Some((base, inner)) = array.dtype.subarray() {
            array.strides.extend(strided::packed(inner, 0..inner.len(), base.size()));
            array.shape.extend_from_slice(inner);
            array.dtype = base.clone();
        }
        crate::arguments::check_dimensions(array.ndim())?;
        new::count(&array.shape, array.item_size())?;
        if array.is_empty() {
            array.offset = array.offset.min(array.memory.size());
        }
        if !array.is_valid() {
            return Err(value_error!("strides is incompatible with shape of requested array and size of buffer"));
        }
        Ok(array)
    }

    pub fn is_valid(&self) -> bool {
        let Self { memory, dtype, offset, shape, strides, .. } = self;
        shape.len() == strides.len()
            && shape.len() <= MAX_DIMENSIONS
            && dtype.is_valid()
            && dtype.subarray().is_none()
            && memory.is_valid()
            && strided::count(shape, dtype.size()).is_some()
            && strided::extent(*offset, shape, strides, dtype.size()).is_some_and(|bytes| bytes.end <= memory.size())
    }

    #[inline]
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    #[inline]
    pub fn dtype(&self) -> &DType {
        &self.dtype
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        self.dtype.kind()
    }

    /// In bytes.
    #[inline]
    pub fn item_size(&self) -> usize {
        self.dtype.size()
    }

    /// Of the first item, in bytes. That of an empty array means nothing.
    #[inline]
    pub fn offset(&self) -> usize {
        self.offset
    }

    #[inline]
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    #[inline]
    pub fn strides(&self) -> &[isize] {
        &self.strides
    }

    #[inline]
    pub fn ndim(&self) -> usize {
        self.shape.len()
    }

    /// The count of items. A broadcast array can have far more than would fit in memory.
    #[inline]
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.shape.contains(&0)
    }

    #[inline]
    pub fn is_writeable(&self) -> bool {
        self.writeable
    }

    #[inline]
    pub fn with_writeable(self, writeable: bool) -> Self {
        Self { writeable, ..self }
    }

    /// Raises "`what` is read-only".
    #[inline]
    pub fn check_writeable(&self, what: &str) -> PyResult<()> {
        if self.writeable { Ok(()) } else { Err(value_error!("{what} is read-only")) }
    }

    /// Whether the items lie in C order without gaps.
    #[inline]
    pub fn is_contiguous(&self) -> bool {
        match (self.shape(), self.strides()) {
            (&[len], &[stride]) => len < 2 || stride == self.item_size() as isize,
            (shape, strides) => strided::is_packed(shape.iter().zip(strides).rev(), self.item_size()),
        }
    }

    /// The bytes of the items, if there are some, they lie in C order without gaps, and they can be copied as bytes.
    #[inline]
    pub fn plain_extent(&self) -> Option<Range<usize>> {
        let is_plain = !self.kind().is_boxed() && self.dtype.fields().is_none() && self.is_contiguous();
        Some(self.offset..self.offset + self.len() * self.item_size()).filter(|bytes| is_plain && !bytes.is_empty())
    }

    #[inline]
    pub fn has_shape(&self, shape: &[usize]) -> bool {
        montane_arrays::dimensions::are_equal(&self.shape, shape)
    }

    /// Whether the items lie in Fortran order without gaps.
    #[inline]
    pub fn is_fortran(&self) -> bool {
        strided::is_packed(self.shape.iter().zip(&self.strides), self.item_size())
    }

    pub fn is_aligned(&self) -> bool {
        let steps = self.shape.iter().zip(&self.strides).filter(|&(&len, _)| len > 1);
        let mut places = steps.map(|(_, stride)| stride.unsigned_abs()).chain([self.offset]);
        self.is_empty() || places.all(|place| place.is_multiple_of(self.dtype.alignment()))
    }

    /// The bytes of the memory from the lowest item to the end of the highest.
    #[inline]
    pub fn extent(&self) -> Range<usize> {
        let extent = strided::extent(self.offset, &self.shape, &self.strides, self.item_size());
        extent.filter(|extent| !extent.is_empty()).unwrap_or_default()
    }

    /// Whether the extents meet.
    #[inline]
    pub fn may_overlap(&self, other: &Self) -> bool {
        self.memory.is(&other.memory) && {
            let (ours, theirs) = (self.extent(), other.extent());
            ours.start < theirs.end && theirs.start < ours.end
        }
    }

    /// Whether each item is at the same place in both.
    #[inline]
    pub fn coincides(&self, other: &Self) -> bool {
        let places = |array: &Self| (array.offset, array.item_size());
        self.memory.is(&other.memory)
            && places(self) == places(other)
            && self.shape == other.shape
            && self.strides == other.strides
    }

    /// The offsets of the items, in C order.
    #[inline]
    pub fn cursor(&self) -> Cursor {
        Cursor::new(self.offset, &self.shape, &self.strides)
    }

    /// The offset of the item that is number `index` in C order, which is less than [`Self::len`].
    #[inline]
    pub fn offset_of(&self, mut index: usize) -> usize {
        let mut offset = self.offset;
        for (&len, &stride) in self.shape.iter().zip(&self.strides).rev() {
            offset = offset.wrapping_add_signed(stride * (index % len) as isize);
            index /= len;
        }
        offset
    }
}

//! Arrays with memory of their own.

use montane_arrays::strided;

use super::{OBJECT_SIZE, memory_order};
use crate::arguments::check_dimensions;
use crate::prelude::*;

/// The count of items in a shape.
#[inline]
pub fn count(shape: &[usize], item_size: usize) -> PyResult<usize> {
    strided::count(shape, item_size).ok_or_else(|| {
        value_error!("array is too big; `arr.size * arr.dtype.itemsize` is larger than the maximum possible size.")
    })
}

impl Array {
    /// Zeros in C order. Objects are `None`, and an `S` or `U` without a size gets room for one character.
    #[inline]
    pub fn zeros(shape: &[usize], dtype: impl Into<DType>) -> PyResult<Self> {
        Self::zeros_along(shape, dtype.into(), None)
    }

    /// As [`Self::zeros`]. Only `Order::Fortran` makes a difference.
    pub fn zeros_in(shape: &[usize], dtype: DType, order: Order) -> PyResult<Self> {
        if let Some((base, inner)) = dtype.subarray() {
            return Self::zeros_in(&[shape, inner].concat(), base.clone(), order);
        }
        let axes = (order == Order::Fortran).then(|| (0..shape.len()).rev().collect::<Shape>());
        Self::zeros_along(shape, dtype, axes.as_deref())
    }

    /// As [`Self::zeros`], laid out with `axes` from the outermost to the innermost.
    pub fn zeros_along(shape: &[usize], dtype: DType, axes: Option<&[usize]>) -> PyResult<Self> {
        let dtype = match dtype.kind() {
            kind @ (Kind::Bytes | Kind::Unicode) if dtype.size() == 0 => DType::sized(kind, kind.alignment())?,
            _ => dtype,
        };
        Self::zeros_of_size(shape, dtype, axes)
    }

    /// As [`Self::zeros_along`], but items may have no bytes.
    pub fn zeros_of_size(shape: &[usize], dtype: DType, axes: Option<&[usize]>) -> PyResult<Self> {
        check_dimensions(shape.len())?;
        let size = dtype.size();
        let len = count(shape, size)?;
        let strides = match axes {
            _ if len == 0 => Strides::from_elem(0, shape.len()),
            Some(axes) => strided::packed(shape, axes.iter().copied(), size),
            None => strided::packed(shape, 0..shape.len(), size),
        };
        if let Some((base, _)) = dtype.subarray() {
            return Self::over(Memory::zeroed(len * size, base)?, dtype.clone(), 0, Shape::from_slice(shape), strides);
        }
        let memory = Memory::zeroed(len * size, &dtype)?;
        Ok(Self { memory, dtype, offset: 0, shape: Shape::from_slice(shape), strides, writeable: true })
    }

    /// `Order::C` or `Order::Fortran`, for a result that cannot keep this array's own order.
    pub fn resolve(&self, order: Order) -> Order {
        let is_fortran = order == Order::Fortran || order == Order::Any && self.is_fortran() && !self.is_contiguous();
        if is_fortran { Order::Fortran } else { Order::C }
    }

    /// The axes from the outermost to the innermost that `order` means for this array, or `None` for C's.
    pub fn axes_for(&self, order: Order) -> Option<Shape> {
        let fortran = || (0..self.ndim()).rev().collect();
        match order {
            Order::Fortran => Some(fortran()),
            Order::C => None,
            _ if self.is_contiguous() => None,
            _ if self.is_fortran() => Some(fortran()),
            Order::Any => None,
            Order::Keep => {
                let mut axes: Shape = (0..self.ndim()).collect();
                axes.sort_by_key(|&axis| std::cmp::Reverse(self.strides[axis].unsigned_abs()));
                Some(axes)
            }
        }
    }

    /// Zeros of this array's shape.
    pub fn zeros_like(&self, dtype: DType, order: Order) -> PyResult<Self> {
        let make = if dtype.size() == self.item_size() { Self::zeros_of_size } else { Self::zeros_along };
        make(&self.shape, dtype, self.axes_for(order).as_deref())
    }

    /// Zeros, laid out as an elementwise result of `operands` is. They all have `shape`.
    pub fn zeros_beside(shape: &[usize], dtype: DType, operands: &[&Self]) -> PyResult<Self> {
        Self::zeros_along(shape, dtype, Some(&memory_order(shape.len(), operands)))
    }

    /// An array in C order over all of `memory`, which has just its size.
    #[inline]
    pub fn filling(memory: Memory, shape: &[usize], dtype: DType) -> PyResult<Self> {
        let strides = strided::packed(shape, 0..shape.len(), dtype.size());
        Self::over(memory, dtype, 0, Shape::from_slice(shape), strides)
    }

    /// As [`Self::filling`], for a shape that has been counted, and a dtype without a subarray.
    #[inline(always)]
    pub(crate) fn packed(memory: Memory, shape: &[usize], dtype: DType) -> Self {
        assert_eq!(memory.size(), shape.iter().product::<usize>() * dtype.size(), "the memory is just the items");
        let strides = strided::packed(shape, 0..shape.len(), dtype.size());
        Self { memory, dtype, offset: 0, shape: Shape::from_slice(shape), strides, writeable: true }
    }

    /// A new array whose items, zero at first, `fill` writes in C order.
    #[inline]
    pub fn build<T: Element>(shape: &[usize], fill: impl FnOnce(&mut [T]) -> PyResult<()>) -> PyResult<Self> {
        Self::build_as(shape, T::KIND.into(), fill)
    }

    /// As [`Self::build`], for a dtype whose items are made of `T`s, as a datetime's is an `i64`.
    #[inline]
    pub fn build_as<T: Element>(
        shape: &[usize],
        dtype: DType,
        fill: impl FnOnce(&mut [T]) -> PyResult<()>,
    ) -> PyResult<Self> {
        let array = Self::zeros(shape, dtype)?;
        array.write_bytes(|bytes| fill(super::items::typed_mut(bytes)?))??;
        Ok(array)
    }

    /// A copy of `items`, in one dimension.
    pub fn from_slice<T: Element>(items: &[T]) -> PyResult<Self> {
        Self::build(&[items.len()], |places: &mut [T]| {
            places.copy_from_slice(items);
            Ok(())
        })
    }

    /// An object array of one dimension, which takes over `objects`.
    pub fn from_objects(objects: HeapVec<Value>) -> Self {
        let (shape, strides) = (Shape::from_slice(&[objects.len()]), Strides::from_slice(&[OBJECT_SIZE as isize]));
        Self {
            memory: Memory::of_objects(objects),
            dtype: Kind::Object.into(),
            offset: 0,
            shape,
            strides,
            writeable: true,
        }
    }
}

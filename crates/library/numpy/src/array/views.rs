//! Other views of the same items. Each keeps within those of its source, or checks that it is inside the memory.

use montane_arrays::strided;

use super::new::count;
use crate::arguments::{check_dimensions, shape_text};
use crate::dtype::Field;
use crate::prelude::*;

/// The shape that all of `shapes` broadcast to, if there is one.
pub fn broadcast_shapes<'a>(shapes: impl IntoIterator<Item = &'a [usize]>) -> Option<Shape> {
    let mut common = Shape::new();
    for shape in shapes {
        if common.is_empty() {
            common = shape.into();
            continue;
        }
        (common.len()..shape.len()).for_each(|_| common.insert(0, 1));
        for (ours, &theirs) in common.iter_mut().rev().zip(shape.iter().rev()) {
            match *ours {
                1 => *ours = theirs,
                _ if theirs == 1 || theirs == *ours => {}
                _ => return None,
            }
        }
    }
    Some(common)
}

/// The axes from the outermost to the innermost, as the strides of `arrays` suggest. Where they disagree, C's order
/// holds. All have `ndim` dimensions.
pub fn memory_order(ndim: usize, arrays: &[&Array]) -> Shape {
    let step = |array: &Array, axis: usize| if array.shape[axis] == 1 { 0 } else { array.strides[axis].unsigned_abs() };
    let mut inward: Shape = (0..ndim).rev().collect();
    for next in 1..ndim {
        let (axis, mut place) = (inward[next], next);
        for earlier in (0..next).rev() {
            let steps = arrays.iter().map(|array| (step(array, axis), step(array, inward[earlier])));
            let votes = steps.filter(|&(ours, theirs)| ours != 0 && theirs != 0).map(|(ours, theirs)| ours < theirs);
            match votes.reduce(|a, b| a && b) {
                Some(true) => place = earlier,
                Some(false) => break,
                None => {}
            }
        }
        inward[place..=next].rotate_right(1);
    }
    inward.reverse();
    inward
}

impl Array {
    #[inline(always)]
    fn laid_out(&self, offset: usize, shape: Shape, strides: Strides) -> Self {
        let offset = if shape.contains(&0) { self.offset } else { offset };
        Self {
            memory: self.memory.clone(),
            dtype: self.dtype.clone(),
            offset,
            shape,
            strides,
            writeable: self.writeable,
        }
    }

    /// Any view of the memory, unless an item would lie outside it.
    pub fn viewed(&self, dtype: DType, offset: usize, shape: Shape, strides: Strides) -> PyResult<Self> {
        Self::over(self.memory.clone(), dtype, offset, shape, strides).map(|view| view.with_writeable(self.writeable))
    }

    /// The same bytes as items of another dtype of the same size, as a datetime's can be read as `int64`.
    pub fn reinterpreted(&self, dtype: impl Into<DType>) -> PyResult<Self> {
        self.viewed(dtype.into(), self.offset, self.shape.clone(), self.strides.clone())
    }

    /// The items of `dtype` that lie `offset` bytes into each item.
    pub fn part(&self, dtype: DType, offset: usize) -> PyResult<Self> {
        self.viewed(dtype, self.offset.saturating_add(offset), self.shape.clone(), self.strides.clone())
    }

    pub fn field(&self, field: &Field) -> PyResult<Self> {
        self.part(field.dtype.clone(), field.offset)
    }

    /// The one item at `offset`, as an array of no dimensions.
    pub fn at_offset(&self, offset: usize) -> PyResult<Self> {
        self.viewed(self.dtype.clone(), offset, Shape::new(), Strides::new())
    }

    /// `axes` names each axis once.
    pub fn permuted(&self, axes: &[usize]) -> Self {
        let (shape, strides) = axes.iter().map(|&axis| (self.shape[axis], self.strides[axis])).unzip();
        self.laid_out(self.offset, shape, strides)
    }

    pub fn transposed(&self) -> Self {
        self.laid_out(
            self.offset,
            self.shape.iter().rev().copied().collect(),
            self.strides.iter().rev().copied().collect(),
        )
    }

    pub fn with_axis_moved(&self, from: usize, to: usize) -> Self {
        if from == to {
            return self.clone();
        }
        let mut axes: Shape = (0..self.ndim()).filter(|&axis| axis != from).collect();
        axes.insert(to, from);
        self.permuted(&axes)
    }

    /// With an axis of length one before `axis`.
    pub fn with_new_axis(mut self, axis: usize) -> PyResult<Self> {
        check_dimensions(self.ndim() + 1)?;
        self.shape.insert(axis, 1);
        self.strides.insert(axis, 0);
        Ok(self)
    }

    /// Without `axis`, at `index` along it, which is in range.
    #[inline]
    pub fn indexed(mut self, axis: usize, index: usize) -> Self {
        self.index(axis, index);
        self
    }

    /// As [`Self::indexed`], in place.
    #[inline(always)]
    pub fn index(&mut self, axis: usize, index: usize) {
        assert!(index < self.shape.remove(axis), "the caller checks the index");
        let stride = self.strides.remove(axis);
        if !self.is_empty() {
            self.offset = self.offset.wrapping_add_signed(stride * index as isize);
        }
    }

    /// `len` items along `axis`, `step` apart from `start`, which are all in range.
    #[inline]
    pub fn sliced(mut self, axis: usize, start: usize, step: isize, len: usize) -> Self {
        self.slice(axis, start, step, len);
        self
    }

    /// As [`Self::sliced`], in place.
    #[inline(always)]
    pub fn slice(&mut self, axis: usize, start: usize, step: isize, len: usize) {
        let last = start.wrapping_add_signed(step.wrapping_mul(len as isize - 1));
        assert!(len == 0 || start.max(last) < self.shape[axis], "the caller checks the slice");
        self.shape[axis] = len;
        if !self.is_empty() {
            self.offset = self.offset.wrapping_add_signed(self.strides[axis] * start as isize);
        }
        self.strides[axis] = self.strides[axis].wrapping_mul(if len == 0 { 1 } else { step });
    }

    /// Without as many leading axes of length one as it takes to get down to `ndim`.
    pub fn without_leading_ones(&self, ndim: usize) -> Self {
        let spare = self.shape[..self.ndim().saturating_sub(ndim)].iter().take_while(|&&len| len == 1).count();
        self.laid_out(self.offset, self.shape[spare..].into(), self.strides[spare..].into())
    }

    /// With its items repeated to fill `shape`, if they can be.
    pub fn broadcast_to(&self, shape: &[usize]) -> Option<Self> {
        let mut strides = Strides::from_elem(0, shape.len().checked_sub(self.ndim())?);
        for ((&len, &stride), &wanted) in self.shape.iter().zip(&self.strides).zip(&shape[strides.len()..]) {
            strides.push(if len == wanted { stride } else { (len == 1).then_some(0)? });
        }
        strided::count(shape, self.item_size()).map(|_| self.laid_out(self.offset, shape.into(), strides))
    }

    /// Each of `arrays` in their common shape, or the error that numpy's iterator gives.
    pub fn broadcast_together(arrays: &[&Self]) -> PyResult<Vec<Self>> {
        let Some(shape) = broadcast_shapes(arrays.iter().map(|array| array.shape())) else {
            let shapes: String = arrays.iter().map(|array| shape_text(array.shape()) + " ").collect();
            return Err(value_error!("operands could not be broadcast together with shapes {shapes}"));
        };
        let views = arrays.iter().map(|array| array.broadcast_to(&shape));
        views.collect::<Option<_>>().ok_or_else(|| value_error!("iterator is too large"))
    }

    /// The items in C order with another shape of the same count, if that needs no copy.
    #[inline]
    pub fn reshaped_view(&self, shape: &[usize]) -> Option<Self> {
        if shape.len() > crate::arguments::MAX_DIMENSIONS || strided::count(shape, self.item_size())? != self.len() {
            return None;
        }
        let strides = strided::packed(shape, 0..shape.len(), self.item_size());
        let strides = if self.is_contiguous() { strides } else { self.strides_for(shape, strides)? };
        Some(self.laid_out(self.offset, shape.into(), strides))
    }

    /// From the inside out, each new axis is cut from a stretch of old ones that step evenly.
    #[inline(never)]
    fn strides_for(&self, shape: &[usize], mut strides: Strides) -> Option<Strides> {
        let mut old = self.shape.iter().zip(&self.strides).rev().filter(|&(&len, _)| len != 1).peekable();
        let (mut left, mut stride) = (1, *old.peek()?.1);
        for (&len, new) in shape.iter().zip(&mut strides).rev() {
            while !usize::is_multiple_of(left, len) {
                let (&more, &step) = old.next()?;
                if left == 1 {
                    stride = step;
                } else if step != stride.wrapping_mul(left as isize) {
                    return None;
                }
                left *= more;
            }
            (*new, stride, left) = (stride, stride.wrapping_mul(len as isize), left / len);
        }
        Some(strides)
    }

    /// The items in C order with another shape: a view if it can be.
    pub fn reshaped(&self, vm: &mut Vm, shape: &[usize]) -> PyResult<Self> {
        check_dimensions(shape.len())?;
        let mismatch = || value_error!("cannot reshape array of size {} into shape {}", self.len(), shape_text(shape));
        match self.reshaped_view(shape) {
            Some(view) => Ok(view),
            None if count(shape, self.item_size())? != self.len() => Err(mismatch()),
            None => self.copy(vm, Order::C)?.reshaped_view(shape).ok_or_else(mismatch),
        }
    }

    /// The items in C order, in one dimension: a view if it can be.
    pub fn flattened(&self, vm: &mut Vm) -> PyResult<Self> {
        if self.ndim() == 1 && self.len() > 1 { Ok(self.clone()) } else { self.reshaped(vm, &[self.len()]) }
    }
}

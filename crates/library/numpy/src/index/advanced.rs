//! Indexing with arrays.

use crate::arguments::shape_text;
use crate::array::{broadcast_shapes, memory_order};
use crate::coerce;
use crate::prelude::*;
use crate::select::{Positions, Shifts, move_blocks, take_rows};

pub(super) enum Selection {
    Item(Array),
    View(Array),
    Scattered(Scattered),
}

/// Blocks of an array, at the places that some arrays of positions name together.
pub(super) struct Scattered {
    source: Array,
    /// An axis of `source`, the axis that messages call it, and the positions along it.
    picks: Vec<(usize, usize, Array)>,
    /// What the positions broadcast to.
    shape: Shape,
    /// The other axes of `source`, which make a block.
    kept: Shape,
    /// How many of those precede `shape` in the result.
    place: usize,
    is_masked: bool,
}

impl Scattered {
    pub fn new(source: Array, picks: Vec<(usize, usize, Array)>, place: usize) -> PyResult<Self> {
        let Some(shape) = broadcast_shapes(picks.iter().map(|(.., positions)| positions.shape())) else {
            let shapes: String = picks.iter().map(|(.., positions)| shape_text(positions.shape()) + " ").collect();
            return Err(index_error!(
                "shape mismatch: indexing arrays could not be broadcast together with shapes {shapes}"
            ));
        };
        let kept = (0..source.ndim()).filter(|&axis| picks.iter().all(|pick| pick.0 != axis)).collect();
        Ok(Self { source, picks, shape, kept, place, is_masked: false })
    }

    pub fn masked(flat: Array, positions: Array) -> PyResult<Self> {
        Self::new(flat, vec![(0, 0, positions)], 0).map(|this| Self { is_masked: true, ..this })
    }

    fn result_shape(&self) -> Shape {
        let mut shape: Shape = self.kept.iter().map(|&axis| self.source.shape()[axis]).collect();
        shape.insert_from_slice(self.place, &self.shape);
        shape
    }

    /// The axes of the result with those of `shape` first, and then the block's in the order of `inner`.
    fn result_axes(&self, inner: &[usize]) -> Shape {
        let count = self.shape.len();
        let block = inner.iter().map(|&axis| if axis < self.place { axis } else { axis + count });
        (self.place..self.place + count).chain(block).collect()
    }

    /// Checks every position.
    fn positions(&self, vm: &mut Vm) -> PyResult<Vec<(Positions, isize)>> {
        let checked = self.picks.iter().map(|(axis, original, positions)| {
            let all = positions
                .broadcast_to(&self.shape)
                .ok_or_else(|| value_error!("advanced indexing operation result is too large"))?;
            Ok((Positions::checked(vm, &all, *original, self.source.shape()[*axis])?, self.source.strides()[*axis]))
        });
        checked.collect()
    }

    /// The first block, if there is one. Its axes are in the order that memory has them, which is returned too.
    fn block(&self) -> (Option<Array>, Shape) {
        if self.source.is_empty() {
            return (None, (0..self.kept.len()).collect());
        }
        let block = self.picks.iter().rev().fold(self.source.clone(), |block, &(axis, ..)| block.indexed(axis, 0));
        let inner = memory_order(block.ndim(), &[&block]);
        (Some(block.permuted(&inner)), inner)
    }

    pub fn read(&self, vm: &mut Vm) -> PyResult<Array> {
        if let [(0, 0, positions)] = &self.picks[..]
            && self.place == 0
            && positions.is_contiguous()
            && let Some(rows) = take_rows(vm, &self.source, positions, 0)?
        {
            return Ok(rows);
        }
        let (positions, (block, inner)) = (self.positions(vm)?, self.block());
        let axes = self.result_axes(&inner);
        let result = Array::zeros_of_size(&self.result_shape(), self.source.dtype().clone(), Some(&axes))?;
        if let Some(block) = block.filter(|_| !result.is_empty()) {
            let (target, shifts) = Shifts::along(result.permuted(&axes), self.shape.len());
            move_blocks(vm, self.shape.iter().product(), (&target, shifts), (&block, Shifts::picked(&positions)))?;
        }
        // Single items follow the layout of their positions.
        let is_fortran = |(.., positions): &(_, _, Array)| positions.resolve(Order::Any) == Order::Fortran;
        let follows = self.kept.is_empty() && self.picks.iter().all(is_fortran);
        if follows { result.copy(vm, Order::Fortran) } else { Ok(result) }
    }

    pub fn write(&self, vm: &mut Vm, value: &Value) -> PyResult<()> {
        let values = self.values(vm, value)?;
        let (positions, (block, inner)) = (self.positions(vm)?, self.block());
        let Some(block) = block.filter(|_| !values.is_empty()) else { return Ok(()) };
        let (source, shifts) = Shifts::along(values.permuted(&self.result_axes(&inner)), self.shape.len());
        move_blocks(vm, self.shape.iter().product(), (&block, Shifts::picked(&positions)), (&source, shifts))
    }

    /// `value` with the dtype and the shape of the selection, in other memory.
    fn values(&self, vm: &mut Vm, value: &Value) -> PyResult<Array> {
        let (shape, dtype) = (self.result_shape(), self.source.dtype());
        if dtype.has_objects() && !self.is_masked && value.downcast::<NdArray>().is_none() && coerce::is_sequence(value)
        {
            // The items may be sequences themselves, so only the shape tells how deep to look.
            let values = Array::zeros(&shape, dtype.clone())?;
            return coerce::assign(vm, &values, value).map(|()| values);
        }
        let mut values = coerce::array(vm, value, Some(dtype))?;
        if values.memory().is(self.source.memory()) {
            values = values.copy(vm, Order::Keep)?;
        }
        const MASKED: &str = "NumPy boolean array indexing assignment";
        if self.is_masked && values.ndim() > 1 {
            return Err(type_error!(
                "{MASKED} requires a 0 or 1-dimensional input, input has {} dimensions",
                values.ndim()
            ));
        }
        values.without_leading_ones(shape.len()).broadcast_to(&shape).ok_or_else(|| match self.is_masked {
            true => value_error!(
                "{MASKED} cannot assign {} input values to the {} output values where the mask is true",
                values.len(),
                shape[0]
            ),
            false => value_error!(
                "shape mismatch: value array of shape {} could not be broadcast to indexing result of shape {}",
                shape_text(values.shape()),
                shape_text(&shape)
            ),
        })
    }
}

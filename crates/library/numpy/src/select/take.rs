//! `take`, `put` and `repeat`.

use super::rows::{repeat_rows, take_rows};
use super::{Positions, Shifts, move_blocks};
use crate::arguments::{self, option_text};
use crate::prelude::*;
use crate::{cast, coerce, python};

/// What becomes of an index that is out of range.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Clip,
    Wrap,
    Raise,
}

impl FromValue<'_> for Mode {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        Self::of(vm, value)
    }
}

impl Mode {
    pub fn of(vm: &mut Vm, value: &Value) -> PyResult<Self> {
        let number = value.as_small_int();
        match (
            number,
            if number.is_some() {
                &[][..]
            } else {
                option_text("clipmode", value).map_err(|_| type_error!("clipmode not understood"))?
            },
        ) {
            (Some(0), _) | (_, b"clip") => Ok(Self::Clip),
            (Some(1), _) | (_, b"wrap") => Ok(Self::Wrap),
            (Some(2), _) | (_, b"raise") => Ok(Self::Raise),
            (Some(_), _) => {
                Err(value_error!("integer clipmode must be RAISE, WRAP, or CLIP from 'numpy._core.multiarray'"))
            }
            _ => Err(value_error!("clipmode must be one of 'clip', 'raise', or 'wrap' (got {})", vm.repr(value)?)),
        }
    }

    /// The indices, brought into an axis of `len` if this mode does that.
    pub fn apply(self, vm: &mut Vm, indices: Array, len: usize) -> PyResult<Array> {
        if self == Self::Raise || len == 0 {
            return Ok(indices);
        }
        let (given, len) = (indices.elements::<i64>(vm)?, len as i64);
        vm.charge_items(given.len())?;
        Array::build(indices.shape(), |inside: &mut [i64]| {
            for (inside, &index) in inside.iter_mut().zip(given.iter()) {
                *inside = if self == Self::Clip { index.clamp(0, len - 1) } else { index.rem_euclid(len) };
            }
            Ok(())
        })
    }
}

fn indices_of(vm: &mut Vm, value: &Value) -> PyResult<Array> {
    coerce::array_as(vm, value, &Kind::Int64.into(), Casting::SameKind)
}

/// `array.take(indices, axis)`, in C order.
pub fn take(vm: &mut Vm, array: &Array, indices: &Array, axis: usize) -> PyResult<Array> {
    if let Some(rows) = take_rows(vm, array, indices, axis)? {
        return Ok(rows);
    }
    let (before, len, after) = (&array.shape()[..axis], array.shape()[axis], &array.shape()[axis + 1..]);
    let shape: Shape = before.iter().chain(indices.shape()).chain(after).copied().collect();
    let result = Array::zeros_of_size(&shape, array.dtype().clone(), None)?;
    if len == 0 && !result.is_empty() {
        return Err(index_error!("cannot do a non-empty take from an empty axes."));
    }
    if before.contains(&0) {
        return Ok(result);
    }
    let positions = Positions::checked(vm, indices, axis, len)?;
    if !result.is_empty() {
        let count = before.iter().product::<usize>() * indices.len();
        let ((to, to_shifts), (from, from_shifts)) =
            (Shifts::along(result.clone(), axis + indices.ndim()), Shifts::across(array.clone(), axis, &positions));
        move_blocks(vm, count, (&to, to_shifts), (&from, from_shifts))?;
    }
    Ok(result)
}

/// `len` items in one dimension: those of a non-empty array, over and over.
pub(super) fn cycled(vm: &mut Vm, array: &Array, len: usize) -> PyResult<Array> {
    let flat = array.flattened(vm)?;
    let repeated =
        flat.broadcast_to(&[len.div_ceil(flat.len()), flat.len()]).ok_or_else(|| value_error!("array is too big"))?;
    Ok(repeated.flattened(vm)?.sliced(0, 0, 1, len))
}

/// The array that an `axis` argument applies to, and the axis: with none, the flattened array and its only one.
fn along(vm: &mut Vm, array: Array, axis: Option<&Value>) -> PyResult<(Array, usize)> {
    let array = if axis.is_none() || array.ndim() == 0 { array.flattened(vm)? } else { array };
    let axis = axis.map_or(Ok(0), |axis| arguments::integer(vm, axis))?;
    arguments::axis(vm, axis, array.ndim()).map(|axis| (array, axis))
}

fn repeated(vm: &mut Vm, array: &Array, repeats: &Array, axis: usize) -> PyResult<Array> {
    let (counts, len) = (repeats.elements::<i64>(vm)?, array.shape()[axis]);
    vm.charge_items(counts.len())?;
    if counts.len() != 1 && counts.len() != len {
        return Err(value_error!("operands could not be broadcast together with shape ({len},) ({},)", counts.len()));
    }
    if counts.iter().any(|&count| count < 0) {
        return Err(value_error!(
            "repeats may not contain negative values{}",
            if counts.len() == 1 { "" } else { "." }
        ));
    }
    if let [times] = *counts
        && let Some(rows) = repeat_rows(vm, array, times.try_into().unwrap_or(usize::MAX), axis)?
    {
        return Ok(rows);
    }
    let total =
        counts.iter().fold(0usize, |total, &count| total.saturating_add(count.try_into().unwrap_or(usize::MAX)));
    let total = if counts.len() == 1 { total.saturating_mul(len) } else { total };
    let indices = Array::build(&[total], |mut indices: &mut [i64]| {
        vm.charge_items(total)?;
        for (index, &count) in (0..if total == 0 { 0 } else { len as i64 }).zip(counts.iter().cycle()) {
            let (now, later) = indices.split_at_mut(count as usize);
            now.fill(index);
            indices = later;
        }
        Ok(())
    })?;
    take(vm, array, &indices, axis)
}

#[members(NDARRAY)]
impl Methods {
    fn take(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named] indices: &Value,
        #[named] axis: Option<&Value>,
        #[named] out: Option<&Value>,
        #[named] mode: Option<Mode>,
    ) -> PyResult<Value> {
        let out = out
            .map(|out| out.downcast::<NdArray>().ok_or_else(|| type_error!("output must be an array")))
            .transpose()?;
        let (array, axis) = along(vm, this.get(), axis)?;
        let indices = indices_of(vm, indices)?;
        let indices = mode.unwrap_or(Mode::Raise).apply(vm, indices, array.shape()[axis])?;
        let result = take(vm, &array, &indices, axis)?;
        let Some(out) = out else {
            return NdArray::derived(vm, this, result).and_then(|it| NdArray::or_scalar(vm, it));
        };
        if out.borrow().shape() != result.shape() {
            return Err(value_error!("output array does not match result of ndarray.take"));
        }
        cast::check(vm, &result, out.get().dtype(), Casting::SameKind)?;
        out.get().assign(vm, &result).map(|()| out.into())
    }

    fn put(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named] indices: &Value,
        #[named] values: &Value,
        #[named] mode: Option<Mode>,
    ) -> PyResult<()> {
        let array = this.get();
        array.check_writeable("put: output array")?;
        let indices = indices_of(vm, indices)?.flattened(vm)?;
        if array.is_empty() && !indices.is_empty() {
            return Err(index_error!("cannot replace elements of an empty array"));
        }
        let values = coerce::array(vm, values, Some(array.dtype()))?;
        if values.is_empty() {
            return Ok(());
        }
        let (indices, values) =
            (mode.unwrap_or(Mode::Raise).apply(vm, indices.clone(), array.len())?, cycled(vm, &values, indices.len())?);
        let flat = array.flattened(vm)?;
        crate::index::set(vm, flat.clone(), &indices.into(), &values.into())?;
        let items = flat.reshaped(vm, array.shape())?;
        if flat.memory().is(array.memory()) { Ok(()) } else { array.assign(vm, &items) }
    }

    fn repeat(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named] repeats: &Value,
        #[named] axis: Option<&Value>,
    ) -> PyResult<Ref<NdArray>> {
        let repeats = indices_of(vm, repeats)?;
        if repeats.ndim() > 1 {
            return Err(value_error!("object too deep for desired array"));
        }
        let (array, axis) = along(vm, this.get(), axis)?;
        let result = repeated(vm, &array, &repeats, axis)?;
        NdArray::derived(vm, this, result)
    }
}

#[members(python::SUPPORT)]
impl Support {
    /// `array.flat[positions]`, which copies no other item.
    fn take_flat(vm: &mut Vm, owner: &Ref<NdArray>, positions: Array) -> PyResult<Value> {
        let array = owner.get();
        let result = match array.reshaped_view(&[array.len()]) {
            Some(flat) => take(vm, &flat, &positions, 0)?,
            None => {
                let result = Array::zeros_of_size(positions.shape(), array.dtype().clone(), None)?;
                for (offset, &index) in result.cursor().zip(positions.elements::<i64>(vm)?.iter()) {
                    let source = array.offset_of(crate::index::position(index, 0, array.len())?);
                    result.at_offset(offset)?.assign(vm, &array.at_offset(source)?)?;
                }
                result
            }
        };
        NdArray::derived(vm, owner, result).and_then(|it| NdArray::or_scalar(vm, it))
    }
}

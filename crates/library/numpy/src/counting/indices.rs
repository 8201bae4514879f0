//! `np.ravel_multi_index` and `np.unravel_index`

use super::PIECE;
use crate::arguments::Integers;
use crate::coerce;
use crate::prelude::*;
use crate::select::Mode;

fn indices_of(vm: &mut Vm, value: &Value) -> PyResult<Array> {
    let array = coerce::array(vm, value, None)?;
    match array.kind() {
        kind if kind.is_integer() || kind == Kind::Bool => Ok(array),
        _ if array.is_empty() && value.downcast::<NdArray>().is_none() => Err(type_error!(
            "indices must be integral: the provided empty sequence was inferred as float. Wrap it with \
             'np.array(indices, dtype=np.intp)'"
        )),
        _ => Err(type_error!("only int indices permitted")),
    }
}

/// The axes from the one that varies slowest to the one that varies fastest.
fn outermost_first(order: Option<Order>, ndim: usize) -> PyResult<Vec<usize>> {
    match order {
        None | Some(Order::C) => Ok((0..ndim).collect()),
        Some(Order::Fortran) => Ok((0..ndim).rev().collect()),
        _ => Err(value_error!("only 'C' or 'F' order is permitted")),
    }
}

fn product(lengths: &[i64]) -> Option<i64> {
    if lengths.contains(&0) { Some(0) } else { lengths.iter().try_fold(1i64, |size, &len| size.checked_mul(len)) }
}

fn modes_of(vm: &mut Vm, mode: Option<&Value>, ndim: usize) -> PyResult<Vec<Mode>> {
    let Some(mode) = mode else { return Ok(vec![Mode::Raise; ndim]) };
    if mode.downcast::<Tuple>().is_none() && mode.downcast::<List>().is_none() {
        return Ok(vec![Mode::of(vm, mode)?; ndim]);
    }
    match vm.collect(mode)? {
        modes if modes.len() == ndim => modes.iter().map(|mode| Mode::of(vm, mode)).collect(),
        modes => Err(value_error!("list of clipmodes has wrong length ({} instead of {ndim})", modes.len())),
    }
}

/// Makes each of `flat` the number of the place `indices` along a further axis of `len`.
fn extend(vm: &mut Vm, flat: &mut [i64], indices: &[i64], len: i64) -> PyResult<()> {
    flat.chunks_mut(PIECE).zip(indices.chunks(PIECE)).try_for_each(|(flat, indices)| {
        if !indices.iter().all(|index| (0..len).contains(index)) {
            return Err(value_error!("invalid entry in coordinates array"));
        }
        flat.iter_mut().zip(indices).for_each(|(flat, index)| *flat = *flat * len + index);
        vm.charge_items(flat.len())
    })
}

#[members(CORE)]
impl FlatIndices {
    fn ravel_multi_index(
        vm: &mut Vm,
        #[named] multi_index: &Value,
        #[named] dims: Integers,
        #[named] mode: Option<&Value>,
        #[named] order: Option<Order>,
    ) -> PyResult<Value> {
        let (lengths, ndim) = (&dims.0[..], dims.0.len());
        let (modes, axes) = (modes_of(vm, mode, ndim)?, outermost_first(order, ndim)?);
        let too_large =
            || value_error!("invalid dims: array size defined by dims is larger than the maximum possible size.");
        let size = product(lengths).ok_or_else(too_large)?;
        if !coerce::is_sequence(multi_index) || vm.len(multi_index)? != ndim {
            return Err(value_error!("parameter multi_index must be a sequence of length {ndim}"));
        }
        let given = (0..ndim).map(|axis| vm.get_item(multi_index, &axis.into()).and_then(|it| indices_of(vm, &it)));
        let given = given.collect::<PyResult<Vec<_>>>()?;
        let given = Array::broadcast_together(&given.iter().collect::<Vec<_>>())?;
        let flat = Array::build::<i64>(given.first().map_or(&[], Array::shape), |flat| {
            if size == 0 && !flat.is_empty() {
                return Err(value_error!("cannot unravel if shape has zero entries (is empty)."));
            }
            axes.iter().try_for_each(|&axis| {
                let inside = modes[axis].apply(vm, given[axis].clone(), usize::try_from(lengths[axis]).unwrap_or(0))?;
                let inside = inside.elements::<i64>(vm)?;
                extend(vm, flat, &inside, lengths[axis])
            })
        });
        flat?.or_scalar(vm)
    }

    fn unravel_index(
        vm: &mut Vm,
        #[named] indices: &Value,
        #[named] shape: Integers,
        #[named] order: Option<Order>,
    ) -> PyResult<Ref<Tuple>> {
        let (lengths, ndim) = (&shape.0[..], shape.0.len());
        let size = product(lengths).ok_or_else(|| {
            value_error!(
                "dimensions are too large; arrays and shapes with a total size greater than 'intp' are not supported."
            )
        })?;
        let (given, axes) = (indices_of(vm, indices)?, outermost_first(order, ndim)?);
        let flat = given.elements::<i64>(vm)?;
        if let Some(index) = flat.iter().find(|index| !(0..size).contains(index)) {
            return Err(value_error!("index {index} is out of bounds for array with size {size}"));
        }
        if ndim == 0 && given.ndim() > 0 {
            return Err(value_error!("multiple indices are not supported for 0d arrays"));
        }
        let (mut parts, mut step) = (vec![Value::none(); ndim], 1i64);
        for &axis in axes.iter().rev() {
            let part = Array::build::<i64>(given.shape(), |part| {
                part.iter_mut().zip(flat.iter()).for_each(|(part, index)| *part = index / step % lengths[axis]);
                vm.charge(1 + part.len())
            });
            (parts[axis], step) = (part?.or_scalar(vm)?, step.wrapping_mul(lengths[axis]));
        }
        Tuple::from_slice(&parts)
    }
}

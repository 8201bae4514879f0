//! The methods that give the same items another shape or order.

use crate::arguments::{self, CopyMode, Integers, named_axis};
use crate::prelude::*;

/// The shape of `len` items, in which one negative length stands for whatever is left.
pub(super) fn completed(wanted: &Integers, len: usize) -> PyResult<Shape> {
    let lengths = wanted.0.iter().map(|&len| usize::try_from(len).ok());
    let known = lengths.clone().flatten().try_fold(1usize, usize::checked_mul);
    let rest = match (lengths.clone().filter(Option::is_none).count(), known) {
        (2.., _) => return Err(value_error!("can only specify one unknown dimension")),
        (0, Some(known)) if known == len => 0,
        (1, Some(known @ 1..)) if len.is_multiple_of(known) => len / known,
        _ => {
            let leading = wanted.0.iter().skip_while(|&&len| len < 0);
            let shown: Vec<_> = leading.map(|&len| if len < 0 { "newaxis".into() } else { len.to_string() }).collect();
            let comma = if wanted.0.len() == 1 { "," } else { "" };
            return Err(value_error!("cannot reshape array of size {len} into shape ({}{comma})", shown.join(",")));
        }
    };
    Ok(lengths.map(|len| len.unwrap_or(rest)).collect())
}

/// The integers of a method that takes them one by one or together, or `None` for a single `None`.
pub(super) fn spread(vm: &mut Vm, given: &[Value]) -> PyResult<Option<Integers>> {
    match given {
        [only] if only.is_none() => Ok(None),
        [only] => Integers::of(vm, only).map(Some),
        _ => Integers::of_items(vm, given).map(Some),
    }
}

/// The view whose C order is `order`.
pub(super) fn in_order(array: Array, order: Option<Order>) -> Array {
    match array.axes_for(order.unwrap_or(Order::C)) {
        Some(axes) => array.permuted(&axes),
        None => array,
    }
}

fn diagonal(array: Array, offset: i64, (first, second): (usize, usize)) -> PyResult<Array> {
    let (mut skipped, mut lengths) = ([0; 2], [array.shape()[first], array.shape()[second]]);
    let side = usize::from(offset >= 0);
    skipped[side] = usize::try_from(offset.unsigned_abs()).unwrap_or(usize::MAX).min(lengths[side]);
    lengths[side] -= skipped[side];
    let len = lengths[0].min(lengths[1]);
    let square = array.sliced(first, skipped[0], 1, len).sliced(second, skipped[1], 1, len);
    let others = (0..square.ndim()).filter(|&axis| axis != first && axis != second);
    let step = square.strides()[first].wrapping_add(square.strides()[second]);
    let (shape, strides) =
        others.map(|axis| (square.shape()[axis], square.strides()[axis])).chain([(len, step)]).unzip();
    Ok(square.viewed(square.dtype().clone(), square.offset(), shape, strides)?.with_writeable(false))
}

fn swapped(array: &Array, first: usize, second: usize) -> Array {
    let mut axes: Shape = (0..array.ndim()).collect();
    axes.swap(first, second);
    array.permuted(&axes)
}

#[members(NDARRAY)]
impl Methods {
    fn reshape(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[rest] shape: &[Value],
        #[keyword] order: Option<Order>,
        #[keyword] copy: Option<CopyMode>,
    ) -> PyResult<Ref<NdArray>> {
        if shape.is_empty() {
            return Err(type_error!("reshape() takes exactly 1 argument (0 given)"));
        }
        if order == Some(Order::Keep) {
            return Err(value_error!("order 'K' is not permitted for reshaping"));
        }
        let (wanted, array, copy) = (spread(vm, shape)?, this.get(), copy.and_then(|copy| copy.0));
        let mut shape = wanted.map_or_else(|| Ok(array.shape().into()), |wanted| completed(&wanted, array.len()))?;
        if array.shape() == &shape[..] && copy != Some(true) {
            return NdArray::derived(vm, this, array);
        }
        let is_fortran = array.resolve(order.unwrap_or(Order::C)) == Order::Fortran;
        let turned = |array: Array| if is_fortran { array.transposed() } else { array };
        if is_fortran {
            shape.reverse();
        }
        let array = turned(array);
        let reshaped = match array.reshaped_view(&shape).filter(|_| copy != Some(true)) {
            Some(view) => view,
            None if copy == Some(false) => {
                return Err(value_error!("Unable to avoid creating a copy while reshaping."));
            }
            None => array.copy(vm, Order::C)?.reshaped(vm, &shape)?,
        };
        NdArray::derived(vm, this, turned(reshaped))
    }

    fn ravel(vm: &mut Vm, this: &Ref<NdArray>, #[named] order: Option<Order>) -> PyResult<Ref<NdArray>> {
        let flat = in_order(this.get(), order).into_contiguous(vm)?.flattened(vm)?;
        NdArray::derived(vm, this, flat)
    }

    fn flatten(vm: &mut Vm, this: &Ref<NdArray>, #[named] order: Option<Order>) -> PyResult<Ref<NdArray>> {
        let flat = in_order(this.get(), order).copy(vm, Order::C)?.flattened(vm)?;
        NdArray::derived(vm, this, flat)
    }

    fn transpose(vm: &mut Vm, this: &Ref<NdArray>, #[rest] axes: &[Value]) -> PyResult<Ref<NdArray>> {
        let (given, array) = (if axes.is_empty() { None } else { spread(vm, axes)? }, this.get());
        let Some(given) = given else { return NdArray::derived(vm, this, array.transposed()) };
        if given.0.len() != array.ndim() {
            return Err(value_error!("axes don't match array"));
        }
        let axes: Shape =
            given.0.iter().map(|&axis| arguments::axis(vm, axis, array.ndim())).collect::<PyResult<_>>()?;
        if (0..array.ndim()).any(|axis| !axes.contains(&axis)) {
            return Err(value_error!("repeated axis in transpose"));
        }
        NdArray::derived(vm, this, array.permuted(&axes))
    }

    #[getter]
    #[name("T")]
    fn transposed(vm: &mut Vm, this: &Ref<NdArray>) -> PyResult<Ref<NdArray>> {
        NdArray::derived(vm, this, this.get().transposed())
    }

    #[getter]
    #[name("mT")]
    fn matrix_transposed(vm: &mut Vm, this: &Ref<NdArray>) -> PyResult<Ref<NdArray>> {
        let array = this.get();
        let first =
            array.ndim().checked_sub(2).ok_or_else(|| value_error!("matrix transpose with ndim < 2 is undefined"))?;
        NdArray::derived(vm, this, swapped(&array, first, first + 1))
    }

    fn swapaxes(vm: &mut Vm, this: &Ref<NdArray>, axis1: i64, axis2: i64) -> PyResult<Ref<NdArray>> {
        let array = this.get();
        let first = named_axis(vm, axis1, array.ndim(), s!("axis1").into())?;
        let second = named_axis(vm, axis2, array.ndim(), s!("axis2").into())?;
        NdArray::derived(vm, this, swapped(&array, first, second))
    }

    fn squeeze(vm: &mut Vm, this: &Ref<NdArray>, #[named] axis: Option<&Value>) -> PyResult<Ref<NdArray>> {
        let mut array = this.get();
        for (number, is_chosen) in arguments::axis_mask(vm, axis, array.ndim())?.into_iter().enumerate().rev() {
            match array.shape()[number] {
                1 if is_chosen => array = array.indexed(number, 0),
                _ if is_chosen && axis.is_some() => {
                    return Err(value_error!("cannot select an axis to squeeze out which has size not equal to one"));
                }
                _ => {}
            }
        }
        if array.ndim() == this.borrow().ndim() { Ok(this.clone()) } else { NdArray::derived(vm, this, array) }
    }

    fn diagonal(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named]
        #[default(0)]
        offset: i64,
        #[named]
        #[default(0)]
        axis1: i64,
        #[named]
        #[default(1)]
        axis2: i64,
    ) -> PyResult<Ref<NdArray>> {
        let array = this.get();
        if array.ndim() < 2 {
            return Err(value_error!("diag requires an array of at least two dimensions"));
        }
        let first = named_axis(vm, axis1, array.ndim(), s!("axis1").into())?;
        let second = named_axis(vm, axis2, array.ndim(), s!("axis2").into())?;
        if first == second {
            return Err(value_error!("axis1 and axis2 cannot be the same"));
        }
        NdArray::derived(vm, this, diagonal(array, offset, (first, second))?)
    }
}

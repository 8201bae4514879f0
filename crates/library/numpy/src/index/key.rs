//! What stands between the brackets.

use smallvec::SmallVec;

use super::advanced::{Scattered, Selection};
use super::{plain_index, position};
use crate::arguments::MAX_DIMENSIONS;
use crate::prelude::*;
use crate::{coerce, scalar, select};

enum Index<'a> {
    Integer(i64),
    Slice(&'a Slice),
    NewAxis,
    Ellipsis,
    Positions(Box<Array>),
    /// One of no dimensions adds an axis, of length one or zero.
    Mask(Box<Array>),
}

impl<'a> Index<'a> {
    #[inline]
    fn of(vm: &mut Vm, value: &'a Value) -> PyResult<Self> {
        Ok(match () {
            () if let Some(index) = value.as_small_int() => Self::Integer(index),
            () if let Some(slice) = value.exact::<Slice>() => Self::Slice(slice),
            () if value.is_none() => Self::NewAxis,
            () if value.is(&Value::ellipsis()) => Self::Ellipsis,
            () => Self::converted(vm, value)?,
        })
    }

    fn converted(vm: &mut Vm, value: &Value) -> PyResult<Self> {
        let is_array = value.downcast::<NdArray>().is_some();
        let is_truth = value.as_bool().is_some() || scalar::dtype_of(value).is_some_and(|it| it.kind() == Kind::Bool);
        if !is_array && !is_truth && vm.has_index(value) {
            match vm.to_i64(value) {
                Err(error) if vm.is_aborting() => return Err(error),
                Err(_) => {}
                Ok(index) => return Ok(Self::Integer(index)),
            }
        }
        let array = coerce::array(vm, value, None)?;
        match array.kind() {
            _ if !is_array && array.is_empty() => Ok(Self::Positions(Array::zeros(array.shape(), Kind::Int64)?.into())),
            Kind::Bool => Ok(Self::Mask(array.into())),
            kind if kind.is_integer() => Ok(Self::Positions(array.into())),
            _ if is_array => Err(index_error!("arrays used as indices must be of integer (or boolean) type")),
            _ => Err(index_error!(
                "only integers, slices (`:`), ellipsis (`...`), numpy.newaxis (`None`) and integer or boolean arrays \
                 are valid indices"
            )),
        }
    }

    /// How many of the array's axes it stands for.
    fn axes(&self) -> usize {
        match self {
            Self::Integer(_) | Self::Slice(_) | Self::Positions(_) => 1,
            Self::Mask(mask) => mask.ndim(),
            Self::NewAxis | Self::Ellipsis => 0,
        }
    }
}

#[inline(always)]
fn cut(vm: &mut Vm, view: &mut Array, axis: usize, slice: &Slice) -> PyResult<()> {
    let span = slice.indices(vm, view.shape()[axis])?;
    let step = if span.len > 1 { span.step as isize } else { 1 };
    view.slice(axis, span.start.max(0) as usize, step, span.len);
    Ok(())
}

/// Narrows `view` by a key of nothing but integers and slices, which names no single item. False for any other key.
#[inline(always)]
pub(super) fn narrow(vm: &mut Vm, view: &mut Array, key: &Value) -> PyResult<bool> {
    let parts = key.exact::<Tuple>().map_or(std::slice::from_ref(key), |parts| &parts[..]);
    if parts.len() > view.ndim() || !parts.iter().all(|it| it.exact::<Slice>().is_some() || plain_index(it).is_some()) {
        return Ok(false);
    }
    let mut axis = 0;
    for (original, part) in parts.iter().enumerate() {
        if let Some(slice) = part.exact::<Slice>() {
            cut(vm, view, axis, slice)?;
            axis += 1;
        } else if let Some(index) = plain_index(part) {
            view.index(axis, position(index, original, view.shape()[axis])?);
        }
    }
    Ok(true)
}

/// The positions along the first axis that a key names, if it is one plain array: of integers, or a row of truths.
#[inline]
pub(super) fn row_positions(vm: &mut Vm, array: &Array, key: &Value) -> PyResult<Option<Array>> {
    let key = key.exact::<NdArray>().map(|key| key.get()).filter(|key| key.ndim() > 0 && key.is_contiguous());
    match key.filter(|_| array.ndim() > 0 && array.is_contiguous()) {
        Some(key) if key.kind().is_integer() => Ok(Some(key)),
        Some(key) if key.kind() == Kind::Bool && key.has_shape(&array.shape()[..1]) => {
            select::true_positions(vm, &key).map(Some)
        }
        _ => Ok(None),
    }
}

pub(super) struct Key<'a> {
    indices: SmallVec<[Index<'a>; 4]>,
    /// The axes that an ellipsis stands for, or that are left at the end.
    spare: usize,
}

impl<'a> Key<'a> {
    pub fn parse(vm: &mut Vm, key: &'a Value, ndim: usize) -> PyResult<Self> {
        let parts = key.downcast::<Tuple>().map_or(std::slice::from_ref(key), |parts| &parts[..]);
        if parts.len() > 2 * MAX_DIMENSIONS {
            return Err(index_error!("too many indices for array"));
        }
        let indices: SmallVec<_> = parts.iter().map(|part| Index::of(vm, part)).collect::<PyResult<_>>()?;
        if indices.iter().filter(|index| matches!(index, Index::Ellipsis)).count() > 1 {
            return Err(index_error!("an index can only have a single ellipsis ('...')"));
        }
        let used: usize = indices.iter().map(Index::axes).sum();
        let spare = ndim.checked_sub(used).ok_or_else(|| {
            index_error!("too many indices for array: array is {ndim}-dimensional, but {used} were indexed")
        })?;
        let key = Self { indices, spare };
        match key.result_ndim() {
            ..=MAX_DIMENSIONS => Ok(key),
            ndim => Err(index_error!("number of dimensions must be within [0, 64], indexing result would have {ndim}")),
        }
    }

    fn result_ndim(&self) -> usize {
        let picked = self.indices.iter().map(|index| match index {
            Index::Positions(positions) => positions.ndim(),
            index => usize::from(matches!(index, Index::Mask(_))),
        });
        let kept = self.indices.iter().filter(|index| matches!(index, Index::Slice(_) | Index::NewAxis)).count();
        self.spare + kept + picked.max().unwrap_or(0)
    }

    /// The mask, if the key is nothing else and it has the array's shape.
    pub fn whole_mask(&self, array: &Array) -> Option<&Array> {
        match &self.indices[..] {
            [Index::Mask(mask)] if mask.shape() == array.shape() => Some(mask),
            _ => None,
        }
    }

    pub fn select(&self, vm: &mut Vm, array: Array) -> PyResult<Selection> {
        if let Some(mask) = self.whole_mask(&array)
            && let Some(flat) = array.reshaped_view(&[array.len()])
        {
            return Scattered::masked(flat, select::true_positions(vm, mask)?).map(Selection::Scattered);
        }
        let (mut view, mut axis, mut original) = (array, 0, 0);
        let (mut picks, mut picked_at) = (Vec::new(), SmallVec::<[(usize, usize); 4]>::new());
        let mut copies = false;
        for (number, index) in self.indices.iter().enumerate() {
            let start = axis;
            match index {
                Index::Integer(index) => view = integer(view, *index, axis, original)?,
                Index::Positions(one) if one.ndim() == 0 => {
                    (view, copies) = (integer(view, one.elements::<i64>(vm)?[0], axis, original)?, true);
                }
                Index::Slice(slice) => cut(vm, &mut view, axis, slice).map(|()| axis += 1)?,
                Index::NewAxis => (view, axis) = (view.with_new_axis(axis)?, axis + 1),
                Index::Ellipsis => (axis, original) = (axis + self.spare, original + self.spare),
                Index::Positions(positions) => {
                    picks.push((axis, original, Array::clone(positions)));
                    axis += 1;
                }
                Index::Mask(flag) if flag.ndim() == 0 => {
                    view = view.with_new_axis(axis).map_err(|_| index_error!("too many advanced (array) indices"))?;
                    picks.push((axis, original, select::true_positions(vm, flag)?));
                    axis += 1;
                }
                Index::Mask(mask) => {
                    check_mask(mask, &view.shape()[axis..], original)?;
                    picks.extend(
                        select::nonzero(vm, mask)?.into_iter().zip(0..).map(|(it, n)| (axis + n, original + n, it)),
                    );
                    axis += mask.ndim();
                }
            }
            if matches!(index, Index::Integer(_) | Index::Positions(_) | Index::Mask(_)) {
                picked_at.push((number, start));
            }
            original += index.axes();
        }
        if picks.is_empty() && view.ndim() == 0 && picked_at.len() == self.indices.len() {
            return Ok(Selection::Item(view));
        }
        if picks.is_empty() && !copies {
            return Ok(Selection::View(view));
        }
        // The new axes stand where the advanced indices did if those are side by side, and first otherwise.
        let are_adjacent = picked_at.windows(2).all(|pair| pair[0].0 + 1 == pair[1].0);
        let place = picked_at.first().filter(|_| are_adjacent).map_or(0, |&(_, axis)| axis);
        Scattered::new(view, picks, place).map(Selection::Scattered)
    }
}

#[inline]
fn integer(view: Array, index: i64, axis: usize, original: usize) -> PyResult<Array> {
    position(index, original, view.shape()[axis]).map(|position| view.indexed(axis, position))
}

fn check_mask(mask: &Array, lengths: &[usize], first_axis: usize) -> PyResult<()> {
    let mut pairs = lengths.iter().zip(mask.shape()).zip(first_axis..);
    pairs.find(|((ours, theirs), _)| ours != theirs && **theirs > 0).map_or(Ok(()), |((ours, theirs), axis)| {
        Err(index_error!(
            "boolean index did not match indexed array along axis {axis}; size of axis is {ours} but size of \
             corresponding boolean axis is {theirs}"
        ))
    })
}

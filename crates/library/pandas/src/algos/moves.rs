//! Taking, padding and filling, for items of any dtype.

use montane_frames::take::{self, Grid, Indexers};
use montane_frames::{fill, pace};
use montane_numpy::prelude::*;
use montane_numpy::scalar;

use super::ALGOS;
use crate::column::{Count, Labels, Line, check_dimensions, flags, missing_mask, positions};

/// An array of one or two dimensions as a matrix over its memory's items, unless it lies askew to them.
fn grid_of(array: &Array) -> Option<Grid> {
    let size = array.item_size().max(1);
    let (shape, strides) = match (array.shape(), array.strides()) {
        (&[len], &[stride]) => ([1, len], [0, stride]),
        (&[rows, columns], &[down, across]) => ([rows, columns], [down, across]),
        _ => return None,
    };
    let is_even = array.offset().is_multiple_of(size) && strides.iter().all(|stride| stride % size as isize == 0);
    is_even.then(|| Grid { start: array.offset() / size, shape, strides: strides.map(|stride| stride / size as isize) })
}

/// Work on items whose meaning does not matter.
trait Move {
    fn run<T: Clone>(
        &mut self,
        budget: &mut dyn pace::Budget,
        target: (&mut [T], Grid),
        source: (&[T], Grid),
        fill: &T,
    ) -> pace::Result<()>;
}

/// `source` has the dtype of `target`. `fill` is converted to it, and is zero if there is none.
fn run(vm: &mut Vm, target: &Array, source: &Array, fill: Option<&Value>, work: &mut impl Move) -> PyResult<()> {
    check_dimensions(source, source.ndim().clamp(1, 2)).and(check_dimensions(target, target.ndim().clamp(1, 2)))?;
    target.check_writeable("buffer source array")?;
    let Some(to) = grid_of(target) else {
        let copy = target.copy(vm, Order::C)?;
        return run(vm, &copy, source, fill, work).and_then(|()| target.assign(vm, &copy));
    };
    let Some(from) = grid_of(source).filter(|_| !source.memory().is(target.memory())) else {
        let copy = source.copy(vm, Order::C)?;
        return run(vm, target, &copy, fill, work);
    };
    if target.kind() == Kind::Object {
        let fill = fill.cloned().unwrap_or_else(Value::none);
        return source.memory().with_objects(|items| {
            target.write_objects(|places| vm.metered(|budget| work.run(budget, (places, to), (items, from), &fill)))
        })??;
    }
    let (filler, items) = (fill_bytes(vm, target.dtype(), fill)?, source.memory().bytes()?);
    macro_rules! by_size {
        ($($size:literal),*) => {
            match target.item_size() {
                $($size => target.write_bytes(|places| {
                    let (places, items) = (places.as_chunks_mut::<$size>().0, items.as_chunks::<$size>().0);
                    vm.metered(|budget| work.run(budget, (places, to), (items, from), &filler.as_chunks().0[0]))
                })?,)*
                _ => Err(type_error!("No matching signature found for {} values", target.dtype().name())),
            }
        };
    }
    by_size!(1, 2, 4, 8, 16)
}

fn fill_bytes(vm: &mut Vm, dtype: &DType, fill: Option<&Value>) -> PyResult<[u8; 16]> {
    let mut bytes = [0; 16];
    if let Some(fill) = fill {
        let item = Array::zeros(&[1], dtype.clone())?;
        scalar::set(vm, &item, 0, fill)?;
        bytes.iter_mut().zip(&*item.raw::<u8>(vm)?).for_each(|(place, &byte)| *place = byte);
    }
    Ok(bytes)
}

/// As [`run`], for work that has no source.
fn run_in_place(vm: &mut Vm, target: &Array, fill: Option<&Value>, work: &mut impl Move) -> PyResult<()> {
    run(vm, target, &Array::zeros(&[0], target.dtype().clone())?, fill, work)
}

macro_rules! moves {
    ($($work:ty: |$this:ident, $budget:ident, $target:ident, $source:pat_param, $fill:pat_param| $body:expr;)*) => {$(
        impl Move for $work {
            fn run<T: Clone>(
                &mut self,
                $budget: &mut dyn pace::Budget,
                $target: (&mut [T], Grid),
                $source: (&[T], Grid),
                $fill: &T,
            ) -> pace::Result<()> {
                let $this = self;
                $body
            }
        }
    )*};
}

struct Take<'a>(Indexers<'a>);

struct Unstack<'a> {
    present: &'a [u8],
    width: usize,
}

struct Pad<'a> {
    missing: &'a mut [u8],
    limit: u64,
}

struct Put<'a> {
    missing: &'a mut [u8],
    limit: u64,
    filled: u64,
}

moves! {
    Take<'_>: |it, budget, target, source, fill| take::take(budget, target, source, it.0, fill);
    Unstack<'_>: |it, budget, target, source, _| take::unstack(budget, target, source, it.present, it.width);
    Pad<'_>: |it, budget, target, _, _| take::pad(budget, target, it.missing, it.limit);
    Put<'_>: |it, budget, target, _, fill| take::put(budget, target, it.missing, (fill, it.limit)).map(|n| it.filled = n);
}

/// An array of one dimension is a matrix of one row.
fn take_into(vm: &mut Vm, out: &Array, values: &Array, indexers: Indexers<'_>, fill: Option<&Value>) -> PyResult<()> {
    if values.dtype().same_as(out.dtype()) {
        return run(vm, out, values, fill, &mut Take(indexers));
    }
    // pandas passes bools as bytes.
    let is_bool = values.kind() == Kind::UInt8 && out.kind() == Kind::Object;
    let values = if is_bool { values.reinterpreted(Kind::Bool)? } else { values.clone() };
    if out.len() >= values.len() / 2 {
        let values = values.cast(vm, out.dtype().clone(), Order::Keep)?;
        return run(vm, out, &values, fill, &mut Take(indexers));
    }
    // Only what is taken is cast.
    let taken = Array::zeros(out.shape(), values.dtype().clone())?;
    run(vm, &taken, &values, None, &mut Take(indexers))?;
    let in_place =
        |indexer: &[i64]| (0..).zip(indexer).map(|(place, &index)| if index < 0 { -1 } else { place }).collect();
    let places: [Option<Vec<i64>>; 2] = indexers.map(|indexer| indexer.map(in_place));
    let taken = taken.cast(vm, out.dtype().clone(), Order::Keep)?;
    run(vm, out, &taken, fill, &mut Take([places[0].as_deref(), places[1].as_deref()]))
}

/// `out[i] = values[rows[i]]`, or `fill` where that is -1.
pub fn take_rows(vm: &mut Vm, out: &Array, values: &Array, rows: &[i64], fill: Option<&Value>) -> PyResult<()> {
    take_into(vm, out, values, [None, Some(rows)], fill)
}

/// `values[rows]`
pub fn gather(vm: &mut Vm, values: &Array, rows: &[i64]) -> PyResult<Array> {
    let out = Array::zeros(&[rows.len()], values.dtype().clone())?;
    take_rows(vm, &out, values, rows, None).map(|()| out)
}

/// A parameter that is `limit`.
struct Limit(u64);

impl FromValue<'_> for Limit {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        if crate::scalars::Sorts::of(value) != crate::scalars::Sorts::INT {
            return Err(value_error!("Limit must be an integer"));
        }
        let limit = u64::try_from(vm.to_clamped_i64(value)?).ok().filter(|&limit| limit > 0);
        limit.map(Self).ok_or_else(|| value_error!("Limit must be greater than 0"))
    }
}

fn or_unlimited(limit: Option<Limit>) -> u64 {
    limit.map_or(u64::MAX, |limit| limit.0)
}

/// Lets `change` clear flags of `mask`.
fn with_flags<R>(vm: &mut Vm, mask: &Array, change: impl FnOnce(&mut Vm, &mut [u8]) -> PyResult<R>) -> PyResult<R> {
    let mask = mask.reinterpreted(Kind::UInt8)?;
    let mut missing = Vec::new();
    missing.add_all(&flags(vm, &mask)?)?;
    let result = change(vm, &mut missing)?;
    if mask.is_writeable() {
        let changed = Array::from_slice(&missing)?.reshaped(vm, mask.shape())?;
        mask.assign(vm, &changed)?;
    }
    Ok(result)
}

macro_rules! takes {
    ($($name:ident |$indexer:ident| $indexers:expr;)*) => {
        #[members(ALGOS)]
        impl Takes {$(
            fn $name(
                vm: &mut Vm,
                values: Array,
                $indexer: Labels,
                out: Array,
                #[named] fill_value: Given<&Value>,
                #[named] #[default(true)] allow_fill: bool,
            ) -> PyResult<()> {
                let nan = out.kind().is_float().then(|| Value::float(f64::NAN));
                take_into(vm, &out, &values, $indexers, fill_value.0.or(nan.as_ref()).filter(|_| allow_fill))
            }
        )*}
    };
}

takes! {
    take_across |indexer| [None, Some(&*indexer)];
    take_down |indexer| [Some(&*indexer), None];
}

#[members(ALGOS)]
impl Functions {
    fn take_both(
        vm: &mut Vm,
        values: Array,
        rows: Labels,
        columns: Labels,
        out: Array,
        fill: Given<&Value>,
    ) -> PyResult<()> {
        take_into(vm, &out, &values, [Some(&rows), Some(&columns)], fill.0)
    }

    fn unstack(vm: &mut Vm, values: Array, mask: Line, width: Count, new_values: Array) -> PyResult<()> {
        let (present, values) = (flags(vm, &mask)?, values.into_dtype(vm, new_values.dtype())?);
        run(vm, &new_values, &values, None, &mut Unstack { present: &present, width: width.0 })
    }

    fn validate_limit(#[named] nobs: &Value, #[named] limit: Option<Limit>) -> Value {
        limit.map_or_else(|| nobs.clone(), |limit| limit.0.into())
    }

    #[alias("pad_2d_inplace")]
    fn pad_inplace(vm: &mut Vm, values: Array, mask: Array, #[named] limit: Option<Limit>) -> PyResult<()> {
        with_flags(vm, &mask, |vm, missing| {
            run_in_place(vm, &values, None, &mut Pad { missing, limit: or_unlimited(limit) })
        })
    }

    #[alias("scalar_fillna_2d_inplace")]
    fn scalar_fillna_inplace(
        vm: &mut Vm,
        values: Array,
        fill_val: &Value,
        #[named] mask: Option<Array>,
        #[named]
        #[default(false)]
        is_datetimelike: bool,
        #[named] limit: Option<Limit>,
    ) -> PyResult<u64> {
        let mask = mask.map_or_else(|| missing_mask(vm, &values, is_datetimelike), Ok)?;
        with_flags(vm, &mask, |vm, missing| {
            let mut put = Put { missing, limit: or_unlimited(limit), filled: 0 };
            run_in_place(vm, &values, Some(fill_val), &mut put).map(|()| put.filled)
        })
    }

    fn get_fill_indexer(vm: &mut Vm, mask: Line, #[named] limit: Option<Limit>) -> PyResult<Array> {
        let missing = flags(vm, &mask)?;
        positions(vm, missing.len(), |budget, out| {
            fill::carry(budget, &missing, None, (true, or_unlimited(limit)), out)
        })
    }

    /// The indexer of `reindex` with `method="pad"`, or with "backfill" unless `forward`.
    fn nearest_before(vm: &mut Vm, old: Line, new: Line, forward: bool, limit: Option<Limit>) -> PyResult<Array> {
        let (old, new) = super::joint_keys(vm, &old, &new)?;
        positions(vm, new.len(), |budget, out| {
            fill::nearest_before(budget, (&old, &new), (forward, or_unlimited(limit)), out)
        })
    }
}

//! `sort`, `partition`, their `arg` forms, `lexsort` and `searchsorted`.
//!
//! Every kind of sort is stable here, so ties come out the same on all machines.

mod keys;
mod search;

pub use keys::order_along;
use montane_arrays::sort::{Count, Sortable, Wanted, sort_numbers};
pub use search::search_sorted;

use crate::arguments::{self, option_text};
use crate::dtype::Absence;
use crate::prelude::*;
use crate::{coerce, scalar, select};

/// What a call asks for.
#[derive(Default)]
pub struct Request {
    /// For a partition, the places that get their items, in ascending order.
    pub ranks: Option<Vec<usize>>,
    pub descending: bool,
    /// Whether zeros of different signs must keep their order.
    pub stable: bool,
}

impl Request {
    fn refuse_both(kind: Option<&Value>, has_keywords: bool) -> PyResult<()> {
        if kind.is_some() && has_keywords {
            let advice = "Use only one of them.";
            return Err(value_error!("`kind` and keyword parameters can't be provided at the same time. {advice}"));
        }
        Ok(())
    }

    fn to_sort(vm: &mut Vm, kind: Option<&Value>, stable: Option<bool>, descending: Option<bool>) -> PyResult<Self> {
        let letter = kind.map(|kind| option_text("sort kind", kind)).transpose()?;
        let is_stable = match (letter.map(|text| text.first().map(u8::to_ascii_lowercase)), kind) {
            (Some(Some(b'm' | b's')), _) => true,
            (Some(Some(b'q' | b'h')), _) | (_, None) => false,
            (_, Some(kind)) => {
                let given = vm.repr(kind)?;
                return Err(value_error!("sort kind must be one of 'quick', 'heap', or 'stable' (got {given})"));
            }
        };
        Self::refuse_both(kind, stable.or(descending).is_some())?;
        Ok(Self { ranks: None, descending: descending == Some(true), stable: stable.unwrap_or(is_stable) })
    }

    fn to_select(vm: &mut Vm, kind: Option<&Value>, descending: Option<bool>) -> PyResult<Self> {
        if let Some(kind) = kind
            && option_text("select kind", kind)? != b"introselect"
        {
            return Err(value_error!("select kind must be 'introselect' (got {})", vm.repr(kind)?));
        }
        Self::refuse_both(kind, descending.is_some())?;
        Ok(Self { descending: descending == Some(true), ..Self::default() })
    }

    fn at(self, vm: &mut Vm, kth: &Value, array: &Array, axis: usize) -> PyResult<Self> {
        let kth = coerce::array(vm, kth, None)?;
        let kth = if kth.ndim() == 0 { kth } else { arguments::flat(kth)? };
        match kth.kind() {
            Kind::Bool => return Err(value_error!("Booleans unacceptable as partition index")),
            kind if !kind.is_integer() => return Err(type_error!("Partition index must be integer")),
            _ => vm.charge(kth.len())?,
        }
        let (len, kth) = (array.shape()[axis], kth.elements::<i64>(vm)?);
        reserve(size_of_val(&*kth))?;
        let place = |&rank: &i64| match if rank < 0 { rank + len as i64 } else { rank } {
            rank if array.is_empty() || (0..len as i64).contains(&rank) => Ok(rank as usize),
            rank => Err(value_error!("kth(={rank}) out of bounds ({len})")),
        };
        let mut ranks = kth.iter().map(place).collect::<PyResult<Vec<_>>>()?;
        ranks.sort_unstable();
        Ok(Self { ranks: Some(ranks), ..self })
    }
}

/// The arrays that decide the order: `array`, or its fields as `order` lists them.
fn keys_of(vm: &mut Vm, array: &Array, order: Option<&Value>) -> PyResult<Vec<Array>> {
    let Some(order) = order else { return Ok(vec![array.clone()]) };
    if array.dtype().fields().is_none() {
        return Err(value_error!("Cannot specify order when the array has no fields."));
    }
    let (reorder, dtype) = (vm.import_attr("numpy._core._internal", s!("_newnames"))?, array.dtype().object(vm)?);
    let names = vm.call(&reorder, &[dtype.into(), order.clone()])?;
    let names = vm.collect(&names)?;
    let fields = names.iter().filter_map(|name| array.dtype().field_named(name.downcast::<Str>()?));
    fields.map(|field| array.field(field)).collect()
}

/// Sorts along the last axis. False if that would not be stable, as it is asked to be.
fn sort_in_place<T: Sortable>(vm: &mut Vm, items: &mut [T], len: usize, request: &Request) -> PyResult<bool> {
    let zero = T::zeroed();
    if request.stable && T::HAS_NAN && items.iter().any(|item| *item == zero && item.key() != zero.key()) {
        return Ok(false);
    }
    let wanted = request.ranks.as_deref().map_or(Wanted::All, Wanted::Ranks);
    vm.metered(|budget| sort_numbers(items, len, wanted, budget)).map(|()| true)
}

/// Sorts or partitions `array` in place.
pub fn sort_along(vm: &mut Vm, array: &Array, axis: usize, order: Option<&Value>, request: &Request) -> PyResult<()> {
    array.check_writeable(if request.ranks.is_some() { "partition array" } else { "sort array" })?;
    let (rows, len) = (array.with_axis_moved(axis, array.ndim() - 1), array.shape()[axis]);
    let keys = keys_of(vm, &rows, order)?;
    let is_done = match array.kind() {
        _ if len < 2 || array.is_empty() => true,
        _ if request.descending => false,
        Kind::Bool => rows.modify::<Bool, _>(vm, |vm, items| sort_in_place(vm, items, len, request))?,
        Kind::Datetime | Kind::Timedelta => rows.modify::<i64, _>(vm, |vm, items| {
            sort_in_place::<Count>(vm, bytemuck::cast_slice_mut(items), len, request)
        })?,
        kind => with_element!(kind, reals, T => {
            rows.modify::<T, _>(vm, |vm, items| sort_in_place(vm, items, len, request))?
        }, _ => false),
    };
    if is_done {
        return Ok(());
    }
    let places = order_along(vm, &keys, rows.shape(), request)?;
    places.modify::<i64, _>(vm, |_, places| {
        let starts = (0..).step_by(len);
        places.chunks_mut(len).zip(starts).for_each(|(row, start)| row.iter_mut().for_each(|place| *place += start));
        Ok(())
    })?;
    let all = rows.flattened(vm)?;
    let sorted = select::take(vm, &all, &places, 0)?;
    rows.assign(vm, &sorted)
}

/// The array and the axis that an `arg` method works along: all of it, flattened, if there is no axis.
fn along(vm: &mut Vm, this: &Ref<NdArray>, axis: Option<i64>) -> PyResult<(Array, usize)> {
    let array = this.get();
    let array = if axis.is_none() || array.ndim() == 0 { array.flattened(vm)? } else { array };
    arguments::axis(vm, axis.unwrap_or(0), array.ndim()).map(|axis| (array, axis))
}

/// `places` have their axis last, and get it back.
fn restored(vm: &mut Vm, places: Array, axis: usize) -> PyResult<Array> {
    places.with_axis_moved(places.ndim() - 1, axis).into_contiguous(vm)
}

fn arg_sort(vm: &mut Vm, array: &Array, axis: usize, order: Option<&Value>, request: &Request) -> PyResult<Array> {
    let rows = array.with_axis_moved(axis, array.ndim() - 1);
    let keys = keys_of(vm, &rows, order)?;
    let places = order_along(vm, &keys, rows.shape(), request)?;
    restored(vm, places, axis)
}

#[members(NDARRAY)]
impl Sorting {
    fn sort(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named]
        #[default(-1)]
        axis: i64,
        #[named] kind: Option<&Value>,
        #[named] order: Option<&Value>,
        #[keyword] stable: Option<bool>,
        #[keyword] descending: Option<bool>,
    ) -> PyResult<()> {
        let (request, array) = (Request::to_sort(vm, kind, stable, descending)?, this.get());
        let axis = arguments::axis(vm, axis, array.ndim())?;
        sort_along(vm, &array, axis, order, &request)
    }

    fn argsort(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named]
        #[default(Some(-1))]
        axis: Option<i64>,
        #[named] kind: Option<&Value>,
        #[named] order: Option<&Value>,
        #[keyword] stable: Option<bool>,
        #[keyword] descending: Option<bool>,
    ) -> PyResult<Ref<NdArray>> {
        let request = Request::to_sort(vm, kind, stable, descending)?;
        let (array, axis) = along(vm, this, axis)?;
        let places = arg_sort(vm, &array, axis, order, &request)?;
        NdArray::derived(vm, this, places)
    }

    fn partition(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named] kth: &Value,
        #[named]
        #[default(-1)]
        axis: i64,
        #[named] kind: Option<&Value>,
        #[named] order: Option<&Value>,
        #[named] descending: Option<bool>,
    ) -> PyResult<()> {
        let array = this.get();
        let axis = arguments::axis(vm, axis, array.ndim())?;
        let request = Request::to_select(vm, kind, descending)?.at(vm, kth, &array, axis)?;
        sort_along(vm, &array, axis, order, &request)
    }

    fn argpartition(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named] kth: &Value,
        #[named]
        #[default(Some(-1))]
        axis: Option<i64>,
        #[named] kind: Option<&Value>,
        #[named] order: Option<&Value>,
        #[named] descending: Option<bool>,
    ) -> PyResult<Ref<NdArray>> {
        let (array, axis) = along(vm, this, axis)?;
        let request = Request::to_select(vm, kind, descending)?.at(vm, kth, &array, axis)?;
        let places = arg_sort(vm, &array, axis, order, &request)?;
        NdArray::derived(vm, this, places)
    }
}

#[members(CORE)]
impl Functions {
    fn lexsort(
        vm: &mut Vm,
        #[named] keys: &Value,
        #[named]
        #[default(-1)]
        axis: i64,
    ) -> PyResult<Value> {
        let listed = if coerce::is_sequence(keys) { vm.collect(keys)? } else { HeapVec::new() };
        let keys = listed.iter().rev().map(|key| coerce::array(vm, key, None)).collect::<PyResult<Vec<_>>>()?;
        let first = keys.first().ok_or_else(|| type_error!("need sequence of keys with len > 0 in lexsort"))?;
        if keys.iter().any(|key| key.shape() != first.shape()) {
            return Err(value_error!("all keys need to be the same shape"));
        }
        if first.ndim() == 0 && matches!(axis, 0 | -1) {
            return scalar::Number::new(0i64).value(vm);
        }
        let axis = arguments::axis(vm, axis, first.ndim())?;
        let keys: Vec<Array> = keys.iter().map(|key| key.with_axis_moved(axis, key.ndim() - 1)).collect();
        let places = order_along(vm, &keys, keys[0].shape(), &Request::default())?;
        restored(vm, places, axis).map(Value::from)
    }

    /// The distinct strings of an array whose missing ones have no order. For any other, `NotImplemented`, so that
    /// `np.unique` sorts: that is as quick here, and gives one order everywhere.
    fn _unique_hash(vm: &mut Vm, array: Array, #[kwargs] _options: Keywords<'_>) -> PyResult<Value> {
        if array.dtype().absence() != Some(Absence::Opaque) {
            return Ok(Value::not_implemented());
        }
        let (seen, mut firsts) = (Dict::empty(), Vec::new());
        for (item, place) in array.objects(vm)?.iter().zip(0i64..) {
            let key = item.downcast::<Str>().into();
            vm.charge(1)?;
            if !seen.contains(vm, &key)? {
                seen.set(vm, &key, Value::none())?;
                firsts.add(place)?;
            }
        }
        let all = array.flattened(vm)?;
        select::take(vm, &all, &Array::from_slice(&firsts)?, 0).map(Value::from)
    }
}

//! What depends only on the order of items.

use montane_frames::numbering::Absent;
use montane_frames::order::{self, Missing, Ranking, Ties, Trend};
use montane_frames::partition;
use montane_frames::time::NAT;
use montane_numpy::coerce;
use montane_numpy::prelude::*;

use super::ALGOS;
use crate::column::{Count, Family, Labels, Line, all_objects, call_helper, flags, keys, missing_mask, positions};

/// Whether the items rise or fall throughout. One that is missing spoils both.
pub fn trend(vm: &mut Vm, values: &Array, is_time: bool) -> PyResult<Trend> {
    let family = Family::of(values.kind());
    if !values.kind().is_boxed() {
        let (keys, missing) = (keys(vm, values)?, family.nan_key().or(is_time.then_some(NAT)));
        return vm.metered(|budget| Trend::of(budget, &keys, missing));
    }
    let (mut trend, mut previous) = (Trend::ALL, None::<Value>);
    all_objects(vm, values, |vm, _, item| {
        trend = match previous.replace(item.clone()) {
            None if values.len() == 1 && item.as_float().is_some_and(f64::is_nan) => {
                Trend { strict: true, ..Trend::NONE }
            }
            None => trend,
            Some(before) if vm.compare(CompareOp::Lt, item, &before)? => trend.and(false, true),
            Some(before) if vm.compare(CompareOp::Gt, item, &before)? => trend.and(true, false),
            Some(before) if vm.compare(CompareOp::Eq, item, &before)? => trend.and(false, false),
            Some(_) => Trend::NONE,
        };
        Ok(trend != Trend::NONE)
    })?;
    Ok(trend)
}

/// Keys for two sorted arrays that can be compared with each other's.
pub fn joint_keys(vm: &mut Vm, left: &Array, right: &Array) -> PyResult<(Elements<i64>, Elements<i64>)> {
    if Family::of(left.kind()) == Family::of(right.kind()) && Family::of(left.kind()) != Family::Object {
        return Ok((keys(vm, left)?, keys(vm, right)?));
    }
    let sides = [left.objects(vm)?, right.objects(vm)?];
    let (mut ranks, mut rank, mut previous) = ([Vec::new(), Vec::new()], 0, None::<&Value>);
    loop {
        let side = match [0, 1].map(|side| sides[side].get(ranks[side].len())) {
            [None, None] => break,
            [Some(ours), Some(theirs)] => usize::from(vm.compare(CompareOp::Lt, theirs, ours)?),
            [ours, _] => usize::from(ours.is_none()),
        };
        let item = &sides[side][ranks[side].len()];
        if let Some(previous) = previous.replace(item) {
            rank += i64::from(!vm.eq(previous, item)?);
        }
        vm.charge(1)?;
        ranks[side].add(rank)?;
    }
    Ok((Array::from_slice(&ranks[0])?.elements(vm)?, Array::from_slice(&ranks[1])?.elements(vm)?))
}

/// Keys for any array of one dimension. Those of the objects that `mask` flags mean nothing.
pub fn ordinals(vm: &mut Vm, values: &Array, mask: &Array) -> PyResult<Elements<i64>> {
    if values.kind() != Kind::Object {
        return keys(vm, values);
    }
    let ranks = call_helper(vm, "pandas._libs.algos", s!("_ordinals"), &[values.clone().into(), mask.clone().into()])?;
    let ranks = coerce::array(vm, &ranks, None)?.elements(vm)?;
    montane_frames::pace::same_length(ranks.len(), values.len())?;
    Ok(ranks)
}

fn ranking(ties: &str, ascending: bool, as_fraction: bool, na_option: &str) -> PyResult<Ranking> {
    let ties = match ties {
        "average" => Ties::Average,
        "min" => Ties::Min,
        "max" => Ties::Max,
        "first" => Ties::First,
        "dense" => Ties::Dense,
        other => return Err(PyErr::new(&exc::KEY_ERROR, other)),
    };
    let missing = match na_option {
        "keep" => Missing::Unranked,
        "top" => Missing::Top,
        _ => Missing::Bottom,
    };
    Ok(Ranking { ties, missing, ascending, as_fraction })
}

#[members(ALGOS)]
impl Functions {
    fn is_monotonic(vm: &mut Vm, arr: Line, #[named] timelike: bool) -> PyResult<(bool, bool, bool)> {
        trend(vm, &arr, timelike).map(|trend| (trend.increasing, trend.decreasing, trend.strict))
    }

    fn is_lexsorted(vm: &mut Vm, list_of_arrays: Items) -> PyResult<bool> {
        let columns = list_of_arrays.0.iter().map(|column| coerce::array(vm, column, None)?.elements::<i64>(vm));
        let columns = columns.collect::<PyResult<Vec<_>>>()?;
        for row in 1..columns.iter().map(|column| column.len()).min().unwrap_or(0) {
            vm.charge(1 + columns.len() / 8)?;
            if columns.iter().map(|column| column[row - 1]).gt(columns.iter().map(|column| column[row])) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn groupsort_indexer(vm: &mut Vm, index: Labels, #[named] ngroups: Count) -> PyResult<(Array, Array)> {
        let mut counts = vm.metered(|budget| partition::count(budget, &index, ngroups.0))?;
        let sizes = Array::from_slice(&counts)?;
        let rows = positions(vm, index.len(), |budget, out| {
            partition::distribute(budget, &index, &mut counts, out, |row| row as i64)
        })?;
        Ok((rows, sizes))
    }

    fn rank_1d(
        vm: &mut Vm,
        #[named] values: Line,
        #[named] labels: Option<Labels>,
        #[named]
        #[default(false)]
        is_datetimelike: bool,
        #[named]
        #[default("average")]
        ties_method: &str,
        #[named]
        #[default(true)]
        ascending: bool,
        #[named]
        #[default(false)]
        pct: bool,
        #[named]
        #[default("keep")]
        na_option: &str,
        #[named] mask: Option<Array>,
    ) -> PyResult<Array> {
        let ranking = ranking(ties_method, ascending, pct, na_option)?;
        let mask = mask.map_or_else(|| missing_mask(vm, &values, is_datetimelike), Ok)?;
        let (keys, mask) = (ordinals(vm, &values, &mask)?, flags(vm, &mask)?);
        // A float column of datetimes, which a group-by makes if some rows are in no group.
        let nat = (is_datetimelike && values.kind().is_float()).then(|| order::float_key(NAT as f64));
        let absent = Absent { mask: Some(&mask), keys: [nat, None] };
        Array::build(&[keys.len()], |out| {
            vm.metered(|budget| ranking.rank(budget, (&keys, absent), labels.as_deref(), out))
        })
    }

    fn count_inversions(vm: &mut Vm, ranks: Labels) -> PyResult<u64> {
        vm.metered(|budget| order::inversions(budget, &ranks))
    }
}

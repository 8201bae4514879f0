//! `pandas._libs.join`

use montane_frames::join::{self, By, Keep, LabelJoin};
use montane_frames::pace;
use montane_numpy::prelude::*;

use crate::algos::{gather, joint_keys};
use crate::column::{Count, Labels, Line, keys, positions};

module!(pub JOIN = ModuleDef::new("pandas._libs.join").lazy(&[("_pandas_asof", &[
    "asof_join_backward_on_X_by_Y", "asof_join_forward_on_X_by_Y", "asof_join_nearest_on_X_by_Y",
])]));

fn on_labels(vm: &mut Vm, sides: (&[i64], &[i64]), groups: Count, keep: Keep, sort: bool) -> PyResult<(Array, Array)> {
    let join = vm.metered(|budget| LabelJoin::new(budget, sides, groups.0, keep, sort))?;
    let (count, mut right) = (vm.metered(|budget| join.count(budget))?, None);
    let left = Array::build(&[count], |lefts| {
        positions(vm, count, |budget, rights| join.write(budget, lefts, rights)).map(|rows| right = Some(rows))
    })?;
    Ok((left.clone(), right.unwrap_or(left)))
}

/// The joined items of two sorted arrays, and their rows in each.
fn on_sorted(vm: &mut Vm, left: &Array, right: &Array, keep: Keep) -> PyResult<(Array, Array, Array)> {
    let (ours, theirs) = joint_keys(vm, left, right)?;
    let (lefts, rights) = vm.metered(|budget| join::merge(budget, &ours, &theirs, keep))?;
    let items = if keep == Keep::Both {
        let both = Array::zeros(&[left.len() + right.len()], left.dtype().clone())?;
        both.clone().sliced(0, 0, 1, left.len()).assign(vm, left)?;
        both.clone().sliced(0, left.len(), 1, right.len()).assign(vm, right)?;
        let rows =
            lefts.iter().zip(&rights).map(|(&ours, &theirs)| if ours < 0 { left.len() as i64 + theirs } else { ours });
        gather(vm, &both, &rows.collect::<Vec<_>>())?
    } else {
        gather(vm, left, &lefts)?
    };
    Ok((items, Array::from_slice(&lefts)?, Array::from_slice(&rights)?))
}

#[members(JOIN)]
impl Functions {
    fn inner_join(
        vm: &mut Vm,
        left: Labels,
        right: Labels,
        max_groups: Count,
        #[named]
        #[default(true)]
        sort: bool,
    ) -> PyResult<(Array, Array)> {
        on_labels(vm, (&left, &right), max_groups, Keep::Neither, sort)
    }

    fn left_outer_join(
        vm: &mut Vm,
        left: Labels,
        right: Labels,
        #[named] max_groups: Count,
        #[named]
        #[default(true)]
        sort: bool,
    ) -> PyResult<(Array, Array)> {
        on_labels(vm, (&left, &right), max_groups, Keep::Left, sort)
    }

    fn full_outer_join(vm: &mut Vm, left: Labels, right: Labels, max_groups: Count) -> PyResult<(Array, Array)> {
        on_labels(vm, (&left, &right), max_groups, Keep::Both, true)
    }

    fn ffill_indexer(vm: &mut Vm, indexer: Labels) -> PyResult<Array> {
        let mut last = -1;
        positions(vm, indexer.len(), |budget, out| {
            pace::each(budget, out.len(), |row| {
                last = if indexer[row] == -1 { last } else { indexer[row] };
                out[row] = last;
            })
        })
    }

    fn left_join_indexer_unique(vm: &mut Vm, left: Line, right: Line) -> PyResult<Array> {
        let (left, right) = joint_keys(vm, &left, &right)?;
        positions(vm, left.len(), |budget, out| join::merge_unique(budget, &left, &right, out))
    }

    fn left_join_indexer(vm: &mut Vm, left: Line, right: Line) -> PyResult<(Array, Array, Array)> {
        on_sorted(vm, &left, &right, Keep::Left)
    }

    fn inner_join_indexer(vm: &mut Vm, left: Line, right: Line) -> PyResult<(Array, Array, Array)> {
        on_sorted(vm, &left, &right, Keep::Neither)
    }

    fn outer_join_indexer(vm: &mut Vm, left: Line, right: Line) -> PyResult<(Array, Array, Array)> {
        on_sorted(vm, &left, &right, Keep::Both)
    }

    /// For each left row, the nearest right row in one direction that has the same `by`.
    fn _as_of(
        vm: &mut Vm,
        left: Line,
        right: Line,
        left_by: Option<Line>,
        right_by: Option<Line>,
        forward: bool,
        allow_exact_matches: bool,
    ) -> PyResult<Array> {
        if left.kind() == Kind::Object {
            return Err(type_error!("No matching signature found"));
        }
        let (left, right) = joint_keys(vm, &left, &right)?;
        let by = left_by.zip(right_by).map(|(ours, theirs)| {
            let (ours, theirs) = (keys(vm, &ours)?, keys(vm, &theirs)?);
            vm.metered(|budget| By::new(budget, &ours, &theirs))
        });
        let (by, how) = (by.transpose()?, (forward, allow_exact_matches));
        positions(vm, left.len(), |budget, out| join::as_of(budget, (&left, &right), by.as_ref(), how, out))
    }
}

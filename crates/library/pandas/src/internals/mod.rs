//! `pandas._libs.internals` and `properties`. `Block` and `BlockManager` are Python, whose slots are the quickest attributes.

mod placement;
mod properties;
mod references;

use montane_numpy::prelude::*;
use placement::Placement;

use crate::column::{Count, Labels};

module!(pub INTERNALS = ModuleDef::new("pandas._libs.internals").lazy(&[("_pandas_blocks", &[
    "Block", "BlockManager", "_unpickle_block", "get_concat_blkno_indexers", "update_blklocs_and_blknos",
])]));

/// The places of each block number: all of them together if `group`, and otherwise each run.
fn places_by_block(vm: &mut Vm, blknos: &[i64], group: bool) -> PyResult<Vec<(i64, Vec<i64>)>> {
    vm.charge(blknos.len())?;
    reserve(blknos.len() * 64)?;
    let (mut parts, mut known) = (Vec::<(i64, Vec<i64>)>::new(), std::collections::BTreeMap::new());
    for (place, &blkno) in (0..).zip(blknos) {
        let part = match parts.last() {
            Some(last) if last.0 == blkno && !group => parts.len() - 1,
            _ if group => *known.entry(blkno).or_insert(parts.len()),
            _ => parts.len(),
        };
        if part == parts.len() {
            parts.push((blkno, Vec::new()));
        }
        parts[part].1.push(place);
    }
    Ok(parts)
}

#[members(INTERNALS)]
impl Functions {
    fn slice_len(vm: &mut Vm, slc: &Ref<Slice>, #[named] objlen: Option<Count>) -> PyResult<usize> {
        Ok(slc.indices(vm, objlen.map_or(isize::MAX as usize, |len| len.0))?.len)
    }

    fn get_blkno_indexers(
        vm: &mut Vm,
        blknos: Labels,
        #[named]
        #[default(true)]
        group: bool,
    ) -> PyResult<Vec<(i64, Value)>> {
        let indexer = |(blkno, places): (i64, Vec<i64>)| match (places[0], places[places.len() - 1] + 1) {
            (start, stop) if stop - start == places.len() as i64 => {
                Ok((blkno, Slice::new(start.into(), stop.into(), Value::none()).into()))
            }
            _ => Ok((blkno, Array::from_slice(&places)?.into())),
        };
        places_by_block(vm, &blknos, group)?.into_iter().map(indexer).collect()
    }

    fn get_blkno_placements(
        vm: &mut Vm,
        blknos: Labels,
        #[named]
        #[default(true)]
        group: bool,
    ) -> PyResult<Value> {
        let parts = places_by_block(vm, &blknos, group)?.into_iter();
        let pairs = parts.map(|(blkno, places)| Ok((blkno, Placement::of_places(vm, &places)?)));
        let pairs = Value::from(pairs.collect::<PyResult<Vec<_>>>()?);
        vm.iter(&pairs)
    }

    /// For each of `columns`, the number of its block and its place there.
    fn _locate_columns(vm: &mut Vm, placements: Items, columns: Count) -> PyResult<(Array, Array)> {
        let mut blknos = vm.metered(|budget| montane_frames::pace::filled(budget, columns.0, -1i64))?;
        let mut blklocs = blknos.clone();
        for (blkno, placement) in (0..).zip(placements.0.iter()) {
            let placement =
                placement.downcast::<Placement>().ok_or_else(|| type_error!("expected a BlockPlacement"))?;
            for (blkloc, column) in (0..).zip(placement.places(vm)?) {
                let column = usize::try_from(column).ok().filter(|&column| column < columns.0);
                let column = column.ok_or_else(|| index_error!("a block lies outside the columns"))?;
                (blknos[column], blklocs[column]) = (blkno, blkloc);
            }
        }
        if blknos.contains(&-1) {
            return Err(error!(exc::ASSERTION_ERROR, "Gaps in blk ref_locs"));
        }
        Ok((Array::from_slice(&blknos)?, Array::from_slice(&blklocs)?))
    }
}

//! Questions about arrays of numbers, most of them of positions.

use montane_frames::{pace, partition};
use montane_numpy::prelude::*;

use super::LIB;
use crate::column::{Count, Labels, Line, any, check_dimensions, flags, positions};

/// The distance between neighbours, if it is always the same and not zero. There are at least two items.
pub fn common_step(vm: &mut Vm, items: &[i64]) -> PyResult<Option<i64>> {
    let Some(step) = items[1].checked_sub(items[0]).filter(|&step| step != 0) else { return Ok(None) };
    let strays = any(vm, &items[1..], |index, item| item.wrapping_sub(items[index]) != step)?;
    Ok((!strays).then_some(step))
}

fn slice(start: i64, stop: Option<i64>, step: Option<i64>) -> Value {
    Slice::new(start.into(), stop.into(), step.into()).into()
}

fn any_float(vm: &mut Vm, array: &Array, test: impl Fn(f64) -> bool) -> PyResult<bool> {
    // The order makes no difference.
    let items = if array.is_fortran() { array.transposed() } else { array.clone() }.elements::<f64>(vm)?;
    any(vm, &items, |_, item| test(item))
}

#[members(LIB)]
impl Functions {
    fn maybe_indices_to_slice(vm: &mut Vm, indices: &Ref<NdArray>, max_len: i64) -> PyResult<Value> {
        let items = indices.get().elements::<i64>(vm)?;
        let (Some(&first), Some(&last)) = (items.first(), items.last()) else { return Ok(slice(0, Some(0), None)) };
        if ![first, last].iter().all(|index| (0..max_len).contains(index)) {
            return Ok(indices.to_value());
        }
        Ok(match if items.len() == 1 { None } else { common_step(vm, &items)? } {
            None if items.len() == 1 => slice(first, Some(first + 1), None),
            None => indices.to_value(),
            Some(step) if step > 0 => slice(first, Some(last + 1), Some(step)),
            Some(step) => slice(first, (last > 0).then_some(last - 1), Some(step)),
        })
    }

    fn maybe_booleans_to_slice(vm: &mut Vm, mask: Line) -> PyResult<Value> {
        let rows = flags(vm, &mask)?;
        vm.charge_bytes(rows.len())?;
        let Some(start) = rows.iter().position(|&flag| flag != 0) else { return Ok(slice(0, Some(0), None)) };
        let stop = memchr::memchr(0, &rows[start..]).map(|len| start + len);
        if any(vm, &rows[stop.unwrap_or(rows.len())..], |_, flag| flag != 0)? {
            return mask.reinterpreted(Kind::Bool).map(Value::from);
        }
        Ok(slice(start as i64, stop.map(|stop| stop as i64), None))
    }

    fn is_range_indexer(vm: &mut Vm, left: Labels, n: i64) -> PyResult<bool> {
        Ok(left.len() as i64 == n && !any(vm, &left, |index, item| item != index as i64)?)
    }

    fn is_sequence_range(vm: &mut Vm, sequence: Labels, step: i64) -> PyResult<bool> {
        Ok(step != 0 && (sequence.len() < 2 || common_step(vm, &sequence)? == Some(step)))
    }

    fn has_sentinel(vm: &mut Vm, arr: Array, sentinel: i64) -> PyResult<bool> {
        with_element!(arr.kind(), [Int8: i8, Int16: i16, Int32: i32], T => {
            let items = arr.elements::<T>(vm)?;
            T::try_from(sentinel).map_or(Ok(false), |sentinel| any(vm, &items, |_, item| item == sentinel))
        }, _ => {
            let items = arr.elements::<i64>(vm)?;
            any(vm, &items, |_, item| item == sentinel)
        })
    }

    fn get_reverse_indexer(vm: &mut Vm, indexer: Labels, length: Count) -> PyResult<Array> {
        positions(vm, length.0, |budget, out| {
            out.fill(-1);
            pace::each(budget, indexer.len(), |row| {
                if let Some(place) = pace::entry(out, indexer[row]) {
                    *place = row as i64;
                }
            })
        })
    }

    /// Where each group starts and ends among sorted labels. An empty one is from 0 to 0.
    fn generate_slices(vm: &mut Vm, labels: Labels, ngroups: Count) -> PyResult<(Array, Array)> {
        let counts = vm.metered(|budget| partition::count(budget, &labels, ngroups.0))?;
        let (mut starts, mut ends, mut total) = (counts[1..].to_vec(), counts[1..].to_vec(), counts[0]);
        for (start, end) in starts.iter_mut().zip(&mut ends).filter(|(count, _)| **count > 0) {
            (*start, *end) = (total, total + *end);
            total = *end;
        }
        Ok((Array::from_slice(&starts)?, Array::from_slice(&ends)?))
    }

    /// For each row of `mask`, how many flags each label has.
    fn count_level_2d(vm: &mut Vm, mask: Array, #[named] labels: Labels, #[named] max_bin: Count) -> PyResult<Array> {
        check_dimensions(&mask, 2)?;
        pace::same_length(mask.shape()[1], labels.len())?;
        let rows = flags(vm, &mask)?;
        Array::build(&[mask.shape()[0], max_bin.0], |out: &mut [i64]| {
            let mut lines = out.chunks_mut(max_bin.0.max(1)).zip(rows.chunks(labels.len().max(1)));
            lines.try_for_each(|(counts, flags)| {
                vm.metered(|budget| {
                    pace::each(budget, flags.len(), |row| {
                        if let Some(count) = pace::entry(counts, labels[row]) {
                            *count += i64::from(flags[row] != 0);
                        }
                    })
                })
            })
        })
    }

    fn has_infs(vm: &mut Vm, arr: Array) -> PyResult<bool> {
        any_float(vm, &arr, f64::is_infinite)
    }

    fn has_nans(vm: &mut Vm, arr: Array) -> PyResult<bool> {
        any_float(vm, &arr, f64::is_nan)
    }

    fn all_nans(vm: &mut Vm, arr: Array) -> PyResult<bool> {
        Ok(!any_float(vm, &arr, |item| !item.is_nan())?)
    }

    fn has_only_ints_or_nan(vm: &mut Vm, arr: Array) -> PyResult<bool> {
        Ok(!any_float(vm, &arr, |item| !item.is_nan() && item != item as i64 as f64)?)
    }

    fn array_equivalent_float(vm: &mut Vm, left: Array, right: Array) -> PyResult<bool> {
        let (ours, theirs) = (left.elements::<f64>(vm)?, right.elements::<f64>(vm)?);
        let differs = |index: usize, item: f64| item != theirs[index] && !(item.is_nan() && theirs[index].is_nan());
        Ok(ours.len() == theirs.len() && !any(vm, &ours, differs)?)
    }

    fn array_equivalent_bytes(vm: &mut Vm, left: Array, right: Array) -> PyResult<bool> {
        if left.shape() != right.shape() {
            return Ok(false);
        }
        let (ours, theirs) = (left.raw::<u8>(vm)?, right.raw::<u8>(vm)?);
        vm.charge_bytes(ours.len()).map(|()| *ours == *theirs)
    }
}

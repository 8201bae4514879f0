//! Picking whole rows of an array that lies in C order without gaps: the commonest selection, in one pass.

use montane_arrays::by_size;

use super::Positions;
use crate::array::{BLOCK_BYTES, Growing, OBJECT_SIZE, count};
use crate::index::out_of_bounds;
use crate::prelude::*;

/// The bytes of what lies at one position along `axis`, if the array is one that this file can pick from.
#[inline]
fn row_size(array: &Array, axis: usize) -> Option<usize> {
    let is_plain =
        array.plain_extent().is_some() || array.kind().is_boxed() && array.is_contiguous() && !array.is_empty();
    let size = array.shape()[axis + 1..].iter().product::<usize>() * array.item_size();
    (is_plain && size <= 16 * BLOCK_BYTES).then_some(size)
}

/// `None` if it is out of range.
#[inline(always)]
fn place_of(index: i64, len: usize) -> Option<usize> {
    let place = index.wrapping_add(index >> 63 & len as i64) as u64;
    (place < len as u64).then_some(place as usize)
}

/// Gives back the first position that is out of range.
#[inline(always)]
fn gather(rows: &[u8], len: usize, size: usize, positions: &[i64], out: &mut [u8]) -> Option<i64> {
    by_size!(size => {
        let rows = &rows[..len * size];
        for (&index, row) in positions.iter().zip(out.chunks_exact_mut(size)) {
            let Some(place) = place_of(index, len) else { return Some(index) };
            row.copy_from_slice(&rows[place * size..][..size]);
        }
        None
    })
}

/// `array.take(positions, axis)`, unless the array is of another sort.
pub fn take_rows(vm: &mut Vm, array: &Array, positions: &Array, axis: usize) -> PyResult<Option<Array>> {
    let Some(size) = row_size(array, axis).filter(|_| !positions.is_empty()) else { return Ok(None) };
    let (before, len, after) = (&array.shape()[..axis], array.shape()[axis], &array.shape()[axis + 1..]);
    let shape: Shape = before.iter().chain(positions.shape()).chain(after).copied().collect();
    if shape.len() > crate::arguments::MAX_DIMENSIONS {
        return Ok(None);
    }
    let (positions, together) = (positions.elements::<i64>(vm)?, BLOCK_BYTES.div_ceil(size));
    let (starts, outside) = ((0..before.iter().product()).map(|slab| array.offset() + slab * len * size), |index| {
        out_of_bounds(index, axis, len)
    });
    if array.kind().is_boxed() {
        let (mut picked, width) = (HeapVec::new(), size / OBJECT_SIZE);
        picked.grow(count(&shape, OBJECT_SIZE)?)?;
        array.memory().with_objects(|all| {
            for (rows, positions) in
                starts.flat_map(|start| positions.chunks(together).map(move |it| (&all[start / OBJECT_SIZE..], it)))
            {
                vm.charge_items(positions.len() * width + 8)?;
                for &index in positions {
                    let place = place_of(index, len).ok_or_else(|| outside(index))?;
                    if width == 1 {
                        picked.push(rows[place].clone())
                    } else {
                        picked.extend_from_slice(&rows[place * width..][..width])
                    }
                }
            }
            PyResult::Ok(())
        })??;
        return Ok(Some(Array::packed(Memory::of_objects(picked), &shape, array.dtype().clone())));
    }
    let (bytes, mut picked) = (array.memory().bytes()?, Growing::new(&shape, array.item_size())?);
    for start in starts {
        for positions in positions.chunks(together) {
            vm.charge_items(positions.len() + 8).and_then(|()| vm.charge_bytes(positions.len() * size))?;
            gather(&bytes[start..], len, size, positions, picked.next(positions.len() * size))
                .map_or(Ok(()), |index| Err(outside(index)))?;
        }
    }
    Ok(Some(picked.finish(&shape, array.dtype().clone())))
}

/// `array[positions] = values`, where those are one item or have the selection's shape. False in any other case.
pub fn put_rows(vm: &mut Vm, array: &Array, positions: &Array, values: &Array) -> PyResult<bool> {
    let (Some(size), Some(extent), Some(given)) = (row_size(array, 0), array.plain_extent(), values.plain_extent())
    else {
        return Ok(false);
    };
    let is_repeated = values.ndim() == 0 && array.ndim() == 1;
    let fits = is_repeated || values.shape().iter().eq(positions.shape().iter().chain(&array.shape()[1..]));
    if !fits || [values, positions].iter().any(|other| other.memory().is(array.memory())) {
        return Ok(false);
    }
    let (len, bytes) = (array.shape()[0], values.memory().bytes()?);
    let (positions, together) = (Positions::checked(vm, positions, 0, len)?, BLOCK_BYTES.div_ceil(size));
    array.write_bytes(|places| {
        let (places, mut rest) = (&mut places[extent], &bytes[given]);
        for positions in positions.as_given().chunks(together) {
            vm.charge_items(positions.len() + 8).and_then(|()| vm.charge_bytes(positions.len() * size))?;
            let step = if is_repeated { 0 } else { size };
            by_size!(size => for place in positions.iter().filter_map(|&index| place_of(index, len)) {
                places[place * size..][..size].copy_from_slice(&rest[..size]);
                rest = &rest[step..];
            });
        }
        Ok(true)
    })?
}

/// `array.repeat(times, axis)`, unless the array is of another sort, or a row with its repeats is long.
pub fn repeat_rows(vm: &mut Vm, array: &Array, times: usize, axis: usize) -> PyResult<Option<Array>> {
    let size = row_size(array, axis).filter(|size| (1..=BLOCK_BYTES).contains(&size.saturating_mul(times)));
    let Some((size, extent)) = size.zip(array.plain_extent()) else { return Ok(None) };
    let mut shape = Shape::from_slice(array.shape());
    shape[axis] = shape[axis].saturating_mul(times);
    let (bytes, mut repeated) = (array.memory().bytes()?, Growing::new(&shape, array.item_size())?);
    for rows in bytes[extent].chunks(BLOCK_BYTES / (size * times) * size) {
        vm.charge_bytes(rows.len() * times + 64)?;
        let out = repeated.next(rows.len() * times);
        by_size!(size => for nth in 0..times {
            let places = out.chunks_exact_mut(size).skip(nth).step_by(times);
            places.zip(rows.chunks_exact(size)).for_each(|(place, row)| place.copy_from_slice(row));
        });
    }
    Ok(Some(repeated.finish(&shape, array.dtype().clone())))
}

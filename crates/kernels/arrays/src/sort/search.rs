//! Binary search.

use super::numbers::Sortable;

/// How many searches go on side by side, so that their reads of memory overlap.
const ABREAST: usize = 8;
const BLOCK: usize = 8 * ABREAST;

/// The first of `len` places that `goes_before` does not hold of.
pub fn bisect<E>(len: usize, mut goes_before: impl FnMut(usize) -> Result<bool, E>) -> Result<usize, E> {
    let (mut low, mut high) = (0, len);
    while low < high {
        let middle = low + (high - low) / 2;
        if goes_before(middle)? { low = middle + 1 } else { high = middle }
    }
    Ok(low)
}

#[inline(always)]
fn search_abreast<T: Copy, const N: usize>(
    sorted: &[T],
    keys: &[T; N],
    goes_before: impl Fn(T, T) -> bool,
) -> [i64; N] {
    let (mut starts, mut len) = ([0; N], sorted.len());
    while len > 1 {
        let half = len / 2;
        for (start, &key) in starts.iter_mut().zip(keys) {
            *start += std::hint::select_unpredictable(goes_before(sorted[*start + half], key), half, 0);
        }
        len -= half;
    }
    std::array::from_fn(|nth| starts[nth] as i64 + i64::from(len > 0 && goes_before(sorted[starts[nth]], keys[nth])))
}

#[inline(always)]
fn search_all<T: Sortable>(sorted: &[T], keys: &[T], out: &mut [i64], goes_before: impl Fn(T, T) -> bool + Copy) {
    for (keys, out) in keys.chunks(BLOCK).zip(out.chunks_mut(BLOCK)) {
        // Keys that ascend lie between the places of the first and the last.
        let [low, high] = match keys {
            &[first, .., last] if keys.len() == BLOCK && keys.is_sorted() => {
                search_abreast(sorted, &[first, last], goes_before).map(|place| place as usize)
            }
            _ => [0, sorted.len()],
        };
        let part = &sorted[low..high.max(low)];
        let ((batches, rest), (places, last)) = (keys.as_chunks::<ABREAST>(), out.as_chunks_mut::<ABREAST>());
        places.iter_mut().zip(batches).for_each(|(places, keys)| *places = search_abreast(part, keys, goes_before));
        last.iter_mut().zip(rest).for_each(|(place, &key)| [*place] = search_abreast(part, &[key], goes_before));
        out.iter_mut().for_each(|place| *place += low as i64);
    }
}

/// Where each of `keys` would go in `sorted`: before its equals, or after them.
pub fn search_numbers<T: Sortable>(sorted: &[T], keys: &[T], is_after: bool, out: &mut [i64]) {
    match is_after {
        true => search_all(sorted, keys, out, |item, key| item <= key),
        false => search_all(sorted, keys, out, |item, key| item < key),
    }
    // Those comparisons are right for any other key.
    for (place, _) in out.iter_mut().zip(keys).filter(|(_, key)| T::HAS_NAN && key.is_nan()) {
        *place = if is_after { sorted.len() } else { sorted.partition_point(|item| !item.is_nan()) } as i64;
    }
}

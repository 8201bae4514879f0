//! Sorting by a comparison that may fail, and need not be consistent.

/// Up to this length, items are sorted by insertion. numpy does the same, so a short array with NaNs among its objects
/// ends in the same order.
const INSERTED: usize = 20;

/// Sorts stably. `spare` has room for half of the items.
pub fn merge_sort<E>(
    items: &mut [i64],
    spare: &mut [i64],
    is_less: &mut dyn FnMut(i64, i64) -> Result<bool, E>,
) -> Result<(), E> {
    if items.len() <= INSERTED {
        for next in 1..items.len() {
            let mut place = next;
            while place > 0 && is_less(items[place], items[place - 1])? {
                items.swap(place, place - 1);
                place -= 1;
            }
        }
        return Ok(());
    }
    let middle = items.len() / 2;
    merge_sort(&mut items[..middle], spare, is_less)?;
    merge_sort(&mut items[middle..], spare, is_less)?;
    spare[..middle].copy_from_slice(&items[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle {
        let is_right = right < items.len() && is_less(items[right], spare[left])?;
        items[left + right - middle] = if is_right { items[right] } else { spare[left] };
        *if is_right { &mut right } else { &mut left } += 1;
    }
    Ok(())
}

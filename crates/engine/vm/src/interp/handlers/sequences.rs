//! Direct access to exact lists and tuples, for use before anything can change them.

use super::prelude::*;

/// # Safety
/// The list does not change while the result is used.
#[inline(always)]
pub(super) unsafe fn list_items(list: &Value) -> Option<&[Value]> {
    Some(list.exact::<List>()?.items.try_borrow_unguarded().ok()?)
}

/// `None` also for the empty tuple, which is static.
#[inline(always)]
pub(super) fn tuple_items(tuple: &Value) -> Option<&[Value]> {
    Tuple::items_if_counted(tuple)
}

/// # Safety
/// As for [`list_items`].
#[inline(always)]
pub(super) unsafe fn items_of(sequence: &Value) -> Option<&[Value]> {
    match tuple_items(sequence) {
        None => list_items(sequence),
        items => items,
    }
}

/// Lengthens an exact list that has room. The caller writes the new item at once.
///
/// # Safety
/// Nothing reads the list before that.
#[inline(always)]
pub(super) unsafe fn lengthen(list: &Value) -> Option<*mut Value> {
    let mut items = list.exact::<List>()?.items.try_borrow_mut().ok()?;
    let len = Some(items.len()).filter(|&len| len < items.capacity())?;
    items.set_len(len + 1);
    Some(items.as_mut_ptr().add(len))
}

//! Finding where a row has its largest or its smallest item.

use super::Kernel;
use super::folds::Layout;
use crate::element::Bool;
use crate::ops::{Equal, Item, Less, Operation};

/// Gives the index of the first extreme item in a row that is not empty, or of its first NaN. `extreme` is the kernel
/// of `maximum` or of `minimum` for the same type, as `is_largest` says.
pub type Locate = fn(row: &[u8], extreme: Kernel, is_largest: bool) -> usize;

/// A long row is reduced in pieces, with vector instructions, and only the best piece is searched.
const PIECE: usize = 1024;
const GROUP: usize = 32;

pub(super) fn locate<T: Item>(row: &[u8], extreme: Kernel, is_largest: bool) -> usize
where
    Less: Operation<(T, T), Out = Bool>,
    Equal: Operation<(T, T), Out = Bool>,
{
    let items: &[T] = bytemuck::cast_slice(row);
    let Some(folds) = extreme.folds.filter(|_| items.len() > 2 * GROUP) else {
        return first_best(items.iter().copied(), is_largest).map_or(0, |(index, _)| index);
    };
    let extremes = items.chunks(PIECE).map(|piece| {
        let mut best = piece[0];
        (folds.reduce)(bytemuck::bytes_of_mut(&mut best), bytemuck::cast_slice(piece), Layout::Rows);
        best
    });
    let Some((piece, best)) = first_best(extremes, is_largest) else { return 0 };
    let is_best = |&item: &T| Equal::apply((item, best)).get() | item.is_nan();
    let (groups, _) = items[piece * PIECE..].as_chunks::<GROUP>();
    let passed = groups.iter().take_while(|group| !group.iter().fold(false, |found, item| found | is_best(item)));
    let start = piece * PIECE + passed.count() * GROUP;
    start + items[start..].iter().position(is_best).unwrap_or(0)
}

#[inline(always)]
fn first_best<T: Item>(mut items: impl Iterator<Item = T>, is_largest: bool) -> Option<(usize, T)>
where
    Less: Operation<(T, T), Out = Bool>,
{
    let (mut place, mut best, mut index) = (0, items.next()?, 0);
    for item in items {
        index += 1;
        if best.is_nan() {
            break;
        }
        let is_better = Less::apply(if is_largest { (best, item) } else { (item, best) }).get() | item.is_nan();
        (place, best) = std::hint::select_unpredictable(is_better, (index, item), (place, best));
    }
    Some((place, best))
}

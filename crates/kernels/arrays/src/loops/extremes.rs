//! Finding where a row has its largest or its smallest item.

use super::Kernel;
use super::folds::Layout;
use crate::element::Bool;
use crate::ops::{Item, Less, Operation};

/// Gives the index of the first extreme item in a row that is not empty, or of its first NaN. `extreme` is the kernel
/// of `maximum` or of `minimum` for the same type, as `is_largest` says.
pub type Locate = fn(row: &[u8], extreme: Kernel, is_largest: bool) -> usize;

/// A long row is reduced in pieces, with vector instructions, and only the best piece is searched.
const PIECE: usize = 1024;

pub(super) fn locate<T: Item>(row: &[u8], extreme: Kernel, is_largest: bool) -> usize
where
    Less: Operation<(T, T), Out = Bool>,
{
    let items: &[T] = bytemuck::cast_slice(row);
    let Some(folds) = extreme.folds.filter(|_| items.len() > PIECE) else {
        return first_best(items.iter().copied(), is_largest);
    };
    let extremes = items.chunks(PIECE).map(|piece| {
        let mut best = piece[0];
        (folds.reduce)(bytemuck::bytes_of_mut(&mut best), bytemuck::cast_slice(piece), Layout::Rows);
        best
    });
    let start = first_best(extremes, is_largest) * PIECE;
    start + first_best(items[start..].iter().copied().take(PIECE), is_largest)
}

#[inline(always)]
fn first_best<T: Item>(items: impl Iterator<Item = T>, is_largest: bool) -> usize
where
    Less: Operation<(T, T), Out = Bool>,
{
    let mut items = items.enumerate();
    let Some(mut best) = items.next().filter(|(_, first)| !first.is_nan()) else { return 0 };
    for (index, item) in items {
        if item.is_nan() {
            return index;
        }
        if Less::apply(if is_largest { (best.1, item) } else { (item, best.1) }).get() {
            best = (index, item);
        }
    }
    best.0
}

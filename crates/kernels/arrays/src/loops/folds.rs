//! Loops that combine many items into one, in the order that numpy does.

use num_traits::Float;

use super::vectorized;
use crate::element::{Bool, Complex, f16};
use crate::ops::{Add, Census, Faults, Item, Operation, Rule};

const LANES: usize = 32;

/// How the items of a block belong to the totals.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Each total has one stretch of the items.
    Rows,
    /// Each stretch of the items has one for every total.
    Columns,
}

pub struct Folds {
    /// Combines the items into the totals. There is at least one of each.
    pub reduce: fn(totals: &mut [u8], items: &[u8], Layout),
    /// Combines each item with the result that is `width` places before it.
    pub accumulate: fn(items: &mut [u8], width: usize),
    /// Combines each item into the total at its index, which is in range.
    pub scatter: fn(totals: &mut [u8], indices: &[usize], items: &[u8]) -> Faults,
    /// The first two report no faults. The rule says what they were, given a census of the items and of the results.
    pub rule: Rule,
    pub census: fn(&[u8]) -> Census,
    /// Whether a row is summed pairwise, so that how it is split affects the result.
    pub is_pairwise: bool,
}

/// A way to combine one row.
pub(super) trait Strategy<T: Item> {
    const IS_PAIRWISE: bool = false;

    fn fold<Op: Operation<(T, T), Out = T>>(total: T, row: &[T]) -> T;
}

/// From left to right.
pub(super) struct InOrder;
/// [`LANES`] floats at a time, for the largest or the smallest, to which neither order nor repetition matters.
pub(super) struct Extreme<const IS_LARGEST: bool>;
/// Stops at the first truth value that changes the total.
pub(super) struct Lazily;
/// Sums each half apart, which keeps the error small.
pub(super) struct Pairwise;

impl<T: Item> Strategy<T> for InOrder {
    #[inline(always)]
    fn fold<Op: Operation<(T, T), Out = T>>(mut total: T, row: &[T]) -> T {
        for &item in row {
            total = Op::apply((total, item));
        }
        total
    }
}

impl<T: Item + Float, const IS_LARGEST: bool> Strategy<T> for Extreme<IS_LARGEST> {
    #[inline(always)]
    fn fold<Op: Operation<(T, T), Out = T>>(mut total: T, row: &[T]) -> T {
        let (groups, rest) = row.as_chunks::<LANES>();
        if groups.is_empty() {
            return InOrder::fold::<Op>(total, rest);
        }
        for groups in groups.chunks(64) {
            let mut lanes = plain_extremes::<T, IS_LARGEST>(groups).unwrap_or_else(|| {
                let mut lanes = groups[0];
                groups.iter().for_each(|group| combine::<Op, T>(&mut lanes, group));
                lanes
            });
            for width in [16, 8, 4] {
                let (low, high) = lanes.split_at_mut(width);
                combine::<Op, T>(low, high);
            }
            total = InOrder::fold::<Op>(total, &lanes[..4]);
        }
        InOrder::fold::<Op>(total, rest)
    }
}

/// The extreme of each lane, by the processor's own instruction, unless there may be a NaN or a zero to choose from.
#[inline(always)]
fn plain_extremes<T: Float, const IS_LARGEST: bool>(groups: &[[T; LANES]]) -> Option<[T; LANES]> {
    let (mut lanes, mut sums) = (groups[0], [T::zero(); LANES]);
    for group in groups {
        for lane in 0..LANES {
            let (best, item) = (lanes[lane], group[lane]);
            lanes[lane] = if IS_LARGEST && best > item || !IS_LARGEST && best < item { best } else { item };
            sums[lane] = sums[lane] + item;
        }
    }
    let is_doubtful = (0..LANES).fold(false, |found, lane| found | sums[lane].is_nan() | lanes[lane].is_zero());
    (!is_doubtful).then_some(lanes)
}

impl Strategy<Bool> for Lazily {
    #[inline(always)]
    fn fold<Op: Operation<(Bool, Bool), Out = Bool>>(total: Bool, row: &[Bool]) -> Bool {
        let opposite = Bool::from(!total.get());
        if Op::apply((total, opposite)) == total {
            return total;
        }
        for piece in row.chunks(1024) {
            if piece.iter().fold(false, |found, &item| found | (item == opposite)) {
                return opposite;
            }
        }
        total
    }
}

/// Where a row that is too long to sum directly is split. A complex number has two `parts`.
pub fn pairwise_split(len: usize, parts: usize) -> usize {
    len / 2 - len / 2 % (8 / parts)
}

/// The sum of a row of at most `16 * N` items, by `N` interleaved sums.
#[inline(always)]
fn short_sum<T: Copy, S: Item, const N: usize>(row: &[T], zero: S, widen: impl Fn(T) -> S) -> S
where
    Add: Operation<(S, S), Out = S>,
{
    let ((groups, rest), mut total) = (row.as_chunks::<N>(), zero);
    if let Some((first, groups)) = groups.split_first() {
        let mut lanes = [zero; N];
        for lane in 0..N {
            lanes[lane] = widen(first[lane]);
        }
        for group in groups {
            for lane in 0..N {
                lanes[lane] = Add::apply((lanes[lane], widen(group[lane])));
            }
        }
        let pair = |at: usize| Add::apply((lanes[at], lanes[at + 1]));
        let four = |at: usize| Add::apply((pair(at), pair(at + 2)));
        total = if N == 8 { Add::apply((four(0), four(4))) } else { four(0) };
    }
    rest.iter().fold(total, |total, &item| Add::apply((total, widen(item))))
}

macro_rules! pairwise {
    ($($ty:ty: $sum:ty, $lanes:literal, $zero:expr, $narrow:expr;)+) => {$(
        impl Strategy<$ty> for Pairwise {
            const IS_PAIRWISE: bool = true;

            #[inline(always)]
            fn fold<Op>(total: $ty, row: &[$ty]) -> $ty {
                fn long_sum(row: &[$ty]) -> $sum {
                    if row.len() <= 16 * $lanes {
                        return short_sum::<$ty, $sum, $lanes>(row, $zero, <$sum>::from);
                    }
                    let (left, right) = row.split_at(pairwise_split(row.len(), 8 / $lanes));
                    long_sum(left) + long_sum(right)
                }
                let is_short = row.len() < $lanes;
                let sum = if is_short { short_sum::<$ty, $sum, $lanes>(row, $zero, <$sum>::from) } else { long_sum(row) };
                $narrow(<$sum>::from(total) + sum)
            }
        }
    )+};
}

pairwise! {
    f16: f32, 8, -0.0, f16::from_f32;
    f32: f32, 8, -0.0, f32::from;
    f64: f64, 8, -0.0, f64::from;
    Complex<f32>: Complex<f32>, 4, Complex::new(-0.0, -0.0), Complex::from;
    Complex<f64>: Complex<f64>, 4, Complex::new(-0.0, -0.0), Complex::from;
}

#[inline(always)]
fn combine<Op: Operation<(T, T), Out = T>, T: Item>(totals: &mut [T], items: &[T]) {
    let (items, mut index) = (&items[..totals.len()], 0);
    while index < totals.len() {
        totals[index] = Op::apply((totals[index], items[index]));
        index += 1;
    }
}

fn reduce<Op: Operation<(T, T), Out = T>, T: Item, S: Strategy<T>>(totals: &mut [u8], items: &[u8], layout: Layout) {
    let (totals, mut items): (&mut [T], &[T]) = (bytemuck::cast_slice_mut(totals), bytemuck::cast_slice(items));
    vectorized(
        #[inline(always)]
        || {
            if layout == Layout::Columns {
                while let Some(row) = items.split_off(..totals.len()) {
                    combine::<Op, T>(totals, row);
                }
                return;
            }
            let width = items.len() / totals.len();
            for total in totals {
                *total = S::fold::<Op>(*total, &items[..width]);
                items = &items[width..];
            }
        },
    );
}

fn accumulate<Op: Operation<(T, T), Out = T>, T: Item>(items: &mut [u8], width: usize) {
    let items: &mut [T] = bytemuck::cast_slice_mut(items);
    if let (1, [first, rest @ ..]) = (width, &mut *items) {
        let mut total = *first;
        for item in rest {
            total = Op::apply((total, *item));
            *item = total;
        }
        return;
    }
    for index in width..items.len() {
        items[index] = Op::apply((items[index - width], items[index]));
    }
}

fn scatter<Op: Operation<(T, T), Out = T>, T: Item>(totals: &mut [u8], indices: &[usize], items: &[u8]) -> Faults {
    let (totals, items): (&mut [T], &[T]) = (bytemuck::cast_slice_mut(totals), bytemuck::cast_slice(items));
    let mut all = Faults::NONE;
    for (&index, &item) in indices.iter().zip(items) {
        let (total, faults) = Op::checked((totals[index], item));
        (totals[index], all) = (total, all | faults);
    }
    all
}

fn census<T: Item>(items: &[u8]) -> Census {
    bytemuck::cast_slice(items).iter().fold(Census::default(), |all, &item: &T| all | item.census())
}

pub(super) fn folds<Op: Operation<(T, T), Out = T>, T: Item, S: Strategy<T>>() -> &'static Folds {
    &const {
        Folds {
            reduce: reduce::<Op, T, S>,
            accumulate: accumulate::<Op, T>,
            scatter: scatter::<Op, T>,
            rule: Op::RULE,
            census: census::<T>,
            is_pairwise: S::IS_PAIRWISE,
        }
    }
}

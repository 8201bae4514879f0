//! The steps of a quicksort on vectors of any width. All of it is inlined into a function that may use them.
#![cfg(target_arch = "x86_64")]

use bytemuck::Pod;

use super::quick::Key;

/// A vector of `N` keys, and the instructions for it.
pub trait Lanes: Copy {
    type Key: Key;
    type Vector: Pod;
    const N: usize = size_of::<Self::Vector>() / size_of::<Self::Key>();

    fn splat(self, key: Self::Key) -> Self::Vector;
    /// In each lane, the lesser and the greater.
    fn ordered(self, a: Self::Vector, b: Self::Vector) -> (Self::Vector, Self::Vector);
    /// Lane `i` gets the lesser of `own[i]` and `other[i ^ X]` if `i < i ^ X`, and otherwise the greater.
    fn exchange(self, own: Self::Vector, other: Self::Vector, x: usize) -> Self::Vector;
    /// The keys that are less than the pivot and then the others, and how many are less.
    fn split(self, keys: Self::Vector, pivot: Self::Vector) -> (Self::Vector, usize);
}

/// The most vectors that are sorted in registers.
pub const REGISTERS: usize = 16;
/// How many vectors a partition reads from one end at a time.
const BATCH: usize = 4;

#[inline(always)]
fn load<L: Lanes>(keys: &[L::Key], at: usize) -> L::Vector {
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&keys[at..at + L::N]))
}

#[inline(always)]
fn store<L: Lanes>(keys: &mut [L::Key], at: usize, vector: L::Vector) {
    keys[at..at + L::N].copy_from_slice(bytemuck::cast_slice(std::slice::from_ref(&vector)));
}

/// Compares each key with the one whose number differs by the bits of `X`. The register is the low part of a key's
/// number and the lane the high part, so most layers need no shuffle.
#[inline(always)]
fn layer<L: Lanes, const R: usize, const X: usize>(lanes: L, all: &mut [L::Vector; R]) {
    if X >= R * L::N {
        return;
    }
    let old = *all;
    for own in 0..R {
        let other = own ^ (X % R);
        if X >= R {
            all[own] = lanes.exchange(old[own], old[other], X / R);
        } else if own < other {
            (all[own], all[other]) = lanes.ordered(old[own], old[other]);
        }
    }
}

/// A bitonic network.
#[inline(always)]
fn sort_in<L: Lanes, const R: usize>(lanes: L, keys: &mut [L::Key]) {
    let mut all = [lanes.splat(num_traits::Bounded::max_value()); R];
    bytemuck::cast_slice_mut(&mut all)[..keys.len()].copy_from_slice(keys);
    macro_rules! merges {
        ($([$first:literal $($rest:literal)*])*) => {$(
            if $first < R * L::N {
                layer::<L, R, $first>(lanes, &mut all);
                $(layer::<L, R, $rest>(lanes, &mut all);)*
            }
        )*};
    }
    merges!([1] [3 1] [7 2 1] [15 4 2 1] [31 8 4 2 1] [63 16 8 4 2 1] [127 32 16 8 4 2 1] [255 64 32 16 8 4 2 1]);
    let sorted: &[L::Key] = bytemuck::cast_slice(&all);
    let (columns, rest) = keys.as_chunks_mut::<R>();
    for (lane, column) in columns.iter_mut().enumerate().take(L::N) {
        for register in 0..R {
            column[register] = sorted[register * L::N + lane];
        }
    }
    for (register, key) in rest.iter_mut().enumerate() {
        *key = sorted[register * L::N + columns.len()];
    }
}

/// For up to [`REGISTERS`] vectors of keys.
#[inline(always)]
pub fn sort_short<L: Lanes>(lanes: L, keys: &mut [L::Key]) {
    match keys.len().div_ceil(L::N) {
        ..=2 => sort_in::<L, 2>(lanes, keys),
        3..=4 => sort_in::<L, 4>(lanes, keys),
        5..=8 => sort_in::<L, 8>(lanes, keys),
        _ => sort_in::<L, REGISTERS>(lanes, keys),
    }
}

/// What is before `low` is less than the pivot, and what is from `high` on is not.
struct Ends {
    low: usize,
    high: usize,
}

impl Ends {
    /// There is room for a whole vector at each end.
    #[inline(always)]
    fn put<L: Lanes>(&mut self, lanes: L, keys: &mut [L::Key], vector: L::Vector, pivot: L::Vector) {
        let (vector, less) = lanes.split(vector, pivot);
        store::<L>(keys, self.low, vector);
        store::<L>(keys, self.high - L::N, vector);
        self.low += less;
        self.high -= L::N - less;
    }
}

/// For more than `3 * BATCH` vectors of keys. A batch from each end is set aside, which makes room to write whole
/// vectors to both.
#[inline(always)]
pub fn partition<L: Lanes>(lanes: L, keys: &mut [L::Key], pivot: L::Key) -> usize {
    let (batch, pivots) = (BATCH * L::N, lanes.splat(pivot));
    let mut aside = [pivots; 3 * BATCH];
    let (mut left, mut right) = (batch, keys.len() - batch);
    for nth in 0..BATCH {
        (aside[nth], aside[BATCH + nth]) = (load::<L>(keys, nth * L::N), load::<L>(keys, right + nth * L::N));
    }
    let mut ends = Ends { low: 0, high: keys.len() };
    while right - left >= batch {
        let is_left = left - ends.low <= ends.high - right;
        let at = if is_left { left } else { right - batch };
        (left, right) = if is_left { (left + batch, right) } else { (left, at) };
        let (source, mut vectors) = (&keys[at..at + batch], [pivots; BATCH]);
        for (nth, vector) in vectors.iter_mut().enumerate() {
            *vector = load::<L>(source, nth * L::N);
        }
        for vector in vectors {
            ends.put(lanes, keys, vector, pivots);
        }
    }
    let whole = (right - left) / L::N;
    for nth in 0..BATCH {
        aside[2 * BATCH + nth] = load::<L>(keys, left + nth * L::N);
    }
    // The odd keys go first, so that the last vector fills the gap exactly.
    for &key in &bytemuck::cast_slice::<_, L::Key>(&aside[2 * BATCH + whole..])[..(right - left) % L::N] {
        (keys[ends.low], keys[ends.high - 1]) = (key, key);
        ends.low += usize::from(key < pivot);
        ends.high -= usize::from(key >= pivot);
    }
    for &vector in &aside[..2 * BATCH + whole] {
        ends.put(lanes, keys, vector, pivots);
    }
    ends.low
}

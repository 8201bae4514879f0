//! Quicksort and quickselect of integers, on whatever the processor has.

use std::ops::Range;

use montane_num::{Budget, Result};

/// The places that must get the items that sorting would put there.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    All,
    /// In ascending order. What lies between them is in no order.
    Ranks(&'a [usize]),
}

impl Wanted<'_> {
    fn meets(self, places: Range<usize>) -> bool {
        let Self::Ranks(ranks) = self else { return true };
        ranks.get(ranks.partition_point(|&rank| rank < places.start)).is_some_and(|&rank| rank < places.end)
    }
}

/// The integers that are sorted.
pub trait Key: Copy + Ord + bytemuck::Pod + num_traits::PrimInt {
    /// The best that this processor can run.
    fn with_engine<R>(work: impl FnOnce(&dyn Engine<Self>) -> R) -> R;
}

/// The two steps of a quicksort.
pub trait Engine<K> {
    /// The longest slice that `sort_short` takes, which is at least [`SAMPLE`].
    fn short(&self) -> usize;
    fn sort_short(&self, keys: &mut [K]);
    /// Moves the keys that are less than `pivot` to the front of a slice that is not short, and counts them.
    fn partition(&self, keys: &mut [K], pivot: K) -> usize;
}

/// For processors with no suitable vectors.
pub struct Portable;

impl<K: Key> Engine<K> for Portable {
    fn short(&self) -> usize {
        1 << 10
    }

    fn sort_short(&self, keys: &mut [K]) {
        keys.sort_unstable();
    }

    fn partition(&self, keys: &mut [K], pivot: K) -> usize {
        let mut less = 0;
        for at in 0..keys.len() {
            keys.swap(less, at);
            less += usize::from(keys[less] < pivot);
        }
        less
    }
}

#[cfg(not(target_arch = "x86_64"))]
impl<K: Copy + Ord + bytemuck::Pod + num_traits::PrimInt> Key for K {
    fn with_engine<R>(work: impl FnOnce(&dyn Engine<Self>) -> R) -> R {
        work(&Portable)
    }
}

/// How many keys a long slice's pivot is the median of.
const SAMPLE: usize = 32;
/// Up to this length a selection sorts, so that it looks as numpy's mostly does.
const ALWAYS_SORTED: usize = 256;

struct Sorter<'a, K> {
    engine: &'a dyn Engine<K>,
    wanted: Wanted<'a>,
    budget: &'a mut dyn Budget,
}

impl<K: Key> Sorter<'_, K> {
    fn pivot(&self, keys: &[K]) -> K {
        if keys.len() >= 64 * SAMPLE {
            let step = keys.len() / SAMPLE;
            let mut sample: [K; SAMPLE] = std::array::from_fn(|nth| keys[nth * step + nth % 7]);
            self.engine.sort_short(&mut sample);
            return sample[SAMPLE / 2];
        }
        let median = |[a, b, c]: [K; 3]| a.min(b).max(a.max(b).min(c));
        let step = keys.len() / 9;
        median([0, 1, 2].map(|first| median([0, 3, 6].map(|nth| keys[(first + nth) * step + step / 2]))))
    }

    /// `keys` start at place `start`, and none is less than `floor`.
    fn sort(&mut self, mut keys: &mut [K], mut start: usize, mut floor: K, mut chances: u32) -> Result<()> {
        while keys.len() > 1 && self.wanted.meets(start..start + keys.len()) {
            if keys.len() <= self.engine.short() {
                self.engine.sort_short(keys);
                break;
            }
            if keys.len() >= 1 << 10 {
                self.budget.charge(keys.len() as u64 / 8)?;
            }
            let pivot = match chances.checked_sub(1) {
                Some(_) => self.pivot(keys),
                // An input that defeats the samples cannot defeat the true median.
                None => *keys.select_nth_unstable(keys.len() / 2).1,
            };
            chances = chances.saturating_sub(1);
            // A pivot that is the least key splits off its equals, which are then done.
            let bound = if pivot == floor { pivot.checked_add(&K::one()) } else { Some(pivot) };
            let Some(bound) = bound else { break };
            let less = self.engine.partition(keys, bound);
            let (low, high) = keys.split_at_mut(less);
            if pivot != floor {
                self.sort(low, start, floor, chances)?;
            }
            (keys, start, floor) = (high, start + less, bound);
        }
        Ok(())
    }
}

/// An insertion sort without branches.
fn sort_tiny<K: Key>(keys: &mut [K]) {
    for next in 1..keys.len() {
        let mut carried = keys[next];
        for key in &mut keys[..next] {
            (*key, carried) = (carried.min(*key), carried.max(*key));
        }
        keys[next] = carried;
    }
}

pub fn sort_keys<K: Key>(keys: &mut [K], wanted: Wanted<'_>, budget: &mut dyn Budget) -> Result<()> {
    budget.charge(1 + keys.len() as u64 / 2)?;
    if keys.len() <= 8 {
        sort_tiny(keys);
        return Ok(());
    }
    if keys.is_sorted() {
        return Ok(());
    }
    let wanted = if keys.len() <= ALWAYS_SORTED { Wanted::All } else { wanted };
    let chances = 3 * keys.len().ilog2();
    K::with_engine(|engine| Sorter { engine, wanted, budget }.sort(keys, 0, K::min_value(), chances))
}

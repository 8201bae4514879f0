//! A stable merge sort whose comparisons may fail or contradict each other.
//!
//! It makes the comparisons that CPython makes, in the same order: natural runs, extended by binary insertion,
//! merged with galloping as powersort schedules them. So errors, side effects and NaNs come out the same.

use crate::prelude::*;

const MIN_RUN_LIMIT: usize = 64;
/// A run that wins this often in a row is searched rather than stepped through.
const GALLOP_AFTER: usize = 7;

struct Run {
    start: usize,
    len: usize,
    /// The depth in the merge tree of the boundary after this run.
    power: u32,
}

struct Sorter<T, F> {
    less: F,
    scratch: HeapVec<T>,
    gallop_after: usize,
}

pub fn sort<T: Copy>(items: &mut [T], less: impl FnMut(T, T) -> PyResult<bool>) -> PyResult<()> {
    let (mut sorter, total) = (Sorter { less, scratch: HeapVec::new(), gallop_after: GALLOP_AFTER }, items.len());
    let min_run = total.div_ceil(1 << (total / MIN_RUN_LIMIT).checked_ilog2().map_or(0, |log| log + 1));
    let (mut runs, mut start) = (Vec::<Run>::new(), 0);
    while start < total {
        let rest = &mut items[start..];
        let natural = sorter.natural_run(rest)?;
        let len = natural.max(min_run.min(rest.len()));
        sorter.insert_rest(&mut rest[..len], natural)?;
        if len == total {
            return Ok(());
        }
        if let Some(power) = runs.last().map(|last| boundary_power(last, len, total)) {
            while let Some(left) = runs.len().checked_sub(2).filter(|&left| runs[left].power > power) {
                sorter.merge_runs(items, &mut runs, left)?;
            }
            runs.last_mut().into_iter().for_each(|last| last.power = power);
        }
        runs.push(Run { start, len, power: 0 });
        start += len;
    }
    while let Some(left) = runs.len().checked_sub(2) {
        let earlier_is_shorter = left > 0 && runs[left - 1].len < runs[left + 1].len;
        sorter.merge_runs(items, &mut runs, left - usize::from(earlier_is_shorter))?;
    }
    Ok(())
}

/// The first binary digit at which the midpoints of two neighbouring runs, as fractions of the whole, differ.
fn boundary_power(run: &Run, next_len: usize, total: usize) -> u32 {
    let fraction = |doubled: usize| (((doubled as u128) << 63) / total as u128) as u64;
    let middle = 2 * run.start + run.len;
    (fraction(middle) ^ fraction(middle + run.len + next_len)).leading_zeros()
}

/// How many leading items satisfy `before`, within `low..high`.
fn bisect<T: Copy>(
    items: &[T],
    (mut low, mut high): (usize, usize),
    mut before: impl FnMut(T) -> PyResult<bool>,
) -> PyResult<usize> {
    while low < high {
        let middle = low + (high - low) / 2;
        if before(items[middle])? { low = middle + 1 } else { high = middle }
    }
    Ok(low)
}

/// How many leading items satisfy `before`, searched in growing strides from one end.
fn gallop<T: Copy>(items: &[T], from_start: bool, mut before: impl FnMut(T) -> PyResult<bool>) -> PyResult<usize> {
    let (len, mut passed, mut stride) = (items.len(), 0, 0);
    while stride < len && before(items[if from_start { stride } else { len - 1 - stride }])? == from_start {
        (passed, stride) = (stride + 1, 2 * stride + 1);
    }
    let stride = stride.min(len);
    bisect(items, if from_start { (passed, stride) } else { (len - stride, len - passed) }, before)
}

/// Two runs on their way into the gap between what has been placed, which closes from one end.
struct Merge<'a, T> {
    runs: [&'a [T]; 2],
    gap: &'a mut [T],
    forwards: bool,
}

impl<T: Copy> Merge<'_, T> {
    fn next(&self, side: usize) -> T {
        self.runs[side][if self.forwards { 0 } else { self.runs[side].len() - 1 }]
    }

    /// Places `count` items of one run. True once the rest needs no comparing.
    fn place(&mut self, side: usize, count: usize) -> bool {
        let (run, gap) = (self.runs[side], std::mem::take(&mut self.gap));
        if self.forwards {
            gap[..count].copy_from_slice(&run[..count]);
            (self.runs[side], self.gap) = (&run[count..], &mut gap[count..]);
        } else {
            let (kept, open) = (run.len() - count, gap.len() - count);
            gap[open..].copy_from_slice(&run[kept..]);
            (self.runs[side], self.gap) = (&run[..kept], &mut gap[..open]);
        }
        let leading = usize::from(self.forwards);
        self.runs[leading].is_empty() || self.runs[1 - leading].len() <= 1
    }
}

impl<T: Copy, F: FnMut(T, T) -> PyResult<bool>> Sorter<T, F> {
    /// The length of the ascending or descending run at the start, which is left ascending.
    fn natural_run(&mut self, items: &mut [T]) -> PyResult<usize> {
        let mut len = self.ascend(items, 1)?;
        if len == items.len() || len > 1 && (self.less)(items[0], items[len - 1])? {
            return Ok(len);
        }
        // Equal items are reversed twice, which keeps their order.
        items[..len].reverse();
        let mut equal_from = len;
        len += 1;
        while len < items.len() {
            if (self.less)(items[len], items[len - 1])? {
                items[equal_from..len].reverse();
                equal_from = len;
            } else if (self.less)(items[len - 1], items[len])? {
                break;
            }
            len += 1;
        }
        items[equal_from..len].reverse();
        items[..len].reverse();
        self.ascend(items, len)
    }

    fn ascend(&mut self, items: &[T], mut len: usize) -> PyResult<usize> {
        while len < items.len() && !(self.less)(items[len], items[len - 1])? {
            len += 1;
        }
        Ok(len)
    }

    fn insert_rest(&mut self, items: &mut [T], sorted: usize) -> PyResult<()> {
        for end in sorted..items.len() {
            let item = items[end];
            let position = bisect(items, (0, end), |other| Ok(!(self.less)(item, other)?))?;
            items.copy_within(position..end, position + 1);
            items[position] = item;
        }
        Ok(())
    }

    /// How many items of the left run (side 0) or of the right run come before `item` of the other.
    fn preceding(&mut self, run: &[T], side: usize, item: T, from_start: bool) -> PyResult<usize> {
        gallop(
            run,
            from_start,
            |other| if side == 0 { Ok(!(self.less)(item, other)?) } else { (self.less)(other, item) },
        )
    }

    fn merge_runs(&mut self, items: &mut [T], runs: &mut Vec<Run>, left: usize) -> PyResult<()> {
        let right = runs.remove(left + 1);
        let (start, middle) = (runs[left].start, right.start);
        runs[left].len += right.len;
        let start = start + self.preceding(&items[start..middle], 0, items[middle], true)?;
        if start == middle {
            return Ok(());
        }
        let end = middle + self.preceding(&items[middle..middle + right.len], 1, items[middle - 1], false)?;
        if end == middle {
            return Ok(());
        }
        let mut copy = std::mem::take(&mut self.scratch);
        copy.add_all(&items[start..end])?;
        let (a, b) = copy.split_at(middle - start);
        let mut merge = Merge { runs: [a, b], gap: &mut items[start..end], forwards: a.len() <= b.len() };
        self.interleave(&mut merge)?;
        let [a, b] = merge.runs;
        merge.gap[..b.len()].copy_from_slice(b);
        merge.gap[b.len()..].copy_from_slice(a);
        copy.clear();
        self.scratch = copy;
        Ok(())
    }

    /// The right run is known to have the least item, and the left run the greatest.
    fn interleave(&mut self, merge: &mut Merge<'_, T>) -> PyResult<()> {
        if merge.place(usize::from(merge.forwards), 1) {
            return Ok(());
        }
        loop {
            let mut wins = [0; 2];
            while wins[0].max(wins[1]) < self.gallop_after {
                let side = usize::from((self.less)(merge.next(1), merge.next(0))? == merge.forwards);
                (wins[side], wins[1 - side]) = (wins[side] + 1, 0);
                if merge.place(side, 1) {
                    return Ok(());
                }
            }
            self.gallop_after += 1;
            loop {
                self.gallop_after -= usize::from(self.gallop_after > 1);
                for (side, won) in wins.iter_mut().enumerate() {
                    let run = merge.runs[side];
                    let before = self.preceding(run, side, merge.next(1 - side), merge.forwards)?;
                    *won = if merge.forwards { before } else { run.len() - before };
                    if merge.place(side, *won) || merge.place(1 - side, 1) {
                        return Ok(());
                    }
                }
                if wins[0].max(wins[1]) < GALLOP_AFTER {
                    break;
                }
            }
            self.gallop_after += 1;
        }
    }
}

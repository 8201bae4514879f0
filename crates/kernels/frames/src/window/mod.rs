//! Statistics of moving windows. NaNs are left out. The order of the operations decides the last digits, and is pandas's.

pub mod bounds;
pub mod exponential;
pub mod ordered;
mod sorted;
pub mod spread;
pub mod totals;

use std::ops::Range;

use crate::pace::{self, Budget, Result};

/// Rows `starts[i]..ends[i]`, which are cut to the rows that exist.
#[derive(Clone, Copy)]
pub struct Windows<'a> {
    pub starts: &'a [i64],
    pub ends: &'a [i64],
    /// A window with fewer numbers gives NaN.
    pub least: i64,
}

impl Windows<'_> {
    #[inline(always)]
    fn ranges(self, len: usize) -> impl Iterator<Item = Range<usize>> {
        self.starts.iter().zip(self.ends).map(move |(&start, &end)| {
            let start = start.clamp(0, len as i64);
            start as usize..end.clamp(start, len as i64) as usize
        })
    }
}

/// What is known of the rows in a window. Rows leave in the order in which they came.
trait Summary {
    /// About the steps that a row costs, times four.
    const COST: usize = 1;

    fn is_number(&self, row: usize) -> bool;
    fn clear(&mut self);
    /// `count` includes the row.
    fn add(&mut self, row: usize, count: f64);
    /// `count` no longer includes the row.
    fn remove(&mut self, row: usize, count: f64);
    fn value(&self, count: f64, rows: &Range<usize>) -> f64;

    /// Whether rounding has left so little that it must start again.
    #[inline(always)]
    fn is_spoilt(&self) -> bool {
        false
    }
}

/// A summary, the count of numbers in it, and the work that is still to be paid for.
struct Slider<'a, S> {
    summary: S,
    count: i64,
    debt: usize,
    budget: &'a mut dyn Budget,
}

impl<S: Summary> Slider<'_, S> {
    #[inline(always)]
    fn owe(&mut self) -> Result<()> {
        self.debt += S::COST;
        if self.debt >= pace::PIECE { pace::pay(self.budget, std::mem::take(&mut self.debt)) } else { Ok(()) }
    }

    #[inline(always)]
    fn change<const IS_ADDED: bool>(&mut self, rows: Range<usize>) -> Result<()> {
        for row in rows {
            self.owe()?;
            if !self.summary.is_number(row) {
                continue;
            }
            self.count += if IS_ADDED { 1 } else { -1 };
            if IS_ADDED {
                self.summary.add(row, self.count as f64)
            } else {
                self.summary.remove(row, self.count as f64)
            }
        }
        Ok(())
    }
}

/// Writes the value of each window over `len` rows.
fn slide<S: Summary>(
    budget: &mut dyn Budget,
    summary: S,
    len: usize,
    windows: Windows<'_>,
    out: &mut [f64],
) -> Result<()> {
    pace::same_length(windows.starts.len(), windows.ends.len())?;
    pace::pay(budget, out.len())?;
    let is_forward = windows.starts.is_sorted() && windows.ends.is_sorted();
    let (mut slider, mut held) = (Slider { summary, count: 0, debt: 0, budget }, 0..0);
    for (place, rows) in out.iter_mut().zip(windows.ranges(len)) {
        let can_slide = is_forward && rows.start < held.end;
        if can_slide {
            slider.change::<false>(held.start..rows.start)?;
            slider.change::<true>(held.end..rows.end)?;
        }
        if !can_slide || slider.summary.is_spoilt() {
            slider.summary.clear();
            slider.count = 0;
            slider.owe()?;
            slider.change::<true>(rows.clone())?;
        }
        *place = if slider.count < windows.least { f64::NAN } else { slider.summary.value(slider.count as f64, &rows) };
        held = rows;
    }
    Ok(())
}

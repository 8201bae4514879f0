//! Statistics that pick numbers out of a window: its ends and extremes, quantiles, ranks and distinct values.

use std::collections::VecDeque;
use std::ops::Range;

use super::sorted::Sorted;
use super::{Summary, Windows, slide};
use crate::pace::{self, Budget, Result};

#[derive(Clone, Copy)]
pub enum Pick {
    Least,
    Greatest,
    First,
    Last,
}

/// The rows that may yet be picked, the present pick first.
struct Candidates<'a, F> {
    values: &'a [f64],
    rows: VecDeque<usize>,
    /// Whether a later number rules out an earlier one.
    beats: F,
}

impl<F: Fn(f64, f64) -> bool> Summary for Candidates<'_, F> {
    const COST: usize = 2;

    #[inline(always)]
    fn is_number(&self, row: usize) -> bool {
        !self.values[row].is_nan()
    }

    fn clear(&mut self) {
        self.rows.clear();
    }

    #[inline(always)]
    fn add(&mut self, row: usize, _: f64) {
        while self.rows.back().is_some_and(|&earlier| (self.beats)(self.values[row], self.values[earlier])) {
            self.rows.pop_back();
        }
        self.rows.push_back(row);
    }

    #[inline(always)]
    fn remove(&mut self, row: usize, _: f64) {
        if self.rows.front() == Some(&row) {
            self.rows.pop_front();
        }
    }

    #[inline(always)]
    fn value(&self, _: f64, _: &Range<usize>) -> f64 {
        self.rows.front().map_or(f64::NAN, |&row| self.values[row])
    }
}

/// Asks for twice the memory of the widest window, since what holds it grows by doubling.
fn room_for_widest(budget: &mut dyn Budget, len: usize, windows: Windows<'_>) -> Result<()> {
    pace::room::<[f64; 2]>(budget, windows.ranges(len).map(|rows| rows.len()).max().unwrap_or(0))
}

pub fn pick(budget: &mut dyn Budget, values: &[f64], pick: Pick, windows: Windows<'_>, out: &mut [f64]) -> Result<()> {
    let (rows, len) = (VecDeque::new(), values.len());
    room_for_widest(budget, len, windows)?;
    match pick {
        Pick::Least => slide(budget, Candidates { values, rows, beats: |new, old| new <= old }, len, windows, out),
        Pick::Greatest => slide(budget, Candidates { values, rows, beats: |new, old| new >= old }, len, windows, out),
        _ => slide(budget, Candidates { values, rows, beats: |_, _| matches!(pick, Pick::Last) }, len, windows, out),
    }
}

/// What to make of a quantile that lies between two numbers.
#[derive(Clone, Copy)]
pub enum Between {
    Linear,
    Lower,
    Higher,
    Nearest,
    Midpoint,
}

/// The rank that equal numbers share.
#[derive(Clone, Copy)]
pub enum Ties {
    Average,
    Least,
    Greatest,
}

#[derive(Clone, Copy)]
pub enum Order {
    Quantile(f64, Between),
    /// Of the window's last row, as it was when that row came.
    Rank {
        ties: Ties,
        is_ascending: bool,
        is_share: bool,
    },
    Distinct,
}

struct Ordered<'a> {
    values: &'a [f64],
    order: Order,
    sorted: Sorted,
    distinct: usize,
    latest_rank: f64,
}

impl Ordered<'_> {
    fn quantile(&self, position: f64, between: Between) -> f64 {
        let index = position as usize;
        let ((lower, higher), fraction) = (self.sorted.pair_at(index), position - index as f64);
        match between {
            _ if fraction == 0.0 => lower,
            Between::Linear => lower + (higher - lower) * fraction,
            Between::Midpoint => (lower + higher) / 2.0,
            Between::Lower => lower,
            Between::Nearest if fraction < 0.5 || fraction == 0.5 && index.is_multiple_of(2) => lower,
            Between::Nearest | Between::Higher => higher,
        }
    }

    fn rank(&self, number: f64, count: f64, ties: Ties, is_ascending: bool) -> f64 {
        let (below, up_to) = (self.sorted.count(|it| it < number) as f64, self.sorted.count(|it| it <= number) as f64);
        let (before, last) = if is_ascending { (below, up_to) } else { (count - up_to, count - below) };
        match ties {
            Ties::Average => (before + 1.0 + last) / 2.0,
            Ties::Least => before + 1.0,
            Ties::Greatest => last,
        }
    }
}

impl Summary for Ordered<'_> {
    const COST: usize = 32;

    #[inline(always)]
    fn is_number(&self, row: usize) -> bool {
        !self.values[row].is_nan()
    }

    fn clear(&mut self) {
        self.sorted.clear();
        self.distinct = 0;
    }

    #[inline(always)]
    fn add(&mut self, row: usize, count: f64) {
        self.distinct += usize::from(self.sorted.insert(self.values[row]));
        if let Order::Rank { ties, is_ascending, .. } = self.order {
            self.latest_rank = self.rank(self.values[row], count, ties, is_ascending);
        }
    }

    #[inline(always)]
    fn remove(&mut self, row: usize, _: f64) {
        self.distinct -= usize::from(self.sorted.remove(self.values[row]));
    }

    #[inline(always)]
    fn value(&self, count: f64, rows: &Range<usize>) -> f64 {
        match self.order {
            Order::Distinct => self.distinct as f64,
            _ if count == 0.0 => f64::NAN,
            Order::Quantile(share, between) => self.quantile(share * (count - 1.0), between),
            Order::Rank { .. } if !self.is_number(rows.end - 1) => f64::NAN,
            Order::Rank { is_share, .. } => self.latest_rank / if is_share { count } else { 1.0 },
        }
    }
}

pub fn ordered(
    budget: &mut dyn Budget,
    values: &[f64],
    order: Order,
    windows: Windows<'_>,
    out: &mut [f64],
) -> Result<()> {
    room_for_widest(budget, values.len(), windows)?;
    slide(
        budget,
        Ordered { values, order, sorted: Sorted::default(), distinct: 0, latest_rank: f64::NAN },
        values.len(),
        windows,
        out,
    )
}

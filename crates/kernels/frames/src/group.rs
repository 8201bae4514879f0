//! Reducing and accumulating one column by group.

use std::ops::{Add, Div, Mul, Sub};

use crate::moments::Moments;
use crate::pace::{self, Budget, Result};
use crate::{order, partition};

pub trait Number: Copy + PartialOrd + Default {
    const ONE: Self;
    /// What a missing result holds: NaN, or zero.
    const BLANK: Self;
    /// What a missing datetime is as this type.
    const NAT: Self;

    fn is_nan(self) -> bool;
    fn times(self, other: Self) -> Self;
    /// Adds to a sum that is kept with its rounding error.
    fn add_to(self, sum: &mut [Self; 2]);
    /// As [`Self::add_to`], but an infinity does not turn the rest of the sum into NaN.
    fn add_unbounded(self, sum: &mut [Self; 2]);
}

pub trait Real: Number + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> {
    fn of_count(count: i64) -> Self;
    fn root(self) -> Self;
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        impl Number for $ty {
            const ONE: Self = 1;
            const BLANK: Self = 0;
            const NAT: Self = i64::MIN as Self;

            #[inline(always)]
            fn is_nan(self) -> bool {
                false
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }

            #[inline(always)]
            fn add_to(self, sum: &mut [Self; 2]) {
                sum[0] = sum[0].wrapping_add(self);
            }

            #[inline(always)]
            fn add_unbounded(self, sum: &mut [Self; 2]) {
                self.add_to(sum);
            }
        }
    )*};
}

macro_rules! reals {
    ($($ty:ty),*) => {$(
        impl Number for $ty {
            const ONE: Self = 1.0;
            const BLANK: Self = Self::NAN;
            const NAT: Self = i64::MIN as Self;

            #[inline(always)]
            fn is_nan(self) -> bool {
                Self::is_nan(self)
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self * other
            }

            #[inline(always)]
            fn add_to(self, sum: &mut [Self; 2]) {
                let corrected = self - sum[1];
                let total = sum[0] + corrected;
                *sum = [total, total - sum[0] - corrected];
            }

            #[inline(always)]
            fn add_unbounded(self, sum: &mut [Self; 2]) {
                self.add_to(sum);
                if !sum[1].is_finite() {
                    sum[1] = 0.0;
                }
            }
        }

        impl Real for $ty {
            #[inline(always)]
            fn of_count(count: i64) -> Self {
                count as Self
            }

            fn root(self) -> Self {
                self.sqrt()
            }
        }
    )*};
}

integers!(i64, u64);
reals!(f32, f64);

/// A column with the group of each row. All three slices have one length.
#[derive(Clone, Copy)]
pub struct Column<'a, T> {
    values: &'a [T],
    labels: &'a [i64],
    groups: usize,
    /// If there is one, it alone says which rows are missing.
    mask: Option<&'a [u8]>,
    is_time: bool,
}

/// What a group came to.
#[derive(Clone, Copy)]
pub struct Tally<S> {
    pub rows: i64,
    /// How many of the rows were not missing.
    pub present: i64,
    pub result: S,
}

impl<S> Tally<S> {
    pub fn with<R>(&self, result: R) -> Tally<R> {
        Tally { rows: self.rows, present: self.present, result }
    }
}

pub type Tallies<S> = Result<Vec<Tally<S>>>;

/// Which row of a group to choose.
#[derive(Clone, Copy)]
pub enum Choice {
    /// Counted from one, among those that are present.
    Nth(i64),
    Last,
    Least,
    Greatest,
}

#[derive(Clone, Copy)]
pub enum Spread {
    Variance,
    Deviation,
    ErrorOfMean,
}

#[derive(Clone, Copy)]
pub enum Running {
    Sum,
    Product,
    Least,
    Greatest,
}

impl<'a, T: Number> Column<'a, T> {
    pub fn new(
        values: &'a [T],
        (labels, groups): (&'a [i64], usize),
        mask: Option<&'a [u8]>,
        is_time: bool,
    ) -> Result<Self> {
        pace::same_length(values.len(), labels.len())?;
        pace::same_length(values.len(), mask.map_or(values.len(), <[u8]>::len))?;
        Ok(Self { values, labels, groups, mask, is_time })
    }

    #[inline(always)]
    fn get(&self, row: usize) -> Option<T> {
        let value = self.values[row];
        let is_missing = match self.mask {
            Some(mask) => mask[row] != 0,
            None => value.is_nan() || self.is_time && value == T::NAT,
        };
        (!is_missing).then_some(value)
    }

    /// `step` gets each row that is present, with the count of those so far, itself included.
    #[inline(always)]
    fn fold<S: Copy, R>(
        self,
        budget: &mut dyn Budget,
        start: S,
        step: impl Fn(&mut S, i64, usize, T),
        finish: impl Fn(S, i64) -> R,
    ) -> Tallies<R> {
        let mut tallies = pace::filled(budget, self.groups, Tally { rows: 0, present: 0, result: start })?;
        pace::each(budget, self.labels.len(), |row| {
            let Some(tally) = pace::entry(&mut tallies, self.labels[row]) else { return };
            tally.rows += 1;
            if let Some(value) = self.get(row) {
                tally.present += 1;
                step(&mut tally.result, tally.present, row, value);
            }
        })?;
        Ok(tallies.into_iter().map(|tally| tally.with(finish(tally.result, tally.present))).collect())
    }

    pub fn sum(self, budget: &mut dyn Budget) -> Tallies<T> {
        self.fold(budget, [T::default(); 2], |sum, _, _, value| value.add_unbounded(sum), |sum, _| sum[0])
    }

    pub fn product(self, budget: &mut dyn Budget) -> Tallies<T> {
        self.fold(budget, T::ONE, |product, _, _, value| *product = product.times(value), |product, _| product)
    }

    /// The row that is chosen, or -1.
    pub fn choose(self, budget: &mut dyn Budget, choice: Choice) -> Tallies<i64> {
        let step = |best: &mut (i64, T), present: i64, row: usize, value: T| {
            let is_better = match choice {
                Choice::Nth(nth) => present == nth,
                Choice::Last => true,
                Choice::Least => present == 1 || value < best.1,
                Choice::Greatest => present == 1 || value > best.1,
            };
            if is_better {
                *best = (row as i64, value);
            }
        };
        self.fold(budget, (-1, T::default()), step, |best, _| best.0)
    }

    /// Gives `write` each row's running result, or `None` where it is missing.
    #[inline]
    pub fn accumulate(
        self,
        budget: &mut dyn Budget,
        (running, skips_missing): (Running, bool),
        mut write: impl FnMut(usize, Option<T>),
    ) -> Result<()> {
        // For each group: the result so far, and whether a missing row has ended it.
        let mut states = pace::filled(budget, self.groups, (None::<[T; 2]>, false))?;
        pace::each(budget, self.labels.len(), |row| {
            let Some((state, is_ended)) = pace::entry(&mut states, self.labels[row]) else { return write(row, None) };
            let Some(value) = self.get(row).filter(|_| !*is_ended) else {
                *is_ended = !skips_missing;
                return write(row, None);
            };
            match (state.as_mut(), running) {
                (None, Running::Sum) => value.add_to(state.insert([T::default(); 2])),
                (None, _) => *state = Some([value, T::default()]),
                (Some(sum), Running::Sum) => value.add_to(sum),
                (Some([product, _]), Running::Product) => *product = product.times(value),
                (Some([least, _]), Running::Least) if value < *least => *least = value,
                (Some([greatest, _]), Running::Greatest) if value > *greatest => *greatest = value,
                _ => {}
            }
            write(row, state.map(|state| state[0]));
        })
    }
}

impl Column<'_, i64> {
    /// `None` where the sum is no timedelta.
    pub fn checked_sum(self, budget: &mut dyn Budget) -> Tallies<Option<i64>> {
        let narrow = |sum: i128, _| i64::try_from(sum).ok().filter(|&sum| sum != i64::NAT);
        self.fold(budget, 0, |sum, _, _, value| *sum += i128::from(value), narrow)
    }
}

impl<T: Real> Column<'_, T> {
    pub fn mean(self, budget: &mut dyn Budget) -> Tallies<T> {
        let step = |sum: &mut [T; 2], _, _, value: T| value.add_unbounded(sum);
        self.fold(budget, [T::default(); 2], step, |sum, count| sum[0] / T::of_count(count))
    }

    /// By Welford's method.
    pub fn spread(self, budget: &mut dyn Budget, spread: Spread, ddof: i64) -> Tallies<T> {
        let step = |[mean, squares]: &mut [T; 2], count: i64, _, value: T| {
            let distance = value - *mean;
            *mean = *mean + distance / T::of_count(count);
            *squares = *squares + (value - *mean) * distance;
        };
        self.fold(budget, [T::default(); 2], step, |[_, squares], count| {
            let variance = squares / T::of_count(count.saturating_sub(ddof));
            match spread {
                Spread::Variance => variance,
                Spread::Deviation => variance.root(),
                Spread::ErrorOfMean => (variance / T::of_count(count)).root(),
            }
        })
    }
}

impl Column<'_, f64> {
    pub fn shape(self, budget: &mut dyn Budget, measure: fn(Moments) -> f64) -> Tallies<f64> {
        self.fold(budget, Moments::default(), |moments, _, _, value| moments.add(value), |moments, _| measure(moments))
    }

    pub fn median(self, budget: &mut dyn Budget) -> Tallies<f64> {
        let mut ends = partition::count(budget, self.labels, self.groups)?;
        let mut sorted = pace::filled(budget, self.labels.len(), 0.0)?;
        partition::distribute(budget, self.labels, &mut ends, &mut sorted, |row| self.get(row).unwrap_or(f64::NAN))?;
        pace::room::<Tally<f64>>(budget, self.groups)?;
        let median = |ends: &[i64]| {
            let all = &mut sorted[ends[0] as usize..ends[1] as usize];
            budget.charge(all.len() as u64 + 1)?;
            let (rows, items) = (all.len() as i64, without_nans(all));
            let result = match items.len() {
                0 => f64::NAN,
                len if len % 2 == 1 => order::neighbours(items, len / 2).0,
                len => <[f64; 2]>::from(order::neighbours(items, len / 2 - 1)).iter().sum::<f64>() / 2.0,
            };
            Ok(Tally { rows, present: items.len() as i64, result })
        };
        ends.windows(2).map(median).collect()
    }
}

fn without_nans(items: &mut [f64]) -> &mut [f64] {
    let mut kept = 0;
    for index in 0..items.len() {
        items[kept] = items[index];
        kept += usize::from(!items[index].is_nan());
    }
    &mut items[..kept]
}

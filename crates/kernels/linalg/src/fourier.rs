//! Discrete Fourier transforms of many lines. Each line is cut or padded to the length of the transform.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use num_complex::Complex64;
use realfft::RealFftPlanner;
use rustfft::{FftDirection, FftPlanner, FftPlannerScalar};

use crate::budget::zeros;
use crate::{Budget, Result};

/// Longer transforms are planned anew each time, so that what a thread keeps stays small.
const LONGEST_KEPT: usize = 1 << 14;
const MOST_KEPT: usize = 6;

type Kept = ((usize, bool), Box<dyn std::any::Any>);

thread_local! {
    /// Recent plans by their length and direction, the latest last. They hold nothing of a session's.
    static PLANS: RefCell<Vec<Kept>> = const { RefCell::new(Vec::new()) };
}

fn planned<P: ?Sized + 'static>(
    (len, is_inverse): (usize, bool),
    budget: &mut dyn Budget,
    make: impl FnOnce() -> Arc<P>,
) -> Result<Arc<P>> {
    // A large prime factor needs a longer transform inside. A plan that was kept costs the same steps as a new one.
    let is_smooth = [2, 3, 5, 7, 11].iter().fold(len, |rest, &prime| without_factor(rest, prime)) < 32;
    budget.reserve(len.saturating_mul(if is_smooth { 24 } else { 160 }))?;
    pay(len.saturating_mul(if is_smooth { 10 } else { 60 }), budget)?;
    let find = |plans: &Vec<(_, Box<dyn std::any::Any>)>| {
        plans.iter().filter(|(key, _)| *key == (len, is_inverse)).find_map(|(_, plan)| plan.downcast_ref().cloned())
    };
    if let Some(plan) = PLANS.with_borrow(find) {
        return Ok(plan);
    }
    let plan = make();
    PLANS.with_borrow_mut(|plans| {
        plans.extend((len <= LONGEST_KEPT).then(|| ((len, is_inverse), Box::new(plan.clone()) as _)));
        plans.drain(..plans.len().saturating_sub(MOST_KEPT));
    });
    Ok(plan)
}

/// Pays for work that cannot be split.
fn pay(nanoseconds: usize, budget: &mut dyn Budget) -> Result<()> {
    if nanoseconds < 10_000_000 {
        budget.charge(nanoseconds)
    } else {
        budget.foresee(Duration::from_nanos(nanoseconds as u64))
    }
}

fn without_factor(mut number: usize, prime: usize) -> usize {
    while number > 1 && number.is_multiple_of(prime) {
        number /= prime;
    }
    number
}

/// The lines of one call. Both slices have the same count of them, and there is a scale for each.
pub struct Lines<'a, I, O> {
    pub input: &'a [I],
    pub scales: &'a [f64],
    pub output: &'a mut [O],
}

impl<I: Copy + Default, O: std::ops::MulAssign<f64>> Lines<'_, I, O> {
    /// `transform` is given a line, padded to `len` in memory that it may spoil, and the place for its result.
    fn each(self, len: usize, budget: &mut dyn Budget, mut transform: impl FnMut(&mut [I], &mut [O])) -> Result<()> {
        let (given, wanted) = (self.input.len() / self.scales.len(), self.output.len() / self.scales.len());
        let (mut line, kept, nanoseconds) =
            (zeros(len, budget)?, given.min(len), len.saturating_mul((len + 1).ilog2() as usize) / 2);
        for (number, (out, &scale)) in self.output.chunks_exact_mut(wanted).zip(self.scales).enumerate() {
            pay(nanoseconds + 20, budget)?;
            line[..kept].copy_from_slice(&self.input[number * given..][..kept]);
            line[kept..].fill(I::default());
            transform(&mut line, out);
            if scale != 1.0 {
                out.iter_mut().for_each(|item| *item *= scale);
            }
        }
        Ok(())
    }

    /// The length of a line of the output, unless there is none to write.
    fn output_len(&self) -> Option<usize> {
        self.output.len().checked_div(self.scales.len()).filter(|&len| len > 0)
    }
}

pub fn complex(lines: Lines<'_, Complex64, Complex64>, is_inverse: bool, budget: &mut dyn Budget) -> Result<()> {
    let Some(len) = lines.output_len() else { return Ok(()) };
    let direction = if is_inverse { FftDirection::Inverse } else { FftDirection::Forward };
    let plan = planned((len, is_inverse), budget, || match len {
        // It has a direct formula for each small prime, which is more accurate than a convolution.
        ..32 => FftPlannerScalar::new().plan_fft(len, direction),
        _ => FftPlanner::new().plan_fft(len, direction),
    })?;
    let mut scratch = zeros(plan.get_outofplace_scratch_len(), budget)?;
    lines.each(len, budget, |line, out| plan.process_outofplace_with_scratch(line, out, &mut scratch))
}

/// The first half of the transform of real lines, whose length is odd or even.
pub fn from_real(lines: Lines<'_, f64, Complex64>, is_odd: bool, budget: &mut dyn Budget) -> Result<()> {
    let len = lines.output_len().map(|half| 2 * half - 2 + usize::from(is_odd));
    let Some(len) = len.filter(|&len| len > 0) else { return Ok(()) };
    let plan = planned((len, false), budget, || RealFftPlanner::new().plan_fft_forward(len))?;
    let mut scratch = zeros(plan.get_scratch_len(), budget)?;
    lines.each(len, budget, |line, out| {
        plan.process_with_scratch(line, out, &mut scratch).expect("the lengths are the plan's");
    })
}

/// The inverse of [`from_real`].
pub fn to_real(lines: Lines<'_, Complex64, f64>, budget: &mut dyn Budget) -> Result<()> {
    let Some(len) = lines.output_len() else { return Ok(()) };
    let plan = planned((len, true), budget, || RealFftPlanner::new().plan_fft_inverse(len))?;
    let mut scratch = zeros(plan.get_scratch_len(), budget)?;
    lines.each(len / 2 + 1, budget, |line, out| {
        line[0].im = 0.0;
        if len.is_multiple_of(2) {
            line[len / 2].im = 0.0;
        }
        plan.process_with_scratch(line, out, &mut scratch).expect("the lengths are the plan's, and the ends are real");
    })
}

//! Distributions of counts that have no upper bound.

use std::f64::consts::TAU;

use crate::Sampler;

/// `ln(k!)`, by Stirling's series. Large means cancel most of its digits, so its rounding shapes the stream.
pub(crate) fn ln_factorial(k: f64) -> f64 {
    const SERIES: [f64; 8] = [
        -3617.0 / 122_400.0,
        1.0 / 156.0,
        -691.0 / 360_360.0,
        1.0 / 1188.0,
        -1.0 / 1680.0,
        1.0 / 1260.0,
        -1.0 / 360.0,
        1.0 / 12.0,
    ];
    if k < 7.0 {
        return (2..=k as i32).map(f64::from).product::<f64>().ln();
    }
    let x = k + 1.0;
    let square = (1.0 / x) * (1.0 / x);
    let series = SERIES.iter().fold(0.0, |sum, term| sum * square + term);
    series / x + 0.5 * 1.837_877_066_409_345_3 + (x - 0.5) * x.ln() - x
}

/// What x86 makes of the cast: the lowest integer for anything out of range.
fn truncated(x: f64) -> i64 {
    if x < i64::MAX as f64 { x as i64 } else { i64::MIN }
}

impl Sampler<'_> {
    pub(crate) fn poisson(&mut self, mean: f64) -> i64 {
        let mut count = [0];
        self.fill_poisson(mean, &mut count);
        count[0]
    }

    pub(crate) fn fill_poisson(&mut self, mean: f64, out: &mut [i64]) {
        if mean >= 10.0 {
            return self.fill_large_poisson(mean, out);
        }
        let floor = (-mean).exp();
        self.fill(out, |sampler| {
            let (mut count, mut product) = (0, if mean == 0.0 { 0.0 } else { sampler.unit() });
            while product > floor && count < 1000 {
                (count, product) = (count + 1, product * sampler.unit());
            }
            count
        });
    }

    /// Hörmann's transformed rejection with squeeze.
    fn fill_large_poisson(&mut self, mean: f64, out: &mut [i64]) {
        let b = 0.931 + 2.53 * mean.sqrt();
        let (a, sure) = (-0.059 + 0.02483 * b, 0.9277 - 3.6224 / (b - 2.0));
        let (ln_mean, ln_scale) = (mean.ln(), (1.1239 + 1.1328 / (b - 3.4)).ln());
        let candidate = |sampler: &mut Self| {
            let (u, v) = (sampler.unit() - 0.5, sampler.unit());
            let edge = 0.5 - u.abs();
            let x = (2.0 * a / edge + b) * u + mean + 0.43;
            let k = truncated(x);
            if edge >= 0.07 && v <= sure {
                return Some(k);
            }
            if x < 0.0 || k < 0 || edge < 0.013 && v > edge {
                return None;
            }
            let density = match k as f64 {
                k if k < 1e4 || sampler.is_legacy => -mean + k * ln_mean - ln_factorial(k),
                // Loader's form, in which nothing large cancels.
                k => (k - mean) - k * ((k - mean) / mean).ln_1p() - 0.5 * (TAU * k).ln() - 1.0 / (12.0 * k),
            };
            (v.ln() + ln_scale - (a / (edge * edge) + b).ln() <= density).then_some(k)
        };
        self.fill(out, |sampler| sampler.accepted(candidate));
    }

    pub(crate) fn negative_binomial(&mut self, n: f64, p: f64) -> i64 {
        let mean = (1.0 - p) / p * self.gamma(n);
        self.poisson(mean)
    }

    pub(crate) fn geometric(&mut self, p: f64) -> i64 {
        if p < 1.0 / 3.0 {
            let x = if self.is_legacy { self.inverse_exponential() } else { self.exponential() };
            let trials = (-x / self.ln_1p(-p)).ceil();
            return if self.is_legacy { truncated(trials) } else { trials as i64 };
        }
        let (u, mut trials, mut term, mut sum) = (self.unit(), 1, p, p);
        while u > sum && term > f64::MIN_POSITIVE {
            term *= 1.0 - p;
            (trials, sum) = (trials + 1, sum + term);
        }
        trials
    }

    pub(crate) fn fill_zipf(&mut self, a: f64, out: &mut [i64]) {
        if a >= 1025.0 && !self.is_legacy {
            return out.fill(1);
        }
        let (excess, most) = (a - 1.0, i64::MAX as f64);
        let (b, least) = (2f64.powf(excess), if self.is_legacy { 0.0 } else { most.powf(-excess) });
        let candidate = |sampler: &mut Self| {
            let (u, v) = (sampler.unit(), sampler.unit());
            let x = Some((u * least + (1.0 - u)).powf(-1.0 / excess).floor()).filter(|x| (1.0..=most).contains(x))?;
            let t = (1.0 + 1.0 / x).powf(excess);
            (v * x * (t - 1.0) / (b - 1.0) <= t / b).then_some(x as i64)
        };
        self.fill(out, |sampler| sampler.accepted(candidate));
    }

    /// Kemp's method.
    pub(crate) fn log_series(&mut self, p: f64) -> i64 {
        let rate = self.ln_1p(-p);
        self.accepted(|sampler| {
            let v = sampler.unit();
            if v >= p {
                return Some(1);
            }
            let u = sampler.unit();
            let q = -sampler.exp_m1(rate * u);
            if v <= q * q {
                return Some(truncated((1.0 + v.ln() / q.ln()).floor())).filter(|&count| count >= 1);
            }
            Some(if v >= q { 1 } else { 2 })
        })
    }
}

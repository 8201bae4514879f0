//! Binomial and multinomial counts.

use crate::Sampler;

/// Kachitvichyanukul and Schmeiser's BTPE: a triangle, two parallelograms and two exponential tails cover the density.
struct Cover {
    n: f64,
    p: f64,
    q: f64,
    mode: f64,
    left: f64,
    right: f64,
    height: f64,
    rates: [f64; 2],
    /// The running total of the four regions' areas.
    areas: [f64; 4],
}

impl Cover {
    fn new(n: f64, p: f64) -> Self {
        let (q, peak) = (1.0 - p, n * p + p);
        let (mode, reach) = (peak.floor(), (2.195 * (n * p * q).sqrt() - 4.6 * q).floor() + 0.5);
        let (left, right, height) = (mode + 0.5 - reach, mode + 0.5 + reach, 0.134 + 20.5 / (15.3 + mode));
        let rates = [(peak - left) / (peak - left * p), (right - peak) / (right * q)].map(|a| a * (1.0 + a / 2.0));
        let body = reach * (1.0 + 2.0 * height);
        let areas = [reach, body, body + height / rates[0], body + height / rates[0] + height / rates[1]];
        Self { n, p, q, mode, left, right, height, rates, areas }
    }

    fn candidate(&self, sampler: &mut Sampler<'_>) -> Option<i64> {
        let Self { n, mode, left, right, height, rates, areas, .. } = *self;
        let (u, v) = (sampler.unit() * areas[3], sampler.unit());
        let (y, v) = if u <= areas[0] {
            return Some((mode + 0.5 - areas[0] * v + u) as i64);
        } else if u <= areas[1] {
            let x = left + (u - areas[0]) / height;
            (x.floor(), Some(v * height + 1.0 - (mode - x + 0.5).abs() / areas[0]).filter(|&v| v <= 1.0)?)
        } else if u <= areas[2] {
            ((left + v.ln() / rates[0]).floor(), v * (u - areas[1]) * rates[0])
        } else {
            ((right - v.ln() / rates[1]).floor(), v * (u - areas[2]) * rates[1])
        };
        ((0.0..=n).contains(&y) && self.is_under_density(y, v, sampler.is_legacy)).then_some(y as i64)
    }

    fn is_under_density(&self, y: f64, v: f64, is_legacy: bool) -> bool {
        let Self { n, p, q, mode, .. } = *self;
        let (k, variance) = ((y - mode).abs(), n * p * q);
        if k <= 20.0 || k >= variance / 2.0 - 1.0 {
            let (odds, from) = (p / q, y.min(mode));
            let ratios = (1..=k as i64).map(|step| odds * (n + 1.0) / (from + step as f64) - odds);
            return v <= ratios.fold(1.0, |density, ratio| if y > mode { density * ratio } else { density / ratio });
        }
        let margin = (k / variance) * ((k * (k / 3.0 + 0.625) + 1.0 / 6.0) / variance + 0.5);
        let (estimate, ln_v) = (-k * k / (2.0 * variance), v.ln());
        if ln_v < estimate - margin || ln_v > estimate + margin {
            return ln_v < estimate;
        }
        // The legacy stream keeps the paper's misprinted constant and signs.
        let (first, sign) = if is_legacy { (13680.0, 1.0) } else { (13860.0, -1.0) };
        let stirling = |x: f64| {
            let square = x * x;
            (first - (462.0 - (132.0 - (99.0 - 140.0 / square) / square) / square) / square) / x / 166_320.0
        };
        let (x, f, z, w) = (y + 1.0, mode + 1.0, n + 1.0 - mode, n - y + 1.0);
        let main = (mode + 0.5) * (f / x).ln() + (n - mode + 0.5) * (z / w).ln() + (y - mode) * (w * p / (x * q)).ln();
        ln_v <= main + stirling(f) + stirling(z) + sign * stirling(x) + sign * stirling(w)
    }
}

impl Sampler<'_> {
    pub(crate) fn fill_binomial(&mut self, n: i64, p: f64, out: &mut [i64]) {
        if !self.is_legacy && (n == 0 || p == 0.0) {
            return out.fill(0);
        }
        let lesser = if p <= 0.5 { p } else { 1.0 - p };
        if lesser * n as f64 > 30.0 {
            let cover = Cover::new(n as f64, lesser);
            self.fill(out, |sampler| sampler.accepted(|sampler| cover.candidate(sampler)));
        } else {
            self.fill_by_inversion(n, lesser, out);
        }
        if p > 0.5 {
            out.iter_mut().for_each(|count| *count = n - *count);
        }
    }

    fn fill_by_inversion(&mut self, n: i64, p: f64, out: &mut [i64]) {
        let (q, mean, first) = (1.0 - p, n as f64 * p, (n as f64 * self.ln_1p(-p)).exp());
        let most = n.min((mean + 10.0 * (mean * q + 1.0).sqrt()) as i64);
        let candidate = |sampler: &mut Self| {
            let (mut u, mut count, mut chance) = (sampler.unit(), 0, first);
            while u > chance {
                count = Some(count + 1).filter(|&count| count <= most)?;
                (u, chance) = (u - chance, ((n - count + 1) as f64 * p * chance) / (count as f64 * q));
            }
            Some(count)
        };
        self.fill(out, |sampler| sampler.accepted(candidate));
    }

    /// Shares `n` trials out over `out`, which holds zeros. The last place takes the chance that the others leave.
    pub fn multinomial(&mut self, n: i64, chances: &[f64], out: &mut [i64]) {
        let Some((left, others)) = out.split_last_mut() else { return };
        let mut rest = 1.0;
        *left = n;
        for (place, &chance) in others.iter_mut().zip(chances) {
            if *left > 0 {
                self.fill_binomial(*left, chance / rest, std::slice::from_mut(place));
            }
            (*left, rest) = (*left - *place, rest - chance);
        }
    }
}

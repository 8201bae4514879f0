//! Counts of what is drawn from an urn without replacement. No count is negative, and no sample exceeds its urn.

use crate::Sampler;
use crate::discrete::ln_factorial;

impl Sampler<'_> {
    pub(crate) fn hypergeometric(&mut self, good: i64, bad: i64, sample: i64) -> i64 {
        match self.is_legacy {
            true if sample <= 10 => self.few_by_fractions(good, bad, sample),
            false if sample < 10 || sample > good + bad - 10 => self.few_one_by_one(good, bad, sample),
            _ => self.by_ratio_of_uniforms(good, bad, sample),
        }
    }

    fn few_by_fractions(&mut self, good: i64, bad: i64, sample: i64) -> i64 {
        let (rarer, undrawn) = (good.min(bad) as f64, (good + bad - sample) as f64);
        let mut left = rarer;
        for to_draw in (1..=sample).rev() {
            if left > 0.0 {
                left -= (self.unit() + left / (undrawn + to_draw as f64)).floor();
            }
        }
        if good > bad { sample - (rarer - left) as i64 } else { (rarer - left) as i64 }
    }

    fn few_one_by_one(&mut self, good: i64, bad: i64, sample: i64) -> i64 {
        let is_most = sample > (good + bad) / 2;
        let (mut to_draw, mut all, mut left) = (if is_most { good + bad - sample } else { sample }, good + bad, good);
        while to_draw > 0 && left > 0 && all > left {
            (to_draw, all) = (to_draw - 1, all - 1);
            left -= i64::from(self.masked(all as u64) < left as u64);
        }
        if all == left {
            left -= to_draw;
        }
        if is_most { left } else { good - left }
    }

    /// Stadlober's HRUA.
    fn by_ratio_of_uniforms(&mut self, good: i64, bad: i64, sample: i64) -> i64 {
        let drawn = sample.min(good + bad - sample);
        let [n, all, rarer, commoner] = [drawn, good + bad, good.min(bad), good.max(bad)].map(|count| count as f64);
        let p = rarer / all;
        let (size, q) = if self.is_legacy { (sample as f64, 1.0 - p) } else { (n, commoner / all) };
        let (centre, spread) = (n * p + 0.5, ((all - n) * size * p * q / (all - 1.0) + 0.5).sqrt());
        let width = 1.715_527_769_921_413_5 * spread + 0.898_916_162_058_898_8;
        let weight = |k: f64| [k, rarer - k, n - k, commoner - n + k].map(ln_factorial).iter().sum::<f64>();
        let at_mode = weight(((n + 1.0) * (rarer + 1.0) / (all + 2.0)).floor());
        let end = (n.min(rarer) + 1.0).min((centre + 16.0 * spread).floor());
        let count = self.accepted(|sampler| {
            let (u, v) = (sampler.unit(), sampler.unit());
            let k = Some(centre + width * (v - 0.5) / u).filter(|x| (0.0..end).contains(x))?.floor();
            let t = at_mode - weight(k);
            (u * (4.0 - u) - 3.0 <= t || u * (u - t) < 1.0 && 2.0 * u.ln() <= t).then_some(k as i64)
        });
        let count = if good > bad { drawn - count } else { count };
        if drawn < sample { good - count } else { count }
    }

    /// How many of each colour are among `sample` of the `total` balls. `out` holds zeros.
    pub fn colour_counts(&mut self, colours: &[i64], total: i64, sample: i64, out: &mut [i64]) {
        let Some((left, others)) = out.split_last_mut() else { return };
        let mut rest = total;
        *left = sample;
        for (place, &colour) in others.iter_mut().zip(colours) {
            rest -= colour;
            if *left > 0 {
                *place = self.hypergeometric(colour, rest, *left);
                *left -= *place;
            }
        }
    }
}

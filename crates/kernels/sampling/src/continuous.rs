//! Distributions of real numbers. Most are from Devroye's "Non-Uniform Random Variate Generation".

use std::f64::consts::{PI, TAU};

use crate::Sampler;

impl Sampler<'_> {
    /// `ln(1 + x)`, as roughly as the legacy streams have it.
    pub(crate) fn ln_1p(&self, x: f64) -> f64 {
        if self.is_legacy { (1.0 + x).ln() } else { x.ln_1p() }
    }

    /// `exp(x) - 1`, as roughly as the legacy streams have it.
    pub(crate) fn exp_m1(&self, x: f64) -> f64 {
        if self.is_legacy { x.exp() - 1.0 } else { x.exp_m1() }
    }

    pub(crate) fn beta(&mut self, a: f64, b: f64) -> f64 {
        if !self.is_legacy && a < 3e-103 && b < 3e-103 {
            // Everything between zero and one is too unlikely to be drawn.
            return f64::from((a + b) * self.unit() < a);
        }
        if a <= 1.0 && b <= 1.0 {
            return self.accepted(|sampler| sampler.johnk(a, b));
        }
        let (x, y) = (self.gamma(a), self.gamma(b));
        x / (x + y)
    }

    /// Jöhnk's candidate for a beta deviate. Where the powers underflow, it is made from their logarithms.
    fn johnk(&mut self, a: f64, b: f64) -> Option<f64> {
        let (u, v) = (self.unit(), self.unit());
        let (x, y) = (u.powf(1.0 / a), v.powf(1.0 / b));
        if x + y > 1.0 || !self.is_legacy && u + v == 0.0 {
            return None;
        }
        if if self.is_legacy { x + y > 0.0 } else { x > 0.0 && y > 0.0 } {
            return Some(x / (x + y));
        }
        let excess = u.ln() / a - v.ln() / b;
        Some((excess.min(0.0) - self.ln_1p((-excess.abs()).exp())).exp())
    }

    pub(crate) fn chi_square(&mut self, freedom: f64) -> f64 {
        2.0 * self.gamma(freedom / 2.0)
    }

    pub(crate) fn noncentral_chi_square(&mut self, freedom: f64, offset: f64) -> f64 {
        if offset.is_nan() && !self.is_legacy {
            return f64::NAN;
        }
        if offset == 0.0 {
            return self.chi_square(freedom);
        }
        if freedom > 1.0 {
            let (rest, x) = (self.chi_square(freedom - 1.0), self.normal::<f64>() + offset.sqrt());
            return rest + x * x;
        }
        let pairs = self.poisson(offset / 2.0);
        let x = self.chi_square(freedom + 2.0 * pairs as f64);
        if offset.is_nan() { f64::NAN } else { x }
    }

    pub(crate) fn student(&mut self, freedom: f64) -> f64 {
        (freedom / 2.0).sqrt() * self.normal::<f64>() / self.gamma(freedom / 2.0).sqrt()
    }

    pub(crate) fn pareto(&mut self, a: f64) -> f64 {
        let x = self.exponential::<f64>();
        self.exp_m1(x / a)
    }

    pub(crate) fn power(&mut self, a: f64) -> f64 {
        let x = self.exponential::<f64>();
        (0.0 - self.exp_m1(-x)).powf(1.0 / a)
    }

    /// In `(0, 1)`.
    pub(crate) fn open_unit(&mut self) -> f64 {
        self.accepted(|sampler| Some(sampler.unit()).filter(|&u| u > 0.0))
    }

    pub(crate) fn laplace(&mut self) -> f64 {
        let u = self.open_unit();
        if u >= 0.5 { -(2.0 - u - u).ln() } else { (u + u).ln() }
    }

    pub(crate) fn logistic(&mut self) -> f64 {
        let u = self.open_unit();
        (u / (1.0 - u)).ln()
    }

    pub(crate) fn inverse_exponential(&mut self) -> f64 {
        -(-self.unit()).ln_1p()
    }

    pub(crate) fn rayleigh(&mut self) -> f64 {
        (2.0 * if self.is_legacy { self.inverse_exponential() } else { self.exponential() }).sqrt()
    }

    /// Michael, Schucany and Haas's method.
    pub(crate) fn wald(&mut self, mean: f64, scale: f64) -> f64 {
        let normal = self.normal::<f64>();
        let y = mean * normal * normal;
        let x = if self.is_legacy {
            mean + mean / (2.0 * scale) * (y - (4.0 * scale * y + y * y).sqrt())
        } else {
            mean * (1.0 - 2.0 / (1.0 + (1.0 + 4.0 * scale / y).sqrt()))
        };
        if self.unit() <= mean / (mean + x) { x } else { mean * mean / x }
    }

    pub(crate) fn triangular(&mut self, left: f64, mode: f64, right: f64) -> f64 {
        let (base, u) = (right - left, self.unit());
        if u <= (mode - left) / base {
            left + (u * ((mode - left) * base)).sqrt()
        } else {
            right - ((1.0 - u) * ((right - mode) * base)).sqrt()
        }
    }

    pub(crate) fn von_mises(&mut self, mean: f64, kappa: f64) -> f64 {
        if kappa.is_nan() {
            return f64::NAN;
        }
        if kappa < 1e-8 {
            return PI * (2.0 * self.unit() - 1.0);
        }
        if kappa > 1e6 && !self.is_legacy {
            let x = mean + (1.0 / kappa).sqrt() * self.normal::<f64>();
            return if x.abs() > PI { x - TAU.copysign(x) } else { x };
        }
        let angle = self.von_mises_cosine(kappa).acos();
        let x = mean + if self.unit() < 0.5 { -angle } else { angle };
        let wrapped = (x.abs() + PI) % TAU - PI;
        if x < 0.0 { -wrapped } else { wrapped }
    }

    /// Best and Fisher's method.
    fn von_mises_cosine(&mut self, kappa: f64) -> f64 {
        let r = 1.0 + (1.0 + 4.0 * kappa * kappa).sqrt();
        let rho = (r - (2.0 * r).sqrt()) / (2.0 * kappa);
        let s = if kappa < 1e-5 { 1.0 / kappa + kappa } else { (1.0 + rho * rho) / (2.0 * rho) };
        self.accepted(|sampler| {
            let z = (PI * sampler.unit()).cos();
            let w = (1.0 + s * z) / (s + z);
            let (y, v) = (kappa * (s - w), sampler.unit());
            (y * (2.0 - y) - v >= 0.0 || (y / v).ln() + 1.0 - y >= 0.0).then_some(w)
        })
    }

    /// Shares of one, by breaking a stick: gamma deviates of small shapes could all be zero. `rests[i]` is the sum of the
    /// shapes after number `i`.
    pub fn stick_shares(&mut self, shapes: &[f64], rests: &[f64], out: &mut [f64]) {
        let Some((last, others)) = out.split_last_mut() else { return };
        *last = 1.0;
        for ((place, &shape), &rest) in others.iter_mut().zip(shapes).zip(rests) {
            let share = self.beta(shape, rest);
            (*place, *last) = (*last * share, *last * (1.0 - share));
            if rest == 0.0 {
                break;
            }
        }
    }
}

//! Filling a slice from any distribution of single numbers.

use crate::{Real, Sampler};

/// A distribution, with the parameters of numpy's method of that name.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Law {
    Unit,
    /// From a low end and a width.
    Uniform,
    StandardNormal,
    Normal,
    StandardExponential,
    InverseExponential,
    Exponential,
    StandardGamma,
    Gamma,
    Beta,
    ChiSquare,
    NoncentralChiSquare,
    F,
    NoncentralF,
    Cauchy,
    Student,
    VonMises,
    Pareto,
    Weibull,
    Power,
    Laplace,
    Gumbel,
    Logistic,
    LogNormal,
    Rayleigh,
    Wald,
    Triangular,
    Binomial,
    NegativeBinomial,
    Poisson,
    Zipf,
    Geometric,
    Hypergeometric,
    LogSeries,
}

/// Each parameter is at its position among the reals, and also among the counts if it is an integer.
#[derive(Clone, Copy, Default)]
pub struct Parameters {
    pub reals: [f64; 3],
    pub counts: [i64; 3],
}

impl Law {
    /// Whether it gives integers.
    pub fn is_discrete(self) -> bool {
        self as u8 >= Self::Binomial as u8
    }
}

impl Sampler<'_> {
    /// For a law that is not discrete. The commonest ones have loops of their own.
    pub fn fill_reals(&mut self, law: Law, parameters: &Parameters, out: &mut [f64]) {
        let [a, b, _] = parameters.reals;
        match law {
            Law::Unit => self.stream.fill_f64(out),
            Law::Uniform => {
                self.stream.fill_f64(out);
                out.iter_mut().for_each(|x| *x = a + b * *x);
            }
            Law::StandardNormal => self.fill(out, Self::normal),
            Law::Normal => self.fill(out, |sampler| a + b * sampler.normal::<f64>()),
            Law::StandardExponential => self.fill(out, Self::exponential),
            Law::Exponential => self.fill(out, |sampler| a * sampler.exponential::<f64>()),
            _ => self.fill(out, |sampler| sampler.real(law, parameters.reals)),
        }
    }

    fn real(&mut self, law: Law, [a, b, c]: [f64; 3]) -> f64 {
        match law {
            Law::InverseExponential => self.inverse_exponential(),
            Law::StandardGamma => self.gamma(a),
            Law::Gamma => b * self.gamma(a),
            Law::Beta => self.beta(a, b),
            Law::ChiSquare => self.chi_square(a),
            Law::NoncentralChiSquare => self.noncentral_chi_square(a, b),
            Law::F => (self.chi_square(a) * b) / (self.chi_square(b) * a),
            Law::NoncentralF => (self.noncentral_chi_square(a, c) * b) / (self.chi_square(b) * a),
            Law::Cauchy => self.normal::<f64>() / self.normal::<f64>(),
            Law::Student => self.student(a),
            Law::VonMises => self.von_mises(a, b),
            Law::Pareto => self.pareto(a),
            Law::Weibull if a == 0.0 => 0.0,
            Law::Weibull => self.exponential::<f64>().powf(1.0 / a),
            Law::Power => self.power(a),
            Law::Laplace => a + b * self.laplace(),
            Law::Gumbel => a - b * (-(1.0 - self.open_unit()).ln()).ln(),
            Law::Logistic => a + b * self.logistic(),
            Law::LogNormal => (a + b * self.normal::<f64>()).exp(),
            Law::Rayleigh => a * self.rayleigh(),
            Law::Wald => self.wald(a, b),
            Law::Triangular => self.triangular(a, b, c),
            _ => unreachable!("{law:?} is drawn elsewhere"),
        }
    }

    /// For the unit law and the standard ones, which alone have single precision.
    pub fn fill_singles(&mut self, law: Law, parameters: &Parameters, out: &mut [f32]) {
        match law {
            Law::Unit => self.fill(out, f32::unit),
            Law::StandardNormal => self.fill(out, Self::normal),
            Law::StandardExponential => self.fill(out, Self::exponential),
            Law::InverseExponential => self.fill(out, |sampler| -f64::from(-f32::unit(sampler)).ln_1p() as f32),
            Law::StandardGamma => self.fill(out, |sampler| sampler.gamma(parameters.reals[0] as f32)),
            _ => unreachable!("{law:?} has no single precision"),
        }
    }

    /// For a discrete law, whose parameters are in range.
    pub fn fill_counts(&mut self, law: Law, parameters: &Parameters, out: &mut [i64]) {
        let Parameters { reals: [a, b, _], counts } = *parameters;
        match law {
            Law::Binomial => self.fill_binomial(counts[0], b, out),
            Law::NegativeBinomial => self.fill(out, |sampler| sampler.negative_binomial(a, b)),
            Law::Poisson => self.fill_poisson(a, out),
            Law::Zipf => self.fill_zipf(a, out),
            Law::Geometric => self.fill(out, |sampler| sampler.geometric(a)),
            Law::Hypergeometric => self.fill(out, |sampler| sampler.hypergeometric(counts[0], counts[1], counts[2])),
            Law::LogSeries => self.fill(out, |sampler| sampler.log_series(a)),
            _ => unreachable!("{law:?} is not discrete"),
        }
    }
}

//! The methods of `Generator` and `RandomState`.

use montane_sampling::Law;

use super::integers::{Interval, kind_of};
use super::laws::Request;
use super::parameters::{Argument, MAX_POISSON_MEAN, Range};
use super::source::{GENERATOR, RANDOM_STATE, Source};
use crate::prelude::*;
use crate::python;

/// Methods that draw from a distribution. Each parameter has a range, and perhaps a default.
macro_rules! laws {
    (both: $($laws:tt)*) => {
        laws!(GENERATOR as GeneratorLaws: $($laws)*);
        laws!(RANDOM_STATE as LegacyLaws: $($laws)*);
    };
    ($class:ident as $block:ident: $($method:ident: $law:ident($($name:ident: $range:ident $(= $default:literal)?),*);)*) => {
        #[members($class)]
        impl $block {$(
            fn $method(
                vm: &mut Vm,
                this: &Ref<Source>,
                $(#[named] $(#[default(Value::float($default))])? $name: Value,)*
                #[named] size: Option<&Value>,
            ) -> PyResult<Value> {
                let arguments = &[$(Argument { name: stringify!($name), range: Range::$range, value: &$name }),*];
                Request { source: this, law: Law::$law, arguments, size }.draw(vm)
            }
        )*}
    };
}

laws! {
    both:
    beta: Beta(a: Positive, b: Positive);
    binomial: Binomial(n: Count, p: Chance);
    chisquare: ChiSquare(df: Positive);
    exponential: Exponential(scale: NonNegative = 1.0);
    f: F(dfnum: Positive, dfden: Positive);
    gamma: Gamma(shape: NonNegative, scale: NonNegative = 1.0);
    geometric: Geometric(p: PositiveChance);
    gumbel: Gumbel(loc: Any = 0.0, scale: NonNegative = 1.0);
    laplace: Laplace(loc: Any = 0.0, scale: NonNegative = 1.0);
    logistic: Logistic(loc: Any = 0.0, scale: NonNegative = 1.0);
    lognormal: LogNormal(mean: Any = 0.0, sigma: NonNegative = 1.0);
    logseries: LogSeries(p: ChanceBelowOne);
    noncentral_chisquare: NoncentralChiSquare(df: Positive, nonc: NonNegative);
    noncentral_f: NoncentralF(dfnum: Positive, dfden: Positive, nonc: NonNegative);
    normal: Normal(loc: Any = 0.0, scale: NonNegative = 1.0);
    pareto: Pareto(a: Positive);
    poisson: Poisson(lam: PoissonMean = 1.0);
    power: Power(a: Positive);
    rayleigh: Rayleigh(scale: NonNegative = 1.0);
    standard_cauchy: Cauchy();
    standard_t: Student(df: Positive);
    triangular: Triangular(left: Any, mode: Any, right: Any);
    uniform: Uniform(low: Any = 0.0, high: Any = 1.0);
    vonmises: VonMises(mu: Any, kappa: NonNegative);
    wald: Wald(mean: Positive, scale: Positive);
    weibull: Weibull(a: NonNegative);
    zipf: Zipf(a: AboveOne);
}

laws! {
    GENERATOR as GeneratorOwnLaws:
    hypergeometric: Hypergeometric(ngood: Count, nbad: Count, nsample: Count);
    negative_binomial: NegativeBinomial(n: Known, p: PositiveChance);
}

laws! {
    RANDOM_STATE as LegacyOwnLaws:
    hypergeometric: Hypergeometric(ngood: Count, nbad: Count, nsample: PositiveCount);
    negative_binomial: NegativeBinomial(n: Positive, p: Chance);
    random: Unit();
    random_sample: Unit();
    standard_exponential: StandardExponential();
    standard_gamma: StandardGamma(shape: NonNegative);
    standard_normal: StandardNormal();
}

fn in_class(vm: &mut Vm, module: &str, (class, name): (&Ref<Str>, &Ref<Str>), this: &Value, args: Args<'_>) -> Step {
    let function = vm.import_attr(module, class).and_then(|class| vm.get_attr(&class, name))?;
    vm.start_call_bound(&function, this, args)
}

/// Methods that call the function of the same name in a class of a Python module.
macro_rules! python_methods {
    ($class:ident as $block:ident, $prefix:literal: $($module:literal: $($method:ident)*;)*) => {
        #[members($class)]
        impl $block {$($(
            fn $method(vm: &mut Vm, this: &Value, args: Args<'_>) -> Step {
                in_class(vm, $module, (s!($prefix), s!(stringify!($method))), this, args)
            }
        )*)*}
    };
}

python_methods! {
    GENERATOR as GeneratorInPython, "Generator":
    "_numpy_random_state": __getstate__ __setstate__ __reduce__ spawn;
    "_numpy_random_arrange": choice permutation permuted shuffle;
    "_numpy_random_rows": dirichlet multinomial multivariate_hypergeometric multivariate_normal;
}

python_methods! {
    RANDOM_STATE as LegacyInPython, "RandomState":
    "_numpy_random_state": __getstate__ __setstate__ __reduce__ seed get_state set_state random_integers tomaxint;
    "_numpy_random_arrange": choice permutation shuffle;
    "_numpy_random_rows": dirichlet multinomial multivariate_normal;
}

macro_rules! common_methods {
    ($class:ident as $block:ident, $is_legacy:literal) => {
        #[members($class)]
        impl $block {
            fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Source>> {
                Ref::with_class(cls, Source::new($is_legacy))
            }

            fn __str__(vm: &mut Vm, this: &Ref<Source>) -> PyResult<String> {
                Ok(format!("{}({})", this.as_value().class().name(), this.bit_generator(vm)?.class().name()))
            }

            fn __repr__(vm: &mut Vm, this: &Value) -> PyResult<String> {
                Ok(format!("{} at 0x{:X}", vm.str(this)?, this.id()))
            }

            #[getter]
            fn _bit_generator(vm: &mut Vm, this: &Ref<Source>) -> PyResult<Value> {
                this.bit_generator(vm)
            }

            #[constant]
            fn _poisson_lam_max() -> f64 {
                MAX_POISSON_MEAN
            }

            /// Return random bytes.
            fn bytes(vm: &mut Vm, this: &Value, args: Args<'_>) -> Step {
                args.with_first(this, |args| python::start(vm, "_numpy_random_arrange", s!("random_bytes"), args))
            }
        }
    };
}

common_methods!(GENERATOR as GeneratorCommon, false);
common_methods!(RANDOM_STATE as LegacyCommon, true);

fn standard<'a>(source: &'a Source, law: Law, size: Option<&'a Value>) -> Request<'a> {
    Request { source, law, arguments: &[], size }
}

/// Whether a `dtype` argument is one of Python's own types, which one integer is then given as.
fn is_python_type(dtype: &Value) -> bool {
    dtype.is(INT.as_value()) || dtype.is(BOOL.as_value())
}

#[members(GENERATOR)]
impl GeneratorMethods {
    fn __init__(vm: &mut Vm, this: &Value, #[named] bit_generator: Value) -> Step {
        in_class(vm, "_numpy_random_state", (s!("Generator"), s!("__init__")), this, Args::new(&[bit_generator]))
    }

    #[getter]
    fn bit_generator(vm: &mut Vm, this: &Ref<Source>) -> PyResult<Value> {
        this.bit_generator(vm)
    }

    /// Return floats in the interval [0, 1).
    fn random(
        vm: &mut Vm,
        this: &Ref<Source>,
        #[named] size: Option<&Value>,
        #[named] dtype: Option<DType>,
        #[named] out: Option<&Value>,
    ) -> PyResult<Value> {
        standard(this, Law::Unit, size).draw_typed(vm, "random", dtype, out)
    }

    fn standard_normal(
        vm: &mut Vm,
        this: &Ref<Source>,
        #[named] size: Option<&Value>,
        #[named] dtype: Option<DType>,
        #[named] out: Option<&Value>,
    ) -> PyResult<Value> {
        standard(this, Law::StandardNormal, size).draw_typed(vm, "standard_normal", dtype, out)
    }

    fn standard_exponential(
        vm: &mut Vm,
        this: &Ref<Source>,
        #[named] size: Option<&Value>,
        #[named] dtype: Option<DType>,
        #[named]
        #[default("zig")]
        method: &str,
        #[named] out: Option<&Value>,
    ) -> PyResult<Value> {
        let law = if method == "zig" { Law::StandardExponential } else { Law::InverseExponential };
        standard(this, law, size).draw_typed(vm, "standard_exponential", dtype, out)
    }

    fn standard_gamma(
        vm: &mut Vm,
        this: &Ref<Source>,
        #[named] shape: &Value,
        #[named] size: Option<&Value>,
        #[named] dtype: Option<DType>,
        #[named] out: Option<&Value>,
    ) -> PyResult<Value> {
        let arguments = &[Argument { name: "shape", range: Range::NonNegative, value: shape }];
        Request { source: this, law: Law::StandardGamma, arguments, size }.draw_typed(vm, "standard_gamma", dtype, out)
    }

    /// Return integers from `low` up to `high`, or from zero up to `low`.
    fn integers(
        vm: &mut Vm,
        this: &Ref<Source>,
        #[named] low: &Value,
        #[named] high: Option<&Value>,
        #[named] size: Option<&Value>,
        #[named] dtype: Given<&Value>,
        #[named]
        #[default(false)]
        endpoint: bool,
    ) -> PyResult<Value> {
        let kind = dtype.0.map_or(Ok(Kind::Int64), |dtype| kind_of(vm, dtype, this))?;
        Interval { kind, is_closed: endpoint }.draw(vm, this, (low, high), size, dtype.0.is_some_and(is_python_type))
    }
}

fn of_dimensions(vm: &mut Vm, source: &Source, law: Law, dimensions: &[Value]) -> PyResult<Value> {
    let size = (!dimensions.is_empty()).then(|| Tuple::from_items(dimensions.iter().cloned())).transpose()?;
    standard(source, law, size.as_ref().map(Ref::as_value)).draw(vm)
}

#[members(RANDOM_STATE)]
impl LegacyMethods {
    fn __init__(vm: &mut Vm, this: &Value, #[named] seed: Option<Value>) -> Step {
        in_class(vm, "_numpy_random_state", (s!("RandomState"), s!("__init__")), this, Args::new(&[seed.into()]))
    }

    /// Return floats in the interval [0, 1), in an array of these dimensions.
    fn rand(vm: &mut Vm, this: &Ref<Source>, #[rest] args: &[Value]) -> PyResult<Value> {
        of_dimensions(vm, this, Law::Unit, args)
    }

    /// Return standard normal deviates, in an array of these dimensions.
    fn randn(vm: &mut Vm, this: &Ref<Source>, #[rest] args: &[Value]) -> PyResult<Value> {
        of_dimensions(vm, this, Law::StandardNormal, args)
    }

    /// Return integers from `low` up to `high`, or from zero up to `low`.
    fn randint(
        vm: &mut Vm,
        this: &Ref<Source>,
        #[named] low: &Value,
        #[named] high: Option<&Value>,
        #[named] size: Option<&Value>,
        #[named] dtype: Given<&Value>,
    ) -> PyResult<Value> {
        let kind = dtype.0.map_or(Ok(Kind::Int64), |dtype| kind_of(vm, dtype, this))?;
        Interval { kind, is_closed: false }.draw(vm, this, (low, high), size, dtype.0.is_none_or(is_python_type))
    }
}

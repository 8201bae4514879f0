//! `Generator` and `RandomState`, and the one that `numpy.random`'s functions share.

use std::cell::Cell;

use montane_sampling::Sampler;

use super::bits::Bits;
use super::{BLOCK, SAMPLING};
use crate::prelude::*;

/// The payload of both classes.
#[derive(Default, State)]
#[state(name = "numpy.random.Source")]
pub struct Source {
    /// A `RandomState` without a seed has none until it is first used, so one that is then seeded takes no entropy, and
    /// copies of a session that has only imported numpy draw different numbers.
    bit_generator: Slot,
    bits: Slot<Option<Ref<Bits>>>,
    spare_normal: Cell<Option<f64>>,
    pub is_legacy: bool,
}

class!(pub GENERATOR: Source = ClassDef::new("numpy.random._generator.Generator").subclassable().doc("Draws numbers of many distributions from a bit generator."));
class!(pub RANDOM_STATE(OBJECT): Source = ClassDef::new("numpy.random.mtrand.RandomState").subclassable().doc("The legacy generator, whose streams never change."));

impl Source {
    pub fn new(is_legacy: bool) -> Self {
        Self { is_legacy, ..Self::default() }
    }

    fn attach(&self, vm: &mut Vm, bit_generator: &Value) -> PyResult<Ref<Bits>> {
        let bits = vm.find_attr(bit_generator, s!("_stream"))?.and_then(|bits| bits.into_ref::<Bits>().ok());
        let Some(bits) = bits else {
            vm.get_attr(bit_generator, s!("capsule"))?;
            return Err(value_error!("Invalid bit generator. The bit generator must be instantiated."));
        };
        self.bit_generator.set(bit_generator.clone());
        self.bits.set(Some(bits.clone()));
        self.spare_normal.set(None);
        Ok(bits)
    }

    #[inline]
    fn bits(&self, vm: &mut Vm) -> PyResult<Ref<Bits>> {
        self.bits.get().map_or_else(|| self.start_from_entropy(vm), Ok)
    }

    #[cold]
    fn start_from_entropy(&self, vm: &mut Vm) -> PyResult<Ref<Bits>> {
        if !self.is_legacy {
            return Err(value_error!("the Generator has no bit generator: call Generator.__init__ first"));
        }
        let class = vm.import_attr("numpy.random._mt19937", s!("MT19937"))?;
        let bit_generator = vm.call(&class, &[])?;
        self.attach(vm, &bit_generator)
    }

    pub fn bit_generator(&self, vm: &mut Vm) -> PyResult<Value> {
        self.bits(vm).map(|_| self.bit_generator.get())
    }

    /// Draws at most a block of numbers, and pays for `count` of them.
    #[inline]
    pub fn draw<R>(&self, vm: &mut Vm, count: usize, draw: impl FnOnce(&mut Sampler<'_>) -> R) -> PyResult<R> {
        let (drawn, rejections) = self.bits(vm)?.with_stream(|stream| {
            let mut sampler = Sampler::new(stream, self.is_legacy, self.spare_normal.get());
            let drawn = draw(&mut sampler);
            self.spare_normal.set(sampler.spare_normal);
            (drawn, sampler.take_rejections())
        })?;
        let stalled =
            || runtime_error!("no random number was accepted: check the parameters and the generator's state");
        vm.charge(count + rejections.ok_or_else(stalled)?).map(|()| drawn)
    }

    /// Fills `out` a block at a time. `draw` is also told where the block starts.
    pub fn fill<T>(
        &self,
        vm: &mut Vm,
        out: &mut [T],
        mut draw: impl FnMut(&mut Sampler<'_>, usize, &mut [T]),
    ) -> PyResult<()> {
        for (number, block) in out.chunks_mut(BLOCK).enumerate() {
            self.draw(vm, block.len(), |sampler| draw(sampler, number * BLOCK, block))?;
        }
        Ok(())
    }

    /// Seeds it if it must be, which runs Python code: call this before borrowing what the draws go to.
    #[inline]
    pub fn prepare(&self, vm: &mut Vm) -> PyResult<()> {
        self.bits(vm).map(drop)
    }
}

#[members(SAMPLING)]
impl Internals {
    /// Make `source` draw from this bit generator.
    fn attach(vm: &mut Vm, source: &Ref<Source>, bit_generator: &Value) -> PyResult<()> {
        source.attach(vm, bit_generator).map(drop)
    }

    /// The bit generator of `source`, or None if it has yet to be seeded.
    fn attached(source: &Ref<Source>) -> Value {
        source.bit_generator.get()
    }

    fn spare_normal(source: &Ref<Source>) -> Option<f64> {
        source.spare_normal.get()
    }

    fn set_spare_normal(source: &Ref<Source>, spare: Option<f64>) {
        source.spare_normal.set(spare);
    }
}

module!(
    GENERATOR_MODULE = ModuleDef::new("numpy.random._generator").lazy(&[("_numpy_random_state", &["default_rng"])])
);
module!(MTRAND = ModuleDef::new("numpy.random.mtrand"));

/// The generator behind the functions of `numpy.random`.
#[derive(Default, State)]
#[state(name = "numpy.random.Shared")]
struct Shared(Slot<Option<Ref<Source>>>);

class!(SHARED: Shared = ClassDef::new("@numpy.random.shared").hidden());

fn shared(vm: &mut Vm) -> PyResult<Value> {
    let shared = vm.state::<Shared>();
    let source = shared.0.get().map_or_else(|| Ref::with_class(&RANDOM_STATE, Source::new(true)), Ok)?;
    shared.0.set(Some(source.clone()));
    Ok(source.into())
}

macro_rules! functions {
    (methods: $($method:ident)*; others: $($other:ident => $target:ident)*;) => {
        #[members(MTRAND)]
        impl Functions {
            #[constant]
            fn __all__() -> Vec<&'static str> {
                vec!["RandomState", "get_bit_generator", "ranf", "sample", $(stringify!($method),)* $(stringify!($other),)*]
            }

            $(
                #[constant]
                fn $method(vm: &mut Vm) -> PyResult<Value> {
                    let source = shared(vm)?;
                    vm.get_attr(&source, s!(stringify!($method)))
                }
            )*

            $(
                fn $other(vm: &mut Vm, args: Args<'_>) -> Step {
                    let source = shared(vm)?;
                    args.with_first(&source, |args| crate::python::start(vm, "_numpy_random_state", s!(stringify!($target)), args))
                }
            )*
        }
    };
}

functions! {
    methods: beta binomial bytes chisquare choice dirichlet exponential f gamma geometric get_state gumbel hypergeometric
        laplace logistic lognormal logseries multinomial multivariate_normal negative_binomial noncentral_chisquare
        noncentral_f normal pareto permutation poisson power rand randint randn random random_integers random_sample
        rayleigh set_state shuffle standard_cauchy standard_exponential standard_gamma standard_normal standard_t
        triangular uniform vonmises wald weibull zipf;
    others: seed => seed_shared set_bit_generator => set_bit_generator;
}

#[members(MTRAND)]
impl SharedGenerator {
    #[constant]
    fn _rand(vm: &mut Vm) -> PyResult<Value> {
        shared(vm)
    }

    fn get_bit_generator(vm: &mut Vm) -> PyResult<Value> {
        let source = shared(vm)?;
        vm.get_attr(&source, s!("_bit_generator"))
    }

    #[alias("ranf")]
    fn sample(vm: &mut Vm, #[named] size: Option<Value>) -> PyResult<Value> {
        let source = shared(vm)?;
        vm.call_method(&source, s!("random_sample"), &[size.into()])
    }
}

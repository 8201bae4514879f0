//! Native shortcuts for the methods that draw. Each gives `None`, having drawn nothing, for a call that it leaves to
//! the library, and none runs Python code.

use std::collections::HashSet;
use std::f64::consts::TAU;

use montane_num::twister::Twister;
use montane_vm::prelude::*;

use super::generator::{Generator, RANDOM};
use super::in_library;

struct Draw<'a> {
    vm: &'a mut Vm,
    twister: &'a mut Twister,
    generator: &'a Generator,
    args: Args<'a>,
}

type Drawn = PyResult<Option<Value>>;

/// The length of a list, tuple, str or range, whose items can be read without running Python code.
fn plain_length(vm: &mut Vm, sequence: &Value) -> Option<usize> {
    let is_plain = sequence.exact::<List>().is_some()
        || sequence.exact::<Tuple>().is_some()
        || sequence.exact::<Str>().is_some()
        || sequence.has_class(&RANGE);
    is_plain.then(|| vm.exact_len(sequence).ok()?.try_into().ok()).flatten()
}

/// A float, or an int small enough that arithmetic on it is the same in floats.
fn plain_real(value: &Value) -> Option<f64> {
    let small = || value.as_small_int().filter(|int| int.abs() < 1 << 31).map(|int| int as f64);
    value.as_float().filter(|_| value.has_class(&FLOAT)).or_else(small)
}

impl<'a> Draw<'a> {
    /// The arguments by position or by these names. `None` if they do not fit.
    #[inline]
    fn bind<const N: usize>(&self, names: [&str; N], most_positional: usize) -> Option<[Option<&'a Value>; N]> {
        let positional = Some(self.args.positional()).filter(|given| given.len() <= most_positional)?;
        let mut bound = std::array::from_fn(|index| positional.get(index));
        for (name, value) in self.args.keywords().iter() {
            let slot: &mut Option<_> = &mut bound[names.iter().position(|known| **name == **known)?];
            slot.replace(value).is_none().then_some(())?;
        }
        Some(bound)
    }

    /// Real arguments, with their defaults; NaN marks one that is required.
    fn reals<const N: usize>(&self, names: [&str; N], mut defaults: [f64; N]) -> Option<[f64; N]> {
        for (real, given) in defaults.iter_mut().zip(self.bind(names, N)?) {
            *real = given.map_or(Some(*real), plain_real).filter(|real| !real.is_nan())?;
        }
        Some(defaults)
    }

    #[inline]
    fn below(&mut self, bound: usize) -> PyResult<usize> {
        self.vm.metered(|budget| self.twister.below(bound as u64, budget)).map(|drawn| drawn as usize)
    }

    fn item(&mut self, sequence: &Value, index: usize) -> PyResult<Value> {
        self.vm.get_item(sequence, &index.into())
    }

    /// A list of `count` things.
    fn repeat(&mut self, count: usize, mut draw: impl FnMut(&mut Self) -> PyResult<Value>) -> Drawn {
        let mut drawn = HeapVec::new();
        for _ in 0..count {
            self.vm.charge(2)?;
            drawn.add(draw(self)?)?;
        }
        Ok(Some(drawn.into()))
    }

    /// One of `count` ints that are `step` apart.
    #[inline]
    fn in_steps(&mut self, start: i64, step: i64, count: i64) -> Drawn {
        if count <= 0 {
            return Ok(None);
        }
        Ok(Some((start + step * self.vm.metered(|budget| self.twister.below(count as u64, budget))? as i64).into()))
    }

    fn randrange(&mut self) -> Drawn {
        let Some(bound) = self.bind(["start", "stop", "step"], 3) else { return Ok(None) };
        match bound.map(|given| given.map(Value::as_small_int)) {
            [Some(Some(stop)), None, None] => self.in_steps(0, 1, stop),
            [Some(Some(start)), Some(Some(stop)), None] => self.in_steps(start, 1, stop - start),
            [Some(Some(start)), Some(Some(stop)), Some(Some(step @ 1..))] => {
                self.in_steps(start, step, (stop - start - 1).div_euclid(step) + 1)
            }
            _ => Ok(None),
        }
    }

    fn randint(&mut self) -> Drawn {
        match self.bind(["a", "b"], 2).map(|bound| bound.map(|given| given?.as_small_int())) {
            Some([Some(low), Some(high)]) => self.in_steps(low, 1, (high - low).checked_add(1).unwrap_or(0)),
            _ => Ok(None),
        }
    }

    fn choice(&mut self) -> Drawn {
        let Some([Some(sequence)]) = self.bind(["seq"], 1) else { return Ok(None) };
        let Some(length @ 1..) = plain_length(self.vm, sequence) else { return Ok(None) };
        self.below(length).and_then(|index| self.item(sequence, index)).map(Some)
    }

    fn shuffle(&mut self) -> Drawn {
        let Some(list) = self.bind(["x"], 1).and_then(|[list]| list?.exact::<List>()) else { return Ok(None) };
        self.vm.charge(list.len())?;
        for last in (1..list.len()).rev() {
            let other = self.below(last + 1)?;
            list.items_mut().swap(last, other);
        }
        Ok(Some(Value::none()))
    }

    fn sample(&mut self) -> Drawn {
        let Some([Some(population), Some(k)]) = self.bind(["population", "k"], 2) else { return Ok(None) };
        let sizes = plain_length(self.vm, population).zip(k.as_small_int().and_then(|k| usize::try_from(k).ok()));
        let Some((mut size, count)) = sizes.filter(|(size, count)| count <= size) else { return Ok(None) };
        reserve(count.saturating_mul(128))?;
        // The sequence of draws depends on the method, which CPython picks by its own memory use.
        let set_size = 21.0 + if count > 5 { 4f64.powf(((count as f64 * 3.0).ln() / 4f64.ln()).ceil()) } else { 0.0 };
        if size as f64 <= set_size {
            let mut pool: Vec<usize> = (0..size).collect();
            return self.repeat(count, |draw| {
                let index = pool.swap_remove(draw.below(size)?);
                size -= 1;
                draw.item(population, index)
            });
        }
        let mut taken = HashSet::with_capacity(count);
        self.repeat(count, |draw| {
            loop {
                let index = draw.below(size)?;
                if taken.insert(index) {
                    return draw.item(population, index);
                }
                draw.vm.charge(1)?;
            }
        })
    }

    /// The running totals of plain weights, or those that were given.
    fn totals(&mut self, weights: &Value, are_totals: bool, size: usize) -> PyResult<Option<Vec<f64>>> {
        if plain_length(self.vm, weights) != Some(size) || size >= 1 << 21 {
            return Ok(None);
        }
        let mut total = 0.0;
        let running = self.vm.collect(weights)?.into_iter().map(|weight| {
            total = plain_real(&weight)? + if are_totals { 0.0 } else { total };
            Some(total)
        });
        Ok(running.collect::<Option<Vec<_>>>().filter(|_| total > 0.0 && total.is_finite()))
    }

    fn choices(&mut self) -> Drawn {
        let Some([Some(population), weights, totals, k]) = self.bind(["population", "weights", "cum_weights", "k"], 2)
        else {
            return Ok(None);
        };
        let count = k.map_or(Some(1), |k| usize::try_from(k.as_small_int()?).ok());
        let (Some(size @ 1..), Some(count)) = (plain_length(self.vm, population), count) else { return Ok(None) };
        let totals = match [weights, totals].map(|given| given.filter(|given| !given.is_none())) {
            [None, None] => {
                return self.repeat(count, |draw| {
                    let index = (draw.twister.unit() * size as f64) as usize;
                    draw.item(population, index)
                });
            }
            [Some(weights), None] => self.totals(weights, false, size)?,
            [None, Some(totals)] => self.totals(totals, true, size)?,
            _ => None,
        };
        let Some(totals) = totals.filter(|totals| totals.is_sorted()) else { return Ok(None) };
        self.repeat(count, |draw| {
            let target = draw.twister.unit() * totals[size - 1];
            draw.item(population, totals[..size - 1].partition_point(|total| *total <= target))
        })
    }

    fn uniform(&mut self) -> Drawn {
        Ok(self.reals(["a", "b"], [f64::NAN; 2]).map(|[a, b]| (a + (b - a) * self.twister.unit()).into()))
    }

    fn expovariate(&mut self) -> Drawn {
        let rate = self.reals(["lambd"], [1.0]).filter(|[rate]| *rate != 0.0);
        Ok(rate.map(|[rate]| (-(1.0 - self.twister.unit()).ln() / rate).into()))
    }

    /// Box and Muller's method, which makes two deviates at a time.
    fn gauss(&mut self) -> Drawn {
        let Some([mean, deviation]) = self.reals(["mu", "sigma"], [0.0, 1.0]) else { return Ok(None) };
        let deviate = self.generator.gauss_next.take().as_float().unwrap_or_else(|| {
            let angle = self.twister.unit() * TAU;
            let radius = (-2.0 * (1.0 - self.twister.unit()).ln()).sqrt();
            self.generator.gauss_next.set((angle.sin() * radius).into());
            angle.cos() * radius
        });
        Ok(Some((mean + deviate * deviation).into()))
    }

    /// Kinderman and Monahan's ratio of uniforms.
    fn normalvariate(&mut self) -> Drawn {
        let Some([mean, deviation]) = self.reals(["mu", "sigma"], [0.0, 1.0]) else { return Ok(None) };
        let spread = 4.0 * (-0.5f64).exp() / 2f64.sqrt();
        loop {
            let (across, up) = (self.twister.unit() - 0.5, 1.0 - self.twister.unit());
            let deviate = spread * across / up;
            if deviate * deviate / 4.0 <= -up.ln() {
                return Ok(Some((mean + deviate * deviation).into()));
            }
            self.vm.charge(1)?;
        }
    }
}

macro_rules! shortcuts {
    ($($name:ident: $doc:literal,)*) => {
        #[members(RANDOM)]
        impl Shortcuts {
            $(
                #[doc = $doc]
                fn $name(vm: &mut Vm, this: &Ref<Generator>, args: Args<'_>) -> Step {
                    let drawn = match Generator::direct(vm, this)? {
                        Some(mut twister) => Draw { vm, twister: &mut twister, generator: this, args }.$name()?,
                        None => None,
                    };
                    drawn.map_or_else(|| in_library(vm, s!(stringify!($name)), this.as_value(), args), |it| Ok(Flow::ready(it)))
                }
            )*
        }
    };
}

shortcuts! {
    randrange: "Choose an item from range(stop) or range(start, stop[, step]).",
    randint: "Return an integer from a to b, both included.",
    choice: "Choose an element of a non-empty sequence.",
    choices: "Return a list of k elements chosen with replacement, optionally by weight.",
    shuffle: "Shuffle a list in place.",
    sample: "Return a list of k elements chosen without replacement.",
    uniform: "Return a float between a and b.",
    expovariate: "Draw from the exponential distribution with rate lambd.",
    gauss: "Draw from the normal distribution with mean mu and standard deviation sigma.",
    normalvariate: "Draw from the normal distribution with mean mu and standard deviation sigma.",
}

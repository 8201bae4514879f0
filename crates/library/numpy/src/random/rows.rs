//! Distributions whose draws are rows: the loops under `_numpy_random_rows`.

use std::time::Duration;

use montane_sampling::Sampler;

use super::SAMPLING;
use super::parameters::result_shape;
use super::source::Source;
use crate::arguments::Integers;
use crate::prelude::*;

/// Rows of `len` zeros, laid out in `shape`, each of which `draw` then fills.
fn build<T: Element>(
    vm: &mut Vm,
    source: &Source,
    (shape, len): (&[usize], usize),
    mut draw: impl FnMut(&mut Sampler<'_>, &mut [T]),
) -> PyResult<Array> {
    source.prepare(vm)?;
    Array::build(&[shape, &[len]].concat(), |out| {
        for row in out.chunks_mut(len.max(1)) {
            if len > 1 << 16 {
                vm.charge_ahead(0, Duration::from_nanos(10 * len as u64))?;
            }
            source.draw(vm, 4 * len, |sampler| draw(sampler, row))?;
        }
        Ok(())
    })
}

/// The total of `colours`, if an urn can hold them and `sample` can be drawn from it.
fn urn_size(colours: &[i64], sample: i64) -> PyResult<i64> {
    let total = colours.iter().try_fold(0, |total, &colour| i64::checked_add(total, colour).filter(|_| colour >= 0));
    total.filter(|&total| (0..=total).contains(&sample)).ok_or_else(|| value_error!("nsample > sum(colors)"))
}

#[members(SAMPLING)]
impl Rows {
    /// The shape of the draws for parameters of these shapes.
    fn result_shape(a: Integers, b: Integers, size: Option<Integers>) -> PyResult<Ref<Tuple>> {
        let size = size.map(|size| size.shape()).transpose()?;
        Tuple::from_items(result_shape(&[&a.shape()?, &b.shape()?], size.as_deref())?)
    }

    /// `trials` and the rows of `chances` are repeated until they fill `shape`.
    fn multinomial(
        vm: &mut Vm,
        source: &Ref<Source>,
        trials: Array,
        chances: Array,
        shape: Integers,
    ) -> PyResult<Array> {
        let len = chances.shape().last().copied().unwrap_or(1);
        let (trials, chances) = (trials.elements::<i64>(vm)?, chances.elements::<f64>(vm)?);
        let mut rows = trials.iter().cycle().zip(chances.chunks(len.max(1)).cycle());
        build(vm, source, (&shape.shape()?, len), |sampler, row| {
            if let Some((&trials, chances)) = rows.next() {
                sampler.multinomial(trials.max(0), chances, row);
            }
        })
    }

    fn stick_shares(vm: &mut Vm, source: &Ref<Source>, alpha: Array, rests: Array, shape: Integers) -> PyResult<Array> {
        let (alpha, rests) = (alpha.elements::<f64>(vm)?, rests.elements::<f64>(vm)?);
        build(vm, source, (&shape.shape()?, alpha.len()), |sampler, row| sampler.stick_shares(&alpha, &rests, row))
    }

    /// Draws from an urn, one colour after another.
    fn colour_counts(
        vm: &mut Vm,
        source: &Ref<Source>,
        colours: Array,
        sample: i64,
        shape: Integers,
    ) -> PyResult<Array> {
        let colours = colours.elements::<i64>(vm)?;
        let total = urn_size(&colours, sample)?;
        build(vm, source, (&shape.shape()?, colours.len()), |sampler, row| {
            sampler.colour_counts(&colours, total, sample, row);
        })
    }

    /// Draws from an urn, one ball after another.
    fn ball_counts(vm: &mut Vm, source: &Ref<Source>, colours: Array, sample: i64, shape: Integers) -> PyResult<Array> {
        let (colours, mut balls) = (colours.elements::<i64>(vm)?, HeapVec::new());
        balls.grow(usize::try_from(urn_size(&colours, sample)?).unwrap_or(usize::MAX))?;
        for (colour, &count) in colours.iter().enumerate() {
            vm.charge_items(count as usize + 8)?;
            balls.resize(balls.len() + count as usize, colour);
        }
        source.prepare(vm)?;
        Array::build(&[&shape.shape()?[..], &[colours.len()]].concat(), |out: &mut [i64]| {
            for row in out.chunks_mut(colours.len().max(1)) {
                vm.charge(1)?;
                for drawn in 0..sample as usize {
                    let left = (balls.len() - drawn - 1) as u64;
                    balls.swap(drawn, drawn + source.draw(vm, 1, |sampler| sampler.masked(left))? as usize);
                    row[balls[drawn]] += 1;
                }
            }
            Ok(())
        })
    }
}

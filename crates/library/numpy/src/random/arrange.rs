//! Shuffling and choosing: the loops under `_numpy_random_arrange`.

use std::collections::HashSet;

use super::source::Source;
use super::{BLOCK, SAMPLING, shape_of};
use crate::prelude::*;

/// Fisher and Yates's shuffle, from the end.
fn shuffle<T>(vm: &mut Vm, source: &Source, items: &mut [T]) -> PyResult<()> {
    let (mut partners, mut last) = ([0; 128], items.len().saturating_sub(1));
    while last > 0 {
        let partners = &mut partners[..last.min(128)];
        source.draw(vm, partners.len(), |sampler| sampler.fill_partners(last, partners))?;
        for &partner in &*partners {
            items.swap(last, partner);
            last -= 1;
        }
    }
    Ok(())
}

/// The shuffle of `Generator.choice`, which draws differently, and settles only the places from `first` on.
fn shuffle_end(vm: &mut Vm, source: &Source, items: &mut [i64], first: usize) -> PyResult<()> {
    let mut places = (first.max(1)..items.len()).rev();
    while places.len() > 0 {
        source.draw(vm, places.len().min(BLOCK), |sampler| {
            places.by_ref().take(BLOCK).for_each(|place| items.swap(place, sampler.scaled(place as u64) as usize));
        })?;
    }
    Ok(())
}

/// Floyd's sample of `0..population`.
fn fill_distinct(vm: &mut Vm, source: &Source, population: usize, out: &mut [i64]) -> PyResult<()> {
    const FEW: usize = 32;
    let first = population - out.len();
    if out.len() <= FEW {
        return source.draw(vm, out.len(), |sampler| {
            for index in 0..out.len() {
                let drawn = sampler.scaled((first + index) as u64) as i64;
                out[index] = if out[..index].contains(&drawn) { (first + index) as i64 } else { drawn };
            }
        });
    }
    reserve(out.len().saturating_mul(24))?;
    let mut seen = HashSet::with_capacity_and_hasher(out.len(), foldhash::fast::FixedState::default());
    source.fill(vm, out, |sampler, start, block| {
        for (most, place) in ((first + start) as u64..).zip(block) {
            let drawn = sampler.scaled(most);
            *place = if seen.contains(&drawn) { most } else { drawn } as i64;
            seen.insert(*place as u64);
        }
    })
}

fn count(number: i64) -> PyResult<usize> {
    usize::try_from(number).map_err(|_| value_error!("negative dimensions are not allowed"))
}

/// The sum of `numbers` by Kahan's method.
fn compensated_sum(vm: &mut Vm, numbers: &[f64]) -> PyResult<f64> {
    let (mut sum, mut lost) = (0.0, 0.0);
    for block in numbers.chunks(1 << 14) {
        vm.charge(block.len() / 2)?;
        for number in block {
            let (term, before) = (number - lost, sum);
            sum += term;
            lost = (sum - before) - term;
        }
    }
    Ok(sum)
}

#[members(SAMPLING)]
impl Arranging {
    /// An integer from zero to `most`, as shuffles draw them.
    fn partner(vm: &mut Vm, source: &Ref<Source>, most: i64) -> PyResult<u64> {
        source.draw(vm, 1, |sampler| sampler.masked(most as u64))
    }

    fn shuffle_list(vm: &mut Vm, source: &Ref<Source>, list: &Ref<List>) -> PyResult<()> {
        source.prepare(vm)?;
        let mut items = std::mem::take(&mut *list.items_mut());
        let outcome = shuffle(vm, source, &mut items);
        *list.items_mut() = items;
        outcome
    }

    /// Shuffle each lane along the last axis of an array whose items are eight bytes of plain data.
    fn shuffle_lanes(vm: &mut Vm, source: &Ref<Source>, array: Array) -> PyResult<()> {
        source.prepare(vm)?;
        let len = array.shape().last().map_or(1, |&len| len.max(1));
        array.reinterpreted(Kind::UInt64)?.modify::<u64, _>(vm, |vm, items| {
            items.chunks_mut(len).try_for_each(|lane| vm.charge(1).and_then(|()| shuffle(vm, source, lane)))
        })
    }

    /// Shuffle the places of an int64 array from `first` on.
    fn shuffle_end(vm: &mut Vm, source: &Ref<Source>, array: Array, first: i64) -> PyResult<()> {
        source.prepare(vm)?;
        array.modify(vm, |vm, items| shuffle_end(vm, source, items, count(first)?))
    }

    /// `size` different integers below `population`.
    fn distinct(vm: &mut Vm, source: &Ref<Source>, population: i64, size: i64) -> PyResult<Array> {
        let (population, size) = (count(population)?, count(size)?);
        source.prepare(vm)?;
        Array::build(&[size.min(population)], |out| fill_distinct(vm, source, population, out))
    }

    /// The sum of the weights, and whether one is negative.
    fn survey(vm: &mut Vm, weights: Array) -> PyResult<(f64, bool)> {
        let weights = weights.elements::<f64>(vm)?;
        Ok((compensated_sum(vm, &weights)?, weights.iter().any(|&weight| weight < 0.0)))
    }

    /// Positions among `weights`, each as likely as its weight.
    fn weighted(vm: &mut Vm, source: &Ref<Source>, weights: Array, size: Option<&Value>) -> PyResult<Value> {
        let (weights, mut ends, mut total) = (weights.elements::<f64>(vm)?, HeapVec::new(), 0.0);
        ends.grow(weights.len())?;
        vm.charge_items(weights.len())?;
        ends.extend(weights.iter().map(|weight| {
            total += weight;
            total
        }));
        ends.iter_mut().for_each(|end| *end /= total);
        let position = |unit: f64| ends.partition_point(|&end| end <= unit) as i64;
        let Some(shape) = shape_of(vm, size)? else {
            return source.draw(vm, 1, |sampler| position(sampler.unit()).into());
        };
        source.prepare(vm)?;
        let fill =
            |out: &mut [i64]| source.fill(vm, out, |sampler, _, block| block.fill_with(|| position(sampler.unit())));
        Array::build(&shape, fill).map(Value::from)
    }
}

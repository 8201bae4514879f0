//! `np.bincount`

use super::PIECE;
use crate::prelude::*;
use crate::{arguments, cast, coerce};

fn bins_of(vm: &mut Vm, value: &Value) -> PyResult<Elements<i64>> {
    let bins = arguments::flat(coerce::array(vm, value, None)?)?;
    // An empty list is taken for floats.
    if !(bins.kind().is_integer() || bins.is_empty() && value.downcast::<NdArray>().is_none()) {
        cast::check(vm, &bins, &Kind::Int64.into(), Casting::Safe)?;
    }
    bins.elements(vm)
}

fn count_of_bins(vm: &mut Vm, bins: &[i64]) -> PyResult<usize> {
    vm.charge_items(bins.len())?;
    // As unsigned numbers, the negative ones are the greatest.
    match bins.iter().map(|&bin| bin as u64).max().map(|most| most as i64) {
        None => Ok(0),
        Some(..0) => Err(value_error!("'list' argument must have no negative elements")),
        Some(most) => Ok(usize::try_from(most).map_or(usize::MAX, |most| most.saturating_add(1))),
    }
}

#[members(CORE)]
impl Bins {
    fn bincount(
        vm: &mut Vm,
        list: &Value,
        #[named] weights: Option<&Value>,
        #[named] minlength: Given<&Value>,
    ) -> PyResult<Array> {
        let bins = bins_of(vm, list)?;
        let least = match minlength.0 {
            Some(given) if given.is_none() => return Err(type_error!("use 0 instead of None for minlength")),
            given => given.map_or(Ok(0), |given| vm.to_i64(given))?,
        };
        let least = usize::try_from(least).map_err(|_| value_error!("'minlength' must not be negative"))?;
        let len = count_of_bins(vm, &bins)?.max(least);
        let Some(weights) = weights.filter(|_| !bins.is_empty()) else {
            return Array::build::<i64>(&[len], |counts| {
                bins.chunks(PIECE).try_for_each(|bins| {
                    bins.iter().for_each(|&bin| counts[bin as usize] += 1);
                    vm.charge_items(bins.len())
                })
            });
        };
        let weights = arguments::flat(coerce::array_as(vm, weights, &Kind::Float64.into(), Casting::Safe)?)?;
        if weights.len() != bins.len() {
            return Err(value_error!("The weights and list don't have the same length."));
        }
        let weights = weights.elements::<f64>(vm)?;
        Array::build::<f64>(&[len], |sums| {
            bins.chunks(PIECE).zip(weights.chunks(PIECE)).try_for_each(|(bins, weights)| {
                bins.iter().zip(weights).for_each(|(&bin, weight)| sums[bin as usize] += weight);
                vm.charge_items(bins.len())
            })
        })
    }
}

//! The natives beneath `pandas._libs.groupby`, which is Python. Each works through a matrix a column at a time.

mod job;

use job::Job;
use montane_frames::group::{Choice, Number, Real, Running, Spread};
use montane_frames::moments::Moments;
use montane_frames::order::Interpolation;
use montane_frames::time::NAT;
use montane_frames::{fill, pace};
use montane_numpy::prelude::*;

use crate::column::{Count, Labels, Line, flags};

module!(pub GROUPBY = ModuleDef::new("pandas._libs._groupby"));

fn unknown(how: &str) -> PyErr {
    value_error!("no group-by operation is called '{how}'")
}

fn arithmetic<T: Number + Element>(vm: &mut Vm, job: &Job, how: &str) -> PyResult<()> {
    job.reduce::<T>(vm, |column, budget| if how == "sum" { column.sum(budget) } else { column.product(budget) })
}

fn average<T: Real + Element>(vm: &mut Vm, job: &Job, how: &str, ddof: i64) -> PyResult<()> {
    let spread = match how {
        "mean" => return job.reduce::<T>(vm, |column, budget| column.mean(budget)),
        "var" => Spread::Variance,
        "std" => Spread::Deviation,
        "sem" => Spread::ErrorOfMean,
        _ => return Err(unknown(how)),
    };
    job.reduce::<T>(vm, |column, budget| column.spread(budget, spread, ddof))
}

fn sum_timedeltas(vm: &mut Vm, job: &Job) -> PyResult<()> {
    let overflows = std::cell::Cell::new(false);
    job.reduce::<i64>(vm, |column, budget| {
        let tallies = column.checked_sum(budget)?;
        overflows.set(overflows.get() || tallies.iter().any(|tally| tally.result.is_none() && job.is_known(tally)));
        Ok(tallies.into_iter().map(|tally| tally.with(tally.result.unwrap_or(NAT))).collect())
    })?;
    if overflows.get() {
        let (module, message) = ("pandas._libs.tslibs.np_datetime", ["overflow in timedelta operation".into()]);
        return Err(montane_numpy::arguments::numpy_error(vm, module, s!("OutOfBoundsTimedelta"), &message));
    }
    Ok(())
}

#[members(GROUPBY)]
impl Functions {
    /// `parameter` is the `ddof` of a variance.
    fn reduce(vm: &mut Vm, how: &str, job: Job, parameter: i64) -> PyResult<()> {
        match (how, job.values.kind().canonical()) {
            ("sum", Kind::Int64) if job.is_time => sum_timedeltas(vm, &job),
            ("sum" | "prod", Kind::Float64) => arithmetic::<f64>(vm, &job, how),
            ("sum" | "prod", Kind::Float32) => arithmetic::<f32>(vm, &job, how),
            ("sum" | "prod", Kind::UInt64) => arithmetic::<u64>(vm, &job, how),
            ("sum" | "prod", Kind::Int64) => arithmetic::<i64>(vm, &job, how),
            ("median", Kind::Float64) => job.reduce::<f64>(vm, |column, budget| column.median(budget)),
            ("skew", Kind::Float64) => job.reduce::<f64>(vm, |column, budget| column.shape(budget, Moments::skewness)),
            ("kurt", Kind::Float64) => job.reduce::<f64>(vm, |column, budget| column.shape(budget, Moments::kurtosis)),
            (_, Kind::Float64) => average::<f64>(vm, &job, how, parameter),
            (_, Kind::Float32) => average::<f32>(vm, &job, how, parameter),
            _ => Err(type_error!("No matching signature found")),
        }
    }

    /// Writes one row's item for each group, or its number if `as_row`.
    fn choose(vm: &mut Vm, how: &str, job: Job, rank: i64, as_row: bool) -> PyResult<()> {
        let choice = match how {
            "nth" => Choice::Nth(rank),
            "last" => Choice::Last,
            "min" => Choice::Least,
            "max" => Choice::Greatest,
            _ => return Err(unknown(how)),
        };
        job.choose(vm, choice, as_row)
    }

    fn accumulate(vm: &mut Vm, how: &str, job: Job, ngroups: Count) -> PyResult<()> {
        let running = match how {
            "sum" => Running::Sum,
            "prod" => Running::Product,
            "min" => Running::Least,
            "max" => Running::Greatest,
            _ => return Err(unknown(how)),
        };
        match job.values.kind().canonical() {
            Kind::Float64 => job.accumulate::<f64>(vm, running, ngroups.0),
            Kind::Float32 => job.accumulate::<f32>(vm, running, ngroups.0),
            Kind::UInt64 => job.accumulate::<u64>(vm, running, ngroups.0),
            kind if kind.is_integer() => job.accumulate::<i64>(vm, running, ngroups.0),
            _ => Err(type_error!("No matching signature found")),
        }
    }

    /// The quantiles of the items from each start to its end that are not masked, or NaN.
    fn quantiles(
        vm: &mut Vm,
        values: Line,
        mask: Line,
        qs: Line,
        starts: Labels,
        ends: Labels,
        how: &str,
    ) -> PyResult<Array> {
        let interpolation = match how {
            "linear" => Interpolation::Linear,
            "lower" => Interpolation::Lower,
            "higher" => Interpolation::Higher,
            "nearest" => Interpolation::Nearest,
            "midpoint" => Interpolation::Midpoint,
            _ => return Err(PyErr::new(&exc::KEY_ERROR, how)),
        };
        let (items, mask, shares) = (values.elements::<f64>(vm)?, flags(vm, &mask)?, qs.elements::<f64>(vm)?);
        if let Some(&share) = shares.iter().find(|share| !(0.0..=1.0).contains(*share)) {
            return Err(value_error!("Each 'q' must be between 0 and 1. Got '{}' instead", vm.str(&share.into())?));
        }
        let mut group = Vec::new();
        Array::build(&[starts.len(), shares.len()], |out: &mut [f64]| {
            for (out, (&start, &end)) in out.chunks_mut(shares.len().max(1)).zip(starts.iter().zip(&*ends)) {
                let rows = start as usize..end as usize;
                let pairs = items.get(rows.clone()).unwrap_or_default().iter().zip(mask.get(rows).unwrap_or_default());
                group.clear();
                group.grow(pairs.len())?;
                group.extend(pairs.filter(|pair| *pair.1 == 0 && !pair.0.is_nan()).map(|pair| *pair.0));
                for (place, &share) in out.iter_mut().zip(&*shares) {
                    vm.charge(group.len() + 1)?;
                    *place = if group.is_empty() { f64::NAN } else { interpolation.quantile(&mut group, share) };
                }
            }
            Ok(())
        })
    }

    fn group_shift_indexer(vm: &mut Vm, out: Line, labels: Labels, ngroups: Count, periods: i64) -> PyResult<()> {
        out.modify(vm, |vm, out| vm.metered(|budget| fill::shift(budget, &labels, ngroups.0, periods, out)))
    }

    fn group_fillna_indexer(
        vm: &mut Vm,
        #[named] out: Line,
        #[named] labels: Labels,
        #[named] mask: Line,
        #[named] limit: i64,
        #[named] compute_ffill: bool,
        #[named] ngroups: Count,
    ) -> PyResult<()> {
        let (missing, how) = (flags(vm, &mask)?, (compute_ffill, u64::try_from(limit).unwrap_or(u64::MAX)));
        pace::same_length(missing.len(), labels.len())?;
        out.modify(vm, |vm, out| {
            vm.metered(|budget| fill::carry(budget, &missing, Some((&labels, ngroups.0)), how, out))
        })
    }
}

//! `pandas._libs.window`

use montane_frames::moments::Moments;
use montane_frames::pace::{self, Budget};
use montane_frames::window::bounds::{self, Span};
use montane_frames::window::exponential::{self, Decay};
use montane_frames::window::ordered::{self, Between, Order, Pick, Ties};
use montane_frames::window::{Windows, spread, totals};
use montane_numpy::prelude::{Array, Elements};
use montane_vm::prelude::*;

module!(
    AGGREGATIONS = ModuleDef::new("pandas._libs.window.aggregations")
        .lazy(&[("_pandas_window", &["roll_apply", "roll_weighted_mean", "roll_weighted_sum", "roll_weighted_var"])])
);
module!(INDEXERS = ModuleDef::new("pandas._libs.window.indexers"));

const INTERPOLATIONS: [(&str, Between); 5] = [
    ("linear", Between::Linear),
    ("lower", Between::Lower),
    ("higher", Between::Higher),
    ("nearest", Between::Nearest),
    ("midpoint", Between::Midpoint),
];
const TIES: [(&str, Ties); 3] = [("average", Ties::Average), ("min", Ties::Least), ("max", Ties::Greatest)];

fn chosen<T: Copy>(options: &[(&str, T)], what: &str, name: &str) -> PyResult<T> {
    let option = options.iter().find(|option| option.0 == name);
    option.map(|option| option.1).ok_or_else(|| value_error!("{what} '{name}' is not supported"))
}

fn numbered<T>(options: &[(&str, T)]) -> PyResult<Ref<Dict>> {
    let numbers = Dict::empty();
    (0i64..).zip(options).try_for_each(|(number, option)| numbers.set_name(&Str::new(option.0), number))?;
    Ok(numbers)
}

/// An argument that is read as floats.
struct Numbers(Elements<f64>);

impl FromValue<'_> for Numbers {
    fn from_value(vm: &mut Vm, value: &Value, site: Site) -> PyResult<Self> {
        Array::from_value(vm, value, site)?.elements(vm).map(Self)
    }
}

/// Runs a kernel that writes `len` results, or one for each window.
fn run(
    vm: &mut Vm,
    (start, end, least): (Array, Array, i64),
    len: Option<usize>,
    kernel: impl FnOnce(&mut dyn Budget, Windows<'_>, &mut [f64]) -> pace::Result<()>,
) -> PyResult<Array> {
    let (starts, ends) = (&start.elements::<i64>(vm)?, &end.elements::<i64>(vm)?);
    let windows = Windows { starts, ends, least };
    Array::build(&[len.unwrap_or(starts.len())], |out| vm.metered(|budget| kernel(budget, windows, out)))
}

/// Functions of `values`, `start`, `end`, `minp` and perhaps more, each with its kernel and that kernel's option.
macro_rules! rolling {
    ($($name:ident($($(#[$default:meta])? $extra:ident: $ty:ty),*) = $kernel:path, $option:expr;)*) => {
        #[members(AGGREGATIONS)]
        impl Rolling {$(
            fn $name(
                vm: &mut Vm,
                #[named] values: Numbers,
                #[named] start: Array,
                #[named] end: Array,
                #[named] minp: i64,
                $(#[named] $(#[$default])? $extra: $ty,)*
            ) -> PyResult<Array> {
                let option = $option;
                run(vm, (start, end, minp), None, |budget, windows, out| $kernel(budget, &values.0, option, windows, out))
            }
        )*}
    };
}

rolling! {
    roll_sum() = totals::total, false;
    roll_mean() = totals::total, true;
    roll_var(#[default(1)] ddof: i64) = spread::variance, ddof;
    roll_skew() = spread::shape, Moments::skewness;
    roll_kurt() = spread::shape, Moments::kurtosis;
    roll_min() = ordered::pick, Pick::Least;
    roll_max() = ordered::pick, Pick::Greatest;
    roll_first() = ordered::pick, Pick::First;
    roll_last() = ordered::pick, Pick::Last;
    roll_median_c() = ordered::ordered, Order::Quantile(0.5, Between::Midpoint);
    roll_nunique() = ordered::ordered, Order::Distinct;
    roll_quantile(quantile: f64, interpolation: &str) = ordered::ordered, quantile_order(quantile, interpolation)?;
    roll_rank(percentile: bool, method: &str, ascending: bool) = ordered::ordered,
        Order::Rank { ties: chosen(&TIES, "Method", method)?, is_ascending: ascending, is_share: percentile };
}

fn quantile_order(share: f64, interpolation: &str) -> PyResult<Order> {
    if !(0.0..=1.0).contains(&share) {
        return Err(value_error!("quantile value {share:?} not in [0, 1]"));
    }
    Ok(Order::Quantile(share, chosen(&INTERPOLATIONS, "Interpolation", interpolation)?))
}

#[members(AGGREGATIONS)]
#[expect(clippy::too_many_arguments, reason = "the signatures are pandas's")]
impl Others {
    #[constant]
    fn interpolation_types() -> PyResult<Ref<Dict>> {
        numbered(&INTERPOLATIONS)
    }

    #[constant]
    fn rolling_rank_tiebreakers() -> PyResult<Ref<Dict>> {
        numbered(&TIES)
    }

    fn roll_cov(
        vm: &mut Vm,
        x: Numbers,
        y: Numbers,
        start: Array,
        end: Array,
        minp: i64,
        #[named]
        #[default(1)]
        ddof: i64,
    ) -> PyResult<Array> {
        run(vm, (start, end, minp), None, |budget, windows, out| {
            spread::together(budget, [&x.0, &y.0], Some(ddof), windows, out)
        })
    }

    fn roll_corr(vm: &mut Vm, x: Numbers, y: Numbers, start: Array, end: Array, minp: i64) -> PyResult<Array> {
        run(vm, (start, end, minp), None, |budget, windows, out| {
            spread::together(budget, [&x.0, &y.0], None, windows, out)
        })
    }

    fn ewm(
        vm: &mut Vm,
        #[named] vals: Numbers,
        #[named] start: Array,
        #[named] end: Array,
        #[named] minp: i64,
        #[named] com: f64,
        #[named] adjust: bool,
        #[named] ignore_na: bool,
        #[named] deltas: Option<Numbers>,
        #[named]
        #[default(true)]
        normalize: bool,
    ) -> PyResult<Array> {
        let decay = Decay { centre_of_mass: com, is_adjusted: adjust, skips_gaps: ignore_na };
        let (values, intervals) = (&*vals.0, deltas.as_ref().map(|deltas| &*deltas.0));
        run(vm, (start, end, minp), Some(values.len()), |budget, windows, out| match normalize {
            true => exponential::mean(budget, (values, intervals), decay, windows, out),
            false => exponential::sum(budget, values, decay, windows, out),
        })
    }

    fn ewmcov(
        vm: &mut Vm,
        #[named] input_x: Numbers,
        #[named] start: Array,
        #[named] end: Array,
        #[named] minp: i64,
        #[named] input_y: Numbers,
        #[named] com: f64,
        #[named] adjust: bool,
        #[named] ignore_na: bool,
        #[named] bias: bool,
    ) -> PyResult<Array> {
        let (xs, ys) = (&*input_x.0, &*input_y.0);
        if xs.len() != ys.len() {
            return Err(value_error!("arrays are of different lengths ({} and {})", xs.len(), ys.len()));
        }
        let decay = Decay { centre_of_mass: com, is_adjusted: adjust, skips_gaps: ignore_na };
        run(vm, (start, end, minp), Some(xs.len()), |budget, windows, out| {
            exponential::covariance(budget, [xs, ys], (decay, bias), windows, out)
        })
    }
}

#[members(INDEXERS)]
impl Bounds {
    fn calculate_variable_window_bounds(
        vm: &mut Vm,
        num_values: i64,
        window_size: &Value,
        _min_periods: &Value,
        center: bool,
        closed: Option<&str>,
        index: Array,
    ) -> PyResult<(Array, Array)> {
        let (index, len) = (index.elements::<i64>(vm)?, usize::try_from(num_values).unwrap_or(0));
        let times = index.get(..len).ok_or_else(|| value_error!("the index is shorter than the values"))?;
        // The span of a period index comes as a float.
        let width = window_size.as_float().map_or_else(|| vm.to_i64(window_size), |width| Ok(width as i64))?;
        let span = Span {
            width,
            is_centred: center,
            has_left_end: matches!(closed, Some("left" | "both")),
            has_right_end: matches!(closed, None | Some("right" | "both")),
        };
        let ends = Array::zeros(&[len], montane_numpy::prelude::Kind::Int64)?;
        let starts = Array::build(&[len], |starts| {
            ends.modify(vm, |vm, ends| vm.metered(|budget| bounds::of_times(budget, times, span, starts, ends)))
        })?;
        Ok((starts, ends))
    }
}

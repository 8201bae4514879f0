//! The parameters of distributions: their ranges, and how arrays of them broadcast.

use montane_sampling::{Law, Parameters};

use crate::array::broadcast_shapes;
use crate::prelude::*;
use crate::{coerce, scalar};

/// Leaves room for ten standard deviations below the largest integer.
pub const MAX_POISSON_MEAN: f64 = 9.223_372_006_484_771e18;
const MAX_URN: i64 = 1_000_000_000;

/// What a parameter may be.
#[derive(Clone, Copy, PartialEq)]
pub enum Range {
    Any,
    /// Not even a negative zero.
    NonNegative,
    Positive,
    /// Positive, and not NaN.
    Known,
    Chance,
    PositiveChance,
    ChanceBelowOne,
    AboveOne,
    PoissonMean,
    Count,
    PositiveCount,
}

impl Range {
    fn is_count(self) -> bool {
        matches!(self, Self::Count | Self::PositiveCount)
    }

    /// The message for a number outside the range. `#` stands for the name, and `?` for the words about NaN.
    #[inline]
    fn objection(self, x: f64, is_array: bool) -> Option<&'static str> {
        let unless = |is_inside: bool, message| (!is_inside).then_some(message);
        match self {
            Self::Any => None,
            Self::NonNegative | Self::Count => unless(x.is_nan() || x.is_sign_positive(), "# < 0"),
            Self::Known if x.is_nan() => Some("# must not be NaN"),
            Self::Positive | Self::Known => unless(x.is_nan() || x > 0.0, "# <= 0"),
            Self::Chance => unless((0.0..=1.0).contains(&x), "# < 0, # > 1 or # ?"),
            Self::PositiveChance => unless(x > 0.0 && x <= 1.0, "# <= 0, # > 1 or # contains NaNs"),
            Self::ChanceBelowOne => unless((0.0..1.0).contains(&x), "# < 0, # >= 1 or # ?"),
            Self::AboveOne => unless(x > 1.0, "# <= 1 or # ?"),
            Self::PoissonMean if x > MAX_POISSON_MEAN || is_array && x.is_nan() => Some("# value too large"),
            Self::PoissonMean => unless(x >= 0.0, "# < 0 or # ?"),
            Self::PositiveCount => unless(x >= 1.0, "# < 1 or # ?"),
        }
    }
}

/// One argument of a distribution's method.
pub struct Argument<'a> {
    pub name: &'static str,
    pub range: Range,
    pub value: &'a Value,
}

impl Argument<'_> {
    #[inline]
    fn check(&self, x: f64, is_array: bool) -> PyResult<()> {
        let nan = if is_array { "contains NaNs" } else { "is NaN" };
        let complain = |message: &str| Err(value_error!("{}", message.replace('#', self.name).replace('?', nan)));
        self.range.objection(x, is_array).map_or(Ok(()), complain)
    }

    #[inline]
    fn is_plain_number(&self) -> bool {
        self.value.as_float().is_some() || self.value.is_int()
    }

    fn array(&self, vm: &mut Vm) -> PyResult<Array> {
        let dtype = if self.range.is_count() { Kind::Int64 } else { Kind::Float64 }.into();
        let rule = if scalar::is_scalar(self.value) { Casting::Unsafe } else { Casting::Safe };
        coerce::array_as(vm, self.value, &dtype, rule)
    }
}

/// `int(value)`
pub fn truncated(vm: &mut Vm, value: &Value) -> PyResult<Value> {
    if value.is_int() { Ok(value.clone()) } else { vm.call(INT.as_value(), std::slice::from_ref(value)) }
}

/// The parameters of all draws.
pub enum Table {
    Same(Parameters),
    /// A column for each argument, whose shape is the result's.
    Each(Vec<Column>, Shape),
}

pub struct Column {
    /// The bits of `f64`s or `i64`s: one for each draw, or one for all.
    items: Elements<u64>,
    is_count: bool,
}

impl Table {
    /// Checks each argument by itself, and then the ties between them.
    #[inline]
    pub fn new(vm: &mut Vm, rules: Rules, arguments: &[Argument<'_>], size: Option<&[usize]>) -> PyResult<Self> {
        if !arguments.iter().all(Argument::is_plain_number) {
            let arrays = arguments.iter().map(|argument| argument.array(vm)).collect::<PyResult<Vec<_>>>()?;
            if arrays.iter().any(|array| array.ndim() > 0) {
                return Self::of_arrays(vm, rules, arguments, &arrays, size);
            }
        }
        let mut parameters = Parameters::default();
        for (index, argument) in arguments.iter().enumerate() {
            parameters.reals[index] = if argument.range.is_count() {
                let count = truncated(vm, argument.value)?;
                parameters.counts[index] = vm.to_i64(&count)?;
                parameters.counts[index] as f64
            } else {
                vm.to_f64(argument.value)?
            };
            argument.check(parameters.reals[index], false)?;
        }
        rules.check(&parameters, false)?;
        Ok(Self::Same(rules.adjusted(parameters)))
    }

    fn of_arrays(
        vm: &mut Vm,
        rules: Rules,
        arguments: &[Argument<'_>],
        arrays: &[Array],
        size: Option<&[usize]>,
    ) -> PyResult<Self> {
        for (argument, array) in arguments.iter().zip(arrays).filter(|(argument, _)| argument.range != Range::Any) {
            for block in array.elements::<f64>(vm)?.chunks(1 << 14) {
                vm.charge_items(block.len())?;
                block.iter().try_for_each(|&x| argument.check(x, true))?;
            }
        }
        let shape = result_shape(&arrays.iter().map(Array::shape).collect::<Vec<_>>(), size)?;
        let column =
            |array: &Array| Ok(Column { items: spread(array, &shape)?.raw(vm)?, is_count: array.kind().is_integer() });
        let columns = arrays.iter().map(column).collect::<PyResult<Vec<_>>>()?;
        if rules.has_ties() && !shape.contains(&0) {
            for index in 0..columns.iter().map(|column| column.items.len()).max().unwrap_or(0) {
                vm.charge(1)?;
                rules.check(&row(&columns, index), true)?;
            }
        }
        Ok(Self::Each(columns, shape))
    }
}

/// `array` with an item for each place of `shape`, unless it has just one.
pub fn spread(array: &Array, shape: &[usize]) -> PyResult<Array> {
    let spread = if array.len() == 1 { Some(array.clone()) } else { array.broadcast_to(shape) };
    spread.ok_or_else(|| {
        value_error!("array is too big; `arr.size * arr.dtype.itemsize` is larger than the maximum possible size.")
    })
}

/// The parameters of draw number `index`.
#[inline]
pub fn row(columns: &[Column], index: usize) -> Parameters {
    let mut parameters = Parameters::default();
    for (position, Column { items, is_count }) in columns.iter().enumerate() {
        let bits = items[index.min(items.len() - 1)];
        parameters.counts[position] = bits as i64;
        parameters.reals[position] = if *is_count { bits as i64 as f64 } else { f64::from_bits(bits) };
    }
    parameters
}

/// The shape of the draws, which is `size` if that is given and the parameters fit it.
pub fn result_shape(parameters: &[&[usize]], size: Option<&[usize]>) -> PyResult<Shape> {
    let shapes: Vec<&[usize]> = size.into_iter().chain(parameters.iter().copied()).collect();
    let text = |shape: &[usize]| crate::arguments::shape_text(shape).replace(',', ", ").replace(" )", ")");
    let Some(common) = broadcast_shapes(shapes.iter().copied()) else {
        let mut pairs = (0..shapes.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
        let (a, b) = pairs.find(|&(a, b)| broadcast_shapes([shapes[a], shapes[b]]).is_none()).unwrap_or_default();
        return Err(value_error!(
            "shape mismatch: objects cannot be broadcast to a single shape.  Mismatch is between arg {a} with shape {} and arg {b} with shape {}.",
            text(shapes[a]),
            text(shapes[b])
        ));
    };
    match size.filter(|size| **size != *common) {
        Some(size) => Err(value_error!(
            "Output size {} is not compatible with broadcast dimensions of inputs {}.",
            text(size),
            text(&common)
        )),
        None => Ok(common),
    }
}

/// What a distribution asks of its parameters together.
#[derive(Clone, Copy)]
pub struct Rules {
    pub law: Law,
    pub is_legacy: bool,
}

impl Rules {
    fn has_ties(self) -> bool {
        matches!(self.law, Law::Uniform | Law::Triangular | Law::NegativeBinomial | Law::Hypergeometric)
    }

    #[inline]
    fn check(self, parameters: &Parameters, is_array: bool) -> PyResult<()> {
        let Parameters { reals: [a, b, c], counts: [good, bad, sample] } = *parameters;
        let is_new = !self.is_legacy;
        let message = match self.law {
            Law::Uniform if !(b - a).is_finite() => {
                let subject = if is_new && !is_array { "high - low range" } else { "Range" };
                return Err(overflow_error!("{subject} exceeds valid bounds"));
            }
            Law::Uniform if is_new && (b - a).is_sign_negative() => "high - low < 0",
            Law::Triangular if a > b => "left > mode",
            Law::Triangular if b > c => "mode > right",
            Law::Triangular if a == c => "left == right",
            Law::NegativeBinomial if is_new && (1.0 - b) / b * (a + 10.0 * a.sqrt()) > MAX_POISSON_MEAN => {
                "n too large or p too small, see Generator.negative_binomial Notes"
            }
            Law::Hypergeometric if is_new && good.max(bad) >= MAX_URN => {
                "both ngood and nbad must be less than 1000000000"
            }
            Law::Hypergeometric if good.wrapping_add(bad) < sample => "ngood + nbad < nsample",
            _ => return Ok(()),
        };
        Err(value_error!("{message}"))
    }

    /// As the kernels take them.
    #[inline]
    pub fn adjusted(self, mut parameters: Parameters) -> Parameters {
        if self.law == Law::Uniform {
            parameters.reals[1] -= parameters.reals[0];
        }
        parameters
    }
}

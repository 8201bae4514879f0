//! `mean`, `var` and `std` of plain arrays of real numbers: numpy's Python, step for step, without its overhead.

use super::catalog::{ADD, DIVIDE, SQRT, SQUARE, SUBTRACT};
use super::methods::{Simple, in_python};
use super::reduce::Reduction;
use super::totals;
use crate::arguments::axis_mask;
use crate::prelude::*;
use crate::scalar::Number;

struct Sample {
    axes: smallvec::SmallVec<[bool; 8]>,
    /// How many items go into each result.
    count: usize,
    ddof: usize,
    keepdims: bool,
    /// That of the results.
    kind: Kind,
}

impl Sample {
    /// `None` if the call is unusual, or would warn of too few items.
    fn of(vm: &mut Vm, this: &Ref<NdArray>, args: Args<'_>) -> PyResult<Option<Self>> {
        let (Some(Simple { axis, keepdims, ddof }), array) = (Simple::of(this, args), this.get()) else {
            return Ok(None);
        };
        let kind = match array.kind() {
            kind @ (Kind::Float32 | Kind::Float64) => kind,
            kind if kind.is_integer() || kind == Kind::Bool => Kind::Float64,
            _ => return Ok(None),
        };
        if array.ndim() == 0 || axis.is_some_and(|axis| axis.as_small_int().is_none()) {
            return Ok(None);
        }
        let axes = axis_mask(vm, axis, array.ndim())?;
        let count =
            array.shape().iter().zip(&axes).filter(|(_, is_reduced)| **is_reduced).map(|(len, _)| len).product();
        let ddof = usize::try_from(ddof.unwrap_or(0)).ok().filter(|&ddof| ddof < count);
        Ok(ddof.map(|ddof| Self { axes, count, ddof, keepdims, kind }))
    }

    /// The sums of an array of the sample's shape, divided by `count`. That is done in doubles even for singles.
    fn average(&self, vm: &mut Vm, array: &Ref<NdArray>, count: usize, keepdims: bool) -> PyResult<Value> {
        let is_whole = !keepdims && self.axes.iter().all(|&is_reduced| is_reduced);
        let is_direct = is_whole && array.borrow().kind() == self.kind;
        let scalar = |vm: &mut Vm, sum: Number| Number::nearest(self.kind, sum.to_f64() / count as f64, 0.0).value(vm);
        if is_direct && let Some(sum) = totals::of_all(vm, &ADD, array)? {
            return scalar(vm, sum);
        }
        let (axes, kind) = (&self.axes[..], Some(self.kind));
        let sums = Reduction { callee: (&ADD).into(), axes, kind, keepdims, initial: None, mask: None }.run(
            vm,
            array.get(),
            None,
        )?;
        if is_whole {
            return scalar(vm, Number::read(&sums, sums.offset())?);
        }
        let (sums, count) = (Value::from(sums), Number::new(count as i64).value(vm)?);
        DIVIDE.call(vm, &[sums.clone(), count, sums])
    }

    fn variance(&self, vm: &mut Vm, this: &Ref<NdArray>) -> PyResult<Value> {
        let mean = self.average(vm, this, self.count, self.axes.contains(&false))?;
        let deviations = SUBTRACT.call(vm, &[this.to_value(), mean])?;
        let squares = SQUARE.call(vm, &[deviations.clone(), deviations])?;
        let squares = crate::coerce::any_array(vm, &squares, None)?;
        self.average(vm, &squares, self.count - self.ddof, self.keepdims)
    }
}

#[members(NDARRAY)]
impl Methods {
    fn mean(vm: &mut Vm, this: &Ref<NdArray>, args: Args<'_>) -> Step {
        match Sample::of(vm, this, args)?.filter(|_| args.keywords().get("ddof").is_none()) {
            Some(sample) => sample.average(vm, this, sample.count, sample.keepdims).map(Flow::ready),
            None => in_python(vm, s!("_mean"), this, args),
        }
    }

    fn var(vm: &mut Vm, this: &Ref<NdArray>, args: Args<'_>) -> Step {
        match Sample::of(vm, this, args)? {
            Some(sample) => sample.variance(vm, this).map(Flow::ready),
            None => in_python(vm, s!("_var"), this, args),
        }
    }

    fn std(vm: &mut Vm, this: &Ref<NdArray>, args: Args<'_>) -> Step {
        match Sample::of(vm, this, args)? {
            Some(sample) => sample.variance(vm, this).and_then(|variance| SQRT.start(vm, Args::new(&[variance]))),
            None => in_python(vm, s!("_std"), this, args),
        }
    }
}

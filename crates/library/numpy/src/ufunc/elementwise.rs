//! A call of a ufunc that has no signature.

use smallvec::SmallVec;

use super::arguments::Options;
use super::definition::Promotion;
use super::general::unpermuted;
use super::resolve::{check_casts, resolve};
use super::wrap::Wrapping;
use super::{Body, Callee, Faults, Plan, Request, blocks, objects, report, time, vectorized};
use crate::arguments::{MAX_DIMENSIONS, shape_text};
use crate::array::{broadcast_shapes, memory_order};
use crate::cast::Operand;
use crate::prelude::*;
use crate::{coerce, index};

pub(super) type Arrays = SmallVec<[Array; 2]>;

/// What a Python `int` stands for when it is compared with integers that cannot hold it.
fn beyond_range(value: &Value, kind: Kind) -> Option<f64> {
    let (number, bits) = (value.as_big().filter(|_| kind.is_integer())?, 8 * kind.size() as u32);
    let range = if kind.family() == b'u' { 0..1i128 << bits } else { -(1i128 << (bits - 1))..1 << (bits - 1) };
    let fits = i128::try_from(&*number).is_ok_and(|number| range.contains(&number));
    (!fits).then_some(if *number < 0.into() { f64::NEG_INFINITY } else { f64::INFINITY })
}

/// Converts the inputs, chooses the loop and checks the casts. Python's numbers get the loop's dtypes at once.
pub(super) fn prepare(
    vm: &mut Vm,
    callee: Callee<'_>,
    values: &[Value],
    options: &Options,
) -> PyResult<(Plan, Arrays)> {
    let (mut arrays, mut operands) = (SmallVec::<[Option<Array>; 2]>::new(), SmallVec::<[Operand; 3]>::new());
    for value in values {
        let weak = Operand::weak_kind(value).filter(|_| values.len() > 1);
        let array = weak.is_none().then(|| coerce::array(vm, value, None)).transpose()?;
        operands.extend(weak.map(Operand::Weak).or_else(|| Some(Operand::Strong(array.as_ref()?.dtype().clone()))));
        arrays.push(array);
    }
    let outputs: SmallVec<[_; 2]> =
        options.outs.iter().map(|out| Some(out.as_ref()?.borrow().dtype().clone())).collect();
    let request =
        Request { definition: callee.definition, inputs: &operands, outputs: &outputs, fixed: &options.fixed };
    let mut plan = resolve(vm, &request)?;
    check_casts(vm, callee, &request, &plan, options.casting)?;
    let mut values: SmallVec<[Value; 3]> = values.iter().cloned().collect();
    if callee.definition.promotion == Promotion::Comparison {
        plan = widen_comparison(vm, &request, plan, &mut values)?;
    }
    let converted = arrays.into_iter().zip(&values).zip(&plan.dtypes).map(|((array, value), dtype)| match array {
        Some(_) if crate::cast::takes_whole(dtype, value) => coerce::array(vm, value, Some(dtype)),
        Some(array) => Ok(array),
        None if dtype.kind() == Kind::Bool => {
            coerce::array(vm, value, Operand::weak_kind(value).map(DType::plain).as_ref())
        }
        None => coerce::array(vm, value, Some(dtype)),
    });
    let arrays = converted.collect::<PyResult<_>>()?;
    Ok((plan, arrays))
}

/// A Python `int` that the loop cannot hold is compared as an infinity, or as itself if the other is one too.
fn widen_comparison(vm: &mut Vm, request: &Request<'_>, plan: Plan, values: &mut [Value]) -> PyResult<Plan> {
    let is_weak = |index: usize| matches!(request.inputs[index], Operand::Weak(Kind::Int64));
    let limit = |index: usize| {
        Some((index, beyond_range(&values[index], plan.dtypes[index].kind()).filter(|_| is_weak(index))?))
    };
    let Some((index, infinity)) = limit(0).or_else(|| limit(1)) else { return Ok(plan) };
    let kind = if is_weak(1 - index) { Kind::Object } else { Kind::Float64 };
    if kind == Kind::Float64 {
        values[index] = infinity.into();
    }
    resolve(vm, &Request { fixed: &[Some(kind), Some(kind), Some(Kind::Bool)], ..*request })
}

/// Reports what a loop raised.
pub(super) fn settle(vm: &mut Vm, callee: Callee<'_>, plan: &Plan, faults: Faults, name: &str) -> PyResult<()> {
    time::check_range(callee.definition, &plan.dtypes, faults)?;
    report(vm, faults, name)
}

/// The shape that all the operands broadcast to, which the outputs must have already.
fn common_shape(inputs: &[Array], outs: &[Option<Array>], mask: Option<&Array>) -> PyResult<Shape> {
    let all = || inputs.iter().chain(outs.iter().flatten()).chain(mask).map(Array::shape);
    let Some(shape) = broadcast_shapes(all()) else {
        let shapes: String = all().map(|shape| shape_text(shape) + " ").collect();
        return Err(value_error!("operands could not be broadcast together with shapes {shapes}"));
    };
    match outs.iter().flatten().find(|out| *out.shape() != *shape) {
        Some(out) => Err(value_error!(
            "non-broadcastable output operand with shape {} doesn't match the broadcast shape {}",
            shape_text(out.shape()),
            shape_text(&shape)
        )),
        None => Ok(shape),
    }
}

pub(super) fn broadcast(array: Array, shape: &[usize]) -> PyResult<Array> {
    if array.shape() == shape {
        return Ok(array);
    }
    array.broadcast_to(shape).ok_or_else(|| value_error!("iterator is too large"))
}

/// The axes of a new output, from the outermost to the innermost, or `None` for C's order.
pub(super) fn layout<'a>(order: Order, ndim: usize, operands: impl Iterator<Item = &'a Array>) -> Option<Shape> {
    if ndim < 2 {
        return None;
    }
    let operands: SmallVec<[&Array; 4]> = operands.collect();
    let axes = match order {
        Order::C => return None,
        Order::Keep if operands.iter().all(|operand| operand.is_contiguous()) => return None,
        Order::Any if !operands.iter().all(|operand| operand.is_fortran()) => return None,
        Order::Fortran | Order::Any => (0..ndim).rev().collect(),
        Order::Keep => memory_order(ndim, &operands),
    };
    Some(axes).filter(|axes: &Shape| !axes.is_sorted())
}

/// Where the results of a call go.
#[derive(State)]
#[state(name = "numpy.Destination", check = Self::is_valid)]
pub(super) struct Destination {
    /// Each has the shape of the call.
    targets: Vec<Array>,
    /// Without a mask, the results come with these axes from the outermost to the innermost.
    axes: Vec<usize>,
    mask: Option<Ref<NdArray>>,
    wrapping: Wrapping,
}

impl Destination {
    pub fn is_valid(&self) -> bool {
        let is_order = self.axes.len() <= MAX_DIMENSIONS && (0..self.axes.len()).all(|axis| self.axes.contains(&axis));
        is_order && self.targets.iter().all(|target| target.is_valid() && target.ndim() == self.axes.len())
    }

    /// Stores results that were worked out apart: all of them, or just those that the mask selects.
    pub fn deliver(&self, vm: &mut Vm, results: impl IntoIterator<Item = Array>) -> PyResult<Value> {
        let mut finished = Arrays::new();
        for ((result, target), out) in results.into_iter().zip(&self.targets).zip(&self.wrapping.outs) {
            let arranged = target.permuted(&self.axes);
            if let Some(mask) = &self.mask {
                index::set(vm, target.clone(), mask.as_value(), &result.into())?;
            } else if out.is_some() {
                result.reshaped(vm, arranged.shape()).and_then(|result| arranged.assign(vm, &result))?;
            } else {
                finished.push(unpermuted(&result.reshaped(vm, arranged.shape())?, &self.axes));
                continue;
            }
            finished.push(target.clone());
        }
        self.wrapping.finish(vm, finished)
    }
}

pub(super) fn start(vm: &mut Vm, callee: Callee<'_>, values: &[Value], mut options: Options) -> Step {
    let (plan, mut inputs) = prepare(vm, callee, values, &options)?;
    let outs: SmallVec<[Option<Array>; 1]> = options.outs.iter().map(|out| Some(out.as_ref()?.get())).collect();
    let shape = common_shape(&inputs, &outs, options.mask.as_ref())?;
    let mask = options.mask.take().map(|mask| broadcast(mask, &shape)).transpose()?;
    for (input, dtype) in inputs.iter_mut().zip(&plan.dtypes) {
        if mask.is_none() && !input.dtype().same_as(dtype) {
            *input = ready(vm, &plan, input.clone(), dtype)?;
        }
        if *input.shape() != *shape {
            *input = broadcast(input.clone(), &shape)?;
        }
    }
    let axes = layout(options.order, shape.len(), inputs.iter().chain(outs.iter().flatten()).chain(&mask));
    let wrapping = Wrapping::new(vm, callee, values, options)?;
    if mask.is_none()
        && let Some((result, faults)) = run_kernel(vm, &plan, &mut inputs, &outs, axes.as_deref())?
    {
        settle(vm, callee, &plan, faults, callee.definition.name)?;
        return wrapping.finish(vm, [result]).map(Flow::ready);
    }
    let allocate = |(out, dtype): (Option<Array>, &DType)| {
        out.map_or_else(|| Array::zeros_along(&shape, dtype.clone(), axes.as_deref()), Ok)
    };
    let targets: Vec<Array> =
        outs.into_iter().zip(&plan.dtypes[inputs.len()..]).map(allocate).collect::<PyResult<_>>()?;
    let is_shared = |mask: &Array| targets.iter().any(|target| target.may_overlap(mask));
    let mask = mask.map(|mask| if is_shared(&mask) { mask.copy(vm, Order::C) } else { Ok(mask) }).transpose()?;
    let axes = axes.map_or_else(|| (0..shape.len()).collect(), |axes| axes.to_vec());
    run_apart(vm, callee, &plan, inputs, shape, Destination { targets, axes, mask: mask.map(NdArray::new), wrapping })
}

/// Works the results out in arrays of their own, for just the items that the mask selects, and then stores them.
fn run_apart(
    vm: &mut Vm,
    callee: Callee<'_>,
    plan: &Plan,
    mut inputs: Arrays,
    shape: Shape,
    destination: Destination,
) -> Step {
    if let Some(mask) = &destination.mask {
        for (input, dtype) in inputs.iter_mut().zip(&plan.dtypes) {
            let selected = index::get(vm, &NdArray::new(input.clone()), mask.as_value())?;
            let selected = coerce::array(vm, &selected, None)?;
            *input = ready(vm, plan, selected, dtype)?;
        }
    } else {
        inputs.iter_mut().for_each(|input| *input = input.permuted(&destination.axes));
    }
    let shape = inputs.first().map_or(shape, |input| input.shape().into());
    if let Some(vectorized) = callee.vectorized() {
        return vectorized::start(vm, vectorized, &inputs, shape.iter().product(), destination);
    }
    let (results, faults) = compute(vm, callee, plan, &inputs, &shape)?;
    let value = destination.deliver(vm, results)?;
    settle(vm, callee, plan, faults, callee.definition.name).map(|()| Flow::ready(value))
}

/// An input as the plan's loop takes it.
pub(super) fn ready(vm: &mut Vm, plan: &Plan, array: Array, dtype: &DType) -> PyResult<Array> {
    match plan.body {
        Body::Blocks(_) | Body::Pair(..) => blocks::readable(vm, array, dtype),
        _ => array.into_dtype(vm, dtype),
    }
}

/// Runs a kernel straight into its one output, unless that was given and needs a cast.
fn run_kernel(
    vm: &mut Vm,
    plan: &Plan,
    inputs: &mut [Array],
    outs: &[Option<Array>],
    axes: Option<&[usize]>,
) -> PyResult<Option<(Array, Faults)>> {
    let (Body::Blocks(kernel), [out]) = (plan.body, outs) else { return Ok(None) };
    let dtype = &plan.dtypes[inputs.len()];
    let Some(out) = out else { return blocks::build(vm, kernel, inputs, &plan.dtypes, dtype, axes).map(Some) };
    let is_repeating = out.shape().iter().zip(out.strides()).any(|(&len, &stride)| len > 1 && stride == 0);
    if !out.dtype().same_as(dtype) || is_repeating {
        return Ok(None);
    }
    for input in inputs.iter_mut().filter(|input| input.may_overlap(out) && !input.coincides(out)) {
        *input = input.copy(vm, Order::Keep)?;
    }
    blocks::write(vm, kernel, inputs, &plan.dtypes, out).map(|faults| Some((out.clone(), faults)))
}

/// The results in new arrays. The inputs are [`ready`], and have `shape`.
pub(super) fn compute(
    vm: &mut Vm,
    callee: Callee<'_>,
    plan: &Plan,
    inputs: &[Array],
    shape: &[usize],
) -> PyResult<(Arrays, Faults)> {
    let given = &plan.dtypes[inputs.len()..];
    let kernels = match plan.body {
        Body::Blocks(kernel) => [kernel; 2],
        Body::Pair(first, second) => [first, second],
        Body::Whole(body) => {
            let outputs = given.iter().map(|dtype| Array::zeros(shape, dtype.clone())).collect::<PyResult<Arrays>>()?;
            return body(vm, inputs, &outputs).map(|faults| (outputs, faults));
        }
        _ => return objects::map(vm, callee, plan, inputs, shape).map(|outputs| (outputs, Faults::NONE)),
    };
    let (mut outputs, mut all) = (Arrays::new(), Faults::NONE);
    for (kernel, dtype) in kernels.into_iter().zip(given) {
        let (output, faults) = blocks::build(vm, kernel, inputs, &plan.dtypes, dtype, None)?;
        outputs.push(output);
        all |= faults;
    }
    Ok((outputs, all))
}

/// The inputs of `outer`: the first gets an axis for each of the second's.
pub(super) fn crossed(vm: &mut Vm, first: &Value, second: &Value) -> PyResult<[Value; 2]> {
    let matrix = vm.import_attr("numpy", s!("matrix"))?;
    if vm.is_instance(first, &matrix)? || vm.is_instance(second, &matrix)? {
        return Err(type_error!(
            "outer() was passed a numpy matrix as an argument. Special handling of matrix is removed. Convert to a \
             ndarray via 'matrix.A' "
        ));
    }
    // A scalar has no axes to cross, and a Python number stays weak.
    if [first, second].into_iter().any(|input| coerce::is_weak(input) || input.has_class(&STR)) {
        return Ok([first.clone(), second.clone()]);
    }
    let (first, second) = (coerce::any_array(vm, first, None)?, coerce::any_array(vm, second, None)?);
    let (array, added) = (first.get(), second.borrow().ndim());
    if array.ndim() + added > MAX_DIMENSIONS {
        return Err(value_error!(
            "maximum supported dimension for an ndarray is 64, but `outer()` result would have {}.",
            array.ndim() + added
        ));
    }
    let spread = (array.ndim()..array.ndim() + added).try_fold(array, Array::with_new_axis)?;
    Ok([NdArray::derived(vm, &first, spread)?.into(), second.into()])
}

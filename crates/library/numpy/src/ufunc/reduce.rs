//! `ufunc.reduce`, and what `accumulate` and `reduceat` share with it.

use smallvec::SmallVec;

use super::arguments::{Outs, is_ellipsis, out_array, parse_kind, parse_mask, parse_outs};
use super::catalog::{ADD, MAXIMUM, MINIMUM, MINIMUM_MAXIMUM, MULTIPLY};
use super::definition::Promotion;
use super::elementwise::{layout, ready, settle};
use super::resolve::{Sort, check_casts, resolve, search};
use super::{Callee, Plan, Request, fold, overrides, totals, wrap};
use crate::arguments::{axis_mask, shape_text};
use crate::cast::Operand;
use crate::coerce;
use crate::prelude::*;

/// The arguments of one of the three methods, by the names of its parameters.
pub(super) struct Bound<'a> {
    callee: Callee<'a>,
    names: &'a [&'static Ref<Str>],
    values: SmallVec<[Option<&'a Value>; 7]>,
    outs: Outs,
}

impl<'a> Bound<'a> {
    /// The first `required` parameters are the inputs.
    pub fn new(
        callee: Callee<'a>,
        method: &str,
        names: &'a [&'static Ref<Str>],
        required: usize,
        args: Args<'a>,
    ) -> PyResult<Self> {
        if callee.definition.signature.is_some() {
            return Err(runtime_error!("Reduction not defined on ufunc with signature"));
        } else if callee.nin() != 2 {
            return Err(value_error!("{method} only supported for binary functions"));
        } else if callee.nout() == 0 {
            return Err(value_error!("{method} is not supported for functions returning no value"));
        } else if callee.nout() > 1 && !callee.definition.is(&MINIMUM_MAXIMUM) {
            let name = callee.name();
            return Err(match method {
                "reduce" => {
                    type_error!("{name}.reduce is not supported: the resolved loop does not register a reduction loop")
                }
                _ => value_error!("{method} only supported for functions returning a single value"),
            });
        }
        let (given, most) = (args.positional().len(), names.len());
        if given > most {
            return Err(type_error!(
                "{method}() takes from {required} to {most} positional arguments but {given} were given"
            ));
        }
        let mut values: SmallVec<[_; 7]> = (0..most).map(|index| args.positional().get(index)).collect();
        for (name, value) in args.keywords().iter() {
            let index = names.iter().position(|known| known.as_bytes() == name.as_bytes());
            let index = index.ok_or_else(|| type_error!("{method}() got an unexpected keyword argument '{name}'"))?;
            if values[index].replace(value).is_some() {
                return Err(type_error!(
                    "argument for {method}() given by name ('{name}') and position (position {index})"
                ));
            }
        }
        if let Some(index) = values[..required].iter().position(Option::is_none) {
            return Err(type_error!("{method}() missing required argument '{}' (pos {index})", names[index]));
        }
        let mut this = Self { callee, names, values, outs: Outs::from_elem(Value::none(), callee.nout()) };
        match this.get("out").filter(|out| !out.is_none()) {
            Some(out) if args.keywords().get("out").is_some() => this.outs = parse_outs(out, callee.nout())?,
            Some(out) if is_ellipsis(out) => return Err(type_error!("out=... is only allowed as a keyword argument.")),
            Some(out) if callee.nout() > 1 => this.outs = parse_outs(out, callee.nout())?,
            Some(out) => this.outs.fill(out.clone()),
            None => {}
        }
        Ok(this)
    }

    pub fn get(&self, name: &str) -> Option<&'a Value> {
        self.values[self.names.iter().position(|known| known.as_bytes() == name.as_bytes())?]
    }

    pub fn input(&self, index: usize) -> Value {
        self.values[index].cloned().unwrap_or_default()
    }

    pub fn start_override(&self, vm: &mut Vm, method: &Ref<Str>, required: usize) -> Option<Step> {
        let inputs: SmallVec<[Value; 2]> = (0..required).map(|index| self.input(index)).collect();
        let named =
            self.names.iter().zip(&self.values).skip(required).filter_map(|(&name, &value)| Some((name, value?)));
        let mut named = named.filter(|(name, value)| name.as_bytes() != b"initial" || !is_no_value(value));
        overrides::start(vm, self.callee, method, &inputs, &self.outs, &mut named, self.get("where"))
    }

    pub fn kind(&self, vm: &mut Vm) -> PyResult<Option<Kind>> {
        self.get("dtype").map_or(Ok(None), |dtype| parse_kind(vm, dtype))
    }

    /// Has `work` find each result, given the ufunc for it, its number and its `out`. Stores and wraps them all.
    pub fn finish(
        &self,
        vm: &mut Vm,
        mut work: impl FnMut(&mut Vm, Callee<'a>, usize, Option<&Array>) -> PyResult<Array>,
    ) -> Step {
        let halves = [(&MINIMUM).into(), (&MAXIMUM).into()];
        let callees = if self.outs.len() == 2 { &halves[..] } else { std::slice::from_ref(&self.callee) };
        let mut results = SmallVec::<[(Array, Option<Ref<NdArray>>); 1]>::new();
        for (index, (&callee, out)) in callees.iter().zip(&self.outs).enumerate() {
            let out = out_array(out)?;
            results.push((work(vm, callee, index, out.as_ref().map(|out| out.get()).as_ref())?, out));
        }
        let (hook, wants_scalar) = (wrap::find(vm, &[self.input(0)])?, !self.get("out").is_some_and(is_ellipsis));
        let mut values = Outs::new();
        for (result, out) in results {
            out.as_ref().map_or(Ok(()), |out| out.get().assign(vm, &result))?;
            values.push(wrap::apply(vm, result, out.as_ref(), hook.as_ref(), Value::none(), wants_scalar)?);
        }
        if values.len() == 1 { Ok(Flow::ready(values.remove(0))) } else { Tuple::from_slice(&values).map(Flow::ready) }
    }
}

/// Whether it is `np._NoValue`, which stands for an argument that was left out.
pub(super) fn is_no_value(value: &Value) -> bool {
    !value.is_inline() && value.class().heap().is_some() && value.class().name().as_bytes() == b"_NoValueType"
}

/// Chooses a loop whose result can be its first input again.
pub(super) fn plan(
    vm: &mut Vm,
    callee: Callee<'_>,
    method: &str,
    dtype: &DType,
    out: Option<DType>,
    mut wanted: Option<Kind>,
    rule: Casting,
) -> PyResult<Plan> {
    let definition = callee.definition;
    if wanted.is_none() && out.is_none() && (definition.is(&ADD) || definition.is(&MULTIPLY)) && dtype.size() < 8 {
        wanted = match dtype.kind().family() {
            b'b' | b'i' => Some(Kind::Int64),
            b'u' => Some(Kind::UInt64),
            _ => None,
        };
    }
    let inputs = [Operand::Strong(out.clone().unwrap_or_else(|| dtype.clone())), Operand::Strong(dtype.clone())];
    let (outputs, fixed) = ([out], [wanted, None, wanted]);
    let request = Request { definition, inputs: &inputs, outputs: &outputs, fixed: &fixed };
    let mut plan = resolve(vm, &request)?;
    let result = plan.dtypes[2].kind();
    if plan.dtypes[0].kind() != result && result.is_number() {
        let request = Request { fixed: &[Some(result), None, Some(result)], ..request };
        search(definition, &inputs.each_ref().map(Sort::of), request.fixed).ok_or_else(|| request.no_loop(vm))?;
        plan = resolve(vm, &request)?;
    }
    if !plan.dtypes[0].same_as(&plan.dtypes[2]) || method != "reduce" && !plan.dtypes[0].same_as(&plan.dtypes[1]) {
        let shown = plan.dtypes.iter().map(|dtype| Ok(dtype.repr(vm)?.to_string())).collect::<PyResult<Vec<_>>>()?;
        let (name, shown) = (callee.name(), shown.join(", "));
        return Err(type_error!("the resolved dtypes are not compatible with {name}.{method}. Resolved ({shown})"));
    }
    check_casts(vm, callee, &request, &plan, rule).map(|()| plan)
}

/// A reduction whose arguments are converted.
pub(super) struct Reduction<'a> {
    pub callee: Callee<'a>,
    /// For each axis, whether it is reduced.
    pub axes: &'a [bool],
    pub kind: Option<Kind>,
    pub keepdims: bool,
    /// `Some(None)` starts from the first item, even where the ufunc has an identity.
    pub initial: Option<&'a Value>,
    pub mask: Option<&'a Array>,
}

impl Reduction<'_> {
    /// Objects start from the identity only if there are none.
    fn initial(&self, vm: &mut Vm, dtype: &DType, is_empty: bool) -> PyResult<Option<Array>> {
        if let Some(initial) = self.initial {
            let start = Array::zeros(&[], dtype.clone())?;
            return (!initial.is_none())
                .then(|| crate::scalar::set(vm, &start, 0, initial).map(|()| start))
                .transpose();
        }
        let Some(identity) = self.callee.identity().filter(|_| is_empty || !dtype.has_objects()) else {
            return Ok(None);
        };
        let start = Array::zeros(&[], dtype.clone())?;
        match identity.as_small_int() {
            Some(0) if dtype.kind() != Kind::Object => {}
            Some(number) if dtype.kind().is_integer() => start.assign(vm, &Array::from_slice(&[number])?)?,
            _ => crate::scalar::set(vm, &start, 0, &identity)?,
        }
        Ok(Some(start))
    }

    fn check_out(&self, out: &[usize], shape: &[usize], full: &[usize]) -> PyResult<()> {
        let name = self.callee.name();
        if out.len() != shape.len() {
            let hint = if self.keepdims { " (must match the operand's when keepdims=True)" } else { "" };
            return Err(value_error!(
                "output parameter for reduction operation {name} has the wrong number of dimensions: Found {} but \
                 expected {}{hint}",
                out.len(),
                shape.len()
            ));
        }
        match (0..out.len()).find(|&axis| out[axis] != shape[axis]) {
            None => Ok(()),
            Some(axis) if self.keepdims && self.axes[axis] => Err(value_error!(
                "operand was set up as a reduction along axis {axis}, but the length of the axis is {} (it has to be 1)",
                out[axis]
            )),
            Some(axis) if out[axis] == 1 => Err(value_error!(
                "output operand requires a reduction along dimension {axis}, but the reduction is not enabled. The \
                 dimension size of 1 does not match the expected output shape."
            )),
            Some(_) => Err(cannot_broadcast(out, full)),
        }
    }

    /// The result, in a new array. `out` gives only its dtype and its shape.
    pub fn run(&self, vm: &mut Vm, array: Array, out: Option<&Array>) -> PyResult<Array> {
        let Self { callee, axes, .. } = *self;
        let is_plain = out.is_none() && self.initial.is_none() && self.mask.is_none() && callee.owner.is_none();
        if is_plain
            && self.kind.is_none_or(|kind| kind == array.kind())
            && let Some(totals) = totals::along(vm, callee.definition, &array, axes, self.keepdims)?
        {
            return Ok(totals);
        }
        let plan =
            plan(vm, callee, "reduce", array.dtype(), out.map(|out| out.dtype().clone()), self.kind, Casting::Unsafe)?;
        if !callee.is_reorderable() && axes.iter().filter(|&&is_reduced| is_reduced).count() > 1 {
            let name = callee.name();
            return Err(value_error!(
                "reduction operation '{name}' is not reorderable, so at most one axis may be specified"
            ));
        }
        let lengths = || array.shape().iter().copied().zip(axes.iter().copied());
        let kept: Shape = lengths().map(|(len, is_reduced)| if is_reduced { 1 } else { len }).collect();
        let shape: Shape =
            if self.keepdims { kept.clone() } else { lengths().filter(|it| !it.1).map(|it| it.0).collect() };
        out.map_or(Ok(()), |out| self.check_out(out.shape(), &shape, array.shape()))?;
        let initial = self.initial(vm, &plan.dtypes[0], array.is_empty())?;
        if initial.is_none() && self.mask.is_some() {
            return Err(value_error!(
                "reduction operation '{}' does not have an identity, so to use a where mask one has to specify 'initial'",
                callee.name()
            ));
        } else if initial.is_none() && lengths().any(|(len, is_reduced)| is_reduced && len == 0) {
            return Err(value_error!("zero-size array to reduction operation {} which has no identity", callee.name()));
        }
        let fitted = |mask: &Array| {
            mask.broadcast_to(array.shape()).ok_or_else(|| cannot_broadcast(array.shape(), mask.shape()))
        };
        let mask = self.mask.map(fitted).transpose()?;
        let order = layout(Order::Keep, array.ndim(), [&array].into_iter().chain(&mask));
        let totals = Array::zeros_along(&kept, plan.dtypes[0].clone(), order.as_deref())?;
        let arranged = |array: Array| order.as_ref().map_or_else(|| array.clone(), |order| array.permuted(order));
        let (array, mask) = (arranged(ready(vm, &plan, array, &plan.dtypes[1])?), mask.map(arranged));
        let faults =
            fold::reduce(vm, callee, &plan, &arranged(totals.clone()), &array, initial.as_ref(), mask.as_ref())?;
        settle(vm, callee, &plan, faults, "reduce")?;
        let dropped = (0..axes.len()).rev().filter(|&axis| axes[axis] && !self.keepdims);
        Ok(dropped.fold(totals, |totals, axis| totals.indexed(axis, 0)))
    }
}

pub(super) fn cannot_broadcast(first: &[usize], second: &[usize]) -> PyErr {
    let (first, second) = (shape_text(first), shape_text(second));
    value_error!(
        "operands could not be broadcast together with remapped shapes [original->remapped]: {first} {second} "
    )
}

pub(super) fn start(vm: &mut Vm, callee: Callee<'_>, args: Args<'_>) -> Step {
    let is_logical = callee.definition.promotion == Promotion::Logical;
    if let ([array, axis, rest @ ..], false) = (args.values(), args.has_keywords())
        && let Some(array) = array.exact::<NdArray>().filter(|_| axis.is_none() && array.has_class(&NDARRAY))
        && matches!(rest, [] | [_] | [_, _])
        && rest.iter().enumerate().all(|(index, it)| it.is_none() || index == 0 && is_logical && it.is(BOOL.as_value()))
        && let Some(total) = totals::of_all(vm, callee.definition, array)?
    {
        return total.value(vm).map(Flow::ready);
    }
    let names = [s!("array"), s!("axis"), s!("dtype"), s!("out"), s!("keepdims"), s!("initial"), s!("where")];
    let bound = Bound::new(callee, "reduce", &names, 1, args)?;
    if let Some(step) = bound.start_override(vm, s!("reduce"), 1) {
        return step;
    }
    let kind = bound.kind(vm)?;
    let keepdims = bound.get("keepdims").map_or(Ok(0), |keepdims| vm.to_i64(keepdims))? != 0;
    let (mask, array) = (parse_mask(vm, bound.get("where"))?, coerce::array(vm, &bound.input(0), None)?);
    let axes =
        axis_mask(vm, Some(bound.get("axis").unwrap_or(&Value::int(0))).filter(|axis| !axis.is_none()), array.ndim())?;
    let initial = bound.get("initial").filter(|initial| !is_no_value(initial));
    let pair = initial.and_then(Value::exact::<Tuple>).filter(|_| callee.nout() == 2);
    if pair.is_some_and(|pair| pair.len() != 2) {
        return Err(value_error!("'initial' must be a scalar, or a tuple with one entry per reduction output"));
    }
    bound.finish(vm, |vm, callee, index, out| {
        let initial = pair.map(|pair| &pair[index]).or(initial);
        Reduction { callee, axes: &axes, kind, keepdims, initial, mask: mask.as_ref() }.run(vm, array.clone(), out)
    })
}

impl super::Definition {
    /// Reduces the axes that are marked, and drops them.
    pub fn reduce(&'static self, vm: &mut Vm, array: Array, axes: &[bool]) -> PyResult<Array> {
        Reduction { callee: self.into(), axes, kind: None, keepdims: false, initial: None, mask: None }
            .run(vm, array, None)
    }
}

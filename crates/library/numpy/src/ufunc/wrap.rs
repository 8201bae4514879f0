//! `__array_wrap__`: the class of an operand decides that of the result.

use super::overrides::is_plain;
use super::{Callee, arguments::Options};
use crate::prelude::*;
use crate::scalar;

const SCALAR_PRIORITY: f64 = -1_000_000.0;

/// `__array_priority__`
pub(super) fn priority(vm: &mut Vm, value: &Value, default: f64) -> PyResult<f64> {
    if value.has_class(&NDARRAY) {
        return Ok(0.0);
    }
    match vm.find_attr(value, s!("__array_priority__")).and_then(|found| found.map(|it| vm.to_f64(&it)).transpose()) {
        Err(error) if vm.is_aborting() => Err(error),
        found => Ok(found.ok().flatten().unwrap_or(default)),
    }
}

/// The `__array_wrap__` of the first input with the highest priority. A subclass wins a tie with a plain array.
pub(super) fn find(vm: &mut Vm, inputs: &[Value]) -> PyResult<Option<Value>> {
    if inputs.iter().all(is_plain) {
        return Ok(None);
    }
    let mut best: Option<(f64, Option<Value>)> = None;
    for input in inputs {
        let (rank, wrap) = if input.has_class(&NDARRAY) {
            (0.0, None)
        } else if is_plain(input) || scalar::is_scalar(input) {
            (SCALAR_PRIORITY, None)
        } else if let Some(wrap) =
            vm.find_attr(input, s!("__array_wrap__"))?.filter(|_| input.downcast::<Type>().is_none())
        {
            (priority(vm, input, 0.0)?, Some(wrap))
        } else {
            continue;
        };
        if best.as_ref().is_none_or(|(known, old)| rank > *known || rank == 0.0 && *known == 0.0 && old.is_none()) {
            best = Some((rank, wrap));
        }
    }
    Ok(best.and_then(|(_, wrap)| wrap))
}

/// What is returned for one result: `out` if it was given, and otherwise `array`, wrapped.
pub(super) fn apply(
    vm: &mut Vm,
    array: Array,
    out: Option<&Ref<NdArray>>,
    wrap: Option<&Value>,
    context: Value,
    wants_scalar: bool,
) -> PyResult<Value> {
    let wants_scalar = wants_scalar && array.ndim() == 0;
    match (out, wrap) {
        (Some(out), _) if out.as_value().has_class(&NDARRAY) => Ok(out.to_value()),
        (Some(out), _) => {
            let wrap = vm.get_attr(out.as_value(), s!("__array_wrap__"))?;
            call(vm, &wrap, [out.to_value(), context, false.into()])
        }
        (None, Some(wrap)) => call(vm, wrap, [array.into(), context, wants_scalar.into()]),
        (None, None) if wants_scalar => array.or_scalar(vm),
        (None, None) => Ok(array.into()),
    }
}

/// Older hooks take fewer arguments.
fn call(vm: &mut Vm, wrap: &Value, args: [Value; 3]) -> PyResult<Value> {
    let mut count = args.len();
    let result = loop {
        match vm.call(wrap, &args[..count]) {
            Err(error) if error.is(&exc::TYPE_ERROR) && count > 1 => count -= 1,
            outcome => break outcome?,
        }
    };
    if count < args.len() {
        let message = "__array_wrap__ must accept context and return_scalar arguments (positionally) in the future. \
                       (Deprecated NumPy 2.0)";
        vm.warn(&exc::DEPRECATION_WARNING, message)?;
    }
    Ok(result)
}

/// What it takes to hand back the results of a call.
#[derive(State)]
#[state(name = "numpy.Wrapping")]
pub(super) struct Wrapping {
    pub outs: Vec<Option<Ref<NdArray>>>,
    wrap: Option<Value>,
    /// The ufunc and its arguments, if there is a hook to tell them to.
    context: Option<(Value, Value)>,
    keeps_arrays: bool,
}

impl Wrapping {
    pub fn new(vm: &mut Vm, callee: Callee<'_>, inputs: &[Value], options: Options) -> PyResult<Self> {
        let Options { outs, keeps_arrays, subok, .. } = options;
        let wrap = if subok { find(vm, inputs)? } else { None };
        let mut context = None;
        if wrap.is_some() || outs.iter().flatten().any(|out| !out.as_value().has_class(&NDARRAY)) {
            let mut args = inputs.to_vec();
            if outs.iter().any(Option::is_some) {
                args.extend(outs.iter().map(|out| Value::from(out.clone())));
            }
            context = Some((callee.object(vm)?, Tuple::from_slice(&args)?.into()));
        }
        Ok(Self { outs, wrap, context, keeps_arrays })
    }

    pub fn finish(&self, vm: &mut Vm, results: impl IntoIterator<Item = Array>) -> PyResult<Value> {
        let mut values = smallvec::SmallVec::<[Value; 2]>::new();
        for (index, (array, out)) in results.into_iter().zip(&self.outs).enumerate() {
            let context = self.context.as_ref().map(|(ufunc, args)| tuple![ufunc, args, index]).into();
            values.push(apply(vm, array, out.as_ref(), self.wrap.as_ref(), context, !self.keeps_arrays)?);
        }
        if values.len() == 1 { Ok(values.remove(0)) } else { Tuple::from_slice(&values).map(Value::from) }
    }
}

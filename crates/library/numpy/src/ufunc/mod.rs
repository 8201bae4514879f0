//! Universal functions, and the operators and methods of arrays that stand on them.
//!
//! A call is parsed ([`arguments`]), offered to the operands ([`overrides`]), given a loop ([`resolve`]), run
//! ([`elementwise`] or [`general`]) and wrapped ([`wrap`]). The commonest calls skip all that: see [`direct`] and [`totals`].

mod accumulate;
mod arguments;
mod at;
mod blocks;
pub mod catalog;
mod class;
mod definition;
mod direct;
mod elementwise;
mod errstate;
mod extremes;
mod fold;
mod general;
mod methods;
mod objects;
mod operators;
mod overrides;
mod reduce;
mod resolve;
mod round;
mod statistics;
mod time;
mod totals;
mod vectorized;
mod wrap;

use arguments::Call;
use class::Callee;
pub use definition::{Body, Definition, Identity, Loops, Registration, WholeLoop};
pub use errstate::report;
#[doc(hidden)]
pub use inventory::submit;
pub use montane_arrays::ops::Faults;
pub use operators::{compare, operate, should_defer, ufunc_of};
pub use resolve::{Plan, Request, own_dtype};

use crate::prelude::*;

/// `np.<name>(*args)`, for other natives.
pub fn call(vm: &mut Vm, name: &str, args: &[Value]) -> PyResult<Value> {
    Definition::named(name).ok_or_else(|| system_error!("there is no ufunc '{name}'"))?.call(vm, args)
}

impl Definition {
    /// Calls the ufunc. Outputs may follow the inputs.
    pub fn call(&'static self, vm: &mut Vm, args: &[Value]) -> PyResult<Value> {
        let step = self.start(vm, Args::new(args));
        vm.finish(step)
    }

    #[inline]
    pub fn start(&'static self, vm: &mut Vm, args: Args<'_>) -> Step {
        start(vm, self.into(), args)
    }
}

#[inline]
fn start(vm: &mut Vm, callee: Callee<'_>, args: Args<'_>) -> Step {
    if args.positional().len() > 2 && matches!(callee.definition.name, "maximum" | "minimum") {
        warn_of_third_operand(vm)?;
    }
    let is_positional = match args.keyword_names() {
        [name] => name.as_bytes() == b"out" && args.positional().len() == callee.definition.nin,
        names => names.is_empty(),
    };
    if is_positional && let Some(result) = direct::call(vm, callee.definition, args.values())? {
        return Ok(Flow::ready(result));
    }
    if !args.has_keywords()
        && let Some(result) = crate::products::direct_matmul(vm, callee.definition, args.values())?
    {
        return Ok(Flow::ready(result));
    }
    start_in_full(vm, callee, args)
}

#[inline(never)]
fn start_in_full(vm: &mut Vm, callee: Callee<'_>, args: Args<'_>) -> Step {
    let call = Call::parse(callee, args)?;
    if let Some(step) = call.start_override(vm, s!("__call__")) {
        return step;
    }
    let options = call.options(vm)?;
    match callee.definition.signature {
        Some(_) => general::call(vm, callee, call.inputs, options).map(Flow::ready),
        None => elementwise::start(vm, callee, call.inputs, options),
    }
}

#[cold]
fn warn_of_third_operand(vm: &mut Vm) -> PyResult<()> {
    let message = "Passing more than 2 positional arguments to np.maximum and np.minimum is deprecated. If you meant to \
                       use the third argument as an output, use the `out` keyword argument instead. If you hoped to work \
                       with more than 2 inputs, combine them into a single array and get the extrema for the relevant axis.";
    vm.warn(&exc::DEPRECATION_WARNING, message)
}

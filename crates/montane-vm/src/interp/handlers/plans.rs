//! Calls with keywords or defaults, which match their arguments to a function's parameters only once.
//!
//! Each operand notes its parameter. `y` is the id of the function's body, above a bit for each parameter that is
//! left to its default.

use montane_bytecode::CodeKind;

use super::calls::{MANY, initialise, keywords, operands};
use super::prelude::*;
use super::targets::Target;
use crate::interp::bind::index_of;
use crate::interp::code::Body;

const MAX_PARAMETERS: usize = 24;

/// The handler for the callee, if the arguments fit its named parameters. The caller must install it.
pub(super) unsafe fn choose<T: Target>(at: At, vm: &mut Vm, callee: &Value) -> Option<Handler> {
    let (function, is_bound, handler): (_, _, Handler) = match callee.exact::<Type>() {
        Some(class) if !T::IS_BOUND => (vm.plain_initializer(class)?.clone(), true, of_class::<T>),
        _ => (callee.exact::<Function>()?.clone(), T::IS_BOUND, of_function::<T>),
    };
    let code = function.code();
    let body = code.body(vm).ok()?;
    let (params, names) = (body.bytecode.params, &*body.param_names);
    let (first, keywords) = (usize::from(is_bound), keywords(at));
    let positional = first + usize::from(at.op().c).checked_sub(keywords.len())?;
    let is_plain = body.bytecode.kind == CodeKind::Plain && names.len() == params.count();
    (is_plain && names.len() <= MAX_PARAMETERS && positional <= params.positional as usize).then_some(())?;

    let nameable = params.positional_only as usize;
    let named = keywords.iter().map(|keyword| Some(nameable + index_of(&names[nameable..], keyword)?));
    let mut missing = (1u64 << names.len()) - 1 - first as u64;
    for (operand, parameter) in operands::<MANY>(at).iter().zip((first..positional).map(Some).chain(named)) {
        let parameter = parameter.filter(|parameter| missing >> parameter & 1 == 1)?;
        missing ^= 1 << parameter;
        operand.parameter.set(parameter as u16);
    }
    at.op_mut().y = body.id.checked_mul(1 << MAX_PARAMETERS)? | missing;
    Some(handler)
}

#[inline(always)]
unsafe fn default_of<'a>(function: &'a Function, body: &Body, parameter: usize) -> Option<&'a Value> {
    let positional = body.bytecode.params.positional as usize;
    if parameter < positional {
        let defaults = function.defaults.peek().as_ref()?;
        return defaults.get((defaults.len() + parameter).checked_sub(positional)?);
    }
    let defaults = function.keyword_defaults.peek().as_ref()?.table.try_borrow_unguarded().ok()?;
    defaults.get_name(body.param_names.get(parameter)?)
}

/// The body that the plan is for, if its frame can be pushed at once. Its defaults are then written.
#[inline(always)]
unsafe fn prepare<'a>(at: At, vm: &mut Vm, function: &Function) -> Option<&'a Body> {
    let body =
        function.code.peek().body.get().filter(|body| body.id == at.op().y >> MAX_PARAMETERS && vm.can_push(body))?;
    let mut missing = at.op().y % (1 << MAX_PARAMETERS);
    while missing != 0 {
        let parameter = missing.trailing_zeros() as usize;
        let Some(default) = default_of(function, body, parameter) else {
            (0..parameter).for_each(|index| drop((*vm.stack.top.add(index)).vacate()));
            return None;
        };
        vm.stack.top.add(parameter).write(default.clone());
        missing &= missing - 1;
    }
    Some(&*std::ptr::from_ref::<Body>(body))
}

#[inline(always)]
unsafe fn pass(at: At, registers: *mut Value) {
    for operand in operands::<MANY>(at) {
        registers.add(operand.parameter.get().into()).write(at.read(operand));
    }
}

unsafe fn of_function<T: Target>(at: At, vm: &mut Vm) -> At {
    if let Some(callee) = T::callee(at, vm)
        && let Some(body) = callee.exact::<Function>().and_then(|function| prepare(at, vm, function))
    {
        let function = T::take_callee(at, callee);
        if let Some(receiver) = T::take_receiver(at) {
            vm.stack.top.write(receiver);
        }
        pass(at, vm.stack.top);
        at.save(vm);
        return vm.push_plain(function, body, Link::Store);
    }
    T::miss(at, vm)
}

unsafe fn of_class<T: Target>(at: At, vm: &mut Vm) -> At {
    if let Some(class) = T::callee(at, vm).and_then(Value::exact::<Type>)
        && let Some(init) = vm.plain_initializer(class).cloned()
        && let Some(body) = prepare(at, vm, &init)
    {
        return initialise::<T>(at, vm, class, init, body, |registers| pass(at, registers));
    }
    T::miss(at, vm)
}

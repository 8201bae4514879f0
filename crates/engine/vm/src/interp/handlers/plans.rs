//! Calls with keywords, defaults or extra arguments, which match their arguments to a function's parameters only once.
//!
//! Each operand notes its parameter, and the operation expects the function's body.

use montane_bytecode::CodeKind;

use super::at::MANY;
use super::calls::{initialise, keywords};
use super::prelude::*;
use super::targets::Target;
use crate::builtins::dict::Entry;
use crate::builtins::function::Method;
use crate::builtins::object::Object;
use crate::interp::bind::index_of;
use crate::interp::code::Body;
use crate::interp::views::{Call, Expected};

const MAX_PARAMETERS: usize = Expected::MAX_PARAMETERS;
/// The parameter of an argument that goes to `*args` or `**kwargs`.
const EXTRA: u16 = u16::MAX;

/// The handler for the callee, if the arguments fit its parameters. The caller must install it.
pub(super) unsafe fn choose<T: Target<View = Call>>(
    at: At<Call>,
    vm: &mut Vm,
    callee: &Value,
) -> Option<Handler<Call>> {
    let class = callee.downcast::<Type>().filter(|_| !T::IS_BOUND);
    let method = callee.exact::<Method>().filter(|_| !T::IS_BOUND);
    let direct = method.map_or(callee, |method| &method.function).exact::<Function>();
    let function = class.map_or(direct, |class| vm.plain_initializer(class))?.clone();
    let code = function.code();
    let body = code.body(vm).ok()?;
    let (params, names) = (body.bytecode.params, &*body.param_names);
    let (first, keywords) = (usize::from(T::IS_BOUND || class.is_some() || method.is_some()), keywords(at));
    let (given, named) =
        at.operands::<MANY>().split_at_checked(usize::from(at.view().count).checked_sub(keywords.len())?)?;
    let is_small = names.len() <= MAX_PARAMETERS && given.len() + named.len() <= MAX_PARAMETERS;
    let fits = params.star_args || first + given.len() <= params.positional as usize;
    (body.bytecode.kind == CodeKind::Plain && is_small && fits).then_some(())?;

    let mut missing = (1u64 << names.len()) - 1 - first.min(params.positional as usize) as u64;
    let by_position = (first..).map(|parameter| Some(parameter).filter(|&it| it < params.positional as usize));
    let nameable = params.positional_only as usize;
    let by_name = keywords.iter().map(|keyword| Some(nameable + index_of(&names[nameable..], keyword)?));
    for (operand, parameter) in given.iter().zip(by_position).chain(named.iter().zip(by_name)) {
        if let Some(parameter) = parameter {
            missing = (missing >> parameter & 1 == 1).then_some(missing ^ 1 << parameter)?;
        }
        operand.parameter.set(parameter.map_or(EXTRA, |parameter| parameter as u16));
    }
    let are_distinct = keywords.iter().enumerate().all(|(at, keyword)| index_of(&keywords[..at], keyword).is_none());
    (are_distinct && (params.star_kwargs || named.iter().all(|it| it.parameter.get() != EXTRA))).then_some(())?;
    let chosen = match (class, names.len() == params.count()) {
        (None, true) if method.is_some() => handler(of_method::<T>),
        (None, false) if method.is_some() => return None,
        (None, true) => handler(of_function::<T>),
        (None, false) => handler(of_variadic::<T>),
        (Some(_), true) => handler(of_class::<T>),
        (Some(_), false) => return None,
    };
    at.view_mut().expected = Expected::body(body.id, missing)?;
    Some(chosen)
}

/// # Safety
/// The result is used before anything can change the function's defaults.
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
///
/// # Safety
/// The operation has a plan, and the result is used only while the function lives.
#[inline(always)]
unsafe fn prepare<'a>(at: At<Call>, vm: &mut Vm, function: &Function) -> Option<&'a Body> {
    let body =
        function.code.peek().body.get().filter(|body| body.id == at.view().expected.body_id() && vm.can_push(body))?;
    let mut missing = at.view().expected.defaulted();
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

/// # Safety
/// `prepare` has accepted the body whose registers these are, and no argument is `EXTRA`.
#[inline(always)]
unsafe fn pass(at: At<Call>, registers: *mut Value) {
    for operand in at.operands::<MANY>() {
        registers.add(operand.parameter.get().into()).write(at.read(operand));
    }
}

/// # Safety
/// The plan is for a body with no `*args` or `**kwargs`.
unsafe fn of_function<T: Target<View = Call>>(at: At<Call>, vm: &mut Vm) -> Heavy {
    if let Some(callee) = T::callee(at, vm)
        && let Some(body) = callee.exact::<Function>().and_then(|function| prepare(at, vm, function))
    {
        let function = T::take_callee(at);
        if let Some(receiver) = T::take_receiver(at) {
            vm.stack.top.write(receiver);
        }
        pass(at, vm.stack.top);
        at.save(vm);
        return vm.push_plain(function, body, Link::Store).heavy_run();
    }
    T::miss(at, vm)
}

/// # Safety
/// As for [`of_function`].
unsafe fn of_method<T: Target<View = Call>>(at: At<Call>, vm: &mut Vm) -> Heavy {
    if let Some(method) = T::callee(at, vm).and_then(Value::exact::<Method>)
        && let Some(body) = method.function.exact::<Function>().and_then(|function| prepare(at, vm, function))
    {
        let function = method.function.clone();
        vm.stack.top.write(method.receiver.clone());
        drop(T::take_callee(at));
        pass(at, vm.stack.top);
        at.save(vm);
        return vm.push_plain(function, body, Link::Store).heavy_run();
    }
    T::miss(at, vm)
}

/// # Safety
/// The operation has a plan.
unsafe fn of_variadic<T: Target<View = Call>>(at: At<Call>, vm: &mut Vm) -> Heavy {
    let Some(callee) = T::callee(at, vm) else { return T::miss(at, vm) };
    let Some(body) = callee.exact::<Function>().and_then(|function| prepare(at, vm, function)) else {
        return T::miss(at, vm);
    };
    let (function, mut receiver) = (T::take_callee(at), T::take_receiver(at));
    let (params, registers, keywords) = (body.bytecode.params, vm.stack.top, keywords(at));
    if let Some(receiver) = receiver.take_if(|_| params.positional > 0) {
        registers.write(receiver);
    }
    let (given, named) = at.operands::<MANY>().split_at(usize::from(at.view().count) - keywords.len());
    let (given, extra) = given.split_at(given.iter().take_while(|it| it.parameter.get() != EXTRA).count());
    given.iter().for_each(|operand| registers.add(operand.parameter.get().into()).write(at.read(operand)));
    if params.star_args {
        let skipped = usize::from(receiver.is_some());
        let item = |index: usize| receiver.take().unwrap_or_else(|| at.read(&extra[index - skipped]));
        registers.add(body.param_names.len()).write(Tuple::small(skipped + extra.len(), item).into());
    }
    let others = params.star_kwargs.then(Dict::empty);
    for (operand, keyword) in named.iter().zip(keywords) {
        match (operand.parameter.get(), &others) {
            // A table this small cannot be refused.
            (EXTRA, Some(others)) => drop(others.table_mut().push(Entry {
                hash: keyword.hash(),
                key: keyword.into(),
                value: at.read(operand),
            })),
            (parameter, _) => registers.add(parameter.into()).write(at.read(operand)),
        }
    }
    if let Some(others) = others {
        registers.add(params.count() - 1).write(others.into());
    }
    at.save(vm);
    vm.push_plain(function, body, Link::Store).heavy_run()
}

/// # Safety
/// As for [`of_function`].
unsafe fn of_class<T: Target<View = Call>>(at: At<Call>, vm: &mut Vm) -> Heavy {
    if let Some(class) = T::callee(at, vm).and_then(Value::downcast::<Type>)
        && let Some(init) = vm.plain_initializer(class).cloned()
        && let Some(body) = prepare(at, vm, &init)
    {
        let instance = Ref::with_trailer(class, Object, 0);
        return initialise::<T>(at, vm, instance.into(), init, body, |registers| pass(at, registers));
    }
    T::miss(at, vm)
}

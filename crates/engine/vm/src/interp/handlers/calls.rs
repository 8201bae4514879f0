//! Calls.

use std::ptr;

use montane_bytecode::CodeKind;

use super::at::MANY;
use super::prelude::*;
use super::targets::{Caller, Direct, Pair, Target};
use super::{plans, pure, shortcuts};
use crate::builtins::class::TYPE;
use crate::builtins::function::Method;
use crate::builtins::generator::Generator;
use crate::builtins::object::Object;
use crate::builtins::range::RANGE;
use crate::interp::code::Body;
use crate::interp::op::Operand;
use crate::interp::views::{Call, CallForm, Intrinsic, Listed};
use crate::native::{Borrowed, Def, Native};

/// # Safety
/// The names live as long as the operation.
#[inline(always)]
pub(super) unsafe fn keywords<'a>(call: At<Call>) -> &'a [Ref<Str>] {
    if call.view().form != CallForm::WithKeywords {
        return &[];
    }
    let Operand { offset, mask: count, .. } = *call.operands::<MANY>().as_ptr_range().end;
    std::slice::from_raw_parts(ptr::with_exposed_provenance(offset), count)
}

#[cold]
#[inline(never)]
pub unsafe fn adapt(at: At<Call>, vm: &mut Vm) -> Heavy {
    let callee = at.source::<ANY>(B);
    let chosen = match at.op().mode(B) {
        TAKE => choose_or_plan::<Direct<TAKE>>(at, vm, callee),
        KEEP => choose_or_plan::<Direct<KEEP>>(at, vm, callee),
        _ => None,
    };
    at.install(chosen.unwrap_or(handler(any::<false>)));
    any::<false>(at, vm)
}

/// # Safety
/// `b` is the first of a pair of registers.
#[cold]
#[inline(never)]
pub unsafe fn adapt_method(at: At<Call>, vm: &mut Vm) -> Heavy {
    let chosen = match Pair::<true>::callee(at, vm) {
        Some(callee) => choose_or_plan::<Pair<true>>(at, vm, callee),
        None => choose_or_plan::<Pair<false>>(at, vm, at.source::<TAKE>(B)),
    };
    at.install(chosen.unwrap_or(handler(any::<true>)));
    any::<true>(at, vm)
}

/// A call that keeps meeting other callees is left to [`any`], which costs less than choosing again.
unsafe fn choose_or_plan<T: Target<View = Call>>(at: At<Call>, vm: &mut Vm, callee: &Value) -> Option<Handler<Call>> {
    let body = callee.exact::<Function>().and_then(|function| function.code.peek().body.get());
    let is_passing = vm.heap().fuel.get() <= 0 || body.is_some_and(|body| !vm.can_push(body));
    at.view_mut().choices = at.view().choices.checked_add(u8::from(!is_passing))?;
    let chosen = if at.view().form == CallForm::WithKeywords { None } else { choose::<T>(at, vm, callee) };
    chosen.or_else(|| plans::choose::<T>(at, vm, callee))
}

/// The handler for a call without keywords, if there is a better one than [`any`]. The caller must install it.
///
/// # Safety
/// The call has no keywords, and `T` fits the operation.
pub(super) unsafe fn choose<T: Target>(at: At<T::View>, vm: &mut Vm, callee: &Value) -> Option<Handler<T::View>> {
    let count = usize::from(T::call(at).view().count);
    at.view_mut().remember(callee);
    if let Some(function) = callee.exact::<Function>() {
        let code = function.code();
        return (code.positional_params() == Some(count + usize::from(T::IS_BOUND))).then(|| {
            match code.plain_params() {
                Some(_) => variant!(python [T,], count => [0 1 2 3 MANY]),
                None => handler(generator::<T>),
            }
        });
    }
    let is_few_and_static = count <= 3 && !callee.is_counted();
    if let Some(function) = callee.exact::<Native>().filter(|_| is_few_and_static) {
        return shortcuts::choose::<T>(function.def.shortcut, count)
            .or(Some(variant!(native [T,], count => [0 1 2 3])));
    }
    if const { !T::IS_BOUND }
        && let Some(class) = callee.downcast::<Type>()
    {
        if class.is(&TYPE) {
            return (count == 1).then_some(handler(shortcuts::type_of::<T>));
        }
        if class.is(&RANGE) && (1..=3).contains(&count) && T::call(at).view().form == CallForm::Iterated {
            use shortcuts::iterate_range;
            return Some(variant!(iterate_range [T,], count => [1 2 3]));
        }
        if is_few_and_static && class.native_constructors()[0].is_some() {
            return pure::of_class::<T>(class, count).or(Some(variant!(builtin_class [T,], count => [0 1 2 3])));
        }
        if count == 0 && vm.is_bare(class) {
            return Some(handler(bare_class::<T>));
        }
        let is_plain = vm.plain_initializer(class)?.code().plain_params() == Some(count + 1);
        return is_plain.then_some(variant!(python_class [T,], count => [1 2 3 MANY]));
    }
    if const { !T::IS_BOUND } {
        if let Some(function) = callee.exact::<Method>().and_then(|method| method.function.exact::<Function>()) {
            return (function.code().plain_params() == Some(count + 1)).then_some(handler(bound_method::<T>));
        }
        if count <= 3 && callee.exact::<Native>().is_some_and(|native| native.receiver.is_some()) {
            return Some(variant!(bound_native [T,], count => [0 1 2 3]));
        }
        if count <= 3 && native_call(vm, callee).is_some() {
            return Some(variant!(native_object [T,], count => [0 1 2 3]));
        }
    }
    None
}

/// Moves the arguments of `call` to the registers of its callee.
///
/// # Safety
/// From `place` on there are enough registers, all unbound.
#[inline(always)]
unsafe fn pass(call: At<Call>, mut place: *mut Value, first: Option<Value>, operands: &[Operand]) {
    if let Some(first) = first {
        place.write(first);
        place = place.add(1);
    }
    for (index, operand) in operands.iter().enumerate() {
        place.add(index).write(call.read(operand));
    }
}

unsafe fn python<T: Target, const COUNT: usize>(at: At<T::View>, vm: &mut Vm) -> Light {
    let operands = T::call(at).operands::<COUNT>();
    if let Some(callee) = T::callee(at, vm)
        && let Some(body) = vm.plain_body(callee, operands.len() + usize::from(T::IS_BOUND))
    {
        let function = T::take_callee(at);
        pass(T::call(at), vm.stack.top, T::take_receiver(at), operands);
        T::call(at).save(vm);
        return vm.push_plain(function, body, Link::Store).light_run(vm);
    }
    T::miss(at, vm).into()
}

unsafe fn bound_method<T: Target>(at: At<T::View>, vm: &mut Vm) -> Heavy {
    let operands = T::call(at).operands::<MANY>();
    if let Some(callee) = T::callee(at, vm)
        && let Some(method) = callee.exact::<Method>()
        && let Some(body) = vm.plain_body(&method.function, operands.len() + 1)
    {
        let (function, receiver) = (method.function.clone(), method.receiver.clone());
        drop(T::take_callee(at));
        pass(T::call(at), vm.stack.top, Some(receiver), operands);
        T::call(at).save(vm);
        return vm.push_plain(function, body, Link::Store).heavy_run();
    }
    T::miss(at, vm)
}

/// A class that leaves `__init__` to `object`.
///
/// # Safety
/// The call has no operands.
unsafe fn bare_class<T: Target>(at: At<T::View>, vm: &mut Vm) -> Heavy {
    if let Some(class) = T::callee(at, vm).and_then(Value::downcast::<Type>)
        && vm.is_bare(class)
        && !vm.is_out_of_fuel()
    {
        let instance = Ref::with_trailer(class, Object, 0);
        drop(T::take_callee(at));
        return T::call(at).heavy_store(instance.into());
    }
    T::miss(at, vm)
}

unsafe fn python_class<T: Target, const COUNT: usize>(at: At<T::View>, vm: &mut Vm) -> Heavy {
    let operands = T::call(at).operands::<COUNT>();
    if let Some(class) = T::callee(at, vm).and_then(Value::downcast::<Type>)
        && let Some(init) = vm.plain_initializer(class).cloned()
        && let Some(body) = vm.plain_body(init.as_value(), operands.len() + 1)
    {
        let instance = Ref::with_trailer(class, Object, 0);
        return initialise::<T>(at, vm, instance.into(), init, body, |first| {
            pass(T::call(at), first.add(1), None, operands)
        });
    }
    T::miss(at, vm)
}

/// Pushes the frame of the `__init__` of a new instance, whose other arguments `fill` writes.
///
/// # Safety
/// `can_push` has accepted `body`, which is that of `init`.
#[inline(always)]
pub(super) unsafe fn initialise<T: Target>(
    at: At<T::View>,
    vm: &mut Vm,
    instance: Value,
    init: Ref<Function>,
    body: &Body,
    fill: impl FnOnce(*mut Value),
) -> Heavy {
    if !T::View::IS_FUSED {
        drop(T::take_callee(at));
    }
    vm.stack.top.write(instance.clone());
    fill(vm.stack.top);
    T::call(at).save(vm);
    let entered = vm.push_plain(init.into(), body, Link::Init);
    (&raw mut (*vm.stack.frames.top()).held).write(instance);
    entered.heavy_run()
}

/// A function whose call makes a generator or a coroutine.
unsafe fn generator<T: Target>(at: At<T::View>, vm: &mut Vm) -> Heavy {
    let (call, operands) = (T::call(at), T::call(at).operands::<MANY>());
    if let Some(callee) = T::callee(at, vm)
        && let Some(function) = callee.exact::<Function>().cloned()
        && let code = function.code()
        && code.bytecode.kind != CodeKind::Plain
        && code.positional_params() == Some(operands.len() + usize::from(T::IS_BOUND))
        && vm.heap().fuel.get() > 0
    {
        drop(T::take_callee(at));
        let mut registers = HeapVec::unbound(code.bytecode.registers as usize);
        pass(call, registers.as_mut_ptr(), T::take_receiver(at), operands);
        vm.burn();
        call.save(vm);
        return call.heavy_store_step(vm, Generator::new(function, code, Slot::wrap_all(registers)).map(Flow::ready));
    }
    T::miss(at, vm)
}

/// Makes a native call on copies of the bits `first` and of the operands, which their registers keep alive.
///
/// # Safety
/// The operation is not out of fuel, and something keeps `first` alive.
#[inline(always)]
unsafe fn lend<T: Target, const COUNT: usize>(
    at: At<T::View>,
    vm: &mut Vm,
    first: Option<u64>,
    start: impl FnOnce(&mut Vm, &[Value]) -> Step,
) -> Heavy {
    #[repr(C)]
    struct Row<const COUNT: usize>(u64, [u64; COUNT]);

    let (call, skipped) = (T::call(at), usize::from(first.is_none()));
    let operands = call.operands::<COUNT>();
    let row = Row::<COUNT>(first.unwrap_or(0), std::array::from_fn(|index| call.peek(&operands[index]).bits()));
    call.save(vm);
    let step =
        start(vm, std::slice::from_raw_parts((&raw const row).cast::<Value>().add(skipped), COUNT + 1 - skipped));
    call.release(call.operands::<COUNT>());
    drop(T::spend_receiver(at));
    call.heavy_store_step(vm, step)
}

/// # Safety
/// The remembered callee is a static native function.
#[inline(never)]
pub(super) unsafe fn native<T: Target, const COUNT: usize>(at: At<T::View>, vm: &mut Vm) -> Heavy {
    let Some(callee) = T::chosen(at, vm).filter(|_| !vm.is_out_of_fuel()) else { return T::miss(at, vm) };
    let def = Ref::<Native>::cast(callee).def;
    T::forget_callee(at);
    lend::<T, COUNT>(at, vm, T::receiver(at).map(Value::bits), |vm, values| (def.call)(vm, def, Args::new(values)))
}

unsafe fn bound_native<T: Target, const COUNT: usize>(at: At<T::View>, vm: &mut Vm) -> Heavy {
    if let Some(callee) = T::callee(at, vm).filter(|_| !vm.is_out_of_fuel())
        && callee.exact::<Native>().is_some_and(|native| native.receiver.is_some())
    {
        let callee = T::take_callee(at);
        let Native { def, receiver } = &**Ref::<Native>::cast(&callee);
        return lend::<T, COUNT>(at, vm, receiver.as_ref().map(Value::bits), |vm, values| {
            (def.call)(vm, def, Args::new(values))
        });
    }
    T::miss(at, vm)
}

/// The `__call__` of an object such as a cached function.
#[inline(always)]
fn native_call(vm: &mut Vm, callee: &Value) -> Option<&'static Def> {
    (callee.kind() == Kind::Other && callee.downcast::<Type>().is_none()).then_some(())?;
    Some(vm.special_method(callee, s!("__call__"))?.exact::<Native>()?.def)
}

unsafe fn native_object<T: Target, const COUNT: usize>(at: At<T::View>, vm: &mut Vm) -> Heavy {
    if let Some(callee) = T::callee(at, vm).filter(|_| !vm.is_out_of_fuel() && vm.has_stack())
        && let Some(def) = native_call(vm, callee)
    {
        let callee = T::take_callee(at);
        return lend::<T, COUNT>(at, vm, Some(callee.bits()), |vm, values| (def.call)(vm, def, Args::new(values)));
    }
    T::miss(at, vm)
}

/// # Safety
/// The remembered callee is a static class.
#[inline(never)]
pub(super) unsafe fn builtin_class<T: Target, const COUNT: usize>(at: At<T::View>, vm: &mut Vm) -> Heavy {
    let Some(callee) = T::chosen(at, vm).filter(|_| !vm.is_out_of_fuel()) else { return T::miss(at, vm) };
    let class = Ref::<Type>::cast(callee).clone();
    T::forget_callee(at);
    lend::<T, COUNT>(at, vm, Some(class.as_value().bits()), |vm, values| {
        vm.start_builtin_class(&class, Args::new(values))
    })
}

/// Any call, of a method's pair or of `b`.
///
/// # Safety
/// `b` is the first of a pair of registers, if `OF_PAIR`.
#[inline(never)]
pub unsafe fn any<const OF_PAIR: bool>(at: At<Call>, vm: &mut Vm) -> Heavy {
    at.heavy_calling(vm, |vm| {
        let (operands, mut values) = (at.operands::<MANY>(), Borrowed::new());
        if let Some(receiver) = Pair::<OF_PAIR>::receiver(at).filter(|receiver| !receiver.is_empty()) {
            values.push(receiver);
        }
        operands.iter().for_each(|operand| values.push(at.peek(operand)));
        let step = vm.enter_call(at.source::<ANY>(B), Args::with_keywords(&values, keywords(at)), Link::Store);
        at.release(operands);
        drop((at.spend::<ANY>(B), Pair::<OF_PAIR>::spend_receiver(at)));
        at.heavy_store_step(vm, step)
    })
}

/// The operands are the callee, the iterable of arguments and perhaps the mapping of keywords.
pub unsafe fn spread(at: At<Listed>, vm: &mut Vm) -> Heavy {
    at.heavy_gather(vm, |vm, operands| {
        let (callee, positional) = (at.peek(&operands[0]), at.peek(&operands[1]));
        vm.call_spread(callee, positional, operands.get(2).map(|keywords| at.peek(keywords)), Some(Link::Store))
    })
}

pub unsafe fn intrinsic(at: At<Intrinsic>, vm: &mut Vm) -> Heavy {
    at.heavy_gather(vm, |vm, operands| {
        let mut values = Borrowed::new();
        operands.iter().for_each(|operand| values.push(at.peek(operand)));
        // SAFETY: the function is static, so its bits carry no count.
        vm.start_call(&Value::from_bits(at.view().function), &values)
    })
}

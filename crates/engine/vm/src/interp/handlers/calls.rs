//! Calls. `x` points at the `c` operands, after which a call with keywords has one more: their names and count.

use std::ptr;

use montane_bytecode::CodeKind;

use super::prelude::*;
use super::targets::{Direct, Pair, Target};
use super::{plans, pure, shortcuts};
use crate::builtins::class::TYPE;
use crate::builtins::function::Method;
use crate::builtins::generator::Generator;
use crate::builtins::object::Object;
use crate::builtins::range::RANGE;
use crate::interp::code::Body;
use crate::interp::op::Operand;
use crate::native::{Borrowed, Def, Native};

/// More operands than any variant unrolls.
pub(super) const MANY: usize = usize::MAX;

#[inline(always)]
pub(super) unsafe fn operands<'a, const COUNT: usize>(call: At) -> &'a [Operand] {
    call.operands(if COUNT == MANY { call.op().c.into() } else { COUNT })
}

#[inline(always)]
pub(super) unsafe fn keywords<'a>(call: At) -> &'a [Ref<Str>] {
    if !call.op().has(flag::WHEN) {
        return &[];
    }
    let Operand { offset, mask: count, .. } = *operands::<MANY>(call).as_ptr_range().end;
    std::slice::from_raw_parts(ptr::with_exposed_provenance(offset), count)
}

#[cold]
#[inline(never)]
pub unsafe fn adapt(at: At, vm: &mut Vm) -> At {
    let callee = at.source::<ANY>(B);
    let chosen = match at.op().mode(B) {
        TAKE => choose_or_plan::<Direct<TAKE>>(at, vm, callee),
        KEEP => choose_or_plan::<Direct<KEEP>>(at, vm, callee),
        _ => None,
    };
    at.install(chosen.unwrap_or(any::<false>));
    any::<false>(at, vm)
}

#[cold]
#[inline(never)]
pub unsafe fn adapt_method(at: At, vm: &mut Vm) -> At {
    let chosen = match Pair::<true>::callee(at, vm) {
        Some(callee) => choose_or_plan::<Pair<true>>(at, vm, callee),
        None => choose_or_plan::<Pair<false>>(at, vm, at.source::<TAKE>(B)),
    };
    at.install(chosen.unwrap_or(any::<true>));
    any::<true>(at, vm)
}

/// A call that keeps meeting other callees is left to [`any`], which costs less than choosing again.
unsafe fn choose_or_plan<T: Target>(at: At, vm: &mut Vm, callee: &Value) -> Option<Handler> {
    let body = callee.exact::<Function>().and_then(|function| function.code.peek().body.get());
    let is_passing = vm.heap().fuel.get() <= 0 || body.is_some_and(|body| !vm.can_push(body));
    at.op_mut().detail = at.op().detail.checked_add(u8::from(!is_passing))?;
    let chosen = if at.op().has(flag::WHEN) { None } else { choose::<T>(at, vm, callee) };
    chosen.or_else(|| plans::choose::<T>(at, vm, callee))
}

/// The handler for a call without keywords, if there is a better one than [`any`]. The caller must install it.
pub(super) unsafe fn choose<T: Target>(at: At, vm: &mut Vm, callee: &Value) -> Option<Handler> {
    let count = usize::from(T::call(at).op().c);
    T::remember(at, callee);
    if let Some(function) = callee.exact::<Function>() {
        let code = function.code();
        return (code.positional_params() == Some(count + usize::from(T::IS_BOUND))).then(|| {
            match code.plain_params() {
                Some(_) => variant!(python [T,], count => [0 1 2 3 MANY]),
                None => generator::<T>,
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
            return (count == 1).then_some(shortcuts::type_of::<T>);
        }
        if class.is(&RANGE) && (1..=3).contains(&count) && T::call(at).op().has(flag::ITERATED) {
            use shortcuts::iterate_range;
            return Some(variant!(iterate_range [T,], count => [1 2 3]));
        }
        if is_few_and_static && class.native_constructors()[0].is_some() {
            return pure::of_class::<T>(class, count).or(Some(variant!(builtin_class [T,], count => [0 1 2 3])));
        }
        if count == 0 && vm.is_bare(class) {
            return Some(bare_class::<T>);
        }
        let is_plain = vm.plain_initializer(class)?.code().plain_params() == Some(count + 1);
        return is_plain.then_some(variant!(python_class [T,], count => [1 2 3 MANY]));
    }
    if const { !T::IS_BOUND } {
        if let Some(function) = callee.exact::<Method>().and_then(|method| method.function.exact::<Function>()) {
            return (function.code().plain_params() == Some(count + 1)).then_some(bound_method::<T>);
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
#[inline(always)]
unsafe fn pass(call: At, mut place: *mut Value, first: Option<Value>, operands: &[Operand]) {
    if let Some(first) = first {
        place.write(first);
        place = place.add(1);
    }
    for (index, operand) in operands.iter().enumerate() {
        place.add(index).write(call.read(operand));
    }
}

unsafe fn python<T: Target, const COUNT: usize>(at: At, vm: &mut Vm) -> At {
    let operands = operands::<COUNT>(T::call(at));
    if let Some(callee) = T::callee(at, vm)
        && let Some(body) = vm.plain_body(callee, operands.len() + usize::from(T::IS_BOUND))
    {
        let function = T::take_callee(at, callee);
        pass(T::call(at), vm.stack.top, T::take_receiver(at), operands);
        T::call(at).save(vm);
        return vm.push_plain(function, body, Link::Store).go(vm);
    }
    T::miss(at, vm)
}

unsafe fn bound_method<T: Target>(at: At, vm: &mut Vm) -> At {
    let operands = operands::<MANY>(T::call(at));
    if let Some(callee) = T::callee(at, vm)
        && let Some(method) = callee.exact::<Method>()
        && let Some(body) = vm.plain_body(&method.function, operands.len() + 1)
    {
        let (function, receiver) = (method.function.clone(), method.receiver.clone());
        drop(T::take_callee(at, callee));
        pass(T::call(at), vm.stack.top, Some(receiver), operands);
        T::call(at).save(vm);
        return vm.push_plain(function, body, Link::Store);
    }
    T::miss(at, vm)
}

/// A class that leaves `__init__` to `object`.
unsafe fn bare_class<T: Target>(at: At, vm: &mut Vm) -> At {
    if let Some(class) = T::callee(at, vm).and_then(Value::downcast::<Type>)
        && vm.is_bare(class)
        && !vm.is_out_of_fuel()
    {
        let instance = Ref::with_trailer(class, Object, 0);
        drop(T::take_callee(at, class.as_value()));
        return T::call(at).finish(instance.into());
    }
    T::miss(at, vm)
}

unsafe fn python_class<T: Target, const COUNT: usize>(at: At, vm: &mut Vm) -> At {
    let operands = operands::<COUNT>(T::call(at));
    if let Some(class) = T::callee(at, vm).and_then(Value::downcast::<Type>)
        && let Some(init) = vm.plain_initializer(class).cloned()
        && let Some(body) = vm.plain_body(init.as_value(), operands.len() + 1)
    {
        return initialise::<T>(at, vm, class, init, body, |first| pass(T::call(at), first.add(1), None, operands));
    }
    T::miss(at, vm)
}

/// Makes an instance, and pushes the frame of its `__init__`, whose other arguments `fill` writes.
#[inline(always)]
pub(super) unsafe fn initialise<T: Target>(
    at: At,
    vm: &mut Vm,
    class: &Ref<Type>,
    init: Ref<Function>,
    body: &Body,
    fill: impl FnOnce(*mut Value),
) -> At {
    let instance = Value::from(Ref::with_trailer(class, Object, 0));
    if !T::IS_FUSED {
        drop(T::take_callee(at, class.as_value()));
    }
    vm.stack.top.write(instance.clone());
    fill(vm.stack.top);
    T::call(at).save(vm);
    let entered = vm.push_plain(init.into(), body, Link::Init);
    (&raw mut (*vm.stack.frames.top()).held).write(instance);
    entered
}

/// A function whose call makes a generator or a coroutine.
unsafe fn generator<T: Target>(at: At, vm: &mut Vm) -> At {
    let (call, operands) = (T::call(at), operands::<MANY>(T::call(at)));
    if let Some(callee) = T::callee(at, vm)
        && let Some(function) = callee.exact::<Function>().cloned()
        && let code = function.code()
        && code.bytecode.kind != CodeKind::Plain
        && code.positional_params() == Some(operands.len() + usize::from(T::IS_BOUND))
        && vm.heap().fuel.get() > 0
    {
        drop(T::take_callee(at, callee));
        let mut registers = HeapVec::unbound(code.bytecode.registers as usize);
        pass(call, registers.as_mut_ptr(), T::take_receiver(at), operands);
        vm.burn();
        call.save(vm);
        return call.conclude(vm, Generator::new(function, code, Slot::wrap_all(registers)).map(Flow::ready));
    }
    T::miss(at, vm)
}

/// Makes a native call on copies of `first` and the operands, which their registers keep alive.
#[inline(always)]
unsafe fn lend<T: Target, const COUNT: usize>(
    at: At,
    vm: &mut Vm,
    first: Option<&Value>,
    start: impl FnOnce(&mut Vm, &[Value]) -> Step,
) -> At {
    #[repr(C)]
    struct Row<const COUNT: usize>(u64, [u64; COUNT]);

    let (call, skipped) = (T::call(at), usize::from(first.is_none()));
    let operands = operands::<COUNT>(call);
    let row =
        Row::<COUNT>(first.map_or(0, Value::bits), std::array::from_fn(|index| call.peek(&operands[index]).bits()));
    call.save(vm);
    let step =
        start(vm, std::slice::from_raw_parts((&raw const row).cast::<Value>().add(skipped), COUNT + 1 - skipped));
    call.release(self::operands::<COUNT>(call));
    drop(T::spend_receiver(at));
    call.conclude(vm, step)
}

#[inline(never)]
pub(super) unsafe fn native<T: Target, const COUNT: usize>(at: At, vm: &mut Vm) -> At {
    let Some(callee) = T::chosen(at, vm).filter(|_| !vm.is_out_of_fuel()) else { return T::miss(at, vm) };
    let def = Ref::<Native>::cast(callee).def;
    T::forget_callee(at, callee);
    lend::<T, COUNT>(at, vm, T::receiver(at), |vm, values| (def.call)(vm, def, Args::new(values)))
}

unsafe fn bound_native<T: Target, const COUNT: usize>(at: At, vm: &mut Vm) -> At {
    if let Some(callee) = T::callee(at, vm).filter(|_| !vm.is_out_of_fuel())
        && callee.exact::<Native>().is_some_and(|native| native.receiver.is_some())
    {
        let callee = T::take_callee(at, callee);
        let Native { def, receiver } = &**Ref::<Native>::cast(&callee);
        return lend::<T, COUNT>(at, vm, receiver.as_ref(), |vm, values| (def.call)(vm, def, Args::new(values)));
    }
    T::miss(at, vm)
}

/// The `__call__` of an object such as a cached function.
#[inline(always)]
fn native_call(vm: &mut Vm, callee: &Value) -> Option<&'static Def> {
    (callee.kind() == Kind::Other && callee.downcast::<Type>().is_none()).then_some(())?;
    Some(vm.special_method(callee, s!("__call__"))?.exact::<Native>()?.def)
}

unsafe fn native_object<T: Target, const COUNT: usize>(at: At, vm: &mut Vm) -> At {
    if let Some(callee) = T::callee(at, vm).filter(|_| !vm.is_out_of_fuel() && vm.has_stack())
        && let Some(def) = native_call(vm, callee)
    {
        let callee = T::take_callee(at, callee);
        return lend::<T, COUNT>(at, vm, Some(&callee), |vm, values| (def.call)(vm, def, Args::new(values)));
    }
    T::miss(at, vm)
}

#[inline(never)]
pub(super) unsafe fn builtin_class<T: Target, const COUNT: usize>(at: At, vm: &mut Vm) -> At {
    let Some(callee) = T::chosen(at, vm).filter(|_| !vm.is_out_of_fuel()) else { return T::miss(at, vm) };
    let class = Ref::<Type>::cast(callee).clone();
    T::forget_callee(at, callee);
    lend::<T, COUNT>(at, vm, Some(class.as_value()), |vm, values| vm.start_builtin_class(&class, Args::new(values)))
}

/// Any call, of a method's pair or of `b`.
#[inline(never)]
pub unsafe fn any<const OF_PAIR: bool>(at: At, vm: &mut Vm) -> At {
    if vm.is_out_of_fuel() {
        return portable(at, vm);
    }
    let (operands, mut values) = (operands::<MANY>(at), Borrowed::new());
    if let Some(receiver) = Pair::<OF_PAIR>::receiver(at).filter(|receiver| !receiver.is_empty()) {
        values.push(receiver);
    }
    operands.iter().for_each(|operand| values.push(at.peek(operand)));
    at.save(vm);
    let step = vm.enter_call(at.source::<ANY>(B), Args::with_keywords(&values, keywords(at)), Link::Store);
    at.release(operands);
    drop((at.spend::<ANY>(B), Pair::<OF_PAIR>::spend_receiver(at)));
    at.conclude(vm, step)
}

/// The operands are the callee, the iterable of arguments and, if `c` is three, the mapping of keywords.
pub unsafe fn spread(at: At, vm: &mut Vm) -> At {
    if vm.is_out_of_fuel() {
        return portable(at, vm);
    }
    let operands = operands::<MANY>(at);
    at.save(vm);
    let (callee, positional) = (at.peek(&operands[0]), at.peek(&operands[1]));
    let step = vm.call_spread(callee, positional, operands.get(2).map(|keywords| at.peek(keywords)), Some(Link::Store));
    at.release(operands);
    at.conclude(vm, step)
}

/// `y` is the intrinsic, which is static.
pub unsafe fn intrinsic(at: At, vm: &mut Vm) -> At {
    if vm.is_out_of_fuel() {
        return portable(at, vm);
    }
    let (operands, mut values) = (operands::<MANY>(at), Borrowed::new());
    operands.iter().for_each(|operand| values.push(at.peek(operand)));
    at.save(vm);
    let step = vm.start_call(&Value::from_bits(at.op().y), &values);
    at.release(operands);
    at.conclude(vm, step)
}

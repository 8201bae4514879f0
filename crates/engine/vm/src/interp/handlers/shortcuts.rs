//! The common cases of the commonest native functions. Each leaves the others to an ordinary native call.

use super::calls::{builtin_class, native, operands};
use super::generators::enter_suspended;
use super::prelude::*;
use super::pure;
use super::sequences::lengthen;
use super::targets::Target;
use crate::builtins::generator::Generator;
use crate::builtins::range::RangeIter;
use crate::builtins::set::Set;
use crate::builtins::slice::count;
use crate::native::Shortcut;
use crate::ops::{quick_hash, quick_is_instance, quick_len};

pub(super) fn choose<T: Target>(shortcut: Shortcut, count: usize) -> Option<Handler> {
    Some(if const { T::IS_BOUND } {
        match (shortcut, count) {
            (Shortcut::Append, 1) => append::<T>,
            (Shortcut::Send, 1) => send::<T>,
            (Shortcut::Pop, 0) => pop::<T>,
            (Shortcut::Add, 1) => add::<T>,
            (Shortcut::Get, 1) => get::<T, 1>,
            (Shortcut::Get, 2) => get::<T, 2>,
            _ => return pure::of_function::<T>(shortcut, count),
        }
    } else {
        match (shortcut, count) {
            (Shortcut::Len, 1) => len::<T>,
            (Shortcut::Next, 1) => send::<T>,
            (Shortcut::IsInstance, 2) => is_instance::<T>,
            _ => return pure::of_function::<T>(shortcut, count),
        }
    })
}

/// The callee, if the call can be made now.
#[inline(always)]
pub(super) unsafe fn ready<'a, T: Target>(at: At, vm: &Vm) -> Option<&'a Value> {
    T::chosen(at, vm).filter(|_| !vm.is_out_of_fuel())
}

/// Lets go of all that the call has read.
#[inline(always)]
unsafe fn release<T: Target, const COUNT: usize>(at: At, callee: &Value) {
    T::forget_callee(at, callee);
    T::call(at).release(operands::<COUNT>(T::call(at)));
    drop(T::spend_receiver(at));
}

unsafe fn len<T: Target>(at: At, vm: &mut Vm) -> At {
    let call = T::call(at);
    let sized = &operands::<1>(call)[0];
    if let Some(callee) = ready::<T>(at, vm)
        && let Some(len) = quick_len(call.peek(sized))
    {
        T::forget_callee(at, callee);
        return call.next().go_dropping(vm, [call.spend_operand(sized), call.store(Value::tagged_int(2 * len as i64))]);
    }
    native::<T, 1>(at, vm)
}

unsafe fn append<T: Target>(at: At, vm: &mut Vm) -> At {
    let call = T::call(at);
    if let Some(callee) = ready::<T>(at, vm)
        && let Some(place) = T::receiver(at).and_then(|list| lengthen(list))
    {
        T::forget_callee(at, callee);
        place.write(call.read(&operands::<1>(call)[0]));
        let list = T::spend_receiver(at);
        if call.op().has(flag::UNUSED) {
            return call.skip(2).go_dropping(vm, [list, call.store(Value::empty())]);
        }
        return call.next().go_dropping(vm, [list, call.store(Value::none())]);
    }
    native::<T, 1>(at, vm)
}

unsafe fn pop<T: Target>(at: At, vm: &mut Vm) -> At {
    if let Some(callee) = ready::<T>(at, vm)
        && let Some(item) = T::receiver(at).and_then(Value::exact::<List>).and_then(|list| list.quick_pop())
    {
        T::forget_callee(at, callee);
        return T::call(at).next().go_dropping(vm, [T::spend_receiver(at), T::call(at).store(item)]);
    }
    native::<T, 0>(at, vm)
}

/// `set.add(key)`
unsafe fn add<T: Target>(at: At, vm: &mut Vm) -> At {
    let call = T::call(at);
    if let Some(callee) = ready::<T>(at, vm)
        && let Some(set) = T::receiver(at).and_then(Value::exact::<Set>)
        && set.quick_add(call.peek(&operands::<1>(call)[0]).clone()).is_none()
    {
        release::<T, 1>(at, callee);
        return if call.op().has(flag::UNUSED) {
            call.finish(Value::empty()).next()
        } else {
            call.finish(Value::none())
        };
    }
    native::<T, 1>(at, vm)
}

/// A call of `range` and the `GetIter` after it, which need no range.
pub(super) unsafe fn iterate_range<T: Target, const COUNT: usize>(at: At, vm: &mut Vm) -> At {
    let call = T::call(at);
    let bound = |index: usize| call.peek(operands::<COUNT>(call).get(index)?).as_small_int();
    if let Some(callee) = ready::<T>(at, vm)
        && let (Some(start), Some(stop)) = if COUNT == 1 { (Some(0), bound(0)) } else { (bound(0), bound(1)) }
        && let Some(step) = if COUNT == 3 { bound(2).filter(|&step| step != 0) } else { Some(1) }
    {
        release::<T, COUNT>(at, callee);
        return call.finish(Value::empty()).finish(RangeIter::new((start, count(start, stop, step), step)).into());
    }
    builtin_class::<T, COUNT>(at, vm)
}

/// `generator.send(value)` or `next(generator)`
unsafe fn send<T: Target>(at: At, vm: &mut Vm) -> At {
    let call = T::call(at);
    let operand = call.peek(&operands::<1>(call)[0]);
    if let Some(callee) = ready::<T>(at, vm)
        && let Some(generator) = T::receiver(at).unwrap_or(operand).exact::<Generator>()
        && vm.can_resume(generator)
    {
        let (generator, sent) = (generator.clone(), if T::IS_BOUND { operand.clone() } else { Value::none() });
        release::<T, 1>(at, callee);
        call.save(vm);
        return enter_suspended(vm, &generator, sent, Link::Store);
    }
    native::<T, 1>(at, vm)
}

unsafe fn get<T: Target, const COUNT: usize>(at: At, vm: &mut Vm) -> At {
    let call = T::call(at);
    let (key, default) = (call.peek(&operands::<COUNT>(call)[0]), operands::<COUNT>(call).get(1));
    if let Some(callee) = ready::<T>(at, vm)
        && let Some(dict) = T::receiver(at).and_then(Value::downcast::<Dict>)
        && let Ok(table) = dict.table.try_borrow_unguarded()
        && let Some(position) = quick_hash(key).and_then(|hash| table.quick_find(key, hash))
    {
        let value = position.and_then(|position| table.value_at(position)).or(default.map(|it| call.peek(it))).cloned();
        release::<T, COUNT>(at, callee);
        return call.finish(value.unwrap_or_default());
    }
    native::<T, COUNT>(at, vm)
}

unsafe fn is_instance<T: Target>(at: At, vm: &mut Vm) -> At {
    let call = T::call(at);
    let (object, classes) = (call.peek(&operands::<2>(call)[0]), call.peek(&operands::<2>(call)[1]));
    if let Some(callee) = ready::<T>(at, vm)
        && let Some(holds) = quick_is_instance(object, classes)
    {
        release::<T, 2>(at, callee);
        return call.finish(Value::bool(holds));
    }
    native::<T, 2>(at, vm)
}

/// `type(object)`
pub(super) unsafe fn type_of<T: Target>(at: At, vm: &mut Vm) -> At {
    let (call, Some(callee)) = (T::call(at), ready::<T>(at, vm)) else { return T::miss(at, vm) };
    let object = &operands::<1>(call)[0];
    let class = call.peek(object).class();
    T::forget_callee(at, callee);
    call.next().go_dropping(vm, [call.spend_operand(object), call.store(class.into())])
}

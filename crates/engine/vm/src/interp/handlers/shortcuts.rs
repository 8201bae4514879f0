//! The common cases of the commonest native functions. Each leaves the others to an ordinary native call.
//!
//! # Safety
//! The remembered callee is the static object that the handler stands for, and the call has that many operands.

use super::calls::{builtin_class, native};
use super::generators::enter_suspended;
use super::prelude::*;
use super::pure;
use super::sequences::lengthen;
use super::targets::Target;
use crate::builtins::generator::Generator;
use crate::builtins::range::RangeIter;
use crate::builtins::set::Set;
use crate::builtins::slice::count;
use crate::interp::views::CallForm;
use crate::native::Shortcut;
use crate::ops::{known_len, quick_hash, quick_is_instance, quick_len};

pub(super) fn choose<T: Target>(shortcut: Shortcut, count: usize) -> Option<Handler<T::View>> {
    Some(if const { T::IS_BOUND } {
        match (shortcut, count) {
            (Shortcut::Append, 1) => handler(append::<T>),
            (Shortcut::Send, 1) => handler(send::<T>),
            (Shortcut::Pop, 0) => handler(pop::<T>),
            (Shortcut::Add, 1) => handler(add::<T>),
            (Shortcut::Get, 1) => handler(get::<T, 1>),
            (Shortcut::Get, 2) => handler(get::<T, 2>),
            _ => return pure::of_function::<T>(shortcut, count),
        }
    } else {
        match (shortcut, count) {
            (Shortcut::Len, 1) => handler(len::<T>),
            (Shortcut::Next, 1) => handler(send::<T>),
            (Shortcut::IsInstance, 2) => handler(is_instance::<T>),
            _ => return pure::of_function::<T>(shortcut, count),
        }
    })
}

/// Whether the callee is the remembered one, and the call can be made now.
#[inline(always)]
pub(super) unsafe fn is_ready<T: Target>(at: At<T::View>, vm: &Vm) -> bool {
    T::chosen(at, vm).is_some() && !vm.is_out_of_fuel()
}

/// Lets go of all that the call has read.
#[inline(always)]
unsafe fn release<T: Target, const COUNT: usize>(at: At<T::View>) {
    T::forget_callee(at);
    T::call(at).release(T::call(at).operands::<COUNT>());
    drop(T::spend_receiver(at));
}

unsafe fn len<T: Target>(at: At<T::View>, vm: &mut Vm) -> Light {
    let call = T::call(at);
    let sized = &call.operands::<1>()[0];
    if is_ready::<T>(at, vm)
        && let Some(len) = quick_len(call.peek(sized))
    {
        T::forget_callee(at);
        return call
            .next()
            .light_run_dropping(vm, [call.spend_operand(sized), call.store(Value::tagged_int(2 * len as i64))]);
    }
    other_len::<T>(at, vm).into()
}

#[inline(never)]
unsafe fn other_len<T: Target>(at: At<T::View>, vm: &mut Vm) -> Heavy {
    let call = T::call(at);
    if is_ready::<T>(at, vm)
        && let Some(len) = known_len(call.peek(&call.operands::<1>()[0]))
    {
        release::<T, 1>(at);
        return call.heavy_store(len.into());
    }
    native::<T, 1>(at, vm)
}

unsafe fn append<T: Target>(at: At<T::View>, vm: &mut Vm) -> Light {
    let call = T::call(at);
    if is_ready::<T>(at, vm)
        && let Some(place) = T::receiver(at).and_then(|list| lengthen(list))
    {
        T::forget_callee(at);
        place.write(call.read(&call.operands::<1>()[0]));
        let list = T::spend_receiver(at);
        if call.view().form == CallForm::Unused {
            return call.skip(2).light_run_dropping(vm, [list, call.store(Value::empty())]);
        }
        return call.next().light_run_dropping(vm, [list, call.store(Value::none())]);
    }
    native::<T, 1>(at, vm).into()
}

unsafe fn pop<T: Target>(at: At<T::View>, vm: &mut Vm) -> Light {
    if is_ready::<T>(at, vm)
        && let Some(item) = T::receiver(at).and_then(Value::exact::<List>).and_then(|list| list.quick_pop())
    {
        T::forget_callee(at);
        return T::call(at).next().light_run_dropping(vm, [T::spend_receiver(at), T::call(at).store(item)]);
    }
    native::<T, 0>(at, vm).into()
}

/// `set.add(key)`
unsafe fn add<T: Target>(at: At<T::View>, vm: &mut Vm) -> Heavy {
    let call = T::call(at);
    if is_ready::<T>(at, vm)
        && let Some(set) = T::receiver(at).and_then(Value::exact::<Set>)
        && set.quick_add(call.peek(&call.operands::<1>()[0]).clone()).is_none()
    {
        release::<T, 1>(at);
        return if call.view().form == CallForm::Unused {
            drop(call.store(Value::empty()));
            call.skip(2).heavy_run()
        } else {
            call.heavy_store(Value::none())
        };
    }
    native::<T, 1>(at, vm)
}

/// A call of `range` and the `GetIter` after it, which need no range.
///
/// # Safety
/// The form of the call is `Iterated`.
pub(super) unsafe fn iterate_range<T: Target, const COUNT: usize>(at: At<T::View>, vm: &mut Vm) -> Heavy {
    let call = T::call(at);
    let bound = |index: usize| call.peek(call.operands::<COUNT>().get(index)?).as_small_int();
    if is_ready::<T>(at, vm)
        && let (Some(start), Some(stop)) = if COUNT == 1 { (Some(0), bound(0)) } else { (bound(0), bound(1)) }
        && let Some(step) = if COUNT == 3 { bound(2).filter(|&step| step != 0) } else { Some(1) }
    {
        release::<T, COUNT>(at);
        drop(call.store(Value::empty()));
        return call.next().heavy_store(RangeIter::new((start, count(start, stop, step), step)).into());
    }
    builtin_class::<T, COUNT>(at, vm)
}

/// `generator.send(value)` or `next(generator)`
unsafe fn send<T: Target>(at: At<T::View>, vm: &mut Vm) -> Heavy {
    let call = T::call(at);
    let operand = call.peek(&call.operands::<1>()[0]);
    if is_ready::<T>(at, vm)
        && let Some(generator) = T::receiver(at).unwrap_or(operand).exact::<Generator>()
        && vm.can_resume(generator)
    {
        let (generator, sent) = (generator.clone(), if T::IS_BOUND { operand.clone() } else { Value::none() });
        release::<T, 1>(at);
        call.save(vm);
        return enter_suspended(vm, &generator, sent, Link::Store);
    }
    native::<T, 1>(at, vm)
}

unsafe fn get<T: Target, const COUNT: usize>(at: At<T::View>, vm: &mut Vm) -> Heavy {
    let call = T::call(at);
    let (key, default) = (call.peek(&call.operands::<COUNT>()[0]), call.operands::<COUNT>().get(1));
    if is_ready::<T>(at, vm)
        && let Some(dict) = T::receiver(at).and_then(Value::downcast::<Dict>)
        && let Ok(table) = dict.table.try_borrow_unguarded()
        && let Some(position) = quick_hash(key).and_then(|hash| table.quick_find(key, hash))
    {
        let value = position.and_then(|position| table.value_at(position)).or(default.map(|it| call.peek(it))).cloned();
        release::<T, COUNT>(at);
        return call.heavy_store(value.unwrap_or_default());
    }
    native::<T, COUNT>(at, vm)
}

unsafe fn is_instance<T: Target>(at: At<T::View>, vm: &mut Vm) -> Heavy {
    let call = T::call(at);
    let (object, classes) = (call.peek(&call.operands::<2>()[0]), call.peek(&call.operands::<2>()[1]));
    if is_ready::<T>(at, vm)
        && let Some(holds) = quick_is_instance(object, classes)
    {
        release::<T, 2>(at);
        return call.heavy_store(Value::bool(holds));
    }
    native::<T, 2>(at, vm)
}

/// `type(object)`
pub(super) unsafe fn type_of<T: Target>(at: At<T::View>, vm: &mut Vm) -> Light {
    let (call, true) = (T::call(at), is_ready::<T>(at, vm)) else { return T::miss(at, vm).into() };
    let object = &call.operands::<1>()[0];
    let class = call.peek(object).class();
    T::forget_callee(at);
    call.next().light_run_dropping(vm, [call.spend_operand(object), call.store(class.into())])
}

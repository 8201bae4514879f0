//! Looking up what is about to be called. Operations use their sites as those of `attributes` do.

use std::mem;

use super::attributes::{expected, find_in_module, gives_up, is_of_module, of_module};
use super::calls;
use super::prelude::*;
use super::targets::Looked;
use crate::builtins::class::super_::SUPER;
use crate::interp::cache::{Access, Attr, Found};
use crate::object::IN_DICT;

/// Fills the pair of registers that the call will empty, and returns what they held.
#[inline(always)]
unsafe fn store_pair(at: At, function: Value, receiver: Value) -> [Value; 2] {
    [at.store(function), mem::replace(at.register(at.op().a + 1), receiver)]
}

#[inline(always)]
unsafe fn finish_pair(at: At, function: Value, receiver: Value) -> At {
    drop(store_pair(at, function, receiver));
    at.next()
}

#[inline(always)]
unsafe fn finish_unbound(at: At, callable: Value) -> At {
    drop(at.spend::<ANY>(B));
    finish_pair(at, callable, Value::empty())
}

#[inline(never)]
pub unsafe fn load(at: At, vm: &mut Vm) -> At {
    let (op, object, site) = (at.op(), at.source::<ANY>(B), at.site());
    if is_of_module(object, &site.name) {
        at.install(load_of_module);
        return find_in_module(at, object).map_or_else(|| load_any(at, vm), |callable| finish_unbound(at, callable));
    }
    let (class, entry) = vm.attr_entry(object, &site.name);
    if entry.found != Found::Method || object.is_inline() || gives_up(at) {
        at.install(variant!(load_by_class, op.mode(B) => [KEEP ANY]));
        return load_any(at, vm);
    }
    site.remember(&entry.attr);
    at.op_mut().x = class.tag.get();
    let fused = match op.mode(B) {
        _ if !op.has(flag::FUSES) => None,
        KEEP => calls::choose::<Looked<KEEP>>(at, vm, site.value()),
        _ => calls::choose::<Looked<ANY>>(at, vm, site.value()),
    };
    at.install(fused.unwrap_or(variant!(load_expected, op.mode(B) => [KEEP TAKE CONSTANT])));
    load_any(at, vm)
}

/// For a fused operation that cannot make its call. Only another class counts as a miss.
#[cold]
#[inline(never)]
pub(super) unsafe fn load_alone(at: At, vm: &mut Vm) -> At {
    if expected(at, at.source::<ANY>(B)).is_some() { load_any(at, vm) } else { load(at, vm) }
}

unsafe fn load_expected<const OBJECT: u8>(at: At, vm: &mut Vm) -> At {
    match expected(at, at.source::<OBJECT>(B)) {
        Some(_) => at.next().go_dropping(vm, store_pair(at, at.site().value().clone(), at.owned::<OBJECT>(B))),
        None => load(at, vm),
    }
}

unsafe fn load_of_module(at: At, vm: &mut Vm) -> At {
    let Some(callable) = of_module(at, at.source::<ANY>(B)) else { return load(at, vm) };
    let (callable, module) = (callable.clone(), at.spend::<ANY>(B));
    let [first, second] = store_pair(at, callable, Value::empty());
    at.next().go_dropping(vm, [module, first, second])
}

unsafe fn load_by_class<const OBJECT: u8>(at: At, vm: &mut Vm) -> At {
    if let Some(header) = at.source::<OBJECT>(B).header().filter(|header| header.filled.get() != IN_DICT)
        && let Some(entry) = vm.attr_cache.find(header.class_ref(), Access::Get, &at.site().name)
        && entry.found == Found::Method
    {
        let replaced = store_pair(at, Value::clone(&entry.attr), at.owned::<OBJECT>(B));
        return at.next().go_dropping(vm, replaced);
    }
    load_any(at, vm)
}

#[inline(never)]
unsafe fn load_any(at: At, vm: &mut Vm) -> At {
    match vm.cached_attr(at.source::<ANY>(B), &at.site().name) {
        Some(Attr::Method(function)) => finish_pair(at, function, at.owned::<ANY>(B)),
        Some(Attr::ClassMethod(function, class)) => {
            drop(at.spend::<ANY>(B));
            finish_pair(at, function, class)
        }
        Some(Attr::Value(callable)) => finish_unbound(at, callable),
        _ => portable(at, vm),
    }
}

/// `__enter__` and its like.
pub unsafe fn load_special(at: At, vm: &mut Vm) -> At {
    #[inline(never)]
    unsafe fn find(at: At, vm: &mut Vm) -> At {
        let (object, site) = (at.source::<ANY>(B), at.site());
        let Some(function) = vm.special_method(object, &site.name) else { return portable(at, vm) };
        site.remember(function);
        at.op_mut().x = object.class_ref().tag.get();
        finish_pair(at, function.clone(), at.owned::<ANY>(B))
    }
    if at.source::<ANY>(B).header().is_none_or(|header| header.class_ref().tag.get() != at.op().x) {
        return find(at, vm);
    }
    at.next().go_dropping(vm, store_pair(at, at.site().value().clone(), at.owned::<ANY>(B)))
}

/// `super()` and the lookup after it. `c` is the index of the `__class__` cell.
pub unsafe fn load_inherited(at: At, vm: &mut Vm) -> At {
    let (lookup, receiver) = (at.next(), &*at.register(0));
    if at.source::<TAKE>(B).is(SUPER.as_value())
        && let Some(start) = (*vm.stack.frames.top()).free_cell(at.op().c.into())
        && let Some(function) = vm.inherited_method(start.0.peek(), receiver, &lookup.site().name)
    {
        return finish_pair(lookup, function.clone(), receiver.clone());
    }
    portable(at, vm)
}

//! Looking up what is about to be called. Operations use their sites as those of `attributes` do.

use std::{mem, ptr};

use super::attributes::{
    expected, find_in_module, is_expected_class, is_of_module, moved_attributes, of_module, remember,
};
use super::calls;
use super::prelude::*;
use super::targets::Looked;
use crate::builtins::class::super_::SUPER;
use crate::builtins::descriptor::Wrapper;
use crate::interp::cache::{Access, Attr, Found, is_inert};
use crate::interp::views::{Attribute, Inherited};
use crate::object::{Header, IN_DICT};

/// Fills the pair of registers that the call will empty, and returns what they held.
///
/// # Safety
/// `a` is the first of a pair of registers, as it is for every `Attribute` here.
#[inline(always)]
unsafe fn store_pair(at: At<Attribute>, function: Value, receiver: Value) -> [Value; 2] {
    [at.store(function), mem::replace(at.register(at.op().a + 1), receiver)]
}

#[inline(always)]
unsafe fn heavy_store_pair(at: At<Attribute>, function: Value, receiver: Value) -> Heavy {
    drop(store_pair(at, function, receiver));
    at.next().heavy_run()
}

#[inline(always)]
unsafe fn heavy_store_unbound(at: At<Attribute>, callable: Value) -> Heavy {
    drop(at.spend::<ANY>(B));
    heavy_store_pair(at, callable, Value::empty())
}

#[inline(never)]
pub unsafe fn load(at: At<Attribute>, vm: &mut Vm) -> Heavy {
    let (op, object, site) = (at.op(), at.source::<ANY>(B), at.site());
    if is_of_module(object, &site.name) {
        at.install(handler(load_of_module));
        return find_in_module(at, object)
            .map_or_else(|| load_any(at, vm), |callable| heavy_store_unbound(at, callable));
    }
    let (class, entry) = vm.attr_entry(object, &site.name);
    let (attr, gives_up) = (&*entry.attr, site.gives_up());
    remember(at, object, class, attr);
    let binds = entry.found == Found::ClassMethod;
    let is_wrapped = (binds || entry.found == Found::StaticMethod) && attr.downcast::<Wrapper>().is_some();
    if object.is(class.as_value())
        && !gives_up
        && (binds || is_wrapped || entry.found == Found::Plain && is_inert(attr))
    {
        at.install(variant!(load_of_class, binds => [true false], is_wrapped => [true false]));
        return load_any(at, vm);
    }
    // Code that runs only a few times is not worth a list of classes.
    if !gives_up && (entry.found != Found::Method || object.is_inline()) {
        at.install(handler(load));
        return load_any(at, vm);
    }
    if gives_up {
        site.expect_many_classes();
        at.install(if op.mode(B) == KEEP {
            handler(load_listed::<KEEP, false>)
        } else {
            handler(load_listed::<ANY, false>)
        });
        return load_any(at, vm);
    }
    let fused = match op.mode(B) {
        _ if !site.is_called => None,
        KEEP => calls::choose::<Looked<KEEP>>(at, vm, site.value()),
        _ => calls::choose::<Looked<ANY>>(at, vm, site.value()),
    };
    at.install(fused.unwrap_or(variant!(load_expected, op.mode(B) => [KEEP TAKE CONSTANT])));
    load_any(at, vm)
}

/// For a fused operation that cannot make its call. Only another class counts as a miss.
#[cold]
#[inline(never)]
pub(super) unsafe fn load_alone(at: At<Attribute>, vm: &mut Vm) -> Heavy {
    if expected(at, at.source::<ANY>(B)).is_some() { load_any(at, vm) } else { load(at, vm) }
}

/// # Safety
/// The site holds a method of the expected class.
unsafe fn load_expected<const OBJECT: u8>(at: At<Attribute>, vm: &mut Vm) -> Light {
    match expected(at, at.source::<OBJECT>(B)) {
        Some(_) => at.next().light_run_dropping(vm, store_pair(at, at.site().value().clone(), at.owned::<OBJECT>(B))),
        None => load(at, vm).into(),
    }
}

unsafe fn load_of_module(at: At<Attribute>, vm: &mut Vm) -> Light {
    let Some(callable) = of_module(at, at.source::<ANY>(B)) else { return load(at, vm).into() };
    let (callable, module) = (callable.clone(), at.spend::<ANY>(B));
    let [first, second] = store_pair(at, callable, Value::empty());
    at.next().light_run_dropping(vm, [module, first, second])
}

/// A function that is read through its class. A class method `BINDS` that, and a `Wrapper` holds one that `IS_WRAPPED`.
///
/// # Safety
/// As for [`is_expected_class`], and the site's value is as described.
unsafe fn load_of_class<const BINDS: bool, const IS_WRAPPED: bool>(at: At<Attribute>, vm: &mut Vm) -> Light {
    if !is_expected_class(at, at.source::<ANY>(B)) {
        return load(at, vm).into();
    }
    let attr = at.site().value();
    let function = if IS_WRAPPED { Ref::<Wrapper>::cast(attr).function.peek() } else { attr }.clone();
    let (receiver, spent) =
        if BINDS { (at.owned::<ANY>(B), Value::none()) } else { (Value::empty(), at.spend::<ANY>(B)) };
    let [first, second] = store_pair(at, function, receiver);
    at.next().light_run_dropping(vm, [spent, first, second])
}

/// Whether the object has a dict, which may have this name.
#[inline(always)]
unsafe fn may_hide(header: &Header, name: &Str) -> bool {
    header.filled.get() == IN_DICT && !moved_attributes(header).is_some_and(|table| table.surely_lacks(name))
}

/// With `SEES_DICTS`, it also serves the objects whose attributes have moved to a dict.
///
/// # Safety
/// The site expects many classes, and lists each with the bits of its method.
unsafe fn load_listed<const OBJECT: u8, const SEES_DICTS: bool>(at: At<Attribute>, vm: &mut Vm) -> Light {
    if let Some(header) = at.source::<OBJECT>(B).header()
        && let Some(bits) = at.site().classes().get(header.class_ref().tag.get())
        && !if SEES_DICTS { may_hide(header, &at.site().name) } else { header.filled.get() == IN_DICT }
    {
        let method = Value::clone(&*ptr::from_ref(&bits).cast());
        return at.next().light_run_dropping(vm, store_pair(at, method, at.owned::<OBJECT>(B)));
    }
    load_by_class::<OBJECT>(at, vm)
}

/// # Safety
/// As for [`load_listed`].
#[inline(never)]
unsafe fn load_by_class<const OBJECT: u8>(at: At<Attribute>, vm: &mut Vm) -> Light {
    let (object, site) = (at.source::<OBJECT>(B), at.site());
    if let Some(entry) = vm.attr_cache.find(object.class_ref(), Access::Get, &site.name)
        && entry.found == Found::Method
        && !object.header().is_some_and(|header| may_hide(header, &site.name))
    {
        if object.header().is_some_and(|header| header.filled.get() == IN_DICT) {
            at.install(handler(load_listed::<OBJECT, true>));
        }
        site.classes().set(object.class_ref().tag.get(), entry.attr.bits());
        let replaced = store_pair(at, Value::clone(&entry.attr), at.owned::<OBJECT>(B));
        return at.next().light_run_dropping(vm, replaced);
    }
    load_any(at, vm).into()
}

#[inline(never)]
unsafe fn load_any(at: At<Attribute>, vm: &mut Vm) -> Heavy {
    match vm.cached_attr(at.source::<ANY>(B), &at.site().name) {
        Some(Attr::Method(function)) => heavy_store_pair(at, function, at.owned::<ANY>(B)),
        Some(Attr::ClassMethod(function, class)) => {
            drop(at.spend::<ANY>(B));
            heavy_store_pair(at, function, class)
        }
        Some(Attr::Value(callable)) => heavy_store_unbound(at, callable),
        _ => portable(at, vm),
    }
}

/// `__enter__` and its like.
pub unsafe fn load_special(at: At<Attribute>, vm: &mut Vm) -> Light {
    #[inline(never)]
    unsafe fn find(at: At<Attribute>, vm: &mut Vm) -> Heavy {
        let (object, site) = (at.source::<ANY>(B), at.site());
        let Some(function) = vm.special_method(object, &site.name) else { return portable(at, vm) };
        site.remember(function);
        at.view_mut().class_tag = object.class_ref().tag.get();
        heavy_store_pair(at, function.clone(), at.owned::<ANY>(B))
    }
    if at.source::<ANY>(B).header().is_none_or(|header| header.class_ref().tag.get() != at.view().class_tag) {
        return find(at, vm).into();
    }
    at.next().light_run_dropping(vm, store_pair(at, at.site().value().clone(), at.owned::<ANY>(B)))
}

/// `super()` and the lookup after it.
///
/// # Safety
/// A `LoadMethod` follows, and the frame has a first parameter.
pub unsafe fn load_inherited(at: At<Inherited>, vm: &mut Vm) -> Heavy {
    let (lookup, receiver) = (at.next().cast::<Attribute>(), &*at.register(0));
    if at.source::<TAKE>(B).is(SUPER.as_value())
        && let Some(start) = (*vm.stack.frames.top()).free_cell(at.view().class_cell.into())
        && let Some(start) = start.0.peek().downcast()
    {
        match vm.inherited_attr(start, receiver, &lookup.site().name) {
            Some(Attr::Method(function)) => return heavy_store_pair(lookup, function, receiver.clone()),
            Some(Attr::ClassMethod(function, class)) => return heavy_store_pair(lookup, function, class),
            Some(Attr::Value(callable)) => return heavy_store_pair(lookup, callable, Value::empty()),
            _ => {}
        }
    }
    portable(at, vm)
}

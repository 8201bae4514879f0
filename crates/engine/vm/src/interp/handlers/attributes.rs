//! Reading and writing attributes.
//!
//! `y` is the operation's site. While it meets one class, `x` is that class's tag and `c` the field; after too many
//! misses it looks each class up in the session's cache instead.

use std::mem;

use super::prelude::*;
use crate::builtins::descriptor::Property;
use crate::builtins::function::Method;
use crate::builtins::module::MODULE;
use crate::builtins::tuple::Field as NamedField;
use crate::interp::cache::{Access, Attr, Found, is_inert};
use crate::native::Native;
use crate::object::{Header, IN_DICT};

/// A class changes its tag while its first instances are built, so an operation gets a few tries.
const MAX_MISSES: u8 = 12;

/// Counts a miss, and says whether it is time to stop expecting one class.
#[inline(always)]
pub(super) unsafe fn gives_up(at: At) -> bool {
    at.op_mut().detail = at.op().detail.saturating_add(1);
    at.op().detail > MAX_MISSES
}

/// The header of an object of the expected class, none of whose own attributes can hide the class's.
#[inline(always)]
pub(super) unsafe fn expected(at: At, object: &Value) -> Option<&Header> {
    object.header().filter(|header| header.class_ref().tag.get() == at.op().x && header.filled.get() != IN_DICT)
}

#[inline(always)]
unsafe fn expected_field(at: At, object: &Value) -> Option<&Header> {
    let is_expected = |header: &&Header| header.class_ref().tag.get() == at.op().x && at.op().c < header.fields.into();
    object.counted_header().filter(is_expected)
}

/// Whether the attribute, if it exists, is in the dict of a module whose class does not hide it.
pub(super) fn is_of_module(object: &Value, name: &Str) -> bool {
    object.has_class(&MODULE) && name.as_bytes().first() != Some(&b'_')
}

/// The attribute of a module, if it is where it was last: `c`.
#[inline(always)]
pub(super) unsafe fn of_module(at: At, object: &Value) -> Option<&Value> {
    let module = object.exact::<Module>().filter(|_| object.has_class(&MODULE))?;
    module.dict.table.try_borrow_unguarded().ok()?.value_if_at(at.op().c.into(), at.site().name.as_value())
}

pub(super) unsafe fn find_in_module(at: At, object: &Value) -> Option<Value> {
    object.exact::<Module>()?.dict.table().get_hinted(at.site().name.as_value(), &mut at.op_mut().c).cloned()
}

#[inline(never)]
pub unsafe fn get(at: At, vm: &mut Vm) -> At {
    let (op, object, site) = (at.op(), at.source::<ANY>(B), at.site());
    if is_of_module(object, &site.name) {
        at.install(get_of_module);
        return find_in_module(at, object).map_or_else(|| get_any(at, vm), |value| finish_from(at, value));
    }
    let (class, entry) = vm.attr_entry(object, &site.name);
    let (is_class, attr) = (object.is(class.as_value()), &*entry.attr);
    site.remember(attr);
    site.metaclass_tag.set(object.class_ref().tag.get());
    site.value_tag.set(attr.class_ref().tag.get());
    (at.op_mut().x, at.op_mut().c) = (class.tag.get(), entry.field.into());
    at.install(match entry.found {
        _ if gives_up(at) => variant!(get_by_class, op.mode(B) => [KEEP ANY]),
        Found::Plain if is_class && is_inert(attr) => get_of_class,
        _ if is_class => get_any,
        Found::Inline | Found::Own | Found::Plain
            if let Some(Ok(position)) =
                object.existing_dict().and_then(|dict| dict.table().find_name(&site.name)).map(u16::try_from) =>
        {
            at.op_mut().c = position;
            get_in_dict
        }
        Found::Inline | Found::Member if object.kind() == Kind::Instance => {
            variant!(get_field, op.mode(B) => [KEEP ANY])
        }
        Found::Plain if attr.class_ref().heap().is_none() => get_shared,
        Found::Getter if attr.exact::<Property>().is_some() => get_property,
        Found::Getter if attr.kind() == Kind::Native => get_native,
        Found::TupleItem if let Some(Ok(index)) = attr.exact::<NamedField>().map(|field| field.index.try_into()) => {
            at.op_mut().c = index;
            get_named_item
        }
        // The class may yet gain a key for it.
        Found::Own => get,
        _ => variant!(get_by_class, op.mode(B) => [KEEP ANY]),
    });
    get_any(at, vm)
}

unsafe fn get_field<const OBJECT: u8>(at: At, vm: &mut Vm) -> At {
    match expected_field(at, at.source::<KEEP>(B)).map(|header| &*header.plain_field(at.op().c)) {
        Some(value) if !value.is_empty() => at.give_from::<OBJECT>(vm, value.clone()),
        _ => get(at, vm),
    }
}

/// For an object whose attributes have moved to a dict, as those of an enum's members have.
unsafe fn get_in_dict(at: At, vm: &mut Vm) -> At {
    if let Some(header) = at.source::<KEEP>(B).counted_header()
        && header.class_ref().tag.get() == at.op().x
        && header.filled.get() == IN_DICT
        && let Some(dict) = header.field_cells().first().and_then(|field| (*field.as_ptr()).exact::<Dict>())
        && let Ok(table) = dict.table.try_borrow_unguarded()
        && let Some(value) = table.value_if_at(at.op().c.into(), at.site().name.as_value())
    {
        return at.give_from::<ANY>(vm, value.clone());
    }
    get(at, vm)
}

unsafe fn get_shared(at: At, vm: &mut Vm) -> At {
    match expected(at, at.source::<KEEP>(B)) {
        Some(_) => at.give_from::<ANY>(vm, at.site().value().clone()),
        None => get(at, vm),
    }
}

unsafe fn get_of_class(at: At, vm: &mut Vm) -> At {
    let (object, site) = (at.source::<KEEP>(B), at.site());
    if object.header().is_some_and(|header| header.class_ref().tag.get() == site.metaclass_tag.get())
        && Ref::<Type>::cast(object).tag.get() == at.op().x
        && site.value().counted_header().is_none_or(|header| header.class_ref().tag.get() == site.value_tag.get())
    {
        return at.give_from::<ANY>(vm, site.value().clone());
    }
    get(at, vm)
}

unsafe fn get_of_module(at: At, vm: &mut Vm) -> At {
    match of_module(at, at.source::<KEEP>(B)) {
        Some(value) => at.give_from::<ANY>(vm, value.clone()),
        None => get(at, vm),
    }
}

unsafe fn get_named_item(at: At, vm: &mut Vm) -> At {
    let object = at.source::<KEEP>(B);
    match expected(at, object).and_then(|_| object.downcast::<Tuple>()?.get(usize::from(at.op().c))) {
        Some(item) => at.give_from::<ANY>(vm, item.clone()),
        None => get(at, vm),
    }
}

unsafe fn get_property(at: At, vm: &mut Vm) -> At {
    if expected(at, at.source::<KEEP>(B)).is_none() {
        return get(at, vm);
    }
    if let Some(getter) = Ref::<Property>::cast(at.site().value()).getter.peek()
        && let Some(body) = vm.plain_body(getter, 1)
    {
        at.save(vm);
        vm.stack.top.write(at.owned::<ANY>(B));
        return vm.push_plain(getter.clone(), body, Link::Store).go(vm);
    }
    get_any(at, vm)
}

unsafe fn get_native(at: At, vm: &mut Vm) -> At {
    let object = at.source::<KEEP>(B);
    if expected(at, object).is_none() {
        return get(at, vm);
    }
    let def = Ref::<Native>::cast(at.site().value()).def;
    at.apply(vm, |vm| (def.call)(vm, def, Args::new(std::slice::from_ref(object))))
}

unsafe fn get_by_class<const OBJECT: u8>(at: At, vm: &mut Vm) -> At {
    if let Some(header) = at.source::<KEEP>(B).header()
        && let Some(entry) = vm.attr_cache.find(header.class_ref(), Access::Get, &at.site().name)
        && let Some(value) = match entry.found {
            Found::Inline | Found::Member => entry.place(header).map(|place| &*place).filter(|value| !value.is_empty()),
            Found::Plain => Some(&*entry.attr).filter(|attr| !attr.is_counted() && header.filled.get() != IN_DICT),
            _ => None,
        }
    {
        let value = value.clone();
        return at.give_from::<OBJECT>(vm, value);
    }
    get_any(at, vm)
}

#[inline(always)]
unsafe fn finish_from(at: At, value: Value) -> At {
    drop(at.spend::<ANY>(B));
    at.finish(value)
}

#[inline(never)]
unsafe fn get_any(at: At, vm: &mut Vm) -> At {
    let (object, name) = (at.source::<KEEP>(B), &at.site().name);
    match vm.cached_attr(object, name) {
        Some(Attr::Value(value)) => finish_from(at, value),
        Some(Attr::Method(function)) if function.kind() == Kind::Function => {
            at.finish(Method::bind(function, at.owned::<ANY>(B)))
        }
        Some(Attr::ClassMethod(function, class)) if function.kind() != Kind::Native => {
            finish_from(at, Method::bind(function, class))
        }
        Some(Attr::Getter(getter)) if matches!(getter.kind(), Kind::Function | Kind::Native) => {
            at.apply(vm, |vm| vm.enter_call(&getter, Args::new(std::slice::from_ref(object)), Link::Store))
        }
        _ => at.apply(vm, |vm| vm.start_get_attr(object, name)),
    }
}

#[inline(never)]
pub unsafe fn set(at: At, vm: &mut Vm) -> At {
    let (op, object) = (at.op(), at.source::<KEEP>(B));
    let entry = vm.attr_cache.entry(object.class_ref(), Access::Set, &at.site().name);
    let flags = op.flags & !flag::WHEN | if entry.found == Found::Member { flag::WHEN } else { 0 };
    *at.op_mut() = Op { flags, c: entry.field.into(), x: object.class_ref().tag.get(), ..op };
    at.install(match entry.found {
        _ if gives_up(at) || object.kind() != Kind::Instance => {
            variant!(set_by_class, op.mode(A) => [TAKE ANY], op.mode(B) => [KEEP ANY])
        }
        Found::Other => set,
        _ => variant!(set_field, op.mode(A) => [KEEP TAKE CONSTANT], op.mode(B) => [KEEP ANY]),
    });
    set_any(at, vm)
}

unsafe fn set_field<const VALUE: u8, const OBJECT: u8>(at: At, vm: &mut Vm) -> At {
    if let Some(header) = expected_field(at, at.source::<KEEP>(B))
        && let field = &mut *header.plain_field(at.op().c)
        && header.admit(at.op().c as u8, field, at.op().has(flag::WHEN))
    {
        return at.next().go_dropping(vm, [mem::replace(field, at.owned::<VALUE>(A)), at.spend::<OBJECT>(B)]);
    }
    set(at, vm)
}

unsafe fn set_by_class<const VALUE: u8, const OBJECT: u8>(at: At, vm: &mut Vm) -> At {
    if let Some(header) = at.source::<KEEP>(B).counted_header()
        && let Some(entry) = vm.attr_cache.find(header.class_ref(), Access::Set, &at.site().name)
        && entry.found != Found::Other
        && let Some(field) = entry.place(header)
        && header.admit(entry.field, &*field, entry.found == Found::Member)
    {
        return at.next().go_dropping(vm, [field.replace(at.owned::<VALUE>(A)), at.spend::<OBJECT>(B)]);
    }
    set_any(at, vm)
}

#[inline(never)]
unsafe fn set_any(at: At, vm: &mut Vm) -> At {
    let (object, name) = (at.source::<KEEP>(B), &at.site().name);
    vm.attr_cache.entry(object.class_ref(), Access::Set, name);
    at.perform(vm, |vm| vm.start_set_attr(object, name, Some(at.source::<ANY>(A).clone())))
}

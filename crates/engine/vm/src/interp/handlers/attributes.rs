//! Reading and writing attributes.
//!
//! While an operation meets one class, its view says where that class has the attribute. After too many misses its site
//! lists the classes that have it in that same field, as the subclasses of one base do. It looks any other up in the
//! session's cache.

use super::prelude::*;
use crate::builtins::descriptor::Property;
use crate::builtins::function::Method;
use crate::builtins::module::MODULE;
use crate::builtins::tuple::Field as NamedField;
use crate::interp::cache::{Access, Attr, Entry, Found, is_inert};
use crate::interp::views::Attribute;
use crate::native::Native;
use crate::object::{Header, IN_DICT};

/// The header of an object of the expected class, none of whose own attributes can hide the class's.
#[inline(always)]
pub(super) unsafe fn expected(at: At<Attribute>, object: &Value) -> Option<&Header> {
    object
        .header()
        .filter(|header| header.class_ref().tag.get() == at.view().class_tag && header.filled.get() != IN_DICT)
}

/// The header and the field of an object of the expected class or, if there are `MANY`, of one that the site lists.
#[inline(always)]
unsafe fn expected_field<const MANY: bool>(at: At<Attribute>, object: &Value) -> Option<(&Header, *mut Value)> {
    let (header, [index, word]) = (object.counted_header()?, at.view().place.to_le_bytes());
    let tag = header.class_ref().tag.get();
    let is_expected = if MANY { at.site().classes().get(tag).is_some() } else { tag == at.view().class_tag };
    (is_expected && index < header.fields).then(|| (header, header.at(size_of::<Value>() * usize::from(word))))
}

/// Lists the class, if its entry agrees with the view. False if so many have disagreed that it is time to guess again.
///
/// # Safety
/// The site expects many classes.
#[inline(always)]
unsafe fn list_class(at: At<Attribute>, class: &Type, entry: &Entry) -> bool {
    let Some(place) = entry.packed_field() else { return true };
    let agrees = (place, entry.found == Found::Member) == (at.view().place, at.view().is_member);
    if agrees {
        at.site().classes().set(class.tag.get(), 0);
    }
    agrees || !(*at.site().misses.as_ptr()).guesses_again()
}

/// Whether the object is the expected class itself, and the site's value still reads as it did.
///
/// # Safety
/// The site holds an attribute of that class, and `metaclass_tag` is that of a subclass of `type`.
#[inline(always)]
pub(super) unsafe fn is_expected_class(at: At<Attribute>, object: &Value) -> bool {
    let site = at.site();
    object.header().is_some_and(|header| header.class_ref().tag.get() == site.metaclass_tag.get())
        && Ref::<Type>::cast(object).tag.get() == at.view().class_tag
        && site.value().counted_header().is_none_or(|header| header.class_ref().tag.get() == site.value_tag.get())
}

/// Notes what the class has, which is that of `object` or `object` itself.
pub(super) unsafe fn remember(at: At<Attribute>, object: &Value, class: &Type, attr: &Value) {
    let site = at.site();
    site.remember(attr);
    site.metaclass_tag.set(object.class_ref().tag.get());
    site.value_tag.set(attr.class_ref().tag.get());
    at.view_mut().class_tag = class.tag.get();
}

#[inline(always)]
unsafe fn moved_dict(header: &Header) -> Option<&Ref<Dict>> {
    (*header.field_cells().first().filter(|_| header.filled.get() == IN_DICT)?.as_ptr()).exact()
}

/// The attributes of an object that keeps them in a dict.
///
/// # Safety
/// The result is used before anything can change the object or its dict.
#[inline(always)]
pub(super) unsafe fn moved_attributes(header: &Header) -> Option<&Table> {
    moved_dict(header)?.table.try_borrow_unguarded().ok()
}

/// Whether the attribute, if it exists, is in the dict of a module whose class does not hide it.
pub(super) fn is_of_module(object: &Value, name: &Str) -> bool {
    object.has_class(&MODULE) && name.as_bytes().first() != Some(&b'_')
}

/// The attribute of a module, if it is where it was last.
///
/// # Safety
/// The result is used before anything can change the module.
#[inline(always)]
pub(super) unsafe fn of_module(at: At<Attribute>, object: &Value) -> Option<&Value> {
    let module = object.exact::<Module>().filter(|_| object.has_class(&MODULE))?;
    module.dict.table.try_borrow_unguarded().ok()?.value_if_at(at.view().place.into(), at.site().name.as_value())
}

pub(super) unsafe fn find_in_module(at: At<Attribute>, object: &Value) -> Option<Value> {
    let mut position = at.view().place;
    let found = object.exact::<Module>()?.dict.table().get_hinted(at.site().name.as_value(), &mut position).cloned();
    at.view_mut().place = position;
    found
}

/// # Safety
/// `b` is a register, as it is for every handler here.
#[inline(never)]
pub unsafe fn get(at: At<Attribute>, vm: &mut Vm) -> Heavy {
    let (op, object, site) = (at.op(), at.source::<ANY>(B), at.site());
    if is_of_module(object, &site.name) {
        at.install(handler(get_of_module));
        return find_in_module(at, object).map_or_else(|| get_any(at, vm), |value| at.heavy_store_from(value));
    }
    let (class, entry) = vm.attr_entry(object, &site.name);
    let (is_class, attr) = (object.is(class.as_value()), &*entry.attr);
    remember(at, object, class, attr);
    let (field, gives_up) = (entry.packed_field(), site.gives_up());
    (at.view_mut().place, at.view_mut().is_member) = (field.unwrap_or_default(), entry.found == Found::Member);
    at.install(match entry.found {
        _ if gives_up && field.is_some() => {
            site.expect_many_classes();
            variant!(get_field [true,], op.mode(B) => [KEEP ANY])
        }
        _ if gives_up => variant!(get_by_class [false,], op.mode(B) => [KEEP ANY]),
        Found::Plain if is_class && is_inert(attr) => handler(get_of_class),
        _ if is_class => handler(get_any),
        Found::Inline | Found::Own | Found::Plain
            if let Some(Ok(position)) =
                object.existing_dict().and_then(|dict| dict.table().find_name(&site.name)).map(u16::try_from) =>
        {
            at.view_mut().place = position;
            handler(get_in_dict)
        }
        _ if field.is_some() => variant!(get_field [false,], op.mode(B) => [KEEP ANY]),
        Found::Plain if attr.class_ref().heap().is_none() => handler(get_shared),
        Found::Getter if attr.exact::<Property>().is_some() => handler(get_property),
        Found::Getter if attr.kind() == Kind::Native => handler(get_native),
        Found::TupleItem if let Some(Ok(index)) = attr.exact::<NamedField>().map(|field| field.index.try_into()) => {
            at.view_mut().place = index;
            handler(get_named_item)
        }
        // The class may yet gain a key for it.
        Found::Own => handler(get),
        _ => variant!(get_by_class [false,], op.mode(B) => [KEEP ANY]),
    });
    get_any(at, vm)
}

/// # Safety
/// The view's place is a field, and the site expects many classes if `MANY`.
unsafe fn get_field<const MANY: bool, const OBJECT: u8>(at: At<Attribute>, vm: &mut Vm) -> Light {
    match expected_field::<MANY>(at, at.source::<KEEP>(B)).map(|(_, field)| &*field) {
        Some(value) if !value.is_empty() => at.light_store_from::<OBJECT>(vm, value.clone()),
        _ if MANY => get_by_class::<true, OBJECT>(at, vm),
        _ => get(at, vm).into(),
    }
}

/// For an object whose attributes have moved to a dict, as those of an enum's members have.
unsafe fn get_in_dict(at: At<Attribute>, vm: &mut Vm) -> Light {
    if let Some(header) = at.source::<KEEP>(B).counted_header()
        && header.class_ref().tag.get() == at.view().class_tag
        && let Some(table) = moved_attributes(header)
        && let Some(value) = table.value_if_at(at.view().place.into(), at.site().name.as_value())
    {
        return at.light_store_from::<ANY>(vm, value.clone());
    }
    get(at, vm).into()
}

/// # Safety
/// The site holds an attribute of the expected class.
unsafe fn get_shared(at: At<Attribute>, vm: &mut Vm) -> Light {
    match expected(at, at.source::<KEEP>(B)) {
        Some(_) => at.light_store_from::<ANY>(vm, at.site().value().clone()),
        None => get(at, vm).into(),
    }
}

/// # Safety
/// As for [`is_expected_class`].
unsafe fn get_of_class(at: At<Attribute>, vm: &mut Vm) -> Light {
    if is_expected_class(at, at.source::<KEEP>(B)) {
        return at.light_store_from::<ANY>(vm, at.site().value().clone());
    }
    get(at, vm).into()
}

unsafe fn get_of_module(at: At<Attribute>, vm: &mut Vm) -> Light {
    match of_module(at, at.source::<KEEP>(B)) {
        Some(value) => at.light_store_from::<ANY>(vm, value.clone()),
        None => get(at, vm).into(),
    }
}

unsafe fn get_named_item(at: At<Attribute>, vm: &mut Vm) -> Light {
    let object = at.source::<KEEP>(B);
    match expected(at, object).and_then(|_| object.downcast::<Tuple>()?.get(usize::from(at.view().place))) {
        Some(item) => at.light_store_from::<ANY>(vm, item.clone()),
        None => get(at, vm).into(),
    }
}

/// # Safety
/// The site holds a `property` of the expected class.
unsafe fn get_property(at: At<Attribute>, vm: &mut Vm) -> Light {
    if expected(at, at.source::<KEEP>(B)).is_none() {
        return get(at, vm).into();
    }
    if let Some(getter) = Ref::<Property>::cast(at.site().value()).getter.peek()
        && let Some(body) = vm.plain_body(getter, 1)
    {
        at.save(vm);
        vm.stack.top.write(at.owned::<ANY>(B));
        return vm.push_plain(getter.clone(), body, Link::Store).light_run(vm);
    }
    get_any(at, vm).into()
}

/// # Safety
/// The site holds a native getter of the expected class.
unsafe fn get_native(at: At<Attribute>, vm: &mut Vm) -> Heavy {
    let object = at.source::<KEEP>(B);
    if expected(at, object).is_none() {
        return get(at, vm);
    }
    let def = Ref::<Native>::cast(at.site().value()).def;
    at.heavy_apply(vm, |vm| (def.call)(vm, def, Args::new(std::slice::from_ref(at.source::<KEEP>(B)))))
}

/// # Safety
/// The site expects many classes, if it `LISTS` them.
#[inline(never)]
unsafe fn get_by_class<const LISTS: bool, const OBJECT: u8>(at: At<Attribute>, vm: &mut Vm) -> Light {
    if let Some(header) = at.source::<KEEP>(B).header()
        && let Some(entry) = vm.attr_cache.find(header.class_ref(), Access::Get, &at.site().name)
    {
        let value = match entry.found {
            // An instance of a Python class can have become a descriptor.
            Found::Plain if entry.attr.is_counted() && !entry.attr.kind().is_core() => None,
            Found::Inline | Found::Own | Found::Plain if header.filled.get() == IN_DICT => {
                return get_moved(at, vm).into();
            }
            Found::Inline | Found::Member => {
                if LISTS && !list_class(at, header.class_ref(), entry) {
                    return get(at, vm).into();
                }
                entry.place(header).map(|place| &*place).filter(|value| !value.is_empty())
            }
            Found::Plain => Some(&*entry.attr),
            Found::Class => Some(header.class_ref().as_value()),
            _ => None,
        };
        if let Some(value) = value.cloned() {
            return at.light_store_from::<OBJECT>(vm, value);
        }
    }
    get_any(at, vm).into()
}

/// For an object with a dict, whose class has at most a plain value of this name.
#[inline(never)]
unsafe fn get_moved(at: At<Attribute>, vm: &mut Vm) -> Heavy {
    let (table, site) = (at.source::<KEEP>(B).header().and_then(|it| moved_attributes(it)), at.site());
    let value = table.and_then(|table| table.get_hinted(site.name.as_value(), &mut *site.hint.as_ptr())).cloned();
    value.map_or_else(|| get_any(at, vm), |value| at.heavy_store_from(value))
}

#[inline(never)]
unsafe fn get_any(at: At<Attribute>, vm: &mut Vm) -> Heavy {
    let (object, name) = (|| at.source::<KEEP>(B), &at.site().name);
    match vm.cached_attr(object(), name) {
        Some(Attr::Value(value)) => at.heavy_store_from(value),
        Some(Attr::Method(function)) if function.kind() == Kind::Function => {
            at.heavy_store(Method::bind(function, at.owned::<ANY>(B)))
        }
        Some(Attr::ClassMethod(function, class)) if function.kind() != Kind::Native => {
            at.heavy_store_from(Method::bind(function, class))
        }
        Some(Attr::Getter(getter)) if matches!(getter.kind(), Kind::Function | Kind::Native) => {
            at.heavy_apply(vm, |vm| vm.enter_call(&getter, Args::new(std::slice::from_ref(object())), Link::Store))
        }
        Some(Attr::Absent) => at.heavy_apply(vm, |vm| vm.start_absent_attr(object(), name)),
        _ => at.heavy_apply(vm, |vm| vm.start_uncached_attr(object(), name)),
    }
}

/// # Safety
/// `b` is a register.
#[inline(never)]
pub unsafe fn set(at: At<Attribute>, vm: &mut Vm) -> Heavy {
    let (op, object) = (at.op(), at.source::<KEEP>(B));
    let entry = vm.attr_cache.entry(object.class_ref(), Access::Set, &at.site().name);
    let (class_tag, is_member) = (object.class_ref().tag.get(), entry.found == Found::Member);
    let field = entry.packed_field();
    *at.view_mut() = Attribute { class_tag, place: field.unwrap_or_default(), is_member, ..op.view() };
    at.install(match (field, at.site().gives_up()) {
        (Some(_), false) => variant!(set_field [false,], op.mode(A) => [KEEP TAKE CONSTANT], op.mode(B) => [KEEP ANY]),
        // The class may yet gain a key for it.
        (None, false) => handler(set),
        (_, true) => {
            at.site().expect_many_classes();
            variant!(set_field [true,], op.mode(A) => [TAKE ANY], op.mode(B) => [KEEP ANY])
        }
    });
    set_any(at, vm)
}

/// # Safety
/// As for [`get_field`].
unsafe fn set_field<const MANY: bool, const VALUE: u8, const OBJECT: u8>(at: At<Attribute>, vm: &mut Vm) -> Light {
    if let Some((header, field)) = expected_field::<MANY>(at, at.source::<KEEP>(B))
        && header.admit(at.view().place as u8, &*field, at.view().is_member)
    {
        return at.next().light_run_dropping(vm, [field.replace(at.owned::<VALUE>(A)), at.spend::<OBJECT>(B)]);
    }
    if MANY { set_by_class::<OBJECT>(at, vm) } else { set(at, vm).into() }
}

/// # Safety
/// The site expects many classes.
#[inline(never)]
unsafe fn set_by_class<const OBJECT: u8>(at: At<Attribute>, vm: &mut Vm) -> Light {
    if let Some(header) = at.source::<KEEP>(B).counted_header()
        && let Some(entry) = vm.attr_cache.find(header.class_ref(), Access::Set, &at.site().name)
    {
        if !list_class(at, header.class_ref(), entry) {
            return set(at, vm).into();
        }
        if entry.has_field()
            && let Some(field) = entry.place(header)
            && header.admit(entry.field, &*field, entry.found == Found::Member)
        {
            return at.next().light_run_dropping(vm, [field.replace(at.owned::<ANY>(A)), at.spend::<OBJECT>(B)]);
        }
        if matches!(entry.found, Found::Inline | Found::Own) && header.filled.get() == IN_DICT {
            return set_moved(at, vm).into();
        }
    }
    set_any(at, vm).into()
}

/// For an object with a dict, whose class leaves the attribute to it.
#[inline(never)]
unsafe fn set_moved(at: At<Attribute>, vm: &mut Vm) -> Heavy {
    let Some(dict) = at.source::<KEEP>(B).header().and_then(|header| moved_dict(header)).cloned() else {
        return set_any(at, vm);
    };
    at.heavy_perform(vm, move |_| {
        let (name, value, mut table) = (&at.site().name, at.source::<ANY>(A).clone(), dict.table_mut());
        if let Some(place) = table.place_if_at(at.site().hint.get().into(), name.as_value()) {
            *place = value;
            return Ok(Flow::ready(()));
        }
        let position = table.find_name(name);
        at.site().hint.set(position.unwrap_or_default() as u16);
        table.put(position, name.as_value(), name.hash(), value).map(Flow::ready)
    })
}

#[inline(never)]
unsafe fn set_any(at: At<Attribute>, vm: &mut Vm) -> Heavy {
    let (object, name) = (|| at.source::<KEEP>(B), &at.site().name);
    vm.attr_cache.entry(object().class_ref(), Access::Set, name);
    at.heavy_perform(vm, |vm| vm.start_set_attr(object(), name, Some(at.source::<ANY>(A).clone())))
}

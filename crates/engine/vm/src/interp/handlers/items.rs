//! Subscripts.

use std::mem;

use super::prelude::*;
use super::sequences::{list_items, tuple_items};
use crate::builtins::slice::Slice;
use crate::native::side_by_side;
use crate::ops::{plain_entries, position, quick_hash, quick_item};

pub fn get(op: Op) -> Handler {
    variant!(of_sequence [true,], op.mode(B) => [KEEP TAKE CONSTANT], op.mode(C) => [CONSTANT KEEP])
}

unsafe fn of_sequence<const IS_LIST: bool, const OBJECT: u8, const KEY: u8>(at: At, vm: &mut Vm) -> At {
    let object = at.source::<OBJECT>(B);
    if let Some(items) = if IS_LIST { list_items(object) } else { tuple_items(object) }
        && let Some(index) = at.source::<KEY>(C).as_small_int()
        && let Some(item) = items.get(position(index, items.len()))
    {
        return at.give_from::<OBJECT>(vm, item.clone());
    }
    adapt(at, vm)
}

unsafe fn of_ascii(at: At, vm: &mut Vm) -> At {
    if let Some(text) = at.source::<ANY>(B).exact::<Str>().filter(|text| text.is_ascii())
        && let Some(index) = at.source::<ANY>(C).as_small_int()
        && let Some(&byte) = text.as_bytes().get(position(index, text.len()))
    {
        return at.give_from::<ANY>(vm, Str::from_ascii(byte).into());
    }
    adapt(at, vm)
}

/// The key is a constant string, and `x` the position at which a dict had it last.
unsafe fn of_record<const OBJECT: u8>(at: At, vm: &mut Vm) -> At {
    if let Some(dict) = at.source::<OBJECT>(B).exact::<Dict>()
        && let Ok(table) = dict.table.try_borrow_unguarded()
        && let Some(value) = table.value_if_at(at.op().x as usize, at.source::<CONSTANT>(C))
    {
        return at.give_from::<OBJECT>(vm, value.clone());
    }
    of_dict(at, vm)
}

#[inline(never)]
unsafe fn of_dict(at: At, vm: &mut Vm) -> At {
    let key = at.source::<ANY>(C);
    let Some(dict) = plain_entries(at.source::<ANY>(B)) else { return adapt(at, vm) };
    if let Ok(table) = dict.table.try_borrow_unguarded()
        && let Some(Some(position)) = quick_hash(key).and_then(|hash| table.quick_find(key, hash))
        && let Some(value) = table.value_at(position).cloned()
    {
        at.op_mut().x = position as u64;
        at.release_sources();
        return at.finish(value);
    }
    at.apply(vm, |vm| Dict::start_subscript(vm, dict, key))
}

#[cold]
#[inline(never)]
unsafe fn adapt(at: At, vm: &mut Vm) -> At {
    let (op, object, key) = (at.op(), at.source::<ANY>(B), at.source::<ANY>(C));
    at.install(match object.kind() {
        Kind::Dict if op.mode(C) == CONSTANT && key.kind() == Kind::Str => {
            variant!(of_record, op.mode(B) => [KEEP ANY])
        }
        _ if plain_entries(object).is_some() => of_dict,
        _ if key.as_small_int().is_none() => of_any,
        Kind::List => get(op),
        Kind::Tuple => {
            variant!(of_sequence [false,], op.mode(B) => [KEEP TAKE CONSTANT], op.mode(C) => [CONSTANT KEEP])
        }
        Kind::Str if object.exact::<Str>().is_some_and(|text| text.is_ascii()) => of_ascii,
        _ => of_any,
    });
    of_any(at, vm)
}

#[inline(never)]
unsafe fn of_any(at: At, vm: &mut Vm) -> At {
    let (object, key) = (at.source::<ANY>(B), at.source::<ANY>(C));
    if let Some(item) = quick_item(object, key) {
        at.release_sources();
        return at.finish(item);
    }
    by_method(at, vm)
}

#[inline(never)]
unsafe fn by_method(at: At, vm: &mut Vm) -> At {
    let (object, key) = (at.source::<ANY>(B), at.source::<ANY>(C));
    if let (Some(list), Some(slice)) = (object.exact::<List>(), key.exact::<Slice>()) {
        return at.apply(vm, |vm| slice.bounds(vm).and_then(|bounds| list.slice(vm, bounds)).map(Flow::ready));
    }
    let Some(method) = vm.special_method(object, s!("__getitem__")).cloned() else {
        return at.apply(vm, |vm| vm.start_get_item(object, key));
    };
    let Some(body) = vm.plain_body(&method, 2) else {
        return at
            .apply(vm, move |vm| vm.enter_call(&method, Args::new(&side_by_side([object, key])[..]), Link::Store));
    };
    vm.stack.top.cast::<[Value; 2]>().write([object.clone(), key.clone()]);
    at.release_sources();
    at.save(vm);
    vm.push_plain(method, body, Link::Store)
}

pub fn set(op: Op) -> Handler {
    variant!(set_in_list, op.mode(A) => [KEEP TAKE CONSTANT], op.mode(B) => [KEEP ANY], op.mode(C) => [CONSTANT KEEP])
}

unsafe fn set_in_list<const VALUE: u8, const OBJECT: u8, const KEY: u8>(at: At, vm: &mut Vm) -> At {
    if let Some(list) = at.source::<OBJECT>(B).exact::<List>()
        && let Some(index) = at.source::<KEY>(C).as_small_int()
        && list.items.try_borrow_mut().is_ok()
        && let items = &mut *list.items.as_ptr()
        && let index = position(index, items.len())
        && let Some(item) = items.get_mut(index)
    {
        return at.next().go_dropping(vm, [mem::replace(item, at.owned::<VALUE>(A)), at.spend::<OBJECT>(B)]);
    }
    set_in_any(at, vm)
}

#[inline(never)]
unsafe fn set_in_any(at: At, vm: &mut Vm) -> At {
    let (object, key, value) = (at.source::<ANY>(B), at.source::<ANY>(C), at.source::<ANY>(A));
    at.install(if object.kind() == Kind::List { set(at.op()) } else { set_in_any });
    at.save(vm);
    let step = match store_entry(object, key, value) {
        Some(stored) => stored.map(Flow::ready),
        None if vm.is_out_of_fuel() => return portable(at, vm),
        None => vm.start_set_item(object, key, value.clone()),
    };
    drop(at.spend::<ANY>(A));
    at.release_sources();
    at.conclude_effect(vm, step)
}

#[inline(always)]
fn store_entry(object: &Value, key: &Value, value: &Value) -> Option<PyResult<()>> {
    let (mut table, hash) = (plain_entries(object)?.table_mut(), quick_hash(key)?);
    let position = table.quick_find(key, hash)?;
    Some(table.put(position, key, hash, value.clone()))
}

/// The operands are the object and the two bounds.
pub unsafe fn get_slice(at: At, vm: &mut Vm) -> At {
    let operands = at.operands(3);
    at.save(vm);
    let step = vm.start_get_slice(at.peek(&operands[0]), at.peek(&operands[1]), at.peek(&operands[2]));
    at.release(operands);
    at.conclude(vm, step)
}

pub unsafe fn delete(at: At, vm: &mut Vm) -> At {
    at.perform(vm, |vm| vm.start_delete_item(at.source::<ANY>(B), at.source::<ANY>(C)))
}

//! Subscripts.

use std::mem;

use super::prelude::*;
use super::sequences::{list_items, tuple_items};
use crate::builtins::slice::Slice;
use crate::interp::views::{Listed, Plain, Subscript};
use crate::native::side_by_side;
use crate::ops::{declared_item, declared_store, plain_entries, position, quick_hash, quick_item};

pub fn get(op: Op<Subscript>) -> Handler<Subscript> {
    variant!(of_sequence [true,], op.mode(B) => [KEEP TAKE CONSTANT], op.mode(C) => [CONSTANT KEEP])
}

unsafe fn of_sequence<const IS_LIST: bool, const OBJECT: u8, const KEY: u8>(at: At<Subscript>, vm: &mut Vm) -> Light {
    let object = at.source::<OBJECT>(B);
    if let Some(items) = if IS_LIST { list_items(object) } else { tuple_items(object) }
        && let Some(index) = at.source::<KEY>(C).as_small_int()
        && let Some(item) = items.get(position(index, items.len()))
    {
        return at.light_store_from::<OBJECT>(vm, item.clone());
    }
    adapt(at, vm).into()
}

unsafe fn of_ascii(at: At<Subscript>, vm: &mut Vm) -> Light {
    if let Some(text) = at.source::<ANY>(B).exact::<Str>().filter(|text| text.is_ascii())
        && let Some(index) = at.source::<ANY>(C).as_small_int()
        && let Some(&byte) = text.as_bytes().get(position(index, text.len()))
    {
        return at.light_store_from::<ANY>(vm, Str::from_ascii(byte).into());
    }
    adapt(at, vm).into()
}

/// The key is a constant string.
///
/// # Safety
/// `c` is a constant.
unsafe fn of_record<const OBJECT: u8>(at: At<Subscript>, vm: &mut Vm) -> Light {
    if let Some(dict) = at.source::<OBJECT>(B).exact::<Dict>()
        && let Ok(table) = dict.table.try_borrow_unguarded()
        && let Some(value) = table.value_if_at(at.view().position, at.source::<CONSTANT>(C))
    {
        return at.light_store_from::<OBJECT>(vm, value.clone());
    }
    of_dict(at, vm).into()
}

#[inline(never)]
unsafe fn of_dict(at: At<Subscript>, vm: &mut Vm) -> Heavy {
    let key = at.source::<ANY>(C);
    let Some(dict) = plain_entries(at.source::<ANY>(B)) else { return adapt(at, vm) };
    if let Ok(table) = dict.table.try_borrow_unguarded()
        && let Some(Some(position)) = quick_hash(key).and_then(|hash| table.quick_find(key, hash))
        && let Some(value) = table.value_at(position).cloned()
    {
        at.view_mut().position = position;
        return at.heavy_store_from(value);
    }
    let dict = dict.clone();
    at.heavy_apply(vm, move |vm| Dict::start_subscript(vm, &dict, at.source::<ANY>(C)))
}

#[cold]
#[inline(never)]
unsafe fn adapt(at: At<Subscript>, vm: &mut Vm) -> Heavy {
    let (op, object, key) = (at.op(), at.source::<ANY>(B), at.source::<ANY>(C));
    at.install(match object.kind() {
        Kind::Dict if op.mode(C) == CONSTANT && key.kind() == Kind::Str => {
            variant!(of_record, op.mode(B) => [KEEP ANY])
        }
        _ if plain_entries(object).is_some() => handler(of_dict),
        _ if key.as_small_int().is_none() => handler(of_any),
        Kind::List => get(op),
        Kind::Tuple => {
            variant!(of_sequence [false,], op.mode(B) => [KEEP TAKE CONSTANT], op.mode(C) => [CONSTANT KEEP])
        }
        Kind::Str if object.exact::<Str>().is_some_and(|text| text.is_ascii()) => handler(of_ascii),
        _ if declared_item(object, key).is_some() => handler(of_declared),
        _ => handler(of_any),
    });
    of_any(at, vm)
}

unsafe fn of_declared(at: At<Subscript>, vm: &mut Vm) -> Heavy {
    match declared_item(at.source::<ANY>(B), at.source::<ANY>(C)) {
        Some(item) => at.heavy_store_from(item),
        None => adapt(at, vm),
    }
}

#[inline(never)]
unsafe fn of_any(at: At<Subscript>, vm: &mut Vm) -> Heavy {
    let (object, key) = (at.source::<ANY>(B), at.source::<ANY>(C));
    if let Some(item) = (object.kind() != Kind::Instance).then(|| quick_item(object, key)).flatten() {
        return at.heavy_store_from(item);
    }
    by_method(at, vm)
}

#[inline(never)]
unsafe fn by_method(at: At<Subscript>, vm: &mut Vm) -> Heavy {
    let (object, key) = (|| at.source::<ANY>(B), || at.source::<ANY>(C));
    if object().exact::<List>().is_some() && key().exact::<Slice>().is_some() {
        return at.heavy_apply(vm, |vm| {
            let bounds = Ref::<Slice>::cast(key()).bounds(vm)?;
            Ref::<List>::cast(object()).slice(vm, bounds).map(Flow::ready)
        });
    }
    let Some(method) = vm.special_method(object(), s!("__getitem__")).cloned() else {
        return at.heavy_apply(vm, |vm| vm.start_get_item(object(), key()));
    };
    let Some(body) = vm.plain_body(&method, 2) else {
        let call =
            move |vm: &mut Vm| vm.enter_call(&method, Args::new(&side_by_side([object(), key()])[..]), Link::Store);
        return at.heavy_apply(vm, call);
    };
    vm.stack.top.cast::<[Value; 2]>().write([object().clone(), key().clone()]);
    at.release_sources();
    at.save(vm);
    vm.push_plain(method, body, Link::Store).heavy_run()
}

pub fn set(op: Op<Plain>) -> Handler<Plain> {
    variant!(set_in_list, op.mode(A) => [KEEP TAKE CONSTANT], op.mode(B) => [KEEP ANY], op.mode(C) => [CONSTANT KEEP])
}

unsafe fn set_in_list<const VALUE: u8, const OBJECT: u8, const KEY: u8>(at: At<Plain>, vm: &mut Vm) -> Light {
    if let Some(list) = at.source::<OBJECT>(B).exact::<List>()
        && let Some(index) = at.source::<KEY>(C).as_small_int()
        && list.items.try_borrow_mut().is_ok()
        && let items = &mut *list.items.as_ptr()
        && let index = position(index, items.len())
        && let Some(item) = items.get_mut(index)
    {
        return at.next().light_run_dropping(vm, [mem::replace(item, at.owned::<VALUE>(A)), at.spend::<OBJECT>(B)]);
    }
    set_in_any(at, vm).into()
}

unsafe fn set_in_declared(at: At<Plain>, vm: &mut Vm) -> Heavy {
    if declared_store(at.source::<ANY>(B), at.source::<ANY>(C), at.source::<ANY>(A)).is_none() {
        return set_in_any(at, vm);
    }
    drop(at.spend::<ANY>(A));
    at.release_sources();
    at.next().heavy_run()
}

#[inline(never)]
unsafe fn set_in_any(at: At<Plain>, vm: &mut Vm) -> Heavy {
    let (object, key, value) = (at.source::<ANY>(B), at.source::<ANY>(C), at.source::<ANY>(A));
    at.install(match object.kind() {
        Kind::List if key.is_inline() => set(at.op()),
        Kind::Other if object.builtin_class().is_some_and(|def| def.store.is_some()) => handler(set_in_declared),
        _ => handler(set_in_any),
    });
    at.save(vm);
    let step = match store_entry(object, key, value) {
        Some(stored) => stored.map(Flow::ready),
        None if vm.is_out_of_fuel() => return portable(at, vm),
        None => vm.start_set_item(object, key, value.clone()),
    };
    drop(at.spend::<ANY>(A));
    at.release_sources();
    at.heavy_end_step(vm, step)
}

#[inline(always)]
fn store_entry(object: &Value, key: &Value, value: &Value) -> Option<PyResult<()>> {
    let (mut table, hash) = (plain_entries(object)?.table_mut(), quick_hash(key)?);
    let position = table.quick_find(key, hash)?;
    Some(table.put(position, key, hash, value.clone()))
}

/// The operands are the object and the two bounds.
///
/// # Safety
/// There are those three.
pub unsafe fn get_slice(at: At<Listed>, vm: &mut Vm) -> Heavy {
    let operands = at.operands::<3>();
    at.save(vm);
    let step = vm.start_get_slice(at.peek(&operands[0]), at.peek(&operands[1]), at.peek(&operands[2]));
    at.release(operands);
    at.heavy_store_step(vm, step)
}

pub unsafe fn delete(at: At<Plain>, vm: &mut Vm) -> Heavy {
    at.heavy_perform(vm, |vm| vm.start_delete_item(at.source::<ANY>(B), at.source::<ANY>(C)))
}

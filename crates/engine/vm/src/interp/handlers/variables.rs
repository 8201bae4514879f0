//! Registers, globals and cells.

use std::{mem, ptr};

use super::calls;
use super::prelude::*;
use super::sequences::tuple_items;
use super::targets::Loaded;
use crate::builtins::function::ClosureCell;
use crate::builtins::generator::Generator;
use crate::interp::views::{Definition, Global, Plain, Shared};

pub fn copy(op: Op<Plain>) -> Handler<Plain> {
    unsafe fn copy<const SOURCE: u8>(at: At<Plain>, vm: &mut Vm) -> Light {
        at.light_store(vm, at.owned::<SOURCE>(B))
    }
    variant!(copy, op.mode(B) => [KEEP TAKE CONSTANT])
}

pub unsafe fn clear(at: At<Plain>, vm: &mut Vm) -> Light {
    at.light_store(vm, Value::empty())
}

pub unsafe fn check_bound(at: At<Plain>, vm: &mut Vm) -> Light {
    if at.register(at.op().a).is_empty() { portable(at, vm).into() } else { at.next().light_run(vm) }
}

/// The place of the global, if it is still where the operation found it.
///
/// # Safety
/// The result is used before anything can change a dict of globals.
#[inline(always)]
pub(super) unsafe fn global<'a>(at: At<Global>, vm: &Vm) -> Option<&'a mut Value> {
    (at.view().epoch == vm.heap().globals_epoch.get()).then(|| &mut *at.view().place)
}

pub unsafe fn load_global(at: At<Global>, vm: &mut Vm) -> Light {
    match global(at, vm) {
        Some(value) if !value.is_empty() => at.light_store(vm, value.clone()),
        _ => find_global(at, vm).into(),
    }
}

#[inline(never)]
pub(super) unsafe fn find_global(at: At<Global>, vm: &mut Vm) -> Heavy {
    let Some(value) = locate(at, vm) else { return portable(at, vm) };
    if at.view().is_called {
        at.install(calls::choose::<Loaded>(at, vm, value).unwrap_or(handler(load_global)));
    }
    at.heavy_store(value.clone())
}

pub fn store_global(op: Op<Global>) -> Handler<Global> {
    unsafe fn store<const VALUE: u8>(at: At<Global>, vm: &mut Vm) -> Light {
        match global(at, vm) {
            Some(place) if !place.is_empty() => {
                at.next().light_run_dropping(vm, [mem::replace(place, at.owned::<VALUE>(A))])
            }
            _ => find_and_store(at, vm).into(),
        }
    }
    #[inline(never)]
    unsafe fn find_and_store(at: At<Global>, vm: &mut Vm) -> Heavy {
        let Some(place) = locate(at, vm) else { return portable(at, vm) };
        *place = at.owned::<ANY>(A);
        at.next().heavy_run()
    }
    variant!(store, op.mode(A) => [TAKE ANY])
}

/// The place of a global that is bound, which the operation then remembers.
///
/// # Safety
/// As for [`global`].
unsafe fn locate<'a>(at: At<Global>, vm: &mut Vm) -> Option<&'a mut Value> {
    if let Some(place) = global(at, vm) {
        return Some(place).filter(|place| !place.is_empty());
    }
    at.save(vm);
    let epoch = Some(vm.heap().globals_epoch.get()).filter(|&epoch| epoch < u32::MAX && !vm.is_out_of_fuel())?;
    let place = vm.locate_global(&vm.stack.running())?;
    *at.view_mut() = Global { place, epoch, ..at.view() };
    Some(&mut *place).filter(|place| !place.is_empty())
}

pub unsafe fn make_cell(at: At<Plain>, _: &mut Vm) -> Heavy {
    at.heavy_store(ClosureCell::new(Some(at.store(Value::empty()))).into())
}

/// Where a cell is: in a register, or in the closure of the frame's function, or of its generator's.
pub const OWN: u8 = 0;
pub const OF_FUNCTION: u8 = 1;
pub const OF_GENERATOR: u8 = 2;

/// # Safety
/// `PLACE` fits the frame's owner and the index. The result is used before the cell can be released.
#[inline(always)]
unsafe fn cell<'a, const PLACE: u8>(at: At<Shared>, vm: &Vm) -> Option<&'a Slot> {
    let owner = &(*vm.stack.frames.top()).owner;
    let free = |function: &'a Ref<Function>| {
        tuple_items(function.closure.as_ref()?.as_value())?.get(usize::from(at.view().index))
    };
    let cell = match PLACE {
        OWN => at.register(at.view().index),
        OF_FUNCTION => free(Ref::cast(owner))?,
        _ => free(&Ref::<Generator>::cast(owner).function)?,
    };
    Some(&*ptr::from_ref(&cell.exact::<ClosureCell>()?.0))
}

pub fn load_cell(place: u8) -> Handler<Shared> {
    unsafe fn load<const PLACE: u8>(at: At<Shared>, vm: &mut Vm) -> Light {
        match cell::<PLACE>(at, vm).map(|cell| cell.peek()) {
            Some(value) if !value.is_empty() => at.light_store(vm, value.clone()),
            _ => portable(at, vm).into(),
        }
    }
    variant!(load, place => [OWN OF_FUNCTION OF_GENERATOR])
}

pub fn store_cell(place: u8) -> Handler<Shared> {
    unsafe fn store<const PLACE: u8>(at: At<Shared>, vm: &mut Vm) -> Light {
        let Some(cell) = cell::<PLACE>(at, vm) else { return portable(at, vm).into() };
        at.next().light_run_dropping(vm, [cell.replace(at.owned::<ANY>(A))])
    }
    variant!(store, place => [OWN OF_FUNCTION OF_GENERATOR])
}

pub unsafe fn make_function(at: At<Definition>, vm: &mut Vm) -> Heavy {
    match (*vm.stack.frames.top()).make_function(&*at.view().instr) {
        Some(function) => at.heavy_store(function),
        None => portable(at, vm),
    }
}

//! Registers, globals and cells.

use std::{mem, ptr};

use super::calls;
use super::prelude::*;
use super::sequences::tuple_items;
use super::targets::Global;
use crate::builtins::function::ClosureCell;
use crate::builtins::generator::Generator;

pub fn copy(op: Op) -> Handler {
    unsafe fn copy<const SOURCE: u8>(at: At, vm: &mut Vm) -> At {
        at.give(vm, at.owned::<SOURCE>(B))
    }
    variant!(copy, op.mode(B) => [KEEP TAKE CONSTANT])
}

pub unsafe fn clear(at: At, vm: &mut Vm) -> At {
    at.give(vm, Value::empty())
}

pub unsafe fn check_bound(at: At, vm: &mut Vm) -> At {
    if at.register(at.op().a).is_empty() { portable(at, vm) } else { at.next().go(vm) }
}

/// Where a global is: at `x`, while the heap's epoch is `b` and `c`.
#[inline(always)]
pub(super) unsafe fn global<'a>(at: At, vm: &Vm) -> Option<&'a mut Value> {
    let Op { b, c, x, .. } = at.op();
    if u32::from(b) | u32::from(c) << 16 != vm.heap().globals_epoch.get() {
        return None;
    }
    Some(&mut *ptr::with_exposed_provenance_mut(x as usize))
}

pub unsafe fn load_global(at: At, vm: &mut Vm) -> At {
    match global(at, vm) {
        Some(value) if !value.is_empty() => at.give(vm, value.clone()),
        _ => find_global(at, vm),
    }
}

/// `y` is the callee, once the operation is fused with the call after it.
#[inline(never)]
pub(super) unsafe fn find_global(at: At, vm: &mut Vm) -> At {
    let Some(value) = locate(at, vm) else { return portable(at, vm) };
    if at.op().has(flag::FUSES) {
        at.install(calls::choose::<Global>(at, vm, value).unwrap_or(load_global));
    }
    at.finish(value.clone())
}

pub fn store_global(op: Op) -> Handler {
    unsafe fn store<const VALUE: u8>(at: At, vm: &mut Vm) -> At {
        match global(at, vm) {
            Some(place) if !place.is_empty() => at.next().go_dropping(vm, [mem::replace(place, at.owned::<VALUE>(A))]),
            _ => find_and_store(at, vm),
        }
    }
    #[inline(never)]
    unsafe fn find_and_store(at: At, vm: &mut Vm) -> At {
        let Some(place) = locate(at, vm) else { return portable(at, vm) };
        *place = at.owned::<ANY>(A);
        at.next()
    }
    variant!(store, op.mode(A) => [TAKE ANY])
}

/// The place of a global that is bound, which the operation then remembers.
unsafe fn locate<'a>(at: At, vm: &mut Vm) -> Option<&'a mut Value> {
    if let Some(place) = global(at, vm) {
        return Some(place).filter(|place| !place.is_empty());
    }
    at.save(vm);
    let epoch = Some(vm.heap().globals_epoch.get()).filter(|&epoch| epoch < u32::MAX && !vm.is_out_of_fuel())?;
    let place = vm.locate_global(&vm.stack.running())?;
    *at.op_mut() = Op { b: epoch as u16, c: (epoch >> 16) as u16, x: place.expose_provenance() as u64, ..at.op() };
    Some(&mut *place).filter(|place| !place.is_empty())
}

pub unsafe fn make_cell(at: At, _: &mut Vm) -> At {
    at.finish(ClosureCell::new(Some(at.store(Value::empty()))).into())
}

/// Where the cell `b` is: in a register, or in the closure of the frame's function, or of its generator's.
pub const OWN: u8 = 0;
pub const OF_FUNCTION: u8 = 1;
pub const OF_GENERATOR: u8 = 2;

#[inline(always)]
unsafe fn cell<'a, const PLACE: u8>(at: At, vm: &Vm) -> Option<&'a Slot> {
    let owner = &(*vm.stack.frames.top()).owner;
    let free =
        |function: &'a Ref<Function>| tuple_items(function.closure.as_ref()?.as_value())?.get(usize::from(at.op().b));
    let cell = match PLACE {
        OWN => at.register(at.op().b),
        OF_FUNCTION => free(Ref::cast(owner))?,
        _ => free(&Ref::<Generator>::cast(owner).function)?,
    };
    Some(&*ptr::from_ref(&cell.exact::<ClosureCell>()?.0))
}

pub fn load_cell(place: u8) -> Handler {
    unsafe fn load<const PLACE: u8>(at: At, vm: &mut Vm) -> At {
        match cell::<PLACE>(at, vm).map(|cell| cell.peek()) {
            Some(value) if !value.is_empty() => at.give(vm, value.clone()),
            _ => portable(at, vm),
        }
    }
    variant!(load, place => [OWN OF_FUNCTION OF_GENERATOR])
}

pub fn store_cell(place: u8) -> Handler {
    unsafe fn store<const PLACE: u8>(at: At, vm: &mut Vm) -> At {
        let Some(cell) = cell::<PLACE>(at, vm) else { return portable(at, vm) };
        at.next().go_dropping(vm, [cell.replace(at.owned::<ANY>(A))])
    }
    variant!(store, place => [OWN OF_FUNCTION OF_GENERATOR])
}

/// `x` points at the instruction.
pub unsafe fn make_function(at: At, vm: &mut Vm) -> At {
    match (*vm.stack.frames.top()).make_function(&*ptr::with_exposed_provenance(at.op().x as usize)) {
        Some(function) => at.finish(function),
        None => portable(at, vm),
    }
}

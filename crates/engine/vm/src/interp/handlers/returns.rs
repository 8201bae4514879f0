//! The `return` of a plain function.

use std::ptr::{self, NonNull};

use super::prelude::*;
use crate::heap::release;
use crate::interp::views::Return;
use crate::object::Header;

/// A frame with more registers than any variant unrolls.
const MANY: u16 = 0;

pub fn choose(op: Op<Return>) -> Handler<Return> {
    variant!(leave, op.mode(A) => [KEEP TAKE CONSTANT], op.view().registers => [1 2 3 4 5 6 7 8 MANY])
}

/// # Safety
/// The frame is a plain function's, with `REGISTERS` registers. Unless it is linked by `Driver`, the one beneath is
/// saved at an operation that has a result.
unsafe fn leave<const RESULT: u8, const REGISTERS: u16>(at: At<Return>, vm: &mut Vm) -> Light {
    let frame = &*vm.stack.frames.top();
    let result = match frame.link {
        _ if frame.starts_chunk => return portable(at, vm).into(),
        Link::Store => at.owned::<RESULT>(A),
        Link::Init if at.source::<RESULT>(A).is_none() => ptr::read(&frame.held),
        Link::Driver if frame.held.is_empty() => at.owned::<RESULT>(A),
        _ => return portable(at, vm).into(),
    };
    for index in 0..if REGISTERS == MANY { at.view().registers } else { REGISTERS } {
        if let Some(dead) = at.register(index).vacate().let_go() {
            return leave_after_death(at, vm, result, dead, index).into();
        }
    }
    let (function, link) = pop(at, vm);
    if link == Link::Driver {
        return Light::stop(vm, Ok(Flow::ready(result)), function);
    }
    let caller = At::top(vm);
    caller.next().light_run_dropping(vm, [function, caller.store(result)])
}

/// # Safety
/// As for [`leave`]. The count of `dead`, which was in the register `index`, has just reached zero.
#[cold]
#[inline(never)]
unsafe fn leave_after_death(at: At<Return>, vm: &mut Vm, result: Value, dead: NonNull<Header>, index: u16) -> Heavy {
    release(dead);
    for index in index + 1..at.view().registers {
        drop(at.register(index).vacate());
    }
    let (_, link) = pop(at, vm);
    if link == Link::Driver { Heavy::stop(vm, Ok(Flow::ready(result))) } else { At::top(vm).heavy_store(result) }
}

/// # Safety
/// The registers are unbound and do not start a chunk, and what the frame held has been taken.
#[inline(always)]
unsafe fn pop(at: At<Return>, vm: &mut Vm) -> (Value, Link) {
    vm.stack.top = at.registers();
    let frame = &*vm.stack.frames.pop();
    (ptr::read(&frame.owner), frame.link)
}

//! The `return` of a plain function. `c` is the count of its registers.

use std::ptr::{self, NonNull};

use super::prelude::*;
use crate::heap::release;
use crate::object::Header;

/// A frame with more registers than any variant unrolls.
const MANY: u16 = 0;

pub fn choose(op: Op) -> Handler {
    variant!(leave, op.mode(A) => [KEEP TAKE CONSTANT], op.c => [1 2 3 4 5 6 7 8 MANY])
}

unsafe fn leave<const RESULT: u8, const REGISTERS: u16>(at: At, vm: &mut Vm) -> At {
    let frame = &*vm.stack.frames.top();
    let result = match frame.link {
        _ if frame.starts_chunk => return portable(at, vm),
        Link::Store => at.owned::<RESULT>(A),
        Link::Init if at.source::<RESULT>(A).is_none() => ptr::read(&frame.held),
        Link::Driver if frame.held.is_empty() => at.owned::<RESULT>(A),
        _ => return portable(at, vm),
    };
    for index in 0..if REGISTERS == MANY { at.op().c } else { REGISTERS } {
        if let Some(dead) = at.register(index).vacate().let_go() {
            return leave_after_death(at, vm, result, dead, index);
        }
    }
    let (function, link) = pop(at, vm);
    if link == Link::Driver {
        let stop = At::stop(vm, Ok(Flow::ready(result)));
        return stop.dropping([function], || stop);
    }
    let caller = At::top(vm);
    caller.next().go_dropping(vm, [function, caller.store(result)])
}

#[cold]
#[inline(never)]
unsafe fn leave_after_death(at: At, vm: &mut Vm, result: Value, dead: NonNull<Header>, index: u16) -> At {
    release(dead);
    for index in index + 1..at.op().c {
        drop(at.register(index).vacate());
    }
    let (_, link) = pop(at, vm);
    if link == Link::Driver { At::stop(vm, Ok(Flow::ready(result))) } else { At::top(vm).finish(result) }
}

#[inline(always)]
unsafe fn pop(at: At, vm: &mut Vm) -> (Value, Link) {
    vm.stack.top = at.registers;
    let frame = &*vm.stack.frames.pop();
    (ptr::read(&frame.owner), frame.link)
}

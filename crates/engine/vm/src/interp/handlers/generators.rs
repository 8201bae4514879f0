//! Entering and leaving generators and coroutines. The `x` of a `yield` is its own position.

use std::ptr;

use super::prelude::*;
use crate::builtins::generator::{Generator, Status};
use crate::interp::Stop;

/// Pushes the frame of a generator that has not started, if that can be done at once.
#[inline(always)]
pub(in crate::interp) unsafe fn enter_fresh(vm: &mut Vm, generator: &Ref<Generator>, link: Link) -> Option<At> {
    let body =
        generator.code.body.get().filter(|_| generator.status() == Status::Created && vm.stack.frames.has_room())?;
    Some(vm.push_generator(generator, body, body.specialised.ops.as_ptr().cast(), link))
}

/// Resumes a generator that `can_resume` accepts, and those that it delegates to.
#[inline(always)]
pub(in crate::interp) unsafe fn enter_suspended(
    vm: &mut Vm,
    generator: &Ref<Generator>,
    sent: Value,
    link: Link,
) -> At {
    let (mut bits, mut link) = (generator.as_value().bits(), link);
    loop {
        // A suspended generator keeps its delegate in a register.
        let generator = Ref::<Generator>::cast(&*ptr::from_ref(&bits).cast());
        let stop = generator.stop.get();
        if !stop.is_delegating() {
            let (at, _replaced) = vm.resume_at_yield(generator, sent, link);
            return at;
        }
        let at = vm.push_generator(generator, &*stop.body, stop.ip, link);
        if stop.delegate == 0 || !vm.can_resume(Ref::<Generator>::cast(&*ptr::from_ref(&stop.delegate).cast())) {
            return send_to_delegate(at, vm, sent);
        }
        (bits, link) = (stop.delegate, Link::Delegate);
    }
}

#[inline(never)]
unsafe fn send_to_delegate(at: At, vm: &mut Vm, sent: Value) -> At {
    let step = vm.delegate(&at.source::<KEEP>(B).clone(), sent);
    At::after(vm, step)
}

pub unsafe fn delegate(at: At, vm: &mut Vm) -> At {
    at.save(vm);
    Generator::delegate(at.source::<KEEP>(B))
        .and_then(|generator| enter_fresh(vm, generator, Link::Delegate))
        .unwrap_or_else(|| send_to_delegate(at, vm, Value::none()))
}

pub unsafe fn get_awaitable(at: At, vm: &mut Vm) -> At {
    let awaited = at.source::<ANY>(B);
    if awaited.kind() == Kind::Coroutine && Ref::<Generator>::cast(awaited).status() == Status::Created {
        return at.give(vm, at.owned::<ANY>(B));
    }
    portable(at, vm)
}

/// Pops the frame of a generator that stops at `ip`, and returns the generator and the frame's link.
#[inline(always)]
unsafe fn suspend(vm: &mut Vm, ip: *const Op, delegate: u64) -> (Value, Link) {
    let frame = &*vm.stack.frames.pop();
    let generator = Ref::<Generator>::cast(&frame.owner);
    generator.position.set((*ip).x as u32);
    generator.status.set(Status::Suspended);
    generator.stop.set(Stop { ip, body: frame.body, delegate });
    (ptr::read(&frame.owner), frame.link)
}

pub fn yield_value(op: Op) -> Handler {
    unsafe fn alone<const ITEM: u8>(at: At, vm: &mut Vm) -> At {
        match (*vm.stack.frames.top()).link {
            Link::Delegate => return to_any(at, vm, at.owned::<ITEM>(B)),
            Link::Sink => return to_sink(at, vm, at.owned::<ITEM>(B)),
            _ => {}
        }
        let item = at.owned::<ITEM>(B);
        let (generator, link) = suspend(vm, at.ip, 0);
        if link == Link::Driver {
            let stop = At::stop(vm, Ok(Flow::ready(item)));
            return stop.dropping([generator], || stop);
        }
        let caller = At::top(vm);
        let spent = [caller.store(item), generator];
        if link == Link::Iterate { caller.target().land(vm, spent) } else { caller.next().go_dropping(vm, spent) }
    }
    /// An item that the sink takes costs the step that asking for the next would, and the generator never stops.
    #[inline(never)]
    unsafe fn to_sink(at: At, vm: &mut Vm, item: Value) -> At {
        let refused = match vm.sink {
            Some(mut sink) if vm.heap().fuel.get() > 0 => sink.as_mut()(item),
            _ => Some(item),
        };
        if let Some(item) = refused {
            return to_any(at, vm, item);
        }
        vm.burn();
        if at.op().has(flag::UNUSED) { at.skip(2) } else { at.finish(Value::none()) }
    }
    #[inline(never)]
    unsafe fn to_any(at: At, vm: &mut Vm, item: Value) -> At {
        let (mut generator, mut link) = suspend(vm, at.ip, 0);
        while link == Link::Delegate {
            (generator, link) = suspend(vm, At::top(vm).ip, generator.bits());
        }
        drop(generator);
        if matches!(link, Link::Driver | Link::Sink) {
            return At::stop(vm, Ok(Flow::ready(item)));
        }
        let caller = At::top(vm);
        drop(caller.store(item));
        if link == Link::Iterate { caller.target().arrive(vm) } else { caller.next() }
    }
    variant!(alone, op.mode(B) => [KEEP TAKE CONSTANT])
}

/// The `return` of a generator.
pub unsafe fn finish(at: At, vm: &mut Vm) -> At {
    let result = at.owned::<ANY>(A);
    let frame = &*vm.stack.frames.pop();
    let link = frame.link;
    Generator::finish(Ref::cast(&ptr::read(&frame.owner)));
    if !matches!(link, Link::Delegate | Link::Iterate) {
        let step = vm.end_with(result);
        return At::stop(vm, step);
    }
    let caller = At::top(vm);
    drop(caller.spend::<TAKE>(B));
    if link == Link::Delegate { caller.finish(result) } else { caller.next() }
}

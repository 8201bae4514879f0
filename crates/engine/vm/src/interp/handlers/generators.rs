//! Entering and leaving generators and coroutines.

use std::ptr;

use super::prelude::*;
use crate::builtins::generator::{Generator, Status};
use crate::interp::Stop;
use crate::interp::views::{Loop, Plain, Yield};

/// Pushes the frame of a generator that has not started, if that can be done at once.
///
/// # Safety
/// The frame beneath is saved at an operation that fits `link`.
#[inline(always)]
pub(in crate::interp) unsafe fn enter_fresh(vm: &mut Vm, generator: &Ref<Generator>, link: Link) -> Option<At> {
    let body =
        generator.code.body.get().filter(|_| generator.status() == Status::Created && vm.stack.frames.has_room())?;
    Some(vm.push_generator(generator, body, body.specialised.ops.as_ptr().cast(), link))
}

/// Resumes a generator that `can_resume` accepts, and those that it delegates to.
///
/// # Safety
/// As for [`enter_fresh`].
#[inline(always)]
pub(in crate::interp) unsafe fn enter_suspended(
    vm: &mut Vm,
    generator: &Ref<Generator>,
    sent: Value,
    link: Link,
) -> Heavy {
    let (mut bits, mut link) = (generator.as_value().bits(), link);
    loop {
        // A suspended generator keeps its delegate in a register.
        let generator = Ref::<Generator>::cast(&*ptr::from_ref(&bits).cast());
        let stop = generator.stop.get();
        if !stop.is_delegating() {
            let (at, _replaced) = vm.resume_at_yield(generator, sent, link);
            return at.heavy_run();
        }
        let at = vm.push_generator(generator, &*stop.body, stop.ip, link);
        if stop.delegate == 0 || !vm.can_resume(Ref::<Generator>::cast(&*ptr::from_ref(&stop.delegate).cast())) {
            return send_to_delegate(at.cast(), vm, sent);
        }
        (bits, link) = (stop.delegate, Link::Delegate);
    }
}

#[inline(never)]
unsafe fn send_to_delegate(at: At<Yield>, vm: &mut Vm, sent: Value) -> Heavy {
    let step = vm.delegate(&at.source::<KEEP>(B).clone(), sent);
    Heavy::after(vm, step)
}

/// # Safety
/// `b` is a register.
pub unsafe fn delegate(at: At<Yield>, vm: &mut Vm) -> Heavy {
    at.save(vm);
    Generator::delegate(at.source::<KEEP>(B))
        .and_then(|generator| enter_fresh(vm, generator, Link::Delegate))
        .map_or_else(|| send_to_delegate(at, vm, Value::none()), At::heavy_run)
}

pub unsafe fn get_awaitable(at: At<Plain>, vm: &mut Vm) -> Light {
    let awaited = at.source::<ANY>(B);
    if awaited.kind() == Kind::Coroutine && Ref::<Generator>::cast(awaited).status() == Status::Created {
        return at.light_store(vm, at.owned::<ANY>(B));
    }
    portable(at, vm).into()
}

/// Pops the frame of a generator that stops at `ip`, and returns the generator and the frame's link.
///
/// # Safety
/// The top frame is that of a generator, and `ip` is one of its `Yield` operations.
#[inline(always)]
unsafe fn suspend(vm: &mut Vm, ip: *const Op, delegate: u64) -> (Value, Link) {
    let frame = &*vm.stack.frames.pop();
    let generator = Ref::<Generator>::cast(&frame.owner);
    generator.position.set((*ip.cast::<Op<Yield>>()).view().position);
    generator.status.set(Status::Suspended);
    generator.stop.set(Stop { ip, body: frame.body, delegate });
    (ptr::read(&frame.owner), frame.link)
}

pub fn yield_value(op: Op<Yield>) -> Handler<Yield> {
    /// # Safety
    /// The frame is a generator's. One that is linked by `Iterate` lies on a `Loop`, and by `Delegate` on a `Yield`.
    unsafe fn alone<const ITEM: u8>(at: At<Yield>, vm: &mut Vm) -> Light {
        match (*vm.stack.frames.top()).link {
            Link::Delegate => return to_any(at, vm, at.owned::<ITEM>(B)).into(),
            Link::Sink => return to_sink(at, vm, at.owned::<ITEM>(B)).into(),
            _ => {}
        }
        let item = at.owned::<ITEM>(B);
        let (generator, link) = suspend(vm, at.ip(), 0);
        if link == Link::Driver {
            return Light::stop(vm, Ok(Flow::ready(item)), generator);
        }
        let caller = At::top(vm);
        let spent = [caller.store(item), generator];
        if link == Link::Iterate {
            caller.cast::<Loop>().target().light_jump_here(vm, spent)
        } else {
            caller.next().light_run_dropping(vm, spent)
        }
    }
    /// An item that the sink takes costs the step that asking for the next would, and the generator never stops.
    ///
    /// # Safety
    /// The frame is linked by `Sink`, so the builtin that set the sink is still running.
    #[inline(never)]
    unsafe fn to_sink(at: At<Yield>, vm: &mut Vm, item: Value) -> Heavy {
        let refused = match vm.sink {
            Some(mut sink) if vm.heap().fuel.get() > 0 => sink.as_mut()(item),
            _ => Some(item),
        };
        if let Some(item) = refused {
            return to_any(at, vm, item);
        }
        vm.burn();
        if at.view().is_unused { at.skip(2).heavy_run() } else { at.heavy_store(Value::none()) }
    }
    #[inline(never)]
    unsafe fn to_any(at: At<Yield>, vm: &mut Vm, item: Value) -> Heavy {
        let (mut generator, mut link) = suspend(vm, at.ip(), 0);
        while link == Link::Delegate {
            (generator, link) = suspend(vm, At::top(vm).ip(), generator.bits());
        }
        drop(generator);
        if matches!(link, Link::Driver | Link::Sink) {
            return Heavy::stop(vm, Ok(Flow::ready(item)));
        }
        let caller = At::top(vm);
        drop(caller.store(item));
        if link == Link::Iterate {
            caller.cast::<Loop>().target().heavy_jump_here(vm)
        } else {
            caller.next().heavy_run()
        }
    }
    variant!(alone, op.mode(B) => [KEEP TAKE CONSTANT])
}

/// The `return` of a generator.
///
/// # Safety
/// As for a `yield`.
pub unsafe fn finish(at: At<Plain>, vm: &mut Vm) -> Heavy {
    let result = at.owned::<ANY>(A);
    let frame = &*vm.stack.frames.pop();
    let link = frame.link;
    Generator::finish(Ref::cast(&ptr::read(&frame.owner)));
    if !matches!(link, Link::Delegate | Link::Iterate) {
        let step = vm.end_with(result);
        return Heavy::stop(vm, step);
    }
    let caller = At::top(vm);
    if link == Link::Delegate {
        drop(caller.cast::<Yield>().spend::<TAKE>(B));
        return caller.heavy_store(result);
    }
    drop(caller.cast::<Loop>().spend::<TAKE>(B));
    caller.next().heavy_run()
}

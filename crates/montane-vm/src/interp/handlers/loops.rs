//! `for`. The iterator is in `b`, and the jump goes to the body.

use std::mem;

use super::generators::{enter_fresh, enter_suspended};
use super::prelude::*;
use super::sequences::tuple_items;
use crate::builtins::generator::Generator;
use crate::builtins::iterators::quick_pair;
use crate::ops::{Next, next_of_list, next_of_range, next_of_tuple, quick_iter};

pub unsafe fn get_iter(at: At, vm: &mut Vm) -> At {
    let Some(iterator) = quick_iter(at.source::<ANY>(B)) else { return portable(at, vm) };
    drop(at.spend::<ANY>(B));
    at.finish(iterator)
}

/// As [`get_iter`], where any iterable will do.
pub unsafe fn get_any_iter(at: At, vm: &mut Vm) -> At {
    at.apply(vm, |vm| vm.start_iter(at.source::<ANY>(B)))
}

const LIST: u8 = 0;
const TUPLE: u8 = 1;
const RANGE: u8 = 2;

#[cold]
#[inline(never)]
pub unsafe fn adapt(at: At, _: &mut Vm) -> At {
    let unpacks = at.op().has(flag::FUSES);
    let handler = match at.source::<KEEP>(B).kind() {
        Kind::ListIter => variant!(over_core [LIST,], unpacks => [true false]),
        Kind::TupleIter => variant!(over_core [TUPLE,], unpacks => [true false]),
        Kind::RangeIter => over_core::<RANGE, false>,
        Kind::Generator => over_generator,
        _ if unpacks => over_pairs,
        _ => over_other,
    };
    at.install(handler);
    at
}

/// Stores a pair as the body's first operation would, and returns the one after it with what the pair replaced.
#[inline(always)]
unsafe fn unpack(at: At, first: Value, second: Value) -> (At, [Value; 2]) {
    let body = at.target();
    (body.next(), [body.store(first), mem::replace(body.register(body.op().c), second)])
}

/// With fuel to spare, the jump cannot stop at the unpacking that it skips.
#[inline(always)]
fn can_skip(vm: &Vm) -> bool {
    vm.heap().fuel.get() > 0
}

unsafe fn over_core<const ITERATOR: u8, const UNPACKS: bool>(at: At, vm: &mut Vm) -> At {
    let iterator = at.source::<KEEP>(B);
    let next = match ITERATOR {
        LIST => iterator.exact().map(next_of_list),
        TUPLE => iterator.exact().map(next_of_tuple),
        _ => iterator.exact().map(next_of_range),
    };
    match next {
        Some(Next::Item(item)) => {
            if UNPACKS
                && can_skip(vm)
                && let Some([first, second]) = tuple_items(&item)
            {
                let (body, replaced) = unpack(at, first.clone(), second.clone());
                return body.land(vm, replaced);
            }
            at.target().land(vm, [at.store(Value::clone(&item)), Value::none()])
        }
        Some(Next::End) => at.next().go_dropping(vm, [at.spend::<TAKE>(B)]),
        Some(Next::Unknown) => over_any(at, vm),
        None => adapt(at, vm),
    }
}

unsafe fn over_generator(at: At, vm: &mut Vm) -> At {
    #[inline(never)]
    unsafe fn otherwise(at: At, vm: &mut Vm) -> At {
        let Some(generator) = at.source::<KEEP>(B).exact::<Generator>() else { return adapt(at, vm) };
        at.save(vm);
        if vm.can_resume(generator) {
            return enter_suspended(vm, generator, Value::none(), Link::Iterate);
        }
        enter_fresh(vm, generator, Link::Iterate).unwrap_or_else(|| over_any(at, vm))
    }
    match at.source::<KEEP>(B).exact::<Generator>() {
        Some(generator) if vm.can_resume(generator) && !generator.stop.get().is_delegating() => {
            at.save(vm);
            let (at, replaced) = vm.resume_at_yield(generator, Value::none(), Link::Iterate);
            at.go_dropping(vm, [replaced])
        }
        _ => otherwise(at, vm),
    }
}

unsafe fn over_pairs(at: At, vm: &mut Vm) -> At {
    if can_skip(vm)
        && let Some((first, second)) = quick_pair(at.source::<KEEP>(B))
    {
        let (body, replaced) = unpack(at, first, second);
        drop(replaced);
        return body.arrive(vm);
    }
    over_other(at, vm)
}

#[inline(never)]
unsafe fn over_other(at: At, vm: &mut Vm) -> At {
    if matches!(at.source::<KEEP>(B).kind(), Kind::ListIter | Kind::TupleIter | Kind::RangeIter | Kind::Generator) {
        return adapt(at, vm);
    }
    at.save(vm);
    let step = vm.start_any_next(at.source::<KEEP>(B));
    advance(at, vm, step)
}

#[cold]
#[inline(never)]
unsafe fn over_any(at: At, vm: &mut Vm) -> At {
    at.save(vm);
    let step = vm.start_next(at.source::<KEEP>(B));
    advance(at, vm, step)
}

#[inline(always)]
unsafe fn advance(at: At, vm: &mut Vm, step: Step) -> At {
    match step {
        Ok(flow) if flow.is_exhausted() => {
            drop((at.spend::<TAKE>(B), vm.take_returned()));
            at.next()
        }
        Ok(flow) if !flow.is_paused() => {
            drop(at.store(flow.value()));
            at.target().arrive(vm)
        }
        step => At::stop(vm, step),
    }
}

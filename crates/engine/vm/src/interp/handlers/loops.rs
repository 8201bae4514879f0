//! `for`. The iterator is in `b`, and the jump goes to the body.

use std::mem;

use super::generators::{enter_fresh, enter_suspended};
use super::prelude::*;
use super::sequences::tuple_items;
use crate::builtins::dict::iterator::DictIter;
use crate::builtins::generator::Generator;
use crate::builtins::list::{ListIter, ReversedList};
use crate::builtins::range::RangeIter;
use crate::builtins::set::SetIter;
use crate::builtins::tuple::TupleIter;
use crate::ops::quick_iter;
use crate::ops::step::{AnyCursor, Cursor, Enumerated, Next, PairCursor, Zipped};
use crate::text::TextIterator;

pub unsafe fn get_iter(at: At, vm: &mut Vm) -> At {
    give_iterator(at, vm, portable)
}

/// As [`get_iter`], where any iterable will do.
pub unsafe fn get_any_iter(at: At, vm: &mut Vm) -> At {
    #[inline(never)]
    unsafe fn by_method(at: At, vm: &mut Vm) -> At {
        at.apply(vm, |vm| vm.start_iter_method(at.source::<ANY>(B)))
    }
    give_iterator(at, vm, by_method)
}

#[inline(always)]
unsafe fn give_iterator(at: At, vm: &mut Vm, otherwise: Handler) -> At {
    let Some(iterator) = quick_iter(at.source::<ANY>(B)) else { return otherwise(at, vm) };
    drop(at.spend::<ANY>(B));
    at.finish(iterator)
}

/// Installs a handler to which the iterator is not foreign.
#[cold]
#[inline(never)]
pub unsafe fn adapt(at: At, _: &mut Vm) -> At {
    let (iterator, unpacks) = (at.source::<KEEP>(B), at.op().has(flag::FUSES));
    macro_rules! first_to_fit {
        ([$($items:ty),*] [$($pairs:ty: $is_light:literal),*]) => {
            match () {
                $(() if !matches!(<$items as Cursor>::step::<false>(iterator), Next::Foreign) => {
                    variant!(over_items [$items,], unpacks => [true false])
                })*
                $(() if unpacks && !matches!(<$pairs as PairCursor>::step::<false>(iterator), Next::Foreign) => {
                    over_pairs::<$pairs, $is_light>
                })*
                () if iterator.kind() == Kind::Generator => over_generator,
                () => over_other,
            }
        };
    }
    at.install(first_to_fit!(
        [ListIter, RangeIter, TupleIter, TextIterator, DictIter, SetIter, ReversedList]
        [DictIter: true, Enumerated<ListIter>: true, Enumerated<TextIterator>: true, Enumerated<AnyCursor>: false,
            Zipped<ListIter>: true, Zipped<AnyCursor>: false]
    ));
    at.op_mut().y = iterator.class_ref().tag.get();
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

unsafe fn over_items<C: Cursor, const UNPACKS: bool>(at: At, vm: &mut Vm) -> At {
    match C::step::<true>(at.source::<KEEP>(B)) {
        Next::Item(item) => {
            if UNPACKS
                && can_skip(vm)
                && let Some([first, second]) = tuple_items(&item)
            {
                let (body, replaced) = unpack(at, first.clone(), second.clone());
                return body.land(vm, replaced);
            }
            at.target().land(vm, [at.store(Value::clone(&item)), Value::none()])
        }
        Next::End => at.next().go_dropping(vm, [at.spend::<TAKE>(B)]),
        Next::Unknown => by_method(at, vm),
        Next::Foreign => adapt(at, vm),
    }
}

unsafe fn over_pairs<C: PairCursor, const IS_LIGHT: bool>(at: At, vm: &mut Vm) -> At {
    if !can_skip(vm) {
        return by_method(at, vm);
    }
    match C::step::<true>(at.source::<KEEP>(B)) {
        Next::Item((first, second)) => {
            let (body, replaced) = unpack(at, Value::clone(&first), Value::clone(&second));
            if IS_LIGHT {
                return body.land(vm, replaced);
            }
            drop(replaced);
            body.arrive(vm)
        }
        Next::End => at.next().dropping([at.spend::<TAKE>(B)], || at.next()),
        Next::Unknown => by_method(at, vm),
        Next::Foreign => adapt(at, vm),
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

/// `y` is the tag of the iterator's class.
unsafe fn over_other(at: At, vm: &mut Vm) -> At {
    if at.source::<KEEP>(B).class_ref().tag.get() == at.op().y { by_method(at, vm) } else { adapt(at, vm) }
}

#[inline(never)]
unsafe fn by_method(at: At, vm: &mut Vm) -> At {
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

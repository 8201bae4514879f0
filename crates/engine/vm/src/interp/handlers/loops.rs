//! `for`. The iterator `b` is always in a register.

use std::mem;

use super::at::MANY;
use super::generators::{enter_fresh, enter_suspended};
use super::prelude::*;
use super::sequences::tuple_items;
use crate::builtins::dict::iterator::DictIter;
use crate::builtins::generator::Generator;
use crate::builtins::iterators::Zip;
use crate::builtins::list::{ListIter, ReversedList};
use crate::builtins::range::RangeIter;
use crate::builtins::set::SetIter;
use crate::builtins::tuple::TupleIter;
use crate::interp::views::{Listed, Loop, Plain, UnpackPair};
use crate::ops::step::{AnyCursor, Cursor, Enumerated, Next, PairCursor, Zipped};
use crate::ops::{quick_iter, quick_next};
use crate::text::TextIterator;

pub unsafe fn get_iter(at: At<Plain>, vm: &mut Vm) -> Heavy {
    give_iterator(at, vm, portable)
}

/// As [`get_iter`], where any iterable will do.
pub unsafe fn get_any_iter(at: At<Plain>, vm: &mut Vm) -> Heavy {
    #[inline(never)]
    unsafe fn by_method(at: At<Plain>, vm: &mut Vm) -> Heavy {
        at.heavy_apply(vm, |vm| vm.start_iter_method(at.source::<ANY>(B)))
    }
    give_iterator(at, vm, by_method)
}

#[inline(always)]
unsafe fn give_iterator(at: At<Plain>, vm: &mut Vm, otherwise: unsafe fn(At<Plain>, &mut Vm) -> Heavy) -> Heavy {
    let Some(iterator) = quick_iter(at.source::<ANY>(B)) else { return otherwise(at, vm) };
    drop(at.spend::<ANY>(B));
    at.heavy_store(iterator)
}

/// Installs a handler to which the iterator is not foreign.
#[cold]
#[inline(never)]
pub unsafe fn adapt(at: At<Loop>, _: &mut Vm) -> Heavy {
    let (iterator, unpacks) = (at.source::<KEEP>(B), at.view().unpacks_pair);
    macro_rules! first_to_fit {
        ([$($items:ty),*] [$($pairs:ty: $is_light:literal),*]) => {
            match () {
                $(() if !matches!(<$items as Cursor>::step::<false>(iterator), Next::Foreign) => {
                    variant!(over_items [$items,], unpacks => [true false])
                })*
                $(() if unpacks && !matches!(<$pairs as PairCursor>::step::<false>(iterator), Next::Foreign) => {
                    handler(over_pairs::<$pairs, $is_light>)
                })*
                () if iterator.kind() == Kind::Generator => handler(over_generator),
                () if at.view().unpacks_row > 0 && iterator.exact::<Zip>().is_some() => handler(over_rows),
                () if iterator.class_ref().native_next().is_some() => handler(over_builtin),
                () => handler(over_other),
            }
        };
    }
    at.install(first_to_fit!(
        [ListIter, RangeIter, TupleIter, TextIterator, DictIter, SetIter, ReversedList]
        [DictIter: true, Enumerated<ListIter>: true, Enumerated<TextIterator>: true, Enumerated<AnyCursor>: false,
            Zipped<ListIter>: true, Zipped<AnyCursor>: false]
    ));
    at.view_mut().class_tag = iterator.class_ref().tag.get();
    at.skip(0).heavy_run()
}

/// Stores a pair as the body's first operation would, and returns the one after it with what the pair replaced.
///
/// # Safety
/// The loop `unpacks_pair`.
#[inline(always)]
unsafe fn unpack(at: At<Loop>, first: Value, second: Value) -> (At, [Value; 2]) {
    let body = at.target().cast::<UnpackPair>();
    (body.next(), [body.store(first), mem::replace(body.register(body.view().second), second)])
}

/// With fuel to spare, the jump cannot stop at the unpacking that it skips.
#[inline(always)]
fn can_skip(vm: &Vm) -> bool {
    vm.heap().fuel.get() > 0
}

/// # Safety
/// The loop `unpacks_pair`, if `UNPACKS`.
unsafe fn over_items<C: Cursor, const UNPACKS: bool>(at: At<Loop>, vm: &mut Vm) -> Light {
    match C::step::<true>(at.source::<KEEP>(B)) {
        Next::Item(item) => {
            if UNPACKS
                && can_skip(vm)
                && let Some([first, second]) = tuple_items(&item)
            {
                let (body, replaced) = unpack(at, first.clone(), second.clone());
                return body.light_jump_here(vm, replaced);
            }
            at.target().light_jump_here(vm, [at.store(Value::clone(&item)), Value::none()])
        }
        Next::End => at.next().light_run_dropping(vm, [at.spend::<TAKE>(B)]),
        Next::Unknown => by_method(at, vm).into(),
        Next::Foreign => adapt(at, vm).into(),
    }
}

/// # Safety
/// The loop `unpacks_pair`.
unsafe fn over_pairs<C: PairCursor, const IS_LIGHT: bool>(at: At<Loop>, vm: &mut Vm) -> Light {
    if !can_skip(vm) {
        return by_method(at, vm).into();
    }
    match C::step::<true>(at.source::<KEEP>(B)) {
        Next::Item((first, second)) => {
            let (body, replaced) = unpack(at, Value::clone(&first), Value::clone(&second));
            if IS_LIGHT {
                return body.light_jump_here(vm, replaced);
            }
            drop(replaced);
            body.heavy_jump_here(vm).into()
        }
        Next::End => at.next().light_return_dropping([at.spend::<TAKE>(B)]),
        Next::Unknown => by_method(at, vm).into(),
        Next::Foreign => adapt(at, vm).into(),
    }
}

unsafe fn over_generator(at: At<Loop>, vm: &mut Vm) -> Light {
    #[inline(never)]
    unsafe fn otherwise(at: At<Loop>, vm: &mut Vm) -> Heavy {
        let Some(generator) = at.source::<KEEP>(B).exact::<Generator>() else { return adapt(at, vm) };
        at.save(vm);
        if vm.can_resume(generator) {
            return enter_suspended(vm, generator, Value::none(), Link::Iterate);
        }
        enter_fresh(vm, generator, Link::Iterate).map_or_else(|| over_any(at, vm), At::heavy_run)
    }
    match at.source::<KEEP>(B).exact::<Generator>() {
        Some(generator) if vm.can_resume(generator) && !generator.stop.get().is_delegating() => {
            at.save(vm);
            let (at, replaced) = vm.resume_at_yield(generator, Value::none(), Link::Iterate);
            at.light_run_dropping(vm, [replaced])
        }
        _ => otherwise(at, vm).into(),
    }
}

/// A `zip` of more than two, whose tuples need never be made.
///
/// # Safety
/// The loop `unpacks_row`.
unsafe fn over_rows(at: At<Loop>, vm: &mut Vm) -> Heavy {
    let Some(zip) = at.source::<KEEP>(B).exact::<Zip>() else { return adapt(at, vm) };
    if zip.iterators().len() != at.view().unpacks_row.into() || !can_skip(vm) || !zip.has_quick_row() {
        return by_method(at, vm);
    }
    // A dump may make its register a target.
    let (zip, body) = (zip.clone(), at.target().cast::<Listed>());
    for (target, iterator) in body.operands::<MANY>().iter().zip(zip.iterators()) {
        *target.place(at.registers()) = quick_next(iterator).unwrap_or_default();
    }
    body.next().heavy_jump_here(vm)
}

unsafe fn over_builtin(at: At<Loop>, vm: &mut Vm) -> Heavy {
    let class = at.source::<KEEP>(B).class_ref();
    let Some(next) = class.native_next().filter(|_| class.tag.get() == at.view().class_tag && vm.has_stack()) else {
        return over_other(at, vm);
    };
    at.save(vm);
    let step = next(vm, at.source::<KEEP>(B));
    let step = vm.settle_next(step);
    advance(at, vm, step)
}

unsafe fn over_other(at: At<Loop>, vm: &mut Vm) -> Heavy {
    if at.source::<KEEP>(B).class_ref().tag.get() == at.view().class_tag { by_method(at, vm) } else { adapt(at, vm) }
}

#[inline(never)]
unsafe fn by_method(at: At<Loop>, vm: &mut Vm) -> Heavy {
    at.save(vm);
    let step = vm.start_any_next(at.source::<KEEP>(B));
    advance(at, vm, step)
}

#[cold]
#[inline(never)]
unsafe fn over_any(at: At<Loop>, vm: &mut Vm) -> Heavy {
    at.save(vm);
    let step = vm.start_next(at.source::<KEEP>(B));
    advance(at, vm, step)
}

/// # Safety
/// The operation was saved before the step began.
#[inline(always)]
unsafe fn advance(at: At<Loop>, vm: &mut Vm, step: Step) -> Heavy {
    match step {
        Ok(flow) if flow.is_exhausted() => {
            drop((at.spend::<TAKE>(B), vm.take_returned()));
            at.next().heavy_run()
        }
        Ok(flow) if !flow.is_paused() => {
            drop(at.store(flow.value()));
            at.target().heavy_jump_here(vm)
        }
        step => Heavy::stop(vm, step),
    }
}

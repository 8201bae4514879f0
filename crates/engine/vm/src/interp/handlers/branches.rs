//! Jumps, truth tests and comparisons. A comparison's `detail` is its operator.

use super::at::NOTHING;
use super::attributes::gives_up;
use super::prelude::*;
use super::sequences::tuple_items;
use crate::builtins::set::Set;
use crate::builtins::str::same_text;
use crate::ops::{as_exact_float, core_truth, quick_compare, quick_contains, quick_truth, relate};

/// By their discriminants.
const OPERATORS: [CompareOp; 6] =
    [CompareOp::Lt, CompareOp::Le, CompareOp::Eq, CompareOp::Ne, CompareOp::Gt, CompareOp::Ge];

/// `same_text` makes no call for text this short.
const SHORT_BYTES: usize = 16;

/// A test and the `JumpIf` that consumes its result.
const FUSED: usize = 2;

pub unsafe fn jump(at: At, vm: &mut Vm) -> At {
    at.target().land(vm, NOTHING)
}

pub fn jump_if(op: Op) -> Handler {
    unsafe fn core<const TEST: u8, const WHEN: bool>(at: At, vm: &mut Vm) -> At {
        match core_truth(at.source::<TEST>(B)) {
            Some(truth) => at.branch(vm, truth == WHEN, 1, [at.spend::<TEST>(B), Value::none()]),
            None => any(at, vm),
        }
    }
    #[inline(never)]
    unsafe fn any(at: At, vm: &mut Vm) -> At {
        match quick_truth(at.source::<ANY>(B)) {
            Some(truth) => at.decide(vm, truth == at.op().has(flag::WHEN), 1),
            None => at.test(vm, 1, |vm| vm.start_truth(at.source::<ANY>(B))),
        }
    }
    variant!(core, op.mode(B) => [KEEP TAKE CONSTANT], op.has(flag::WHEN) => [true false])
}

pub unsafe fn is(at: At, vm: &mut Vm) -> At {
    let holds = at.source::<ANY>(B).is(at.source::<ANY>(C)) != at.op().has(flag::WHEN);
    at.next().go_dropping(vm, [at.spend::<ANY>(B), at.spend::<ANY>(C), at.store(Value::bool(holds))])
}

pub fn jump_if_is(op: Op) -> Handler {
    unsafe fn test<const LEFT: u8, const RIGHT: u8, const WHEN: bool>(at: At, vm: &mut Vm) -> At {
        let holds = at.source::<LEFT>(B).is(at.source::<RIGHT>(C));
        at.branch(vm, holds == WHEN, FUSED, [at.spend::<LEFT>(B), at.spend::<RIGHT>(C)])
    }
    variant!(test, op.mode(B) => [KEEP TAKE ANY], op.mode(C) => [CONSTANT ANY], op.has(flag::WHEN) => [true false])
}

pub unsafe fn contains(at: At, vm: &mut Vm) -> At {
    let (container, item, negate) = (at.source::<ANY>(B), at.source::<ANY>(C), at.op().has(flag::WHEN));
    if let Some(holds) = quick_contains(container, item) {
        at.release_sources();
        return at.finish(Value::bool(holds != negate));
    }
    // After a pause it is `execute` that negates.
    let verdict =
        |flow: Flow| if flow.is_paused() { flow } else { Flow::ready(flow.value().as_bool() == Some(!negate)) };
    at.apply(vm, |vm| vm.start_search(container, item).map(verdict))
}

/// The handlers for each kind of container take each other's place.
#[inline(never)]
pub unsafe fn jump_if_contains(at: At, vm: &mut Vm) -> At {
    let (container, item) = (at.source::<ANY>(B), at.source::<ANY>(C));
    match container.kind() {
        Kind::Set if item.as_small_int().is_some() && !gives_up(at) => at.install(jump_if_in_set),
        Kind::Tuple if item.kind() == Kind::Str && !gives_up(at) => at.install(jump_if_among_texts),
        _ => at.install(jump_if_in_any),
    }
    jump_if_in_any(at, vm)
}

unsafe fn jump_if_in_set(at: At, vm: &mut Vm) -> At {
    if let (Some(set), Some(int)) = (at.source::<ANY>(B).exact::<Set>(), at.source::<ANY>(C).as_small_int())
        && let Ok(table) = set.table.try_borrow_unguarded()
        && let Some(holds) = table.has_int(int)
    {
        return at.branch(vm, holds == at.op().has(flag::WHEN), FUSED, [at.spend::<ANY>(B), at.spend::<ANY>(C)]);
    }
    jump_if_contains(at, vm)
}

unsafe fn jump_if_among_texts(at: At, vm: &mut Vm) -> At {
    const FEW: usize = 16;
    let (Some(items), Some(text)) = (tuple_items(at.source::<ANY>(B)), at.source::<ANY>(C).exact::<Str>()) else {
        return jump_if_contains(at, vm);
    };
    if items.len() > FEW || text.byte_len() > SHORT_BYTES {
        return jump_if_in_any(at, vm);
    }
    let mut holds = false;
    for item in items {
        let Some(item) = item.exact::<Str>() else { return jump_if_contains(at, vm) };
        holds |= same_text(text.as_bytes(), item.as_bytes());
    }
    at.branch(vm, holds == at.op().has(flag::WHEN), FUSED, [at.spend::<ANY>(B), at.spend::<ANY>(C)])
}

#[inline(never)]
unsafe fn jump_if_in_any(at: At, vm: &mut Vm) -> At {
    match quick_contains(at.source::<ANY>(B), at.source::<ANY>(C)) {
        Some(holds) => at.decide(vm, holds == at.op().has(flag::WHEN), FUSED),
        None => at.test(vm, FUSED, |vm| vm.start_search(at.source::<ANY>(B), at.source::<ANY>(C))),
    }
}

pub fn compare(op: Op) -> Handler {
    unsafe fn ints<const OP: usize>(at: At, vm: &mut Vm) -> At {
        match relate_ints(OPERATORS[OP], at.source::<ANY>(B), at.source::<ANY>(C)) {
            Some(holds) => at.give(vm, Value::bool(holds)),
            None => any(at, vm),
        }
    }
    #[inline(never)]
    unsafe fn any(at: At, vm: &mut Vm) -> At {
        let Some(holds) = compare_sources(at) else { return compare_by_methods(at, vm) };
        at.release_sources();
        at.finish(Value::bool(holds))
    }
    variant!(ints, op.detail => [0 1 2 3 4 5])
}

#[inline(always)]
fn relate_ints(operator: CompareOp, left: &Value, right: &Value) -> Option<bool> {
    (left.bits() & right.bits() & 1 == 1).then(|| relate(operator, left.bits() as i64, right.bits() as i64))
}

#[inline(always)]
unsafe fn compare_sources(at: At) -> Option<bool> {
    quick_compare(OPERATORS[usize::from(at.op().detail)], at.source::<ANY>(B), at.source::<ANY>(C))
}

/// Stores the result even if a jump is fused, which then runs on its own.
#[inline(never)]
unsafe fn compare_by_methods(at: At, vm: &mut Vm) -> At {
    let operator = OPERATORS[usize::from(at.op().detail)];
    at.apply(vm, |vm| vm.try_compare(operator, at.source::<ANY>(B), at.source::<ANY>(C), 0))
}

/// The operator that holds of ordered operands just when the operation jumps.
fn jumping_operator(op: Op) -> u8 {
    if op.has(flag::WHEN) { op.detail } else { OPERATORS.len() as u8 - 1 - op.detail }
}

pub fn jump_if_compares(op: Op) -> Handler {
    if op.mode(B) == CONSTANT {
        unsafe fn after_constant<const OP: usize>(at: At, vm: &mut Vm) -> At {
            match relate_ints(OPERATORS[OP], at.source::<CONSTANT>(B), at.source::<ANY>(C)) {
                Some(jumps) => at.branch(vm, jumps, FUSED, NOTHING),
                None => jump_if_initials::<OP>(at, vm),
            }
        }
        return variant!(after_constant, jumping_operator(op) => [0 1 2 3 4 5]);
    }
    variant!(jump_if_ints, jumping_operator(op) => [0 1 2 3 4 5], op.number_mode() => [INTEGER CONSTANT KEEP])
}

unsafe fn jump_if_ints<const OP: usize, const RIGHT: u8>(at: At, vm: &mut Vm) -> At {
    match relate_ints(OPERATORS[OP], at.source::<KEEP>(B), at.source::<RIGHT>(C)) {
        Some(jumps) => at.branch(vm, jumps, FUSED, NOTHING),
        None => adapt_jump(at, vm),
    }
}

#[inline(always)]
fn ordered_floats(left: &Value, right: &Value) -> Option<(f64, f64)> {
    as_exact_float(left).zip(as_exact_float(right)).filter(|(left, right)| left.partial_cmp(right).is_some())
}

unsafe fn jump_if_floats<const OP: usize, const RIGHT: u8>(at: At, vm: &mut Vm) -> At {
    match ordered_floats(at.source::<KEEP>(B), at.source::<RIGHT>(C)) {
        Some((left, right)) => at.branch(vm, relate(OPERATORS[OP], left, right), FUSED, NOTHING),
        None => jump_if_any(at, vm),
    }
}

unsafe fn jump_if_texts<const LEFT: u8, const RIGHT: u8, const WHEN_EQUAL: bool>(at: At, vm: &mut Vm) -> At {
    if let (Some(left), Some(right)) = (at.source::<LEFT>(B).exact::<Str>(), at.source::<RIGHT>(C).exact::<Str>())
        && right.byte_len() <= SHORT_BYTES
    {
        let equal = left.is(right) || same_text(right.as_bytes(), left.as_bytes());
        return at.branch(vm, equal == WHEN_EQUAL, FUSED, [at.spend::<LEFT>(B), at.spend::<RIGHT>(C)]);
    }
    jump_if_any(at, vm)
}

/// For strings whose first bytes decide their order.
unsafe fn jump_if_initials<const OP: usize>(at: At, vm: &mut Vm) -> At {
    if let (Some(left), Some(right)) = (at.source::<ANY>(B).exact::<Str>(), at.source::<ANY>(C).exact::<Str>())
        && let ([left, left_rest @ ..], [right, right_rest @ ..]) = (left.as_bytes(), right.as_bytes())
        && (left != right || left_rest.is_empty() && right_rest.is_empty())
    {
        return at.branch(vm, relate(OPERATORS[OP], left, right), FUSED, [at.spend::<ANY>(B), at.spend::<ANY>(C)]);
    }
    jump_if_any(at, vm)
}

#[cold]
#[inline(never)]
unsafe fn adapt_jump(at: At, vm: &mut Vm) -> At {
    let (op, left, right) = (at.op(), at.source::<ANY>(B), at.source::<ANY>(C));
    let (operator, are_texts) = (jumping_operator(op), left.kind() == Kind::Str && right.kind() == Kind::Str);
    at.install(match OPERATORS[usize::from(operator)] {
        _ if ordered_floats(left, right).is_some() => {
            variant!(jump_if_floats, operator => [0 1 2 3 4 5], op.mode(C) => [CONSTANT KEEP])
        }
        equality @ (CompareOp::Eq | CompareOp::Ne) if are_texts => variant!(
            jump_if_texts, op.mode(B) => [TAKE KEEP], op.mode(C) => [CONSTANT ANY], equality == CompareOp::Eq => [true false]
        ),
        _ if are_texts => variant!(jump_if_initials, operator => [0 1 2 3 4 5]),
        _ => jump_if_any,
    });
    jump_if_any(at, vm)
}

#[inline(never)]
unsafe fn jump_if_any(at: At, vm: &mut Vm) -> At {
    match compare_sources(at) {
        Some(holds) => at.decide(vm, holds == at.op().has(flag::WHEN), FUSED),
        None => compare_by_methods(at, vm),
    }
}

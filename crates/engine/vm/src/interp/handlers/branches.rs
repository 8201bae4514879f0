//! Jumps, truth tests and comparisons.

use super::endings::NOTHING;
use super::prelude::*;
use super::sequences::tuple_items;
use crate::builtins::set::Set;
use crate::builtins::str::same_text;
use crate::interp::views::{Branch, Comparison, Test};
use crate::native::{Def, side_by_side};
use crate::object::Provider;
use crate::ops::{as_exact_float, core_truth, quick_compare, quick_contains, quick_truth, relate};

/// By their discriminants.
const OPERATORS: [CompareOp; 6] =
    [CompareOp::Lt, CompareOp::Le, CompareOp::Eq, CompareOp::Ne, CompareOp::Gt, CompareOp::Ge];

/// `same_text` makes no call for text this short.
const SHORT_BYTES: usize = 16;

/// A test and the `JumpIf` that consumes its result.
const FUSED: usize = 2;

pub unsafe fn jump(at: At<Branch>, vm: &mut Vm) -> Light {
    at.target().light_jump_here(vm, NOTHING)
}

pub fn jump_if(op: Op<Branch>) -> Handler<Branch> {
    unsafe fn core<const TEST: u8, const WHEN: bool>(at: At<Branch>, vm: &mut Vm) -> Light {
        match core_truth(at.source::<TEST>(B)) {
            Some(truth) => at.light_branch(vm, truth == WHEN, 1, [at.spend::<TEST>(B), Value::none()]),
            None => any(at, vm).into(),
        }
    }
    #[inline(never)]
    unsafe fn any(at: At<Branch>, vm: &mut Vm) -> Heavy {
        match quick_truth(at.source::<ANY>(B)) {
            Some(truth) => at.heavy_branch(vm, truth == at.view().jumps_when, 1),
            None => at.heavy_test(vm, 1, |vm| vm.start_truth(at.source::<ANY>(B))),
        }
    }
    variant!(core, op.mode(B) => [KEEP TAKE CONSTANT], op.view().jumps_when => [true false])
}

pub unsafe fn is(at: At<Test>, vm: &mut Vm) -> Light {
    let holds = at.source::<ANY>(B).is(at.source::<ANY>(C)) != at.view().is_negated;
    at.next().light_run_dropping(vm, [at.spend::<ANY>(B), at.spend::<ANY>(C), at.store(Value::bool(holds))])
}

pub fn jump_if_is(op: Op<Branch>) -> Handler<Branch> {
    unsafe fn test<const LEFT: u8, const RIGHT: u8, const WHEN: bool>(at: At<Branch>, vm: &mut Vm) -> Light {
        let holds = at.source::<LEFT>(B).is(at.source::<RIGHT>(C));
        at.light_branch(vm, holds == WHEN, FUSED, [at.spend::<LEFT>(B), at.spend::<RIGHT>(C)])
    }
    variant!(test, op.mode(B) => [KEEP TAKE ANY], op.mode(C) => [CONSTANT ANY], op.view().jumps_when => [true false])
}

pub unsafe fn contains(at: At<Test>, vm: &mut Vm) -> Heavy {
    let negate = at.view().is_negated;
    if let Some(holds) = quick_contains(at.source::<ANY>(B), at.source::<ANY>(C)) {
        return at.heavy_store_from(Value::bool(holds != negate));
    }
    // After a pause it is `execute` that negates.
    let verdict =
        |flow: Flow| if flow.is_paused() { flow } else { Flow::ready(flow.value().as_bool() == Some(!negate)) };
    at.heavy_apply(vm, |vm| vm.start_search(at.source::<ANY>(B), at.source::<ANY>(C)).map(verdict))
}

/// The handlers for each kind of container take each other's place.
///
/// # Safety
/// A `JumpIf` follows, as it does for every handler here that skips `FUSED`.
#[inline(never)]
pub unsafe fn jump_if_contains(at: At<Branch>, vm: &mut Vm) -> Heavy {
    let (container, item) = (at.source::<ANY>(B), at.source::<ANY>(C));
    match container.kind() {
        Kind::Set if item.as_small_int().is_some() && !at.view_mut().misses.gives_up() => {
            at.install(handler(jump_if_in_set))
        }
        Kind::Tuple if item.kind() == Kind::Str && !at.view_mut().misses.gives_up() => {
            at.install(handler(jump_if_among_texts))
        }
        _ => at.install(handler(jump_if_in_any)),
    }
    jump_if_in_any(at, vm)
}

unsafe fn jump_if_in_set(at: At<Branch>, vm: &mut Vm) -> Light {
    if let (Some(set), Some(int)) = (at.source::<ANY>(B).exact::<Set>(), at.source::<ANY>(C).as_small_int())
        && let Ok(table) = set.table.try_borrow_unguarded()
        && let Some(holds) = table.has_int(int)
    {
        return at.light_branch(vm, holds == at.view().jumps_when, FUSED, [at.spend::<ANY>(B), at.spend::<ANY>(C)]);
    }
    jump_if_contains(at, vm).into()
}

unsafe fn jump_if_among_texts(at: At<Branch>, vm: &mut Vm) -> Light {
    const FEW: usize = 16;
    let (Some(items), Some(text)) = (tuple_items(at.source::<ANY>(B)), at.source::<ANY>(C).exact::<Str>()) else {
        return jump_if_contains(at, vm).into();
    };
    if items.len() > FEW || text.byte_len() > SHORT_BYTES {
        return jump_if_in_any(at, vm).into();
    }
    let mut holds = false;
    for item in items {
        let Some(item) = item.exact::<Str>() else { return jump_if_contains(at, vm).into() };
        holds |= same_text(text.as_bytes(), item.as_bytes());
    }
    at.light_branch(vm, holds == at.view().jumps_when, FUSED, [at.spend::<ANY>(B), at.spend::<ANY>(C)])
}

#[inline(never)]
unsafe fn jump_if_in_any(at: At<Branch>, vm: &mut Vm) -> Heavy {
    match quick_contains(at.source::<ANY>(B), at.source::<ANY>(C)) {
        Some(holds) => at.heavy_branch(vm, holds == at.view().jumps_when, FUSED),
        None => at.heavy_test(vm, FUSED, |vm| vm.start_search(at.source::<ANY>(B), at.source::<ANY>(C))),
    }
}

pub fn compare(op: Op<Comparison>) -> Handler<Comparison> {
    unsafe fn ints<const OP: usize>(at: At<Comparison>, vm: &mut Vm) -> Light {
        match relate_ints(OPERATORS[OP], at.source::<ANY>(B), at.source::<ANY>(C)) {
            Some(holds) => at.light_store(vm, Value::bool(holds)),
            None => compare_any(at, vm).into(),
        }
    }
    variant!(ints, op.view().operator as u8 => [0 1 2 3 4 5])
}

#[inline(always)]
fn relate_ints(operator: CompareOp, left: &Value, right: &Value) -> Option<bool> {
    (left.bits() & right.bits() & 1 == 1).then(|| relate(operator, left.bits() as i64, right.bits() as i64))
}

#[inline(always)]
unsafe fn compare_sources(at: At<Comparison>) -> Option<bool> {
    quick_compare(at.view().operator, at.source::<ANY>(B), at.source::<ANY>(C))
}

#[inline(never)]
unsafe fn compare_any(at: At<Comparison>, vm: &mut Vm) -> Heavy {
    let Some(holds) = compare_sources(at) else { return compare_by_methods::<false>(at, vm) };
    at.heavy_store_from(Value::bool(holds))
}

/// For two objects of one builtin class, such as dates or sets.
///
/// # Safety
/// The view's `integer` is the address of that class's method.
unsafe fn compare_builtins<const IS_FUSED: bool>(at: At<Comparison>, vm: &mut Vm) -> Heavy {
    let def: &'static Def = &*std::ptr::with_exposed_provenance(at.view().integer as usize);
    let sources = || [at.source::<ANY>(B), at.source::<ANY>(C)];
    if !def.is_of_class_of(sources()) || vm.heap().fuel.get() <= 0 || !vm.has_stack() {
        return if IS_FUSED { jump_if_any(at, vm) } else { compare_any(at, vm) };
    }
    vm.burn();
    at.save(vm);
    let step = (def.call)(vm, def, Args::new(&side_by_side(sources())[..]));
    if IS_FUSED && let Some(holds) = step.as_ref().ok().and_then(Flow::as_bool) {
        return at.heavy_branch(vm, holds == at.view().jumps_when, FUSED);
    }
    let step = step.and_then(|flow| vm.conclude_comparison(flow, at.view().operator, sources(), 0));
    at.release_sources();
    at.heavy_store_step(vm, step)
}

/// Stores the result even if a jump is fused, which then runs on its own.
#[inline(never)]
unsafe fn compare_by_methods<const IS_FUSED: bool>(at: At<Comparison>, vm: &mut Vm) -> Heavy {
    let (operator, left) = (at.view().operator, at.source::<ANY>(B));
    if matches!(left.kind(), Kind::Other | Kind::Set | Kind::Dict)
        && left.builtin_class().is_some()
        && left.hooks().equality == Provider::Custom
        && left.has_class_of(at.source::<ANY>(C))
        && let Some(def) = vm.builtin_comparison(operator, left, at.source::<ANY>(C))
    {
        at.view_mut().integer = std::ptr::from_ref(def).expose_provenance() as u64;
        at.install(handler(compare_builtins::<IS_FUSED>));
    }
    at.heavy_apply(vm, |vm| vm.try_compare(operator, at.source::<ANY>(B), at.source::<ANY>(C), 0))
}

/// The operator that holds of ordered operands just when the operation jumps.
fn jumping_operator(op: Op<Comparison>) -> u8 {
    let Comparison { operator, jumps_when, .. } = op.view();
    if jumps_when { operator as u8 } else { OPERATORS.len() as u8 - 1 - operator as u8 }
}

pub fn jump_if_compares(op: Op<Comparison>) -> Handler<Comparison> {
    if op.mode(B) == CONSTANT {
        unsafe fn after_constant<const OP: usize>(at: At<Comparison>, vm: &mut Vm) -> Light {
            match relate_ints(OPERATORS[OP], at.source::<CONSTANT>(B), at.source::<ANY>(C)) {
                Some(jumps) => at.light_branch(vm, jumps, FUSED, NOTHING),
                None => jump_if_initials::<OP>(at, vm),
            }
        }
        return variant!(after_constant, jumping_operator(op) => [0 1 2 3 4 5]);
    }
    variant!(jump_if_ints, jumping_operator(op) => [0 1 2 3 4 5], op.number_mode() => [INTEGER CONSTANT KEEP])
}

/// # Safety
/// `b` is a register.
unsafe fn jump_if_ints<const OP: usize, const RIGHT: u8>(at: At<Comparison>, vm: &mut Vm) -> Light {
    match relate_ints(OPERATORS[OP], at.source::<KEEP>(B), at.number::<RIGHT>()) {
        Some(jumps) => at.light_branch(vm, jumps, FUSED, NOTHING),
        None => adapt_jump(at, vm).into(),
    }
}

#[inline(always)]
fn ordered_floats(left: &Value, right: &Value) -> Option<(f64, f64)> {
    as_exact_float(left).zip(as_exact_float(right)).filter(|(left, right)| left.partial_cmp(right).is_some())
}

/// # Safety
/// `b` is a register.
unsafe fn jump_if_floats<const OP: usize, const RIGHT: u8>(at: At<Comparison>, vm: &mut Vm) -> Light {
    match ordered_floats(at.source::<KEEP>(B), at.number::<RIGHT>()) {
        Some((left, right)) => at.light_branch(vm, relate(OPERATORS[OP], left, right), FUSED, NOTHING),
        None => jump_if_any(at, vm).into(),
    }
}

unsafe fn jump_if_texts<const LEFT: u8, const RIGHT: u8, const WHEN_EQUAL: bool>(
    at: At<Comparison>,
    vm: &mut Vm,
) -> Light {
    if let (Some(left), Some(right)) = (at.source::<LEFT>(B).exact::<Str>(), at.source::<RIGHT>(C).exact::<Str>())
        && right.byte_len() <= SHORT_BYTES
    {
        let equal = left.is(right) || same_text(right.as_bytes(), left.as_bytes());
        return at.light_branch(vm, equal == WHEN_EQUAL, FUSED, [at.spend::<LEFT>(B), at.spend::<RIGHT>(C)]);
    }
    jump_if_any(at, vm).into()
}

/// For strings whose first bytes decide their order.
unsafe fn jump_if_initials<const OP: usize>(at: At<Comparison>, vm: &mut Vm) -> Light {
    if let (Some(left), Some(right)) = (at.source::<ANY>(B).exact::<Str>(), at.source::<ANY>(C).exact::<Str>())
        && let ([left, left_rest @ ..], [right, right_rest @ ..]) = (left.as_bytes(), right.as_bytes())
        && (left != right || left_rest.is_empty() && right_rest.is_empty())
    {
        return at.light_branch(
            vm,
            relate(OPERATORS[OP], left, right),
            FUSED,
            [at.spend::<ANY>(B), at.spend::<ANY>(C)],
        );
    }
    jump_if_any(at, vm).into()
}

#[cold]
#[inline(never)]
unsafe fn adapt_jump(at: At<Comparison>, vm: &mut Vm) -> Heavy {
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
        _ => handler(jump_if_any),
    });
    jump_if_any(at, vm)
}

#[inline(never)]
unsafe fn jump_if_any(at: At<Comparison>, vm: &mut Vm) -> Heavy {
    match compare_sources(at) {
        Some(holds) => at.heavy_branch(vm, holds == at.view().jumps_when, FUSED),
        None => compare_by_methods::<true>(at, vm),
    }
}

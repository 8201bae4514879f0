//! Unary and binary operators.

use super::prelude::*;
use crate::budget::BYTES_PER_STEP;
use crate::builtins::int;
use crate::interp::views::{Arithmetic, CountedOperator, Plain};
use crate::ops::{
    core_truth, defers, float_binary, inline_binary, int_binary, is_plain_method, is_repetition, quick_binary,
};

const OPERATORS: [BinaryOp; 13] = CountedOperator::ALL;

/// An operation starts with the handler for ints. Those for numbers take each other's place as they meet other types.
pub fn binary(op: Op<Arithmetic>) -> Handler<Arithmetic> {
    macro_rules! by_operator {
        ($($operator:ident)*) => {
            match (op.view().operator.get(), op.mode(B)) {
                $((BinaryOp::$operator, CONSTANT) if op.mode(C) != CONSTANT => {
                    handler(ints::<{ BinaryOp::$operator as usize }, CONSTANT, KEEP>)
                }
                (BinaryOp::$operator, KEEP | TAKE) => variant!(
                    ints [{ BinaryOp::$operator as usize }, KEEP,], op.number_mode() => [INTEGER CONSTANT KEEP]
                ),)*
                _ => handler(any_binary),
            }
        };
    }
    by_operator!(Add Sub Mul TrueDiv FloorDiv Mod LShift RShift And Or Xor)
}

unsafe fn ints<const OP: usize, const LEFT: u8, const RIGHT: u8>(at: At<Arithmetic>, vm: &mut Vm) -> Light {
    match int_binary(OPERATORS[OP], at.source::<LEFT>(B), at.number::<RIGHT>()) {
        Some(result) => at.light_store(vm, result),
        None if const { matches!(OPERATORS[OP], BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::TrueDiv) } => {
            mixed::<OP, LEFT, RIGHT>(at, vm)
        }
        None => any_binary(at, vm).into(),
    }
}

unsafe fn floats<const OP: usize, const LEFT: u8, const RIGHT: u8>(at: At<Arithmetic>, vm: &mut Vm) -> Light {
    let right = at.number::<RIGHT>();
    let right = if RIGHT == INTEGER { right.as_small_int().map(|int| int as f64) } else { right.as_inline_float() };
    if let (Some(left), Some(right)) = (at.source::<LEFT>(B).as_inline_float(), right)
        && let Some(result) = float_binary(OPERATORS[OP], left, right).and_then(Value::inline_float)
    {
        return at.light_store(vm, result);
    }
    mixed::<OP, LEFT, RIGHT>(at, vm)
}

#[cold]
#[inline(never)]
unsafe fn mixed<const OP: usize, const LEFT: u8, const RIGHT: u8>(at: At<Arithmetic>, vm: &mut Vm) -> Light {
    let (left, right) = (at.source::<LEFT>(B), at.number::<RIGHT>());
    let Some(result) = inline_binary(OPERATORS[OP], left, right) else { return any_binary(at, vm).into() };
    at.install(match (left.as_small_int(), right.as_small_int()) {
        (Some(_), Some(_)) => handler(ints::<OP, LEFT, RIGHT>),
        (None, right) if right.is_none() || RIGHT == INTEGER => handler(floats::<OP, LEFT, RIGHT>),
        _ => handler(mixed::<OP, LEFT, RIGHT>),
    });
    at.light_store(vm, result)
}

#[cold]
#[inline(never)]
unsafe fn any_binary(at: At<Arithmetic>, vm: &mut Vm) -> Heavy {
    let (operator, left, right) = (at.view().operator.get(), at.source::<ANY>(B), at.source::<ANY>(C));
    if operator == BinaryOp::Add && left.exact::<Str>().is_some() && right.exact::<Str>().is_some() {
        return add_text(at, vm);
    }
    if left.is_inline()
        && let Some(result) = quick_binary(operator, left, right)
    {
        return at.heavy_store(result);
    }
    if let Some(result) = int::quick_operate(operator, left, right) {
        return at.heavy_store_from(result);
    }
    let is_concatenation = operator == BinaryOp::Add && matches!(left.kind(), Kind::List | Kind::Tuple);
    if !matches!(left.kind(), Kind::Int | Kind::Float)
        && !is_concatenation
        && !left.is_inline()
        && defers(operator, left, right)
    {
        remember_method(at, vm, left);
    }
    let is_in_place = at.view().operator.is_in_place();
    at.heavy_apply(vm, |vm| vm.start_operator(operator, is_in_place, at.source::<ANY>(B), at.source::<ANY>(C)))
}

#[cold]
#[inline(never)]
unsafe fn remember_method(at: At<Arithmetic>, vm: &mut Vm, left: &Value) {
    let view = at.view();
    if let Some(operator) = view.operator.with_another_class()
        && !(left.kind() == Kind::Str && operator.get() == BinaryOp::Add)
        && let Some((method, is_in_place)) = vm.operator_method(operator.get(), operator.is_in_place(), left)
        && is_plain_method(&method)
    {
        *at.view_mut() =
            Arithmetic { shortcut: method.bits(), class_tag: left.class_ref().tag.get(), operator, ..view };
        let repeats = is_repetition(operator.get(), &method, left);
        at.install(variant!(by_method, is_in_place => [true false], repeats => [true false]));
    }
}

/// # Safety
/// The view's `shortcut` is a method of the class with its tag: the in-place one, if `IS_IN_PLACE`.
unsafe fn by_method<const IS_IN_PLACE: bool, const REPEATS: bool>(at: At<Arithmetic>, vm: &mut Vm) -> Heavy {
    // Pointers, since the registers are released while the closure below is an argument.
    let (left, right): (*const Value, *const Value) = (at.source::<ANY>(B), at.source::<ANY>(C));
    let (left, right) = (|| &*left, || &*right);
    // A total that starts as a plain zero is no reason to forget the class.
    let Some(header) = left().header() else { return any_binary(at, vm) };
    let goes_first =
        || if REPEATS { right().as_small_int().is_some() } else { defers(at.view().operator.get(), left(), right()) };
    if header.class_ref().tag.get() != at.view().class_tag || !goes_first() {
        at.view_mut().shortcut = 0;
        at.install(binary(at.op()));
        return at.skip(0).heavy_run();
    }
    at.heavy_apply(vm, |vm| {
        let Arithmetic { shortcut, operator, .. } = at.view();
        let method = Value::clone(&*std::ptr::from_ref(&shortcut).cast());
        let flow = vm.start_class_function(method, left(), Args::new(std::slice::from_ref(right())))?;
        vm.conclude_operator(flow, operator.get(), operator.is_in_place(), [left(), right()], u8::from(!IS_IN_PLACE))
    })
}

/// `execute` deals with long text, and with a variable that is no register.
///
/// # Safety
/// Both sources are exact strings.
#[inline(always)]
unsafe fn add_text(at: At<Arithmetic>, vm: &mut Vm) -> Heavy {
    // The left one is borrowed afresh for each use, since appending writes its register.
    let (op, text, more) = (at.op(), || Ref::<Str>::cast(at.source::<ANY>(B)), Ref::<Str>::cast(at.source::<ANY>(C)));
    if more.byte_len() >= BYTES_PER_STEP || vm.is_out_of_fuel() {
        return portable(at, vm);
    }
    let register = op.view().b;
    let is_spent = op.mode(B) == TAKE || (op.mode(B) == KEEP && op.a == register);
    let result = if is_spent && !text().is(more) && Str::try_append(at.register(register), more) {
        at.register(register).vacate()
    } else if text().byte_len() < BYTES_PER_STEP
        && let Ok(joined) = Str::concat([&**text(), &**more].into_iter(), 0)
    {
        joined.into()
    } else {
        return portable(at, vm);
    };
    at.heavy_store_from(result)
}

pub unsafe fn negate(at: At<Plain>, vm: &mut Vm) -> Light {
    let operand = at.source::<ANY>(B);
    match int_binary(BinaryOp::Sub, &Value::tagged_int(0), operand)
        .or_else(|| Value::inline_float(-operand.as_inline_float()?))
    {
        Some(result) => at.light_store(vm, result),
        None => portable(at, vm).into(),
    }
}

pub unsafe fn invert(at: At<Plain>, vm: &mut Vm) -> Light {
    match at.source::<ANY>(B).as_small_int() {
        Some(int) => at.light_store(vm, Value::tagged_int(2 * !int)),
        None => portable(at, vm).into(),
    }
}

pub unsafe fn not(at: At<Plain>, vm: &mut Vm) -> Light {
    #[inline(never)]
    unsafe fn any(at: At<Plain>, vm: &mut Vm) -> Heavy {
        at.heavy_apply(vm, |vm| vm.start_unary(UnaryOp::Not, at.source::<ANY>(B)))
    }
    match core_truth(at.source::<ANY>(B)) {
        Some(truth) => at.light_store_from::<ANY>(vm, Value::bool(!truth)),
        None => any(at, vm).into(),
    }
}

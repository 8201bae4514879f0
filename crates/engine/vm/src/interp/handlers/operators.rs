//! Unary and binary operators.

use super::prelude::*;
use crate::budget::BYTES_PER_STEP;
use crate::builtins::int;
use crate::ops::{core_truth, defers, float_binary, inline_binary, int_binary, is_plain_method, quick_binary};

const OPERATORS: [BinaryOp; 13] = {
    use BinaryOp::*;
    let (all, mut by_discriminant, mut at) =
        ([Add, Sub, Mul, TrueDiv, FloorDiv, Mod, Pow, LShift, RShift, And, Or, Xor, MatMul], [Add; 13], 0);
    while at < all.len() {
        by_discriminant[all[at] as usize] = all[at];
        at += 1;
    }
    by_discriminant
};

/// `detail` is the operator, plus this for each class whose method the operation has remembered.
const ONE_MISS: u8 = 16;
const MAX_MISSES: u8 = 12 * ONE_MISS;

#[inline(always)]
fn operator_of(op: Op) -> BinaryOp {
    OPERATORS[usize::from(op.detail % ONE_MISS)]
}

/// An operation starts with the handler for ints. Those for numbers take each other's place as they meet other types.
pub fn binary(op: Op) -> Handler {
    macro_rules! by_operator {
        ($($operator:ident)*) => {
            match (operator_of(op), op.mode(B)) {
                $((BinaryOp::$operator, CONSTANT) if op.mode(C) != CONSTANT => {
                    ints::<{ BinaryOp::$operator as usize }, CONSTANT, KEEP>
                }
                (BinaryOp::$operator, KEEP | TAKE) => variant!(
                    ints [{ BinaryOp::$operator as usize }, KEEP,], op.number_mode() => [INTEGER CONSTANT KEEP]
                ),)*
                _ => any_binary,
            }
        };
    }
    by_operator!(Add Sub Mul TrueDiv FloorDiv Mod LShift RShift And Or Xor)
}

unsafe fn ints<const OP: usize, const LEFT: u8, const RIGHT: u8>(at: At, vm: &mut Vm) -> At {
    match int_binary(OPERATORS[OP], at.source::<LEFT>(B), at.source::<RIGHT>(C)) {
        Some(result) => at.give(vm, result),
        None if const { matches!(OPERATORS[OP], BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::TrueDiv) } => {
            mixed::<OP, LEFT, RIGHT>(at, vm)
        }
        None => any_binary(at, vm),
    }
}

unsafe fn floats<const OP: usize, const LEFT: u8, const RIGHT: u8>(at: At, vm: &mut Vm) -> At {
    let right = at.source::<RIGHT>(C);
    let right = if RIGHT == INTEGER { right.as_small_int().map(|int| int as f64) } else { right.as_inline_float() };
    if let (Some(left), Some(right)) = (at.source::<LEFT>(B).as_inline_float(), right)
        && let Some(result) = float_binary(OPERATORS[OP], left, right).and_then(Value::inline_float)
    {
        return at.give(vm, result);
    }
    mixed::<OP, LEFT, RIGHT>(at, vm)
}

#[cold]
#[inline(never)]
unsafe fn mixed<const OP: usize, const LEFT: u8, const RIGHT: u8>(at: At, vm: &mut Vm) -> At {
    let (left, right) = (at.source::<LEFT>(B), at.source::<RIGHT>(C));
    let Some(result) = inline_binary(OPERATORS[OP], left, right) else { return any_binary(at, vm) };
    at.install(match (left.as_small_int(), right.as_small_int()) {
        (Some(_), Some(_)) => ints::<OP, LEFT, RIGHT>,
        (None, right) if right.is_none() || RIGHT == INTEGER => floats::<OP, LEFT, RIGHT>,
        _ => mixed::<OP, LEFT, RIGHT>,
    });
    at.give(vm, result)
}

#[cold]
#[inline(never)]
unsafe fn any_binary(at: At, vm: &mut Vm) -> At {
    let (operator, left, right) = (operator_of(at.op()), at.source::<ANY>(B), at.source::<ANY>(C));
    if let (BinaryOp::Add, Some(text), Some(more)) = (operator, left.exact::<Str>(), right.exact::<Str>()) {
        return add_text(at, vm, text, more);
    }
    if left.is_inline()
        && let Some(result) = quick_binary(operator, left, right)
    {
        return at.finish(result);
    }
    if let Some(result) = int::quick_operate(operator, left, right) {
        at.release_sources();
        return at.finish(result);
    }
    if !matches!(left.kind(), Kind::Int | Kind::Float | Kind::List | Kind::Tuple)
        && !left.is_inline()
        && defers(left, right)
    {
        remember_method(at, vm, operator, left);
    }
    at.apply(vm, |vm| vm.start_operator(operator, at.op().has(flag::WHEN), left, right))
}

#[cold]
#[inline(never)]
unsafe fn remember_method(at: At, vm: &mut Vm, operator: BinaryOp, left: &Value) {
    let op = at.op();
    if op.detail < MAX_MISSES
        && !(left.kind() == Kind::Str && operator == BinaryOp::Add)
        && let Some((method, is_in_place)) = vm.operator_method(operator, op.has(flag::WHEN), left)
        && is_plain_method(&method)
    {
        let flags = op.flags & !flag::FUSES | if is_in_place { flag::FUSES } else { 0 };
        let (detail, x) = (op.detail + ONE_MISS, left.class_ref().tag.get());
        *at.op_mut() = Op { handler: by_method, flags, detail, x, y: method.bits(), ..op };
    }
}

/// `y` is a method of the class whose tag is in `x`, and `FUSES` says that it is the in-place one.
unsafe fn by_method(at: At, vm: &mut Vm) -> At {
    let (op, left, right) = (at.op(), at.source::<ANY>(B), at.source::<ANY>(C));
    // A total that starts as a plain zero is no reason to forget the class.
    let Some(header) = left.header() else { return any_binary(at, vm) };
    if header.class_ref().tag.get() != op.x || !defers(left, right) {
        at.op_mut().y = 0;
        at.install(binary(at.op()));
        return at;
    }
    at.apply(vm, |vm| {
        let method = Value::clone(&*std::ptr::from_ref(&op.y).cast());
        let flow = vm.start_class_function(method, left, Args::new(std::slice::from_ref(right)))?;
        let (operator, attempt) = (operator_of(op), u8::from(!op.has(flag::FUSES)));
        vm.conclude_operator(flow, operator, op.has(flag::WHEN), [left, right], attempt)
    })
}

/// `execute` deals with long text, and with a variable that is no register.
#[inline(always)]
unsafe fn add_text(at: At, vm: &mut Vm, text: &Ref<Str>, more: &Ref<Str>) -> At {
    let op = at.op();
    if more.byte_len() >= BYTES_PER_STEP || vm.is_out_of_fuel() {
        return portable(at, vm);
    }
    let is_spent = op.mode(B) == TAKE || (op.mode(B) == KEEP && op.a == op.b);
    let result = if is_spent && !text.is(more) && Str::try_append(at.register(op.b), more) {
        at.register(op.b).vacate()
    } else if text.byte_len() < BYTES_PER_STEP
        && let Ok(joined) = Str::concat([&**text, &**more].into_iter(), 0)
    {
        joined.into()
    } else {
        return portable(at, vm);
    };
    at.release_sources();
    at.finish(result)
}

pub unsafe fn negate(at: At, vm: &mut Vm) -> At {
    let operand = at.source::<ANY>(B);
    match int_binary(BinaryOp::Sub, &Value::tagged_int(0), operand)
        .or_else(|| Value::inline_float(-operand.as_inline_float()?))
    {
        Some(result) => at.give(vm, result),
        None => portable(at, vm),
    }
}

pub unsafe fn invert(at: At, vm: &mut Vm) -> At {
    match at.source::<ANY>(B).as_small_int() {
        Some(int) => at.give(vm, Value::tagged_int(2 * !int)),
        None => portable(at, vm),
    }
}

pub unsafe fn not(at: At, vm: &mut Vm) -> At {
    #[inline(never)]
    unsafe fn any(at: At, vm: &mut Vm) -> At {
        at.apply(vm, |vm| vm.start_unary(UnaryOp::Not, at.source::<ANY>(B)))
    }
    match core_truth(at.source::<ANY>(B)) {
        Some(truth) => at.give_from::<ANY>(vm, Value::bool(!truth)),
        None => any(at, vm),
    }
}

//! The cases of native functions and classes that need no allocation. Each leaves the others to an ordinary call.

use montane_text::{Alphabet, unicode};

use super::calls::{builtin_class, native};
use super::prelude::*;
use super::shortcuts::is_ready;
use super::targets::Target;
use crate::builtins::float::FLOAT;
use crate::builtins::int::INT;
use crate::builtins::iterators::extreme_number;
use crate::native::{Shortcut, side_by_side};

/// A function of the receiver or the first operand, and the last operand. Its result is not counted.
trait Pure {
    const IS_CLASS: bool;
    fn apply(first: &Value, last: &Value) -> Option<Value>;
}

macro_rules! pure {
    ($($name:ident($is_class:literal, $first:pat, $last:pat) = $result:expr;)*) => {$(
        struct $name;

        impl Pure for $name {
            const IS_CLASS: bool = $is_class;

            #[inline(always)]
            fn apply($first: &Value, $last: &Value) -> Option<Value> {
                $result
            }
        }
    )*};
}

#[inline(always)]
fn only_ascii(text: &Value) -> Option<u32> {
    if let &[byte] = text.exact::<Str>()?.as_bytes() { Some(u32::from(byte & 0x7f)) } else { None }
}

#[inline(always)]
fn is_ascii(text: &Value, property: impl Fn(u32) -> bool) -> Option<Value> {
    only_ascii(text).map(|point| Value::bool(property(point)))
}

#[inline(always)]
fn inline_int(number: i64) -> Option<Value> {
    number.checked_add(number).map(Value::tagged_int)
}

pure! {
    Abs(false, number, _) = match number.as_small_int() {
        Some(int) => inline_int(int.abs()),
        None => Value::inline_float(number.as_inline_float()?.abs()),
    };
    Min(false, first, last) = extreme_number(&side_by_side([first, last])[..], false);
    Max(false, first, last) = extreme_number(&side_by_side([first, last])[..], true);
    Ord(false, text, _) = inline_int(only_ascii(text)?.into());
    Chr(false, point, _) = point.as_small_int().filter(|it| (0..0x80).contains(it)).map(|it| Str::from_ascii(it as u8).into());
    IsAlpha(false, text, _) = is_ascii(text, unicode::is_alpha);
    IsAlnum(false, text, _) = is_ascii(text, unicode::is_alnum);
    IsDigit(false, text, _) = is_ascii(text, unicode::is_digit);
    IsSpace(false, text, _) = is_ascii(text, |point| Alphabet::Ascii.is_space(point));
    ToInt(true, number, _) = match (number.as_small_int(), number.as_inline_float()) {
        (Some(int), _) => inline_int(int),
        (_, Some(float)) => inline_int(Some(float).filter(|float| float.abs() < 4e18)? as i64),
        _ => inline_int(only_ascii(number)?.checked_sub('0'.into()).filter(|&digit| digit < 10)?.into()),
    };
    ToFloat(true, number, _) = Value::inline_float(number.as_small_int().map(|int| int as f64).or(number.as_inline_float())?);
}

pub(super) fn of_function<T: Target>(shortcut: Shortcut, count: usize) -> Option<Handler<T::View>> {
    Some(if const { T::IS_BOUND } {
        match (shortcut, count) {
            (Shortcut::IsAlpha, 0) => handler(call::<T, IsAlpha, 0>),
            (Shortcut::IsAlnum, 0) => handler(call::<T, IsAlnum, 0>),
            (Shortcut::IsDigit, 0) => handler(call::<T, IsDigit, 0>),
            (Shortcut::IsSpace, 0) => handler(call::<T, IsSpace, 0>),
            _ => return None,
        }
    } else {
        match (shortcut, count) {
            (Shortcut::Abs, 1) => handler(call::<T, Abs, 1>),
            (Shortcut::Min, 2) => handler(call::<T, Min, 2>),
            (Shortcut::Max, 2) => handler(call::<T, Max, 2>),
            (Shortcut::Ord, 1) => handler(call::<T, Ord, 1>),
            (Shortcut::Chr, 1) => handler(call::<T, Chr, 1>),
            _ => return None,
        }
    })
}

pub(super) fn of_class<T: Target>(class: &Ref<Type>, count: usize) -> Option<Handler<T::View>> {
    match count {
        1 if class.is(&INT) => Some(handler(call::<T, ToInt, 1>)),
        1 if class.is(&FLOAT) => Some(handler(call::<T, ToFloat, 1>)),
        _ => None,
    }
}

/// Two operands are inline numbers if there is a result, so there is at most one value to release.
///
/// # Safety
/// The remembered callee is the static object that `F` stands for.
unsafe fn call<T: Target, F: Pure, const COUNT: usize>(at: At<T::View>, vm: &mut Vm) -> Light {
    let (call, operands) = (T::call(at), T::call(at).operands::<COUNT>());
    if is_ready::<T>(at, vm)
        && let Some(first) = T::receiver(at).or(operands.first().map(|operand| call.peek(operand)))
        && let Some(result) = F::apply(first, operands.last().map_or(first, |operand| call.peek(operand)))
    {
        T::forget_callee(at);
        let spent = operands.first().map_or_else(|| T::spend_receiver(at), |operand| call.spend_operand(operand));
        operands.iter().skip(1).for_each(|number| std::mem::forget(call.spend_operand(number)));
        return call.next().light_run_dropping(vm, [spent, call.store(result)]);
    }
    if F::IS_CLASS { builtin_class::<T, COUNT>(at, vm).into() } else { native::<T, COUNT>(at, vm).into() }
}

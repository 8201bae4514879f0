//! `abs`, `divmod`, `pow`, `round`, `bin`, `oct` and `hex`

use montane_num::int;

use crate::builtins::BUILTINS;
use crate::prelude::*;

/// Tries a binary method and its reflection in the order that operators do. `None` if both decline.
fn either_way(
    vm: &mut Vm,
    names: [&Ref<Str>; 2],
    left: &Value,
    right: &Value,
    extra: Option<&Value>,
) -> PyResult<Option<Value>> {
    let (a, b) = (left.class(), right.class());
    let mut attempts = [(a.lookup(names[0]), left, right), (b.lookup(names[1]).filter(|_| !a.is(&b)), right, left)];
    let overrides = |own: &Value| a.lookup(names[1]).is_none_or(|inherited| !inherited.is(own));
    if attempts[1].0.as_ref().is_some_and(overrides) && b.is_subclass(&a) {
        attempts.reverse();
    }
    for (method, this, other) in attempts {
        let Some(method) = method else { continue };
        let args = [other.clone(), extra.cloned().unwrap_or_default()];
        let step = vm.start_class_function(method, this, Args::new(&args[..1 + usize::from(extra.is_some())]));
        let result = vm.finish(step)?;
        if !result.is_not_implemented() {
            return Ok(Some(result));
        }
    }
    Ok(None)
}

fn with_prefix(vm: &mut Vm, number: &Value, prefix: &str, radix: u32) -> PyResult<Ref<Str>> {
    if let Some(small) = number.as_small_int() {
        vm.scratch.clear();
        vm.scratch.extend((small < 0).then_some(b'-').into_iter().chain(prefix.bytes()));
        montane_text::number::write_radix(&mut vm.scratch, small.unsigned_abs(), radix);
        return Ok(Str::from_counted(&vm.scratch, vm.scratch.len()));
    }
    let number = vm.index(number)?;
    let number = number.as_big().unwrap_or_default();
    let digits = vm.metered(|budget| int::digits(&int::magnitude(&number), radix, budget))?;
    Ok(Str::new(&[if int::is_negative(&number) { "-" } else { "" }, prefix, &digits].concat()))
}

#[members(BUILTINS)]
impl NumberFunctions {
    /// Return the absolute value of the argument.
    #[shortcut(Abs)]
    fn abs(vm: &mut Vm, x: &Value) -> Step {
        if let Some(small) = x.as_small_int() {
            return Ok(Flow::ready(small.abs()));
        }
        if let Some(float) = x.as_inline_float() {
            return Ok(Flow::ready(float.abs()));
        }
        let step = vm.start_special(x, s!("__abs__"), &[]);
        step.unwrap_or_else(|| Err(type_error!("bad operand type for abs(): '{}'", x.type_name())))
    }

    /// Return the tuple (x//y, x%y).
    fn divmod(vm: &mut Vm, x: &Value, y: &Value) -> PyResult<Value> {
        if let (Some(a), Some(b @ 1..)) = (x.as_small_int(), y.as_small_int()) {
            return Ok((a.div_euclid(b), a.rem_euclid(b)).into());
        }
        either_way(vm, [s!("__divmod__"), s!("__rdivmod__")], x, y, None)?.ok_or_else(|| {
            type_error!("unsupported operand type(s) for divmod(): '{}' and '{}'", x.type_name(), y.type_name())
        })
    }

    /// Equivalent to base**exp with 2 arguments, or base**exp % mod with 3 arguments.
    fn pow(vm: &mut Vm, #[named] base: &Value, #[named] exp: &Value, #[named] r#mod: Option<&Value>) -> Step {
        let Some(modulus) = r#mod else { return vm.start_binary(BinaryOp::Pow, base, exp) };
        if let [Some(base), Some(exp @ 0..), Some(modulus @ 1..)] = [base, exp, modulus].map(Value::as_small_int) {
            vm.charge(16)?;
            return Ok(Flow::ready(int::pow_mod_small(base.rem_euclid(modulus) as u64, exp as u64, modulus as u64)));
        }
        let names = [s!("__pow__"), s!("__rpow__")];
        let mut result = either_way(vm, names, base, exp, Some(modulus))?;
        let class = modulus.class().payload_class();
        if result.is_none() && base.is_int() && class.lookup(names[1]).is_some() {
            // A builtin number has its say even as the modulus.
            let base = vm.call(class.as_value(), std::slice::from_ref(base))?;
            result = either_way(vm, names, &base, exp, Some(modulus))?;
        }
        result.map(Flow::ready).ok_or_else(|| {
            let (a, b, c) = (base.type_name(), exp.type_name(), modulus.type_name());
            type_error!("unsupported operand type(s) for ** or pow(): '{a}', '{b}', '{c}'")
        })
    }

    /// Round a number to a given precision in decimal digits.
    fn round(vm: &mut Vm, #[named] number: &Value, #[named] ndigits: Option<&Value>) -> Step {
        if let (Some(float), Some(places)) = (number.as_inline_float(), ndigits.and_then(Value::as_small_int)) {
            return Ok(Flow::ready(montane_num::float::round(float, places)?));
        }
        let step = vm.start_special(number, s!("__round__"), ndigits.map_or(&[], std::slice::from_ref));
        step.unwrap_or_else(|| Err(type_error!("type {} doesn't define __round__ method", number.type_name())))
    }

    /// Return the binary representation of an integer.
    fn bin(vm: &mut Vm, integer: &Value) -> PyResult<Ref<Str>> {
        with_prefix(vm, integer, "0b", 2)
    }

    /// Return the octal representation of an integer.
    fn oct(vm: &mut Vm, integer: &Value) -> PyResult<Ref<Str>> {
        with_prefix(vm, integer, "0o", 8)
    }

    /// Return the hexadecimal representation of an integer.
    fn hex(vm: &mut Vm, integer: &Value) -> PyResult<Ref<Str>> {
        with_prefix(vm, integer, "0x", 16)
    }
}

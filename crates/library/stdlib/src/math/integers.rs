//! Functions of ints.

use montane_num::{Budget, IBig, UBig, int};
use montane_vm::prelude::*;

use super::MATH;

fn natural<'a>(number: &'a IBig, name: &str) -> PyResult<&'a UBig> {
    number.as_ubig().ok_or_else(|| value_error!("{name} must be a non-negative integer"))
}

fn count(number: &UBig, name: &str) -> PyResult<u64> {
    i64::try_from(number).map(i64::unsigned_abs).map_err(|_| overflow_error!("{name} must not exceed {}", i64::MAX))
}

type Combine = fn(&UBig, &UBig, &mut dyn Budget) -> montane_num::Result<UBig>;

fn fold(vm: &mut Vm, integers: &[Value], start: UBig, combine: Combine) -> PyResult<IBig> {
    let result = integers.iter().try_fold(start, |so_far, integer| {
        let integer = vm.index(integer)?;
        let integer = integer.as_big().unwrap_or_default();
        vm.metered(|budget| {
            int::charge_operands(so_far.as_ibig(), &integer, budget)?;
            combine(&so_far, &int::magnitude(&integer), budget)
        })
    });
    result.map(IBig::from)
}

/// The sizes of exactly two inline ints.
#[inline]
fn small_pair(integers: &[Value]) -> Option<(u64, u64)> {
    let [a, b] = integers else { return None };
    Some((a.as_small_int()?.unsigned_abs(), b.as_small_int()?.unsigned_abs()))
}

#[members(MATH)]
impl IntegerFunctions {
    /// Return the greatest common divisor.
    fn gcd(vm: &mut Vm, #[rest] integers: &[Value]) -> PyResult<Value> {
        match small_pair(integers) {
            Some((a, b)) => Ok(int::gcd_small(a, b).into()),
            None => fold(vm, integers, UBig::ZERO, int::gcd).map(Value::from),
        }
    }

    /// Return the least common multiple.
    fn lcm(vm: &mut Vm, #[rest] integers: &[Value]) -> PyResult<Value> {
        match small_pair(integers) {
            Some((a @ 1.., b)) => Ok((u128::from(a / int::gcd_small(a, b)) * u128::from(b)).into()),
            _ => fold(vm, integers, UBig::ONE, int::lcm).map(Value::from),
        }
    }

    /// Return the integer part of the square root.
    fn isqrt(vm: &mut Vm, n: IBig) -> PyResult<IBig> {
        if let Ok(small) = u64::try_from(&n) {
            return Ok(small.isqrt().into());
        }
        let n = n.as_ubig().ok_or_else(|| value_error!("isqrt() argument must be nonnegative"))?;
        vm.metered(|budget| int::isqrt(n, budget)).map(IBig::from)
    }

    /// Return n!.
    fn factorial(vm: &mut Vm, n: IBig) -> PyResult<IBig> {
        let n = n.as_ubig().ok_or_else(|| value_error!("factorial() not defined for negative values"))?;
        let n = i64::try_from(n).map_err(|_| overflow_error!("factorial() argument should not exceed {}", i64::MAX))?;
        vm.metered(|budget| int::factorial(n.unsigned_abs(), budget)).map(IBig::from)
    }

    /// Return the number of ways to choose k items from n without repetition and with order.
    fn perm(vm: &mut Vm, n: IBig, k: Option<IBig>) -> PyResult<IBig> {
        let Some(k) = k else { return Self::factorial(vm, n) };
        let (n, k) = (natural(&n, "n")?, natural(&k, "k")?);
        if k > n {
            return Ok(IBig::ZERO);
        }
        let k = count(k, "k")?;
        vm.metered(|budget| int::permutations(n, k, budget)).map(IBig::from)
    }

    /// Return the number of ways to choose k items from n without repetition and without order.
    fn comb(vm: &mut Vm, n: IBig, k: IBig) -> PyResult<IBig> {
        let (n, k) = (natural(&n, "n")?, natural(&k, "k")?);
        if k > n {
            return Ok(IBig::ZERO);
        }
        let k = count(k.min(&(n - k)), "min(n - k, k)")?;
        vm.metered(|budget| int::combinations(n, k, budget)).map(IBig::from)
    }
}

//! Arithmetic on integers, which wraps, and on truth values.
#![expect(clippy::useless_conversion, reason = "each body also serves the widest type")]

use super::*;

macro_rules! signed {
    ($op:ident $($rest:tt)+) => { operation!($op for [i8, i16, i32, i64] $($rest)+); };
}

macro_rules! unsigned {
    ($op:ident $($rest:tt)+) => { operation!($op for [u8, u16, u32, u64] $($rest)+); };
}

macro_rules! integers {
    ($($all:tt)+) => {
        signed!($($all)+);
        unsigned!($($all)+);
    };
}

integers!(Add (a: T, b: T) -> T { a.wrapping_add(b) });
integers!(Subtract (a: T, b: T) -> T { a.wrapping_sub(b) });
integers!(Multiply (a: T, b: T) -> T { a.wrapping_mul(b) });
integers!(Square (x: T) -> T { x.wrapping_mul(x) });
integers!(Negative (x: T) -> T { x.wrapping_neg() });
integers!(One (_x: T) -> T { 1 });
integers!(And (a: T, b: T) -> T { a & b });
integers!(Or (a: T, b: T) -> T { a | b });
integers!(Xor (a: T, b: T) -> T { a ^ b });
integers!(Invert (x: T) -> T { !x });
integers!(LeftShift (a: T, b: T) -> T { if (b as u64) < T::BITS.into() { a << b } else { 0 } });
integers!(Fmod (a: T, b: T) -> T { a.checked_rem(b).unwrap_or(0) } flags |_| Faults::DIVIDE.when(b == 0));

// numpy divides in floating point, and the infinity that zero gives has no integer.
integers!(Reciprocal (x: T) -> T {
    match x {
        0 if T::BITS >= 32 => T::MIN,
        _ => T::checked_div(1, x).unwrap_or(0),
    }
} flags |_| (Faults::DIVIDE | Faults::INVALID).when(x == 0));

unsigned!(Absolute (x: T) -> T { x });
unsigned!(Sign (x: T) -> T { x.min(1) });
unsigned!(BitCount (x: T) -> u8 { x.count_ones() as u8 });
unsigned!(RightShift (a: T, b: T) -> T { if u64::from(b) < T::BITS.into() { a >> b } else { 0 } });
unsigned!(FloorDivide (a: T, b: T) -> T { a.checked_div(b).unwrap_or(0) } flags |_| Faults::DIVIDE.when(b == 0));
unsigned!(Remainder (a: T, b: T) -> T { a.checked_rem(b).unwrap_or(0) } flags |_| Faults::DIVIDE.when(b == 0));
unsigned!(Power (a: T, b: T) -> T { power(a.into(), b.into()) as T });
unsigned!(Gcd (a: T, b: T) -> T { gcd(a.into(), b.into()) as T });
unsigned!(Lcm (a: T, b: T) -> T { lcm(a.into(), b.into()) as T });

signed!(Absolute (x: T) -> T { x.wrapping_abs() });
signed!(Sign (x: T) -> T { x.signum() });
signed!(BitCount (x: T) -> u8 { x.unsigned_abs().count_ones() as u8 });
signed!(RightShift (a: T, b: T) -> T { a >> (b as u64).min(u64::from(T::BITS) - 1) });
signed!(Power (a: T, b: T) -> T { power(a as u64, b as u64) as T } flags |_| Faults::NEGATIVE_POWER.when(b < 0));
signed!(Gcd (a: T, b: T) -> T { gcd(a.unsigned_abs().into(), b.unsigned_abs().into()) as T });
signed!(Lcm (a: T, b: T) -> T { lcm(a.unsigned_abs().into(), b.unsigned_abs().into()) as T });

signed!(FloorDivide (a: T, b: T) -> T {
    if b == 0 { 0 } else { a.wrapping_div(b) - T::from((a.wrapping_rem(b) != 0) & ((a ^ b) < 0)) }
} flags |_| Faults::DIVIDE.when(b == 0) | Faults::OVERFLOW.when((a == T::MIN) & (b == -1)));

signed!(Remainder (a: T, b: T) -> T {
    let rest = a.checked_rem(b).unwrap_or(0);
    if (rest != 0) & ((rest ^ b) < 0) { rest + b } else { rest }
} flags |_| Faults::DIVIDE.when(b == 0));

operation!(Add for [Bool] (a: T, b: T) -> T { Or::apply((a, b)) });
operation!(Multiply for [Bool] (a: T, b: T) -> T { And::apply((a, b)) });
operation!(And for [Bool] (a: T, b: T) -> T { (a.get() & b.get()).into() });
operation!(Or for [Bool] (a: T, b: T) -> T { (a.get() | b.get()).into() });
operation!(Xor for [Bool] (a: T, b: T) -> T { (a.get() ^ b.get()).into() });
operation!(Invert for [Bool] (x: T) -> T { (!x.get()).into() });
operation!(Absolute for [Bool] (x: T) -> T { x.get().into() });
operation!(One for [Bool] (_x: T) -> T { true.into() });

/// The low bits of a product depend only on those of its factors, so this serves every width.
#[inline]
fn power(mut base: u64, mut exponent: u64) -> u64 {
    let mut result = 1u64;
    while exponent > 0 {
        result = result.wrapping_mul(if exponent & 1 == 1 { base } else { 1 });
        (base, exponent) = (base.wrapping_mul(base), exponent >> 1);
    }
    result
}

fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}

fn lcm(a: u64, b: u64) -> u64 {
    a.checked_div(gcd(a, b)).unwrap_or(0).wrapping_mul(b)
}

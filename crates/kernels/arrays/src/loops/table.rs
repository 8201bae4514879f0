//! Each ufunc's kernels, by numpy's code for the type of its first input.
//!
//! Every entry is compiled, so an operation that ignores signs has kernels only for unsigned integers: `bits`.

pub use super::extremes::Locate;
use super::folds::{Extreme, InOrder, Lazily, Pairwise, Strategy, folds};
use super::{Block, Kernel, Map, estimated, mirrored, plain, vector};
use crate::element::{Bool, Complex32, Complex64, f16};
use crate::ops::*;

/// Finds a kernel by the codes of a loop's operands.
pub type Lookup = fn(codes: &[u8]) -> Option<Kernel>;

/// Returns `$found` if the code is in the group, with `T` its type.
macro_rules! group {
    (bool $($rest:tt)+) => { group!([b'?' => Bool] $($rest)+) };
    (bits $($rest:tt)+) => {
        group!([b'b' | b'B' => u8, b'h' | b'H' => u16, b'i' | b'I' => u32, b'l' | b'L' | b'q' | b'Q' => u64] $($rest)+)
    };
    (signed $($rest:tt)+) => { group!([b'b' => i8, b'h' => i16, b'i' => i32, b'l' | b'q' => i64] $($rest)+) };
    (unsigned $($rest:tt)+) => { group!([b'B' => u8, b'H' => u16, b'I' => u32, b'L' | b'Q' => u64] $($rest)+) };
    (common $($rest:tt)+) => { group!([b'B' => u8, b'i' => i32, b'l' | b'q' => i64] $($rest)+) };
    (rare $($rest:tt)+) => {
        group!([b'b' => i8, b'h' => i16, b'H' => u16, b'I' => u32, b'L' | b'Q' => u64] $($rest)+)
    };
    (half $($rest:tt)+) => { group!([b'e' => f16] $($rest)+) };
    (floats $($rest:tt)+) => { group!([b'f' => f32, b'd' | b'g' => f64] $($rest)+) };
    (complex $($rest:tt)+) => { group!([b'F' => Complex32, b'D' | b'G' => Complex64] $($rest)+) };
    (time $($rest:tt)+) => { group!([b'm' | b'M' => Time] $($rest)+) };
    ([$($codes:pat => $ty:ty),+] $code:expr, $found:expr) => {
        match $code {
            $($codes => {
                #[allow(dead_code)]
                type T = $ty;
                return Some($found);
            })+
            _ => {}
        }
    };
}

/// Declares a [`Lookup`] for each name. A pattern for all the codes picks out a loop of mixed types.
macro_rules! kernels {
    ($($name:ident { $([$($codes:tt)+] => $mixed:expr,)* $($($group:ident)+ => $kernel:expr),+ $(,)? })+) => {$(
        pub fn $name(codes: &[u8]) -> Option<Kernel> {
            $(if let [$($codes)+, ..] = codes {
                return Some($mixed);
            })*
            $($(group!($group codes.first()?, $kernel);)+)+
            None
        }
    )+};
}

fn map(map: Map) -> Kernel {
    map.into()
}

fn slow<Op: Operation<Args>, Args: Operands>() -> Kernel {
    map(plain::<Op, Args>)
}

fn fast<Op: Operation<Args>, Args: Operands>() -> Kernel {
    map(vector::<Op, Args>)
}

fn quick<Op: Estimate<Args>, Args: Operands>() -> Kernel {
    map(estimated::<Op, Args>)
}

fn folding<Op: Operation<(T, T), Out = T>, T: Item, S: Strategy<T>>() -> Kernel {
    Kernel { map: vector::<Op, (T, T)>, folds: Some(folds::<Op, T, S>()) }
}

fn copy(block: Block<'_>) -> Faults {
    block.output.copy_from_slice(&block.inputs[0][..block.output.len()]);
    Faults::NONE
}

fn always<const TRUTH: u8>(block: Block<'_>) -> Faults {
    block.output.fill(TRUTH);
    Faults::NONE
}

/// Some exponents, when they are scalars, have operations of their own.
fn float_power<T: Item + Into<f64>>(block: Block<'_>) -> Faults
where
    Power: Estimate<(T, T)>,
    Square: Operation<(T,)>,
    Sqrt: Operation<(T,)>,
    Reciprocal: Operation<(T,)>,
{
    let exponent = block.inputs[1].get(..size_of::<T>()).filter(|_| block.hints.last_is_scalar);
    match exponent.map(|bytes| bytemuck::pod_read_unaligned::<T>(bytes).into()) {
        Some(2.0) => vector::<Square, (T,)>(block),
        Some(1.0) => copy(block),
        Some(0.5) => vector::<Sqrt, (T,)>(block),
        Some(-1.0) => vector::<Reciprocal, (T,)>(block),
        _ => estimated::<Power, (T, T)>(block),
    }
}

kernels! {
    add {
        bool => folding::<Or, T, Lazily>(),
        bits => folding::<Add, T, InOrder>(),
        half floats complex => folding::<Add, T, Pairwise>(),
        time => slow::<Add, (T, T)>(),
    }
    subtract { bits floats complex => fast::<Subtract, (T, T)>(), half time => slow::<Subtract, (T, T)>() }
    multiply {
        [b'm', b'q'] => slow::<Multiply, (Time, i64)>(),
        [b'm', b'd'] => slow::<Multiply, (Time, f64)>(),
        [b'q', b'm'] => map(|block| mirrored(plain::<Multiply, (Time, i64)>, block)),
        [b'd', b'm'] => map(|block| mirrored(plain::<Multiply, (Time, f64)>, block)),
        bool => folding::<And, T, Lazily>(),
        bits half floats => folding::<Multiply, T, InOrder>(),
        complex => Kernel { map: vector::<FusedMultiply, (T, T)>, folds: Some(folds::<Multiply, T, InOrder>()) },
    }
    divide {
        [b'm', b'q'] => slow::<Divide, (Time, i64)>(),
        [b'm', b'd'] => slow::<Divide, (Time, f64)>(),
        floats => fast::<Divide, (T, T)>(),
        half complex time => slow::<Divide, (T, T)>(),
    }
    floor_divide {
        [b'm', b'q'] => slow::<Divide, (Time, i64)>(),
        [b'm', b'd'] => slow::<Divide, (Time, f64)>(),
        common floats => quick::<FloorDivide, (T, T)>(),
        rare half time => slow::<FloorDivide, (T, T)>(),
    }
    remainder { common floats => quick::<Remainder, (T, T)>(), rare half time => slow::<Remainder, (T, T)>() }
    fmod { signed unsigned half floats => slow::<Fmod, (T, T)>() }
    power { floats => map(float_power::<T>), signed unsigned half complex => slow::<Power, (T, T)>() }
    gcd { signed unsigned => slow::<Gcd, (T, T)>() }
    lcm { signed unsigned => slow::<Lcm, (T, T)>() }

    positive { bool bits half floats complex time => map(copy) }
    negative {
        [b'm'] => fast::<Negative, (u64,)>(),
        bits floats => fast::<Negative, (T,)>(),
        half complex => slow::<Negative, (T,)>(),
    }
    absolute {
        [b'm'] => fast::<Absolute, (i64,)>(),
        unsigned => map(copy),
        signed floats => fast::<Absolute, (T,)>(),
        complex => fast::<FusedAbsolute, (T,)>(),
        bool half => slow::<Absolute, (T,)>(),
    }
    sign { common floats => fast::<Sign, (T,)>(), rare half complex time => slow::<Sign, (T,)>() }
    square { bits floats complex => fast::<Square, (T,)>(), half => slow::<Square, (T,)>() }
    reciprocal { floats => fast::<Reciprocal, (T,)>(), signed unsigned half complex => slow::<Reciprocal, (T,)>() }
    conjugate { bits half floats => map(copy), complex => slow::<Conjugate, (T,)>() }
    one { [b'm' | b'M'] => slow::<One, (u64,)>(), bool bits half floats complex => slow::<One, (T,)>() }
    angle { complex => slow::<Angle, (T,)>() }
    real { complex => slow::<RealPart, (T,)>() }
    imaginary { complex => slow::<ImaginaryPart, (T,)>() }

    and { bool => folding::<And, T, Lazily>(), bits => folding::<And, T, InOrder>() }
    or { bool => folding::<Or, T, Lazily>(), bits => folding::<Or, T, InOrder>() }
    xor { bool bits => folding::<Xor, T, InOrder>() }
    invert { bool bits => fast::<Invert, (T,)>() }
    left_shift { bits => fast::<LeftShift, (T, T)>() }
    right_shift { signed unsigned => fast::<RightShift, (T, T)>() }
    bit_count { signed unsigned => fast::<BitCount, (T,)>() }

    clip {
        signed unsigned floats => fast::<Clip, (T, T, T)>(),
        bool half complex time => slow::<Clip, (T, T, T)>(),
    }
    is_nan { bool bits => map(always::<0>), half floats complex time => fast::<IsNan, (T,)>() }
    is_inf { bool bits time => map(always::<0>), half floats complex => fast::<IsInf, (T,)>() }
    is_finite { bool bits => map(always::<1>), half floats complex time => fast::<IsFinite, (T,)>() }

    rint { floats => fast::<Rint, (T,)>(), half complex => slow::<Rint, (T,)>() }
    sqrt { floats => fast::<Sqrt, (T,)>(), half complex => slow::<Sqrt, (T,)>() }
    sin { [b'f'] => quick::<Sin, (f32,)>(), half floats complex => slow::<Sin, (T,)>() }
    cos { [b'f'] => quick::<Cos, (f32,)>(), half floats complex => slow::<Cos, (T,)>() }
    arctan2 { floats => quick::<Arctan2, (T, T)>(), half => slow::<Arctan2, (T, T)>() }
    degrees { floats => fast::<Degrees, (T,)>(), half => slow::<Degrees, (T,)>() }
    radians { floats => fast::<Radians, (T,)>(), half => slow::<Radians, (T,)>() }
    ldexp {
        [b'e', b'l'] => slow::<Ldexp, (f16, i64)>(),
        [b'f', b'l'] => slow::<Ldexp, (f32, i64)>(),
        [_, b'l'] => slow::<Ldexp, (f64, i64)>(),
        half floats => slow::<Ldexp, (T, i32)>(),
    }
}

macro_rules! families {
    (equalities $($name:ident $op:ident),+) => { kernels! {$($name {
        [b'q', b'Q'] => slow::<$op, (i64, u64)>(),
        [b'Q', b'q'] => slow::<$op, (u64, i64)>(),
        bool bits floats time => fast::<$op, (T, T)>(),
        half complex => slow::<$op, (T, T)>(),
    })+} };
    (orders $($name:ident $mirror:ident $op:ident),+) => { kernels! {$(
        $name {
            [b'q', b'Q'] => slow::<$op, (i64, u64)>(),
            [b'Q', b'q'] => slow::<$op, (u64, i64)>(),
            signed unsigned floats time => fast::<$op, (T, T)>(),
            bool half complex => slow::<$op, (T, T)>(),
        }
        $mirror {
            [b'q', b'Q'] => map(|block| mirrored(plain::<$op, (u64, i64)>, block)),
            [b'Q', b'q'] => map(|block| mirrored(plain::<$op, (i64, u64)>, block)),
            signed unsigned floats time => map(|block| mirrored(vector::<$op, (T, T)>, block)),
            bool half complex => map(|block| mirrored(plain::<$op, (T, T)>, block)),
        }
    )+} };
    (extremes $($name:ident $op:ident $exact:ident $logical:ident $is_largest:literal),+) => { kernels! {$($name {
        bool => folding::<$logical, T, Lazily>(),
        signed unsigned => folding::<$exact, T, InOrder>(),
        floats => folding::<$op, T, Extreme<$is_largest>>(),
        time => folding::<$op, T, InOrder>(),
        half complex => slow::<$op, (T, T)>(),
    })+} };
    (roundings $($name:ident $op:ident),+) => { kernels! {$($name {
        bool bits => map(copy),
        floats => fast::<$op, (T,)>(),
        half => slow::<$op, (T,)>(),
    })+} };
    (estimated $($name:ident $op:ident),+) => { kernels! {$($name {
        floats => quick::<$op, (T,)>(),
        half complex => slow::<$op, (T,)>(),
    })+} };
    (inexact $($name:ident $op:ident),+) => { kernels! {$($name { half floats complex => slow::<$op, (T,)>() })+} };
    (real $args:ty: $($name:ident $op:ident),+) => { kernels! {$($name { half floats => slow::<$op, $args>() })+} };
}

families!(equalities equal Equal, not_equal NotEqual);
families!(orders less greater Less, less_equal greater_equal LessEqual);
families!(
    extremes maximum Maximum Maximum Or true, minimum Minimum Minimum And false, fmax Fmax Maximum Or true,
    fmin Fmin Minimum And false
);
families!(roundings floor Floor, ceil Ceil, trunc Trunc);
families!(
    estimated exp Exp, exp2 Exp2, expm1 Expm1, log Log, log2 Log2, log10 Log10, log1p Log1p, arctan Arctan, sinh Sinh,
    cosh Cosh, tanh Tanh
);
families!(inexact tan Tan, arcsin Arcsin, arccos Arccos, arcsinh Arcsinh, arccosh Arccosh, arctanh Arctanh);
families!(real (T,): cbrt Cbrt, sign_bit SignBit, spacing Spacing, mantissa Mantissa, exponent Exponent, fraction Fraction);
families!(
    real (T, T): hypot Hypot, log_add_exp LogAddExp, log_add_exp2 LogAddExp2, copy_sign CopySign, next_after NextAfter,
    heaviside Heaviside
);

/// The loop of `argmax` and `argmin`.
pub fn locate(code: u8) -> Option<Locate> {
    macro_rules! groups {
        ($($group:ident)+) => { $(group!($group code, super::extremes::locate::<T>);)+ };
    }
    groups!(bool signed unsigned half floats complex time);
    None
}

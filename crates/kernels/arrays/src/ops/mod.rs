//! What each ufunc does to one element, and the floating-point faults that this raises.
//!
//! Safe Rust cannot read the processor's flags, so faults are worked out from the operands and the result.

use bytemuck::{Pod, Zeroable};

use crate::element::{Bool, Complex, f16};

/// Implements an operation for each of the types, which the body knows as `T`.
macro_rules! operation {
    ($op:ident $(: $rule:ident)? for [$($ty:ty),+] $($rest:tt)+) => {
        operation!(@each $op [$($rule)?] [$($ty),+] {$($rest)+});
    };
    (@each $op:ident $rule:tt [$($ty:ty),+] $rest:tt) => {$(
        operation!(@one $op $rule $ty $rest);
    )+};
    (@one $op:ident [$($rule:ident)?] $ty:ty {
        ($($arg:ident: $of:ty),+) -> $out:ty $body:block $(flags |$result:pat_param| $flags:expr)?
    }) => {
        const _: () = {
            type T = $ty;

            impl Operation<($($of,)+)> for $op {
                type Out = $out;
                $(const RULE: Rule = Rule::$rule;)?

                #[inline(always)]
                fn apply(($($arg,)+): ($($of,)+)) -> $out $body

                operation!(@flags ($($arg,)+): ($($of,)+), $out $(, $result, $flags)?);
            }
        };
    };
    (@flags $args:tt: $of:ty, $out:ty) => {};
    (@flags $args:tt: $of:ty, $out:ty, $result:pat_param, $flags:expr) => {
        #[inline(always)]
        #[allow(unused_variables)]
        fn flags($args: $of, $result: $out) -> Faults {
            $flags
        }
    };
}

mod complex;
mod estimates;
mod faults;
mod floats;
mod integers;
mod order;
mod time;

pub use estimates::Estimate;
pub use faults::{Census, Faults, Rule};

/// A function of one element of each operand.
pub trait Operation<Args: Operands> {
    type Out: Item;
    /// What a result that is not an ordinary number means.
    const RULE: Rule = Rule::Quiet;

    fn apply(args: Args) -> Self::Out;

    /// The faults that [`Self::RULE`] does not cover.
    #[inline(always)]
    fn flags(_args: Args, _result: Self::Out) -> Faults {
        Faults::NONE
    }

    /// The result, and all its faults.
    #[inline(always)]
    fn checked(args: Args) -> (Self::Out, Faults) {
        let result = Self::apply(args);
        let is_ordinary = matches!(Self::RULE, Rule::Quiet) || result.is_finite() && !result.is_tiny();
        let faults = if is_ordinary { Faults::NONE } else { Self::RULE.judge(args.census(), result.census()) };
        (result, faults | Self::flags(args, result))
    }
}

macro_rules! declare {
    ($($op:ident)+) => {$(
        pub struct $op;
    )+};
}

declare!(
    Add Subtract Multiply FusedMultiply Divide FloorDivide Remainder Fmod Power Gcd Lcm
    Negative Positive Absolute FusedAbsolute Sign Square Reciprocal Conjugate One Angle RealPart ImaginaryPart
    And Or Xor Invert LeftShift RightShift BitCount
    Less LessEqual Equal NotEqual Maximum Minimum Fmax Fmin Clip
    IsNan IsInf IsFinite SignBit CopySign NextAfter Spacing Heaviside Ldexp Mantissa Exponent Fraction
    Floor Ceil Trunc Rint Degrees Radians
    Sqrt Cbrt Exp Exp2 Expm1 Log Log2 Log10 Log1p LogAddExp LogAddExp2 Hypot Arctan2
    Sin Cos Tan Arcsin Arccos Arctan Sinh Cosh Tanh Arcsinh Arccosh Arctanh
);

/// The count in a datetime or a timedelta.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct Time(pub i64);

/// An element. The defaults are those of a type that has only ordinary values.
pub trait Item: Pod {
    #[inline(always)]
    fn is_nan(self) -> bool {
        false
    }

    #[inline(always)]
    fn is_finite(self) -> bool {
        true
    }

    /// Zero, or too small for full precision.
    #[inline(always)]
    fn is_tiny(self) -> bool {
        false
    }

    #[inline(always)]
    fn census(self) -> Census {
        Census::default()
    }
}

macro_rules! items {
    (exact $($ty:ty)+) => {$(
        impl Item for $ty {}
    )+};
    (floats $($ty:ty: $wide:ty)+) => {$(
        impl Item for $ty {
            #[inline(always)]
            fn is_nan(self) -> bool {
                <$ty>::is_nan(self)
            }

            #[inline(always)]
            fn is_finite(self) -> bool {
                <$wide>::from(self).abs() < <$wide>::INFINITY
            }

            #[inline(always)]
            fn is_tiny(self) -> bool {
                <$wide>::from(self).abs() < <$wide>::from(<$ty>::MIN_POSITIVE)
            }

            #[inline(always)]
            fn census(self) -> Census {
                let zero = <$wide>::from(self) == 0.0;
                Census { nan: self.is_nan(), infinite: self.is_infinite(), zero, subnormal: self.is_tiny() & !zero }
            }
        }
    )+};
}

items!(exact Bool i8 u8 i16 u16 i32 u32 i64 u64);
items!(floats f16: f32 f32: f32 f64: f64);

impl Item for Time {
    #[inline(always)]
    fn is_nan(self) -> bool {
        self.0 == i64::MIN
    }
}

impl<T: Item> Item for Complex<T> {
    #[inline(always)]
    fn is_nan(self) -> bool {
        self.re.is_nan() | self.im.is_nan()
    }

    #[inline(always)]
    fn is_finite(self) -> bool {
        self.re.is_finite() & self.im.is_finite()
    }

    #[inline(always)]
    fn is_tiny(self) -> bool {
        self.re.is_tiny() & self.im.is_tiny()
    }

    #[inline(always)]
    fn census(self) -> Census {
        let (re, im) = (self.re.census(), self.im.census());
        Census { zero: re.zero & im.zero, subnormal: self.is_tiny() & (re | im).subnormal, ..re | im }
    }
}

/// One element of each input, as a tuple.
pub trait Operands: Copy {
    type Slices<'a>: Copy;

    /// The first `len` items of each input, whose bytes are aligned.
    fn slices<'a>(inputs: &[&'a [u8]], len: usize) -> Self::Slices<'a>;
    fn part(slices: Self::Slices<'_>, start: usize, len: usize) -> Self::Slices<'_>;
    fn at(slices: Self::Slices<'_>, index: usize) -> Self;
    fn has_nan(self) -> bool;
    fn census(self) -> Census;
}

macro_rules! operands {
    ($($T:ident $place:tt),+) => {
        impl<$($T: Item),+> Operands for ($($T,)+) {
            type Slices<'a> = ($(&'a [$T],)+);

            #[inline(always)]
            fn slices<'a>(inputs: &[&'a [u8]], len: usize) -> Self::Slices<'a> {
                ($(&bytemuck::cast_slice(&inputs[$place][..len * size_of::<$T>()])[..len],)+)
            }

            #[inline(always)]
            fn part(slices: Self::Slices<'_>, start: usize, len: usize) -> Self::Slices<'_> {
                ($(&slices.$place[start..][..len],)+)
            }

            #[inline(always)]
            fn at(slices: Self::Slices<'_>, index: usize) -> Self {
                ($(slices.$place[index],)+)
            }

            #[inline(always)]
            fn has_nan(self) -> bool {
                $(self.$place.is_nan())|+
            }

            #[inline(always)]
            fn census(self) -> Census {
                $(self.$place.census())|+
            }
        }
    };
}

operands!(A 0);
operands!(A 0, B 1);
operands!(A 0, B 1, C 2);

//! Comparisons, extremes and tests for special values. NaN and NaT are unordered.

use super::*;
use crate::element::{Complex32, Complex64};

macro_rules! reals {
    ($op:ident $($rest:tt)+) => {
        operation!($op for [Bool, i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64, Time] $($rest)+);
    };
}

macro_rules! complex {
    ($op:ident $($rest:tt)+) => { operation!($op for [Complex32, Complex64] $($rest)+); };
}

macro_rules! all {
    ($($all:tt)+) => {
        reals!($($all)+);
        complex!($($all)+);
    };
}

impl PartialEq for Time {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        (self.0 == other.0) & !self.is_nan()
    }
}

impl PartialOrd for Time {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        (!self.is_nan() & !other.is_nan()).then_some(self.0.cmp(&other.0))
    }
}

all!(Equal (a: T, b: T) -> Bool { (a == b).into() });
all!(NotEqual (a: T, b: T) -> Bool { (a != b).into() });
reals!(Less (a: T, b: T) -> Bool { (a < b).into() });
reals!(LessEqual (a: T, b: T) -> Bool { (a <= b).into() });
complex!(Less (a: T, b: T) -> Bool { (!(a, b).has_nan() && (a.re, a.im) < (b.re, b.im)).into() });
complex!(LessEqual (a: T, b: T) -> Bool { (!(a, b).has_nan() && (a.re, a.im) <= (b.re, b.im)).into() });

/// Signed and unsigned integers have no common type, but compare exactly.
macro_rules! mixed {
    ($($op:ident $symbol:tt),+) => {$(
        operation!($op for [i64] (a: T, b: u64) -> Bool { (i128::from(a) $symbol i128::from(b)).into() });
        operation!($op for [i64] (a: u64, b: T) -> Bool { (i128::from(a) $symbol i128::from(b)).into() });
    )+};
}

mixed!(Equal ==, NotEqual !=, Less <, LessEqual <=);

all!(Maximum (a: T, b: T) -> T { if Less::apply((b, a)).get() | Item::is_nan(a) { a } else { b } });
all!(Minimum (a: T, b: T) -> T { if Less::apply((a, b)).get() | Item::is_nan(a) { a } else { b } });
all!(Fmax (a: T, b: T) -> T { if Less::apply((b, a)).get() | Item::is_nan(b) { a } else { b } });
all!(Fmin (a: T, b: T) -> T { if Less::apply((a, b)).get() | Item::is_nan(b) { a } else { b } });
all!(Clip (x: T, low: T, high: T) -> T {
    let x = if LessEqual::apply((low, x)).get() | Item::is_nan(x) { x } else { low };
    if LessEqual::apply((x, high)).get() | Item::is_nan(x) { x } else { high }
});

all!(Positive (x: T) -> T { x });
all!(IsNan (x: T) -> Bool { Item::is_nan(x).into() });
all!(IsInf (x: T) -> Bool { x.census().infinite.into() });
all!(IsFinite (x: T) -> Bool { (Item::is_finite(x) & !Item::is_nan(x)).into() });

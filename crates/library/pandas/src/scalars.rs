//! Telling Python objects apart as pandas does.

use std::ops::BitOr;

use montane_frames::time::NAT;
use montane_numpy::prelude::*;
use montane_numpy::scalar::{self, Number};
use montane_stdlib::datetime::{DATETIME, Delta, Moment, TimeOfDay};

use crate::interval::INTERVAL;
use crate::missing::is_na;
use crate::tslibs::{PERIOD, is_nat};

/// A set of the sorts of object that pandas distinguishes. An object is of just one.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub struct Sorts(u32);

macro_rules! sorts {
    ($($(#[$doc:meta])* $name:ident = $bit:literal,)*) => {$(
        $(#[$doc])*
        pub const $name: Self = Self(1 << $bit);
    )*};
}

impl Sorts {
    sorts! {
        NONE = 0,
        NA = 1,
        NAT = 2,
        NAN = 3,
        BOOL = 4,
        INT = 5,
        /// But NaN.
        FLOAT = 6,
        COMPLEX = 7,
        STR = 8,
        BYTES = 9,
        DATETIME = 10,
        DATE = 11,
        TIME = 12,
        TIMEDELTA = 13,
        /// But NaT.
        DATETIME64 = 14,
        NAT_DATETIME64 = 15,
        /// But NaT.
        TIMEDELTA64 = 16,
        NAT_TIMEDELTA64 = 17,
        DECIMAL = 18,
        PERIOD = 19,
        INTERVAL = 20,
        OTHER = 21,
    }

    pub const EMPTY: Self = Self(0);
    pub const ALL: Self = Self(u32::MAX);
    /// What is missing in a column of any type.
    pub const NULL: Self = Self(Self::NONE.0 | Self::NA.0 | Self::NAN.0);

    #[inline(always)]
    pub fn of(value: &Value) -> Self {
        if value.downcast::<Str>().is_some() {
            Self::STR
        } else if let Some(number) = value.as_float() {
            if number.is_nan() { Self::NAN } else { Self::FLOAT }
        } else if value.as_bool().is_some() {
            Self::BOOL
        } else if value.is_int() {
            Self::INT
        } else {
            Self::of_rarer(value)
        }
    }

    fn of_rarer(value: &Value) -> Self {
        if value.is_none() {
            return Self::NONE;
        }
        if let Some(number) = Number::of(value) {
            return match number.kind().family() {
                b'b' => Self::BOOL,
                b'i' | b'u' => Self::INT,
                b'f' if number.to_f64().is_nan() => Self::NAN,
                b'f' => Self::FLOAT,
                _ => Self::COMPLEX,
            };
        }
        if let Some((count, dtype)) = scalar::time_of(value) {
            return match (dtype.kind() == Kind::Datetime, count == NAT) {
                (true, false) => Self::DATETIME64,
                (true, true) => Self::NAT_DATETIME64,
                (false, false) => Self::TIMEDELTA64,
                (false, true) => Self::NAT_TIMEDELTA64,
            };
        }
        match value.downcast::<Moment>() {
            Some(_) if is_nat(value) => Self::NAT,
            Some(_) if value.is_instance(&DATETIME) => Self::DATETIME,
            Some(_) => Self::DATE,
            None if is_na(value) => Self::NA,
            None if value.downcast::<Delta>().is_some() => Self::TIMEDELTA,
            None if value.downcast::<TimeOfDay>().is_some() => Self::TIME,
            None if value.downcast::<Bytes>().is_some() => Self::BYTES,
            None if value.downcast::<Complex>().is_some() => Self::COMPLEX,
            None => Self::of_class(&value.class()),
        }
    }

    fn of_class(class: &Ref<Type>) -> Self {
        match class.payload_class().builtin_name() {
            Some("decimal.Decimal") => Self::DECIMAL,
            Some("object") if class.is_subclass(&PERIOD) => Self::PERIOD,
            Some("object") if class.is_subclass(&INTERVAL) => Self::INTERVAL,
            _ => Self::OTHER,
        }
    }

    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline(always)]
    pub fn is_within(self, other: Self) -> bool {
        self.0 & !other.0 == 0
    }

    #[inline(always)]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline(always)]
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::EMPTY }
    }
}

impl BitOr for Sorts {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// `pd.isna` of a scalar.
#[inline]
pub fn is_missing(vm: &mut Vm, value: &Value) -> PyResult<bool> {
    match Sorts::of(value) {
        Sorts::COMPLEX => Ok(complex_parts(value).is_some_and(|(re, im)| re.is_nan() || im.is_nan())),
        Sorts::DECIMAL => vm.call_method(value, s!("is_nan"), &[]).map(|verdict| verdict.as_bool() == Some(true)),
        sort => Ok(sort.meets(Sorts::NULL | Sorts::NAT | Sorts::NAT_DATETIME64 | Sorts::NAT_TIMEDELTA64)),
    }
}

pub fn complex_parts(value: &Value) -> Option<(f64, f64)> {
    match value.downcast::<Complex>() {
        Some(number) => Some((number.re, number.im)),
        None => Number::of(value).map(|number| (number.to_f64(), number.imaginary())),
    }
}

/// An integer or a bool, of Python or of numpy, unless it is enormous.
#[inline]
pub fn integer(value: &Value) -> Option<i128> {
    match value.as_i64() {
        Some(small) => Some(small.into()),
        None if value.is_int() => i128::try_from(&*value.as_big()?).ok(),
        None => Number::of(value)?.to_i128(),
    }
}

/// Any real number of Python or of numpy, unless it is too large.
#[inline]
pub fn real(value: &Value) -> Option<f64> {
    match (value.as_float(), value.as_i64()) {
        (Some(number), _) => Some(number),
        (_, Some(number)) => Some(number as f64),
        _ if value.is_int() => montane_num::int::to_f64(&*value.as_big()?).ok(),
        _ => Number::of(value).map(Number::to_f64),
    }
}

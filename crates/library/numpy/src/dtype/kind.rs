//! The builtin families of data types.

use crate::prelude::*;

/// In the order of numpy's type numbers. `long` has 64 bits on every host, and `longdouble` is a double.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, State)]
#[state(name = "numpy.Kind")]
pub enum Kind {
    Bool,
    Int8,
    UInt8,
    Int16,
    UInt16,
    Int32,
    UInt32,
    Int64,
    UInt64,
    LongLong,
    ULongLong,
    Float32,
    Float64,
    LongDouble,
    Complex64,
    Complex128,
    CLongDouble,
    Object,
    Bytes,
    Unicode,
    Void,
    Datetime,
    Timedelta,
    Float16,
    /// `StringDType`
    String,
}

impl Kind {
    /// `dtype.char`
    #[inline]
    pub const fn code(self) -> u8 {
        b"?bBhHiIlLqQfdgFDGOSUVMmeT"[self as usize]
    }

    /// `dtype.kind`
    #[inline]
    pub const fn family(self) -> u8 {
        b"biuiuiuiuiufffcccOSUVMmfT"[self as usize]
    }

    /// The bytes of an item, or zero where each dtype has its own size.
    #[inline]
    pub const fn size(self) -> usize {
        [1u8, 1, 1, 2, 2, 4, 4, 8, 8, 8, 8, 4, 8, 8, 8, 16, 16, 8, 0, 0, 0, 8, 8, 2, 16][self as usize] as usize
    }

    #[inline]
    pub const fn alignment(self) -> usize {
        [1u8, 1, 1, 2, 2, 4, 4, 8, 8, 8, 8, 4, 8, 8, 4, 8, 8, 8, 1, 4, 1, 8, 8, 2, 8][self as usize] as usize
    }

    /// The first kind that has the same items: `long` for `long long`, `double` for `long double`.
    #[inline]
    pub const fn canonical(self) -> Self {
        match self {
            Self::LongLong => Self::Int64,
            Self::ULongLong => Self::UInt64,
            Self::LongDouble => Self::Float64,
            Self::CLongDouble => Self::Complex128,
            other => other,
        }
    }

    #[inline]
    pub const fn is_integer(self) -> bool {
        matches!(self.family(), b'i' | b'u')
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        self.family() == b'f'
    }

    #[inline]
    pub const fn is_complex(self) -> bool {
        self.family() == b'c'
    }

    /// Bool, integer, float or complex.
    #[inline]
    pub const fn is_number(self) -> bool {
        matches!(self.family(), b'b' | b'i' | b'u' | b'f' | b'c')
    }

    #[inline]
    pub const fn is_time(self) -> bool {
        matches!(self, Self::Datetime | Self::Timedelta)
    }

    /// `S`, `U` or `V`.
    #[inline]
    pub const fn is_flexible(self) -> bool {
        self.size() == 0
    }

    /// Whether an item is a Python object, which lies among its memory's objects and not in its bytes.
    #[inline]
    pub const fn is_boxed(self) -> bool {
        matches!(self, Self::Object | Self::String)
    }
}

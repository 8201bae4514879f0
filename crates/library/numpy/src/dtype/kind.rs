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

    /// Whether the order of an item's bytes matters.
    #[inline]
    pub const fn has_byte_order(self) -> bool {
        self.alignment() > 1 && !self.is_boxed()
    }

    /// `S` or `U`.
    #[inline]
    pub const fn is_fixed_text(self) -> bool {
        matches!(self, Self::Bytes | Self::Unicode)
    }

    /// `S`, `U` or `StringDType`.
    #[inline]
    pub const fn is_text(self) -> bool {
        matches!(self, Self::Bytes | Self::Unicode | Self::String)
    }

    /// `dtype.name`, without a size or a unit that each dtype has of its own.
    pub fn name(self) -> &'static Ref<Str> {
        match self {
            Self::Bool => s!("bool"),
            Self::Int8 => s!("int8"),
            Self::UInt8 => s!("uint8"),
            Self::Int16 => s!("int16"),
            Self::UInt16 => s!("uint16"),
            Self::Int32 => s!("int32"),
            Self::UInt32 => s!("uint32"),
            Self::Int64 | Self::LongLong => s!("int64"),
            Self::UInt64 | Self::ULongLong => s!("uint64"),
            Self::Float16 => s!("float16"),
            Self::Float32 => s!("float32"),
            Self::Float64 | Self::LongDouble => s!("float64"),
            Self::Complex64 => s!("complex64"),
            Self::Complex128 | Self::CLongDouble => s!("complex128"),
            Self::Object => s!("object"),
            Self::Bytes => s!("bytes"),
            Self::Unicode => s!("str"),
            Self::Void => s!("void"),
            Self::Datetime => s!("datetime64"),
            Self::Timedelta => s!("timedelta64"),
            Self::String => s!("StringDType"),
        }
    }

    /// The name of its type in C.
    pub fn c_name(self) -> &'static str {
        const NAMES: &str = "bool byte ubyte short ushort int uint long ulong longlong ulonglong float double longdouble \
                             cfloat cdouble clongdouble object string unicode void datetime timedelta half vstring";
        NAMES.split(' ').nth(self as usize).unwrap_or_default()
    }

    #[inline]
    pub fn from_code(code: u8) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.code() == code)
    }

    #[rustfmt::skip]
    pub const ALL: [Self; 25] = [
        Self::Bool, Self::Int8, Self::UInt8, Self::Int16, Self::UInt16, Self::Int32, Self::UInt32, Self::Int64,
        Self::UInt64, Self::LongLong, Self::ULongLong, Self::Float32, Self::Float64, Self::LongDouble, Self::Complex64,
        Self::Complex128, Self::CLongDouble, Self::Object, Self::Bytes, Self::Unicode, Self::Void, Self::Datetime,
        Self::Timedelta, Self::Float16, Self::String,
    ];
}

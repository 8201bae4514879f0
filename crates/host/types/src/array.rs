//! numpy arrays of numbers, for hosts written in Rust.

use crate::{Kind, MontyObject};

/// A number of which numpy has arrays.
pub trait Element: Copy {
    /// Its `dtype.str`.
    const DTYPE: &'static str;

    #[doc(hidden)]
    fn read(bytes: &[u8]) -> Vec<Self>;

    #[doc(hidden)]
    fn write(items: &[Self]) -> Vec<u8>;
}

macro_rules! elements {
    ($($number:ty = $dtype:literal),*) => {$(
        impl Element for $number {
            const DTYPE: &'static str = $dtype;

            fn read(bytes: &[u8]) -> Vec<Self> {
                bytes.as_chunks().0.iter().copied().map(Self::from_le_bytes).collect()
            }

            fn write(items: &[Self]) -> Vec<u8> {
                items.iter().flat_map(|item| item.to_le_bytes()).collect()
            }
        }
    )*};
}

elements!(i8 = "|i1", i16 = "<i2", i32 = "<i4", i64 = "<i8", u8 = "|u1", u16 = "<u2", u32 = "<u4", u64 = "<u8");
elements!(f32 = "<f4", f64 = "<f8");

impl Element for bool {
    const DTYPE: &'static str = "|b1";

    fn read(bytes: &[u8]) -> Vec<Self> {
        bytes.iter().map(|&byte| byte != 0).collect()
    }

    fn write(items: &[Self]) -> Vec<u8> {
        items.iter().copied().map(u8::from).collect()
    }
}

impl MontyObject {
    /// A numpy array, from its items in C order. The sandbox refuses one whose shape does not fit them.
    pub fn array<T: Element>(shape: &[usize], items: &[T]) -> Self {
        let shape = Self::Tuple(shape.iter().map(|&len| dashu_int::IBig::from(len).into()).collect());
        Self::Record(Kind::Array, vec![T::DTYPE.into(), shape, Self::ByteArray(T::write(items)), Self::None])
    }

    /// The shape and the items in C order, if this is a numpy array of exactly this type, with no mask.
    pub fn as_array<T: Element>(&self) -> Option<(Vec<usize>, Vec<T>)> {
        let Self::Record(Kind::Array, fields) = self else { return None };
        let [dtype, shape, Self::ByteArray(bytes) | Self::Bytes(bytes), Self::None] = &fields[..] else { return None };
        let lengths = shape.as_items()?.iter().map(|len| usize::try_from(len.as_int()?).ok());
        let shape: Vec<_> = lengths.collect::<Option<_>>()?;
        let size = shape.iter().try_fold(size_of::<T>(), |size, &len| size.checked_mul(len))?;
        (dtype.as_str()? == T::DTYPE && size == bytes.len()).then(|| (shape, T::read(bytes)))
    }
}

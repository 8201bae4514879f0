//! Numbers of one type as numbers of another.
//!
//! A float that an integer type cannot hold gives what numpy gives on x86-64, whatever the host.

use bytemuck::Pod;

use crate::element::{Bool, Complex, f16};

/// What went wrong in a cast, in the terms of `np.errstate`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mishaps {
    pub overflow: bool,
    pub underflow: bool,
    pub invalid: bool,
}

/// Converts the items in the first slice to as many in the second. Neither needs to be aligned.
pub type Loop = fn(&[u8], &mut [u8], &mut Mishaps);

pub trait Source: Pod {
    const IS_FLOAT: bool = false;
    /// Casts from these get a loop for each set of vector instructions.
    const IS_COMMON: bool = false;

    fn to<T: Target>(self, mishaps: &mut Mishaps) -> T;

    /// The real part, roughly.
    #[inline(always)]
    fn real(self) -> f64 {
        self.to(&mut Mishaps::default())
    }
}

pub trait Target: Pod {
    /// For an integer: floats of less than this magnitude can be converted without a check.
    const EASY_LIMIT: Option<f64> = None;

    fn of_signed(number: i64, mishaps: &mut Mishaps) -> Self;
    fn of_unsigned(number: u64, mishaps: &mut Mishaps) -> Self;
    fn of_float(number: f64, mishaps: &mut Mishaps) -> Self;

    #[inline(always)]
    fn of_complex(real: f64, _imaginary: f64, mishaps: &mut Mishaps) -> Self {
        Self::of_float(real, mishaps)
    }
}

macro_rules! sources {
    ($($ty:ty: $is_float:literal, $this:ident => $convert:ident($($part:expr),*);)*) => {$(
        impl Source for $ty {
            const IS_FLOAT: bool = $is_float;
            const IS_COMMON: bool = matches!(stringify!($ty).as_bytes(), b"Bool" | b"u8" | b"i32" | b"i64" | b"f32" | b"f64");

            #[inline(always)]
            fn to<T: Target>(self, mishaps: &mut Mishaps) -> T {
                let $this = self;
                T::$convert($($part),*, mishaps)
            }
        }
    )*};
}

sources! {
    Bool: false, x => of_signed(x.get().into());
    i8: false, x => of_signed(x.into());
    u8: false, x => of_signed(x.into());
    i16: false, x => of_signed(x.into());
    u16: false, x => of_signed(x.into());
    i32: false, x => of_signed(x.into());
    u32: false, x => of_signed(x.into());
    i64: false, x => of_signed(x);
    u64: false, x => of_unsigned(x);
    f16: false, x => of_float(x.to_f32().into());
    f32: true, x => of_float(x.into());
    f64: true, x => of_float(x);
    Complex<f32>: false, x => of_complex(x.re.into(), x.im.into());
    Complex<f64>: false, x => of_complex(x.re, x.im);
}

const fn two_to(power: u32) -> f64 {
    (1u128 << power) as f64
}

/// As the processor truncates to an integer of `bits`: what does not fit becomes the least one.
#[inline(always)]
fn truncate(number: f64, bits: u32, mishaps: &mut Mishaps) -> i64 {
    let limit = two_to(bits - 1);
    let fits = number < limit && (number >= -limit || number > -limit - 1.0);
    mishaps.invalid |= !fits;
    (if fits { number } else { -limit }) as i64
}

macro_rules! integers {
    ($($ty:ty: $bits:literal),*) => {$(
        impl Target for $ty {
            const EASY_LIMIT: Option<f64> = Some(two_to(if $bits == 32 { 31 } else { 51 }));

            #[inline(always)]
            fn of_signed(number: i64, _: &mut Mishaps) -> Self {
                number as Self
            }

            #[inline(always)]
            fn of_unsigned(number: u64, _: &mut Mishaps) -> Self {
                number as Self
            }

            #[inline(always)]
            fn of_float(number: f64, mishaps: &mut Mishaps) -> Self {
                if Self::MAX as u64 == u64::MAX && number >= two_to(63) {
                    return (truncate(number - two_to(63), 64, mishaps) ^ i64::MIN) as Self;
                }
                truncate(number, $bits, mishaps) as Self
            }
        }
    )*};
}

integers!(i8: 32, u8: 32, i16: 32, u16: 32, i32: 32, u32: 64, i64: 64, u64: 64);

impl Target for Bool {
    #[inline(always)]
    fn of_signed(number: i64, _: &mut Mishaps) -> Self {
        (number != 0).into()
    }

    #[inline(always)]
    fn of_unsigned(number: u64, _: &mut Mishaps) -> Self {
        (number != 0).into()
    }

    #[inline(always)]
    fn of_float(number: f64, _: &mut Mishaps) -> Self {
        (number != 0.0).into()
    }

    #[inline(always)]
    fn of_complex(real: f64, imaginary: f64, _: &mut Mishaps) -> Self {
        (real != 0.0 || imaginary != 0.0).into()
    }
}

/// Notes what rounding `exact` to a type whose least normal number is `least` has lost.
#[inline(always)]
fn note_rounding(exact: f64, rounded: f64, least: f64, mishaps: &mut Mishaps) {
    mishaps.overflow |= rounded.is_infinite() & exact.is_finite();
    mishaps.underflow |= (exact.abs() < least) & (rounded != exact);
}

macro_rules! floats {
    ($($ty:ty),*) => {$(
        impl Target for $ty {
            #[inline(always)]
            fn of_signed(number: i64, _: &mut Mishaps) -> Self {
                number as Self
            }

            #[inline(always)]
            fn of_unsigned(number: u64, _: &mut Mishaps) -> Self {
                number as Self
            }

            #[inline(always)]
            fn of_float(number: f64, mishaps: &mut Mishaps) -> Self {
                if size_of::<Self>() < size_of::<f64>() {
                    note_rounding(number, (number as Self).into(), Self::MIN_POSITIVE.into(), mishaps);
                }
                number as Self
            }
        }

        impl Target for Complex<$ty> {
            #[inline(always)]
            fn of_signed(number: i64, _: &mut Mishaps) -> Self {
                Self::new(number as $ty, 0.0)
            }

            #[inline(always)]
            fn of_unsigned(number: u64, _: &mut Mishaps) -> Self {
                Self::new(number as $ty, 0.0)
            }

            #[inline(always)]
            fn of_float(number: f64, mishaps: &mut Mishaps) -> Self {
                Self::new(Target::of_float(number, mishaps), 0.0)
            }

            #[inline(always)]
            fn of_complex(real: f64, imaginary: f64, mishaps: &mut Mishaps) -> Self {
                Self::new(Target::of_float(real, mishaps), Target::of_float(imaginary, mishaps))
            }
        }
    )*};
}

floats!(f32, f64);

/// The nearest half. The step through `f32` keeps a sticky last bit, so that it does not round twice.
pub fn nearest_half(number: f64) -> f16 {
    let single = number as f32;
    if f64::from(single) == number || !single.is_finite() {
        return f16::from_f32(single);
    }
    let toward_zero = single.to_bits() - u32::from(f64::from(single).abs() > number.abs());
    f16::from_f32(f32::from_bits(toward_zero | 1))
}

impl Target for f16 {
    #[inline(always)]
    fn of_signed(number: i64, mishaps: &mut Mishaps) -> Self {
        Self::of_float(number as f64, mishaps)
    }

    #[inline(always)]
    fn of_unsigned(number: u64, mishaps: &mut Mishaps) -> Self {
        Self::of_float(number as f64, mishaps)
    }

    fn of_float(number: f64, mishaps: &mut Mishaps) -> Self {
        let half = nearest_half(number);
        note_rounding(number, half.to_f32().into(), Self::MIN_POSITIVE.to_f64_const(), mishaps);
        half
    }
}

/// The count of a datetime or a timedelta, for which NaN is NaT.
#[derive(Clone, Copy, Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Count(i64);

impl Target for Count {
    #[inline(always)]
    fn of_signed(number: i64, _: &mut Mishaps) -> Self {
        Self(number)
    }

    #[inline(always)]
    fn of_unsigned(number: u64, _: &mut Mishaps) -> Self {
        Self(number as i64)
    }

    #[inline(always)]
    fn of_float(number: f64, mishaps: &mut Mishaps) -> Self {
        Self(if number.is_nan() { crate::datetime::NAT } else { truncate(number, 64, mishaps) })
    }
}

/// A plain loop over typed slices, which is what the compiler vectorises.
#[inline(always)]
fn map<S: Pod, T: Pod>(from: &[S], to: &mut [T], mut convert: impl FnMut(S) -> T) {
    let len = from.len().min(to.len());
    let (from, to) = (&from[..len], &mut to[..len]);
    for index in 0..len {
        to[index] = convert(from[index]);
    }
}

/// Runs a loop on aligned copies of its operands. It takes no types, so that there is one of it.
#[cold]
fn realigned(convert: Loop, from: &[u8], to: &mut [u8], mishaps: &mut Mishaps) {
    let (mut source, mut target) = (vec![0u64; from.len().div_ceil(8)], vec![0u64; to.len().div_ceil(8)]);
    let source = &mut bytemuck::cast_slice_mut::<_, u8>(&mut source)[..from.len()];
    let target = &mut bytemuck::cast_slice_mut::<_, u8>(&mut target)[..to.len()];
    source.copy_from_slice(from);
    convert(source, target, mishaps);
    to.copy_from_slice(target);
}

/// Truncates floats of less than `limit` in vector instructions, and says whether they all were.
fn truncate_easily<S: Source, T: Target>(from: &[S], to: &mut [T], limit: f64) -> bool {
    // Beside this number, an integer's bits are the last ones of the sum.
    const SHIFT: f64 = 1.5 * two_to(52);
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            let mut all_fit = true;
            map(from, to, |item: S| {
                all_fit &= item.real().abs() < limit;
                let whole = (item.real().trunc() + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits());
                T::of_unsigned(whole, &mut Mishaps::default())
            });
            all_fit
        },
    )
}

/// The [`Loop`] from `S` to `T`.
pub fn convert<S: Source, T: Target>(from: &[u8], to: &mut [u8], mishaps: &mut Mishaps) {
    let (from_len, to_len) = (from.len() / size_of::<S>() * size_of::<S>(), to.len() / size_of::<T>() * size_of::<T>());
    let (from, to) = (&from[..from_len], &mut to[..to_len]);
    let (Ok(from), Ok(to)) = (bytemuck::try_cast_slice::<_, S>(from), bytemuck::try_cast_slice_mut::<_, T>(to)) else {
        return realigned(convert::<S, T>, from, to, mishaps);
    };
    if const { S::IS_FLOAT && T::EASY_LIMIT.is_some() }
        && T::EASY_LIMIT.is_some_and(|limit| truncate_easily::<S, T>(from, to, limit))
    {
        return;
    }
    *mishaps = if const { S::IS_COMMON && size_of::<T>() <= 8 } {
        crate::loops::vectorized(
            #[inline(always)]
            || convert_each(from, to, *mishaps),
        )
    } else {
        convert_each(from, to, *mishaps)
    };
}

#[inline(always)]
fn convert_each<S: Source, T: Target>(from: &[S], to: &mut [T], mut mishaps: Mishaps) -> Mishaps {
    map(from, to, |item: S| item.to::<T>(&mut mishaps));
    mishaps
}

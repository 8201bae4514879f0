//! Numbers as the integers that sort as they do.

use bytemuck::Pod;
use half::f16;
use montane_num::{Budget, Result};

use super::quick::{Key, Wanted, sort_keys};
use crate::element::Bool;

/// A real number. NaNs come after all others.
pub trait Sortable: Pod + PartialOrd {
    /// Of the same size, or else wider.
    type Key: Key;
    const HAS_NAN: bool;

    /// A different key for each pattern of bits.
    fn key(self) -> Self::Key;
    fn of_key(key: Self::Key) -> Self;

    #[inline(always)]
    fn is_nan(self) -> bool {
        self.partial_cmp(&self).is_none()
    }
}

macro_rules! sortable {
    ($($ty:ty => $key:ty, $has_nan:literal: |$number:ident| $forth:expr, |$bits:ident| $back:expr;)*) => {$(
        impl Sortable for $ty {
            type Key = $key;
            const HAS_NAN: bool = $has_nan;

            #[inline(always)]
            fn key(self) -> $key {
                let $number = self;
                $forth
            }

            #[inline(always)]
            fn of_key($bits: $key) -> Self {
                $back
            }
        }
    )*};
}

/// Negative floats count down as their bits count up, so those are reversed. It is its own inverse.
macro_rules! unfolded {
    ($bits:expr, $ty:ty) => {{
        let bits = $bits as $ty;
        bits ^ (bits >> (<$ty>::BITS - 1) & <$ty>::MAX)
    }};
}

// Subtracting the count of negative NaNs wraps them round from the bottom to the top.
sortable! {
    Bool => i32, false: |truth| truth.0.into(), |key| Bool(key as u8);
    i8 => i32, false: |number| number.into(), |key| key as i8;
    u8 => i32, false: |number| number.into(), |key| key as u8;
    i16 => i32, false: |number| number.into(), |key| key as i16;
    u16 => i32, false: |number| number.into(), |key| key as u16;
    i32 => i32, false: |number| number, |key| key;
    u32 => i32, false: |number| number as i32 ^ i32::MIN, |key| (key ^ i32::MIN) as u32;
    i64 => i64, false: |number| number, |key| key;
    u64 => i64, false: |number| number as i64 ^ i64::MIN, |key| (key ^ i64::MIN) as u64;
    f16 => i32, true: |number| unfolded!(number.to_bits(), i16).wrapping_sub((1 << 10) - 1).into(),
        |key| f16::from_bits(unfolded!((key as i16).wrapping_add((1 << 10) - 1), i16) as u16);
    f32 => i32, true: |number| unfolded!(number.to_bits(), i32).wrapping_sub((1 << 23) - 1),
        |key| f32::from_bits(unfolded!(key.wrapping_add((1 << 23) - 1), i32) as u32);
    f64 => i64, true: |number| unfolded!(number.to_bits(), i64).wrapping_sub((1 << 52) - 1),
        |key| f64::from_bits(unfolded!(key.wrapping_add((1 << 52) - 1), i64) as u64);
    Count => i64, true: |count| count.0.wrapping_sub(1), |key| Count(key.wrapping_add(1));
}

/// The item of a datetime or a timedelta, of which the least is NaT.
#[derive(Clone, Copy, Default, PartialEq, Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Count(pub i64);

impl PartialOrd for Count {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        (self.0 != i64::MIN && other.0 != i64::MIN).then(|| self.0.cmp(&other.0))
    }
}

/// Sorts each row of `len` numbers. If the budget runs out, each row still has its own numbers.
pub fn sort_numbers<T: Sortable>(all: &mut [T], len: usize, wanted: Wanted<'_>, budget: &mut dyn Budget) -> Result<()> {
    if size_of::<T>() == size_of::<T::Key>() {
        let keys: &mut [T::Key] = bytemuck::cast_slice_mut(all);
        let recode = |key: &T::Key| bytemuck::pod_read_unaligned::<T>(bytemuck::bytes_of(key));
        return keys.chunks_mut(len).try_for_each(|keys| {
            keys.iter_mut().for_each(|key| *key = recode(key).key());
            let outcome = sort_keys(keys, wanted, budget);
            keys.iter_mut().for_each(|key| *key = bytemuck::pod_read_unaligned(bytemuck::bytes_of(&T::of_key(*key))));
            outcome
        });
    }
    budget.reserve((len * size_of::<T::Key>()) as u64)?;
    let mut keys = Vec::with_capacity(len);
    all.chunks_mut(len).try_for_each(|row| {
        keys.clear();
        keys.extend(row.iter().map(|number| number.key()));
        sort_keys(&mut keys, wanted, budget)?;
        row.iter_mut().zip(&keys).for_each(|(number, &key)| *number = T::of_key(key));
        Ok(())
    })
}

//! Vectors of keys on AVX2 and AVX-512.

use std::arch::x86_64::{__m256i, __m512i};

use bytemuck::cast;
use pulp::x86::{V3, V4};

use super::lanes::{self, Lanes};
use super::quick::{Engine, Key, Portable};

/// For each mask of lanes, a shuffle that brings those to the front. A lane has `8 / log2(MASKS)` parts, and the
/// shuffle has a byte for each part.
const fn shuffles<const MASKS: usize>() -> [u64; MASKS] {
    let (mut table, parts) = ([0; MASKS], 8 / MASKS.ilog2() as usize);
    let mut mask = 0;
    while mask < MASKS {
        let (mut filled, mut step) = (0, 0);
        while step < 16 {
            if (mask >> (step % 8 / parts) & 1 == 1) == (step < 8) {
                table[mask] |= ((step % 8) as u64) << (8 * filled);
                filled += 1;
            }
            step += 1;
        }
        mask += 1;
    }
    table
}

static OF_EIGHT: [u64; 256] = shuffles();
static OF_FOUR: [u64; 16] = shuffles();

/// The highest bit of `x`: the lanes that have it take the greater key.
#[inline(always)]
fn upper(x: usize) -> usize {
    1 << x.max(1).ilog2()
}

macro_rules! avx2 {
    ($name:ident, $key:ty, $splat:ident, $greater:ident, $table:ident, |$simd:ident, $mask:ident| $bits:expr) => {
        #[derive(Clone, Copy)]
        struct $name(V3);

        impl Lanes for $name {
            type Key = $key;
            type Vector = __m256i;

            #[inline(always)]
            fn splat(self, key: $key) -> __m256i {
                self.0.avx.$splat(key)
            }

            #[inline(always)]
            fn ordered(self, a: __m256i, b: __m256i) -> (__m256i, __m256i) {
                let avx2 = self.0.avx2;
                if Self::N == 8 {
                    return (avx2._mm256_min_epi32(a, b), avx2._mm256_max_epi32(a, b));
                }
                let swap = avx2.$greater(a, b);
                (avx2._mm256_blendv_epi8(a, b, swap), avx2._mm256_blendv_epi8(b, a, swap))
            }

            #[inline(always)]
            fn exchange(self, own: __m256i, other: __m256i, x: usize) -> __m256i {
                let (avx, avx2, x) = (self.0.avx, self.0.avx2, x * 8 / Self::N);
                let parts: __m256i = cast([0, 1, 2, 3, 4, 5, 6, 7]);
                let other = avx2
                    ._mm256_permutevar8x32_epi32(other, avx2._mm256_xor_si256(parts, avx._mm256_set1_epi32(x as i32)));
                let bit = avx._mm256_set1_epi32(upper(x) as i32);
                let is_upper = avx2._mm256_cmpeq_epi32(avx2._mm256_and_si256(parts, bit), bit);
                if Self::N == 8 {
                    let (least, most) = self.ordered(own, other);
                    return avx2._mm256_blendv_epi8(least, most, is_upper);
                }
                avx2._mm256_blendv_epi8(own, other, avx2._mm256_xor_si256(avx2.$greater(own, other), is_upper))
            }

            #[inline(always)]
            fn split(self, keys: __m256i, pivot: __m256i) -> (__m256i, usize) {
                let ($simd, $mask) = (self.0, self.0.avx2.$greater(pivot, keys));
                let less = $bits as usize % $table.len();
                let shuffle = self.0.avx2._mm256_cvtepu8_epi32(cast([$table[less], 0]));
                (self.0.avx2._mm256_permutevar8x32_epi32(keys, shuffle), less.count_ones() as usize)
            }
        }
    };
}

avx2!(Avx2Long, i64, _mm256_set1_epi64x, _mm256_cmpgt_epi64, OF_FOUR, |simd, mask| simd
    .avx
    ._mm256_movemask_pd(cast(mask)));
avx2!(Avx2Int, i32, _mm256_set1_epi32, _mm256_cmpgt_epi32, OF_EIGHT, |simd, mask| simd
    .avx
    ._mm256_movemask_ps(cast(mask)));

/// Part `i` of the result is part `i ^ x` of `other`, in parts of 32 bits.
#[inline(always)]
fn across(simd: V4, other: __m512i, x: usize) -> __m512i {
    let parts: __m512i = cast([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
    let avx = simd.avx512f;
    avx._mm512_permutexvar_epi32(avx._mm512_xor_si512(parts, avx._mm512_set1_epi32(x as i32)), other)
}

#[inline(always)]
fn upper_lanes(x: usize) -> u16 {
    [0xaaaa, 0xcccc, 0xf0f0, 0xff00][x.max(1).ilog2() as usize % 4]
}

#[derive(Clone, Copy)]
struct Avx512Long(V4);

impl Lanes for Avx512Long {
    type Key = i64;
    type Vector = __m512i;

    #[inline(always)]
    fn splat(self, key: i64) -> __m512i {
        self.0.avx512f._mm512_set1_epi64(key)
    }

    #[inline(always)]
    fn ordered(self, a: __m512i, b: __m512i) -> (__m512i, __m512i) {
        (self.0.avx512f._mm512_min_epi64(a, b), self.0.avx512f._mm512_max_epi64(a, b))
    }

    #[inline(always)]
    fn exchange(self, own: __m512i, other: __m512i, x: usize) -> __m512i {
        let (avx, other) = (self.0.avx512f, across(self.0, other, 2 * x));
        avx._mm512_mask_max_epi64(avx._mm512_min_epi64(own, other), upper_lanes(x) as u8, own, other)
    }

    #[inline(always)]
    fn split(self, keys: __m512i, pivot: __m512i) -> (__m512i, usize) {
        let avx = self.0.avx512f;
        let less = avx._mm512_cmplt_epi64_mask(keys, pivot);
        let shuffle = avx._mm512_cvtepu8_epi64(cast([OF_EIGHT[usize::from(less)], 0]));
        (avx._mm512_permutexvar_epi64(shuffle, keys), less.count_ones() as usize)
    }
}

#[derive(Clone, Copy)]
struct Avx512Int(V4);

impl Lanes for Avx512Int {
    type Key = i32;
    type Vector = __m512i;

    #[inline(always)]
    fn splat(self, key: i32) -> __m512i {
        self.0.avx512f._mm512_set1_epi32(key)
    }

    #[inline(always)]
    fn ordered(self, a: __m512i, b: __m512i) -> (__m512i, __m512i) {
        (self.0.avx512f._mm512_min_epi32(a, b), self.0.avx512f._mm512_max_epi32(a, b))
    }

    #[inline(always)]
    fn exchange(self, own: __m512i, other: __m512i, x: usize) -> __m512i {
        let (avx, other) = (self.0.avx512f, across(self.0, other, x));
        avx._mm512_mask_max_epi32(avx._mm512_min_epi32(own, other), upper_lanes(x), own, other)
    }

    #[inline(always)]
    fn split(self, keys: __m512i, pivot: __m512i) -> (__m512i, usize) {
        let avx = self.0.avx512f;
        let less = avx._mm512_cmplt_epi32_mask(keys, pivot);
        let back = across(self.0, avx._mm512_maskz_compress_epi32(!less, keys), 15);
        (avx._mm512_mask_compress_epi32(back, less, keys), less.count_ones() as usize)
    }
}

/// A closure that could be called twice is called through a shim, which is not inlined into the vector function.
#[inline(always)]
fn once<R, F: FnOnce() -> R>(work: F) -> F {
    work
}

macro_rules! engines {
    ($($key:ty: $wide:ident $narrow:ident),*) => {$(
        engines!(@engine $key, $wide);
        engines!(@engine $key, $narrow);

        impl Key for $key {
            fn with_engine<R>(work: impl FnOnce(&dyn Engine<Self>) -> R) -> R {
                let (wide, narrow) = (V4::try_new().map($wide), V3::try_new().map($narrow));
                work(match (&wide, &narrow) {
                    (Some(wide), _) => wide,
                    (_, Some(narrow)) => narrow,
                    _ => &Portable,
                })
            }
        }
    )*};
    (@engine $key:ty, $lanes:ident) => {
        impl Engine<$key> for $lanes {
            fn short(&self) -> usize {
                lanes::REGISTERS * Self::N
            }

            fn sort_short(&self, keys: &mut [$key]) {
                self.0.vectorize(once(#[inline(always)] || lanes::sort_short(*self, keys)));
            }

            fn partition(&self, keys: &mut [$key], pivot: $key) -> usize {
                self.0.vectorize(once(#[inline(always)] || lanes::partition(*self, keys, pivot)))
            }
        }
    };
}

engines!(i64: Avx512Long Avx2Long, i32: Avx512Int Avx2Int);

#[cfg(test)]
mod tests {
    use super::*;

    /// Only the best engine runs otherwise.
    fn check<K: Key + std::fmt::Debug>(engine: &dyn Engine<K>) {
        let mut state = 1u32;
        for len in (0..300).chain([1025, 1500]) {
            let mut draw = || {
                state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                K::from((state >> 20) as i32 - 2000).unwrap()
            };
            let mut keys: Vec<K> = (0..len).map(|_| draw()).collect();
            let (mut sorted, pivot) = (keys.clone(), draw());
            sorted.sort();
            if len <= engine.short() {
                engine.sort_short(&mut keys);
            } else {
                let less = engine.partition(&mut keys, pivot);
                assert_eq!(less, sorted.partition_point(|&key| key < pivot));
                keys[..less].sort();
                keys[less..].sort();
            }
            assert_eq!(keys, sorted);
        }
    }

    #[test]
    fn every_engine_sorts_and_partitions() {
        check::<i64>(&Portable);
        if let Some(simd) = V3::try_new() {
            check(&Avx2Long(simd));
            check(&Avx2Int(simd));
        }
        if let Some(simd) = V4::try_new() {
            check(&Avx512Long(simd));
            check(&Avx512Int(simd));
        }
    }
}

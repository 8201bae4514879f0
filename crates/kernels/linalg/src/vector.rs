//! Loops over one or two vectors. Their results do not depend on the processor's vector width.

use crate::Scalar;
use crate::product::Ring;

/// Runs `work`, and what is inlined into it, with the best instructions that the processor has.
#[inline(always)]
pub(crate) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// The sum of `map(a[i]) * b[i]`. It is grouped as OpenBLAS groups doubles on current x86 processors.
#[inline(always)]
pub(crate) fn dot_with<T: Ring>(a: &[T], b: &[T], map: impl Fn(T) -> T) -> T {
    let len = a.len().min(b.len());
    let (mut sum, grouped) = (T::default(), len & !15);
    if grouped > 0 {
        let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a[..grouped].as_chunks::<32>(), b[..grouped].as_chunks::<32>());
        let mut wide = [T::default(); 32];
        for (a, b) in a_blocks.iter().zip(b_blocks) {
            for lane in 0..32 {
                wide[lane] = wide[lane].plus_product(map(a[lane]), b[lane]);
            }
        }
        let mut narrow = [T::default(); 16];
        for (lane, sum) in narrow.iter_mut().enumerate() {
            *sum = wide[lane / 4 * 8 + lane % 4].plus(wide[lane / 4 * 8 + lane % 4 + 4]);
        }
        for ((sum, &a), &b) in narrow.iter_mut().zip(a_rest).zip(b_rest) {
            *sum = sum.plus_product(map(a), b);
        }
        let lane = |lane: usize| narrow[lane].plus(narrow[lane + 4]).plus(narrow[lane + 8]).plus(narrow[lane + 12]);
        sum = lane(0).plus(lane(2)).plus(lane(1).plus(lane(3)));
    }
    for index in grouped..len {
        sum = sum.plus_product(map(a[index]), b[index]);
    }
    sum
}

/// `y += factor * x`
#[inline(always)]
pub(crate) fn add_multiple<T: Ring>(y: &mut [T], factor: T, x: &[T]) {
    for (y, &x) in y.iter_mut().zip(x) {
        *y = y.plus_product(factor, x);
    }
}

/// The Euclidean length, which neither overflows nor underflows on the way.
pub(crate) fn norm<T: Scalar>(x: &[T]) -> f64 {
    let square = vectorised(
        #[inline(always)]
        || dot_with(x, x, T::conj).re(),
    );
    if (1e-280..1e280).contains(&square) { square.sqrt() } else { x.iter().fold(0.0, |sum, x| x.abs().hypot(sum)) }
}

/// The position of the first item for which `size` is greatest.
#[inline(always)]
pub(crate) fn greatest<T: Copy>(x: &[T], size: impl Fn(T) -> f64) -> usize {
    let (mut position, mut best) = (0, x.first().map_or(0.0, |&x| size(x)));
    for (index, &x) in x.iter().enumerate().skip(1) {
        if size(x) > best {
            (position, best) = (index, size(x));
        }
    }
    position
}

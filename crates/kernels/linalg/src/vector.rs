//! Loops over one or two vectors. Their results do not depend on the processor's vector width.

use crate::Scalar;
use crate::product::Ring;

/// Runs `work`, and what is inlined into it, with the best instructions that the processor has.
#[inline(always)]
pub(crate) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(work)
}

/// The sum of `map(a[i]) * b[i]`. It is grouped and rounded as OpenBLAS's kernel for AVX2 does it for doubles.
#[inline(always)]
pub(crate) fn dot_with<T: Ring>(a: &[T], b: &[T], map: impl Fn(T) -> T) -> T {
    let len = a.len().min(b.len());
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a[..len].as_chunks::<16>(), b[..len].as_chunks::<16>());
    let mut sum = T::default();
    if !a_blocks.is_empty() {
        let mut lanes = [T::default(); 16];
        for (a, b) in a_blocks.iter().zip(b_blocks) {
            for lane in 0..16 {
                lanes[lane] = lanes[lane].plus_product(map(a[lane]), b[lane]);
            }
        }
        // Hidden from the optimiser, which would otherwise narrow the loop's vectors to suit these pairs.
        let lanes = std::hint::black_box(lanes);
        let pair = |lane: usize| lanes[lane].plus(lanes[lane + 2]);
        let half = |lane: usize| pair(lane).plus(pair(lane + 4)).plus(pair(lane + 8).plus(pair(lane + 12)));
        sum = half(0).plus(half(1));
    }
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        sum = sum.plus(map(a).times(b));
    }
    sum
}

/// `y += factor * x`. Each product is rounded, as OpenBLAS rounds them in short vectors.
#[inline(always)]
pub(crate) fn add_multiple<T: Ring>(y: &mut [T], factor: T, x: &[T]) {
    for (y, &x) in y.iter_mut().zip(x) {
        *y = y.plus(factor.times(x));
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

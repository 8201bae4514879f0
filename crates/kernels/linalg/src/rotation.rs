//! Plane rotations, and the decompositions of 2 by 2 matrices that they give.

use crate::householder::length;
use crate::scalar::EPSILON;
use crate::vector::vectorised;
use crate::{Matrix, Scalar};

#[derive(Clone, Copy)]
pub(crate) struct Rotation {
    pub cos: f64,
    pub sin: f64,
}

fn sign(x: f64) -> f64 {
    1f64.copysign(x)
}

impl Rotation {
    pub const NONE: Self = Self { cos: 1.0, sin: 0.0 };

    /// The rotation that takes `(f, g)` to `(r, 0)`, and `r`, which has the sign of `f`.
    #[inline]
    pub fn zeroing(f: f64, g: f64) -> (Self, f64) {
        if g == 0.0 {
            return (Self::NONE, f);
        }
        if f == 0.0 {
            return (Self { cos: 0.0, sin: sign(g) }, g.abs());
        }
        let square = f * f + g * g;
        let r = if (1e-280..1e280).contains(&square) { square.sqrt() } else { f.hypot(g) }.copysign(f);
        (Self { cos: f / r, sin: g / r }, r)
    }

    pub fn inverse(self) -> Self {
        Self { sin: -self.sin, ..self }
    }

    #[inline(always)]
    pub fn turn<T: Scalar>(self, x: T, y: T) -> (T, T) {
        (x * self.cos + y * self.sin, y * self.cos - x * self.sin)
    }

    /// Turns two columns. A matrix without rows stands for vectors that nobody wants.
    #[inline]
    pub fn turn_columns<T: Scalar>(self, matrix: &mut Matrix<T>, a: usize, b: usize) {
        let (xs, ys) = matrix.column_pair(a, b);
        vectorised(
            #[inline(always)]
            || xs.iter_mut().zip(ys).for_each(|(x, y)| (*x, *y) = self.turn(*x, *y)),
        );
    }
}

/// The eigenvalues of `[[a, b], [b, c]]`, the larger in size first, and the rotation to its eigenvectors.
pub(crate) fn symmetric_pair(a: f64, b: f64, c: f64) -> ([f64; 2], Rotation) {
    let (sum, gap, twice) = (a + c, a - c, b + b);
    let (root, (large, small)) = (length(gap, twice), if a.abs() > c.abs() { (a, c) } else { (c, a) });
    let first = 0.5 * if sum < 0.0 { sum - root } else { sum + root };
    let second = if sum == 0.0 { -first } else { (large / first) * small - (b / first) * b };
    let lever = if gap >= 0.0 { gap + root } else { gap - root };
    let (cos, sin) = if lever.abs() > twice.abs() {
        let cotangent = -twice / lever;
        let sin = 1.0 / (1.0 + cotangent * cotangent).sqrt();
        (cotangent * sin, sin)
    } else {
        let tangent = if twice == 0.0 { 0.0 } else { -lever / twice };
        let cos = 1.0 / (1.0 + tangent * tangent).sqrt();
        (cos, tangent * cos)
    };
    ([first, second], if (sum < 0.0) == (gap < 0.0) { Rotation { cos: -sin, sin: cos } } else { Rotation { cos, sin } })
}

/// The signed singular values of `[[f, g], [0, h]]`, the larger first, and its left and right rotations. `g` is not zero.
/// The method is Demmel and Kahan's.
pub(crate) fn triangular_pair(f: f64, g: f64, h: f64) -> ([f64; 2], Rotation, Rotation) {
    let is_flipped = h.abs() > f.abs();
    let ([large, small], left, right) = if is_flipped { ordered_pair(h, g, f) } else { ordered_pair(f, g, h) };
    let flip = |Rotation { cos, sin }| Rotation { cos: sin, sin: cos };
    let (left, right) = if is_flipped { (flip(right), flip(left)) } else { (left, right) };
    let large_sign = match is_flipped {
        _ if g.abs() > f.abs().max(h.abs()) => sign(right.sin) * sign(left.cos) * sign(g),
        true => sign(right.sin) * sign(left.sin) * sign(h),
        false => sign(right.cos) * sign(left.cos) * sign(f),
    };
    ([large.copysign(large_sign), small.copysign(large_sign * sign(f) * sign(h))], left, right)
}

/// As [`triangular_pair`], without the signs, for an `f` that is no smaller than `h`.
fn ordered_pair(f: f64, g: f64, h: f64) -> ([f64; 2], Rotation, Rotation) {
    if (f / g).abs() < EPSILON {
        return ([g.abs(), (f / g * h).abs()], Rotation { cos: 1.0, sin: h / g }, Rotation { cos: f / g, sin: 1.0 });
    }
    let gap = f.abs() - h.abs();
    let (l, m) = (gap / f.abs(), g / f);
    let t = 2.0 - l;
    let (s, r) = ((t * t + m * m).sqrt(), if l == 0.0 { m.abs() } else { (l * l + m * m).sqrt() });
    let stretch = 0.5 * (s + r);
    let tangent = match (m * m == 0.0, l == 0.0) {
        (true, true) => 2.0 * sign(f) * sign(g),
        (true, false) => g / gap.copysign(f) + m / t,
        (false, _) => (m / (s + t) + m / (r + l)) * (1.0 + stretch),
    };
    let secant = (tangent * tangent + 4.0).sqrt();
    let right = Rotation { cos: 2.0 / secant, sin: tangent / secant };
    let left = Rotation { cos: (right.cos + right.sin * m) / stretch, sin: (h / f) * right.sin / stretch };
    ([f.abs() * stretch, h.abs() / stretch], left, right)
}

/// The real Schur form of `[[a, b], [c, d]]`, and the rotation to it. It is triangular, or else has equal items on the
/// diagonal and items of opposite signs off it.
pub(crate) fn schur_pair([a, b, c, d]: [f64; 4]) -> ([f64; 4], Rotation) {
    if c == 0.0 || b != 0.0 && a == d && sign(b) != sign(c) {
        return ([a, b, c, d], Rotation::NONE);
    }
    if b == 0.0 {
        return ([d, -c, 0.0, a], Rotation { cos: 0.0, sin: 1.0 });
    }
    let (p, large, small) = (0.5 * (a - d), b.abs().max(c.abs()), b.abs().min(c.abs()) * sign(b) * sign(c));
    let scale = p.abs().max(large);
    let discriminant = (p / scale) * p + (large / scale) * small;
    if discriminant >= 4.0 * f64::EPSILON {
        let z = p + (scale.sqrt() * discriminant.sqrt()).copysign(p);
        let rotation = Rotation { cos: z / length(c, z), sin: c / length(c, z) };
        return ([d + z, b - c, 0.0, d - (large / z) * small], rotation);
    }
    let tau = length(b + c, a - d);
    let cos = (0.5 * (1.0 + (b + c).abs() / tau)).sqrt();
    let levelling = Rotation { cos, sin: -(p / (tau * cos)) * sign(b + c) };
    let ((a, b), (c, d)) = (levelling.turn(a, b), levelling.turn(c, d));
    let ((a, c), (b, d)) = (levelling.turn(a, c), levelling.turn(b, d));
    let mean = 0.5 * (a + d);
    if c == 0.0 || b != 0.0 && sign(b) != sign(c) {
        return ([mean, b, c, mean], levelling);
    }
    let (root_b, root_c, norm) = (b.abs().sqrt(), c.abs().sqrt(), (b + c).abs().sqrt().recip());
    let (spread, extra) = ((root_b * root_c).copysign(c), Rotation { cos: root_b * norm, sin: -root_c * norm });
    let (cos, sin) = extra.turn(levelling.cos, levelling.sin);
    ([mean + spread, b - c, 0.0, mean - spread], Rotation { cos, sin })
}

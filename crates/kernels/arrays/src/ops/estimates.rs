//! Forms of some operations that have no branches and call nothing, so that loops over them are vectorised.
//!
//! Each is for ordinary operands only. The elementary functions carry their leading terms in two floats, which keeps
//! their error under one in the last place. They need a fused multiply-add to be quick.

use super::*;

pub trait Estimate<Args: Operands>: Operation<Args> {
    /// The result, and whether it can be used. If so, the operation raises no fault.
    fn estimate(args: Args) -> (Self::Out, bool);
}

macro_rules! estimates {
    ($($op:ident ($($arg:ident),+) $body:block)+) => {$(
        impl Estimate<($(estimates!(@type $arg),)+)> for $op {
            #[inline(always)]
            fn estimate(($($arg,)+): ($(estimates!(@type $arg),)+)) -> (T, bool) $body
        }
    )+};
    (@type $arg:ident) => { T };
}

/// Runs `$body` for each index below `$count`. It is written out, since a loop that holds another is not vectorised.
macro_rules! downwards {
    ($index:ident from $count:ident => $body:block) => {
        downwards!($index $count $body 20 19 18 17 16 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0)
    };
    ($index:ident $count:ident $body:block $($each:literal)+) => {{
        const { assert!($count <= [$($each),+].len()) };
        $(if const { $each < $count } {
            let $index: usize = $each;
            $body
        })+
    }};
}

/// The functions of one float type. `terms` are the lengths of the series for `exp`, `log` and `atan`.
macro_rules! elementary {
    ($float:ident, $bits:ident, terms: $exp:literal $log:literal $atan:literal, largest_exponent: $limit:literal) => {
        type T = $float;

        const FRACTION_BITS: u32 = T::MANTISSA_DIGITS - 1;
        const ONE_BITS: $bits = T::to_bits(1.0);
        /// Adding this rounds to a whole number, and leaves that in the lowest bits.
        const ROUNDER: T = (3u64 << (FRACTION_BITS - 1)) as T;
        const LN_2: Wide = Wide::of(std::f64::consts::LN_2, 2.319_046_813_846_299_6e-17);
        const LOG2_E: Wide = Wide::of(std::f64::consts::LOG2_E, 2.035_527_374_093_103_3e-17);
        const LOG10_E: Wide = Wide::of(std::f64::consts::LOG10_E, 1.098_319_650_216_765e-17);
        const QUARTER_PI: Wide = Wide::of(std::f64::consts::FRAC_PI_4, 3.061_616_997_868_383e-17);
        const TWO_THIRDS: Wide = Wide::of(2.0 / 3.0, 3.700_743_415_417_188e-17);

        /// The sum of a float and a far smaller one.
        #[derive(Clone, Copy)]
        struct Wide(T, T);

        impl Wide {
            const fn of(high: f64, low: f64) -> Self {
                Self(high as T, (high - high as T as f64 + low) as T)
            }

            /// `large` is zero, or at least as large as `small`.
            #[inline(always)]
            fn ordered_sum(large: T, small: T) -> Self {
                let sum = large + small;
                Self(sum, small - (sum - large))
            }

            #[inline(always)]
            fn sum(a: T, b: T) -> Self {
                let sum = a + b;
                let share = sum - a;
                Self(sum, (a - (sum - share)) + (b - share))
            }

            #[inline(always)]
            fn product(a: T, b: T) -> Self {
                Self(a * b, a.mul_add(b, -(a * b)))
            }

            #[inline(always)]
            fn plus(self, small: T) -> Self {
                Self(self.0, self.1 + small)
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                let Self(high, low) = Self::product(self.0, other.0);
                Self(high, self.0.mul_add(other.1, self.1.mul_add(other.0, low)))
            }

            #[inline(always)]
            fn scaled(self, factor: T) -> Self {
                let Self(high, low) = Self::product(self.0, factor);
                Self(high, self.1.mul_add(factor, low))
            }

            #[inline(always)]
            fn over(self, other: Self) -> Self {
                let inverse = 1.0 / other.0;
                let high = self.0 * inverse;
                Self(high, (-high).mul_add(other.1, (-high).mul_add(other.0, self.0) + self.1) * inverse)
            }

            #[inline(always)]
            fn normal(self) -> Self {
                Self::ordered_sum(self.0, self.1)
            }

            #[inline(always)]
            fn rounded(self) -> T {
                self.0 + self.1
            }
        }

        /// The even and the odd terms are summed apart, so that neither waits for the other.
        #[inline(always)]
        fn polynomial<const N: usize>(x: T, coefficients: [T; N]) -> T {
            let (square, mut sums): (T, [T; 2]) = (x * x, [0.0; 2]);
            downwards!(index from N => {
                let (sum, coefficient) = (&mut sums[index % 2], coefficients[index % N]);
                *sum = if index + 2 >= N { coefficient } else { sum.mul_add(square, coefficient) };
            });
            sums[1].mul_add(x, sums[0])
        }

        /// `numerator * sign^n / (first + step * n)`, or that over the factorial.
        const fn series<const N: usize>(numerator: f64, sign: f64, first: u32, step: u32, is_factorial: bool) -> [T; N] {
            let (mut terms, mut index, mut numerator) = ([0.0; N], 0, numerator);
            while index < N {
                let mut factor = first + step * index as u32;
                let mut divisor = factor as f64;
                while is_factorial && factor > 1 {
                    factor -= 1;
                    divisor *= factor as f64;
                }
                terms[index] = (numerator / divisor) as T;
                (index, numerator) = (index + 1, numerator * sign);
            }
            terms
        }

        /// `e^x` as `scale * (1 + rest)`, where the scale is a power of two.
        #[inline(always)]
        fn exponential(x: Wide) -> (T, Wide) {
            let rounded = x.0.mul_add(LOG2_E.0, ROUNDER);
            let (count, scale) = (ROUNDER - rounded, (rounded.to_bits() << FRACTION_BITS).wrapping_add(ONE_BITS));
            let (r, error) = (count.mul_add(LN_2.0, x.0), count.mul_add(LN_2.1, x.1));
            let tail = r.mul_add(0.5 * r, r * r * r * polynomial(r, const { series::<$exp>(1.0, 1.0, 3, 1, true) }));
            (T::from_bits(scale), Wide(r, error.mul_add(1.0 + r + tail, tail)))
        }

        #[inline(always)]
        fn exp(x: Wide) -> (T, bool) {
            let (scale, rest) = exponential(x);
            (Wide::ordered_sum(1.0, rest.0).plus(rest.1).rounded() * scale, x.0.abs() < $limit)
        }

        #[inline(always)]
        fn exp_m1(x: T) -> Wide {
            let (scale, rest) = exponential(Wide(x, 0.0));
            Wide::sum(scale - 1.0, scale * rest.0).plus(scale * rest.1).normal()
        }

        /// Below this, a power of two is still changed by taking one from it.
        const MODERATE: T = FRACTION_BITS as T * 0.68;

        /// `2 atanh(s)` for `s = (m - 1) / (m + 1)`, where `x` is `m` times a power of two and `m` is near one.
        #[inline(always)]
        fn logarithm<const IS_PRECISE: bool>(x: T) -> Wide {
            const LOWEST: $bits = std::$float::consts::FRAC_1_SQRT_2.to_bits();
            let shifted = x.to_bits().wrapping_add(ONE_BITS - LOWEST);
            let m = T::from_bits((shifted & ((1 << FRACTION_BITS) - 1)) + LOWEST);
            let count = T::from_bits(ROUNDER.to_bits() + (shifted >> FRACTION_BITS)) - (ROUNDER + (T::MAX_EXP - 1) as T);
            let (f, inverse) = (m - 1.0, 2.0 / (m + 1.0));
            let double = f * inverse;
            let s = 0.5 * double;
            let (z, error) = (s * s, (-s).mul_add(f, f - double) * inverse);
            let near = if IS_PRECISE {
                let cube = Wide::product(s, s).scaled(s);
                let third = cube.times(TWO_THIRDS);
                let tail = cube.0 * z * polynomial(z, const { series::<$log>(2.0, 1.0, 5, 2, false) });
                Wide::ordered_sum(double, third.0).plus(third.1 + tail + error.mul_add(z, error))
            } else {
                Wide(double, (s * z).mul_add(polynomial(z, const { series::<$log>(2.0, 1.0, 3, 2, false) }), error))
            };
            let whole = LN_2.scaled(count);
            Wide::ordered_sum(whole.0, near.0).plus(whole.1 + near.1)
        }

        #[inline(always)]
        #[expect(clippy::manual_range_contains, reason = "a branch would keep the loop from being vectorised")]
        fn is_positive(x: T) -> bool {
            (x >= T::MIN_POSITIVE) & (x <= T::MAX)
        }

        /// The angle of the point `(x, y)`, turned so that it lies within an eighth of a half turn from zero.
        #[inline(always)]
        fn angle(y: T, x: T) -> (T, bool) {
            let is_steep = y.abs() > x.abs();
            let (small, large) = if is_steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
            let turn = if small > 0.414_213_6 * large { 1.0 } else { 0.0 };
            let t = Wide::ordered_sum(-turn * large, small).over(Wide::ordered_sum(large, turn * small));
            let z = t.0 * t.0;
            let tail = (t.0 * z).mul_add(polynomial(z, const { series::<$atan>(-1.0, -1.0, 3, 2, false) }), (-z).mul_add(t.1, t.1));
            let (turns, sign) = if is_steep { (2.0 - turn, -1.0) } else { (turn, 1.0) };
            let (turns, sign) = if x < 0.0 { (4.0 - turns, -sign) } else { (turns, sign) };
            let whole = QUARTER_PI.scaled(turns);
            let size = Wide::ordered_sum(whole.0, sign * t.0).plus(tail.mul_add(sign, whole.1)).rounded();
            (size.copysign(y), (large > 1e-15) & (large < 1e15) & ((small > 1e-15) | (small == 0.0)))
        }

        estimates! {
            Exp(x) { exp(Wide(x, 0.0)) }
            Exp2(x) { exp(LN_2.scaled(x)) }
            Expm1(x) { (exp_m1(x).0.copysign(x), x.abs() < MODERATE) }
            Log(x) { (logarithm::<false>(x).rounded(), is_positive(x)) }
            Log2(x) { (logarithm::<false>(x).times(LOG2_E).rounded(), is_positive(x)) }
            Log10(x) { (logarithm::<false>(x).times(LOG10_E).rounded(), is_positive(x)) }
            Log1p(x) {
                let sum = Wide::sum(1.0, x);
                let size = logarithm::<false>(sum.0).plus(sum.1 / sum.0).rounded();
                (size, is_positive(sum.0) & (x.abs() > 64.0 * T::EPSILON))
            }
            Power(base, exponent) {
                let (size, is_in_range) = exp(logarithm::<true>(base.abs()).normal().scaled(exponent));
                let (is_whole, is_odd) = (exponent.trunc() == exponent, (exponent * 0.5).trunc() != exponent * 0.5);
                let is_real = is_positive(base.abs()) & ((base > 0.0) | is_whole);
                (if is_odd { size.copysign(base) } else { size }, is_in_range & is_real & (exponent.abs() < 1000.0))
            }
            Tanh(x) {
                let grown = exp_m1(2.0 * if x.abs() > 20.0 { 20.0 } else { x.abs() });
                (grown.over(Wide::sum(grown.0, 2.0).plus(grown.1)).rounded().copysign(x), true)
            }
            Sinh(x) {
                let grown = exp_m1(x.abs());
                let shrunk = grown.over(Wide::sum(grown.0, 1.0).plus(grown.1));
                let sum = Wide::ordered_sum(grown.0, shrunk.0).plus(grown.1 + shrunk.1);
                ((0.5 * sum.rounded()).copysign(x), x.abs() < MODERATE)
            }
            Cosh(x) {
                let grown = exp_m1(x.abs());
                let power = Wide::sum(grown.0, 1.0).plus(grown.1);
                let inverse = Wide(1.0, 0.0).over(power);
                (0.5 * Wide::ordered_sum(power.0, inverse.0).plus(power.1 + inverse.1).rounded(), x.abs() < MODERATE)
            }
            Arctan(x) { angle(x, 1.0) }
            Arctan2(y, x) { angle(y, x) }
            Remainder(a, b) {
                let (rest, is_exact) = truncated_rest(a, b);
                (if (rest != 0.0) & ((rest < 0.0) != (b < 0.0)) { rest + b } else { rest }.copysign(b), is_exact)
            }
            FloorDivide(a, b) {
                let (rest, is_exact) = truncated_rest(a, b);
                let quotient = ((a - rest) / b).round_ties_even() - T::from((rest != 0.0) & ((rest < 0.0) != (b < 0.0)));
                (quotient.copysign(a * b), is_exact)
            }
        }

        /// `a % b`. The quotient may have been rounded up to a whole number, but what that leaves is exact too.
        #[inline(always)]
        fn truncated_rest(a: T, b: T) -> (T, bool) {
            let quotient = a / b;
            let rest = (-quotient.trunc()).mul_add(b, a);
            let is_over = (rest != 0.0) & ((rest < 0.0) != (a < 0.0));
            (if is_over { rest + b.copysign(a) } else { rest }, (quotient.abs() < ROUNDER / 16.0) & is_positive(b.abs()))
        }
    };
}

mod doubles {
    use super::*;

    elementary!(f64, u64, terms: 11 10 21, largest_exponent: 708.0);
}

mod singles {
    use super::*;

    elementary!(f32, u32, terms: 6 5 9, largest_exponent: 87.0);

    /// The sine and the cosine of what is left of `x` after whole quarter turns, and the count of those.
    #[inline(always)]
    fn quadrant(x: T) -> (Wide, Wide, u32) {
        const HALF_PI: Wide = Wide(2.0 * QUARTER_PI.0, 2.0 * QUARTER_PI.1);
        const LAST: T = (std::f64::consts::FRAC_PI_2 - HALF_PI.0 as f64 - HALF_PI.1 as f64 + 6.123_234e-17) as T;
        let rounded = x.mul_add(std::f32::consts::FRAC_2_PI, ROUNDER);
        let count = ROUNDER - rounded;
        let middle = Wide::product(count, HALF_PI.1);
        let r = Wide::sum(count.mul_add(HALF_PI.0, x), middle.0).plus(count.mul_add(LAST, middle.1));
        let z = r.0 * r.0;
        let sine = Wide(r.0, (r.0 * z).mul_add(polynomial(z, const { series::<5>(-1.0, -1.0, 3, 2, true) }), r.1));
        let tail = (z * z).mul_add(polynomial(z, const { series::<4>(1.0, -1.0, 4, 2, true) }), -r.0 * r.1);
        (sine, Wide::ordered_sum(1.0, -0.5 * z).plus(tail), rounded.to_bits())
    }

    #[inline(always)]
    fn sine(x: T, quarter_turns: u32) -> (T, bool) {
        let (sine, cosine, count) = quadrant(x);
        let count = count.wrapping_add(quarter_turns);
        let size = if count & 1 == 0 { sine.rounded() } else { cosine.rounded() };
        (T::from_bits(size.to_bits() ^ (count & 2) << 30), (x.abs() < 1e5) & (x != 0.0))
    }

    // Those of doubles are left to the C library, whose very digits numpy gives.
    estimates! {
        Sin(x) { sine(x, 0) }
        Cos(x) { sine(x, 1) }
    }
}

/// Integers that are small enough divide exactly as doubles, which have vector instructions for it.
macro_rules! divisions {
    ($($integer:ty),+) => {$(
        const _: () = {
            type T = $integer;

            estimates! {
                FloorDivide(a, b) {
                    const ROUNDER: f64 = (3u64 << 51) as f64;
                    let float = |x: T| f64::from_bits(ROUNDER.to_bits().wrapping_add(x as u64)) - ROUNDER;
                    let is_small = |x: T| (x as u64).wrapping_add(1 << 50) < 1 << 51;
                    let quotient = ((float(a) / float(b)).floor() + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits());
                    (quotient as T, is_small(a) & is_small(b) & (b > 0))
                }
                Remainder(a, b) {
                    let (quotient, is_exact) = FloorDivide::estimate((a, b));
                    (a.wrapping_sub(quotient.wrapping_mul(b)), is_exact)
                }
            }
        };
    )+};
}

divisions!(u8, i32, i64);

#[cfg(test)]
mod tests {
    use super::*;

    /// Spread evenly over a range, in an order that mixes well with another such sequence.
    fn samples(low: f64, high: f64, step: f64) -> impl Iterator<Item = f64> {
        (1..4000).map(move |index| low + (high - low) * (f64::from(index) * step).fract())
    }

    /// The C library's doubles are within one place. For singles they are as good as exact.
    macro_rules! check {
        ($($op:ident ($($arg:ident in $low:literal..$high:literal by $step:literal),+);)+) => {$({
            $(let mut $arg = samples($low, $high, $step);)+
            while let ($(Some($arg),)+) = ($($arg.next(),)+) {
                let (exact, (estimate, is_usable)) = ($op::apply(($($arg,)+)), $op::estimate(($($arg,)+)));
                assert!(!is_usable || estimate.to_bits().abs_diff(exact.to_bits()) <= 2, "{} {:?}", stringify!($op), ($($arg,)+));
                check!(@single $op $($arg)+);
            }
        })+};
        (@single $op:ident $($arg:ident)+) => {
            let (exact, (estimate, is_usable)) = ($op::apply(($(f64::from($arg as f32),)+)), $op::estimate(($($arg as f32,)+)));
            let place = f64::from(estimate.abs().next_up() - estimate.abs());
            assert!(!is_usable || (f64::from(estimate) - exact).abs() < place, "{} {:?}", stringify!($op), ($($arg as f32,)+));
        };
    }

    #[test]
    fn estimates_are_within_the_last_place() {
        check! {
            Exp(x in -720.0..720.0 by 0.618_033_9);
            Exp(x in -2.0..2.0 by 0.618_033_9);
            Exp2(x in -140.0..140.0 by 0.618_033_9);
            Expm1(x in -1.5..1.5 by 0.618_033_9);
            Log(x in 0.0..3.0 by 0.618_033_9);
            Log2(x in 0.0..1e9 by 0.618_033_9);
            Log10(x in 0.0..3.0 by 0.618_033_9);
            Log1p(x in -1.0..1.0 by 0.618_033_9);
            Log1p(x in 0.0..1e-4 by 0.618_033_9);
            Power(x in 0.0..3.0 by 0.618_033_9, y in -200.0..200.0 by 0.414_213_5);
            Tanh(x in -1.0..22.0 by 0.618_033_9);
            Sinh(x in -3.0..40.0 by 0.618_033_9);
            Cosh(x in -3.0..40.0 by 0.618_033_9);
            Arctan2(y in -3.0..3.0 by 0.618_033_9, x in -3.0..3.0 by 0.414_213_5);
        }
        for x in samples(-300.0, 300.0, 0.618_033_9) {
            check!(@single Sin x);
            check!(@single Cos x);
        }
    }

    #[test]
    fn estimated_divisions_are_exact() {
        for (a, b) in samples(-50.0, 50.0, 0.618_033_9).zip([0.1, -0.1, 3.0, -7.25].into_iter().cycle()) {
            for a in [a, a.round(), (a * 10.0).round() / 10.0] {
                assert_eq!(Remainder::estimate((a, b)).0.to_bits(), Remainder::apply((a, b)).to_bits());
                assert_eq!(FloorDivide::estimate((a, b)).0.to_bits(), FloorDivide::apply((a, b)).to_bits());
            }
            let whole = ((a * 1e13) as i64, (b * 20.0).abs() as i64);
            assert_eq!(Remainder::estimate(whole), (Remainder::apply(whole), true));
        }
    }
}

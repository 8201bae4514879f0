//! The uniform, normal, exponential and gamma deviates that the others are made of, in both precisions.
//!
//! The ziggurats are Marsaglia and Tsang's (2000), with 256 layers.

use num_traits::Float;

use crate::Sampler;

const NORMAL_TAIL: f64 = 3.654_152_885_361_009;
const NORMAL_TAIL_INVERSE: f64 = 0.273_661_237_329_758_3;
const EXPONENTIAL_TAIL: f64 = 7.697_117_470_131_05;

#[derive(Clone, Copy)]
struct Layer {
    /// A place below this one lies under the curve at any height of the layer.
    threshold: u64,
    width: f64,
    height: f64,
}

type Ziggurat = [Layer; 256];

/// See `tables.py`.
const fn ziggurat(number: usize) -> Ziggurat {
    let (words, _) = include_bytes!("ziggurat.bin").as_chunks::<8>();
    let (mut layers, mut index) = ([Layer { threshold: 0, width: 0.0, height: 0.0 }; 256], 0);
    while index < 256 {
        let at = 3 * (256 * number + index);
        let (width, height) = (f64::from_le_bytes(words[at + 1]), f64::from_le_bytes(words[at + 2]));
        layers[index] = Layer { threshold: u64::from_le_bytes(words[at]), width, height };
        index += 1;
    }
    layers
}

/// A normal and an exponential one for `f64`, then for `f32`.
static ZIGGURATS: [Ziggurat; 4] = [ziggurat(0), ziggurat(1), ziggurat(2), ziggurat(3)];

/// A precision that deviates are drawn in.
pub trait Real: Float + Default {
    /// Where its two ziggurats start.
    const TABLES: usize;

    fn of(number: f64) -> Self;
    /// In `[0, 1)`.
    fn unit(sampler: &mut Sampler<'_>) -> Self;
    /// Eight bits for a layer, one for a sign, and a place in the layer.
    fn normal_bits(sampler: &mut Sampler<'_>) -> u64;
    /// Eight bits for a layer, and a place in it.
    fn exponential_bits(sampler: &mut Sampler<'_>) -> u64;
}

impl Real for f64 {
    const TABLES: usize = 0;

    #[inline(always)]
    fn of(number: f64) -> Self {
        number
    }

    #[inline(always)]
    fn unit(sampler: &mut Sampler<'_>) -> Self {
        sampler.unit()
    }

    #[inline(always)]
    fn normal_bits(sampler: &mut Sampler<'_>) -> u64 {
        sampler.stream.next_u64() & u64::MAX >> 3
    }

    #[inline(always)]
    fn exponential_bits(sampler: &mut Sampler<'_>) -> u64 {
        sampler.stream.next_u64() >> 3
    }
}

impl Real for f32 {
    const TABLES: usize = 2;

    #[inline(always)]
    fn of(number: f64) -> Self {
        number as Self
    }

    #[inline(always)]
    fn unit(sampler: &mut Sampler<'_>) -> Self {
        (sampler.stream.next_u32() >> 8) as Self / (1 << 24) as Self
    }

    #[inline(always)]
    fn normal_bits(sampler: &mut Sampler<'_>) -> u64 {
        sampler.stream.next_u32().into()
    }

    #[inline(always)]
    fn exponential_bits(sampler: &mut Sampler<'_>) -> u64 {
        (sampler.stream.next_u32() >> 1).into()
    }
}

impl Sampler<'_> {
    #[inline(always)]
    pub(crate) fn normal<T: Real>(&mut self) -> T {
        if self.is_legacy { T::of(self.polar_normal()) } else { self.accepted(Self::normal_candidate) }
    }

    #[inline(always)]
    fn normal_candidate<T: Real>(&mut self) -> Option<T> {
        let bits = T::normal_bits(self);
        let (index, place) = (usize::from(bits as u8), bits >> 9);
        let layer = &ZIGGURATS[T::TABLES][index];
        let x = T::of(place as i64 as f64) * T::of(f64::from_bits(layer.width.to_bits() | bits >> 8 << 63));
        if place < layer.threshold { Some(x) } else { self.normal_edge(index, place, x) }
    }

    #[cold]
    fn normal_edge<T: Real>(&mut self, index: usize, place: u64, x: T) -> Option<T> {
        if index > 0 {
            let x64 = x.to_f64()?;
            return (self.height_in::<T>(&ZIGGURATS[T::TABLES], index).to_f64()? < (-0.5 * x64 * x64).exp())
                .then_some(x);
        }
        let beyond = self.accepted(|sampler| {
            let x = -T::of(NORMAL_TAIL_INVERSE) * (-T::unit(sampler)).ln_1p();
            let y = -(-T::unit(sampler)).ln_1p();
            (y + y > x * x).then_some(T::of(NORMAL_TAIL) + x)
        });
        Some(if place >> 8 & 1 == 1 { -beyond } else { beyond })
    }

    fn height_in<T: Real>(&mut self, layers: &Ziggurat, index: usize) -> T {
        let (top, bottom) = (T::of(layers[index - 1].height), T::of(layers[index].height));
        (top - bottom) * T::unit(self) + bottom
    }

    /// Marsaglia's polar method.
    #[inline]
    fn polar_normal(&mut self) -> f64 {
        if let Some(spare) = self.spare_normal.take() {
            return spare;
        }
        let (x, y, square) = self.accepted(|sampler| {
            let (x, y) = (2.0 * sampler.unit() - 1.0, 2.0 * sampler.unit() - 1.0);
            Some((x, y, x * x + y * y)).filter(|&(_, _, square)| square < 1.0 && square != 0.0)
        });
        let factor = (-2.0 * square.ln() / square).sqrt();
        self.spare_normal = Some(factor * x);
        factor * y
    }

    #[inline(always)]
    pub(crate) fn exponential<T: Real>(&mut self) -> T {
        if self.is_legacy { T::of(-(1.0 - self.unit()).ln()) } else { self.accepted(Self::exponential_candidate) }
    }

    #[inline(always)]
    fn exponential_candidate<T: Real>(&mut self) -> Option<T> {
        let bits = T::exponential_bits(self);
        let (index, place) = (usize::from(bits as u8), bits >> 8);
        let layer = &ZIGGURATS[T::TABLES + 1][index];
        let x = T::of(place as i64 as f64) * T::of(layer.width);
        if place < layer.threshold { Some(x) } else { self.exponential_edge(index, x) }
    }

    #[cold]
    fn exponential_edge<T: Real>(&mut self, index: usize, x: T) -> Option<T> {
        if index == 0 {
            return Some(T::of(EXPONENTIAL_TAIL) - (-T::unit(self)).ln_1p());
        }
        (self.height_in::<T>(&ZIGGURATS[T::TABLES + 1], index) < (-x).exp()).then_some(x)
    }

    /// Marsaglia and Tsang's method, for a shape above one.
    pub(crate) fn gamma<T: Real>(&mut self, shape: T) -> T {
        let one = T::one();
        if shape == one {
            return self.exponential();
        }
        if shape < one {
            return if shape.is_zero() { T::zero() } else { self.accepted(|sampler| sampler.small_gamma(shape)) };
        }
        let b = shape - one / T::of(3.0);
        let c = one / (T::of(9.0) * b).sqrt();
        self.accepted(|sampler| {
            let x = sampler.normal::<T>();
            let v = one + c * x;
            if v <= T::zero() {
                return None;
            }
            let (v, u) = (v * v * v, T::unit(sampler));
            (u < one - T::of(0.0331) * (x * x) * (x * x) || u.ln() < T::of(0.5) * x * x + b * (one - v + v.ln()))
                .then_some(b * v)
        })
    }

    fn small_gamma<T: Real>(&mut self, shape: T) -> Option<T> {
        let (one, u, v) = (T::one(), T::unit(self), self.exponential::<T>());
        if u <= one - shape {
            return Some(u.powf(one / shape)).filter(|&x| x <= v);
        }
        let y = -((one - u) / shape).ln();
        Some((one - shape + shape * y).powf(one / shape)).filter(|&x| x <= v + y)
    }
}

//! What all distributions draw from.

use crate::Stream;

/// Far more rejections than a working stream meets between two calls of [`Sampler::take_rejections`].
const PATIENCE: usize = 1 << 22;

pub struct Sampler<'a> {
    pub stream: &'a mut Stream,
    /// Whether to use the frozen algorithms of `RandomState`.
    pub is_legacy: bool,
    /// The legacy normal deviates come in pairs.
    pub spare_normal: Option<f64>,
    rejections: usize,
}

impl<'a> Sampler<'a> {
    #[inline]
    pub fn new(stream: &'a mut Stream, is_legacy: bool, spare_normal: Option<f64>) -> Self {
        Self { stream, is_legacy, spare_normal, rejections: 0 }
    }

    /// How many candidates were rejected since the last call, or `None` if the sampler gave up, and what it drew is void.
    #[inline]
    pub fn take_rejections(&mut self) -> Option<usize> {
        Some(std::mem::take(&mut self.rejections)).filter(|&count| count < PATIENCE)
    }

    /// The first candidate that is accepted. Some states and parameters never give one, so it gives up in the end.
    #[inline(always)]
    pub(crate) fn accepted<T: Default>(&mut self, mut candidate: impl FnMut(&mut Self) -> Option<T>) -> T {
        loop {
            if let Some(value) = candidate(self) {
                return value;
            }
            self.rejections += 1;
            if self.rejections >= PATIENCE {
                return T::default();
            }
        }
    }

    /// In `[0, 1)`.
    #[inline(always)]
    pub fn unit(&mut self) -> f64 {
        self.stream.next_f64()
    }

    #[inline(always)]
    pub(crate) fn fill<T>(&mut self, out: &mut [T], mut draw: impl FnMut(&mut Self) -> T) {
        for place in out {
            *place = draw(self);
        }
    }
}

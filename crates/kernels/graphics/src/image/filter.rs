//! Filters, in which each pixel comes from those around it.

use super::{Image, Ink, Mode, WRONG_MODE};
use crate::metered::{Budget, Error, Result, filled};

/// The radius of the box that, three times over, is nearest to a Gaussian (Gwosdek and others, 2011).
fn box_radius(deviation: f32) -> f32 {
    let variance = deviation * deviation / 3.0;
    let whole = (((12.0 * variance + 1.0).sqrt() - 1.0) / 2.0).floor();
    whole + (2.0 * whole + 1.0) * (whole * (whole + 1.0) - 3.0 * variance) / (6.0 * (variance - (whole + 1.0).powi(2)))
}

/// Blurs a line of pixels of `depth` bytes, whose ends go on for ever. The fraction of the radius weighs one more pixel.
fn blur_line(line: &[u8], out: &mut [u8], depth: usize, radius: f32) {
    let (whole, last) = (radius as usize, line.len() / depth - 1);
    let inner = ((1 << 24) as f32 / (2.0 * radius + 1.0)) as u64;
    let outer = (1u64 << 24).saturating_sub((2 * whole as u64 + 1) * inner) / 2;
    for band in 0..depth {
        let level = |x: usize| u64::from(line[x.min(last) * depth + band]);
        // Of the box around the pixel before the first.
        let mut sum = (whole as u64 + 1) * level(0) + (0..whole.min(last)).map(level).sum::<u64>();
        sum += whole.saturating_sub(last) as u64 * level(last);
        for x in 0..=last {
            let leaving = level(x.saturating_sub(whole + 1));
            sum = sum + level(x + whole) - leaving;
            out[x * depth + band] = ((sum * inner + (leaving + level(x + whole + 1)) * outer + (1 << 23)) >> 24) as u8;
        }
    }
}

impl Image {
    /// A square kernel, whose first row weighs the pixels below. The pixels at the edges stay as they are.
    pub fn convolve(&self, budget: &mut dyn Budget, kernel: &[f32], offset: f32) -> Result<Self> {
        let side = kernel.len().isqrt();
        if !matches!(kernel.len(), 9 | 25) {
            return Err(Error::Value("bad kernel size"));
        }
        if self.mode == Mode::Float {
            return Err(WRONG_MODE);
        }
        let (reach, depth, mut out) = (side / 2, self.mode.depth(), self.copy(budget)?);
        let samples = if self.mode.is_wide() { 1 } else { depth };
        let len = self.width.saturating_sub(2 * reach) * samples;
        let (mut sums, mut levels) = (filled(budget, &[len], 0f32)?, filled(budget, &[self.width * samples], 0f32)?);
        for y in (reach..self.height.saturating_sub(reach)).filter(|_| len > 0) {
            budget.charge((len * kernel.len() / 8) as u64)?;
            sums.fill(offset + 0.5);
            for (row, weights) in kernel.chunks(side).enumerate().map(|(index, weights)| (y + reach - index, weights)) {
                if self.mode.is_wide() {
                    (0..self.width).for_each(|x| levels[x] = self.mode.number(self.get(row * self.width + x)) as f32);
                } else {
                    levels.iter_mut().zip(self.row(row)).for_each(|(level, &byte)| *level = byte.into());
                }
                for (index, sum) in sums.iter_mut().enumerate() {
                    *sum += weights
                        .iter()
                        .enumerate()
                        .map(|(column, weight)| levels[index + column * samples] * weight)
                        .sum::<f32>();
                }
            }
            if self.mode.is_wide() {
                (y * self.width + reach..)
                    .zip(&sums)
                    .for_each(|(index, &sum)| out.set(index, self.mode.ink(sum.into())));
            } else {
                out.row_mut(y)[reach * depth..].iter_mut().zip(&sums).for_each(|(byte, &sum)| *byte = sum as u8);
            }
        }
        Ok(out)
    }

    /// Each pixel is that of this rank in a square of the image, which is larger than the result by what that needs.
    pub fn rank_filter(&self, budget: &mut dyn Budget, side: usize, rank: usize) -> Result<Self> {
        if side.is_multiple_of(2) || side > 4096 {
            return Err(Error::Value("bad filter size"));
        }
        if rank >= side * side {
            return Err(Error::Value("bad rank value"));
        }
        let mut square = filled(budget, &[side, side], 0.0)?;
        let out = self.blank(budget, self.width.saturating_sub(side - 1), self.height.saturating_sub(side - 1))?;
        out.paint(budget, 2 * side * side, |x, y| {
            for (row, levels) in (y..).zip(square.chunks_mut(side)) {
                (row * self.width + x..)
                    .zip(levels)
                    .for_each(|(index, level)| *level = self.mode.number(self.get(index)));
            }
            self.mode.ink(*square.select_nth_unstable_by(rank, f64::total_cmp).1)
        })
    }

    /// Each pixel is the commonest in a square around it, if that occurs more than twice.
    pub fn mode_filter(&self, budget: &mut dyn Budget, side: usize) -> Result<Self> {
        if self.mode.depth() != 1 {
            return Err(WRONG_MODE);
        }
        let reach = (side / 2).min(self.width.max(self.height));
        let work = (2 * reach + 1).min(self.width) * (2 * reach + 1).min(self.height);
        self.blank(budget, self.width, self.height)?.paint(budget, 40 + work / 4, |x, y| -> Ink {
            let mut counts = [0u32; 256];
            for row in (y.saturating_sub(reach)..self.height.min(y + reach + 1)).map(|y| self.row(y)) {
                row[x.saturating_sub(reach)..self.width.min(x + reach + 1)]
                    .iter()
                    .for_each(|&level| counts[usize::from(level)] += 1);
            }
            let commonest = (0..=255u8).rev().max_by_key(|&level| counts[usize::from(level)]);
            [commonest.filter(|&level| counts[usize::from(level)] > 2).unwrap_or(self.row(y)[x]); 4]
        })
    }

    pub fn box_blur(&self, budget: &mut dyn Budget, radii: [f32; 2], passes: usize) -> Result<Self> {
        const TRANSPOSE: usize = 5;
        if self.mode.is_wide() || self.mode.is_indexed() || self.mode == Mode::Bilevel {
            return Err(WRONG_MODE);
        }
        if !radii.iter().all(|radius| (0.0..1e6).contains(radius)) {
            return Err(Error::Value("radius must be >= 0 and less than a million"));
        }
        let mut image = self.copy(budget)?;
        for radius in radii {
            let mut line = filled(budget, &[image.stride()], 0)?;
            for y in (0..image.height).filter(|_| radius > 0.0 && !self.pixels.is_empty()) {
                budget.charge((line.len() * passes / 2) as u64)?;
                for _ in 0..passes {
                    line.copy_from_slice(image.row(y));
                    blur_line(&line, image.row_mut(y), self.mode.depth(), radius);
                }
            }
            image = image.transpose(budget, TRANSPOSE)?;
        }
        Ok(image)
    }

    pub fn gaussian_blur(&self, budget: &mut dyn Budget, deviations: [f32; 2]) -> Result<Self> {
        self.box_blur(budget, deviations.map(box_radius), 3)
    }
}

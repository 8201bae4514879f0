//! Changing the size of an image.

use std::f64::consts::PI;

use super::{Image, Mode, WRONG_MODE};
use crate::geometry::Window;
use crate::metered::{Add, Budget, Error, Result};
use crate::resample::{cubic, sinc};

/// Bytes are weighted in integers, with this many bits after the point.
const PRECISION: u32 = 22;

/// The weight at each signed distance, and how far it reaches.
type Kernel = (fn(f64) -> f64, f64);

/// A curve made of a parabola for each whole distance.
fn parabolas(x: f64, pieces: &[[f64; 3]], divisor: f64) -> f64 {
    pieces.get((x.abs() + 0.5) as usize).map_or(0.0, |[a, b, c]| (a + x.abs() * (b + x.abs() * c)) / divisor)
}

/// By pillow's number for it.
fn kernel(number: i64) -> Option<Kernel> {
    const SHARP_2013: [[f64; 3]; 3] = [[34.0, 0.0, -56.0], [56.0, -88.0, 32.0], [-25.0, 20.0, -4.0]];
    const SHARP_2021: [[f64; 3]; 5] = [
        [1154.0, 0.0, -1912.0],
        [1912.0, -3032.0, 1120.0],
        [-1040.0, 904.0, -192.0],
        [360.0, -216.0, 32.0],
        [-81.0, 36.0, -4.0],
    ];
    Some(match number {
        1 => (|x| if x.abs() < 3.0 { sinc(x) * sinc(x / 3.0) } else { 0.0 }, 3.0),
        2 => (|x| (1.0 - x.abs()).max(0.0), 1.0),
        3 => (|x| if x.abs() < 2.0 { cubic(x.abs(), 0.0, 0.5) } else { 0.0 }, 2.0),
        4 => (|x| (x > -0.5 && x <= 0.5).into(), 0.5),
        5 => (|x| if x.abs() < 1.0 { sinc(x) * (0.54 + 0.46 * (PI * x).cos()) } else { 0.0 }, 1.0),
        6 => (|x| parabolas(x, &SHARP_2013, 32.0), 2.5),
        7 => (|x| parabolas(x, &SHARP_2021, 1152.0), 4.5),
        _ => return None,
    })
}

/// The weights of the pixels of the source, from `first` on, that make one pixel.
struct Taps {
    first: usize,
    weights: Vec<f64>,
    fixed: Vec<i32>,
}

/// For making `count` pixels of those between `start` and `end`, among `len`.
fn all_taps(
    budget: &mut dyn Budget,
    (weight, reach): Kernel,
    [start, end]: [f32; 2],
    len: usize,
    count: usize,
) -> Result<Vec<Taps>> {
    let step = f64::from(end - start) / count as f64;
    let (scale, mut all) = (step.max(1.0), Vec::new());
    budget.reserve((count as f64 * (100.0 + 24.0 * reach * scale)) as u64)?;
    for index in 0..count {
        let middle = f64::from(start) + (index as f64 + 0.5) * step;
        let [first, last] = [-reach, reach].map(|side| ((middle + side * scale + 0.5) as usize).min(len));
        budget.charge(10 + 4 * (last - first) as u64)?;
        let mut weights: Vec<f64> = (first..last).map(|x| weight((x as f64 - middle + 0.5) * (1.0 / scale))).collect();
        let total: f64 = weights.iter().sum();
        weights.iter_mut().filter(|_| total != 0.0).for_each(|weight| *weight /= total);
        let fixed = weights.iter().map(|weight| (weight * f64::from(1 << PRECISION)).round() as i32).collect();
        all.add(budget, Taps { first, weights, fixed })?;
    }
    Ok(all)
}

const HALF: i32 = 1 << (PRECISION - 1);

#[inline]
fn byte(sum: i32) -> u8 {
    (sum >> PRECISION).clamp(0, 255) as u8
}

fn filter_row<const N: usize>(source: &[u8], all: &[Taps], out: &mut [u8]) {
    let source = source.as_chunks::<N>().0;
    for (out, taps) in out.as_chunks_mut::<N>().0.iter_mut().zip(all) {
        let mut sums = [HALF; N];
        for (pixel, &weight) in source[taps.first..].iter().zip(&taps.fixed) {
            (0..N).for_each(|band| sums[band] = sums[band].wrapping_add(i32::from(pixel[band]).wrapping_mul(weight)));
        }
        *out = sums.map(byte);
    }
}

impl Image {
    fn weighted(&self, taps: &Taps, index: impl Fn(usize) -> usize) -> super::Ink {
        let terms =
            (taps.first..).zip(&taps.weights).map(|(at, weight)| self.mode.number(self.get(index(at))) * weight);
        self.mode.rounded(terms.sum())
    }

    fn filtered_across(&self, budget: &mut dyn Budget, all: &[Taps]) -> Result<Self> {
        let (mut out, work) = (self.blank(budget, all.len(), self.height)?, all[all.len() / 2].weights.len());
        if self.mode.is_wide() {
            return out.paint(budget, work, |x, y| self.weighted(&all[x], |at| y * self.width + at));
        }
        let filter = [filter_row::<1>, filter_row::<2>, filter_row::<3>, filter_row::<4>][self.mode.depth() - 1];
        for y in 0..self.height {
            budget.charge(1 + all.len() as u64 * work as u64 / 4)?;
            filter(self.row(y), all, out.row_mut(y));
        }
        Ok(out)
    }

    fn filtered_down(&self, budget: &mut dyn Budget, all: &[Taps]) -> Result<Self> {
        let mut out = self.blank(budget, self.width, all.len())?;
        if self.mode.is_wide() {
            return out.paint(budget, all[all.len() / 2].weights.len(), |x, y| {
                self.weighted(&all[y], |at| at * self.width + x)
            });
        }
        let mut sums = crate::metered::filled(budget, &[self.stride()], HALF)?;
        for (y, taps) in all.iter().enumerate() {
            for (row, &weight) in (taps.first..).zip(&taps.fixed) {
                budget.charge(1 + sums.len() as u64 / 16)?;
                let terms = self.row(row).iter().map(|&level| i32::from(level).wrapping_mul(weight));
                sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum = sum.wrapping_add(term));
            }
            out.row_mut(y).iter_mut().zip(&mut sums).for_each(|(out, sum)| *out = byte(std::mem::replace(sum, HALF)));
        }
        Ok(out)
    }

    /// Scales the part within `edges` to `size`. The filter 0 takes the nearest pixel.
    pub fn resize(&self, budget: &mut dyn Budget, size: (usize, usize), filter: i64, edges: [f32; 4]) -> Result<Self> {
        let [left, top, right, bottom] = edges;
        let problem = match () {
            () if size.0 == 0 || size.1 == 0 => Some("height and width must be > 0"),
            () if left < 0.0 || top < 0.0 => Some("box offset can't be negative"),
            () if right > self.width as f32 || bottom > self.height as f32 => {
                Some("box can't exceed original image size")
            }
            () if right >= left && bottom >= top => None,
            () => Some("box can't be empty"),
        };
        problem.map_or(Ok(()), |problem| Err(Error::Value(problem)))?;
        if filter == 0 {
            let nearest = |start: f32, end: f32, count: usize, at: usize| {
                (f64::from(start) + (at as f64 + 0.5) * (f64::from(end - start) / count as f64)) as usize
            };
            return self
                .gather(budget, size, |x, y| (nearest(left, right, size.0, x), nearest(top, bottom, size.1, y)));
        }
        let kernel = kernel(filter).ok_or(Error::Value("unsupported resampling filter"))?;
        let narrowed = if (left, right, size.0) == (0.0, self.width as f32, self.width) {
            self.copy(budget)?
        } else {
            let taps = all_taps(budget, kernel, [left, right], self.width, size.0)?;
            self.filtered_across(budget, &taps)?
        };
        if (top, bottom, size.1) == (0.0, self.height as f32, self.height) {
            return Ok(narrowed);
        }
        let taps = all_taps(budget, kernel, [top, bottom], self.height, size.1)?;
        narrowed.filtered_down(budget, &taps)
    }

    /// Each pixel is the mean of a block of `part`.
    pub fn reduce(&self, budget: &mut dyn Budget, (across, down): (usize, usize), part: Window) -> Result<Self> {
        if matches!(self.mode, Mode::Bilevel | Mode::Indexed) {
            return Err(WRONG_MODE);
        }
        if across == 0 || down == 0 {
            return Err(Error::Value("scale must be > 0"));
        }
        if part.is_empty() || part.within(self.window()) != part {
            return Err(Error::Value("box can't exceed original image size"));
        }
        let (across, down) = (across.min(part.width()), down.min(part.height()));
        self.blank(budget, part.width().div_ceil(across), part.height().div_ceil(down))?.paint(
            budget,
            across * down,
            |x, y| {
                let block = Window::at(part.left + (x * across) as i64, part.top + (y * down) as i64, across, down)
                    .within(part);
                let pixels = block.rows().flat_map(|y| block.columns().map(move |x| self.get(y * self.width + x)));
                let count = (block.width() * block.height()) as u64;
                if self.mode.is_wide() {
                    return self.mode.rounded(pixels.map(|ink| self.mode.number(ink)).sum::<f64>() / count as f64);
                }
                let sums = pixels
                    .fold([count / 2; 4], |sums, ink| std::array::from_fn(|band| sums[band] + u64::from(ink[band])));
                sums.map(|sum| ((sum * ((1 << 24) / count)) >> 24) as u8)
            },
        )
    }
}

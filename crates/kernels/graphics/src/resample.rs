//! Resampling the images that a chart shows.

use std::f64::consts::PI;

use crate::geometry::{Affine, Point, point};
use crate::metered::{Add, Budget, Result, filled};

/// matplotlib's interpolations, but for the nearest pixel.
#[derive(Clone, Copy)]
pub struct Filter {
    weight: fn(f64, f64) -> f64,
    radius: f64,
}

pub(crate) fn sinc(x: f64) -> f64 {
    if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) }
}

/// The cubics of Mitchell and Netravali.
pub(crate) fn cubic(x: f64, b: f64, c: f64) -> f64 {
    let [k0, k1, k2, k3] = match x {
        ..1.0 => [6.0 - 2.0 * b, 0.0, -18.0 + 12.0 * b + 6.0 * c, 12.0 - 9.0 * b - 6.0 * c],
        _ => [8.0 * b + 24.0 * c, -12.0 * b - 48.0 * c, 6.0 * b + 30.0 * c, -b - 6.0 * c],
    };
    (k0 + x * (k1 + x * (k2 + x * k3))) / 6.0
}

/// A spline that is 1 at 0 and 0 at the other integers, from the upper coefficients of each of its pieces.
fn spline(x: f64, pieces: &[[f64; 3]], divisor: f64) -> f64 {
    let (t, [k1, k2, k3]) = (x.fract(), pieces.get(x as usize).copied().unwrap_or_default());
    f64::from(x < 1.0) + t * (k1 + t * (k2 + t * k3)) / divisor
}

/// The series of Bessel's functions: I₀(x) from x²/4 and order 0, and 2·J₁(x)/x from -x²/4 and order 1.
fn bessel(ratio: f64, order: f64) -> f64 {
    (1..30)
        .map(f64::from)
        .fold((1.0, 1.0), |(sum, term), k| (sum + term * ratio / (k * (k + order)), term * ratio / (k * (k + order))))
        .0
}

impl Filter {
    /// By matplotlib's number for it. `radius` is for the last three.
    pub fn numbered(number: i64, radius: f64) -> Option<Self> {
        let radius = if radius > 2.0 { radius.min(64.0) } else { 2.0 };
        let (radius, weight): (f64, fn(f64, f64) -> f64) = match number {
            1 => (1.0, |x, _| 1.0 - x),
            2 => (2.0, |x, _| cubic(x, 1.0, 0.0)),
            3 => (2.0, |x, _| spline(x, &[[-3.0, -27.0, 15.0], [-7.0, 12.0, -5.0]], 15.0)),
            4 => (3.0, |x, _| spline(x, &[[-3.0, -453.0, 247.0], [-156.0, 270.0, -114.0], [26.0, -45.0, 19.0]], 209.0)),
            5 => (1.0, |x, _| 0.5 + 0.5 * (PI * x).cos()),
            6 => (1.0, |x, _| 0.54 + 0.46 * (PI * x).cos()),
            7 => (1.0, |x, _| (2.0 * x - 3.0) * x * x + 1.0),
            8 => (1.0, |x, _| bessel(6.33 * 6.33 * (1.0 - x * x) / 4.0, 0.0)),
            9 => (1.5, |x, _| if x < 0.5 { 0.75 - x * x } else { 0.5 * (x - 1.5) * (x - 1.5) }),
            10 => (2.0, |x, _| cubic(x, 0.0, 0.5)),
            11 => (2.0, |x, _| (-2.0 * x * x).exp()),
            12 => (4.0, |x, _| bessel(-(PI * x).powi(2) / 4.0, 1.0)),
            13 => (2.0, |x, _| cubic(x, 1.0 / 3.0, 1.0 / 3.0)),
            14 => (radius, |x, _| sinc(x)),
            15 => (radius, |x, radius| sinc(x) * sinc(x / radius)),
            16 => (radius, |x, radius| {
                sinc(x) * (0.42 + 0.5 * (PI * x / radius).cos() + 0.08 * (2.0 * PI * x / radius).cos())
            }),
            _ => return None,
        };
        Some(Self { weight, radius })
    }
}

/// Where in the source the middle of each pixel of the result comes from.
pub enum Mapping<'a> {
    Affine(Affine),
    Mesh(&'a [[f64; 2]]),
}

pub struct Resampling<'a> {
    /// Widths and heights.
    pub from: [usize; 2],
    pub to: [usize; 2],
    pub mapping: Mapping<'a>,
    pub filter: Option<Filter>,
    /// Whether the filter widens where the image shrinks.
    pub widen: bool,
}

/// The pixels along one axis that a sample is made of, and their weights, which add up to one.
type Taps = Vec<(usize, f64)>;

/// One axis of the source.
struct Axis {
    len: usize,
    /// The filter at each 256th of a pixel from its middle. Empty for the nearest pixel.
    weights: Vec<f64>,
    scale: f64,
}

impl Axis {
    fn new(len: usize, filter: Option<Filter>, scale: f64) -> Self {
        let tabulate = |Filter { weight, radius }| {
            (0..(radius * 256.0) as u32).map(|x| weight(f64::from(x) / 256.0, radius)).collect()
        };
        Self { len, weights: filter.map_or(Vec::new(), tabulate), scale }
    }

    /// Beyond its ends the source is mirrored.
    fn mirrored(&self, index: i64) -> usize {
        let index = index.rem_euclid(2 * self.len as i64) as usize;
        index.min(2 * self.len - 1 - index)
    }

    fn find_taps(&self, at: f64, taps: &mut Taps) {
        taps.clear();
        let (at, reach) = (at.clamp(-1e12, 1e12), self.weights.len() as f64 / 256.0 * self.scale);
        for index in (at - 0.5 - reach).ceil() as i64..=(at - 0.5 + reach).floor() as i64 {
            let weight = self.weights.get(((index as f64 + 0.5 - at).abs() / self.scale * 256.0 + 0.5) as usize);
            taps.extend(weight.filter(|&&weight| weight != 0.0).map(|&weight| (self.mirrored(index), weight)));
        }
        let total: f64 = taps.iter().map(|(_, weight)| weight).sum();
        taps.iter_mut().for_each(|(_, weight)| *weight /= total);
        if taps.is_empty() {
            taps.push((self.mirrored((at + ROUNDING).floor() as i64), 1.0));
        }
    }

    fn covers(&self, at: f64) -> bool {
        (0.0..self.len as f64).contains(&(at + ROUNDING))
    }
}

/// A sample that should lie on the edge between two pixels takes the later one, despite this much error.
const ROUNDING: f64 = 1e-8;

/// The weighted mean of the pixels. It is exact where they are all alike.
#[inline]
fn mean<const N: usize>(taps: &Taps, pixel: impl Fn(usize) -> [f64; N]) -> [f64; N] {
    let first = pixel(taps[0].0);
    let mut sum = first;
    for &(index, weight) in &taps[1..] {
        let next = pixel(index);
        (0..N).for_each(|channel| sum[channel] += (next[channel] - first[channel]) * weight);
    }
    sum
}

impl Resampling<'_> {
    fn axes(&self) -> [Axis; 2] {
        let scales = match self.mapping {
            Mapping::Affine(Affine([a, b, _, d, e, _])) if self.widen => {
                // A pixel of the result averages about this many of the source at most.
                const MOST: f64 = 200.0;
                let (x, y) = (a.hypot(b), d.hypot(e));
                let cut = (MOST / (x * y)).min(1.0);
                [x, y].map(|scale| if scale * cut > 1.0 { (scale * cut).min(MOST) } else { 1.0 })
            }
            _ => [1.0; 2],
        };
        [0, 1].map(|axis| Axis::new(self.from[axis], self.filter, scales[axis]))
    }

    /// Gives `store` the index and the value of each pixel of the result that the source covers.
    pub fn run<T: Copy + Into<f64>, const N: usize>(
        &self,
        budget: &mut dyn Budget,
        source: &[[T; N]],
        store: impl FnMut(usize, [f64; N]),
    ) -> Result<()> {
        if source.is_empty() || self.from[0].checked_mul(self.from[1]) != Some(source.len()) {
            return Ok(());
        }
        let pixel = |x: usize, y: usize| source[y * self.from[0] + x].map(Into::into);
        match self.mapping {
            Mapping::Affine(map @ Affine([_, 0.0, _, 0.0, _, _])) => self.by_rows(budget, &map, pixel, store),
            _ => self.by_pixels(budget, pixel, store),
        }
    }

    fn by_pixels<const N: usize>(
        &self,
        budget: &mut dyn Budget,
        pixel: impl Fn(usize, usize) -> [f64; N],
        mut store: impl FnMut(usize, [f64; N]),
    ) -> Result<()> {
        let ([across, down], mut columns, mut rows) = (self.axes(), Taps::new(), Taps::new());
        for index in 0..self.to[0] * self.to[1] {
            budget.charge(4 + (columns.len() * rows.len() / 4) as u64)?;
            let middle = point((index % self.to[0]) as f64 + 0.5, (index / self.to[0]) as f64 + 0.5);
            let at = match self.mapping {
                Mapping::Affine(map) => Some(map.apply(middle)).filter(|at| across.covers(at.x) && down.covers(at.y)),
                Mapping::Mesh(mesh) => mesh.get(index).map(|&at| Point::from(at)).filter(|at| at.is_finite()),
            };
            if let Some(at) = at {
                across.find_taps(at.x, &mut columns);
                down.find_taps(at.y, &mut rows);
                store(index, mean(&rows, |y| mean(&columns, |x| pixel(x, y))));
            }
        }
        Ok(())
    }

    /// Without rotation each column and each row has one set of taps, and the two axes can be filtered in turn.
    fn by_rows<const N: usize>(
        &self,
        budget: &mut dyn Budget,
        map: &Affine,
        pixel: impl Fn(usize, usize) -> [f64; N],
        mut store: impl FnMut(usize, [f64; N]),
    ) -> Result<()> {
        let [across, down] = self.axes();
        let (mut columns, mut needed, mut work) = (Vec::new(), filled(budget, &[across.len], false)?, 0);
        for x in 0..self.to[0] {
            let (at, mut taps) = (map.apply(point(x as f64 + 0.5, 0.0)).x, Taps::new());
            if across.covers(at) {
                across.find_taps(at, &mut taps);
                taps.iter().for_each(|&(index, _)| needed[index] = true);
                work += taps.len();
                budget.charge(taps.len() as u64)?;
                budget.reserve(16 * work as u64)?;
                columns.add(budget, (x, taps))?;
            }
        }
        let needed: Vec<usize> = (0..across.len).filter(|&index| needed[index]).collect();
        let (mut line, mut rows, mut last) = (filled(budget, &[across.len], [0.0; N])?, Taps::new(), Taps::new());
        for (y, at) in (0..self.to[1]).map(|y| (y, map.apply(point(0.0, y as f64 + 0.5)).y)) {
            budget.charge(1 + (work + needed.len() * rows.len()) as u64 / 2)?;
            if down.covers(at) {
                down.find_taps(at, &mut rows);
                if rows != last {
                    needed.iter().for_each(|&x| line[x] = mean(&rows, |y| pixel(x, y)));
                    last.clone_from(&rows);
                }
                columns.iter().for_each(|(x, taps)| store(y * self.to[0] + x, mean(taps, |index| line[index])));
            }
        }
        Ok(())
    }
}

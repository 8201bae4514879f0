//! Moving pixels: cropping, turning, and geometric transforms.

use super::compose::Source;
use super::{Image, Ink, WRONG_MODE};
use crate::geometry::{Point, Window, point};
use crate::metered::{Budget, Error, Result};

impl Image {
    /// What lies outside the image is zero.
    pub fn crop(&self, budget: &mut dyn Budget, part: Window) -> Result<Self> {
        let mut out = self.blank(budget, part.width(), part.height())?;
        out.paste(budget, Source::Image(self), Window::at(-part.left, -part.top, self.width, self.height), None)?;
        Ok(out)
    }

    /// An image of this size, whose pixels come from the columns and rows that `source` gives.
    #[inline]
    pub fn gather(
        &self,
        budget: &mut dyn Budget,
        (width, height): (usize, usize),
        source: impl Fn(usize, usize) -> (usize, usize),
    ) -> Result<Self> {
        let out = self.blank(budget, width, height)?;
        if self.pixels.is_empty() {
            return Ok(out);
        }
        out.paint(budget, 1, |x, y| {
            let (x, y) = source(x, y);
            self.get(y.min(self.height - 1) * self.width + x.min(self.width - 1))
        })
    }

    /// By pillow's number for a flip or a turn.
    pub fn transpose(&self, budget: &mut dyn Budget, method: usize) -> Result<Self> {
        // Whether the axes swap, and whether the source is then read from the right and from the bottom.
        const WAYS: [u8; 7] = [0b010, 0b001, 0b110, 0b011, 0b101, 0b100, 0b111];
        let way = WAYS.get(method).ok_or(Error::Value("No such transpose operation"))?;
        let [swaps, from_right, from_bottom] = [4, 2, 1].map(|bit| way & bit != 0);
        self.gather(budget, if swaps { (self.height, self.width) } else { self.size() }, |x, y| {
            let (x, y) = if swaps { (y, x) } else { (x, y) };
            (if from_right { self.width - 1 - x } else { x }, if from_bottom { self.height - 1 - y } else { y })
        })
    }

    /// The pixel there, or at the nearest edge.
    #[inline]
    pub(super) fn clamped(&self, x: i64, y: i64) -> Ink {
        let inside = |at: i64, len: usize| (at.max(0) as usize).min(len.saturating_sub(1));
        self.get(inside(y, self.height) * self.width + inside(x, self.width))
    }

    /// A pixel each of whose bands `level` works out, given a way to read that band from any pixel.
    #[inline]
    pub(super) fn by_band(&self, level: impl Fn(&dyn Fn(Ink) -> f64) -> f64) -> Ink {
        if self.mode.is_wide() {
            return self.mode.ink(level(&|ink| self.mode.number(ink)));
        }
        std::array::from_fn(|band| if band < self.mode.bands() { level(&|ink| ink[band].into()) as u8 } else { 0 })
    }

    /// `order` is 0 for the nearest pixel, 2 for bilinear and 3 for bicubic.
    fn sample(&self, at: Point, order: i64) -> Option<Ink> {
        if !(0.0..self.width as f64).contains(&at.x) || !(0.0..self.height as f64).contains(&at.y) {
            return None;
        }
        if order == 0 {
            return Some(self.clamped(at.x as i64, at.y as i64));
        }
        let (left, top) = ((at.x - 0.5).floor(), (at.y - 0.5).floor());
        let between = |value: &dyn Fn(i64) -> f64, t: f64| {
            let (b, c) = (value(0), value(1));
            if order == 2 {
                return b + (c - b) * t;
            }
            let (a, d) = (value(-1), value(2));
            b + t * (c - a + t * (2.0 * (a - b) + c - d + t * (b - a - c + d)))
        };
        Some(self.by_band(|level| {
            let row = |dy| between(&|dx| level(self.clamped(left as i64 + dx, top as i64 + dy)), at.x - 0.5 - left);
            between(&row, at.y - 0.5 - top)
        }))
    }

    /// Fills `place` from `source`. `method` is pillow's number for the map back to the source that `terms` define.
    /// Where that leads outside, a pixel is cleared, or with `keep` left as it is.
    pub fn transform(
        &mut self,
        budget: &mut dyn Budget,
        (source, order): (&Self, i64),
        place: Window,
        (method, terms): (i64, &[f64]),
        keep: bool,
    ) -> Result<()> {
        if self.mode != source.mode {
            return Err(WRONG_MODE);
        }
        let mut all = [0.0; 8];
        all.iter_mut().zip(terms).for_each(|(slot, &term)| *slot = term);
        let [a, b, c, d, e, f, g, h] = all;
        let back = |x: f64, y: f64| match method {
            3 => point(a + b * x + c * y + d * x * y, e + f * x + g * y + h * x * y),
            _ => point((a * x + b * y + c) / (g * x + h * y + 1.0), (d * x + e * y + f) / (g * x + h * y + 1.0)),
        };
        self.palette = source.palette.clone();
        let shown = place.within(self.window());
        for y in shown.rows() {
            budget.charge(1 + shown.width() as u64 * if order == 0 { 1 } else { 20 })?;
            for x in shown.columns() {
                let at = back((x as i64 - place.left) as f64 + 0.5, (y as i64 - place.top) as f64 + 0.5);
                if let Some(ink) = source.sample(at, order).or((!keep).then_some([0; 4])) {
                    self.set(y * self.width + x, ink);
                }
            }
        }
        Ok(())
    }
}

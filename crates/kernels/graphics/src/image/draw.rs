//! Drawing shapes in whole pixels, without antialiasing. A shape includes the pixels at its corners.

use super::compose::mix;
use super::{Image, Ink, store};
use crate::geometry::{Point, Window, point};
use crate::metered::{Add, Budget, Result};
use crate::path::around;

pub struct Brush<'a> {
    pub budget: &'a mut dyn Budget,
    pub image: &'a mut Image,
    pub ink: Ink,
    /// Whether the last byte of the ink is an alpha, by which it mixes with the image.
    pub blends: bool,
    /// If there is one, drawing shows only where it is not zero.
    pub mask: Option<&'a Image>,
}

/// What is drawn of an ellipse.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Whole,
    /// Clockwise between two angles in degrees, from three o'clock.
    Arc(f64, f64),
    Chord(f64, f64),
    Slice(f64, f64),
}

type Pixel = [i64; 2];

fn pixel(at: Point) -> Pixel {
    [at.x, at.y].map(|coordinate| coordinate.clamp(-1e9, 1e9) as i64)
}

/// To the nearest integer, and from halfway towards zero.
fn round_inwards(number: f64) -> f64 {
    (number.abs() - 0.5).ceil().copysign(number)
}

/// Half the width of an ellipse at a height above its middle. NaN beyond its ends.
fn half_width(radii: Point, y: f64) -> f64 {
    if radii.x < 0.0 || radii.y < 0.0 {
        f64::NAN
    } else {
        (radii.x + 0.4) * (1.0 - (y / (radii.y + 0.4)).powi(2)).sqrt()
    }
}

impl Brush<'_> {
    /// The rows from `top` to `bottom` that the image has.
    fn rows(&self, top: i64, bottom: i64) -> std::ops::RangeInclusive<i64> {
        top.max(0)..=bottom.min(self.image.height as i64 - 1)
    }

    fn span(&mut self, y: i64, left: i64, right: i64) -> Result<()> {
        let shown = Window::new(left, y, right.saturating_add(1), y + 1).within(self.image.window());
        self.budget.charge(1 + shown.width() as u64 / 8)?;
        let (depth, start) = (self.image.mode.depth(), shown.top as usize * self.image.width + shown.left as usize);
        for (index, pixel) in
            (start..).zip(self.image.pixels[start * depth..][..shown.width() * depth].chunks_exact_mut(depth))
        {
            match self.mask {
                Some(mask) if mask.get(index)[0] == 0 => {}
                _ if self.blends => {
                    pixel.iter_mut().zip(self.ink).for_each(|(old, new)| *old = mix(*old, new, self.ink[3]))
                }
                _ => store(pixel, self.ink),
            }
        }
        Ok(())
    }

    pub fn point(&mut self, at: Point) -> Result<()> {
        let [x, y] = pixel(at);
        self.span(y, x, x)
    }

    /// Without its last pixel, which the next line has.
    fn thin_line(&mut self, from: Pixel, to: Pixel) -> Result<()> {
        let step = [to[0] - from[0], to[1] - from[1]];
        let (major, minor) = if step[0].abs() > step[1].abs() { (0, 1) } else { (1, 0) };
        let (count, len) = (step[major].abs(), [self.image.width, self.image.height][major] as i64);
        let first = if step[major] > 0 { -from[major] } else { from[major] - len }.max(0);
        for index in first..count.min(first + len + 1) {
            let mut at = from;
            at[major] += index * step[major].signum();
            at[minor] += (index * step[minor].abs() + count / 2) / count * step[minor].signum();
            self.span(at[1], at[0], at[0])?;
        }
        Ok(())
    }

    fn thick_line(&mut self, from: Pixel, to: Pixel, width: i64) -> Result<()> {
        let [from, to] = [from, to].map(|[x, y]| point(x as f64, y as f64));
        if from == to {
            return self.point(from);
        }
        let (along, half) = ((to - from) * (1.0 / (to - from).length()), (width - 1) as f64 / 2.0);
        let [less, more] = [round_inwards(half), half.round()]
            .map(|reach| point(round_inwards(along.y * reach), round_inwards(along.x * reach)));
        let (below, above) = (point(-less.x, more.y), point(more.x, -less.y));
        self.polygon(&[from + below, to + below, to + above, from + above])
    }

    pub fn lines(&mut self, points: &[Point], width: i64, closed: bool) -> Result<()> {
        for (from, to) in around(points).skip(usize::from(!closed)).map(|(from, to)| (pixel(from), pixel(to))) {
            self.budget.charge(2)?;
            if width <= 1 { self.thin_line(from, to)? } else { self.thick_line(from, to, width)? }
        }
        points.last().filter(|_| width <= 1 && !closed && points.len() > 1).map_or(Ok(()), |&last| self.point(last))
    }

    /// Filled by the rule of even and odd.
    pub fn polygon(&mut self, corners: &[Point]) -> Result<()> {
        let corners: Vec<Pixel> = corners.iter().copied().map(pixel).collect();
        let heights = || corners.iter().map(|corner| corner[1]);
        let (mut spans, mut crossings) = (Vec::new(), Vec::new());
        for y in self.rows(heights().min().unwrap_or(0), heights().max().unwrap_or(-1)) {
            self.budget.charge(corners.len() as u64)?;
            // A row through a corner counts as what lies just below it and what lies just above.
            for shift in [0, 1] {
                let crossed = around(&corners).filter(|(from, to)| (from[1] + shift <= y) != (to[1] + shift <= y));
                crossings.clear();
                crossings.extend(
                    crossed
                        .map(|([x0, y0], [x1, y1])| x0 as f64 + (y - y0) as f64 * (x1 - x0) as f64 / (y1 - y0) as f64),
                );
                crossings.sort_unstable_by(f64::total_cmp);
                spans.extend(
                    crossings
                        .as_chunks()
                        .0
                        .iter()
                        .map(|&[left, right]| (left.round() as i64, round_inwards(right) as i64)),
                );
            }
            for (from, to) in around(&corners).filter(|(from, to)| from[1] == y && to[1] == y) {
                spans.add(self.budget, (from[0].min(to[0]), from[0].max(to[0])))?;
            }
            spans.sort_unstable();
            let mut next = 0;
            for (left, right) in spans.drain(..) {
                self.span(y, left.max(next), right)?;
                next = next.max(right + 1);
            }
        }
        Ok(())
    }

    /// Filled, or with a border of `width` inside its edges.
    pub fn rectangle(&mut self, corners: [Point; 2], width: Option<i64>) -> Result<()> {
        let [[left, top], [right, bottom]] = corners.map(pixel);
        for y in self.rows(top, bottom) {
            match width {
                Some(width) if y - top >= width && bottom - y >= width && right - left >= 2 * width => {
                    self.span(y, left, left + width - 1)?;
                    self.span(y, right - width + 1, right)?;
                }
                _ => self.span(y, left, right)?,
            }
        }
        Ok(())
    }

    /// Filled, or with a border of `width` inside its edges.
    pub fn ellipse(&mut self, corners: [Point; 2], width: Option<i64>, part: Part) -> Result<()> {
        let [[left, top], [right, bottom]] = corners.map(pixel);
        let radii = point((right - left) as f64, (bottom - top) as f64) * 0.5;
        let middle = point(left as f64, top as f64) + radii;
        let wedge = Wedge::new(radii, part);
        for y in self.rows(top, bottom) {
            let height = (y as f64 - middle.y).abs();
            let outer = half_width(radii, height);
            let hole = width.map_or(f64::NAN, |width| {
                let inner = radii - point(1.0, 1.0) * (width - 1) as f64;
                let beyond = half_width(inner, height + 1.0);
                if beyond.is_nan() { beyond } else { beyond.min(half_width(inner, height) - 1.0) }
            });
            let columns = ((middle.x - outer).ceil() as i64).max(0)
                ..=((middle.x + outer) as i64).min(self.image.width as i64 - 1);
            if wedge.is_none() && hole.is_nan() {
                self.span(y, *columns.start(), *columns.end())?;
                continue;
            }
            for x in columns {
                self.budget.charge(1)?;
                let at = point(x as f64, y as f64) - middle;
                let is_rim = hole.is_nan() || at.x.abs() > hole;
                if wedge.as_ref().map_or(is_rim, |wedge| wedge.shows(at, is_rim, width.unwrap_or(0) as f64)) {
                    self.span(y, x, x)?;
                }
            }
        }
        Ok(())
    }
}

/// Less than a whole ellipse, around the origin.
struct Wedge {
    part: Part,
    /// The points of the ellipse where it starts and ends.
    ends: [Point; 2],
    sweep: f64,
}

impl Wedge {
    fn new(radii: Point, part: Part) -> Option<Self> {
        let (Part::Arc(start, end) | Part::Chord(start, end) | Part::Slice(start, end)) = part else { return None };
        let ends =
            [start, end].map(|angle| point(radii.x * angle.to_radians().cos(), radii.y * angle.to_radians().sin()));
        (end - start < 360.0).then_some(Self { part, ends, sweep: (end - start).rem_euclid(360.0) })
    }

    fn shows(&self, at: Point, is_rim: bool, width: f64) -> bool {
        let ([start, end], origin) = (self.ends, Point::default());
        // How far the point lies on the inner side of a line.
        let depth = |from: Point, to: Point| (to - from).cross(at - from) / (to - from).length() + 0.1;
        let (after, before) = (depth(origin, start), depth(end, origin));
        let is_between =
            if self.sweep <= 180.0 { after >= 0.0 && before >= 0.0 } else { after >= 0.0 || before >= 0.0 };
        let is_on = |ray: Point, depth: f64| at.dot(ray) >= 0.0 && depth >= -0.5 && depth < width - 0.5;
        self.sweep > 0.0
            && match self.part {
                Part::Chord(..) => depth(end, start) >= -0.5 && (is_rim || depth(end, start) < width - 0.5),
                Part::Slice(..) => is_between && is_rim || is_on(start, after) || is_on(end, before),
                _ => is_between && is_rim,
            }
    }
}

//! Points, rectangles and affine maps of the plane.

use std::ops::{Add, Mul, Range, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[inline]
pub const fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Point {
    #[inline]
    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite()
    }

    #[inline]
    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    /// Positive if `other` turns anticlockwise from this, where y points up.
    #[inline]
    pub fn cross(self, other: Self) -> f64 {
        self.x * other.y - self.y * other.x
    }

    #[inline]
    pub fn squared(self) -> f64 {
        self.dot(self)
    }

    #[inline]
    pub fn length(self) -> f64 {
        self.squared().sqrt()
    }

    #[inline]
    pub fn halfway(self, other: Self) -> Self {
        (self + other) * 0.5
    }

    /// A quarter turn clockwise, where y points up.
    #[inline]
    pub fn right(self) -> Self {
        point(self.y, -self.x)
    }
}

impl From<[f64; 2]> for Point {
    #[inline]
    fn from([x, y]: [f64; 2]) -> Self {
        point(x, y)
    }
}

impl Add for Point {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        point(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        point(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        point(self.x * factor, self.y * factor)
    }
}

/// The first two rows of a 3 × 3 matrix.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Affine(pub [f64; 6]);

impl Affine {
    pub const IDENTITY: Self = Self::scaling(1.0, 1.0);

    pub const fn scaling(x: f64, y: f64) -> Self {
        Self([x, 0.0, 0.0, 0.0, y, 0.0])
    }

    #[inline]
    pub fn apply(&self, at: Point) -> Point {
        let [a, b, c, d, e, f] = self.0;
        point(a * at.x + b * at.y + c, d * at.x + e * at.y + f)
    }

    pub fn then(&self, next: &Self) -> Self {
        let ([a, b, c, d, e, f], [g, h, i, j, k, l]) = (self.0, next.0);
        Self([g * a + h * d, g * b + h * e, g * c + h * f + i, j * a + k * d, j * b + k * e, j * c + k * f + l])
    }

    pub fn shifted(mut self, by: Point) -> Self {
        self.0[2] += by.x;
        self.0[5] += by.y;
        self
    }

    /// Followed by the change from y up to y down, on a canvas of this height.
    pub fn flipped(&self, height: f64) -> Self {
        let [a, b, c, d, e, f] = self.0;
        Self([a, b, c, -d, -e, height - f])
    }

    pub fn inverted(&self) -> Self {
        let [a, b, c, d, e, f] = self.0;
        let scale = 1.0 / (a * e - b * d);
        let (a, b, d, e) = (e * scale, -b * scale, -d * scale, a * scale);
        Self([a, b, -a * c - b * f, d, e, -d * c - e * f])
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub min: Point,
    pub max: Point,
}

impl Rect {
    /// What no point has been added to.
    pub const NOTHING: Self =
        Self { min: point(f64::INFINITY, f64::INFINITY), max: point(f64::NEG_INFINITY, f64::NEG_INFINITY) };

    pub fn around(points: impl IntoIterator<Item = Point>) -> Self {
        points.into_iter().fold(Self::NOTHING, Self::including)
    }

    /// NaN is ignored.
    #[inline]
    pub fn including(self, at: Point) -> Self {
        let least = |old: f64, new: f64| if new < old { new } else { old };
        let most = |old: f64, new: f64| if new > old { new } else { old };
        Self {
            min: point(least(self.min.x, at.x), least(self.min.y, at.y)),
            max: point(most(self.max.x, at.x), most(self.max.y, at.y)),
        }
    }

    pub fn ordered(self) -> Self {
        Self::around([self.min, self.max])
    }

    pub fn padded(self, by: f64) -> Self {
        Self { min: self.min - point(by, by), max: self.max + point(by, by) }
    }

    #[inline]
    pub fn contains(&self, at: Point) -> bool {
        at.x >= self.min.x && at.x <= self.max.x && at.y >= self.min.y && at.y <= self.max.y
    }

    /// Whether they share more than an edge.
    pub fn overlaps(&self, other: &Self) -> bool {
        !(other.max.x <= self.min.x
            || other.max.y <= self.min.y
            || other.min.x >= self.max.x
            || other.min.y >= self.max.y)
    }

    /// The part of a segment that lies inside.
    #[inline]
    pub fn clip(&self, mut from: Point, mut to: Point) -> Option<(Point, Point)> {
        if self.contains(from) && self.contains(to) {
            return Some((from, to));
        }
        for side in self.sides() {
            match (side.keeps(from), side.keeps(to)) {
                (true, true) => {}
                (false, false) => return None,
                (true, false) => to = side.crossing(from, to),
                (false, true) => from = side.crossing(to, from),
            }
        }
        Some((from, to))
    }

    pub fn sides(&self) -> [Side; 4] {
        let side = |upright, at, is_upper| Side { upright, at, is_upper };
        [
            side(true, self.max.x, true),
            side(true, self.min.x, false),
            side(false, self.max.y, true),
            side(false, self.min.y, false),
        ]
    }
}

/// A half of the plane, bounded by one side of a rectangle.
#[derive(Clone, Copy)]
pub struct Side {
    upright: bool,
    at: f64,
    is_upper: bool,
}

impl Side {
    pub fn keeps(self, at: Point) -> bool {
        let coordinate = if self.upright { at.x } else { at.y };
        if self.is_upper { coordinate <= self.at } else { coordinate >= self.at }
    }

    pub fn crossing(self, from: Point, to: Point) -> Point {
        let step = to - from;
        if self.upright {
            point(self.at, from.y + step.y * ((self.at - from.x) / step.x))
        } else {
            point(from.x + step.x * ((self.at - from.y) / step.y), self.at)
        }
    }
}

/// A rectangle of whole pixels. The right and the bottom are outside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Window {
    pub left: i64,
    pub top: i64,
    pub right: i64,
    pub bottom: i64,
}

impl Window {
    /// Coordinates are held within this, so that sums and products of them cannot overflow.
    const FAR: i64 = 1 << 30;

    pub fn new(left: i64, top: i64, right: i64, bottom: i64) -> Self {
        let [left, top, right, bottom] = [left, top, right, bottom].map(|edge| edge.clamp(-Self::FAR, Self::FAR));
        Self { left, top, right, bottom }
    }

    pub fn at(left: i64, top: i64, width: usize, height: usize) -> Self {
        Self::new(left, top, left.saturating_add(width as i64), top.saturating_add(height as i64))
    }

    pub fn covering(rect: Rect) -> Self {
        let Rect { min, max } = rect;
        Self::new(min.x.floor() as i64, min.y.floor() as i64, max.x.ceil() as i64, max.y.ceil() as i64)
    }

    pub fn within(self, other: Self) -> Self {
        let common = Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        };
        if common.is_empty() { Self::default() } else { common }
    }

    pub fn is_empty(&self) -> bool {
        self.right <= self.left || self.bottom <= self.top
    }

    pub fn width(&self) -> usize {
        (self.right - self.left).max(0) as usize
    }

    pub fn height(&self) -> usize {
        (self.bottom - self.top).max(0) as usize
    }

    /// For a window within a canvas.
    pub fn rows(&self) -> Range<usize> {
        self.top as usize..self.bottom as usize
    }

    /// For a window within a canvas.
    pub fn columns(&self) -> Range<usize> {
        self.left as usize..self.right as usize
    }
}

//! Replacing curves by lines.

use super::{Code, Path};
use crate::geometry::Point;
use crate::metered::{Budget, Result};

/// How often a curve may be halved. It bounds the work for one that is huge or not finite.
const DEEPEST: u32 = 16;

struct Flattener<'a> {
    budget: &'a mut dyn Budget,
    out: Path,
    /// The square of how far control points may lie from a piece that counts as straight.
    tolerance: f64,
}

/// How far `at` is from the segment, squared, or zero if it lies along it.
fn overshoot(from: Point, to: Point, at: Point) -> f64 {
    let along = (at - from).dot(to - from) / (to - from).squared();
    match along {
        1.0.. => (at - to).squared(),
        _ if along > 0.0 => 0.0,
        _ => (at - from).squared(),
    }
}

impl Flattener<'_> {
    /// Whether the piece needs no halving, and if so whether it bends at all.
    fn is_flat(&self, from: Point, controls: &[Point], to: Point) -> Option<bool> {
        let chord = to - from;
        let bulge: f64 = controls.iter().map(|&control| (control - to).cross(chord).abs()).sum();
        if bulge > 1e-30 {
            return (bulge * bulge <= self.tolerance * chord.squared()).then_some(true);
        }
        let farthest = controls.iter().map(|&control| overshoot(from, to, control)).fold(0.0, f64::max);
        (farthest < self.tolerance).then_some(farthest > 0.0)
    }

    fn quadratic(&mut self, [from, control, to]: [Point; 3], depth: u32) -> Result<()> {
        let (early, late) = (from.halfway(control), control.halfway(to));
        let middle = early.halfway(late);
        match self.is_flat(from, &[control], to) {
            None if depth < DEEPEST => {
                self.quadratic([from, early, middle], depth + 1)?;
                self.quadratic([middle, late, to], depth + 1)
            }
            Some(false) => Ok(()),
            _ => self.out.add(self.budget, Code::Line, middle),
        }
    }

    fn cubic(&mut self, [from, first, second, to]: [Point; 4], depth: u32) -> Result<()> {
        let (early, between, late) = (from.halfway(first), first.halfway(second), second.halfway(to));
        let (before, after) = (early.halfway(between), between.halfway(late));
        let middle = before.halfway(after);
        match self.is_flat(from, &[first, second], to) {
            None if depth < DEEPEST => {
                self.cubic([from, early, before, middle], depth + 1)?;
                self.cubic([middle, after, late, to], depth + 1)
            }
            Some(false) => Ok(()),
            _ => self.out.add(self.budget, Code::Line, between),
        }
    }
}

impl Path {
    /// As finely as matplotlib does it.
    pub fn flattened(self, budget: &mut dyn Budget) -> Result<Self> {
        self.flattened_within(budget, 0.5)
    }

    pub fn flattened_within(self, budget: &mut dyn Budget, distance: f64) -> Result<Self> {
        if self.0.iter().all(|vertex| vertex.code.vertices() == 1) {
            return Ok(self);
        }
        let out = Self(Vec::with_capacity(self.0.len().min(64)));
        let mut flattener = Flattener { budget, out, tolerance: distance * distance };
        let mut last = Point::default();
        for segment in self.segments() {
            let end = segment[segment.len() - 1];
            match segment {
                [control, _] => flattener.quadratic([last, control.at, end.at], 0)?,
                [first, second, _] => flattener.cubic([last, first.at, second.at, end.at], 0)?,
                _ => {}
            }
            let code = if segment[0].code.vertices() == 1 { end.code } else { Code::Line };
            flattener.out.add(flattener.budget, code, end.at)?;
            last = end.at;
        }
        Ok(flattener.out)
    }
}

//! The outlines of thick lines, and dashes. All of it takes paths without curves.

use std::f64::consts::{PI, TAU};

use super::{Code, Path, Vertex};
use crate::geometry::Point;
use crate::metered::{Add, Budget, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cap {
    Butt,
    Round,
    Square,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Join {
    /// A point, unless it would be longer than so many half widths. Then a bevel.
    Miter(f64),
    /// As `Miter`, but a long point is cut off at that length.
    CutMiter(f64),
    Round,
    Bevel,
}

#[derive(Clone, Copy, Debug)]
pub struct Pen {
    pub width: f64,
    pub cap: Cap,
    pub join: Join,
}

/// The lengths of the dashes and the gaps in turn, and how far into them a line starts.
#[derive(Clone, Debug, Default)]
pub struct Dashes {
    pub lengths: Vec<f64>,
    pub offset: f64,
}

/// A straight part of a line, which has some length.
#[derive(Clone, Copy)]
struct Leg {
    from: Point,
    to: Point,
    /// Of length one.
    along: Point,
    length: f64,
}

impl Leg {
    fn reversed(&self) -> Self {
        Self { from: self.to, to: self.from, along: self.along * -1.0, length: self.length }
    }
}

fn find_legs(budget: &mut dyn Budget, legs: &mut Vec<Leg>, piece: &[Vertex], closed: bool) -> Result<()> {
    legs.clear();
    let Some(first) = piece.first() else { return Ok(()) };
    let mut from = first.at;
    for to in piece.iter().chain(closed.then_some(first)).map(|vertex| vertex.at) {
        let length = (to - from).length();
        if length > 1e-14 {
            legs.add(budget, Leg { from, to, along: (to - from) * (1.0 / length), length })?;
            from = to;
        }
    }
    Ok(())
}

/// Traces what lies at a distance to the right of a line.
struct Tracer<'a> {
    budget: &'a mut dyn Budget,
    out: Path,
    next: Code,
    distance: f64,
    join: Join,
}

impl Tracer<'_> {
    fn to(&mut self, at: Point) -> Result<()> {
        self.out.add(self.budget, std::mem::replace(&mut self.next, Code::Line), at)
    }

    fn close(&mut self) -> Result<()> {
        self.next = Code::Move;
        self.out.add(self.budget, Code::Close, Point::default())
    }

    /// Turns anticlockwise about `centre` by `angle`, straying at most an eighth of a pixel from the circle.
    fn arc(&mut self, centre: Point, from: Point, angle: f64) -> Result<()> {
        let radius = self.distance.abs();
        let steps = (angle / (2.0 * (radius / (radius + 0.125)).acos())).min(1024.0) as u32 + 1;
        (0..=steps).try_for_each(|step| {
            let (sin, cos) = (angle * f64::from(step) / f64::from(steps)).sin_cos();
            self.to(centre + from * cos - from.right() * sin)
        })
    }

    fn cap(&mut self, cap: Cap, last: &Leg) -> Result<()> {
        let side = last.along.right() * self.distance;
        let end = match cap {
            Cap::Round => return self.arc(last.to, side, PI),
            Cap::Square => last.to + last.along * self.distance,
            Cap::Butt => last.to,
        };
        self.to(end + side)?;
        self.to(end - side)
    }

    fn corner(&mut self, before: &Leg, after: &Leg) -> Result<()> {
        let at = before.to;
        let (first, second) = (before.along.right() * self.distance, after.along.right() * self.distance);
        let (turn, cosine) = (before.along.cross(after.along), before.along.dot(after.along));
        // The square of the cosine of half the turn. The miter is 1 / that cosine half widths long.
        let sharpness = (1.0 + cosine) / 2.0;
        let is_inner = turn * self.distance < 0.0;
        let limit = match self.join {
            _ if is_inner => (before.length.min(after.length) / self.distance.abs()).max(1.01),
            Join::Miter(limit) | Join::CutMiter(limit) => limit,
            Join::Round | Join::Bevel => 1.001,
        };
        if sharpness * limit * limit >= 1.0 {
            return self.to(at + (first + second) * (0.5 / sharpness));
        }
        let reach = match self.join {
            Join::Round if !is_inner => return self.arc(at, first, turn.atan2(cosine).rem_euclid(TAU)),
            Join::CutMiter(_) if !is_inner => {
                self.distance.abs() * (limit - sharpness.max(0.0).sqrt()) / (1.0 - sharpness).sqrt()
            }
            _ => 0.0,
        };
        self.to(at + first + before.along * reach)?;
        self.to(at + second - after.along * reach)
    }

    fn ring(&mut self, legs: &[Leg]) -> Result<()> {
        super::around(legs).try_for_each(|(before, after)| self.corner(&before, &after))?;
        self.close()
    }
}

impl Path {
    /// What the pen covers, to be filled by the rule of non-zero winding.
    pub fn stroked(&self, budget: &mut dyn Budget, pen: &Pen) -> Result<Self> {
        let out = Self(Vec::with_capacity(64));
        let mut tracer = Tracer { budget, out, next: Code::Move, distance: pen.width.abs() / 2.0, join: pen.join };
        let mut legs = Vec::new();
        for (piece, closed) in self.pieces() {
            find_legs(tracer.budget, &mut legs, piece, closed)?;
            let is_ring = closed && legs.len() > 2;
            if closed && !is_ring {
                legs.truncate(1);
            }
            for _side in 0..2 {
                let Some(last) = legs.last() else { break };
                if is_ring {
                    tracer.ring(&legs)?;
                } else {
                    legs.array_windows().try_for_each(|[before, after]| tracer.corner(before, after))?;
                    tracer.cap(pen.cap, last)?;
                }
                legs.reverse();
                legs.iter_mut().for_each(|leg| *leg = leg.reversed());
            }
            if tracer.next != Code::Move {
                tracer.close()?;
            }
        }
        Ok(tracer.out)
    }

    /// Each piece as a polygon whose sides have moved to their right, which is outwards if it runs anticlockwise.
    pub fn inflated(&self, budget: &mut dyn Budget, distance: f64) -> Result<Self> {
        let mut tracer = Tracer { budget, out: Self::default(), next: Code::Move, distance, join: Join::CutMiter(4.0) };
        let mut legs = Vec::new();
        for (piece, _) in self.pieces() {
            find_legs(tracer.budget, &mut legs, piece, true)?;
            tracer.ring(&legs)?;
        }
        Ok(tracer.out)
    }

    /// `None` if the pattern has no length.
    pub fn dashed(&self, budget: &mut dyn Budget, dashes: &Dashes) -> Result<Option<Self>> {
        let (lengths, period) = (&dashes.lengths, dashes.lengths.iter().sum::<f64>());
        if !period.is_normal() || lengths.iter().any(|&length| length < 0.0) {
            return Ok(None);
        }
        let (mut out, mut legs) = (Self::default(), Vec::new());
        for (piece, closed) in self.pieces() {
            find_legs(budget, &mut legs, piece, closed)?;
            budget.charge(lengths.len() as u64)?;
            let Some(first) = legs.first() else { continue };
            // `left` is what remains of the dash or the gap at `index`.
            let (mut index, mut left) = (0, lengths[0] - dashes.offset.abs() % period);
            while left < 0.0 {
                index = (index + 1) % lengths.len();
                left += lengths[index];
            }
            let code = |index: usize| if index.is_multiple_of(2) { Code::Line } else { Code::Move };
            out.add(budget, Code::Move, first.from)?;
            for leg in &legs {
                let mut rest = leg.length;
                while rest > left {
                    rest -= left;
                    out.add(budget, code(index), leg.to - leg.along * rest)?;
                    index = (index + 1) % lengths.len();
                    left = lengths[index];
                }
                left -= rest;
                out.add(budget, code(index), leg.to)?;
            }
        }
        Ok(Some(out))
    }
}

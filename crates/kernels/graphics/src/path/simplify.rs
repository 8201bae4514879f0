//! Merging the lines that lie along one another, which makes dense data quick to draw.

use super::{Code, Path, Vertex};
use crate::geometry::Point;
use crate::metered::{Budget, Result};

/// Points that lie close to one straight line. Only the two farthest and the last need drawing.
struct Run {
    start: Point,
    direction: Point,
    /// The farthest point in that direction, and the square of its distance along the line.
    ahead: (Point, f64),
    behind: (Point, f64),
    last: Extreme,
}

#[derive(PartialEq)]
enum Extreme {
    Ahead,
    Behind,
    Neither,
}

impl Run {
    fn new(start: Point, next: Point) -> Option<Self> {
        let direction = next - start;
        let ahead = (next, direction.squared());
        (ahead.1 != 0.0).then_some(Self { start, direction, ahead, behind: (start, 0.0), last: Extreme::Ahead })
    }

    /// Takes the point, unless it is too far from the line.
    fn take(&mut self, at: Point, threshold: f64) -> bool {
        let offset = at - self.start;
        let (product, squared) = (self.direction.dot(offset), self.direction.squared());
        let along = Point { x: product * self.direction.x / squared, y: product * self.direction.y / squared };
        let is_near = (offset - along).squared() < threshold * threshold;
        if is_near {
            let (farthest, side) =
                if product > 0.0 { (&mut self.ahead, Extreme::Ahead) } else { (&mut self.behind, Extreme::Behind) };
            self.last = Extreme::Neither;
            if along.squared() > farthest.1 {
                (*farthest, self.last) = ((at, along.squared()), side);
            }
        }
        is_near
    }

    fn extremes(&self) -> impl DoubleEndedIterator<Item = Point> {
        [self.ahead.0].into_iter().chain((self.behind.1 > 0.0).then_some(self.behind.0))
    }

    fn draw(&self, budget: &mut dyn Budget, out: &mut Path, last: Point) -> Result<()> {
        let mut line = |at| out.add(budget, Code::Line, at);
        match self.last {
            Extreme::Ahead => self.extremes().rev().try_for_each(line),
            Extreme::Behind => self.extremes().try_for_each(line),
            Extreme::Neither => self.extremes().chain([last]).try_for_each(&mut line),
        }
    }
}

impl Path {
    /// For a path without curves.
    pub(super) fn simplified(&self, budget: &mut dyn Budget, threshold: f64) -> Result<Self> {
        let mut out = Self::default();
        let (mut start, mut last, mut owes_move) = (Point::default(), Point::default(), true);
        let mut run: Option<Run> = None;
        for (index, &Vertex { at, code }) in self.0.iter().enumerate() {
            if code == Code::Move || index == 0 {
                run.take().map_or(Ok(()), |run| run.draw(budget, &mut out, last))?;
                (start, last, owes_move) = (at, at, true);
                continue;
            }
            if code == Code::Close && !start.is_finite() {
                continue;
            }
            let at = if code == Code::Close { start } else { at };
            if std::mem::take(&mut owes_move) {
                out.add(budget, Code::Move, last)?;
            }
            if !run.as_mut().is_some_and(|run| run.take(at, threshold)) {
                run.map_or(Ok(()), |run| run.draw(budget, &mut out, last))?;
                run = Run::new(last, at);
            }
            last = at;
        }
        run.iter().flat_map(Run::extremes).try_for_each(|at| out.add(budget, Code::Line, at))?;
        out.add(budget, if owes_move { Code::Move } else { Code::Line }, last)?;
        Ok(out)
    }
}

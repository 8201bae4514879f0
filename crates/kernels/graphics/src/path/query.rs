//! What lies in a path or crosses it, and paths as polygons. All of it takes paths without curves.

use super::{Code, Path, Vertex, around};
use crate::geometry::{Point, Rect};
use crate::metered::{Add, Budget, Result};

/// By the count of the sides that a ray to the right crosses.
fn polygon_contains(corners: &[Vertex], at: Point) -> bool {
    let crosses = |&(Vertex { at: from, .. }, Vertex { at: to, .. }): &(Vertex, Vertex)| {
        let rises = to.y >= at.y;
        (from.y >= at.y) != rises && ((to.y - at.y) * (from.x - to.x) >= (to.x - at.x) * (from.y - to.y)) == rises
    };
    around(corners).filter(crosses).count() % 2 == 1
}

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= (1e-10 * a.abs().max(b.abs())).max(1e-13)
}

fn segments_meet([a, b]: [Point; 2], [c, d]: [Point; 2]) -> bool {
    let turn = (b - a).cross(d - c);
    if !is_close(turn, 0.0) {
        let is_within = |part: f64| (part > 0.0 || is_close(part, 0.0)) && (part < 1.0 || is_close(part, 1.0));
        return is_within((d - c).cross(a - c) / turn) && is_within((b - a).cross(a - c) / turn);
    }
    let (first, second) = (Rect::around([a, b]), Rect::around([c, d]));
    is_close((b - a).cross(c - a), 0.0)
        && if a.x == b.x && b.x == c.x {
            first.min.y <= second.max.y && second.min.y <= first.max.y
        } else {
            first.min.x <= second.max.x && second.min.x <= first.max.x
        }
}

/// Ends the polygon where it starts. One with fewer than three corners is emptied.
fn close(polygon: &mut Vec<Point>) {
    match polygon[..] {
        [first, _, .., last] if first != last => polygon.push(first),
        [_, _, _, ..] => {}
        _ => polygon.clear(),
    }
}

impl Path {
    /// Whether the point is in any piece. A piece inside another makes no hole.
    pub fn contains(&self, budget: &mut dyn Budget, at: Point) -> Result<bool> {
        budget.charge(1 + self.0.len() as u64 / 2)?;
        Ok(at.is_finite() && self.pieces().any(|(piece, _)| polygon_contains(piece, at)))
    }

    pub fn contains_path(&self, budget: &mut dyn Budget, other: &Self) -> Result<bool> {
        for at in other.points() {
            if !self.contains(budget, at)? {
                return Ok(false);
            }
        }
        Ok(self.0.len() >= 3)
    }

    /// The steps from each vertex to the next. As in matplotlib, a move counts too.
    fn steps(&self) -> impl Iterator<Item = [Point; 2]> {
        let mut start = Point::default();
        let mut points = self.0.iter().map(move |vertex| {
            start = if vertex.code == Code::Move { vertex.at } else { start };
            if vertex.code == Code::Close { start } else { vertex.at }
        });
        let mut last = points.next().unwrap_or_default();
        points.filter_map(move |at| {
            let has_length = !is_close((at - last).squared(), 0.0);
            if has_length { Some([std::mem::replace(&mut last, at), at]) } else { None }
        })
    }

    pub fn crosses(&self, budget: &mut dyn Budget, other: &Self) -> Result<bool> {
        for step in self.steps() {
            budget.charge(other.0.len() as u64)?;
            if other.steps().any(|theirs| segments_meet(step, theirs)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn touches(&self, rect: Rect) -> bool {
        self.points().take(1).any(|at| rect.contains(at))
            || self.steps().any(|[from, to]| rect.clip(from, to).is_some())
    }

    /// The corners of each piece. A closed one ends where it starts, and with `close_all` so does any other.
    pub fn polygons(&self, budget: &mut dyn Budget, close_all: bool) -> Result<Vec<Vec<Point>>> {
        let mut polygons = Vec::new();
        for (piece, closed) in self.pieces() {
            let mut polygon = piece.iter().map(|vertex| vertex.at).collect();
            if closed || close_all {
                close(&mut polygon);
            }
            if !polygon.is_empty() {
                polygons.add(budget, polygon)?;
            }
        }
        Ok(polygons)
    }

    /// The part of each piece that lies in the rectangle, as a closed polygon.
    pub fn polygons_within(&self, budget: &mut dyn Budget, rect: Rect) -> Result<Vec<Vec<Point>>> {
        let mut polygons = self.polygons(budget, false)?;
        for polygon in &mut polygons {
            if polygon.len() > 1 && polygon.first() == polygon.last() {
                polygon.pop();
            }
            for side in rect.sides() {
                for (from, to) in around(&std::mem::take(polygon)) {
                    if side.keeps(from) != side.keeps(to) {
                        polygon.add(budget, side.crossing(from, to))?;
                    }
                    if side.keeps(to) {
                        polygon.add(budget, to)?;
                    }
                }
            }
            close(polygon);
        }
        polygons.retain(|polygon| !polygon.is_empty());
        Ok(polygons)
    }
}

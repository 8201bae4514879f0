//! Finding the cell that a point lies in.

use super::{Cell, Mesh, corners, sides};
use crate::geometry::{Point, Rect};
use crate::metered::{Add, Budget, Result, filled};

impl Mesh<'_> {
    /// If the point is in the cell or on its edge: whether it stays there when it moves a little up and less to the left.
    fn holds(&self, cell: &Cell, at: Point) -> Option<bool> {
        let (mut stays, mut has_area) = (true, false);
        for (from, to) in sides(cell) {
            // Both cells at a side work its sign out from the same end, so that no point falls between them.
            let (start, end, sign) = if from < to { (from, to, 1.0) } else { (to, from, -1.0) };
            let step = (self.point(end) - self.point(start)) * sign;
            match step.cross(at - self.point(start)) {
                0.0 => stays &= step.x > 0.0 || step.x == 0.0 && step.y > 0.0,
                turn if turn > 0.0 => has_area = true,
                _ => return None,
            }
        }
        has_area.then_some(stays)
    }

    /// The index of the cell of each point, or -1.
    pub fn locate(&self, budget: &mut dyn Budget, points: &[[f64; 2]]) -> Result<Vec<i32>> {
        let bounds = Rect::around(self.points.iter().map(|&at| at.into()));
        let side = self.cells.len().min(points.len()).isqrt().max(1);
        let bucket = |at: Point| {
            let (offset, size) = (at - bounds.min, bounds.max - bounds.min);
            [offset.x / size.x, offset.y / size.y].map(|part| ((part * side as f64) as usize).min(side - 1))
        };
        let (mut first, mut links) = (filled(budget, &[side, side], usize::MAX)?, Vec::new());
        for (index, cell) in self.cells.iter().enumerate().rev().filter(|(_, cell)| cell[0] >= 0) {
            let extent = Rect::around(corners(cell).iter().map(|&corner| self.point(corner as usize)));
            let ([left, bottom], [right, top]) = (bucket(extent.min), bucket(extent.max));
            for place in (bottom..=top).flat_map(|y| (left..=right).map(move |x| y * side + x)) {
                let next = std::mem::replace(&mut first[place], links.len());
                links.add(budget, (index, next))?;
            }
        }
        let mut found = filled(budget, &[points.len()], -1)?;
        for (found, at) in found.iter_mut().zip(points.iter().map(|&at| Point::from(at))) {
            let [x, y] = bucket(at);
            for &(index, _) in std::iter::successors(links.get(first[y * side + x]), |link| links.get(link.1)) {
                budget.charge(2)?;
                if self.holds(&self.cells[index], at).is_some_and(|stays| stays || *found < 0) {
                    *found = index as i32;
                }
            }
        }
        Ok(found)
    }
}

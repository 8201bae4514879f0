//! Meshes of triangles and quadrilaterals: making them, finding points in them, and their contours.

mod contour;
mod locate;

pub use contour::{Contour, Field};

use crate::geometry::Point;
use crate::metered::{Budget, Error, Result, filled};

/// The indices of the corners, anticlockwise. A triangle's fourth is negative, and so are all of a cell that is left out.
pub type Cell = [i32; 4];

fn corners(cell: &Cell) -> &[i32] {
    &cell[..if cell[0] < 0 {
        0
    } else if cell[3] < 0 {
        3
    } else {
        4
    }]
}

/// The two ends of each side, starting at the first corner.
fn sides(cell: &Cell) -> impl Iterator<Item = (usize, usize)> {
    let corners = corners(cell);
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| (from as usize, to as usize))
}

/// Cells whose corners are all among the points.
#[derive(Clone, Copy)]
pub struct Mesh<'a> {
    points: &'a [[f64; 2]],
    cells: &'a [Cell],
}

impl<'a> Mesh<'a> {
    pub fn new(budget: &mut dyn Budget, points: &'a [[f64; 2]], cells: &'a [Cell]) -> Result<Self> {
        budget.charge(cells.len() as u64 / 2)?;
        let is_sound = cells.iter().flat_map(corners).all(|&corner| (corner as usize) < points.len());
        is_sound
            .then_some(Self { points, cells })
            .ok_or(Error::Value("a cell has a corner that is not among the points"))
    }

    fn point(&self, index: usize) -> Point {
        self.points[index].into()
    }

    /// For each side of each cell, the cell across it, or -1.
    pub fn neighbours(&self, budget: &mut dyn Budget) -> Result<Vec<Cell>> {
        let mut neighbours = filled(budget, &[self.cells.len()], [-1; 4])?;
        // The sides that still lack a partner, chained by the point that they start from.
        let mut first = filled(budget, &[self.points.len()], usize::MAX)?;
        let mut links = filled(budget, &[self.cells.len(), 4], (0, usize::MAX))?;
        for (index, cell) in self.cells.iter().enumerate() {
            for (side, (from, to)) in sides(cell).enumerate() {
                let chain = std::iter::successors(Some(first[to]), |&link| Some(links.get(link)?.1));
                let mut steps = 1;
                let partner =
                    chain.inspect(|_| steps += 1).find(|&link| links.get(link).is_some_and(|link| link.0 == from));
                budget.charge(steps)?;
                if let Some(partner) = partner {
                    (neighbours[index][side], neighbours[partner / 4][partner % 4]) =
                        ((partner / 4) as i32, index as i32);
                } else {
                    links[4 * index + side] = (to, std::mem::replace(&mut first[from], 4 * index + side));
                }
            }
        }
        Ok(neighbours)
    }
}

/// Delaunay's triangles, or none if the points lie on a line. Of equal points the first is used.
pub fn triangulate(budget: &mut dyn Budget, points: &[[f64; 2]]) -> Result<Vec<[i32; 3]>> {
    // The triangulation cannot be interrupted. This many points take it a second or two.
    const MOST: usize = 2_000_000;
    if points.len() > MOST {
        return Err(Error::Value("cannot triangulate more than 2,000,000 points"));
    }
    if !points.as_flattened().iter().all(|coordinate| coordinate.abs() < 1e75) {
        return Err(Error::Value("x and y arrays must be finite"));
    }
    budget.reserve(200 * points.len() as u64)?;
    budget.charge(100 * points.len() as u64)?;
    let mut seen = std::collections::HashSet::new();
    let used: Vec<usize> =
        (0..points.len()).filter(|&index| seen.insert(points[index].map(|x| (x + 0.0).to_bits()))).collect();
    if used.len() < 3 {
        return Err(Error::Value("x and y arrays must consist of at least 3 unique points"));
    }
    let sites: Vec<_> =
        used.iter().map(|&index| delaunator::Point { x: points[index][0], y: points[index][1] }).collect();
    let triangles = delaunator::triangulate(&sites).triangles;
    Ok(triangles.as_chunks().0.iter().map(|&[a, b, c]| [a, c, b].map(|corner| used[corner] as i32)).collect())
}

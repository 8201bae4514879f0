//! The lines where heights on a mesh cross a level, and the bands between two levels.
//!
//! Each cell gives directed segments between nodes, which are corners or crossings on sides. Those are then chained.

use std::collections::HashMap;

use super::{Cell, Mesh, corners, sides};
use crate::geometry::Point;
use crate::metered::{Add, Budget, Error, Result, filled};
use crate::path::around;

/// A line has the higher ground on its left, and the edge of a band has the band there.
pub struct Contour {
    /// A closed one ends where it starts.
    pub points: Vec<Point>,
    pub closed: bool,
    /// It bounds a hole in the last contour that is no hole.
    pub is_hole: bool,
}

/// A mesh with a height at each point.
pub struct Field<'a> {
    mesh: Mesh<'a>,
    heights: &'a [f64],
}

/// The ends of a side, the lesser first, and which level crosses it. A corner is a side from itself to itself.
type Place = (usize, usize, usize);

const NONE: usize = usize::MAX;

struct Node {
    at: Point,
    /// The latest segment that starts here and is not yet in a contour.
    leaving: usize,
    is_entered: bool,
    /// On a grid, whether it lies between two points of a row.
    is_in_row: bool,
    /// Leads to the node that stands for the whole connected region.
    parent: usize,
}

struct Segment {
    from: usize,
    to: usize,
    /// An earlier one from the same node, where a band touches itself at a corner.
    sibling: usize,
}

struct Graph<'a> {
    budget: &'a mut dyn Budget,
    field: &'a Field<'a>,
    levels: [f64; 2],
    places: HashMap<Place, usize>,
    nodes: Vec<Node>,
    segments: Vec<Segment>,
}

impl Graph<'_> {
    fn node(&mut self, (a, b, level): Place) -> Result<usize> {
        let (a, b) = (a.min(b), a.max(b));
        let index = *self.places.entry((a, b, level)).or_insert(self.nodes.len());
        if index == self.nodes.len() {
            let Field { mesh, heights } = self.field;
            let part = if a == b { 1.0 } else { (heights[b] - self.levels[level]) / (heights[b] - heights[a]) };
            let at = mesh.point(a) * part + mesh.point(b) * (1.0 - part);
            self.budget.charge(10)?;
            self.nodes.add(
                self.budget,
                Node { at, leaving: NONE, is_entered: false, is_in_row: b == a + 1, parent: index },
            )?;
        }
        Ok(index)
    }

    fn link(&mut self, from: Place, to: Place) -> Result<()> {
        let (from, to) = (self.node(from)?, self.node(to)?);
        self.nodes[to].is_entered = true;
        let sibling = std::mem::replace(&mut self.nodes[from].leaving, self.segments.len());
        self.segments.add(self.budget, Segment { from, to, sibling })
    }

    /// Adds where a level crosses a cell. The upper level runs the other way.
    #[inline]
    fn cross(&mut self, cell: &Cell, level: usize) -> Result<()> {
        let (heights, threshold, corners) = (self.field.heights, self.levels[level], corners(cell));
        let is_high = |corner: usize| heights[corner] > threshold;
        let high = corners.iter().filter(|&&corner| is_high(corner as usize)).count();
        if high == 0 || high == corners.len() {
            return Ok(());
        }
        let (mut crossed, mut count) = ([(0, 0); 4], 0);
        for side in sides(cell).filter(|&(from, to)| is_high(from) != is_high(to)) {
            crossed[count] = side;
            count += 1;
        }
        // At a saddle, a high middle joins the high corners.
        let middle = corners.iter().map(|&corner| heights[corner as usize]).sum::<f64>() / corners.len() as f64;
        let turn = if middle > threshold { 1 } else { count - 1 };
        for index in (0..count).filter(|&index| is_high(crossed[index].0)) {
            let [entry, exit] = [crossed[index], crossed[(index + turn) % count]].map(|(a, b)| (a, b, level));
            if level == 0 { self.link(entry, exit)? } else { self.link(exit, entry)? }
        }
        Ok(())
    }

    /// The ends of the part of a side that lies in the band.
    fn stretch(&self, from: usize, to: usize) -> Option<(Place, Place)> {
        let zone = |corner: usize| self.levels.iter().filter(|&&level| self.field.heights[corner] > level).count();
        let end = |corner: usize| if zone(corner) == 1 { (corner, corner, 0) } else { (from, to, zone(corner) / 2) };
        (zone(from) != zone(to) || zone(from) == 1).then(|| (end(from), end(to)))
    }

    /// Follows and uses up the segments from a node.
    fn follow(&mut self, start: usize) -> Result<Contour> {
        let (mut points, mut node) = (vec![self.nodes[start].at], start);
        while let Some(segment) = self.segments.get(self.nodes[node].leaving) {
            self.nodes[node].leaving = segment.sibling;
            node = segment.to;
            points.add(self.budget, self.nodes[node].at)?;
            if node == start {
                break;
            }
        }
        Ok(Contour { points, closed: node == start, is_hole: false })
    }

    /// Each contour with its first node: the open ones, and then the closed.
    fn contours(&mut self) -> Result<Vec<(usize, Contour)>> {
        let mut contours = Vec::new();
        for closed in [false, true] {
            for index in 0..self.segments.len() {
                // matplotlib starts a ring between two rows, and its labels and dashes depend on that.
                let Segment { from, to, .. } = self.segments[index];
                let start = if closed && self.nodes[from].is_in_row { to } else { from };
                if self.nodes[start].leaving != NONE && (closed || !self.nodes[start].is_entered) {
                    let contour = self.follow(start)?;
                    contours.add(self.budget, (start, contour))?;
                }
            }
        }
        Ok(contours)
    }

    fn region(&mut self, mut node: usize) -> usize {
        while self.nodes[node].parent != node {
            self.nodes[node].parent = self.nodes[self.nodes[node].parent].parent;
            node = self.nodes[node].parent;
        }
        node
    }

    /// Makes one region of all the nodes that the band connects.
    fn join_regions(&mut self) -> Result<()> {
        let Mesh { points, cells } = self.field.mesh;
        let mut corner_nodes = filled(self.budget, &[points.len()], NONE)?;
        let join = |graph: &mut Self, a, b| {
            let (a, b) = (graph.region(a), graph.region(b));
            graph.nodes[a.max(b)].parent = a.min(b);
        };
        for index in 0..self.segments.len() {
            let Segment { from, to, .. } = self.segments[index];
            join(self, from, to);
        }
        let mut node = |graph: &mut Self, place: Place| match place {
            (a, b, _) if a != b => graph.node(place),
            (corner, ..) if corner_nodes[corner] != NONE => Ok(corner_nodes[corner]),
            (corner, ..) => graph.node(place).inspect(|&node| corner_nodes[corner] = node),
        };
        for cell in cells {
            self.budget.charge(2)?;
            for (from, to) in sides(cell) {
                if let Some((from, to)) = self.stretch(from, to) {
                    let (from, to) = (node(self, from)?, node(self, to)?);
                    join(self, from, to);
                }
            }
        }
        Ok(())
    }
}

impl<'a> Field<'a> {
    pub fn new(mesh: Mesh<'a>, heights: &'a [f64]) -> Result<Self> {
        let is_sound = heights.len() == mesh.points.len();
        is_sound.then_some(Self { mesh, heights }).ok_or(Error::Value("there must be a height for each point"))
    }

    fn graph<'b>(&'b self, budget: &'b mut dyn Budget, levels: [f64; 2]) -> Graph<'b> {
        Graph { budget, field: self, levels, places: HashMap::new(), nodes: Vec::new(), segments: Vec::new() }
    }

    pub fn lines(&self, budget: &mut dyn Budget, level: f64) -> Result<Vec<Contour>> {
        let mut graph = self.graph(budget, [level; 2]);
        for cells in self.mesh.cells.chunks(1024) {
            graph.budget.charge(1024)?;
            cells.iter().try_for_each(|cell| graph.cross(cell, 0))?;
        }
        Ok(graph.contours()?.into_iter().map(|(_, contour)| contour).collect())
    }

    /// The edges of what is above the first level and not above the second. `neighbours` are the mesh's.
    pub fn band(&self, budget: &mut dyn Budget, neighbours: &[Cell], levels: [f64; 2]) -> Result<Vec<Contour>> {
        let mut graph = self.graph(budget, levels);
        for (cell, neighbours) in self.mesh.cells.iter().zip(neighbours) {
            graph.budget.charge(2)?;
            if neighbours.iter().any(|&across| across < 0) {
                for ((from, to), _) in sides(cell).zip(neighbours).filter(|&(_, &across)| across < 0) {
                    graph.stretch(from, to).map_or(Ok(()), |(from, to)| graph.link(from, to))?;
                }
            }
            graph.cross(cell, 0)?;
            graph.cross(cell, 1)?;
        }
        let area =
            |points: &[Point]| around(points).map(|(from, to)| (from - points[0]).cross(to - points[0])).sum::<f64>();
        let mut rings: Vec<_> =
            graph.contours()?.into_iter().map(|(node, ring)| (node, area(&ring.points), ring)).collect();
        if rings.iter().any(|ring| ring.1 < 0.0) && rings.iter().any(|ring| ring.1 > 0.0) {
            graph.join_regions()?;
            rings.iter_mut().for_each(|ring| ring.0 = graph.region(ring.0));
            rings.sort_by_key(|ring| ring.0);
            for region in rings.chunk_by_mut(|a, b| a.0 == b.0) {
                let outer =
                    (0..region.len()).max_by(|&a, &b| region[a].1.abs().total_cmp(&region[b].1.abs())).unwrap_or(0);
                region[..=outer].rotate_right(1);
                region[1..].iter_mut().for_each(|ring| ring.2.is_hole = true);
            }
        }
        Ok(rings.into_iter().map(|(.., ring)| ring).collect())
    }
}

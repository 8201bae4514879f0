//! Paths as matplotlib has them, and the stages that they pass through before they are drawn.

mod clean;
mod curves;
pub mod query;
mod simplify;
pub mod stroke;
mod text;

pub use clean::{Cleaning, Sketch, Snap};
pub use text::Syntax;

use crate::geometry::{Affine, Point, Rect};
use crate::metered::{Add, Budget, Result, filled};

/// A curve has a vertex with its code for each control point, and one for its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Code {
    Move = 1,
    Line = 2,
    Quadratic = 3,
    Cubic = 4,
    /// Its point means nothing.
    Close = 79,
}

impl Code {
    fn vertices(self) -> usize {
        match self {
            Self::Quadratic => 2,
            Self::Cubic => 3,
            _ => 1,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    pub at: Point,
    pub code: Code,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path(pub Vec<Vertex>);

impl Path {
    /// Without codes, the points make one line. The code 0 ends the path.
    pub fn new(budget: &mut dyn Budget, points: &[[f64; 2]], codes: Option<&[u8]>) -> Result<Self> {
        let len = codes.map_or(points.len(), |codes| codes.iter().take_while(|&&code| code != 0).count());
        let mut vertices = filled(budget, &[len.min(points.len())], Vertex { at: Point::default(), code: Code::Line })?;
        for (index, (vertex, &at)) in vertices.iter_mut().zip(points).enumerate() {
            vertex.at = at.into();
            vertex.code = match codes.map_or(if index == 0 { 1 } else { 2 }, |codes| codes[index]) {
                1 => Code::Move,
                3 => Code::Quadratic,
                4 => Code::Cubic,
                79 => Code::Close,
                _ => Code::Line,
            };
        }
        Ok(Self(vertices))
    }

    pub fn line<const N: usize>(points: [Point; N]) -> Self {
        let code = |index| if index == 0 { Code::Move } else { Code::Line };
        Self(points.into_iter().enumerate().map(|(index, at)| Vertex { at, code: code(index) }).collect())
    }

    #[inline]
    pub fn add(&mut self, budget: &mut dyn Budget, code: Code, at: Point) -> Result<()> {
        self.0.add(budget, Vertex { at, code })
    }

    pub fn transformed(mut self, transform: &Affine) -> Self {
        for vertex in self.0.iter_mut().filter(|vertex| vertex.code != Code::Close) {
            vertex.at = transform.apply(vertex.at);
        }
        self
    }

    /// Control points too.
    pub fn points(&self) -> impl Iterator<Item = Point> {
        self.0.iter().filter(|vertex| vertex.code != Code::Close).map(|vertex| vertex.at)
    }

    pub fn bounds(&self) -> Rect {
        Rect::around(self.points())
    }

    /// The vertices of each move, line, curve or close. A curve that the path cuts short has too few.
    fn segments(&self) -> impl Iterator<Item = &[Vertex]> {
        let mut rest = &self.0[..];
        std::iter::from_fn(move || rest.split_off(..rest.first()?.code.vertices().min(rest.len())))
    }

    /// The vertices of each connected piece of a path without curves, and whether it is closed.
    pub fn pieces(&self) -> impl Iterator<Item = (&[Vertex], bool)> {
        let pieces = self.0.chunk_by(|before, vertex| before.code != Code::Close && vertex.code != Code::Move);
        pieces.map(|piece| match piece {
            [open @ .., Vertex { code: Code::Close, .. }] => (open, true),
            _ => (piece, false),
        })
    }
}

/// Each item with the one before it, which for the first is the last.
pub(crate) fn around<T: Copy>(items: &[T]) -> impl Iterator<Item = (T, T)> {
    items.last().into_iter().chain(items).copied().zip(items.iter().copied())
}

//! How much of each pixel a polygon covers, exactly, for coordinates in 256ths of a pixel.

use crate::geometry::{Point, Window, point};
use crate::metered::{Add, Budget, Result, filled};
use crate::path::{Path, around};

const SHIFT: i64 = 8;
const ONE: i64 = 1 << SHIFT;

/// Pixels of a row that are covered alike.
#[derive(Clone, Copy)]
pub struct Span {
    pub x: i64,
    pub y: i64,
    pub len: usize,
    pub cover: u8,
}

/// Each edge adds to the cells that it crosses how it changes the coverage from the pixel before. The work and the
/// memory are thus independent of how often a path crosses itself. Between uses all cells are zero.
#[derive(Default)]
pub struct Rasteriser {
    cells: Vec<i32>,
    /// A bit for each cell that an edge has changed.
    touched: Vec<u64>,
    /// A multiple of 64.
    stride: usize,
    window: Window,
    /// A budget stopped the last use, and left cells that are not zero.
    is_dirty: bool,
}

impl Rasteriser {
    /// The bytes that it keeps.
    pub fn size(&self) -> usize {
        size_of_val(&self.cells[..]) + size_of_val(&self.touched[..])
    }

    /// Gives `paint` what a path without curves covers of `clip`, by the rule of non-zero winding.
    pub fn fill(
        &mut self,
        budget: &mut dyn Budget,
        path: &Path,
        clip: Window,
        mut paint: impl FnMut(Span),
    ) -> Result<()> {
        self.trace(budget, path, clip)?;
        let words = self.stride / 64;
        for row in 0..self.window.height() {
            budget.charge(1 + self.window.width() as u64 / 16)?;
            let (mut sum, mut from) = (0i32, 0);
            for word in 0..words {
                let mut bits = std::mem::take(&mut self.touched[row * words + word]);
                while bits != 0 {
                    let column = word * 64 + bits.trailing_zeros() as usize;
                    bits &= bits - 1;
                    let (cover, len) =
                        ((sum >> (SHIFT + 1)).unsigned_abs().min(255), column.min(self.window.width()) - from);
                    if cover > 0 && len > 0 {
                        let (x, y) = (self.window.left + from as i64, self.window.top + row as i64);
                        paint(Span { x, y, len, cover: cover as u8 });
                    }
                    from += len;
                    sum = sum.wrapping_add(std::mem::take(&mut self.cells[row * self.stride + column]));
                }
            }
        }
        self.is_dirty = false;
        Ok(())
    }

    pub fn spans(&mut self, budget: &mut dyn Budget, path: &Path, clip: Window) -> Result<Vec<Span>> {
        let window = Window::covering(path.bounds()).within(clip);
        let mut covers = filled(budget, &[window.width(), window.height()], 0)?;
        self.fill_mask(budget, path, window, &mut covers)?;
        let mut spans = Vec::new();
        for (y, row) in (window.top..).zip(covers.chunks(window.width().max(1))) {
            let mut x = window.left;
            for run in row.chunk_by(u8::eq) {
                if run[0] > 0 {
                    spans.add(budget, Span { x, y, len: run.len(), cover: run[0] })?;
                }
                x += run.len() as i64;
            }
        }
        Ok(spans)
    }

    /// `mask` has a byte for each pixel of the window. Those that the path covers more are raised.
    pub fn fill_mask(&mut self, budget: &mut dyn Budget, path: &Path, window: Window, mask: &mut [u8]) -> Result<()> {
        self.fill(budget, path, window, |span| {
            let start = (span.y - window.top) as usize * window.width() + (span.x - window.left) as usize;
            mask[start..][..span.len].iter_mut().for_each(|cover| *cover = span.cover.max(*cover));
        })
    }

    fn trace(&mut self, budget: &mut dyn Budget, path: &Path, clip: Window) -> Result<()> {
        self.window = Window::covering(path.bounds()).within(clip);
        self.stride = (self.window.width() + 2).next_multiple_of(64);
        let height = self.window.height();
        if self.is_dirty || (self.cells.len() as u64) < self.stride as u64 * height as u64 {
            (self.cells, self.touched) = Default::default();
            self.touched = filled(budget, &[self.stride / 64, height], 0)?;
            self.cells = filled(budget, &[self.stride, height], 0)?;
        }
        self.is_dirty = true;
        let origin = point(self.window.left as f64, self.window.top as f64);
        let mut work = 0;
        for (from, to) in path.pieces().flat_map(|(piece, _)| around(piece)).take_while(|_| height > 0) {
            work += self.edge(from.at - origin, to.at - origin);
            if work > 1 << 14 {
                budget.charge(std::mem::take(&mut work))?;
            }
        }
        budget.charge(work)
    }

    /// What lies above or below the window is dropped, and what lies beside it moves onto its side. Gives the work.
    fn edge(&mut self, from: Point, to: Point) -> u64 {
        let (width, height) = (self.window.width() as f64, self.window.height() as f64);
        let fixed = |at: Point| {
            [at.x.clamp(0.0, width), at.y.clamp(0.0, height)].map(|coordinate| (coordinate * ONE as f64 + 0.5) as i64)
        };
        let is_inside = |at: Point| (0.0..=width).contains(&at.x) && (0.0..=height).contains(&at.y);
        if is_inside(from) && is_inside(to) {
            return self.line(fixed(from), fixed(to));
        }
        let step = to - from;
        let level = |at: Point| match at.y.clamp(0.0, height) {
            y if y == at.y => at,
            y => point(at.x + (y - at.y) * (step.x / step.y), y),
        };
        let (from, to) = (level(from), level(to));
        if from.y == to.y {
            return 1;
        }
        let (top, bottom) = (from.y.min(to.y), from.y.max(to.y));
        let aside = |at: Point| match at.x.clamp(0.0, width) {
            x if x == at.x => at,
            x => point(x, (at.y + (x - at.x) * (step.y / step.x)).max(top).min(bottom)),
        };
        [from, aside(from), aside(to), to].map(fixed).array_windows().map(|&[from, to]| self.line(from, to)).sum()
    }

    fn line(&mut self, from: [i64; 2], to: [i64; 2]) -> u64 {
        let (sign, [x0, y0], [x1, y1]) = if from[1] < to[1] { (1, from, to) } else { (-1, to, from) };
        let slope = (x1 - x0) as f64 / (y1 - y0) as f64;
        let (mut x, mut y) = (x0, y0);
        while y < y1 {
            let row = y >> SHIFT;
            let next_y = y1.min((row + 1) << SHIFT);
            let next_x = if next_y == y1 { x1 } else { (x0 as f64 + (next_y - y0) as f64 * slope) as i64 };
            self.across(row as usize * self.stride, x.min(next_x), x.max(next_x), sign * (next_y - y));
            (x, y) = (next_x, next_y);
        }
        1 + ((y1 - y0 + (x1 - x0).abs()) >> SHIFT) as u64
    }

    /// The part of an edge that falls by `drop` within one row.
    #[inline]
    fn across(&mut self, row: usize, left: i64, right: i64, drop: i64) {
        let (mut x, mut done) = (left, 0);
        loop {
            let column = x >> SHIFT;
            let next = right.min((column + 1) << SHIFT);
            let fallen = if next == right { drop } else { drop * (next - left) / (right - left) };
            let area = (fallen - done) * (x + next - 2 * (column << SHIFT));
            self.add(row + column as usize, (fallen - done) * 2 * ONE - area);
            self.add(row + column as usize + 1, area);
            if next == right {
                return;
            }
            (x, done) = (next, fallen);
        }
    }

    #[inline]
    fn add(&mut self, cell: usize, change: i64) {
        self.cells[cell] = self.cells[cell].wrapping_add(change as i32);
        self.touched[cell / 64] |= 1 << (cell % 64);
    }
}

//! Drawing a path, markers and shaded triangles.

use super::coverage::Span;
use super::{Canvas, Clip, Hatch, Painter, Rgba, Scratch, Style, rgba};
use crate::geometry::{Affine, Point, Window, point};
use crate::metered::{Budget, Result, filled};
use crate::path::stroke::{Cap, Dashes, Join, Pen};
use crate::path::{Cleaning, Path};

impl Style {
    fn cleaning(&self) -> Cleaning {
        let stroke_width = if self.edge[3] == 0 { 0.0 } else { self.pen.width };
        Cleaning { snap: self.snap, stroke_width, sketch: self.sketch, ..Cleaning::default() }
    }

    /// What the edge of a path covers, if it shows. Without antialiasing, its dashes suit whole pixels.
    fn outline(&self, budget: &mut dyn Budget, path: &Path) -> Result<Option<Path>> {
        if self.pen.width == 0.0 || self.edge[3] == 0 {
            return Ok(None);
        }
        let mut pen = self.pen;
        // In matplotlib a wider line may have a sharper point.
        if let Join::Miter(limit) = &mut pen.join {
            *limit = pen.width;
        }
        let dashed = if self.antialiased {
            path.dashed(budget, &self.dashes)?
        } else {
            let lengths = self.dashes.lengths.iter().map(|length| length.trunc() + 0.5).collect();
            path.dashed(budget, &Dashes { lengths, offset: self.dashes.offset })?
        };
        dashed.as_ref().unwrap_or(path).stroked(budget, &pen).map(Some)
    }
}

impl Hatch {
    fn tile(&self, budget: &mut dyn Budget) -> Result<Vec<Rgba>> {
        let (mut pixels, size) = (filled(budget, &[self.size, self.size], [255, 255, 255, 0])?, self.size as f64);
        let path = self.path.clone().transformed(&Affine::scaling(size, size).flipped(size)).plain(budget)?;
        let outline =
            path.stroked(budget, &Pen { width: self.line_width, cap: Cap::Square, join: Join::CutMiter(4.0) })?;
        let (canvas, mut scratch) =
            (Canvas { pixels: &mut pixels, width: self.size, height: self.size }, Scratch::default());
        let mut painter = Painter::new(budget, canvas, &mut scratch, Clip::default())?;
        painter.fill(&path, self.colour, true)?;
        painter.fill(&outline, self.colour, true)?;
        Ok(pixels)
    }
}

impl Painter<'_> {
    fn fill(&mut self, path: &Path, colour: Rgba, antialiased: bool) -> Result<()> {
        if colour[3] == 0 {
            return Ok(());
        }
        self.rasteriser.fill(self.budget, path, self.window, |span| {
            self.target.fill(if antialiased { span } else { Span { cover: 255, ..span } }, colour);
        })
    }

    fn hatch(&mut self, path: &Path, hatch: &Hatch) -> Result<()> {
        let tile = match self.tile.take() {
            Some((colour, tile)) if colour == hatch.colour && tile.len() == hatch.size * hatch.size => tile,
            _ => hatch.tile(self.budget)?,
        };
        self.rasteriser.fill(self.budget, path, self.window, |span| {
            let row = &tile[span.y as usize % hatch.size * hatch.size..][..hatch.size];
            self.target
                .shade(span.x, span.y, span.len, |index| (row[(span.x as usize + index) % hatch.size], span.cover));
        })?;
        self.tile = Some((hatch.colour, tile));
        Ok(())
    }

    /// A path that is neither filled nor hatched is simplified, if there is a threshold.
    pub fn path(&mut self, path: Path, transform: &Affine, style: &Style, simplify: Option<f64>) -> Result<()> {
        let is_line = style.face.is_none() && style.hatch.is_none();
        let clip = is_line.then(|| self.bounds());
        let cleaning = Cleaning { clip, simplify: simplify.filter(|_| is_line), ..style.cleaning() };
        let path = path.transformed(&transform.flipped(self.height())).cleaned(self.budget, &cleaning)?;
        if let Some(face) = style.face {
            self.fill(&path, face, style.antialiased)?;
        }
        if let Some(hatch) = style.hatch.as_ref().filter(|hatch| hatch.size > 0) {
            self.hatch(&path, hatch)?;
        }
        match style.outline(self.budget, &path)? {
            Some(outline) => self.fill(&outline, style.edge, style.antialiased),
            None => Ok(()),
        }
    }

    /// Draws `marker` once, and copies it to the pixel nearest to each point of `places`.
    pub fn markers(&mut self, marker: Path, places: &Path, style: &Style) -> Result<()> {
        let mut marker = marker.transformed(&Affine::IDENTITY.flipped(0.0));
        if !marker.snaps(style.snap) {
            marker = marker.transformed(&Affine::IDENTITY.shifted(point(0.5, 0.5)));
        }
        let cleaning = Cleaning { stroke_width: style.pen.width, sketch: None, ..style.cleaning() };
        let marker = marker.cleaned(self.budget, &cleaning)?;
        let outline = Style { dashes: Dashes::default(), antialiased: true, hatch: None, ..*style }
            .outline(self.budget, &marker)?;
        // Room for a marker whose middle is anywhere near the canvas.
        let reach = 2 * self.target.canvas.width.max(self.target.canvas.height) as i64;
        let mut layers = Vec::new();
        for (path, colour) in
            style.face.map(|face| (marker, face)).into_iter().chain(outline.map(|path| (path, style.edge)))
        {
            layers
                .push((self.rasteriser.spans(self.budget, &path, Window::new(-reach, -reach, reach, reach))?, colour));
        }
        let work = layers.iter().flat_map(|(spans, _)| spans).map(|span| 1 + span.len as u64 / 8).sum::<u64>();
        let (height, near) = (self.height(), self.bounds().padded(reach as f64));
        for at in places.points().filter(|&at| near.contains(at)) {
            self.budget.charge(1 + work)?;
            let (x, y) = ((at.x + 0.5).floor() as i64, (height - at.y + 0.5).floor() as i64);
            for (spans, colour) in &layers {
                for span in spans.iter().filter(|span| (self.window.top..self.window.bottom).contains(&(span.y + y))) {
                    let (left, right) =
                        ((span.x + x).max(self.window.left), (span.x + x + span.len as i64).min(self.window.right));
                    if left < right {
                        self.target.fill(
                            Span { x: left, y: span.y + y, len: (right - left) as usize, cover: span.cover },
                            *colour,
                        );
                    }
                }
            }
        }
        Ok(())
    }

    /// A triangle whose colour changes evenly between its corners. It grows by half a pixel, so that a mesh has no seams.
    pub fn shaded_triangle(&mut self, corners: [Point; 3], colours: &[[f64; 4]; 3]) -> Result<()> {
        let corners @ [a, b, c] = corners.map(|at| point(at.x, self.height() - at.y));
        let area = (b - a).cross(c - a);
        if !area.is_normal() {
            return Ok(());
        }
        let outline = Path::line(corners).inflated(self.budget, 0.5f64.copysign(area))?;
        self.rasteriser.fill(self.budget, &outline, self.window, |span| {
            self.target.shade(span.x, span.y, span.len, |index| {
                let at = point((span.x + index as i64) as f64 + 0.5, span.y as f64 + 0.5);
                let weights = [(b, c), (c, a), (a, b)].map(|(from, to)| ((from - at).cross(to - at) / area).max(0.0));
                let total: f64 = weights.iter().sum();
                let mix = |channel: usize| {
                    (0..3).map(|corner| weights[corner] * colours[corner][channel]).sum::<f64>() / total
                };
                (rgba(std::array::from_fn(mix)), span.cover)
            });
        })
    }
}

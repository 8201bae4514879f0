//! Drawing paths and images on a canvas, with matplotlib's rules of snapping, clipping and blending.

mod blend;
mod collection;
mod coverage;
mod shapes;

pub use blend::{Rgba, rgba};
pub(crate) use blend::{multiply, over};
pub use collection::{Collection, Placement};
pub use coverage::Rasteriser;

use crate::geometry::{Rect, Window, point};
use crate::metered::{Budget, Result, filled};
use crate::path::stroke::{Dashes, Pen};
use crate::path::{Path, Sketch, Snap};

/// Rows of pixels from the top. Their colours are not multiplied by their alpha.
pub struct Canvas<'a> {
    pixels: &'a mut [Rgba],
    width: usize,
    height: usize,
}

impl<'a> Canvas<'a> {
    /// `None` unless there are four bytes for each pixel.
    pub fn new(bytes: &'a mut [u8], width: usize, height: usize) -> Option<Self> {
        let pixels = bytes.as_chunks_mut().0;
        (width.checked_mul(height) == Some(pixels.len())).then_some(Self { pixels, width, height })
    }

    fn window(&self) -> Window {
        Window::at(0, 0, self.width, self.height)
    }
}

/// What a canvas keeps from one drawing to the next, only to save time.
#[derive(Default)]
pub struct Scratch {
    rasteriser: Rasteriser,
    /// The last clip path, and how much of each pixel it covers.
    mask: Option<(Path, Vec<u8>)>,
}

impl Scratch {
    /// The bytes that it keeps.
    pub fn size(&self) -> usize {
        self.rasteriser.size() + self.mask.as_ref().map_or(0, |(path, mask)| size_of_val(&path.0[..]) + mask.len())
    }
}

/// Where drawing shows. Its y points up.
#[derive(Default)]
pub struct Clip {
    pub rect: Option<Rect>,
    pub path: Option<Path>,
}

/// How a path is drawn. Lengths are in pixels.
#[derive(Clone)]
pub struct Style {
    pub face: Option<Rgba>,
    pub edge: Rgba,
    pub pen: Pen,
    pub dashes: Dashes,
    pub antialiased: bool,
    pub snap: Snap,
    pub sketch: Option<Sketch>,
    pub hatch: Option<Hatch>,
}

/// A pattern over a face.
#[derive(Clone)]
pub struct Hatch {
    /// In the unit square.
    pub path: Path,
    pub colour: Rgba,
    pub line_width: f64,
    /// The side of that square in pixels.
    pub size: usize,
}

/// Draws on a canvas through one clip. The paths that it is given have y pointing up.
pub struct Painter<'a> {
    budget: &'a mut dyn Budget,
    rasteriser: &'a mut Rasteriser,
    target: blend::Target<'a>,
    window: Window,
    /// The pixels of the last hatch, and its colour.
    tile: Option<(Rgba, Vec<Rgba>)>,
}

impl<'a> Painter<'a> {
    pub fn new(budget: &'a mut dyn Budget, canvas: Canvas<'a>, scratch: &'a mut Scratch, clip: Clip) -> Result<Self> {
        let Scratch { rasteriser, mask } = scratch;
        let (whole, height) = (canvas.window(), canvas.height as f64);
        let round = |edge: f64| (edge + 0.5).floor() as i64;
        let window = clip.rect.map_or(whole, |rect| {
            let Rect { min, max } = rect.ordered();
            Window::new(round(min.x), round(height - max.y), round(max.x), round(height - min.y)).within(whole)
        });
        let is_masked = clip.path.is_some();
        if let Some(path) = clip.path.filter(|path| mask.as_ref().is_none_or(|(last, _)| last != path)) {
            let mut covers = filled(budget, &[canvas.pixels.len()], 0)?;
            let outline = path.clone().transformed(&crate::geometry::Affine::IDENTITY.flipped(height)).plain(budget)?;
            rasteriser.fill_mask(budget, &outline, whole, &mut covers)?;
            *mask = Some((path, covers));
        }
        let mask = mask.as_ref().filter(|_| is_masked).map(|(_, covers)| &covers[..]);
        Ok(Self { budget, rasteriser, target: blend::Target { canvas, mask }, window, tile: None })
    }

    fn height(&self) -> f64 {
        self.target.canvas.height as f64
    }

    fn bounds(&self) -> Rect {
        Rect { min: point(0.0, 0.0), max: point(self.target.canvas.width as f64, self.height()) }
    }

    /// Paints `colour` through a stencil, whose top left corner is at `left` and `top`.
    pub fn stencil(&mut self, covers: &[u8], width: usize, left: i64, top: i64, colour: Rgba) -> Result<()> {
        self.rows(covers, width, left, top, false, |&cover| (colour, cover))
    }

    /// Paints an image whose rows go upwards from `bottom`, which is measured from the bottom of the canvas.
    pub fn image(&mut self, pixels: &[Rgba], width: usize, left: i64, bottom: i64) -> Result<()> {
        let top = (self.target.canvas.height as i64 - (pixels.len() / width.max(1)) as i64).saturating_sub(bottom);
        self.rows(pixels, width, left, top, true, |&pixel| (pixel, u8::MAX))
    }

    fn rows<T>(
        &mut self,
        items: &[T],
        width: usize,
        left: i64,
        top: i64,
        upwards: bool,
        paint: impl Fn(&T) -> (Rgba, u8),
    ) -> Result<()> {
        let height = items.len() / width.max(1);
        let shown = Window::at(left, top, width, height).within(self.window);
        for y in shown.top..shown.bottom {
            self.budget.charge(1 + shown.width() as u64 / 4)?;
            let row = if upwards { height - 1 - (y - top) as usize } else { (y - top) as usize };
            let row = &items[row * width + (shown.left - left) as usize..][..shown.width()];
            self.target.shade(shown.left, y, row.len(), |index| paint(&row[index]));
        }
        Ok(())
    }
}

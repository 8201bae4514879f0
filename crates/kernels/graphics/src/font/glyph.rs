//! The outlines of glyphs, and their pixels.

use std::rc::Rc;

use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{DrawSettings, Engine, GlyphStyles, HintingInstance, HintingOptions, OutlinePen, Target};
use skrifa::{MetadataProvider, OutlineGlyphCollection};

use super::{Face, Scale};
use crate::geometry::{Affine, Point, Rect, Window, point};
use crate::metered::{Budget, Result, filled};
use crate::path::stroke::{Cap, Join, Pen};
use crate::path::{Code, Path, Vertex};
use crate::raster::Rasteriser;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Hinting {
    None,
    /// The font's own instructions, or automatic hints if it has none.
    Default,
    Instructions,
    Automatic,
    /// As `Default`, for pixels that are either black or white.
    Monochrome,
}

pub struct Glyph {
    /// Its y points up.
    pub outline: Path,
    pub advance: i32,
    /// Without hinting, in 65536ths of a pixel.
    pub linear_advance: i64,
}

/// How much a glyph covers of each pixel of a window, whose y points down from the baseline.
pub struct Bitmap {
    pub window: Window,
    pub covers: Vec<u8>,
}

#[derive(Default)]
struct Tracer {
    outline: Path,
    start: Point,
}

impl Tracer {
    fn add(&mut self, code: Code, points: &[[f32; 2]]) {
        let at = |&[x, y]: &[f32; 2]| point(f64::from(x * 64.0).round(), f64::from(y * 64.0).round());
        self.outline.0.extend(points.iter().map(|coordinates| Vertex { at: at(coordinates), code }));
    }
}

impl OutlinePen for Tracer {
    fn move_to(&mut self, x: f32, y: f32) {
        self.add(Code::Move, &[[x, y]]);
        self.start = self.outline.0[self.outline.0.len() - 1].at;
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.add(Code::Line, &[[x, y]]);
    }

    fn quad_to(&mut self, x0: f32, y0: f32, x: f32, y: f32) {
        self.add(Code::Quadratic, &[[x0, y0], [x, y]]);
    }

    fn curve_to(&mut self, x0: f32, y0: f32, x1: f32, y1: f32, x: f32, y: f32) {
        self.add(Code::Cubic, &[[x0, y0], [x1, y1], [x, y]]);
    }

    fn close(&mut self) {
        if self.outline.0.last().is_some_and(|last| last.at != self.start || last.code == Code::Move) {
            self.outline.0.push(Vertex { at: self.start, code: Code::Line });
        }
        self.add(Code::Close, &[[0.0, 0.0]]);
    }
}

/// The caches are emptied when they hold more.
const MOST_HINTERS: usize = 32;
const MOST_GLYPH_BYTES: usize = 1 << 20;

impl Face {
    /// About the bytes of the caches.
    pub fn size(&self) -> usize {
        self.glyph_bytes.get() + 8192 * (1 + self.hinters.borrow().len())
    }

    fn hinter(&self, outlines: &OutlineGlyphCollection, size: Size, hinting: Hinting) -> Option<HintingInstance> {
        let automatic = || Engine::Auto(Some(self.styles.get_or_init(|| GlyphStyles::new(outlines)).clone()));
        let engine = match hinting {
            Hinting::None => return None,
            Hinting::Automatic => automatic(),
            Hinting::Default | Hinting::Monochrome if !outlines.prefer_interpreter() => automatic(),
            _ => Engine::Interpreter,
        };
        let target = if hinting == Hinting::Monochrome { Target::Mono } else { Target::default() };
        HintingInstance::new(outlines, size, LocationRef::default(), HintingOptions { engine, target }).ok()
    }

    fn load(&self, scale: Scale, id: u32) -> Option<Glyph> {
        let font = self.font()?;
        let (outlines, size) = (font.outline_glyphs(), Size::new(scale.size as f32 / 64.0));
        let mut hinters = self.hinters.borrow_mut();
        if hinters.len() > MOST_HINTERS {
            hinters.clear();
        }
        let hinter = hinters.entry(scale).or_insert_with(|| self.hinter(&outlines, size, scale.hinting));
        let settings = match hinter {
            Some(hinter) => DrawSettings::hinted(hinter, false),
            None => DrawSettings::unhinted(size, LocationRef::default()),
        };
        let mut tracer = Tracer::default();
        let adjusted = outlines.get(id.into())?.draw(settings, &mut tracer).ok()?.advance_width;
        let units =
            font.glyph_metrics(Size::unscaled(), LocationRef::default()).advance_width(id.into()).unwrap_or(0.0);
        let linear = f64::from(units) * f64::from(scale.size) / f64::from(self.shaper.units_per_em());
        let advance = match scale.hinting {
            Hinting::None => linear.round(),
            _ => adjusted.map_or(linear / 64.0, f64::from).round() * 64.0,
        };
        Some(Glyph {
            outline: tracer.outline,
            advance: advance as i32,
            linear_advance: (linear * 1024.0).round() as i64,
        })
    }

    /// `None` if there is no such glyph, or it is damaged.
    pub fn glyph(&self, budget: &mut dyn Budget, scale: Scale, id: u32) -> Result<Option<Rc<Glyph>>> {
        let mut glyphs = self.glyphs.borrow_mut();
        if let Some(glyph) = glyphs.get(&(scale, id)) {
            return Ok(Some(glyph.clone()));
        }
        // The instructions of a font can run for milliseconds.
        budget.charge(10_000)?;
        let glyph = self.load(scale, id).map(Rc::new);
        if self.glyph_bytes.get() > MOST_GLYPH_BYTES {
            glyphs.clear();
            self.glyph_bytes.set(0);
        }
        if let Some(glyph) = &glyph {
            self.glyph_bytes.update(|bytes| bytes + 128 + size_of_val(&glyph.outline.0[..]));
            glyphs.insert((scale, id), glyph.clone());
        }
        Ok(glyph)
    }
}

impl Glyph {
    /// The outline under a transform, on the grid of 64ths.
    pub fn placed(&self, transform: &Affine) -> Path {
        let mut outline = self.outline.clone().transformed(transform);
        outline.0.iter_mut().for_each(|Vertex { at, .. }| *at = point(at.x.round(), at.y.round()));
        outline
    }

    /// Around the control points, or all zero if there are none.
    pub fn bounds(&self, transform: &Affine) -> Rect {
        if self.outline.0.is_empty() { Rect::default() } else { self.placed(transform).bounds() }
    }

    /// With `border`, in pixels, the glyph grows by that much all round.
    pub fn render(
        &self,
        budget: &mut dyn Budget,
        transform: &Affine,
        border: f64,
        antialiased: bool,
    ) -> Result<Bitmap> {
        let outline = self.placed(transform).transformed(&Affine::scaling(1.0 / 64.0, -1.0 / 64.0));
        let window =
            if outline.0.is_empty() { Window::default() } else { Window::covering(outline.bounds().padded(border)) };
        let mut covers = filled(budget, &[window.width(), window.height()], 0)?;
        let (outline, mut rasteriser) = (outline.flattened_within(budget, 0.1)?, Rasteriser::default());
        rasteriser.fill_mask(budget, &outline, window, &mut covers)?;
        if border > 0.0 {
            let rim = outline.stroked(budget, &Pen { width: 2.0 * border, cap: Cap::Round, join: Join::Round })?;
            rasteriser.fill_mask(budget, &rim, window, &mut covers)?;
        }
        if !antialiased {
            covers.iter_mut().for_each(|cover| *cover = if *cover < 128 { 0 } else { 255 });
        }
        Ok(Bitmap { window, covers })
    }
}

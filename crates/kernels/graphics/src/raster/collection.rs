//! Many paths at once. Each list of a collection repeats for as long as there are members.

use super::{Painter, Style, rgba};
use crate::geometry::Affine;
use crate::metered::Result;
use crate::path::Path;
use crate::path::stroke::Dashes;

fn cycled<T>(items: &[T], index: usize) -> Option<&T> {
    items.get(index % items.len().max(1))
}

/// Where the members are.
pub struct Placement<'a> {
    /// 3 × 3 matrices, which come before `master`.
    pub transforms: &'a [[f64; 9]],
    pub master: Affine,
    pub offsets: &'a [[f64; 2]],
    pub offset_transform: Affine,
}

impl Placement<'_> {
    /// How many members there are with this many paths.
    pub fn count(&self, paths: usize) -> usize {
        if paths == 0 { 0 } else { paths.max(self.offsets.len()) }
    }

    pub fn transform(&self, index: usize) -> Affine {
        let own = cycled(self.transforms, index).map(|&[a, b, c, d, e, f, ..]| Affine([a, b, c, d, e, f]));
        let offset = cycled(self.offsets, index).map(|&offset| self.offset_transform.apply(offset.into()));
        own.map_or(self.master, |own| own.then(&self.master)).shifted(offset.unwrap_or_default())
    }
}

/// How the members look. Lengths are in pixels.
pub struct Collection<'a> {
    pub faces: &'a [[f64; 4]],
    pub edges: &'a [[f64; 4]],
    pub hatches: &'a [[f64; 4]],
    pub line_widths: &'a [f64],
    pub dashes: &'a [Dashes],
    pub antialiased: &'a [u8],
}

impl Painter<'_> {
    /// `path` gives each of the `paths`. `style` has what the collection does not.
    pub fn collection(
        &mut self,
        paths: usize,
        path: &dyn Fn(usize) -> Path,
        placement: &Placement,
        looks: &Collection,
        mut style: Style,
    ) -> Result<()> {
        if looks.faces.is_empty() && looks.edges.is_empty() && looks.hatches.is_empty() {
            return Ok(());
        }
        if looks.edges.is_empty() {
            style.pen.width = 0.0;
        }
        for index in 0..placement.count(paths) {
            style.face = cycled(looks.faces, index).copied().map(rgba);
            if let Some(&edge) = cycled(looks.edges, index) {
                style.edge = rgba(edge);
                style.pen.width = cycled(looks.line_widths, index).copied().unwrap_or(style.pen.width);
                cycled(looks.dashes, index).inspect(|dashes| style.dashes.clone_from(dashes));
            }
            if let (Some(hatch), Some(&colour)) = (&mut style.hatch, cycled(looks.hatches, index)) {
                hatch.colour = rgba(colour);
            }
            style.antialiased = cycled(looks.antialiased, index).map_or(style.antialiased, |&flag| flag != 0);
            self.path(path(index % paths), &placement.transform(index), &style, None)?;
        }
        Ok(())
    }
}

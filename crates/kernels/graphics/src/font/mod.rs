//! TrueType and OpenType fonts, with FreeType's hinting and HarfBuzz's shaping. Lengths are in 64ths of a pixel.

mod glyph;
mod shape;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

pub use glyph::{Bitmap, Glyph, Hinting};
pub use shape::{Choice, Placed, Shaping, shape};
use skrifa::outline::{GlyphStyles, HintingInstance};
use skrifa::raw::TableProvider;
use skrifa::raw::tables::cmap::{CmapIterLimits, CmapSubtable};
use skrifa::raw::tables::kern::SubtableKind;
use skrifa::{FontRef, GlyphId, MetadataProvider, Tag};

pub type FontData = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// How large glyphs are, and how they are fitted to pixels.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scale {
    /// Of the em.
    pub size: i32,
    pub hinting: Hinting,
}

/// One font of a file, and what has been worked out from it.
pub struct Face {
    data: FontData,
    index: u32,
    shaper: harfrust::Font,
    styles: OnceCell<GlyphStyles>,
    hinters: RefCell<HashMap<Scale, Option<HintingInstance>>>,
    glyphs: RefCell<HashMap<(Scale, u32), Rc<Glyph>>>,
    glyph_bytes: Cell<usize>,
}

impl Face {
    /// `None` if the data holds no such font.
    pub fn new(data: FontData, index: u32) -> Option<Self> {
        let font = FontRef::from_index((*data).as_ref(), index).ok()?;
        let is_whole = font.head().ok()?.units_per_em() > 0 && font.maxp().is_ok() && font.hhea().is_ok();
        let shaper = harfrust::Font::new(data.clone(), index).filter(|_| is_whole)?;
        Some(Self {
            data,
            index,
            shaper,
            styles: OnceCell::new(),
            hinters: RefCell::default(),
            glyphs: RefCell::default(),
            glyph_bytes: Cell::new(0),
        })
    }

    fn font(&self) -> Option<FontRef<'_>> {
        FontRef::from_index((*self.data).as_ref(), self.index).ok()
    }

    /// How many fonts the file holds.
    pub fn siblings(&self) -> usize {
        match skrifa::raw::FileRef::new((*self.data).as_ref()) {
            Ok(skrifa::raw::FileRef::Collection(collection)) => collection.len() as usize,
            _ => 1,
        }
    }

    pub fn table(&self, tag: &[u8]) -> Option<&[u8]> {
        Some(self.font()?.table_data(Tag::new(tag.try_into().ok()?))?.as_bytes())
    }

    /// The platform and the encoding of each character map.
    pub fn charmaps(&self) -> Vec<(u16, u16)> {
        let records = self.font().and_then(|font| font.cmap().ok()).map_or(&[][..], |cmap| cmap.encoding_records());
        records.iter().map(|record| (record.platform_id() as u16, record.encoding_id())).collect()
    }

    fn charmap(&self, charmap: u16) -> Option<CmapSubtable<'_>> {
        self.font()?.cmap().ok()?.subtable(charmap).ok()
    }

    /// 0 if the map lacks the character.
    pub fn glyph_of(&self, charmap: u16, character: u32) -> u32 {
        let glyph = self.charmap(charmap).and_then(|map| map.map_codepoint(character));
        glyph.map(GlyphId::to_u32).filter(|&glyph| glyph < self.shaper.num_glyphs()).unwrap_or(0)
    }

    /// Each character of a map with its glyph.
    pub fn characters(&self, charmap: u16) -> impl Iterator<Item = (u32, u32)> {
        let limits = CmapIterLimits { max_char: char::MAX.into(), glyph_count: self.shaper.num_glyphs() };
        let pairs = self.charmap(charmap).into_iter().flat_map(move |map| map.iter_with_limits(limits));
        pairs.map(|(character, glyph)| (character, glyph.to_u32())).filter(|&(_, glyph)| glyph != 0)
    }

    pub fn glyph_name(&self, glyph: u32) -> Option<String> {
        let name = self.font()?.glyph_names().get(glyph.into()).filter(|name| !name.is_synthesized())?;
        Some(name.as_str().to_owned())
    }

    pub fn glyph_named(&self, name: &str) -> Option<u32> {
        self.shaper.glyph_by_name(name).map(GlyphId::to_u32)
    }

    /// From the `kern` table, in the font's units.
    pub fn kerning(&self, left: u32, right: u32) -> i32 {
        let Some(kern) = self.font().and_then(|font| font.kern().ok()) else { return 0 };
        let level =
            kern.subtables().take(32).flatten().filter(|table| table.is_horizontal() && !table.is_cross_stream());
        let amounts = level.filter_map(|table| match table.kind() {
            Ok(SubtableKind::Format0(pairs)) => pairs.kerning(left.into(), right.into()),
            _ => None,
        });
        amounts.sum()
    }
}

//! Turning a line of text into glyphs, from the first font that has each.

use std::cell::RefCell;
use std::ops::Range;

use harfrust::{Buffer, Direction, Feature, FontFuncs, GlyphId, ShapeOptions, ShaperFont};
use unicode_bidi::ParagraphBidiInfo;

use super::{Face, Scale};
use crate::metered::{Add, Budget, Error, Result};

/// A font as it is set up.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    pub face: &'a Face,
    pub charmap: u16,
    pub scale: Scale,
}

#[derive(Default)]
pub struct Shaping<'a> {
    /// In HarfBuzz's notation, such as `-liga`.
    pub features: &'a [String],
    /// Languages, each for a range of characters.
    pub languages: &'a [(String, Range<usize>)],
    pub right_to_left: Option<bool>,
}

pub struct Placed {
    /// Which of the fonts it is from.
    pub font: usize,
    /// 0 if none has it.
    pub glyph: u32,
    /// The indices of the characters that it stands for.
    pub characters: Range<usize>,
    pub x: i64,
    pub y: i64,
    pub advance: i64,
}

/// Gives the shaper the chosen character map, and advances that are hinted as the outlines are.
struct Hinted<'a, 'b> {
    choice: Choice<'a>,
    budget: RefCell<(&'b mut dyn Budget, Result<()>)>,
}

impl FontFuncs for Hinted<'_, '_> {
    fn nominal_glyph(&self, _: &ShaperFont, character: u32) -> Option<GlyphId> {
        Some(self.choice.face.glyph_of(self.choice.charmap, character)).filter(|&glyph| glyph != 0).map(GlyphId::new)
    }

    fn glyph_h_advance(&self, _: &ShaperFont, glyph: GlyphId) -> i32 {
        let (budget, outcome) = &mut *self.budget.borrow_mut();
        let loaded = outcome.and_then(|()| self.choice.face.glyph(*budget, self.choice.scale, glyph.to_u32()));
        loaded.inspect_err(|&error| *outcome = Err(error)).ok().flatten().map_or(0, |glyph| glyph.advance)
    }
}

struct Line<'a> {
    text: &'a [char],
    choices: &'a [Choice<'a>],
    features: Vec<Feature>,
    shaping: &'a Shaping<'a>,
    /// The index of the font of each character.
    fonts: Vec<usize>,
}

impl Line<'_> {
    fn language(&self, index: usize) -> Option<&str> {
        self.shaping.languages.iter().rfind(|(_, range)| range.contains(&index)).map(|(name, _)| name.as_str())
    }

    /// The ranges of characters that go one way, from the left, and whether that is leftwards.
    fn directed(&self) -> Vec<(Range<usize>, bool)> {
        if self.shaping.right_to_left != Some(true) && self.text.iter().all(|&character| character < '\u{590}') {
            return vec![(0..self.text.len(), false)];
        }
        let text: String = self.text.iter().collect();
        let starts: Vec<usize> = text.char_indices().map(|(start, _)| start).collect();
        let level = self.shaping.right_to_left.and_then(|leftwards| unicode_bidi::Level::new(leftwards.into()).ok());
        let (levels, runs) = ParagraphBidiInfo::new(&text, level).visual_runs(0..text.len());
        let index = |byte: usize| starts.partition_point(|&start| start < byte);
        runs.into_iter().map(|run| (index(run.start)..index(run.end), levels[run.start].is_rtl())).collect()
    }

    fn shape_run(&self, budget: &mut dyn Budget, run: &[usize], leftwards: bool, out: &mut Vec<Placed>) -> Result<()> {
        budget.charge(500 + 50 * run.len() as u64)?;
        let (font, mut buffer) = (self.fonts[run[0]], Buffer::new());
        run.iter().for_each(|&index| buffer.push(self.text[index].into(), index as u32));
        buffer.set_direction(if leftwards { Direction::RightToLeft } else { Direction::LeftToRight });
        buffer.set_language(self.language(run[0]).and_then(|name| name.parse().ok()));
        buffer.guess_segment_properties();
        let choice = self.choices[font];
        let hinted = Hinted { choice, budget: RefCell::new((budget, Ok(()))) };
        let shaper = ShaperFont::new(&choice.face.shaper).with_scale(choice.scale.size).with_font_funcs(Some(&hinted));
        let shaped = harfrust::shape(&shaper, &mut buffer, ShapeOptions::new().features(&self.features));
        drop(shaper);
        let (budget, outcome) = hinted.budget.into_inner();
        outcome.and(shaped.map_err(|_| Error::Value("the font cannot lay out this text")))?;
        let mut starts: Vec<usize> = buffer.glyph_infos().iter().map(|info| info.cluster as usize).collect();
        starts.sort_unstable();
        for (info, position) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
            let start = info.cluster as usize;
            let end =
                starts.get(starts.partition_point(|&other| other <= start)).copied().unwrap_or(run[run.len() - 1] + 1);
            let [x, y, advance] = [position.x_offset, position.y_offset, position.x_advance].map(i64::from);
            out.add(budget, Placed { font, glyph: info.glyph_id, characters: start..end, x, y, advance })?;
        }
        Ok(())
    }

    fn shape(&self, budget: &mut dyn Budget) -> Result<Vec<Placed>> {
        let mut placed = Vec::new();
        for (range, leftwards) in self.directed() {
            budget.charge((range.len() * self.shaping.languages.len()) as u64)?;
            let indices: Vec<usize> = range.collect();
            let alike = |&a: &usize, &b: &usize| self.fonts[a] == self.fonts[b] && self.language(a) == self.language(b);
            let mut runs: Vec<&[usize]> = indices.chunk_by(alike).collect();
            if leftwards {
                runs.reverse();
            }
            runs.into_iter().try_for_each(|run| self.shape_run(budget, run, leftwards, &mut placed))?;
        }
        Ok(placed)
    }
}

/// The glyphs from left to right, each at its place from the start of the line.
pub fn shape(budget: &mut dyn Budget, choices: &[Choice], text: &[char], shaping: &Shaping) -> Result<Vec<Placed>> {
    // A run is shaped without interruption.
    const LONGEST: usize = 1_000_000;
    if text.len() > LONGEST {
        return Err(Error::Value("cannot lay out a line of more than 1,000,000 characters"));
    }
    budget.reserve(200 * text.len() as u64)?;
    let features = shaping.features.iter().map(|feature| feature.parse()).collect::<std::result::Result<_, _>>();
    let features = features.map_err(|_| Error::Value("failed to set font feature"))?;
    let mut line = Line { text, choices, features, shaping, fonts: vec![0; text.len()] };
    let mut placed = Vec::new();
    for font in 0..choices.len() {
        if font > 0 && placed.iter().all(|glyph: &Placed| glyph.glyph != 0) {
            break;
        }
        for missing in placed.iter().filter(|glyph| glyph.glyph == 0) {
            line.fonts.get_mut(missing.characters.clone()).unwrap_or_default().fill(font);
        }
        placed = line.shape(budget)?;
    }
    let mut pen = 0;
    for glyph in &mut placed {
        glyph.x += pen;
        pen += glyph.advance;
    }
    Ok(placed)
}

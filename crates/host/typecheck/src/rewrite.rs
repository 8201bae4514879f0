//! Source as ty gets it, and the way back from a place in that to the source as it was given.

use ruff_text_size::{TextLen, TextRange, TextSize};

/// Neither a module nor a name that exists, so that whatever comes from it is `Unknown`.
pub const UNKNOWN: &str = "__unknown__";

/// A stretch of the source, which may be empty, and the text that takes its place.
pub type Edit = (TextRange, String);

#[derive(Default)]
pub struct Rewritten {
    pub text: String,
    /// Where in `text` each stretch of the source that was kept starts, in order.
    kept: Vec<(TextSize, TextRange)>,
}

impl Rewritten {
    /// No two edits may overlap.
    pub fn new(header: String, source: &str, mut edits: Vec<Edit>, footer: &str) -> Self {
        let (mut this, mut done) = (Self { text: header, kept: Vec::new() }, TextSize::default());
        edits.sort_by_key(|(range, _)| range.start());
        edits.push((TextRange::empty(source.text_len()), format!("\n{footer}")));
        for (range, replacement) in edits {
            let before = TextRange::new(done, range.start());
            this.kept.push((this.text.text_len(), before));
            this.text.extend([&source[before], &replacement]);
            done = range.end();
        }
        this
    }

    /// `None` for a range that starts in text which the checker wrote.
    pub fn original(&self, range: TextRange) -> Option<TextRange> {
        let locate = |position: TextSize| {
            let (start, stretch) = self.kept[..self.kept.partition_point(|(start, _)| *start <= position)].last()?;
            Some((stretch.start() + (position - start), stretch.end()))
        };
        let (start, _) = locate(range.start()).filter(|(start, most)| start < most)?;
        let (end, most) = locate(range.end())?;
        Some(TextRange::new(start, end.min(most)))
    }
}

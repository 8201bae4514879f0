//! The source that a traceback quotes, with its carets.

use std::collections::BTreeSet;
use std::ops::Range;

use montane_bytecode::Span;
use montane_compiler::carets;
use montane_text::unicode::east_asian_width;

use crate::prelude::*;

/// Longer excerpts are not parsed to refine their carets.
const MAX_PARSED_BYTES: usize = 20_000;

/// Where the lines of a text start.
pub(crate) struct Lines(Vec<u32>);

impl Lines {
    pub fn new(vm: &mut Vm, text: &str) -> PyResult<Self> {
        vm.charge_bytes(text.len())?;
        let later = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1);
        Ok(Self((!text.is_empty()).then_some(0).into_iter().chain(later).collect()))
    }

    /// The line and byte column of both ends. `None` without source.
    pub fn locate(&self, span: Span) -> Option<[(usize, u32); 2]> {
        let place = |offset: u32| {
            let line = self.0.partition_point(|&start| start <= offset);
            Some((line, offset - self.0.get(line.checked_sub(1)?)?))
        };
        Some([place(span.start)?, place(span.start.saturating_add(span.len))?])
    }
}

/// Whole lines of source, and the part of them that an instruction came from.
pub(super) struct Excerpt<'a> {
    pub lines: &'a str,
    pub part: Range<usize>,
}

fn width(text: &str) -> usize {
    text.chars()
        .map(|char| 1 + usize::from(!char.is_ascii() && matches!(east_asian_width(char.into()), "W" | "F")))
        .sum()
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

fn common_indentation<'a>(lines: impl Iterator<Item = &'a str>) -> usize {
    lines.filter(|line| !line.trim().is_empty()).map(indentation).min().unwrap_or(0)
}

impl<'a> Excerpt<'a> {
    pub fn of(code: &'a Code, position: u32) -> Option<Self> {
        let (span, text) = (code.span(position), code.text());
        let (start, end) = (span.start as usize, (span.start as usize).checked_add(span.len as usize)?);
        let first = text.get(..start)?.rfind('\n').map_or(0, |at| at + 1);
        let last = text.get(end..)?.find('\n').map_or(text.len(), |at| end + at);
        Some(Self { lines: &text[first..last], part: start - first..end - first })
            .filter(|it| !it.lines.trim().is_empty())
    }

    /// The operator or the brackets of the part.
    fn anchors(&self) -> Option<Range<usize>> {
        let found = (self.lines.len() <= MAX_PARSED_BYTES).then(|| carets::focus(&self.lines[self.part.clone()]))??;
        Some(self.part.start + found.start..self.part.start + found.end)
    }

    /// What is marked `^`, unless carets would say nothing.
    fn focus(&self, anchors: Option<Range<usize>>) -> Option<Range<usize>> {
        let (Self { lines, part }, margin) = (self, indentation(self.lines));
        let unindented = part.start.saturating_sub(margin)..part.end.saturating_sub(margin);
        match anchors {
            Some(_) if carets::is_whole_call(&lines[margin..], unindented) => None,
            None if lines[..part.start].trim().is_empty() && lines[part.end..].trim().is_empty() => None,
            anchors => anchors.or(Some(part.clone())),
        }
    }

    /// The carets beneath the line that starts at `offset`.
    fn underline(&self, line: &str, offset: usize, focus: &Range<usize>) -> String {
        let marks = line.char_indices().take_while(|(at, _)| offset + at < self.part.end).map(|(at, char)| {
            let mark = match offset + at {
                position if at < indentation(line) || position < self.part.start => " ",
                position if focus.contains(&position) => "^",
                _ => "~",
            };
            mark.repeat(width(char.encode_utf8(&mut [0; 4])))
        });
        marks.collect()
    }

    /// The lines around the ends of the part and of its focus, each indented by four spaces.
    pub fn render(&self) -> String {
        let anchors = self.anchors();
        let (focus, mut offset) = (self.focus(anchors.clone()), 0);
        let located = self.lines.split('\n').map(|line| {
            offset += line.len() + 1;
            (offset - line.len() - 1, line.trim_end())
        });
        let lines: Vec<(usize, &str)> = located.collect();
        let last = lines.len() - 1;
        let mut shown = BTreeSet::from([0, last]);
        for anchor in anchors.iter().flat_map(|anchors| [anchors.start, anchors.end]) {
            let line = lines.partition_point(|&(start, _)| start <= anchor) - 1;
            shown.extend(line.saturating_sub(1)..=(line + 1).min(last));
        }
        let margin = common_indentation(lines.iter().map(|&(_, line)| line));
        let (mut rows, mut next) = (Vec::new(), 0);
        for line in shown {
            if line > next + 1 {
                rows.push(format!("...<{} lines>...", line - next));
                next = line;
            }
            for &(offset, text) in &lines[next..=line] {
                let carets = focus.as_ref().map(|focus| self.underline(text, offset, focus));
                rows.extend(
                    std::iter::once(text)
                        .chain(carets.as_deref())
                        .map(|row| row.get(margin..).unwrap_or("").to_owned()),
                );
            }
            next = line + 1;
        }
        let margin = common_indentation(rows.iter().map(String::as_str));
        rows.iter().flat_map(|row| ["    ", row.get(margin..).unwrap_or(""), "\n"]).collect()
    }
}

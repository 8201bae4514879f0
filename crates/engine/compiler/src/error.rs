//! Why source does not compile.

use std::fmt;

use ruff_text_size::{Ranged, TextRange};

use crate::source::Lines;

/// The Python exception that reports the error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    SyntaxError,
    IndentationError,
    TabError,
    RecursionError,
}

/// The fields of a Python `SyntaxError`. Lines and columns count from 1, columns in characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileError {
    pub kind: ErrorKind,
    pub message: Box<str>,
    pub filename: Box<str>,
    pub line: u32,
    pub column: u32,
    pub end_line: u32,
    pub end_column: u32,
    /// The text of `line`, with its newline.
    pub source_line: Box<str>,
    /// The source up to the end of `line`, if a mistyped keyword could be the cause. Of a long one, `line` alone.
    pub source_so_far: Option<Box<str>>,
}

/// The longest [`CompileError::source_so_far`].
pub const TYPO_CONTEXT_LEN: usize = 16 << 10;

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {} ({}, line {})", self.kind, self.message, self.filename, self.line)
    }
}

impl std::error::Error for CompileError {}

/// An error whose position is still a range of bytes.
pub(crate) struct Failure {
    kind: ErrorKind,
    message: String,
    range: TextRange,
}

pub(crate) type Res<T = ()> = Result<T, Box<Failure>>;

#[cold]
pub(crate) fn failure(kind: ErrorKind, message: impl Into<String>, at: impl Ranged) -> Box<Failure> {
    Box::new(Failure { kind, message: message.into(), range: at.range() })
}

#[cold]
pub(crate) fn syntax_error<T>(message: impl Into<String>, at: impl Ranged) -> Res<T> {
    Err(failure(ErrorKind::SyntaxError, message, at))
}

#[cold]
pub(crate) fn too_deep(at: impl Ranged) -> Box<Failure> {
    failure(ErrorKind::RecursionError, "maximum recursion depth exceeded during compilation", at)
}

impl Failure {
    /// Whether more lines could mend it.
    pub fn is_unfinished(&self) -> bool {
        let signs = ["was never closed", "unterminated triple", "expected an indented block", "expected 'except'"];
        signs.iter().any(|sign| self.message.contains(sign))
    }

    pub fn locate(self, text: &str, filename: &str) -> CompileError {
        let lines = Lines::new(text);
        let position = |offset: usize| {
            // The end of the source belongs to its last line.
            let offset = text.floor_char_boundary(offset.min(text.strip_suffix('\n').unwrap_or(text).len()));
            let line = lines.line(offset as u32);
            (line, text[lines.start(line) as usize..offset].chars().count() as u32 + 1)
        };
        let (line, column) = position(self.range.start().into());
        let (end_line, end_column) = position(self.range.end().into());
        let start = lines.start(line) as usize;
        let source_line = text[start..].split_inclusive('\n').next().unwrap_or("");
        let is_vague = self.message == "invalid syntax" || self.message.ends_with("forgot a comma?");
        let contexts = [&text[..start + source_line.len()], source_line].into_iter();
        let source_so_far = contexts.filter(|it| is_vague && it.len() <= TYPO_CONTEXT_LEN).map(Box::from).next();
        let source_line = source_line.into();
        let (message, filename) = (self.message.into(), filename.into());
        CompileError {
            kind: self.kind,
            message,
            filename,
            line,
            column,
            end_line,
            end_column,
            source_line,
            source_so_far,
        }
    }
}

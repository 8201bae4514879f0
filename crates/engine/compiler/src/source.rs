//! Source as bytes and as lines.

use std::borrow::Cow;
use std::cell::Cell;

use ruff_text_size::TextRange;

use crate::error::{CompileError, ErrorKind, failure};

const BOM: &str = "\u{feff}";

/// The text without a byte order mark, and with `\n` for every line end.
pub(crate) fn normalize(text: &str) -> Cow<'_, str> {
    let text = text.strip_prefix(BOM).unwrap_or(text);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// The encoding that a comment in the first two lines declares.
pub fn declared_encoding(bytes: &[u8]) -> Option<&str> {
    let bytes = bytes.strip_prefix(BOM.as_bytes()).unwrap_or(bytes);
    let lines = bytes.split(|&byte| byte == b'\n').take(2).map(<[u8]>::trim_ascii_start);
    lines.take_while(|line| matches!(line, [] | [b'#', ..])).find_map(|line| {
        memchr::memmem::find_iter(line, "coding").find_map(|at| {
            let [b':' | b'=', rest @ ..] = &line[at + "coding".len()..] else { return None };
            let mut names =
                rest.trim_ascii_start().split(|byte| !byte.is_ascii_alphanumeric() && !b"-_.".contains(byte));
            std::str::from_utf8(names.next()?).ok().filter(|name| !name.is_empty())
        })
    })
}

/// Decodes a source file in UTF-8 or, if it declares so, in ASCII or Latin-1.
pub fn decode_source<'a>(bytes: &'a [u8], filename: &str) -> Result<Cow<'a, str>, CompileError> {
    let error = |message: String, offset: usize| {
        let at = TextRange::empty((offset as u32).into());
        failure(ErrorKind::SyntaxError, message, at).locate(&String::from_utf8_lossy(bytes), filename)
    };
    let declared = declared_encoding(bytes).unwrap_or("utf-8");
    match declared.to_ascii_lowercase().replace('_', "-").trim_end_matches("-unix") {
        "utf-8" | "utf8" | "utf-8-sig" => std::str::from_utf8(bytes).map(Cow::Borrowed).map_err(|invalid| {
            let at = invalid.valid_up_to();
            error(format!("(unicode error) 'utf-8' codec can't decode byte {:#04x} in position {at}", bytes[at]), at)
        }),
        _ if bytes.starts_with(BOM.as_bytes()) => Err(error(format!("encoding problem: {declared} with BOM"), 0)),
        "ascii" | "us-ascii" if !bytes.is_ascii() => Err(error(format!("encoding problem: {declared}"), 0)),
        "ascii" | "us-ascii" | "latin-1" | "latin1" | "iso-8859-1" | "iso8859-1" | "iso-latin-1" => {
            Ok(bytes.iter().map(|&byte| char::from(byte)).collect())
        }
        _ => Err(error(format!("unknown encoding: {declared}"), 0)),
    }
}

/// Finds the line of a byte offset. Lines count from 1.
pub struct Lines {
    /// Where each line after the first starts.
    starts: Vec<u32>,
    /// The last answer, which is usually the next one too.
    recent: Cell<u32>,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1).collect();
        Self { starts, recent: Cell::new(1) }
    }

    pub fn line(&self, offset: u32) -> u32 {
        let recent = self.recent.get();
        if offset < self.start(recent) || self.starts.get(recent as usize - 1).is_some_and(|&next| offset >= next) {
            self.recent.set(self.starts.partition_point(|&start| start <= offset) as u32 + 1);
        }
        self.recent.get()
    }

    /// The offset of a line that [`line`](Self::line) gave.
    pub fn start(&self, line: u32) -> u32 {
        line.checked_sub(2).map_or(0, |index| self.starts[index as usize])
    }
}

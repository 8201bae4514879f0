//! Splits lines into fields, and joins fields into lines.

mod read;
mod write;

use montane_text::utf8;
pub use read::{Field, Parser};
use serde::{Deserialize, Serialize};
pub use write::{FieldKind, Record};

/// The `QUOTE_*` constants, in the order of their values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Quoting {
    Minimal,
    All,
    NonNumeric,
    None,
    Strings,
    NotNull,
}

impl Quoting {
    pub const ALL: [Self; 6] = [Self::Minimal, Self::All, Self::NonNumeric, Self::None, Self::Strings, Self::NotNull];

    /// Whether an empty field without quotes stands for `None`.
    fn has_null(self) -> bool {
        matches!(self, Self::Strings | Self::NotNull)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dialect {
    pub delimiter: u32,
    pub quote: Option<u32>,
    pub escape: Option<u32>,
    pub double_quote: bool,
    pub skip_initial_space: bool,
    pub strict: bool,
    pub quoting: Quoting,
    pub line_terminator: Vec<u8>,
}

impl Default for Dialect {
    /// The dialect `excel`.
    fn default() -> Self {
        Self {
            delimiter: u32::from(b','),
            quote: Some(u32::from(b'"')),
            escape: None,
            double_quote: true,
            skip_initial_space: false,
            strict: false,
            quoting: Quoting::Minimal,
            line_terminator: b"\r\n".to_vec(),
        }
    }
}

impl Dialect {
    /// Fails with the message of a `ValueError` if two roles share a character.
    pub fn validate(&self) -> Result<(), String> {
        let roles = [("delimiter", Some(self.delimiter)), ("escapechar", self.escape), ("quotechar", self.quote)];
        for (name, code) in roles {
            let Some(code) = code else { continue };
            if is_newline(code) || (code == SPACE && self.skip_initial_space && name != "delimiter") {
                return Err(format!("bad {name} value"));
            }
            if self.terminator_has(code) {
                return Err(format!("bad {name} or lineterminator value"));
            }
        }
        for (first, second) in [(0, 1), (0, 2), (1, 2)].map(|(first, second)| (roles[first], roles[second])) {
            if first.1.is_some() && first.1 == second.1 {
                return Err(format!("bad {} or {} value", first.0, second.0));
            }
        }
        Ok(())
    }

    fn terminator_has(&self, code: u32) -> bool {
        utf8::code_points(&self.line_terminator).any(|member| member == code)
    }
}

/// The message of a `csv.Error`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub String);

impl From<&str> for Error {
    fn from(message: &str) -> Self {
        Self(message.to_owned())
    }
}

const SPACE: u32 = b' ' as u32;

fn is_newline(code: u32) -> bool {
    code == 0x0a || code == 0x0d
}

/// The first byte of a character, or one that text never holds.
#[inline]
fn lead_byte(code: Option<u32>) -> u8 {
    match code {
        Some(code @ ..0x80) => code as u8,
        Some(code) => utf8::encode(code, &mut [0; 4])[0],
        None => 0xff,
    }
}

//! CSV as pandas's C parser reads it, which is not quite as the `csv` module does.
//!
//! A [`Table`] is fed bytes, splits them into rows, and holds those until their columns have been converted.

pub mod cells;
mod scan;
mod table;

pub use table::{Column, Error, Table};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Dialect {
    /// `None` for runs of spaces and tabs.
    pub delimiter: Option<u8>,
    pub quote: Option<u8>,
    /// Whether two quotes within quotes stand for one.
    pub double_quote: bool,
    pub escape: Option<u8>,
    pub comment: Option<u8>,
    /// `None` for LF, CR and CRLF.
    pub terminator: Option<u8>,
    pub skip_initial_space: bool,
    pub skip_blank_lines: bool,
}

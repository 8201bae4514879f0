//! The rows that have been split and not yet converted.

use serde::{Deserialize, Serialize};

use super::Dialect;
use super::scan::{REWRITTEN, Scanner, Span, Stop};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    EndInQuotes,
    EndAfterEscape,
    /// A row has so many fields, which is more than were allowed. It has been dropped.
    TooWide(usize),
    /// More text is held than a [`Span`] can reach.
    TooLarge,
}

/// Any values of the fields are safe, since a table may come from a dump.
#[derive(Serialize, Deserialize)]
pub struct Table {
    dialect: Dialect,
    input: Vec<u8>,
    /// Whether no more input will come.
    is_complete: bool,
    /// Where the next line begins.
    position: usize,
    rewritten: Vec<u8>,
    fields: Vec<Span>,
    /// For each row, the count of fields up to its end.
    ends: Vec<u32>,
    /// How many of the rows have been dropped from the front.
    dropped: usize,
    /// How many lines have been read, rows or not.
    pub lines: u64,
}

impl Table {
    pub fn new(dialect: Dialect) -> Self {
        let (input, rewritten, fields, ends) = Default::default();
        Self { dialect, input, is_complete: false, position: 0, rewritten, fields, ends, dropped: 0, lines: 0 }
    }

    /// No bytes mean that there are no more.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<(), Error> {
        // This frees the lines that were skipped.
        self.drop_rows(0);
        if self.input.len() + bytes.len() >= REWRITTEN as usize {
            return Err(Error::TooLarge);
        }
        self.is_complete = bytes.is_empty();
        self.input.extend_from_slice(bytes);
        Ok(())
    }

    /// The bytes that have been fed and not yet split.
    pub fn pending(&self) -> usize {
        self.input.len().saturating_sub(self.position)
    }

    pub fn memory(&self) -> usize {
        self.input.capacity() + self.rewritten.capacity() + self.fields.capacity() * 8 + self.ends.capacity() * 4
    }

    pub fn rows(&self) -> usize {
        self.ends.len().saturating_sub(self.dropped)
    }

    /// Splits lines until there are `rows` rows, `lines` lines have been read, or no whole line is left.
    pub fn split(&mut self, rows: usize, lines: u64, widest: usize) -> Result<(), Error> {
        let source = (&self.input[..], self.is_complete, self.position);
        let mut scanner = Scanner::new(self.dialect, source, &mut self.fields, &mut self.rewritten);
        while self.ends.len() < rows.saturating_add(self.dropped)
            && self.lines < lines
            && self.position < self.input.len()
        {
            let (fields, rewritten) = (scanner.fields.len(), scanner.rewritten.len());
            let outcome = scanner.line();
            let width = scanner.fields.len() - fields;
            if outcome.is_ok() {
                (self.position, self.lines) = (scanner.position, self.lines + 1);
            }
            if outcome.is_err() || width > widest {
                scanner.fields.truncate(fields);
                scanner.rewritten.truncate(rewritten);
            }
            match outcome {
                Ok(_) if width > widest => return Err(Error::TooWide(width)),
                Ok(true) => self.ends.push(scanner.fields.len() as u32),
                Ok(false) => {}
                Err(Stop::NeedsInput) => break,
                Err(Stop::EndInQuotes) => return Err(Error::EndInQuotes),
                Err(Stop::EndAfterEscape) => return Err(Error::EndAfterEscape),
            }
        }
        Ok(())
    }

    /// Passes over lines until `lines` have been read, or no whole line is left. Only quotes matter in them.
    pub fn skip(&mut self, lines: u64) {
        let (mut fields, mut rewritten) = (Vec::new(), Vec::new());
        let dialect = Dialect { comment: None, escape: None, double_quote: true, ..self.dialect };
        let mut scanner =
            Scanner::new(dialect, (&self.input, self.is_complete, self.position), &mut fields, &mut rewritten);
        while self.lines < lines && self.position < self.input.len() && scanner.line() != Err(Stop::NeedsInput) {
            (self.position, self.lines) = (scanner.position, self.lines + 1);
            scanner.fields.clear();
            scanner.rewritten.clear();
        }
    }

    /// Forgets the first rows. Their memory is used again once none is left.
    pub fn drop_rows(&mut self, count: usize) {
        self.dropped = self.dropped.saturating_add(count).min(self.ends.len());
        if self.rows() > 0 {
            return;
        }
        self.dropped = 0;
        self.ends.clear();
        self.fields.clear();
        self.rewritten.clear();
        // Moving what is pending after every few rows would take quadratic time.
        if self.position >= self.pending() {
            self.input.drain(..self.position.min(self.input.len()));
            self.position = 0;
        }
    }

    #[inline(always)]
    fn spans(&self, row: usize) -> &[Span] {
        let row = row.saturating_add(self.dropped);
        let start = row.checked_sub(1).and_then(|before| self.ends.get(before)).map_or(0, |end| *end as usize);
        self.ends.get(row).and_then(|end| self.fields.get(start..*end as usize)).unwrap_or_default()
    }

    pub fn width(&self, row: usize) -> usize {
        self.spans(row).len()
    }

    /// A row that is too short has empty fields at its end.
    #[inline(always)]
    pub fn field(&self, row: usize, column: usize) -> &[u8] {
        let Span(start, end) = self.spans(row).get(column).copied().unwrap_or_default();
        let text = if start & REWRITTEN == 0 { &self.input } else { &self.rewritten };
        text.get((start & !REWRITTEN) as usize..end as usize).unwrap_or_default()
    }

    /// Of the first `rows` rows.
    pub fn column(&self, index: usize, rows: usize) -> Column<'_> {
        Column { table: self, index, rows: rows.min(self.rows()) }
    }
}

#[derive(Clone, Copy)]
pub struct Column<'a> {
    table: &'a Table,
    index: usize,
    pub rows: usize,
}

impl<'a> Column<'a> {
    #[inline(always)]
    pub fn cell(self, row: usize) -> &'a [u8] {
        self.table.field(row, self.index)
    }
}

//! Joins fields into a line.

use montane_text::utf8;

use super::{Dialect, Error, Quoting, SPACE, is_newline, lead_byte};

/// What a field was before it became text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldKind {
    Text,
    Number,
    Null,
    Other,
}

/// A line in progress.
pub struct Record<'a> {
    dialect: &'a Dialect,
    line: &'a mut Vec<u8>,
    /// The first bytes of the delimiter, the quote and the escape.
    leads: [u8; 3],
    /// Whether the terminator has only newlines, which are special in any case.
    plain_terminator: bool,
    last: Option<FieldKind>,
}

impl<'a> Record<'a> {
    /// Starts a record in `line`, which it empties.
    pub fn new(dialect: &'a Dialect, line: &'a mut Vec<u8>) -> Self {
        line.clear();
        let leads = [Some(dialect.delimiter), dialect.quote, dialect.escape].map(lead_byte);
        let plain_terminator = dialect.line_terminator.iter().all(|&byte| is_newline(byte.into()));
        Self { dialect, line, leads, plain_terminator, last: None }
    }

    /// The most bytes that the line can have once a field of `length` bytes is added.
    pub fn size_with(&self, length: usize) -> usize {
        length.saturating_mul(5).saturating_add(self.line.len() + 12 + self.dialect.line_terminator.len())
    }

    #[inline]
    pub fn push(&mut self, text: &[u8], kind: FieldKind) -> Result<(), Error> {
        let dialect = self.dialect;
        let mut quoted = match dialect.quoting {
            Quoting::Minimal | Quoting::None => false,
            Quoting::All => true,
            Quoting::NonNumeric => kind != FieldKind::Number,
            Quoting::Strings => kind == FieldKind::Text,
            Quoting::NotNull => kind != FieldKind::Null,
        };
        if text.is_empty() && dialect.delimiter == SPACE && dialect.skip_initial_space {
            self.require_quotable(
                kind,
                "empty field must be quoted if delimiter is a space and skipinitialspace is true",
            )?;
            quoted = true;
        }
        if self.last.replace(kind).is_some() {
            utf8::push(self.line, dialect.delimiter);
        }
        let start = self.line.len();
        let [delimiter, quote, escape] = self.leads;
        let suspect =
            |&byte: &u8| byte == delimiter || byte == quote || byte == escape || byte == b'\n' || byte == b'\r';
        if self.plain_terminator && !text.iter().any(suspect) {
            self.line.extend_from_slice(text);
        } else {
            quoted |= self.push_escaped(text)?;
        }
        if quoted {
            self.enclose(start);
        }
        Ok(())
    }

    /// Tells whether the text needs quotes.
    fn push_escaped(&mut self, text: &[u8]) -> Result<bool, Error> {
        let dialect = self.dialect;
        let mut needs_quotes = false;
        for code in utf8::code_points(text) {
            let (is_quote, is_escape) = (Some(code) == dialect.quote, Some(code) == dialect.escape);
            let ends_line = is_newline(code) || (!self.plain_terminator && dialect.terminator_has(code));
            if is_quote || is_escape || ends_line || code == dialect.delimiter {
                if dialect.quoting == Quoting::None || is_escape || (is_quote && !dialect.double_quote) {
                    utf8::push(self.line, dialect.escape.ok_or("need to escape, but no escapechar set")?);
                } else {
                    needs_quotes = true;
                    if is_quote {
                        utf8::push(self.line, code);
                    }
                }
            }
            utf8::push(self.line, code);
        }
        Ok(needs_quotes)
    }

    fn enclose(&mut self, start: usize) {
        let mut buffer = [0; 4];
        let quote = self.dialect.quote.map_or(&[][..], |quote| utf8::encode(quote, &mut buffer));
        self.line.extend_from_slice(quote);
        self.line[start..].rotate_right(quote.len());
        self.line.extend_from_slice(quote);
    }

    /// An empty field can be quoted unless that is forbidden, or would turn `None` into text.
    fn require_quotable(&self, kind: FieldKind, message: &str) -> Result<(), Error> {
        let quoting = self.dialect.quoting;
        if quoting == Quoting::None || (kind == FieldKind::Null && quoting.has_null()) {
            return Err(message.into());
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), Error> {
        if let Some(kind) = self.last.filter(|_| self.line.is_empty()) {
            self.require_quotable(kind, "single empty field record must be quoted")?;
            self.enclose(0);
        }
        self.line.extend_from_slice(&self.dialect.line_terminator);
        Ok(())
    }
}

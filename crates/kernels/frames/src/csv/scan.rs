//! Splitting one line into fields.

use serde::{Deserialize, Serialize};

use super::Dialect;

/// Where a field is: in the input, or in the rewritten text if its start has [`REWRITTEN`] set.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Span(pub u32, pub u32);

pub(super) const REWRITTEN: u32 = 1 << 31;

/// Why a line cannot be finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    NeedsInput,
    EndInQuotes,
    EndAfterEscape,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Plain,
    Delimiter,
    Terminator,
    Escape,
    Comment,
}

pub(super) struct Scanner<'a> {
    dialect: Dialect,
    roles: [Role; 256],
    /// If only three bytes are special, each repeated to fill a word.
    specials: Option<[u64; 3]>,
    input: &'a [u8],
    is_complete: bool,
    pub position: usize,
    pub fields: &'a mut Vec<Span>,
    pub rewritten: &'a mut Vec<u8>,
}

const ONES: u64 = u64::from_le_bytes([1; 8]);

impl<'a> Scanner<'a> {
    pub fn new(
        dialect: Dialect,
        (input, is_complete, position): (&'a [u8], bool, usize),
        fields: &'a mut Vec<Span>,
        rewritten: &'a mut Vec<u8>,
    ) -> Self {
        let terminators = dialect.terminator.map_or([b'\n', b'\r'], |byte| [byte; 2]);
        let delimiters = dialect.delimiter.map_or([b' ', b'\t'], |byte| [byte; 2]);
        let mut roles = [Role::Plain; 256];
        dialect.comment.into_iter().for_each(|byte| roles[usize::from(byte)] = Role::Comment);
        delimiters.into_iter().for_each(|byte| roles[usize::from(byte)] = Role::Delimiter);
        dialect.escape.into_iter().for_each(|byte| roles[usize::from(byte)] = Role::Escape);
        terminators.into_iter().for_each(|byte| roles[usize::from(byte)] = Role::Terminator);
        let sole_delimiter = dialect.delimiter.filter(|_| dialect.comment.is_none() && dialect.escape.is_none());
        let specials = sole_delimiter.map(|it| [it, terminators[0], terminators[1]].map(|byte| ONES * u64::from(byte)));
        Self { dialect, roles, specials, input, is_complete, position, fields, rewritten }
    }

    /// The next byte, or `None` at the very end.
    #[inline(always)]
    fn peek(&self) -> Result<Option<u8>, Stop> {
        match self.input.get(self.position) {
            None if !self.is_complete => Err(Stop::NeedsInput),
            byte => Ok(byte.copied()),
        }
    }

    /// The very end terminates a line too.
    #[inline(always)]
    fn role(&self) -> Result<Role, Stop> {
        Ok(self.peek()?.map_or(Role::Terminator, |byte| self.roles[usize::from(byte)]))
    }

    #[inline(always)]
    fn skip_while(&mut self, wanted: impl Fn(&Self, u8) -> bool) {
        while self.input.get(self.position).is_some_and(|&byte| wanted(self, byte)) {
            self.position += 1;
        }
    }

    #[inline(always)]
    fn skip_plain(&mut self) {
        while let Some(specials) = self.specials
            && let Some(word) = self.input.get(self.position..).and_then(<[u8]>::first_chunk)
        {
            // A borrow can flag a byte wrongly, but only above one that is flagged rightly.
            let word = u64::from_le_bytes(*word);
            let (a, b, c) = (word ^ specials[0], word ^ specials[1], word ^ specials[2]);
            let found =
                (a.wrapping_sub(ONES) & !a | b.wrapping_sub(ONES) & !b | c.wrapping_sub(ONES) & !c) & (ONES << 7);
            self.position += found.trailing_zeros() as usize / 8;
            if found != 0 {
                return;
            }
        }
        self.skip_while(|this, byte| this.roles[usize::from(byte)] == Role::Plain);
    }

    /// Moves past the rest of the line and its terminator.
    #[inline(always)]
    fn end_line(&mut self) -> Result<(), Stop> {
        self.skip_while(|this, byte| this.roles[usize::from(byte)] != Role::Terminator);
        let Some(byte) = self.peek()? else { return Ok(()) };
        self.position += 1;
        if byte == b'\r' && self.dialect.terminator.is_none() && self.peek()? == Some(b'\n') {
            self.position += 1;
        }
        Ok(())
    }

    /// Whether the line is a comment, or blank and to be skipped. If so, it moves to the end.
    #[inline(always)]
    fn is_ignored(&mut self) -> Result<bool, Stop> {
        let start = self.position;
        if self.role()? == Role::Comment {
            return Ok(true);
        }
        self.skip_while(|this, byte| matches!(byte, b' ' | b'\t') && this.dialect.delimiter != Some(byte));
        let is_blank = self.dialect.skip_blank_lines && self.role()? == Role::Terminator;
        if !is_blank && self.dialect.delimiter.is_some() {
            self.position = start;
        }
        Ok(is_blank)
    }

    /// Reads a line, and says whether it is a row.
    #[inline(always)]
    pub fn line(&mut self) -> Result<bool, Stop> {
        let is_row = !self.is_ignored()?;
        while is_row && self.field()? == Role::Delimiter {
            self.position += 1;
            if self.dialect.delimiter.is_none() {
                self.skip_while(|this, byte| this.roles[usize::from(byte)] == Role::Delimiter);
                if matches!(self.role()?, Role::Terminator | Role::Comment) {
                    break;
                }
            }
        }
        self.end_line().map(|()| is_row)
    }

    /// Reads a field, and gives the role of what ends it.
    #[inline(always)]
    fn field(&mut self) -> Result<Role, Stop> {
        if self.dialect.skip_initial_space {
            self.skip_while(|_, byte| byte == b' ');
        }
        let start = self.position;
        let quote = self.dialect.quote.filter(|quote| self.input.get(start) == Some(quote));
        let span = match quote {
            Some(quote) => self.simply_quoted(quote),
            None => {
                self.skip_plain();
                Some(Span(start as u32, self.position as u32))
            }
        };
        match (span, self.role()?) {
            (Some(span), role @ (Role::Delimiter | Role::Terminator)) => {
                self.fields.push(span);
                Ok(role)
            }
            _ => {
                self.position = start;
                self.rewrite(quote)
            }
        }
    }

    /// Moves past the next quote, and gives what is before it, unless that has escapes.
    #[inline(always)]
    fn simply_quoted(&mut self, quote: u8) -> Option<Span> {
        let start = self.position + 1;
        let length = memchr::memchr2(quote, self.dialect.escape.unwrap_or(quote), self.input.get(start..)?)?;
        self.position = start + length + 1;
        (self.input[start + length] == quote).then_some(Span(start as u32, (start + length) as u32))
    }

    /// Reads any field, copying its bytes.
    fn rewrite(&mut self, mut quote: Option<u8>) -> Result<Role, Stop> {
        let start = self.rewritten.len() as u32;
        self.position += usize::from(quote.is_some());
        loop {
            let role = self.role()?;
            if quote.is_none() && !matches!(role, Role::Plain | Role::Escape) {
                self.fields.push(Span(start | REWRITTEN, self.rewritten.len() as u32));
                return Ok(role);
            }
            let mut byte = self.peek()?.ok_or(Stop::EndInQuotes)?;
            self.position += 1;
            if role == Role::Escape {
                byte = self.peek()?.ok_or(if quote.is_some() { Stop::EndInQuotes } else { Stop::EndAfterEscape })?;
                self.position += 1;
            } else if Some(byte) == quote {
                if !(self.dialect.double_quote && self.peek()? == quote) {
                    quote = None;
                    // Right after the quotes, a comment does not begin.
                    if self.role()? == Role::Comment {
                        self.rewritten.extend(self.peek()?);
                        self.position += 1;
                    }
                    continue;
                }
                self.position += 1;
            }
            self.rewritten.push(byte);
        }
    }
}

//! Splits lines into fields.

use montane_text::utf8;
use serde::{Deserialize, Serialize};

use super::{Dialect, Error, Quoting, SPACE, is_newline, lead_byte};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field<'a> {
    Text(&'a [u8]),
    /// Text that the dialect wants converted with `float`.
    Number(&'a [u8]),
    Null,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
enum State {
    #[default]
    BeforeRecord,
    BeforeField,
    Bare,
    /// In a bare field that an escaped newline has carried on to the next line.
    Continued,
    BareEscape,
    Quoted,
    QuotedEscape,
    /// After a quote that either closes the field or is the first of two.
    AfterQuote,
    AfterRecord,
}

/// A record in progress, which may span lines. It holds no more than the lines it was given.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Parser {
    state: State,
    quoted: bool,
    field: Vec<u8>,
}

impl Parser {
    /// Whether a parser that was deserialised can be trusted to give valid text.
    pub fn is_valid(&self) -> bool {
        utf8::is_valid(&self.field)
    }

    fn reset(&mut self) {
        self.state = State::BeforeRecord;
        self.quoted = false;
        self.field.clear();
    }

    pub fn held_bytes(&self) -> usize {
        self.field.capacity()
    }

    /// Gives `emit` each field that `line` completes, and tells whether it completes the record. No field may have
    /// more than `limit` characters.
    #[inline]
    pub fn feed<E: From<Error>>(
        &mut self,
        dialect: &Dialect,
        limit: i64,
        mut line: &[u8],
        mut emit: impl FnMut(Field<'_>) -> Result<(), E>,
    ) -> Result<bool, E> {
        let quote = dialect.quote.filter(|_| dialect.quoting != Quoting::None);
        let [delimiter_lead, quote_lead, escape_lead] = [Some(dialect.delimiter), quote, dialect.escape].map(lead_byte);
        let ends_bare = |&byte: &u8| byte == delimiter_lead || byte == escape_lead || byte == b'\n' || byte == b'\r';
        while let Some((code, length)) = utf8::first(line) {
            let Some((character, rest)) = line.split_at_checked(length) else { break };
            let (is_delimiter, is_quote, is_escape) =
                (code == dialect.delimiter, Some(code) == quote, Some(code) == dialect.escape);
            let mut taken = length;
            self.state = match self.state {
                State::BeforeRecord | State::AfterRecord if is_newline(code) => State::AfterRecord,
                State::AfterRecord => {
                    let message =
                        "new-line character seen in unquoted field - do you need to open the file with newline=''?";
                    return Err(Error::from(message).into());
                }
                State::Quoted if is_escape => State::QuotedEscape,
                State::Quoted if is_quote && dialect.double_quote => State::AfterQuote,
                State::Quoted if is_quote => State::Bare,
                State::Quoted | State::QuotedEscape => {
                    taken += memchr::memchr2(quote_lead, escape_lead, rest).unwrap_or(rest.len());
                    self.append(&line[..taken], limit)?;
                    State::Quoted
                }
                State::BareEscape => {
                    self.append(character, limit)?;
                    if is_newline(code) { State::Continued } else { State::Bare }
                }
                State::BeforeRecord | State::BeforeField if is_quote => {
                    self.quoted = true;
                    State::Quoted
                }
                State::BeforeRecord | State::BeforeField if code == SPACE && dialect.skip_initial_space => {
                    State::BeforeField
                }
                State::AfterQuote if is_quote => {
                    self.append(character, limit)?;
                    State::Quoted
                }
                _ if is_delimiter || is_newline(code) => {
                    self.finish_field(dialect, limit, &mut emit)?;
                    if is_delimiter { State::BeforeField } else { State::AfterRecord }
                }
                State::AfterQuote if dialect.strict => {
                    let show = |code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER);
                    let (delimiter, quote) = (show(dialect.delimiter), show(quote.unwrap_or_default()));
                    return Err(Error(format!("'{delimiter}' expected after '{quote}'")).into());
                }
                state if is_escape && state != State::AfterQuote => State::BareEscape,
                state => {
                    taken += rest.iter().position(ends_bare).unwrap_or(rest.len());
                    let next = line.get(taken).copied();
                    // A field that starts and ends here needs no copy.
                    let is_whole = matches!(state, State::BeforeRecord | State::BeforeField)
                        && next.is_none_or(|next| next.is_ascii() && next != escape_lead);
                    if is_whole {
                        check_limit(&line[..taken], limit)?;
                        emit(classify(&line[..taken], false, dialect.quoting))?;
                        taken += usize::from(next.is_some());
                        if next == Some(delimiter_lead) { State::BeforeField } else { State::AfterRecord }
                    } else {
                        self.append(&line[..taken], limit)?;
                        if state == State::Continued { state } else { State::Bare }
                    }
                }
            };
            line = &line[taken..];
        }
        self.end_line(dialect, limit, emit)
    }

    fn end_line<E: From<Error>>(
        &mut self,
        dialect: &Dialect,
        limit: i64,
        emit: impl FnMut(Field<'_>) -> Result<(), E>,
    ) -> Result<bool, E> {
        self.state = match self.state {
            State::BeforeRecord | State::AfterRecord => State::BeforeRecord,
            State::BeforeField | State::Bare | State::AfterQuote => {
                self.finish_field(dialect, limit, emit)?;
                State::BeforeRecord
            }
            State::BareEscape | State::QuotedEscape => {
                self.append(b"\n", limit)?;
                if self.state == State::BareEscape { State::Bare } else { State::Quoted }
            }
            open @ (State::Continued | State::Quoted) => open,
        };
        Ok(self.state == State::BeforeRecord)
    }

    /// Ends the input, and tells whether that completes a record.
    pub fn finish<E: From<Error>>(
        &mut self,
        dialect: &Dialect,
        limit: i64,
        emit: impl FnMut(Field<'_>) -> Result<(), E>,
    ) -> Result<bool, E> {
        if self.field.is_empty() && self.state != State::Quoted {
            return Ok(false);
        }
        if dialect.strict {
            return Err(Error::from("unexpected end of data").into());
        }
        self.finish_field(dialect, limit, emit).map(|()| true)
    }

    /// Characters are counted only when the field ends, or has more bytes than any that fits.
    #[inline]
    fn append(&mut self, text: &[u8], limit: i64) -> Result<(), Error> {
        self.field.extend_from_slice(text);
        if self.field.len() as i64 / 4 > limit { check_limit(&self.field, limit) } else { Ok(()) }
    }

    fn finish_field<E: From<Error>>(
        &mut self,
        dialect: &Dialect,
        limit: i64,
        mut emit: impl FnMut(Field<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        check_limit(&self.field, limit)?;
        emit(classify(&self.field, self.quoted, dialect.quoting))?;
        self.reset();
        Ok(())
    }
}

#[inline]
fn check_limit(field: &[u8], limit: i64) -> Result<(), Error> {
    if field.len() as i64 > limit.max(0) && utf8::count(field) as i64 > limit {
        return Err(Error(format!("field larger than field limit ({limit})")));
    }
    Ok(())
}

#[inline]
fn classify(text: &[u8], quoted: bool, quoting: Quoting) -> Field<'_> {
    match (quoted, text.is_empty()) {
        (false, true) if quoting.has_null() => Field::Null,
        (false, false) if matches!(quoting, Quoting::NonNumeric | Quoting::Strings) => Field::Number(text),
        _ => Field::Text(text),
    }
}

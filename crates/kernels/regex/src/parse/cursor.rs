//! Reads patterns and templates, a character or a backslash pair at a time.

use std::fmt::Display;
use std::ops::Range;

use crate::{Error, Kind, unicode};

const BACKSLASH: u32 = b'\\' as u32;

/// A character, with or without a backslash before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub code: u32,
    pub escaped: bool,
}

impl Token {
    pub fn plain(symbol: char) -> Self {
        Self { code: u32::from(symbol), escaped: false }
    }

    pub fn len(self) -> usize {
        1 + usize::from(self.escaped)
    }

    /// The character, if no backslash precedes it.
    pub fn symbol(self) -> Option<char> {
        (!self.escaped).then(|| to_char(self.code))
    }

    /// The character, if a backslash precedes it.
    pub fn escape(self) -> Option<char> {
        self.escaped.then(|| to_char(self.code))
    }
}

fn to_char(code: u32) -> char {
    char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)
}

pub enum NumberEscape {
    Octal(u32),
    Group(usize),
}

/// The character that `\n` and its like stand for.
pub fn control_escape(letter: char) -> Option<u32> {
    Some(match letter {
        'a' => 0x07,
        'b' => 0x08,
        't' => 0x09,
        'n' => 0x0a,
        'v' => 0x0b,
        'f' => 0x0c,
        'r' => 0x0d,
        '\\' => BACKSLASH,
        _ => return None,
    })
}

/// The value of some ASCII digits, or `usize::MAX` if that is less.
pub fn decimal(digits: &str) -> usize {
    digits.parse().unwrap_or(usize::MAX)
}

pub struct Cursor {
    codes: Vec<u32>,
    position: usize,
    pub kind: Kind,
}

impl Cursor {
    pub fn new(source: &[u8], kind: Kind) -> Result<Self, Error> {
        let codes = match kind {
            Kind::Text if !source.is_ascii() => unicode::chars(source).collect(),
            _ => source.iter().map(|&byte| u32::from(byte)).collect(),
        };
        let mut cursor = Self { codes, position: 0, kind };
        cursor.seek(0)?;
        Ok(cursor)
    }

    pub fn position(&self) -> usize {
        self.position
    }

    /// CPython reads one token ahead, so a final backslash is reported before an error in the token before it.
    pub fn seek(&mut self, position: usize) -> Result<(), Error> {
        self.position = position;
        match self.codes.get(position..) {
            Some([BACKSLASH]) => Err(self.error("bad escape (end of pattern)", position)),
            _ => Ok(()),
        }
    }

    pub fn peek(&self) -> Option<Token> {
        match *self.codes.get(self.position..)? {
            [BACKSLASH, code, ..] => Some(Token { code, escaped: true }),
            [code, ..] => Some(Token { code, escaped: false }),
            [] => None,
        }
    }

    pub fn next(&mut self) -> Result<Option<Token>, Error> {
        let token = self.peek();
        self.seek(self.position + token.map_or(0, Token::len))?;
        Ok(token)
    }

    /// The next token, without which the pattern has this error.
    pub fn expect_more(&mut self, otherwise: &str) -> Result<Token, Error> {
        self.next()?.ok_or_else(|| self.error(otherwise, self.position))
    }

    pub fn at(&self, symbol: char) -> bool {
        self.codes.get(self.position) == Some(&u32::from(symbol))
    }

    pub fn eat(&mut self, symbol: char) -> Result<bool, Error> {
        let found = self.at(symbol);
        if found {
            self.seek(self.position + 1)?;
        }
        Ok(found)
    }

    /// Reads up to `most` digits after those that made `value`, and gives the new value and the number read.
    pub fn number(&mut self, radix: u32, most: usize, mut value: u32) -> Result<(u32, usize), Error> {
        let start = self.position;
        while self.position - start < most
            && let Some(digit) = self.peek().and_then(Token::symbol).and_then(|symbol| symbol.to_digit(radix))
        {
            value = value.saturating_mul(radix).saturating_add(digit);
            self.seek(self.position + 1)?;
        }
        Ok((value, self.position - start))
    }

    /// Finishes an octal escape whose first digit was just read.
    pub fn octal_escape(&mut self, first_digit: u32) -> Result<u32, Error> {
        let start = self.position - 2;
        match self.number(8, 2, first_digit)?.0 {
            code @ ..=0o377 => Ok(code),
            _ => Err(self.error(format!("octal escape value {} outside of range 0-0o377", self.since(start)), start)),
        }
    }

    /// Finishes a backslash and digit outside a set: it is octal if it starts with 0 or has three octal digits.
    pub fn number_escape(&mut self, token: Token) -> Result<NumberEscape, Error> {
        let first_digit = token.code - u32::from(b'0');
        let three = self.codes.get(self.position - 1..self.position + 2);
        if first_digit == 0 || three.is_some_and(|codes| codes.iter().all(|&code| to_char(code).is_digit(8))) {
            return self.octal_escape(first_digit).map(NumberEscape::Octal);
        }
        Ok(NumberEscape::Group(self.number(10, 1, first_digit)?.0 as usize))
    }

    /// Reads past `terminator`, and gives the place of the name before it.
    pub fn name_until(&mut self, terminator: char, what: &str) -> Result<Range<usize>, Error> {
        let start = self.position;
        loop {
            let end = self.position;
            match self.next()? {
                Some(token) if token != Token::plain(terminator) => {}
                _ if end == start => return Err(self.error(format!("missing {what}"), start)),
                None => return Err(self.error(format!("missing {terminator}, unterminated name"), start)),
                Some(_) => return Ok(start..end),
            }
        }
    }

    /// The number that a name is, without leading zeros.
    pub fn digits(&self, name: Range<usize>) -> Option<String> {
        let text = self.text(name);
        let significant = text.trim_start_matches('0');
        let number = if significant.is_empty() { "0" } else { significant };
        text.bytes().all(|byte| byte.is_ascii_digit()).then(|| number.to_owned())
    }

    pub fn identifier(&self, name: Range<usize>) -> Result<String, Error> {
        let text = self.text(name.clone());
        if (self.kind == Kind::Text || text.is_ascii()) && unicode::is_identifier(text.as_bytes()) {
            return Ok(text);
        }
        Err(self.error(format!("bad character in group name {}", self.quoted(name.clone())), name.start))
    }

    pub fn text(&self, range: Range<usize>) -> String {
        self.codes[range].iter().map(|&code| to_char(code)).collect()
    }

    pub fn since(&self, start: usize) -> String {
        self.text(start..self.position)
    }

    pub fn quoted(&self, range: Range<usize>) -> String {
        unicode::repr(&self.codes[range])
    }

    #[cold]
    pub fn error(&self, message: impl Into<String>, position: usize) -> Error {
        let mut message = message.into();
        if self.kind == Kind::Bytes && !message.is_ascii() {
            let escape = |symbol: char| match symbol.is_ascii() {
                true => symbol.to_string(),
                false => format!("\\x{:02x}", u32::from(symbol)),
            };
            message = message.chars().map(escape).collect();
        }
        Error::Pattern { message, position: Some(position) }
    }

    pub fn bad_escape(&self, start: usize) -> Error {
        self.error(format!("bad escape {}", self.since(start)), start)
    }

    pub fn invalid_group(&self, group: impl Display, position: usize) -> Error {
        self.error(format!("invalid group reference {group}"), position)
    }
}

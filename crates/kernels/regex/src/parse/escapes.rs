//! What follows a backslash.

use super::Parser;
use super::cursor::{NumberEscape, Token, control_escape};
use crate::class::{Category, CharSet, Property};
use crate::tree::{Assertion, Fold, Node};
use crate::{Error, Kind};

impl Parser {
    /// An escape outside a set.
    pub(super) fn escape(&mut self, token: Token, start: usize) -> Result<Node, Error> {
        if let Some(category) = self.category(token) {
            return Ok(Node::Set(CharSet { categories: vec![category], ..CharSet::empty(Fold::None) }));
        }
        let code = match token.escape() {
            Some('A') => return Ok(Node::Assert(Assertion::Start)),
            Some('z' | 'Z') => return Ok(Node::Assert(Assertion::VeryEnd)),
            Some(letter @ ('b' | 'B')) => {
                return Ok(Node::Assert(Assertion::WordBoundary { unicode: self.is_unicode(), wanted: letter == 'b' }));
            }
            Some('0'..='9') => match self.cursor.number_escape(token)? {
                NumberEscape::Octal(code) => code,
                NumberEscape::Group(group) if group < self.widths.len() => return self.backreference(group, start),
                NumberEscape::Group(group) => return Err(self.cursor.invalid_group(group, start + 1)),
            },
            _ => self.character_escape(token, start)?,
        };
        Ok(self.literal(code))
    }

    pub(super) fn category(&self, token: Token) -> Option<Category> {
        let letter = token.escape()?;
        let property = match letter.to_ascii_lowercase() {
            'd' => Property::Digit,
            's' => Property::Space,
            'w' => Property::Word,
            _ => return None,
        };
        Some(Category { property, negated: letter.is_ascii_uppercase(), unicode: self.is_unicode() })
    }

    /// An escape that stands for one character.
    pub(super) fn character_escape(&mut self, token: Token, start: usize) -> Result<u32, Error> {
        let is_text = self.cursor.kind == Kind::Text;
        match token.escape() {
            Some('x') => self.hex_escape(2, start),
            Some('u') if is_text => self.hex_escape(4, start),
            Some('U') if is_text => self.hex_escape(8, start),
            Some('N') if is_text => self.named_escape(start),
            Some('0'..='7') => self.cursor.octal_escape(token.code - u32::from(b'0')),
            Some(other) if other.is_ascii_alphanumeric() => {
                control_escape(other).ok_or_else(|| self.cursor.bad_escape(start))
            }
            _ => Ok(token.code),
        }
    }

    fn hex_escape(&mut self, digits: usize, start: usize) -> Result<u32, Error> {
        match self.cursor.number(16, digits, 0)? {
            (_, read) if read < digits => {
                Err(self.cursor.error(format!("incomplete escape {}", self.cursor.since(start)), start))
            }
            (code @ ..=0x10ffff, _) => Ok(code),
            _ => Err(self.cursor.bad_escape(start)),
        }
    }

    fn named_escape(&mut self, start: usize) -> Result<u32, Error> {
        if !self.cursor.eat('{')? {
            return Err(self.cursor.error("missing {", self.cursor.position()));
        }
        let name = self.cursor.name_until('}', "character name")?;
        (self.characters)(self.cursor.text(name.clone()).as_bytes())
            .ok_or_else(|| self.cursor.error(format!("undefined character name {}", self.cursor.quoted(name)), start))
    }

    pub(super) fn backreference(&self, group: usize, position: usize) -> Result<Node, Error> {
        self.require_closed(group, position)?;
        self.check_reference_in_lookbehind(group)?;
        Ok(Node::Backreference(group, self.fold()))
    }

    fn require_closed(&self, group: usize, position: usize) -> Result<(), Error> {
        match self.widths.get(group) {
            Some(Some(_)) => Ok(()),
            _ => Err(self.cursor.error("cannot refer to an open group", position)),
        }
    }

    pub(super) fn check_reference_in_lookbehind(&self, group: usize) -> Result<(), Error> {
        let Some(first_inside) = self.groups_before_lookbehind else { return Ok(()) };
        let position = self.cursor.position();
        self.require_closed(group, position)?;
        if group >= first_inside {
            return Err(self.cursor.error("cannot refer to group defined in the same lookbehind subpattern", position));
        }
        Ok(())
    }
}

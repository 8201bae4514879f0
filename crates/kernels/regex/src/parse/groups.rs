//! What is between parentheses.

use std::ops::Range;

use super::cursor::{Token, decimal};
use super::{MAX_NESTING, Parser};
use crate::flags::{ASCII, DOTALL, IGNORECASE, LOCALE, MULTILINE, UNICODE, VERBOSE};
use crate::tree::Node;
use crate::{Error, Kind};

/// The flags that choose an alphabet, of which only one can be in force.
const ALPHABETS: u32 = ASCII | LOCALE | UNICODE;
/// CPython's bound on a group number.
const MAX_GROUPS: usize = (i32::MAX / 2) as usize;
const UNEXPECTED_END: &str = "unexpected end of pattern";

fn inline_flag(token: Token) -> Option<u32> {
    Some(match token.symbol()? {
        'a' => ASCII,
        'i' => IGNORECASE,
        'L' => LOCALE,
        'm' => MULTILINE,
        's' => DOTALL,
        'u' => UNICODE,
        'x' => VERBOSE,
        _ => return None,
    })
}

impl Parser {
    /// Reads what follows the parenthesis at `open`. A comment and global flags give no node.
    pub(super) fn group(&mut self, open: usize, opens_pattern: bool) -> Result<Option<Node>, Error> {
        if self.depth >= MAX_NESTING {
            return Err(Error::TooDeep);
        }
        self.depth += 1;
        let node =
            if self.cursor.eat('?')? { self.extension(open, opens_pattern)? } else { Some(self.capture(open, None)?) };
        self.depth -= 1;
        Ok(node)
    }

    fn extension(&mut self, open: usize, opens_pattern: bool) -> Result<Option<Node>, Error> {
        let token = self.cursor.expect_more(UNEXPECTED_END)?;
        let node = match token.symbol() {
            Some(':') => self.body(open),
            Some('>') => self.body(open).map(|body| Node::Atomic(Box::new(body))),
            Some('P') => self.named(open),
            Some(sign @ ('=' | '!')) => {
                self.body(open).map(|body| Node::Look { body: Box::new(body), behind: 0, negated: sign == '!' })
            }
            Some('<') => self.lookbehind(open),
            Some('(') => self.conditional(open),
            Some('#') => return self.comment(open).map(|()| None),
            symbol if symbol == Some('-') || inline_flag(token).is_some() => {
                return self.with_flags(token, open, opens_pattern);
            }
            _ => Err(self.unknown_extension(open)),
        };
        node.map(Some)
    }

    fn unknown_extension(&self, open: usize) -> Error {
        self.cursor.error(format!("unknown extension {}", self.cursor.since(open + 1)), open + 1)
    }

    fn body(&mut self, open: usize) -> Result<Node, Error> {
        let body = self.alternatives()?;
        self.close(open)?;
        Ok(body)
    }

    fn close(&mut self, open: usize) -> Result<(), Error> {
        if self.cursor.eat(')')? { Ok(()) } else { Err(self.cursor.error("missing ), unterminated subpattern", open)) }
    }

    fn comment(&mut self, open: usize) -> Result<(), Error> {
        while let Some(token) = self.cursor.next()? {
            if token == Token::plain(')') {
                return Ok(());
            }
        }
        Err(self.cursor.error("missing ), unterminated comment", open))
    }

    fn capture(&mut self, open: usize, name: Option<Range<usize>>) -> Result<Node, Error> {
        let group = self.widths.len();
        if let Some(name) = name {
            self.name_group(name, group)?;
        }
        self.widths.push(None);
        let body = self.body(open)?;
        self.widths[group] = Some(body.width(&self.widths));
        Ok(Node::Capture(group, Box::new(body)))
    }

    fn name_group(&mut self, name: Range<usize>, group: usize) -> Result<(), Error> {
        let identifier = self.cursor.identifier(name.clone())?;
        if let Some(earlier) = self.names.find(identifier.as_bytes()) {
            let quoted = self.cursor.quoted(name.clone());
            let message = format!("redefinition of group name {quoted} as group {group}; was group {earlier}");
            return Err(self.cursor.error(message, name.start));
        }
        self.names.insert(identifier, group);
        Ok(())
    }

    fn group_named(&self, name: Range<usize>) -> Result<usize, Error> {
        self.names.find(self.cursor.identifier(name.clone())?.as_bytes()).ok_or_else(|| {
            self.cursor.error(format!("unknown group name {}", self.cursor.quoted(name.clone())), name.start)
        })
    }

    /// `(?P<name>...)` or `(?P=name)`.
    fn named(&mut self, open: usize) -> Result<Node, Error> {
        match self.cursor.expect_more(UNEXPECTED_END)?.symbol() {
            Some('<') => {
                let name = self.cursor.name_until('>', "group name")?;
                self.capture(open, Some(name))
            }
            Some('=') => {
                let name = self.cursor.name_until(')', "group name")?;
                self.backreference(self.group_named(name.clone())?, name.start)
            }
            _ => Err(self.unknown_extension(open)),
        }
    }

    fn lookbehind(&mut self, open: usize) -> Result<Node, Error> {
        let Some(sign @ ('=' | '!')) = self.cursor.expect_more(UNEXPECTED_END)?.symbol() else {
            return Err(self.unknown_extension(open));
        };
        let outer = self.groups_before_lookbehind;
        self.groups_before_lookbehind = outer.or(Some(self.widths.len()));
        let body = self.body(open)?;
        self.groups_before_lookbehind = outer;
        let width = body.width(&self.widths);
        let behind = u32::try_from(width.min);
        if behind.is_err() {
            self.lookbehind_error.get_or_insert("looks too much behind");
        } else if width.min != width.max {
            self.lookbehind_error.get_or_insert("look-behind requires fixed-width pattern");
        }
        Ok(Node::Look { body: Box::new(body), behind: behind.unwrap_or(0), negated: sign == '!' })
    }

    fn conditional(&mut self, open: usize) -> Result<Node, Error> {
        let group = self.condition()?;
        let yes = self.sequence(false)?;
        let no = if self.cursor.eat('|')? { self.sequence(false)? } else { Node::Sequence(Vec::new()) };
        if self.cursor.at('|') {
            return Err(self.cursor.error("conditional backref with more than two branches", self.cursor.position()));
        }
        self.close(open)?;
        Ok(Node::Conditional { group, yes: Box::new(yes), no: Box::new(no) })
    }

    fn condition(&mut self) -> Result<usize, Error> {
        let name = self.cursor.name_until(')', "group name")?;
        let group = match self.cursor.digits(name.clone()) {
            None => self.group_named(name)?,
            Some(digits) => match decimal(&digits) {
                0 => return Err(self.cursor.error("bad group number", name.start)),
                MAX_GROUPS.. => return Err(self.cursor.invalid_group(digits, name.start)),
                group => {
                    self.tested_groups.push((group, name.start));
                    group
                }
            },
        };
        self.check_reference_in_lookbehind(group)?;
        Ok(group)
    }

    /// `(?flags)` or `(?on-off:...)`.
    fn with_flags(&mut self, first: Token, open: usize, opens_pattern: bool) -> Result<Option<Node>, Error> {
        let (on, delimiter) = self.flags_turned_on(first)?;
        if delimiter == ')' {
            if !opens_pattern {
                return Err(self.cursor.error("global flags not at the start of the expression", open));
            }
            self.flags |= on;
            return Ok(None);
        }
        let off = if delimiter == '-' { self.flags_turned_off()? } else { 0 };
        if on & off != 0 {
            return Err(self.cursor.error("bad inline flags: flag turned on and off", self.cursor.position() - 1));
        }
        let outer = self.flags;
        let replaced = if on & ALPHABETS == 0 { 0 } else { ALPHABETS };
        self.flags = (outer & !replaced | on) & !off;
        let body = self.body(open)?;
        self.flags = outer;
        Ok(Some(body))
    }

    /// Gives the flags and the character that ends them.
    fn flags_turned_on(&mut self, mut token: Token) -> Result<(u32, char), Error> {
        const MISSING: &str = "missing -, : or )";
        let mut flags = 0;
        loop {
            if let Some(delimiter @ (')' | '-' | ':')) = token.symbol() {
                return Ok((flags, delimiter));
            }
            let flag = self.require_flag(token, MISSING)?;
            flags |= flag;
            let problem = match (flag, self.cursor.kind) {
                (LOCALE, Kind::Text) => "cannot use 'L' flag with a str pattern",
                (UNICODE, Kind::Bytes) => "cannot use 'u' flag with a bytes pattern",
                _ if (flags & ALPHABETS).count_ones() > 1 => "flags 'a', 'u' and 'L' are incompatible",
                _ => {
                    token = self.cursor.expect_more(MISSING)?;
                    continue;
                }
            };
            return Err(self.cursor.error(format!("bad inline flags: {problem}"), self.cursor.position()));
        }
    }

    fn flags_turned_off(&mut self) -> Result<u32, Error> {
        let mut flags = 0;
        loop {
            let missing = if flags == 0 { "missing flag" } else { "missing :" };
            let token = self.cursor.expect_more(missing)?;
            if flags != 0 && token == Token::plain(':') {
                return Ok(flags);
            }
            flags |= self.require_flag(token, missing)?;
            if flags & ALPHABETS != 0 {
                let message = "bad inline flags: cannot turn off flags 'a', 'u' and 'L'";
                return Err(self.cursor.error(message, self.cursor.position()));
            }
        }
    }

    fn require_flag(&self, token: Token, missing: &str) -> Result<u32, Error> {
        inline_flag(token).ok_or_else(|| {
            let is_letter = token.symbol().is_some_and(char::is_alphabetic);
            self.cursor.error(if is_letter { "unknown flag" } else { missing }, self.cursor.position() - token.len())
        })
    }
}

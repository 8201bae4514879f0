//! What is between square brackets.

use super::Parser;
use super::cursor::Token;
use crate::Error;
use crate::class::{Category, CharSet};
use crate::tree::{Fold, Node};

/// A hostile pattern could otherwise hold a warning for every other character.
const MAX_WARNINGS: usize = 100;

enum Member {
    Char(u32),
    Category(Category),
}

impl Member {
    fn add_to(self, set: &mut CharSet) {
        match self {
            Self::Char(code) => set.ranges.push((code, code)),
            Self::Category(category) => set.add_category(category),
        }
    }
}

/// The one set that matches what any of the alternatives does, if each is a single character.
pub fn union(alternatives: &[Node], fold: Fold) -> Option<CharSet> {
    let mut union = CharSet::empty(fold);
    for alternative in alternatives {
        match alternative {
            Node::Char(code, own) if *own == fold => union.ranges.push((*code, *code)),
            Node::Set(set) if !set.negated && (set.fold == fold || set.ranges.is_empty()) => {
                union.ranges.extend(&set.ranges);
                set.categories.iter().for_each(|&category| union.add_category(category));
            }
            _ => return None,
        }
    }
    Some(union)
}

impl Parser {
    pub(super) fn set(&mut self, open: usize) -> Result<Node, Error> {
        if self.cursor.at('[') {
            self.warn("nested set", self.cursor.position());
        }
        let mut set = CharSet { negated: self.cursor.eat('^')?, ..CharSet::empty(self.fold()) };
        let first = self.cursor.position();
        loop {
            let start = self.cursor.position();
            let token = self.set_token(open)?;
            if start > first {
                match token.symbol() {
                    Some(']') => break,
                    Some(symbol) if self.cursor.at(symbol) => self.warn_of_operator(symbol, start),
                    _ => {}
                }
            }
            let low = self.member(token, start)?;
            if !self.cursor.eat('-')? {
                low.add_to(&mut set);
                continue;
            }
            let high_start = self.cursor.position();
            let high_token = self.set_token(open)?;
            if high_token == Token::plain(']') {
                low.add_to(&mut set);
                Member::Char(u32::from(b'-')).add_to(&mut set);
                break;
            }
            if high_token == Token::plain('-') {
                self.warn_of_operator('-', high_start - 1);
            }
            match (low, self.member(high_token, high_start)?) {
                (Member::Char(low), Member::Char(high)) if low <= high => set.ranges.push((low, high)),
                _ => {
                    // CPython quotes only the first token of each end, and measures back by what it quotes.
                    let low = self.cursor.text(start..start + token.len());
                    let high = self.cursor.text(high_start..high_start + high_token.len());
                    let position = self.cursor.position() - token.len() - 1 - high_token.len();
                    return Err(self.cursor.error(format!("bad character range {low}-{high}"), position));
                }
            }
        }
        Ok(match set.ranges[..] {
            [(low, high)] if low == high && set.categories.is_empty() && !set.negated => self.literal(low),
            _ => Node::Set(set),
        })
    }

    fn set_token(&mut self, open: usize) -> Result<Token, Error> {
        self.cursor.next()?.ok_or_else(|| self.cursor.error("unterminated character set", open))
    }

    fn member(&mut self, token: Token, start: usize) -> Result<Member, Error> {
        match self.category(token) {
            Some(category) => Ok(Member::Category(category)),
            None => self.character_escape(token, start).map(Member::Char),
        }
    }

    fn warn_of_operator(&mut self, doubled: char, position: usize) {
        match doubled {
            '-' => self.warn("set difference", position),
            '&' => self.warn("set intersection", position),
            '~' => self.warn("set symmetric difference", position),
            '|' => self.warn("set union", position),
            _ => {}
        }
    }

    fn warn(&mut self, what: &str, position: usize) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(format!("Possible {what} at position {position}"));
        }
    }
}

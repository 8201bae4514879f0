//! The syntax of patterns: alternatives, sequences and repeats here, the rest in the files beside this one.

pub mod cursor;
mod escapes;
mod groups;
mod sets;

use std::collections::BTreeMap;

use self::cursor::{Cursor, Token};
use crate::class::CharSet;
use crate::flags::{ASCII, DOTALL, IGNORECASE, LOCALE, MULTILINE, UNICODE, VERBOSE};
use crate::tree::{Assertion, Fold, Greed, Node, UNBOUNDED, Width};
use crate::{CharacterNames, Error, Kind, unicode};

/// Parsing, compiling and dropping a tree recurse, so its depth is bounded.
const MAX_NESTING: usize = 200;
/// Keeps every index of a program within 32 bits.
const MAX_LENGTH: usize = 1 << 28;

#[derive(Default)]
pub struct GroupNames {
    by_number: Vec<(String, usize)>,
    by_name: BTreeMap<Box<[u8]>, usize>,
}

impl GroupNames {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, usize)> {
        self.by_number.iter().map(|(name, group)| (name.as_str(), *group))
    }

    #[inline]
    pub fn find(&self, name: &[u8]) -> Option<usize> {
        if self.by_number.len() > 16 {
            return self.by_name.get(name).copied();
        }
        self.by_number.iter().find(|(known, _)| known.as_bytes() == name).map(|&(_, group)| group)
    }

    fn insert(&mut self, name: String, group: usize) {
        self.by_name.insert(name.as_bytes().into(), group);
        self.by_number.push((name, group));
    }
}

pub struct Parsed {
    pub root: Node,
    pub flags: u32,
    /// The width of each group, by its number. Group 0 has none.
    pub widths: Vec<Option<Width>>,
    pub names: GroupNames,
    pub warnings: Vec<String>,
}

pub fn parse(pattern: &[u8], kind: Kind, flags: u32, characters: CharacterNames) -> Result<Parsed, Error> {
    if pattern.len() > MAX_LENGTH {
        return Err(Error::Overflow("regular expression code size limit exceeded"));
    }
    let mut parser = Parser {
        cursor: Cursor::new(pattern, kind)?,
        flags,
        characters,
        depth: 0,
        widths: vec![None],
        names: GroupNames::default(),
        groups_before_lookbehind: None,
        tested_groups: Vec::new(),
        lookbehind_error: None,
        warnings: Vec::new(),
    };
    let root = parser.alternatives()?;
    let Parser { cursor, flags, widths, names, tested_groups, lookbehind_error, warnings, .. } = parser;
    let flags = complete_flags(flags, kind)?;
    if cursor.peek().is_some() {
        return Err(cursor.error("unbalanced parenthesis", cursor.position()));
    }
    if let Some(&(group, position)) = tested_groups.iter().find(|(group, _)| *group >= widths.len()) {
        return Err(cursor.invalid_group(group, position));
    }
    match lookbehind_error {
        Some(message) => Err(Error::Pattern { message: message.to_owned(), position: None }),
        None => Ok(Parsed { root, flags, widths, names, warnings }),
    }
}

fn complete_flags(flags: u32, kind: Kind) -> Result<u32, Error> {
    let has = |wanted| flags & wanted == wanted;
    Err(Error::Flags(match kind {
        Kind::Text if has(LOCALE) => "cannot use LOCALE flag with a str pattern",
        Kind::Text if has(ASCII | UNICODE) => "ASCII and UNICODE flags are incompatible",
        Kind::Text if !has(ASCII) => return Ok(flags | UNICODE),
        Kind::Bytes if has(UNICODE) => "cannot use UNICODE flag with a bytes pattern",
        Kind::Bytes if has(ASCII | LOCALE) => "ASCII and LOCALE flags are incompatible",
        _ => return Ok(flags),
    }))
}

struct Parser {
    cursor: Cursor,
    /// The flags in force at the cursor.
    flags: u32,
    characters: CharacterNames,
    depth: usize,
    /// `None` for a group that is still open.
    widths: Vec<Option<Width>>,
    names: GroupNames,
    /// Within a lookbehind, the number of the first group that it could define.
    groups_before_lookbehind: Option<usize>,
    /// The groups that conditionals name by number, which may be defined later, and where they do.
    tested_groups: Vec<(usize, usize)>,
    /// Reported only if the syntax is otherwise right.
    lookbehind_error: Option<&'static str>,
    warnings: Vec<String>,
}

/// What a quantifier would apply to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Operand {
    Nothing,
    Repeat,
    Repeatable,
}

impl Parser {
    fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// The locale is always "C", so `LOCALE` means ASCII.
    fn is_unicode(&self) -> bool {
        self.cursor.kind == Kind::Text && !self.has(ASCII)
    }

    fn fold(&self) -> Fold {
        match (self.has(IGNORECASE), self.is_unicode()) {
            (false, _) => Fold::None,
            (true, false) => Fold::Ascii,
            (true, true) => Fold::Unicode,
        }
    }

    fn literal(&self, code: u32) -> Node {
        let cased = match self.fold() {
            Fold::None => false,
            Fold::Unicode if code >= 0x80 => unicode::is_cased(code),
            _ => u8::try_from(code).is_ok_and(|byte| byte.is_ascii_alphabetic()),
        };
        Node::Char(code, if cased { self.fold() } else { Fold::None })
    }

    fn alternatives(&mut self) -> Result<Node, Error> {
        let first = self.sequence(self.depth == 0)?;
        if !self.cursor.at('|') {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.cursor.eat('|')? {
            items.push(self.sequence(false)?);
        }
        Ok(sets::union(&items, self.fold()).map_or(Node::Alternatives(items), Node::Set))
    }

    fn sequence(&mut self, opens_pattern: bool) -> Result<Node, Error> {
        let mut items = Vec::new();
        let mut operand = Operand::Nothing;
        while !self.cursor.at('|') && !self.cursor.at(')') {
            let start = self.cursor.position();
            let Some(token) = self.cursor.next()? else { break };
            if self.has(VERBOSE) && self.skip_layout(token)? {
                continue;
            }
            if let Some((min, max)) = self.quantifier(token)? {
                let repeat = self.repeat(items.pop(), operand, min, max, start)?;
                items.push(repeat);
                operand = Operand::Repeat;
            } else if token == Token::plain('(') {
                if let Some(group) = self.group(start, opens_pattern && items.is_empty())? {
                    items.push(group);
                    operand = Operand::Repeatable;
                }
            } else {
                let atom = self.atom(token, start)?;
                operand = if matches!(atom, Node::Assert(_)) { Operand::Nothing } else { Operand::Repeatable };
                items.push(atom);
            }
        }
        Ok(match <[Node; 1]>::try_from(items) {
            Ok([only]) => only,
            Err(items) => Node::Sequence(items),
        })
    }

    /// Skips the space or the comment of a verbose pattern that `token` begins.
    fn skip_layout(&mut self, token: Token) -> Result<bool, Error> {
        if token == Token::plain('#') {
            while self.cursor.next()?.is_some_and(|token| token != Token::plain('\n')) {}
            return Ok(true);
        }
        Ok(matches!(token.symbol(), Some(' ' | '\t'..='\r')))
    }

    fn atom(&mut self, token: Token, start: usize) -> Result<Node, Error> {
        Ok(match token.symbol() {
            None => self.escape(token, start)?,
            Some('[') => self.set(start)?,
            Some('.') => {
                let excluded =
                    if self.has(DOTALL) { CharSet::empty(Fold::None) } else { CharSet::of(0x0a, Fold::None) };
                Node::Set(CharSet { negated: true, ..excluded })
            }
            Some('^') => Node::Assert(if self.has(MULTILINE) { Assertion::LineStart } else { Assertion::Start }),
            Some('$') => Node::Assert(if self.has(MULTILINE) { Assertion::LineEnd } else { Assertion::End }),
            Some(_) => self.literal(token.code),
        })
    }

    /// The bounds of the quantifier that `token` begins, if it begins one.
    fn quantifier(&mut self, token: Token) -> Result<Option<(u32, u32)>, Error> {
        Ok(match token.symbol() {
            Some('?') => Some((0, 1)),
            Some('*') => Some((0, UNBOUNDED)),
            Some('+') => Some((1, UNBOUNDED)),
            Some('{') if !self.cursor.at('}') => self.bounds()?,
            _ => None,
        })
    }

    fn bounds(&mut self) -> Result<Option<(u32, u32)>, Error> {
        let start = self.cursor.position();
        let (min, min_digits) = self.cursor.number(10, usize::MAX, 0)?;
        let (max, max_digits) =
            if self.cursor.eat(',')? { self.cursor.number(10, usize::MAX, 0)? } else { (min, min_digits) };
        if !self.cursor.eat('}')? {
            self.cursor.seek(start)?;
            Ok(None)
        } else if min == UNBOUNDED || max == UNBOUNDED {
            Err(Error::Overflow("the repetition number is too large"))
        } else if max_digits == 0 {
            Ok(Some((min, UNBOUNDED)))
        } else if max < min {
            Err(self.cursor.error("min repeat greater than max repeat", start))
        } else {
            Ok(Some((min, max)))
        }
    }

    fn repeat(&mut self, body: Option<Node>, operand: Operand, min: u32, max: u32, at: usize) -> Result<Node, Error> {
        let body = match (body, operand) {
            (Some(body), Operand::Repeatable) => Box::new(body),
            (_, Operand::Repeat) => return Err(self.cursor.error("multiple repeat", at)),
            _ => return Err(self.cursor.error("nothing to repeat", at)),
        };
        let greed = if self.cursor.eat('?')? {
            Greed::Lazy
        } else if self.cursor.eat('+')? {
            Greed::Possessive
        } else {
            Greed::Greedy
        };
        Ok(Node::Repeat { body, min, max, greed })
    }
}

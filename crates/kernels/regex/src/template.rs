//! Replacement templates, such as `\1_\g<name>`.

use crate::parse::cursor::{Cursor, NumberEscape, Token, control_escape, decimal};
use crate::{Captures, Error, Kind, Regex, unicode};

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Literal(Vec<u8>),
    Group(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Template {
    pieces: Vec<Piece>,
}

impl Template {
    /// Parses `source`, whose group references must exist in `regex`. The result holds at most
    /// [`Self::size_bound`] bytes.
    pub fn new(source: &[u8], kind: Kind, regex: &Regex) -> Result<Self, Error> {
        let mut template = Self::default();
        let mut cursor = Cursor::new(source, kind)?;
        while let Some(token) = cursor.next()? {
            let start = cursor.position() - token.len();
            let code = match token.escape() {
                None => token.code,
                Some('g') => {
                    template.pieces.push(Piece::Group(named_reference(&mut cursor, regex)?));
                    continue;
                }
                Some('0'..='9') => match cursor.number_escape(token)? {
                    NumberEscape::Octal(code) => code,
                    NumberEscape::Group(group) if group <= regex.groups() => {
                        template.pieces.push(Piece::Group(group));
                        continue;
                    }
                    NumberEscape::Group(group) => return Err(cursor.invalid_group(group, start + 1)),
                },
                Some(letter) => match control_escape(letter) {
                    Some(code) => code,
                    None if letter.is_ascii_alphabetic() => return Err(cursor.bad_escape(start)),
                    None => {
                        template.push_char(u32::from(b'\\'), kind);
                        token.code
                    }
                },
            };
            template.push_char(code, kind);
        }
        Ok(template)
    }

    pub fn size_bound(source: &[u8]) -> usize {
        source.len().saturating_mul(6) + memchr::memchr_iter(b'\\', source).count() * 4 * size_of::<Piece>()
    }

    pub fn has_groups(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Group(_)))
    }

    fn push_char(&mut self, code: u32, kind: Kind) {
        if !matches!(self.pieces.last(), Some(Piece::Literal(_))) {
            self.pieces.push(Piece::Literal(Vec::new()));
        }
        if let Some(Piece::Literal(literal)) = self.pieces.last_mut() {
            unicode::push_char(literal, code, kind);
        }
    }

    /// The parts of the replacement for one match, in order. A group that did not match is empty.
    #[inline]
    pub fn expand<'a>(&'a self, subject: &'a [u8], captures: Captures<'a>) -> impl ExactSizeIterator<Item = &'a [u8]> {
        self.pieces.iter().map(move |piece| match piece {
            Piece::Literal(literal) => literal.as_slice(),
            Piece::Group(group) => captures.span(*group).and_then(|span| subject.get(span)).unwrap_or_default(),
        })
    }
}

/// Reads the `<name>` of `\g<name>`.
fn named_reference(cursor: &mut Cursor, regex: &Regex) -> Result<usize, Error> {
    if cursor.peek() != Some(Token::plain('<')) {
        return Err(cursor.error("missing <", cursor.position()));
    }
    cursor.next()?;
    let name = cursor.name_until('>', "group name")?;
    let Some(digits) = cursor.digits(name.clone()) else {
        let identifier = cursor.identifier(name.clone())?;
        let unknown = || Error::UnknownGroup(format!("unknown group name {}", cursor.quoted(name)));
        return regex.group_named(identifier.as_bytes()).ok_or_else(unknown);
    };
    Some(decimal(&digits))
        .filter(|&group| group <= regex.groups())
        .ok_or_else(|| cursor.invalid_group(digits, name.start))
}

//! References to characters and entities.

use xmlparser::{StrSpan, XmlCharExt};

use super::{Budget, Error, Event, Expansion, Failure, Parser, with_plain_newlines};

/// Attribute values and parameter entities are expanded by recursion.
pub(super) const MAX_ENTITY_NESTING: usize = 64;

enum Reference<'a> {
    Numeric(char),
    Predefined(char),
    Entity(&'a str),
}

/// The reference that `text` starts with, and its length.
fn reference(text: &str) -> Result<(Reference<'_>, usize), Failure> {
    let (start, radix) = match text.as_bytes() {
        [_, b'#', b'x', ..] => (3, Some(16)),
        [_, b'#', ..] => (2, Some(10)),
        _ => (1, None),
    };
    let belongs = |(at, symbol): (usize, char)| match radix {
        Some(radix) => symbol.is_digit(radix),
        None if at == 0 => symbol.is_xml_name_start(),
        None => symbol.is_xml_name(),
    };
    let (length, last) = text[start..].char_indices().find(|&item| !belongs(item)).ok_or((Error::UnclosedToken, 0))?;
    if length == 0 || last != ';' {
        return Err((Error::InvalidToken, start + length));
    }
    let reference = match (&text[start..start + length], radix) {
        (digits, Some(radix)) => {
            let symbol = u32::from_str_radix(digits, radix).ok().and_then(char::from_u32);
            Reference::Numeric(symbol.filter(XmlCharExt::is_xml_char).ok_or((Error::BadCharacterReference, 0))?)
        }
        ("amp", _) => Reference::Predefined('&'),
        ("apos", _) => Reference::Predefined('\''),
        ("gt", _) => Reference::Predefined('>'),
        ("lt", _) => Reference::Predefined('<'),
        ("quot", _) => Reference::Predefined('"'),
        (name, _) => Reference::Entity(name),
    };
    Ok((reference, start + length + 1))
}

/// The reference at `at` in a quoted value, where nothing more can follow.
fn reference_within(value: &str, at: usize) -> Result<(Reference<'_>, usize), Failure> {
    reference(&value[at..]).map_err(|(error, offset)| match error {
        Error::UnclosedToken => (Error::InvalidToken, value.len()),
        _ => (error, at + offset),
    })
}

/// What an entity stands for: its value, with only the references to characters replaced.
pub(super) fn entity_text(value: &str) -> Result<String, Failure> {
    if let Some(at) = value.find('%') {
        let rest = value[at + 1..].trim_start_matches(|symbol: char| symbol.is_xml_name());
        let end = value.len() - rest.len();
        return Err(if end > at + 1 && rest.starts_with(';') {
            (Error::ParameterInValue, at)
        } else {
            (Error::InvalidToken, end)
        });
    }
    let (mut text, mut done) = (String::new(), 0);
    for at in memchr::memchr_iter(b'&', value.as_bytes()) {
        if let (Reference::Numeric(symbol), length) = reference_within(value, at)? {
            text += &with_plain_newlines(&value[done..at]);
            text.push(symbol);
            done = at + length;
        }
    }
    Ok(text + &with_plain_newlines(&value[done..]))
}

impl Parser {
    pub(super) fn reference_in_content(&mut self, text: &str) -> Result<usize, Failure> {
        let (reference, length) = reference(text)?;
        match reference {
            Reference::Numeric(symbol) | Reference::Predefined(symbol) => {
                self.queue.push_back(Event::Text(symbol.into()))
            }
            Reference::Entity(name) => match self.entities.get(name) {
                None if !self.has_external_subset => return Err((Error::UndefinedEntity, 0)),
                None | Some(None) => self.queue.push_back(Event::Skipped(name.to_owned())),
                Some(_) if self.expansions.iter().any(|outer| outer.name == name) => {
                    return Err((Error::RecursiveEntity, 0));
                }
                Some(_) => {
                    self.expansions.push(Expansion { name: name.to_owned(), consumed: 0, depth: self.open.len() })
                }
            },
        }
        Ok(length)
    }

    /// `held` is what the tag's other attributes hold.
    pub(super) fn attribute_value(
        &mut self,
        value: StrSpan<'_>,
        held: usize,
        budget: Budget<'_>,
    ) -> Result<String, Failure> {
        let mut out = String::with_capacity(value.len());
        self.append_value(&value, &mut out, &mut Vec::new(), held, budget).map_err(|(error, at)| match error {
            Error::InvalidToken | Error::BadCharacterReference => (error, value.start() + at),
            _ => (error, 0),
        })?;
        if budget(0, held) { Ok(out) } else { Err((Error::NoMemory, 0)) }
    }

    fn append_value(
        &mut self,
        value: &str,
        out: &mut String,
        within: &mut Vec<String>,
        held: usize,
        budget: Budget<'_>,
    ) -> Result<(), Failure> {
        let mut done = 0;
        while let Some(at) = value[done..].find(['&', '<', '\t', '\r', '\n']).map(|offset| done + offset) {
            out.push_str(&value[done..at]);
            done = at + 1;
            match value.as_bytes()[at..] {
                [b'<', ..] => return Err((Error::InvalidToken, at)),
                [b'\r', b'\n', ..] => {}
                [b'&', ..] => {
                    let (reference, length) = reference_within(value, at)?;
                    done = at + length;
                    match reference {
                        Reference::Numeric(symbol) | Reference::Predefined(symbol) => out.push(symbol),
                        Reference::Entity(name) => {
                            self.append_entity(name, out, within, held, budget).map_err(|error| (error, at))?;
                        }
                    }
                }
                _ => out.push(' '),
            }
        }
        out.push_str(&value[done..]);
        Ok(())
    }

    fn append_entity(
        &mut self,
        name: &str,
        out: &mut String,
        within: &mut Vec<String>,
        held: usize,
        budget: Budget<'_>,
    ) -> Result<(), Error> {
        let text = match self.entities.get(name) {
            None if self.has_external_subset => return Ok(()),
            None => return Err(Error::UndefinedEntity),
            Some(text) => text.clone().ok_or(Error::ExternalEntityInAttribute)?,
        };
        if within.len() >= MAX_ENTITY_NESTING || within.iter().any(|outer| outer == name) {
            return Err(Error::RecursiveEntity);
        }
        self.count_expansion(text.len() + 1, held + 2 * (out.len() + text.len()), budget)?;
        within.push(name.to_owned());
        self.append_value(&text, out, within, held, budget).map_err(|(error, _)| error)?;
        within.pop();
        Ok(())
    }
}
